// On a thread: which matches of a task are played from a record, and which are written into one.
import { isBuiltIn } from "../../hosts/packed.js";
import { ABSENT, type LoadedBot } from "../../match/chair.js";
import type { Fixture, Match } from "../../match/match.js";
import { type RecordedMatch, RecordedMatches, Recorder } from "../../match/record.js";
import { rotationsOf } from "../../match/terms.js";
import { hasFreshCards, type Job } from "../../pool/job.js";
import type { LoadedBots } from "../../pool/loaded-bots.js";
import { isHandNews, type Task } from "../../pool/task.js";
import { SLOW } from "../../standings/bot-log.js";

/** What cannot be played again is sent hand by hand when a move takes only this much of a thread's time. */
const FRESH_WORK_MS = 0.2;
/** A bot with `concurrency` may pay for a call. A hand that is over this soon has waited for no server. */
const UNPAID_MS = 1;
/** Fewer moves than these say more of warming up than of the bots. */
const ENOUGH_MOVES = 2000;

/** Sits in every seat of a match that is played from its record. */
export const NOBODY: LoadedBot = { makePlayer: () => ABSENT };

/** When a hand last ended on this thread. */
let lookedAt = 0;

/** How quickly one table plays on this thread. */
class Pace {
  private moves = 0;
  private waitMs = 0;
  private workMs = 0;

  /** About half of the moves are the slow bot's. */
  get isSlow(): boolean {
    return (
      this.takes(SLOW.workMs / 2) || (this.waitMs >= SLOW.leastMs && this.waitMs >= (SLOW.waitMs / 2) * this.moves)
    );
  }

  get isFast(): boolean {
    return this.moves >= ENOUGH_MOVES && !this.isSlow;
  }

  takes(msPerMove: number): boolean {
    return this.workMs >= SLOW.leastMs && this.workMs >= msPerMove * this.moves;
  }

  /** Notes a hand that began at `since`, and returns the time. Hands overlap when bots answer with promises. */
  add(moves: number, since: number): number {
    const now = performance.now();
    this.moves += moves;
    this.waitMs += now - since;
    this.workMs += now - Math.max(since, lookedAt);
    return (lookedAt = now);
  }
}

const paces = new Map<number, Pace>();

export class Recording {
  /** See `Usage.joined`. */
  joined = false;
  private readonly job: Job;
  private readonly known: RecordedMatches;
  private readonly kept: ReadonlySet<number>;
  private readonly sampled: ReadonlySet<string>;
  private readonly recorders = new Map<Match, Recorder>();
  /** What to do at the end of each match that is being recorded. */
  private readonly underWay = new Map<Match, (deals: number) => void>();
  private readonly asked: RecordedMatch[] = [];
  private readonly unasked: RecordedMatch[] = [];

  constructor(
    private readonly bots: LoadedBots,
    private readonly task: Task,
    private readonly tell: (piece: RecordedMatch, match: Match) => void,
  ) {
    this.job = bots.job;
    const sentBefore = task.pastNews?.filter(isHandNews).map(({ piece }) => piece) ?? [];
    this.known = new RecordedMatches([...(task.known ?? []), ...sentBefore]);
    this.kept = new Set(task.record?.tables);
    this.sampled = new Set(task.record?.samples.map((sample) => sample.join()));
  }

  get slowTables(): number[] {
    return this.task.tables.filter((table) => this.isSlow(table));
  }

  get recorded(): RecordedMatch[] {
    return [...this.asked, ...this.unasked.filter(({ table }) => this.isSlow(table))];
  }

  /** What was played of a match before. */
  scriptOf(round: number, table: number): RecordedMatch | undefined {
    return this.known.at(round, table, hasFreshCards(this.job, this.task.fresh, table));
  }

  /** The fixture, with a recorder if its match is to be recorded. */
  begin(match: Match, fixture: Fixture): Fixture {
    const { job } = this;
    const { round, table, script, fresh = false } = fixture;
    if (script && !fresh && script.deals !== fixture.deals && fixture.loadedBots[0] !== NOBODY) this.joined = true;
    if (!this.task.record) return fixture;
    const isAsked = this.kept.has(table) || (this.sampled.size > 0 && this.sampled.has(`${round},${table}`));
    const pace = paces.get(table) ?? paces.set(table, new Pace()).get(table)!;
    const isQuick =
      !this.isSlow(table) && (pace.isFast || job.tables[table]!.every((entry) => isBuiltIn(job.entries[entry]!.bot)));
    if (!isAsked && isQuick) return fixture;

    const recorder = this.recorders.get(match) ?? new Recorder(rotationsOf(job.terms), job.terms.seats);
    this.recorders.set(match, recorder);
    /** By rotation: how many moves have been sent as news. */
    let sent: number[] | undefined;
    let since = performance.now();
    const permits = job.tables[table]!.filter((entry) => job.entries[entry]!.concurrency !== null).map((entry) =>
      this.bots.permitsFor(entry),
    );
    const pieceOf = (deals: number, from?: readonly number[]): RecordedMatch => ({
      round,
      table,
      fresh,
      deals,
      moves: recorder.moves(from),
      ...(from && { skipped: from }),
      drawLuck: Array.from(recorder.faults, (_, slot) => match.listener.luck?.drawParts[slot] ?? 0),
      faults: Array.from(recorder.faults),
    });
    const tell = (deals: number): void => {
      this.tell(pieceOf(deals, sent), match);
      sent = Array.from(recorder.lengths);
    };
    const onHand = (moves: number): void => {
      // Until a call has waited for anything, a hand that overlaps others has only waited for its turn.
      const began = permits.some(({ hasWaited }) => hasWaited) ? since : Math.max(since, lookedAt);
      since = pace.add(moves, since);
      const mayBePaid = permits.length > 0 && since - began >= UNPAID_MS;
      if (pace.isSlow || mayBePaid || (fresh && pace.takes(FRESH_WORK_MS))) tell(0);
    };
    recorder.onHand = fresh || !isQuick ? onHand : null;
    this.underWay.set(match, (deals) => {
      if (sent || (deals === 0 && (fresh || this.isSlow(table)))) tell(deals);
      if (deals > 0) (isAsked ? this.asked : this.unasked).push(pieceOf(deals));
    });
    return { ...fixture, recorder };
  }

  /** A match is over: after so many deals, or with 0, at a fault. */
  end(match: Match, deals: number): void {
    this.underWay.get(match)?.(deals);
    this.underWay.delete(match);
  }

  private isSlow(table: number): boolean {
    const { tables, entries } = this.job;
    return paces.get(table)?.isSlow === true || tables[table]!.some((entry) => entries[entry]!.concurrency !== null);
  }
}
