// What a run is asked to do: its job, its folder, and what it reuses.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError, option } from "../base/errors.js";
import type { Config } from "../experiment/config.js";
import type { Experiment } from "../experiment/experiment.js";
import { isWithin, realPath } from "../files/paths.js";
import { startBundler } from "../hosts/esbuild.js";
import { isFreezeout } from "../match/terms.js";
import { type Job, jobOf, type Shard } from "../pool/job.js";
import type { RunOptions } from "../pool/play-options.js";
import { changesFrom, hashOf, withFoundOf } from "../store/identity.js";
import { describeJob, MANIFEST, type Manifest, readManifest, type Request, SHARD } from "../store/manifest.js";
import { unlessDamaged } from "../store/stored-json.js";
import { planReuse, readEarlierRun, type Reuse } from "./reuse.js";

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
  if (storedSeed !== undefined)
    experiment = { ...experiment, seedGiven: true, terms: { ...experiment.terms, seed: storedSeed } };
  if (shard && !experiment.seedGiven)
    throw new InputError(
      `${option("shard")} needs a seed, or each shard would draw its own. Set one in the config, or give ${option("seed")}`,
    );

  const packed = await jobOf(experiment);
  const reuse = source && planReuse(source, packed);
  const job = reuse?.job ?? packed;
  const resumed = reuse ? undefined : (folders.find((folder) => holds(folder, job)) ?? earlier);
  const path = typeof out === "string" ? out : (resumed ?? (out || resume ? defaultFolder(job, shard) : null));
  if (source && path !== null && isWithin(realpathSync(source.folder), realPath(resolve(path))))
    throw new InputError(`${path} is in the run to reuse, which is only read. Choose another ${option("out")}`);
  const lengthFromFlag = (hands ?? tournaments) !== undefined;
  return { job, path, reuse, request: { shard, precision, lengthFromFlag, startedAt: new Date().toISOString() } };
}

function parseShard(text: string): Shard {
  const [index, count] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (SHARD.safeParse({ index, count }).success) return { index: index!, count: count! };
  throw new InputError(
    `${option("shard")} must be I/N, such as 2/8, with I from 1 to N and N at most 100,000, not ${JSON.stringify(text)}`,
  );
}

function parsePrecision(value: number | string): number {
  const precision = Number(String(value).replace(/^±/, ""));
  if (precision > 0 && Number.isFinite(precision)) return precision;
  throw new InputError(
    `${option("precision")} must be a number of bb100 above 0, such as 0.5, not ${JSON.stringify(value)}`,
  );
}

// The default folders.

const RESULTS = "results";

/** A name as part of a path: it cannot lead out of the folder, or be one that a file system refuses. */
function stemOf(name: string): string {
  return name
    .replace(/[^\p{L}\p{N}\p{M} _.-]/gu, "_")
    .replace(/^[.-]/, "_")
    .slice(0, 64);
}

function suffixOf(shard: Shard | null): string {
  return shard === null ? "" : `-shard-${shard.index}-of-${shard.count}`;
}

/** Whoever claims a folder says what is wrong with it. */
function manifestIn(folder: string): Manifest | null {
  return unlessDamaged(
    () => readManifest(folder),
    () => null,
  );
}

/** Whether a folder holds a run of this experiment. */
function holds(folder: string, job: Job): boolean {
  const manifest = manifestIn(folder);
  return manifest !== null && changesFrom(manifest, job).length === 0;
}

/** What a bot opens by itself is known only from an earlier run. If such a file has changed since, so does the name. */
function defaultFolder(job: Job, shard: Shard | null): string {
  const tried = new Set<string>();
  for (let known = job; ;) {
    const folder = join(RESULTS, `${stemOf(job.name)}-${hashOf(describeJob(known)).slice(0, 8)}${suffixOf(shard)}`);
    const manifest = manifestIn(folder);
    if (manifest === null || tried.has(folder) || holds(folder, job)) return folder;
    tried.add(folder);
    known = withFoundOf(job, manifest);
  }
}

/** The default folders of this name, the one that was written to last first. */
function earlierFolders(name: string, shard: Shard | null): string[] {
  const stem = `${stemOf(name)}-`;
  const rest = new RegExp(`^[0-9a-f]{8}${suffixOf(shard)}$`);
  const folders = (statSync(RESULTS, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(RESULTS) : [])
    .filter((entry) => entry.startsWith(stem) && rest.test(entry.slice(stem.length)))
    .map((entry) => join(RESULTS, entry))
    .filter((folder) => existsSync(join(folder, MANIFEST)));
  const writtenAt = (folder: string): number => statSync(join(folder, MANIFEST)).mtimeMs;
  return folders.toSorted((a, b) => writtenAt(b) - writtenAt(a));
}
