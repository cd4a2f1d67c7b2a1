import type { TestMatch } from "../pool/queue/messages.js";
import { type BotLog, tablesInPlay } from "../standings/bot-log.js";
import type { Dispatcher } from "./dispatcher.js";
import type { Job } from "../pool/job.js";
import type { Fingerprint, Pool } from "../pool/task.js";
import { ThreadPool } from "../pool/threads/pool.js";
import { Link } from "../pool/queue/link.js";
import { checkCarried, QueuePool } from "../pool/queue/pool.js";
import { environmentForBots, type QueueSettings } from "../pool/queue/settings.js";

interface Hooks {
  readonly dispatcherOn: (pool: Pool, job: Job, botLog?: BotLog) => Dispatcher;
  readonly onPrint: (text: string) => void;
  readonly onWarning: (text: string) => void;
}

/** `withWorkers` on a queue. Whether a bot loads, and how the test match must come out, is settled on this machine. */
export async function withQueue<T>(
  settings: QueueSettings,
  { dispatcherOn, onPrint, onWarning }: Hooks,
  work: (open: (job: Job, botLog?: BotLog) => Promise<Dispatcher>) => Promise<T>,
): Promise<T> {
  const link = await Link.open(settings, onWarning);
  const pools: QueuePool[] = [];
  try {
    return await work(async (job, botLog) => {
      // The files alone may settle it, before any is copied.
      const files = new Set(job.entries.flatMap(({ bot }) => Object.values(bot.files)));
      checkCarried([...files].reduce((sum, { length }) => sum + length, 0));
      const threads = new ThreadPool({ workers: 1, onPrint, env: environmentForBots(settings) }).open(job);
      try {
        const local = dispatcherOn(threads, job, botLog);
        await local.load();
        const testMatch = await recordTestMatch(local);
        const pool = await QueuePool.open(link, { job: local.job, testMatch });
        pools.push(pool);
        return dispatcherOn(pool, local.job, local.botLog);
      } finally {
        await threads.close();
      }
    });
  } finally {
    await Promise.all(pools.map((pool) => pool.close()));
    link.close();
  }
}

const MOST_DEALS = 20;
/** Bots that take longer than this over one deal are asked for no more. */
const QUICK_MS = 200;

/** Plays the test match on the run's own machine, whose bots have loaded. */
async function recordTestMatch(dispatcher: Dispatcher): Promise<TestMatch> {
  const { job, botLog, pool } = dispatcher;
  const tables = tablesInPlay(botLog, job);
  const seated = new Set<number>();
  // Nothing is learned from a bot that does not repeat itself, and a call to one with a limit may have a price.
  const isSpared = (entry: number): boolean => botLog.fresh.includes(entry) || job.entries[entry]!.concurrency !== null;
  let input = tables.filter((table) => {
    const entries = job.tables[table]!;
    return (
      !entries.some(isSpared) &&
      entries.some((entry) => !seated.has(entry)) &&
      entries.map((entry) => seated.add(entry))
    );
  });
  let deals = 1;
  for (;;) {
    const task = {
      name: "workerTest",
      input,
      from: 0,
      to: 1,
      deals,
      tables,
      stored: [],
      fresh: [],
      alone: true,
    };
    if (input.length === 0) return { task, hashes: [] };
    const first = await dispatcher.unlessStopped(pool.run(task));
    if (first.kind === "done") dispatcher.take(first);
    const most = Math.min(
      MOST_DEALS,
      dispatcher.schedule.fullRounds > 0 ? job.terms.dealsPerMatch : dispatcher.schedule.lastDeals,
    );
    if (first.kind === "done" && deals < most && first.ms < QUICK_MS * input.length) {
      deals = most;
      continue;
    }
    const second = first.kind === "done" ? await dispatcher.unlessStopped(pool.run(task)) : first;
    if (first.kind === "done" && second.kind === "done") {
      const [once, again] = [first.value, second.value] as [Fingerprint[], Fingerprint[]];
      return { task, hashes: once.map(({ hash }, index) => (hash === again[index]!.hash ? hash : null)) };
    }
    // What went wrong is for the run itself to meet and report, in its proper order.
    const rest = input.filter(
      (table) => second.kind === "breakdown" && !job.tables[table]!.includes(second.fault.entry),
    );
    input = rest.length < input.length ? rest : [];
  }
}
