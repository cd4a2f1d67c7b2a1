// A new bot project, which works at once here and after `npm install` anywhere else.
import { spawnSync } from "node:child_process";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { createTar } from "nanotar";
import { InputError, messageOf, option } from "../../base/errors.js";
import { PACKAGE_ROOT, VERSION } from "../../files/paths.js";
import { makeFolder, writeWhole } from "../../files/write.js";
import { PYTHON } from "../../hosts/packed.js";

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

type Kind = "module" | "python" | "c" | "llm" | "rl";

const GYM_MODULES = ["__init__", "arguments", "engine", "envs", "game", "observations", "sb3", "self_play", "tables"];

/** By kind of project: the files of its folder in templates/, the Python clients that it gets, and its test. */
const KINDS: Record<Kind, { files: string[]; clients?: string[]; test: string }> = {
  module: { files: ["bot.ts", "bot.test.mjs"], test: "node --test" },
  llm: { files: ["bot.ts", "chat.ts", "bot.test.mjs"], test: "node --test" },
  c: { files: ["bot.c", "test_bot.c", "razz.c", "razz.h", "Makefile"], test: "make test" },
  python: { files: ["bot.py", "test_bot.py"], clients: ["razz_arena.py"], test: `${PYTHON} -m unittest` },
  rl: {
    files: ["bot.py", "test_bot.py", "train.py", "requirements.txt"],
    clients: ["razz_arena.py", ...GYM_MODULES.map((name) => `razz_gym/${name}.py`)],
    test: `${PYTHON} -m unittest`,
  },
};

/** Writes a small working project: a bot, a config, a test and a CI job. It overwrites nothing. */
export async function init(folder = ".", options: InitOptions = {}): Promise<Project> {
  if (folder.trim() === "") throw new InputError("the folder's name is empty. Name one, or leave it out for this one");
  const kind = kindOf(options);
  const { test } = KINDS[kind];
  const variables = kind === "llm" ? ["LLM_URL", "LLM_KEY"] : [];
  const prepare = kind === "rl" ? [`${PYTHON} -m pip install -r requirements.txt`, `${PYTHON} train.py`] : [];
  const [own, ignored, workflow] = [filesOf(kind), template("project/gitignore"), workflowOf(kind)];
  const tarball = packTarball();
  try {
    makeFolder(resolve(folder), folder);
    const root = realpathSync(folder);
    const files: [name: string, content: string | Uint8Array][] = [
      ...Object.entries(own),
      ["package.json", manifest(kind)],
      [".gitignore", ignored],
      placeWorkflow(root, workflow),
      [TARBALL, tarball],
    ];
    // Every folder first, so that a file in the way of one leaves no half of a project.
    for (const [name] of files) mkdirSync(dirname(join(root, name)), { recursive: true });
    const written = files.filter(([name, content]) => create(join(root, name), content)).map(([name]) => name);
    if (!linkPackage(join(root, "node_modules"))) prepare.unshift("npm install");
    const kept = files.map(([name]) => name).filter((name) => !written.includes(name));
    return { folder: resolve(folder), written, kept, tarball: TARBALL, prepare, test, variables };
  } catch (error) {
    const { code, path } = error as NodeJS.ErrnoException;
    if (code === undefined || error instanceof InputError) throw error;
    const cause = code === "EEXIST" || code === "ENOTDIR" ? `a file is in the way of ${path}` : messageOf(error);
    throw new InputError(`${folder}: cannot write a project here: ${cause}. Name another folder`);
  }
}

function template(name: string): string {
  return readFileSync(join(PACKAGE_ROOT, "templates", name), "utf8");
}

function kindOf(options: InitOptions): Kind {
  const [kind, other] = (["rl", "llm", "c", "python"] as const).filter((each) => options[each]);
  if (other === undefined || (kind === "rl" && other === "python")) return kind ?? "module";
  throw new InputError(`${option(kind!)} and ${option(other)} write bots in different languages. Leave out one`);
}

