import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { noteExtreme } from "../../src/stats/style.js";
import { addProduct, addRounds, addTotals, blocksOf, makeSums, makeTotals, sumAt } from "../../src/stats/totals.js";
import { headsUpOf } from "../../src/stats/head-to-head.js";
import { criticalValue, estimate, holm } from "../../src/stats/interval.js";
import { measureOf, subjectsAt } from "../../src/stats/scores.js";

const TABLES = [
  [0, 1],
  [0, 2],
  [1, 2],
];
const SHAPE = { tables: 3, seats: 2, entries: 3, grains: [1] };

/** Each round is what the first entry at each table won from the second. */
function totalsOf(rounds, first = 0) {
  const totals = makeTotals(SHAPE);
  addRounds(totals, TABLES, first, Float64Array.from(rounds.flat().flatMap((won) => [won, -won])));
  return totals;
}

/** The textbook formula, for rounds of `h` hands with a mean of `y` each. */
function plainEstimate(rounds) {
  const hands = rounds.reduce((sum, { h }) => sum + h, 0);
  const mean = rounds.reduce((sum, { h, y }) => sum + h * y, 0) / hands;
  const spread = rounds.reduce((sum, { h, y }) => sum + h * (y - mean) ** 2, 0);
  return {
    mean: expect.closeTo(mean, 8),
    stderr: expect.closeTo(Math.sqrt(spread / ((rounds.length - 1) * hands)), 8),
  };
}

const roundsOf = (most, minLength, maxLength) =>
  fc.array(fc.array(fc.integer({ min: -most, max: most }), { minLength: 3, maxLength: 3 }), {
    minLength,
    maxLength,
    size: "max",
  });

describe("totals", () => {
  test("add up to the same in any order, however the rounds are cut", () => {
    const exactly = (totals) => ({
      rounds: totals.rounds,
      sums: [totals.sums, totals.tableProducts, totals.entryProducts].map((sums) =>
        Array.from(sums.small, (_, index) => sumAt(sums, index)),
      ),
      nonZero: totals.nonZero,
      timeline: [totals.timeline.width, blocksOf(totals.timeline)],
    });
    const property = fc.property(
      roundsOf(2 ** 31 - 1, 3, 300),
      fc.nat(),
      fc.nat(),
      fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
      (rounds, a, b, order) => {
        const cuts = [0, a % rounds.length, b % rounds.length, rounds.length].toSorted((x, y) => x - y);
        const joined = makeTotals(SHAPE);
        for (const piece of order) addTotals(joined, totalsOf(rounds.slice(cuts[piece], cuts[piece + 1]), cuts[piece]));
        expect(exactly(joined)).toEqual(exactly(totalsOf(rounds)));
        expect(joined.timeline.blocks.size).toBeLessThanOrEqual(64);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("stay exact past 2^53", () => {
    const sums = makeSums(1);
    for (let i = 0; i < 5; i++) addProduct(sums, 0, 2 ** 50 + 1, 3);
    addProduct(sums, 0, 2 ** 40 + 1, 2 ** 40 + 1);
    expect(sumAt(sums, 0)).toBe(15n * (2n ** 50n + 1n) + (2n ** 40n + 1n) ** 2n);
  });

  test("keep the three most extreme hands, and the earlier of equal ones, in any order", () => {
    const hands = [
      [5, 0, 1],
      [9, 3, 0],
      [7, 2, 4],
      [7, 2, 1],
      [7, 5, 0],
      [-20, 0, 0],
    ];
    const property = fc.property(fc.shuffledSubarray(hands, { minLength: 6 }), (order) => {
      const list = new Float64Array(9);
      for (const [chips, round, place] of order) noteExtreme(list, 0, chips, round, place);
      expect([...list]).toEqual([7, 2, 4, 7, 2, 1, 9, 3, 0]);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});

describe("intervals", () => {
  const [first, second] = subjectsAt(TABLES, [0, 1, 2]);

  test("are over rounds, with a short last one weighed by its hands, for an entry and for a difference", () => {
    const property = fc.property(roundsOf(500, 2, 60), roundsOf(500, 1, 1), (full, short) => {
      const parts = [
        { totals: totalsOf(full), plays: 200 },
        { totals: totalsOf(short, full.length), plays: 30 },
      ];
      const plain = (chipsOf, tables) =>
        plainEstimate(
          [...full, ...short].map((round, index) => {
            const h = index < full.length ? 200 : 30;
            return { h, y: (10 * chipsOf(round)) / (tables * h) };
          }),
        );
      // With fewer than 64 rounds, each is a block of its own.
      for (const basis of ["entries", "blocks"]) {
        expect(measureOf(parts, basis, 0, 10, first)).toMatchObject(plain(([a, b]) => a + b, 2));
        expect(measureOf(parts, basis, 0, 10, first, second)).toMatchObject(plain(([a, b, c]) => a + b - (c - a), 2));
      }
      expect(measureOf(parts, "table", 0, 10, subjectsAt(TABLES, [2])[1])).toMatchObject(plain(([, , c]) => -c, 1));
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("use Student's t, as printed tables have it", () => {
    expect([2, 11, 31, 1e9].map((rounds) => criticalValue(rounds).toFixed(3))).toEqual([
      "12.706",
      "2.228",
      "2.042",
      "1.960",
    ]);
    // Scores of 1 and 3: a mean of 2, and a standard error of 1.
    expect(estimate([{ rounds: 2, weight: 1, sum: 4n, squares: 10n }], 1).ci95).toEqual([
      expect.closeTo(-10.706, 2),
      expect.closeTo(14.706, 2),
    ]);
  });

  test("are null with one round", () => {
    expect(estimate([{ rounds: 1, weight: 4, sum: 6n, squares: 36n }], 1)).toEqual({
      mean: 1.5,
      stderr: null,
      ci95: null,
    });
  });

  test("Holm's method tests the largest difference hardest, and stops at the first that fails", () => {
    // Over three tests, the thresholds are 2.39, 2.24 and 1.96.
    const real = (...sizes) =>
      holm(
        sizes.map((mean) => ({ mean, stderr: 1, ci95: null })),
        1e6,
      );
    expect(real(2, -2.3, 2.5)).toEqual([true, true, true]);
    expect(real(2, 2.2, 2.5)).toEqual([false, false, true]);
    expect(real(2.3, 2.3, 2.3)).toEqual([false, false, false]);
  });
});

describe("heads-up", () => {
  const duels = (leads) =>
    Object.entries(leads).map(([pair, mean]) => ({
      first: pair[0],
      second: pair[1],
      lead: { mean, stderr: 1, ci95: null },
    }));

  test("points out a cycle, but not one that hangs on an uncertain result", () => {
    expect(headsUpOf(["a", "b", "c"], duels({ ab: 9, bc: 8, ac: -7 }), 100).cycles).toEqual([["a", "b", "c"]]);
    expect(headsUpOf(["a", "b", "c"], duels({ ab: 9, bc: 8, ac: -1 }), 100).cycles).toEqual([]);
  });

  test("points out a winner that only farms the weakest", () => {
    expect(headsUpOf(["a", "b", "c"], duels({ ab: -5, ac: 90, bc: 10 }), 100).farming).toEqual({
      winner: "a",
      weakest: "c",
      otherwise: "b",
    });
    expect(headsUpOf(["a", "b", "c"], duels({ ab: 5, ac: 90, bc: 10 }), 100).farming).toBeNull();
  });
});
