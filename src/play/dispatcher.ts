import { Interrupted } from "../base/errors.js";
import { sameCall } from "../bot/fault.js";
import { needsOwnProcess } from "../hosts/placement.js";
import { withReads } from "../hosts/reads.js";
import { type Schedule, scheduleOf } from "../match/kind.js";
import type { RecordedMatch } from "../match/record.js";
import { mostThreadsOf } from "../pool/concurrency.js";
import { describeEvidence, describeFault, errorOf, FaultStop, loadError } from "../pool/errors.js";
import { hasFreshCards, type Job, withBots } from "../pool/job.js";
import type { Done, FaultReport, InputOf, Outcome, Pool, ResultOf, Task, TaskName, Use } from "../pool/task.js";
import { isHandNews, unlessAborted } from "../pool/task.js";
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

/** Work to be done on a range of rounds. */
export interface Plan<Name extends TaskName = TaskName> extends Rounds, Pick<Task, "fromRecord"> {
  readonly name: Name;
  readonly input: InputOf<Name>;
  /** Default: all of the job's. Those of a disqualified bot are left out either way. */
  readonly tables?: readonly number[];
  /** The deals in each match. Default: as the job's length gives them. */
  readonly deals?: number;
  /** The matches of a task that were played before, whole or in part. */
  readonly known?: ((task: Task) => RecordedMatch[]) | undefined;
  /** See `Task.record`. */
  readonly record?: (task: Task, isLook: boolean) => Task["record"];
  /** Hears what tasks tell while they run. */
  readonly onNews?: (news: unknown) => void;
  /** Ends the work with its reason. */
  readonly signal?: AbortSignal;
}

/** What one task made of its rounds, at the tables that were played. */
export interface Piece<Result> extends Done<Result>, Pick<Task, "from" | "to" | "tables"> {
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
  /** Warned when a bot breaks down or does not load, and play goes on. */
  onSetback: (text: string) => void = () => {};
  /** How long {@link load} took. */
  loadMs = 0;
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
    const began = performance.now();
    await this.once({ name: "unscored", input: null, from: 0, to: 0, tables });
    this.loadMs = performance.now() - began;
    const { botLog, job } = this;
    if (tablesInPlay(botLog, job).length === 0 && botLog.unloadable.length > 0) throw loadError(job, botLog.unloadable);
  }

  /** Does a plan as one task. It throws as {@link rounds} does. */
  once<Name extends TaskName>(plan: Plan<Name>): Promise<Piece<ResultOf<Name>>> {
    return this.unlessStopped(this.attempt(plan));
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
    const task = this.taskOf({ name, input, from: 0, to: 0, deals: this.job.terms.dealsPerMatch, tables: [] });
    const needsProcess = [...(partsOnly?.keys() ?? [])].some((entry) => needsOwnProcess(this.job.entries[entry]!.bot));
    const isolated = this.playing > 0 || this.isLarge || needsProcess;
    const outcome = await this.unlessStopped(this.pool.run({ ...task, partsOnly, isolated }, onNews));
    if (outcome.kind === "refused" || outcome.kind === "bug") throw errorOf(this.job, outcome);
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
      // On a queue, `concurrency` holds for each machine, and limits no pool.
      const lanes = pool.drop && mostThreadsOf(job, this.botLog.fresh);
      const threads = Math.max(1, Math.min(pool.workers, lanes ?? Infinity));
      // Two for each thread, so that none waits for its next; and only so many ahead, so that memory stays flat.
      while (size.next < end && running < 2 * threads && waiting.length < 6 * threads) {
        const { from, to, isLook } = size.cut(threads);
        running++;
        let reach!: () => void;
        const reached = new Promise<void>((resolve) => (reach = resolve));
        const piece = this.attempt({ ...plan, from, to }, { reached, isUnwanted: () => from >= end, isLook });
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
        const piece = await this.unlessStopped(unlessAborted(waiting[0]!.piece, plan.signal));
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
  private async attempt<Name extends TaskName>(plan: Plan<Name>, ticket?: Ticket): Promise<Piece<ResultOf<Name>>> {
    const { job, botLog } = this;
    const { from, to } = plan;
    const isLook = ticket?.isLook ?? false;
    const onNews = (news: unknown): void => {
      if (isHandNews(news)) this.noteUse(news);
      if (!ticket?.isUnwanted()) plan.onNews?.(news);
    };
    for (const pastNews: unknown[] = []; ;) {
      const task = this.taskOf(plan);
      const { tables } = task;
      if (tables.length === 0 && from < to && tablesInPlay(botLog, job).length === 0) throw nothingLeft(job, botLog);
      const outcome = await this.pool.run({ ...task, pastNews, record: plan.record?.(task, isLook) }, onNews);
      if (outcome.kind === "done") return { ...(this.take(outcome) as Done<ResultOf<Name>>), from, to, tables, isLook };
      if (ticket?.isUnwanted()) throw new Interrupted();
      if ((outcome.kind !== "unloadable" && outcome.kind !== "breakdown") || job.terms.onFault === "stop")
        throw errorOf(job, outcome);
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

  private taskOf<Name extends TaskName>(plan: Plan<Name>): Task {
    const { job, botLog, schedule } = this;
    const { name, input, from, to, fromRecord } = plan;
    const deals = plan.deals ?? (from < schedule.fullRounds ? job.terms.dealsPerMatch : schedule.lastDeals);
    const tables = tablesInPlay(botLog, job, plan.tables);
    const bots = { stored: storedFaults(botLog), fresh: [...botLog.fresh], lanes: mostThreadsOf(job, botLog.fresh) };
    const task = { name, input, from, to, deals, tables, fromRecord, alone: false, ...bots };
    return { ...task, known: plan.known?.(task) };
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
    const reason = disqualified(this.botLog).get(fault.entry);
    const verdict = `bot "${this.job.entries[fault.entry]!.name}" is disqualified: ${reason}`;
    this.onSetback(reason ? verdict + describeEvidence({ detail: fault.detail }) : describeFault(this.job, fault));
  }

  /** Whether a bot does not break down at the same call when that match is played again by itself. */
  private async isByChance(task: Task, { entry, kind, call }: FaultReport): Promise<boolean> {
    // Time and memory are known to depend on the machine, and a sandbox's budget not to.
    if (kind === "timeout" || kind === "memory" || kind === "budget") return false;
    if (call === null || this.botLog.unrepeatable.includes(entry)) return false;
    // An opponent that does not repeat itself would lead it elsewhere, and may charge for every call.
    if (hasFreshCards(this.job, task.fresh, call.table)) return false;
    const match = { from: call.round, to: call.round + 1, tables: [call.table], alone: true };
    const again = await this.pool.run({ ...task, ...match });
    return !(again.kind === "breakdown" && again.fault.call !== null && sameCall(again.fault.call, call));
  }

  /** Waits for some work. It throws `Interrupted` when the dispatcher's signal aborts. */
  unlessStopped<T>(work: Promise<T>): Promise<T> {
    return unlessAborted(work, this.signal, () => new Interrupted());
  }
}

/** Why play cannot go on, once every table has a disqualified bot. */
export function nothingLeft(job: Job, botLog: BotLog): Error {
  const fault = botLog.breakdowns.find(({ entry }) => strikesOf(botLog, entry).length >= STRIKES);
  if (!fault) return loadError(job, botLog.unloadable);
  const error = new FaultStop(job, fault);
  error.message += `\nIt is disqualified after ${STRIKES} such faults, and that leaves no table to play.`;
  return error;
}
