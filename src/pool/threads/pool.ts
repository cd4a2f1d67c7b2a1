// The coordinator's side of the threads. It runs no bot code: it talks to child processes, supervisors, whose threads play.
import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { messageOf } from "../../base/errors.js";
import { packagePath } from "../../files/paths.js";
import { killGroup } from "../../hosts/command/process-tree.js";
import { botForTrial, type Job } from "../job.js";
import type { Outcome, Pool, Task } from "../task.js";
import { blame, makeTrace, outage, readTrace } from "./blame.js";
import { FILES_PIPE, type FromSupervisor, type Loss, sendFiles, type ToSupervisor } from "./messages.js";

export interface ThreadOptions {
  readonly workers: number;
  /** Takes whatever the bots print. */
  readonly onPrint: (text: string) => void;
  /** In place of this process's environment. The settings of a queue are withheld from bots either way. */
  readonly env?: NodeJS.ProcessEnv;
}

/** What becomes of a task whose process is lost: with the loss if it was being played then, and without if it was waiting. */
type Ending = Outcome | { readonly kind: "lost"; readonly loss: Loss | null };

/** V8 ends a process in one of these ways when an array or the heap can grow no more. */
const OUT_OF_MEMORY = ["SIGKILL", "SIGTRAP", "SIGABRT", "SIGILL"];

/**
 * Threads on this machine, in one process. If that dies or runs out of memory, each task that may have caused it is a
 * suspect, and is played alone, in a process of its own, where the bot and the call can be named.
 */
export class ThreadPool implements Pool {
  readonly workers: number;
  readonly taskMs = 150;
  /** For traces, and for copies of commands' files. Whoever first needs the folder makes it. */
  private readonly scratch = join(tmpdir(), `razz-${randomUUID()}`);
  /** Each process, and the promise that it has gone. */
  private readonly supervisors = new Map<Supervisor, Promise<unknown>>();
  private shared: Supervisor;
  /** Set while a suspect is played. The other tasks wait, so that it has the workers' memory and calls to itself. */
  private suspect: Promise<unknown> | null = null;
  private drops = 0;
  private isClosed = false;
  private job!: Job;

  /** The supervisor starts at once, so that it boots while the job is being made. */
  constructor(private readonly options: ThreadOptions) {
    this.workers = options.workers;
    this.shared = this.start(this.workers);
  }

  /** Gives the pool its job, once and before any task. */
  open(job: Job): this {
    this.shared.brief((this.job = job));
    return this;
  }

  async run(given: Task, onNews?: (news: unknown) => void): Promise<Outcome> {
    const { drops, job } = this;
    const task = { ...given, pastNews: given.pastNews ?? [], deliversNews: onNews !== undefined };
    const hear = (news: unknown): void => {
      task.pastNews.push(news);
      onNews?.(news);
    };
    for (let suspectedOf: Loss | null = null; ;) {
      while (this.suspect && !task.isolated) await this.suspect;
      while (task.isolated && this.supervisors.size > this.workers) await Promise.race(this.supervisors.values());
      if (this.isClosed || drops !== this.drops) return new Promise(() => {});
      const trace = suspectedOf?.kind === "death" ? join(this.scratch, `trace-${randomUUID()}`) : null;
      try {
        if (trace) makeTrace(trace);
      } catch (error) {
        return outage(messageOf(error));
      }
      const played: Promise<Ending> =
        suspectedOf || task.isolated
          ? this.playApart({ ...task, alone: task.alone || suspectedOf !== null }, hear, trace)
          : this.playShared(task, hear);
      if (suspectedOf && !task.isolated) this.suspect = played.then(() => (this.suspect = null));
      const ending = await played;
      if (ending.kind !== "lost") return ending;
      const { loss } = ending;
      if (suspectedOf && loss?.kind === "memory") {
        const message = `used more than ${Math.round(job.limits.memoryBytes / 2 ** 20)} MB of memory`;
        return blame(job, loss.greediest, "memory", message);
      }
      if (trace && loss?.kind === "death") {
        const kind = OUT_OF_MEMORY.includes(loss.cause) ? "memory" : "exit";
        const message = `${kind === "memory" ? "ran out of memory or " : ""}crashed its process (${loss.cause})`;
        return blame(job, readTrace(trace), kind, message);
      }
      suspectedOf = loss;
    }
  }

