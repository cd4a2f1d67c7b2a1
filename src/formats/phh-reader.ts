// Reads PHH as it arrives: it is cut into hands, each is parsed as TOML, and its fields are checked.
import { parse, TomlError } from "smol-toml";
import { InputError } from "../base/errors.js";
import { MAX_SEATS, MIN_SEATS } from "../game/seats.js";
import { parsePhhAction, type PhhHand, RAZZ_VARIANT } from "./phh.js";

/** The text of one hand of a file. */
interface PhhSection {
  /** What its `[header]` says, or `null` in a file of one hand. */
  readonly name: string | null;
  /** From 1. For a broken hand, the line of the fault. */
  readonly line: number;
  text: string;
}

/** A section that was read: a hand of Razz, a hand of another game, or something that is neither. */
export type PhhEntry = PhhSection &
  (
    | { readonly kind: "razz"; readonly hand: PhhHand }
    | { readonly kind: "otherGame" }
    | { readonly kind: "broken"; readonly problem: string }
  );

/** The most characters in one hand. The longest that the engine can play takes about a third of this. */
export const MAX_HAND_LENGTH = 32_000_000;
/** The most keys, lists and numbers in one hand. Parsed, each takes a hundred times the room of its text. */
export const MAX_HAND_MARKS = 100_000;
/** How many lines that look like headers a multi-line string may hold. */
const LOOKAHEAD = 100;

