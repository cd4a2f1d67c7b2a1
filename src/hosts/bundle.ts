// A module and what it imports as one piece of code, by esbuild.
import { readFileSync } from "node:fs";
import { extname } from "node:path";
import type { BuildFailure, BuildOptions, BuildResult, Loader, Message, Plugin } from "esbuild";
import { InputError } from "../base/errors.js";
import { nameFrom } from "../files/paths.js";
import { decoderFor } from "../files/text.js";
import { build, startLexer, withOwnImport } from "./esbuild.js";
import { importedBots } from "./imported-bots.js";
import { AS_NODE, Linker } from "./module/link.js";
import { API_NAMESPACE, inOrder, type PackedBot, sha256 } from "./packed.js";
import { packageOf } from "./project.js";
import { confinedTo } from "./sandbox/confine.js";

type Code = Pick<PackedBot, "code" | "sourceMap">;
export type Bundle = Code & Pick<PackedBot, "main" | "codeForm" | "sources" | "problem">;

export interface BundleOptions {
  /** For a sandboxed module: the only folder that it may import from. */
  readonly confinement?: string | undefined;
  readonly checkout?: PackedBot["checkout"];
  /** Leaves every package to be loaded as the bot runs. */
  readonly leavesPackages?: boolean;
  /** Is handed each of the bot's own files as it is read. */
  readonly onSource?: (name: string, bytes: Uint8Array) => void;
}

