import { describe, expect, test } from "vitest";
import { cardOf } from "../../src/game/cards.js";
import { Deal } from "../../src/game/dealer.js";
import { describeLow, lowAt, lowOf } from "../../src/game/low.js";
import { inOrder, plainScore, rankSets } from "./plain-low.js";

const cardsOf = (ranks: number[]) => ranks.map((rank, at) => cardOf(rank, at - ranks.indexOf(rank)));
const SETS = [0, 1, 2, 3, 4, 5, 6, 7].map((size) => rankSets(size));

describe("the evaluator", () => {
  test.each([[[1]], [[2]], [[3]], [[4]], [[5, 6, 7]]])("orders all hands of %j ranks as brute force does", (sizes) => {
    const hands = sizes
      .flatMap((size) => SETS[size])
      .map((ranks) => ({ ranks, score: plainScore(ranks), low: +lowOf(cardsOf(ranks)) }));
    hands.sort((a, b) => a.score - b.score);
    const misplaced = hands
      .slice(1)
      .filter(({ score, low }, at) => Math.sign(score - hands[at].score) !== Math.sign(low - hands[at].low));
    expect(misplaced).toEqual([]);
  });

  test("gives the same values along the dealer's quick path, for hands and for boards", () => {
    const deal = new Deal();
    const wrong = SETS.slice(1)
      .flat()
      .filter((ranks, turn) => {
        // The cards arrive in another order each time.
        const sorted = cardsOf(ranks);
        const cards = sorted.map((_, at) => sorted[(at + turn) % sorted.length]);
        cards.forEach((card, at) => deal.replace(0, at, card));
        if (deal.value(0, cards.length) !== +lowOf(sorted)) return true;
        if (cards.length > 4) return false;
        cards.forEach((card, at) => deal.replace(1, 2 + at, card));
        return deal.boardValue(1, cards.length) !== +lowOf(sorted);
      });
    expect(wrong).toEqual([]);
  });

  test("finds 6,175 values among five cards, and 5,083 among seven", () => {
    expect([5, 7].map((size) => new Set(SETS[size].map((ranks) => lowOf(cardsOf(ranks)))).size)).toEqual([
      6_175, 5_083,
    ]);
  });

  test("sorts the 133,784,560 seven-card hands as the rules count them", () => {
    const byLow = new Map<number, number>();
    for (const ranks of SETS[7]) {
      const suits = [...new Set(ranks)].map(
        (rank) => [1, 4, 6, 4, 1][ranks.lastIndexOf(rank) - ranks.indexOf(rank) + 1],
      );
      const low = +lowOf(cardsOf(ranks));
      byLow.set(low, (byLow.get(low) ?? 0) + suits.reduce((product, ways) => product * ways));
    }
    const counts = {};
    for (const [low, hands] of byLow) {
      const ranks = describeLow(lowAt(low)).split("-");
      const name = [ranks[0], "one pair", "two pair", "full house"][5 - new Set(ranks).size];
      counts[name] = (counts[name] ?? 0) + hands;
    }
    expect(counts).toEqual({
      5: 781_824,
      6: 3_151_360,
      7: 7_426_560,
      8: 13_171_200,
      9: 19_174_400,
      T: 23_675_904,
      J: 24_837_120,
      Q: 21_457_920,
      K: 13_939_200,
      "one pair": 5_948_800,
      "two pair": 219_648,
      "full house": 624,
    });
  });

  test.each([
    ["5s4s3s2sAs", "6432A"],
    ["75432", "8542A"],
    ["KQJT9", "AA234"],
    ["AAKQJ", "2243A"],
    ["3322K", "44AA2"],
    ["KKQQJ", "AAA23"],
    ["KKKQJ", "AAA22"],
    ["KKKQQ", "AAAA2"],
    ["KQ", "AA"],
  ])("puts %s below %s", (better, worse) => {
    expect(+lowOf(better)).toBeLessThan(+lowOf(worse));
  });

  test("refuses more than seven cards", () => {
    expect(() => lowOf("A2345678")).toThrow(/at most 7/);
  });
});

describe("describeLow", () => {
  test.each([
    ["2 3 4 5 7 K K", "7-5-4-3-2"],
    ["J Q K A A K Q", "A-A-K-Q-J"],
    ["2 2 3 3 K K K", "3-3-2-2-K"],
    ["9 9 9 9 2 2 2", "2-2-2-9-9"],
    ["10 a", "T-A"],
  ])("names the best five of %s as %s", (cards, words) => {
    expect(describeLow(lowOf(cards))).toBe(words);
  });

  test("lists every hand of up to five cards by group and then from the top", () => {
    const words = (ranks: number[]) =>
      inOrder(ranks)
        .map((rank) => "A23456789TJQK"[rank - 1])
        .join("-");
    expect(
      SETS.slice(1, 6)
        .flat()
        .filter((ranks) => describeLow(lowOf(cardsOf(ranks))) !== words(ranks)),
    ).toEqual([]);
  });
});
