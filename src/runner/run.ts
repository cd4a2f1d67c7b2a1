import type { Config } from "../experiment/config.js";
import type { Interrupted } from "./errors.js";
import { FaultStop } from "./fault-errors.js";
import type { Job } from "./job.js";
import type { Ledger } from "./ledger.js";
import type { QueueOptions } from "./play-options.js";
import type { Shard } from "./shard.js";
import type { Summary } from "./summary.js";
import { withWorkers } from "./with-workers.js";

/** How {@link run} plays, and where it writes. */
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
}

/** How a run ended. */
export interface RunResult {
  readonly job: Job;
  readonly ledger: Ledger;
  readonly summary: Summary;
  readonly shard: Shard | null;
  /** Where the results are, if they were written. */
  readonly folder: string | null;
  /** What cut it short, if anything did. */
  readonly stop: Interrupted | FaultStop | null;
}

/**
 * Plays an experiment, given as the path of a config or as an object, and resolves to its summary. If `signal` aborts,
 * that is the summary so far, with `complete: false`. It rejects with `InputError` or `BotFaultError`.
 */
export async function run(config: string | Config, options: RunOptions = {}): Promise<Summary> {
  const { summary, stop } = await runExperiment(config, options);
  if (stop instanceof FaultStop) throw stop;
  return summary;
}

export function runExperiment(config: string | Config, options: RunOptions): Promise<RunResult> {
  return withWorkers(options, async (open) => {
    // The rest is loaded only now, so that the workers boot meanwhile.
    const { playSitting } = await import("./play-sitting.js");
    return playSitting(open, config, options);
  });
}
