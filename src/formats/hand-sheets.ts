// Played hands as `razz export` writes them: whole, as text, or as rows. docs/formats.md has the fields.
import { Intent } from "../game/betting.js";
import { formatCards } from "../game/cards.js";
import type { Hand } from "../game/hand.js";
import { ACTION_NAMES, Move } from "../game/history.js";
import { listSeats } from "../game/seats.js";
import { CARD_NAMES } from "./phh-action.js";
import { makePhh, phhOf } from "./phh.js";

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
export function cardsText(hand: Hand, seat: number): string {
  return hand
    .cardsOf(seat)
    .map((card) => CARD_NAMES[+card])
    .join(" ");
}

function jsonlOf(label: HandLabel, hand: Hand, names: readonly string[]): string {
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
function phhTextOf(
  { table, tournament, hand: number, deal, rotation }: HandLabel,
  hand: Hand,
  players: readonly string[],
): string {
  const fields = {
    table,
    hand: number,
    ...(tournament && { _tournament: tournament }),
    _deal: deal,
    _rotation: rotation,
  };
  return makePhh(phhOf(hand, { players, fields }));
}

/** The text of a hand that is over, in each format that is not one of rows. `names` go by seat. */
export const HAND_TEXTS: Readonly<
  Record<"phh" | "jsonl", (label: HandLabel, hand: Hand, names: readonly string[]) => string>
> = {
  phh: phhTextOf,
  jsonl: jsonlOf,
};

/** Text as one field. A spreadsheet runs what starts like a formula, so that gets the apostrophe which marks text. */
export function csvText(text: string): string {
  const inert = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]|^\s|\s$/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** A `name` is any text, of which there are few different ones. `cards` are ASCII. Only a `double` may be `null`. */
export type Columns = Readonly<Record<string, "int" | "long" | "double" | "name" | "cards">>;
export type Row = readonly (number | string | null)[];

/** Takes rows, and gives them back in some format. */
export interface RowSheet<Page> {
  add(row: Row): void;
  finish(): Page;
}

/** The columns that say which hand a row is of. Its kind of match lists them. */
export function labelColumnsOf(labels: readonly (keyof HandLabel)[]): Columns {
  return Object.fromEntries(labels.map((name) => [name, name === "table" || name === "rotation" ? "int" : "long"]));
}

export const SEAT_COLUMNS: Columns = { seat: "int", bot: "name", cards: "cards", chips: "int" };

/** One for each seat. `names` go by seat. */
export function seatRows(label: HandLabel, hand: Hand, names: readonly string[]): Row[] {
  const start = Object.values(label) as number[];
  return names.map((name, seat) => [...start, seat, name, cardsText(hand, seat), hand.net(seat)]);
}

export const DECISION_COLUMNS: Columns = {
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

/** One for each decision, with the hand as it stood before. A bring-in that left no choice is none. */
export function decisionRows(
  label: HandLabel,
  played: Hand,
  names: readonly string[],
  more: (step: number) => Row,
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
    const outcome = [ACTION_NAMES[move]!, history.chipsAt(step), played.net(actor)];
    rows.push([...start, step, street, actor, ...seen, ...outcome, ...more(step)]);
    hand.act(move === Move.Fold ? Intent.Fold : move === Move.Bet || move === Move.Raise ? Intent.Raise : Intent.Call);
  }
  return rows;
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
