import { expect, test } from "vitest";
import { keyOf } from "#src/game/keys.js";
import { Stream } from "#src/game/stream.js";
import { bounded, groupsDiffer, skewedEstimate } from "#src/stats/interval.js";

/** The interval of `rounds` rounds, of which `hits` score `hit` and the rest score `usual`. */
function intervalOf(rounds, hits, usual, hit, range) {
  const share = hits / rounds;
  const stderr = Math.abs(hit - usual) * Math.sqrt((share * (1 - share)) / (rounds - 1));
  return bounded({ mean: usual + share * (hit - usual), stderr }, rounds, range).ci95;
}

/** The chance of each number of hits. */
function binomial(rounds, chance) {
  const chances = [(1 - chance) ** rounds];
  for (let hits = 1; hits <= rounds; hits++)
    chances.push((chances.at(-1) * (rounds - hits + 1) * chance) / (hits * (1 - chance)));
  return chances;
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

test("for rounds that are won or lost, each limit leaves 2.5% in the binomial's tail", () => {
  const [low, high] = intervalOf(100, 3, 0, 1, [0, 1]);
  expect(sum(binomial(100, low).slice(3))).toBeCloseTo(0.025, 9);
  expect(sum(binomial(100, high).slice(0, 4))).toBeCloseTo(0.025, 9);
});

test.each([
  ["wins one rotation of three", 0, 1 / 3, [0, 1]],
  ["loses one", 1, 2 / 3, [0, 1]],
  ["leaves second place for first", 2, 1, [1, 6]],
  ["loses its usual prize", 0.3, 0, [0, 0.5]],
])("it covers the truth at least 95 times in 100 for a bot that seldom %s", (_, usual, hit, range) => {
  const intervals = Array.from({ length: 101 }, (_, hits) => intervalOf(100, hits, usual, hit, range));
  for (const chance of [0.0005, 0.005, 0.01, 0.02, 0.04, 0.1]) {
    const truth = usual + chance * (hit - usual);
    const held = binomial(100, chance).filter((_, hits) => intervals[hits][0] <= truth && truth <= intervals[hits][1]);
    expect(sum(held)).toBeGreaterThan(0.95);
  }
});

test("with many rounds it is the usual interval", () => {
  const [low, high] = bounded({ mean: 0.3, stderr: 1e-4 }, 1e6, [0, 1]).ci95;
  expect((high - low) / 2e-4).toBeCloseTo(1.96, 1);
});

test("a bot that comes first, or last, every time has an interval, however its mean is rounded", () => {
  for (let rounds = 2; rounds < 40; rounds++) {
    for (const mean of [1, 1 + 2 ** -52, 3 - 2 ** -51, 3, 1 + 1 / rounds / 3]) {
      const [low, high] = bounded({ mean, stderr: Math.min(mean - 1, 3 - mean) }, rounds, [1, 3]).ci95;
      expect([low <= mean, high >= mean, high > low]).toEqual([true, true, true]);
    }
  }
});

test("with no skew, the interval is Student's", () => {
  const { ci95 } = skewedEstimate([1, 2, 3, 4, 5]);
  expect(ci95[0]).toBeCloseTo(3 - 2.7764 * Math.sqrt(0.5), 3);
  expect(ci95[1]).toBeCloseTo(3 + 2.7764 * Math.sqrt(0.5), 3);
});

test("rare large values are missed about as often on either side", () => {
  const stream = new Stream().seed(keyOf("skew", "test"), 0, 0);
  const draw = () => (stream.fraction() < 0.2 ? -5 * Math.log(1 - stream.fraction()) : 0);
  const intervals = Array.from({ length: 3000 }, () => skewedEstimate(Array.from({ length: 200 }, draw)).ci95);
  for (const misses of [intervals.filter(([low]) => low > 1), intervals.filter(([, high]) => high < 1)])
    expect(Math.abs(misses.length / 3000 - 0.025)).toBeLessThan(0.012);
});

test("groups differ if their means do, by more than their values", () => {
  expect(groupsDiffer([1, 2, 3, 2, 11, 12, 13, 12], 4)).toBe(true);
  expect(groupsDiffer([1, 12, 3, 12, 11, 2, 13, 2], 4)).toBe(false);
});
