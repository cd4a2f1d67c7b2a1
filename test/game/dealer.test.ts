import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatCards, rankOf } from "../../src/game/cards.js";
import { Deal } from "../../src/game/dealer.js";
import { keyOf, keysOf } from "../../src/game/keys.js";
import { lowOf } from "../../src/game/low.js";
import { Stream } from "../../src/game/stream.js";
import { plainDeal } from "./plain-dealer.js";

const range = (length: number) => Array.from({ length }, (_, index) => index);
const KEY = keysOf("42").cards;

function dealt(seed: string, number: number, seats: number, hand = 0) {
  const deal = new Deal().shuffle(keysOf(seed).cards, number, seats, hand);
  const cards = range(seats).map((seat) => formatCards(range(seats < 8 ? 7 : 6).map((at) => deal.card(seat, at))));
  return {
    seating: range(seats).map((position) => range(seats).findIndex((seat) => deal.positionAt(seat) === position)),
    cards,
  };
}

/** Pearson's statistic for equally likely cells, in standard deviations from its mean (Wilson and Hilferty). */
function surprise(counts: ArrayLike<number>): number {
  const cells = Array.from(counts);
  const expected = cells.reduce((sum, count) => sum + count) / cells.length;
  const statistic = cells.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
  const variance = 2 / (9 * (cells.length - 1));
  return Math.abs(Math.cbrt(statistic / (cells.length - 1)) - 1 + variance) / Math.sqrt(variance);
}

/** A sound dealer passes this about 150,000 times to one, and these tests make some 400 such checks. */
const LIMIT = 4.5;

