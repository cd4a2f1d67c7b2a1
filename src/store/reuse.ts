// Which tables of an earlier run a new run can take over, and the state that it then starts from.
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../base/errors.js";
import { option } from "../base/options.js";
import { isWithin, realPath } from "../files/paths.js";
import type { PackedBot } from "../hosts/packed.js";
import { kindOf, scheduleOf } from "../match/kind.js";
import type { Sample } from "../match/record.js";
import { decidedByTheMachine, makeBotLog, tablesInPlay } from "../standings/bot-log.js";
import { hasFreshCards, type Job, type JobEntry, unitOf } from "../pool/job.js";
import type { FaultReport } from "../pool/task.js";
import { isSlowBot } from "../standings/meter.js";
import { copyTables, makeTotals, type Totals } from "../stats/totals.js";
import { changesBetween, type Identity, termsOf } from "./identity.js";
import { describeJob, luckVersionOf, type Manifest } from "./manifest.js";
import type { RunRecord } from "./record.js";
import { makeRunState, nextRound, type RunState, shapeOf } from "../standings/run-state.js";
import { asSameBot, fingerprintOf } from "./same-bot.js";
import { DamagedError } from "./stored-json.js";
import { readRun, recordOf, runFolderAt, type StoredRun } from "./stored-run.js";
import { placesOf, type Summary } from "../standings/summary.js";

/** A run that is whole and finished. */
export interface EarlierRun extends StoredRun {
  readonly state: RunState;
  readonly summary: Summary;
  readonly record: RunRecord;
}

/** What a job takes over from an earlier run. */
export interface Reuse {
  readonly earlier: EarlierRun;
  /** With the files that its unchanged bots were seen to open. */
  readonly job: Job;
  /** By entry: the same bot's entry in the earlier run, or -1. */
  readonly entries: readonly number[];
  /** For each table that is taken over, its number in the earlier run. */
  readonly tables: ReadonlyMap<number, number>;
  /** How many tables are played again only because their bots now sit in another order. */
  readonly reordered: number;
}

/** Reads the run that `reuse` names. It refuses one that is damaged or unfinished. */
export function readEarlierRun(path: string): EarlierRun {
  const folder = runFolderAt(path) ?? path;
  const refusal = (why: string, details: readonly string[] = []): InputError =>
    new InputError([`${folder} cannot be reused, because ${why}`, ...details.map((line) => `  ${line}`)]);
  let run: StoredRun;
  try {
    run = readRun(folder);
  } catch (error) {
    throw error instanceof DamagedError ? refusal("it is damaged:", error.problems) : error;
  }
  const { job, state, summary, manifest } = run;
  const record = recordOf(run);
  const damage = [...run.damage, ...record.damage];
  if (summary?.complete && state === null && damage.length === 0) damage.push("its checkpoint is missing");
  if (damage.length > 0) throw refusal("it is damaged:", damage);
  if (manifest.shard) throw refusal("it is a shard. Merge the shards, and reuse that run");
  if (!summary?.complete || !state || nextRound(state) !== scheduleOf(job.terms, job.length).rounds)
    throw refusal(`it is unfinished. Finish it with ${option("resume", true)}`);
  return { ...run, state, summary, record };
}

function refuseOtherTerms({ folder, manifest, job: before }: EarlierRun, job: Job): void {
  const identity = (config: Manifest["config"], luck: number | null): Identity => ({
    ...termsOf(config),
    "the version of the streams": String(config.streams),
    ...(config.estimator === manifest.config.estimator &&
      config.estimator === job.terms.estimator && { "the version of the adjusted estimator": String(luck) }),
  });
  const changes = changesBetween(
    identity(manifest.config, manifest.versions.luck),
    identity(describeJob(job).config, luckVersionOf(job)),
  );
  const dealsOf = ({ terms, length }: Job): number => Math.ceil(length / kindOf(terms).lengthOfDeal(terms));
  if (changes.length === 0 && dealsOf(job) < dealsOf(before))
    changes.push(`${unitOf(job)} was ${before.length}, and is now ${job.length}: a table cannot be shortened`);
  if (changes.length === 0) return;
  throw new InputError([
    `${folder} cannot be reused, because it was played under other terms:`,
    ...changes.map((change) => `  ${change}`),
    `Undo that, or play every table without ${option("reuse")}`,
  ]);
}

