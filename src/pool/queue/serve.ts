// A worker's side of the queue.
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { deserialize, serialize } from "node:v8";
import { type Job as BullJob, UnrecoverableError, WaitingError, Worker } from "bullmq";
import pLimit, { type LimitFunction } from "p-limit";
import type { Job } from "../job.js";
import type { Outcome, Task } from "../task.js";
import type { ThreadPool } from "../threads/pool.js";
import { type Link, RunKeys } from "./link.js";
import {
  type Answer,
  beatMs,
  describeFailure,
  type Notice,
  type PostedJob,
  Signer,
  testRefusal,
  toJson,
  versionRefusal,
} from "./messages.js";

const LOOK_MS = 500;
const RETRY_MS = 1000;

/** What a worker brings to each run that it serves. */
export interface WorkerSetup {
  readonly id: string;
  readonly name: string;
  readonly link: Link;
  /** How many tasks it plays at once, over all runs. */
  readonly cores: number;
  readonly log: (text: string) => void;
  readonly startThreads: () => ThreadPool;
}

/** Serves every run that is posted, each for as long as it is, until the signal aborts. */
export async function serve(setup: WorkerSetup, signal: AbortSignal | undefined): Promise<void> {
  const { link } = setup;
  const onFreeCore = pLimit(setup.cores);
  const servedRuns = new Map<string, ServedRun>();
  const failure = new AbortController();
  const fail = (error: unknown): void => failure.abort(error);
  const end = AbortSignal.any([failure.signal, ...(signal ? [signal] : [])]);

  const look = async (): Promise<void> => {
    const notices = await RunKeys.survey(link).catch(link.complain);
    if (!notices || end.aborted) return;
    const over = [...servedRuns].filter(([run, served]) => !notices.has(run) || served.isUnreadable);
    for (const [run, notice] of notices) {
      if (servedRuns.has(run)) continue;
      const served = new ServedRun(setup, onFreeCore, run);
      servedRuns.set(run, served);
      served.join(notice).catch(fail);
    }
    await Promise.all(over.map(([, served]) => served.leave()));
    for (const [run] of over) servedRuns.delete(run);
  };
  const keepLooking = async (): Promise<void> => {
    while (!end.aborted) {
      await look();
      await setTimeout(LOOK_MS, null, { ref: false });
    }
  };

  // A look waits for as long as Redis is away, and stopping must not.
  keepLooking().catch(fail);
  if (!end.aborted) await once(end, "abort");
  await Promise.all([...servedRuns.values()].map((served) => served.leave()));
  failure.signal.throwIfAborted();
}

/** One worker's service of one run, from its notice to its end. */
class ServedRun {
  /** Its job could not be read, which a new attempt may yet do. */
  isUnreadable = false;
  private readonly keys: RunKeys;
  private readonly signer: Signer;
  private title: string;
  private threads: ThreadPool | null = null;
  private taker: Worker<unknown> | null = null;
  private timer: NodeJS.Timeout | undefined;
  private refusal: string | null = null;
  private tasksPlayed = 0;
  private hasLeft = false;
  /** Each ends a wait for a task that will now never be done here. */
  private readonly onLeaving = new Set<() => void>();

  constructor(
    private readonly setup: WorkerSetup,
    private readonly onFreeCore: LimitFunction,
    run: string,
  ) {
    this.keys = new RunKeys(setup.link, run);
    this.signer = new Signer(setup.link.settings.secret, run);
    this.title = `run ${run.slice(0, 8)}`;
  }