function filesOf(kind: Kind): Record<string, string> {
  const { files, clients = [] } = KINDS[kind];
  const config = template(`${kind}/experiment.yaml`).replace("python3", PYTHON);
  const six = config.replace(/^format: gauntlet.*/m, "format: gauntlet\nseats: 6 # the others fill five seats");
  return {
    ...Object.fromEntries(files.map((name) => [name, template(`${kind}/${name}`)])),
    "experiment.yaml": config,
    // A model's hands cost money, and the network is trained heads-up.
    ...(kind !== "llm" && kind !== "rl" && { "six.yaml": six }),
    ...(files.includes("bot.ts") && { "tsconfig.json": template("module/tsconfig.template.json") }),
    ...Object.fromEntries(
      clients.map((name) => [name, readFileSync(join(PACKAGE_ROOT, "clients/python", name), "utf8")]),
    ),
  };
}

function workflowOf(kind: Kind): string {
  if (kind === "llm") return template("llm/workflow.yml");
  const steps =
    kind === "module" ? "- run: npx --no -- tsc\n" : KINDS[kind].clients ? template("python/steps.yml") : "";
  const indented = steps.replace(/^(?=.)/gm, "      ");
  const text = template("project/workflow.yml").replace("      - run: npm test\n", (test) => indented + test);
  return kind === "rl" ? text.replace(" six.yaml", "") : text;
}

function manifest(kind: Kind): string {
  const scripts = { start: "razz run experiment.yaml", test: KINDS[kind].test };
  const devDependencies = {
    "razz-arena": `file:${TARBALL}`,
    ...(kind === "module" && { typescript: "^7.1.2" }),
    ...(kind === "llm" && { "@types/node": "^20" }),
  };
  return `${JSON.stringify({ private: true, type: "module", scripts, devDependencies }, null, 2)}\n`;
}

/** Writes a file unless anything, even a broken link, has its name. */
function create(path: string, content: string | Uint8Array): boolean {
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
 * The name, from the project's real path, and the text of its workflow. GitHub looks for workflows at the top of a
 * repository, wherever in it the project is.
 */
function placeWorkflow(root: string, text: string): [name: string, text: string] {
  const top = repositoryAround(root);
  if (top === null) return [".github/workflows/razz.yml", text];
  const folders = relative(top, root).split(sep);
  const label = folders.join("-").replace(/[^\p{L}\p{N}_.]+/gu, "-");
  // GitHub would take "${{" in a folder's name for the start of an expression.
  const folder = JSON.stringify(folders.join("/").replaceAll("${{", () => "${{ '${{' }}"));
  return [
    `${"../".repeat(folders.length)}.github/workflows/razz-${label}.yml`,
    text
      .replace(/^name: razz$/m, `name: razz-${label}`)
      .replace(/^jobs:$/m, () => `defaults:\n  run:\n    working-directory: ${folder}\n\njobs:`),
  ];
}

/** The top of the repository that a folder is a subfolder of. One that ignores the folder does not count. */
function repositoryAround(root: string): string | null {
  let top = root;
  for (; !existsSync(join(top, ".git")); top = dirname(top)) if (top === dirname(top)) return null;
  if (top === root) return null;
  return spawnSync("git", ["check-ignore", "--quiet", "experiment.yaml"], { cwd: root }).status === 0 ? null : top;
}

/**
 * This package as a tarball that npm installs. `npm pack` will not do: it runs the build, which an installed copy does
 * not have, and which would delete a checkout's `dist` under the running command.
 */
function packTarball(): Uint8Array {
  const manifest = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8")) as { files: string[] };
  const files = [...manifest.files, "LICENSE"]
    .flatMap(filesUnder)
    .filter((name) => !/\/(\.|__pycache__)/.test(name))
    .toSorted()
    .map((name) => ({ name: `package/${name}`, data: readFileSync(join(PACKAGE_ROOT, name)) }));
  const data = JSON.stringify({ ...manifest, scripts: undefined, devDependencies: undefined }, null, 2);
  // With no times in it, the same build always gives the same bytes.
  return gzipSync(createTar([{ name: "package/package.json", data }, ...files], { attrs: { mode: "644", mtime: 0 } }));
}

function filesUnder(name: string): string[] {
  const path = join(PACKAGE_ROOT, name);
  if (!statSync(path).isDirectory()) return [name];
  return readdirSync(path, { recursive: true, encoding: "utf8" })
    .filter((inner) => statSync(join(path, inner)).isFile())
    .map((inner) => `${name}/${inner.replaceAll(sep, "/")}`);
}
