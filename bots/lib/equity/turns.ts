// Reads a hand's history as the spots that its players were in.
import type { Action, Card, Rules } from "razz-arena";
import type { Spot } from "./habits.ts";
import { BOARDS, ranksShown } from "../outlook.ts";

/** A choice that a player made. */
export interface Turn extends Spot {
  readonly seat: number;
  /** The ranks that it showed. */
  readonly shown: number;
  readonly did: "fold" | "call" | "raise";
}

/** The outlook of each seat's board on a street. */
export function boardsOn(upCards: readonly Card[][], street: number): number[] {
  return upCards.map((cards) => BOARDS[street]![ranksShown(cards, street)]!);
}

/** The best board but this seat's own. A seat that has folded has `Infinity`. */
export function rivalBoardOf(boards: readonly number[], seat: number): number {
  let best = Infinity;
  for (let other = 0; other < boards.length; other++) if (other !== seat) best = Math.min(best, boards[other]!);
  return best;
}

/** Every choice in a history. A bring-in is none. */
export function turnsOf(history: readonly Action[], upCards: readonly Card[][], rules: Rules): Turn[] {
  const turns: Turn[] = [];
  const paid = upCards.map(() => 0);
  const folded = upCards.map(() => false);
  let pot = rules.ante * upCards.length;
  let [current, level, bets, contested] = [0, rules.bringIn, 0, false];
  let boards: number[] = [];
  for (const { seat, street, action, chips } of history) {
    if (street !== current) {
      boards = boardsOn(upCards, street).map((board, each) => (folded[each] ? Infinity : board));
      current = street;
      bets = 0;
      contested = false;
    }
    const did = action === "fold" ? "fold" : action === "bet" || action === "raise" ? "raise" : "call";
    if (action === "bringIn") {
      bets = +(rules.bringIn === rules.smallBet);
    } else {
      const owed = level - paid[seat]!;
      turns.push({
        street,
        bets,
        price: owed > 0 ? owed / (pot + owed) : 0,
        canRaise: bets !== rules.cap || did === "raise",
        contested,
        board: boards[seat]!,
        rivalBoard: rivalBoardOf(boards, seat),
        seat,
        shown: ranksShown(upCards[seat]!, street),
        did,
      });
    }
    if (did === "raise") {
      bets++;
      contested = true;
    } else if (did === "fold") {
      folded[seat] = true;
      boards[seat] = Infinity;
    }
    pot += chips;
    level = Math.max(level, (paid[seat]! += chips));
  }
  return turns;
}
