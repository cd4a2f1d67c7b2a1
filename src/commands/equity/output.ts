import { RANK_LETTERS, scanCards, SUIT_LETTERS } from "../../game/cards.js";
import type { Equity } from "../../game/equity/equity.js";
import { drawText, plainTable } from "../../output/table.js";
import { formatCount, formatPercent, wrap } from "../../output/text.js";

/** Cards as they were understood, in one spelling, with no suit that was not given. */
export function spellCards(text: string): string {
  const cards = scanCards(text).map(({ rank, suit }) =>
    rank === null ? "?" : RANK_LETTERS[rank - 1]! + (suit === null ? "" : SUIT_LETTERS[suit]!),
  );
  return cards.join(" ");
}

/** A table of the hands, and how its figures were found. */
export function formatEquity(result: Equity, hands: readonly string[], dead: string): string {
  const { exact, samples, community } = result;
  const titles = ["equity", ...(exact ? [] : ["std error"]), "wins", "ties"];
  const rows = result.hands.map(({ equity, stderr, win, tie }, index) => [
    spellCards(hands[index]!) || "?",
    ...[equity, ...(exact ? [] : [stderr]), win, tie].map((share) => formatPercent(share, 2)),
  ]);
  const notes = [
    spellCards(dead) === "" ? "" : `Dead cards: ${spellCards(dead)}.`,
    community ? "Seventh street is one community card." : "",
    exact ? "Exact: every run-out is counted." : `Sampled from ${formatCount(samples)} run-outs.`,
  ];
  const table = drawText(plainTable(["hand"], titles, rows));
  return `${table}\n\n${wrap(notes.filter(Boolean).join(" "))}`;
}