const LOADERS: Record<string, Loader> = { ".ts": "ts", ".mts": "ts", ".cts": "ts", ".tsx": "tsx", ".jsx": "jsx" };
/** How the bundler renames a class that refers to itself, and the second function or class of one name. */
const RENAMED = /\bclass _|\b(class|function\*?) [\w$]+\d\b|\bvar [\w$]+(\d|_default) = (class|function|async|\()/;
/** What only a module that is loaded as a file has. */
const OF_A_FILE = /\bmodule\.(parent|paths|filename|children)\b|\brequire\.cache\b/;

const OUTPUT: BuildOptions = {
  outfile: "bot.js",
  bundle: true,
  format: "esm",
  target: "es2023",
  charset: "utf8",
  sourcemap: "external",
  metafile: true,
  logLevel: "silent",
  banner: { js: " " },
};

/** Bundles a module. Its files are named from `root`. What is wrong with its code comes back as the `problem`. */
export async function bundle(path: string, root: string, options: BundleOptions = {}): Promise<Bundle> {
  const { confinement, checkout = null, leavesPackages, onSource } = options;
  const main = nameFrom(root, path);
  const sources = new Map<string, string>();
  const linker = new Linker(root, checkout);
  if (leavesPackages) linker.leave(path);
  const reader = readSources(root, confinement === undefined ? linker : null, (name, bytes) => {
    sources.set(name, sha256(bytes));
    if (packageOf(name) === undefined) onSource?.(name, bytes);
  });
  const way: BuildOptions =
    confinement === undefined
      ? {
          ...AS_NODE,
          define: { "import.meta": "__razzFile", __dirname: "__razzFile.dirname", __filename: "__razzFile.filename" },
          plugins: [importedBots(), linker.plugin(/^[a-z]:/i.test(main) ? path : `./${main}`), reader],
        }
      : confinedTo(confinement, reader);

  const attempt = async (keepNames: boolean): Promise<Code & Pick<Bundle, "problem">> => {
    sources.clear();
    const result = await build({ ...OUTPUT, ...way, entryPoints: [path], absWorkingDir: root, keepNames }).catch(
      asFailure,
    );
    // Nearly any package has a name that it could see changed.
    if (linker.mustTryAgain(result)) return attempt(keepNames || linker.hasPackages);
    if (result instanceof Error)
      return { code: "", sourceMap: "", problem: result.errors.slice(0, 5).map(describe).join("\n") };
    const made = confinement === undefined ? await asBody(result) : codeIn(result);
    // To keep names slows the making of every closure, so it is done only for a bot that could see one changed.
    return !keepNames && /\.name\b/.test(made.code) && RENAMED.test(made.code)
      ? attempt(true)
      : { ...made, problem: null };
  };
  return {
    main,
    codeForm: confinement === undefined ? "body" : "module",
    ...(await attempt(false)),
    sources: inOrder(sources),
  };
}

/** A stored bundle that is an ES module, as the body of a function. */
export async function relink({ code, sourceMap, root }: Code & Pick<PackedBot, "root">): Promise<Code> {
  const contents = `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(sourceMap).toString("base64")}`;
  const stored: Plugin = {
    name: "stored",
    setup(bundler) {
      bundler.onResolve({ filter: /^stored$/ }, () => ({ path: `${process.cwd()}/bot.js` }));
      bundler.onLoad({ filter: /./, namespace: "file" }, () => ({ contents }));
    },
  };
  const plugins = [stored, new Linker(root, null).plugin("stored")];
  const sourcemap = code.includes("//# sourceMappingURL=") ? "both" : "external";
  return asBody(
    await build({ ...OUTPUT, ...AS_NODE, entryPoints: ["entry"], absWorkingDir: process.cwd(), plugins, sourcemap }),
  );
}

function asFailure(error: unknown): BuildFailure {
  if ((error as Partial<BuildFailure>).errors) return error as BuildFailure;
  throw error;
}

function codeIn({ outputFiles }: BuildResult): Code {
  const textOf = (ending: string): string => outputFiles!.find((file) => file.path.endsWith(ending))!.text;
  return { code: textOf(".js"), sourceMap: textOf(".map") };
}

/** It is strict, unless a package in it is CommonJS, which may need not to be. Such a file keeps its own "use strict". */
async function asBody(result: BuildResult): Promise<Code> {
  const { code, sourceMap } = codeIn(result);
  const isLax = Object.entries(result.metafile!.inputs).some(
    ([file, { format }]) =>
      format !== "esm" && /\.c?js$/.test(file) && !file.startsWith(API_NAMESPACE) && packageOf(file),
  );
  if (code.includes("import(")) await startLexer();
  return { code: (isLax ? "" : '"use strict";') + withOwnImport(code), sourceMap };
}

function describe({ location, text, detail }: Message): string {
  if (!location || detail instanceof InputError) return text;
  const said = text.replace(`"${API_NAMESPACE}:api"`, '"razz-arena"');
  const advice = text.startsWith("Could not resolve") ? ". Mend the path, or install the package beside the bot" : "";
  return `${location.file}:${location.line}:${location.column + 1}: ${said}${advice}`;
}

/** Reads each file once. With a `linker` it is trusted, and gets its own `import.meta`, `__dirname` and `__filename`. */
function readSources(root: string, linker: Linker | null, onRead: (name: string, bytes: Buffer) => void): Plugin {
  return {
    name: "read-sources",
    setup(bundler) {
      bundler.onLoad({ filter: /./, namespace: "file" }, ({ path }) => {
        const [name, bytes] = [nameFrom(root, path), readFileSync(path)];
        const isPackage = packageOf(path) !== undefined;
        onRead(name, bytes);
        if (!/\.(json|[cm]?[jt]sx?)$/i.test(path)) {
          if (isPackage) linker?.leave(path);
          return isPackage && linker ? { contents: "" } : null;
        }
        const text = isPackage ? new TextDecoder().decode(bytes) : decoderFor(bytes, `${name}: `)(bytes, true);
        if (/\.json$/i.test(path)) return { contents: text, loader: "json" };
        if (isPackage && OF_A_FILE.test(text)) linker?.leave(path);
        let contents = text.replace(/^#!/, "//");
        // A package's own source map is several times its size.
        if (isPackage) contents = contents.replace(/\n\/\/# sourceMappingURL=[^\s`"']*\s*$/, "");
        // The bundler would read whatever file a source-map comment names.
        if (!linker) contents = contents.replace(/(\/[/*][#@]\s*)sourceMappingURL=/g, "$1sourceMappingURL ");
        else if (/import\s*\.\s*meta|__dirname|__filename/.test(contents)) {
          // A directive counts only at the very start.
          const strict = /^["']use strict/m.test(contents) ? '"use strict";' : "";
          contents = `${strict}const __razzFile = __razz.file(${JSON.stringify(name)});${contents}`;
        }
        return { contents, loader: LOADERS[extname(path).toLowerCase()] ?? "js" };
      });
    },
  };
}
