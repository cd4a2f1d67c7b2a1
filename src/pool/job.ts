import type { JsonObject } from "../base/json.js";
import type { EntryValues, Experiment, ResourceLimits, RunValues } from "../experiment/experiment.js";
import { tablesOf } from "../experiment/tables.js";
import { HOLDS_A_KEY, holdsKey } from "../hosts/credentials.js";
import { hostOf } from "../hosts/host.js";
import { packBot } from "../hosts/pack.js";
import { type PackedBot, withPartsOnly } from "../hosts/packed.js";
import { withOpenedOf } from "../hosts/parts.js";
import { kindOf, scheduleOf } from "../match/kind.js";
import type { Terms } from "../match/terms.js";

export interface JobEntry extends EntryValues {
  readonly name: string;
  readonly params: JsonObject;
  /** Where the config lists it, to begin a message with. */
  readonly place: string;
  readonly bot: PackedBot;
  /** For a baseline: the entry that answers wherever this one throws. */
  readonly substitute?: number;
}

/** All that a worker needs in order to play any match of an experiment. Plain data: it needs no file to be there. */
export interface Job extends RunValues {
  readonly name: string;
  readonly terms: Terms;
  /** Hands at each table; in a freezeout, tournaments. */
  readonly length: number;
  readonly limits: ResourceLimits;
  readonly entries: readonly JobEntry[];
  /** How many versions of one entry it seats, if more than one. */
  readonly versions?: number;
  /** By table: the number that the config gives it, if that is not its own. */
  readonly tableNumbers?: readonly number[];
  /** Set if its tasks play at other tables than the terms describe, and so ask the bots about each themselves. */
  readonly hasOwnTables?: boolean;
  /** The entries at each table, by slot. */
  readonly tables: readonly (readonly number[])[];
  /** As its experiment's. A folder of an earlier release does not say. */
  readonly hasEntrants?: boolean | undefined;
  /** Set if it takes tables over from an earlier run. */
  readonly reused?: Reused | undefined;
}

/** What a job keeps of the run that it takes tables over from. */
export interface Reused {
  /** Of that run's manifest, and of its summary. */
  readonly hash: string;
  readonly digest: string;
  /** By entry: its place in that run, if it had one. */
  readonly places: readonly (number | null)[];
  /** Those that had a place in that run, and are no entries of this one. */
  readonly left?: readonly string[] | undefined;
  /** By table: the number that keys its fresh cards, or `null` if that is each table's own. */
  readonly decks: readonly number[] | null;
}

/** Packs an experiment's bots, each once however many entries use it, and lists its tables. */
export async function jobOf(experiment: Experiment): Promise<Job> {
  const { root, seedGiven: _seedGiven, sample: _sample, ...shared } = experiment;
  const packed = new Map<string, Promise<PackedBot>>();
  const contents = new Map<string, Uint8Array>();
  const entries = experiment.entries.map(async ({ source, files, ...entry }) => {
    const key = JSON.stringify([source, files]);
    if (!packed.has(key)) packed.set(key, packBot(source, files, root, contents));
    const bot = await packed.get(key)!;
    const hasKey = holdsKey(JSON.stringify([entry.params, bot.command]));
    return {
      ...entry,
      bot: hasKey ? { ...bot, unstored: { ...bot.unstored, "its entry in the config": HOLDS_A_KEY } } : bot,
    };
  });
  return { ...shared, entries: await Promise.all(entries), tables: tablesOf(experiment) };
}

/** The job with other bots. Entries that shared a bot still do: the first that is given a new one decides for all. */
export function withBots(job: Job, change: (bot: PackedBot, entry: number) => PackedBot | undefined): Job {
  const bots = new Map<PackedBot, PackedBot | undefined>();
  for (const [entry, { bot }] of job.entries.entries()) bots.set(bot, bots.get(bot) ?? change(bot, entry));
  return { ...job, entries: job.entries.map((entry) => ({ ...entry, bot: bots.get(entry.bot) ?? entry.bot })) };
}

/** What a job's length counts, which is also the name of the key and the flag that set it. */
export function unitOf({ terms }: Job): "hands" | "tournaments" {
  return kindOf(terms).unit;
}

/** One of `count` shares of a job's rounds, numbered from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

/** The rounds of a job, or of one shard of it: from the first up to, but not including, the second. */
export function roundsOf({ terms, length }: Pick<Job, "terms" | "length">, shard: Shard | null): [number, number] {
  const { rounds } = scheduleOf(terms, length);
  if (shard === null) return [0, rounds];
  const edge = (index: number): number => Number((BigInt(rounds) * BigInt(index)) / BigInt(shard.count));
  return [edge(shard.index - 1), edge(shard.index)];
}

/** Whether a table seats any of the entries that are dealt fresh cards. */
export function hasFreshCards({ tables }: Job, fresh: readonly number[], table: number): boolean {
  return fresh.length > 0 && tables[table]!.some((entry) => fresh.includes(entry));
}

/** Enough of some tables, in their order, to seat each entry that `counts` once. */
export function seatingEach(
  { tables }: Job,
  among: readonly number[],
  counts: (entry: number, slot: number) => boolean,
): number[] {
  const seated = new Set<number>();
  return among.filter((table) => {
    const newcomers = tables[table]!.filter((entry, slot) => counts(entry, slot) && !seated.has(entry));
    for (const entry of newcomers) seated.add(entry);
    return newcomers.length > 0;
  });
}

/** Whether the repeat check asks an entry again. A built-in bot or a sandboxed module has no way not to repeat itself. */
export function isChecked({ entries }: Job, fresh: readonly number[], entry: number): boolean {
  const { bot } = entries[entry]!;
  return hostOf(bot).mayVary(bot) && !fresh.includes(entry);
}

/** The files that a bot has been seen to open, by name. A worker's job may be from before they were known. */
export interface Opened extends Pick<PackedBot, "unstored" | "surroundings"> {
  readonly found: Readonly<Record<string, true>>;
}

export function openedBy({ found, unstored, surroundings }: PackedBot): Opened {
  return { found: Object.fromEntries(Object.keys(found).map((name) => [name, true])), unstored, surroundings };
}

/** A bot as its trial has it: with its parts, those that it opened among them, and nothing else of the project. */
export function botForTrial(bot: PackedBot, { found, unstored, surroundings }: Opened): PackedBot {
  if (bot.hasPartsOnly) return bot;
  return withPartsOnly({ ...withOpenedOf(bot, { ...bot, found, unstored, surroundings: {} }), surroundings });
}
