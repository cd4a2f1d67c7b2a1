// Played hands as `razz export` writes them: whole, as text, or as rows. docs/formats.md has the fields.
import type { Columns, Row } from "../../formats/parquet.js";
import { CARD_NAMES, makePhh } from "../../formats/phh.js";
import { Intent } from "../../game/betting.js";
import { formatCards } from "../../game/cards.js";
import type { Hand } from "../../game/hand.js";
import { ACTION_NAMES, Move } from "../../game/history.js";
import { listSeats } from "../../game/seats.js";
import { csvText } from "../../output/text.js";
import { kindOf, type Measure, measuresOf, playsPerMatch } from "../../match/kind.js";
import { isFreezeout } from "../../match/terms.js";
import type { Job } from "../../pool/job.js";
import type { GradedHand } from "../../standings/grade.js";
import { scaleOf } from "../../standings/run-state.js";
import { rowOf } from "../../stats/totals.js";
import type { RowKind } from "./selection.js";

/** Which hand this is. Everything counts from 1. */
export interface HandLabel {
  readonly table: number;
  /** Freezeouts only. */
  readonly tournament?: number;
  readonly hand: number;
  readonly deal: number;
  readonly rotation: number;
}

/** A seat's cards in the order dealt, as `As 2d Kh`. */
function cardsText(hand: Hand, seat: number): string {
  return hand
    .cardsOf(seat)
    .map((card) => CARD_NAMES[+card])
    .join(" ");
}

/** `names` go by seat, here and below. */
export function jsonlOf(label: HandLabel, hand: Hand, names: readonly string[]): string {
  const seats = names.map((bot, seat) => ({
    seat,
    bot,
    cards: cardsText(hand, seat),
    stack: hand.stackOf(seat) + hand.invested(seat),
    chips: hand.net(seat),
  }));
  const { ante, bringIn, smallBet, bigBet } = hand.rules;
  const line = JSON.stringify({
    format: "razz-hand/1",
    ...label,
    stakes: { ante, bringIn, smallBet, bigBet },
    seats,
    community: CARD_NAMES[hand.community] ?? null,
    actions: hand.history.list(),
    pot: hand.pot,
    showdown: hand.wentToShowdown(),
  });
  return `${line}\n`;
}

/** Without its `[number]` line, which only whoever joins the hands of a file can know. */
export function phhOf(label: HandLabel, hand: Hand, names: readonly string[]): string {
  const { table, tournament, deal: _deal, rotation: _rotation } = label;
  return makePhh(hand, names, {
    table,
    hand: label.hand,
    ...(tournament && { _tournament: tournament }),
    _deal,
    _rotation,
  });
}

const SEAT_COLUMNS: Columns = { seat: "int", bot: "name", cards: "cards", chips: "int" };

/** One for each seat. */
export function seatRows(label: HandLabel, hand: Hand, names: readonly string[]): Row[] {
  const start = Object.values(label) as number[];
  return names.map((name, seat) => [...start, seat, name, cardsText(hand, seat), hand.net(seat)]);
}

const DECISION_COLUMNS: Columns = {
  step: "int",
  street: "int",
  seat: "int",
  bot: "name",
  cards: "cards",
  boards: "cards",
  pot: "int",
  toCall: "int",
  bets: "int",
  action: "name",
  paid: "int",
  chips: "int",
};

const VALUE_COLUMNS: Columns = { foldValue: "double", callValue: "double", raiseValue: "double", cost: "double" };

/** One for each decision, with the hand as it stood before. A bring-in that left no choice is none. */
export function decisionRows(
  label: HandLabel,
  played: Hand,
  names: readonly string[],
  graded: GradedHand["decisions"] | null,
): Row[] {
  const start = Object.values(label) as number[];
  const { history } = played;
  const hand = played.clone();
  const rows: Row[] = [];
  for (hand.start(); hand.actor >= 0;) {
    const { actor, street, pot, bets } = hand;
    const step = hand.history.length;
    const move = history.moveAt(step);
    const boards = listSeats(hand.live & ~(1 << actor)).map((seat) => formatCards(hand.upCardsOf(seat)));
    const seen = [names[actor]!, cardsText(hand, actor), boards.join(" / "), pot, hand.toCall(actor), bets];
    const outcome: Row[number][] = [ACTION_NAMES[move]!, history.chipsAt(step), played.net(actor)];
    if (graded) {
      const { values, cost = null } = graded.find((each) => each.step === step) ?? {};
      outcome.push(values?.fold ?? null, values?.call ?? null, values?.raise ?? null, cost);
    }
    rows.push([...start, step, street, actor, ...seen, ...outcome]);
    hand.act(move === Move.Fold ? Intent.Fold : move === Move.Bet || move === Move.Raise ? Intent.Raise : Intent.Call);
  }
  return rows;
}

/** The scores of a round, under the names that a leaderboard has for them. */
function scoresOf({ terms }: Job): [string, Measure][] {
  const measures = measuresOf(terms);
  if (!isFreezeout(terms))
    return [
      ["rawBb100", "chips"],
      ["bb100", measures.at(-1)!],
    ];
  return [
    ["winShare", "wins"],
    ["meanPlace", "place"],
    ["prizeShare", "prize"],
  ];
}

export function columnsOf(job: Job, rows: RowKind, isGraded: boolean): Columns {
  const { labelColumns, unit } = kindOf(job.terms);
  const labels: Columns = Object.fromEntries(
    labelColumns.map((name) => [name, name === "table" || name === "rotation" ? "int" : "long"]),
  );
  if (rows === "seats") return { ...labels, ...SEAT_COLUMNS };
  if (rows === "decisions") return { ...labels, ...DECISION_COLUMNS, ...(isGraded && VALUE_COLUMNS) };
  const scores = scoresOf(job).map(([name]) => [name, "double"] as const);
  return { table: "int", round: "long", bot: "name", [unit]: "long", ...Object.fromEntries(scores) };
}

/** One for each entry at a table. `scores` are a match's, as a scorer gives them for one table. All count from 0. */
export function roundRows(job: Job, table: number, round: number, deals: number, scores: Float64Array): Row[] {
  const { terms } = job;
  const entries = job.tables[table]!;
  return [...new Set(entries)].map((entry) => {
    const plays = playsPerMatch(terms, deals) * entries.filter((each) => each === entry).length;
    const row = rowOf(0, entries, entries.indexOf(entry));
    const means = scoresOf(job).map(
      ([, measure]) =>
        (scaleOf(job, measure) * scores[measuresOf(terms).indexOf(measure) * terms.seats + row]!) / plays,
    );
    return [table + 1, round + 1, job.entries[entry]!.name, plays, ...means];
  });
}

/** As `String` gives it. V8 keeps the text of each new number in its old generation, which hand numbers would fill. */
function fieldOf(value: Row[number] | undefined): string {
  if (typeof value !== "number" || value < 1000 || !Number.isSafeInteger(value)) return `${value ?? ""}`;
  return fieldOf(Math.floor(value / 1000)) + `${value % 1000}`.padStart(3, "0");
}

/** A function that gives a row of these columns as a line of CSV. */
export function csvLineOf(columns: Columns): (row: Row) => string {
  const isName = Object.values(columns).map((type) => type === "name");
  return (row) => {
    let line = "";
    for (let at = 0; at < row.length; at++)
      line += `${at === 0 ? "" : ","}${isName[at] ? csvText(row[at] as string) : fieldOf(row[at])}`;
    return `${line}\n`;
  };
}
