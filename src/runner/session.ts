import { InputError } from "../game/errors.js";
import { sameCall } from "../match/fault.js";
import { type Schedule, scheduleOf } from "../match/terms.js";
import {
  type Conduct,
  disqualified,
  isInPlay,
  makeConduct,
  noteBreakdown,
  noteUnloadable,
  noteUnrepeatable,
  storedFaults,
  STRIKES,
  strikesOf,
  tablesInPlay,
} from "./conduct.js";
import { Interrupted } from "./errors.js";
import { FaultStop, loadError } from "./fault-errors.js";
import type { Job } from "./job.js";
import { TaskSize } from "./task-size.js";
import type { Done, FaultReport, Pool, Task } from "./task.js";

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
  /** Marks work that is done beside the run's own play. A breakdown in it is no strike, and ends it under any policy. */
  readonly isAside?: boolean;
}

/** What one task made of the rounds from `from` up to `to`. */
export interface Piece<Result> extends Done<Result> {
  readonly from: number;
  readonly to: number;
  /** The tables that were played. */
  readonly tables: readonly number[];
}

/** A task's place among those of one plan. */
interface Turn {
  /** Resolves once the caller has seen all earlier rounds, and wants more. */
  readonly comes: Promise<void>;
  readonly isUnwanted: () => boolean;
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
    return this.unlessStopped(this.attempt<Input, Result>(plan, plan.from, plan.to, null));
  }

  /**
   * Does a plan as many tasks, and yields their results in the order of their rounds, so that what the caller sees does
   * not depend on the workers. Leaving the loop stops the work. It throws `Interrupted` when the signal aborts,
   * `FaultStop` at the earliest fault that play cannot go on from, and `InputError` for a bot that does not load.
   */
  async *rounds<Input, Result>(plan: Plan<Input>): AsyncGenerator<Piece<Result>> {
    const { pool, schedule } = this;
    const size = new TaskSize();
    const waiting: { piece: Promise<Piece<Result>>; giveTurn: () => void }[] = [];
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
        let giveTurn!: () => void;
        const comes = new Promise<void>((resolve) => (giveTurn = resolve));
        const piece = this.attempt<Input, Result>(plan, from, next, { comes, isUnwanted: () => from >= end });
        waiting.push({ piece, giveTurn });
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
        waiting[0]!.giveTurn();
        const piece = await this.unlessStopped(waiting[0]!.piece);
        waiting.shift();
        yield piece;
      }
    } finally {
      clearInterval(timer);
      end = plan.from;
    }
  }

  /**
   * Plays one task until it is done, storing each breakdown so that the next try gets past it. A breakdown counts only
   * in its task's turn, so strikes fall in the order of play, whichever worker met them first.
   */
  private async attempt<Input, Result>(
    plan: Plan<Input>,
    from: number,
    to: number,
    turn: Turn | null,
  ): Promise<Piece<Result>> {
    const { job, conduct, schedule } = this;
    const deals = plan.deals ?? (from < schedule.fullRounds ? job.terms.dealsPerMatch : schedule.lastDeals);
    for (;;) {
      const tables = tablesInPlay(conduct, job, plan.tables);
      if (tables.length === 0 && from < to && tablesInPlay(conduct, job).length === 0) throw this.nothingLeft();
      const { name, input } = plan;
      const task = { name, input, from, to, deals, tables, stored: storedFaults(conduct), alone: false };
      const outcome = await this.pool.run(task);
      if (outcome.kind === "done") return { ...(outcome as Done<Result>), from, to, tables };
      if (turn?.isUnwanted()) throw new Interrupted();
      if (outcome.kind === "refused") throw new InputError(outcome.problems);
      if (outcome.kind === "bug") throw Object.assign(new Error("a worker failed"), { stack: outcome.stack });
      if (outcome.kind === "fault" || job.terms.onFault === "stop") {
        throw outcome.kind === "unloadable" ? loadError(job, outcome.faults) : new FaultStop(job, outcome.fault);
      }
      if (outcome.kind === "unloadable") {
        for (const fault of outcome.faults) this.setBack(fault, noteUnloadable);
        continue;
      }
      const { fault } = outcome;
      if (plan.isAside) throw new FaultStop(job, fault);
      await turn?.comes;
      if (!isInPlay(conduct, job, fault)) continue;
      if (turn && (await this.isByChance(task, fault))) noteUnrepeatable(conduct, fault.entry);
      this.setBack(fault, noteBreakdown);
    }
  }

  private setBack(fault: FaultReport, note: (conduct: Conduct, fault: FaultReport) => void): void {
    if (disqualified(this.conduct).has(fault.entry)) return;
    note(this.conduct, fault);
    this.onSetback(fault);
  }

  /** Whether a bot does not break down at the same call when that match is played again by itself. */
  private async isByChance(task: Task, { entry, kind, call }: FaultReport): Promise<boolean> {
    // Time and memory are known to depend on the machine, and a sandbox's budget not to.
    if (kind === "timeout" || kind === "memory" || kind === "budget") return false;
    if (call === null || this.conduct.unrepeatable.includes(entry)) return false;
    const match = { from: call.round, to: call.round + 1, tables: [call.table], alone: true };
    const again = await this.pool.run({ ...task, ...match });
    return !(again.kind === "breakdown" && again.fault.call !== null && sameCall(again.fault.call, call));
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
