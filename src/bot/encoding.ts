// A view as numbers. Networks are trained on these layouts, which docs/formats.md gives, so they never change: another
// layout is another version.
import { InputError, sketch } from "../base/errors.js";
import { type Card, rankOf } from "../game/cards.js";
import type { Deal } from "../game/dealer.js";
import type { Hand } from "../game/hand.js";
import { ACTION_NAMES, type History, Move } from "../game/history.js";
import { mostLoss, type Rules } from "../game/rules.js";
import { MAX_SEATS } from "../game/seats.js";
import { asView, hasCommunityCard, type View, type ViewData } from "./contract.js";

export type Encoding = 1 | 2;
/** Encodings, one after another: floats of version 1, or bytes of version 2. */
export type Rows = Float32Array | Uint8Array;

/** Where each part of version 1 begins. It is floats, as many at any table. */
const enum Float {
  Street = 0,
  Seat = 5,
  DownCards = 13,
  SeventhCard = 26,
  Held = 39,
  Seen = 52,
  Betting = 65,
  Players = 73,
  // Within one player's block.
  UpCards = 7,
  Chips = 59,
  Raises = 64,
  Player = 69,
}

/** Where each part of version 2 begins. It is bytes that are 0 or 1, with the order of the betting. */
const enum Byte {
  Street = 0,
  Seat = 5,
  LowerDownCard = 13,
  HigherDownCard = 26,
  SeventhCard = 39,
  Held = 52,
  Choice = 65,
  Pot = 69,
  Players = 77,
  // Within one player's block.
  Stack = 4,
  UpCards = 8,
  Bets = 60,
  FoldStreet = 90,
  BetsBeforeFold = 95,
  Player = 101,
}

/** The layout that {@link encodeView} writes by default. Store `version` with whatever is trained on it. */
export const ENCODING: { readonly version: number; readonly length: number } = Object.freeze({
  version: 1,
  length: Float.Players + MAX_SEATS * Float.Player,
});

/** The answers that a network's outputs 0, 1 and 2 stand for. */
export const ACTIONS = ["fold", "call", "raise"] as const;

/** Which encoding {@link encodeView} writes, and where. */
export interface EncodeOptions<Version extends Encoding = Encoding> {
  readonly encoding: Version;
  /** An array of yours, such as a batch. Default: a new one. */
  readonly into?: Version extends 1 ? Float32Array : Uint8Array;
  /** Where in it to begin. Default: 0. */
  readonly offset?: number;
}

/** How many numbers an encoding has at a table of this size. */
export function encodingLength(encoding: Encoding, seats: number): number {
  if (encoding !== 1 && encoding !== 2) throw new InputError(`an encoding is 1 or 2, not ${sketch(encoding)}`);
  return encoding === 1 ? ENCODING.length : rowWidth(2, seats);
}

/** A view, or its `toJSON()`, in version 1. Given `into`, it writes the numbers there from `offset` on. */
export function encodeView(view: View | ViewData, into?: Float32Array, offset?: number): Float32Array;
/** The same in the version that is asked for. Version 2 is bytes, and keeps the order of the betting. */
export function encodeView(view: View | ViewData, options: EncodeOptions<2>): Uint8Array;
export function encodeView(view: View | ViewData, options: EncodeOptions<1>): Float32Array;
export function encodeView(given: View | ViewData, target?: Float32Array | EncodeOptions, from = 0): Rows {
  const view = asView(given);
  const isArray = target === undefined || (target as Float32Array).length !== undefined;
  const options = (isArray ? { encoding: 1, into: target } : target) as EncodeOptions;
  const { encoding, offset = from } = options;
  const length = encodingLength(encoding, view.seats);
  const into = options.into ?? newRows(encoding, length);
  if (!(Number.isInteger(offset) && offset >= 0 && offset + length <= into.length)) {
    throw new RangeError(`an encoded view takes ${length} numbers, which do not fit at ${offset} of ${into.length}`);
  }
  into.fill(0, offset, offset + length);
  if (encoding === 1) writeFloats(decisionIn(view), into as Float32Array, offset);
  else writeBytes(decisionIn(view), into as Uint8Array, offset);
  return into;
}

export function newRows(encoding: Encoding, length: number): Rows {
  return encoding === 1 ? new Float32Array(length) : new Uint8Array(length);
}

/** How many of an encoding's numbers a table of this size uses. The rest are 0, and need not be handed over. */
export function rowWidth(encoding: Encoding, seats: number): number {
  return encoding === 1 ? Float.Players + seats * Float.Player : Byte.Players + seats * Byte.Player;
}

