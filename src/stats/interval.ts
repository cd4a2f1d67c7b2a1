// Means with their intervals, for ordinary, bounded and skewed scores, and tests of their differences.
import betaQuantiles from "@stdlib/math-base-special-kernel-betaincinv";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { FEWEST_TELLING_ROUNDS } from "./stopping.js";

/** Rounds of one length, each with a whole-number score. */
export interface Sample {
  readonly rounds: number;
  /** What each of them weighs: its hands. */
  readonly weight: number;
  readonly sum: bigint;
  readonly squares: bigint;
}

/** Adds a round to the sample of its weight. The last round of a run may be short. */
export function addRound(samples: Sample[], weight: number, score: number): void {
  const at = samples.findIndex((sample) => sample.weight === weight);
  const { rounds = 0, sum = 0n, squares = 0n } = samples[at] ?? {};
  const more = { weight, rounds: rounds + 1, sum: sum + BigInt(score), squares: squares + BigInt(score) ** 2n };
  samples[at < 0 ? samples.length : at] = more;
}

/** A mean and how sure it is. With fewer than two rounds there is no telling, and both are `null`. */
export interface Estimate {
  readonly mean: number;
  readonly stderr: number | null;
  readonly ci95: readonly [number, number] | null;
}

/** How many standard errors an estimate from so many rounds strays by, with this chance, in either direction. */
export function criticalValue(rounds: number, chance = 0.05): number {
  return tQuantile(1 - chance / 2, rounds - 1);
}

/**
 * The mean score for a unit of weight, times `scale`, with Student's t interval over rounds. The squared standard error
 * is `Σh(y-ȳ)² / ((n-1)Σh)`, for a round's weight `h` and mean `y`. The interval misses with this `chance`.
 */
export function estimate(samples: readonly Sample[], scale: number, chance?: number): Estimate {
  const rounds = sumOf(samples.map((sample) => sample.rounds));
  let [weight, sum, common] = [0n, 0n, 1n];
  for (const sample of samples) {
    weight += BigInt(sample.rounds) * BigInt(sample.weight);
    sum += sample.sum;
    if (common % BigInt(sample.weight) !== 0n) common *= BigInt(sample.weight);
  }
  const mean = rounds === 0 ? 0 : (scale * Number(sum)) / Number(weight);
  if (rounds < 2) return { mean, stderr: null, ci95: null };

  // Σh(y-ȳ)² over a common denominator, so that the subtraction is exact and equal rounds give exactly 0.
  let squares = 0n;
  for (const sample of samples) squares += sample.squares * (common / BigInt(sample.weight));
  const spread = Number(squares * weight - sum * sum * common) / Number(common * weight);
  const stderr = scale * Math.sqrt(spread / ((rounds - 1) * Number(weight)));
  const margin = criticalValue(rounds, chance) * stderr;
  return { mean, stderr, ci95: [mean - margin, mean + margin] };
}

/**
 * Which of some differences are significant at 5% over them all, by Holm's method. None is in a run of too few `rounds`.
 * Each standard error rests on `samples` values.
 */
export function holm(differences: readonly Estimate[], rounds: number, samples: number = rounds): boolean[] {
  // With equal degrees of freedom, the order of the p-values is the order of |t|.
  const sizes = differences.map(({ mean, stderr }) => (stderr === null || mean === 0 ? 0 : Math.abs(mean) / stderr));
  const order = sizes.map((_, index) => index).toSorted((a, b) => (sizes[a] === sizes[b] ? 0 : sizes[b]! - sizes[a]!));
  const real = sizes.map(() => false);
  if (rounds < FEWEST_TELLING_ROUNDS || samples < 2) return real;
  for (const [passed, index] of order.entries()) {
    if (sizes[index]! <= criticalValue(samples, 0.05 / (order.length - passed))) break;
    real[index] = true;
  }
  return real;
}

