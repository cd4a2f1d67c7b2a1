// Several versions of one entry, each on the same deals, in the same seats and against the same opponents.
import { InputError } from "../base/errors.js";
import type { Entry, Experiment } from "../experiment/experiment.js";
import { PARTS_OF_A_CHIP, playsPerMatch } from "../match/kind.js";
import { isFreezeout } from "../match/terms.js";
import { type Job, type JobEntry, jobOf } from "../pool/job.js";
import { type PlayOptions, type QueueOptions, warn } from "../pool/play-options.js";
import type { ResultOf, TaskName } from "../pool/task.js";
import type { Dispatcher, Piece, Plan } from "./dispatcher.js";
import { type Driving, playUntil, type Rule } from "./driver.js";
import { describeRestart, playChecked } from "./repeat-check.js";
import type { Scored } from "./tasks/versions.js";
import { withWorkers } from "./with-workers.js";

/** A sweep may have a thousand versions. */
const MOST_NAMED = 3;

/** Where an entry sits in an experiment. */
export interface Seating {
  /** The experiment with only the tables where the entry sits. No fault is played on from. */
  readonly job: Job;
  readonly entry: number;
  /** The score, over all of the entry's seats, that is a big bet for each. A gauntlet may seat it twice at a table. */
  readonly bigBet: number;
  /** The same at each table. */
  readonly bigBets: readonly number[];
}

/** `command` is what a refusal names. */
export async function seatingOf(experiment: Experiment, chosen: Entry, command: string): Promise<Seating> {
  const { entries, terms } = experiment;
  if (isFreezeout(terms))
    throw new InputError(`${command} measures bb100, which a freezeout does not have. Use a config of another format`);
  const [entry, whole] = [entries.indexOf(chosen), await jobOf(experiment)];
  const tableNumbers = whole.tables.flatMap((table, number) => (table.includes(entry) ? number : []));
  if (tableNumbers.length === 0)
    throw new InputError(`bot "${chosen.name}" sits at none of the sampled tables. Raise "tables"`);
  const tables = tableNumbers.map((number) => whole.tables[number]!);
  const bigBetAt = (seated: readonly number[]): number =>
    PARTS_OF_A_CHIP * terms.rules.bigBet * seated.filter((each) => each === entry).length;
  const job: Job = { ...whole, terms: { ...terms, onFault: "stop" }, tables, tableNumbers };
  return { job, entry, bigBet: bigBetAt(tables.flat()), bigBets: tables.map(bigBetAt) };
}

/** Whether hands may cost money, as they may with any bot that is declared not to repeat itself. */
export function isPaid({ entries }: Experiment | Job): boolean {
  return entries.some(({ repeatable }) => !repeatable);
}

/** A job that has the seating's tables once for each version, version by version. */
export function jobOfVersions({ job, entry }: Seating, versions: readonly JobEntry[]): Job {
  const tables = versions.flatMap((_, version) =>
    job.tables.map((entries) => entries.map((each) => (each === entry ? job.entries.length + version : each))),
  );
  const tableNumbers = versions.flatMap(() => job.tableNumbers!);
  return { ...job, entries: [...job.entries, ...versions], tables, tableNumbers, versions: versions.length };
}

/** Starts workers, loads these versions on them, and stops them when `work` is over. */
export function withVersions<T>(
  seating: Seating,
  entries: readonly JobEntry[],
  options: QueueOptions,
  work: (versions: Versions) => Promise<T>,
): Promise<T> {
  return withWorkers(options, async (open) => {
    const dispatcher = await open(jobOfVersions(seating, entries));
    await dispatcher.load();
    return work(new Versions(seating, dispatcher, options));
  });
}

export interface ScoreRule<Result = Scored> extends Omit<Rule<Result>, "add"> {
  /** Takes a round and its hands at each table. `scoreOf` gives a version's score in parts of a chip, at one table or all. */
  addRound(hands: number, scoreOf: (version: number, table?: number) => number): void;
  /** Takes what else a task found. */
  add?(result: Result): void;
}

/** Versions that are loaded, and ready to play. */
export class Versions {
  private check: Driving["check"];

  constructor(
    readonly seating: Seating,
    readonly dispatcher: Dispatcher,
    private readonly options: PlayOptions,
  ) {}

  /** Each version, with the files that it has opened so far. */
  get entries(): JobEntry[] {
    return this.dispatcher.job.entries.slice(this.seating.job.entries.length);
  }

  get hasFreshCards(): boolean {
    return this.dispatcher.botLog.fresh.length > 0;
  }

  /** What a result means, if any of its bots does not repeat itself. */
  get warnings(): string[] {
    const { job, botLog } = this.dispatcher;
    return job.entries.flatMap(({ name }, entry) =>
      botLog.unrepeatable.includes(entry) && job.tables.some((table) => table.includes(entry))
        ? `bot "${name}" does not repeat itself, so every hand had fresh cards, and this result may not repeat. ` +
          "If it learns from match to match, the interval is for its mean strength over these hands"
        : [],
    );
  }

  /** As `playChecked`. If one version does not repeat itself, all get fresh cards, since none can be paired with it. */
  checked<T>(play: () => Promise<T>): Promise<T> {
    const { dispatcher } = this;
    const { fresh } = dispatcher.botLog;
    const own = [...dispatcher.job.entries.keys()].slice(this.seating.job.entries.length);
    const begin = (check: Driving["check"]): Promise<T> => {
      this.check = check;
      return play();
    };
    return playChecked(dispatcher, begin, (entries) => {
      warn(this.options, describeRestart(dispatcher, entries.slice(0, MOST_NAMED)));
      if (entries.some((entry) => own.includes(entry))) fresh.push(...own.filter((entry) => !fresh.includes(entry)));
    });
  }

  /** Plays some versions, within `checked`, as `playUntil` does: every round, unless `span` says otherwise. */
  play<Name extends Extract<TaskName, "versions" | "compare">>(
    name: Name,
    versions: readonly number[],
    rule: ScoreRule<ResultOf<Name>>,
    span: Partial<Pick<Plan, "from" | "to" | "nextLook">> = {},
  ): Promise<boolean> {
    const { dispatcher, check, options } = this;
    const { rounds, fullRounds, lastDeals } = dispatcher.schedule;
    const { terms, tables: own } = this.seating.job;
    const tables = versions.flatMap((version) => own.map((_, table) => version * own.length + table));
    const places = new Map(versions.map((version, place) => [version, place]));
    const add = ({ from, to, value }: Piece<ResultOf<Name>>): void => {
      const hands = playsPerMatch(terms, from < fullRounds ? terms.dealsPerMatch : lastDeals);
      for (let round = 0; round < to - from; round++) {
        const scoreOf = (version: number, table?: number): number =>
          table === undefined
            ? own.reduce((sum, _, each) => sum + scoreOf(version, each), 0)
            : value.scores[round * tables.length + places.get(version)! * own.length + table]!;
        rule.addRound(hands, scoreOf);
      }
      rule.add?.(value);
    };
    const plan = { name, input: null, tables, from: 0, to: rounds, ...span };
    return playUntil(dispatcher, plan, { ...rule, add }, { ...options, check });
  }
}
