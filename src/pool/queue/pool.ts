// The coordinator's side of a queue. It relies on these facts of BullMQ 6.9:
// - An active job's lock expires unless a timer renews it. Bots run in another process, so they cannot block that timer.
// - A job that stalls twice fails by default, so stalls are counted here. Jobs are never retried: a fault is a result.
// - A removed job's id is free again, so a task can be answered twice. The first answer counts.
// - Fetching from an empty queue, or finishing a removed job, writes nothing, so `obliterate` leaves no key behind.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { deserialize, serialize } from "node:v8";
import { type Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { InputError, option } from "../../base/errors.js";
import type { Outcome, Pool, Task } from "../task.js";
import { type Link, RunKeys } from "./link.js";
import type { Answer, PostedJob, Report } from "./messages.js";
import { beatMs, isJson, SIGNATURE_BYTES, Signer, toJson, VERSIONS } from "./messages.js";

/** Redis takes no value over 512 MB. */
const MOST_JOB_MB = 500;
/** A task that has been on this many workers as they died is likely the cause. */
const MOST_STALLS = 5;
const LEAST_TASK_MS = 1000;
const MOST_TASK_MS = 60_000;
/** A sixth of a gigabit link. */
const ANSWER_BYTES_PER_MS = 20_000;
const WATCH_MS = 500;
/** Looks in a row that find no worker, before the run says so. A worker needs a moment for its test match. */
const PATIENCE = 5;

interface Pending {
  readonly task: Task;
  readonly settle: (outcome: Outcome) => void;
  /** The last audit did not find it in the queue. */
  isMissing: boolean;
  stalls: number;
}

/** Refuses a job of more bytes than a queue carries. */
export function checkCarried(bytes: number): void {
  if (bytes > MOST_JOB_MB * 2 ** 20) {
    throw new InputError(
      `the bots and their files come to over ${MOST_JOB_MB} MB, which is the most that a queue carries. ` +
        `Let a bot open its largest files from a shared disk, or use ${option("shard")}`,
    );
  }
}

/**
 * Workers on other machines, through a BullMQ queue of the run's own. Only this object knows what is yet to be done:
 * whatever Redis loses is sent again, and of several answers to one task the first counts.
 */
export class QueuePool implements Pool {
  private readonly keys: RunKeys;
  private readonly signer: Signer;
  private readonly queue: Queue<string>;
  /** Takes no jobs. Looking for stalled ones writes keys, so it is done here, where it stops before the clean-up. */
  private readonly stallChecker: Worker;
  private readonly inbox: Redis;
  private readonly pending = new Map<string, Pending>();
  /** The workers that have been heard from of late, by id. */
  private readonly roster = new Map<string, { threads: number; heardAt: number }>();
  private readonly unsent: string[] = [];
  /** Writes are made one after another, so that the clean-up can come last. */
  private writing: Promise<void> = Promise.resolve();
  private nextId = 0;
  private answerBytes = 0;
  private isClosed = false;

  /** Posts a job, or throws an `InputError` if the queue cannot hold it. */
  static async open(link: Link, posted: PostedJob): Promise<QueuePool> {
    const bytes = serialize(posted);
    checkCarried(bytes.length);
    await link.checkRoom(bytes.length + SIGNATURE_BYTES);
    const pool = new QueuePool(link);
    const notice = toJson({ name: posted.job.name, versions: VERSIONS, timeoutMs: link.settings.timeoutMs });
    void pool.keepPosted(pool.signer.sign("notice", notice), pool.signer.sign("job", bytes));
    void pool.write(() => pool.stallChecker.startStalledCheckTimer());
    void pool.listen();
    void pool.watchWorkers();
    return pool;
  }

  private constructor(private readonly link: Link) {
    this.keys = new RunKeys(link, randomBytes(16).toString("hex"));
    this.signer = new Signer(link.settings.secret, this.keys.id);
    this.queue = this.keys.openQueue();
    this.stallChecker = new Worker(this.keys.id, null, {
      ...this.keys.bullOptions,
      stalledInterval: Math.ceil(beatMs(link.settings.timeoutMs)),
      // Stalls are counted here: BullMQ would fail the job, and the audit would then send it again.
      maxStalledCount: 2 ** 30,
    });
    this.stallChecker.on("error", link.complain).on("stalled", (id) => this.noteStall(id));
    this.inbox = link.redis.duplicate().on("error", link.complain);
  }

  get workers(): number {
    return [...this.roster.values()].reduce((sum, { threads }) => sum + threads, 0);
  }

  /** An answer's size grows with the tables and hardly with the rounds, so a large pool at many tables gets longer tasks. */
  get taskMs(): number {
    return Math.min(Math.max(LEAST_TASK_MS, (this.workers * this.answerBytes) / ANSWER_BYTES_PER_MS), MOST_TASK_MS);
  }

  run(task: Task): Promise<Outcome> {
    return new Promise((settle) => {
      // BullMQ refuses an id that is a whole number, or that holds a colon.
      const id = `t${this.nextId++}`;
      this.pending.set(id, { task, settle, isMissing: false, stalls: 0 });
      if (this.unsent.push(id) === 1) void this.write(() => this.send(this.unsent.splice(0), false));
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.pending.clear();
    this.inbox.disconnect();
    const tidied = Promise.all([this.stallChecker.close(true), this.writing]).then(async () => {
      await this.queue.close();
      await this.keys.remove();
      await RunKeys.survey(this.link);
    });
    if (!(await this.link.beforeClosing(tidied)))
      this.link.warn("The run's keys may still be in Redis. The next worker or run there will remove them.");
  }

  /** A write that fails is made up for by a later beat. */
  private write(commands: () => Promise<void>): Promise<void> {
    return (this.writing = this.writing.then(() => (this.isClosed ? undefined : commands())).catch(this.link.complain));
  }

  private async send(ids: readonly string[], isUrgent: boolean): Promise<void> {
    const jobs = ids.flatMap((jobId) => {
      const task = this.pending.get(jobId)?.task;
      if (!task) return [];
      const data = this.signer.sign(`task ${jobId}`, serialize(task)).toString("base64");
      return [{ name: "task", data, opts: { jobId, lifo: isUrgent, removeOnComplete: true, removeOnFail: true } }];
    });
    if (jobs.length > 0) await this.queue.addBulk(isUrgent ? jobs.toReversed() : jobs);
  }

  /** Keeps the run posted, and sends again what has been lost. */
  private async keepPosted(notice: Buffer, posted: Buffer): Promise<void> {
    const { timeoutMs } = this.link.settings;
    const beat = async (): Promise<void> => {
      if (!(await this.keys.renew(timeoutMs))) await this.keys.post(notice, posted, timeoutMs);
      const queued = new Set(await this.queue.getRanges(["wait", "active"], 0, -1));
      const lost: string[] = [];
      for (const [id, pending] of this.pending) {
        // Missing once, it may be on its way there, or its answer on the way back.
        if (pending.isMissing && !queued.has(id)) lost.push(id);
        pending.isMissing = !pending.isMissing && !queued.has(id);
      }
      await this.send(lost, true);
    };
    while (!this.isClosed) await Promise.all([this.write(beat), sleep(beatMs(timeoutMs), null, { ref: false })]);
  }

  private async watchWorkers(): Promise<void> {
    const { timeoutMs, shown } = this.link.settings;
    for (let emptyLooks = 0; !this.isClosed; await sleep(WATCH_MS, null, { ref: false })) {
      for (const [id, { heardAt }] of this.roster) if (heardAt < performance.now() - timeoutMs) this.roster.delete(id);
      emptyLooks = this.workers === 0 ? emptyLooks + 1 : 0;
      if (emptyLooks === PATIENCE)
        this.link.warn(`No workers: the run is waiting for one. Start some with: razz worker --queue ${shown}`);
    }
  }

  private async listen(): Promise<void> {
    while (!this.isClosed) {
      const replies = await this.keys.takeReplies(this.inbox).catch(async (error: unknown) => {
        this.link.complain(error);
        await sleep(WATCH_MS, null, { ref: false });
        return [];
      });
      for (const reply of replies) this.hear(reply);
    }
  }

  private hear(reply: Buffer): void {
    const body = this.signer.verify("reply", reply);
    if (body === null) {
      this.link.warnOnce("A reply with a wrong signature is ignored. Has a worker got another RAZZ_QUEUE_SECRET?");
    } else if (isJson(body)) {
      const { id, name, threads, refusal } = JSON.parse(body.toString()) as Report;
      this.roster.set(id, { threads, heardAt: performance.now() });
      // A thousand workers with one lack make one message.
      if (refusal !== null) this.link.warnOnce(`Worker ${name} is turned away: ${refusal}`, refusal);
    } else {
      this.answerBytes = body.length;
      this.settle(deserialize(body) as Answer);
    }
  }

  private settle({ id, outcome }: Answer): void {
    this.pending.get(id)?.settle(outcome);
    this.pending.delete(id);
  }

  private noteStall(id: string): void {
    const pending = this.pending.get(id);
    if (!pending || ++pending.stalls < MOST_STALLS) return;
    const problem =
      `${MOST_STALLS} workers in turn fell silent while they played one task. Look in their logs: ` +
      "does a bot exhaust their machines? If the network is slow, raise RAZZ_QUEUE_TIMEOUT";
    this.settle({ id, outcome: { kind: "refused", problems: [problem] } });
  }
}
