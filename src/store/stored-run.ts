import { basename, dirname, join } from "node:path";
import { InputError, option } from "../base/errors.js";
import { statOf } from "../files/paths.js";
import { withPartsOnly } from "../hosts/packed.js";
import type { Job } from "../pool/job.js";
import type { PlayOptions } from "../pool/play-options.js";
import type { BotLog } from "../standings/bot-log.js";
import { countRounds, type RunState } from "../standings/run-state.js";
import type { Summary } from "../standings/summary.js";
import { LATEST, readCheckpoint } from "./checkpoint.js";
import { botLogOf, jobOfManifest, type Manifest, MANIFEST, readManifest } from "./manifest.js";
import { RunRecord } from "./record.js";
import { DamagedError, unlessDamaged } from "./stored-json.js";
import { readSummary, SUMMARY } from "./summary.js";

/** A results folder, read back. */
export interface StoredRun {
  readonly folder: string;
  readonly manifest: Manifest;
  /** With the stored bots. One that passed its trial gets its parts and nothing else of the project. */
  readonly job: Job;
  /** `null` if no checkpoint is whole, or the only one that is has fewer rounds than the summary. */
  readonly state: RunState | null;
  /** The state's, or else what the manifest has of it. */
  readonly botLog: BotLog;
  /** What is wrong with each checkpoint that was passed over. */
  readonly damage: readonly string[];
  /** `null` if the run was killed before it wrote one. */
  readonly summary: Summary | null;
}

/** `path` is as for {@link runFolderAt}. A stored run is played again with its own seed alone, so another is refused. */
export function readRun(path: string, seed?: PlayOptions["seed"]): StoredRun {
  const folder = runFolderAt(path);
  if (!statOf(path)) throw new InputError(`there is no folder at ${path}`);
  if (folder === null) throw new InputError(`${path} is a file. Give a results folder, which razz run makes`);
  const manifest = readManifest(folder);
  if (manifest === null) throw new InputError(`${folder} is not a results folder: it has no ${MANIFEST}`);
  if (seed !== undefined && String(seed).normalize() !== manifest.config.seed) {
    const fix = `Leave out ${option("seed")}, or use the run's config`;
    throw new InputError(`${folder} was played with the seed ${manifest.config.seed}. ${fix}`);
  }
  const job = jobOfManifest(folder, manifest);
  const damage: string[] = [];
  const mend = `To write it again, run its config with ${option("out", folder)} and ${option("resume", true)}`;
  const summary = unlessDamaged(
    () => readSummary(folder),
    (problem) => {
      throw new DamagedError(`${problem}. ${mend}`);
    },
  );
  let state = readCheckpoint(folder, manifest.hash, job, (problem) => damage.push(problem));
  if (state && summary && countRounds(state) < summary.rounds) state = null;
  if (!state && summary && damage.length === 0) damage.push(`${join(folder, LATEST)} is missing`);
  const botLog = state?.botLog ?? botLogOf(manifest, job);
  const bots = new Map(job.entries.map(({ bot }) => [bot, withPartsOnly(bot)]));
  const entries = job.entries.map((entry, index) =>
    botLog.selfContained.includes(index) ? { ...entry, bot: bots.get(entry.bot)! } : entry,
  );
  return { folder, manifest, job: { ...job, entries }, state, botLog, damage, summary };
}

/** The actions that a run keeps, which may be none. Opening them reads them all once, to find any damage. */
export function recordOf({ folder, job, manifest, state }: StoredRun): RunRecord {
  return new RunRecord(folder, job, manifest.hash, state?.recordBytes ?? 0);
}

/** The results folder that a path means, which may also be that of its summary or manifest; otherwise `null`. */
export function runFolderAt(path: string): string | null {
  const found = statOf(path);
  return found?.isDirectory() ? path : found && [SUMMARY, MANIFEST].includes(basename(path)) ? dirname(path) : null;
}
