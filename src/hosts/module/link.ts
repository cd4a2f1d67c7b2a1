// How a trusted module is bundled: into the body of a function, which each instance of the bot calls anew. The bundler
// links all that it can follow. For the rest, the body asks the `Loader` that runs it.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "es-module-lexer";
import type { BuildOptions, BuildResult, OnResolveArgs, OnResolveResult, Plugin } from "esbuild";
import { attempt } from "../../base/errors.js";
import * as api from "../../bot-api.js";
import { nameFrom } from "../../files/paths.js";
import { startLexer, WASM_ADVICE } from "../esbuild.js";
import { API_NAMESPACE, type PackedBot } from "../packed.js";
import { movedTo, packageOf } from "../project.js";

/** The bundler's messages that say that a file loads code which it cannot follow, or is not of the kind that it took it for. */
const UNFOLLOWED = [
  "unsupported-require-call",
  "unsupported-dynamic-import",
  "indirect-require",
  "direct-eval",
  "commonjs-variable-in-esm",
];
/** Begin the specifiers of the modules that we make, and of the files that those name from the root. */
const [MADE, FILE] = [`${API_NAMESPACE}:made`, `${API_NAMESPACE}:/`];
const RESOLVING = Symbol("resolving");
const ENTRY = "entry";

export const AS_NODE: BuildOptions = {
  platform: "node",
  mainFields: ["main"],
  conditions: ["node-addons", "module-sync"],
  ignoreAnnotations: true,
  define: { "import.meta": "__razzFile", __dirname: "__razzFile.dirname", __filename: "__razzFile.filename" },
  logOverride: Object.fromEntries(UNFOLLOWED.map((id) => [id, "warning"])),
};

/** What only a module that is loaded as a file has. */
const OF_A_FILE = /\bmodule\.(parent|paths|filename|children)\b|\brequire\.cache\b/;
/** Begins the line of a bundle from which it is strict. */
const STRICT_FROM = "__razzStrict(";

/** What a file is. One that "waits" is an ES module that has a top-level `await`, or imports one that does. */
export type Form = "commonjs" | "es" | "waits";

/**
 * Decides which packages go into a bundle. One that loads code as it runs stays out, with all that it imports: half
 * in and half out, it would have two copies of its state. If the bot's own code does so, they all stay out, and the
 * bundle offers its files to the code that is loaded later.
 */
export class Linker {
  /** By their folders. `undefined` stands for the bot's own code. */
  private readonly left = new Set<string | undefined>();
  private readonly imports = new Map<string | undefined, Set<string>>();
  private readonly bundled = new Set<string>();
  /** The names of the files that begin with "use strict". */
  private readonly strict = new Set<string>();
  /** The files of CommonJS packages that do not. They come first in the bundle, before it turns strict. */
  private lax: string[] = [];
  private offered: { name: string; form: Form }[] = [];
  /** The code of each module that is no file. */
  private readonly made = new Map<string, string>();
  /** The first build takes in no package, so that little is lost if it has to be made in another way. */
  private isFirst = true;

  /** `isLoaded` is for a bundle that is made as a bot runs. It leaves out those files, and all packages. */
  constructor(
    private readonly root: string,
    private readonly checkout: PackedBot["checkout"] = null,
    private readonly isLoaded?: (path: string) => boolean,
  ) {
    if (isLoaded) this.left.add(undefined);
  }

  /** Whether the bot imports a package that is not yet known to stay out. */
  get hasPackages(): boolean {
    return [...(this.imports.get(undefined) ?? [])].some((each) => !this.left.has(each));
  }

  /** Notes that a file must be loaded as a file, or loads others so. */
  leave(file: string): void {
    this.left.add(packageOf(resolve(this.root, file)));
  }

