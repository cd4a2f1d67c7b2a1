// Imagining the cards that somebody has not seen. A deck here is in the order dealt: see `cardsDealt`.
import { InputError, sketch } from "../base/errors.js";
import type { View } from "../bot/contract.js";
import { type Card, cardAt, cardOf, formatCards, scanCards } from "../game/cards.js";
import { cardsDealt } from "../game/dealer.js";
import { type Hand, Intent } from "../game/hand.js";
import { listSeats } from "../game/seats.js";

/** Where a seat's down cards come among its seven. */
const DOWN: readonly number[] = [0, 1, 6];

/** The deck that is being laid out: the card at each place, or {@link OPEN}; and by card, {@link OPEN} until it has a place. */
const layout = new Uint8Array(2 * 52);
const OPEN = 255;
/** V8 copies a small array sooner than it fills one. */
const ALL_OPEN = layout.map(() => OPEN);
/** Where its second half begins. */
const BY_CARD = 52;
const free = new Uint8Array(52);

/** A community card may be settled again. */
function settle(at: number, card: number): void {
  if (layout[BY_CARD + card] !== OPEN) return;
  layout[at] = card;
  layout[BY_CARD + card] = at;
}

/** Draws the open places, evenly, and gives the deck. */
function fillLayout(seats: number, random: () => number): Uint8Array {
  let left = 0;
  // Only an open card has the top bit. A branch here would often be mispredicted.
  for (let card = 0; card < 52; left += layout[BY_CARD + card++]! >> 7) free[left] = card;
  for (let at = 0, count = cardsDealt(seats); at < count; at++) {
    if (layout[at] !== OPEN) continue;
    const pick = below(left, random);
    layout[at] = free[pick]!;
    free[pick] = free[--left]!;
  }
  return layout;
}

/** A whole number below `bound`, from a caller's `random`. */
export function below(bound: number, random: () => number): number {
  const fraction = typeof random === "function" ? random() : NaN;
  if (fraction >= 0 && fraction < 1) return (fraction * bound) >>> 0;
  throw badRandom(random, fraction);
}

function badRandom(random: unknown, fraction: unknown): InputError {
  const wrong = typeof random === "function" ? `one that gave ${sketch(fraction)}` : sketch(random);
  return new InputError(
    `random must be a function that gives a number from 0 up to, but not including, 1, not ${wrong}`,
  );
}

export function dealAfresh(hand: Hand, random: () => number): void {
  layout.set(ALL_OPEN);
  hand.deal.load(fillLayout(hand.seats, random), hand.seats);
  hand.start();
}

function impossible(why: string): InputError {
  return new InputError(`this view is of no possible hand: ${why}`);
}

function isCard(value: unknown): value is number {
  return typeof value === "number" && value >>> 0 === value && value < 52;
}

function settleSeen(at: number, card: unknown): void {
  if (!isCard(card)) throw impossible(`${sketch(card)} is no card`);
  if (layout[BY_CARD + card] !== OPEN) throw impossible(`it has ${formatCards([cardAt(card)])} twice`);
  settle(at, card);
}

/** Deals what a view shows, draws the rest, and plays its history. The hand must have the view's stakes. */
export function dealFromView(hand: Hand, view: View, random: () => number): void {
  const { seats } = hand;
  const { seat: mySeat, cards, history } = view;
  if (!(mySeat >= 0 && mySeat < seats)) throw impossible(`it has no seat ${sketch(mySeat)}`);
  layout.set(ALL_OPEN);
  let shown = 0;
  for (let seat = 0; seat < seats; seat++) {
    const board = view.upCards(seat);
    for (let index = 0; index < board.length && index < 4; index++)
      settleSeen((2 + index) * seats + seat, board[index]);
    shown += board.length;
  }
  settleSeen(mySeat, cards[0]);
  settleSeen(seats + mySeat, cards[1]);
  // Among eight seats, only the play says where my last card came from. Until then it waits in a spare place.
  const last = seats < 8 ? 6 * seats + mySeat : 48;
  if (cards.length > 6) settleSeen(last, cards[6]);
  hand.deal.load(fillLayout(seats, random), seats);

  for (hand.start(); hand.history.length < history.length;) {
    const index = hand.history.length;
    const { seat, action, chips } = history[index] ?? {};
    if (seat === hand.actor)
      hand.act(action === "fold" ? Intent.Fold : action === "bet" || action === "raise" ? Intent.Raise : Intent.Call);
    if (hand.history.length === index || hand.history.chipsAt(index) !== chips)
      throw impossible(`history[${index}] cannot be ${sketch(history[index])}`);
  }
  if (hand.actor !== mySeat || hand.street !== view.street || hand.pot !== view.pot)
    throw impossible("its history does not lead to its seat, street and pot");
  for (let seat = 0; seat < seats; seat++) shown -= Math.min(hand.cardsHeld(seat), 6) - 2;
  if (shown !== 0 || cards.length !== hand.street)
    throw impossible("its cards are too few or too many for its history");
  if (seats < 8 || hand.street < 7) return;
  hand.deal.exchange(hand.deckIndexOf(mySeat, 6), +cards[6]!, last);
  hand.dealSeventhToEight();
}

