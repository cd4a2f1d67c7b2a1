import { InputError } from "../game/errors.js";
import { type Schedule, scheduleOf } from "../match/terms.js";
import {
  type Conduct,
  disqualified,
  makeConduct,
  noteBreakdown,
  noteUnloadable,
  storedFaults,
  STRIKES,
  strikesOf,
  tablesInPlay,
} from "./conduct.js";
import { Interrupted } from "./errors.js";
import { FaultStop, loadError } from "./fault-errors.js";
import type { Job } from "./job.js";
import { TaskSize } from "./task-size.js";
import type { Done, FaultReport, Pool } from "./task.js";

/** Work to be done on a range of rounds. */
export interface Plan<Input> {
  /** See `Task.name`. */
  readonly name: string;
  readonly input: Input;
  readonly from: number;
  readonly to: number;
  /** Default: all of the job's. Those of a disqualified bot are left out either way. */
  readonly tables?: readonly number[];
  /** The deals in each match. Default: as the job's length gives them. */
  readonly deals?: number;
  /** The first round number after this one at which the caller wants to look at the results. No task spans it. */
  readonly nextLook?: (round: number) => number;
  /** The most rounds in one task, for work whose results are large. */
  readonly mostRounds?: number;
}

/** What one task made of the rounds from `from` up to `to`. */
export interface Piece<Result> extends Done<Result> {
  readonly from: number;
  readonly to: number;
  /** The tables that were played. */
  readonly tables: readonly number[];
}

/** Hands a job's work to a pool, deals with the faults that come back, and gives the results in order. */
export class Session {
  readonly job: Job;
  readonly pool: Pool;
  readonly conduct: Conduct;
  readonly schedule: Schedule;
  /** Told when a bot breaks down or does not load, and play goes on. */
  onSetback: (fault: FaultReport) => void = () => {};
  private readonly signal: AbortSignal | undefined;

  constructor(job: Job, pool: Pool, signal?: AbortSignal, conduct: Conduct = makeConduct()) {
    this.job = job;
    this.pool = pool;
    this.signal = signal;
    this.conduct = conduct;
    this.schedule = scheduleOf(job.terms, job.length);
  }

  /** Loads every bot. It throws if one does not load and the policy is to stop, or if no table is left to play. */
  async load(): Promise<void> {
    await this.once({ name: "runner/load-task", input: null, from: 0, to: 0 });
    const { conduct, job } = this;
    if (tablesInPlay(conduct, job).length === 0 && conduct.unloadable.length > 0)
      throw loadError(job, conduct.unloadable);
  }

  /** Does a plan as one task. It throws as {@link rounds} does. */
  once<Input, Result>(plan: Plan<Input>): Promise<Piece<Result>> {
    return this.unlessStopped(this.attempt<Input, Result>(plan, plan.from, plan.to, () => false));
  }

  /**
   * Does a plan as many tasks, and yields their results in the order of their rounds, so that what the caller sees does
   * not depend on the workers. Leaving the loop stops the work. It throws `Interrupted` when the signal aborts,
   * `FaultStop` at the earliest fault that play cannot go on from, and `InputError` for a bot that does not load.
   */
  async *rounds<Input, Result>(plan: Plan<Input>): AsyncGenerator<Piece<Result>> {
    const { pool, schedule } = this;
    const size = new TaskSize();
    const waiting: Promise<Piece<Result>>[] = [];
    let next = plan.from;
    let running = 0;
    /** Nothing from this round on is wanted any more. */
    let end = plan.to;

    const handOut = (): void => {
      // Two for each worker, so that none waits for its next; and only so many ahead, so that memory stays flat.
      const room = 2 * Math.max(1, pool.workers);
      while (next < end && running < room && waiting.length < 3 * room) {
        const from = next;
        const rounds = Math.min(size.rounds, plan.mostRounds ?? Infinity, Math.ceil((plan.to - from) / (room / 2)));
        const limits = [from + rounds, plan.nextLook?.(from) ?? Infinity];
        if (from < schedule.fullRounds) limits.push(schedule.fullRounds);
        next = Math.min(...limits);
        running++;
        const piece = this.attempt<Input, Result>(plan, from, next, () => from >= end);
        waiting.push(piece);
        piece.then(
          (done) => {
            running--;
            size.learn(done.to - from, done.tables.length, done, pool.taskMs);
            handOut();
          },
          () => (end = Math.min(end, from)),
        );
      }
    };

    // Workers may join while every task is waiting.
    const timer = setInterval(handOut, 250);
    try {
      for (handOut(); waiting.length > 0; handOut()) {
        const piece = await this.unlessStopped(waiting[0]!);
        void waiting.shift();
        yield piece;
      }
    } finally {
      clearInterval(timer);
      end = plan.from;
    }
  }

  /** Plays one task until it is done, storing each breakdown so that the next try gets past it. */
  private async attempt<Input, Result>(
    plan: Plan<Input>,
    from: number,
    to: number,
    isUnwanted: () => boolean,
  ): Promise<Piece<Result>> {
    const { job, conduct, schedule } = this;
    const deals = plan.deals ?? (from < schedule.fullRounds ? job.terms.dealsPerMatch : schedule.lastDeals);
    for (;;) {
      const inPlay = new Set(tablesInPlay(conduct, job));
      const tables = plan.tables?.filter((table) => inPlay.has(table)) ?? [...inPlay];
      if (inPlay.size === 0 && from < to) throw this.nothingLeft();
      const { name, input } = plan;
      const outcome = await this.pool.run({
        name,
        input,
        from,
        to,
        deals,
        tables,
        stored: storedFaults(conduct),
        alone: false,
      });
      if (outcome.kind === "done") return { ...(outcome as Done<Result>), from, to, tables };
      if (isUnwanted()) throw new Interrupted();
      if (outcome.kind === "refused") throw new InputError(outcome.problems);
      if (outcome.kind === "bug") throw Object.assign(new Error("a worker failed"), { stack: outcome.stack });
      if (outcome.kind === "fault" || job.terms.onFault === "stop") {
        throw outcome.kind === "unloadable" ? loadError(job, outcome.faults) : new FaultStop(job, outcome.fault);
      }
      for (const fault of outcome.kind === "unloadable" ? outcome.faults : [outcome.fault]) {
        if (disqualified(conduct).has(fault.entry)) continue;
        (outcome.kind === "unloadable" ? noteUnloadable : noteBreakdown)(conduct, fault);
        this.onSetback(fault);
      }
    }
  }

  /** Why play cannot go on, once every table has a disqualified bot. */
  nothingLeft(): Error {
    const { job, conduct } = this;
    const fault = conduct.breakdowns.find(({ entry }) => strikesOf(conduct, entry).length >= STRIKES);
    if (!fault) return loadError(job, conduct.unloadable);
    const error = new FaultStop(job, fault);
    error.message += `\nIt is disqualified after ${STRIKES} such faults, and that leaves no table to play.`;
    return error;
  }

  /** Waits for some work, or throws `Interrupted` when the signal aborts. */
  unlessStopped<T>(work: Promise<T>): Promise<T> {
    const { signal } = this;
    return new Promise((resolve, reject) => {
      const stop = (): void => reject(new Interrupted());
      if (signal?.aborted) stop();
      signal?.addEventListener("abort", stop);
      void work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", stop));
    });
  }
}
