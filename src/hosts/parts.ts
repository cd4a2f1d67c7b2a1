// Whether two entries are the same bot, whatever they are named and wherever they are kept.
import { readFileSync } from "node:fs";
import { dirname, isAbsolute, posix, resolve } from "node:path";
import type { JsonObject } from "../base/json.js";
import { fileAt, nameFrom } from "../files/paths.js";
import { HOLDS_A_KEY, withKeysHashed } from "./credentials.js";
import { ABSENT, hashesOf, inOrder, isBuiltIn, OUTPUT, type PackedBot, sha256 } from "./packed.js";
import { isHidden, packageOf } from "./project.js";
import { stampOf } from "./reads.js";

type Hashes = Readonly<Record<string, string>>;

/** What an entry's parts come from. */
export interface BotEntry<Bot = PackedBot> {
  readonly bot: Bot;
  readonly params: JsonObject;
  readonly version?: string | null | undefined;
}

/** A bot with hashes in place of its files' contents, as a manifest has it. */
export type HashedBot = Pick<
  PackedBot,
  "kind" | "packing" | "main" | "command" | "sources" | "unstored" | "surroundings"
> &
  Record<"files" | "found", Hashes>;

/** A folder deeper than any name climbs, to stand for the one that a bot's names begin from. */
const ANY_ROOT = "/_".repeat(64);

/**
 * An entry's parts as JSON, by what a message calls each. A file is named from the module's own folder, so that a bot
 * that is moved keeps its parts. `main` is what to call the module itself.
 */
export function partsOf(
  { bot, params, version }: BotEntry<HashedBot>,
  main: string = posix.basename(bot.main),
): Record<string, string> {
  const home = posix.resolve(ANY_ROOT, posix.dirname(bot.main));
  const labelOf = (name: string): string =>
    /(?<=^|\/)node_modules\/.*/.exec(name)?.[0] ?? posix.relative(home, posix.resolve(ANY_ROOT, name));
  // A file that could not be stored is known by its stamp. A `version` vouches for it, unless it is out for its key alone.
  const leftOut = Object.entries(bot.packing === 1 ? {} : bot.surroundings).filter(
    ([name, stamp]) =>
      stamp !== OUTPUT &&
      Object.hasOwn(bot.unstored, name) &&
      name !== "." &&
      !isHidden(name) &&
      (typeof version !== "string" || bot.unstored[name] === HOLDS_A_KEY),
  );
  const files = Object.entries({ ...Object.fromEntries(leftOut), ...bot.sources, ...bot.found, ...bot.files }).map(
    ([name, hash]) => [name === bot.main ? main : labelOf(name), hash] as const,
  );
  const hashes = new Map<string, string>();
  // Two copies of a package, in different folders, have one label.
  for (const [label, hash] of files)
    hashes.set(label, (hashes.get(label) ?? hash) === hash ? hash : sha256(hashes.get(label) + hash));
  const settings = withKeysHashed({ params, "how it is run": [bot.kind, bot.command], version: version ?? null });
  return Object.fromEntries([
    ...Object.entries(settings).map(([label, value]) => [label, JSON.stringify(value)]),
    // A file may have the name of a setting.
    ...Object.entries(inOrder(hashes)).map(([name, hash]) => [name in settings ? `./${name}` : name, `"${hash}"`]),
  ]) as Record<string, string>;
}

function hashed({ bot, ...entry }: BotEntry): BotEntry<HashedBot> {
  return { ...entry, bot: { ...bot, files: { ...hashesOf(bot.files), ...bot.withheld }, found: hashesOf(bot.found) } };
}

/** The one hash of an entry's parts. Only the trial can show that they are all that it plays by. */
export function hashOfEntry(entry: BotEntry): string {
  return sha256(JSON.stringify(partsOf(hashed(entry), "")));
}

/** Equal for two entries of one run that have the same parts and were seen to use the same surroundings. */
export function hashWithSurroundings(entry: BotEntry): string {
  const stamps = Object.values(entry.bot.surroundings).filter((stamp) => stamp !== OUTPUT && stamp !== ABSENT);
  return sha256(JSON.stringify([hashOfEntry(entry), stamps.toSorted()]));
}

/** What is known of a bot of an earlier run. */
type Earlier = Pick<PackedBot, "packing" | "root" | "main" | "unstored" | "surroundings"> &
  Record<"files" | "found", object>;

