// A view as numbers. Networks are trained on this layout, so it never changes: another layout is another version.
// `encodeView` reads the public view alone, and so is the same in play, in the sandbox and in training.
import { rankOf } from "../game/cards.js";
import type { Hand } from "../game/hand.js";
import { Move } from "../game/history.js";
import type { View, ViewData } from "./contract.js";
import { asView } from "./kept-view.js";

// Where each part begins. docs/models.md gives the same table.
const STREET = 0;
const SEAT = 5;
const DOWN_CARDS = 13;
const SEVENTH_CARD = 26;
const HELD = 39;
const SEEN = 52;
const BETTING = 65;
const PLAYERS = 73;
// Within one player's block.
const UP_CARDS = 7;
const CHIPS = 59;
const RAISES = 64;
const PLAYER = 69;

const LENGTH = PLAYERS + 8 * PLAYER;
/** In big bets. A stack beyond this counts as this. */
const DEEP = 50;

/** The layout that {@link encodeView} writes. Store `version` with whatever is trained on it. */
export const ENCODING: { readonly version: number; readonly length: number } = Object.freeze({
  version: 1,
  length: LENGTH,
});

/** The answers that a network's outputs 0, 1 and 2 stand for. */
export const ACTIONS = ["fold", "call", "raise"] as const;

/** How many of the numbers a table of this size uses. The rest are 0. */
export function usedLength(seats: number): number {
  return PLAYERS + seats * PLAYER;
}

/**
 * A view as `ENCODING.length` numbers, at any table size. Given `into`, it writes them there from `offset` on,
 * so that one array can hold a batch.
 */
export function encodeView(
  given: View | ViewData,
  into: Float32Array = new Float32Array(LENGTH),
  offset = 0,
): Float32Array {
  if (!(Number.isInteger(offset) && offset >= 0 && offset + LENGTH <= into.length)) {
    throw new RangeError(`an encoded view takes ${LENGTH} numbers, which do not fit at ${offset} of ${into.length}`);
  }
  const view = asView(given);
  const { seat: me, seats, cards, street } = view;
  const { bigBet } = view.rules;
  const blockOf = (seat: number): number => offset + PLAYERS + PLAYER * ((seat - me + seats) % seats);
  into.fill(0, offset, offset + LENGTH);

  into[offset + STREET + street - 3] = 1;
  into[offset + SEAT + me] = 1;
  cards.forEach((card, index) => {
    const rank = offset + rankOf(card) - 1;
    into[rank + HELD] = 1;
    if (index < 2) into[rank + DOWN_CARDS]!++;
    if (index === 6) into[rank + SEVENTH_CARD] = 1;
  });
  for (let rank = 1; rank <= 13; rank++) into[offset + SEEN + rank - 1] = view.seen(rank) / 4;

  for (let seat = 0; seat < seats; seat++) {
    const at = blockOf(seat);
    const stack = view.stackOf(seat);
    into[at] = 1;
    into[at + 1] = +view.isLive(seat);
    into[at + 2] = +(stack === 0);
    into[at + 3] = +(seat === view.bringInSeat);
    into[at + 4] = +(seat === view.lastRaiser);
    into[at + 5] = view.invested(seat) / bigBet;
    into[at + 6] = Math.min(stack / bigBet, DEEP) / DEEP;
    view.upCards(seat).forEach((card, index) => (into[at + UP_CARDS + 13 * index + rankOf(card) - 1] = 1));
  }

  // What seventh street needs and the deck lacks. A fold spares that seat's card for it, and those before it.
  let lacking = 7 * seats - 52;
  for (const { seat, street: on, action, chips } of view.history) {
    into[blockOf(seat) + CHIPS + on - 3]! += chips / bigBet;
    if (action === "bet" || action === "raise") into[blockOf(seat) + RAISES + on - 3]!++;
    if (action === "fold") lacking -= 7 - on;
  }

  const at = offset + BETTING;
  into[at] = view.pot / bigBet;
  into[at + 1] = view.toCall / bigBet;
  into[at + 2] = view.betSize / bigBet;
  into[at + 3] = view.bets;
  into[at + 4] = view.toAct;
  into[at + 5] = +view.canRaise;
  into[at + 6] = +view.isBringIn;
  into[at + 7] = +(street === 7 && lacking > 0);
  return into;
}

/**
 * The fast form of {@link encodeView}, for the actor of a hand: it allocates nothing. It writes over zeros, and only
 * within the {@link usedLength}, so rows can be that short.
 */
export function encodeHand(hand: Hand, into: Float32Array, offset: number): void {
  const { actor: me, seats, street, deal, history } = hand;
  const { bigBet } = hand.rules;

  into[offset + STREET + street - 3] = 1;
  into[offset + SEAT + me] = 1;
  for (let index = 0; index < street; index++) {
    const rank = offset + rankOf(deal.card(me, index)) - 1;
    into[rank + HELD] = 1;
    into[rank + SEEN]! += 0.25;
    if (index < 2) into[rank + DOWN_CARDS]!++;
    if (index === 6) into[rank + SEVENTH_CARD] = 1;
  }

  for (let place = 0; place < seats; place++) {
    const seat = (me + place) % seats;
    const at = offset + PLAYERS + PLAYER * place;
    const stack = hand.stackOf(seat);
    into[at] = 1;
    into[at + 1] = +hand.isLive(seat);
    into[at + 2] = +(stack === 0);
    into[at + 3] = +(seat === hand.bringInSeat);
    into[at + 4] = +(seat === hand.lastRaiser);
    into[at + 5] = hand.invested(seat) / bigBet;
    into[at + 6] = Math.min(stack / bigBet, DEEP) / DEEP;
    for (let index = 0, shown = Math.min(hand.cardsHeld(seat), 6) - 2; index < shown; index++) {
      const rank = rankOf(deal.card(seat, index + 2)) - 1;
      into[at + UP_CARDS + 13 * index + rank] = 1;
      if (place > 0) into[offset + SEEN + rank]! += 0.25;
    }
  }

  let lacking = 7 * seats - 52;
  for (let step = 0; step < history.length; step++) {
    const on = history.streetAt(step);
    const move = history.moveAt(step);
    const at = offset + PLAYERS + PLAYER * ((history.seatAt(step) - me + seats) % seats) + on - 3;
    into[at + CHIPS]! += history.chipsAt(step) / bigBet;
    if (move === Move.Bet || move === Move.Raise) into[at + RAISES]!++;
    if (move === Move.Fold) lacking -= 7 - on;
  }

  const at = offset + BETTING;
  into[at] = hand.pot / bigBet;
  into[at + 1] = hand.toCall(me) / bigBet;
  into[at + 2] = hand.betSize / bigBet;
  into[at + 3] = hand.bets;
  into[at + 4] = hand.dueAfterCall();
  into[at + 5] = +hand.canRaise();
  into[at + 6] = +hand.isBringIn;
  into[at + 7] = +(street === 7 && lacking > 0);
}
