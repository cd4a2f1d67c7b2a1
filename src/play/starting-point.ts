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
import { confirmKept, copyKeptActions, type Reuse, stateWith } from "./reuse.js";
import { samplesFor } from "./samples.js";

export interface StartingPoint extends Omit<Beginning, "workers" | "soFar"> {
  /** Set if the state holds tables that it has only just taken over. */
  readonly reuse?: Reuse;
}

export function startingPointOf(folder: ResultsFolder | null, run: PreparedRun, options: RunOptions): StartingPoint {
  const { job, request, reuse } = run;
  if (folder && options.resume) return resumed(folder, run, options);
  const finished = folder && !options.force ? finishedResultIn(folder, job, request) : null;
  return { ...fromFirstRound(job, request, reuse), finished };
}

/** Has the loaded bots show that they are those that played the starting point's hands. It returns what is reused. */
export async function confirmStart(
  dispatcher: Dispatcher,
  { state, reuse }: StartingPoint,
): Promise<ReusedTables | null> {
  if (reuse) return confirmKept(dispatcher, state, reuse);
  // A hash cannot see the environment or a server, but a bot's play can. A slow bot is not paid for that.
  const { job, botLog } = dispatcher;
  const isAsked = (entry: number): boolean =>
    !botLog.unrepeatable.includes(entry) && !isSlowBot(job, botLog.meter, entry);
  const changed = await changedEntries(dispatcher, samplesFor(job, state.passed, isAsked));
  if (changed.length === 0) return null;
  throw new InputError([
    "the run cannot be resumed, because stored matches no longer come out as they did:",
    ...changed.map(
      (entry) =>
        `  bot "${job.entries[entry]!.name}" plays differently. Has its environment changed, or a file that is not stored?`,
    ),
    `Undo that, or start again with ${option("force", true)} in place of ${option("resume", true)}`,
  ]);
}

function fromFirstRound(job: Job, request: Request, reuse: Reuse | null): StartingPoint {
  const start = { job, request, isResumed: false, finished: null };
  if (!reuse) return { ...start, state: makeRunState(job, roundsOf(job, request.shard)[0]) };
  const state = stateWith(reuse);
  return { ...start, state, reuse, fillRecord: (record) => copyKeptActions(reuse, state, record) };
}

/** The finished result of this very run, or `null` if the folder has no run. It refuses what could not be had again. */
export function finishedResultIn(folder: ResultsFolder, job: Job, request: Request): Summary | null {
  const earlier = folder.earlierRunOf(
    job,
    request,
    "holds another experiment",
    `Choose another ${option("out")}, or overwrite it with ${option("force", true)}`,
  );
  if (earlier === null) return null;
  const refuse = (problem: string): never => {
    throw new InputError([
      problem,
      `Write it again with ${option("resume", true)}, or start again with ${option("force", true)}`,
    ]);
  };
  const finished = unlessDamaged(() => readSummary(folder.path), refuse);
  if (!isFinished(job, earlier, finished)) {
    throw new InputError(
      `${folder.path} holds an unfinished run. Go on with it with ${option("resume", true)}, or start again with ${option("force", true)}`,
    );
  }
  const { length } = earlier.config;
  if (request.precision === null ? !sameLength(job, length, job.length) : request.precision !== earlier.precision) {
    const extend = length < job.length ? `Extend it with ${option("resume", true)}, choose` : "Choose";
    throw new InputError(
      `${folder.path} holds this experiment at ${length} ${unitOf(job)}. ${extend} another ${option("out")}, or overwrite it with ${option("force", true)}`,
    );
  }
  if (earlier.unrepeatable.length > 0) {
    throw new InputError(
      `${folder.path} holds a finished result of this experiment, and bot "${earlier.unrepeatable[0]}" would not repeat it. ` +
        `Choose another ${option("out")} or ${option("seed")}, or overwrite it with ${option("force", true)}`,
    );
  }
  return finished;
}

