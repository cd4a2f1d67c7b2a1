// A run from start to end, in plain steps.
import { Interrupted, option, Outage } from "../base/errors.js";
import { isSandboxed } from "../hosts/packed.js";
import { playsPerMatch } from "../match/kind.js";
import { isFreezeout, rotationsOf } from "../match/terms.js";
import { FaultStop } from "../pool/errors.js";
import { hasFreshCards, isChecked, type Job, roundsOf, type Shard } from "../pool/job.js";
import { type PlayOptions, type Progress, type RunOptions, warn } from "../pool/play-options.js";
import { storable, tablesInPlay } from "../standings/bot-log.js";
import { countRounds, restartRunState, type RunState } from "../standings/run-state.js";
import type { Summary } from "../standings/summary.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/stopping.js";
import { ResultsFolder } from "../store/results-folder.js";
import { type Dispatcher, nothingLeft } from "./dispatcher.js";
import { hasPrecision, playOn } from "./play-rounds.js";
import type { PreparedRun } from "./prepare-run.js";
import { describeRestart, playChecked, type RepeatCheck } from "./repeat-check.js";
import { type StartingPoint, startingPointOf } from "./starting-point.js";
import type { OpenDispatcher } from "./with-workers.js";

/** How a run ended. */
export interface RunResult {
  readonly job: Job;
  readonly state: RunState;
  readonly summary: Summary;
  readonly shard: Shard | null;
  /** Where the results are, if they were written. */
  readonly folder: string | null;
  /** What cut it short, if anything did. */
  readonly stop: Interrupted | FaultStop | null;
}

interface PreparedOptions extends RunOptions {
  /** Set if its scores are not the result: they need no interval, and are not worth showing on the way. */
  readonly isGraded?: boolean;
}

const STANDINGS_MS = 1000;

export async function playRun(
  open: OpenDispatcher,
  prepared: PreparedRun,
  options: PreparedOptions,
): Promise<RunResult> {
  const folder = prepared.path === null ? null : await ResultsFolder.claim(prepared.path);
  try {
    // 1. Find where play starts: anew, from a checkpoint, or with an earlier run's tables.
    const start = startingPointOf(folder, prepared, options);
    const { state } = start;

    // 2. Load the bots, and meanwhile the statistics. Any hands that are carried over must be these very bots'.
    const dispatcher = await open(start.job, state.botLog);
    const [{ summarize, standingsSoFar }] = await Promise.all([import("../standings/summarize.js"), dispatcher.load()]);
    const reused = (await start.confirm?.(dispatcher)) ?? null;

    let progress: Progress | undefined;
    const summaryOf = (job: Job): Summary =>
      summarize(job, state, (ranking) => options.onProgress?.({ ...ranking, ...progress }));

    // 3. Make the folder this run's.
    const soFar = countRounds(state) > 0 ? summaryOf(dispatcher.job) : null;
    folder?.begin({ ...start, job: dispatcher.job, soFar, workers: () => dispatcher.pool.workers });
    for (const problem of folder?.record.damage ?? [])
      warn(options, `${problem}. The hands that it held there cannot be shown again.`);
    options.onStart?.({ name: start.job.name, seed: start.job.terms.seed, folder: prepared.path, reused });
    const advice = start.isResumed ? null : adviceOnMatches(dispatcher, options.isGraded ? 0 : FEWEST_TELLING_ROUNDS);
    if (advice !== null) warn(options, advice);

    // 4. Play.
    let dueAt = !options.isGraded && options.onProgress ? performance.now() + STANDINGS_MS : Infinity;
    const onProgress = (latest: Progress): void => {
      const isDue = performance.now() >= dueAt;
      progress = { ...progress, ...latest, ...(isDue && { standings: standingsSoFar(dispatcher.job, state) }) };
      if (isDue) dueAt = performance.now() + STANDINGS_MS;
      options.onProgress?.(progress);
    };
    const stop = await playAndCheck(dispatcher, start, folder, { ...options, onProgress });

    // 5. Write how that ended.
    const job = stop ? dispatcher.job : await settleLength(dispatcher, start, options);
    const summary = summaryOf(job);
    const path = (await folder?.end(job, summary, stop === null)) ?? null;
    return { job, state, summary, shard: start.request.shard, folder: path, stop };
  } catch (error) {
    const fix = `No bot is blamed, and what was written before is whole. Mend that, and go on with ${option("resume", true)}`;
    throw error instanceof Outage && folder ? new Outage([error.message, fix]) : error;
  } finally {
    await folder?.saving;
    folder?.release();
  }
}

