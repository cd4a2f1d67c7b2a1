// A run from its config to its folder: prepare, claim, play with the repeat check, and write how it ended.
import { InputError, Outage } from "../base/errors.js";
import { option } from "../base/options.js";
import type { Config } from "../experiment/config.js";
import type { Experiment } from "../experiment/experiment.js";
import { keyIn } from "../hosts/credentials.js";
import { startBundler } from "../hosts/esbuild.js";
import { playsPerMatch } from "../match/kind.js";
import { isFreezeout, rotationsOf } from "../match/terms.js";
import { FaultStop, Interrupted } from "../pool/errors.js";
import { storable, tablesInPlay } from "../standings/bot-log.js";
import { type Dispatcher, nothingLeft } from "./dispatcher.js";
import { hasFreshCards, isChecked, type Job, jobOf } from "../pool/job.js";
import { type PlayOptions, warn } from "../pool/play-options.js";
import { isSlowBot } from "../standings/meter.js";
import type { OpenDispatcher } from "./with-workers.js";
import { readManifest, type Request } from "../store/manifest.js";
import { defaultFolder, earlierFolders, holds } from "../store/naming.js";
import type { RunRecord } from "../store/record.js";
import { ResultsFolder, type RunResult } from "../store/results-folder.js";
import { planReuse, readEarlierRun, refuseSameFolder, type Reuse, stateWith } from "../store/reuse.js";
import { handsPlayed, nextRound, restartRunState, type RunState } from "../standings/run-state.js";
import { parseShard, roundsOfShard } from "../store/shard.js";
import { startAnew, startFromCheckpoint, type StartingState, startWithoutLoss } from "../store/starting-state.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/precision.js";
import { hasPrecision, playOn } from "./play-rounds.js";
import { changedEntries, describeRestart, playChecked, type RepeatCheck } from "./repeat-check.js";
import type { RunOptions } from "./run-options.js";
import { confirmKept } from "./take-over.js";

/** Claims the results folder, plays what is left to play, and writes how that ended. */
export async function playRun(open: OpenDispatcher, config: string | Config, options: RunOptions): Promise<RunResult> {
  return playPrepared(open, await prepareRun(config, options), options);
}

interface PreparedOptions extends RunOptions {
  /** The rounds that its interval needs, if that is not as in any run. */
  readonly fewestRounds?: number;
}

/** The same, for a run that is prepared. */
export async function playPrepared(
  open: OpenDispatcher,
  { job, request, path, reuse }: PreparedRun,
  options: PreparedOptions,
): Promise<RunResult> {
  const folder = path === null ? null : await ResultsFolder.claim(path);
  try {
    const start =
      !folder || options.force
        ? startAnew(job, request)
        : options.resume
          ? startFromCheckpoint(folder, job, request, (text) => warn(options, text))
          : startWithoutLoss(folder, job, request);
    // A run that is resumed has what it took over in its checkpoint, unless it was killed before the first.
    const hasNothing = start.job.reused !== undefined && !start.state.kept && nextRound(start.state) === 0;
    if (!reuse || (start.isResumed && !hasNothing)) return await playFrom(open, start, folder, options, null);
    const state = stateWith(reuse);
    return await playFrom(open, { ...start, job, state, isResumed: false }, folder, options, reuse);
  } catch (error) {
    if (!(error instanceof Outage) || !folder) throw error;
    throw new Outage([
      error.message,
      `No bot is blamed, and what was written before is whole. Mend that, and go on with ${option("resume", true)}`,
    ]);
  } finally {
    folder?.release();
  }
}

