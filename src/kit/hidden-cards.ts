// Imagining the cards that somebody has not seen. Each function lays out a deck in the order dealt, and the hand takes it.
import { InputError } from "../base/errors.js";
import { sketch } from "../base/sketch.js";
import type { View } from "../bot/contract.js";
import { type Card, cardAt, formatCards, RANK_LETTERS, scanCards } from "../game/cards.js";
import { cardsDealt } from "../game/dealer.js";
import { type Hand, Intent } from "../game/hand.js";

/** Where a seat's down cards come among its seven. */
export const DOWN: readonly number[] = [0, 1, 6];

/** A deck in which some places are settled, and the others are still to be drawn. */
class Layout {
  readonly deck = new Uint8Array(52);
  /** The settled places, and the cards in them: a bit for each, the first 32 in one word and the rest in another. */
  private readonly bits = new Int32Array(4);

  clear(): this {
    const { bits } = this;
    bits[0] = bits[1] = bits[2] = bits[3] = 0;
    return this;
  }

  has(card: number): boolean {
    return (this.bits[2 + (card >> 5)]! & (1 << card)) !== 0;
  }

  settle(at: number, card: number): void {
    this.deck[at] = card;
    this.bits[at >> 5]! |= 1 << at;
    this.bits[2 + (card >> 5)]! |= 1 << card;
  }

  /** Draws the open places, evenly. */
  fill(seats: number, random: () => number): Uint8Array {
    const { deck, bits } = this;
    const count = cardsDealt(seats);
    // Drawing again when a card is taken is quickest until most of them are. The rest are then drawn from a list.
    let at = 0;
    for (let misses = 0; at < count && misses < 8;) {
      if ((bits[at >> 5]! & (1 << at)) !== 0) at++;
      else {
        const card = below(52, random);
        if (this.has(card)) misses++;
        else this.settle(at++, card);
      }
    }
    if (at === count) return deck;
    let left = 0;
    for (let card = 0; card < 52; card++) if (!this.has(card)) free[left++] = card;
    for (; at < count; at++) {
      if ((bits[at >> 5]! & (1 << at)) !== 0) continue;
      const pick = below(left, random);
      deck[at] = free[pick]!;
      free[pick] = free[--left]!;
    }
    return deck;
  }
}

const layout = new Layout();
const free = new Uint8Array(52);

/** A whole number below `bound`, from a caller's `random`. */
export function below(bound: number, random: () => number): number {
  const fraction = typeof random === "function" ? random() : NaN;
  if (fraction >= 0 && fraction < 1) return Math.floor(fraction * bound);
  const wrong = typeof random === "function" ? `one that gave ${sketch(fraction)}` : sketch(random);
  throw new InputError(
    `random must be a function that gives a number from 0 up to, but not including, 1, not ${wrong}`,
  );
}

export function dealAfresh(hand: Hand, random: () => number): void {
  hand.deal.load(layout.clear().fill(hand.seats, random), hand.seats);
  hand.start();
}

function impossible(why: string): InputError {
  return new InputError(`this view is of no possible hand: ${why}`);
}

function settleSeen(at: number, card: Card | undefined): void {
  if (typeof card !== "number" || card >>> 0 !== card || card > 51) throw impossible(`${sketch(card)} is no card`);
  if (layout.has(card)) throw impossible(`it has ${formatCards([card])} twice`);
  layout.settle(at, card);
}

/** Deals what a view shows, draws the rest, and plays its history. The hand must have the view's stakes. */
export function dealFromView(hand: Hand, view: View, random: () => number): void {
  const { seats } = hand;
  const { seat: mySeat, cards, history } = view;
  if (!(mySeat >= 0 && mySeat < seats)) throw impossible(`it has no seat ${sketch(mySeat)}`);
  layout.clear();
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
  const deck = layout.fill(seats, random);
  hand.deal.load(deck, seats);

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
  exchange(deck, 52, hand.deckIndexOf(mySeat, 6), +cards[6]!);
  hand.redeal(deck);
}

/** Settles the boards and a community card, and the down cards of a set of seats. */
function settleKnown(hand: Hand, knowing: number): void {
  hand.deal.save(layout.clear().deck);
  for (let seat = 0; seat < hand.seats; seat++) {
    const knows = ((knowing >> seat) & 1) === 1;
    const held = knows || hand.community >= 0 ? hand.cardsHeld(seat) : Math.min(hand.cardsHeld(seat), 6);
    for (let index = knows ? 0 : 2; index < held; index++) {
      const at = hand.deckIndexOf(seat, index);
      layout.settle(at, layout.deck[at]!);
    }
  }
}

/** Draws again all the cards that none of a set of seats has seen. */
export function redrawUnseen(hand: Hand, seats: number, random: () => number): void {
  settleKnown(hand, seats);
  hand.redeal(layout.fill(hand.seats, random));
}

/** Puts a card in a place of a deck, and the card from there where that one was, if it was among the first `count`. */
function exchange(deck: Uint8Array, count: number, at: number, card: number): void {
  for (let other = 0; other < count; other++) if (deck[other] === card) deck[other] = deck[at]!;
  deck[at] = card;
}

/** The choice of a suit looks at no card to come, so those stay evenly drawn. */
export function giveDownCards(hand: Hand, seat: number, cards: string | readonly Card[]): void {
  const wanted = wantedOf(cards);
  const most = hand.cardsHeld(seat) === 7 && hand.community < 0 ? 3 : 2;
  if (wanted.length < 2 || wanted.length > most)
    throw new InputError(`seat ${seat} has ${most} down cards, and was given ${wanted.length}`);
  const othersHold: number[] = [];
  for (let other = 0; other < hand.seats; other++) {
    if (other === seat) continue;
    for (const index of DOWN) if (index < hand.cardsHeld(other)) othersHold.push(+hand.deal.card(other, index));
  }
  settleKnown(hand, 0);
  const { deck } = layout;
  if (wanted.length < most) layout.settle(hand.deckIndexOf(seat, 6), +hand.deal.card(seat, 6));
  // Named cards go first, so that an open suit does not take one of them.
  for (const choices of [1, 4]) {
    wanted.forEach((each, index) => {
      if (each.length !== choices) return;
      const open = each.filter((card) => !layout.has(card));
      const card = open.find((one) => !othersHold.includes(one)) ?? open[0];
      if (card === undefined) {
        const name = choices === 1 ? formatCards([cardAt(each[0]!)]) : `every ${RANK_LETTERS[each[0]! >> 2]}`;
        throw new InputError(
          `seat ${seat} cannot be given ${sketch(cards)}: ${name} is face up, or is its own already`,
        );
      }
      const at = hand.deckIndexOf(seat, DOWN[index]!);
      exchange(deck, cardsDealt(hand.seats), at, card);
      layout.settle(at, card);
    });
  }
  hand.redeal(deck);
}

/** For each card, the numbers of those that would do. */
function wantedOf(cards: string | readonly Card[]): number[][] {
  if (typeof cards === "string") {
    return scanCards(cards).map(({ rank, suit }) => {
      if (rank === null) throw new InputError(`${sketch(cards)}: every down card needs a rank`);
      return (suit === null ? [0, 1, 2, 3] : [suit]).map((each) => 4 * (rank - 1) + each);
    });
  }
  if (Array.isArray(cards) && cards.every((card) => Number.isInteger(card) && card >= 0 && card < 52))
    return cards.map((card) => [+card]);
  throw new InputError(`down cards are a list of cards, or text such as "A2", not ${sketch(cards)}`);
}
