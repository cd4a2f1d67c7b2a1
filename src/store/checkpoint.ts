// A run's state on the disk. The checkpoint before the last is kept too, in case the last is damaged.
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../hosts/packed.js";
import type { Job } from "../pool/job.js";
import { makeBotLog } from "../standings/bot-log.js";
import { type Rounds, type RunState, shapeOf } from "../standings/run-state.js";
import { addBig, type ExactSums, makeTotals, sumAt, type Totals } from "../stats/totals.js";
import {
  count,
  counts,
  DamagedError,
  numbers,
  positive,
  readStored,
  sortedJson,
  unlessDamaged,
} from "./stored-json.js";

const KIND = "razz-checkpoint";
export const LATEST = "checkpoint.json";
export const PREVIOUS = "checkpoint.previous.json";

/** A sum too large for a double is written as text. */
const sums = z.array(z.union([z.number(), z.string().regex(/^-?\d+$/)]));

const TOTALS = z.object({
  rounds: count,
  hands: numbers,
  digests: numbers,
  counts: numbers,
  faultKinds: numbers.default([]),
  extremes: numbers,
  nonZero: numbers,
  sums,
  tableProducts: sums,
  entryProducts: sums,
  /** Each block is its index, its rounds and its sums. */
  timeline: z.object({ width: positive, blocks: z.array(z.tuple([count, count, numbers])) }),
});

const fault = z.object({
  entry: count,
  call: z.object({ round: count, table: count, rotation: count, hand: z.int(), step: count, slot: count }).nullable(),
  kind: z.enum(["error", "answer", "timeout", "memory", "exit", "budget"]),
  message: z.string(),
  where: z.string().nullable(),
  detail: z.string().optional(),
});
const faults = z.array(fault);

const samples = z.array(
  z.object({ round: count, table: count, fresh: z.boolean(), rotation: count, slot: count, moves: z.string() }),
);

/** Version 1 kept each rotation of a match, with an action as the character 48 + 8 * move + slot. */
const samples1 = z.array(z.object({ round: count, table: count, actions: z.array(z.string()) })).transform((matches) =>
  matches.flatMap(({ round, table, actions }) => {
    const codes = Array.from(actions.at(-1) ?? "", (character) => character.charCodeAt(0) - 48);
    const moves = codes.map((code) => "cccrrf"[code >> 3]).join("");
    const slots = new Set(codes.map((code) => code & 7));
    return Array.from(slots, (slot) => ({ round, table, fresh: false, rotation: actions.length - 1, slot, moves }));
  }),
);

type Probes = z.ZodType<RunState["passed"]>;

/** A checkpoint's `ledger` has the manifest's `hash`. */
const OWNER = z.object({ experiment: z.string() });

/** The rest of it is the state, with `conduct` for `botLog` and `probes` for `passed`. */
function ledgerOf(job: Job, probes: Probes) {
  const totals = TOTALS.transform((stored) => restoreTotals(job, stored));
  const rounds = { totals, short: z.object({ deals: positive, totals }).nullable() };
  const meter = z.object({ ticks: count, calls: numbers, samples: numbers, waitedMs: numbers });
  return z.object({
    from: count,
    ...rounds,
    kept: z.object({ tables: counts, ...rounds, breakdowns: faults, firstFaults: faults }).optional(),
    keptHands: count.default(0),
    conduct: z.object({
      breakdowns: faults,
      unloadable: faults,
      firstFaults: faults,
      unrepeatable: counts,
      fresh: counts.default([]),
      selfContained: counts.default([]),
      needOwnFolder: counts.default([]),
      joined: z.boolean().default(false),
      warnings: z.record(z.string(), z.string()).default({}),
      outByShard: counts.optional(),
      meter: meter.default(makeBotLog(job).meter),
    }),
    probes,
    unasked: samples.default([]),
    recordBytes: count.default(0),
    stoppedBy: fault.nullable(),
    seconds: z.number(),
  });
}

/** The latest checkpoint that is whole and of this experiment, if there is one. `onDamage` hears of those that are not. */
export function readCheckpoint(
  folder: string,
  hash: string,
  job: Job,
  onDamage: (problem: string) => void,
): RunState | null {
  const read = (name: string): RunState | null => {
    const path = join(folder, name);
    const parse = (ledger: unknown, probes: Probes) => {
      // This comes first, since another experiment's totals have another shape.
      if (OWNER.parse(ledger).experiment !== hash) throw new DamagedError(`${path} is of another experiment`);
      return ledgerOf(job, probes).parse(ledger);
    };
    const ledger = readStored(path, KIND, [
      (json) => json.sha256 === sha256(JSON.stringify(json.ledger ?? "")) && parse(json.ledger, samples1),
      (json) => json.sha256 === sha256(sortedJson(json.ledger)) && parse(json.ledger, samples),
    ]);
    if (ledger === null) return null;
    const { conduct: botLog, probes: passed, kept = null, ...state } = ledger;
    return { ...state, kept, botLog, passed };
  };
  return unlessDamaged(() => read(LATEST), onDamage) ?? unlessDamaged(() => read(PREVIOUS), onDamage);
}

export type WriteFile<T> = (path: string, text: string, beforeMove: () => void) => T;

export function writeCheckpoint<T>(folder: string, experiment: string, state: RunState, write: WriteFile<T>): T {
  const { botLog: conduct, passed: probes, ...rest } = state;
  const kept = state.kept ? storable(state.kept) : undefined;
  // The text that is hashed is the text that is written, since making it takes most of the time.
  const ledger = sortedJson({ ...storable(rest), experiment, kept, conduct, probes });
  const latest = join(folder, LATEST);
  return write(latest, `{"format":"${KIND}/2","sha256":"${sha256(ledger)}","ledger":${ledger}}\n`, () => {
    if (existsSync(latest)) renameSync(latest, join(folder, PREVIOUS));
  });
}

const LISTS = ["hands", "digests", "counts", "faultKinds", "extremes", "nonZero"] as const;
const SUMS = ["sums", "tableProducts", "entryProducts"] as const;

function storable({ totals, short, ...rest }: Rounds): object {
  return { ...rest, totals: storeTotals(totals), short: short && { ...short, totals: storeTotals(short.totals) } };
}

function storeTotals(totals: Totals): object {
  const { width, blocks } = totals.timeline;
  const listOf = (sums: ExactSums): (number | string)[] =>
    Array.from(sums.small, (small, index) => (sums.big.has(index) ? String(sumAt(sums, index)) : small));
  const timeline = { width, blocks: Array.from(blocks, ([index, { rounds, sums }]) => [index, rounds, sums]) };
  const exact = Object.fromEntries(SUMS.map((key) => [key, listOf(totals[key])]));
  return { ...totals, ...exact, timeline, shape: undefined };
}

function restoreTotals(job: Job, { rounds, timeline, ...stored }: z.infer<typeof TOTALS>): Totals {
  const totals = makeTotals(shapeOf(job));
  for (const key of LISTS) totals[key].set(stored[key]);
  for (const key of SUMS) {
    stored[key].forEach((sum, index) => {
      if (typeof sum === "string") addBig(totals[key], index, BigInt(sum));
      else totals[key].small[index] = sum;
    });
  }
  const blocks = new Map(timeline.blocks.map(([at, rounds, sums]) => [at, { rounds, sums: Float64Array.from(sums) }]));
  return { ...totals, rounds, timeline: { ...timeline, blocks } };
}