async function playFrom(
  open: OpenDispatcher,
  start: StartingState,
  folder: ResultsFolder | null,
  options: PreparedOptions,
  reuse: Reuse | null,
): Promise<RunResult> {
  const { state, request, finished } = start;
  const dispatcher = await open(start.job, state.botLog);
  // The statistics take a while to load, and so do the bots.
  const [{ summarize }] = await Promise.all([import("../standings/summarize.js"), dispatcher.load()]);
  if (start.isResumed) await refuseChangedBots(dispatcher, state, folder!.path);
  const reused = reuse && (await confirmKept(dispatcher, state, reuse));
  const workers = (): number => dispatcher.pool.workers;
  if (!finished && !start.isResumed) folder?.removeRecord();
  const soFar =
    start.isResumed && (nextRound(state) > state.from || state.kept) ? summarize(dispatcher.job, state) : null;
  const record = finished
    ? folder!.draftRecord(start.job)
    : folder?.begin(dispatcher.job, state, request, workers, soFar);
  if (reuse && record) {
    const tables = state.kept!.tables.map((table) => [table, reuse.tables.get(table)!] as const);
    record.copyFrom(reuse.earlier.record, 0, nextRound(reuse.earlier.state), tables);
    if (!finished) folder!.restart(dispatcher.job, state);
  }
  for (const problem of record?.damage ?? [])
    warn(options, `${problem}. The hands that it held there cannot be shown again.`);
  options.onStart?.({ name: start.job.name, seed: start.job.terms.seed, folder: folder?.path ?? null, reused });
  const advice = start.isResumed ? null : adviceOnMatches(dispatcher, options.fewestRounds);
  if (advice !== null) warn(options, advice);

  const stop = await playAndCheck(dispatcher, start, options, finished ? null : folder, record);
  const job = stop ? dispatcher.job : await settleLength(dispatcher, start, options);
  const summary = summarize(job, state);
  const result = { job, state, summary, shard: request.shard, folder: folder?.path ?? null, stop };
  if (!finished) {
    folder?.end(job, state, summary, stop === null);
    return result;
  }
  if (stop) {
    folder!.removeDraft();
    return { ...result, folder: null };
  }

  // The folder holds a finished result of this run, which is as it was so far.
  const isSame = finished.digest === summary.digest;
  const target = isSame
    ? folder!
    : await ResultsFolder.claim(`${folder!.path.replace(/[\\/]+$/, "")}-${summary.digest.slice(0, 8)}`);
  try {
    target.adoptRecord(record!, state);
    target.begin(job, state, request, workers, summary);
    target.end(job, state, summary, true);
  } finally {
    if (!isSame) target.release();
  }
  if (isSame) return result;
  throw new InputError([
    `${folder!.path} holds a different result of this experiment (digest ${finished.digest}, and now ${summary.digest}), and is left as it was.`,
    `The new result is in ${target.path}. To overwrite a result, use ${option("force", true)}`,
    ...summary.warnings,
  ]);
}

/** A run that stopped at its precision is from then on a run of the length that it had reached. */
async function settleLength(
  dispatcher: Dispatcher,
  { state, request }: StartingState,
  options: RunOptions,
): Promise<Job> {
  const { job } = dispatcher;
  if (request.precision === null) return job;
  if (await hasPrecision(dispatcher, state, request.precision)) {
    return { ...job, length: state.totals.rounds * playsPerMatch(job.terms, job.terms.dealsPerMatch) };
  }
  warn(
    options,
    `The run reached its ceiling before it was sure of a precision of ±${request.precision}. Extend it with ${option("resume", true)}, ${option("precision")} and more ${option("hands")}.`,
  );
  return job;
}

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
  for (const entry of path === null ? [] : job.entries) {
    const holder = keyIn(entry);
    if (holder === undefined) continue;
    throw new InputError(
      `${entry.place}: bot "${entry.name}" seems to have a key or a password in ${holder}, which the results folder would ` +
        "store. Have the bot read it from an environment variable",
    );
  }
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

