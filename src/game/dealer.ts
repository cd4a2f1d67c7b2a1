import { type Card, cardAt } from "./cards.js";
import { CARD_SHIFT, DealCell, DealCells, DEALS_AT_ONCE, offsetOf, positionAt, seatingOf } from "./deal-cells.js";
import { addRank, heldRanks, quickValue, valueOfCards } from "./low.js";
import { listSeats, lowestSeat, MAX_SEATS } from "./seats.js";
import { type Key, Stream } from "./stream.js";

const RANKS = (1 << CARD_SHIFT) - 1;
const NO_KEY: Key = [0, 0, 0, 0];
const scratch = new Uint8Array(7);

/** How many cards of the deck a deal uses. A seat's card is at `index * seats + seat`, but for the seventh of eight seats. */
export function cardsDealt(seats: number): number {
  return seats < 8 ? 7 * seats : 52;
}

/** Where in the deck eight seats find their seventh: the last four cards, and then those that folded seats never got. */
export function leftAfterSixth(cardsHeld: (seat: number) => number): number[] {
  const left = [48, 49, 50, 51];
  for (let at = 24; at < 48; at++) if (cardsHeld(at & 7) <= at >> 3) left.push(at);
  return left;
}

/**
 * One arrangement of the cards: seven for every seat, folded or not. The rotations of a deal share it. Deals are
 * shuffled four at a time, so taking them in order is quickest.
 */
export class Deal {
  seats = 2;
  /** Changes whenever a card may have, so that what was worked out from the cards can be seen to be stale. */
  edition = 0;
  private key = NO_KEY;
  private number = 0;
  private lane = 0;
  /** Which of the four deals in `cells` this is. */
  private column = 0;
  private seating = 0;
  private readonly cells: DealCells;
  /** Those of `cells`, one step nearer. */
  private readonly values: Int32Array;

  /** See {@link DealCells} for `mostSeats`. */
  constructor(mostSeats?: number) {
    this.cells = new DealCells(mostSeats);
    this.values = this.cells.values;
  }

  /** Becomes the deal with this number. A tournament gives its own number, and the hand's (from 1) as `hand`. */
  shuffle(key: Key, number: number, seats: number, hand = 0): this {
    const lane = seats + 16 * hand;
    const column = number & (DEALS_AT_ONCE - 1);
    if (column === 0 || number !== this.number + 1 || key !== this.key || lane !== this.lane) {
      this.cells.shuffle(key, number - column, lane, seats);
      this.key = key;
      this.lane = lane;
      this.seats = seats;
    }
    this.edition = (this.edition + 1) | 0;
    this.number = number;
    this.column = column;
    this.seating = seatingOf(this.cell(0, DealCell.Seating), seats);
    return this;
  }

  /**
   * Fixes some cards of a deal that was just shuffled, and draws the rest from what is left. `known[seat][index]` is a
   * card, or `null` to draw it; no card may come twice. With eight seats, seventh street comes from `spare` instead.
   */
  arrange(known: readonly (readonly (Card | null)[])[], spare: readonly (Card | null)[] = []): this {
    const { seats } = this;
    const deck: number[] = [];
    for (let card = 0; card < 52; card++) deck.push(card);
    const stream = new Stream().seed(this.key, this.number, this.lane);
    // The first word drew the seating.
    stream.next();
    let drawn = 0;
    const take = (at: number): number => {
      const card = deck[at]!;
      deck[at] = deck[drawn++]!;
      return card;
    };
    const cardOr = (card?: Card | null): number => +(card ?? take(drawn + stream.below(52 - drawn)));
    for (const cards of [...known, spare])
      for (const card of cards) if (card !== null) take(deck.indexOf(+card, drawn));
    const dealt: number[] = [];
    for (let index = 0; index < (seats < 8 ? 7 : 6); index++) {
      for (let seat = 0; seat < seats; seat++) dealt.push(cardOr(known[seat]?.[index]));
    }
    if (seats === 8) for (let row = 0; row < 4; row++) dealt.push(cardOr(spare[row]));
    this.load(dealt, seats);
    return this;
  }

