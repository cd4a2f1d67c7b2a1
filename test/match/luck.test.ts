import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Card, cardAt } from "../../src/game/cards.js";
import { Hand, Intent } from "../../src/game/hand.js";
import { keysOf } from "../../src/game/keys.js";
import { resolveRules, type RuleSettings } from "../../src/game/rules.js";
import { Mixture } from "../../src/bot/answer.js";
import type { Answer, View } from "../../src/bot/contract.js";
import { DealsMatch, shuffleDeal } from "../../src/match/deals-match.js";
import { Forecast, Undealt } from "../../src/match/luck/forecast.js";
import { Luck, LUCK_VERSION } from "../../src/match/luck/luck.js";
import { PARTS_OF_A_CHIP } from "../../src/match/kind.js";
import { Scorer } from "../../src/match/scorer.js";
import type { Terms } from "../../src/match/terms.js";
import { makeTotals } from "../../src/stats/totals.js";

const KEYS = keysOf("luck");
const SLOTS = Uint8Array.of(0, 1, 2, 3, 4, 5, 6, 7);
const SWAPPED = Uint8Array.of(1, 0);
const DECK = Array.from({ length: 52 }, (_, card) => card);

function termsOf(seats: number, changes: Partial<Terms> = {}, rules: RuleSettings = {}): Terms {
  const fixed = { seed: "luck", format: "table", dealsPerMatch: 50, estimator: "adjusted", onFault: "stop" } as const;
  return {
    ...fixed,
    seats,
    duplicate: true,
    rules: resolveRules(rules),
    levels: [],
    payouts: [],
    start: [],
    ...changes,
  };
}

type Policy = (hand: Hand) => Intent;
const calls: Policy = () => Intent.Call;

/** Acts on the actor's own cards, so that pots and folds depend on the luck so far. */
const playsItsCards: Policy = (hand) => {
  const ranks = hand.deal.rankMask(hand.actor, hand.street);
  return ranks % 11 === 0 ? Intent.Fold : ranks % 3 === 0 ? Intent.Raise : Intent.Call;
};

/** Plays these cards, by seat, to the end. `spare` is what eight seats leave in the deck. */
function play(terms: Terms, cards: (number | null)[][], policy: Policy, spare: number[] = []): Hand {
  const hand = new Hand().setRules(terms.rules, terms.seats);
  const known = cards.map((held) => held.map((card): Card | null => (card === null ? null : cardAt(card))));
  hand.deal.shuffle(KEYS.cards, 0, terms.seats).arrange(
    known,
    spare.map((card) => cardAt(card)),
  );
  hand.start();
  while (hand.actor >= 0) hand.act(policy(hand));
  return hand;
}

function luckOf(terms: Terms, hand: Hand): number[] {
  const luck = new Luck(terms);
  luck.addCards(hand, SLOTS, 0);
  return [...luck.parts];
}

/** Every ordered choice of `count` of some cards. */
function choices(cards: number[], count: number): number[][] {
  if (count === 0) return [[]];
  return cards.flatMap((card) =>
    choices(
      cards.filter((other) => other !== card),
      count - 1,
    ).map((rest) => rest.concat(card)),
  );
}

function sumOf(rows: number[][]): number[] {
  return rows.reduce((sums, row) => sums.map((sum, seat) => sum + row[seat]!));
}

/**
 * Leaves some cards of a deal open, fixes all others with `start`, and adds up the luck over every way to fill them.
 * The open cards' luck is then all the luck there is.
 */
function luckOverAll(terms: Terms, deck: number[], open: [seat: number, index: number][], policy: Policy): number[][] {
  const start: (number | null)[][] = Array.from({ length: terms.seats }, (_, seat) =>
    deck.slice(7 * seat, 7 * seat + 7),
  );
  for (const [seat, index] of open) start[seat]![index] = null;
  const undealt = DECK.filter((card) => !start.flat().includes(card));
  return choices(undealt, open.length).map((choice) => {
    const cards = structuredClone(start);
    for (const [i, [seat, index]] of open.entries()) cards[seat]![index] = choice[i]!;
    return luckOf({ ...terms, start }, play(terms, cards, policy));
  });
}

const decks = fc.shuffledSubarray(DECK, { minLength: 52 });
const stacks = (seats: number): fc.Arbitrary<RuleSettings> =>
  fc.record({
    preset: fc.constantFrom("classic", "casino"),
    stack: fc.oneof(
      fc.constant("deep" as const),
      fc.array(fc.integer({ min: 1, max: 60 }), { minLength: seats, maxLength: seats }),
    ),
  });
const NONE = Array<number>(8).fill(0);

