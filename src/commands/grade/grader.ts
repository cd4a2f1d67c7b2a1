// What each decision of one hand was worth: every choice is played out on the same imagined cards, with the known
// opponent in every seat. It never asks the bot.
import type { Mixture } from "../../bot/answer.js";
import { formatCards } from "../../game/cards.js";
import { Hand, Intent } from "../../game/hand.js";
import { listSeats } from "../../game/seats.js";
import { type Key, Stream } from "../../game/stream.js";
import { chanceOf, ImaginedHands, mayFold, type Turn } from "../../kit/imagined.js";
import { intentOf, letterAt } from "../../match/record.js";
import type { Choice, GradedHand } from "../../standings/grade.js";
import { hasBetterBoard, STRATA, stratumOf } from "./strata.js";

/** The opponent has shown that its answers cannot be known. The message says how, to follow its name. */
export class NotKnown extends Error {}

export const DEFAULT_EFFORT = 1000;

const INTENTS = [Intent.Fold, Intent.Call, Intent.Raise];
/** By intent. */
export const CHOICES: readonly Choice[] = ["fold", "call", "raise"];
/** Imagined hands follow on from each other, so their spread is taken over this many batches of them. */
const BATCHES = 8;
/** The share of the effort for a decision that the reference makes alike. It costs nothing, whatever is imagined. */
const LEAST_SHARE = 1 / 16;

function rounded(value: number): number {
  return Math.round(value * 1e4) / 1e4 + 0;
}

function byChoice<T>(value: (intent: Intent) => T): Record<Choice, T> {
  return { fold: value(Intent.Fold), call: value(Intent.Call), raise: value(Intent.Raise) };
}

export class Grader {
  private readonly stream = new Stream();
  /** The draws among weights in a line of play, which are the same after each choice. */
  private readonly draws = new Stream();
  private readonly line = new Hand();
  private readonly surprises = new Float64Array(STRATA);
  /** The bot's, in the hand that is being graded. */
  private seat = 0;

  /** `answer` is the known opponent's, for whoever is to act, and is good until it is asked again. */
  constructor(
    private readonly answer: (hand: Hand) => Mixture,
    private readonly key: Key,
    private readonly effort: number,
  ) {}

  /** Grades a seat's decisions in a hand that is over. `number` seeds the imagined hands. */
  grade(played: Hand, seat: number, number: number): GradedHand {
    const { surprises } = this;
    this.seat = seat;
    this.stream.seed(this.key, number, 0);
    surprises.fill(0);
    const hand = played.clone();
    hand.start();
    this.expectFirstDecision(hand);
    const turns: Turn[] = [];
    const decisions: GradedHand["decisions"][number][] = [];
    while (hand.actor >= 0) {
      const intent = intentOf(letterAt(played.history, hand.history.length));
      if (hand.actor === seat) decisions.push(this.gradeDecision(hand, turns, intent));
      else turns.push({ hand: hand.clone(), intent });
      hand.act(intent);
    }
    return {
      chips: played.net(seat),
      decisions,
      surprises: [...surprises.keys()].flatMap((at) => (surprises[at] === 0 ? [] : [[at, rounded(surprises[at]!)]])),
    };
  }

  private chancesIn(hand: Hand, mixture: Mixture = this.answer(hand)): number[] {
    return INTENTS.map((intent) => chanceOf(mixture, intent, hand));
  }

  /** Deals new hands, with the bot in any seat, as far as its first decision. */
  private expectFirstDecision(real: Hand): void {
    const { line, stream } = this;
    const key: Key = [stream.next(), stream.next(), stream.next(), stream.next()];
    const deals = Math.ceil(this.effort * LEAST_SHARE);
    line.copyFrom(real);
    for (let deal = 0; deal < deals; deal++) {
      line.deal.shuffle(key, deal, line.seats);
      const seat = stream.below(line.seats);
      for (line.start(); line.actor >= 0 && line.actor !== seat;) line.act(this.answer(line).pick(stream.next()));
      if (line.actor === seat) this.surprises[stratumOf(line, this.chancesIn(line))]! -= 1 / deals;
    }
  }

  private gradeDecision(hand: Hand, turns: readonly Turn[], did: Intent): GradedHand["decisions"][number] {
    const reference = this.chancesIn(hand);
    const stratum = stratumOf(hand, reference);
    this.surprises[stratum]!++;
    const imagined = new ImaginedHands(hand, turns, this.answer, this.stream);
    if (!imagined.isExplained) throw new NotKnown("answers otherwise than it did at the table");

    const isOpen = [mayFold(hand), true, hand.canRaise()];
    const stays = INTENTS.filter((intent) => intent !== Intent.Fold && isOpen[intent]);
    const counted = stays.filter((intent) => intent === did || reference[intent]! > 0);
    const sizeFor = (share: number): number => Math.ceil((this.effort * Math.max(LEAST_SHARE, share)) / BATCHES);
    const [size, few] = [sizeFor(1 - reference[did]!), sizeFor(0)];
    const batches = Array.from({ length: BATCHES }, () => {
      const values = [0, 0, 0];
      for (let count = 0; count < size; count++) {
        const from = imagined.next();
        const word = this.stream.next() >>> 0;
        let chips = 0;
        for (const intent of counted) {
          chips = this.playOut(from, intent, word, intent === did ? 1 / (size * BATCHES) : 0);
          values[intent]! += chips / size;
        }
        // A choice that neither would make is no part of the cost. A few hands tell how it differs from one that is.
        for (const intent of stays) {
          if (counted.includes(intent)) continue;
          values[intent]! += chips / size + (count < few ? (this.playOut(from, intent, word, 0) - chips) / few : 0);
        }
      }
      return values;
    });
    const meanOf = (values: readonly number[]): number => values.reduce((sum, value) => sum + value) / BATCHES;
    const costs = batches.map((values) =>
      values.reduce((sum, value, at) => sum + reference[at]! * value, -values[did]!),
    );
    const cost = meanOf(costs);
    return {
      step: hand.history.length,
      street: hand.street,
      cards: formatCards(hand.cardsOf(this.seat)),
      boards: listSeats(hand.live & ~(1 << this.seat)).map((other) => formatCards(hand.upCardsOf(other))),
      board: hasBetterBoard(hand) ? "better" : "worse",
      pot: hand.pot,
      toCall: hand.toCall(this.seat),
      did: CHOICES[did]!,
      reference: byChoice((intent) => rounded(reference[intent]!)),
      values: byChoice((intent) => (isOpen[intent] ? rounded(meanOf(batches.map((each) => each[intent]!))) : null)),
      cost: rounded(cost),
      stderr: rounded(Math.sqrt(meanOf(costs.map((each) => (each - cost) ** 2)) / (BATCHES - 1))),
      stratum,
    };
  }

  /** The chips that the bot's seat wins from here on. `word` seeds the draws. Its next decision is expected, by `weight`. */
  private playOut(from: Hand, intent: Intent, word: number, weight: number): number {
    const { line, seat } = this;
    this.draws.seed(this.key, word, 1);
    line.copyFrom(from).act(intent);
    while (line.actor >= 0 && line.isLive(seat)) {
      const mixture = this.answer(line);
      if (weight > 0 && line.actor === seat) {
        this.surprises[stratumOf(line, this.chancesIn(line, mixture))]! -= weight;
        weight = 0;
      }
      line.act(mixture.pick(this.draws.next()));
    }
    return line.net(seat) + from.invested(seat);
  }
}
