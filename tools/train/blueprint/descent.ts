// The weights as they learn: Adam's steps, and the running mean of the weights, which is what is shipped.
import { Layer, WEIGHT_COUNT, Width } from "../../../bots/lib/blueprint/network.ts";
import { fractionOf, type Key, keyedWord } from "../../../src/game/stream.ts";
import type { Memory } from "../recipe.ts";

/** A batch is cut into this many parts, each with its own sums, which are added in order whoever made them. */
export const PARTS = 8;

/** How much of a running mean the newest batch makes up. */
const SLOPE_SHARE = 0.1;
const SQUARE_SHARE = 0.002;
/** In the mean of the weights, those after batch `t` count as about `t` to this power. */
const RECENCY = 4;
/** Keeps a weight that has never had a slope from a division by zero. */
const LEAST_SPREAD = 1e-3;

/** The four rows that follow `ledger` are its quarters. */
export interface Learner extends Memory {
  readonly weights: Float32Array;
  /** Running means: of each weight's slope, of the square of that, and of the weight. */
  readonly slopes: Float32Array;
  readonly squares: Float32Array;
  readonly means: Float32Array;
  /** By part: the slopes that its deals have added up. */
  readonly sums: readonly Float64Array[];
}

export function makeLearner(): Learner {
  const ledger = new Float32Array(new SharedArrayBuffer(4 * 4 * WEIGHT_COUNT));
  const row = (index: number): Float32Array => ledger.subarray(index * WEIGHT_COUNT, (index + 1) * WEIGHT_COUNT);
  const sums = Array.from({ length: PARTS }, () => new Float64Array(new SharedArrayBuffer(8 * WEIGHT_COUNT)));
  return { ledger, weights: row(0), slopes: row(1), squares: row(2), means: row(3), sums };
}

/** Gives some weights their first values. The last layer's are small, so that every action starts about as likely. */
export function scatter({ weights }: Learner, key: Key, from: number, to: number): void {
  for (let at = from; at < to; at++) {
    const place = at % Layer.End;
    const most = place < Layer.Second ? 0.4 : place < Layer.Last ? Math.sqrt(6 / Width.First) : 0.05;
    weights[at] = most * (2 * fractionOf(keyedWord(key, at, -3)) - 1);
  }
}

/** Moves some weights by up to about `rate` along the slopes of a batch, and clears their sums. */
export function step(learner: Learner, batch: number, rate: number, from: number, to: number): void {
  const { weights, slopes, squares, means } = learner;
  const [total, ...others] = learner.sums as [Float64Array, ...Float64Array[]];
  // Until a running mean has enough batches, it is the plain mean of them all.
  const slopeShare = Math.max(SLOPE_SHARE, 1 / batch);
  const squareShare = Math.max(SQUARE_SHARE, 1 / batch);
  const meanShare = (RECENCY + 1) / (RECENCY + batch);
  for (const sums of others) for (let at = from; at < to; at++) total[at]! += sums[at]!;
  for (let at = from; at < to; at++) {
    const slope = total[at]!;
    slopes[at]! += slopeShare * (slope - slopes[at]!);
    squares[at]! += squareShare * (slope * slope - squares[at]!);
    weights[at]! += (rate * slopes[at]!) / (Math.sqrt(squares[at]!) + LEAST_SPREAD);
    means[at]! += meanShare * (weights[at]! - means[at]!);
  }
  for (const sums of learner.sums) sums.fill(0, from, to);
}