// A number without its closing bracket starts a hand too, so that the slip does not spoil the hand before it.
const HEADER = /(?<=^|\n)[ \t]*\[[ \t]*(?:(?:([\w-]+)|"([^"\n]*)"|'([^'\n]*)')[ \t]*\]|(\d+))[ \t]*(?:#[^\n]*)?\n/g;
/** A string or a comment, or else in its group a mark: a number, a bare word, an opening bracket, a dot or an `=`. */
const MARKS = /#.*|'''[^]*?'''|"""[^]*?"""|'[^'\n]*'?|"[^"\n]*"?|([\w-]+|[=.[{])/g;
const LONG_QUOTE = /'''|"""/;
/** By what the line of a TOML error looks like. */
const TOML_ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^```/, ". Remove the lines of backticks"],
  [/[‘’“”]/, ". Use straight quotes"],
  [/^variant *= *'\w+'/, ". In a file of many hands, put [1], [2], … above each"],
];

/** Why a section is no hand, and on which of its lines, from 0. */
class Unreadable extends Error {
  /** `isUnfinished` if its text ends inside a string or a list. No other error can be mended by more text. */
  constructor(
    message: string,
    readonly line: number,
    readonly isUnfinished = false,
  ) {
    super(message);
  }
}

type Table = Readonly<Record<string, unknown>>;

/** A number, also one that a tool has put in quotes; otherwise NaN. */
function numberOf(value: unknown): number {
  const isNumeric = typeof value === "string" ? /^\d+(\.\d+)?$/.test(value) : typeof value === "bigint";
  return typeof value === "number" ? value : isNumeric ? Number(value) : NaN;
}

/** The hand in a TOML table, or `null` if it is of another game. It checks the fields' shapes, and not the play. */
function handOf(table: Table, text: string): PhhHand | null {
  function refuse(field: string, wanted: string): never {
    const problem = table[field] === undefined ? "is missing. It must be" : "must be";
    throw new Unreadable(`${field} ${problem} ${wanted}`, lineOfField(text, field));
  }
  const stake = (field: string, amount = numberOf(table[field])): number =>
    amount > 0 && amount < Infinity ? amount : refuse(field, "a number above 0");
  const listOf = (field: string): number[] => (Array.isArray(table[field]) ? table[field].map(numberOf) : []);
  const bySeat = (field: string, amounts = listOf(field)): number[] =>
    amounts.length === seats && amounts.every((amount) => amount >= 0)
      ? amounts
      : refuse(field, `a list of ${seats} amounts, one for each seat, none below 0`);

  const { variant, actions, players, ante_trimming_status: anteTrimming = false } = table;
  const code = typeof variant === "string" ? variant.trim().toUpperCase() : "";
  // A slip for Razz must not pass for another game, whose hands are skipped without a word.
  if (!/^[A-Z\d/]+$/.test(code) || code.includes("RAZZ")) refuse("variant", `'${RAZZ_VARIANT}' for Razz`);
  if (code !== RAZZ_VARIANT) return null;

  const startingStacks = listOf("starting_stacks");
  const seats = startingStacks.length;
  if (seats < MIN_SEATS || seats > MAX_SEATS || !startingStacks.every((stack) => stack > 0))
    refuse("starting_stacks", `a list of ${MIN_SEATS} to ${MAX_SEATS} amounts above 0`);
  const [bringIn, smallBet, bigBet] = [stake("bring_in"), stake("small_bet"), stake("big_bet")];
  if (bringIn > smallBet) refuse("bring_in", `at most small_bet, which is ${smallBet}`);
  if (typeof anteTrimming !== "boolean") refuse("ante_trimming_status", "true or false");
  const { _bring_in_tie: bringInTie = "suit", _cap: writtenCap = "none" } = table;
  if (bringInTie !== "suit" && bringInTie !== "position") refuse("_bring_in_tie", "'suit' or 'position'");
  const cap = writtenCap === "none" ? writtenCap : numberOf(writtenCap);
  if (cap !== "none" && !(Number.isInteger(cap) && cap > 0)) refuse("_cap", "a whole number above 0, or absent");
  if (!Array.isArray(actions) || !actions.every((action) => typeof action === "string"))
    refuse("actions", "a list of strings, such as ['d dh p1 7c3hKc', …]");

  return {
    // PHH lists the antes of two players in reverse.
    antes: seats === 2 ? bySeat("antes").toReversed() : bySeat("antes"),
    anteTrimming,
    bringIn,
    smallBet,
    bigBet,
    bringInTie,
    cap,
    startingStacks,
    actions: actions.map((action, index) => {
      try {
        return parsePhhAction(action);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        throw new Unreadable(`action ${index + 1}: ${error.message}`, lineOfField(text, "actions", index));
      }
    }),
    finishingStacks: table.finishing_stacks === undefined ? null : bySeat("finishing_stacks"),
    winnings: table.winnings === undefined ? null : bySeat("winnings"),
    // Names decide nothing, so a list that does not fit is passed over.
    players: Array.isArray(players) && players.length === seats ? players.map(String) : null,
  };
}

/** How many line breaks a text has before `end`. */
function countLineBreaks(text: string, end: number = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The line, from 0, of a bare key, or of the string at `index` in its list. It is 0 if the key is not there. */
export function lineOfField(text: string, key: string, index?: number): number {
  const field = new RegExp(`^[ \\t]*["']?${key}["']?[ \\t]*=`, "m").exec(text);
  if (!field) return 0;
  const tokens = /#.*|'''[^]*?'''|"""[^]*?"""|'[^'\n]*'|"(?:[^"\\\n]|\\.)*"/g;
  tokens.lastIndex = field.index + field[0].length;
  let at = field.index;
  for (let left = (index ?? -1) + 1, token; left > 0 && (token = tokens.exec(text)); at = token.index) {
    if (!token[0].startsWith("#")) left--;
  }
  return countLineBreaks(text, at);
}

function parseToml(text: string): Table | Unreadable {
  let marks = 0;
  for (const [, mark] of text.length > MAX_HAND_MARKS ? text.matchAll(MARKS) : []) {
    if (mark !== undefined && ++marks > MAX_HAND_MARKS)
      return new Unreadable(`over ${MAX_HAND_MARKS.toLocaleString("en")} keys, lists and numbers: this is no hand`, 0);
  }
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Text that was pasted from a web page has no-break spaces, which TOML does not take for spaces.
    if (text.includes("\u00a0")) return parseToml(text.replaceAll("\u00a0", " "));
    const cause = error.message.split("\n")[0]!.replace("Invalid TOML document: ", "");
    const line = text.split("\n", error.line).at(-1)!;
    const advice = TOML_ADVICE.find(([sign]) => sign.test(line))?.[1] ?? "";
    const isUnfinished = /unfinished (string|array|table)/.test(cause) || error.line > countLineBreaks(text);
    return new Unreadable(`not valid TOML at column ${error.column}: ${cause}${advice}`, error.line - 1, isUnfinished);
  }
}

/** The entry for a section, or `null` for what is no hand: a file's opening comments, or a table of the user's own. */
function entryOf(section: PhhSection, toml: Table | Unreadable): PhhEntry | null {
  try {
    if (toml instanceof Unreadable) throw toml;
    const table = (section.name === null ? toml : Object.values(toml)[0]) as Table;
    if (!("variant" in table || "actions" in table || /^\d+$/.test(section.name ?? ""))) return null;
    const hand = handOf(table, section.text);
    return hand ? { ...section, kind: "razz", hand } : { ...section, kind: "otherGame" };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { ...section, line: section.line + error.line, kind: "broken", problem: error.message };
  }
}

/**
 * Reads a `.phh` or `.phhs` file as its text arrives, in flat memory. It cuts the text at headers and parses each
 * section alone, so that a broken hand spoils no other.
 */
export class PhhReader {
  /** Set once a hand has passed {@link MAX_HAND_LENGTH}. No more text is taken. */
  stopped = false;
  /** The sections that are cut and not yet parsed. */
  private readonly sections: PhhSection[] = [];
  /** The section that is still growing, and its line that has not ended. */
  private last: PhhSection = { name: null, line: 1, text: "" };
  private rest = "";

  /** Takes the next piece of text, and gives the hands that are ready. */
  *push(piece: string): Generator<PhhEntry> {
    if (this.stopped) return;
    // A carriage return at the very end may be half of a line break.
    const end = Math.max(piece.lastIndexOf("\n"), piece.slice(0, -1).lastIndexOf("\r")) + 1;
    if (end > 0) this.cut(this.rest + piece.slice(0, end));
    this.rest = end > 0 ? piece.slice(end) : this.rest + piece;
    this.stopped = this.last.text.length + this.rest.length > MAX_HAND_LENGTH;
    yield* this.drain(this.stopped ? 0 : LOOKAHEAD);
    if (!this.stopped) return;
    const problem = `over ${MAX_HAND_LENGTH.toLocaleString("en")} characters without a [number] line: this is no hand history, and the rest is not read`;
    yield { ...this.last, kind: "broken", problem };
  }

  /** Gives the hands that are left, once the text has ended. */
  *end(): Generator<PhhEntry> {
    if (this.stopped) return;
    // Some editors end a file with Ctrl-Z.
    this.cut(`${this.rest.replace("\x1a", "")}\n`);
    this.sections.push(this.last);
    yield* this.drain(0);
  }

  private cut(wholeLines: string): void {
    // Files that were joined keep their byte-order marks.
    const lines = wholeLines.replace(/\r\n?/g, "\n").replace(/(?<=^|\n)\ufeff/g, "");
    let from = 0;
    for (const header of lines.matchAll(HEADER)) {
      this.last.text += lines.slice(from, (from = header.index));
      this.sections.push(this.last);
      const name = header[1] ?? header[2] ?? header[3] ?? header[4]!;
      this.last = { name, line: this.last.line + countLineBreaks(this.last.text), text: "" };
    }
    this.last.text += lines.slice(from);
  }

  private *drain(keep: number): Generator<PhhEntry> {
    const { sections } = this;
    while (sections.length > keep || sections.reduce((sum, { text }) => sum + text.length, 0) > MAX_HAND_LENGTH) {
      const section = sections.shift()!;
      const toml = parseToml(section.text);
      const entry = entryOf(section, (toml instanceof Unreadable && toml.isUnfinished && this.rejoin(section)) || toml);
      if (entry) yield entry;
    }
  }

  /** Undoes cuts at lines that only looked like headers: inside a multi-line string, or last in a list of lists. */
  private rejoin(section: PhhSection): Table | null {
    let { text } = section;
    for (const [index, next] of this.sections.slice(0, LONG_QUOTE.test(text) ? LOOKAHEAD : 1).entries()) {
      text += next.text;
      if (index > 0 && !LONG_QUOTE.test(next.text)) continue;
      const toml = parseToml(text);
      if (toml instanceof Unreadable && toml.isUnfinished) continue;
      if (toml instanceof Unreadable) break;
      this.sections.splice(0, index + 1);
      section.text = text;
      return toml;
    }
    return null;
  }
}