describe("the luck of the cards", () => {
  test.each([2, 3, 6, 7])("of any one card adds up to exactly 0 over the cards it could be, with %i seats", (seats) => {
    let lucky = 0;
    const place = fc.tuple(fc.nat(seats - 1), fc.nat(6));
    const property = fc.property(decks, stacks(seats), place, (deck, rules, open) => {
      const rows = luckOverAll(termsOf(seats, { duplicate: false }, rules), deck, [open], playsItsCards);
      expect(sumOf(rows)).toEqual(NONE);
      for (const row of rows) expect(row.every((parts) => Number.isInteger(parts))).toBe(true);
      lucky += +rows.flat().some((parts) => parts !== 0);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
    expect(lucky).toBeGreaterThan(15);
  });

  test("of three cards adds up to exactly 0, though folds leave some of them undealt", () => {
    const places = fc.uniqueArray(fc.tuple(fc.nat(6), fc.nat(6)), { minLength: 3, maxLength: 3, selector: String });
    const property = fc.property(decks, stacks(7), places, (deck, rules, open) => {
      expect(sumOf(luckOverAll(termsOf(7, { duplicate: false }, rules), deck, open, playsItsCards))).toEqual(NONE);
    });
    fc.assert(property, { seed: 2, numRuns: 25 });
  });

  test("of a community card adds up to exactly 0 over the last four cards", () => {
    const property = fc.property(decks, stacks(8), (deck, rules) => {
      const start = Array.from({ length: 8 }, (_, seat) => deck.slice(6 * seat, 6 * seat + 6));
      const terms = termsOf(8, { start }, rules);
      const hands = choices(deck.slice(48), 1).map((spare) => play(terms, start, calls, spare));
      const rows = hands.map((hand) => luckOf(terms, hand));
      expect(hands.map((hand) => hand.community)).toEqual(deck.slice(48));
      expect(rows.flat().some((parts) => parts !== 0)).toBe(true);
      expect(sumOf(rows)).toEqual(NONE);
    });
    fc.assert(property, { seed: 3, numRuns: 10 });
  });

  test("of eight seats' seventh street adds up to exactly 0 when it takes cards that folded seats never got", () => {
    const threeFold: Policy = (hand) => (hand.street === 5 && hand.actor > 4 ? Intent.Fold : Intent.Raise);
    const property = fc.property(decks, (deck) => {
      const start = Array.from({ length: 8 }, (_, seat) => deck.slice(6 * seat, 6 * seat + 6));
      const terms = termsOf(8, { start });
      const hands = choices(deck.slice(48), 4).map((spare) => play(terms, start, threeFold, spare));
      expect(+hands[0]!.deal.card(4, 6)).toBe(start[5]![5]);
      expect(sumOf(hands.map((hand) => luckOf(terms, hand)))).toEqual(NONE);
    });
    fc.assert(property, { seed: 4, numRuns: 10 });
  });

  test("does not depend on cards that folded seats never got", () => {
    const terms = termsOf(3);
    const lastFolds: Policy = (hand) => (hand.actor === 2 ? Intent.Fold : Intent.Raise);
    const dealt = [DECK.slice(20, 27), [0, 5, 10, 15, 30, 35, 40]];
    const [one, other] = [
      [1, 2, 3, 4],
      [48, 49, 50, 51],
    ].map((rest) => luckOf(terms, play(terms, [...dealt, [6, 7, 8, ...rest]], lastFolds)));
    expect(one![0]).not.toBe(0);
    expect(one).toEqual(other);
  });

  test("of an all-in's last card is the pot, less the chance of it", () => {
    // A-2-3-4 and two kings against a made jack: of the 39 cards left, 24 from five to ten win.
    const start = [
      [0, 4, 8, 12, 48, 49, null],
      [40, 1, 5, 9, 13, 41, 42],
    ];
    const terms = termsOf(2, { start }, { stack: 6 });
    const [luck] = luckOf(terms, play(terms, [[0, 4, 8, 12, 48, 49, 16], start[1]!], calls));
    // The last jack ties.
    expect(luck! / PARTS_OF_A_CHIP).toBeCloseTo(12 * (1 - 24.5 / 39), 0);
  });

  test.each([2, 5, 8])("is the same whether or not hands of %i seats share their deal's work", (seats) => {
    const terms = termsOf(seats);
    const shared = new Luck(terms);
    const hand = new Hand().setRules(terms.rules, seats);
    const hands: Hand[] = [];
    for (let count = 0; count < 300; count++) {
      const deal = Math.floor(count / 6);
      if (count % 6 === 0) shuffleDeal(hand.deal, terms, KEYS.cards, deal);
      hand.start();
      while (hand.actor >= 0) hand.act((count + hand.history.length) % 13 === 0 ? Intent.Fold : playsItsCards(hand));
      shared.addCards(hand, SLOTS, deal);
      hands.push(hand.clone());
    }
    expect([...shared.parts]).toEqual(sumOf(hands.map((each) => luckOf(terms, each))));
  });

  test("is the same when one deal is played in more ways than it has rotations, and each way again", () => {
    const terms = termsOf(4);
    const shared = new Luck(terms);
    const hand = new Hand().setRules(terms.rules, 4);
    shuffleDeal(hand.deal, terms, KEYS.cards, 0);
    const hands = Array.from({ length: 200 }, (_, count) => {
      const lastStreets = [3 + ((count >> 1) % 5), 3 + ((count >> 2) % 5), 8, 8];
      for (hand.start(); hand.actor >= 0;)
        hand.act(hand.street < lastStreets[hand.actor]! ? Intent.Raise : Intent.Fold);
      shared.addCards(hand, SLOTS, 0);
      return hand.clone();
    });
    const rows = hands.map((each) => luckOf(terms, each));
    expect(new Set(rows.map(String)).size).toBeGreaterThan(8);
    expect([...shared.parts]).toEqual(sumOf(rows));
  });

  test("is the same whether matches take turns on a thread, and however often it is read", () => {
    const tables = [termsOf(2), termsOf(5)].map((terms) => {
      const hands = Array.from({ length: 400 }, (_, count) => {
        const hand = new Hand().setRules(terms.rules, terms.seats);
        shuffleDeal(hand.deal, terms, KEYS.cards, count >> 2);
        for (hand.start(); hand.actor >= 0;) hand.act(hand.street === count % 9 ? Intent.Fold : Intent.Raise);
        return hand;
      });
      const alone = new Luck(terms);
      for (const [count, hand] of hands.entries()) alone.addCards(hand, SLOTS, count >> 2);
      return { hands, parts: [...alone.parts], luck: new Luck(terms) };
    });
    for (let from = 0; from < 400; from += 5) {
      for (const { hands, luck } of tables) {
        for (let count = from; count < from + 5; count++) {
          luck.addCards(hands[count]!, SLOTS, count >> 2);
          if (count % 7 === 0) expect(luck.parts.reduce((sum, parts) => sum + parts)).toBe(0);
        }
      }
    }
    for (const { parts, luck } of tables) expect([...luck.parts]).toEqual(parts);
    expect(tables[0]!.parts[0]).not.toBe(0);
  });

  test.each([2, 3, 6, 8])("is the same in vectors as rank by rank, with %i seats", (seats) => {
    const terms = termsOf(seats, { duplicate: false });
    const lucks = [new Luck(terms), new Luck(terms, new Forecast())];
    const hand = new Hand().setRules(terms.rules, seats);
    for (let deal = 0; deal < 4000 / seats; deal++) {
      shuffleDeal(hand.deal, terms, KEYS.cards, deal);
      // Every third deal is of the lowest ranks alone, so that boards hold two pair, trips and quads.
      if (deal % 3 === 0) {
        const cards = fc.sample(fc.shuffledSubarray(DECK.slice(0, 6 * seats), { minLength: 6 * seats }), {
          seed: deal,
          numRuns: 1,
        })[0]!;
        hand.deal.arrange(
          DECK.slice(0, seats).map((seat) => cards.slice(6 * seat, 6 * seat + 6).map((card) => cardAt(card))),
        );
      }
      for (hand.start(); hand.actor >= 0;) hand.act(playsItsCards(hand));
      for (const luck of lucks) luck.addCards(hand, SLOTS, deal);
    }
    expect(lucks[0]!.parts[0]).not.toBe(0);
    expect(lucks[0]!.parts).toEqual(lucks[1]!.parts);
  });

  test("of heads-up rotations is the same in vectors, over enough cards to meet every way that floats round", () => {
    const terms = termsOf(2);
    const hand = new Hand().setRules(terms.rules, 2);
    const [quick, plain] = [new Luck(terms), new Luck(terms, new Forecast())].map((luck) => {
      for (let deal = 0; deal < 30_000; deal++) {
        shuffleDeal(hand.deal, terms, KEYS.cards, deal);
        for (const [policy, slots] of [
          [playsItsCards, SLOTS],
          [calls, SWAPPED],
        ] as const) {
          for (hand.start(); hand.actor >= 0;) hand.act(policy(hand));
          luck.addCards(hand, slots, deal);
        }
      }
      return luck.parts;
    });
    expect(quick![0]).not.toBe(0);
    expect(quick).toEqual(plain);
  });
});

test("the undealt cards of each rank are those that have not been taken", () => {
  const property = fc.property(fc.shuffledSubarray(DECK), (taken) => {
    const undealt = new Undealt();
    undealt.fill();
    for (const card of taken) undealt.take(card);
    const ranks = DECK.slice(0, 13);
    const left = ranks.map((rank) => 4 - taken.filter((card) => Math.floor(card / 4) === rank).length);
    expect([undealt.total, ranks.map((rank) => undealt.of(rank))]).toEqual([52 - taken.length, left]);
  });
  fc.assert(property, { seed: 6, numRuns: 50 });
});

test("the luck of a draw among weights has a mean of 0, to within a part for each rival", () => {
  const weights = fc.tuple(fc.integer({ min: 1, max: 9 }), fc.nat(9), fc.nat(9));
  const property = fc.property(fc.nat(1000), stacks(4), weights, (deal, rules, [fold, call, raise]) => {
    const terms = termsOf(4, {}, rules);
    const hand = new Hand().setRules(terms.rules, 4);
    shuffleDeal(hand.deal, terms, KEYS.cards, deal);
    for (hand.start(); hand.actor >= 0; hand.act(playsItsCards(hand))) {
      const rows = [fold, call, raise].map((weight, intent) => {
        const luck = new Luck(terms);
        luck.addDraw(hand, SLOTS, new Mixture().read({ fold, call, raise }), intent);
        return Array.from(luck.parts, (parts) => (parts * weight) / (fold + call + raise));
      });
      expect(Math.max(...sumOf(rows).map((mean) => Math.abs(mean)))).toBeLessThan(1.5);
    }
  });
  fc.assert(property, { seed: 5, numRuns: 30 });
});

describe("a match's adjusted score", () => {
  type Act = (view: View) => Answer;
  const mixes: Act = (view) => ({ fold: view.street - view.lowCards(9), call: 3, raise: view.lowCards(7) });
  const callsAll: Act = () => "call";

  /** By round: the chips of each slot, and then their adjusted chips. */
  function scoresOf(terms: Terms, acts: Act[], rounds: number): number[][] {
    const { seats } = terms;
    const scorer = new Scorer(terms);
    const match = new DealsMatch(terms, KEYS, scorer);
    const totals = makeTotals({ tables: 1, seats, entries: seats, grains: [1, PARTS_OF_A_CHIP] });
    const entries = DECK.slice(0, seats);
    const loadedBots = entries.map((slot) => ({ makePlayer: () => ({ act: acts[slot % acts.length] }) }));
    return Array.from({ length: rounds }, (_, round) => {
      const scores = new Float64Array(2 * seats);
      scorer.begin(totals, 0, entries, 1);
      match.begin({ round, table: 0, loadedBots, deals: terms.dealsPerMatch, stored: [] });
      expect(match.advance()).toBeNull();
      expect(match.fault).toBeNull();
      scorer.finish(match, scores, 0);
      return Array.from(scores, (score, at) => (at < seats ? score : score / PARTS_OF_A_CHIP));
    });
  }

  test.each([2, 3, 8])("is exactly 0 for %i copies of one bot", (seats) => {
    for (const stack of ["deep", DECK.slice(10, 10 + seats)] as const)
      expect(scoresOf(termsOf(seats, {}, { stack }), [mixes], 2).flat()).toEqual(Array(4 * seats).fill(0));
  });

  test("adds up to 0 over the table, and leaves the chips as they are", () => {
    const [adjusted] = scoresOf(termsOf(3), [mixes, callsAll], 1);
    const [plain] = scoresOf(termsOf(3, { estimator: "plain" }), [mixes, callsAll], 1);
    expect(adjusted!.slice(0, 3)).toEqual(plain!.slice(0, 3));
    expect(adjusted!.slice(3)).not.toEqual(adjusted!.slice(0, 3));
    expect(adjusted![3]! + adjusted![4]! + adjusted![5]!).toBe(0);
  });

  test("is the golden one for its version: other figures need another LUCK_VERSION", () => {
    const short = termsOf(8, { duplicate: false }, { preset: "casino", stack: 40 });
    const sums = [termsOf(2), termsOf(5), short].map(
      (terms) => sumOf(scoresOf(terms, [mixes, callsAll], 4))[terms.seats]! * PARTS_OF_A_CHIP,
    );
    expect({ version: LUCK_VERSION, sums }).toMatchInlineSnapshot(`
      {
        "sums": [
          60814893,
          116130343,
          124960254,
        ],
        "version": 1,
      }
    `);
  });

  test.each([true, false])("varies under half as much as the chips, with duplicate: %s", (duplicate) => {
    const rounds = scoresOf(termsOf(2, { duplicate, dealsPerMatch: 10 }), [mixes, callsAll], 400);
    const variance = (at: number): number =>
      rounds.reduce((sum, row) => sum + row[at]! ** 2, 0) - sumOf(rounds)[at]! ** 2 / rounds.length;
    expect(variance(2)).toBeLessThan(variance(0) / 2);
  });
});
