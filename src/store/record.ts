// The actions that a results folder keeps. Whole matches go to the record as their rounds are counted. The hands of slow
// bots also go to a journal one by one, which is removed when the run is finished.
import { join } from "node:path";
import { removeFile } from "../files/write.js";
import { type RecordedMatch, RecordedMatches } from "../match/record.js";
import { hasFreshCards, type Job } from "../pool/job.js";
import type { Task } from "../pool/task.js";
import { RecordFile } from "./record-file.js";

export const RECORD = "record.bin";
export const JOURNAL = "journal.bin";
/** Of one table, in memory. */
const ROUNDS_AT_ONCE = 1000;

export class RunRecord {
  readonly file: RecordFile;
  private readonly journal: RecordFile;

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
    for (const [table, source] of file.bytes === 0 ? [] : tables)
      for (let round = from; round < to; round += ROUNDS_AT_ONCE)
        this.file.append(
          file.read(round, round + ROUNDS_AT_ONCE, [source]).map((match) => ({ ...match, table, calls: undefined })),
        );
  }

  /** The first of these tables that has fresh cards and lacks some of these rounds, which no seed can give again. */
  firstLacking(tables: readonly number[], from: number, to: number, fresh: readonly number[]): number | undefined {
    return tables.find(
      (table) => hasFreshCards(this.job, fresh, table) && this.countRounds(from, to, table, fresh) < to - from,
    );
  }

  /** Adds those of some rounds' whole matches that it does not have yet. `calls` are the run's so far, by entry. */
  add(matches: readonly RecordedMatch[], { from, to }: Pick<Task, "from" | "to">, calls: readonly number[]): void {
    if (matches.length === 0) return;
    const there = new RecordedMatches(this.file.read(from, to));
    const added = matches.filter(({ round, table, fresh, deals }) => there.at(round, table, fresh)?.deals !== deals);
    this.file.append(added.map((match) => (match.round === to - 1 ? this.withCalls(match, calls) : match)));
  }

  addToJournal(piece: RecordedMatch, calls: readonly number[]): void {
    this.journal.append([this.withCalls(piece, calls)]);
  }

  /** Brings a checkpoint's counts of calls, by entry, up to those that were written here after it. */
  updateCalls(calls: number[]): void {
    for (const [table, counts] of [...this.file.calls, ...this.journal.calls])
      this.job.tables[table]?.forEach((entry, slot) => (calls[entry] = Math.max(calls[entry]!, counts[slot] ?? 0)));
  }

  private withCalls(match: RecordedMatch, calls: readonly number[]): RecordedMatch {
    return { ...match, calls: this.job.tables[match.table]!.map((entry) => calls[entry]!) };
  }

  removeJournal(): void {
    removeFile(this.journal.path);
  }
}
