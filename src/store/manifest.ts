// What a run was, and how it went on this machine.
import { join } from "node:path";
import type { JsonObject } from "../base/json.js";
import { LIMIT_KEYS, RUN_KEYS } from "../experiment/schema.js";
import { VERSION } from "../files/package.js";
import { writeWhole } from "../files/write.js";
import { isBuiltIn } from "../hosts/host.js";
import { LUCK_VERSION } from "../match/luck/luck.js";
import { botFaultOf } from "../pool/errors.js";
import type { Job } from "../pool/job.js";
import { msPerDecision } from "../standings/meter.js";
import type { Described } from "./identity.js";
import { handsPlayed, type RunState } from "../standings/run-state.js";
import { type Manifest, MANIFEST_SCHEMA, STORED_CONFIG, TERMS } from "./schemas.js";
import type { Shard } from "./shard.js";
import { describeBot, restoreBots } from "./stored-bots.js";
import { checksumOf, readStored } from "./stored-json.js";
import { readManifest1 } from "./version-1.js";

export type { Manifest };

const KIND = "razz-manifest";
export const MANIFEST = "manifest.json";

/** How a run was asked for, beyond its job. */
export interface Request {
  readonly shard: Shard | null;
  readonly precision: number | null;
  /** Whether its length came from a flag, so that `--resume` without the flag keeps that length. */
  readonly lengthFromFlag: boolean;
  readonly startedAt: string;
}

export function luckVersionOf({ terms }: Job): number | null {
  return terms.estimator === "adjusted" ? LUCK_VERSION : null;
}

/** For each built-in bot that has strategies, their first lines, which give the format, the game and the version. */
function strategyVersionsOf({ entries }: Job): Record<string, string[]> {
  const firstLine = (bytes: Uint8Array): string => new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(10)));
  const trained = entries.filter(({ bot }) => isBuiltIn(bot) && Object.keys(bot.files).length > 0);
  return Object.fromEntries(trained.map(({ name, bot }) => [name, Object.values(bot.files).map(firstLine)]));
}

/** A job as the manifest in a folder would have it. */
export function describeJob(job: Job, folder = "."): Described {
  const bots = [...new Set(job.entries.map(({ bot }) => bot))];
  const entries = job.entries.map((entry) => ({
    ...entry,
    paramsText: JSON.stringify(entry.params),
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
    shard: request.shard,
    precision: request.precision,
    lengthFromFlag: request.lengthFromFlag,
    startedAt: request.startedAt,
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
  const file = { format: `${KIND}/2`, ...manifest, sha256: checksumOf([hash, config, bots]) };
  writeWhole(join(folder, MANIFEST), `${JSON.stringify(file, null, 2)}\n`);
}

function readManifest2(json: Record<string, unknown>): Manifest | null {
  const manifest = MANIFEST_SCHEMA.parse(json);
  return json.sha256 === checksumOf([json.hash, json.config, json.bots]) ? manifest : null;
}

export function readManifest(folder: string): Manifest | null {
  return readStored(join(folder, MANIFEST), KIND, [readManifest1, readManifest2]);
}

/** The job that a manifest describes, with its stored bots, each checked against its hash. */
export function jobOfManifest(folder: string, { name, config, bots: stored }: Manifest): Job {
  const { length, entries, tables, reused } = config;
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
    reused,
  };
}