  drop(): void {
    this.drops++;
    this.suspect = null;
    for (const supervisor of this.supervisors.keys()) supervisor.end();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.drop();
    await Promise.all(this.supervisors.values());
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  private playShared(task: Task, onNews: (news: unknown) => void): Promise<Ending> {
    if (this.shared.isEnded) (this.shared = this.start(this.workers)).brief(this.job);
    return this.shared.play(task, onNews);
  }

  /** Only a process of its own keeps a task's memory apart from the workers', and gives all of it back. */
  private playApart(task: Task, onNews: (news: unknown) => void, tracePath: string | null): Promise<Ending> {
    const tried = task.isolated && task.partsOnly?.size ? task.partsOnly : undefined;
    const entries = this.job.entries.map((entry, index) =>
      tried?.has(index) ? { ...entry, bot: botForTrial(entry.bot, tried.get(index)!) } : entry,
    );
    const supervisor = this.start(1);
    supervisor.brief({ ...this.job, entries }, tried && [...tried.keys()], tracePath);
    return supervisor.play(task, onNews).finally(() => supervisor.end());
  }

  private start(threads: number): Supervisor {
    const supervisor = new Supervisor({ ...this.options, workers: threads }, this.scratch);
    const forgotten = supervisor.gone.then(() => this.supervisors.delete(supervisor));
    this.supervisors.set(supervisor, forgotten);
    return supervisor;
  }
}

/** One child process, and the tasks that it has been sent. */
class Supervisor {
  isEnded = false;
  readonly gone: Promise<void>;
  private readonly child: ChildProcess;
  private readonly pending = new Map<number, { onNews(news: unknown): void; settle(ending: Ending): void }>();
  private nextId = 0;

  constructor({ workers, onPrint, env = process.env }: ThreadOptions, scratch: string) {
    const variables = Object.entries({ ...env, RAZZ_SCRATCH: scratch });
    this.child = fork(packagePath("dist/supervisor.js"), [String(workers)], {
      // A group of its own keeps Ctrl-C away from it, and lets one signal end it with all that bots have started.
      detached: process.platform !== "win32",
      stdio: ["ignore", "pipe", "pipe", "ipc", "pipe"],
      serialization: "advanced",
      execArgv: [],
      env: Object.fromEntries(variables.filter(([name]) => !name.startsWith("RAZZ_QUEUE_"))),
    });
    for (const stream of [this.child.stdout, this.child.stderr]) stream?.setEncoding("utf8").on("data", onPrint);
    // Tasks start in order, so those that were being played are the oldest.
    const lose = (loss: Loss): void => this.end((place) => ({ kind: "lost", loss: place < workers ? loss : null }));
    this.child.on("message", (message: FromSupervisor) => {
      if (message.kind === "memory") return lose(message);
      if (message.kind === "news") return this.pending.get(message.id)?.onNews(message.news);
      this.pending.get(message.id)?.settle(message.outcome);
      this.pending.delete(message.id);
    });
    this.gone = once(this.child, "exit").then(
      ([code, signal]) => lose({ kind: "death", cause: (signal as string | null) ?? `code ${code}` }),
      (error) => this.end(() => outage(`no process can be started for the workers: ${messageOf(error)}`)),
    );
  }

  /** The bots of `entries` decide which folder it works in. */
  brief(job: Job, entries = [...job.entries.keys()], tracePath: string | null = null): void {
    // As with a message, a write that fails is reported by the process's exit.
    const pipe = this.child.stdio?.[FILES_PIPE]?.on("error", () => {}) as Writable | undefined;
    this.send({ kind: "job", ...sendFiles(job, pipe), entries, tracePath });
  }

  play(task: Task, onNews: (news: unknown) => void): Promise<Ending> {
    const id = this.nextId++;
    this.send({ kind: "task", id, task });
    return new Promise((settle) => this.pending.set(id, { onNews, settle }));
  }

  /** Ends it with all that its bots have started. Its tasks end as `endingOf` says, by their order, or else never. */
  end(endingOf?: (place: number) => Ending): void {
    if (!this.isEnded && this.child.pid !== undefined) killGroup(this.child.pid);
    this.isEnded = true;
    if (endingOf) [...this.pending.values()].forEach((pending, place) => pending.settle(endingOf(place)));
    this.pending.clear();
  }

  private send(message: ToSupervisor): void {
    // A message that cannot be sent means that the process has died, which its exit reports.
    this.child.send?.(message, () => {});
  }
}
