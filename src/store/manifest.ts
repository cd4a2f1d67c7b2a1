// What a run was, and how it went on this machine.
import { join } from "node:path";
import * as z from "zod";
import type { JsonObject } from "../base/json.js";
import { ENTRY_KEYS, LIMIT_KEYS, RUN_KEYS, TERM_KEYS } from "../experiment/schema.js";
import { VERSION } from "../files/paths.js";
import { writeWhole } from "../files/write.js";
import { withKeysHashed } from "../hosts/credentials.js";
import { isBuiltIn, sha256 } from "../hosts/packed.js";
import { LUCK_VERSION } from "../match/luck/luck.js";
import { botFaultOf } from "../pool/errors.js";
import type { Job } from "../pool/job.js";
import { type BotLog, makeBotLog, msPerDecision, noteUnrepeatable } from "../standings/bot-log.js";
import { handsPlayed, type RunState } from "../standings/run-state.js";
import { describeBot, restoreBots, STORED_BOT } from "./stored-bots.js";
import { checksumOf, count, counts, names, numbers, positive, readStored, texts } from "./stored-json.js";

const KIND = "razz-manifest";
export const MANIFEST = "manifest.json";

const rules = z.object({
  ante: count,
  smallBet: positive,
  bigBet: positive,
  bringIn: positive,
  bringInTie: z.enum(["position", "suit"]),
  cap: z.union([positive, z.literal("none")]),
  stack: z.union([positive, z.array(positive), z.literal("deep")]),
});

export const TERMS = z.object({
  seed: z.string(),
  streams: z.literal([1, 2]).default(1),
  seats: z.int().min(2).max(8),
  ...TERM_KEYS.stored.shape,
  rules,
  levels: z.array(z.object({ hands: positive, rules })).default([]),
  payouts: numbers.default([]),
  start: z.array(z.array(count.nullable())),
});

const entry = z.object({
  name: z.string(),
  params: z.unknown(),
  /** The same as JSON text. A formatter may sort the keys above, and a bot can see their order. */
  paramsText: z.string().default("{}"),
  /** An index into `bots`. */
  bot: count,
  ...ENTRY_KEYS.stored.shape,
});

const reused = z.object({
  hash: z.string(),
  digest: z.string(),
  places: z.array(positive.nullable()),
  left: names.optional(),
  decks: counts.nullable(),
});

const CONFIG = TERMS.extend({
  ...LIMIT_KEYS.stored.shape,
  ...RUN_KEYS.stored.shape,
  /** Hands at each table; in a freezeout, tournaments. */
  length: positive,
  entries: z.array(entry),
  tables: z.array(counts),
  hasEntrants: z.boolean().optional(),
  reused: reused.optional(),
});

export const SHARD = z.object({ index: positive, count: positive.max(100_000) }).refine((it) => it.index <= it.count);

/** What is read back. The other fields that {@link writeManifest} gives it are for people. */
const SCHEMA = z.object({
  name: z.string(),
  /** Names the experiment in its checkpoint and its record. It is worked out once, and then only copied. */
  hash: z.string(),
  /** `luck` is that of the adjusted estimator, or `null` if the run does not use it. */
  versions: z.object({ razz: z.string(), node: z.string(), luck: positive.nullable() }),
  shard: SHARD.nullable(),
  precision: z.number().positive().nullable(),
  /** Whether its length came from a flag, so that `--resume` without the flag keeps that length. */
  lengthFromFlag: z.boolean(),
  startedAt: z.string(),
  workers: count,
  /** How often each bot was asked to act, in the repeat check too. */
  decisions: z.record(z.string(), z.object({ calls: count })).default({}),
  /** The bots that do not repeat themselves. */
  unrepeatable: names,
  config: CONFIG,
  bots: z.array(STORED_BOT),
});

export type Manifest = z.infer<typeof SCHEMA>;

/** An experiment as a manifest has it. */
export type Described = Pick<Manifest, "config" | "bots">;

/** How a run was asked for, beyond its job. */
export type Request = Pick<Manifest, "shard" | "precision" | "lengthFromFlag" | "startedAt">;

export function luckVersionOf({ terms }: Job): number | null {
  return terms.estimator === "adjusted" ? LUCK_VERSION : null;
}

/** A job as the manifest in a folder would have it. */
export function describeJob(job: Job, folder = "."): Described {
  const bots = [...new Set(job.entries.map(({ bot }) => bot))];
  const entries = job.entries.map((entry) => {
    const params = withKeysHashed(entry.params);
    return { ...entry, params, paramsText: JSON.stringify(params), bot: bots.indexOf(entry.bot) };
  });
  const config = CONFIG.parse({ ...job, ...job.terms, ...job.limits, entries });
  return { config, bots: bots.map((bot) => describeBot(folder, bot)) };
}

/** The job that a manifest describes, with its stored bots, each checked against its hash. */
export function jobOfManifest(folder: string, { name, config, bots: stored }: Manifest): Job {
  const { length, tables, hasEntrants, reused } = config;
  const bots = restoreBots(folder, stored);
  const entries = config.entries.map(({ paramsText, bot, ...entry }) => {
    return { ...entry, params: JSON.parse(paramsText) as JsonObject, place: join(folder, MANIFEST), bot: bots[bot]! };
  });
  const [terms, limits] = [TERMS.parse(config), LIMIT_KEYS.stored.parse(config)];
  return { name, terms, length, limits, ...RUN_KEYS.stored.parse(config), entries, tables, hasEntrants, reused };
}

