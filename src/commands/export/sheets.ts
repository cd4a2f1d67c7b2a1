// Played hands as `razz export` writes them. Each is some rows, or one row that is its whole text. docs/formats.md has the fields.
import type { Columns, Joiner, Row, Sheet } from "../../formats/parquet.js";
import { CARD_NAMES, makePhh } from "../../formats/phh.js";
import { formatCards } from "../../game/cards.js";
import type { Hand } from "../../game/hand.js";
import { ACTION_NAMES } from "../../game/history.js";
import { listSeats } from "../../game/seats.js";
import { csvText } from "../../output/text.js";
import { type HandAddress, kindOf, type Measure, measuresOf, playsPerMatch } from "../../match/kind.js";
import { isFreezeout } from "../../match/terms.js";
import type { Job } from "../../pool/job.js";
import type { GradedHand } from "../../standings/grade.js";
import { scaleOf } from "../../standings/run-state.js";
import { rowOf } from "../../stats/totals.js";
import type { HandFormat, RowKind } from "./selection.js";

/** Which hand this is. Everything counts from 1. */
type HandLabel = HandAddress & { readonly deal: number; readonly rotation: number };

/** What is written of the hands. */
export interface Layout {
  readonly format: HandFormat;
  readonly rows: RowKind;
  /** For the decisions of a graded run: its hands from the `first` on, as far as they are graded. */
  readonly graded: readonly GradedHand[] | null;
  readonly first: number;
}

/** `names` go by seat. */
type RowsOf = (label: HandLabel, hand: Hand, names: readonly string[], layout: Layout) => Row[];

/** A seat's cards in the order dealt. With `formatCards`, CSV takes a fifth longer. */
function cardsText(hand: Hand, seat: number): string {
  const names = hand.cardsOf(seat).map((card) => CARD_NAMES[+card]);
  return names.join(" ");
}

const jsonlRows: RowsOf = (label, hand, names) => {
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
  return [[`${line}\n`]];
};

/** Without its `[number]` line, which only whoever joins the hands of a file can know. */
const phhRows: RowsOf = ({ table, tournament, hand: number, deal, rotation }, hand, names) => {
  const own = { ...(tournament && { _tournament: tournament }), _deal: deal, _rotation: rotation };
  return [[makePhh(hand, names, { table, hand: number, ...own })]];
};

const SEAT_COLUMNS: Columns = { seat: "int", bot: "name", cards: "cards", chips: "int" };

const seatRows: RowsOf = (label, hand, names) => {
  const start = Object.values(label) as number[];
  return names.map((name, seat) => [...start, seat, name, cardsText(hand, seat), hand.net(seat)]);
};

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
const decisionRows: RowsOf = (label, played, names, { graded, first }) => {
  const start = Object.values(label) as number[];
  const { history } = played;
  const hand = played.clone();
  const rows: Row[] = [];
  for (hand.start(); hand.actor >= 0;) {
    const { actor, street, pot, bets } = hand;
    const step = hand.history.length;
    const boards = listSeats(hand.live & ~(1 << actor)).map((seat) => formatCards(hand.upCardsOf(seat)));
    const seen = [names[actor]!, cardsText(hand, actor), boards.join(" / "), pot, hand.toCall(actor), bets];
    const outcome: Row[number][] = [ACTION_NAMES[history.moveAt(step)]!, history.chipsAt(step), played.net(actor)];
    if (graded) {
      const { values, cost = null } = graded[label.hand - first]?.decisions.find((each) => each.step === step) ?? {};
      outcome.push(values?.fold ?? null, values?.call ?? null, values?.raise ?? null, cost);
    }
    rows.push([...start, step, street, actor, ...seen, ...outcome]);
    hand.act(played.intentAt(step));
  }
  return rows;
};

const ROWS = { phh: phhRows, jsonl: jsonlRows, seats: seatRows, decisions: decisionRows, rounds: () => [] };

export const rowsOf: RowsOf = (label, hand, names, layout) =>
  ROWS[layout.format === "phh" || layout.format === "jsonl" ? layout.format : layout.rows](label, hand, names, layout);

/** The scores of a round, under the names that a leaderboard has for them. */
function scoresOf({ terms }: Job): [string, Measure][] {
  return Object.entries(
    isFreezeout(terms)
      ? { winShare: "wins", meanPlace: "place", prizeShare: "prize" }
      : { rawBb100: "chips", bb100: measuresOf(terms).at(-1)! },
  );
}

function columnsOf(job: Job, { rows, graded }: Layout): Columns {
  const { labelColumns, unit } = kindOf(job.terms);
  const labels: Columns = Object.fromEntries(
    labelColumns.map((name) => [name, name === "table" || name === "rotation" ? "int" : "long"]),
  );
  if (rows === "seats") return { ...labels, ...SEAT_COLUMNS };
  if (rows === "decisions") return { ...labels, ...DECISION_COLUMNS, ...(graded && VALUE_COLUMNS) };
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

/** Each part of this thread is written here first. Strings that waited for their part's end would grow the heap. */
let draft = Buffer.allocUnsafeSlow(2 ** 16);

export async function sheetFor(job: Job, layout: Layout): Promise<Sheet> {
  const columns = columnsOf(job, layout);
  if (layout.format === "parquet") return (await import("../../formats/parquet.js")).parquetSheet(columns);
  const textOf = layout.format === "csv" ? csvLineOf(columns) : (row: Row): string => row[0] as string;
  let length = 0;
  return {
    add(row) {
      const text = textOf(row);
      const most = length + 3 * text.length;
      if (most > draft.length) draft = Buffer.concat([draft], 2 * most);
      length += draft.write(text, length);
    },
    finish: () => ({ bytes: new Uint8Array(draft.subarray(0, length)), groups: [] }),
  };
}

/** Joins the pages of such sheets into one file, which it gives in pieces. */
export async function joinerFor(job: Job, layout: Layout): Promise<Joiner> {
  const columns = columnsOf(job, layout);
  if (layout.format === "parquet") return (await import("../../formats/parquet.js")).parquetJoiner(columns);
  let hands = 0;
  const header = (): string => `${hands === 0 ? "" : "\n"}[${++hands}]\n`;
  // Latin-1 leaves the bytes as they are. No name holds a line break, so only a hand begins with this line.
  const numbered = (text: string): Uint8Array => Buffer.from(text.replace(/^(?=variant)/gm, header), "latin1");
  return {
    start: layout.format === "csv" ? `${Object.keys(columns).join(",")}\n` : "",
    add: ({ bytes }) => (layout.format === "phh" ? numbered(Buffer.from(bytes).toString("latin1")) : bytes),
    end: () => "",
  };
}
