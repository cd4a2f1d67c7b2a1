import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { messageOf } from "../../base/errors.js";
import { packagePath } from "../../files/paths.js";
import { killGroup } from "../../hosts/command/process-tree.js";
import { isFreezeout } from "../../match/terms.js";
import { botForTrial, type Job } from "../job.js";
import type { Outcome, Pool, Task } from "../task.js";
import { blame, makeTrace, outage, readTrace } from "./blame.js";
import { FILES_PIPE, type FromSupervisor, sendFiles, type ToSupervisor } from "./messages.js";

/** A thread takes as long to boot and warm up as fast bots take over this many hands. */
const FEW_HANDS = 20_000;

interface Pending {
  readonly task: Task;
  /** All the news that the task has sent, in any process. */
  readonly pastNews: unknown[];
  readonly onNews: ((news: unknown) => void) | undefined;
  readonly settle: (outcome: Outcome) => void;
  /** What happened to a process that it was in, if it has yet to be cleared of that. */
  suspectedOf: "memory" | "death" | null;
}

export interface ThreadOptions {
  readonly workers: number;
  /** Takes whatever the bots print. */
  readonly onPrint: (text: string) => void;
  /** In place of this process's environment. The settings of a queue are withheld from bots either way. */
  readonly env?: NodeJS.ProcessEnv;
}

/**
 * Threads on this machine, in one child process. If that process dies or runs out of memory, each task that may have
 * caused it is a suspect, and is played alone, in a process of its own, where the bot and the call can be named.
 */
export class ThreadPool implements Pool {
  readonly workers: number;
  readonly taskMs = 150;
  private readonly pending = new Map<number, Pending>();
  /** A pool for each isolated task that is running, and the start of each that has to wait. */
  private readonly isolated = new Set<ThreadPool>();
  private readonly waiting: (() => void)[] = [];
  /** Resolves once the processes that were dropped have gone. */
  private dropped: Promise<unknown> = Promise.resolve();
  private nextId = 0;
  private closed = false;
  private job!: Job;
  private entries: readonly number[] = [];
  private child: ChildProcess | null;
  /** The suspect that the present process is for. */
  private suspectId: number | null = null;
  /** For a trace, and for copies of commands' files. Whoever first needs the folder makes it. */
  private readonly scratch: string;
  private readonly tracePath: string;

  /** The supervisor starts at once, so that it boots while the job is being made. */
  constructor(
    private readonly options: ThreadOptions,
    scratchIn: string = tmpdir(),
  ) {
    this.scratch = join(scratchIn, `razz-${randomUUID()}`);
    this.tracePath = join(this.scratch, "trace");
    this.workers = options.workers;
    this.child = this.spawn(options.workers);
  }

  /** Gives the pool its job, once and before any task. The bots of `entries` decide which folder its process works in. */
  open(job: Job, entries: readonly number[] = [...job.entries.keys()]): this {
    this.job = job;
    this.entries = entries;
    this.brief(null, false);
    return this;
  }

  run(task: Task, onNews?: (news: unknown) => void): Promise<Outcome> {
    return new Promise((settle) => {
      if (this.closed) return;
      const pending = { task, pastNews: [...(task.pastNews ?? [])], onNews, settle, suspectedOf: null };
      if (!task.isolated) this.add(pending);
      else if (this.isolated.size < Math.max(1, this.workers)) this.isolate(pending);
      else this.waiting.push(() => this.isolate(pending));
    });
  }

  drop(): void {
    const { child } = this;
    const isAlive = child?.pid !== undefined && child.exitCode === null && child.signalCode === null;
    const exit = isAlive && new Promise((resolve) => child.once("exit", resolve));
    this.dropped = Promise.all([this.dropped, exit, ...[...this.isolated].map((pool) => pool.close())]);
    this.isolated.clear();
    this.waiting.length = 0;
    this.pending.clear();
    this.kill();
  }

