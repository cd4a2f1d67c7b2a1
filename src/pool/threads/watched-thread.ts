import { Worker } from "node:worker_threads";
import { AFTER_HAND, BEFORE_PLAY, CallCell, callOf, type FaultKind, IDLE, isInBot } from "../../bot/fault.js";
import { packagePath } from "../../files/paths.js";
import { killTree } from "../../hosts/command/process-tree.js";
import type { Job } from "../job.js";
import type { FaultReport, Outcome } from "../task.js";
import { blame, entryOf, outage, interrupt, NOBODY } from "./blame.js";
import type { Assignment, Brief, FromThread, Shared, Sighting, ToThread } from "./messages.js";

/** The watchdog's tick. It counts ticks, and does not read the clock, so a laptop that sleeps times nobody out. */
export const TICK_MS = 20;

/** For how many ticks a stuck thread is interrupted, to learn whose code it is running. */
const MOST_LOOKS = 25;

export interface ThreadListener {
  /** With no outcome, the task is to be played again, one match at a time. */
  onFree(assignment: Assignment | null, outcome: Outcome | null): void;
  onNews(id: number, news: unknown): void;
  /** Nothing showed which bot broke the thread down, so new threads are to follow what each bot sets going. */
  onUnowned(): void;
}

/** A thread that plays, as the supervisor sees it: it is given one task at a time, and its current call is watched. */
export class WatchedThread {
  assignment: Assignment | null = null;
  /** It has booted. */
  isReady = false;
  /** It has broken down, and is to be replaced. */
  broken = false;
  readonly currentCall: Int32Array = new Int32Array(new SharedArrayBuffer(4 * CallCell.Size)).fill(
    IDLE,
    CallCell.Step,
    CallCell.Step + 1,
  );
  private readonly worker: Worker;
  private readonly children = new Set<number>();
  /** The end of what each entry's process has printed. */
  private readonly details = new Map<number | null, string>();
  private readonly lastCallCell = new Int32Array(CallCell.Size);
  private readonly owner: Int32Array | null;
  /** Since the current call last moved: the ticks, those at which a ping was still unanswered, and the interrupts. */
  private stall = { ticks: 0, busy: 0, looks: 0 };
  private isPinged = false;
  private samples = new Map<number, number>();
  private ticks = 0;
  private pastNews: unknown[] = [];
  private job!: Job;

