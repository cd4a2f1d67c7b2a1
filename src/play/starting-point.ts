// Where a run starts, given what its folder holds and what it reuses. From there on, there is one way to play.
import { isDeepStrictEqual } from "node:util";
import { InputError, option } from "../base/errors.js";
import { hashesOf } from "../hosts/packed.js";
import { kindOf, scheduleOf } from "../match/kind.js";
import { type Job, roundsOf, unitOf, withBots } from "../pool/job.js";
import { type ReusedTables, type RunOptions, warn } from "../pool/play-options.js";
import { forgetBreakdownsFrom, isSlowBot, makeBotLog, noteUnrepeatable } from "../standings/bot-log.js";
import { makeRunState, nextRound, type RunState } from "../standings/run-state.js";
import type { Summary } from "../standings/summary.js";
import { readCheckpoint } from "../store/checkpoint.js";
import { withFoundOf } from "../store/identity.js";
import { botLogOf, type Manifest, type Request } from "../store/manifest.js";
import { RunRecord } from "../store/record.js";
import type { Beginning, ResultsFolder } from "../store/results-folder.js";
import { restoreBots } from "../store/stored-bots.js";
import { unlessDamaged } from "../store/stored-json.js";
import { readSummary } from "../store/summary.js";
import type { Dispatcher } from "./dispatcher.js";
import type { PreparedRun } from "./prepare-run.js";
import { changedEntries } from "./repeat-check.js";
import { samplesFor } from "./samples.js";

export interface StartingPoint extends Omit<Beginning, "workers" | "soFar"> {
  /** Has the loaded bots show that they are those that played the state's hands. It returns what is reused. */
  readonly confirm?: (dispatcher: Dispatcher) => Promise<ReusedTables | null>;
}

export function startingPointOf(folder: ResultsFolder | null, run: PreparedRun, options: RunOptions): StartingPoint {
  if (folder && options.resume) return resumed(folder, run, options);
  const finished = folder && !options.force ? finishedResultIn(folder, run.job, run.request) : null;
  return { ...fromFirstRound(run), finished };
}

function fromFirstRound({ job, request, reuse }: Omit<PreparedRun, "path">): StartingPoint {
  return { ...(reuse ?? { state: makeRunState(job, roundsOf(job, request.shard)[0]) }), job, request };
}

/** The finished result of this very run, or `null` if the folder has no run. It refuses what could not be had again. */
export function finishedResultIn(folder: ResultsFolder, job: Job, request: Request): Summary | null {
  const [resume, force, out] = [option("resume", true), option("force", true), option("out")];
  const [again, overwrite] = [`with ${resume}, or start again with ${force}`, `or overwrite it with ${force}`];
  const earlier = folder.earlierRunOf(job, request, "holds another experiment", `Choose another ${out}, ${overwrite}`);
  if (earlier === null) return null;
  const refuse = (problem: string): never => {
    throw new InputError([problem, `Write it again ${again}`]);
  };
  const holding = (what: string): InputError => new InputError(`${folder.path} holds ${what}`);
  const finished = unlessDamaged(() => readSummary(folder.path), refuse);
  if (!isFinished(job, earlier, finished)) throw holding(`an unfinished run. Go on with it ${again}`);
  const { length } = earlier.config;
  if (request.precision === null ? !hasLength(job, length) : request.precision !== earlier.precision) {
    const choose = length < job.length ? `Extend it with ${resume}, choose` : "Choose";
    throw holding(`this experiment at ${length} ${unitOf(job)}. ${choose} another ${out}, ${overwrite}`);
  }
  if (earlier.unrepeatable.length === 0) return finished;
  const result = `a finished result of this experiment, and bot "${earlier.unrepeatable[0]}" would not repeat it`;
  throw holding(`${result}. Choose another ${out} or ${option("seed")}, ${overwrite}`);
}

/** Goes on from the folder's checkpoint. With none, it starts from the first round, with what the record has. */
function resumed(folder: ResultsFolder, run: PreparedRun, options: RunOptions): StartingPoint {
  const { path } = folder;
  const refusal = "cannot be resumed, because the experiment has changed";
  const advice = `Undo that, or start a new run without ${option("resume", true)}`;
  const earlier = folder.earlierRunOf(run.job, run.request, refusal, advice);
  if (earlier === null) {
    warn(options, `${path} holds no run to resume, so it starts from the beginning.`);
    return fromFirstRound(run);
  }
  const onDamage = (problem: string): void => warn(options, `${problem}. What it held will be worked out again.`);
  const summary = unlessDamaged(() => readSummary(path), onDamage);
  const finished = isFinished(run.job, earlier, summary) ? summary : null;
  const start = { ...goingOn(path, run, earlier, finished !== null), isResumed: true };
  const { job, request } = start;

  const saved = readCheckpoint(path, earlier.hash, job, onDamage);
  if (saved) return { ...start, state: fitted(path, saved, job), confirm: (loaded) => confirmSame(loaded, saved) };
  if (job.reused && !finished) {
    if (run.reuse?.job.reused?.hash === job.reused.hash) return { ...run.reuse, ...start };
    const fix = `Give the same ${option("reuse")} again, with ${option("resume", true)}`;
    throw new InputError(`${path} has no checkpoint that holds the tables that it reuses. ${fix}`);
  }
  const [from, to] = roundsOf({ ...job, length: earlier.config.length }, request.shard);
  const state = makeRunState(job, from, botLogOf(earlier, job));
  if (!finished) return { ...start, state };
  const record = new RunRecord(path, job, earlier.hash, 0);
  const lack = record.lackIn(finished, from, to, state.botLog.fresh);
  if (lack !== null) {
    const fix = `Its summary still stands. To play it all again, use ${option("force", true)}`;
    throw new InputError([...record.damage, `${path} has no checkpoint, and its ${lack}. ${fix}`]);
  }
  if (!hasLength(job, earlier.config.length)) return { ...start, state };
  return { ...start, state, finished, fillRecord: (draft) => draft.copyFrom(record, from, to) };
}