/** Plays the rounds that are left, and checkpoints them in `folder`. It returns what cut that short, if anything. */
async function playAndCheck(
  dispatcher: Dispatcher,
  { state, request }: StartingState,
  options: PlayOptions,
  folder: ResultsFolder | null,
  record: RunRecord | undefined,
): Promise<Interrupted | FaultStop | null> {
  const { job, botLog, schedule } = dispatcher;
  const [from, to] = roundsOfShard(request.shard, schedule.rounds);
  let latest: RepeatCheck | undefined;
  const keepQuestions = (): void => {
    if (!latest) return;
    state.passed = latest.passed;
    state.unasked = latest.unasked();
  };
  const onPlayed = (beyond: number): void => {
    const inRound = job.tables.length * Math.min(job.length, playsPerMatch(job.terms, job.terms.dealsPerMatch));
    const rounds = nextRound(state) - from + (isFreezeout(job.terms) ? 0 : beyond / inRound);
    const share = Math.min(1, rounds / Math.max(1, to - from));
    options.onProgress?.({ hands: handsPlayed(state) + beyond, share, workers: dispatcher.pool.workers });
    folder?.checkpointIfDue(dispatcher.job, state, keepQuestions);
  };
  const play = (check: RepeatCheck): Promise<void> => {
    check.passed = [...state.passed];
    (latest = check).earlier = state.unasked;
    onPlayed(0);
    return playOn(dispatcher, state, { to, precision: request.precision, check, record, onPlayed });
  };
  const restart = (entries: readonly number[]): void => {
    const before = botLog.fresh.filter((entry) => !entries.includes(entry));
    warn(options, describeRestart(dispatcher, entries));
    if (job.tables.every((_, table) => hasFreshCards(job, before, table) || !hasFreshCards(job, entries, table)))
      return;
    restartRunState(job, state, (table) => hasFreshCards(job, entries, table) && !hasFreshCards(job, before, table));
    folder?.restart(dispatcher.job, state);
  };
  try {
    await playChecked(dispatcher, play, restart, { onFailedTrial: (_, advice) => warn(options, advice) });
    keepQuestions();
    state.unasked = [];
    state.kept = null;
    if (tablesInPlay(botLog, job).length === 0) throw nothingLeft(job, botLog);
    return null;
  } catch (error) {
    keepQuestions();
    if (error instanceof FaultStop) state.stoppedBy = storable(error.report);
    if (error instanceof FaultStop || error instanceof Interrupted) return error;
    throw error;
  }
}

/** What to say before play if matches are too few for an interval, or for a bot's `concurrency`. A bot may be slow. */
function adviceOnMatches({ job, schedule, botLog }: Dispatcher, fewestRounds = FEWEST_TELLING_ROUNDS): string | null {
  const { terms, entries } = job;
  const mayBeSlow = entries.some((_, entry) => botLog.fresh.includes(entry) || isChecked(job, [], entry));
  const inFlight = Math.max(...entries.map(({ concurrency }) => concurrency ?? 0));
  const wanted = Math.max(fewestRounds, Math.ceil(inFlight / job.tables.length));
  if (!mayBeSlow || isFreezeout(terms) || schedule.rounds >= wanted) return null;
  const rotations = rotationsOf(terms);
  const deals = Math.floor(Math.ceil(job.length / rotations) / wanted);
  const needs = [
    ...(schedule.rounds < fewestRounds ? [`an interval needs ${fewestRounds}`] : []),
    ...(schedule.rounds * job.tables.length < inFlight
      ? [`${inFlight} calls in flight need ${Math.ceil(inFlight / job.tables.length)}`]
      : []),
  ];
  const fix =
    deals > 0
      ? `Set "dealsPerMatch: ${deals}"`
      : `Set "dealsPerMatch: 1", and play at least ${wanted * rotations} hands`;
  return `This run has ${schedule.rounds} round${schedule.rounds === 1 ? "" : "s"}, and ${needs.join(", and ")}. ${fix}.`;
}

/** Hashes cannot see an npm package, or a file that is not stored, but a bot's play can. A slow bot is not paid for that. */
async function refuseChangedBots(dispatcher: Dispatcher, state: RunState, folder: string): Promise<void> {
  const { job, botLog } = dispatcher;
  const questions = state.passed.filter(({ table, slot }) => {
    const entry = job.tables[table]![slot]!;
    return !botLog.unrepeatable.includes(entry) && !isSlowBot(job, botLog.meter, entry);
  });
  const changed = await changedEntries(dispatcher, questions);
  if (changed.length === 0) return;
  throw new InputError([
    `${folder} cannot be resumed, because stored matches no longer come out as they did:`,
    ...changed.map(
      (entry) =>
        `  bot "${job.entries[entry]!.name}" plays differently. Has a data file or a package that it uses changed?`,
    ),
    `Undo that, or start again with ${option("force", true)} in place of ${option("resume", true)}`,
  ]);
}