  constructor(
    private readonly listener: ThreadListener,
    followsOwners: boolean,
  ) {
    this.owner = followsOwners ? new Int32Array(new SharedArrayBuffer(4)).fill(NOBODY) : null;
    const workerData: Shared = { currentCall: this.currentCall, owner: this.owner };
    // The supervisor watches the memory of the whole process, so the heap's own limit is kept out of its way.
    const resourceLimits = { maxOldGenerationSizeMb: 1 << 20, maxYoungGenerationSizeMb: 24 };
    this.worker = new Worker(packagePath("dist/thread/main.js"), { workerData, resourceLimits });
    this.worker.on("message", (message: FromThread) => this.hear(message));
    this.worker.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "ERR_WORKER_OUT_OF_MEMORY") this.breakDown("memory", "ran out of memory");
      else if (error.code === "ERR_WORKER_INIT_FAILED")
        this.finish(outage(`no thread can be started: ${error.message}`), true);
      else this.finish({ kind: "bug", stack: String(error.stack) }, true);
    });
    this.worker.on("exit", (code) => this.breakDown("exit", `ended its thread with code ${code}`));
  }

  brief(brief: Brief): void {
    this.job = brief.job;
    this.post(brief);
  }

  assign(assignment: Assignment): void {
    this.assignment = assignment;
    this.samples = new Map();
    this.ticks = 0;
    this.pastNews = [...(assignment.task.pastNews ?? [])];
    this.endStall();
    this.post({ kind: "task", task: assignment.task });
  }

  tick(): void {
    const { currentCall, lastCallCell } = this;
    if (!this.isReady || this.assignment === null) return;
    const still = lastCallCell.every((cell, index) => cell === currentCall[index]);
    lastCallCell.set(currentCall);
    if (lastCallCell[CallCell.Loading] === 0) {
      const entry = isInBot(lastCallCell) ? entryOf(this.job, lastCallCell) : null;
      if (entry !== null) this.samples.set(entry, (this.samples.get(entry) ?? 0) + 1);
      this.ticks++;
    }
    if (still) this.watchStall();
    else this.endStall();
  }

  private get limitMs(): number {
    const { loadTimeoutMs, timeoutMs } = this.job.limits;
    return this.lastCallCell[CallCell.Loading]! > 0 ? loadTimeoutMs : timeoutMs;
  }

  private endStall(): void {
    this.stall = { ticks: 0, busy: 0, looks: 0 };
  }

  /** A thread that answers pings is waiting for the bot in its current call. One that does not may be running any bot's code. */
  private watchStall(): void {
    const { stall, owner } = this;
    const isBusy = this.isPinged;
    if (isBusy) stall.busy++;
    else this.post({ kind: "ping" });
    this.isPinged = true;
    if (++stall.ticks * TICK_MS < this.limitMs) return;

    if (2 * stall.busy < stall.ticks) {
      if (!isBusy) this.timeOut(null);
    } else if (stall.looks++ < MOST_LOOKS) void interrupt(this.worker.threadId);
    else if (!owner) this.playAgainFollowed();
    else if (owner[0] === NOBODY) this.timeOut(null);
    else this.judge({ entry: owner[0]!, isCalled: false, where: null });
  }

  /** Deals with what a stuck thread was found to be running. */
  private judge({ entry, isCalled, where }: Sighting): void {
    if (isCalled) return this.timeOut(where);
    if (entry === null) return;
    const message = `did not finish within ${this.limitMs / 1000}s, in a timer or other code that runs between calls`;
    const fault: FaultReport = { entry, call: null, kind: "timeout", message, where };
    if (this.isCrowded()) {
      this.assignment = { ...this.assignment!, unpinned: fault };
      this.finish(null, true);
    } else if (entry === entryOf(this.job, this.currentCall)) this.timeOut(where);
    else this.finish({ kind: "breakdown", fault }, true);
  }

  /** Blames the bot in the current call. If there is none, the time is the arena's own. */
  private timeOut(where: string | null): void {
    const { lastCallCell } = this;
    if (entryOf(this.job, lastCallCell) === null) return this.endStall();
    const call = lastCallCell[CallCell.Loading]! > 0 ? null : callOf(lastCallCell);
    const what = !call
      ? "finish"
      : call.hand === BEFORE_PLAY
        ? "make a player"
        : call.step === AFTER_HAND
          ? "finish onHandEnd"
          : "answer";
    this.breakDown("timeout", `did not ${what} within ${this.limitMs / 1000}s`, where);
  }

  private playAgainFollowed(): void {
    this.listener.onUnowned();
    this.finish(null, true);
  }

  private post(message: ToThread): void {
    this.worker.postMessage(message);
  }

  private hear(message: FromThread): void {
    if (message.kind === "ready") {
      this.isReady = true;
      if (this.assignment === null) this.finish(null, false);
    } else if (message.kind === "news") {
      if (this.assignment === null) return;
      this.pastNews.push(message.news);
      this.listener.onNews(this.assignment.id, message.news);
    } else if (message.kind === "child") {
      const { entry, news } = message;
      if (news.kind === "printed") this.details.set(entry, news.detail);
      else if (news.kind === "ended") this.children.delete(news.pid);
      else if (this.broken) killTree(news.pid);
      else this.children.add(news.pid);
    } else if (message.kind === "pong") {
      this.isPinged = false;
    } else if (message.kind === "running") {
      const isStuck =
        this.stall.looks > 0 && this.lastCallCell.every((cell, index) => cell === this.currentCall[index]);
      if (isStuck && this.assignment) this.judge(message);
    } else if (message.kind === "outcome") {
      this.conclude(message.outcome);
    } else if (message.entry === null && !message.isCalled && !this.owner) {
      this.playAgainFollowed();
    } else if (message.entry === null || message.entry === entryOf(this.job, this.currentCall)) {
      this.breakDown("exit", message.message, message.where);
    } else {
      const { entry, where } = message;
      this.finish(
        { kind: "breakdown", fault: { entry, call: null, kind: "exit", message: message.message, where } },
        true,
      );
    }
  }

  private conclude(outcome: Outcome): void {
    // After a breakdown, an outage or a bug the thread may have matches half played, so it is not used again.
    if (outcome.kind === "breakdown" && this.isCrowded()) return this.finish(null, true);
    if (outcome.kind !== "done") return this.finish(outcome, outcome.kind !== "fault" && outcome.kind !== "unloadable");
    // Work on many decisions at once can look like a hang. But then the same decisions take long one by one too.
    const fault = this.assignment?.unpinned;
    if (fault && (this.samples.get(fault.entry) ?? 0) * TICK_MS < this.job.limits.timeoutMs / 4)
      this.finish({ kind: "breakdown", fault }, true);
    else this.finish({ ...outcome, samples: [...this.samples], ticks: this.ticks }, false);
  }

  private isCrowded(): boolean {
    return this.currentCall[CallCell.Matches]! > 1 && this.assignment?.task.alone === false;
  }

  private breakDown(kind: FaultKind, message: string, where: string | null = null): void {
    if (this.broken) return;
    const detail = this.details.get(entryOf(this.job, this.currentCall));
    const outcome = blame(this.job, this.currentCall, kind, message, { where, ...(detail && { detail }) });
    this.finish(this.isCrowded() ? null : outcome, true);
  }

  private finish(outcome: Outcome | null, broken: boolean): void {
    if (this.broken) return;
    const { assignment } = this;
    this.assignment = null;
    this.broken = broken;
    if (broken) {
      void this.worker.terminate();
      for (const pid of this.children) killTree(pid);
    }
    this.listener.onFree(
      assignment && { ...assignment, task: { ...assignment.task, pastNews: this.pastNews } },
      outcome,
    );
  }
}
