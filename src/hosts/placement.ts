// Where a bot finds its files, and where a command runs. It must meet the files that were packed, whatever has become
// of them on this disk.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileAt, isReadable, isWithin, nameFrom, namesIn, realPath } from "../files/paths.js";
import { isShortOfRoom, writing } from "../files/write.js";
import { inBubblewrap, OWN_FOLDER } from "./command/bubblewrap.js";
import { ABSENT, OUTPUT, type PackedBot, sha256 } from "./packed.js";
import { ARENA, isEnvironment, type Move, movedTo, programOnPath, projectOfBot } from "./project.js";

export interface Placement {
  /** The working folder. */
  readonly folder: string;
  readonly command: readonly string[];
  /** The absolute path of each of the bot's files. In a sandbox, it is the one inside. */
  readonly files: Readonly<Record<string, string>>;
  /** If it runs in a copy: the folder that was copied, and the copy. */
  readonly move: Move | null;
}

const CHUNK_BYTES = 2 ** 20;

/** The parts of a bot that are files. */
export function storedFiles(bot: PackedBot): Record<string, Uint8Array> {
  return { ...bot.found, ...bot.files };
}

/**
 * The bot's own folder while that holds it as it was packed, and otherwise a copy, which `key` names. The copy has
 * links to the rest of the folder. For a bot with its parts only it has links to the surroundings, and in a sandbox none.
 */
export function placementOf(bot: PackedBot, key: string): Placement {
  const { root, hasPartsOnly } = bot;
  const stored = storedFiles(bot);
  const names = Object.keys(stored);
  const isSandboxed = bot.kind === "sandboxed-command";
  const isInPlace = (name: string): boolean => holds(resolve(root, name), stored[name]!);
  if (!isSandboxed && !hasPartsOnly && fs.existsSync(root) && names.every(isInPlace)) {
    const files = Object.fromEntries(names.map((name) => [name, resolve(root, name)]));
    return { folder: root, command: bot.command, files, move: null };
  }

  const project = projectOfBot(bot);
  // A sandbox learns nothing of where its files came from.
  const stepsTo = (name: string): string => placeOfName(isSandboxed || !isAbsolute(name) ? name : nameFrom(root, name));
  const climbs = [...names.map(stepsTo), ...(hasPartsOnly && !isSandboxed ? [nameFrom(root, project)] : [])];
  const climb = Math.max(0, ...climbs.map((name) => name.split(/[\\/]/).filter((step) => step === "..").length));
  const from = resolve(root, "../".repeat(climb));
  const shared = isSandboxed ? [] : hasPartsOnly ? surroundingsIn(from, bot) : "all";
  const contents = new Map(names.map((name) => [stepsTo(name), stored[name]!]));
  // More files may be found while a run goes on.
  const label = `${key}-${sha256(JSON.stringify([root, shared, ...contents.keys()])).slice(0, 8)}`;
  const own = relative(from, root).split(sep).filter(Boolean);
  // A name may climb higher than this machine's folders go.
  const down = join(...Array<string>(climb - own.length).fill("_"), ...own);
  const to = writing(tmpdir(), () => copyOf(from, down, contents, shared === "all" ? [from] : shared, label));
  const folder = join(to, down);

  const cwd = isSandboxed ? join(OWN_FOLDER, down) : folder;
  const files = Object.fromEntries(names.map((name) => [name, join(cwd, stepsTo(name))]));
  const longestFirst = names.toSorted((a, b) => b.length - a.length);
  const words = bot.command.map((word, at) => {
    const spelled = word.replaceAll(sep, "/");
    const isIt = (each: string): boolean => resolve(root, each) === resolve(word) || spelled.endsWith(`/${each}`);
    const name = isAbsolute(word) && longestFirst.find(isIt);
    // A program from outside the project may be an interpreter, which finds its libraries from its own place.
    return !name || (at === 0 && !isSandboxed && !isWithin(project, word) && isInPlace(name)) ? word : files[name]!;
  });
  const listed = Object.keys(bot.files).map((name) => [files[name]!, resolve(root, name)] as const);
  const command = isSandboxed
    ? inBubblewrap(words, to, cwd)
    : shared === "all" || words.length === 0
      ? words
      : [...hiding(project, shared, listed), ...words];
  return { folder, command, files, move: [from, to] };
}

