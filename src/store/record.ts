// The actions that a results folder keeps. Whole matches go to the record as their rounds are counted. The hands of slow
// bots also go to a journal one by one, which is removed when the run is finished.
import { appendFileSync, closeSync, fstatSync, openSync, readSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { attempt, InputError, messageOf } from "../base/errors.js";
import { writing } from "../files/write.js";
import { type Chunk, Chunker, chunkOf, parseMatches } from "../formats/record.js";
import { type RecordedMatch, RecordedMatches } from "../match/record.js";
import { hasFreshCards, type Job } from "../pool/job.js";
import type { Task } from "../pool/task.js";
import { freeDeadBuffers } from "../pool/threads/buffers.js";
import type { Summary } from "../standings/summary.js";

export const RECORD = "record.bin";
export const JOURNAL = "journal.bin";
/** Of one table, in memory. */
const ROUNDS_AT_ONCE = 1000;

export class RunRecord {
  readonly file: RecordFile;
  readonly journal: RecordFile;

  /** `ending` is for the record of a run that must not replace the folder's own yet. */
  constructor(
    folder: string,
    private readonly job: Job,
    readonly hash: string,
    wholeBytes: number,
    ending = "",
  ) {
    this.file = new RecordFile(join(folder, RECORD + ending), hash, wholeBytes);
    this.journal = new RecordFile(join(folder, JOURNAL + ending), hash);
  }

  get damage(): string[] {
    return [...this.file.damage, ...this.journal.damage];
  }

  /** What was played of a task's matches, on the cards that their tables now have. */
  readonly known = ({ from, to, tables, fresh }: Pick<Task, "from" | "to" | "tables" | "fresh">): RecordedMatch[] => {
    const matches = new RecordedMatches(this.journal.read(from, to, tables));
    for (const match of this.file.read(from, to, tables)) {
      // After a short last round, the journal may have gone further.
      const journaled = matches.at(match.round, match.table, match.fresh);
      if (!journaled?.moves.some((moves, rotation) => moves.length > match.moves[rotation]!.length)) matches.add(match);
    }
    return matches.all().filter((match) => match.fresh === hasFreshCards(this.job, fresh, match.table));
  };

  /** How many of these rounds it has to their end, at one table. */
  countRounds(from: number, to: number, table: number, fresh: readonly number[]): number {
    let count = 0;
    for (let round = from; round < to && this.file.bytes > 0; round += ROUNDS_AT_ONCE) {
      const matches = this.known({ from: round, to: Math.min(to, round + ROUNDS_AT_ONCE), tables: [table], fresh });
      count += matches.filter(({ deals }) => deals > 0).length;
    }
    return count;
  }

  /** Adds all the whole matches of these rounds of another record. `tables` pairs each table with its number there. */
  copyFrom(
    { file }: RunRecord,
    from: number,
    to: number,
    tables: readonly (readonly [number, number])[] = this.job.tables.map((_, table) => [table, table]),
  ): void {
    for (const [table, source] of file.bytes === 0 ? [] : tables) {
      for (let round = from; round < to; round += ROUNDS_AT_ONCE) {
        const matches = file.read(round, round + ROUNDS_AT_ONCE, [source]);
        this.file.append(new Chunker(matches.map((match) => ({ ...match, table, calls: undefined }))).finish());
      }
    }
  }

  /** What it lacks of a summary's rounds at tables with fresh cards, which no seed can give again; or `null`. */
  lackIn({ tables }: Summary, from: number, to: number, fresh: readonly number[]): string | null {
    const lost = tables.find(
      ({ table }) =>
        hasFreshCards(this.job, fresh, table - 1) && this.countRounds(from, to, table - 1, fresh) < to - from,
    );
    return lost ? `record lacks hands of table ${lost.table}, where a bot does not repeat itself` : null;
  }

  /** Adds those of some rounds' whole matches that it does not have yet. `calls` are the run's so far, by entry. */
  add(chunks: readonly Chunk[], { from, to }: Pick<Task, "from" | "to">, calls: readonly number[]): void {
    if (chunks.length === 0) return;
    const there = this.file.read(from, to);
    const had = new RecordedMatches(there);
    const amended = chunks.flatMap((chunk) => {
      if (there.length === 0 && chunk.last < to - 1) return chunk;
      const added = parseMatches(chunk.body).filter(
        ({ round, table, fresh, deals }) => had.at(round, table, fresh)?.deals !== deals,
      );
      return added.length === 0 ? [] : this.withCalls(added, calls);
    });
    this.file.append(amended);
    freeDeadBuffers();
  }

  addToJournal(piece: RecordedMatch, calls: readonly number[]): void {
    this.journal.append([this.withCalls([piece], calls)]);
  }

  /** Brings a checkpoint's counts of calls, by entry, up to those that were written here after it. */
  updateCalls(calls: number[]): void {
    for (const [table, counts] of [...this.file.calls, ...this.journal.calls])
      this.job.tables[table]?.forEach((entry, slot) => (calls[entry] = Math.max(calls[entry]!, counts[slot] ?? 0)));
  }

  private withCalls(matches: readonly RecordedMatch[], calls: readonly number[]): Chunk {
    const last = matches.at(-1)!;
    return chunkOf(matches.with(-1, { ...last, calls: this.job.tables[last.table]!.map((entry) => calls[entry]!) }));
  }
}

// Each of the two files has a line that names its format and its run, and then chunks that each stand alone.

const FORMAT = "razz-record/2";
const FORMATS = ["razz-record/1", FORMAT];
/** A chunk is this mark, the length of its matches and their CRC-32, and then the matches. */
const MARK = Buffer.from([0xf7, 0x52, 0x5a, 0x00]);
const HEAD_BYTES = 12;
const SEARCH_BYTES = 2 ** 16;

class RecordFile {
  /** What is wrong with it. All that is whole can still be read. */
  readonly damage: string[] = [];
  /** Where its last whole chunk ends. */
  bytes = 0;
  /** By table and slot: the last count of calls that it holds. */
  readonly calls: Map<number, readonly number[]> = new Map();
  private size = 0;
  /** By table: the rounds of each chunk, and where its body lies. */
  private readonly chunks = new Map<number, { first: number; last: number; at: number; length: number }[]>();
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
    const matches = this.withFile((read) => wanted.flatMap(({ at, length }) => parseMatches(read(at, length))));
    return matches?.filter(({ round }) => round >= from && round < to) ?? [];
  }

  append(chunks: readonly Chunk[]): void {
    if (chunks.length === 0) return;
    const parts = chunks.flatMap(({ body }) => [headOf(body), body]);
    writing(this.path, () => {
      // A crash or a full disk may have left half a chunk.
      if (this.size > this.bytes) truncateSync(this.path, this.bytes);
      this.size = Infinity;
      appendFileSync(this.path, Buffer.concat(this.bytes === 0 ? [this.heading, ...parts] : parts));
    });
    for (const chunk of chunks) this.noteChunk(this.bytes || this.heading.length, chunk);
    this.size = this.bytes;
  }

  /** Waits until all of it is on the disk. */
  sync(): void {
    if (this.bytes > 0) writing(this.path, () => appendFileSync(this.path, Buffer.alloc(0), { flush: true }));
  }

  private noteChunk(at: number, { table, first, last, calls, body }: Chunk): void {
    if (!this.chunks.has(table)) this.chunks.set(table, []);
    this.chunks.get(table)!.push({ first, last, at: at + HEAD_BYTES, length: body.length });
    if (calls) this.calls.set(table, calls);
    this.bytes = at + HEAD_BYTES + body.length;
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
      // Bytes that are no matches are no chunk, whatever their head says.
      const chunk = body && head.equals(headOf(body)) && attempt(() => chunkOf(parseMatches(body, true), body));
      if (!chunk) {
        const next = read(at + 1, SEARCH_BYTES).indexOf(MARK);
        at += next < 0 ? SEARCH_BYTES - MARK.length : next + 1;
        continue;
      }
      if (at > this.bytes) this.noteDamage(this.bytes);
      this.noteChunk(at, chunk);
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

function headOf(body: Uint8Array): Buffer {
  const head = Buffer.concat([MARK], HEAD_BYTES);
  head.writeUInt32LE(body.length, 4);
  head.writeUInt32LE(crc32(body), 8);
  return head;
}
