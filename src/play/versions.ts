// Several versions of one entry, each on the same deals, in the same seats and against the same opponents.
import { InputError } from "../base/errors.js";
import type { Entry, Experiment } from "../experiment/experiment.js";
import { tablesOf } from "../experiment/tables.js";
import { PARTS_OF_A_CHIP, playsPerMatch } from "../match/kind.js";
import { isFreezeout } from "../match/terms.js";
import { FaultStop } from "../pool/errors.js";
import { type Job, type JobEntry, jobOf } from "../pool/job.js";
import { type PlayOptions, warn } from "../pool/play-options.js";
import type { TaskName } from "../pool/task.js";
import type { Dispatcher, Piece, Plan } from "./dispatcher.js";
import { type Driving, playUntil, type Rule } from "./driver.js";
import { describeRestart, playChecked, type RepeatCheck } from "./repeat-check.js";
import type { Scored } from "./tasks/versions.js";
import type scoreVersions from "./tasks/versions.js";

const VERSIONS: TaskName<typeof scoreVersions> = "versions";

const MOST_NAMED = 3;

/** Where an entry sits in an experiment. */
export interface Seating {
  /** The experiment with only the tables where the entry sits. No fault is played on from. */
  readonly job: Job;
  readonly entry: number;
  /** Each of those tables' index among all of the experiment's. */
  readonly tables: readonly number[];
  /** At each of those tables, the entry's slots as bits. A gauntlet may seat it more than once. */
  readonly slots: readonly number[];
  /** How many slots that is in all. */
  readonly seats: number;
}

/** `command` is what a refusal names. */
export async function seatingOf(experiment: Experiment, chosen: Entry, command: string): Promise<Seating> {
  const entry = experiment.entries.indexOf(chosen);
  if (isFreezeout(experiment.terms)) {
    throw new InputError(`${command} measures bb100, which a freezeout does not have. Use a config of another format`);
  }
  const all = tablesOf(experiment);
  const tables = all.flatMap((entries, table) => (entries.includes(entry) ? [table] : []));
  if (tables.length === 0) {
    throw new InputError(`bot "${chosen.name}" sits at none of the sampled tables. Raise "tables"`);
  }
  const own = tables.map((table) => all[table]!);
  const job: Job = { ...(await jobOf(experiment)), terms: { ...experiment.terms, onFault: "stop" }, tables: own };
  const slots = own.map((entries) => entries.reduce((bits, each, slot) => bits | (+(each === entry) << slot), 0));
  return { job, entry, tables, slots, seats: own.flat().filter((each) => each === entry).length };
}

/** A job that has the seating's tables once for each version, version by version. */
export function jobOfVersions({ job, entry }: Seating, versions: readonly JobEntry[]): Job {
  const tables = versions.flatMap((_, version) =>
    job.tables.map((entries) => entries.map((each) => (each === entry ? job.entries.length + version : each))),
  );
  return { ...job, entries: [...job.entries, ...versions], tables, versions: versions.length };
}

/** The big bets, for one seat, in a score that is summed in parts of a chip over the entry's seats, at one table or all. */
export function bigBetsIn({ job, entry, seats }: Seating, score: number, table?: number): number {
  const count = table === undefined ? seats : job.tables[table]!.filter((each) => each === entry).length;
  return score / (PARTS_OF_A_CHIP * job.terms.rules.bigBet * count);
}

/** The hands of a round at each table. */
export function handsInRound({ job: { terms }, schedule }: Dispatcher, round: number): number {
  return playsPerMatch(terms, round < schedule.fullRounds ? terms.dealsPerMatch : schedule.lastDeals);
}

export interface ScoreRule extends Pick<Rule<Scored>, "isMet" | "hands"> {
  /** Takes a round: each version's score in parts of a chip, and the hands at each table. */
  add(scores: Float64Array, hands: number): void;
}

/** Plays some versions until the rule is met: every round, unless `span` says otherwise. It throws as `playUntil` does. */
export async function playScores(
  dispatcher: Dispatcher,
  { slots }: Seating,
  versions: readonly number[],
  rule: ScoreRule,
  driving: Driving,
  span: Partial<Pick<Plan<typeof VERSIONS>, "from" | "to" | "nextLook">> = {},
): Promise<{ isMet: boolean; substitutions: number }> {
  const tables = versions.flatMap((version) => slots.map((_, table) => version * slots.length + table));
  const plan = { name: VERSIONS, input: slots, tables, from: 0, to: dispatcher.schedule.rounds, ...span };
  let substitutions = 0;
  const add = ({ from, to, value }: Piece<Scored>): void => {
    for (let round = from, at = 0; round < to; round++, at += versions.length)
      rule.add(value.scores.subarray(at, at + versions.length), handsInRound(dispatcher, round));
    substitutions += value.substitutions;
  };
  const isMet = await playUntil(dispatcher, plan, { ...rule, add }, driving);
  return { isMet, substitutions };
}

/** A fault in a job of versions, under the table number that the config gives. `version` is the one that sat there. */
export function renumbered(
  seating: Seating,
  job: Job,
  { report }: FaultStop,
): { error: FaultStop; version: number | null } {
  const { call } = report;
  if (call === null) return { error: new FaultStop(job, report), version: null };
  const count = seating.tables.length;
  const error = new FaultStop(job, { ...report, call: { ...call, table: seating.tables[call.table % count]! } });
  return { error, version: Math.floor(call.table / count) };
}

/** As `playChecked`. If one version does not repeat itself, all get fresh cards, since none can be paired with it. */
export function playVersions<T>(
  dispatcher: Dispatcher,
  options: PlayOptions,
  play: (check: RepeatCheck) => Promise<T>,
): Promise<T> {
  const { job, botLog } = dispatcher;
  const first = job.entries.length - job.versions!;
  return playChecked(dispatcher, play, (entries) => {
    // A sweep may have a thousand versions.
    warn(options, describeRestart(dispatcher, entries.slice(0, MOST_NAMED)));
    if (entries.every((entry) => entry < first)) return;
    for (let entry = first; entry < job.entries.length; entry++)
      if (!botLog.fresh.includes(entry)) botLog.fresh.push(entry);
  });
}

/** What a result means, if any of its bots does not repeat itself. */
export function repeatWarnings({ job, botLog }: Dispatcher): string[] {
  const seated = botLog.unrepeatable.filter((entry) => job.tables.some((table) => table.includes(entry)));
  return seated
    .toSorted((a, b) => a - b)
    .map(
      (entry) =>
        `bot "${job.entries[entry]!.name}" does not repeat itself, so every hand had fresh cards, and this result may not ` +
        "repeat. If it learns from match to match, the interval is for its mean strength over these hands",
    );
}
