// What a grade saves, what it costs, and whether its intervals hold. Grading is slow, so each bot has one pool of real
// graded hands, and the trials of coverage draw from that.
import { DEFAULT_EFFORT } from "#src/commands/grade/grader.js";
import { STRATA } from "#src/commands/grade/strata.js";
import { winningsOf } from "#src/commands/grade/totals.js";
import { keyOf } from "#src/game/keys.js";
import { Stream } from "#src/game/stream.js";
import type { GradedHand } from "#src/standings/grade.js";
import { biasOf, gradePool, longRun } from "./graded.ts";
import type { Cut, Figure } from "./study.ts";

const BOTS = ["tight", "loose", "equity"];
const MATCH = 100;
const BIG_BET = 10;

/** The pool as a whole population: its surprises have a mean of exactly zero, as those of all hands do. */
function centred(pool: readonly GradedHand[]): GradedHand[] {
  const means = new Float64Array(STRATA);
  for (const { surprises } of pool)
    for (const [stratum, surprise] of surprises) means[stratum]! += surprise / pool.length;
  const strata = [...means.keys()].filter((stratum) => means[stratum] !== 0);
  return pool.map((hand) => {
    const own = new Map(hand.surprises);
    return { ...hand, surprises: strata.map((stratum) => [stratum, (own.get(stratum) ?? 0) - means[stratum]!]) };
  });
}

/** The percentage of grades of so many hands, drawn from a pool, whose interval holds the pool's own mean. */
function coverageOf(pool: readonly GradedHand[], hands: number, trials: number): number {
  const cost = pool.flatMap(({ decisions }) => decisions).reduce((sum, decision) => sum + decision.cost, 0);
  const truth = (-100 * cost) / pool.length / BIG_BET;
  const stream = new Stream().seed(keyOf("resampled", "grade"), hands, 0);
  let held = 0;
  for (let trial = 0; trial < trials; trial++) {
    const drawn = Array.from({ length: hands }, () => pool[Math.floor(stream.fraction() * pool.length)]!);
    const [low, high] = winningsOf(drawn, MATCH, BIG_BET).ci95!;
    held += +(low <= truth && truth <= high);
  }
  return (100 * held) / trials;
}

export default async function* grade({ quick }: Cut): AsyncGenerator<Figure> {
  const [count, trials, long] = quick ? [300, 200, 2e4] : [3000, 1000, 2e5];
  let product = 1;
  for (const bot of BOTS) {
    const pairing = { bot, against: "cfr" };
    const { hands, grade: graded, msPerHand } = await gradePool(pairing, "held out again", count, DEFAULT_EFFORT);
    yield biasOf(bot, graded, await longRun(pairing, long));
    // The spread of single hands, since that of 30 matches is itself too rough to divide by.
    const variance = count * winningsOf(hands, 1, BIG_BET).stderr! ** 2;
    const saved = (await longRun(pairing, long / 5, false)).variance / variance;
    product *= saved;
    const note = `${msPerHand.toFixed(0)} ms of CPU a hand`;
    yield { name: `hands saved: ${bot}`, value: saved, unit: " times", least: 20, note };
    if (!quick) yield { name: `CPU for a hand: ${bot}`, value: msPerHand, unit: " ms", most: 50, note: "" };
    const pool = centred(hands);
    for (const size of quick ? [300] : [300, 3000]) {
      const [least, most] = quick ? [90, 99] : [93, 97];
      const value = coverageOf(pool, size, trials);
      yield { name: `coverage: ${bot}, ${size} hands`, value, unit: "%", least, most, note: `${trials} trials` };
    }
  }
  const value = product ** (1 / BOTS.length);
  yield { name: "hands saved: geometric mean", value, unit: " times", least: quick ? 30 : 40, note: "" };
}
