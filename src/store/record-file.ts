// A file of recorded matches: a line that names its format and its run, and then chunks that each stand alone.
import { appendFileSync, closeSync, fstatSync, fsyncSync, openSync, readSync, truncateSync } from "node:fs";
import { crc32 } from "node:zlib";
import { InputError, messageOf } from "../base/errors.js";
import { WriteError } from "../files/write.js";
import { makeMatches, parseMatches } from "../formats/record.js";
import type { RecordedMatch } from "../match/record.js";

const FORMAT = "razz-record/2";
const FORMATS = ["razz-record/1", FORMAT];
/** A chunk is this mark, the length of its matches and their CRC-32, and then the matches. */
const MARK = Buffer.from([0xf7, 0x52, 0x5a, 0x00]);
const HEAD_BYTES = 12;
/** About as much as one damaged byte can cost. */
const CHUNK_MOVES = 32_000;
const SEARCH_BYTES = 2 ** 16;

interface Chunk {
  readonly at: number;
  readonly length: number;
  readonly table: number;
  /** Its first round and its last. */
  readonly first: number;
  readonly last: number;
}

export class RecordFile {
  /** What is wrong with it. All that is whole can still be read. */
  readonly damage: string[] = [];
  /** Where its last whole chunk ends. */
  bytes = 0;
  /** By table and slot: the last count of calls that it holds. */
  readonly calls: Map<number, readonly number[]> = new Map();
  private size = 0;
  /** By table. */
  private readonly chunks = new Map<number, Chunk[]>();
  private readonly heading: Buffer;

  /** `hash` is the manifest's, and `wholeBytes` is how much of the file is known to have been written. */
  constructor(
    readonly path: string,
    hash: string,
    wholeBytes = 0,
  ) {
    this.heading = Buffer.from(`${FORMAT} ${hash}\n`);
    this.withFile((read, size) => this.scan(read, (this.size = size)));
    if (this.size < wholeBytes) this.damage.push(`${path} is ${this.size === 0 ? "missing" : "cut off"}`);
    else if (this.bytes < wholeBytes) this.noteDamage(this.bytes);
  }

  /** The matches at some tables from round `from` up to `to`, in the order written. */
  read(from: number, to: number, tables: Iterable<number> = this.chunks.keys()): RecordedMatch[] {
    const wanted = [...tables].flatMap(
      (table) => this.chunks.get(table)?.filter(({ first, last }) => first < to && last >= from) ?? [],
    );
    if (wanted.length === 0) return [];
    const matches = this.withFile((read) =>
      wanted.flatMap(({ at, length }) => parseMatches(read(at + HEAD_BYTES, length))),
    );
    return matches?.filter(({ round }) => round >= from && round < to) ?? [];
  }

  append(matches: readonly RecordedMatch[]): void {
    if (matches.length === 0) return;
    const parts = this.bytes === 0 ? [this.heading] : [];
    const added: [at: number, body: Uint8Array, matches: RecordedMatch[]][] = [];
    let end = this.bytes || this.heading.length;
    for (const group of groupsOf(matches)) {
      const body = makeMatches(group);
      const head = Buffer.concat([MARK], HEAD_BYTES);
      head.writeUInt32LE(body.length, 4);
      head.writeUInt32LE(crc32(body), 8);
      parts.push(Buffer.concat([head, body]));
      added.push([end, body, group]);
      end += HEAD_BYTES + body.length;
    }
    try {
      // A crash or a full disk may have left half a chunk.
      if (this.size > this.bytes) truncateSync(this.path, this.bytes);
      this.size = Infinity;
      appendFileSync(this.path, Buffer.concat(parts));
    } catch (error) {
      throw new WriteError(this.path, error);
    }
    for (const [at, body, group] of added) this.noteChunk(at, body.length, group);
    this.size = this.bytes;
  }

  /** Waits until all of it is on the disk. */
  sync(): void {
    if (this.bytes === 0) return;
    try {
      const file = openSync(this.path, "r+");
      fsyncSync(file);
      closeSync(file);
    } catch (error) {
      throw new WriteError(this.path, error);
    }
  }

  private noteChunk(at: number, length: number, matches: readonly RecordedMatch[]): void {
    const { table, round: first } = matches[0]!;
    if (!this.chunks.has(table)) this.chunks.set(table, []);
    this.chunks.get(table)!.push({ at, length, table, first, last: matches.at(-1)!.round });
    const { calls } = matches.at(-1)!;
    if (calls) this.calls.set(table, calls);
    this.bytes = at + HEAD_BYTES + length;
  }

  private noteDamage(at: number): void {
    if (this.damage.length === 0) this.damage.push(`${this.path} is damaged at byte ${at}`);
  }

  private scan(read: Read, size: number): void {
    const [format, hash] = read(0, this.heading.length).toString("latin1").split(/[ \n]/);
    const isKnown = FORMATS.includes(format!);
    if (!isKnown && /^razz-record\/\d+$/.test(format!))
      throw new InputError(
        `${this.path} is in a newer format (${format}) than this release reads (${FORMAT}). Upgrade razz-arena`,
      );
    if (size < this.heading.length) return;
    if (!isKnown || `${FORMAT} ${hash}\n` !== this.heading.toString()) {
      if (isKnown && /^[0-9a-f]{64}$/.test(hash!))
        return void this.damage.push(`${this.path} is of another experiment`);
      this.noteDamage(0);
    }
    for (let at = (this.bytes = this.heading.length); at + HEAD_BYTES < size;) {
      const head = read(at, HEAD_BYTES);
      const length = head.readUInt32LE(4);
      const body = head.indexOf(MARK) === 0 && at + HEAD_BYTES + length <= size ? read(at + HEAD_BYTES, length) : null;
      const matches = body !== null && crc32(body) === head.readUInt32LE(8) ? outlineOf(body) : [];
      if (matches.length === 0) {
        const next = read(at + 1, SEARCH_BYTES).indexOf(MARK);
        at += next < 0 ? SEARCH_BYTES - MARK.length : next + 1;
        continue;
      }
      if (at > this.bytes) this.noteDamage(this.bytes);
      this.noteChunk(at, length, matches);
      at = this.bytes;
    }
  }

  /** It gives `undefined` if there is no file. */
  private withFile<T>(use: (read: Read, size: number) => T): T | undefined {
    let file: number;
    try {
      file = openSync(this.path, "r");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw new InputError(`cannot read ${this.path}: ${messageOf(error)}`);
    }
    const read: Read = (at, length) => {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.subarray(0, readSync(file, bytes, 0, length, at));
    };
    try {
      return use(read, fstatSync(file).size);
    } finally {
      closeSync(file);
    }
  }
}

type Read = (at: number, length: number) => Buffer;

function outlineOf(body: Uint8Array): RecordedMatch[] {
  try {
    return parseMatches(body, true);
  } catch {
    return [];
  }
}

/** Matches in groups that each make a chunk. */
function groupsOf(matches: readonly RecordedMatch[]): RecordedMatch[][] {
  const groups: RecordedMatch[][] = [];
  let moves = 0;
  for (const match of matches.toSorted((a, b) => a.table - b.table || a.round - b.round)) {
    if (groups.at(-1)?.[0]!.table !== match.table || moves >= CHUNK_MOVES) {
      groups.push([]);
      moves = 0;
    }
    groups.at(-1)!.push(match);
    for (const { length } of match.moves) moves += length + 8;
  }
  return groups;
}
