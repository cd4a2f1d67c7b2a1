// The bytes of a record, as docs/formats.md lays them out. Version 2 is version 1 with `calls`.

export interface RecordedMatch {
  readonly round: number;
  readonly table: number;
  /** Whether it had fresh cards. */
  readonly fresh: boolean;
  /** The deals that it was played to its end with, or 0 if it had not ended. */
  readonly deals: number;
  /** By rotation: `f`, `c` or `r` for each action. A check and a bring-in are calls, and a bet is a raise. */
  readonly moves: readonly string[];
  /** By rotation: how many moves came before these, if this continues an earlier piece of the match. */
  readonly skipped?: readonly number[] | undefined;
  /** By slot, since the match began: the luck of the draws among weights, in parts of a chip, and the faults. */
  readonly drawLuck: readonly number[];
  readonly faults: readonly number[];
  /** By slot: how often its entry had been called in the whole run when this was written. */
  readonly calls?: readonly number[] | undefined;
}

const enum Has {
  Fresh = 1,
  Skipped = 2,
  DrawLuck = 4,
  Faults = 8,
  /** Without it, the deals are those of the match before. */
  Deals = 16,
  Calls = 32,
}

const CODES = Uint8Array.from("fcr", (letter) => letter.charCodeAt(0));
/** By a letter's code. */
const BITS = Uint8Array.from({ length: 128 }, (_, code) => Math.max(0, CODES.indexOf(code)));
/** Beside its moves, a match has under 50 numbers, of up to 8 bytes each. */
const MOST_NUMBER_BYTES = 400;
/** Matches are written here first. A new buffer for each chunk would pile up until V8 next collects. */
let draft = new Uint8Array(0);
const decoder = new TextDecoder();

/** Some matches of one table as bytes, with their first round and their last, and the `calls` of the last. */
export interface Chunk extends Pick<RecordedMatch, "table" | "calls"> {
  readonly first: number;
  readonly last: number;
  readonly body: Uint8Array;
}

/** About as much as one damaged byte can cost. */
const CHUNK_MOVES = 32_000;

export function chunkOf(matches: readonly RecordedMatch[], body: Uint8Array = makeMatches(matches)): Chunk {
  const { table, round: last, calls } = matches.at(-1)!;
  return { table, first: matches[0]!.round, last, calls, body };
}

/** Makes matches into chunks as they come, so that they need not stay in memory as objects. */
export class Chunker {
  private readonly chunks: Chunk[] = [];
  private readonly open = new Map<number, { matches: RecordedMatch[]; moves: number }>();

  constructor(matches: readonly RecordedMatch[] = []) {
    for (const match of matches) this.add(match);
  }

  add(match: RecordedMatch): void {
    const group = this.open.get(match.table) ?? { matches: [], moves: 0 };
    this.open.set(match.table, group);
    group.matches.push(match);
    for (const { length } of match.moves) group.moves += length + 8;
    if (group.moves >= CHUNK_MOVES) this.close(match.table);
  }

  finish(): Chunk[] {
    for (const table of this.open.keys()) this.close(table);
    return this.chunks;
  }

  private close(table: number): void {
    this.chunks.push(chunkOf(this.open.get(table)!.matches.toSorted((a, b) => a.round - b.round)));
    this.open.delete(table);
  }
}

