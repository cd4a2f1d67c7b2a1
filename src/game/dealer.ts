import type { Card } from "./cards.js";
import * as low from "./low.js";
import { type Key, Stream } from "./stream.js";

// As constants, V8 inlines these without checking them at every call.
const { addRank, heldRanks, quickValue, valueOfCards } = low;
const cardAt = (index: number): Card => index as unknown as Card;

// `cells` has a row for each seat, of 16 cells. Cell `i` holds its card `i` above the packed ranks of its cards up to
// that one, and cell `BOARD + n` holds the value of its first `n` up cards.
const ROW = 16;
const BOARD = 8;
const CARD_SHIFT = 26;
const RANKS = (1 << CARD_SHIFT) - 1;
/** Where the four cards that eight seats leave after sixth street lie in the deck. */
const SPARE = 48;

const scratch = new Uint8Array(7);
/** A deck in order, eight cards to a word. No byte is above 63, so no word is a NaN, and each is copied bit for bit. */
const FRESH = new Float64Array(Uint8Array.from({ length: 56 }, (_, card) => (card < 52 ? card : 0)).buffer);

/**
 * One arrangement of the cards. It draws third street, and then the rest, only when a hand gets that far: a card for
 * every seat, folded or not. It keeps what it drew, so the rotations of a deal share the work.
 */
export class Deal {
  seats = 2;
  /** The seat of each position at the table, three bits each: the order drawn for this deal. */
  private seating = 0;
  /** The last street drawn: 2, 3 or 7. */
  private street = 2;
  private readonly stream = new Stream();
  /** The cards drawn, in order, and then the rest. It has room for a seventh card that eight seats are never dealt. */
  private readonly deck = new Uint8Array(56);
  /** The same bytes, so that a fresh deck takes seven stores. */
  private readonly deckWords = new Float64Array(this.deck.buffer);
  private readonly cells = new Int32Array(8 * ROW);

  /** Becomes the deal with this number. A tournament gives its own number, and the hand's (from 1) as `hand`. */
  shuffle(key: Key, number: number, seats: number, hand = 0): this {
    this.seats = seats;
    this.street = 2;
    const { deckWords, stream } = this;
    deckWords[6] = FRESH[6]!;
    deckWords[5] = FRESH[5]!;
    deckWords[4] = FRESH[4]!;
    deckWords[3] = FRESH[3]!;
    deckWords[2] = FRESH[2]!;
    deckWords[1] = FRESH[1]!;
    deckWords[0] = FRESH[0]!;
    stream.seed(key, number, seats + 16 * hand);

    // An inside-out shuffle, with all of its picks taken from one word.
    let fraction = stream.next() >>> 4;
    let seating = 0;
    for (let position = 1; position < seats; position++) {
      fraction = Math.imul(fraction, position + 1);
      const pick = 3 * (fraction >>> 28);
      fraction &= 0x0fffffff;
      seating |= ((seating >> pick) & 7) << (3 * position);
      seating = (seating & ~(7 << pick)) | (position << pick);
    }
    this.seating = seating;
    return this;
  }

  /**
   * Fixes some cards of a deal that was just shuffled, and draws the rest from what is left. `known[seat][index]` is a
   * card, or `null` to draw it; no card may come twice. With eight seats, seventh street comes from `spare` instead.
   */
  arrange(known: readonly (readonly (Card | null)[])[], spare: readonly (Card | null)[] = []): this {
    const { deck, seats } = this;
    let drawn = 0;
    const draw = (): number => (this.stream.drawCards(deck, drawn, drawn + 1), deck[drawn++]!);
    for (const cards of [...known, spare]) {
      for (const card of cards) if (card !== null) deck[deck.indexOf(+card, drawn)] = deck[drawn++]!;
    }
    for (let index = 0; index < (seats < 8 ? 7 : 6); index++) {
      for (let seat = 0; seat < seats; seat++) this.place(seat, index, +(known[seat]?.[index] ?? draw()));
    }
    if (seats === 8)
      deck.set(
        [0, 1, 2, 3].map((index) => +(spare[index] ?? draw())),
        SPARE,
      );
    this.street = 7;
    return this;
  }

  /** The seat that this deal gives to a position at the table. */
  seatOf(position: number): number {
    return (this.seating >> (3 * position)) & 7;
  }

  /** Makes sure that the cards up to this street are drawn. */
  drawThrough(street: number): void {
    if (this.street === 2) this.drawThirdStreet();
    if (this.street < street) this.drawLaterStreets();
  }