/** As {@link encodeView} for a hand's actor, allocating nothing. It writes over zeros, within the {@link rowWidth}. */
export function encodeHand(hand: Hand, into: Rows, offset: number): void {
  if (into instanceof Uint8Array) writeBytes(hand, into, offset);
  else writeFloats(hand, into, offset);
}

/** What is read of a hand. Its actor knows all of that, so a view can stand in for it. */
interface Decision
  extends
    Pick<Hand, "actor" | "seats" | "street" | "rules" | "pot" | "betSize" | "bets" | "isBringIn" | "community">,
    Pick<Hand, "bringInSeat" | "lastRaiser" | "toCall" | "canRaise" | "dueAfterCall">,
    Pick<Hand, "isLive" | "stackOf" | "invested" | "cardsHeld"> {
  readonly deal: Pick<Deal, "card">;
  readonly history: Pick<History, "length" | "seatAt" | "streetAt" | "kindAt" | "chipsAt">;
}

function decisionIn(view: View): Decision {
  const { seat: actor, seats, street, cards, history } = view;
  const boards: Card[][] = [];
  for (let seat = 0; seat < seats; seat++) boards.push(view.upCards(seat));
  return {
    actor,
    seats,
    street,
    rules: view.rules,
    pot: view.pot,
    betSize: view.betSize,
    bets: view.bets,
    isBringIn: view.isBringIn,
    community: hasCommunityCard({ street, seats, history }) ? +cards[6]! : -1,
    bringInSeat: view.bringInSeat ?? -1,
    lastRaiser: view.lastRaiser ?? -1,
    toCall: () => view.toCall,
    canRaise: () => view.canRaise,
    dueAfterCall: () => view.toAct,
    isLive: (seat) => view.isLive(seat),
    stackOf: (seat) => view.stackOf(seat),
    invested: (seat) => view.invested(seat),
    cardsHeld: (seat) => boards[seat]!.length + 2,
    deal: { card: (seat, index) => (seat === actor ? cards[index]! : boards[seat]![index - 2]!) },
    history: {
      length: history.length,
      seatAt: (step) => history[step]!.seat,
      streetAt: (step) => history[step]!.street,
      kindAt: (step) => ACTION_NAMES.indexOf(history[step]!.action),
      chipsAt: (step) => history[step]!.chips,
    },
  };
}

/** In big bets. A stack beyond this counts as this. */
const DEEP = 50;

/** The most bets and raises that one player can make on a street, and the most full bets that a street can see. */
export function mostBets(rules: Rules): number {
  // Each seat's last bet may be an all-in for less.
  const affordable = Math.ceil(mostLoss(rules) / Math.min(rules.smallBet, rules.bigBet)) + MAX_SEATS;
  return rules.cap === "none" ? affordable : rules.cap;
}

/** What no number of version 1 can pass under these rules, at a table of any size. None is below 0. */
export function upperBounds(rules: Rules): number[] {
  const size = Math.max(rules.smallBet, rules.bigBet);
  const [bets, inHand] = [mostBets(rules), mostLoss(rules)];
  const onStreet = Math.min(bets * size, inHand);
  // The next whole number, since a sum of floats may round upwards.
  const above = (chips: number): number => Math.floor(chips / rules.bigBet) + 1;
  const bounds = Array<number>(ENCODING.length).fill(1).fill(2, Float.DownCards, Float.SeventhCard);
  bounds.splice(Float.Betting, 5, above(MAX_SEATS * inHand), above(onStreet), above(size), bets, MAX_SEATS - 1);
  for (let at = Float.Players; at < ENCODING.length; at += Float.Player) {
    bounds[at + 5] = above(inHand);
    bounds.fill(above(onStreet), at + Float.Chips, at + Float.Raises).fill(bets, at + Float.Raises, at + Float.Player);
  }
  return bounds;
}

