// What the others may hold at a decision, given what the actor has seen and how they have played.
import type { Mixture } from "../../bot/answer.js";
import { type Card, cardAt } from "../../game/cards.js";
import type { Intent } from "../../game/hand.js";
import { listSeats } from "../../game/seats.js";
import type { Stream } from "../../game/stream.js";
import { handOf, type State } from "../../kit/state.js";
import { chanceOf } from "../../play/asker.js";

/** An earlier decision of the hand, and what was done there. */
export interface PastDecision {
  readonly state: State;
  readonly intent: Intent;
}

const [FREE, SEEN] = [-1, -2];

/**
 * Gives a function that imagines hands, each good until the next, which the actor cannot tell from the real one. Each
 * comes as often as the cards and the others' play make it likely, if `answer` is how they play. If their real cards
 * show that it is not, this gives `null`. It changes the down cards in `past`.
 *
 * The hands are a Metropolis chain: each other seat is offered random down cards, and takes them by how well they
 * explain its play. The chain starts from the real cards, which are themselves a draw from the true distribution. So is
 * every later link, and a mean over any number of them has no bias.
 */
export function imagining(
  real: State,
  past: readonly PastDecision[],
  answer: (state: State) => Mixture,
  stream: Stream,
): (() => State) | null {
  /** The chance that these down cards would have played so. It stops asking once that is down to `least`. */
  function chanceOfPlay(decisions: readonly PastDecision[], cards: readonly Card[], least: number): number {
    let chance = 1;
    for (let index = 0; index < decisions.length && chance > least; index++) {
      const { state, intent } = decisions[index]!;
      const hand = handOf(state);
      // Only the actor's view is read, so it does not matter that a hidden card may now be in the deal twice.
      for (let at = 0; at < cards.length; at++) hand.deal.replace(hand.actor, at < 2 ? at : 6, cards[at]!);
      chance *= chanceOf(answer(state), intent, hand);
    }
    return chance;
  }

  const hand = handOf(real);
  const everyone = listSeats(hand.liveAt(3));
  /** By card: the seat that holds it face down, or {@link FREE}, or {@link SEEN}. */
  const holders = new Int8Array(52).fill(FREE);
  for (const seat of everyone) for (const card of hand.cardsOf(seat)) holders[+card] = SEEN;
  const rivals = listSeats(hand.liveAt(3) & ~(1 << hand.actor)).map((seat) => {
    const held = hand.cardsOf(seat).filter((_, index) => index < 2 || (index === 6 && hand.community < 0));
    for (const card of held) holders[+card] = seat;
    const decisions = past.filter(({ state }) => state.actor === seat).toReversed();
    // The mean for each imagined hand. A seat that has acted often turns more down, and a folded one matters little.
    const offers = hand.isLive(seat) ? 1 + decisions.length / 2 : 1 / 4;
    return { seat, held, decisions, offers, chance: chanceOfPlay(decisions, held, 0) };
  });
  if (rivals.some(({ chance }) => chance === 0)) return null;

  const state = real.clone();
  const random = (): number => stream.fraction();
  return () => {
    for (const rival of rivals) {
      const before = rival.held;
      for (let offer = stream.fraction(); offer < rival.offers; offer++) {
        const cards: Card[] = [];
        while (cards.length < before.length) {
          const card = cardAt(stream.below(52));
          if ((holders[+card] === FREE || holders[+card] === rival.seat) && !cards.includes(card)) cards.push(card);
        }
        const least = rival.chance * stream.fraction();
        const chance = chanceOfPlay(rival.decisions, cards, least);
        if (chance <= least) continue;
        for (const card of rival.held) holders[+card] = FREE;
        for (const card of cards) holders[+card] = rival.seat;
        rival.held = cards;
        rival.chance = chance;
      }
      if (rival.held !== before) state.setDownCards(rival.seat, rival.held);
    }
    return state.street < 7 ? state.resample(everyone, random) : state;
  };
}
