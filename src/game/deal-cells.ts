// Four deals in a row, as the shuffler in assembly/shuffle.ts writes them: each cell is four integers, one for a deal.
import { MAX_SEATS } from "./seats.js";
import { SHUFFLE_WASM } from "./shuffle-wasm.js";
import type { Key } from "./stream.js";

/** The cells of a seat's row. */
export const enum Cell {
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
export const ROW_SIZE: number = 16 * DEALS_AT_ONCE;

/** Where the first deal has a cell of a seat's row. */
export function placeOf(seat: number, cell: number): number {
  return (seat << 6) | (cell << 2);
}

// TypeScript has these types only along with those of a browser.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => {
    exports: { shuffle: Shuffler["shuffle"]; memory: { buffer: ArrayBuffer }; CELLS: { value: number } };
  };
};

interface Shuffler {
  readonly shuffle: (...words: number[]) => void;
  /** By the number of seats: their rows, in the shuffler's memory. */
  readonly rows: readonly Int32Array[];
}

let shuffler: Shuffler | null = null;

/** Fills `cells` with four deals, from one whose number is a multiple of four. */
export function shuffleInto(cells: Int32Array, key: Key, first: number, lane: number, seats: number): void {
  shuffler ??= startShuffler();
  shuffler.shuffle(key[0], key[1], key[2], key[3], first | 0, (first / 2 ** 32) | 0, lane, seats);
  cells.set(shuffler.rows[seats]!);
}

function startShuffler(): Shuffler {
  const bytes = Uint8Array.from(atob(SHUFFLE_WASM), (byte) => byte.charCodeAt(0));
  const { shuffle, memory, CELLS } = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
  const rowsOf = (seats: number): Int32Array => new Int32Array(memory.buffer, CELLS.value, seats * ROW_SIZE);
  return { shuffle, rows: Array.from({ length: MAX_SEATS + 1 }, (_, seats) => rowsOf(seats)) };
}
