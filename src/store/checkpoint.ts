// A run's state on the disk. The checkpoint before the last is kept too, in case the last is damaged.
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { writeWhole } from "../files/write.js";
import { sha256 } from "../hosts/packed.js";
import type { Job } from "../pool/job.js";
import { type RunState, shapeOf } from "../standings/run-state.js";
import { addBig, type ExactSums, makeTotals, sumAt, type Totals } from "../stats/totals.js";
import {
  checksumOf,
  count,
  DamagedError,
  faultKind,
  numbers,
  positive,
  readStored,
  unlessDamaged,
} from "./stored-json.js";

/** A sum too large for a double is written as text. */
const sums = z.array(z.union([z.number(), z.string().regex(/^-?\d+$/)]));

const storedTotals = z.object({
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
  kind: faultKind,
  message: z.string(),
  where: z.string().nullable(),
  detail: z.string().optional(),
});

const probes = z.array(
  z.object({ round: count, table: count, fresh: z.boolean(), rotation: count, slot: count, moves: z.string() }),
);

const STORED_BOT_LOG = z.object({
  breakdowns: z.array(fault),
  unloadable: z.array(fault),
  firstFaults: z.array(fault),
  unrepeatable: z.array(count),
  fresh: z.array(count),
  selfContained: z.array(count).default([]),
  needOwnFolder: z.array(count).default([]),
  joined: z.boolean(),
  warnings: z.record(z.string(), z.string()).default({}),
  outByShard: z.array(count).optional(),
  meter: z.object({ ticks: count, calls: numbers, samples: numbers, waitedMs: numbers }),
});

const storedShort = z.object({ deals: positive, totals: storedTotals }).nullable();

const KEPT = z.object({
  tables: z.array(count),
  totals: storedTotals,
  short: storedShort,
  breakdowns: z.array(fault),
  firstFaults: z.array(fault),
});

/** The `ledger` of a checkpoint. */
const STORED_STATE = z.object({
  /** The manifest's `hash`. */
  experiment: z.string(),
  from: count,
  totals: storedTotals,
  short: storedShort,
  kept: KEPT.optional(),
  keptHands: count.default(0),
  conduct: STORED_BOT_LOG,
  probes,
  unasked: probes,
  recordBytes: count,
  stoppedBy: fault.nullable(),
  seconds: z.number(),
});

/** A large run's totals take too long to check at each writing. */
const NO_TOTALS = STORED_STATE.omit({ totals: true, short: true, kept: true });

type StoredRunState = z.infer<typeof STORED_STATE>;
type StoredTotals = z.infer<typeof storedTotals>;

const KIND = "razz-checkpoint";
export const LATEST = "checkpoint.json";
export const PREVIOUS = "checkpoint.previous.json";

const LISTS = ["hands", "digests", "counts", "faultKinds", "extremes", "nonZero"] as const;
const SUMS = ["sums", "tableProducts", "entryProducts"] as const;

/** The totals of some full rounds and of a short one, in either form. */
interface Rounds<T> {
  readonly totals: T;
  readonly short: { readonly deals: number; readonly totals: T } | null;
}

function mapTotals<From, To>({ totals, short }: Rounds<From>, map: (totals: From) => To): Rounds<To> {
  return { totals: map(totals), short: short && { deals: short.deals, totals: map(short.totals) } };
}

export function writeCheckpoint(folder: string, experiment: string, state: RunState): void {
  const { kept, botLog, passed } = state;
  const stored: StoredRunState = {
    ...NO_TOTALS.parse({ ...state, experiment, conduct: botLog, probes: passed }),
    ...mapTotals(state, storeTotals),
    ...(kept && { kept: { ...KEPT.omit({ totals: true, short: true }).parse(kept), ...mapTotals(kept, storeTotals) } }),
  };
  const latest = join(folder, LATEST);
  writeWhole(latest, `${JSON.stringify({ format: `${KIND}/2`, sha256: checksumOf(stored), ledger: stored })}\n`, () => {
    if (existsSync(latest)) renameSync(latest, join(folder, PREVIOUS));
  });
}

