import fc from "fast-check";
import { expect, it } from "vitest";
import type { Config } from "../../src/experiment/config.js";
import { loadExperiment } from "../../src/experiment/load.js";
import type { Terms } from "../../src/match/terms.js";
import { callers, problemsOf, TWO_BOTS } from "./project.js";

function terms(config: Partial<Config>): Terms {
  return loadExperiment({ format: "freezeout", bots: callers(4), ...config }).terms;
}

/** The first levels, each as `hands: ante bringIn smallBet/bigBet`. */
function schedule({ levels }: Terms, count: number): string[] {
  return levels
    .slice(0, count)
    .map(({ hands, rules: r }) => `${hands}: ${r.ante} ${r.bringIn} ${r.smallBet}/${r.bigBet}`);
}

it("is by default 1,000 tournaments from 50 big bets, all to the winner, scored plainly", () => {
  const experiment = loadExperiment({ format: "freezeout", estimator: "adjusted", dealsPerMatch: 5, bots: callers(3) });
  const expected = { estimator: "plain", payouts: [1, 0, 0], rules: { stack: 500 } };
  expect(experiment).toMatchObject({ length: 1000, terms: expected });
  expect(schedule(experiment.terms, 5)).toEqual([
    "20: 1 5 5/10",
    "20: 2 10 10/20",
    "20: 3 15 15/30",
    "20: 4 20 20/40",
    "20: 6 30 30/60",
  ]);
});

it("keeps the stakes that a level leaves out in proportion, and goes on rising after the last", () => {
  const levels = [{ hands: 9, smallBet: 10 }, { hands: 8, ante: 5 }, { hands: 7, bigBet: 60 }, { hands: 6 }];
  const resolved = terms({ rules: { preset: "casino" }, levels });
  expect(schedule(resolved, 5)).toEqual([
    "9: 2 4 10/20",
    "8: 5 4 10/20",
    "7: 15 12 30/60",
    "6: 30 24 60/120",
    "6: 60 48 120/240",
  ]);
  expect(resolved.rules).toMatchObject({ smallBet: 10, stack: 1000 });
});

it("ends on an ante that covers every chip, with stakes that never fall and fit 31 bits", () => {
  const amount = (min: number) => fc.oneof(fc.integer({ min, max: 3 }), fc.integer({ min, max: 125_000_000 }));
  const stacks = fc.oneof(amount(1), fc.constant(250_000_000));
  const ends = (ante: number, smallBet: number, stack: number, seats: number): void => {
    const levels = terms({ rules: { ante, smallBet, stack }, bots: callers(seats) }).levels.map(({ rules }) => rules);
    expect(levels.at(-1)!.ante).toBeGreaterThanOrEqual(stack * seats);
    expect(levels.every((rules) => rules.bringIn <= rules.smallBet)).toBe(true);
    for (const key of ["ante", "smallBet", "bigBet", "bringIn"] as const) {
      const amounts = levels.map((rules) => rules[key]);
      expect(amounts.every((chips, at) => chips === (chips | 0) && chips >= (amounts[at - 1] ?? 0))).toBe(true);
    }
  };
  fc.assert(fc.property(amount(0), amount(1), stacks, fc.integer({ min: 2, max: 8 }), ends), { seed: 5, numRuns: 60 });
});

it.each([[["50%", "30 %", "20%"]], [[5, 3, 2]], [[0.5, 0.3, 0.2, 0]], [["5,000", "3k", 2000]]])(
  "turns the payouts %j into a share for each place",
  (payouts) => expect(terms({ payouts }).payouts).toEqual([0.5, 0.3, 0.2, 0]),
);

it.each([
  ["hands: 5", /Use tournaments/],
  ["start: [A]", /does not apply to a freezeout/],
  ["rules: { stack: deep }", /nobody can bust/],
  ["rules: { smallBet: 100M }", /stack must be/],
  ["rules: { cap: none, stack: [400k, 700k] }", /at most 100,000 bets/],
  ["levels: [{ ante: 2 }]", /"hands" is missing/],
  ["levels: [{ hands: 5, bringIn: 9 }, { hands: 5 }]", /^e.yaml:2:22: bringIn is 9, above smallBet/],
  ["payouts: [3, 2, 1]", /3 places, and a table has 2 seats/],
  ["payouts: [0]", /some place a prize/],
  ["payouts: [-1]", /an amount or a percentage/],
  ["payouts: [60%, 40]", /mixes percentages and amounts/],
  ["payouts: [1.000, 500]", /ambiguous/],
])("refuses %j", (yaml, message) => {
  expect(problemsOf(`format: freezeout\n${yaml}\n${TWO_BOTS}`)).toEqual([expect.stringMatching(message)]);
});
