// What a run starts from, given what its folder already holds.
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../base/errors.js";
import { option } from "../base/options.js";
import { hashesOf } from "../hosts/packed.js";
import { kindOf, scheduleOf } from "../match/kind.js";
import { forgetBreakdownsFrom, makeBotLog, noteUnrepeatable } from "../standings/bot-log.js";
import { type Job, unitOf } from "../pool/job.js";
import { withFoundOf } from "./identity.js";
import type { Manifest, Request } from "./manifest.js";
import type { ResultsFolder } from "./results-folder.js";
import { makeRunState, nextRound, type RunState } from "../standings/run-state.js";
import { roundsOfShard } from "./shard.js";
import { restoreBots } from "./stored-bots.js";
import type { Summary } from "../standings/summary.js";

export interface StartingState {
  readonly job: Job;
  readonly request: Request;
  readonly state: RunState;
  readonly isResumed: boolean;
  /** A finished result of this very run, which stays in the folder unless the new one comes out the same. */
  readonly finished: Summary | null;
}

export function startAnew(job: Job, request: Request): StartingState {
  const [from] = roundsOfShard(request.shard, scheduleOf(job.terms, job.length).rounds);
  return { job, request, state: makeRunState(job, from), isResumed: false, finished: null };
}

function sameLength({ terms }: Job, a: number, b: number): boolean {
  return JSON.stringify(scheduleOf(terms, a)) === JSON.stringify(scheduleOf(terms, b));
}

function isFinished(job: Job, manifest: Manifest, summary: Summary | null): boolean {
  if (manifest.shard === null) return summary?.complete === true;
  const [from, to] = roundsOfShard(manifest.shard, scheduleOf(job.terms, manifest.config.length).rounds);
  return summary?.rounds === to - from;
}

function cannotShorten({ path }: ResultsFolder, job: Job, played: number): InputError {
  return new InputError(
    `${path} has already played ${played} ${unitOf(job)}, and a run cannot be shortened. Ask for at least that many`,
  );
}

/** Starts from the beginning, unless that would overwrite something that cannot be had again. */
export function startWithoutLoss(folder: ResultsFolder, job: Job, request: Request): StartingState {
  const earlier = folder.earlierRunOf(
    job,
    request,
    "holds another experiment",
    `Choose another ${option("out")}, or overwrite it with ${option("force", true)}`,
  );
  if (earlier === null) return startAnew(job, request);
  const finished = folder.summary();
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
  return { ...startAnew(job, request), finished };
}

/** A run goes on with the streams and the built-in bots that it began with, whichever release resumes it. */
function asStored({ path }: ResultsFolder, job: Job, { config, bots }: Manifest): Job {
  const changed = bots.filter(
    ({ root, main, sources, files }) =>
      root === null &&
      job.entries.some(
        ({ bot }) => bot.main === main && !isDeepStrictEqual([bot.sources, hashesOf(bot.files)], [sources, files]),
      ),
  );
  const stored = restoreBots(path, changed);
  const entries = job.entries.map((entry, index) => ({
    ...entry,
    bot: stored[changed.indexOf(bots[config.entries[index]!.bot]!)] ?? entry.bot,
  }));
  return {
    ...job,
    terms: { ...job.terms, streams: config.streams },
    entries,
    reused: config.reused,
  };
}

/** Goes on from the folder's checkpoint, or from the beginning if it has none. */
export function startFromCheckpoint(
  folder: ResultsFolder,
  asked: Job,
  request: Request,
  warn: (text: string) => void,
): StartingState {
  const earlier = folder.earlierRunOf(
    asked,
    request,
    "cannot be resumed, because the experiment has changed",
    `Undo that, or start a new run without ${option("resume", true)}`,
  );
  if (earlier === null) {
    warn(`${folder.path} holds no run to resume, so it starts from the beginning.`);
    return startAnew(asked, request);
  }
  const stored = earlier.config.length;
  const summary = folder.summary();
  const wasFinished = isFinished(asked, earlier, summary);
  const keepsLength = earlier.lengthFromFlag && !wasFinished;
  const length = request.lengthFromFlag ? asked.length : keepsLength ? stored : Math.max(stored, asked.length);
  const job = { ...asStored(folder, withFoundOf(asked, earlier), earlier), length };
  if (request.shard && !sameLength(job, stored, length)) {
    throw new InputError(
      `${folder.path} is a shard of ${stored} ${unitOf(job)}, and cannot change its length. Merge the shards, and extend that run`,
    );
  }
  if (wasFinished && length < stored && !sameLength(job, stored, length)) throw cannotShorten(folder, job, stored);
  const goingOn: Request = {
    ...request,
    precision: request.precision ?? (request.lengthFromFlag && length > stored ? null : earlier.precision),
    lengthFromFlag: request.lengthFromFlag || (earlier.lengthFromFlag && length === stored),
    startedAt: earlier.startedAt,
  };

  const state = folder.state(earlier, job, (problem) => warn(`${problem}. What it held will be played again.`));
  if (state === null) {
    return {
      ...startAnew(job, goingOn),
      isResumed: true,
      finished: wasFinished && sameLength(job, stored, length) ? summary : null,
    };
  }
  const { fullRounds, rounds, lastDeals } = scheduleOf(job.terms, length);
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
  return { job, request: goingOn, state, isResumed: true, finished: null };
}