/** The earlier run is only read, so the new one needs a folder of its own. */
export function refuseSameFolder({ folder }: EarlierRun, out: string): void {
  if (isWithin(realpathSync(folder), realPath(resolve(out))))
    throw new InputError(`${out} is in the run to reuse, which is only read. Choose another ${option("out")}`);
}

/** Each entry with the files of the same bot in the earlier run, and that bot's entry there. */
function matchEntries(
  { job: before, manifest, state }: EarlierRun,
  job: Job,
): { entries: JobEntry[]; sources: number[] } {
  const shared = new Map<PackedBot, PackedBot>();
  const sources = job.entries.map((entry) => {
    const candidates = [...before.entries.entries()].toSorted(
      ([, a], [, b]) => +(b.name === entry.name) - +(a.name === entry.name),
    );
    for (const [index, earlier] of candidates) {
      const isDealtAlike = entry.repeatable ? earlier.repeatable : state.botLog.fresh.includes(index);
      const same = isDealtAlike ? asSameBot(entry, earlier, manifest) : null;
      if (same === null) continue;
      if (!shared.has(entry.bot)) shared.set(entry.bot, same.bot);
      return index;
    }
    return -1;
  });
  return { sources, entries: job.entries.map((entry) => ({ ...entry, bot: shared.get(entry.bot) ?? entry.bot })) };
}

/** The earlier run's tables that were played to the end, and that the job would play in the same way. */
function soundTables({ job: before, state, record }: EarlierRun, job: Job): number[] {
  const { botLog } = state;
  const rounds = nextRound(state);
  const hitLimit = (table: number): boolean =>
    decidedByTheMachine({
      ...botLog,
      unloadable: [],
      breakdowns: botLog.breakdowns.filter(({ call }) => call?.table === table),
    });
  const hasSameLimits = isDeepStrictEqual(job.limits, before.limits);
  return tablesInPlay(botLog, before).filter(
    (table) =>
      (hasSameLimits || !hitLimit(table)) &&
      (!job.record || record.countRounds(0, rounds, table, botLog.fresh) === rounds),
  );
}

/**
 * Finds the job's tables in an earlier run. A bot's slot decides its seats and what it sees as `view.player`, so a table
 * is the same only with its bots in the same order.
 */
