import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { AFTER_HAND, BEFORE_PLAY, CallCell, callOf, type FaultKind, isInBot } from "../../bot/fault.js";
import { packagePath } from "../../files/paths.js";
import { killTree } from "../../hosts/command/process-tree.js";
import type { Job } from "../job.js";
import type { FaultReport, Outcome, Task } from "../task.js";
import { blame, entryOf, idleCall, interrupt, NOBODY, outage } from "./blame.js";
import type { Brief, FromThread, Shared, Sighting, ToThread } from "./messages.js";

/** The watchdog's tick. It counts ticks, and does not read the clock, so a laptop that sleeps times nobody out. */
export const TICK_MS = 20;

/** For how many ticks a stuck thread is interrupted, to learn whose code it is running. */
const MOST_LOOKS = 25;

/** A breakdown is unclear if it can be pinned on no call. The task is then played again, one match at a time. */
type Ending = Outcome | { readonly kind: "unclear"; readonly hang?: FaultReport };

/** Once nothing has shown which bot broke a thread down, new threads follow what each bot sets going. */
let followsOwners = false;

/** A thread that plays, as the supervisor sees it: it is given one task at a time, and its current call is watched. */
export class WatchedThread {
  readonly booted: Promise<unknown>;
  /** It is to be replaced. */
  isBroken = false;
  readonly currentCall: Int32Array = idleCall();
  private readonly owner = followsOwners ? new Int32Array(new SharedArrayBuffer(4)).fill(NOBODY) : null;
  private readonly worker: Worker;
  private readonly children = new Set<number>();
  /** The end of what each entry's process has printed. */
  private readonly details = new Map<number | null, string>();
  /** The current call at the last tick. */
  private readonly lastCall = idleCall();
  /** Since the current call last moved: the ticks, those at which a ping was still unanswered, and the interrupts. */
  private stall = { ticks: 0, busy: 0, looks: 0 };
  /** The thread sends its first pong unasked, once it has booted. */
  private ping: "booting" | "sent" | "answered" = "booting";
  private playing: { task: Task; onNews(news: unknown): void; end(ending: Ending): void } | null = null;
  private samples = new Map<number | null, number>();
  private job!: Job;

  constructor() {
    const workerData: Shared = { currentCall: this.currentCall, owner: this.owner };
    // The supervisor watches the memory of the whole process, so the heap's own limit is kept out of its way.
    const resourceLimits = { maxOldGenerationSizeMb: 1 << 20, maxYoungGenerationSizeMb: 24 };
    this.worker = new Worker(packagePath("dist/thread/main.js"), { workerData, resourceLimits });
    this.worker.on("message", (message: FromThread) => this.hear(message));
    this.worker.on("exit", (code) => this.blameCall("exit", `ended its thread with code ${code}`));
    this.worker.on("error", ({ code, message, stack }: NodeJS.ErrnoException) => {
      if (code === "ERR_WORKER_OUT_OF_MEMORY") this.blameCall("memory", "ran out of memory");
      else if (code === "ERR_WORKER_INIT_FAILED") this.breakDown(outage(`no thread can be started: ${message}`));
      else this.breakDown({ kind: "bug", stack: String(stack) });
    });
    this.booted = once(this.worker, "message").catch(() => {});
  }

  /** `hang` is one that was seen when the task was played with many matches at once. */
  async play(brief: Brief, task: Task, onNews: (news: unknown) => void, hang?: FaultReport): Promise<Ending> {
    if (!this.job) this.post(brief);
    this.job = brief.job;
    this.post({ kind: "task", task });
    this.endStall();
    const samples = (this.samples = new Map());
    const ending = await new Promise<Ending>((end) => (this.playing = { task, onNews, end }));
    if (ending.kind !== "done") return ending;
    // Work on many decisions at once can look like a hang. But then the same decisions take long one by one too.
    if (!hang || (samples.get(hang.entry) ?? 0) * TICK_MS >= this.job.limits.timeoutMs / 4)
      return { ...ending, samples };
    return this.breakDown({ kind: "breakdown", fault: hang });
  }

  tick(): void {
    if (this.ping === "booting" || this.playing === null) return;
    const { lastCall, isStill, samples } = this;
    lastCall.set(this.currentCall);
    const entry = isInBot(lastCall) ? entryOf(this.job, lastCall) : null;
    if (lastCall[CallCell.Loading] === 0) samples.set(entry, (samples.get(entry) ?? 0) + 1);
    if (isStill) this.watchStall();
    else this.endStall();
  }

  private get isStill(): boolean {
    return this.lastCall.every((cell, index) => cell === this.currentCall[index]);
  }

