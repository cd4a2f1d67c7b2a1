// The files that a bot opens by itself: noting them as it plays, and sorting them into its parts and its surroundings.
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { fileAt, isWithin, nameFrom, namesIn, realPath, statOf } from "../files/paths.js";
import type { Read } from "../match/chair.js";
import { whyWithheld } from "./credentials.js";
import { ABSENT, inOrder, OUTPUT, type PackedBot, sha256 } from "./packed.js";
import { ARENA, isHidden, isInstalled, type Move, movedBack, movedTo, packageOf, projectOf } from "./project.js";

export const MAX_FILE_BYTES: number = 2 ** 30;

/** The most that is stored of one folder. */
export const MOST_IN_FOLDER: { readonly files: number; readonly bytes: number } = { files: 1000, bytes: 256 * 2 ** 20 };

/** To `look` is to ask about a file without opening it. */
export type Use = "read" | "write" | "look";

/** Code is the bot's wherever it is imported from. */
const MODULE = /\.(pyc?|pyd|[cm]?[jt]s|node)$|\.(cpython-[^.]+|abi3)\.so$/;
/** What the system makes up as it is read. */
const NO_FILE = /^\/(proc|sys|dev|run)\/|[\\/]__pycache__[\\/]/;
const CHANGED = "was written during the run";
/** A bot may write a file, or look for one, in each hand. */
const MOST_MARKS = 100;

/** What one instance has done with files, each thing once. */
export class Reads {
  private readonly seen = new Set<string>();
  private readonly news: Read[] = [];

  constructor(
    private readonly bot: PackedBot,
    private readonly onLack?: (name: string) => void,
  ) {}

  /** Takes a path as the bot met it, in the copy that `move` leads to if there is one, and says whether that was news. */
  note(place: string, use: Use, move: Move | null): boolean {
    if (this.seen.has(`${use} ${place}`)) return false;
    const path = move ? movedBack(move, place) : place;
    // What is missing now may be read later.
    const event = use === "write" || existsSync(place) ? use : "miss";
    if (this.seen.has(`${event} ${place}`)) return false;
    this.seen.add(`${event} ${place}`);
    if (event === "miss" && !move) this.news.push({ path, written: false, missing: true });
    if (use === "write") this.news.push({ path, written: true });
    // A read is told again after a write, so that a file that is both is known for that.
    if (use !== "look" && this.seen.has(`read ${place}`) && (fileAt(place) ?? packageOf(place)))
      this.news.push({ path, written: false });
    if (
      move &&
      use !== "write" &&
      existsSync(path) &&
      !existsSync(movedTo(move, path)) &&
      !isInstalled(path, this.bot.root)
    )
      this.onLack?.(nameFrom(this.bot.root, path));
    return true;
  }

  take(): Read[] {
    return this.news.splice(0);
  }
}

/** A bot that is being given more parts and surroundings. */
export class Inventory {
  private readonly found: Map<string, Uint8Array>;
  private readonly unstored: Map<string, string>;
  private readonly surroundings: Map<string, string>;
  private readonly listed: Set<string>;
  readonly project: string;
  private hasNews = false;

  constructor(private readonly before: PackedBot) {
    const { root, files, withheld, found, unstored, surroundings, checkout } = before;
    this.found = new Map(Object.entries(found));
    this.unstored = new Map(Object.entries(unstored));
    this.surroundings = new Map(Object.entries(surroundings));
    this.listed = new Set(Object.keys({ ...files, ...withheld }).map((name) => resolve(root, name)));
    this.project = checkout?.copy ?? projectOf(root);
  }

  /** The very same bot if nothing was news. */
  get bot(): PackedBot {
    const { before, found, unstored, surroundings } = this;
    if (!this.hasNews) return before;
    return { ...before, found: inOrder(found), unstored: inOrder(unstored), surroundings: inOrder(surroundings) };
  }

  /** Makes a file a part. If it cannot be stored, or the caller says `whyNot`, it is noted as a surrounding. */
  add(path: string, whyNot?: string): void {
    const name = nameFrom(this.before.root, path) || ".";
    if (this.listed.has(path) || this.found.has(name) || this.unstored.has(name)) return;
    const isOutput = this.surroundings.get(name) === OUTPUT;
    const outcome = isOutput ? CHANGED : (whyNot ?? contentsOf(path, name));
    this.hasNews = true;
    if (typeof outcome !== "string") return void this.found.set(name, outcome);
    this.unstored.set(name, outcome);
    if (outcome !== CHANGED) this.surroundings.set(name, stampOf(path));
  }