/** Matches of one table, in the order of their rounds. */
export function makeMatches(matches: readonly RecordedMatch[]): Uint8Array {
  const most = matches.reduce(
    (sum, { moves }) => moves.reduce((more, { length }) => more + length / 4, sum + MOST_NUMBER_BYTES),
    0,
  );
  const bytes = (draft = draft.length < most ? new Uint8Array(2 * Math.ceil(most)) : draft);
  let end = 0;
  const whole = (number: number): void => {
    for (; number >= 128; number = Math.floor(number / 128)) bytes[end++] = (number % 128) + 128;
    bytes[end++] = number;
  };
  const {
    table,
    moves: { length: rotations },
    faults: { length: seats },
  } = matches[0]!;
  for (const number of [table, rotations, seats]) whole(number);
  let before = { round: 0, deals: 0 };
  for (const match of matches) {
    const { round, deals, moves, skipped, drawLuck, faults } = match;
    const has =
      (match.fresh ? Has.Fresh : 0) |
      (skipped ? Has.Skipped : 0) |
      (match.calls ? Has.Calls : 0) |
      (drawLuck.some((parts) => parts !== 0) ? Has.DrawLuck : 0) |
      (faults.some((count) => count !== 0) ? Has.Faults : 0) |
      (deals === before.deals ? 0 : Has.Deals);
    bytes[end++] = has;
    whole(round - before.round);
    if (has & Has.Deals) whole(deals);
    skipped?.forEach(whole);
    // The luck of a table adds up to 0, so the last slot's is left out.
    if (has & Has.DrawLuck) for (const parts of drawLuck.slice(0, -1)) whole(parts < 0 ? -2 * parts - 1 : 2 * parts);
    if (has & Has.Faults) faults.forEach(whole);
    match.calls?.forEach(whole);
    for (const letters of moves) {
      whole(letters.length);
      for (let at = 0; at < letters.length; at += 4) {
        let byte = 0;
        for (let next = Math.min(at + 4, letters.length); next-- > at;)
          byte = (byte << 2) | BITS[letters.charCodeAt(next)]!;
        bytes[end++] = byte;
      }
    }
    before = match;
  }
  return bytes.slice(0, end);
}

/** With `bare`, the moves are passed over and left empty. It throws a `RangeError` at bytes that are no matches. */
export function parseMatches(bytes: Uint8Array, bare = false): RecordedMatch[] {
  let at = 0;
  const skip = (count: number): number => {
    if (!(at + count <= bytes.length)) throw new RangeError("a match is cut off");
    return (at += count) - count;
  };
  const whole = (): number => {
    for (let number = 0, scale = 1; ; scale *= 128) {
      const byte = bytes[skip(1)]!;
      number += (byte & 127) * scale;
      if (!Number.isSafeInteger(number)) throw new RangeError("a number is too large");
      if (byte < 128) return number;
    }
  };
  const list = <T>(length: number, item: () => T): T[] => Array.from({ length }, item);
  const letters = (): string => {
    const length = whole();
    const from = skip(Math.ceil(length / 4));
    if (bare) return "";
    const codes = new Uint8Array(length);
    for (let index = 0; index < length; index++)
      codes[index] = CODES[((bytes[from + (index >> 2)]! >> (2 * (index & 3))) & 3) % 3]!;
    return decoder.decode(codes);
  };
  const [table, rotations, seats] = [whole(), whole(), whole()];
  if (rotations > 8 || seats > 8 || seats < 2) throw new RangeError("no table has that size");
  const matches: RecordedMatch[] = [];
  for (let round = 0, deals = 0; at < bytes.length;) {
    const has = bytes[skip(1)]!;
    round += whole();
    if (has & Has.Deals) deals = whole();
    const skipped = has & Has.Skipped ? { skipped: list(rotations, whole) } : {};
    const luck = list(seats - 1, () => (has & Has.DrawLuck ? whole() : 0)).map((code) =>
      code % 2 ? -(code + 1) / 2 : code / 2,
    );
    const drawLuck = [...luck, 0 - luck.reduce((sum, parts) => sum + parts)];
    const faults = list(seats, () => (has & Has.Faults ? whole() : 0));
    matches.push({
      round,
      table,
      fresh: (has & Has.Fresh) !== 0,
      deals,
      ...skipped,
      drawLuck,
      faults,
      ...(has & Has.Calls && { calls: list(seats, whole) }),
      moves: list(rotations, letters),
    });
  }
  return matches;
}
