// How a trusted module is bundled: into the body of a function, which each instance of the bot calls anew. The bundler
// links all that it can follow. For the rest, the body asks its `BundleContext`.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { resolve } from "node:path";
import { parse } from "es-module-lexer";
import type { BuildOptions, BuildResult, Message, OnResolveArgs, OnResolveResult, Plugin } from "esbuild";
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
const RESOLVING = Symbol("resolving");
const ENTRY = "entry";

export const AS_NODE: BuildOptions = {
  platform: "node",
  mainFields: ["main"],
  conditions: ["node-addons", "module-sync"],
  ignoreAnnotations: true,
  logOverride: Object.fromEntries(UNFOLLOWED.map((id) => [id, "warning"])),
};

/**
 * Decides which packages go into a bundle. One that loads code as it runs stays out, with all that it imports: half
 * in and half out, it would have two copies of its state. If the bot's own code does so, they all stay out.
 */
export class Linker {
  /** By their folders. `undefined` stands for the bot's own code. */
  private readonly left = new Set<string | undefined>();
  private readonly imports = new Map<string | undefined, Set<string>>();
  private readonly bundled = new Set<string>();
  /** The first build takes in no package, so that little is lost if it has to be made in another way. */
  private isFirst = true;

  constructor(
    private readonly root: string,
    private readonly checkout: PackedBot["checkout"],
  ) {}

  /** Whether the bot imports a package that is not yet known to stay out. */
  get hasPackages(): boolean {
    return [...(this.imports.get(undefined) ?? [])].some((each) => !this.left.has(each));
  }

  /** Notes that a file must be loaded as a file, or loads others so. */
  leave(file: string): void {
    this.left.add(packageOf(resolve(this.root, file)));
  }

  /** Takes in how a build went, and says whether it had the wrong packages. */
  mustTryAgain({
    errors,
    warnings,
    metafile,
  }: Pick<BuildResult, "errors" | "warnings"> & Partial<BuildResult>): boolean {
    const fileOf = ({ location }: Message): string | never[] => location?.file ?? [];
    const failed = errors.flatMap(fileOf).filter((file) => packageOf(file) !== undefined);
    const unfollowed = warnings.filter(({ id }) => UNFOLLOWED.includes(id)).flatMap(fileOf);
    // The bundler takes a computed path for a glob, and then knows each file by one spelling alone.
    const globbing = Object.entries(metafile?.inputs ?? {}).flatMap(([file, { imports }]) =>
      packageOf(file) !== undefined && imports.some(({ path }) => path.includes("*")) ? file : [],
    );
    for (const file of [...failed, ...unfollowed, ...globbing]) this.leave(file);
    for (const each of this.left) for (const imported of this.imports.get(each) ?? []) this.left.add(imported);
    const isWrong = this.isFirst ? this.hasPackages : [...this.bundled].some((each) => this.left.has(each));
    this.isFirst = false;
    this.bundled.clear();
    return isWrong;
  }

  /** Makes the entry point a module that hands over the exports of `main`, which is a specifier. */
  plugin(main: string): Plugin {
    return {
      name: "link",
      setup: (bundler) => {
        bundler.onResolve({ filter: /./, namespace: API_NAMESPACE }, ({ path, pluginData }) =>
          path.startsWith(`${API_NAMESPACE}:`) ? (pluginData as Record<string, OnResolveResult>)[path] : null,
        );
        bundler.onLoad({ filter: /./, namespace: API_NAMESPACE }, ({ pluginData }) => ({
          ...(pluginData as object),
          resolveDir: this.root,
        }));
        bundler.onResolve({ filter: this.checkout ? /./ : /^[^.]|\.(wasm|node)$/ }, async (asked) => {
          const { path, importer, resolveDir, kind, pluginData } = asked;
          if (pluginData === RESOLVING) return null;
          if (kind === "entry-point") return made(ENTRY, `import * as bot from ${text(main)}; __razz.export(bot);`);
          // A stored ES module names each package with the file that asked for it.
          const stored = /^razz-package:([^:]+):([^:]+)$/.exec(path)?.map(decodeURIComponent);
          if (stored) return outside(stored[1]!, stored[2]!, kind);
          const name = nameFrom(this.root, importer);
          if (path.endsWith(".wasm")) return { errors: [{ text: WASM_ADVICE }] };
          if (path === "razz-arena" || isBuiltin(path)) {
            if (/^(node:)?module$/.test(path)) this.leave(importer);
            return outside(path, name, kind);
          }
          const found = await bundler.resolve(path, { importer, resolveDir, kind, pluginData: RESOLVING });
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
      return outside(path, name, kind);
    }
    const [from, to] = [packageOf(importer), packageOf(file)];
    // A bare name may also be an alias for one of the bot's own files, from its tsconfig.json or package.json.
    if (to === undefined || to === from) return file === found ? null : { path: file };
    this.imports.set(from, (this.imports.get(from) ?? new Set<string>()).add(to));
    if (this.isFirst || this.left.has(to) || this.left.has(undefined)) return outside(path, name, kind);
    this.bundled.add(to);
    if (kind.startsWith("require") || /\.m[jt]s$/.test(importer) || !(await isCommonJs(file))) return null;
    // As in Node, the default import of CommonJS is all of its exports. The bundler does that for an .mjs file.
    return facade(`${nameFrom(this.root, file)}.mjs`, "", { path: file });
  }
}

const text = JSON.stringify;

async function isCommonJs(file: string): Promise<boolean> {
  await startLexer();
  try {
    return /\.c?js$/.test(file) && !parse(readFileSync(file, "utf8"))[3];
  } catch {
    return false;
  }
}

/** A module that is no file. `imports` are what it means by each specifier that begins with our namespace. */
function made(path: string, contents: string, imports: Record<string, OnResolveResult> = {}): OnResolveResult {
  return { path, namespace: API_NAMESPACE, pluginData: { contents, pluginData: imports } };
}

/** An ES module with the exports of a CommonJS one, which runs after the module `first`, if that has any code. */
function facade(path: string, first: string, common: OnResolveResult): OnResolveResult {
  const [before, all] = [`${API_NAMESPACE}:before`, `${API_NAMESPACE}:all`];
  const contents = `import "${before}"; import * as all from "${all}"; export * from "${all}"; export default all.default;`;
  return made(path, contents, { [before]: made(`before ${path}`, first), [all]: common });
}

/** What stands in a bundle for a module that is loaded as the bot runs. */
function outside(specifier: string, importer: string, kind: OnResolveArgs["kind"]): OnResolveResult {
  if (kind !== "import-statement") return { path: specifier, external: true };
  // Plain variables, since a bot calls these in its hot loop.
  if (specifier === "razz-arena") return made("api", `export const { ${Object.keys(api).join(", ")} } = __razz.api;`);
  if (isBuiltin(specifier)) return made(specifier, `module.exports = require(${text(specifier)});`);
  const names = `${text(specifier)}, ${text(importer)}`;
  return facade(
    names,
    `await __razz.import(${names});`,
    made(`all ${names}`, `module.exports = __razz.imported(${names});`),
  );
}
