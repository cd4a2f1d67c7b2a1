// Playing hands again: those of a config with today's bots, or of a results folder with its stored ones.
import { InputError, option } from "../base/errors.js";
import { parseCount } from "../base/quantities.js";
import { type Call, isBreakdown } from "../bot/fault.js";
import type { Config, Overrides } from "../experiment/config.js";
import type { Experiment } from "../experiment/experiment.js";
import { type HandPosition, kindOf } from "../match/kind.js";
import type { RecordedMatch } from "../match/record.js";
import { isFreezeout, rotationsOf } from "../match/terms.js";
import { loadError } from "../pool/errors.js";
import { hasFreshCards, type Job, jobOf, roundsOf } from "../pool/job.js";
import { type PlayOptions, warn } from "../pool/play-options.js";
import { disqualified, makeBotLog } from "../standings/bot-log.js";
import { nextRound } from "../standings/run-state.js";
import { readRun, recordOf, runFolderAt, type StoredRun } from "../store/stored-run.js";
import type { Dispatcher } from "./dispatcher.js";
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

/** A length applies to a config alone. */
type SourceOptions = PlayOptions & Pick<Overrides, "hands" | "tournaments">;

export async function openSource(source: string | Config, options: SourceOptions): Promise<HandSource> {
  const run = typeof source === "string" && runFolderAt(source) !== null ? readRun(source, options.seed) : null;
  return { job: run?.job ?? (await jobOf(await readExperiment(source, options))), run };
}

/** Loads a config, and warns if its cards are new. */
export async function readExperiment(config: string | Config, options: SourceOptions): Promise<Experiment> {
  const { loadExperiment } = await import("../experiment/load.js");
  const { seed, hands, tournaments } = options;
  const experiment = loadExperiment(config, { seed, hands, tournaments });
  const cards = `these are new cards, from ${option("seed", experiment.terms.seed)}`;
  if (!experiment.seedGiven)
    warn(options, `The config has no seed, so ${cards}. For the hands of a run, give its results folder.`);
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

/** Gets ready to play single hands of a config or a run again, and warns of any damage to the run's record. */
export async function openReplayer(
  open: OpenDispatcher,
  { job, run }: HandSource,
  options: PlayOptions,
  inspect: HandToReplay["inspect"] = null,
): Promise<{ dispatcher: Dispatcher; replayHand: (at: HandPosition) => Promise<ReplayedHand> }> {
  const botLog = run?.botLog ?? makeBotLog(job);
  const { fresh, firstFaults, breakdowns } = botLog;
  // The dispatcher would leave out the tables of a disqualified bot, whose hands are the very ones that its author wants.
  const out = disqualified(botLog);
  const own = {
    ...makeBotLog(job),
    fresh,
    breakdowns: inspect ? [] : breakdowns.filter(({ entry }) => !out.has(entry)),
  };
  const dispatcher = await open({ ...job, terms: { ...job.terms, onFault: "fold" } }, own);
  dispatcher.onSetback = () => {};
  const record = run && recordOf(run);
  for (const problem of record?.damage ?? []) warn(options, `Warning: ${problem}.`);

  const play = async (at: HandPosition, fromRecord: boolean, script?: RecordedMatch): Promise<ReplayedHand> => {
    const stop = run?.state?.stoppedBy;
    const faults = stop && (fromRecord || isBreakdown(stop)) ? [...breakdowns, stop] : breakdowns;
    // Whoever brings a debugger to the hand of a hang wants to step into it.
    const isDebugged = (call: Call): boolean => inspect !== null && !fromRecord && Math.max(call.hand, 0) === at.hand;
    const stored = faults.flatMap(({ call, kind, message }) =>
      call && !isDebugged(call) ? { call, kind, message } : [],
    );
    const passedOver = [...firstFaults, ...breakdowns].filter(({ call }) => fromRecord && call && isAt(call, at));
    const input = { ...at, onFault: job.terms.onFault, stored, passedOver, inspect: fromRecord ? null : inspect };
    const plan = { name: "replay" as const, input, from: at.round, to: at.round + 1, tables: [at.table], fromRecord };
    const { value } = await dispatcher.once({ ...plan, known: script && (() => [script]) });
    if (value !== null) return { ...value, fromRecord };
    throw loadError(job, own.unloadable.length > 0 ? own.unloadable : own.breakdowns.slice(-1));
  };

  /** From the run's record if that has it, unless a debugger wants the bots themselves and they can play it again. */
  const replayHand = async (at: HandPosition): Promise<ReplayedHand> => {
    const { round, table, rotation, hand } = at;
    const [script] = record?.known({ from: round, to: round + 1, tables: [table], fresh }) ?? [];
    const needsRecord = run !== null && hasFreshCards(job, fresh, table);
    if (!needsRecord && (inspect || !script || script.deals <= (isFreezeout(job.terms) ? 0 : hand)))
      return play(at, false);
    if (!script) {
      const cause = "a bot at its table does not repeat itself, so it cannot be played again";
      throw new InputError([...record!.damage, `${run!.folder} has no record of this hand, and ${cause}`]);
    }
    const replayed = await play(at, true, script);
    const before = script.moves[rotation]!.slice(0, replayed.movesBefore);
    if (inspect) await play(at, false, { ...script, deals: 0, moves: script.moves.with(rotation, before) });
    return replayed;
  };
  return { dispatcher, replayHand };
}