  /** Takes the first {@link cardsDealt} card numbers of a deck. */
  load(deck: ArrayLike<number>, seats: number): void {
    if (seats !== this.seats) this.key = NO_KEY;
    this.seats = seats;
    this.edition = (this.edition + 1) | 0;
    const { values, column } = this;
    for (let seat = 0; seat < seats; seat++) {
      const row = offsetOf(seat, 0) | column;
      for (let index = 0, ranks = 0, count = seats < 8 ? 7 : 6; index < count; index++) {
        const card = deck[index * seats + seat]!;
        values[row + offsetOf(0, DealCell.Held + 1 + index)] = (ranks = addRank(ranks, card)) | (card << CARD_SHIFT);
      }
      for (let index = 2, ranks = 0; index < 6; index++) {
        const card = deck[index * seats + seat]!;
        values[row + offsetOf(0, DealCell.Shown - 1 + index)] = (ranks = addRank(ranks, card)) | (card << CARD_SHIFT);
      }
    }
    if (seats === 8) for (let row = 0; row < 4; row++) this.setDeckCard(48 + row, deck[48 + row]!);
    this.setCell(0, DealCell.Leaders, -1);
  }

  /** Writes what {@link load} takes. */
  save(deck: Uint8Array): void {
    const { seats } = this;
    for (let index = 0, at = 0; index < (seats < 8 ? 7 : 6); index++) {
      for (let seat = 0; seat < seats; seat++) deck[at++] = +this.card(seat, index);
    }
    if (seats === 8) for (let row = 0; row < 4; row++) deck[48 + row] = this.deckCard(48 + row);
  }

  /** The position at the table that this deal gives a seat to. */
  positionAt(seat: number): number {
    return positionAt(this.seating, seat);
  }

  /**
   * Eight seats need more cards than there are. This gives the `live` seats their seventh from {@link leftAfterSixth},
   * or gives them all one card if that is too few, and returns it.
   */
  dealFromWhatIsLeft(live: number, cardsHeld: (seat: number) => number): Card | null {
    const left = leftAfterSixth(cardsHeld).map((at) => cardAt(this.deckCard(at)));
    const takers = listSeats(live);
    const shared = left.length < takers.length;
    for (let i = 0; i < takers.length; i++) this.replace(takers[i]!, 6, left[shared ? 0 : i]!);
    return shared ? left[0]! : null;
  }

  /** A seat's card: 0 and 1 are down, 2 to 5 are up, and 6 is the last. */
  card(seat: number, index: number): Card {
    return cardAt(this.cell(seat, DealCell.Held + index + 1) >>> CARD_SHIFT);
  }

  /** The ranks among a seat's first `count` cards, as 13 bits. */
  rankMask(seat: number, count: number): number {
    return heldRanks(this.cell(seat, DealCell.Held | count));
  }

  /** The packed ranks of a seat's first `count` up cards. */
  shownRanks(seat: number, count: number): number {
    return this.cell(seat, DealCell.Shown | count) & RANKS;
  }

  /** The value of a seat's first `count` cards. */
  value(seat: number, count: number): number {
    const value = quickValue(this.cell(seat, DealCell.Held | count) & RANKS, count);
    return value >= 0 ? value : this.valueFrom(seat, 0, count) | 0;
  }

  /** The value of a seat's first `count` up cards. */
  boardValue(seat: number, count: number): number {
    const ranks = this.shownRanks(seat, count);
    // Where the shuffler knows who leads on seventh street, no board is worse than a pair. That spares a table's look-up.
    if (this.cell(0, DealCell.Leaders) >= 0) return ranks;
    const value = quickValue(ranks, count);
    return value >= 0 ? value : this.valueFrom(seat, 2, count) | 0;
  }

  /** The seat with the highest door card. Among equal ranks it is the highest suit, or else the lowest seat. */
  highestDoor(bySuit: boolean): number {
    const leader = this.leaderAt(+bySuit);
    return leader < MAX_SEATS ? leader : this.findHighestDoor(bySuit ? 0 : 3);
  }

  /** Which of some seats has the lowest board on a street after third: the lowest seat among equal boards. */
  lowestBoard(seats: number, street: number): number {
    const leader = this.leaderAt(street);
    return ((seats >> leader) & 1) !== 0 ? leader : this.findLowestBoard(seats, Math.min(street, 6) - 2);
  }