  /** Notes something that is installed. A package is noted whole, and an addon by itself too. */
  addInstalled(path: string): void {
    if (NO_FILE.test(path) || ARENA.some((folder) => path.startsWith(folder))) return;
    for (const each of [packageOf(path) ?? path, ...(path.endsWith(".node") ? [path] : [])]) {
      const name = isWithin(this.project, each) ? nameFrom(this.before.root, each) : each;
      if (this.surroundings.has(name)) continue;
      this.surroundings.set(name, stampOf(each));
      this.hasNews = true;
    }
  }

  /** Notes a file that the bot writes, which is then no part of it, or one of the project that it did not find. */
  mark(path: string, stamp: typeof OUTPUT | typeof ABSENT): void {
    const name = nameFrom(this.before.root, path);
    const was = this.surroundings.get(name);
    const isKnown = stamp === OUTPUT && this.unstored.has(name);
    if (was === stamp || this.listed.has(path)) return;
    if (!isKnown && (!isWithin(this.project, path) || (was ?? ABSENT) !== ABSENT)) return;
    const isPart = stamp === OUTPUT && this.found.delete(name);
    if (!isPart && !was && [...this.surroundings.values()].filter((each) => each === stamp).length >= MOST_MARKS)
      return;
    this.surroundings.set(name, stamp);
    this.hasNews = true;
  }
}

/**
 * The bot with these files among its parts or its surroundings, or the very same bot if none of them is news.
 * `startedAt` is when the run began, in milliseconds since 1970.
 */
export function withReads(bot: PackedBot, reads: readonly Read[], startedAt: number): PackedBot {
  const { root } = bot;
  const inventory = new Inventory(bot);
  for (const read of reads) {
    const path = isWithin(inventory.project, read.path) ? read.path : realPath(read.path);
    const installed = [path, realPath(path)].findLast((each) => isInstalled(each, root));
    const stats = statOf(path);
    if (read.written || read.missing) {
      if (installed === undefined) inventory.mark(path, read.written ? OUTPUT : ABSENT);
    } else if (stats && installed !== undefined) {
      inventory.addInstalled(installed);
    } else if (stats?.isFile()) {
      const isOwn = isWithin(inventory.project, path) || (MODULE.test(path) && !isAbsolute(nameFrom(root, path)));
      // A commit's files are written out as the run begins. A time in the future comes from another machine's clock.
      const isNew = !bot.checkout && Math.min(stats.mtimeMs, stats.ctimeMs) > startedAt + 1;
      inventory.add(path, isNew ? CHANGED : isOwn ? undefined : "is outside the project");
    }
  }
  return inventory.bot;
}

/** A file's bytes, or why they cannot be stored. */
function contentsOf(path: string, name: string): Uint8Array | string {
  try {
    if (fileAt(path)!.size > MAX_FILE_BYTES) return "is over 1 GB";
    const bytes = readFileSync(path);
    return whyWithheld(name, bytes, path) ?? bytes;
  } catch (error) {
    return `cannot be read (${(error as NodeJS.ErrnoException).code})`;
  }
}

const MOST_HASHED_BYTES = 2 ** 20;

/** Changes when a file does, or any file of a folder. A folder or a large file goes by sizes and times. */
export function stampOf(path: string): string {
  const stats = statOf(path);
  if (!stats) return ABSENT;
  try {
    if (stats.isFile() && stats.size <= MOST_HASHED_BYTES) return sha256(readFileSync(path));
    const stamps = (stats.isFile() ? [path] : filesUnder(path)).map(fileAt).map((file) => [file?.size, file?.mtimeMs]);
    return sha256(JSON.stringify(stamps));
  } catch {
    return "unreadable";
  }
}

/** The files in and under a folder, but for hidden ones, Python's caches, and the folders that `skips` names. */
export function filesUnder(folder: string, skips = (_folder: string): boolean => false): string[] {
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    if (isHidden(name) || name === "__pycache__") return [];
    return lstatSync(path, { throwIfNoEntry: false })?.isDirectory()
      ? skips(path)
        ? []
        : filesUnder(path, skips)
      : path;
  });
}
