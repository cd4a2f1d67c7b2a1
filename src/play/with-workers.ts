import { InputError, option } from "../base/errors.js";
import { parseCount } from "../base/quantities.js";
import { PRINT_BUDGET } from "../hosts/hosted.js";
import type { BotLog } from "../standings/bot-log.js";
import { Dispatcher } from "./dispatcher.js";
import type { Job } from "../pool/job.js";
import { type PlayOptions, type QueueOptions, usableCores, warn } from "../pool/play-options.js";
import type { Pool } from "../pool/task.js";
import { ThreadPool } from "../pool/threads/pool.js";

const MAX_WORKERS = 512;

/** Gives the workers their job, once. */
export type OpenDispatcher = (job: Job, botLog?: BotLog) => Promise<Dispatcher>;

/**
 * Starts the workers, and stops them when `work` is over. They boot while `work` reads its config and packs its bots,
 * which is why the job is given later, through `open`.
 */
export async function withWorkers<T>(options: QueueOptions, work: (open: OpenDispatcher) => Promise<T>): Promise<T> {
  const onPrint = rationed(options);
  const onSetback = (text: string): void => warn(options, text);
  const dispatcherOn = (pool: Pool, job: Job, botLog?: BotLog): Dispatcher =>
    Object.assign(new Dispatcher(job, pool, options.signal, botLog), { onSetback });
  if (options.queue !== undefined)
    return (await import("./with-queue.js")).withQueue(options, onPrint, dispatcherOn, work);
  const pool = new ThreadPool({ workers: workersOf(options), onPrint });
  try {
    return await work(async (job, botLog) => dispatcherOn(pool.open(job), job, botLog));
  } finally {
    await pool.close();
  }
}

export function workersOf({ workers }: PlayOptions): number {
  const count = workers === undefined ? Math.min(usableCores(), MAX_WORKERS) : parseCount(workers, option("workers"));
  if (count > MAX_WORKERS) throw new InputError(`${option("workers")} can be at most ${MAX_WORKERS}, not ${count}`);
  return count;
}

/** Passes on what bots print until the budget is spent, and then says so, once. */
export function rationed(options: PlayOptions): (text: string) => void {
  const print = options.onPrint ?? ((text: string): void => void process.stderr.write(text));
  let left = PRINT_BUDGET;
  return (text) => {
    if (left < 0) return;
    print(text.slice(0, left));
    left -= text.length;
    if (left >= 0) return;
    print("\n");
    warn(
      options,
      "The bots have printed a lot, and the rest is not shown. `razz replay` shows what they print in one hand.",
    );
  };
}
