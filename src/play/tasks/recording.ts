// On a thread: which matches of a task are played from a record, and which are written into one.
import { Chunker } from "../../formats/record.js";
import { isBuiltIn } from "../../hosts/packed.js";
import type { Fixture, Match } from "../../match/match.js";
import { type RecordedMatch, RecordedMatches, Recorder } from "../../match/record.js";
import { rotationsOf } from "../../match/terms.js";
import { hasFreshCards } from "../../pool/job.js";
import type { LoadedBots } from "../../pool/loaded-bots.js";
import { type HandNews, isHandNews, type Recorded, type Task } from "../../pool/task.js";
import { SLOW } from "../../standings/bot-log.js";

/** What cannot be played again is sent hand by hand when a move takes only this much of a thread's time. */
const FRESH_WORK_MS = 0.2;
/** A bot with `concurrency` may pay for a call. A hand that is over this soon has waited for no server. */
const UNPAID_MS = 1;
/** Fewer moves than these say more of warming up than of the bots. */
const ENOUGH_MOVES = 2000;

/** How quickly one table has played on this thread. Hands overlap when bots wait, so they take longer than their work. */
interface Pace {
  moves: number;
  waitMs: number;
  workMs: number;
}

/** By table. */
const paces: Pace[] = [];
/** When a hand last ended on this thread. */
let lastEnd = 0;

function takes({ moves }: Pace, ms: number, msPerMove: number): boolean {
  return ms >= Math.max(SLOW.leastMs, msPerMove * moves);
}

/** About half of the moves are the slow bot's. */
function isSlowPace(pace: Pace | undefined): boolean {
  return !!pace && (takes(pace, pace.workMs, SLOW.workMs / 2) || takes(pace, pace.waitMs, SLOW.waitMs / 2));
}

export class Recording {
  private readonly known: RecordedMatches;
  private readonly stored: ReadonlySet<number>;
  /** As `round * tables + table`. */
  private readonly sampled: ReadonlySet<number>;
  private readonly recorders = new Map<Match, Recorder>();
  private readonly chunker = new Chunker();
  private readonly recorded: RecordedMatch[] = [];
  /** The matches of tables that may turn out to be slow. */
  private readonly doubtful: RecordedMatch[] = [];

  constructor(
    private readonly bots: LoadedBots,
    private readonly task: Task,
    private readonly tell: (news: HandNews) => void,
  ) {
    const sentBefore = task.pastNews?.filter(isHandNews).map(({ piece }) => piece) ?? [];
    this.known = new RecordedMatches([...(task.known ?? []), ...sentBefore]);
    this.stored = new Set(task.record?.tables);
    this.sampled = new Set(task.record?.samples?.map(([round, table]) => round * bots.job.tables.length + table));
  }

  /** What was played of a match before. */
  scriptOf(round: number, table: number): RecordedMatch | undefined {
    return this.known.at(round, table, hasFreshCards(this.bots.job, this.task.fresh, table));
  }

  /** Begins a match, with a recorder if it needs one. Call what it gives when that is over: with its deals, or 0 at a fault. */
  begin(match: Match, fixture: Fixture): ((deals: number) => void) | void {
    const { bots, task } = this;
    const { job } = bots;
    const { round, table, fresh = false } = fixture;
    if (!task.record) return match.begin(fixture);
    const seated = job.tables[table]!;
    const pace = (paces[table] ??= { moves: 0, waitMs: 0, workMs: 0 });
    const isSampled = this.sampled.has(round * job.tables.length + table);
    const isQuick =
      !this.isSlow(table) &&
      (pace.moves >= ENOUGH_MOVES || seated.every((entry) => isBuiltIn(job.entries[entry]!.bot)));
    if (isQuick && !isSampled && !this.stored.has(table)) return match.begin(fixture);

    const recorder = this.recorders.get(match) ?? new Recorder(rotationsOf(job.terms), job.terms.seats);
    this.recorders.set(match, recorder);
    const pieceOf = (deals: number, skipped?: readonly number[]): RecordedMatch => {
      const drawLuck = seated.map((_, slot) => match.listener.luck?.drawParts[slot] ?? 0);
      const faults = seated.map((_, slot) => recorder.faults[slot]!);
      return { round, table, fresh, deals, moves: recorder.moves(skipped), skipped, drawLuck, faults };
    };
    /** By rotation: how many moves have been sent as news. */
    let sent: number[] | undefined;
    const tell = (deals: number): void => {
      bots.countCalls(match);
      this.tell({ piece: pieceOf(deals, sent), ...(task.deliversNews ? bots.takeUse() : { calls: [], reads: [] }) });
      sent = [...recorder.lengths];
    };
    recorder.onHand = fresh || !isQuick ? this.timer(fixture, () => tell(0)) : null;
    match.begin({ ...fixture, recorder });
    return (deals) => {
      if (sent || (deals === 0 && (fresh || this.isSlow(table)))) tell(deals);
      if (deals === 0) return;
      const whole = pieceOf(deals);
      if (this.stored.has(table)) this.chunker.add(whole);
      if (isSampled) this.recorded.push(whole);
      if (!isQuick) this.doubtful.push(whole);
    };
  }

  /** What was asked for, and all the matches of slow tables. */
  finish(): Recorded {
    const slow = this.doubtful.filter(({ table }) => this.isSlow(table));
    for (const match of slow) if (!this.stored.has(match.table)) this.chunker.add(match);
    const recorded = [...new Set([...this.recorded, ...slow])];
    return { recorded, chunks: this.chunker.finish(), isSlow: this.task.tables.some((table) => this.isSlow(table)) };
  }

  /** Gives a function that times each hand of a match, and calls `onCostly` after one that must not be played twice. */
  private timer({ table, fresh }: Fixture, onCostly: () => void): (moves: number) => void {
    const pace = paces[table]!;
    const permits = this.bots.permitsAt(table);
    let began = performance.now();
    return (moves) => {
      const now = performance.now();
      const [waitMs, workMs] = [now - began, now - Math.max(began, lastEnd)];
      began = lastEnd = now;
      pace.moves += moves;
      pace.waitMs += waitMs;
      pace.workMs += workMs;
      // Until a call has waited for anything, a hand that overlaps others has only waited for its turn.
      const mayBePaid = permits.some(({ hasWaited }) => (hasWaited ? waitMs : workMs) >= UNPAID_MS);
      if (isSlowPace(pace) || mayBePaid || (fresh && takes(pace, pace.workMs, FRESH_WORK_MS))) onCostly();
    };
  }

  private isSlow(table: number): boolean {
    const { tables, entries } = this.bots.job;
    return isSlowPace(paces[table]) || tables[table]!.some((entry) => entries[entry]!.concurrency !== null);
  }
}