/** A hash cannot see the environment or a server, but a bot's play can. A slow bot is not paid for that. */
async function confirmSame(dispatcher: Dispatcher, { passed }: RunState): Promise<null> {
  const { job, botLog } = dispatcher;
  const isAsked = (entry: number): boolean =>
    !botLog.unrepeatable.includes(entry) && !isSlowBot(job, botLog.meter, entry);
  const changed = await changedEntries(dispatcher, samplesFor(job, passed, isAsked));
  if (changed.length === 0) return null;
  const guess = "Has its environment changed, or a file that is not stored?";
  throw new InputError([
    "the run cannot be resumed, because stored matches no longer come out as they did:",
    ...changed.map((entry) => `  bot "${job.entries[entry]!.name}" plays differently. ${guess}`),
    `Undo that, or start again with ${option("force", true)} in place of ${option("resume", true)}`,
  ]);
}

/**
 * The job and the request with which a run goes on: the stored ones, made longer if that is asked for. It keeps the
 * streams and the built-in bots that it began with, whichever release resumes it.
 */
function goingOn(
  path: string,
  { job: asked, request }: PreparedRun,
  earlier: Manifest,
  wasFinished: boolean,
): Pick<StartingPoint, "job" | "request"> {
  const { length: before, entries, streams, reused } = earlier.config;
  const keepsLength = earlier.lengthFromFlag && !wasFinished;
  const length = request.lengthFromFlag ? asked.length : keepsLength ? before : Math.max(before, asked.length);
  const played = withBots(withFoundOf(asked, earlier), (bot, entry) => {
    const stored = earlier.bots[entries[entry]!.bot]!;
    const isSame = (): boolean => isDeepStrictEqual([bot.sources, hashesOf(bot.files)], [stored.sources, stored.files]);
    return stored.root !== null || isSame() ? bot : restoreBots(path, [stored])[0];
  });
  const job = { ...played, terms: { ...asked.terms, streams }, length, reused };
  if (request.shard && !hasLength(job, before)) {
    const fix = "Merge the shards, and extend that run";
    throw new InputError(`${path} is a shard of ${before} ${unitOf(job)}, and cannot change its length. ${fix}`);
  }
  if (wasFinished && length < before && !hasLength(job, before)) throw cannotShorten(path, job, before);
  const precision = request.precision ?? (request.lengthFromFlag && length > before ? null : earlier.precision);
  const lengthFromFlag = request.lengthFromFlag || (earlier.lengthFromFlag && length === before);
  return { job, request: { ...request, precision, lengthFromFlag, startedAt: earlier.startedAt } };
}

/** A checkpoint's state, ready to be played on to a job's length. */
function fitted(path: string, state: RunState, job: Job): RunState {
  const { fullRounds, rounds, lastDeals } = scheduleOf(job.terms, job.length);
  const played = state.from + state.totals.rounds;
  const shortFits = state.short === null || played < fullRounds || (played < rounds && state.short.deals <= lastDeals);
  const held = Math.max(played, state.kept?.totals.rounds ?? 0);
  if (held > fullRounds || !shortFits) {
    const kind = kindOf(job.terms);
    const deals = held * kind.dealsPerRound(job.terms) + (state.short?.deals ?? 0);
    throw cannotShorten(path, job, deals * kind.lengthOfDeal(job.terms));
  }
  if (played < fullRounds || state.short?.deals !== lastDeals) state.short = null;
  forgetBreakdownsFrom(state.botLog, nextRound(state));
  state.stoppedBy = null;
  for (const entry of makeBotLog(job).unrepeatable) noteUnrepeatable(state.botLog, entry);
  return state;
}

/** Whether a job has the deals that it would have at this length. */
function hasLength(job: Job, length: number): boolean {
  return isDeepStrictEqual(scheduleOf(job.terms, job.length), scheduleOf(job.terms, length));
}

function isFinished(job: Job, manifest: Manifest, summary: Summary | null): boolean {
  if (manifest.shard === null) return summary?.complete === true;
  const [from, to] = roundsOf({ ...job, length: manifest.config.length }, manifest.shard);
  return summary?.rounds === to - from;
}

function cannotShorten(path: string, job: Job, played: number): InputError {
  const rule = "a run cannot be shortened. Ask for at least that many";
  return new InputError(`${path} has already played ${played} ${unitOf(job)}, and ${rule}`);
}
