// Finds a bot's code and data on disk, once its `build`, if it has one, has made them.
import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { basename, isAbsolute, join, parse, posix } from "node:path";
import { InputError, Interrupted } from "../base/errors.js";
import { fold, listOf } from "../base/spelling.js";
import { expandGlob, fileAt, findPath, nameFrom, namesIn, pathInside, similarFile, statOf } from "../files/paths.js";
import { withoutKeys } from "../hosts/credentials.js";
import { BUILTIN_ROOT, type DataFile } from "../hosts/packed.js";
import { filesUnder, MOST_IN_FOLDER } from "../hosts/reads.js";

/** A bot that was found. */
interface FoundBot {
  /** What to call it if the config does not say. */
  readonly name: string;
  /** The data that comes with it, unasked. */
  readonly files: readonly DataFile[];
}

/** Its path is absolute. */
type FoundModule = FoundBot & { readonly path: string; readonly builtin: boolean };

const BUILTIN = /^\s*built-?in\s*:/i;
/** A trained bot has a file here for each preset, such as `cfr-casino.bin`. */
const STRATEGIES = join(BUILTIN_ROOT, "strategies");
const MODULE = /(?<!\.d)\.(ts|mts|js|mjs|cjs)$/i;

/** The names that `builtin:` takes. */
export function builtinNames(): string[] {
  return namesIn(BUILTIN_ROOT).flatMap((file) => /^([^.]+)\.ts$/.exec(file)?.[1] ?? []);
}

function findBuiltin(typed: string): FoundModule {
  const names = builtinNames();
  const name = names.find((each) => fold(each) === fold(typed));
  if (name === undefined) {
    throw new InputError(`no built-in bot is called "${typed.trim()}". There are ${listOf(names, "and")}`);
  }
  // `solver` is built on the strategies of `cfr`.
  const files = namesIn(STRATEGIES)
    .filter((file) => file.startsWith(`${name === "solver" ? "cfr" : name}-`))
    .map((file) => ({ name: file, path: join(STRATEGIES, file) }));
  return { name, path: join(BUILTIN_ROOT, `${name}.ts`), builtin: true, files };
}

/**
 * The one bot that a path or `builtin:NAME` means. `looked` is how a message says where the search began.
 * It throws an `InputError` that has the cause and no place.
 */
export function resolveBotPath(text: string, root: string, looked = `in ${root}`): FoundModule {
  if (BUILTIN.test(text)) return findBuiltin(text.replace(BUILTIN, ""));
  const path = findPath(text, root);
  const stats = statOf(path);
  if (!stats) {
    const hint = builtinNames().includes(text) ? `. Did you mean builtin:${text}?` : similarFile(path);
    throw new InputError(`no bot at ${text}${isAbsolute(text) ? "" : ` (looked ${looked})`}${hint}`);
  }
  const inFolder = `Name the bot's file, or all its bots with ${posix.join(text, "*.ts")}, or give it an entry.yaml`;
  if (stats.isDirectory()) throw new InputError(`${text} is a folder. ${inFolder}`);
  if (!stats.isFile() || !MODULE.test(path)) {
    const fix = "A bot in another language needs a command, such as { command: [python3, bot.py] }";
    throw new InputError(`${text} is not a .ts, .mts, .js, .mjs or .cjs module. ${fix}`);
  }
  return { name: parse(path).name, path, builtin: false, files: [] };
}

/** The modules that a glob matches, or `null` if the text is no glob. A file whose own name has a `*` is taken literally. */
export function modulesMatching(text: string, root: string): FoundModule[] | null {
  if (!text.includes("*") || BUILTIN.test(text) || statOf(findPath(text, root))) return null;
  return expandGlob(text, root).flatMap(({ path, stars }) => {
    const name = stars.filter(Boolean).join("-").replace(MODULE, "") || parse(path).name;
    return MODULE.test(path) ? { name, path, builtin: false, files: [] } : [];
  });
}

