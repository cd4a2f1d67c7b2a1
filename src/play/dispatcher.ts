import { InputError, Interrupted, Outage } from "../base/errors.js";
import { sameCall } from "../bot/fault.js";
import { needsOwnProcess } from "../hosts/placement.js";
import { withReads } from "../hosts/reads.js";
import { type Schedule, scheduleOf } from "../match/kind.js";
import type { RecordedMatch } from "../match/record.js";
import { mostThreadsOf } from "../pool/concurrency.js";
import { FaultStop, loadError } from "../pool/errors.js";
import { hasFreshCards, type Job, withBots } from "../pool/job.js";
import {
  type Done,
  type FaultReport,
  type InputOf,
  isHandNews,
  type Outcome,
  type Pool,
  type ResultOf,
  type Task,
  type TaskName,
  type Use,
} from "../pool/task.js";
import {
  addCalls,
  type BotLog,
  disqualified,
  isInPlay,
  makeBotLog,
  noteBreakdown,
  noteUnloadable,
  noteUnrepeatable,
  storedFaults,
  STRIKES,
  strikesOf,
  tablesInPlay,
} from "../standings/bot-log.js";
import { type Rounds, TaskSize } from "./task-size.js";
import type playTask from "./tasks/play.js";
import type { playUnscored } from "./tasks/play.js";

export const PLAY: TaskName<typeof playTask> = "play";
export const UNSCORED: TaskName<typeof playUnscored> = "unscored";

/** Work to be done on a range of rounds. */
export interface Plan<Name extends TaskName = TaskName> extends Rounds {
  readonly name: Name;
  readonly input: InputOf<Name>;
  /** Default: all of the job's. Those of a disqualified bot are left out either way. */
  readonly tables?: readonly number[];
  /** The deals in each match. Default: as the job's length gives them. */
  readonly deals?: number;
  /** The matches of a task that were played before, whole or in part. */
  readonly known?: ((task: Task) => RecordedMatch[]) | undefined;
  /** Plays from `known` alone, and fails where that ends. */
  readonly fromRecord?: boolean;
  /** See `Task.record`. */
  readonly record?: (task: Task, isLook: boolean) => Task["record"];
  /** Hears what tasks tell while they run. */
  readonly onNews?: (news: unknown) => void;
  /** Ends the work with its reason. */
  readonly signal?: AbortSignal;
}

/** What one task made of the rounds from `from` up to `to`. */
export interface Piece<Result> extends Done<Result> {
  readonly from: number;
  readonly to: number;
  /** The tables that were played. */
  readonly tables: readonly number[];
  /** Whether it ends at a round at which the caller is to look at the results. */
  readonly isLook: boolean;
}

/** A task's place among those of one plan. */
interface Ticket {
  /** Resolves once the caller has seen all earlier rounds, and wants more. */
  readonly reached: Promise<void>;
  readonly isUnwanted: () => boolean;
  readonly isLook: boolean;
}

/** The repeat check may load an instance for each of eight rotations before any is freed. */
const LARGE_SHARE = 10;

/** Hands a job's work to a pool, deals with the faults that come back, and gives the results in order. */
export class Dispatcher {
  readonly schedule: Schedule;
  /** Told when a bot breaks down or does not load, and play goes on. */
  onSetback: (fault: FaultReport) => void = () => {};
  /** How many plans are under way. */
  private playing = 0;
  private isLarge = false;
  private readonly startedAt = Date.now();

  /** The bots of `job` gain the files that they are seen to open. */
  constructor(
    public job: Job,
    readonly pool: Pool,
    private readonly signal?: AbortSignal,
    readonly botLog: BotLog = makeBotLog(job),
  ) {
    this.schedule = scheduleOf(job.terms, job.length);
  }

  /** Loads the bots of some tables, or all. It throws if one does not load and the policy is to stop, or if no table is left to play. */
  async load(tables?: readonly number[]): Promise<void> {
    await this.once({ name: UNSCORED, input: null, from: 0, to: 0, tables });
    const { botLog, job } = this;
    if (tablesInPlay(botLog, job).length === 0 && botLog.unloadable.length > 0) throw loadError(job, botLog.unloadable);
  }

  /** Does a plan as one task. It throws as {@link rounds} does. */
  once<Name extends TaskName>(plan: Plan<Name>): Promise<Piece<ResultOf<Name>>> {
    return this.unlessStopped(this.attempt(plan, plan.from, plan.to, null));
  }

