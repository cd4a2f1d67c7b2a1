// What the others may hold at a decision, given what the actor has seen and how they have played.
import type { Mixture } from "../../bot/answer.js";
import { type Card, cardAt } from "../../game/cards.js";
import type { Intent } from "../../game/hand.js";
import { listSeats } from "../../game/seats.js";
import type { Stream } from "../../game/stream.js";
import { downCardsOf } from "../../kit/hidden-cards.js";
import { handOf, type State } from "../../kit/state.js";
import { chanceOf } from "../../play/asker.js";

/** An earlier decision of the hand, and what was done there. */
export interface PastDecision {
  readonly state: State;
  readonly intent: Intent;
}

/** Another seat, in the hands that are being imagined. */
interface Rival {
  readonly seat: number;
  /** The down cards that it has now, and those that it may be given. */
  held: readonly Card[];
  readonly holdings: readonly (readonly Card[])[];
  /** For each holding, the sum up to it of the chances that the seat would have played as it did. */
  readonly sums: readonly number[];
}

/** Each pair of first cards is tried with every fourth last card, which is about one of each rank. */
const LAST_CARD_STEP = 4;
/** A folded seat matters less, and gets this share of the pairs. */
const FOLDED_SHARE = 1 / 8;
/** Among other seats, a live one is offered so many holdings for each imagined hand. */
const OFFERS = 3;
/** Steps of this size round a circle spread evenly, wherever they stop. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/**
 * Hands that the actor cannot tell from the real one, each as often as the cards and the others' play make it likely.
 *
 * All holdings are split into even lattices, and only the lattice that has a seat's real cards is weighed. The real cards
 * are themselves a draw from the true distribution. So a draw by weight from their lattice is one too, and a mean over
 * any number of imagined hands has no bias, however coarse the lattice.
 */
export class ImaginedHands {
  /** Whether the others' real cards explain their play, as they must if `answer` is how they play. */
  isExplained = true;
  private readonly state: State;
  private readonly everyone: number[];
  private readonly rivals: Rival[];
  private readonly random = (): number => this.stream.fraction();
  private point: number;

  /** It weighs about so many `pairs` of first cards for a live seat, and changes the down cards in `past`. `answer` says how the others play. */
  constructor(
    real: State,
    past: readonly PastDecision[],
    pairs: number,
    private readonly answer: (state: State) => Mixture,
    private readonly stream: Stream,
  ) {
    const hand = handOf(real);
    this.state = real.clone();
    this.point = stream.fraction();
    this.everyone = listSeats(hand.liveAt(3));
    const seen = this.everyone.flatMap((seat) => (seat === hand.actor ? hand.cardsOf(seat) : hand.upCardsOf(seat)));
    const unseen = Array.from({ length: 52 }, (_, card) => cardAt(card)).filter((card) => !seen.includes(card));
    this.rivals = listSeats(hand.liveAt(3) & ~(1 << hand.actor)).map((seat) => {
      const share = hand.isLive(seat) ? 1 : FOLDED_SHARE;
      const own = past.filter(({ state }) => state.actor === seat);
      return { seat, ...this.weigh(downCardsOf(hand, seat), unseen, own, share * pairs) };
    });
  }

  /** Imagines another hand, with its cards to come. It is good until the next. */
  next(): State {
    const { state, rivals } = this;
    this.point = (this.point + GOLDEN) % 1;
    // Several seats may want one card. They are then a Metropolis chain from the real cards, which needs separate draws.
    for (const rival of rivals) {
      const before = rival.held;
      for (let offers = rivals.length === 1 || !handOf(state).isLive(rival.seat) ? 1 : OFFERS; offers > 0; offers--) {
        const cards = holdingAt(rival, rivals.length === 1 ? this.point : this.random());
        if (rivals.every((other) => other === rival || !other.held.some((card) => cards.includes(card))))
          rival.held = cards;
      }
      if (rival.held !== before) state.setDownCards(rival.seat, rival.held);
    }
    return state.street < 7 ? state.resample(this.everyone, this.random) : state;
  }

  /** Counts through all the pairs of `unseen` cards, in steps that meet the `held` ones, and about so many `pairs`. */
  private weigh(
    held: Card[],
    unseen: readonly Card[],
    decisions: readonly PastDecision[],
    pairs: number,
  ): Omit<Rival, "seat"> {
    const late = decisions.filter(({ state }) => held.length === 3 && state.street === 7);
    const early = decisions.filter((decision) => !late.includes(decision));
    this.isExplained &&= this.chanceOfPlay(early, held.slice(0, 2)) * this.chanceOfPlay(late, held) > 0;

    const base = unseen.length;
    const [first, second, last] = held.map((card) => unseen.indexOf(card));
    const own = first! * base + second!;
    let step = Math.ceil((base * base) / pairs);
    // A step with a factor of the base would never reach some cards.
    while (greatestDivisor(step, base) > 1) step++;
    const holdings: Card[][] = [];
    const sums: number[] = [];
    const add = (cards: Card[], chance: number): void => {
      holdings.push(cards);
      sums.push((sums.at(-1) ?? 0) + chance);
    };
    for (let number = own % step; number < base * base; number += step) {
      const one = unseen[(number / base) | 0]!;
      const other = unseen[number % base]!;
      const chance = one === other ? 0 : this.chanceOfPlay(early, [one, other]);
      if (chance === 0) continue;
      if (last === undefined) add([one, other], chance);
      else {
        for (let at = (last + (number - own) / step) & (LAST_CARD_STEP - 1); at < base; at += LAST_CARD_STEP) {
          const cards = [one, other, unseen[at]!];
          if (cards[2] !== one && cards[2] !== other) add(cards, chance * this.chanceOfPlay(late, cards));
        }
      }
    }
    return { held, holdings, sums };
  }

  private chanceOfPlay(decisions: readonly PastDecision[], cards: readonly Card[]): number {
    let chance = 1;
    for (let index = 0; index < decisions.length && chance > 0; index++) {
      const { state, intent } = decisions[index]!;
      chance *= chanceOf(this.answer(state.setDownCards(state.actor, cards)), intent, handOf(state));
    }
    return chance;
  }
}

function greatestDivisor(one: number, other: number): number {
  return other === 0 ? one : greatestDivisor(other, one % other);
}

/** The holding at a point from 0 up to 1 of the whole weight. */
function holdingAt({ holdings, sums }: Rival, point: number): readonly Card[] {
  const weight = point * sums[sums.length - 1]!;
  let low = 0;
  for (let high = sums.length - 1; low < high;) {
    const middle = (low + high) >> 1;
    if (sums[middle]! > weight) high = middle;
    else low = middle + 1;
  }
  return holdings[low]!;
}
