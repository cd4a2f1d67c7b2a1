import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { RunKeys } from "./run-keys.js";
import { type Station, Stint } from "./stint.js";

const LOOK_MS = 500;

/** Serves every run that is posted, each for as long as it is, until the signal aborts. */
export async function serve(station: Station, signal: AbortSignal | undefined): Promise<void> {
  const { link } = station;
  const stints = new Map<string, Stint>();
  const failure = new AbortController();
  const fail = (error: unknown): void => failure.abort(error);
  const end = AbortSignal.any([failure.signal, ...(signal ? [signal] : [])]);

  const look = async (): Promise<void> => {
    const notices = await RunKeys.survey(link).catch(link.complain);
    if (!notices || end.aborted) return;
    const over = [...stints].filter(([run, stint]) => !notices.has(run) || stint.isSpoilt);
    for (const [run, notice] of notices) {
      if (stints.has(run)) continue;
      const stint = new Stint(station, run);
      stints.set(run, stint);
      stint.join(notice).catch(fail);
    }
    await Promise.all(over.map(([, stint]) => stint.leave()));
    for (const [run] of over) stints.delete(run);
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
  await Promise.all([...stints.values()].map((stint) => stint.leave()));
  failure.signal.throwIfAborted();
}