function readCheckpoint1(json: Record<string, unknown>): StoredRunState | null {
  if (json.sha256 !== sha256(JSON.stringify(json.ledger ?? ""))) return null;
  const { conduct, probes, samples, ...rest } = STORED_STATE.omit({ unasked: true, recordBytes: true })
    .extend({
      conduct: STORED_BOT_LOG.omit({ fresh: true, joined: true, meter: true }),
      probes: z.array(z.object({ round: z.int(), table: z.int(), actions: z.array(z.string()) })),
      samples: z.array(z.number()),
    })
    .parse(json.ledger);
  const zeros = (): number[] => samples.map(() => 0);
  return {
    ...rest,
    // Those samples took in the arena's own time, so they are not carried on.
    conduct: {
      ...conduct,
      fresh: [],
      joined: false,
      meter: { ticks: 0, calls: zeros(), samples: zeros(), waitedMs: zeros() },
    },
    // An action was the character 48 + 8 * move + slot.
    probes: probes.flatMap(({ round, table, actions }) => {
      const codes = Array.from(actions.at(-1) ?? "", (character) => character.charCodeAt(0) - 48);
      const moves = codes.map((code) => "cccrrf"[code >> 3]).join("");
      const slots = new Set(codes.map((code) => code & 7));
      return Array.from(slots, (slot) => ({ round, table, fresh: false, rotation: actions.length - 1, slot, moves }));
    }),
    unasked: [],
    recordBytes: 0,
  };
}

function readCheckpoint2(json: Record<string, unknown>): StoredRunState | null {
  return json.sha256 === checksumOf(json.ledger) ? STORED_STATE.parse(json.ledger) : null;
}

/** The latest checkpoint that is whole and of this experiment, if there is one. `onDamage` hears of those that are not. */
export function readCheckpoint(
  folder: string,
  experiment: string,
  job: Job,
  onDamage: (problem: string) => void,
): RunState | null {
  const restored = (totals: StoredTotals): Totals => restore(job, totals);
  const read = (name: string): RunState | null => {
    const path = join(folder, name);
    const stored = readStored(path, KIND, [readCheckpoint1, readCheckpoint2]);
    if (stored === null) return null;
    const { experiment: own, kept, conduct: botLog, probes: passed, ...rest } = stored;
    if (own !== experiment) throw new DamagedError(`${path} is of another experiment`);
    const totals = mapTotals(stored, restored);
    return { ...rest, ...totals, kept: kept ? { ...kept, ...mapTotals(kept, restored) } : null, botLog, passed };
  };
  const passOver = (problem: string): null => (onDamage(problem), null);
  return unlessDamaged(() => read(LATEST), passOver) ?? unlessDamaged(() => read(PREVIOUS), passOver);
}

function storeTotals(totals: Totals): StoredTotals {
  const sumsOf = (sums: ExactSums): (number | string)[] =>
    Array.from(sums.small, (small, index) => (sums.big.has(index) ? String(sumAt(sums, index)) : small));
  const { width, blocks } = totals.timeline;
  return {
    rounds: totals.rounds,
    hands: Array.from(totals.hands),
    digests: Array.from(totals.digests),
    counts: Array.from(totals.counts),
    faultKinds: Array.from(totals.faultKinds),
    extremes: Array.from(totals.extremes),
    nonZero: Array.from(totals.nonZero),
    sums: sumsOf(totals.sums),
    tableProducts: sumsOf(totals.tableProducts),
    entryProducts: sumsOf(totals.entryProducts),
    timeline: { width, blocks: Array.from(blocks, ([index, { rounds, sums }]) => [index, rounds, Array.from(sums)]) },
  };
}

function restore(job: Job, stored: StoredTotals): Totals {
  const totals = makeTotals(shapeOf(job));
  totals.rounds = stored.rounds;
  for (const key of LISTS) totals[key].set(stored[key]);
  for (const key of SUMS) {
    stored[key].forEach((sum, index) => {
      if (typeof sum === "string") addBig(totals[key], index, BigInt(sum));
      else totals[key].small[index] = sum;
    });
  }
  totals.timeline.width = stored.timeline.width;
  for (const [index, rounds, sums] of stored.timeline.blocks)
    totals.timeline.blocks.set(index, { rounds, sums: Float64Array.from(sums) });
  return totals;
}