  async close(): Promise<void> {
    this.closed = true;
    this.drop();
    await this.dropped;
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  private add(pending: Pending): void {
    const id = this.nextId++;
    this.pending.set(id, pending);
    if (!this.child) this.restart();
    else if (this.suspectId === null) this.send({ kind: "task", id, task: pending.task });
  }

  /** Only a process of its own keeps a task's memory apart from the workers', and gives all of it back. */
  private isolate(pending: Pending): void {
    const { partsOnly } = pending.task;
    const entries = this.job.entries.map((entry, index) => {
      const opened = partsOnly?.get(index);
      return opened ? { ...entry, bot: botForTrial(entry.bot, opened) } : entry;
    });
    // If the coordinator is killed while it closes that pool, only this pool's supervisor is left to clear up.
    const pool = new ThreadPool({ ...this.options, workers: 1 }, this.scratch);
    pool.open({ ...this.job, entries }, partsOnly?.size ? [...partsOnly.keys()] : undefined);
    this.isolated.add(pool);
    const settle = (outcome: Outcome): void => {
      this.isolated.delete(pool);
      this.dropped = Promise.all([this.dropped, pool.close()]);
      this.waiting.shift()?.();
      pending.settle(outcome);
    };
    pool.add({ ...pending, settle });
  }

  private spawn(threads: number): ChildProcess {
    const variables = Object.entries({ ...(this.options.env ?? process.env), RAZZ_SCRATCH: this.scratch });
    const child = fork(packagePath("dist/supervisor.js"), [String(threads)], {
      // A group of its own keeps Ctrl-C away from it, and lets one signal end it with all that bots have started.
      detached: process.platform !== "win32",
      stdio: ["ignore", "pipe", "pipe", "ipc", "pipe"],
      serialization: "advanced",
      execArgv: [],
      env: Object.fromEntries(variables.filter(([name]) => !name.startsWith("RAZZ_QUEUE_"))),
    });
    for (const stream of [child.stdout, child.stderr]) stream?.setEncoding("utf8").on("data", this.options.onPrint);
    child.on("message", (message: FromSupervisor) => child === this.child && this.hear(message));
    child.on("exit", (code, signal) => child === this.child && this.handleExit(signal ?? `code ${code}`));
    child.on(
      "error",
      (error) =>
        child === this.child &&
        child.pid === undefined &&
        this.giveUp(`no process can be started for the workers: ${error.message}`),
    );
    return child;
  }

  private brief(tracePath: string | null, hasSuspect: boolean): void {
    // As with a message, a write that fails is reported by the process's exit.
    const pipe = this.child?.stdio?.[FILES_PIPE]?.on("error", () => {}) as Writable | undefined;
    const { terms, length, tables } = this.job;
    const isShort = !isFreezeout(terms) && length * tables.length <= FEW_HANDS;
    this.send({ kind: "job", ...sendFiles(this.job, pipe), tracePath, hasSuspect, isShort, entries: this.entries });
  }

  private send(message: ToSupervisor): void {
    // A message that cannot be sent means that the process has died, which its exit reports.
    this.child?.send(message, () => {});
  }

  private kill(): void {
    if (this.child?.pid !== undefined) killGroup(this.child.pid);
    this.child = null;
  }

  private hear(message: FromSupervisor): void {
    if (message.kind === "news") {
      const pending = this.pending.get(message.id);
      pending?.pastNews.push(message.news);
      return pending?.onNews?.(message.news);
    }
    if (message.kind === "memory") {
      for (const id of message.ids) this.pending.get(id)!.suspectedOf = "memory";
      return this.restart();
    }
    this.settle(message.id, message.outcome);
    if (message.id === this.suspectId) this.restart();
  }

  private handleExit(cause: string): void {
    const tried = this.suspectId === null ? undefined : this.pending.get(this.suspectId);
    if (tried?.suspectedOf === "death") {
      // V8 ends a process in one of these ways when an array or the heap can grow no more.
      const kind = ["SIGKILL", "SIGTRAP", "SIGABRT", "SIGILL"].includes(cause) ? "memory" : "exit";
      const message = `${kind === "memory" ? "ran out of memory or " : ""}crashed its process (${cause})`;
      this.settle(this.suspectId!, blame(this.job, readTrace(this.tracePath), kind, message));
    } else {
      // Tasks start in order, so those that were being played are the oldest.
      for (const pending of tried ? [tried] : [...this.pending.values()].slice(0, this.workers))
        pending.suspectedOf = "death";
    }
    this.restart();
  }

  private settle(id: number, outcome: Outcome): void {
    this.pending.get(id)?.settle(outcome);
    this.pending.delete(id);
  }

  /** Starts a new process: for the next suspect if there is one, and otherwise for all the tasks that are left. */
  private restart(): void {
    this.kill();
    this.suspectId = null;
    if (this.pending.size === 0) return;
    const [id, suspect] = [...this.pending].find(([, { suspectedOf }]) => suspectedOf !== null) ?? [];
    const tracePath = suspect?.suspectedOf === "death" ? this.tracePath : null;
    try {
      if (tracePath) makeTrace(tracePath);
    } catch (error) {
      return this.giveUp(messageOf(error));
    }
    this.child = this.spawn(suspect ? 1 : this.workers);
    this.suspectId = id ?? null;
    this.brief(tracePath, suspect !== undefined);
    if (suspect)
      this.send({ kind: "task", id: id!, task: { ...suspect.task, pastNews: suspect.pastNews, alone: true } });
    else
      for (const [each, { task, pastNews }] of this.pending)
        this.send({ kind: "task", id: each, task: { ...task, pastNews } });
  }

  private giveUp(problem: string): void {
    this.kill();
    for (const id of this.pending.keys()) this.settle(id, outage(problem));
  }
}
