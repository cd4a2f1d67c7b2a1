// Which of the files that a bot opens by itself are part of it.
import { readdirSync, readFileSync, type Stats } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { fileAt, isWithin, nameFrom, realPath, statOf } from "../files/paths.js";
import type { Read } from "../match/chair.js";
import { holdsCredentials } from "./credentials.js";
import { inOrder, type PackedBot, sha256 } from "./packed.js";
import { isInstalled, projectOf } from "./project.js";

export const MAX_FILE_BYTES: number = 2 ** 30;

/** Code is the bot's wherever it is imported from. */
const MODULE = /\.(pyc?|pyd|[cm]?[jt]s|node)$|\.(cpython-[^.]+|abi3)\.so$/;
const CHANGED = "was written during the run";

/**
 * The bot with these files among its `found` or `unstored`, or the very same bot if none of them is news. `startedAt`
 * is when the run began, in milliseconds since 1970.
 */
export function withReads(bot: PackedBot, reads: readonly Read[], startedAt: number): PackedBot {
  const { root } = bot;
  const project = bot.checkout?.copy ?? projectOf(root);
  const listed = new Set(Object.keys(bot.files).map((name) => resolve(root, name)));
  const found = new Map(Object.entries(bot.found));
  const unstored = new Map(Object.entries(bot.unstored));
  // Writes come last, so that one counts only for a file that is read too.
  for (const read of reads.toSorted((a, b) => Number(a.written) - Number(b.written))) {
    const path = isWithin(project, read.path) ? read.path : realPath(read.path);
    const name = nameFrom(root, path);
    if (listed.has(path) || unstored.has(name)) continue;
    if (read.written && found.delete(name)) unstored.set(name, CHANGED);
    const stats = read.written || found.has(name) ? null : fileAt(path);
    if (!stats || isInstalled(path, root) || isInstalled(realPath(path), root)) continue;
    const isOwn = isWithin(project, path) || (MODULE.test(path) && !isAbsolute(name));
    const outcome = isOwn ? contentsOf(path, name, stats, startedAt, bot) : "is outside the project";
    if (typeof outcome === "string") unstored.set(name, outcome);
    else found.set(name, outcome);
  }
  if (found.size === Object.keys(bot.found).length && unstored.size === Object.keys(bot.unstored).length) return bot;
  return { ...bot, found: inOrder(found), unstored: inOrder(unstored) };
}

/** A file's bytes, or why they cannot be stored. */
function contentsOf(path: string, name: string, stats: Stats, startedAt: number, bot: PackedBot): Uint8Array | string {
  const isHidden = (each: string): boolean => /(^|\/)\.(?!\.\/)/.test(each);
  if (isHidden(name) || isHidden(realPath(path).split(/[\\/]/).at(-1)!)) return "is hidden, and may hold a key";
  if (stats.size > MAX_FILE_BYTES) return "is over 1 GB";
  // A commit's files are written out as the run begins. A time in the future comes from another machine's clock.
  if (!bot.checkout && stats.mtimeMs > startedAt + 1 && stats.ctimeMs > startedAt + 1) return CHANGED;
  try {
    const bytes = readFileSync(path);
    return holdsCredentials(name, bytes) ? "seems to hold a key or a password" : bytes;
  } catch (error) {
    return `cannot be read (${(error as NodeJS.ErrnoException).code})`;
  }
}

/** Changes when a file does, or any file of a folder. What is too much to read goes by its sizes and times. */
export function stampOf(path: string): string {
  const stats = statOf(path);
  if (!stats) return "none";
  try {
    if (stats.isFile() && stats.size <= MAX_FILE_BYTES) return sha256(readFileSync(path));
    const names = stats.isDirectory() ? readdirSync(path, { recursive: true, encoding: "utf8" }).toSorted() : [""];
    const stamps = names.flatMap((name) => {
      const file = name.includes("__pycache__") ? undefined : fileAt(join(path, name));
      return file ? [[name, file.size, file.mtimeMs]] : [];
    });
    return sha256(JSON.stringify(stamps));
  } catch {
    return "unreadable";
  }
}
