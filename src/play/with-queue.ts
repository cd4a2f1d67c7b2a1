import { option } from "../base/errors.js";
import { type Job, seatingEach } from "../pool/job.js";
import { type QueueOptions, warn } from "../pool/play-options.js";
import { Link } from "../pool/queue/link.js";
import { hashOf, type Test } from "../pool/queue/messages.js";
import { checkCarried, QueuePool } from "../pool/queue/pool.js";
import { environmentForBots, readSettings } from "../pool/queue/settings.js";
import type { Outcome, Pool, Task } from "../pool/task.js";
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
      const tests = await recordTests(local);
      await threads.close();
      pool = await QueuePool.open(link, { job: local.job, tests });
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

/** Plays a worker's tests on the run's own machine, whose bots have loaded. */
async function recordTests(dispatcher: Dispatcher): Promise<Test[]> {
  const { job, botLog, pool, schedule } = dispatcher;
  const inPlay = tablesInPlay(botLog, job);
  const most = Math.min(MOST_DEALS, schedule.fullRounds > 0 ? job.terms.dealsPerMatch : schedule.lastDeals);
  const load = { name: "unscored" as const, input: null, from: 0, to: 0, deals: 1, stored: [], fresh: [], alone: true };
  const play = (task: Task): Promise<Outcome> => dispatcher.unlessStopped(pool.run(task));
  // Nothing is learned from a bot that does not repeat itself, and a call to one with a limit may have a price.
  const spared = new Set([
    ...botLog.fresh,
    ...job.entries.flatMap(({ concurrency }, entry) => (concurrency ? entry : [])),
  ]);
  const isPlayed = (table: number): boolean => !job.tables[table]!.some((entry) => spared.has(entry));
  const tests: Test[] = [{ task: { ...load, tables: inPlay }, hash: null }];
  for (const table of seatingEach(job, inPlay.filter(isPlayed), () => true)) {
    if (!isPlayed(table)) continue;
    const task = { ...load, name: "play" as const, to: 1, tables: [table] };
    let first = await play(task);
    if (first.kind === "done" && dispatcher.take(first).ms < QUICK_MS)
      first = await play(Object.assign(task, { deals: most }));
    // What went wrong is for the run itself to meet and report, in its proper order.
    if (first.kind === "breakdown") spared.add(first.fault.entry);
    const hash = hashOf(first);
    if (hash !== null && hash === hashOf(await play(task))) tests.push({ task, hash });
  }
  return tests;
}
