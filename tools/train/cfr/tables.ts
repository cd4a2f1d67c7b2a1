// The solver's memory. It is shared between threads, and all zeros is the start: every action equally likely.
// A cell is a row's fold, at `2 * row`, or its raise, after that.
import { DOUBLING, MOST_SCORE } from "../../../bots/lib/cfr/tables.ts";

/** Regrets are tallied in whole parts of a chip, so that tallies add up the same in any order. */
export const GRAINS = 1024;
/** The strategy in play has scores in this many parts of the file's, so that a row fits one word. */
export const FINE = 16;

/** How far a cell's first steps go. */
const RATE = 0.8 * DOUBLING;
/** A cell whose regrets are small beside this many chips moves less than that, so that a few deals cannot sway it. */
const CAUTION = 30;

/** A cell's numbers in the ledger. After the last cell comes the number of batches done. */
export const enum Ledger {
  Score,
  /** The squares of its regrets, each times its batch's number. */
  Squares,
  /** Its steps, each times the weight of the batches before it: what the score is ahead of its average by. */
  Lag,
  Size,
}

export interface Tables {
  /** All that has been learned. */
  readonly ledger: Float32Array;
  /** By row, the fold's score times 2^16 plus the raise's. It follows from the ledger, and holds still in a batch. */
  readonly current: Int32Array;
  /** By cell, the regrets that each thread has seen in this batch. */
  readonly tallies: readonly Int32Array[];
}

export function makeTables(rows: number, threads: number): Tables {
  const words = (count: number): SharedArrayBuffer => new SharedArrayBuffer(4 * count);
  return {
    ledger: new Float32Array(words(2 * rows * Ledger.Size + 1)),
    current: new Int32Array(words(rows)),
    tallies: Array.from({ length: threads }, () => new Int32Array(words(2 * rows))),
  };
}

/** The weight in the average of the first `batches` batches together. Later ones know better. */
function weightOf(batches: number): number {
  return batches * batches * batches;
}

/** Steps each score along its regret in batch number `batch` (from 1), for the rows from `from` up to `to`. */
export function settle(tables: Tables, batch: number, from: number, to: number): void {
  const { ledger, tallies } = tables;
  const tally = tallies[0]!;
  for (const other of tallies.slice(1)) {
    for (let cell = 2 * from; cell < 2 * to; cell++) tally[cell]! += other[cell]!;
    other.fill(0, 2 * from, 2 * to);
  }
  const before = weightOf(batch - 1);
  const perBatch = 1 / batch;
  for (let cell = 2 * from; cell < 2 * to; cell++) {
    if (tally[cell] === 0) continue;
    const regret = tally[cell]! / GRAINS;
    tally[cell] = 0;
    const at = Ledger.Size * cell;
    const squares = (ledger[at + Ledger.Squares]! += batch * regret * regret);
    const old = ledger[at + Ledger.Score]!;
    const step = (RATE * regret) / Math.sqrt(squares * perBatch + CAUTION * CAUTION);
    const score = Math.fround(Math.max(-MOST_SCORE, Math.min(old + step, MOST_SCORE)));
    ledger[at + Ledger.Score] = score;
    ledger[at + Ledger.Lag]! += before * (score - old);
    publish(tables, cell >> 1);
  }
  if (from === 0) ledger[ledger.length - 1] = batch;
}

/** Puts a row's scores into play. */
export function publish({ ledger, current }: Tables, row: number): void {
  const at = 2 * Ledger.Size * row + Ledger.Score;
  current[row] = ((FINE * ledger[at]!) << 16) + ((FINE * ledger[at + Ledger.Size]!) | 0);
}

/** By cell, the average of its score over the batches, which has less noise than the last. */
export function averageScores(ledger: Float32Array): Int8Array {
  const weight = weightOf(ledger.at(-1)!) || 1;
  return Int8Array.from({ length: (ledger.length - 1) / Ledger.Size }, (_, cell) => {
    const at = Ledger.Size * cell;
    return Math.round(ledger[at + Ledger.Score]! - ledger[at + Ledger.Lag]! / weight);
  });
}
