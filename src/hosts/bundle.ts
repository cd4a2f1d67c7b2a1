// A module and what it imports as one piece of code, by esbuild.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { isBuiltin } from "node:module";
import { extname, join, posix } from "node:path";
import type { BuildFailure, BuildOptions, BuildResult, Loader, Message, Plugin } from "esbuild";
import { InputError } from "../base/errors.js";
import { fileAt, isWithin, nameFrom, packagePath } from "../files/paths.js";
import { decoderFor } from "../files/text.js";
import { build, startLexer, withOwnImport } from "./esbuild.js";
import { AS_NODE, Linker } from "./module/link.js";
import { API_NAMESPACE, BUILTIN_ROOT, inOrder, type PackedBot, sha256 } from "./packed.js";
import { packageOf } from "./project.js";

type Code = Pick<PackedBot, "code" | "sourceMap">;
export type Bundle = Code & Pick<PackedBot, "main" | "codeForm" | "sources" | "problem">;

export interface BundleOptions {
  /** For a sandboxed module: the only folder that it may import from. */
  readonly confinement?: string | undefined;
  readonly checkout?: PackedBot["checkout"];
  /** For a file that a bot loads as it runs: whether the bot already has another. Those stay out, as packages do. */
  readonly isLoaded?: (path: string) => boolean;
  /** Is handed each of the bot's own files as it is read. */
  readonly onSource?: (name: string, bytes: Uint8Array) => void;
}

