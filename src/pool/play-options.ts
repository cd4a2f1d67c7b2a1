import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";

/** How far some work has got. */
export interface Progress {
  /** The hands played so far, those from before the run was resumed too. */
  readonly hands: number;
  /** From 0 to 1. */
  readonly share: number;
  readonly workers: number;
}

/** What everything that plays takes. */
export interface PlayOptions {
  /** In place of the config's. */
  readonly seed?: string | number | bigint | undefined;
  /** Threads to play on. Default: every core that the process may use. */
  readonly workers?: number | string | undefined;
  /** Stops the play. */
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** Takes warnings that do not stop the play. Default: standard error. */
  readonly onWarning?: ((text: string) => void) | undefined;
  /** Takes the start of what bots print. Default: standard error. */
  readonly onPrint?: ((text: string) => void) | undefined;
}

/** What `run`, `compare` and `sweep` take, which can also play on other machines. */
export interface QueueOptions extends PlayOptions {
  /** The `redis://` or `rediss://` URL of a pool of workers to play on, in place of threads. It needs `RAZZ_QUEUE_SECRET`. */
  readonly queue?: string | undefined;
}

export function warn(options: PlayOptions, text: string): void {
  if (options.onWarning) options.onWarning(text);
  else process.stderr.write(`${text}\n`);
}

/** The cores that this process may use. Node 20 minds the CPU affinity, but not a container's quota. */
export function usableCores(): number {
  const [quota, period] = (read("cpu.max") || `${read("cpu/cpu.cfs_quota_us")} ${read("cpu/cpu.cfs_period_us")}`).split(
    " ",
  );
  const allowed = Math.ceil(Number(quota) / Number(period));
  return allowed > 0 ? Math.min(allowed, availableParallelism()) : availableParallelism();
}

function read(name: string): string {
  try {
    return readFileSync(`/sys/fs/cgroup/${name}`, "utf8").trim();
  } catch {
    return "";
  }
}
