// What each decision of one hand was worth: every choice is played out on the same imagined cards, with the known
// opponent in every seat. It never asks the bot.
import { isPromise, type Mixture } from "../../bot/answer.js";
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
import { ImaginedHands, type PastDecision } from "./holdings.js";
import { hasBetterBoard, STRATA, stratumOf } from "./strata.js";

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
const HANDS_FOR_EFFORT = 0.32;

/** By intent. */
const CHOICES: readonly Choice[] = ["fold", "call", "raise"];
/** Imagined hands in a row are alike, so the noise of a cost is taken from the means of so many runs of them. */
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

export class Grader {
  private readonly stream = new Stream();
  private readonly answer = (state: State): Mixture => known(this.opponent, this.opponent.ask(state));
  private readonly surprises = new Float64Array(STRATA);

  constructor(
    private readonly opponent: Asker,
    private readonly key: Key,
    private readonly effort: number,
  ) {}

  /** Grades a seat's decisions in a hand that is over. `number` seeds the imagined hands. */
  grade(played: Hand, seat: number, number: number): GradedHand {
    const { surprises } = this;
    this.stream.seed(this.key, number, 0);
    surprises.fill(0);
    const state = stateAt(played.stakes);
    const hand = handOf(state).copyFrom(played);
    this.expectFirstDecision(state.rewind().clone());
    const past: PastDecision[] = [];
    const decisions: GradedHand["decisions"][number][] = [];
    while (!state.done) {
      const intent = played.intentAt(hand.history.length);
      if (state.actor === seat) decisions.push(this.gradeDecision(state, past, intent));
      else past.push({ state: state.clone(), intent });
      state.step(intent);
    }
    return {
      chips: played.net(seat),
      decisions,
      surprises: [...surprises.keys()].flatMap((at) => (surprises[at] === 0 ? [] : [[at, rounded(surprises[at]!)]])),
    };
  }

  /** Deals new hands, with the bot in any seat, as far as its first decision. */
  private expectFirstDecision(line: State): void {
    const { stream } = this;
    const hand = handOf(line);
    const key: Key = [stream.next(), stream.next(), stream.next(), stream.next()];
    const deals = Math.ceil(this.effort * FIRST_DEALS);
    for (let deal = 0; deal < deals; deal++) {
      const seat = stream.below(line.seats);
      for (dealNumbered(line, key, deal); !line.done && line.actor !== seat;)
        line.step(this.answer(line).pick(stream.next()));
      if (line.actor === seat) this.surprises[stratumOf(hand, chancesOf(this.answer(line), hand))]! -= 1 / deals;
    }
  }

  private gradeDecision(state: State, past: readonly PastDecision[], did: Intent): GradedHand["decisions"][number] {
    const hand = handOf(state);
    const reference = chancesOf(this.answer(state), hand);
    const stratum = stratumOf(hand, reference);
    this.surprises[stratum]!++;
    const sizeFor = (share: number): number =>
      RUNS * Math.ceil((this.effort * HANDS_FOR_EFFORT * Math.max(LEAST_SHARE, share)) / RUNS);
    const [size, few] = [sizeFor(1 - reference[did]!), sizeFor(0)];
    const imagined = new ImaginedHands(state, past, this.answer, this.stream);
    if (!imagined.isExplained) throw new NotKnown("answers otherwise than it did at the table");

    const isOpen = [hand.canFold(), true, hand.canRaise()];
    const stays = INTENTS.filter((intent) => intent !== Intent.Fold && isOpen[intent]);
    const counted = stays.filter((intent) => intent === did || reference[intent]! > 0);
    const uncounted = stays.filter((intent) => !counted.includes(intent));
    const values = [0, 0, 0];
    const costs = Array<number>(RUNS).fill(0);
    for (let count = 0; count < size; count++) {
      const from = imagined.next();
      const word = this.stream.next() >>> 0;
      let chips = 0;
      for (const intent of counted) {
        chips = this.playOut(from, intent, word, intent === did ? 1 / size : 0);
        values[intent]! += chips / size;
        costs[Math.floor((count * RUNS) / size)]! += ((reference[intent]! - +(intent === did)) * chips * RUNS) / size;
      }
      // A choice that neither would make is no part of the cost. A few hands tell how it differs from one that is.
      for (const intent of uncounted)
        values[intent]! += chips / size + (count < few ? (this.playOut(from, intent, word, 0) - chips) / few : 0);
    }
    const cost = costs.reduce((sum, each) => sum + each) / RUNS;
    return {
      step: hand.history.length,
      street: hand.street,
      cards: formatCards(hand.cardsOf(hand.actor)),
      boards: listSeats(hand.live & ~(1 << hand.actor)).map((other) => formatCards(hand.upCardsOf(other))),
      board: hasBetterBoard(hand) ? "better" : "worse",
      pot: hand.pot,
      toCall: hand.toCall(hand.actor),
      did: CHOICES[did]!,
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
  private playOut(from: State, intent: Intent, word: number, weight: number): number {
    const { opponent } = this;
    const draws = opponent.stream.seed(this.key, word, 1);
    const reference = (hand: Hand): Intent => {
      const mixture = this.answer(opponent.state);
      if (weight > 0) this.surprises[stratumOf(hand, chancesOf(mixture, hand))]! -= weight;
      weight = 0;
      return mixture.pick(draws.next());
    };
    return known(opponent, opponent.playOut(from, intent, reference)).worth;
  }
}

/**
 * The hands with these numbers, out of the matches that hold them, which are in order, and the bot's seat in each.
 * A hand is over, and good until the next.
 */
export function* playedHands(
  terms: Terms,
  matches: readonly RecordedMatch[],
  from: number,
  to: number,
): Generator<{ number: number; hand: Hand; seat: number }> {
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
  return decisions.every(({ step, did }) => CHOICES[played.intentAt(step)] === did);
}
