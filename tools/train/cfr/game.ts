// What the solver needs to know of a two-player, fixed-limit game.
import { MOST_TABLES } from "../../../bots/lib/cfr/tables.ts";
import type { Stream } from "../../../src/game/stream.ts";

/** A point in the betting. Cards are no part of it, so that one tree serves every deal. */
export type Node = Decision | Opening | Ending;

export interface Decision {
  readonly kind: "decision";
  readonly seat: number;
  /** The round of betting, from 0. */
  readonly round: number;
  /** How many decisions came before it in this round: fewer than 8. */
  readonly turn: number;
  readonly pot: number;
  /** For each table of the round: added to the seat's bucket, it gives the decision's row. */
  readonly contexts: readonly number[];
  /** Where each action leads, or `null` if it is not allowed. A call with nothing owed is a check. */
  readonly fold: Ending | null;
  readonly call: Node;
  readonly raise: Node | null;
}

/** The start of a round in which the cards say who acts first. */
export interface Opening {
  readonly kind: "opening";
  readonly round: number;
  readonly bySeat: readonly [Node, Node];
}

/** Seat 0 wins `chips`, and `stake` times the deal's `showdown`. */
export interface Ending {
  readonly kind: "ending";
  readonly chips: number;
  readonly stake: number;
}

/** All that the cards of one deal decide. */
export interface Dealt {
  /** From {@link bucketsAt} on, for each table: the first row for what a seat sees in a round. */
  readonly buckets: Int32Array;
  /** The seat that acts first in each round. */
  readonly openers: number[];
  /** 1 if seat 0 has the better hand, -1 if seat 1 has, and 0 for a tie. */
  showdown: number;
}

export function bucketsAt(round: number, seat: number): number {
  return (2 * round + seat) * MOST_TABLES;
}

/** With room for five rounds. */
export function emptyDealt(): Dealt {
  return { buckets: new Int32Array(bucketsAt(5, 0)), openers: [], showdown: 0 };
}

export interface Game {
  readonly rows: number;
  readonly root: Node;
  /** Fills `dealt` from the stream alone. */
  deal(stream: Stream, dealt: Dealt): void;
}
