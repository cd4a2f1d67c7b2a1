// Where hands are played again from: a config with today's bots, or a results folder with its stored ones.
import { InputError, option } from "../base/errors.js";
import { parseCount } from "../base/quantities.js";
import type { Config, Overrides } from "../experiment/config.js";
import type { Experiment } from "../experiment/experiment.js";
import { kindOf } from "../match/kind.js";
import { rotationsOf } from "../match/terms.js";
import { type Job, jobOf, roundsOf } from "../pool/job.js";
import { type PlayOptions, warn } from "../pool/play-options.js";
import { nextRound } from "../standings/run-state.js";
import { readRun, refuseOtherSeed, runFolderAt, type StoredRun } from "../store/stored-run.js";

export interface HandSource {
  readonly job: Job;
  /** `null` for a config. */
  readonly run: StoredRun | null;
}

/** Hands at one table, or in a freezeout tournaments, counted from 1. It is empty if `last` is below `first`. */
export interface Span {
  readonly first: number;
  readonly last: number;
}

/** `length` applies to a config alone. */
export async function openSource(
  source: string | Config,
  options: PlayOptions,
  length: Pick<Overrides, "hands" | "tournaments"> = {},
): Promise<HandSource> {
  const folder = typeof source === "string" ? runFolderAt(source) : null;
  if (folder !== null) {
    const run = readRun(folder);
    refuseOtherSeed(run, options.seed);
    return { job: run.job, run };
  }
  return { job: await jobOf(await readExperiment(source, options, length)), run: null };
}

/** Loads a config, and warns if its cards are new. */
export async function readExperiment(
  config: string | Config,
  options: PlayOptions,
  length: Overrides = {},
): Promise<Experiment> {
  const { loadExperiment } = await import("../experiment/load.js");
  const experiment = loadExperiment(config, { ...length, seed: options.seed });
  if (!experiment.seedGiven) {
    warn(
      options,
      `The config has no seed, so these are new cards, from ${option("seed", experiment.terms.seed)}. For the hands of a run, give its results folder.`,
    );
  }
  return experiment;
}

/** How much of a span one round is. */
export function spanOfRound({ terms }: Job): number {
  return kindOf(terms).dealsPerRound(terms) * kindOf(terms).lengthOfDeal(terms);
}

/** All that an experiment of this length plays at each table. */
export function plannedSpan({ terms, length }: Pick<Job, "terms" | "length">): Span {
  const step = kindOf(terms).lengthOfDeal(terms);
  return { first: 1, last: Math.ceil(length / step) * step };
}

/** What a run's results count at each table: less than was planned, if it is a shard or is unfinished. */
export function playedSpan({ job, state, summary, manifest }: StoredRun): Span {
  const [from] = roundsOf(job, manifest.shard);
  const to = state ? nextRound(state) : from + (summary?.rounds ?? 0);
  const size = spanOfRound(job);
  const unplayed = state?.short ? size - state.short.deals * rotationsOf(job.terms) : 0;
  return { first: from * size + 1, last: Math.min(to * size - unplayed, plannedSpan(job).last) };
}

/** The value of a flag that counts from 1 to `last`. `what` is the plural of what it counts. */
export function numberUpTo(value: string | number, flag: string, last: number, what: string): number {
  const number = parseCount(value, flag);
  if (number > last) throw new InputError(`${flag} ${number} is out of range: ${what} go from 1 to ${last}`);
  return number;
}
