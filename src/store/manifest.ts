// What a run was, and how it went on this machine.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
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
import { checksumOf, count, faultKind, names, numbers, positive, readStored } from "./stored-json.js";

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
  streams: z.literal([1, 2]),
  seats: z.int().min(2).max(8),
  ...TERM_KEYS.stored.shape,
  rules,
  levels: z.array(z.object({ hands: positive, rules })).default([]),
  payouts: numbers.default([]),
  start: z.array(z.array(count.nullable())),
});

const STORED_ENTRY = z.object({
  name: z.string(),
  params: z.unknown(),
  /** The same as JSON text. A formatter may sort the keys above, and a bot can see their order. */
  paramsText: z.string(),
  /** An index into `bots`. */
  bot: count,
  ...ENTRY_KEYS.stored.shape,
});

const STORED_CONFIG = TERMS.extend({
  ...LIMIT_KEYS.stored.shape,
  ...RUN_KEYS.stored.shape,
  /** Hands at each table; in a freezeout, tournaments. */
  length: positive,
  entries: z.array(STORED_ENTRY),
  tables: z.array(z.array(count)),
  hasEntrants: z.boolean().optional(),
  reused: z
    .object({
      hash: z.string(),
      digest: z.string(),
      places: z.array(positive.nullable()).readonly(),
      left: z.array(z.string()).readonly().optional(),
      decks: z.array(count).readonly().nullable(),
    })
    .optional(),
});

const address = z.object({
  table: positive,
  hand: positive,
  tournament: positive.optional(),
  rotation: positive.optional(),
});

export const SHARD = z
  .object({ index: positive, count: positive.max(100_000) })
  .refine(({ index, count }) => index <= count);

const MANIFEST_SCHEMA = z.object({
  name: z.string(),
  /** Names the experiment in its checkpoint and its record. It is worked out once, and then only copied. */
  hash: z.string(),
  versions: z.object({
    razz: z.string(),
    node: z.string(),
    /** Of the adjusted estimator, or `null` if the run does not use it. */
    luck: positive.nullable(),
    /** For each entry that is a trained built-in bot, the first lines of its strategies. */
    strategies: z.record(z.string(), names).default({}),
  }),
  shard: SHARD.nullable(),
  precision: z.number().positive().nullable(),
  /** Whether its length came from a flag, so that `--resume` without the flag keeps that length. */
  lengthFromFlag: z.boolean(),
  startedAt: z.string(),
  writtenAt: z.string(),
  /** Spent in play, start-up left out, before and after any resuming. */
  seconds: z.number(),
  workers: count,
  handsPerSecond: z.number().nullable(),
  /** Each bot's share of the threads' time, by sampling. What is left is the arena's own. */
  timeShare: z.record(z.string(), z.number()),
  /** How often each bot was asked to act, in the repeat check too, and the mean time from a call to its answer. */
  decisions: z.record(z.string(), z.object({ calls: count, msPerDecision: z.number().nullable() })),
  /** The bots that do not repeat themselves. */
  unrepeatable: names,
  /** The fault that stopped the run, every breakdown, and each bot's earliest other fault. */
  faults: z.array(
    z.object({
      bot: z.string(),
      kind: faultKind,
      message: z.string(),
      address: address.nullable(),
      where: z.string().nullable(),
    }),
  ),
  config: STORED_CONFIG,
  bots: z.array(STORED_BOT),
});

export type Manifest = z.infer<typeof MANIFEST_SCHEMA>;

/** An experiment as a manifest has it. */
export type Described = Pick<Manifest, "config" | "bots">;

const KIND = "razz-manifest";
export const MANIFEST = "manifest.json";

/** How a run was asked for, beyond its job. */
export type Request = Pick<Manifest, "shard" | "precision" | "lengthFromFlag" | "startedAt">;

