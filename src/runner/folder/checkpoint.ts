// A ledger on the disk. The checkpoint before the last is kept too, in case the last is damaged.
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../hosts/packed.js";
import { addBig, type ExactSums, sumAt } from "../../stats/exact-sums.js";
import { makeTotals, type Totals } from "../../stats/totals.js";
import type { Job } from "../job.js";
import type { Ledger } from "../ledger.js";
import { shapeOf } from "../shape.js";
import { removeFile, writeWhole } from "./files.js";
import { DamagedError, readStored } from "./stored-json.js";

const FORMAT = "razz-checkpoint/1";
export const LATEST = "checkpoint.json";
const PREVIOUS = "checkpoint.previous.json";

const LISTS = ["hands", "digests", "counts", "extremes", "nonZero"] as const;
const SUMS = ["sums", "tableProducts", "entryProducts"] as const;

/** A sum too large for a double is written as text. */
type StoredTotals = Record<(typeof LISTS)[number], number[]> &
  Record<(typeof SUMS)[number], (number | string)[]> & {
    rounds: number;
    timeline: { width: number; blocks: [index: number, rounds: number, sums: number[]][] };
  };

type StoredLedger = Omit<Ledger, "totals" | "short"> & {
  /** The hash of the experiment that it belongs to. */
  experiment: string;
  totals: StoredTotals;
  short: { deals: number; totals: StoredTotals } | null;
};

export function writeCheckpoint(folder: string, experiment: string, ledger: Ledger): void {
  const { totals, short } = ledger;
  const stored: StoredLedger = {
    experiment,
    ...ledger,
    totals: store(totals),
    short: short && { deals: short.deals, totals: store(short.totals) },
  };
  const body = JSON.stringify(stored);
  const latest = join(folder, LATEST);
  writeWhole(latest, `{"format":"${FORMAT}","sha256":"${sha256(body)}","ledger":${body}}\n`, () => {
    if (existsSync(latest)) renameSync(latest, join(folder, PREVIOUS));
  });
}

/** The latest checkpoint that is whole and of this experiment, if there is one. `onDamage` hears of those that are not. */
export function readCheckpoint(
  folder: string,
  experiment: string,
  job: Job,
  onDamage: (problem: string) => void,
): Ledger | null {
  for (const path of [join(folder, LATEST), join(folder, PREVIOUS)]) {
    try {
      const file = readStored<{ sha256: unknown; ledger: StoredLedger }>(path, FORMAT);
      if (file === null) continue;
      if (file.sha256 !== sha256(JSON.stringify(file.ledger ?? "")))
        throw new DamagedError(`${path} is damaged: its hash is wrong`);
      const { experiment: owner, totals, short, ...rest } = file.ledger;
      if (owner !== experiment) throw new DamagedError(`${path} is of another experiment`);
      return {
        ...rest,
        totals: restore(job, totals),
        short: short && { deals: short.deals, totals: restore(job, short.totals) },
      };
    } catch (error) {
      if (!(error instanceof DamagedError)) throw error;
      onDamage(error.message);
    }
  }
  return null;
}

export function removeCheckpoints(folder: string): void {
  for (const name of [PREVIOUS, LATEST]) removeFile(join(folder, name));
}

function store(totals: Totals): StoredTotals {
  const sumsOf = (sums: ExactSums): (number | string)[] =>
    Array.from(sums.small, (small, index) => (sums.big.has(index) ? String(sumAt(sums, index)) : small));
  const { width, blocks } = totals.timeline;
  return {
    rounds: totals.rounds,
    ...Object.fromEntries([
      ...LISTS.map((key) => [key, Array.from(totals[key])]),
      ...SUMS.map((key) => [key, sumsOf(totals[key])]),
    ]),
    timeline: { width, blocks: Array.from(blocks, ([index, { rounds, sums }]) => [index, rounds, Array.from(sums)]) },
  } as StoredTotals;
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