  /**
   * Eight seats need more cards than there are. This gives the `live` seats their seventh from the last four cards, and
   * then from those that folded seats never got, or gives them all one card if that is too few, and returns it.
   */
  dealFromWhatIsLeft(live: number, cardsHeld: (seat: number) => number): Card | null {
    const { deck } = this;
    const left = [deck[SPARE]!, deck[SPARE + 1]!, deck[SPARE + 2]!, deck[SPARE + 3]!];
    const takers: number[] = [];
    for (let seat = 0; seat < 8; seat++) if ((live >> seat) & 1) takers.push(seat);
    for (let index = 3; index < 6; index++) {
      for (let seat = 0; seat < 8; seat++) if (cardsHeld(seat) <= index) left.push(+this.card(seat, index));
    }
    const shared = left.length < takers.length;
    for (let i = 0; i < takers.length; i++) this.place(takers[i]!, 6, left[shared ? 0 : i]!);
    return shared ? cardAt(left[0]!) : null;
  }

  /** A seat's card: 0 and 1 are down, 2 to 5 are up, and 6 is the last. */
  card(seat: number, index: number): Card {
    return cardAt(this.cells[(seat << 4) | index]! >>> CARD_SHIFT);
  }

  /** The ranks among a seat's first `count` cards, as 13 bits. */
  rankMask(seat: number, count: number): number {
    return heldRanks(this.cells[(seat << 4) | (count - 1)]!);
  }

  /** The value of a seat's first `count` cards. */
  value(seat: number, count: number): number {
    const value = quickValue(this.cells[(seat << 4) | (count - 1)]! & RANKS, count);
    return value >= 0 ? value : this.valueFrom(seat, 0, count);
  }

  /** The value of a seat's first `count` up cards. */
  boardValue(seat: number, count: number): number {
    return this.cells[(seat << 4) | BOARD | count]!;
  }

  /** Puts another card in a seat's hand. Keeping every card in the deal different is the caller's job. */
  replace(seat: number, index: number, card: Card): void {
    this.place(seat, index, +card);
    for (let later = index + 1; later < 7; later++) this.place(seat, later, +this.card(seat, later));
  }

  copyFrom(other: Deal): void {
    this.seats = other.seats;
    this.seating = other.seating;
    this.street = other.street;
    this.stream.copyFrom(other.stream);
    this.deck.set(other.deck);
    this.cells.set(other.cells);
  }

  private valueFrom(seat: number, from: number, count: number): number {
    for (let index = 0; index < count; index++) scratch[index] = +this.card(seat, from + index);
    return valueOfCards(scratch, 0, count);
  }

  /** Gives a seat a card, after all its earlier ones. The two functions below do the same for many cards at once. */
  private place(seat: number, index: number, card: number): void {
    const { cells } = this;
    const at = ROW * seat + index;
    cells[at] = addRank(index > 0 ? cells[at - 1]! & RANKS : 0, card) | (card << CARD_SHIFT);
    if (index >= 2 && index < 6) cells[at + BOARD - 1] = this.valueFrom(seat, 2, index - 1);
  }

  private drawThirdStreet(): void {
    const { cells, deck, seats } = this;
    this.stream.drawCards(deck, 0, 3 * seats);
    for (let seat = 0; seat < seats; seat++) {
      const row = (seat & 7) << 4;
      const from = 3 * (seat & 7);
      const first = deck[from]!;
      const second = deck[from + 1]!;
      const door = deck[from + 2]!;
      const one = addRank(0, first);
      const two = addRank(one, second);
      cells[row] = one | (first << CARD_SHIFT);
      cells[row + 1] = two | (second << CARD_SHIFT);
      cells[row + 2] = addRank(two, door) | (door << CARD_SHIFT);
      cells[row + BOARD + 1] = addRank(0, door);
    }
    this.street = 3;
  }

  private drawLaterStreets(): void {
    const { cells, deck } = this;
    const seats = this.seats & 15;
    this.stream.drawCards(deck, 3 * seats, seats === 8 ? 52 : 7 * seats);
    for (let seat = 0; seat < seats; seat++) {
      const row = (seat & 7) << 4;
      const from = 3 * seats + (seat & 7);
      const fourth = deck[from]!;
      const fifth = deck[from + seats]!;
      const sixth = deck[from + 2 * seats]!;
      const last = deck[from + 3 * seats]!;
      const four = addRank(cells[row + 2]! & RANKS, fourth);
      const five = addRank(four, fifth);
      const six = addRank(five, sixth);
      cells[row + 3] = four | (fourth << CARD_SHIFT);
      cells[row + 4] = five | (fifth << CARD_SHIFT);
      cells[row + 5] = six | (sixth << CARD_SHIFT);
      cells[row + 6] = addRank(six, last) | (last << CARD_SHIFT);

      const twoUp = addRank(cells[row + BOARD + 1]!, fourth);
      const threeUp = addRank(twoUp, fifth);
      const fourUp = addRank(threeUp, sixth);
      // With at most one pair, a board's packed ranks are its value.
      const isPlain = quickValue(fourUp, 4) >= 0;
      cells[row + BOARD + 2] = twoUp;
      cells[row + BOARD + 3] = isPlain ? threeUp : this.valueFrom(seat, 2, 3);
      cells[row + BOARD + 4] = isPlain ? fourUp : this.valueFrom(seat, 2, 4);
    }
    this.street = 7;
  }
}