export function luckVersionOf({ terms }: Job): number | null {
  return terms.estimator === "adjusted" ? LUCK_VERSION : null;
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

/** A job as the manifest in a folder would have it. */
export function describeJob(job: Job, folder = "."): Described {
  const bots = [...new Set(job.entries.map(({ bot }) => bot))];
  const entries = job.entries.map((entry) => ({
    ...entry,
    params: withKeysHashed(entry.params),
    paramsText: JSON.stringify(withKeysHashed(entry.params)),
    bot: bots.indexOf(entry.bot),
  }));
  return {
    config: STORED_CONFIG.parse({ ...job, ...job.terms, ...job.limits, entries }),
    bots: bots.map((bot) => describeBot(folder, bot)),
  };
}

export function writeManifest(
  folder: string,
  hash: string,
  job: Job,
  state: RunState,
  request: Request,
  workers: number,
): void {
  const { botLog, seconds, stoppedBy } = state;
  const { meter } = botLog;
  const breakdowns = botLog.breakdowns.map(({ call }) => JSON.stringify(call));
  const faults = [
    ...(stoppedBy ? [stoppedBy] : []),
    ...botLog.breakdowns,
    ...botLog.firstFaults.filter(({ call }) => !breakdowns.includes(JSON.stringify(call))),
  ];
  const byName = <T>(valueOf: (entry: number) => T): Record<string, T> =>
    Object.fromEntries(job.entries.map(({ name }, entry) => [name, valueOf(entry)]));
  const { config, bots } = describeJob(job, folder);
  const manifest: Manifest = {
    name: job.name,
    hash,
    versions: { razz: VERSION, node: process.version, luck: luckVersionOf(job), strategies: strategyVersionsOf(job) },
    ...request,
    writtenAt: new Date().toISOString(),
    seconds,
    workers,
    handsPerSecond: seconds > 0 ? Math.round(handsPlayed(state) / seconds) : null,
    timeShare: byName((entry) => meter.samples[entry]! / Math.max(1, meter.ticks)),
    decisions: byName((entry) => ({ calls: meter.calls[entry]!, msPerDecision: msPerDecision(meter, entry) })),
    unrepeatable: botLog.unrepeatable.map((entry) => job.entries[entry]!.name),
    faults: faults.map((fault) => botFaultOf(job, fault)),
    config,
    bots,
  };
  const file = { format: `${KIND}/3`, ...manifest, sha256: checksumOf([hash, config, bots]) };
  writeWhole(join(folder, MANIFEST), `${JSON.stringify(file, null, 2)}\n`);
}

/** The labels here are part of version 1. */
function readManifest1(json: unknown): Manifest | null {
  const entry = STORED_ENTRY.omit({ paramsText: true });
  const { identity, config, bots, ...rest } = MANIFEST_SCHEMA.omit({ decisions: true })
    .extend({
      config: STORED_CONFIG.omit({ streams: true }).extend({ entries: z.array(entry) }),
      bots: z.array(STORED_BOT.omit({ cwd: true, found: true, unstored: true })),
      identity: z.record(z.string(), z.string()),
    })
    .parse(json);
  if (sha256(JSON.stringify(Object.entries(identity).toSorted(([a], [b]) => (a < b ? -1 : 1)))) !== rest.hash)
    return null;

  const { seed, format, seats, duplicate, dealsPerMatch, estimator, onFault, levels, payouts, start } = config;
  const terms = { seed, format, seats, duplicate, dealsPerMatch, estimator, onFault, levels, payouts, start };
  const seated = { "the list of bots": config.entries.map(({ name }) => name), "the tables": config.tables };
  const parts = new Map<string, unknown>(Object.entries({ ...terms, ...seated }));
  for (const [key, value] of Object.entries(config.rules)) parts.set(`rules.${key}`, value);
  for (const { name, params, bot: index } of config.entries) {
    const bot = bots[index];
    if (!bot) return null;
    parts.set(`bot "${name}": params`, params).set(`bot "${name}": how it is run`, [bot.kind, bot.main, bot.command]);
    for (const [file, hash] of Object.entries({ ...bot.sources, ...bot.files }))
      parts.set(`bot "${name}": ${file}`, hash);
  }
  const hashed = Object.entries(identity).map(([label, text]): [string, unknown] => [label, JSON.parse(text)]);
  if (!isDeepStrictEqual(parts, new Map(hashed))) return null;

  const entries = config.entries.map((each) => ({ ...each, paramsText: identity[`bot "${each.name}": params`]! }));
  return {
    ...rest,
    decisions: {},
    config: { ...config, streams: 1, entries },
    bots: bots.map((bot) => ({ ...bot, cwd: bot.root, found: {}, unstored: {} })),
  };
}

/** Version 3 differs only in the fields of its bots, which have defaults. An earlier release could not run their code. */
function readManifest2(json: Record<string, unknown>): Manifest | null {
  const manifest = MANIFEST_SCHEMA.parse(json);
  return json.sha256 === checksumOf([json.hash, json.config, json.bots]) ? manifest : null;
}

export function readManifest(folder: string): Manifest | null {
  return readStored(join(folder, MANIFEST), KIND, [readManifest1, readManifest2, readManifest2]);
}

/** The job that a manifest describes, with its stored bots, each checked against its hash. */
export function jobOfManifest(folder: string, { name, config, bots: stored }: Manifest): Job {
  const { length, entries, tables, hasEntrants, reused } = config;
  const bots = restoreBots(folder, stored);
  return {
    name,
    terms: TERMS.parse(config),
    length,
    limits: LIMIT_KEYS.stored.parse(config),
    ...RUN_KEYS.stored.parse(config),
    entries: entries.map(({ paramsText, bot, ...entry }) => ({
      ...entry,
      params: JSON.parse(paramsText) as JsonObject,
      place: join(folder, MANIFEST),
      bot: bots[bot]!,
    })),
    tables,
    hasEntrants,
    reused,
  };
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
