// What the others may hold at a decision, given what the actor has seen and how they have played.
import type { Mixture } from "../../bot/answer.js";
import { type Card, cardAt } from "../../game/cards.js";
import type { Intent } from "../../game/hand.js";
import { listSeats } from "../../game/seats.js";
import type { Stream } from "../../game/stream.js";
import { handOf, type State } from "../../kit/state.js";
import { chancesOf } from "../../play/asker.js";

/** An earlier decision of the hand, and what was done there. */
export interface PastDecision {
  readonly state: State;
  readonly intent: Intent;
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
 * Gives a function that imagines hands, each good until the next, which the actor cannot tell from the real one. Each
 * comes as often as the cards and the others' play make it likely, if `answer` is how they play. If their real cards
 * show that it is not, this gives `null`. It weighs about so many `pairs` of first cards for a live seat, and changes
 * the down cards in `past`.
 *
 * All holdings are split into even lattices, and only the lattice that has a seat's real cards is weighed. The real cards
 * are themselves a draw from the true distribution. So a draw by weight from their lattice is one too, and a mean over
 * any number of imagined hands has no bias, however coarse the lattice.
 */
export function imagining(
  real: State,
  past: readonly PastDecision[],
  pairs: number,
  answer: (state: State) => Mixture,
  stream: Stream,
): (() => State) | null {
  function chanceOfPlay(decisions: readonly PastDecision[], cards: readonly Card[]): number {
    let chance = 1;
    for (let index = 0; index < decisions.length && chance > 0; index++) {
      const { state, intent } = decisions[index]!;
      const then = handOf(state);
      // Only the actor's view is read, so it does not matter that a hidden card may now be in the deal twice.
      for (let at = 0; at < cards.length; at++) then.deal.replace(then.actor, at < 2 ? at : 6, cards[at]!);
      chance *= chancesOf(answer(state), then)[intent]!;
    }
    return chance;
  }

  const hand = handOf(real);
  const everyone = listSeats(hand.liveAt(3));
  const seen = everyone.flatMap((seat) => (seat === hand.actor ? hand.cardsOf(seat) : hand.upCardsOf(seat)));
  const unseen = Array.from({ length: 52 }, (_, card) => cardAt(card)).filter((card) => !seen.includes(card));
  const base = unseen.length;
  const rivals = listSeats(hand.liveAt(3) & ~(1 << hand.actor)).map((seat) => {
    const held = hand.cardsOf(seat).filter((card) => unseen.includes(card));
    const own = past.filter(({ state }) => state.actor === seat);
    const late = own.filter(({ state }) => held.length === 3 && state.street === 7);
    const early = own.slice(0, own.length - late.length);
    const [first, second, last] = held.map((card) => unseen.indexOf(card));
    const realPair = first! * base + second!;
    let step = Math.ceil((base * base) / (pairs * (hand.isLive(seat) ? 1 : FOLDED_SHARE)));
    // A step with a factor of the base would never reach some cards.
    while (greatestDivisor(step, base) > 1) step++;
    /** `sum` is of the chances that the seat would have played as it did, up to and with this holding. */
    const lattice: { cards: Card[]; sum: number }[] = [];
    const add = (cards: Card[], chance: number): number =>
      lattice.push({ cards, sum: (lattice.at(-1)?.sum ?? 0) + chance });
    for (let pair = realPair % step; pair < base * base; pair += step) {
      const cards = [unseen[(pair / base) | 0]!, unseen[pair % base]!];
      const chance = cards[0] === cards[1] ? 0 : chanceOfPlay(early, cards);
      if (chance === 0) continue;
      if (last === undefined) add(cards, chance);
      else
        for (let at = (last + (pair - realPair) / step) & (LAST_CARD_STEP - 1); at < base; at += LAST_CARD_STEP) {
          const three = [cards[0]!, cards[1]!, unseen[at]!];
          if (!cards.includes(three[2]!)) add(three, chance * chanceOfPlay(late, three));
        }
    }
    return { seat, held, lattice, isExplained: chanceOfPlay(own, held) > 0 };
  });
  if (!rivals.every(({ isExplained }) => isExplained)) return null;

  const state = real.clone();
  const random = (): number => stream.fraction();
  let point = random();
  return () => {
    point = (point + GOLDEN) % 1;
    // Several seats may want one card. They are then a Metropolis chain from the real cards, which needs separate draws.
    for (const rival of rivals) {
      const before = rival.held;
      for (let offers = rivals.length > 1 && hand.isLive(rival.seat) ? OFFERS : 1; offers > 0; offers--) {
        const { cards } = itemAt(rival.lattice, rivals.length > 1 ? random() : point);
        if (rivals.every((other) => other === rival || !other.held.some((card) => cards.includes(card))))
          rival.held = cards;
      }
      if (rival.held !== before) state.setDownCards(rival.seat, rival.held);
    }
    return state.street < 7 ? state.resample(everyone, random) : state;
  };
}

function greatestDivisor(one: number, other: number): number {
  return other === 0 ? one : greatestDivisor(other, one % other);
}

/** The item at a point from 0 up to 1 of the whole weight. */
function itemAt<T extends { sum: number }>(items: readonly T[], point: number): T {
  const weight = point * items.at(-1)!.sum;
  let low = 0;
  for (let high = items.length - 1; low < high;) {
    const middle = (low + high) >> 1;
    if (items[middle]!.sum > weight) high = middle;
    else low = middle + 1;
  }
  return items[low]!;
}