const LOADERS: Record<string, Loader> = { ".ts": "ts", ".mts": "ts", ".cts": "ts", ".tsx": "tsx", ".jsx": "jsx" };
/** How the bundler renames a class that refers to itself, and the second function or class of one name. */
const RENAMED = /\bclass _|\b(class|function\*?) [\w$]+\d\b|[\w$](\d|_default) = (class|function|async|\()/;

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

const FOR_SANDBOX: BuildOptions = {
  platform: "neutral",
  mainFields: ["module", "main"],
  define: { "import.meta": "{}", __dirname: "undefined", __filename: "undefined" },
};
const MAX_SANDBOXED_BYTES = 16 * 2 ** 20;

/** Bundles a module. Its files are named from `root`. What is wrong with its code comes back as the `problem`. */
export async function bundle(path: string, root: string, options: BundleOptions = {}): Promise<Bundle> {
  const { confinement, checkout, isLoaded, onSource } = options;
  const main = nameFrom(root, path);
  const sources = new Map<string, string>();
  const linker = confinement === undefined ? new Linker(root, checkout, isLoaded) : null;
  const reader = readSources(root, linker, (name, bytes) => {
    sources.set(name, sha256(bytes));
    if (packageOf(name) === undefined) onSource?.(name, bytes);
  });
  const way = linker?.plugin(/^[a-z]:/i.test(main) ? path : `./${main}`) ?? confinedTo(realpathSync(confinement!));
  const settings = { ...OUTPUT, ...(linker ? AS_NODE : FOR_SANDBOX), entryPoints: [path], absWorkingDir: root };

  const attempt = async (keepNames: boolean): Promise<Code & Pick<Bundle, "problem">> => {
    sources.clear();
    const result = await build({ ...settings, plugins: [OWN_FILES, way, reader], keepNames }).catch(asFailure);
    // Nearly any package has a name that it could see changed.
    if (linker?.mustTryAgain(result)) return attempt(keepNames || linker.hasPackages);
    if (result instanceof Error)
      return { code: "", sourceMap: "", problem: result.errors.slice(0, 5).map(describe).join("\n") };
    const made = await codeIn(result, linker);
    // To keep names slows the making of every closure, so it is done only for a bot that could see one changed.
    return !keepNames && /\.name\b/.test(made.code) && RENAMED.test(made.code)
      ? attempt(true)
      : { ...made, problem: null };
  };
  return { main, codeForm: linker ? "body" : "module", ...(await attempt(false)), sources: inOrder(sources) };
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
  const linker = new Linker(root);
  const plugins = [stored, linker.plugin("stored")];
  const sourcemap = code.includes("//# sourceMappingURL=") ? "both" : "external";
  const settings = { ...OUTPUT, ...AS_NODE, define: {}, entryPoints: ["entry"], absWorkingDir: process.cwd() };
  return codeIn(await build({ ...settings, plugins, sourcemap }), linker);
}

function asFailure(error: unknown): BuildFailure {
  if ((error as Partial<BuildFailure>).errors) return error as BuildFailure;
  throw error;
}

async function codeIn({ outputFiles }: BuildResult, linker: Linker | null): Promise<Code> {
  const textOf = (ending: string): string => outputFiles!.find((file) => file.path.endsWith(ending))!.text;
  const code = textOf(".js");
  if (linker && code.includes("import(")) await startLexer();
  return { code: linker ? linker.asBody(withOwnImport(code)) : code, sourceMap: textOf(".map") };
}

function describe({ location, text, detail }: Message): string {
  if (!location || detail instanceof InputError) return text;
  const said = text.replace(`"${API_NAMESPACE}:made:api"`, '"razz-arena"');
  const advice = text.startsWith("Could not resolve") ? ". Mend the path, or install the package beside the bot" : "";
  return `${location.file}:${location.line}:${location.column + 1}: ${said}${advice}`;
}

/** Reads each file once. A sandboxed bot has no `linker`. */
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
        let contents = text.replace(/^#!/, "//");
        // A package's own source map is several times its size.
        if (isPackage) contents = contents.replace(/\n\/\/# sourceMappingURL=[^\s`"']*\s*$/, "");
        // The bundler would read whatever file a stranger's source-map comment names.
        contents =
          linker?.adapt(name, contents) ?? contents.replace(/(\/[/*][#@]\s*)sourceMappingURL=/g, "$1sourceMappingURL ");
        return { contents, loader: LOADERS[extname(path).toLowerCase()] ?? "js" };
      });
    },
  };
}

const refuse = (text: string): { errors: { text: string }[] } => ({ errors: [{ text }] });

/**
 * The arena's own files in a bundle: the built-in bots that it imports as `razz-arena/bots/NAME`, strategies and all,
 * and for a sandbox the API. They come from this installation, and go by names that say nothing of this machine.
 */
const OWN_FILES: Plugin = {
  name: "own-files",
  setup(bundler) {
    // The files of the API that a bot does not use are left out.
    const own = (path: string) => ({ namespace: API_NAMESPACE, path, sideEffects: path.startsWith("bots/") });
    if (bundler.initialOptions.platform === "neutral")
      bundler.onResolve({ filter: /^razz-arena$/ }, () => own("bot-api.js"));
    bundler.onResolve({ filter: /^razz-arena\/bots\b/ }, ({ path }) => {
      const name = /^razz-arena\/(bots\/[a-z]+)$/.exec(path)?.[1];
      if (name && existsSync(packagePath(`dist/${name}.js`))) return own(`${name}.js`);
      return refuse(`"${path}" is no built-in bot. Name one as in "razz-arena/bots/tight"`);
    });
    bundler.onResolve({ filter: /./, namespace: API_NAMESPACE }, ({ path, importer }) => {
      if (path.startsWith(".")) return own(posix.join(posix.dirname(importer), path));
      return path === "razz-arena" ? null : { external: true, sideEffects: false };
    });
    bundler.onLoad({ filter: /./, namespace: API_NAMESPACE }, ({ path }) =>
      path.endsWith(".bin.js")
        ? { contents: readFileSync(join(BUILTIN_ROOT, "strategies", posix.basename(path, ".js"))), loader: "binary" }
        : { contents: readFileSync(packagePath(`dist/${path.startsWith("bots/") ? "" : "sandbox-api/"}${path}`)) },
    );
  },
};

/** Files are judged as they are read, by where they really are, so it does not matter how an import found them. */
function confinedTo(folder: string): Plugin {
  return {
    name: "confine",
    setup(bundler) {
      bundler.onResolve({ filter: /^[^.]/ }, ({ path }) =>
        isBuiltin(path) || /^(https?:)?\/\//.test(path) ? refuse(`a sandboxed bot cannot import "${path}"`) : null,
      );
      bundler.onLoad({ filter: /./, namespace: "file" }, ({ path }) => {
        if (!isWithin(folder, realpathSync(path)))
          return refuse(
            "a sandboxed bot cannot import from outside its own folder. Copy what it needs into that folder",
          );
        if ((fileAt(path)?.size ?? Infinity) <= MAX_SANDBOXED_BYTES) return null;
        return refuse(`a sandboxed bot can import only plain files of up to ${MAX_SANDBOXED_BYTES / 2 ** 20} MB`);
      });
    },
  };
}
