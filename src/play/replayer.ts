// Playing hands again: those of a config with today's bots, or of a results folder with its stored ones.
import { InputError, option } from "../base/errors.js";
import { parseCount } from "../base/quantities.js";
import { isBreakdown } from "../bot/fault.js";
import type { Config, Overrides } from "../experiment/config.js";
import type { Experiment } from "../experiment/experiment.js";
import { type HandPosition, kindOf } from "../match/kind.js";
import type { RecordedMatch } from "../match/record.js";
import { isFreezeout, rotationsOf } from "../match/terms.js";
import { loadError } from "../pool/errors.js";
import { hasFreshCards, type Job, jobOf, roundsOf } from "../pool/job.js";
import { type PlayOptions, warn } from "../pool/play-options.js";
import type { TaskName } from "../pool/task.js";
import { disqualified, makeBotLog, storedFaults } from "../standings/bot-log.js";
import { nextRound } from "../standings/run-state.js";
import { readRun, recordOf, refuseOtherSeed, runFolderAt, type StoredRun } from "../store/stored-run.js";
import type { Dispatcher } from "./dispatcher.js";
import type replayTask from "./tasks/replay.js";
import type { HandToReplay, Remark, ReplayedHand } from "./tasks/replay.js";
import type { OpenDispatcher } from "./with-workers.js";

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

const REPLAY: TaskName<typeof replayTask> = "replay";

/** Plays single hands of a config or a run again. */
export interface Replayer {
  readonly dispatcher: Dispatcher;
  replayHand(
    position: HandPosition,
    inspect?: HandToReplay["inspect"],
  ): Promise<ReplayedHand & { fromRecord: boolean }>;
  /** What is wrong with the run's record. */
  readonly damage: readonly string[];
}

export async function openReplayer(open: OpenDispatcher, { job, run }: HandSource): Promise<Replayer> {
  const botLog = run?.botLog ?? makeBotLog(job);
  const stoppedBy = run?.state?.stoppedBy ?? null;
  const breakdowns = [...botLog.breakdowns, ...(stoppedBy && isBreakdown(stoppedBy) ? [stoppedBy] : [])];
  const stored = storedFaults({ ...botLog, breakdowns });
  // The dispatcher would leave out the tables of a disqualified bot, whose hands are the very ones that its author wants.
  const out = disqualified(botLog);
  const dispatcher = await open(
    { ...job, terms: { ...job.terms, onFault: "fold" } },
    { ...makeBotLog(job), fresh: botLog.fresh, breakdowns: breakdowns.filter(({ entry }) => !out.has(entry)) },
  );
  dispatcher.onSetback = () => {};

  const record = run && recordOf(run);

  const play = async (
    position: HandPosition,
    inspect: HandToReplay["inspect"],
    script?: RecordedMatch,
  ): Promise<ReplayedHand> => {
    const { round, table } = position;
    const isFromRecord = script !== undefined && inspect === null;
    // Whoever brings a debugger to the hand of a hang wants to step into it.
    const isDebugged = ({ call }: (typeof stored)[number]): boolean =>
      inspect !== null && Math.max(call.hand, 0) === position.hand;
    if (inspect) dispatcher.botLog.breakdowns.length = 0;
    const stop = isFromRecord && stoppedBy?.call ? [{ ...stoppedBy, call: stoppedBy.call }] : [];
    const input = {
      ...position,
      onFault: job.terms.onFault,
      stored: [...stop, ...stored.filter((fault) => !isDebugged(fault))],
      inspect,
    };
    const plan = { name: REPLAY, input, from: round, to: round + 1, tables: [table], fromRecord: isFromRecord };
    const { value } = await dispatcher.once({ ...plan, known: script && (() => [script]) });
    if (value !== null) return value;
    throw loadError(
      job,
      dispatcher.botLog.unloadable.length > 0 ? dispatcher.botLog.unloadable : dispatcher.botLog.breakdowns.slice(-1),
    );
  };

  return {
    dispatcher,
    damage: record?.damage ?? [],
    async replayHand(position, inspect = null) {
      const { round, table, rotation, hand } = position;
      const [script] = record?.known({ from: round, to: round + 1, tables: [table], fresh: botLog.fresh }) ?? [];
      const needsRecord = run !== null && hasFreshCards(job, botLog.fresh, table);
      if (!needsRecord && (inspect || !script || script.deals <= (isFreezeout(job.terms) ? 0 : hand)))
        return { ...(await play(position, inspect)), fromRecord: false };
      if (!script) {
        const cause = "a bot at its table does not repeat itself, so it cannot be played again";
        throw new InputError([...record!.damage, `${run!.folder} has no record of this hand, and ${cause}`]);
      }
      const replayed = await play(position, null, script);
      if (inspect)
        await play(position, inspect, {
          ...script,
          deals: 0,
          moves: script.moves.with(rotation, script.moves[rotation]!.slice(0, replayed.movesBefore)),
        });
      // The record has what was played for a bot that faulted, and the checkpoint has why.
      const faults = [...botLog.firstFaults, ...botLog.breakdowns].flatMap(({ call, message, where }): Remark[] =>
        call?.round === round && call.table === table && call.rotation === rotation && call.hand === hand
          ? [{ call, kind: "fault", text: `${message}${where === null ? "" : `\nat ${where}`}` }]
          : [],
      );
      const remarks = [
        ...new Map([...faults, ...replayed.remarks].map((remark) => [JSON.stringify(remark.call), remark])).values(),
      ];
      return { ...replayed, remarks, fromRecord: true };
    },
  };
}
