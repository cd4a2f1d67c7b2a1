import fc from "fast-check";
import { expect, it } from "vitest";
import { allGroups, countGroups, sampleGroups } from "../../src/experiment/groups.js";
import type { Config } from "../../src/experiment/config.js";
import { loadExperiment } from "../../src/experiment/load.js";
import { tablesOf } from "../../src/experiment/tables.js";
import { callers } from "./project.js";

function tables(entries: number, config: Partial<Config>): number[][] {
  return tablesOf(loadExperiment({ seed: 1, bots: callers(entries), ...config }));
}

const inDigits = (groups: number[][]): string => groups.map((group) => group.join("")).join(" ");

/** The most less the fewest groups that any of these sets of items is in. */
function spread(groups: number[][], sets: number[][]): number {
  const counts = sets.map((set) => groups.filter((group) => set.every((item) => group.includes(item))).length);
  return Math.max(...counts) - Math.min(...counts);
}
const singles = (items: number): number[][] => Array.from({ length: items }, (_, item) => [item]);
const pairs = (items: number): number[][] => singles(items).flatMap(([a]) => singles(a!).map(([b]) => [a!, b!]));

it.each<[string, number, Partial<Config>, string]>([
  ["a table seats every entry", 3, {}, "012"],
  ["a round-robin is heads-up by default", 4, { format: "round-robin" }, "01 02 03 12 13 23"],
  ["a round-robin has every group", 4, { format: "round-robin", seats: 3 }, "012 013 023 123"],
  ["a sample of more tables than there are is all of them", 3, { format: "round-robin", tables: 9 }, "01 02 12"],
  ["a gauntlet has the first entry at every table", 4, { format: "gauntlet", seats: 3 }, "012 013 023"],
  ["a gauntlet repeats too few opponents in turn", 3, { format: "gauntlet", seats: 6 }, "012121"],
  ["a freezeout seats every entry by default", 5, { format: "freezeout" }, "01234"],
  ["a freezeout of smaller tables has every group", 3, { format: "freezeout", seats: 2 }, "01 02 12"],
])("%s", (_, entries, config, expected) => expect(inDigits(tables(entries, config))).toBe(expected));

it("a freezeout of nine entries has nine tables of eight", () => {
  expect(tables(9, { format: "freezeout" }).map((table) => table.length)).toEqual(Array(9).fill(8));
});

it("the smallest sample of a gauntlet meets each opponent once", () => {
  const sample = tables(9, { format: "gauntlet", seats: 3, tables: 4 });
  expect(inDigits([sample.flat().sort((a, b) => a - b)])).toBe("000012345678");
});

it("a sample has different groups, and no item in two more of them than another", () => {
  const shapes = fc.tuple(fc.integer({ min: 1, max: 8 }), fc.integer({ min: 1, max: 5 }), fc.nat(), fc.integer());
  const balanced = ([size, spare, pick, word]: [number, number, number, number]): void => {
    const items = size + spare;
    const count = 1 + (pick % Math.min(16, countGroups(items, size)));
    const groups = sampleGroups(items, size, count, [word, 1, 2, 3]);
    expect(groups).toHaveLength(count);
    expect(new Set(groups.map((group) => group.toSorted((a, b) => a - b).join())).size).toBe(count);
    expect(groups.every((group) => new Set(group).size === size && Math.max(...group) < items)).toBe(true);
    expect(spread(groups, singles(items))).toBeLessThanOrEqual(1);
  };
  fc.assert(fc.property(shapes, balanced), { seed: 3, numRuns: 12 });
});

it.each([
  [7, 3, 7],
  [9, 3, 12],
  [13, 4, 13],
  [7, 3, 28],
])(
  "%i entries at tables of %i meet equally often in %i tables, as a known design has them",
  (entries, seats, count) => {
    expect(spread(tables(entries, { format: "round-robin", seats, tables: count }), pairs(entries))).toBe(0);
  },
);

it.each([3, 4])(
  "pairs meet as evenly in %i tables of three from six entries as in the best of all samples",
  (count) => {
    const squares = (groups: number[][]): number =>
      everyPair.reduce(
        (sum, [a, b]) => sum + groups.filter((group) => group.includes(a!) && group.includes(b!)).length ** 2,
        0,
      );
    const [everyPair, everyTable] = [pairs(6), allGroups(6, 3)];
    const best = Math.min(...allGroups(20, count).map((picks) => squares(picks.map((pick) => everyTable[pick]!))));
    expect(squares(tables(6, { format: "round-robin", seats: 3, tables: count }))).toBe(best);
  },
);

it("pairs meet almost equally often in thousands of tables", () => {
  // Each pair meets 158 times on average. Drawn at random, the counts would lie some 60 apart.
  expect(spread(tables(20, { format: "round-robin", seats: 6, tables: 2000 }), pairs(20))).toBeLessThanOrEqual(3);
});

it("the seed fixes a sample (golden)", () => {
  const sample = (seed: number): string => inDigits(tables(10, { format: "round-robin", seats: 4, tables: 6, seed }));
  expect(sample(42)).toMatchInlineSnapshot(`"0127 0289 1246 1359 3678 4578"`);
  expect(sample(43)).not.toBe(sample(42));
});
