import { describe, expect, test } from "vitest";
import { Race } from "../../src/stats/race.js";
import { nextVerdictLook, Sequence, verdictOf } from "../../src/stats/stopping.js";

const NOT_WORSE = { expect: "not-worse", margin: 1 } as const;

function sequenceOf(differences) {
  const sequence = new Sequence(2, 16.1);
  for (const difference of differences) sequence.add(difference, 200);
  return sequence;
}

describe("the sequential interval", () => {
  test("is 100 (S ± sqrt((V+ρ) ln((V+ρ) / (0.05² ρ)))) / hands", () => {
    const xs = Array.from({ length: 40 }, (_, round) => ((round * 37) % 101) - 45);
    const sum = xs.reduce((a, b) => a + b);
    const v = (40 / 39) * xs.reduce((total, x) => total + (x - sum / 40) ** 2, 0);
    const rho = (4 * 2 * 16.1) ** 2;
    const reach = Math.sqrt((v + rho) * Math.log((v + rho) / (0.05 ** 2 * rho)));
    const [low, high] = sequenceOf(xs).interval!;
    expect(low).toBeCloseTo((100 * (sum - reach)) / 8000, 10);
    expect(high).toBeCloseTo((100 * (sum + reach)) / 8000, 10);
  });

  test("does not exist before the 30th round", () => {
    expect(sequenceOf(Array(29).fill(-1000)).interval).toBeNull();
    expect(verdictOf(sequenceOf(Array(30).fill(-1000)).interval, NOT_WORSE)).toBe("fail");
  });

  test("is looked at after 30 rounds, and then every 5% more", () => {
    expect([0, 29, 30, 31, 40, 42].map(nextVerdictLook)).toEqual([30, 30, 32, 32, 42, 45]);
  });

  test("asks two versions that have not differed yet for 128.8 sqrt(ln 400) / 0.01 hands", () => {
    const sequence = sequenceOf(Array(30).fill(0));
    expect(verdictOf(sequence.interval, NOT_WORSE)).toBe("undecided");
    expect(sequence.handsNeeded(NOT_WORSE)).toBe(200 * nextVerdictLook(Math.floor(31_527 / 200)));
    expect(sequence.handsNeeded({ expect: "not-worse", margin: 0 })).toBeNull();
  });

  test.each([
    [[-0.9, 3], "pass", "undecided"],
    [[-0.9, -0.1], "pass", "fail"],
    [[-1, -0.1], "fail", "fail"],
    [[-1.1, 0], "undecided", "fail"],
    [[0.1, 0.5], "pass", "pass"],
    [[0, 1], "pass", "undecided"],
  ] as const)("%j is %s, and %s where a gain is expected", (interval, usual, better) => {
    expect(verdictOf(interval, NOT_WORSE)).toBe(usual);
    expect(verdictOf(interval, { expect: "better", margin: 1 })).toBe(better);
  });
});

describe("a race", () => {
  test("drops a runner that is always behind, and keeps one that is level, unlucky or seldom different", () => {
    const race = new Race(5, 100);
    for (let round = 0; round < race.nextLook(0); round++) {
      const luck = 1000 * (round % 7);
      const gaps = [-2 - (round % 2), 0, 0, round % 2 ? 50 : -52, round < 9 ? -5 : 0];
      for (const [runner, gap] of gaps.entries()) race.add(runner, luck + gap);
    }
    race.drop();
    expect(race.live).toEqual([1, 2, 3, 4]);
    expect(race.leader()).toBe(1);
  });

  test("that is long sums its rounds in blocks, and is looked at between them", () => {
    const race = new Race(2, 10_000);
    expect([0, 200, 9000].map((round) => race.nextLook(round))).toEqual([200, 300, 10_000]);
    for (let round = 0; round < 300; round++) race.add(0, 2);
    for (let round = 0; round < 200; round++) race.add(1, 1);
    expect([race.total(0), race.total(0, 1), race.total(1)]).toEqual([600, 400, 200]);
  });
});