/** An item of a bot's `files`. A folder stands for the files in and under it. */
export function resolveDataFiles(text: string, root: string, looked: string): DataFile[] {
  const path = findPath(text, root);
  const stats = statOf(path);
  if (!stats) throw new InputError(`no file at ${text} (looked ${looked})${similarFile(path)}`);
  const name = posix.normalize(text.replaceAll("\\", "/")).normalize();
  if (stats.isFile()) return [{ name, path }];
  const paths = stats.isDirectory() ? filesUnder(path).filter(fileAt) : [];
  if (paths.length === 0) throw new InputError(`${text} is not a file, or a folder that has one`);
  if (paths.length > MOST_IN_FOLDER.files)
    throw new InputError(`${text} has more than ${MOST_IN_FOLDER.files} files. List those that the bot needs`);
  return paths.map((each) => ({ name: posix.join(name, nameFrom(path, each)).normalize(), path: each }));
}

/** A command, with the words that name files spelled as this system needs, and those under `root` as its `files`. */
export function resolveCommand(words: readonly string[], root: string): FoundBot & { readonly command: string[] } {
  const [program = ""] = words;
  if (program.trim() === "") throw new InputError("command must begin with a program, as in [python3, bot.py]");
  if (words.some((word) => word.includes("\0"))) throw new InputError("command cannot hold a null character");
  if (words.length === 1 && /\s/.test(program) && !statOf(findPath(program, root))) {
    const list = program.match(/"[^"]*"|'[^']*'|\S+/g)!.join(", ");
    throw new InputError(`command is run with no shell, so give it as a list: command: [${list}]`);
  }
  const files: DataFile[] = [];
  const command = words.map((word, at) => {
    const path = findPath(word, root);
    if (!fileAt(path)) return word;
    const inside = pathInside(root, path);
    // A program that is a link out of the folder, like a virtual environment's python, is no part of the bot.
    if (inside !== undefined && (at > 0 || pathInside(realpathSync(root), realpathSync(path))))
      files.push({ name: inside.normalize(), path });
    if (statOf(isAbsolute(word) ? word : join(root, word))) return word;
    return inside === undefined ? path : /^\.[\\/]/.test(word) ? `./${inside}` : inside;
  });
  const script =
    files[0]?.path ??
    command.slice(1).find((word, at) => command[at] === "-m" || /^[^-\s]\S*\.[a-z]{1,4}$/i.test(word)) ??
    program;
  return { name: parse(script).name || basename(script), command, files };
}

/** Of a failed build's output. Compilers name the first error first, and build tools sum up last. */
const LINES_SHOWN = 40;

/** Runs a build in a folder, with no shell. If it fails, it throws an `InputError` whose further lines are its output. */
export function runBuild(build: readonly string[], folder: string): void {
  const [program = "", ...args] = build;
  if (program.trim() === "" || build.some((word) => word.includes("\0")))
    throw new InputError("build must be a program and its arguments, as in [make]");
  const { error, status, signal, stdout, stderr } = spawnSync(program, args, {
    cwd: folder,
    env: { ...process.env, PWD: folder },
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (status === 0) return;
  // Ctrl-C at a terminal reaches the build too. One that handles it exits as a shell does.
  if (signal === "SIGINT" || status === 130) throw new Interrupted();
  if (error) {
    const fix = /\s/.test(program) ? "It runs with no shell, so give it as a list, as in [make, bot]" : "Install it";
    throw new InputError(`the build cannot start "${program}" (${error.message}). ${fix}`);
  }
  const lines = `${stdout}${stderr}`.split(/\r?\n/).filter((line) => line !== "");
  if (lines.length > LINES_SHOWN) lines.splice(LINES_SHOWN / 2, lines.length - LINES_SHOWN, "…");
  const end = signal ?? `exit code ${status}`;
  const output = lines.map((line) => `  ${line.replaceAll("\t", "  ")}`);
  throw new InputError([`the build "${build.join(" ")}" failed with ${end}`, ...output].map(withoutKeys));
}
