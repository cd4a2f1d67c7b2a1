import { expect, test } from "vitest";
import { keyOf } from "#src/game/keys.js";
import { Stream } from "#src/game/stream.js";
import { groupsDiffer, skewedEstimate } from "#src/stats/interval.js";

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
