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
import { disqualified, makeBotLog } from "../standings/bot-log.js";
import { nextRound } from "../standings/run-state.js";
import { readRun, recordOf, runFolderAt, type StoredRun } from "../store/stored-run.js";
import type { RunRecord } from "../store/record.js";
import type { Dispatcher } from "./dispatcher.js";
import type replayTask from "./tasks/replay.js";
import { type HandToReplay, isAt, type ReplayedHand } from "./tasks/replay.js";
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
  const run = typeof source === "string" && runFolderAt(source) !== null ? readRun(source, options.seed) : null;
  if (run) return { job: run.job, run };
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
export class Replayer {
  /** `null` for a config. */
  readonly record: RunRecord | null;

  private constructor(
    readonly dispatcher: Dispatcher,
    private readonly source: HandSource,
    private readonly inspect: HandToReplay["inspect"],
  ) {
    this.record = source.run && recordOf(source.run);
    dispatcher.onSetback = () => {};
  }

  static async open(open: OpenDispatcher, source: HandSource, inspect: HandToReplay["inspect"]): Promise<Replayer> {
    const { job } = source;
    const botLog = source.run?.botLog ?? makeBotLog(job);
    // The dispatcher would leave out the tables of a disqualified bot, whose hands are the very ones that its author wants.
    const out = disqualified(botLog);
    const breakdowns = inspect ? [] : botLog.breakdowns.filter(({ entry }) => !out.has(entry));
    const folding = { ...job, terms: { ...job.terms, onFault: "fold" as const } };
    return new Replayer(await open(folding, { ...makeBotLog(job), fresh: botLog.fresh, breakdowns }), source, inspect);
  }

  /** From the run's record if that has it, unless a debugger wants the bots themselves and they can play it again. */
  async replayHand(at: HandPosition): Promise<ReplayedHand & { fromRecord: boolean }> {
    const { source, record, inspect } = this;
    const { job, run } = source;
    const { round, table, rotation, hand } = at;
    const { fresh } = this.dispatcher.botLog;
    const [script] = record?.known({ from: round, to: round + 1, tables: [table], fresh }) ?? [];
    const needsRecord = run !== null && hasFreshCards(job, fresh, table);
    if (!needsRecord && (inspect || !script || script.deals <= (isFreezeout(job.terms) ? 0 : hand)))
      return { ...(await this.play(at, false)), fromRecord: false };
    if (!script) {
      const cause = "a bot at its table does not repeat itself, so it cannot be played again";
      throw new InputError([...record!.damage, `${run!.folder} has no record of this hand, and ${cause}`]);
    }
    const replayed = await this.play(at, true, script);
    const before = script.moves[rotation]!.slice(0, replayed.movesBefore);
    if (inspect) await this.play(at, false, { ...script, deals: 0, moves: script.moves.with(rotation, before) });
    return { ...replayed, fromRecord: true };
  }

  private async play(at: HandPosition, fromRecord: boolean, script?: RecordedMatch): Promise<ReplayedHand> {
    const { job, run } = this.source;
    const { firstFaults = [], breakdowns = [] } = run?.botLog ?? {};
    const stop = run?.state?.stoppedBy;
    const inspect = fromRecord ? null : this.inspect;
    const stored = [...breakdowns, ...(stop && (fromRecord || isBreakdown(stop)) ? [stop] : [])].flatMap(
      // Whoever brings a debugger to the hand of a hang wants to step into it.
      ({ call, kind, message }) =>
        !call || (inspect && Math.max(call.hand, 0) === at.hand) ? [] : { call, kind, message },
    );
    const passedOver = [...firstFaults, ...breakdowns].filter(({ call }) => fromRecord && call && isAt(call, at));
    const input = { ...at, onFault: job.terms.onFault, stored, passedOver, inspect };
    const plan = { name: REPLAY, input, from: at.round, to: at.round + 1, tables: [at.table], fromRecord };
    const { value } = await this.dispatcher.once({ ...plan, known: script && (() => [script]) });
    if (value !== null) return value;
    const { botLog } = this.dispatcher;
    throw loadError(job, botLog.unloadable.length > 0 ? botLog.unloadable : botLog.breakdowns.slice(-1));
  }
}