/** The moves that lead a bot from the work tree to its commit, and from there to its placement. They apply in order. */
export function movesOf({ checkout }: PackedBot, { move }: Placement): Move[] {
  return [checkout && ([checkout.workTree, checkout.copy] as const), move].filter((each) => each !== null);
}

/** Like an addon, these open files from the process's folder, unseen: a thread whose code is text, SQLite and WASI. */
const OPENS_BY_ITSELF = /\beval: true\b|"node:(sqlite|wasi)"|\("wasi"\)/;

/** Whether a bot with its parts only must be loaded by a new process, which works in {@link processFolderOf}. */
export function needsOwnProcess({ kind, code, found, files, surroundings }: PackedBot): boolean {
  const hasAddon = Object.keys({ ...found, ...files, ...surroundings }).some((name) => name.endsWith(".node"));
  return kind === "module" && (hasAddon || OPENS_BY_ITSELF.test(code));
}

/**
 * The folder in which a process must work if it is to load these bots, or `null` if any will do. An addon opens files
 * from the process's own folder, which all the modules in it share, so that has the parts of them all.
 */
export function processFolderOf(bots: readonly PackedBot[]): string | null {
  const withAddons = bots.filter(needsOwnProcess);
  const [first] = withAddons;
  if (!first || withAddons.some(({ hasPartsOnly }) => !hasPartsOnly)) return null;
  const cwd = first.checkout ? movedTo([first.checkout.workTree, first.checkout.copy], first.cwd) : first.cwd;
  const parts = withAddons.flatMap((bot) =>
    Object.entries(storedFiles(bot)).map(([name, bytes]) => [nameFrom(cwd, resolve(bot.root, name)), bytes] as const),
  );
  return placementOf({ ...first, root: cwd, files: {}, found: Object.fromEntries(parts) }, "process").folder;
}

/** Whether the file at a path has just these bytes. */
export function holds(path: string, bytes: Uint8Array): boolean {
  if (fileAt(path)?.size !== bytes.length || !isReadable(path)) return false;
  const [file, chunk] = [fs.openSync(path, "r"), Buffer.alloc(Math.min(CHUNK_BYTES, bytes.length))];
  let [at, read] = [0, 0];
  while ((read = fs.readSync(file, chunk)) > 0 && chunk.subarray(0, read).equals(bytes.subarray(at, at + read)))
    at += read;
  fs.closeSync(file);
  return at === bytes.length;
}

/** A file that is known only by an absolute path has no place of its own in a copy. */
function placeOfName(name: string): string {
  return isAbsolute(name) ? join(".razz-files", sha256(name).slice(0, 16), name.split("/").at(-1)!) : name;
}

/** A folder, and those above it up to `top`. */
function upTo(top: string, folder: string): string[] {
  return isWithin(top, folder) ? [folder, ...(folder === dirname(folder) ? [] : upTo(top, dirname(folder)))] : [];
}

/**
 * The surroundings under `top`: those that the bot was seen to use, and the hidden files, packages and environments
 * that lie beside its parts or above them. None is inside another. A folder that it writes to ends in a separator.
 */
