import { integers } from "./integers.js";

/** What a player did. A completion is a `bet`. */
export type ActionName = "bringIn" | "check" | "call" | "bet" | "raise" | "fold";

/** One action of a hand. */
export interface Action {
  readonly seat: number;
  readonly street: number;
  readonly action: ActionName;
  /** What it added to the pot. */
  readonly chips: number;
}

/** An action as the engine notes it. */
export const enum Move {
  BringIn,
  Check,
  Call,
  Bet,
  Raise,
  Fold,
}

/** By `Move`. */
export const ACTION_NAMES: readonly ActionName[] = ["bringIn", "check", "call", "bet", "raise", "fold"];

/** The actions of one hand, two integers each. */
export class History {
  length = 0;
  /** A hash of who did what. Calls are left out: the rules and the other actions' places say where they were. */
  hash = 0;
  /** For each action, `street << 6 | move << 3 | seat` and then its chips. */
  private cells: Int32Array;
  /** From this length on, a run of calls might not fit. */
  private room: number;

  /** For a table of up to so many seats. */
  constructor(seats: number) {
    // Every seat on five streets is the most actions that can follow one with no bet or raise among them.
    const quietRun = 5 * seats + 1;
    this.room = 10 * seats;
    this.cells = integers(2 * (this.room + quietRun));
  }

  clear(): void {
    this.length = 0;
    this.hash = 0;
  }

  /** Adds any action but a call or a check, and makes room for all of those that can follow it. */
  add(seat: number, street: number, move: Move, chips: number): void {
    const length = this.length | 0;
    if (length >= this.room) this.grow();
    this.hash = Math.imul(((this.hash << 13) | (this.hash >>> 19)) ^ (length << 6) ^ (move << 3) ^ seat, 0x9e3779b1);
    this.write((street << 6) | (move << 3) | seat, chips);
  }

  /** Adds a call, which is a check if it is of no chips. */
  addCall(seat: number, street: number, chips: number): void {
    this.write((street << 6) | (Move.Call << 3) | seat, chips);
  }

  seatAt(index: number): number {
    return this.cells[index << 1]! & 7;
  }

  streetAt(index: number): number {
    return this.cells[index << 1]! >> 6;
  }

  /** The move, with a check counted as a call, which spares a branch that no processor can predict. */
  kindAt(index: number): Move {
    return (this.cells[index << 1]! >> 3) & 7;
  }

  moveAt(index: number): Move {
    const move = this.kindAt(index);
    return move === Move.Call && this.chipsAt(index) === 0 ? Move.Check : move;
  }

  chipsAt(index: number): number {
    return this.cells[(index << 1) | 1]!;
  }

  /** The actions as new, plain objects. */
  list(): Action[] {
    const actions: Action[] = [];
    for (let i = 0; i < this.length; i++) {
      actions.push({
        seat: this.seatAt(i),
        street: this.streetAt(i),
        action: ACTION_NAMES[this.moveAt(i)]!,
        chips: this.chipsAt(i),
      });
    }
    return actions;
  }

  copyFrom(other: History): void {
    while (this.room < other.room) this.grow();
    for (let i = 0; i < 2 * other.length; i++) this.cells[i] = other.cells[i]!;
    this.length = other.length;
    this.hash = other.hash;
  }

  private write(word: number, chips: number): void {
    const length = this.length | 0;
    this.cells[length << 1] = word;
    this.cells[(length << 1) | 1] = chips;
    this.length = (length + 1) | 0;
  }

  private grow(): void {
    const { cells } = this;
    (this.cells = new Int32Array(2 * cells.length)).set(cells);
    this.room += cells.length >> 1;
  }
}
