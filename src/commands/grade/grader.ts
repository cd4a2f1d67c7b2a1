// What each decision of one hand was worth: every choice is played out on the same imagined cards, with the known
// opponent in every seat. It never asks the bot.
import { isPromise, type Mixture } from "../../bot/answer.js";
import { ACTIONS } from "../../bot/encoding.js";
import { formatCards } from "../../game/cards.js";
import { type Hand, Intent } from "../../game/hand.js";
import { freshKeysOf, keysOf } from "../../game/keys.js";
import { listSeats } from "../../game/seats.js";
import { type Key, Stream } from "../../game/stream.js";
import { dealAsInRun } from "../../kit/environment.js";
import { dealNumbered, handOf, type State, stateAt } from "../../kit/state.js";
import { stakesOf } from "../../kit/table.js";
import { intentOf, type RecordedMatch } from "../../match/record.js";
import type { Terms } from "../../match/terms.js";
import { type Asker, chancesOf, INTENTS } from "../../play/asker.js";
import type { Choice, GradedHand } from "../../standings/grade.js";
import { imagining, type PastDecision } from "./holdings.js";
import { hasBetterBoard, stratumOf } from "./strata.js";

/** The opponent has shown that its answers cannot be known. The message says how, to follow its name. */
export class NotKnown extends Error {}

/** Of an opponent that was caught with two answers to one question. */
export const UNSTEADY =
  "does not give the same answer whenever it is shown the same view. It may remember its earlier turns, or have its own source of chance";
export const TOO_SLOW = "which is too slow for the millions of questions that it would be asked";

/** What an asker has just given, unless it has shown that its answers depend on more than the view. */
export function known<T>(asker: Asker, given: T | Promise<T>): T {
  if (asker.listens) throw new NotKnown("has onHandEnd, and so may learn");
  if (!asker.hasDrawn && !asker.hasWaited) return given as T;
  if (!isPromise(given)) throw new NotKnown("draws random numbers for itself, in place of answering with weights");
  given.then(null, () => {});
  throw new NotKnown(`answers with a promise, ${TOO_SLOW}`);
}

export const DEFAULT_EFFORT = 1000;
/** The most hands that are imagined for a decision, for each unit of effort. */
const HANDS_FOR_EFFORT = 0.36;

/** Imagined hands in a row are not independent, so the noise of a cost is taken from the means of so many runs of them. */
const RUNS = 8;
/** The share of the effort for a decision that the reference makes alike. It costs nothing, whatever is imagined. */
const LEAST_SHARE = 1 / 16;
/** The deals that say how often each kind of first decision comes, for each unit of effort. */
const FIRST_DEALS = 0.09;

function rounded(value: number): number {
  return Math.round(value * 1e4) / 1e4 + 0;
}

function byChoice<T>(value: (intent: Intent) => T): Record<Choice, T> {
  return { fold: value(Intent.Fold), call: value(Intent.Call), raise: value(Intent.Raise) };
}

/** A hand that is over, its number, and the bot's seat. */
export interface PlayedHand {
  readonly hand: Hand;
  readonly number: number;
  readonly seat: number;
}

