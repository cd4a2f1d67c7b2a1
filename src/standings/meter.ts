// How often the bots are called and how long they take, which tells the slow ones from the quick.
import type { Job } from "../pool/job.js";
import type { Calls } from "../pool/task.js";

/** The calls and the time of a whole run. */
export interface Meter {
  /** How often the watchdog looked at a thread that was playing. */
  ticks: number;
  /** By entry: its decisions, how often the watchdog found it at work, and how long its promises were waited for. */
  readonly calls: number[];
  readonly samples: number[];
  readonly waitedMs: number[];
}

/** The watchdog's tick. */
const SAMPLE_MS = 20;
/** A decision is slow if it takes this much of a thread's time, or this long to come. Less time in all says nothing. */
export const SLOW = { workMs: 4, waitMs: 40, leastMs: 200 } as const;

export function makeMeter(entries: number): Meter {
  const zeros = (): number[] => Array<number>(entries).fill(0);
  return { ticks: 0, calls: zeros(), samples: zeros(), waitedMs: zeros() };
}

export function addCalls(meter: Meter, calls: Calls): void {
  for (const [entry, count, waitedMs] of calls) {
    meter.calls[entry]! += count;
    meter.waitedMs[entry]! += waitedMs;
  }
}

export function addMeter(meter: Meter, other: Meter): void {
  meter.ticks += other.ticks;
  for (const key of ["calls", "samples", "waitedMs"] as const)
    other[key].forEach((amount, entry) => (meter[key][entry]! += amount));
}

/** From a call to its answer, or `null` if no call was counted. */
export function msPerDecision({ calls, samples, waitedMs }: Meter, entry: number): number | null {
  return calls[entry] ? Math.max(samples[entry]! * SAMPLE_MS, waitedMs[entry]!) / calls[entry] : null;
}

/** Whether asking an entry again costs time or money that anyone would notice. */
export function isSlowBot({ entries }: Job, meter: Meter, entry: number): boolean {
  const exceeds = (ms: number, each: number): boolean => ms >= Math.max(SLOW.leastMs, each * meter.calls[entry]!);
  const isSlow =
    exceeds(meter.samples[entry]! * SAMPLE_MS, SLOW.workMs) || exceeds(meter.waitedMs[entry]!, SLOW.waitMs);
  return isSlow || entries[entry]!.concurrency !== null;
}
