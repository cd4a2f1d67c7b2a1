// Reads PHH as it arrives: it is cut into hands, each is parsed as TOML, and its fields are checked.
import { parse, TomlError } from "smol-toml";
import { InputError } from "../base/errors.js";
import { MAX_SEATS, MIN_SEATS } from "../game/seats.js";
import { parsePhhAction, type PhhAction, type PhhHand, RAZZ_VARIANT } from "./phh.js";

/** The text of one hand of a file. */
interface PhhSection {
  /** What its `[header]` says, or `null` in a file of one hand. */
  readonly name: string | null;
  /** From 1. For a broken hand, the line of the fault. */
  readonly line: number;
  readonly text: string;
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
const LONG_QUOTE = /'''|"""/;
/** By what the line of a TOML error looks like. */
const TOML_ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^```/, ". Remove the lines of backticks"],
  [/[‘’“”]/, ". Use straight quotes"],
  [/^variant *= *'\w+'/, ". In a file of many hands, put [1], [2], … above each"],
];

/** A field that is missing or cannot be read. `index` is the place in its list. */
class PhhFieldError extends InputError {
  constructor(
    message: string,
    readonly field: string,
    readonly index?: number,
  ) {
    super(message);
  }
}

type Table = Readonly<Record<string, unknown>>;

function refuse(table: Table, field: string, wanted: string): never {
  const problem = table[field] === undefined ? "is missing. It must be" : "must be";
  throw new PhhFieldError(`${field} ${problem} ${wanted}`, field);
}

/** A number, also one that a tool has put in quotes; otherwise NaN. */
function numberOf(value: unknown): number {
  const isNumeric = typeof value === "string" ? /^\d+(\.\d+)?$/.test(value) : typeof value === "bigint";
  return typeof value === "number" ? value : isNumeric ? Number(value) : NaN;
}

function stake(table: Table, field: string): number {
  const amount = numberOf(table[field]);
  return amount > 0 && amount < Infinity ? amount : refuse(table, field, "a number above 0");
}

function bySeat(table: Table, field: string, seats: number): number[] {
  const list = table[field];
  const amounts = Array.isArray(list) ? list.map(numberOf) : [];
  if (amounts.length === seats && amounts.every((amount) => amount >= 0)) return amounts;
  return refuse(table, field, `a list of ${seats} amounts, one for each seat, none below 0`);
}

function actionsOf(table: Table): PhhAction[] {
  const { actions } = table;
  if (!Array.isArray(actions) || !actions.every((action) => typeof action === "string")) {
    return refuse(table, "actions", "a list of strings, such as ['d dh p1 7c3hKc', …]");
  }
  return actions.map((action, index) => {
    try {
      return parsePhhAction(action);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new PhhFieldError(`action ${index + 1}: ${error.message}`, "actions", index);
    }
  });
}

/** The hand in a TOML table, or `null` if it is of another game. It checks the fields' shapes, and not the play. */
function phhOfTable(table: Table): PhhHand | null {
  const { variant, starting_stacks: stacks, players, ante_trimming_status: anteTrimming = false } = table;
  const code = typeof variant === "string" ? variant.trim().toUpperCase() : "";
  // A slip for Razz must not pass for another game, whose hands are skipped without a word.
  if (!/^[A-Z\d/]+$/.test(code) || code.includes("RAZZ")) refuse(table, "variant", `'${RAZZ_VARIANT}' for Razz`);
  if (code !== RAZZ_VARIANT) return null;

  const startingStacks = Array.isArray(stacks) ? stacks.map(numberOf) : [];
  const seats = startingStacks.length;
  if (seats < MIN_SEATS || seats > MAX_SEATS || !startingStacks.every((stack) => stack > 0)) {
    refuse(table, "starting_stacks", `a list of ${MIN_SEATS} to ${MAX_SEATS} amounts above 0`);
  }
  const bringIn = stake(table, "bring_in");
  const smallBet = stake(table, "small_bet");
  if (bringIn > smallBet) refuse(table, "bring_in", `at most small_bet, which is ${smallBet}`);
  if (typeof anteTrimming !== "boolean") refuse(table, "ante_trimming_status", "true or false");
  const { _bring_in_tie: bringInTie = "suit", _cap: writtenCap = "none" } = table;
  if (bringInTie !== "suit" && bringInTie !== "position") refuse(table, "_bring_in_tie", "'suit' or 'position'");
  const cap = writtenCap === "none" ? writtenCap : numberOf(writtenCap);
  if (cap !== "none" && !(Number.isInteger(cap) && cap > 0)) refuse(table, "_cap", "a whole number above 0, or absent");
  const antes = bySeat(table, "antes", seats);

  return {
    // PHH lists the antes of two players in reverse.
    antes: seats === 2 ? antes.toReversed() : antes,
    anteTrimming,
    bringIn,
    smallBet,
    bigBet: stake(table, "big_bet"),
    bringInTie,
    cap,
    startingStacks,
    actions: actionsOf(table),
    finishingStacks: table.finishing_stacks === undefined ? null : bySeat(table, "finishing_stacks", seats),
    winnings: table.winnings === undefined ? null : bySeat(table, "winnings", seats),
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

/** Whether a text has over `most` numbers, bare words and opening brackets, dots and `=`s, outside strings and comments. */
function hasMoreMarks(text: string, most: number): boolean {
  if (text.length <= most) return false;
  let count = 0;
  for (const [, mark] of text.matchAll(/#.*|'''[^]*?'''|"""[^]*?"""|'[^'\n]*'?|"[^"\n]*"?|([\w-]+|[=.[{])/g)) {
    if (mark !== undefined && ++count > most) return true;
  }
  return false;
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

function parseToml(text: string): Record<string, unknown> | TomlError {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Text that was pasted from a web page has no-break spaces, which TOML does not take for spaces.
    return text.includes("\u00a0") ? parseToml(text.replaceAll("\u00a0", " ")) : error;
  }
}

/** Whether a text ended inside a string or a list. No other error can be mended by more text. */
function isUnfinished(text: string, toml: Record<string, unknown> | TomlError): boolean {
  if (!(toml instanceof TomlError)) return false;
  return /^.*unfinished (string|array|table)/.test(toml.message) || toml.line > countLineBreaks(text);
}

function broken(section: PhhSection, linesDown: number, problem: string): PhhEntry {
  return { ...section, line: section.line + linesDown, kind: "broken", problem };
}

/** The entry for a section, or `null` for what is no hand: a file's opening comments, or a table of the user's own. */
function entryOf(section: PhhSection, toml: Record<string, unknown> | TomlError): PhhEntry | null {
  if (toml instanceof TomlError) {
    const cause = toml.message.split("\n")[0]!.replace("Invalid TOML document: ", "");
    const line = section.text.split("\n", toml.line).at(-1)!;
    const advice = TOML_ADVICE.find(([sign]) => sign.test(line))?.[1] ?? "";
    return broken(section, toml.line - 1, `not valid TOML at column ${toml.column}: ${cause}${advice}`);
  }
  const { name, text } = section;
  const table = (name === null ? toml : Object.values(toml)[0]) as Record<string, unknown>;
  if (!("variant" in table || "actions" in table || /^\d+$/.test(name ?? ""))) return null;
  try {
    const hand = phhOfTable(table);
    return hand ? { ...section, kind: "razz", hand } : { ...section, kind: "otherGame" };
  } catch (error) {
    if (!(error instanceof PhhFieldError)) throw error;
    return broken(section, lineOfField(text, error.field, error.index), error.message);
  }
}

/**
 * Reads a `.phh` or `.phhs` file as its text arrives, in flat memory. It cuts the text at headers and parses each
 * section alone, so that a broken hand spoils no other.
 */
export class PhhReader {
  /** Set once a hand has passed {@link MAX_HAND_LENGTH}. No more text is taken. */
  stopped = false;
  /** The sections that are cut and not yet parsed, and their characters in all. */
  private readonly sections: PhhSection[] = [];
  private held = 0;
  /** The section that is still growing: its whole lines, and then the line that has not ended. */
  private name: string | null = null;
  private line = 1;
  private text = "";
  private rest = "";
  private afterReturn = false;

  /** Takes the next piece of text, and gives the hands that are ready. */
  *push(piece: string): Generator<PhhEntry> {
    if (this.stopped || piece === "") return;
    const fresh = this.afterReturn && piece.startsWith("\n") ? piece.slice(1) : piece;
    this.afterReturn = piece.endsWith("\r");
    const clean = fresh.replace(/\r\n?/g, "\n");
    const end = clean.lastIndexOf("\n") + 1;
    if (end > 0) this.cut(this.rest + clean.slice(0, end));
    this.rest = end > 0 ? clean.slice(end) : this.rest + clean;

    this.stopped = this.text.length + this.rest.length > MAX_HAND_LENGTH;
    yield* this.drain(this.stopped ? 0 : LOOKAHEAD);
    if (this.stopped) {
      const problem = `over ${MAX_HAND_LENGTH.toLocaleString("en")} characters without a [number] line: this is no hand history, and the rest is not read`;
      yield broken({ name: this.name, line: this.line, text: "" }, 0, problem);
    }
  }

  /** Gives the hands that are left, once the text has ended. */
  *end(): Generator<PhhEntry> {
    if (this.stopped) return;
    // Some editors end a file with Ctrl-Z.
    this.cut(`${this.rest.replace("\x1a", "")}\n`);
    this.close();
    yield* this.drain(0);
  }

  private cut(wholeLines: string): void {
    // Files that were joined keep their byte-order marks.
    const lines = wholeLines.replace(/(?<=^|\n)\ufeff/g, "");
    let from = 0;
    for (const header of lines.matchAll(HEADER)) {
      this.text += lines.slice(from, header.index);
      this.close();
      this.name = header[1] ?? header[2] ?? header[3] ?? header[4]!;
      from = header.index;
    }
    this.text += lines.slice(from);
  }

  private close(): void {
    this.sections.push({ name: this.name, line: this.line, text: this.text });
    this.held += this.text.length;
    this.line += countLineBreaks(this.text);
    this.text = "";
  }

  private *drain(keep: number): Generator<PhhEntry> {
    while (this.sections.length > keep || this.held > MAX_HAND_LENGTH) {
      const section = this.sections.shift()!;
      this.held -= section.text.length;
      if (hasMoreMarks(section.text, MAX_HAND_MARKS)) {
        yield broken(
          section,
          0,
          `over ${MAX_HAND_MARKS.toLocaleString("en")} keys, lists and numbers: this is no hand`,
        );
        continue;
      }
      const toml = parseToml(section.text);
      const joined = isUnfinished(section.text, toml) ? this.rejoin(section.text) : null;
      const entry = joined ? entryOf({ ...section, text: joined.text }, joined.toml) : entryOf(section, toml);
      if (entry) yield entry;
    }
  }

  /** Undoes cuts at lines that only looked like headers: inside a multi-line string, or last in a list of lists. */
  private rejoin(text: string): { text: string; toml: Record<string, unknown> } | null {
    for (const [index, next] of this.sections.slice(0, LONG_QUOTE.test(text) ? LOOKAHEAD : 1).entries()) {
      text += next.text;
      if (index > 0 && !LONG_QUOTE.test(next.text)) continue;
      if (hasMoreMarks(text, MAX_HAND_MARKS)) return null;
      const toml = parseToml(text);
      if (isUnfinished(text, toml)) continue;
      if (toml instanceof TomlError) return null;
      for (const taken of this.sections.splice(0, index + 1)) this.held -= taken.text.length;
      return { text, toml };
    }
    return null;
  }
}