/** `key` and the hand's number seed the imagined hands. */
export function gradeHand(
  opponent: Asker,
  key: Key,
  effort: number,
  { hand: played, number, seat }: PlayedHand,
): GradedHand {
  const stream = new Stream().seed(key, number, 0);
  const answer = (line: State): Mixture => known(opponent, opponent.ask(line));
  const surprises = new Map<number, number>();
  /** Counts the actor's decision in its stratum: by 1 if it came, and by less than 0 if it was to be expected. */
  const count = (turn: Hand, reference: readonly number[], weight: number): number => {
    const stratum = stratumOf(turn, reference);
    surprises.set(stratum, (surprises.get(stratum) ?? 0) + weight);
    return stratum;
  };

  // New hands, with the bot in any seat, as far as its first decision.
  const state = stateAt(played.stakes);
  const hand = handOf(state);
  const cards: Key = [stream.next(), stream.next(), stream.next(), stream.next()];
  const deals = Math.ceil(effort * FIRST_DEALS);
  for (let deal = 0; deal < deals; deal++) {
    const own = stream.below(state.seats);
    for (dealNumbered(state, cards, deal); !state.done && state.actor !== own;)
      state.step(answer(state).pick(stream.next()));
    if (!state.done) count(hand, chancesOf(answer(state), hand), -1 / deals);
  }

  const past: PastDecision[] = [];
  const decisions: GradedHand["decisions"][number][] = [];
  hand.copyFrom(played);
  for (state.rewind(); !state.done;) {
    const intent = played.intentAt(hand.history.length);
    if (state.actor === seat) decisions.push(gradeDecision(intent));
    else past.push({ state: state.clone(), intent });
    state.step(intent);
  }
  return { chips: played.net(seat), decisions, surprises: Array.from(surprises, ([at, size]) => [at, rounded(size)]) };

  function gradeDecision(did: Intent): GradedHand["decisions"][number] {
    const reference = chancesOf(answer(state), hand);
    const stratum = count(hand, reference, 1);
    const sizeFor = (share: number): number =>
      RUNS * Math.ceil((effort * HANDS_FOR_EFFORT * Math.max(LEAST_SHARE, share)) / RUNS);
    const [size, few] = [sizeFor(1 - reference[did]!), sizeFor(0)];
    const imagine = imagining(state, past, size + 3 * few, answer, stream);
    if (!imagine) throw new NotKnown("answers otherwise than it did at the table");

    const isOpen = [hand.canFold(), true, hand.canRaise()];
    const stays = INTENTS.filter((intent) => intent !== Intent.Fold && isOpen[intent]);
    const counted = stays.filter((intent) => intent === did || reference[intent]! > 0);
    const uncounted = stays.filter((intent) => !counted.includes(intent));
    const values = [0, 0, 0];
    const costs = Array<number>(RUNS).fill(0);
    for (let index = 0; index < size; index++) {
      const from = imagine();
      const word = stream.next() >>> 0;
      let chips = 0;
      for (const intent of counted) {
        chips = playOut(from, intent, word, intent === did ? 1 / size : 0);
        values[intent]! += chips / size;
        costs[Math.floor((index * RUNS) / size)]! += ((reference[intent]! - +(intent === did)) * chips * RUNS) / size;
      }
      // A choice that neither would make is no part of the cost. A few hands tell how it differs from one that is.
      for (const intent of uncounted)
        values[intent]! += chips / size + (index < few ? (playOut(from, intent, word, 0) - chips) / few : 0);
    }
    const cost = costs.reduce((sum, each) => sum + each) / RUNS;
    return {
      step: hand.history.length,
      street: hand.street,
      cards: formatCards(hand.cardsOf(seat)),
      boards: listSeats(hand.live & ~(1 << seat)).map((other) => formatCards(hand.upCardsOf(other))),
      board: hasBetterBoard(hand) ? "better" : "worse",
      pot: hand.pot,
      toCall: hand.toCall(seat),
      did: ACTIONS[did]!,
      reference: byChoice((intent) => rounded(reference[intent]!)),
      values: byChoice((intent) => (isOpen[intent] ? rounded(values[intent]!) : null)),
      cost: rounded(cost),
      stderr: rounded(Math.hypot(...costs.map((each) => each - cost)) / Math.sqrt(RUNS * (RUNS - 1))),
      stratum,
    };
  }

  /**
   * The chips that the bot's seat wins from here on, less the luck of the later cards. `word` seeds the draws among
   * weights, which are the same after each choice. Its next decision is expected, by `weight`.
   */
  function playOut(from: State, intent: Intent, word: number, weight: number): number {
    const draws = opponent.stream.seed(key, word, 1);
    const reference = (turn: Hand): Intent => {
      const mixture = answer(opponent.state);
      if (weight > 0) count(turn, chancesOf(mixture, turn), -weight);
      weight = 0;
      return mixture.pick(draws.next());
    };
    return known(opponent, opponent.playOut(from, intent, reference)).worth;
  }
}

/** The hands with these numbers, out of the matches that hold them, which are in order. Each is good until the next. */
export function* playedHands(
  terms: Terms,
  matches: readonly RecordedMatch[],
  from: number,
  to: number,
): Generator<PlayedHand> {
  const { cards } = freshKeysOf(keysOf(terms.seed), 0);
  const hand = handOf(stateAt(stakesOf(terms)));
  const slots: number[] = [];
  for (const { round, moves } of matches) {
    const first = round * terms.dealsPerMatch;
    for (let number = first, at = 0; number < Math.min(to, first + terms.dealsPerMatch); number++) {
      dealAsInRun(hand, slots, terms, cards, number);
      while (hand.actor >= 0) hand.act(intentOf(moves[0]![at + hand.history.length]!));
      at += hand.history.length;
      if (number >= from) yield { number, hand, seat: slots.indexOf(0) };
    }
  }
}

/** Whether a hand that is over is the one that was graded. The opponent plays alike for as long as the bot does. */
export function isGradeOf({ decisions }: GradedHand, played: Hand): boolean {
  return decisions.every(({ step, did }) => ACTIONS[played.intentAt(step)] === did);
}