/** For each built-in bot that has strategies, their first lines, which give the format, the game and the version. */
function strategyVersionsOf({ entries }: Job): Record<string, string[]> {
  // The config may list other files for it, of any size.
  const headerOf = (bytes: Uint8Array): string[] =>
    /^razz-.*(?=\n)/.exec(new TextDecoder().decode(bytes.subarray(0, 200))) ?? [];
  const versions = entries
    .filter(({ bot }) => isBuiltIn(bot))
    .map(({ name, bot }) => [name, Object.values(bot.files).flatMap(headerOf)] as const);
  return Object.fromEntries(versions.filter(([, headers]) => headers.length > 0));
}

/** What a manifest has that neither the job nor the state does. */
type Own = Request & Pick<Manifest, "hash" | "workers">;

export function writeManifest(folder: string, job: Job, state: RunState, own: Own): void {
  const { seconds, stoppedBy } = state;
  const { meter, breakdowns, firstFaults, unrepeatable } = state.botLog;
  const brokenCalls = breakdowns.map(({ call }) => checksumOf(call));
  const others = firstFaults.filter(({ call }) => !brokenCalls.includes(checksumOf(call)));
  const byName = <T>(valueOf: (entry: number) => T): Record<string, T> =>
    Object.fromEntries(job.entries.map(({ name }, entry) => [name, valueOf(entry)]));
  const { config, bots } = describeJob(job, folder);
  const manifest = {
    format: `${KIND}/3`,
    name: job.name,
    ...own,
    versions: { razz: VERSION, node: process.version, luck: luckVersionOf(job), strategies: strategyVersionsOf(job) },
    writtenAt: new Date().toISOString(),
    seconds,
    handsPerSecond: seconds > 0 ? Math.round(handsPlayed(state) / seconds) : null,
    // Each bot's share of the threads' time, by sampling. What is left is the arena's own.
    timeShare: byName((entry) => meter.samples[entry]! / Math.max(1, meter.ticks)),
    decisions: byName((entry) => ({ calls: meter.calls[entry]!, msPerDecision: msPerDecision(meter, entry) })),
    unrepeatable: unrepeatable.map((entry) => job.entries[entry]!.name),
    // The fault that stopped the run, every breakdown, and each bot's earliest other fault.
    faults: [...(stoppedBy ? [stoppedBy] : []), ...breakdowns, ...others].map((fault) => botFaultOf(job, fault)),
    config,
    bots,
    sha256: checksumOf([own.hash, config, bots]),
  };
  writeWhole(join(folder, MANIFEST), `${JSON.stringify(manifest satisfies Manifest, null, 2)}\n`);
}

export function readManifest(folder: string): Manifest | null {
  // Version 3 differs only in the fields of its bots, which have defaults. An earlier release could not run their code.
  const readManifest2 = (json: Record<string, unknown>): Manifest | false => {
    const manifest = SCHEMA.parse(json);
    return json.sha256 === checksumOf([json.hash, json.config, json.bots]) && manifest;
  };
  return readStored(join(folder, MANIFEST), KIND, [readManifest1, readManifest2, readManifest2]);
}

/**
 * Its `hash` is that of its `identity`, which says again all that bears on the results, as JSON under these labels.
 * That is also its only `paramsText`. Whatever else it lacks has a default.
 */
function readManifest1(json: unknown): Manifest | false {
  const { identity, ...manifest } = SCHEMA.extend({ identity: texts }).parse(json);
  const hashed = Object.entries(identity).toSorted(([a], [b]) => (a < b ? -1 : 1));
  if (sha256(JSON.stringify(hashed)) !== manifest.hash) return false;

  const { config, bots } = manifest;
  const { seed, format, seats, duplicate, dealsPerMatch, estimator, onFault, levels, payouts, start } = config;
  const terms = { seed, format, seats, duplicate, dealsPerMatch, estimator, onFault, levels, payouts, start };
  const seated = { "the list of bots": config.entries.map(({ name }) => name), "the tables": config.tables };
  const parts: Record<string, unknown> = { ...terms, ...seated };
  for (const [key, value] of Object.entries(config.rules)) parts[`rules.${key}`] = value;
  for (const entry of config.entries) {
    const { kind, main, command, sources, files } = bots[entry.bot] ?? {};
    const own = { params: entry.params, "how it is run": [kind, main, command], ...sources, ...files };
    for (const [label, value] of Object.entries(own)) parts[`bot "${entry.name}": ${label}`] = value;
    entry.paramsText = identity[`bot "${entry.name}": params`]!;
  }
  const said = Object.fromEntries(hashed.map(([label, text]): [string, unknown] => [label, JSON.parse(text)]));
  return checksumOf(parts) === checksumOf(said) && manifest;
}

/** What a manifest knows of the bots' conduct, for a run whose checkpoints are lost. */
export function botLogOf({ unrepeatable, decisions, config }: Manifest, job: Job): BotLog {
  const botLog = makeBotLog(job);
  for (const [entry, { name }] of job.entries.entries()) {
    if (unrepeatable.includes(name)) noteUnrepeatable(botLog, entry);
    botLog.meter.calls[entry] = Object.hasOwn(decisions, name) ? decisions[name]!.calls : 0;
  }
  // With the first streams, a bot that did not repeat itself was still dealt the same cards.
  return { ...botLog, fresh: config.streams === 1 ? botLog.fresh : [...botLog.unrepeatable] };
}