  /** Plays the test match, and begins to take tasks if it passes. */
  async join(signedNotice: Buffer): Promise<void> {
    const { link, cores, log } = this.setup;
    const body = this.signer.verify("notice", signedNotice);
    if (!body) return this.turnAway("its RAZZ_QUEUE_SECRET is not the one that the run is signed with");
    const { name, versions, timeoutMs } = JSON.parse(body.toString()) as Notice;
    this.title += ` (${name})`;
    const mismatch = versionRefusal(versions);
    if (mismatch !== null) return this.turnAway(mismatch);

    const posted = this.signer.verify("job", await this.keys.readJob().catch(() => Buffer.alloc(0)));
    if (this.hasLeft) return;
    if (!posted) {
      this.isUnreadable = true;
      return link.warn(`The bots of ${this.title} are missing or have a wrong signature, and are not run.`);
    }
    const { job, testMatch } = deserialize(posted) as PostedJob;
    this.threads = this.setup.startThreads().open(job);
    const outcome = await this.play(testMatch.task);
    if (outcome === null || this.hasLeft) return;
    const failure = testRefusal(job, testMatch, outcome);
    if (failure !== null) return this.turnAway(failure);

    this.taker = new Worker<unknown>(this.keys.id, (queued) => this.take(job, queued), {
      ...this.keys.bullOptions,
      concurrency: cores,
      lockDuration: timeoutMs,
      skipStalledCheck: true,
      runRetryDelay: RETRY_MS,
    }).on("error", link.complain);
    this.timer = setInterval(() => void this.report(), beatMs(timeoutMs));
    log(`Serving ${this.title}`);
    await this.report();
  }

  /** Ends the run's threads, and puts the tasks that were taken back at the head of the queue. */
  async leave(): Promise<void> {
    if (this.hasLeft) return;
    this.hasLeft = true;
    clearInterval(this.timer);
    // Closing comes first, so that no task is fetched in place of one that is handed back.
    const closed = this.taker?.close();
    for (const giveUp of this.onLeaving) giveUp();
    await Promise.all([this.threads?.close(), this.setup.link.beforeClosing(Promise.all([closed, this.report()]))]);
    if (this.taker) this.setup.log(`Left ${this.title}. Tasks played: ${this.tasksPlayed}`);
  }

  private turnAway(reason: string): Promise<void> {
    if (!this.hasLeft) this.setup.link.warn(`This worker is turned away from ${this.title}: ${reason}`);
    this.refusal ??= reason;
    return this.leave();
  }

  private report(): Promise<void> {
    const { id, name, cores } = this.setup;
    return this.reply(toJson({ id, name, threads: this.hasLeft ? 0 : cores, refusal: this.refusal }));
  }

  /** An answer that is lost is asked for again. */
  private reply(body: Buffer): Promise<void> {
    return this.keys.reply(this.signer.sign("reply", body)).catch(this.setup.link.complain);
  }

  private async take(job: Job, queued: BullJob<unknown>): Promise<void> {
    const id = queued.id!;
    const body =
      typeof queued.data === "string" && this.signer.verify(`task ${id}`, Buffer.from(queued.data, "base64"));
    if (!body) {
      this.setup.link.warn(`A task of ${this.title} has a wrong signature, and is not run.`);
      throw new UnrecoverableError("wrong signature");
    }
    const outcome = await this.play(deserialize(body) as Task);
    // The bots loaded on the run's own machine, so the fault is this one's, and must not disqualify them.
    if (outcome?.kind === "unloadable") void this.turnAway(describeFailure(job, outcome));
    if (outcome === null || outcome.kind === "unloadable") {
      await queued.moveToWait(queued.token).catch(this.setup.link.complain);
      throw new WaitingError();
    }
    this.tasksPlayed++;
    // Not waited for: it shares a connection, and so a round trip, with the command that fetches the next task.
    void this.reply(serialize({ id, outcome } satisfies Answer));
  }

  /** It gives `null` if the worker leaves first. */
  private play(task: Task): Promise<Outcome | null> {
    return this.unlessLeft(() => this.onFreeCore(() => this.unlessLeft(() => this.threads!.run(task))));
  }

  private unlessLeft(work: () => Promise<Outcome | null>): Promise<Outcome | null> {
    if (this.hasLeft) return Promise.resolve(null);
    return new Promise((resolve, reject) => {
      const giveUp = (): void => resolve(null);
      this.onLeaving.add(giveUp);
      void work()
        .then(resolve, reject)
        .finally(() => this.onLeaving.delete(giveUp));
    });
  }
}