  /** With many matches under way, the last call noted need not be the one at fault. */
  private get isCrowded(): boolean {
    return this.currentCall[CallCell.Matches]! > 1 && this.playing?.task.alone === false;
  }

  private get limitMs(): number {
    return this.job.limits[this.lastCall[CallCell.Loading]! > 0 ? "loadTimeoutMs" : "timeoutMs"];
  }

  private post(message: ToThread): void {
    this.worker.postMessage(message);
  }

  private hear(message: FromThread): void {
    if (message.kind === "pong") this.ping = "answered";
    else if (message.kind === "news") this.playing?.onNews(message.news);
    else if (message.kind === "printed") this.details.set(message.entry, message.detail);
    else if (message.kind === "ended") this.children.delete(message.pid);
    else if (message.kind === "spawned" && this.isBroken) killTree(message.pid);
    else if (message.kind === "spawned") this.children.add(message.pid);
    else if (message.kind === "dying") this.judgeExit(message, message.message);
    else if (message.kind === "outcome") this.conclude(message.outcome);
    else if (message.kind === "running" && this.stall.looks > 0 && this.isStill && this.playing)
      this.judgeHang(message);
  }

  private conclude(outcome: Outcome): void {
    if (outcome.kind === "done" || outcome.kind === "fault" || outcome.kind === "unloadable") this.finish(outcome);
    // After anything else the thread may have matches half played.
    else this.breakDown(outcome.kind === "breakdown" && this.isCrowded ? { kind: "unclear" } : outcome);
  }

  private endStall(): void {
    this.stall = { ticks: 0, busy: 0, looks: 0 };
  }

  /** A thread that answers pings is waiting for the bot in its current call. One that does not may be running any bot's code. */
  private watchStall(): void {
    const { stall, owner } = this;
    const isBusy = this.ping === "sent";
    if (isBusy) stall.busy++;
    else this.post({ kind: "ping" });
    this.ping = "sent";
    if (++stall.ticks * TICK_MS < this.limitMs) return;

    if (2 * stall.busy < stall.ticks) {
      if (!isBusy) this.timeOut(null);
    } else if (stall.looks++ < MOST_LOOKS) void interrupt(this.worker.threadId);
    else if (!owner) this.startFollowing();
    else if (owner[0] === NOBODY) this.timeOut(null);
    else this.judgeHang({ entry: owner[0]!, isCalled: false, where: null });
  }

  private judgeHang({ entry, isCalled, where }: Sighting): void {
    if (isCalled) return this.timeOut(where);
    if (entry === null) return;
    const message = `did not finish within ${this.limitMs / 1000}s, in a timer or other code that runs between calls`;
    const fault: FaultReport = { entry, call: null, kind: "timeout", message, where };
    if (this.isCrowded) this.breakDown({ kind: "unclear", hang: fault });
    else if (entry === entryOf(this.job, this.currentCall)) this.timeOut(where);
    else this.breakDown({ kind: "breakdown", fault });
  }

  private judgeExit({ entry, isCalled, where }: Sighting, message: string): void {
    if (entry === null && !isCalled && !this.owner) this.startFollowing();
    else if (entry === null || entry === entryOf(this.job, this.currentCall)) this.blameCall("exit", message, where);
    else this.breakDown({ kind: "breakdown", fault: { entry, call: null, kind: "exit", message, where } });
  }

  private startFollowing(): void {
    followsOwners = true;
    this.breakDown({ kind: "unclear" });
  }

  /** Blames the bot in the current call. If there is none, the time is the arena's own. */
  private timeOut(where: string | null): void {
    const { lastCall } = this;
    if (entryOf(this.job, lastCall) === null) return this.endStall();
    const call = lastCall[CallCell.Loading]! > 0 ? null : callOf(lastCall);
    const inHand = call?.step === AFTER_HAND ? "finish onHandEnd" : "answer";
    const what = !call ? "finish" : call.hand === BEFORE_PLAY ? "make a player" : inHand;
    this.blameCall("timeout", `did not ${what} within ${this.limitMs / 1000}s`, where);
  }

  private blameCall(kind: FaultKind, message: string, where: string | null = null): void {
    const { job, currentCall } = this;
    const detail = this.details.get(entryOf(job, currentCall));
    const evidence = { where, ...(detail && { detail }) };
    this.breakDown(this.isCrowded ? { kind: "unclear" } : blame(job, currentCall, kind, message, evidence));
  }

  /** Ends the thread, and the processes of its bots, with its task. */
  private breakDown(ending: Ending): Ending {
    if (this.isBroken) return ending;
    this.isBroken = true;
    void this.worker.terminate();
    for (const pid of this.children) killTree(pid);
    this.finish(ending);
    return ending;
  }

  private finish(ending: Ending): void {
    this.playing?.end(ending);
    this.playing = null;
  }
}
