import { InputError, option } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { fold, listOf, nearest } from "../base/spelling.js";
import { type BotSource, type DataFile, isBuiltInSource } from "../hosts/packed.js";
import type { Terms } from "../match/terms.js";
import type { RankBy } from "../stats/ranking.js";

// The values of the groups of keys in schema.ts. They are written out so that the published types need no zod.

export interface RunValues {
  /** Whether the actions at every table are stored. */
  readonly record: boolean;
  readonly rankBy: RankBy;
}

export interface EntryValues {
  /** False if the config says that it does not repeat itself. */
  readonly repeatable: boolean;
  /** The most calls to it that one machine has in flight, or `null` for no limit. */
  readonly concurrency: number | null;
  /** Part of its hash, and the user's word that nothing but its parts has changed. */
  readonly version: string | null;
}

/** What a bot may use before it is stopped. None of it is part of an experiment's identity. */
export interface ResourceLimits {
  /** For one decision. */
  readonly timeoutMs: number;
  readonly loadTimeoutMs: number;
  /** For each worker, with all of its bots. */
  readonly memoryBytes: number;
}

/** A named bot with its parameters. */
export interface Entry extends EntryValues {
  readonly name: string;
  readonly source: BotSource;
  readonly params: JsonObject;
  readonly files: readonly DataFile[];
  /** Where the config lists it, to begin a message with: `experiment.yaml:12:5`, or `bots[2]` in an object. */
  readonly place: string;
}

/** A config that has been read and checked, with every default filled in. Plain JSON. */
export interface Experiment extends RunValues {
  readonly name: string;
  /** The absolute folder that the config's paths are relative to, and in which commands run. */
  readonly root: string;
  readonly terms: Terms;
  /** False if the seed was drawn at random, because neither the config nor an override gave one. */
  readonly seedGiven: boolean;
  /** Whether the config lists bots as a contest does: by a glob, as folders, or sandboxed. */
  readonly hasEntrants: boolean;
  /** At each table, in the unit of its kind of match: as asked for, and not yet rounded up to whole deals. */
  readonly length: number;
  /** The size of a seeded sample of the tables, or `null` for all of them. */
  readonly sample: number | null;
  readonly limits: ResourceLimits;
  readonly entries: readonly Entry[];
}

/** The entry that the option `bot` names. If that is left out, it is the only one that is not built in. */
export function entryNamed<Named extends Pick<Entry, "name"> & Partial<Pick<Entry, "source">>>(
  { entries }: { readonly entries: readonly Named[] },
  name: unknown,
): Named {
  const names = entries.map((entry) => entry.name);
  const own = entries.length === 1 ? entries : entries.filter(({ source }) => source && !isBuiltInSource(source));
  if (name === undefined && own.length === 1) return own[0]!;
  if (typeof name !== "string")
    throw new InputError(`${option("bot")} must name the bot to play: ${listOf(names, "or")}`);
  const alike = entries.filter((entry) => fold(entry.name) === fold(name.replace(/^builtin:/, "")));
  const found = entries.find((entry) => entry.name === name) ?? (alike.length === 1 ? alike[0] : undefined);
  if (found) return found;
  const guess = nearest(name, names);
  const hint = guess === undefined ? `It has ${listOf(names, "and")}` : `Did you mean "${guess}"?`;
  throw new InputError(`${option("bot")}: the config has no bot named ${JSON.stringify(name)}. ${hint}`);
}
