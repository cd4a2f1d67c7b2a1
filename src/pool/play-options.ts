// The public options of whatever plays. They are apart from the code, so that the published types need no schema.
import { availableParallelism } from "node:os";
import { textAt } from "../files/paths.js";

/** How far some work has got. */
export interface Progress {
  /** The hands played so far, those from before the run was resumed too. */
  readonly hands: number;
  /** From 0 to 1. */
  readonly share: number;
  readonly workers: number;
  /** In a run, after the first second of play. They are brought up to date about once a second. */
  readonly standings?: StandingsSoFar | undefined;
  /** While the entries are being ranked: how far that has got, from 0 to 1. */
  readonly ranked?: number;
}

/** Mean scores, best first. Of a gauntlet, it has the first bot's alone. */
export interface StandingsSoFar {
  readonly measure: "bb100" | "prize share";
  /** `margin` is half of the 95% interval, or `null` while the rounds are too few for one. */
  readonly bots: readonly { readonly name: string; readonly mean: number; readonly margin: number | null }[];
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

/** How `run` plays, and where it writes. */
export interface RunOptions extends QueueOptions {
  /** Hands at each table, in place of the config's: a number, or text such as `"1M"`. */
  readonly hands?: number | string | undefined;
  /** The same for a freezeout. */
  readonly tournaments?: number | string | undefined;
  /** The results folder, or `true` for `results/NAME-XXXXXXXX`. Without it, the library writes nothing. */
  readonly out?: string | boolean | undefined;
  /** Overwrites whatever the folder holds. */
  readonly force?: boolean | undefined;
  /** Goes on from the folder's checkpoint. With more hands, it extends a finished run. */
  readonly resume?: boolean | undefined;
  /** The results folder of an earlier run. Its tables are taken over wherever their bots and terms are unchanged. */
  readonly reuse?: string | undefined;
  /** Stops once every interval is within this many bb100 either way, with `hands` as the ceiling. */
  readonly precision?: number | string | undefined;
  /** Plays one share of the run, such as `"2/8"`, for `merge` to join. */
  readonly shard?: string | undefined;
  /** Called once the bots have loaded, before the first hand. */
  readonly onStart?: ((start: RunStart) => void) | undefined;
}

/** What is settled by the time that a run begins to play. */
export interface RunStart {
  readonly name: string;
  /** As given, or else as drawn. */
  readonly seed: string;
  /** The results folder, or `null` if nothing is to be written. */
  readonly folder: string | null;
  /** What it takes over, if it is starting with `reuse`. */
  readonly reused: ReusedTables | null;
}

/** What a run takes over from an earlier one, and what it plays. */
export interface ReusedTables {
  /** The earlier run. */
  readonly folder: string;
  /** How many tables are taken over, and their hands, or tournaments. */
  readonly kept: number;
  readonly length: number;
  /** Whether they are then played further. */
  readonly isExtended: boolean;
  /** How many tables are played from the start. */
  readonly played: number;
  /** The entries that are new, or have changed. */
  readonly changed: readonly string[];
  /** Why each entry is played again: those, and the ones that are not proven to be unchanged. */
  readonly reasons: readonly { readonly name: string; readonly why: string }[];
  /** How many of the tables played have unchanged bots, which now sit in another order. */
  readonly reordered: number;
}

export function warn(options: PlayOptions, text: string): void {
  if (options.onWarning) options.onWarning(text);
  else process.stderr.write(`${text}\n`);
}

/** The cores that this process may use. Node 20 minds the CPU affinity, but not a container's quota. */
export function usableCores(): number {
  const read = (name: string): string => textAt(`/sys/fs/cgroup/${name}`)?.trim() ?? "";
  const limit = read("cpu.max") || `${read("cpu/cpu.cfs_quota_us")} ${read("cpu/cpu.cfs_period_us")}`;
  const [quota, period] = limit.split(" ");
  const allowed = Math.ceil(Number(quota) / Number(period));
  return allowed > 0 ? Math.min(allowed, availableParallelism()) : availableParallelism();
}
