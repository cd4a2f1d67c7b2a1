// Threads share one process, so their memory is limited together.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { entryOf } from "./blame.js";
import type { Brief, FromSupervisor } from "./messages.js";

/** What a process with no bots in it takes, over and above the allowance. */
const OWN_BYTES = 128 * 2 ** 20;

/** Gives a function to call at each tick, with the first thread's current call. It tells if the process is past its limit. */
export function watchMemory({ job, fileSizes }: Brief, workers: number): (call: Int32Array) => FromSupervisor | null {
  const limit = fileSizes.reduce(
    (sum, size) => sum + size,
    OWN_BYTES + workers * (job.versions ?? 1) * job.limits.memoryBytes,
  );
  let last = process.memoryUsage.rss();
  /** By how much memory grew while each entry was at work, and the call in which that was last seen. */
  const growth = new Map<number, { bytes: number; call: Int32Array }>();

  return (call) => {
    const memory = process.memoryUsage.rss();
    const entry = entryOf(job, call);
    if (entry !== null)
      growth.set(entry, { bytes: (growth.get(entry)?.bytes ?? 0) + memory - last, call: call.slice() });
    last = memory;
    if (memory <= limit) return null;
    // Whoever happens to be at work as the limit is passed may be innocent: the blame goes to whoever took the most.
    return { kind: "memory", greediest: [...growth.values()].toSorted((a, b) => b.bytes - a.bytes)[0]?.call ?? null };
  };
}

// V8 frees a buffer only when it collects, and it collects when its own heap fills. A process that just passes buffers
// on hardly uses that heap, so tens of megabytes of dead ones would pile up.

type Collect = (options: { type: "minor" }) => void;

const MOST_DEAD_BYTES = 2 * 2 ** 20;

let leastBytes = Infinity;
let collect: Collect | undefined;

/** Call this after passing buffers on. Every few megabytes it collects the young generation, in well under a millisecond. */
export function freeDeadBuffers(): void {
  const bytes = getHeapStatistics().external_memory;
  leastBytes = Math.min(leastBytes, bytes);
  if (bytes - leastBytes < MOST_DEAD_BYTES) return;
  leastBytes = bytes;
  (collect ??= collector())({ type: "minor" });
}

/** Only a context that is made while the flag is on has `gc`, so no bot's or user's context gains it. */
function collector(): Collect {
  const given = runInNewContext("globalThis.gc") as Collect | undefined;
  if (given) return given;
  setFlagsFromString("--expose-gc");
  const made = runInNewContext("gc") as Collect;
  setFlagsFromString("--no-expose-gc");
  return made;
}