/** Draws again all the cards that none of a set of seats has seen. */
export function redrawUnseen(hand: Hand, knowing: number, random: () => number): void {
  layout.set(ALL_OPEN);
  for (let seat = 0; seat < hand.seats; seat++) {
    const knows = ((knowing >> seat) & 1) === 1;
    const held = knows || hand.community >= 0 ? hand.cardsHeld(seat) : Math.min(hand.cardsHeld(seat), 6);
    for (let index = knows ? 0 : 2; index < held; index++)
      settle(hand.deckIndexOf(seat, index), +hand.deal.card(seat, index));
  }
  hand.redeal(fillLayout(hand.seats, random));
}

function isFaceUp(hand: Hand, card: number, at: number): boolean {
  const index = (at / hand.seats) | 0;
  return card === hand.community || (index >= 2 && index < 6 && index < hand.cardsHeld(at % hand.seats));
}

/** Where each card that is being given was in the deck. */
const origins = [0, 0, 0];

export function giveDownCards(hand: Hand, seat: number, given: string | readonly Card[]): void {
  const { deal } = hand;
  const cards = typeof given === "string" ? withSuits(hand, seat, given) : given;
  if (!Array.isArray(cards))
    throw new InputError(`down cards are a list of cards, or text such as "A2", not ${sketch(given)}`);
  const most = hand.cardsHeld(seat) === 7 && hand.community < 0 ? 3 : 2;
  if (cards.length < 2 || cards.length > most)
    throw new InputError(`seat ${seat} has ${most} down cards, and was given ${cards.length}`);
  for (let index = 0; index < cards.length; index++) {
    const card: unknown = cards[index];
    if (!isCard(card)) throw new InputError(`${sketch(card)} is no card`);
    if ((index > 0 && card === cards[0]) || (index > 1 && card === cards[1]))
      throw new InputError(`${formatCards([cardAt(card)])} is given twice, and the deck has only one`);
    if (isFaceUp(hand, card, (origins[index] = deal.indexOf(card))))
      throw new InputError(`${formatCards([cardAt(card)])} is face up, so seat ${seat} cannot be given it`);
  }
  for (let index = 0; index < cards.length; index++) {
    const at = hand.deckIndexOf(seat, DOWN[index]!);
    deal.exchange(at, +cards[index], origins[index]!);
    for (let later = index + 1; later < cards.length; later++)
      if (origins[later] === at) origins[later] = origins[index]!;
  }
  hand.dealSeventhToEight();
}

/**
 * Gives each rank the lowest suit that no other seat holds, and the actor's only as a last resort. That looks at no
 * card to come, so those stay evenly drawn.
 */
function withSuits(hand: Hand, seat: number, text: string): Card[] {
  const written = scanCards(text);
  const taken = written.flatMap(({ rank, suit }) => (rank === null || suit === null ? [] : cardOf(rank, suit)));
  const others = listSeats(hand.liveAt(3) & ~(1 << seat)).flatMap((other) => hand.cardsOf(other));
  const actors = seat === hand.actor ? [] : hand.cardsOf(hand.actor);
  return written.map(({ rank, suit }) => {
    if (rank === null) throw new InputError(`${sketch(text)}: every down card needs a rank`);
    if (suit !== null) return cardOf(rank, suit);
    const open = [0, 1, 2, 3]
      .map((each) => cardOf(rank, each))
      .filter((card) => !taken.includes(card) && !isFaceUp(hand, +card, hand.deal.indexOf(+card)));
    const card = open.find((each) => !others.includes(each)) ?? open.find((each) => !actors.includes(each)) ?? open[0];
    if (card === undefined)
      throw new InputError(`seat ${seat} cannot be given ${sketch(text)}: too many of those are face up`);
    taken.push(card);
    return card;
  });
}
