// Version 1 of the encoding: floats, as many at any table. docs/formats.md has the layout.
import { rankOf } from "../game/cards.js";
import type { Hand } from "../game/hand.js";
import { Move } from "../game/history.js";
import { mostLoss, type Rules } from "../game/rules.js";
import { MAX_SEATS } from "../game/seats.js";
import type { View } from "./contract.js";

// Where each part begins.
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

export const LENGTH: number = PLAYERS + MAX_SEATS * PLAYER;
/** In big bets. A stack beyond this counts as this. */
const DEEP = 50;

/** How many of the numbers a table of this size uses. The rest are 0. */
export function usedLength(seats: number): number {
  return PLAYERS + seats * PLAYER;
}

/** The most bets and raises that one player can make on a street, and the most full bets that a street can see. */
export function mostBets(rules: Rules): number {
  // Each seat's last bet may be an all-in for less.
  const affordable = Math.ceil(mostLoss(rules) / Math.min(rules.smallBet, rules.bigBet)) + MAX_SEATS;
  return rules.cap === "none" ? affordable : rules.cap;
}

/** What none of the numbers can pass under these rules, at a table of any size. None is below 0. */
export function upperBounds(rules: Rules): number[] {
  const size = Math.max(rules.smallBet, rules.bigBet);
  const [bets, inHand] = [mostBets(rules), mostLoss(rules)];
  const onStreet = Math.min(bets * size, inHand);
  // The next whole number, since a sum of floats may round upwards.
  const above = (chips: number): number => Math.floor(chips / rules.bigBet) + 1;
  const bounds = Array<number>(LENGTH).fill(1).fill(2, DOWN_CARDS, SEVENTH_CARD);
  bounds.splice(BETTING, 5, above(MAX_SEATS * inHand), above(onStreet), above(size), bets, MAX_SEATS - 1);
  for (let at = PLAYERS; at < LENGTH; at += PLAYER) {
    bounds[at + 5] = above(inHand);
    bounds.fill(above(onStreet), at + CHIPS, at + RAISES).fill(bets, at + RAISES, at + PLAYER);
  }
  return bounds;
}

/** Encodes over zeros. It reads the public view alone, and so is the same in play, in the sandbox and in training. */
export function writeViewFloats(view: View, into: Float32Array, offset: number): void {
  const { seat: me, seats, cards, street } = view;
  const { bigBet } = view.rules;
  const blockOf = (seat: number): number => offset + PLAYERS + PLAYER * ((seat - me + seats) % seats);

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
}

/** The fast form of {@link writeViewFloats}, for the actor of a hand: it allocates nothing. */
export function writeHandFloats(hand: Hand, into: Float32Array, offset: number): void {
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
