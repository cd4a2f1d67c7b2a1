// Where a bot finds its files, and where a command runs. It must meet the files that were packed, whatever has become of them on this disk.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { writing } from "../files/write.js";
import { inBubblewrap, OWN_FOLDER } from "./command/bubblewrap.js";
import { type PackedBot, sha256 } from "./packed.js";

export interface Placement {
  /** The working folder. */
  readonly folder: string;
  readonly command: readonly string[];
  /** The absolute path of each of the bot's files. */
  readonly files: Readonly<Record<string, string>>;
  /** If it runs in a copy: the folder that was copied, and the copy. */
  readonly move: readonly [from: string, to: string] | null;
  /** Whether `command` starts a sandbox. The paths of `files` are then those inside it. */
  readonly isSandboxed: boolean;
}

const CHUNK_BYTES = 2 ** 20;

/** The files that were listed for a bot, and those that it was found to open. */
export function storedFiles(bot: PackedBot): Record<string, Uint8Array> {
  return { ...bot.found, ...bot.files };
}

/**
 * The bot's own folder while that holds it as it was packed, and otherwise a copy, which `key` names. A sandboxed
 * command always gets a copy, with nothing else in it.
 */
export function placementOf(bot: PackedBot, key: string): Placement {
  const stored = storedFiles(bot);
  const names = Object.keys(stored);
  const isSandboxed = bot.kind === "sandboxed-command";
  const intact =
    !isSandboxed && fs.existsSync(bot.root) && names.every((name) => holds(resolve(bot.root, name), stored[name]!));
  const { folder, move } = intact
    ? { folder: bot.root, move: null }
    : writing(tmpdir(), () => copyOf(bot.root, stored, key, !isSandboxed));
  const cwd = isSandboxed ? join(OWN_FOLDER, relative(move![1], folder)) : folder;
  const pathOf = (name: string): string => (intact ? resolve(cwd, name) : placeIn(cwd, name));
  const longestFirst = names.toSorted((a, b) => b.length - a.length);
  const command = bot.command.map((word) => {
    const spelled = word.replaceAll(sep, "/");
    const isIt = (each: string): boolean => resolve(bot.root, each) === resolve(word) || spelled.endsWith(`/${each}`);
    const name = isAbsolute(word) && longestFirst.find(isIt);
    return name && !intact ? pathOf(name) : word;
  });
  const files = Object.fromEntries(names.map((name) => [name, pathOf(name)]));
  return { folder, command: isSandboxed ? inBubblewrap(command, move![1], cwd) : command, files, move, isSandboxed };
}

/** Whether the file at a path has just these bytes. */
export function holds(path: string, bytes: Uint8Array): boolean {
  let file: number | undefined;
  try {
    if (fs.statSync(path).size !== bytes.length) return false;
    file = fs.openSync(path, "r");
    const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, bytes.length));
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
      const read = fs.readSync(file, chunk, 0, chunk.length, at);
      if (!chunk.subarray(0, read).equals(bytes.subarray(at, at + CHUNK_BYTES))) return false;
    }
    return true;
  } catch {
    return false;
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

/** A file that the config names by an absolute path has no place of its own in a copy. */
function placeIn(folder: string, name: string): string {
  return isAbsolute(name)
    ? join(folder, ".razz-files", sha256(name).slice(0, 16), name.split("/").at(-1)!)
    : join(folder, name);
}

/** Writes the packed files to a folder that the threads share, and if asked, links to whatever else is beside the originals. */
function copyOf(
  root: string,
  files: Record<string, Uint8Array>,
  key: string,
  withLinks: boolean,
): Pick<Placement, "folder" | "move"> {
  // Whoever owns the threads names a scratch folder, and removes it.
  const scratch = process.env.RAZZ_SCRATCH ?? fs.mkdtempSync(join(tmpdir(), "razz-"));
  const names = Object.keys(files);
  // The copy begins as far above the config's folder as any of the files' names climbs.
  const climb = Math.max(0, ...names.map((name) => name.split(/[\\/]/).filter((step) => step === "..").length));
  const own = climb === 0 ? [] : root.split(sep).slice(1).slice(-climb);
  const steps = [...Array<string>(climb - own.length).fill("_"), ...own];
  fs.mkdirSync(scratch, { recursive: true, mode: 0o700 });
  // More files may be found while a run goes on.
  const top = join(fs.realpathSync(scratch), `${key}-${sha256(names.join("\0")).slice(0, 8)}`);
  const original = resolve(root, "../".repeat(climb));
  const copy = { folder: join(top, ...steps), move: [original, top] as const };
  if (fs.existsSync(top)) return copy;

  const draft = fs.mkdtempSync(`${top}-`);
  const folder = join(draft, ...steps);
  fs.mkdirSync(folder, { recursive: true });
  for (const name of names) {
    fs.mkdirSync(dirname(placeIn(folder, name)), { recursive: true });
    fs.writeFileSync(placeIn(folder, name), files[name]!, { mode: 0o700 });
  }
  if (withLinks) linkTheRest(draft, original);
  try {
    fs.renameSync(draft, top);
  } catch (error) {
    // Another thread may have got there first.
    if (!fs.existsSync(top)) throw error;
    fs.rmSync(draft, { recursive: true });
  }
  return copy;
}

/** What is no part of a bot, such as a virtual environment, is still found where it was. */
function linkTheRest(copy: string, original: string): void {
  try {
    for (const name of fs.readdirSync(original)) {
      const copied = fs.lstatSync(join(copy, name), { throwIfNoEntry: false });
      if (copied?.isDirectory()) linkTheRest(join(copy, name), join(original, name));
      else if (!copied && name !== "__pycache__") fs.symlinkSync(join(original, name), join(copy, name));
    }
  } catch {
    // This machine has no such folder, or allows no links. The bot says so if it misses anything.
  }
}

/**
 * The folder in which a process must work if it is to load these bots, or `null` if any will do. An addon opens files
 * from the process's own folder, which all the modules in it share.
 */
export function processFolderOf(_bots: readonly PackedBot[]): string | null {
  return null;
}

/** Whether a bot with its parts only must be loaded by a new process, which works in {@link processFolderOf}. */
export function needsOwnProcess(_bot: PackedBot): boolean {
  return false;
}