  /**
   * Does a task that loads instances of its own. A breakdown in it does not count towards disqualification. It gets a
   * process of its own if play is under way, if a bot's trial needs one, or if a worker might have no room for more bots.
   */
  async aside<Name extends TaskName>(
    name: Name,
    input: InputOf<Name>,
    { partsOnly, onNews }: Pick<Task, "partsOnly"> & Pick<Plan, "onNews"> = {},
  ): Promise<Exclude<Outcome<ResultOf<Name>>, { kind: "refused" | "bug" }>> {
    const task = this.taskOf({ name, input, from: 0, to: 0, deals: this.job.terms.dealsPerMatch }, 0, 0, []);
    const needsProcess = [...(partsOnly?.keys() ?? [])].some((entry) => needsOwnProcess(this.job.entries[entry]!.bot));
    const isolated = this.playing > 0 || this.isLarge || needsProcess;
    const outcome = await this.unlessStopped(this.pool.run({ ...task, partsOnly, isolated }, onNews));
    if (outcome.kind === "refused" || outcome.kind === "bug") throw errorOf(outcome);
    return outcome.kind === "done" ? (this.take(outcome) as Done<ResultOf<Name>>) : outcome;
  }

  /**
   * Does a plan as many tasks, and yields their results in the order of their rounds, so that what the caller sees does
   * not depend on the workers. Leaving the loop stops the work. It throws `Interrupted` when the signal aborts,
   * `FaultStop` at the earliest fault that play cannot go on from, and `InputError` for a bot that does not load.
   */
  async *rounds<Name extends TaskName>(plan: Plan<Name>): AsyncGenerator<Piece<ResultOf<Name>>> {
    const { job, pool, schedule } = this;
    const concurrency = Math.max(...job.entries.map((entry) => entry.concurrency ?? 0));
    const size = new TaskSize(plan, schedule.fullRounds, (plan.tables ?? job.tables).length, concurrency);
    const waiting: { piece: Promise<Piece<ResultOf<Name>>>; reach: () => void }[] = [];
    let running = 0;
    let isSlow = false;
    /** Nothing from this round on is wanted any more. */
    let end = plan.to;

    const handOut = (): void => {
      const threads = Math.max(
        1,
        Math.min(pool.workers, (pool.drop && mostThreadsOf(job, this.botLog.fresh)) ?? Infinity),
      );
      // Two for each thread, so that none waits for its next; and only so many ahead, so that memory stays flat.
      while (size.next < end && running < 2 * threads && waiting.length < 6 * threads) {
        const { from, to, isLook } = size.cut(threads);
        running++;
        let reach!: () => void;
        const reached = new Promise<void>((resolve) => (reach = resolve));
        const piece = this.attempt(plan, from, to, { reached, isUnwanted: () => from >= end, isLook });
        waiting.push({ piece, reach });
        piece.then(
          (done) => {
            running--;
            isSlow = done.isSlow;
            size.learn(done.to - from, done.tables.length, done, pool.taskMs);
            handOut();
          },
          () => (end = Math.min(end, from)),
        );
      }
    };

    // Workers may join while every task is waiting.
    const timer = setInterval(handOut, 250);
    this.playing++;
    try {
      for (handOut(); waiting.length > 0; handOut()) {
        waiting[0]!.reach();
        const piece = await this.unlessStopped(waiting[0]!.piece, plan.signal);
        waiting.shift();
        yield piece;
      }
    } finally {
      this.playing--;
      clearInterval(timer);
      end = plan.from;
      // Nobody waits for the tasks that are left, and their calls may have a price.
      if (isSlow && running > 0) pool.drop?.();
    }
  }

  /**
   * Plays one task until it is done, storing each breakdown so that the next try gets past it. A breakdown counts only
   * once all earlier tasks are in, so strikes fall in the order of play, whichever worker met them first.
   */
  private async attempt<Name extends TaskName>(
    plan: Plan<Name>,
    from: number,
    to: number,
    ticket: Ticket | null,
  ): Promise<Piece<ResultOf<Name>>> {
    const { job, botLog } = this;
    const isLook = ticket?.isLook ?? false;
    const pastNews: unknown[] = [];
    for (;;) {
      const tables = tablesInPlay(botLog, job, plan.tables);
      if (tables.length === 0 && from < to && tablesInPlay(botLog, job).length === 0) throw nothingLeft(job, botLog);
      const bare = this.taskOf(plan, from, to, tables);
      const task = { ...bare, pastNews, record: plan.record?.(bare, isLook) };
      const outcome = await this.pool.run(task, (news) => {
        if (isHandNews(news)) this.noteUse(news);
        if (!ticket?.isUnwanted()) plan.onNews?.(news);
      });
      if (outcome.kind === "done") return { ...(this.take(outcome) as Done<ResultOf<Name>>), from, to, tables, isLook };
      if (ticket?.isUnwanted()) throw new Interrupted();
      if (outcome.kind === "refused" || outcome.kind === "bug") throw errorOf(outcome);
      if (outcome.kind === "fault" || job.terms.onFault === "stop") {
        throw outcome.kind === "unloadable" ? loadError(job, outcome.faults) : new FaultStop(job, outcome.fault);
      }
      if (outcome.kind === "unloadable") {
        for (const fault of outcome.faults) this.setBack(fault, noteUnloadable);
        continue;
      }
      const { fault } = outcome;
      await ticket?.reached;
      if (!isInPlay(botLog, job, fault)) continue;
      if (ticket && (await this.isByChance(task, fault))) noteUnrepeatable(botLog, fault.entry);
      this.setBack(fault, noteBreakdown);
    }
  }