function surroundingsIn(top: string, bot: PackedBot): string[] {
  const { root, cwd, main, surroundings, unstored, command } = bot;
  const pathOf = (name: string): string => resolve(root, name);
  const homes = [root, cwd, ...[main || "_", ...Object.keys(storedFiles(bot))].map(pathOf).map(dirname)];
  const folders = new Set([...new Set(homes)].flatMap((home) => upTo(top, home)));
  const beside = [...folders].flatMap((folder) =>
    namesIn(folder).flatMap((name) =>
      name.startsWith(".") || name === "node_modules" || isEnvironment(join(folder, name)) ? join(folder, name) : [],
    ),
  );
  const noted = Object.keys({ ...surroundings, ...unstored }).filter((name) => surroundings[name] !== ABSENT);
  const isOutput = (name: string): boolean => surroundings[name] === OUTPUT && !(name in unstored);
  const program = programOnPath(command[0]);
  const paths = [...beside, ...noted.filter((name) => !isOutput(name)).map(pathOf), ...(program ? [program] : [])];
  const all = new Set(paths.filter((path) => isWithin(top, path) && !folders.has(path) && fs.existsSync(path)));
  const outputs = noted.filter(isOutput).map((name) => dirname(pathOf(name)));
  return [
    ...[...all].filter((path) => !upTo(top, dirname(path)).some((folder) => all.has(folder))),
    ...outputs.filter((folder) => isWithin(top, folder)).map((folder) => folder + sep),
  ];
}

/**
 * A copy of the folder `from`, which the threads share. It has `contents`, by their paths from `down` in it, and links
 * to what is `shared`. It lies under that folder's whole path, so that Node finds the packages further up.
 */
function copyOf(
  from: string,
  down: string,
  contents: Map<string, Uint8Array>,
  shared: string[],
  label: string,
): string {
  // Whoever owns the threads names a scratch folder, and removes it.
  const scratch = process.env.RAZZ_SCRATCH ?? fs.mkdtempSync(join(tmpdir(), "razz-"));
  fs.mkdirSync(scratch, { recursive: true, mode: 0o700 });
  const top = join(fs.realpathSync(scratch), label);
  const under = (base: string, path: string): string => join(base, path.replace(":", ""));
  if (fs.existsSync(top)) return under(top, from);

  const draft = fs.mkdtempSync(`${top}-`);
  const folder = join(under(draft, from), down);
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of contents) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), bytes, { mode: 0o700 });
  }
  const packages = upTo(resolve(from, sep), from).map((each) => join(each, "node_modules"));
  for (const path of [...shared, ...packages.slice(1)]) link(path, under(draft, path));
  try {
    fs.renameSync(draft, top);
  } catch (error) {
    // Another thread may have got there first.
    if (!fs.existsSync(top)) throw error;
    fs.rmSync(draft, { recursive: true });
  }
  return under(top, from);
}

/** Makes what is at `original` appear in a copy, wherever the copy has nothing of its own. */
function link(original: string, copy: string): void {
  try {
    if (original.endsWith(sep) && original !== resolve(original)) return void fs.mkdirSync(copy, { recursive: true });
    const there = fs.lstatSync(copy, { throwIfNoEntry: false });
    if (there?.isDirectory()) {
      for (const name of namesIn(original)) if (name !== "__pycache__") link(join(original, name), join(copy, name));
    } else if (!there && fs.existsSync(original)) {
      fs.mkdirSync(dirname(copy), { recursive: true });
      fs.symlinkSync(original, copy, "junction");
    }
  } catch (error) {
    // A machine may allow no links, and the bot then says so if it misses anything. A full disk is another matter.
    if (isShortOfRoom(error)) throw error;
  }
}

let canHide: boolean | undefined;

/**
 * The start of a command that sees nothing of the project but what is `shared`, and its `listed` files from their
 * copies. It is empty where there is no bubblewrap, or where the project holds what every program needs.
 */
function hiding(project: string, shared: readonly string[], listed: readonly Move[]): string[] {
  const start = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent"];
  const needed = [homedir(), realPath(process.env.RAZZ_SCRATCH ?? tmpdir())];
  if (!fs.existsSync(project) || needed.some((path) => isWithin(project, path))) return [];
  canHide ??= spawnSync("bwrap", [...start.slice(1), "--tmpfs", project, "true"]).status === 0;
  if (!canHide) return [];
  const inPlace = [...shared.filter((path) => !path.endsWith(sep)), ...ARENA, process.execPath];
  const shown = [...listed, ...inPlace.map((path) => [path, path] as const)].filter(([, at]) => isWithin(project, at));
  return [...start, "--tmpfs", project, ...shown.flatMap((pair) => ["--bind-try", ...pair]), "--"];
}