export function planReuse(earlier: EarlierRun, job: Job): Reuse {
  refuseOtherTerms(earlier, job);
  const { job: before, state, summary, manifest } = earlier;
  const { fresh } = state.botLog;
  const { entries: matched, sources: entries } = matchEntries(earlier, job);
  // Copies of a bot can stand in for each other.
  const bots = before.entries.map((entry, index) => `${fingerprintOf(entry) ?? index} ${fresh.includes(index)}`);
  const botsAt = (table: readonly number[], earlierEntry: (entry: number) => number): string[] =>
    table.map((entry) => bots[earlierEntry(entry)] ?? "new");
  const keyOf = (table: readonly number[], seated: readonly string[]): string =>
    [...seated, ...table.map((entry) => table.indexOf(entry))].join();

  const played = new Map<string, number[]>();
  const met = new Set<string>();
  for (const table of soundTables(earlier, job)) {
    const seated = botsAt(before.tables[table]!, (entry) => entry);
    const key = keyOf(before.tables[table]!, seated);
    played.set(key, [...(played.get(key) ?? []), table]);
    met.add(seated.toSorted().join());
  }
  const tables = new Map<number, number>();
  let reordered = 0;
  job.tables.forEach((own, table) => {
    const seated = botsAt(own, (entry) => entries[entry]!);
    const alike = played.get(keyOf(own, seated));
    if (alike === undefined && met.has(seated.toSorted().join())) reordered++;
    const source = alike?.[0];
    if (source === undefined) return;
    tables.set(table, source);
    // No two tables have the same fresh cards.
    if (hasFreshCards(before, fresh, source)) alike!.shift();
  });

  const places = placesOf(summary);
  const isNameFree = (name: string): boolean => !job.entries.some((entry) => entry.name === name);
  const earlierNames = job.entries.map(({ name }, entry) => {
    const formerName = before.entries[entries[entry]!]?.name;
    return !places.has(name) && formerName !== undefined && isNameFree(formerName) ? formerName : name;
  });
  const reused = {
    hash: manifest.hash,
    digest: summary.digest,
    places: earlierNames.map((name) => places.get(name) ?? null),
    left: [...places.keys()].filter((name) => !earlierNames.includes(name)),
    decks: decksOf(earlier, job, tables),
  };
  return { earlier, job: { ...job, entries: matched, reused }, entries, tables, reordered };
}

/** Fresh cards go by a table's number. A table that has moved keeps its cards, and the others then get cards that no table has had. */
function decksOf({ job: before, state }: EarlierRun, job: Job, tables: ReadonlyMap<number, number>): number[] | null {
  const had = before.reused?.decks ?? [...before.tables.keys()];
  const kept = new Map(
    [...tables].flatMap(([table, source]) =>
      hasFreshCards(before, state.botLog.fresh, source) ? [[table, had[source]!] as const] : [],
    ),
  );
  if ([...kept].every(([table, deck]) => deck === table)) return null;
  const unused = Math.max(...had) + 1;
  return job.tables.map((_, table) => kept.get(table) ?? unused + table);
}

/** The state of a run that has played nothing yet, and holds what it takes over. */
export function stateWith({ earlier, job, entries, tables }: Reuse): RunState {
  const { job: before, state: was } = earlier;
  const moved = (totals: Totals): Totals => {
    const own = makeTotals(shapeOf(job));
    copyTables(own, totals, tables);
    return own;
  };
  const movedFaults = (faults: readonly FaultReport[]): FaultReport[] =>
    faults.flatMap(({ call, ...fault }) =>
      [...tables].flatMap(([table, source]) =>
        call?.table === source ? { ...fault, entry: job.tables[table]![call.slot]!, call: { ...call, table } } : [],
      ),
    );
  const fresh = job.entries.flatMap(({ repeatable }, entry) =>
    !repeatable || was.botLog.fresh.includes(entries[entry]!) ? entry : [],
  );
  // Any table with the bot in that slot deals the same cards, and the question holds the other seats' moves.
  const passed = was.passed.flatMap((question): Sample[] => {
    const asked = before.tables[question.table]![question.slot]!;
    if (question.fresh || isSlowBot(before, was.botLog.meter, asked)) return [];
    return entries.flatMap((source, entry) => {
      const isFit = (own: readonly number[], table: number): boolean =>
        own[question.slot] === entry && !hasFreshCards(job, fresh, table);
      const table = source === asked ? job.tables.findIndex(isFit) : -1;
      return table < 0 ? [] : { ...question, table };
    });
  });
  const botLog = { ...makeBotLog(job), fresh, unrepeatable: [...fresh], joined: was.botLog.joined && tables.size > 0 };
  const kept = {
    tables: [...tables.keys()],
    totals: moved(was.totals),
    short: was.short && { deals: was.short.deals, totals: moved(was.short.totals) },
    breakdowns: movedFaults(was.botLog.breakdowns),
    firstFaults: movedFaults(was.botLog.firstFaults),
  };
  return { ...makeRunState(job, 0, botLog), passed, kept };
}
