// Where a command runs. It must meet the files that were packed, whatever has become of them on this disk.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { type PackedBot, sha256 } from "../packed.js";

export interface Stage {
  /** The working folder. */
  readonly folder: string;
  readonly command: readonly string[];
  /** The absolute path of each of the bot's files. */
  readonly files: Readonly<Record<string, string>>;
}

const CHUNK_BYTES = 2 ** 20;

/** The config's own folder while that holds the bot as it was packed, and otherwise a copy, which `key` names. */
export function stageOf(bot: PackedBot, key: string): Stage {
  const names = Object.keys(bot.files);
  const intact = fs.existsSync(bot.root) && names.every((name) => holds(resolve(bot.root, name), bot.files[name]!));
  const folder = intact ? bot.root : copyOf(bot, key);
  const pathOf = (name: string): string => (intact ? resolve(folder, name) : placeIn(folder, name));
  const longestFirst = names.toSorted((a, b) => b.length - a.length);
  const command = bot.command.map((word) => {
    const spelled = word.replaceAll(sep, "/");
    const name = isAbsolute(word) && longestFirst.find((each) => spelled === each || spelled.endsWith(`/${each}`));
    return name && !intact ? pathOf(name) : word;
  });
  return { folder, command, files: Object.fromEntries(names.map((name) => [name, pathOf(name)])) };
}

function holds(path: string, bytes: Uint8Array): boolean {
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

/** Writes the packed files to a folder that the threads share, with links to whatever else is beside the originals. */
function copyOf(bot: PackedBot, key: string): string {
  // Whoever owns the threads names a scratch folder, and removes it.
  const scratch = process.env.RAZZ_SCRATCH ?? fs.mkdtempSync(join(tmpdir(), "razz-"));
  const names = Object.keys(bot.files);
  // The copy begins as far above the config's folder as any of the files' names climbs.
  const climb = Math.max(0, ...names.map((name) => name.split(/[\\/]/).filter((step) => step === "..").length));
  const own = climb === 0 ? [] : bot.root.split(sep).slice(1).slice(-climb);
  const steps = [...Array<string>(climb - own.length).fill("_"), ...own];
  const top = join(scratch, key);
  if (fs.existsSync(top)) return join(top, ...steps);

  fs.mkdirSync(scratch, { recursive: true, mode: 0o700 });
  const draft = fs.mkdtempSync(`${top}-`);
  const folder = join(draft, ...steps);
  fs.mkdirSync(folder, { recursive: true });
  for (const name of names) {
    fs.mkdirSync(dirname(placeIn(folder, name)), { recursive: true });
    fs.writeFileSync(placeIn(folder, name), bot.files[name]!, { mode: 0o700 });
  }
  linkTheRest(draft, resolve(bot.root, "../".repeat(climb)));
  try {
    fs.renameSync(draft, top);
  } catch (error) {
    // Another thread may have got there first.
    if (!fs.existsSync(top)) throw error;
    fs.rmSync(draft, { recursive: true });
  }
  return join(top, ...steps);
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
