// Threads share one process, so their memory is limited together.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { blame, entryOf } from "./blame.js";
import type { Brief, FromSupervisor } from "./messages.js";
import type { WatchedThread } from "./watched-thread.js";

/** What a process with no bots in it takes, over and above the allowance. */
const OWN_BYTES = 128 * 2 ** 20;

/** Gives a function to call at each tick. When the process first passes its limit, that says what to tell the coordinator. */
export function watchMemory(
  { job, hasSuspect }: Brief,
  workers: number,
  fileBytes: number,
): (threads: readonly WatchedThread[]) => FromSupervisor | null {
  let limit = OWN_BYTES + fileBytes + workers * (job.versions ?? 1) * job.limits.memoryBytes;
  let last = process.memoryUsage.rss();
  /** With a suspect: by how much memory grew while each entry was at work, and its current call when that was last seen. */
  const growth = new Map<number, { bytes: number; currentCall: Int32Array }>();

  return (threads) => {
    const memory = process.memoryUsage.rss();
    const { currentCall, assignment } = threads[0]!;
    const entry = hasSuspect ? entryOf(job, currentCall) : null;
    if (entry !== null)
      growth.set(entry, { bytes: (growth.get(entry)?.bytes ?? 0) + memory - last, currentCall: currentCall.slice() });
    last = memory;
    if (memory <= limit) return null;

    limit = Infinity;
    if (!hasSuspect || !assignment)
      return { kind: "memory", ids: threads.flatMap((thread) => thread.assignment?.id ?? []) };
    // Whoever happens to be at work as the limit is passed may be innocent: the blame goes to whoever took the most.
    const [greediest] = [...growth.values()].toSorted((a, b) => b.bytes - a.bytes);
    const message = `used more than ${Math.round(job.limits.memoryBytes / 2 ** 20)} MB of memory`;
    return {
      kind: "outcome",
      id: assignment.id,
      outcome: blame(job, greediest?.currentCall ?? null, "memory", message),
    };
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