describe("the mapping from seed to cards", () => {
  test("deals the golden cards", () => {
    expect([dealt("42", 0, 2), dealt("é 🂡", 2 ** 32 + 5, 3), dealt("1", 7, 8), dealt("42", 3, 2, 9)])
      .toMatchInlineSnapshot(`
      [
        {
          "cards": [
            "7h 7s 8h Kh 9c 4s Qd",
            "3c Qc As 2c 5h 6d Ah",
          ],
          "seating": [
            1,
            0,
          ],
        },
        {
          "cards": [
            "5c 3s 2h Th Ks 7s 9d",
            "9h 3h 6h 4c 8c Ts 8d",
            "7c Ac 6s 5d 2d Kh 7d",
          ],
          "seating": [
            2,
            0,
            1,
          ],
        },
        {
          "cards": [
            "7d 5d 3d Jd Kc 7c",
            "7h Ah 9h 3s Jc Qc",
            "Js Qs Qh Tc Th 4d",
            "3h 4s Qd 5h Ac Ts",
            "4h Td 6h 2s 5s 2h",
            "5c 9d 7s 2c 8d 2d",
            "As 8s 9c 9s 6s Kh",
            "8c 8h 3c 6d Ks Ad",
          ],
          "seating": [
            1,
            2,
            3,
            6,
            4,
            5,
            0,
            7,
          ],
        },
        {
          "cards": [
            "8h Ad Kc 2s 5h Ac 6d",
            "Jh 2h Ah 5d 7h Kh 4h",
          ],
          "seating": [
            0,
            1,
          ],
        },
      ]
    `);
  });

  test("is the one that docs/formats.md gives", () => {
    const numbers = fc.oneof(fc.nat(), fc.maxSafeNat());
    const property = fc.property(
      fc.string({ unit: "grapheme" }),
      numbers,
      fc.integer({ min: 2, max: 8 }),
      fc.nat(999),
      (...args) => {
        const { seating, cards } = plainDeal(...args);
        expect(dealt(...args)).toEqual({ seating, cards });
      },
    );
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test("gives eight seats the last four cards, and then those that folded seats never got", () => {
    const { cards, spare } = plainDeal("42", 5, 8);
    const deal = new Deal().shuffle(KEY, 5, 8);
    // Seat 1 folded on fifth street, and seat 6 on fourth.
    expect(deal.dealFromWhatIsLeft(0b10111101, (seat) => (seat === 1 ? 5 : seat === 6 ? 4 : 7))).toBeNull();
    const sevenths = formatCards([0, 2, 3, 4, 5, 7].map((seat) => deal.card(seat, 6)));
    expect(sevenths.split(" ")).toEqual([...spare, cards[6].split(" ")[4], cards[1].split(" ")[5]]);
    expect(formatCards([deal.dealFromWhatIsLeft(0xff, () => 7)!])).toBe(spare[0]);
  });

  test("does not depend on what the dealer dealt before", () => {
    const used = new Deal().shuffle(KEY, 99, 8);
    used.shuffle(KEY, 0, 2);
    expect(formatCards(range(7).map((index) => used.card(1, index)))).toBe(plainDeal("42", 0, 2).cards[1]);
  });

  test.each([1, 2 ** 32 - 6, 2 ** 53 - 13])(
    "is the same taken in order from %i, whatever was done to the last",
    (first) => {
      const deal = new Deal();
      for (const number of range(12).map((step) => first + step)) {
        // Some are taken twice, as a replay would.
        for (let times = number % 3 === 0 ? 2 : 1; times > 0; times--) {
          deal.shuffle(KEY, number, 3);
          const cards = range(3).map((seat) => formatCards(range(7).map((index) => deal.card(seat, index))));
          expect(cards).toEqual(plainDeal("42", number, 3).cards);
          deal.replace(1, 2, deal.card(0, 0));
        }
      }
    },
  );

  test("of one deal is not touched by shuffling others", () => {
    const deals = range(12).map((number) => new Deal().shuffle(KEY, 4 * number, 7));
    const lastSeats = deals.map((deal) => formatCards(range(7).map((index) => deal.card(6, index))));
    expect(lastSeats).toEqual(range(12).map((number) => plainDeal("42", 4 * number, 7).cards[6]));
  });

  test("values each board as its cards do", () => {
    const deal = new Deal();
    const wrong = range(3000).filter((number) => {
      deal.shuffle(KEY, number, 2 + (number % 7));
      const isRight = (seat: number, count: number) =>
        deal.boardValue(seat, count) === +lowOf(range(count).map((at) => deal.card(seat, 2 + at)));
      return !range(deal.seats).every((seat) => [1, 2, 3, 4].every((count) => isRight(seat, count)));
    });
    expect(wrong).toEqual([]);
  });

  test("names the highest door card and the lowest board that the cards show", () => {
    const deal = new Deal();
    const wrong = range(4000).filter((number) => {
      const seats = range(2 + (Math.floor(number / 100) % 7));
      deal.shuffle(KEY, number, seats.length);
      if (number % 5 === 0) deal.arrange([[null, null, deal.card(1, 0)]]);
      const least = (among, key) => among.toSorted((a, b) => key(a) - key(b))[0];
      const live = seats.filter((seat) => seat !== number % 11);
      const board = (seat, street) => +lowOf([2, 3, 4, 5].slice(0, street - 2).map((index) => deal.card(seat, index)));
      const set = live.reduce((bits, seat) => bits | (1 << seat), 0);
      return (
        deal.highestDoor(true) !== least(seats, (seat) => 52 - +deal.card(seat, 2)) ||
        deal.highestDoor(false) !== least(seats, (seat) => -rankOf(deal.card(seat, 2))) ||
        [4, 5, 6, 7].some((street) => deal.lowestBoard(set, street) !== least(live, (seat) => board(seat, street)))
      );
    });
    expect(wrong).toEqual([]);
  });

  test("gives each purpose a key of its own", () => {
    expect(new Set(Object.values(keysOf("42")).flat()).size).toBe(16);
  });
});

describe("the cards", () => {
  test.each([0, 2 ** 32 - 20_000, 2 ** 52])("are uniform by seat and street, from deal %d", (first) => {
    const counts = range(49).map(() => new Int32Array(52));
    const deal = new Deal();
    for (let number = first; number < first + 40_000; number++) {
      deal.shuffle(KEY, number, 7);
      for (let at = 0; at < 49; at++) counts[at][+deal.card(at % 7, Math.floor(at / 7))]++;
    }
    expect(Math.max(...counts.map(surprise))).toBeLessThan(LIMIT);
  });

  test("are uniform in pairs inside a deal", () => {
    const counts = range(13).map(() => new Int32Array(52 * 52));
    const deal = new Deal();
    for (let number = 0; number < 60_000; number++) {
      deal.shuffle(KEY, number, 2);
      for (let at = 1; at < 14; at++) counts[at - 1][52 * +deal.card(0, 0) + +deal.card(at & 1, at >> 1)]++;
    }
    const different = counts.map((pairs) => pairs.filter((_, cell) => cell % 53 !== 0));
    expect(Math.max(...different.map(surprise))).toBeLessThan(LIMIT);
  });

  const neighbours = (a: string, b: string) => ({
    name: `seeds ${a} and ${b}`,
    keys: [a, b].map((seed) => keysOf(seed).cards),
  });
  test.each<{ name: string; keys?: (typeof KEY)[]; step?: number; seats?: number; hand?: number }>([
    { name: "neighbouring deals", step: 1 },
    { name: "deals 2^16 apart", step: 2 ** 16 },
    { name: "deals 2^31 apart", step: 2 ** 31 },
    { name: "deals 2^32 apart", step: 2 ** 32 },
    { name: "table sizes", seats: 3 },
    { name: "the hands of a tournament", hand: 1 },
    neighbours("1", "2"),
    neighbours("1", "11"),
    neighbours("11", "111"),
    neighbours("1", "111"),
  ])("are independent across $name", ({ keys = [KEY, KEY], step = 0, seats = 2, hand = 0 }) => {
    const counts = range(6).map(() => new Int32Array(52 * 52));
    const [one, other] = [new Deal(), new Deal()];
    for (let number = 0; number < 40_000; number++) {
      one.shuffle(keys[0], number, 2);
      other.shuffle(keys[1], number + step, seats, hand);
      for (let at = 0; at < 6; at++) counts[at][52 * +one.card(at & 1, at >> 1) + +other.card(at & 1, at >> 1)]++;
    }
    expect(Math.max(...counts.map(surprise))).toBeLessThan(LIMIT);
  });

  test("of the first deal are uniform and independent along the seeds 0, 1, 2, …", () => {
    const ranks = range(3_000).map((seed) => {
      const deal = new Deal().shuffle(keyOf(String(seed), "cards"), 0, 2);
      return +deal.card(0, 0) >> 2;
    });
    const counts = new Int32Array(169);
    for (let seed = 0; seed < ranks.length; seed += 2) counts[13 * ranks[seed] + ranks[seed + 1]]++;
    expect(surprise(counts)).toBeLessThan(LIMIT);
  });
});

describe("the seating", () => {
  test.each([
    [2, 2],
    [3, 6],
    [6, 720],
    [8, 40_320],
  ])("of %d seats takes all %d orders equally often", (seats, orders) => {
    const counts = new Map<number, number>();
    const deal = new Deal();
    for (let number = 0; number < Math.max(20_000, 16 * orders); number++) {
      deal.shuffle(KEY, number, seats);
      let order = 0;
      for (let seat = 0; seat < seats; seat++) order = 8 * order + deal.positionAt(seat);
      counts.set(order, (counts.get(order) ?? 0) + 1);
    }
    expect(counts.size).toBe(orders);
    expect(surprise([...counts.values()])).toBeLessThan(LIMIT);
  });

  test("tells nothing of the cards", () => {
    const counts = new Int32Array(6 * 52);
    const deal = new Deal();
    for (let number = 0; number < 50_000; number++) {
      deal.shuffle(KEY, number, 6);
      counts[52 * deal.positionAt(0) + +deal.card(0, 0)]++;
    }
    expect(surprise(counts)).toBeLessThan(LIMIT);
  });
});

test("a stream's fractions are uniform from 0 up to 1", () => {
  const stream = new Stream().seed(KEY, 0, 0);
  const counts = new Int32Array(1000);
  for (let i = 0; i < 100_000; i++) counts[Math.floor(1000 * stream.fraction())]++;
  expect(counts.reduce((sum, count) => sum + count)).toBe(100_000);
  expect(surprise(counts)).toBeLessThan(LIMIT);
});