/** Plays the rounds that are left, under the repeat check. It returns what cut that short, if anything. */
async function playAndCheck(
  dispatcher: Dispatcher,
  { state, request }: StartingPoint,
  folder: ResultsFolder | null,
  options: PlayOptions,
): Promise<RunResult["stop"]> {
  const { job, botLog } = dispatcher;
  const [, to] = roundsOf(job, request.shard);
  let latest: RepeatCheck | undefined;
  const keepSamples = (): void => {
    if (!latest) return;
    state.passed = latest.passed;
    state.unasked = latest.unasked();
  };
  const advised = new Set<number>();
  const onProgress = (progress: Progress): void => {
    options.onProgress?.(progress);
    for (const entry of botLog.fresh.filter((each) => !advised.has(each) && isHeldBack(dispatcher, each))) {
      advised.add(entry);
      const cause = `Bot "${job.entries[entry]!.name}" does not repeat itself, so it plays one match at a time.`;
      warn(options, `${cause} If its matches share no variable, set "concurrency" in its entry to play many at once.`);
    }
    folder?.checkpointIfDue(dispatcher.job, keepSamples);
  };
  const play = (check: RepeatCheck): Promise<void> => {
    latest = Object.assign(check, { passed: [...state.passed], earlier: state.unasked });
    return playOn(dispatcher, state, { to, precision: request.precision, check, record: folder?.record, onProgress });
  };
  const restart = (entries: readonly number[]): void => {
    warn(options, describeRestart(dispatcher, entries));
    const before = botLog.fresh.filter((entry) => !entries.includes(entry));
    const isDealtAnew = (table: number): boolean =>
      hasFreshCards(job, entries, table) && !hasFreshCards(job, before, table);
    if (![...job.tables.keys()].some(isDealtAnew)) return;
    restartRunState(job, state, isDealtAnew);
    folder?.restart(dispatcher.job);
  };
  try {
    const onFailedTrial = (_: number, advice: string): void => warn(options, advice);
    await playChecked(dispatcher, play, restart, { onFailedTrial }).finally(keepSamples);
    state.kept = null;
    state.unasked = [];
    if (tablesInPlay(botLog, job).length === 0) throw nothingLeft(job, botLog);
    return null;
  } catch (error) {
    if (error instanceof FaultStop) state.stoppedBy = storable(error.report);
    if (error instanceof FaultStop || error instanceof Interrupted) return error;
    throw error;
  }
}

const NOTICEABLE_WAIT_MS = 5000;

/** Whether play has spent long waiting for an entry with fresh cards, which `concurrency` would let it overlap. */
function isHeldBack({ job, botLog }: Dispatcher, entry: number): boolean {
  const { bot, concurrency } = job.entries[entry]!;
  return concurrency === null && !isSandboxed(bot) && botLog.meter.waitedMs[entry]! > NOTICEABLE_WAIT_MS;
}

/** A run that stopped at its precision is from then on a run of the length that it had reached. */
async function settleLength(dispatcher: Dispatcher, start: StartingPoint, options: RunOptions): Promise<Job> {
  const { job } = dispatcher;
  const { precision } = start.request;
  if (precision === null) return job;
  const length = start.state.totals.rounds * playsPerMatch(job.terms, job.terms.dealsPerMatch);
  if (await hasPrecision(dispatcher, start.state, precision)) return { ...job, length };
  const fix = `Extend it with ${option("resume", true)}, ${option("precision")} and more ${option("hands")}.`;
  warn(options, `The run reached its ceiling before it was sure of a precision of ±${precision}. ${fix}`);
  return job;
}

/** What to say before play if matches are too few for an interval, or for a bot's `concurrency`. A bot may be slow. */
function adviceOnMatches({ job, schedule, botLog }: Dispatcher, fewestRounds: number): string | null {
  const { terms, entries } = job;
  const { rounds } = schedule;
  const mayBeSlow = entries.some((_, entry) => botLog.fresh.includes(entry) || isChecked(job, [], entry));
  const inFlight = Math.max(...entries.map(({ concurrency }) => concurrency ?? 0));
  const forCalls = Math.ceil(inFlight / job.tables.length);
  const wanted = Math.max(fewestRounds, forCalls);
  if (!mayBeSlow || isFreezeout(terms) || rounds >= wanted) return null;
  const needs = [`This run has ${rounds} round${rounds === 1 ? "" : "s"}`];
  if (rounds < fewestRounds) needs.push(`an interval needs ${fewestRounds}`);
  if (rounds < forCalls) needs.push(`${inFlight} calls in flight need ${forCalls}`);
  const deals = Math.floor(Math.ceil(job.length / rotationsOf(terms)) / wanted);
  const more = deals > 0 ? "" : `, and play at least ${wanted * rotationsOf(terms)} hands`;
  return `${needs.join(", and ")}. Set "dealsPerMatch: ${Math.max(1, deals)}"${more}.`;
}
