// Four deals in a row, as the shuffler in tools/build/assembly writes them: a cell is four integers, one for a deal.
import SHUFFLE_WASM from "../../assets/shuffle.wasm.json" with { type: "json" };
import { startWasm, type WasmAddress, type WasmProgram } from "../base/wasm.js";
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
export function placeOf(seat: number, cell: number): number {
  return (seat << 6) | (cell << 2);
}

interface Shuffler extends WasmProgram {
  readonly shuffle: (...words: number[]) => void;
  readonly ROOM: WasmAddress;
}

const SIZE = MAX_SEATS * ROW_SIZE;
/**
 * So many on a thread, the first to be made, have their cells in the shuffler's memory, which is never freed. The rest
 * copy theirs from the place after those.
 */
const MOST_IN_PLACE = 8;

let shuffler: Shuffler | null = null;
let made = 0;

export class DealCells {
  readonly values: Int32Array;
  private readonly shuffled: Int32Array;
  private readonly address: number;
  private readonly shuffler: Shuffler;

  constructor() {
    this.shuffler = shuffler ??= startWasm(SHUFFLE_WASM) as Shuffler;
    const place = Math.min(made++, MOST_IN_PLACE);
    this.address = shuffler.ROOM.value + 4 * SIZE * place;
    this.shuffled = new Int32Array(shuffler.memory.buffer, this.address, SIZE);
    this.values = place < MOST_IN_PLACE ? this.shuffled : new Int32Array(SIZE);
  }

  /** Takes four deals, from one whose number is a multiple of four. */
  shuffle(key: Key, first: number, lane: number, seats: number): void {
    this.shuffler.shuffle(this.address, key[0], key[1], key[2], key[3], first | 0, highWord(first), lane, seats);
    if (this.values !== this.shuffled) this.values.set(this.shuffled);
  }
}
