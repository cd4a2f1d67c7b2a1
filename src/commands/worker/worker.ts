import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { type PlayOptions, warn } from "../../pool/play-options.js";
import { environmentForBots, readSettings } from "../../pool/queue/settings.js";
import { ThreadPool } from "../../pool/threads/pool.js";
import { rationed, workersOf } from "../../play/with-workers.js";

/** Which pool {@link worker} joins, and with how many threads. */
export interface WorkerOptions extends Pick<PlayOptions, "workers" | "signal" | "onWarning" | "onPrint"> {
  /** The `redis://` or `rediss://` URL of the pool to join. */
  readonly queue: string;
  /** Takes a line when the worker is ready, and each time that it joins or leaves a run. */
  readonly onStatus?: ((text: string) => void) | undefined;
}

/**
 * Plays matches for the runs on a queue that are signed with `RAZZ_QUEUE_SECRET`. When `signal` aborts, it hands its
 * work back and resolves. It rejects with `InputError` if the queue cannot be used at the start.
 */
export async function worker(options: WorkerOptions): Promise<void> {
  const settings = readSettings(options.queue);
  const cores = workersOf(options);
  const [{ Link }, { serve }] = await Promise.all([
    import("../../pool/queue/link.js"),
    import("../../pool/queue/serve.js"),
  ]);
  const link = await Link.open(settings, (text) => warn(options, text));
  try {
    const name = `${hostname()}/${process.pid}`;
    const log = options.onStatus ?? ((): void => {});
    const startThreads = (): ThreadPool =>
      new ThreadPool({ workers: cores, onPrint: rationed(options), env: environmentForBots(settings) });
    log(`Worker ${name} is ready for runs on ${settings.shown}. Threads: ${cores}`);
    await serve({ id: randomUUID(), name, link, cores, log, startThreads }, options.signal);
  } finally {
    link.close();
  }
}