/** Goes on from the folder's checkpoint. With none, it starts from the first round, with what the record has. */
function resumed(folder: ResultsFolder, run: PreparedRun, options: RunOptions): StartingPoint {
  const { path } = folder;
  const earlier = folder.earlierRunOf(
    run.job,
    run.request,
    "cannot be resumed, because the experiment has changed",
    `Undo that, or start a new run without ${option("resume", true)}`,
  );
  if (earlier === null) {
    warn(options, `${path} holds no run to resume, so it starts from the beginning.`);
    return fromFirstRound(run.job, run.request, run.reuse);
  }
  const onDamage = (problem: string): null => (
    warn(options, `${problem}. What it held will be worked out again.`),
    null
  );
  const summary = unlessDamaged(() => readSummary(path), onDamage);
  const finished = isFinished(run.job, earlier, summary) ? summary : null;
  const { job, request } = goingOn(folder, run, earlier, finished !== null);
  const start = { job, request, isResumed: true, finished: null };

  const state = readCheckpoint(path, earlier.hash, job, onDamage);
  if (state) return { ...start, state: fitted(folder, state, job) };

  if (job.reused && !finished) {
    if (run.reuse?.earlier.manifest.hash === job.reused.hash)
      return { ...fromFirstRound(job, request, run.reuse), isResumed: true };
    throw new InputError(
      `${path} has no checkpoint that holds the tables that it reuses. Give the same ${option("reuse")} again, with ${option("resume", true)}`,
    );
  }
  const [from, to] = roundsOf({ ...job, length: earlier.config.length }, request.shard);
  const empty = makeRunState(job, from, botLogOf(earlier, job));
  if (!finished) return { ...start, state: empty };
  const record = new RunRecord(path, job, earlier.hash, 0);
  const lack = record.lackIn(finished, from, to, empty.botLog.fresh);
  if (lack !== null) {
    throw new InputError([
      ...record.damage,
      `${path} has no checkpoint, and its ${lack}. Its summary still stands. To play it all again, use ${option("force", true)}`,
    ]);
  }
  if (!sameLength(job, earlier.config.length, job.length)) return { ...start, state: empty };
  return { ...start, state: empty, finished, fillRecord: (draft) => draft.copyFrom(record, from, to) };
}

/** The job and the request with which a run goes on: the stored ones, made longer if that is asked for. */
function goingOn(
  folder: ResultsFolder,
  { job: asked, request }: PreparedRun,
  earlier: Manifest,
  wasFinished: boolean,
): Pick<StartingPoint, "job" | "request"> {
  const stored = earlier.config.length;
  const keepsLength = earlier.lengthFromFlag && !wasFinished;
  const length = request.lengthFromFlag ? asked.length : keepsLength ? stored : Math.max(stored, asked.length);
  const job = { ...asStored(folder, withFoundOf(asked, earlier), earlier), length };
  if (request.shard && !sameLength(job, stored, length)) {
    throw new InputError(
      `${folder.path} is a shard of ${stored} ${unitOf(job)}, and cannot change its length. Merge the shards, and extend that run`,
    );
  }
  if (wasFinished && length < stored && !sameLength(job, stored, length)) throw cannotShorten(folder, job, stored);
  return {
    job,
    request: {
      ...request,
      precision: request.precision ?? (request.lengthFromFlag && length > stored ? null : earlier.precision),
      lengthFromFlag: request.lengthFromFlag || (earlier.lengthFromFlag && length === stored),
      startedAt: earlier.startedAt,
    },
  };
}

/** A checkpoint's state, ready to be played on to a job's length. */
function fitted(folder: ResultsFolder, state: RunState, job: Job): RunState {
  const { fullRounds, rounds, lastDeals } = scheduleOf(job.terms, job.length);
  const played = state.from + state.totals.rounds;
  const shortFits = state.short === null || played < fullRounds || (played < rounds && state.short.deals <= lastDeals);
  const held = Math.max(played, state.kept?.totals.rounds ?? 0);
  if (held > fullRounds || !shortFits) {
    const kind = kindOf(job.terms);
    const deals = held * kind.dealsPerRound(job.terms) + (state.short?.deals ?? 0);
    throw cannotShorten(folder, job, deals * kind.lengthOfDeal(job.terms));
  }
  if (played < fullRounds || state.short?.deals !== lastDeals) state.short = null;
  forgetBreakdownsFrom(state.botLog, nextRound(state));
  state.stoppedBy = null;
  for (const entry of makeBotLog(job).unrepeatable) noteUnrepeatable(state.botLog, entry);
  return state;
}

/** A run goes on with the streams and the built-in bots that it began with, whichever release resumes it. */
function asStored({ path }: ResultsFolder, job: Job, { config, bots }: Manifest): Job {
  const played = withBots(job, (bot, entry) => {
    const stored = bots[config.entries[entry]!.bot]!;
    const isSame = (): boolean => isDeepStrictEqual([bot.sources, hashesOf(bot.files)], [stored.sources, stored.files]);
    return stored.root !== null || isSame() ? bot : restoreBots(path, [stored])[0];
  });
  return { ...played, terms: { ...job.terms, streams: config.streams }, reused: config.reused };
}

function sameLength({ terms }: Job, a: number, b: number): boolean {
  return JSON.stringify(scheduleOf(terms, a)) === JSON.stringify(scheduleOf(terms, b));
}

function isFinished(job: Job, manifest: Manifest, summary: Summary | null): boolean {
  if (manifest.shard === null) return summary?.complete === true;
  const [from, to] = roundsOf({ ...job, length: manifest.config.length }, manifest.shard);
  return summary?.rounds === to - from;
}

function cannotShorten({ path }: ResultsFolder, job: Job, played: number): InputError {
  return new InputError(
    `${path} has already played ${played} ${unitOf(job)}, and a run cannot be shortened. Ask for at least that many`,
  );
}
