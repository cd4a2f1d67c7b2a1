// A worker's side of the queue.
import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { deserialize, serialize } from "node:v8";
import { type Job as BullJob, UnrecoverableError, WaitingError, Worker } from "bullmq";
import pLimit, { type LimitFunction } from "p-limit";
import { errorOf } from "../errors.js";
import type { Job } from "../job.js";
import { type Outcome, type Task, unlessAborted } from "../task.js";
import type { ThreadPool } from "../threads/pool.js";
import { type Link, RunKeys } from "./link.js";
import type { Answer, Notice, PostedJob } from "./messages.js";
import { beatMs, Signer, testRefusal, toJson, versionRefusal } from "./messages.js";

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

/** Why a worker may not serve a run. */
class Refusal extends Error {}

/** Serves every run that is posted, each for as long as it is, until the signal aborts. */
export async function serve(setup: WorkerSetup, signal: AbortSignal | undefined): Promise<void> {
  const { link } = setup;
  const onFreeCore = pLimit(setup.cores);
  const served = new Map<string, { leaving: AbortController; left: Promise<unknown> }>();
  const failure = new AbortController();
  const end = AbortSignal.any([failure.signal, ...(signal ? [signal] : [])]);
  const leave = async (run: string): Promise<void> => {
    const { leaving, left } = served.get(run)!;
    leaving.abort();
    await left;
    served.delete(run);
  };
  while (!end.aborted) {
    // A survey waits for as long as Redis is away, and stopping must not.
    const notices = await unlessAborted(RunKeys.survey(link), end).catch(link.complain);
    for (const [run, notice] of notices ?? []) {
      if (served.has(run)) continue;
      const leaving = new AbortController();
      const left = serveRun(setup, onFreeCore, new RunKeys(link, run), notice, leaving).then(
        (wasRead) => wasRead || served.delete(run),
        (error: unknown) => failure.abort(error),
      );
      served.set(run, { leaving, left });
    }
    await Promise.all([...served.keys()].filter((run) => notices && !notices.has(run)).map(leave));
    await setTimeout(LOOK_MS, null, { signal: end }).catch(() => {});
  }
  await Promise.all([...served.keys()].map(leave));
  failure.signal.throwIfAborted();
}

/**
 * Plays a run's test match and then its tasks, until `leaving` aborts or the worker is turned away. The tasks that it
 * has then go back to the head of the queue. It gives `false` if the job could not be read, which a new attempt may yet do.
 */
async function serveRun(
  { id, name, link, cores, log, startThreads }: WorkerSetup,
  onFreeCore: LimitFunction,
  keys: RunKeys,
  signedNotice: Buffer,
  leaving: AbortController,
): Promise<boolean> {
  const { signal } = leaving;
  setMaxListeners(0, signal);
  const signer = new Signer(link.settings.secret, keys.id);
  let title = `run ${keys.id.slice(0, 8)}`;
  let threads: ThreadPool | undefined;
  let taker: Worker<unknown> | undefined;
  let refusal: string | null = null;
  let tasksPlayed = 0;

  // An answer that is lost is asked for again.
  const reply = (body: Buffer): Promise<void> => keys.reply(signer.sign("reply", body)).catch(link.complain);
  const report = (count: number): Promise<void> => reply(toJson({ id, name, threads: count, refusal }));
  const play = (task: Task): Promise<Outcome> =>
    unlessAborted(
      onFreeCore(() => unlessAborted(threads!.run(task), signal)),
      signal,
    );
  const take = async (job: Job, queued: BullJob<unknown>): Promise<void> => {
    const { data, token } = queued;
    const body = typeof data === "string" && signer.verify(`task ${queued.id}`, Buffer.from(data, "base64"));
    if (!body) {
      link.warn(`A task of ${title} has a wrong signature, and is not run.`);
      throw new UnrecoverableError("wrong signature");
    }
    const outcome = await play(deserialize(body) as Task).catch((error: Error) => leaving.abort(error));
    // The bots loaded on the run's own machine, so the fault is this one's, and must not disqualify them.
    if (outcome?.kind === "unloadable") leaving.abort(new Refusal(errorOf(job, outcome).message));
    if (!outcome || outcome.kind === "unloadable") {
      await queued.moveToWait(token).catch(link.complain);
      throw new WaitingError();
    }
    tasksPlayed++;
    // Not waited for: it shares a connection, and so a round trip, with the command that fetches the next task.
    void reply(serialize({ id: queued.id!, outcome } satisfies Answer));
  };

  try {
    const body = signer.verify("notice", signedNotice);
    if (!body) throw new Refusal("its RAZZ_QUEUE_SECRET is not the one that the run is signed with");
    const notice = JSON.parse(body.toString()) as Notice;
    title += ` (${notice.name})`;
    const mismatch = versionRefusal(notice.versions);
    if (mismatch !== null) throw new Refusal(mismatch);

    const posted = signer.verify(
      "job",
      await unlessAborted(
        keys.readJob().catch(() => Buffer.alloc(0)),
        signal,
      ),
    );
    if (!posted) {
      link.warn(`The bots of ${title} are missing or have a wrong signature, and are not run.`);
      return false;
    }
    const { job, tests } = deserialize(posted) as PostedJob;
    threads = startThreads().open(job);
    for (const test of tests) {
      const failure = testRefusal(job, test, await play(test.task));
      if (failure !== null) throw new Refusal(failure);
    }

    const options = {
      concurrency: cores,
      lockDuration: notice.timeoutMs,
      skipStalledCheck: true,
      runRetryDelay: RETRY_MS,
    };
    taker = new Worker<unknown>(keys.id, (queued) => take(job, queued), { ...keys.bullOptions, ...options });
    taker.on("error", link.complain);
    log(`Serving ${title}`);
    for (;;) {
      void report(cores);
      await setTimeout(beatMs(notice.timeoutMs), null, { signal }).catch(() => signal.throwIfAborted());
    }
  } catch (error) {
    if (error instanceof Refusal) link.warn(`This worker is turned away from ${title}: ${(refusal = error.message)}`);
    else if ((error as Error).name !== "AbortError") throw error;
    return true;
  } finally {
    // The taker closes before any task is back in the queue, so it fetches none in that one's place.
    await Promise.all([link.beforeClosing(Promise.all([taker?.close(), report(0)])), threads?.close()]);
    if (taker) log(`Left ${title}. Tasks played: ${tasksPlayed}`);
  }
}
