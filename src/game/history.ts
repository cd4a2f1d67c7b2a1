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

const NAMES: readonly ActionName[] = ["bringIn", "check", "call", "bet", "raise", "fold"];

/** The actions of one hand, two integers each. */
export class History {
  length = 0;
  /** A running hash of who did what. */
  hash = 0;
  private cells = new Int32Array(128);

  clear(): void {
    this.length = 0;
    this.hash = 0;
  }

  add(seat: number, street: number, move: Move, chips: number): void {
    const at = 2 * this.length++;
    if (at === this.cells.length) this.grow(at);
    const word = (street << 6) | (move << 3) | seat;
    this.cells[at] = word;
    this.cells[at + 1] = chips;
    this.hash = Math.imul(((this.hash << 13) | (this.hash >>> 19)) ^ word, 0x9e3779b1);
  }

  seatAt(index: number): number {
    return this.cells[2 * index]! & 7;
  }

  streetAt(index: number): number {
    return this.cells[2 * index]! >> 6;
  }

  moveAt(index: number): Move {
    return (this.cells[2 * index]! >> 3) & 7;
  }

  chipsAt(index: number): number {
    return this.cells[2 * index + 1]!;
  }

  /** The actions as new, plain objects. */
  list(): Action[] {
    const actions: Action[] = [];
    for (let i = 0; i < this.length; i++) {
      actions.push({
        seat: this.seatAt(i),
        street: this.streetAt(i),
        action: NAMES[this.moveAt(i)]!,
        chips: this.chipsAt(i),
      });
    }
    return actions;
  }

  copyFrom(other: History): void {
    const used = 2 * other.length;
    if (used > this.cells.length) this.grow(used);
    for (let i = 0; i < used; i++) this.cells[i] = other.cells[i]!;
    this.length = other.length;
    this.hash = other.hash;
  }

  private grow(used: number): void {
    const larger = new Int32Array(2 * used);
    larger.set(this.cells);
    this.cells = larger;
  }
}
