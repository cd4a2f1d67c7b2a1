// What was done in a match. With the seed, that is enough to play it again with no bot.
import type { RecordedMatch } from "../formats/record.js";
import { Intent } from "../game/betting.js";
import type { History } from "../game/history.js";

export type { RecordedMatch };

/** The start of one rotation of a match as it was played, and the slot that is to be asked about it again. */
export interface Sample {
  readonly round: number;
  readonly table: number;
  readonly fresh: boolean;
  readonly rotation: number;
  readonly slot: number;
  /** As in `RecordedMatch`. */
  readonly moves: string;
}

/** By `Move`. */
const LETTER_CODES = Uint8Array.from("cccrrf", (letter) => letter.charCodeAt(0));
const decoder = new TextDecoder();

export function letterCodeAt(history: History, index: number): number {
  return LETTER_CODES[history.kindAt(index)]!;
}

export function letterAt(history: History, index: number): string {
  return String.fromCharCode(letterCodeAt(history, index));
}

export function intentOf(letter: string): Intent {
  return letter === "f" ? Intent.Fold : letter === "c" ? Intent.Call : Intent.Raise;
}

/** Matches by round and table, put together from their pieces. */
export class RecordedMatches {
  private readonly matches = new Map<string, RecordedMatch>();

  constructor(pieces: Iterable<RecordedMatch> = []) {
    for (const piece of pieces) this.add(piece);
  }

  /** Adds a match, or a piece of one. A piece that does not follow on from what is here is left out. */
  add({ skipped, ...piece }: RecordedMatch): void {
    const before = this.at(piece.round, piece.table, piece.fresh)?.moves;
    if (skipped?.some((count, rotation) => count > (before?.[rotation]?.length ?? 0))) return;
    const moves = piece.moves.map(
      (more, rotation) => (before?.[rotation]?.slice(0, skipped?.[rotation] ?? 0) ?? "") + more,
    );
    this.matches.set(keyOf(piece.round, piece.table, piece.fresh), { ...piece, moves });
  }

  at(round: number, table: number, fresh: boolean): RecordedMatch | undefined {
    return this.matches.size === 0 ? undefined : this.matches.get(keyOf(round, table, fresh));
  }

  delete({ round, table, fresh }: RecordedMatch): void {
    this.matches.delete(keyOf(round, table, fresh));
  }

  all(): RecordedMatch[] {
    return [...this.matches.values()];
  }
}

function keyOf(round: number, table: number, fresh: boolean): string {
  return `${round} ${table} ${fresh}`;
}

/** Notes the moves of one match at a time. */
export class Recorder {
  /** By rotation: how many moves it holds. */
  readonly lengths: Int32Array;
  /** By slot. */
  readonly faults: Int32Array;
  /** Called after each hand that bots have played, with the number of its moves. */
  onHand: ((moves: number) => void) | null = null;
  private readonly letters: Uint8Array[];

  constructor(rotations: number, seats: number) {
    this.lengths = new Int32Array(rotations);
    this.faults = new Int32Array(seats);
    this.letters = Array.from({ length: rotations }, () => new Uint8Array(1024));
  }

  clear(): void {
    this.lengths.fill(0);
    this.faults.fill(0);
  }

  add(history: History, rotation: number): void {
    const from = this.lengths[rotation]!;
    let letters = this.letters[rotation]!;
    if (from + history.length > letters.length) {
      const larger = new Uint8Array(2 * (from + history.length));
      larger.set(letters);
      letters = this.letters[rotation] = larger;
    }
    for (let index = 0; index < history.length; index++) letters[from + index] = letterCodeAt(history, index);
    this.lengths[rotation] = from + history.length;
  }

  /** By rotation: the moves, but for the first `skipped`. */
  moves(skipped?: readonly number[]): string[] {
    return this.letters.map((letters, at) => decoder.decode(letters.subarray(skipped?.[at], this.lengths[at])));
  }
}
