// A new bot project, which works at once here and after `npm install` anywhere else.
import { spawnSync } from "node:child_process";
import { lstatSync, mkdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { createTar } from "nanotar";
import { InputError, messageOf, option } from "../../base/errors.js";
import { fileAt, nameFrom, PACKAGE_ROOT, packagePath, VERSION } from "../../files/paths.js";
import { makeFolder, writeWhole } from "../../files/write.js";
import { PYTHON } from "../../hosts/packed.js";
import { projectOf } from "../../hosts/project.js";
import { filesUnder } from "../../hosts/reads.js";

/** Which kind of project {@link init} writes. */
export interface InitOptions {
  /** Writes the bot and its test in Python. Default: TypeScript. */
  readonly python?: boolean | undefined;
  /** Writes the bot and its test in C, with a client of the protocol and a Makefile. */
  readonly c?: boolean | undefined;
  /** Writes a bot that asks a language model, at an OpenAI-compatible endpoint. It is in TypeScript. */
  readonly llm?: boolean | undefined;
  /** Writes a script that trains a network by reinforcement learning, and the bot that plays it. They are in Python. */
  readonly rl?: boolean | undefined;
}

/** What {@link init} did. The names are relative to `folder`, with forward slashes. */
export interface Project {
  readonly folder: string;
  readonly written: readonly string[];
  /** The files that were there already, and are as they were. */
  readonly kept: readonly string[];
  /** @internal The copy of Razz Arena that the project depends on, for as long as there is no registry to name. */
  readonly tarball: string;
  /** The commands that must be run before the bot can play. */
  readonly prepare: readonly string[];
  /** The command that runs the project's test. */
  readonly test: string;
  /** The environment variables that the bot needs before it can play. */
  readonly variables: readonly string[];
}

const TARBALL = `vendor/razz-arena-${VERSION}.tgz`;

/** Each kind of project has a folder of its name in templates/. `clients` are those of clients/python/ that it gets. */
const KINDS = {
  module: { test: "node --test", packages: { typescript: "^7.1.2" }, clients: [] },
  llm: { test: "node --test", packages: { "@types/node": "^20" }, clients: [] },
  c: { test: "make test", packages: {}, clients: [] },
  python: { test: `${PYTHON} -m unittest`, packages: {}, clients: ["razz_arena.py"] },
  rl: { test: `${PYTHON} -m unittest`, packages: {}, clients: ["razz_arena.py", "razz_gym"] },
};
type Kind = keyof typeof KINDS;

type File = readonly [name: string, content: string | Uint8Array];

/** Writes a small working project: a bot, a config, a test and a CI job. It overwrites nothing. */
export async function init(folder = ".", options: InitOptions = {}): Promise<Project> {
  if (folder.trim() === "") throw new InputError("the folder's name is empty. Name one, or leave it out for this one");
  const [kind = "module", other] = (["rl", "llm", "c", "python"] as const).filter((each) => options[each]);
  if (other !== undefined && !(kind === "rl" && other === "python"))
    throw new InputError(`${option(kind)} and ${option(other)} write bots in different languages. Leave out one`);
  const variables = kind === "llm" ? ["LLM_URL", "LLM_KEY"] : [];
  const prepare = kind === "rl" ? [`${PYTHON} -m pip install -r requirements.txt`, `${PYTHON} train.py`] : [];
  makeFolder(resolve(folder), folder);
  const root = realpathSync(folder);
  const files: File[] = [...filesOf(kind), workflowOf(kind, root), [TARBALL, packTarball()]];
  const [written, kept]: [string[], string[]] = [[], []];
  try {
    // Every folder first, so that a file in the way of one leaves no half of a project.
    for (const [name] of files) mkdirSync(dirname(join(root, name)), { recursive: true });
    for (const [name, content] of files) (create(join(root, name), content) ? written : kept).push(name);
    if (!linkPackage(join(root, "node_modules"))) prepare.unshift("npm install");
  } catch (error) {
    const { code, path } = error as NodeJS.ErrnoException;
    if (code === undefined || error instanceof InputError) throw error;
    const cause = code === "EEXIST" || code === "ENOTDIR" ? `a file is in the way of ${path}` : messageOf(error);
    throw new InputError(`${folder}: cannot write a project here: ${cause}. Name another folder`);
  }
  return { folder: resolve(folder), written, kept, tarball: TARBALL, prepare, test: KINDS[kind].test, variables };
}

function template(name: string): string {
  return readFileSync(packagePath(`templates/${name}`), "utf8");
}

/** Some files and whole folders in a folder of this package, by their paths from there. */
function packageFiles(folder: string, names: readonly string[]): File[] {
  const paths = names.map((name) => join(folder, name)).flatMap((path) => (fileAt(path) ? path : filesUnder(path)));
  return paths.map((path) => [nameFrom(folder, path), readFileSync(path)]);
}

function filesOf(kind: Kind): Map<string, File[1]> {
  const { test, packages, clients } = KINDS[kind];
  const files = new Map([
    ...packageFiles(packagePath(`templates/${kind}`), ["."]),
    ...packageFiles(packagePath("clients/python"), clients),
  ]);
  const config = template(`${kind}/experiment.yaml`).replace("python3", PYTHON);
  files.set("experiment.yaml", config);
  // A model's hands cost money, and the network is trained heads-up.
  if (kind !== "llm" && kind !== "rl")
    files.set(
      "six.yaml",
      config.replace(/^format: gauntlet.*/m, "format: gauntlet\nseats: 6 # the others fill five seats"),
    );
  if (files.has("bot.ts")) files.set("tsconfig.json", template("project/tsconfig.template.json"));
  const scripts = { start: "razz run experiment.yaml", test };
  const manifest = {
    private: true,
    type: "module",
    scripts,
    devDependencies: { "razz-arena": `file:${TARBALL}`, ...packages },
  };
  return files
    .set("package.json", `${JSON.stringify(manifest, null, 2)}\n`)
    .set(".gitignore", template("project/gitignore"));
}

/** GitHub looks for workflows at the top of a repository, wherever in it the project is. One that ignores it does not count. */
function workflowOf(kind: Kind, root: string): File {
  const steps =
    kind === "module"
      ? "- run: npx --no -- tsc\n"
      : KINDS[kind].clients.length > 0
        ? template("project/python-steps.yml")
        : "";
  const text = template(kind === "llm" ? "project/llm-workflow.yml" : "project/workflow.yml")
    .replace("      - run: npm test\n", (test) => steps.replace(/^(?=.)/gm, "      ") + test)
    .replace(" six.yaml", (six) => (kind === "rl" ? "" : six));
  const inner = nameFrom(projectOf(root), root);
  if (inner === "" || spawnSync("git", ["check-ignore", "--quiet", "experiment.yaml"], { cwd: root }).status === 0)
    return [".github/workflows/razz.yml", text];
  const name = `razz-${inner.replace(/[^\p{L}\p{N}_.]+/gu, "-")}`;
  // GitHub would take "${{" in a folder's name for the start of an expression.
  const folder = JSON.stringify(inner.replaceAll("${{", () => "${{ '${{' }}"));
  return [
    `${nameFrom(root, projectOf(root))}/.github/workflows/${name}.yml`,
    text
      .replace(/^name: razz$/m, `name: ${name}`)
      .replace(/^jobs:$/m, () => `defaults:\n  run:\n    working-directory: ${folder}\n\njobs:`),
  ];
}

/** Writes a file unless anything, even a broken link, has its name. */
function create(path: string, content: File[1]): boolean {
  if (exists(path)) return false;
  writeWhole(path, content);
  return true;
}

function exists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/**
 * Lends the project this installation, as `npm link` would, until `npm install` puts the tarball in its place. It
 * returns false on a disk that allows no links.
 */
function linkPackage(modules: string): boolean {
  if (exists(join(modules, "razz-arena"))) return true;
  mkdirSync(join(modules, ".bin"), { recursive: true });
  try {
    symlinkSync(PACKAGE_ROOT, join(modules, "razz-arena"), "junction");
  } catch {
    return false;
  }
  const command = join(modules, ".bin", "razz");
  if (process.platform === "win32") {
    create(`${command}.cmd`, '@node "%~dp0\\..\\razz-arena\\dist\\cli\\razz.js" %*\r\n');
    // npx looks for the bare name, and the shell then finds the script above.
    create(command, "");
  } else if (!exists(command)) symlinkSync("../razz-arena/dist/cli/razz.js", command);
  return true;
}

/**
 * This package as a tarball that npm installs. `npm pack` will not do: it runs the build, which an installed copy does
 * not have, and which would delete a checkout's `dist` under the running command.
 */
function packTarball(): Uint8Array {
  const manifest = JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as { files: string[] };
  const installed = JSON.stringify({ ...manifest, scripts: undefined, devDependencies: undefined }, null, 2);
  const files: File[] = [["package.json", installed], ...packageFiles(PACKAGE_ROOT, [...manifest.files, "LICENSE"])];
  const members = files.map(([name, data]) => ({ name: `package/${name}`, data }));
  // With no times in it, the same build always gives the same bytes.
  return gzipSync(createTar(members, { attrs: { mode: "644", mtime: 0 } }));
}