function writeFloats(hand: Decision, into: Float32Array, offset: number): void {
  const { actor: me, seats, street, deal, history } = hand;
  const { bigBet } = hand.rules;

  into[offset + Float.Street + street - 3] = 1;
  into[offset + Float.Seat + me] = 1;
  for (let index = 0; index < street; index++) {
    const rank = offset + rankOf(deal.card(me, index)) - 1;
    into[rank + Float.Held] = 1;
    into[rank + Float.Seen]! += 0.25;
    if (index < 2) into[rank + Float.DownCards]!++;
    if (index === 6) into[rank + Float.SeventhCard] = 1;
  }

  for (let place = 0; place < seats; place++) {
    const seat = (me + place) % seats;
    const at = offset + Float.Players + Float.Player * place;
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
      into[at + Float.UpCards + 13 * index + rank] = 1;
      if (place > 0) into[offset + Float.Seen + rank]! += 0.25;
    }
  }

  for (let step = 0; step < history.length; step++) {
    const on = history.streetAt(step);
    const move = history.kindAt(step);
    const at = offset + Float.Players + Float.Player * ((history.seatAt(step) - me + seats) % seats) + on - 3;
    into[at + Float.Chips]! += history.chipsAt(step) / bigBet;
    if (move === Move.Bet || move === Move.Raise) into[at + Float.Raises]!++;
  }

  const at = offset + Float.Betting;
  into[at] = hand.pot / bigBet;
  into[at + 1] = hand.toCall(me) / bigBet;
  into[at + 2] = hand.betSize / bigBet;
  into[at + 3] = hand.bets;
  into[at + 4] = hand.dueAfterCall();
  into[at + 5] = +hand.canRaise();
  into[at + 6] = +hand.isBringIn;
  into[at + 7] = +(street === 7 && hand.community >= 0);
}

/** The bets and raises of one street that are told apart. */
const MOST_BETS = 6;
/** In big bets. */
const POT_STEPS = [1, 2, 3, 4, 6, 8, 12, 16];

function writeBytes(hand: Decision, into: Uint8Array, offset: number): void {
  const { actor: me, seats, street, deal, history } = hand;
  const { bigBet } = hand.rules;
  const [first, second] = [rankOf(deal.card(me, 0)), rankOf(deal.card(me, 1))];

  into[offset + Byte.Street + street - 3] = 1;
  into[offset + Byte.Seat + me] = 1;
  into[offset + Byte.LowerDownCard + Math.min(first, second) - 1] = 1;
  into[offset + Byte.HigherDownCard + Math.max(first, second) - 1] = 1;
  if (street === 7) into[offset + Byte.SeventhCard + rankOf(deal.card(me, 6)) - 1] = 1;
  for (let index = 0; index < street; index++) into[offset + Byte.Held + rankOf(deal.card(me, index)) - 1] = 1;
  for (let step = 0; step < POT_STEPS.length && hand.pot >= POT_STEPS[step]! * bigBet; step++)
    into[offset + Byte.Pot + step] = 1;

  for (let seat = 0; seat < seats; seat++) {
    const at = offset + blockOf(seat - me, seats);
    const stack = hand.stackOf(seat);
    into[at] = 1;
    into[at + 1] = +hand.isLive(seat);
    into[at + 2] = +(stack === 0);
    into[at + 3] = +(seat === hand.bringInSeat);
    for (let step = 3; step >= 0 && stack < (2 << step) * bigBet; step--) into[at + Byte.Stack + step] = 1;
    for (let index = 0, shown = Math.min(hand.cardsHeld(seat), 6) - 2; index < shown; index++)
      into[at + Byte.UpCards + 13 * index + rankOf(deal.card(seat, index + 2)) - 1] = 1;
  }

  // Nobody acts twice between two bets, so the bets and the folds say where every call and check was.
  for (let step = 0, bets = 0, betsOn = 3; step < history.length; step++) {
    const move = history.kindAt(step);
    if (move < Move.Bet) continue;
    const on = history.streetAt(step);
    const at = offset + blockOf(history.seatAt(step) - me, seats);
    if (on !== betsOn) [bets, betsOn] = [0, on];
    if (move === Move.Fold) {
      into[at + Byte.FoldStreet + on - 3] = 1;
      if (bets > 0) into[at + Byte.BetsBeforeFold + bets - 1] = 1;
    } else if (bets < MOST_BETS) into[at + Byte.Bets + MOST_BETS * (on - 3) + bets++] = 1;
  }

  into[offset + Byte.Choice] = +(hand.toCall(me) > 0);
  into[offset + Byte.Choice + 1] = +hand.canRaise();
  into[offset + Byte.Choice + 2] = +hand.isBringIn;
  into[offset + Byte.Choice + 3] = +(street === 7 && hand.community >= 0);
}

/** Where the block begins of the player who sits so many seats after the actor, or before it if below 0. */
function blockOf(ahead: number, seats: number): number {
  return Byte.Players + Byte.Player * (ahead + (seats & (ahead >> 31)));
}