  /** A file's code, with its own `import.meta`, `__dirname` and `__filename`. */
  adapt(name: string, code: string): string {
    if (packageOf(name) !== undefined && OF_A_FILE.test(code)) this.leave(name);
    if (/^["']use strict/.test(code)) this.strict.add(name);
    if (!/import\s*\.\s*meta|__dirname|__filename/.test(code)) return code;
    // A directive counts only at the very start.
    const strict = /^["']use strict/m.test(code) ? '"use strict";' : "";
    return `${strict}const __razzFile = __razz.file(${text(name)});${code}`;
  }

  /** Takes in how a build went, and says whether it must be made in another way. */
  mustTryAgain(result: Pick<BuildResult, "errors" | "warnings"> & Partial<BuildResult>): boolean {
    const { errors, warnings, metafile, outputFiles = [] } = result;
    const before = this.firstModule();
    const inputs = metafile?.inputs ?? {};
    const names = Object.keys(inputs)
      .filter((name) => !name.startsWith(`${API_NAMESPACE}:`) && !name.includes("*"))
      .sort();
    const isEs = (name: string): boolean => inputs[name]?.format === "esm" && !/\.json$/i.test(name);
    const lax = names.filter(
      (name) => packageOf(name) && /\.c?js$/.test(name) && !isEs(name) && !this.strict.has(name),
    );

    for (const { id, location } of warnings) if (location && UNFOLLOWED.includes(id)) this.leave(location.file);
    for (const { location } of errors) if (location && packageOf(location.file)) this.leave(location.file);
    for (const name of names.filter(packageOf)) {
      const paths = inputs[name]!.imports.map(({ path }) => path);
      // The bundler takes a computed path for a glob, and then knows each file by one spelling alone.
      if (paths.some((path) => path.includes("*"))) this.leave(name);
      // It would draw an ES module into the part of the bundle that is not strict.
      if (lax.length > 0 && !isEs(name) && paths.some(isEs)) this.leave(name);
    }
    for (const each of this.left) for (const imported of this.imports.get(each) ?? []) this.left.add(imported);

    // Once a file is offered, the bundler makes a function of it, and that is async if the file waits.
    const waits = (name: string): boolean =>
      this.offered.length === 0 || outputFiles.some((file) => file.text.includes(`\n  async ${text(name)}() {`));
    const formOf = (name: string): Form => (!isEs(name) ? "commonjs" : waits(name) ? "waits" : "es");
    if (metafile && this.left.has(undefined))
      this.offered = names.filter((name) => !packageOf(name)).map((name) => ({ name, form: formOf(name) }));
    this.lax = (metafile ? lax : this.lax).filter((name) => !this.left.has(packageOf(resolve(this.root, name))));
    const isWrong = this.isFirst ? this.hasPackages : [...this.bundled].some((each) => this.left.has(each));
    this.isFirst = false;
    this.bundled.clear();
    return isWrong || this.firstModule() !== before;
  }

  /** A bundle's code as the body of a function, which is strict but for the files that Node would not take to be. */
  asBody(code: string): string {
    if (this.lax.length === 0) return `"use strict";${code}`;
    return `${code.replace(`\n${STRICT_FROM}`, '\nawait (async () => {"use strict"; (')}\n})();`;
  }

  /** The bundler puts the files that this names ahead of it, and runs none of them until it is asked for. */
  private firstModule(): string {
    if (this.lax.length > 0)
      return `${STRICT_FROM}() => [${this.lax.map((name) => `require(${text(FILE + name)})`).join()}]);`;
    const offers = this.offered.map(
      ({ name, form }) =>
        `__razz.offer(${text(name)}, "${form}", () => ${form === "waits" ? "import" : "require"}(${text(FILE + name)}));`,
    );
    return offers.join("\n");
  }

  /** Makes the entry point a module that hands over the exports of `main`, which is a specifier. */
  plugin(main: string): Plugin {
    return {
      name: "link",
      setup: (bundler) => {
        bundler.onLoad({ filter: /./, namespace: MADE }, ({ path }) => ({
          contents: this.made.get(path)!,
          resolveDir: this.root,
        }));
        bundler.onResolve({ filter: this.checkout || this.isLoaded ? /./ : /^[^.]|\.(wasm|node)$/ }, async (asked) => {
          const { path, importer, resolveDir, kind, pluginData } = asked;
          if (pluginData === RESOLVING) return null;
          if (path.startsWith(FILE)) return { path: resolve(this.root, path.slice(FILE.length)) };
          if (path.startsWith(MADE)) return { path: path.slice(MADE.length + 1), namespace: MADE };
          if (kind === "entry-point")
            return this.make(ENTRY, `import * as bot from ${text(main)}; __razz.export(bot);`, this.firstModule());
          // A stored ES module names each package with the file that asked for it.
          const stored = /^razz-package:([^:]+):([^:]+)$/.exec(path)?.map(decodeURIComponent);
          if (stored) return this.outside(stored[1]!, stored[2]!, kind);
          const name = nameFrom(this.root, importer);
          if (path.endsWith(".wasm")) return { errors: [{ text: WASM_ADVICE }] };
          if (path === "razz-arena" || isBuiltin(path)) {
            if (/^(node:)?module$/.test(path)) this.leave(importer);
            return this.outside(path, name, kind);
          }
          const found = await bundler.resolve(path, { importer, resolveDir, kind, pluginData: RESOLVING });
          if (found.external && kind === "import-statement")
            return { errors: [{ text: `Node ${process.version} has no module "${path}"` }] };
          return found.errors.length > 0 || found.external ? null : this.link(asked, name, found.path);
        });
      },
    };
  }

  private async link(
    { path, importer, kind }: OnResolveArgs,
    name: string,
    found: string,
  ): Promise<OnResolveResult | null> {
    const file = this.checkout ? movedTo([this.checkout.workTree, this.checkout.copy], found) : found;
    if (file.endsWith(".node")) {
      if (packageOf(importer) !== undefined) this.leave(importer);
      return this.outside(path, name, kind);
    }
    if (this.isLoaded?.(file)) return this.outside(pathToFileURL(file).href, name, kind);
    const [from, to] = [packageOf(importer), packageOf(file)];
    // A bare name may also be an alias for one of the bot's own files, from its tsconfig.json or package.json.
    if (to === undefined || to === from || importer === ENTRY) return file === found ? null : { path: file };
    this.imports.set(from, (this.imports.get(from) ?? new Set<string>()).add(to));
    if (this.isFirst || this.left.has(to) || this.left.has(undefined)) return this.outside(path, name, kind);
    this.bundled.add(to);
    if (kind.startsWith("require") || /\.m[jt]s$/.test(importer) || !(await isCommonJs(file))) return null;
    // As in Node, the default import of CommonJS is all of its exports. The bundler does that for an .mjs file.
    return this.make(`${nameFrom(this.root, file)}.mjs`, facadeOf(FILE + nameFrom(this.root, file)));
  }

  /** What stands in a bundle for a module that is loaded as the bot runs. */
  private outside(specifier: string, importer: string, kind: OnResolveArgs["kind"]): OnResolveResult {
    if (kind !== "import-statement") return { path: specifier, external: true };
    // Plain variables, since a bot calls these in its hot loop.
    if (specifier === "razz-arena")
      return this.make("api", `export const { ${Object.keys(api).join(", ")} } = __razz.api;`);
    if (isBuiltin(specifier)) return this.make(specifier, `module.exports = require(${text(specifier)});`);
    const names = `${text(specifier)}, ${text(importer)}`;
    this.make(`all ${names}`, `module.exports = __razz.imported(${names});`);
    return this.make(names, facadeOf(`${MADE}:all ${names}`), `await __razz.import(${names});`);
  }

  /** A module that is no file. `first` is code that runs before all that it imports. */
  private make(path: string, code: string, first = ""): OnResolveResult {
    if (first !== "") this.make(`before ${path}`, first);
    this.made.set(path, first === "" ? code : `import ${text(`${MADE}:before ${path}`)}; ${code}`);
    return { path, namespace: MADE };
  }
}

const text = JSON.stringify;

async function isCommonJs(file: string): Promise<boolean> {
  await startLexer();
  return attempt(() => /\.c?js$/.test(file) && !parse(readFileSync(file, "utf8"))[3]) ?? false;
}

/** An ES module with the exports of a CommonJS one. */
function facadeOf(specifier: string): string {
  return `import * as all from ${text(specifier)}; export * from ${text(specifier)}; export default all.default;`;
}