  private taskOf<Name extends TaskName>(plan: Plan<Name>, from: number, to: number, tables: readonly number[]): Task {
    const { job, botLog, schedule } = this;
    const { name, input } = plan;
    const deals = plan.deals ?? (from < schedule.fullRounds ? job.terms.dealsPerMatch : schedule.lastDeals);
    const task = {
      name,
      input,
      from,
      to,
      deals,
      tables,
      stored: storedFaults(botLog),
      fresh: [...botLog.fresh],
      alone: false,
      lanes: mostThreadsOf(job, botLog.fresh),
    };
    const known = plan.known?.(task) ?? [];
    if (known.length === 0) return task;
    const whole = new Map<number, number>();
    for (const match of known) if (match.deals === deals) whole.set(match.table, (whole.get(match.table) ?? 0) + 1);
    return {
      ...task,
      known,
      fromRecord: plan.fromRecord ? tables : tables.filter((table) => whole.get(table) === to - from),
    };
  }

  /** Notes what the bots used in a task. */
  take(done: Done): Done {
    const { meter } = this.botLog;
    this.noteUse(done);
    for (const [entry, times] of done.samples) {
      meter.ticks += times;
      if (entry !== null) meter.samples[entry]! += times;
    }
    this.isLarge ||= done.grownBytes > (this.job.limits.memoryBytes * this.pool.workers) / LARGE_SHARE;
    this.botLog.joined ||= done.joined;
    Object.assign(this.botLog.warnings, done.warnings);
    return done;
  }

  private noteUse(use: Use): void {
    addCalls(this.botLog.meter, use.calls);
    for (const [entry, reads] of use.reads) {
      const before = this.job.entries[entry]!.bot;
      const bot = withReads(before, reads, this.startedAt);
      if (bot !== before) this.job = withBots(this.job, (each) => (each === before ? bot : each));
    }
  }

  private setBack(fault: FaultReport, note: (botLog: BotLog, fault: FaultReport) => void): void {
    if (disqualified(this.botLog).has(fault.entry)) return;
    note(this.botLog, fault);
    this.onSetback(fault);
  }

  /** Whether a bot does not break down at the same call when that match is played again by itself. */
  private async isByChance(task: Task, { entry, kind, call }: FaultReport): Promise<boolean> {
    // Time and memory are known to depend on the machine, and a sandbox's budget not to.
    if (kind === "timeout" || kind === "memory" || kind === "budget") return false;
    if (call === null || this.botLog.unrepeatable.includes(entry)) return false;
    // An opponent that does not repeat itself would lead it elsewhere, and may charge for every call.
    if (hasFreshCards(this.job, task.fresh, call.table)) return false;
    const match = { from: call.round, to: call.round + 1, tables: [call.table], alone: true };
    const again = await this.pool.run({ ...task, ...match, pastNews: [], record: undefined });
    return !(again.kind === "breakdown" && again.fault.call !== null && sameCall(again.fault.call, call));
  }

  /** Waits for some work. It throws `Interrupted` when the dispatcher's signal aborts, and the reason when `other` does. */
  unlessStopped<T>(work: Promise<T>, other?: AbortSignal): Promise<T> {
    const signals = [this.signal, other].filter((signal) => signal !== undefined);
    return new Promise((resolve, reject) => {
      const stop = (): void => reject(this.signal?.aborted ? new Interrupted() : (other!.reason as Error));
      if (signals.some(({ aborted }) => aborted)) stop();
      for (const signal of signals) signal.addEventListener("abort", stop);
      void work
        .then(resolve, reject)
        .finally(() => signals.forEach((signal) => signal.removeEventListener("abort", stop)));
    });
  }
}

function errorOf(outcome: Extract<Outcome, { kind: "refused" | "bug" }>): Error {
  if (outcome.kind === "refused") return new (outcome.isOutage ? Outage : InputError)(outcome.problems);
  return Object.assign(new Error("a worker failed"), { stack: outcome.stack });
}

/** Why play cannot go on, once every table has a disqualified bot. */
export function nothingLeft(job: Job, botLog: BotLog): Error {
  const fault = botLog.breakdowns.find(({ entry }) => strikesOf(botLog, entry).length >= STRIKES);
  if (!fault) return loadError(job, botLog.unloadable);
  const error = new FaultStop(job, fault);
  error.message += `\nIt is disqualified after ${STRIKES} such faults, and that leaves no table to play.`;
  return error;
}
