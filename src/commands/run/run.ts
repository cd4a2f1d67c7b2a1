import type { Config } from "../../experiment/config.js";
import type { RunResult } from "../../play/play-run.js";
import { withWorkers } from "../../play/with-workers.js";
import { FaultStop } from "../../pool/errors.js";
import type { RunOptions } from "../../pool/play-options.js";
import type { Summary } from "../../standings/summary.js";

/**
 * Plays an experiment, given as the path of a config or as an object, and resolves to its summary. If `signal` aborts,
 * that is the summary so far, with `complete: false`. It rejects with `InputError` or `BotFaultError`.
 */
export async function run(config: string | Config, options: RunOptions = {}): Promise<Summary> {
  const { summary, stop } = await runExperiment(config, options);
  if (stop instanceof FaultStop) throw stop;
  return summary;
}

/** @internal */
export function runExperiment(config: string | Config, options: RunOptions): Promise<RunResult> {
  return withWorkers(options, async (open) => {
    // The rest is loaded only now, so that the workers boot meanwhile.
    const [{ prepareRun }, { playRun }] = await Promise.all([
      import("../../play/prepare-run.js"),
      import("../../play/play-run.js"),
    ]);
    return playRun(open, await prepareRun(config, options), options);
  });
}
