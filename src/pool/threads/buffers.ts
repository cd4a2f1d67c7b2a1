// V8 frees a buffer only when it collects, and it collects when its own heap fills. A process that just passes buffers
// on hardly uses that heap, so tens of megabytes of dead ones would pile up.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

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
