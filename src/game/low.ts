// The evaluator. A hand's ranks are 13-bit masks, ace lowest: those held once, twice, three and four times.
// A low is `shape << 26 | repeated ranks << 13 | the ranks of the best five`, so that lower numbers are better hands.
import { type Card, parseCards, RANK_LETTERS } from "./cards.js";

declare const lowBrand: unique symbol;

/**
 * The value of some cards: smaller is better. Compare it with another of as many cards (five or more count as five),
 * as in `view.low <= lowOf("87654")`. It is a number at run time; `+low` gives it as one.
 */
export interface Low {
  readonly [lowBrand]: true;
  valueOf(): number;
}

const ALL_RANKS = 0x1fff;
// One pair needs no shape of its own: its repeated rank already puts it behind every unpaired hand.
const TWO_PAIR = 1 << 26;
const TRIPS = 2 << 26;
const FULL_HOUSE = 3 << 26;
const QUADS = 4 << 26;

const BITS = new Uint8Array(8192);
/** The lowest five bits of a mask, or 0 if it has fewer. */
const LOWEST_FIVE = new Uint16Array(8192);
for (let mask = 1; mask < 8192; mask++) {
  BITS[mask] = BITS[mask >> 1]! + (mask & 1);
  if (BITS[mask]! >= 5)
    LOWEST_FIVE[mask] = BITS[mask] === 5 ? mask : LOWEST_FIVE[mask ^ (1 << (31 - Math.clz32(mask)))]!;
}

/** By `card << 6 | card`: the mask of their ranks. One look-up is quicker than two shifts. */
const RANKS_OF_TWO = new Uint16Array(52 << 6);
for (let cards = 0; cards < RANKS_OF_TWO.length; cards++)
  RANKS_OF_TWO[cards] = (1 << (cards >> 8)) | (1 << ((cards & 63) >> 2));

/** The low with this number. */
export function lowAt(value: number): Low {
  return value as unknown as Low;
}

/** How many bits are set in a mask of ranks, or of seats. */
export function countBits(mask: number): number {
  return BITS[mask]!;
}

/** The value of `count` cards, 1 to 7, from the masks of the ranks that they hold at least once, twice, and so on. */
export function valueOfMasks(once: number, twice: number, thrice: number, four: number, count: number): number {
  const different = BITS[once]!;
  if (different >= 5) return LOWEST_FIVE[once]!;
  const repeats = (count < 5 ? count : 5) - different;
  if (repeats === 0) return once;
  const pair = twice & -twice;
  if (repeats === 1) return (pair << 13) | once;
  const others = twice ^ pair;
  if (repeats === 2) {
    return others === 0 ? TRIPS | (thrice << 13) | once : TWO_PAIR | ((pair | (others & -others)) << 13) | once;
  }
  return others === 0 ? QUADS | (four << 13) | once : FULL_HOUSE | ((thrice & -thrice) << 13) | once;
}

/** The value of the `count` card numbers that start at `from`. */
export function valueOfCards(cards: ArrayLike<number>, from: number, count: number): number {
  if (count === 7) {
    // Nineteen hands in twenty have five different ranks, and need only the first mask.
    const held =
      RANKS_OF_TWO[(cards[from]! << 6) | cards[from + 1]!]! |
      RANKS_OF_TWO[(cards[from + 2]! << 6) | cards[from + 3]!]! |
      RANKS_OF_TWO[(cards[from + 4]! << 6) | cards[from + 5]!]! |
      (1 << (cards[from + 6]! >> 2));
    const five = LOWEST_FIVE[held]!;
    if (five !== 0) return five;
  }
  return valueWithRepeats(cards, from, count);
}

function valueWithRepeats(cards: ArrayLike<number>, from: number, count: number): number {
  let once = 0;
  let twice = 0;
  let thrice = 0;
  let four = 0;
  for (let i = from; i < from + count; i++) {
    const bit = 1 << (cards[i]! >> 2);
    four |= thrice & bit;
    thrice |= twice & bit;
    twice |= once & bit;
    once |= bit;
  }
  return valueOfMasks(once, twice, thrice, four, count);
}

/** Adds a card to `ranks`, which packs the first two masks into one word: once in the low 13 bits, twice above them. */
export function addRank(ranks: number, card: number): number {
  const bit = 1 << (card >> 2);
  return ranks | bit | ((ranks & bit) << 13);
}

/** The ranks held at all, out of packed `ranks`. */
export function heldRanks(ranks: number): number {
  return ranks & ALL_RANKS;
}

/** The value of `count` cards from their packed `ranks`, or -1 for two pair and worse, which need the other masks. */
export function quickValue(ranks: number, count: number): number {
  const once = ranks & ALL_RANKS;
  if (count < 5) return BITS[once]! + 1 >= count ? ranks : -1;
  const five = LOWEST_FIVE[once]!;
  if (five !== 0) return five;
  const twice = ranks ^ once;
  return BITS[once] === 4 ? (twice & -twice) | once : -1;
}

/** The value of up to seven cards, given as cards or as text such as `"87654"`. */
export function lowOf(cards: string | readonly Card[]): Low {
  const list = typeof cards === "string" ? parseCards(cards) : cards;
  if (list.length > 7) throw new RangeError(`a hand has at most 7 cards, not ${list.length}`);
  return lowAt(valueOfCards(list as unknown as number[], 0, list.length));
}

/** A low as its ranks, larger groups first and then from the top: `"7-5-4-3-2"`, `"A-A-K-Q-J"`. */
export function describeLow(low: Low): string {
  const shape = +low & ~(TWO_PAIR - 1);
  const repeated = (+low >> 13) & ALL_RANKS;
  const letters = (mask: number, times: number): string[] =>
    RANK_LETTERS.split("")
      .flatMap((letter, rank) => ((mask >> rank) & 1 ? Array<string>(times).fill(letter) : []))
      .toReversed();
  return [
    ...letters(repeated, shape === QUADS ? 4 : shape >= TRIPS ? 3 : 2),
    ...letters(+low & ALL_RANKS & ~repeated, shape === FULL_HOUSE ? 2 : 1),
  ].join("-");
}

/** How many cards of each rank a player has seen. Each binary digit of the counts is a mask, so a board adds at once. */
export class SeenCards {
  private ones = 0;
  private twos = 0;
  private fours = 0;
  private cards = 0;

  clear(): void {
    this.ones = this.twos = this.fours = this.cards = 0;
  }

  /** Adds so many cards by their packed ranks, which leave out any third or fourth of a rank: see {@link isWhole}. */
  add(ranks: number, cards: number): void {
    const twice = ranks >> 13;
    const once = heldRanks(ranks) ^ twice;
    const carry = twice | (this.ones & once);
    this.ones ^= once;
    this.fours |= this.twos & carry;
    this.twos ^= carry;
    this.cards = (this.cards + cards) | 0;
  }

  addCard(card: Card): void {
    this.add(1 << (+card >> 2), 1);
  }

  /** Whether every card that was added has been counted. */
  isWhole(): boolean {
    return countBits(this.ones) + 2 * countBits(this.twos) + 4 * countBits(this.fours) === this.cards;
  }

  /** The count of a rank, from 1. */
  of(rank: number): number {
    const bit = (rank - 1) | 0;
    return ((this.ones >> bit) & 1) | (((this.twos >> bit) & 1) << 1) | (((this.fours >> bit) & 1) << 2);
  }
}
