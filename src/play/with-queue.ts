import { option } from "../base/errors.js";
import { type Job, seatingEach } from "../pool/job.js";
import { type QueueOptions, warn } from "../pool/play-options.js";
import { Link } from "../pool/queue/link.js";
import type { TestMatch } from "../pool/queue/messages.js";
import { checkCarried, QueuePool } from "../pool/queue/pool.js";
import { environmentForBots, readSettings } from "../pool/queue/settings.js";
import type { Fingerprint, Outcome, Pool } from "../pool/task.js";
import { ThreadPool } from "../pool/threads/pool.js";
import { type BotLog, tablesInPlay } from "../standings/bot-log.js";
import type { Dispatcher } from "./dispatcher.js";

/** `withWorkers` on a queue. Whether a bot loads, and how the test match must come out, is settled on this machine. */
export async function withQueue<T>(
  options: QueueOptions,
  onPrint: (text: string) => void,
  dispatcherOn: (pool: Pool, job: Job, botLog?: BotLog) => Dispatcher,
  work: (open: (job: Job, botLog?: BotLog) => Promise<Dispatcher>) => Promise<T>,
): Promise<T> {
  const settings = readSettings(options.queue!);
  if (options.workers !== undefined)
    warn(options, `${option("workers")} does nothing with ${option("queue")}: give it to \`razz worker\`.`);
  const link = await Link.open(settings, (text) => warn(options, text));
  const threads = new ThreadPool({ workers: 1, onPrint, env: environmentForBots(settings) });
  let pool: QueuePool | undefined;
  try {
    return await work(async (job, botLog) => {
      // The files alone may settle it, before any is copied.
      const files = new Set(job.entries.flatMap(({ bot }) => Object.values(bot.files)));
      checkCarried([...files].reduce((sum, { length }) => sum + length, 0));
      const local = dispatcherOn(threads.open(job), job, botLog);
      await local.load();
      const testMatch = await recordTestMatch(local);
      await threads.close();
      pool = await QueuePool.open(link, { job: local.job, testMatch });
      return dispatcherOn(pool, local.job, local.botLog);
    });
  } finally {
    await Promise.all([threads.close(), pool?.close()]);
    link.close();
  }
}

const MOST_DEALS = 20;
/** Bots that take longer than this over one deal are asked for no more. */
const QUICK_MS = 200;

/** Plays the test match on the run's own machine, whose bots have loaded. */
async function recordTestMatch(dispatcher: Dispatcher): Promise<TestMatch> {
  const { job, botLog, pool, schedule } = dispatcher;
  const tables = tablesInPlay(botLog, job);
  // Nothing is learned from a bot that does not repeat itself, and a call to one with a limit may have a price.
  const isSpared = (entry: number): boolean => botLog.fresh.includes(entry) || job.entries[entry]!.concurrency !== null;
  const playable = tables.filter((table) => !job.tables[table]!.some(isSpared));
  const most = Math.min(MOST_DEALS, schedule.fullRounds > 0 ? job.terms.dealsPerMatch : schedule.lastDeals);
  const input = seatingEach(job, playable, () => true);
  const task = { name: "workerTest", input, from: 0, to: 1, deals: 1, tables, stored: [], fresh: [], alone: true };
  const play = (): Promise<Outcome> => dispatcher.unlessStopped(pool.run(task));
  while (task.input.length > 0) {
    const first = await play();
    if (first.kind === "done" && dispatcher.take(first).ms < QUICK_MS * task.input.length && task.deals < most) {
      task.deals = most;
      continue;
    }
    const second = first.kind === "done" ? await play() : first;
    if (first.kind === "done" && second.kind === "done") {
      const [once, again] = [first.value, second.value] as [Fingerprint[], Fingerprint[]];
      return { task, hashes: once.map(({ hash }, index) => (hash === again[index]!.hash ? hash : null)) };
    }
    // What went wrong is for the run itself to meet and report, in its proper order.
    const rest = task.input.filter(
      (table) => second.kind === "breakdown" && !job.tables[table]!.includes(second.fault.entry),
    );
    task.input = rest.length < task.input.length ? rest : [];
  }
  return { task, hashes: [] };
}
