// How often a 95% interval holds the long-run value, for runs of a fixed length and for runs that stop at a precision.
import { randomInt } from "node:crypto";
import { isPrecise, nextPrecisionLook } from "#src/stats/stopping.js";
import type { MakePlayer } from "./bots.ts";
import learner from "./learner.ts";
import type { Cut, Figure } from "./study.ts";
import { type Estimator, ESTIMATORS, openTable, type Result, Run, type TableSettings } from "./table.ts";

const ROUNDS = 30;

/** The shortest run that gets no warning. */
function fixedLength(run: Run): Result[] {
  run.playTo(ROUNDS);
  return ESTIMATORS.map((estimator) => run.result(estimator));
}

/** Each estimator has its own target, in bb100, that stops most runs well after the first look. */
function untilPrecise(targets: Record<Estimator, number>): (run: Run) => Result[] {
  return (run) => {
    const stopped = ESTIMATORS.map((): Result | null => null);
    while (stopped.includes(null)) {
      run.playTo(nextPrecisionLook(run.totals.rounds));
      for (const [index, estimator] of ESTIMATORS.entries()) {
        const results = run.entries.map((entry) => run.result(estimator, entry));
        if (results.every((each) => isPrecise(each, each.nonZero, targets[estimator]))) stopped[index] ??= results[0]!;
      }
    }
    return stopped as Result[];
  };
}

/** It draws from the operating system, so no seed fixes its figures. */
const dice: MakePlayer = () => ({
  act: (view) => (randomInt(5) === 0 ? "raise" : view.lowCards(9) >= Math.min(view.street, 5) - 1 ? "call" : "fold"),
});

const CASES: (TableSettings & { name: string; play: (run: Run) => Result[] })[] = [
  { name: "heads-up", play: fixedLength, bots: ["tight", "loose"] },
  { name: "six-handed", play: fixedLength, bots: ["tight", "loose"], seats: 6, dealsPerMatch: 10 },
  { name: "a bot that learns", play: fixedLength, bots: [learner, "loose"], dealsPerMatch: 50 },
  { name: "own dice, fresh cards", play: fixedLength, bots: [dice, "loose"], dealsPerMatch: 20, fresh: true },
  { name: "--precision", play: untilPrecise({ plain: 4.5, adjusted: 2 }), bots: ["tight", "loose"], dealsPerMatch: 10 },
];

export default async function* coverage({ quick }: Cut): AsyncGenerator<Figure> {
  const seeds = quick ? 200 : 2000;
  // From 200 seeds, a true 95% has a standard error of 1.5 points, so the quick cut allows three times that.
  const [least, most] = quick ? [90.5, 99.5] : [93, 97];
  for (const { name, play, ...settings } of CASES) {
    // CI runs the quick cut, which must not depend on chance.
    if (quick && settings.fresh) continue;
    const table = await openTable(settings);
    const runs: Result[][] = [];
    let won = 0;
    let hands = 0;
    for (let seed = 0; seed < seeds; seed++) {
      const run = new Run(table, `coverage, ${name}, ${seed}`);
      runs.push(play(run));
      won += run.result("plain").mean * run.hands;
      hands += run.hands;
    }
    // The long-run value is the chips really won over all seeds, so a biased adjustment would miss it.
    const truth = won / hands;
    for (const [index, estimator] of ESTIMATORS.entries()) {
      const held = runs.filter(
        (results) => results[index]!.ci95![0] <= truth && truth <= results[index]!.ci95![1],
      ).length;
      const rounds = runs.reduce((sum, results) => sum + results[index]!.rounds, 0) / seeds;
      const note = `${seeds} seeds, ${Math.round(rounds)} rounds on average`;
      yield { name: `${name}, ${estimator}`, value: (100 * held) / seeds, unit: "%", least, most, note };
    }
  }
}
