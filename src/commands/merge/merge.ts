import { setImmediate } from "node:timers/promises";
import { mode } from "d3-array";
import { InputError, option } from "../../base/errors.js";
import { changesBetween } from "../../hosts/parts.js";
import type { RunResult } from "../../play/play-run.js";
import { finishedResultIn } from "../../play/starting-point.js";
import { hasFreshCards, type Job, roundsOf, withBots } from "../../pool/job.js";
import type { PlayOptions } from "../../pool/play-options.js";
import { addBotLog } from "../../standings/bot-log.js";
import { handsPlayed, makeRunState, nextRound } from "../../standings/run-state.js";
import { summarize } from "../../standings/summarize.js";
import type { Summary } from "../../standings/summary.js";
import { addTotals } from "../../stats/totals.js";
import { type Identity, identityOf, methodsOf } from "../../store/identity.js";
import { describeJob } from "../../store/manifest.js";
import type { RunRecord } from "../../store/record.js";
import { ResultsFolder } from "../../store/results-folder.js";
import { checksumOf } from "../../store/stored-json.js";
import { readRun, recordOf, type StoredRun } from "../../store/stored-run.js";

/** Where {@link merge} writes. Its `onProgress` hears of the shards that have been read, and then of the ranking. */
export interface MergeOptions extends Pick<PlayOptions, "onProgress"> {
  /** The folder to write the whole run to. Without it, nothing is written. */
  readonly out?: string | undefined;
  /** Overwrites whatever that folder holds. */
  readonly force?: boolean | undefined;
}

/** Joins the results folders of all of a run's shards into the run that one machine would have made. */
export async function merge(folders: readonly string[], options: MergeOptions = {}): Promise<Summary> {
  return (await mergeShards(folders, options)).summary;
}

/** @internal */
export async function mergeShards(folders: readonly string[], options: MergeOptions): Promise<RunResult> {
  const { out = null, force, onProgress } = options;
  if (folders.length === 0) throw new InputError("there is nothing to merge. Name the results folder of each shard");
  const runs: StoredRun[] = [];
  let hands = 0;
  for (const folder of folders) {
    const run = readRun(folder);
    runs.push(run);
    hands += run.state ? handsPlayed(run.state) : 0;
    onProgress?.({ hands, share: runs.length / folders.length, workers: 1 });
    // Progress is drawn by a timer.
    await setImmediate();
  }
  const shards = wholeSet(runs);
  const job = shards.map((shard) => shard.job).reduce(withFilesOf);
  const state = makeRunState(job, 0);
  for (const part of shards.map((shard) => shard.state!)) {
    addTotals(state.totals, part.totals);
    addBotLog(state.botLog, job, part.botLog);
    state.short ??= part.short;
    if (state.passed.length === 0) state.passed = part.passed;
    state.seconds += part.seconds;
  }
  const summary = summarize(job, state, onProgress);

  const folder = out === null ? null : await ResultsFolder.claim(out);
  if (!folder) return { job, state, summary, shard: null, folder, stop: null };
  try {
    const { lengthFromFlag, startedAt, workers } = shards[0]!.manifest;
    const request = { shard: null, precision: null, lengthFromFlag, startedAt };
    const finished = force ? null : finishedResultIn(folder, job, request);
    if (finished && finished.digest !== summary.digest) {
      const fix = `Choose another ${option("out")}, or overwrite it with ${option("force", true)}`;
      throw new InputError(`${out} holds a different result of this experiment. ${fix}`);
    }
    const records = shards.map(recordOf);
    const damage = records.flatMap((record) => record.damage);
    if (damage.length > 0) throw new InputError([...damage, `Play that shard again with ${option("force", true)}`]);
    const fillRecord = (record: RunRecord): void =>
      shards.forEach(({ state }, shard) => record.copyFrom(records[shard]!, state!.from, nextRound(state!)));
    // As over a finished result, nothing is replaced until the whole record is there: the folder may be a shard's.
    folder.begin({ job, state, request, workers: () => workers, finished: summary, fillRecord });
    return { job, state, summary, shard: null, folder: await folder.end(job, summary, true), stop: null };
  } finally {
    folder.release();
  }
}

/** One shard's bots may have opened files that another's never needed. */
function withFilesOf(job: Job, other: Job): Job {
  return withBots(job, (bot, entry) => {
    const { found, unstored, surroundings } = other.entries[entry]?.bot ?? bot;
    return {
      ...bot,
      found: { ...found, ...bot.found },
      unstored: { ...unstored, ...bot.unstored },
      surroundings: { ...surroundings, ...bot.surroundings },
    };
  });
}

/** The shards in order, if they are all of one run, each once, and all finished. */
function wholeSet(runs: readonly StoredRun[]): StoredRun[] {
  // A file that only some shards have opened is taken to be the same in the rest.
  const all = runs.map(({ job }) => job).reduce(withFilesOf);
  const identities = runs.map(({ job, manifest }): Identity => ({
    ...identityOf(describeJob(withFilesOf(job, all))),
    ...methodsOf(manifest),
    "the length": `${job.length}`,
    "the version of the adjusted estimator": `${manifest.versions.luck ?? "none"}`,
    "the number of shards": `${manifest.shard?.count ?? 1}`,
  }));
  // The stranger is whichever differs from most of the others, even if it was named first.
  const keys = identities.map(checksumOf);
  const model = mode(keys, (key) => keys.indexOf(key));
  const count = runs[model]!.manifest.shard?.count ?? 1;

  const resume = option("resume", true);
  const problems: string[] = [];
  const shards = Array<StoredRun | undefined>(count).fill(undefined);
  for (const [at, run] of runs.entries()) {
    const { folder, manifest, job, state, damage } = run;
    const index = manifest.shard?.index ?? 1;
    const [shard, twin] = [`shard ${index}/${count}`, shards[index - 1]];
    const changes = changesBetween(identities[model]!, identities[at]!).join("; ");
    const [from, to] = roundsOf(job, manifest.shard);
    if (changes) problems.push(`${folder} is from another experiment than ${runs[model]!.folder}: ${changes}`);
    else if (twin) problems.push(`${shard} is given twice: in ${twin.folder} and in ${folder}`);
    else if (state?.from !== from || nextRound(state) !== to || state.unasked.length > 0) {
      const fix = damage.length > 0 ? "damaged. Mend" : "unfinished. Finish";
      problems.push(...damage, `${shard} in ${folder} is ${fix} it with ${resume}`);
    }
    if (!changes) shards[index - 1] ??= run;
  }
  const found = shards.filter((shard) => shard !== undefined);
  const fresh = [...new Set(found.flatMap(({ state }) => state?.botLog.fresh ?? []))];
  for (const { folder, job, state } of found) {
    const isStale = (table: number, entry: number): boolean =>
      hasFreshCards(job, [entry], table) && !hasFreshCards(job, state!.botLog.fresh, table);
    const entry = state ? fresh.find((each) => job.tables.some((_, table) => isStale(table, each))) : undefined;
    if (entry === undefined) continue;
    problems.push(
      `bot "${job.entries[entry]!.name}" does not repeat itself, which ${folder} did not find out, so it dealt that bot the same cards again. ` +
        `Add "repeatable: false" to its entry, and play that shard with ${resume}`,
    );
  }
  const missing = shards.flatMap((shard, at) => (shard ? [] : `shard ${at + 1}/${count} is missing`));
  problems.push(...missing.slice(0, 20));
  if (missing.length > 20) problems.push(`and so are ${missing.length - 20} more`);
  if (problems.length > 0) throw new InputError(problems);
  return found;
}
