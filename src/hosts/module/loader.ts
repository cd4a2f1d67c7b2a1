// Runs one instance's bundle, and loads the files that it asks for as it runs. Node would keep one copy of each for
// all the entries on a thread. Node's rules find a file, and esbuild makes CommonJS of one that is not.
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin, Module } from "node:module";
import { basename, dirname, isAbsolute, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as api from "../../bot-api.js";
import { messageOf } from "../../base/errors.js";
import { bundle } from "../bundle.js";
import type { Disk } from "../disk.js";
import { OWN_IMPORT, startLexer, transform, WASM_ADVICE, withOwnImport } from "../esbuild.js";
import { LoadFailure } from "../hosted.js";
import { compileBundle, type CompiledBundle, type CompiledFile, compileFile } from "./compile.js";
import type { Form } from "./link.js";
import { NodeApi } from "./node-api.js";

type Way = "import" | "require";
type Exports = Record<string, unknown>;

const ownRequire = createRequire(import.meta.url);
/** What this thread has compiled, by path. */
const compiled = new Map<string, { text: string; code: CompiledFile; isEs: boolean }>();
/** A module with no parent takes itself for the program. */
const PARENT = Object.assign(new Module("razz-arena"), { filename: fileURLToPath(import.meta.url) });

/** CommonJS has no form for a top-level `await`. */
class TopLevelAwait extends LoadFailure {
  constructor(path: string) {
    super(`${path} has a top-level await, so it cannot be required. Use import`);
  }
}

export class Loader {
  readonly node: NodeApi;
  /** The text of each file that has been loaded. */
  readonly texts: string[] = [];
  /** Its `require.cache`. */
  private readonly cache: Record<string, Module | undefined> = Object.create(null);
  /** The files that are in a bundle, each with a way to run it once and get its exports. */
  private readonly bundled = new Map<string, { form: Form; exports: () => unknown }>();

  constructor(private readonly disk: Disk) {
    this.node = new NodeApi(disk, (file) => this.requireFrom(() => file, "require"));
  }

  /** Runs a bundle whose files are named from `root`, and gives the exports of its module. */
  async run(code: CompiledBundle, root: string, main: string): Promise<Exports> {
    const pathOf = (name: string): string => this.disk.placeOf(resolve(root, name));
    const caller = (): string => pathOf(code.caller() ?? main);
    let exports: Exports = {};
    // The bundle calls this `__razz`, and names its files from the root.
    const context = {
      api,
      export: (made: Exports) => (exports = made),
      /** Offers a file to the code that is loaded later. `get` runs it, if it has not run, and gives its exports. */
      offer: (name: string, form: Form, get: () => unknown) => this.bundled.set(pathOf(name), { form, exports: get }),
      file: (name: string) => metaOf(pathOf(name)),
      /** Loads what was left out of the bundle. `imported` then gives it at once, marked as an ES module. */
      import: (specifier: string, importer: string) => this.import(specifier, pathOf(importer)),
      imported: (specifier: string, importer: string) => this.load(specifier, () => pathOf(importer), "import"),
    };
    const load = (specifier: unknown): Promise<object> => this.import(String(specifier), caller());
    await code.body(this.node.global)(context, this.requireFrom(caller, "require"), load);
    return exports;
  }

  /** What `import()` gives in a file. One that has to wait, or imports one that does, is bundled with its own files. */
  async import(specifier: string, file: string): Promise<object> {
    // As in Node, the module runs after the code that asked for it.
    await startLexer();
    try {
      return this.load(specifier, () => file, "import") as object;
    } catch (error) {
      if (!(error instanceof TopLevelAwait)) throw error;
      const path = this.resolve(specifier, file, "import");
      if (!this.bundled.has(path)) {
        const running = this.runBundled(path);
        this.bundled.set(path, { form: "waits", exports: () => running });
      }
      const exports = await this.bundled.get(path)!.exports();
      this.bundled.set(path, { form: "es", exports: () => exports });
      return namespaceOf(exports, true);
    }
  }

  private async runBundled(path: string): Promise<Exports> {
    const root = dirname(path);
    const has = (place: string): boolean => place !== path && (place in this.cache || this.bundled.has(place));
    const made = await bundle(path, root, { isLoaded: (file) => has(this.disk.placeOf(file)) });
    for (const name of Object.keys(made.sources)) this.disk.open(resolve(root, name), "read");
    if (made.problem !== null) throw new LoadFailure(made.problem);
    return this.run(await compileBundle({ ...made, root }, `${path}.bundle`), root, made.main);
  }

  /** `fileOf` gives the file that asks, which takes some work to find in a bundle. */
  private requireFrom(fileOf: () => string, way: Way): NodeJS.Require {
    const require = (specifier: string): unknown => this.load(specifier, fileOf, way);
    const locate = (specifier: string, options?: { paths?: string[] }): string =>
      options || isBuiltin(specifier)
        ? createRequire(fileOf()).resolve(specifier, options)
        : this.resolve(specifier, fileOf(), "require");
    const paths = (specifier: string): string[] | null => createRequire(fileOf()).resolve.paths(specifier);
    return Object.assign(require, ownRequire, { cache: this.cache, resolve: Object.assign(locate, { paths }) });
  }

  private load(specifier: string, fileOf: () => string, way: Way): unknown {
    if (specifier === "razz-arena") return way === "import" ? namespaceOf(api, true) : api;
    const path = isBuiltin(specifier) ? specifier : this.resolve(specifier, fileOf(), way);
    // A query asks for another instance of a module.
    const query = way === "import" ? (/\?.*/.exec(specifier)?.[0] ?? "") : "";
    if (isBuiltin(path)) return way === "import" ? namespaceOf(this.node.module(path), false) : this.node.module(path);
    // It is found by its file, so that must be stored even if a bundle has its code.
    const bundled = this.bundled.get(this.disk.open(path, "read") + query);
    if (bundled?.form === "waits") throw new TopLevelAwait(path);
    const exports = bundled ? bundled.exports() : this.exportsOf(path, path + query);
    const isEs = bundled ? bundled.form === "es" : compiled.get(path)?.isEs === true;
    if (way === "import") return namespaceOf(exports, isEs);
    return isEs ? ((exports as Exports)["module.exports"] ?? exports) : exports;
  }

  private resolve(specifier: string, file: string, way: Way): string {
    const { disk } = this;
    const isPath = /^(\.\.?([\\/]|$)|file:)/.test(specifier) || isAbsolute(specifier);
    const isUrl = way === "import" && !/^[a-z]:/i.test(specifier);
    const inFolder = (): string =>
      isUrl ? fileURLToPath(new URL(specifier, pathToFileURL(file))) : resolve(dirname(file), specifier);
    // On a machine that has only the bundle, a package is looked for in the working folder too.
    for (const from of isPath ? [file] : [file, resolve("bot.js")]) {
      try {
        let wanted = isPath ? disk.open(inFolder(), "look") + (/[\\/]$/.test(specifier) ? "/" : "") : specifier;
        if (!isPath && way === "import") wanted = resolveImport(specifier, from);
        const path = createRequire(from).resolve(wanted.startsWith("file:") ? fileURLToPath(wanted) : wanted);
        return isBuiltin(path) ? path : disk.placeOf(path);
      } catch (error) {
        if (!(error as NodeJS.ErrnoException).code?.endsWith("MODULE_NOT_FOUND")) throw error;
      }
    }
    const missing = isPath
      ? new Error(`Cannot find module '${specifier}', which ${file} asks for`)
      : new LoadFailure(`${basename(file)} imports the npm package "${specifier}", which is not installed here`);
    throw Object.assign(missing, { code: way === "import" ? "ERR_MODULE_NOT_FOUND" : "MODULE_NOT_FOUND" });
  }

  /** A file runs again if it failed, or if it has been taken out of `require.cache`. */
  private exportsOf(path: string, key: string): unknown {
    const { cache } = this;
    if (cache[key]) return cache[key].exports;
    const paths = createRequire(path).resolve.paths("_");
    const module = (cache[key] = Object.assign(new Module(path), { filename: path, paths, parent: PARENT }));
    try {
      this.fill(module, path);
    } catch (error) {
      delete cache[key];
      throw error;
    }
    module.loaded = true;
    return module.exports;
  }

  private fill(module: Module, path: string): void {
    if (path.endsWith(".wasm")) throw new LoadFailure(`${path}: ${WASM_ADVICE}`);
    // An addon's code can be in a process only once, so its instances share it.
    if (path.endsWith(".node")) return void (module.exports = ownRequire(path));
    const text = new TextDecoder().decode(readFileSync(path));
    if (path.endsWith(".json")) return void (module.exports = JSON.parse(text));

    this.texts.push(text);
    if (compiled.get(path)?.text !== text) compiled.set(path, { text, ...compileAny(text, path) });
    const { code, isEs } = compiled.get(path)!;
    const require = (module.require = this.requireFrom(() => path, isEs ? "import" : "require"));
    const load = Object.assign((specifier: unknown) => this.import(String(specifier), path), { meta: metaOf(path) });
    code(this.node.global).call(module.exports, module.exports, require, module, path, dirname(path), load);
  }
}

/** A file is an ES module if its name says so, or if it is not valid CommonJS. */
function compileAny(text: string, path: string): { code: CompiledFile; isEs: boolean } {
  const source = text.replace(/^#!/, "//");
  const code = /\.[cm]?ts$/.test(path) ? transform(source, { loader: "ts", sourcefile: path }) : source;
  try {
    if (!/\.m[jt]s$/.test(path)) return { code: compileFile(withOwnImport(code), path), isEs: false };
  } catch (error) {
    if (/\.c[jt]s$/.test(path) || !/\b(import|export|await)\b/.test(code)) throw error;
  }
  try {
    // It gets no file name, or the default export of what it imports would be looked for one level up.
    const common = transform(code, { format: "cjs", define: { "import.meta": `${OWN_IMPORT}.meta` } });
    return { code: compileFile(`"use strict";${withOwnImport(common)}`, path), isEs: true };
  } catch (error) {
    if (!messageOf(error).includes("Top-level await")) throw new LoadFailure(`${path}: ${messageOf(error)}`);
    throw new TopLevelAwait(path);
  }
}

/** What `import * as` gives, marked so that the bundler's code takes it as it is. */
function namespaceOf(exports: unknown, isEs: boolean): object {
  if (isEs && (exports as Exports).__esModule) return exports as object;
  // Getters stay getters: some load a part of their package, or warn that they are deprecated.
  const properties = Object.entries(Object.getOwnPropertyDescriptors(Object(exports)));
  const named = Object.fromEntries(properties.filter(([, { enumerable }]) => enumerable));
  const whole = !isEs && { default: { value: exports, enumerable: true } };
  return Object.create(null, { ...named, ...whole, __esModule: { value: true } }) as object;
}

/** The `import.meta` of a file. */
function metaOf(file: string): object {
  const url = pathToFileURL(file).href;
  const locate = (specifier: string): string =>
    /^[./]|:/.test(specifier) ? new URL(specifier, url).href : resolveImport(specifier, file);
  return { url, filename: file, dirname: dirname(file), resolve: locate };
}

/** The URL of a package's module. The resolver is loaded only for a bot that needs it. */
function resolveImport(specifier: string, file: string): string {
  const resolver = ownRequire("import-meta-resolve") as typeof import("import-meta-resolve");
  return resolver.resolve(specifier, pathToFileURL(file).href);
}
