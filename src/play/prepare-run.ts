// What a run is asked to do: its job, its folder, and what it reuses.
import { join, resolve } from "node:path";
import { InputError, option } from "../base/errors.js";
import type { Config } from "../experiment/config.js";
import type { Experiment } from "../experiment/experiment.js";
import { isWithin, namesIn, realPath, statOf } from "../files/paths.js";
import { startBundler } from "../hosts/esbuild.js";
import { isFreezeout } from "../match/terms.js";
import { type Job, jobOf, type Shard } from "../pool/job.js";
import type { RunOptions } from "../pool/play-options.js";
import { changesFrom, hashOf, withFoundOf } from "../store/identity.js";
import { MANIFEST, type Manifest, readManifest, type Request, SHARD } from "../store/manifest.js";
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
  const request = requestOf(options);
  const { shard } = request;

  // The config's reader is loaded only now, so that the bundler boots meanwhile.
  startBundler();
  const { loadExperiment } = await import("../experiment/load.js");
  const experiment = typeof config === "function" ? config() : loadExperiment(config, { seed, hands, tournaments });
  const { terms, seedGiven } = experiment;
  if (request.precision !== null && isFreezeout(terms))
    refuse("precision", `is in bb100, which a freezeout does not have. Set ${option("tournaments")} instead`);
  const folders = !resume ? [] : typeof out === "string" ? [out] : defaultFolders(experiment.name, shard);
  const [latest] = folders;
  const earlier = options.reuse === undefined ? null : readEarlierRun(options.reuse);
  const known = seedGiven ? terms : (earlier?.job.terms ?? (latest && readManifest(latest)?.config));
  if (shard && !known)
    refuse("shard", `needs a seed, or each shard would draw its own. Set one in the config, or give ${option("seed")}`);

  const packed = await jobOf({ ...experiment, terms: { ...terms, seed: (known || terms).seed } });
  const reuse = earlier && planReuse(earlier, packed);
  const job = reuse?.job ?? packed;
  const resumed = reuse ? undefined : (folders.find((folder) => holds(manifestIn(folder), job)) ?? latest);
  const path = typeof out === "string" ? out : (resumed ?? (out || resume ? defaultFolder(job, shard) : null));
  if (earlier && path !== null && isWithin(realPath(earlier.folder), realPath(resolve(path))))
    throw new InputError(`${path} is in the run to reuse, which is only read. Choose another ${option("out")}`);
  return { job, path, reuse, request };
}

function refuse(key: keyof RunOptions, why: string): never {
  throw new InputError(`${option(key)} ${why}`);
}

function requestOf(options: RunOptions): Request {
  const shard = options.shard === undefined ? null : parseShard(options.shard);
  const precision = options.precision === undefined ? null : Number(String(options.precision).replace(/^±/, ""));
  if (precision !== null && !(precision > 0 && precision < Infinity))
    refuse("precision", `must be a number of bb100 above 0, such as 0.5, not ${JSON.stringify(options.precision)}`);
  const clash = `${option("resume", true)} goes on with a run, and ${option("force", true)} starts it again`;
  if (options.resume && options.force) throw new InputError(`${clash}. Give only one of them`);
  if (shard && precision !== null)
    refuse("precision", `needs all of a run's rounds in order, so it cannot go with ${option("shard")}`);
  if (shard && options.reuse !== undefined)
    refuse(
      "reuse",
      `cannot go with ${option("shard")}. To play the new tables on many machines, use ${option("queue")}`,
    );
  const lengthFromFlag = (options.hands ?? options.tournaments) !== undefined;
  return { shard, precision, lengthFromFlag, startedAt: new Date().toISOString() };
}

function parseShard(text: string): Shard {
  const [index, count] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  const form = "I/N, such as 2/8, with I from 1 to N and N at most 100,000";
  return SHARD.safeParse({ index, count }).data ?? refuse("shard", `must be ${form}, not ${JSON.stringify(text)}`);
}

const RESULTS = "results";

/** A name as part of a path cannot lead out of the folder, or be one that a file system refuses. */
function folderFor(name: string, hash: string, shard: Shard | null): string {
  const stem = name.replace(/^[.-]|[^\p{L}\p{N}\p{M} _.-]/gu, "_").slice(0, 64);
  return join(RESULTS, `${stem}-${hash.slice(0, 8)}${shard ? `-shard-${shard.index}-of-${shard.count}` : ""}`);
}

/** Whoever claims a folder says what is wrong with it. */
function manifestIn(folder: string): Manifest | null {
  return unlessDamaged(() => readManifest(folder));
}

function holds(manifest: Manifest | null, job: Job): boolean {
  return manifest !== null && changesFrom(manifest, job).length === 0;
}

/** What a bot opens by itself is known only from an earlier run. If such a file has changed since, so does the name. */
function defaultFolder(job: Job, shard: Shard | null, known = job, tried: readonly string[] = []): string {
  const folder = folderFor(job.name, hashOf(known), shard);
  const manifest = manifestIn(folder);
  if (manifest === null || tried.includes(folder) || holds(manifest, job)) return folder;
  return defaultFolder(job, shard, withFoundOf(job, manifest), [...tried, folder]);
}

/** The default folders of this name that hold a run, the one that was written to last first. */
function defaultFolders(name: string, shard: Shard | null): string[] {
  const writtenAt = (folder: string): number => statOf(join(folder, MANIFEST))?.mtimeMs ?? -1;
  const hashes = new Set(namesIn(RESULTS).flatMap((entry) => entry.match(/(?<=-)[0-9a-f]{8}\b/g) ?? []));
  const folders = Array.from(hashes, (hash) => folderFor(name, hash, shard)).filter((each) => writtenAt(each) >= 0);
  return folders.toSorted((a, b) => writtenAt(b) - writtenAt(a));
}
