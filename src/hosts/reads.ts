// The files that a bot opens by itself: noting them as it plays, and sorting them into its parts and its surroundings.
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { fileAt, isWithin, nameFrom, namesIn, realPath, statOf } from "../files/paths.js";
import type { Read } from "../match/chair.js";
import { whyWithheld } from "./credentials.js";
import type { HostedEntry } from "./hosted.js";
import { ABSENT, inOrder, OUTPUT, type PackedBot, sha256 } from "./packed.js";
import { ARENA, isHidden, isInstalled, type Move, movedBack, movedTo, packageOf, projectOfBot } from "./project.js";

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
  readonly news: Read[] = [];
  private readonly seen = new Set<string>();

  constructor(private readonly hosted: Pick<HostedEntry, "bot" | "onLack">) {}

  /** Takes a path as the bot met it, in the copy that `move` leads to if there is one, and says whether that was news. */
  note(place: string, use: Use, move: Move | null): boolean {
    const { seen, news, hosted } = this;
    // What is missing now may be read later.
    const event = use === "write" || seen.has(`${use} ${place}`) || existsSync(place) ? use : "miss";
    if (seen.has(`${event} ${place}`)) return false;
    seen.add(`${event} ${place}`);
    const path = move ? movedBack(move, place) : place;
    if (event === "miss" && !move) news.push({ path, written: false, missing: true });
    if (use === "write") news.push({ path, written: true });
    // A read is told again after a write, so that a file that is both is known for that.
    if (use !== "look" && seen.has(`read ${place}`) && (fileAt(place) ?? packageOf(place)))
      news.push({ path, written: false });
    const isLacked = move && use !== "write" && existsSync(path) && !existsSync(movedTo(move, path));
    if (isLacked && !isInstalled(path, hosted.bot.root)) hosted.onLack?.(nameFrom(hosted.bot.root, path));
    return true;
  }
}

/**
 * A path, and what it is to a bot. A part that cannot be stored, or has a `whyNot`, is noted as a surrounding. What the
 * bot writes is no part of it.
 */
export type Finding = readonly [
  path: string,
  role: "part" | "installed" | typeof OUTPUT | typeof ABSENT,
  whyNot?: string,
];

/** The bot with more parts and surroundings, or the very same bot if none of them is news. */
export function withFindings(bot: PackedBot, findings: readonly Finding[]): PackedBot {
  const { root } = bot;
  const project = projectOfBot(bot);
  const listed = new Set(Object.keys({ ...bot.files, ...bot.withheld }).map((name) => resolve(root, name)));
  const found = new Map(Object.entries(bot.found));
  const unstored = new Map(Object.entries(bot.unstored));
  const surroundings = new Map(Object.entries(bot.surroundings));
  for (const [path, role, whyNot] of findings) {
    const name = nameFrom(root, path) || (role === "part" ? "." : "");
    const was = surroundings.get(name);
    if (role === "installed") {
      if (NO_FILE.test(path) || ARENA.some((folder) => path.startsWith(folder))) continue;
      // A package is noted whole, and an addon by itself too.
      for (const each of [packageOf(path) ?? path, ...(path.endsWith(".node") ? [path] : [])]) {
        const key = isWithin(project, each) ? nameFrom(root, each) : each;
        if (!surroundings.has(key)) surroundings.set(key, stampOf(each));
      }
    } else if (role === "part") {
      if (listed.has(path) || found.has(name) || unstored.has(name)) continue;
      const outcome = was === OUTPUT ? CHANGED : (whyNot ?? contentsOf(path, name));
      if (typeof outcome !== "string") found.set(name, outcome);
      else unstored.set(name, outcome);
      if (typeof outcome === "string" && outcome !== CHANGED) surroundings.set(name, stampOf(path));
    } else if (!listed.has(path)) {
      const isUnstored = role === OUTPUT && unstored.has(name);
      if (!isUnstored && (!isWithin(project, path) || (was ?? ABSENT) !== ABSENT)) continue;
      const wasPart = role === OUTPUT && found.delete(name);
      if (wasPart || was || [...surroundings.values()].filter((each) => each === role).length < MOST_MARKS)
        surroundings.set(name, role);
    }
  }
  const next = { ...bot, found: inOrder(found), unstored: inOrder(unstored), surroundings: inOrder(surroundings) };
  return isDeepStrictEqual(next, bot) ? bot : next;
}

/** The same for the files that it has opened. `startedAt` is when the run began, in milliseconds since 1970. */
export function withReads(bot: PackedBot, reads: readonly Read[], startedAt: number): PackedBot {
  const { root, checkout } = bot;
  const project = projectOfBot(bot);
  const findings = reads.flatMap(({ path: opened, written, missing }): Finding[] => {
    const path = isWithin(project, opened) ? opened : realPath(opened);
    const installed = [path, realPath(path)].findLast((each) => isInstalled(each, root));
    const stats = statOf(path);
    if (written || missing) return installed === undefined ? [[path, written ? OUTPUT : ABSENT]] : [];
    if (stats && installed !== undefined) return [[installed, "installed"]];
    if (!stats?.isFile()) return [];
    // A commit's files are written out as the run begins. A time in the future comes from another machine's clock.
    if (!checkout && Math.min(stats.mtimeMs, stats.ctimeMs) > startedAt + 1) return [[path, "part", CHANGED]];
    const isOwn = isWithin(project, path) || (MODULE.test(path) && !isAbsolute(nameFrom(root, path)));
    return [isOwn ? [path, "part"] : [path, "part", "is outside the project"]];
  });
  return withFindings(bot, findings);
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
    if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
    return skips(path) ? [] : filesUnder(path, skips);
  });
}