/** A bot with the files that it opened in an earlier run, as the disk has them now: only play shows which they are. */
export function withOpenedOf(bot: PackedBot, earlier: Earlier): PackedBot {
  if (isBuiltIn(bot)) return bot;
  const pathOf = (name: string): string => {
    const fromHome = nameFrom(resolve(earlier.root, dirname(earlier.main)), resolve(earlier.root, name));
    return isAbsolute(name) ? name : resolve(bot.root, dirname(bot.main), fromHome);
  };
  const isFirstPacking = earlier.packing === 1;
  // A run keeps its packing. The first listed some files that a command only opens.
  const opened = { ...earlier.found, ...(isFirstPacking && bot.command.length > 0 && earlier.files) };
  const isPart = ([name]: [string, string]): boolean => !isFirstPacking || bot.kind === "sandbox" || !packageOf(name);
  const sources = Object.entries(bot.sources);
  const found = new Map(Object.entries(isFirstPacking ? {} : bot.found));
  for (const path of Object.keys(opened).map(pathOf)) {
    const name = nameFrom(bot.root, path);
    const isKnown = found.has(name) || Object.hasOwn(bot.files, name) || Object.hasOwn(bot.withheld, name);
    if (!isKnown && fileAt(path)) found.set(name, readFileSync(path));
  }
  const noted = Object.entries(earlier.surroundings).map(([name, stamp]) => {
    if (stamp === OUTPUT) found.delete(nameFrom(bot.root, pathOf(name)));
    return [name, stamp === OUTPUT ? stamp : stampOf(resolve(bot.root, name))] as const;
  });
  return {
    ...bot,
    packing: earlier.packing,
    sources: Object.fromEntries(sources.filter(isPart)),
    found: inOrder(found),
    unstored: { ...earlier.unstored, ...bot.unstored },
    surroundings: {
      ...Object.fromEntries([...noted, ...sources.filter((each) => !isPart(each))]),
      ...bot.surroundings,
    },
  };
}

/**
 * How an entry differs from one of an earlier run, in its parts or its noted surroundings, a line for each thing. Give
 * it the bot of {@link withOpenedOf}. A `version` is the user's word that the surroundings make no difference.
 */
export function changesSince(entry: BotEntry, earlier: BotEntry): string[] {
  const parts = changesBetween(partsOf(hashed(earlier), posix.basename(entry.bot.main)), partsOf(hashed(entry)));
  if (parts.length > 0 || typeof entry.version === "string") return parts;
  const { unstored, surroundings } = earlier.bot;
  return [
    ...Object.keys({ ...surroundings, ...entry.bot.surroundings }).flatMap((name) =>
      entry.bot.surroundings[name] === surroundings[name] ? [] : `${name} has changed`,
    ),
    ...Object.keys(unstored).flatMap((name) =>
      (surroundings[name] ?? OUTPUT) !== OUTPUT || unstored[name] === HOLDS_A_KEY ? [] : `${name} ${unstored[name]}`,
    ),
  ];
}

/** What differs between two sets of labelled values, a line for each thing. A bot that only one has is one thing. */
export function changesBetween(before: Hashes, now: Hashes): string[] {
  const labels = [...new Set([...Object.keys(before), ...Object.keys(now)])].filter(
    (label) => before[label] !== now[label],
  );
  const ownerOf = (label: string): string => /^bot ".*?"(?=: )/.exec(label)?.[0] ?? label;
  const [had, has] = [before, now].map((values) => new Set(Object.keys(values).map(ownerOf)));
  const changes = labels.map((label) => {
    const [was, is, owner] = [before[label], now[label], ownerOf(label)];
    if (was === undefined) return `${had!.has(owner) ? label : owner} is new`;
    if (is === undefined) return `${has!.has(owner) ? label : owner} is gone`;
    return was.length > 60 || is.length > 60 ? `${label} has changed` : `${label} was ${was}, and is now ${is}`;
  });
  const lines = [...new Set(changes)];
  return lines.length > 12 ? [...lines.slice(0, 10), `and ${lines.length - 10} more`] : lines;
}

/** The absolute path of each file that a bot is known to use, part or not. An installed package may be one folder. */
export function pathsUsedBy({ root, sources, files, found, unstored, surroundings }: PackedBot): string[] {
  const used = Object.fromEntries(
    Object.entries(surroundings).filter(([, stamp]) => stamp !== OUTPUT && stamp !== ABSENT),
  );
  return Object.keys({ ...sources, ...files, ...found, ...unstored, ...used }).map((name) => resolve(root, name));
}
