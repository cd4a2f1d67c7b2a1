// Version 2 of the encoding: bytes that are 0 or 1, with the order of the betting. docs/formats.md has the layout.
import { rankOf } from "../game/cards.js";
import type { Deal } from "../game/dealer.js";
import type { Hand } from "../game/hand.js";
import { ACTION_NAMES, type History, Move } from "../game/history.js";
import type { View } from "./contract.js";

// Where each part begins.
const STREET = 0;
const SEAT = 5;
const LOWER_DOWN_CARD = 13;
const HIGHER_DOWN_CARD = 26;
const SEVENTH_CARD = 39;
const HELD = 52;
const CHOICE = 65;
const POT = 69;
const PLAYERS = 77;
// Within one player's block.
const STACK = 4;
const UP_CARDS = 8;
const BETS = 60;
const FOLD_STREET = 90;
const BETS_BEFORE_FOLD = 95;
const PLAYER = 101;

/** The bets and raises of one street that are told apart. */
const MOST_BETS = 6;
/** In big bets. */
const POT_STEPS = [1, 2, 3, 4, 6, 8, 12, 16];

/** What is read of a hand. Its actor knows all of that, so a view can stand in for it. */
interface Decision extends Pick<Hand, "actor" | "seats" | "street" | "rules" | "pot" | "isBringIn" | "bringInSeat"> {
  readonly deal: Pick<Deal, "card">;
  readonly history: Pick<History, "length" | "seatAt" | "streetAt" | "kindAt">;
  toCall(seat: number): number;
  canRaise(): boolean;
  isLive(seat: number): boolean;
  stackOf(seat: number): number;
  cardsHeld(seat: number): number;
}

export function lengthInBytes(seats: number): number {
  return PLAYERS + seats * PLAYER;
}

/** Encodes the actor's decision, over zeros. Given a hand, it allocates nothing. */
export function writeBytes(hand: Decision, into: Uint8Array, offset: number): void {
  const { actor: me, seats, street, deal, history } = hand;
  const { bigBet } = hand.rules;
  const [first, second] = [rankOf(deal.card(me, 0)), rankOf(deal.card(me, 1))];

  into[offset + STREET + street - 3] = 1;
  into[offset + SEAT + me] = 1;
  into[offset + LOWER_DOWN_CARD + Math.min(first, second) - 1] = 1;
  into[offset + HIGHER_DOWN_CARD + Math.max(first, second) - 1] = 1;
  if (street === 7) into[offset + SEVENTH_CARD + rankOf(deal.card(me, 6)) - 1] = 1;
  for (let index = 0; index < street; index++) into[offset + HELD + rankOf(deal.card(me, index)) - 1] = 1;
  for (let step = 0; step < POT_STEPS.length && hand.pot >= POT_STEPS[step]! * bigBet; step++)
    into[offset + POT + step] = 1;

  for (let seat = 0; seat < seats; seat++) {
    const at = offset + blockOf(seat - me, seats);
    const stack = hand.stackOf(seat);
    into[at] = 1;
    into[at + 1] = +hand.isLive(seat);
    into[at + 2] = +(stack === 0);
    into[at + 3] = +(seat === hand.bringInSeat);
    for (let step = 3; step >= 0 && stack < (2 << step) * bigBet; step--) into[at + STACK + step] = 1;
    for (let index = 0, shown = Math.min(hand.cardsHeld(seat), 6) - 2; index < shown; index++)
      into[at + UP_CARDS + 13 * index + rankOf(deal.card(seat, index + 2)) - 1] = 1;
  }

  // Nobody acts twice between two bets, so the bets and the folds say where every call and check was.
  // `lacking` is what seventh street needs and the deck lacks. A fold spares that seat's later cards.
  let lacking = 7 * seats - 52;
  for (let step = 0, bets = 0, betsOn = 3; step < history.length; step++) {
    const move = history.kindAt(step);
    if (move < Move.Bet) continue;
    const on = history.streetAt(step);
    const at = offset + blockOf(history.seatAt(step) - me, seats);
    if (on !== betsOn) [bets, betsOn] = [0, on];
    if (move === Move.Fold) {
      into[at + FOLD_STREET + on - 3] = 1;
      if (bets > 0) into[at + BETS_BEFORE_FOLD + bets - 1] = 1;
      lacking -= 7 - on;
    } else if (bets < MOST_BETS) into[at + BETS + MOST_BETS * (on - 3) + bets++] = 1;
  }

  into[offset + CHOICE] = +(hand.toCall(me) > 0);
  into[offset + CHOICE + 1] = +hand.canRaise();
  into[offset + CHOICE + 2] = +hand.isBringIn;
  into[offset + CHOICE + 3] = +(street === 7 && lacking > 0);
}

/** Where the block begins of the player who sits so many seats after the actor, or before it if below 0. */
function blockOf(ahead: number, seats: number): number {
  return PLAYERS + PLAYER * (ahead + (seats & (ahead >> 31)));
}

export function decisionIn(view: View): Decision {
  const { seat: actor, seats, street, rules, pot, isBringIn, cards, history } = view;
  const boards = Array.from({ length: seats }, (_, seat) => view.upCards(seat));
  return {
    actor,
    seats,
    street,
    rules,
    pot,
    isBringIn,
    bringInSeat: view.bringInSeat ?? -1,
    deal: { card: (seat, index) => (seat === actor ? cards[index]! : boards[seat]![index - 2]!) },
    history: {
      length: history.length,
      seatAt: (step) => history[step]!.seat,
      streetAt: (step) => history[step]!.street,
      kindAt: (step) => ACTION_NAMES.indexOf(history[step]!.action),
    },
    toCall: () => view.toCall,
    canRaise: () => view.canRaise,
    isLive: (seat) => view.isLive(seat),
    stackOf: (seat) => view.stackOf(seat),
    cardsHeld: (seat) => boards[seat]!.length + 2,
  };
}
