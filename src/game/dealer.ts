import { type Card, cardAt } from "./cards.js";
import { addRank, heldRanks, quickValue, valueOfCards } from "./low.js";
import { type Key, Stream } from "./stream.js";

// Offsets in `cells`. Each block has eight cells for a seat, one for each of its cards in the order dealt.
const CARDS = 0;
/** The packed ranks of a seat's cards up to that one. */
const RANKS = 64;
/** The packed ranks of its up cards up to that one. */
const BOARDS = 128;
/** The four cards that eight seats leave in the deck after sixth street. */
const SPARE = 192;

const FRESH_DECK = new Int32Array(Uint8Array.from({ length: 52 }, (_, card) => card).buffer);

/**
 * One arrangement of the cards. It draws a street only when a hand reaches it, a card for every seat, folded or not,
 * and keeps what it drew: the rotations of a deal share the work.
 */
export class Deal {
  seats = 2;
  /** The seat of each position at the table, three bits each: the order drawn for this deal. */
  private seating = 0;
  /** The last street drawn; 2 before any. */
  private street = 2;
  private drawn = 0;
  private readonly stream = new Stream();
  /** From `drawn` on, the cards not yet drawn. */
  private readonly deck = new Uint8Array(52);
  /** The same bytes, so that a fresh deck takes 13 stores. */
  private readonly deckWords = new Int32Array(this.deck.buffer);
  private readonly cells = new Int32Array(SPARE + 4);

  /** Becomes the deal with this number. A tournament gives its own number, and the hand's (from 1) as `hand`. */
  shuffle(key: Key, number: number, seats: number, hand = 0): this {
    this.seats = seats;
    this.street = 2;
    this.drawn = 0;
    const { deckWords, stream } = this;
    for (let i = 0; i < 13; i++) deckWords[i] = FRESH_DECK[i]!;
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
    const { deck, cells, seats } = this;
    for (const cards of [...known, spare]) {
      for (const card of cards) if (card !== null) deck[deck.indexOf(+card, this.drawn)] = deck[this.drawn++]!;
    }
    for (let index = 0; index < (seats < 8 ? 7 : 6); index++) {
      for (let seat = 0; seat < seats; seat++) this.place(seat, index, +(known[seat]?.[index] ?? this.draw()));
    }
    if (seats === 8) for (let i = 0; i < 4; i++) cells[SPARE + i] = +(spare[i] ?? this.draw());
    this.street = 7;
    return this;
  }

  /** The seat that this deal gives to a position at the table. */
  seatOf(position: number): number {
    return (this.seating >> (3 * position)) & 7;
  }

  /** Makes sure that the cards up to this street are drawn. */
  drawThrough(street: number): void {
    while (this.street < street) {
      if (this.street === 2) this.drawThirdStreet();
      else this.drawNextStreet();
    }
  }

  /**
   * Eight seats need more cards than there are. This gives the `live` seats their seventh from the last four cards, and
   * then from those that folded seats never got, or gives them all one card if that is too few, and returns it.
   */
  dealFromWhatIsLeft(live: number, cardsHeld: (seat: number) => number): Card | null {
    const { cells } = this;
    const left = [cells[SPARE]!, cells[SPARE + 1]!, cells[SPARE + 2]!, cells[SPARE + 3]!];
    const takers: number[] = [];
    for (let seat = 0; seat < 8; seat++) if ((live >> seat) & 1) takers.push(seat);
    for (let index = 3; index < 6; index++) {
      for (let seat = 0; seat < 8; seat++) if (cardsHeld(seat) <= index) left.push(cells[CARDS + 8 * seat + index]!);
    }
    const shared = left.length < takers.length;
    for (let i = 0; i < takers.length; i++) this.place(takers[i]!, 6, left[shared ? 0 : i]!);
    return shared ? cardAt(left[0]!) : null;
  }

  /** A seat's card: 0 and 1 are down, 2 to 5 are up, and 6 is the last. */
  card(seat: number, index: number): Card {
    return cardAt(this.cells[CARDS + 8 * seat + index]!);
  }

  /** The ranks among a seat's first `count` cards, as 13 bits. */
  rankMask(seat: number, count: number): number {
    return heldRanks(this.cells[RANKS + 8 * seat + count - 1]!);
  }

  /** The value of a seat's first `count` cards. */
  value(seat: number, count: number): number {
    const value = quickValue(this.cells[RANKS + 8 * seat + count - 1]!, count);
    return value >= 0 ? value : valueOfCards(this.cells, CARDS + 8 * seat, count);
  }

  /** The value of a seat's first `count` up cards. */
  boardValue(seat: number, count: number): number {
    const value = quickValue(this.cells[BOARDS + 8 * seat + count + 1]!, count);
    return value >= 0 ? value : valueOfCards(this.cells, CARDS + 8 * seat + 2, count);
  }

  /** Puts another card in a seat's hand. Keeping every card in the deal different is the caller's job. */
  replace(seat: number, index: number, card: Card): void {
    const { cells } = this;
    cells[CARDS + 8 * seat + index] = +card;
    for (let later = index; later < 7; later++) this.place(seat, later, cells[CARDS + 8 * seat + later]!);
  }

  copyFrom(other: Deal): void {
    this.seats = other.seats;
    this.seating = other.seating;
    this.street = other.street;
    this.drawn = other.drawn;
    this.stream.copyFrom(other.stream);
    this.deck.set(other.deck);
    this.cells.set(other.cells);
  }

  /** One step of a Fisher-Yates shuffle. */
  private draw(): number {
    const { deck } = this;
    const top = this.drawn++;
    const pick = top + this.stream.below(52 - top);
    const card = deck[pick]!;
    deck[pick] = deck[top]!;
    return card;
  }

  private place(seat: number, index: number, card: number): void {
    const { cells } = this;
    const at = 8 * seat + index;
    cells[CARDS + at] = card;
    cells[RANKS + at] = addRank(index > 0 ? cells[RANKS + at - 1]! : 0, card);
    if (index >= 2) cells[BOARDS + at] = addRank(index > 2 ? cells[BOARDS + at - 1]! : 0, card);
  }

  private drawThirdStreet(): void {
    const { cells } = this;
    for (let at = 0, end = 8 * this.seats; at < end; at += 8) {
      let ranks = 0;
      let card = 0;
      for (let index = 0; index < 3; index++) {
        cells[CARDS + at + index] = card = this.draw();
        cells[RANKS + at + index] = ranks = addRank(ranks, card);
      }
      cells[BOARDS + at + 2] = addRank(0, card);
    }
    this.street = 3;
  }

  private drawNextStreet(): void {
    const { cells, seats } = this;
    const index = this.street++;
    if (index === 6 && seats === 8) {
      for (let i = 0; i < 4; i++) cells[SPARE + i] = this.draw();
      return;
    }
    for (let at = index, end = 8 * seats; at < end; at += 8) {
      const card = this.draw();
      cells[CARDS + at] = card;
      cells[RANKS + at] = addRank(cells[RANKS + at - 1]!, card);
      cells[BOARDS + at] = addRank(cells[BOARDS + at - 1]!, card);
    }
  }
}
