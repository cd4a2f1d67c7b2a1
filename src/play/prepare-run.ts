// What a run is asked to do: its job, its folder, and what it reuses.
import { InputError, option } from "../base/errors.js";
import type { Config } from "../experiment/config.js";
import type { Experiment } from "../experiment/experiment.js";
import { startBundler } from "../hosts/esbuild.js";
import { isFreezeout } from "../match/terms.js";
import { type Job, jobOf } from "../pool/job.js";
import { readManifest, type Request } from "../store/manifest.js";
import { defaultFolder, earlierFolders, holds } from "../store/naming.js";
import { parseShard } from "../store/shard.js";
import { planReuse, readEarlierRun, refuseSameFolder, type Reuse } from "./reuse.js";
import type { RunOptions } from "./run-options.js";

export interface PreparedRun {
  readonly job: Job;
  readonly request: Request;
  /** The results folder, if there is to be one. */
  readonly path: string | null;
  readonly reuse: Reuse | null;
}

/** Reads a run's config and options, packs its bots, and finds its folder. It writes nothing. */
export async function prepareRun(
  config: string | Config | (() => Experiment),
  options: RunOptions,
): Promise<PreparedRun> {
  const { seed, hands, tournaments, out, resume } = options;
  const shard = options.shard === undefined ? null : parseShard(options.shard);
  const precision = options.precision === undefined ? null : parsePrecision(options.precision);
  if (resume && options.force)
    throw new InputError(
      `${option("resume", true)} goes on with a run, and ${option("force", true)} starts it again. Give only one of them`,
    );
  if (shard && precision !== null)
    throw new InputError(
      `${option("precision")} needs all of a run's rounds in order, so it cannot go with ${option("shard")}`,
    );
  if (shard && options.reuse !== undefined)
    throw new InputError(
      `${option("reuse")} cannot go with ${option("shard")}. To play the new tables on many machines, use ${option("queue")}`,
    );

  // The config's reader is loaded only now, so that the bundler boots meanwhile.
  startBundler();
  const { loadExperiment } = await import("../experiment/load.js");
  let experiment = typeof config === "function" ? config() : loadExperiment(config, { seed, hands, tournaments });
  if (precision !== null && isFreezeout(experiment.terms)) {
    throw new InputError(
      `${option("precision")} is in bb100, which a freezeout does not have. Set ${option("tournaments")} instead`,
    );
  }
  const folders = !resume ? [] : typeof out === "string" ? [out] : earlierFolders(experiment.name, shard);
  const [earlier] = folders;
  const source = options.reuse === undefined ? null : readEarlierRun(options.reuse);
  const storedSeed = experiment.seedGiven
    ? undefined
    : (source?.job.terms.seed ?? (earlier === undefined ? undefined : readManifest(earlier)?.config.seed));
  if (storedSeed !== undefined) experiment = withSeed(experiment, storedSeed);
  if (shard && !experiment.seedGiven)
    throw new InputError(
      `${option("shard")} needs a seed, or each shard would draw its own. Set one in the config, or give ${option("seed")}`,
    );

  const packed = await jobOf(experiment);
  const reuse = source && planReuse(source, packed);
  const job = reuse?.job ?? packed;
  const resumed = reuse
    ? undefined
    : folders.length > 1
      ? (folders.find((folder) => holds(folder, job)) ?? earlier)
      : earlier;
  const path = typeof out === "string" ? out : (resumed ?? (out || resume ? defaultFolder(job, shard) : null));
  if (source && path !== null) refuseSameFolder(source, path);
  const lengthFromFlag = (hands ?? tournaments) !== undefined;
  return { job, path, reuse, request: { shard, precision, lengthFromFlag, startedAt: new Date().toISOString() } };
}

function withSeed(experiment: Experiment, seed: string): Experiment {
  return { ...experiment, seedGiven: true, terms: { ...experiment.terms, seed } };
}

function parsePrecision(value: number | string): number {
  const precision = Number(String(value).replace(/^±/, ""));
  if (precision > 0 && Number.isFinite(precision)) return precision;
  throw new InputError(
    `${option("precision")} must be a number of bb100 above 0, such as 0.5, not ${JSON.stringify(value)}`,
  );
}
