import { InputError, option } from "../../base/errors.js";
import { changesBetween } from "../../hosts/parts.js";
import type { RunResult } from "../../play/play-run.js";
import { finishedResultIn } from "../../play/starting-point.js";
import { hasFreshCards, type Job, roundsOf, withBots } from "../../pool/job.js";
import { addBotLog } from "../../standings/bot-log.js";
import { makeRunState, nextRound } from "../../standings/run-state.js";
import { summarize } from "../../standings/summarize.js";
import type { Summary } from "../../standings/summary.js";
import { addTotals } from "../../stats/totals.js";
import { type Identity, identityOf, methodsOf } from "../../store/identity.js";
import type { Described } from "../../store/manifest.js";
import type { RunRecord } from "../../store/record.js";
import { ResultsFolder } from "../../store/results-folder.js";
import { checksumOf } from "../../store/stored-json.js";
import { readRun, recordOf, type StoredRun } from "../../store/stored-run.js";

/** Where {@link merge} writes. */
export interface MergeOptions {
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
export async function mergeShards(folders: readonly string[], { out, force }: MergeOptions): Promise<RunResult> {
  const shards = wholeSet(folders.map((folder) => readRun(folder)));
  const job = shards.reduce((all, shard) => withFilesOf(all, shard.job), shards[0]!.job);
  const state = makeRunState(job, 0);
  for (const part of shards.map((shard) => shard.state!)) {
    addTotals(state.totals, part.totals);
    addBotLog(state.botLog, job, part.botLog);
    state.short ??= part.short;
    if (state.passed.length === 0) state.passed = part.passed;
    state.seconds += part.seconds;
  }
  const summary = summarize(job, state);

  if (out !== undefined) {
    const { lengthFromFlag, startedAt, workers } = shards[0]!.manifest;
    const request = { shard: null, precision: null, lengthFromFlag, startedAt };
    const folder = await ResultsFolder.claim(out);
    try {
      const finished = force ? null : finishedResultIn(folder, job, request);
      if (finished && finished.digest !== summary.digest) {
        throw new InputError(
          `${out} holds a different result of this experiment. Choose another ${option("out")}, or overwrite it with ${option("force", true)}`,
        );
      }
      const records = shards.map(recordOf);
      const damage = records.flatMap((record) => record.damage);
      if (damage.length > 0) throw new InputError([...damage, `Play that shard again with ${option("force", true)}`]);
      const fillRecord = (record: RunRecord): void =>
        shards.forEach(({ state }, shard) => record.copyFrom(records[shard]!, state!.from, nextRound(state!)));
      // As over a finished result, nothing is replaced until the whole record is there: the folder may be a shard's.
      folder.begin({
        job,
        state,
        request,
        workers: () => workers,
        isResumed: false,
        soFar: null,
        finished: summary,
        fillRecord,
      });
      await folder.end(job, summary, true);
    } finally {
      folder.release();
    }
  }
  return { job, state, summary, shard: null, folder: out ?? null, stop: null };
}

/** One shard's bots may have opened files that another's never needed. */
function withFilesOf(job: Job, other: Job): Job {
  return withBots(job, (bot, entry) => {
    const { found, unstored, surroundings } = other.entries[entry]!.bot;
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
  if (runs.length === 0) throw new InputError("there is nothing to merge. Name the results folder of each shard");
  // A file that only some shards have opened is taken to be the same in the rest.
  const found = new Map<string, Record<string, string>>();
  for (const { config, bots } of runs.map(({ manifest }) => manifest))
    for (const { name, bot } of config.entries) found.set(name, { ...bots[bot]!.found, ...found.get(name) });
  const withAllFound = ({ config, bots }: Described): Described => ({
    config,
    bots: bots.map((bot, index) => {
      const name = config.entries.find((entry) => entry.bot === index)?.name ?? "";
      return { ...bot, found: { ...found.get(name), ...bot.found } };
    }),
  });
  const identityOfShard = ({ manifest }: StoredRun): Identity => ({
    ...identityOf(withAllFound(manifest)),
    ...methodsOf(manifest),
    "the length": JSON.stringify(manifest.config.length),
    "the version of the adjusted estimator": String(manifest.versions.luck ?? "none"),
    "the number of shards": JSON.stringify(manifest.shard?.count ?? 1),
  });
  // The stranger is whichever differs from most of the others, even if it was named first.
  const keys = runs.map((run) => checksumOf(identityOfShard(run)));
  const votes = new Map<string, number>();
  for (const key of keys) votes.set(key, (votes.get(key) ?? 0) + 1);
  const model = runs[keys.indexOf([...votes].toSorted((a, b) => b[1] - a[1])[0]![0])]!;
  const count = model.manifest.shard?.count ?? 1;

  const problems: string[] = [];
  const byIndex = new Map<number, StoredRun>();
  for (const run of runs) {
    const { folder, manifest, job, state, damage } = run;
    const index = manifest.shard?.index ?? 1;
    const changes = changesBetween(identityOfShard(model), identityOfShard(run));
    const [from, to] = roundsOf(job, manifest.shard);
    if (changes.length > 0) {
      problems.push(`${folder} is from another experiment than ${model.folder}: ${changes.join("; ")}`);
    } else if (byIndex.has(index)) {
      problems.push(`shard ${index}/${count} is given twice: in ${byIndex.get(index)!.folder} and in ${folder}`);
    } else {
      byIndex.set(index, run);
      if (state?.from !== from || nextRound(state) !== to || state.unasked.length > 0)
        problems.push(
          ...damage,
          `shard ${index}/${count} in ${folder} is ${damage.length > 0 ? "damaged. Mend" : "unfinished. Finish"} it with ${option("resume", true)}`,
        );
    }
  }
  const fresh = [...new Set([...byIndex.values()].flatMap(({ state }) => state?.botLog.fresh ?? []))];
  for (const { folder, job, state } of byIndex.values()) {
    const isStale = (table: number, entry: number): boolean =>
      hasFreshCards(job, [entry], table) && !hasFreshCards(job, state!.botLog.fresh, table);
    const entry = state ? fresh.find((each) => job.tables.some((_, table) => isStale(table, each))) : undefined;
    if (entry === undefined) continue;
    problems.push(
      `bot "${job.entries[entry]!.name}" does not repeat itself, which ${folder} did not find out, so it dealt that bot the same cards again. ` +
        `Add "repeatable: false" to its entry, and play that shard with ${option("resume", true)}`,
    );
  }
  const missing = Array.from({ length: count }, (_, index) => index + 1).filter((index) => !byIndex.has(index));
  problems.push(...missing.slice(0, 20).map((index) => `shard ${index}/${count} is missing`));
  if (missing.length > 20) problems.push(`and so are ${missing.length - 20} more`);
  if (problems.length > 0) throw new InputError(problems);
  return [...byIndex].toSorted(([a], [b]) => a - b).map(([, run]) => run);
}
