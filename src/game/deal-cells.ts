// Four deals in a row, as the shuffler in tools/build/assembly writes them: a cell is four integers, one for a deal.
import SHUFFLE_WASM from "../../assets/shuffle.wasm.json" with { type: "json" };
import { startWasm, type WasmAddress, type WasmProgram } from "../base/wasm.js";
import { integers } from "./integers.js";
import { MAX_SEATS } from "./seats.js";
import { highWord, type Key } from "./stream.js";

/** The cells of a seat's row. */
export const enum DealCell {
  /** `Held + n` has the seat's `n`th card, from 1, above the packed ranks of its first `n` cards. */
  Held = 0,
  /** `Shown + n` has the same for its up cards. */
  Shown = 8,
  /** In seat 0's row: the word that draws the seating. */
  Seating = 13,
  /**
   * In seat 0's row, four bits each: the seat with the highest door card by rank alone, and then by suit too; and at
   * places 4 to 7, the seat with the lowest board on that street. 15 means that it has to be worked out.
   */
  Leaders = 14,
  /** In the first four rows: the cards that eight seats leave after sixth street. */
  Spare = 15,
}

export const CARD_SHIFT = 26;
export const DEALS_AT_ONCE = 4;
const ROW_SIZE = 16 * DEALS_AT_ONCE;

/** Where the first deal has a cell of a seat's row. */
export function offsetOf(seat: number, cell: number): number {
  return (seat << 6) | (cell << 2);
}

interface Shuffler extends WasmProgram {
  readonly shuffle: (...words: number[]) => void;
  readonly ROOM: WasmAddress;
}

const SIZE = MAX_SEATS * ROW_SIZE;
/** So many on a thread, the first to be asked for, are in the shuffler's memory, which is never freed. */
const MOST_IN_PLACE = 8;

/** It starts at its first use: a sandbox has no WebAssembly, and never shuffles. */
let shuffler: Shuffler | null = null;
let made = 0;
/** By seats: the place after those, from which all other cells are copied. */
const spares: Int32Array[] = [];

function cellsAt(place: number, seats: number): Int32Array {
  shuffler ??= startWasm(SHUFFLE_WASM) as Shuffler;
  return new Int32Array(shuffler.memory.buffer, shuffler.ROOM.value + 4 * SIZE * place, seats * ROW_SIZE);
}

export class DealCells {
  readonly values: Int32Array;
  /** Where `values` are in the shuffler's memory, or 0. */
  private readonly address: number;

  /** With `seats`, it is quick to make, and has room for no more than those. */
  constructor(seats?: number) {
    const isInPlace = seats === undefined && made < MOST_IN_PLACE;
    this.values = isInPlace ? cellsAt(made++, MAX_SEATS) : integers((seats ?? MAX_SEATS) * ROW_SIZE);
    this.address = isInPlace ? this.values.byteOffset : 0;
  }

  /** Takes four deals, from one whose number is a multiple of four. */
  shuffle(key: Key, first: number, lane: number, seats: number): void {
    const address = this.address || (spares[seats] ??= cellsAt(MOST_IN_PLACE, seats)).byteOffset;
    shuffler!.shuffle(address, key[0], key[1], key[2], key[3], first | 0, highWord(first), lane, seats);
    if (this.address === 0) this.values.set(spares[seats]!);
  }
}

// The order in which a deal seats the table: an inside-out shuffle, with all of its picks taken from one word.
// The picks are the digits of one number below `seats!`, so each seating is worked out once, and then looked up.

const FACTORIALS = [1, 1, 2, 6, 24, 120, 720, 5040, 40320];
/** Those of a table's size start at its factorial, which the smaller ones never reach. 0 is not yet worked out. */
const SEATINGS = new Int32Array(2 * 40320);

/** The seating that a word draws: the position at the table that each seat gets, three bits each. */
export function seatingOf(word: number, seats: number): number {
  const count = FACTORIALS[seats]!;
  const fraction = word >>> 4;
  return (SEATINGS[count + (((fraction * count) / 2 ** 28) | 0)] ||= shuffled(fraction, seats));
}

export function positionAt(seating: number, seat: number): number {
  return (seating >> Math.imul(3, seat)) & 7;
}

function shuffled(fraction: number, seats: number): number {
  const seatOf = [0];
  for (let position = 1; position < seats; position++) {
    fraction = Math.imul(fraction, position + 1);
    const pick = fraction >>> 28;
    fraction &= 0x0fffffff;
    seatOf[position] = seatOf[pick] ?? position;
    seatOf[pick] = position;
  }
  return seatOf.reduce((seating, seat, position) => seating | (position << (3 * seat)), 0);
}
