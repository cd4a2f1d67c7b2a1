// The libraries that read a bot's JavaScript for us: esbuild, and a lexer for the `import()` that it leaves.
import { createRequire } from "node:module";
import { parse } from "es-module-lexer";
import type * as Esbuild from "esbuild";

export { init as startLexer } from "es-module-lexer";

/** Stands in for the `import` of an `import()`. It is as long, so a source map still holds. */
export const OWN_IMPORT = "$$load";

export const WASM_ADVICE =
  "a .wasm file cannot be imported. List it in the entry's files, and hand its bytes to WebAssembly.instantiate";

let restarts = 0;

/** The bundler, loaded on first use. It is CommonJS, which `import` would scan for its exports at twice the cost. */
function esbuild(): typeof Esbuild {
  return createRequire(import.meta.url)("esbuild") as typeof Esbuild;
}

/**
 * Builds in memory, and once more if the bundler's process is lost. Ctrl-C at a terminal ends that process too, and
 * esbuild would then fail every later build.
 */
export async function build(options: Esbuild.BuildOptions): Promise<Esbuild.BuildResult> {
  const attempt = (): Promise<Esbuild.BuildResult> => esbuild().build({ ...options, write: false });
  const restartsBefore = restarts;
  try {
    return await attempt();
  } catch (error) {
    if ((error as Partial<Esbuild.BuildFailure>).errors) throw error;
    // Of the builds that were lost together, only the first restarts it.
    if (restarts === restartsBefore) {
      restarts++;
      void esbuild().stop();
    }
    return attempt();
  }
}

/** Starts the bundler's process ahead of the first bundle. It keeps nothing alive. */
export function startBundler(): void {
  // Whatever is wrong with it, the first bundle reports.
  esbuild()
    .transform("")
    .catch(() => {});
}

/** One file in another form. */
export function transform(text: string, options: Esbuild.TransformOptions): string {
  return esbuild().transformSync(text, { target: "es2023", logLevel: "silent", ...options }).code;
}

/** The same code, with {@link OWN_IMPORT} in each `import()`. `startLexer` must have ended. */
export function withOwnImport(code: string): string {
  if (!/\bimport\s*\(/.test(code)) return code;
  const starts = parse(code)[0].flatMap(({ type, importStart }) => (type === "dynamic" ? importStart : []));
  const from = [0, ...starts.toSorted((a, b) => a - b).map((start) => start + OWN_IMPORT.length)];
  return from.map((at, index) => code.slice(at, (from[index + 1] ?? Infinity) - OWN_IMPORT.length)).join(OWN_IMPORT);
}
