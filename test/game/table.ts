// Hands for tests: written in cards, or made at random.
import fc from "fast-check";
import { assignSuits, scanCards } from "../../src/game/cards.js";
import { Hand, Intent } from "../../src/game/hand.js";
import { resolveRules, type RuleSettings } from "../../src/game/rules.js";
import { handOf, type State, stateAt } from "../../src/kit/state.js";

const INTENTS = { f: Intent.Fold, c: Intent.Call, r: Intent.Raise };

/** Starts a hand in which the seats hold these cards, such as `"A2 K 345 6"`, and plays answers such as `"crf"`. */
export function play(settings: RuleSettings, cards: string[], answers = ""): Hand {
  const hand = new Hand().setRules(resolveRules(settings), cards.length);
  hand.deal.shuffle([1, 2, 3, 4], 0, cards.length).arrange(assignSuits(cards.map(scanCards)));
  hand.start();
  return answer(hand, answers);
}

/** Plays fold, call or raise for each letter. A `*` calls to the end. */
export function answer(hand: Hand, answers: string): Hand {
  for (const letter of answers.replaceAll(" ", "")) {
    if (letter === "*") while (hand.actor >= 0) hand.act(Intent.Call);
    else if (hand.actor < 0) throw new Error(`the hand is over before the answers "${answers}" are`);
    else hand.act(INTENTS[letter]);
  }
  return hand;
}

export const seatsOf = (hand: Hand) => Array.from({ length: hand.seats }, (_, seat) => seat);

const between = (min: number, max: number) => fc.integer({ min, max });

/** Any settings, stacks, deal and answers. The answers repeat for as long as the hand lasts. */
export const anyGame = fc
  .record({
    seats: fc.oneof(between(2, 8), fc.constant(8)),
    ante: between(0, 4),
    smallBet: between(1, 10),
    bigBet: between(1, 20),
    bringIn: between(1, 10),
    bringInTie: fc.constantFrom("position", "suit"),
    cap: fc.constantFrom(1, 2, 4, "none"),
    stacks: fc.array(fc.oneof(between(1, 12), between(1, 80), fc.constant(400)), { minLength: 8, maxLength: 8 }),
    number: fc.maxSafeNat(),
    answers: fc
      .constantFrom("fcr", "fccccccrrr", "cccr")
      .chain((letters) =>
        fc.array(fc.constantFrom(...letters.split("")), { minLength: 1, maxLength: 40, size: "max" }),
      ),
  })
  .map(({ seats, stacks, number, answers, ...settings }) => ({
    rules: resolveRules({
      ...settings,
      bringIn: Math.min(settings.bringIn, settings.smallBet),
      stack: stacks.slice(0, seats),
    }),
    seats,
    number,
    answers: answers.join(""),
  }));

export type Game = typeof anyGame extends fc.Arbitrary<infer Value> ? Value : never;

export function startGame({ rules, seats, number }: Game, hand = new Hand()): Hand {
  hand.setRules(rules, seats).deal.shuffle([1, 2, 3, 4], number, seats);
  hand.start();
  return hand;
}

/** Plays on until the hand is over, or its history is this long. */
export function playOn(hand: Hand, { answers }: Game, until = 10_000): Hand {
  while (hand.actor >= 0 && hand.history.length < until)
    hand.act(INTENTS[answers[hand.history.length % answers.length]]);
  return hand;
}

/** The same hand as a state. */
export function stateOf(hand: Hand): State {
  const state = stateAt(hand.stakes);
  handOf(state).copyFrom(hand);
  return state;
}