/**
 * An estimate from rounds that each score from `least` to `most`, with an interval that holds near either end and for
 * skewed rounds. Each limit allows for one more round at its own extreme, and is a quantile of the beta distribution
 * with the mean and variance that those rounds have under random weights. For rounds that are simply won or lost, that
 * is the Clopper-Pearson interval.
 */
export function bounded(
  { mean, stderr }: Omit<Estimate, "ci95">,
  rounds: number,
  [least, most]: readonly [number, number],
): Estimate {
  if (stderr === null) return { mean, stderr, ci95: null };
  const range = most - least;
  if (range === 0) return { mean, stderr, ci95: [mean, mean] };
  const squares = (stderr / range) ** 2 * rounds * (rounds - 1);
  /** How far the truth may lie above a share of the range. */
  const reachOf = (share: number): number => {
    // A share that is 1 but for rounding would give the beta distribution no room.
    if (share > 1 - 1e-12) return 0;
    const centre = (rounds * share + 1) / (rounds + 1);
    const variance = (squares + ((1 - share) ** 2 * rounds) / (rounds + 1)) / ((rounds + 1) * (rounds + 2));
    const size = Math.max(rounds + 1, (centre * (1 - centre)) / variance - 1);
    return betaQuantiles(centre * size, (1 - centre) * size, 0.975, 0.025)[0]! - share;
  };
  const low = mean - range * reachOf((most - mean) / range);
  const high = mean + range * reachOf((mean - least) / range);
  return { mean, stderr, ci95: [Math.max(least, low), Math.min(most, high)] };
}

function sumOf(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

/** For each run of `size` values in a row: its length, and the sum of its values' distances from `mean`. */
function groupsOf(values: readonly number[], size: number, mean: number): { length: number; off: number }[] {
  return Array.from({ length: Math.ceil(values.length / size) }, (_, group) => {
    const own = values.slice(group * size, (group + 1) * size);
    return { length: own.length, off: sumOf(own) - own.length * mean };
  });
}

/**
 * The mean of some values, of which each run of `size` is independent of the others. A sample that happens to lack the
 * long tail has both a mean that is off and a spread that is too small, so Student's interval misses on that side.
 * This one undoes that with Hall's cubic transformation of t.
 */
export function skewedEstimate(values: readonly number[], size = 1): Estimate {
  const mean = sumOf(values) / values.length;
  const offs = groupsOf(values, size, mean).map(({ off }) => off);
  const { length } = offs;
  if (length < 2) return { mean, stderr: null, ci95: null };
  const squares = sumOf(offs.map((off) => off * off));
  const stderr = Math.sqrt((squares * length) / (length - 1)) / values.length;
  // The skewness of the mean.
  const skew = squares === 0 ? 0 : sumOf(offs.map((off) => off * off * off)) / (squares * Math.sqrt(squares));
  const limit = (t: number): number => {
    const shifted = t - skew / 6;
    // 3 (root - 1) / skew, in a form that also holds with no skew.
    const root = Math.cbrt(1 + skew * shifted);
    return mean - (stderr * 3 * shifted) / (root * root + root + 1);
  };
  // Where a few values make most of the spread, it is known only as well as from a few: Satterthwaite's rule.
  const unevenness = sumOf(offs.map((off) => off * off * off * off)) / (squares * squares) - 1 / length;
  const t = criticalValue(unevenness > 0 ? Math.min(length, 1 + Math.round(2 / unevenness)) : length);
  return { mean, stderr, ci95: [limit(t), limit(-t)] };
}

/** Whether runs of `size` values differ by more than chance: an analysis of variance, at 1%. */
export function groupsDiffer(values: readonly number[], size: number): boolean {
  const mean = sumOf(values) / values.length;
  const groups = groupsOf(values, size, mean);
  if (groups.length < 2 || groups.length === values.length) return false;
  const between = sumOf(groups.map(({ length, off }) => (off * off) / length));
  const [share] = betaQuantiles((groups.length - 1) / 2, (values.length - groups.length) / 2, 0.99, 0.01);
  return between > share! * sumOf(values.map((value) => (value - mean) ** 2));
}