  /** Puts another card in a seat's hand. Keeping every card in the deal different is the caller's job. */
  replace(seat: number, index: number, card: Card): void {
    this.edition = (this.edition + 1) | 0;
    this.rewrite(seat, DealCell.Held + index, DealCell.Held + 7, +card);
    if (index < 2 || index === 6) return;
    this.rewrite(seat, DealCell.Shown + index - 2, DealCell.Shown + 4, +card);
    this.setCell(0, DealCell.Leaders, -1);
  }

  /** Where a card is in the deck, or -1 if this deal does not use it. */
  indexOf(card: number): number {
    const { seats } = this;
    for (let index = 0, at = 0; index < (seats < 8 ? 7 : 6); index++) {
      for (let seat = 0; seat < seats; seat++, at++) if (+this.card(seat, index) === card) return at;
    }
    if (seats === 8) for (let at = 48; at < 52; at++) if (this.deckCard(at) === card) return at;
    return -1;
  }

  /** Puts a card at one place of the deck, and the card that was there at `from`, which is the new one's {@link indexOf}. */
  exchange(at: number, card: number, from: number): void {
    if (from >= 0) this.setDeckCard(from, this.deckCard(at));
    this.setDeckCard(at, card);
  }

  copyFrom(other: Deal): void {
    this.edition = (this.edition + 1) | 0;
    this.seats = other.seats;
    this.key = other.key;
    this.number = other.number;
    this.lane = other.lane;
    this.column = other.column;
    this.seating = other.seating;
    const { values } = this;
    values.set(other.values.length > values.length ? other.values.subarray(0, values.length) : other.values);
  }

  private cell(seat: number, cell: number): number {
    return this.values[offsetOf(seat, cell) | this.column]!;
  }

  private setCell(seat: number, cell: number, value: number): void {
    this.values[offsetOf(seat, cell) | this.column] = value;
  }

  private leaderAt(place: number): number {
    return (this.cell(0, DealCell.Leaders) >> (place << 2)) & 15;
  }

  private findHighestDoor(ignoredBits: number): number {
    const doorOf = (seat: number): number => +this.card(seat, 2) | ignoredBits;
    let highest = 0;
    for (let seat = 1; seat < this.seats; seat++) if (doorOf(seat) > doorOf(highest)) highest = seat;
    return highest;
  }

  private findLowestBoard(seats: number, count: number): number {
    let best = 0x3fffffff;
    let opener = 0;
    for (let rest = seats; rest !== 0; rest &= rest - 1) {
      const seat = lowestSeat(rest);
      const value = this.boardValue(seat, count);
      // All ones if this board is lower. Cards are random, so a branch here would be mispredicted half of the time.
      const lower = (value - best) >> 31;
      best ^= (best ^ value) & lower;
      opener ^= (opener ^ seat) & lower;
    }
    return opener;
  }

  private valueFrom(seat: number, from: number, count: number): number {
    for (let index = 0; index < count; index++) scratch[index] = +this.card(seat, from + index);
    return valueOfCards(scratch, 0, count);
  }

  private deckCard(at: number): number {
    const { seats } = this;
    if (at >= 48 && seats === 8) return this.cell(at & 7, DealCell.Spare) >>> CARD_SHIFT;
    return +this.card(at % seats, (at / seats) | 0);
  }

  private setDeckCard(at: number, card: number): void {
    const { seats } = this;
    if (at >= 48 && seats === 8) this.setCell(at & 7, DealCell.Spare, card << CARD_SHIFT);
    else this.replace(at % seats, (at / seats) | 0, cardAt(card));
  }

  /** Puts a card in the cell after `after`, and works out the packed ranks again from there to the `last` cell. */
  private rewrite(seat: number, after: number, last: number, card: number): void {
    for (let ranks = this.cell(seat, after) & RANKS; after < last;) {
      ranks = addRank(ranks, card);
      this.setCell(seat, ++after, ranks | (card << CARD_SHIFT));
      card = this.cell(seat, after + 1) >>> CARD_SHIFT;
    }
  }
}
