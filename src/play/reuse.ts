// Which tables of an earlier run a new run can take over, and the state that it then starts from.
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError, option } from "../base/errors.js";
import { statOf } from "../files/paths.js";
import { changesBetween, changesSince, hashWithSurroundings, withOpenedOf } from "../hosts/parts.js";
import { kindOf, scheduleOf } from "../match/kind.js";
import type { Sample } from "../match/record.js";
import { hasFreshCards, isChecked, type Job, type JobEntry, unitOf, withBots } from "../pool/job.js";
import type { ReusedTables } from "../pool/play-options.js";
import type { FaultReport } from "../pool/task.js";
import {
  decidedByTheMachine,
  disqualified,
  isVouchedFor,
  makeBotLog,
  playsByItsParts,
  tablesInPlay,
} from "../standings/bot-log.js";
import {
  dropKept,
  keptRounds,
  makeRunState,
  nextRound,
  otherTables,
  type RunState,
  shapeOf,
} from "../standings/run-state.js";
import { placesOf, type Summary } from "../standings/summary.js";
import { copyTables, makeTotals, type Totals } from "../stats/totals.js";
import { termsOf } from "../store/identity.js";
import { describeJob, luckVersionOf, type Manifest } from "../store/manifest.js";
import type { RunRecord } from "../store/record.js";
import { unlessDamaged } from "../store/stored-json.js";
import { readRun, recordOf, runFolderAt, type StoredRun } from "../store/stored-run.js";
import type { Dispatcher } from "./dispatcher.js";
import { changedEntries } from "./repeat-check.js";
import { entryAsked, samplesFor } from "./samples.js";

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
  /** By entry, for each that does not carry on from itself in the earlier run. */
  readonly reasons: ReadonlyMap<number, Reason>;
}

interface Reason {
  readonly why: string;
  /** False if it may well be the same bot, and nothing proves that. */
  readonly isChange: boolean;
}

const GIVE_A_VERSION = 'To keep its tables in later runs, give its entry a "version"';
const NEEDS_ITS_FOLDER = 'it plays the same only in its own folder. List its data in "files"';

/** Reads the run that `reuse` names. It refuses one that is damaged or unfinished. */
export function readEarlierRun(path: string): EarlierRun {
  const folder = runFolderAt(path) ?? path;
  const refusal = (why: string, details: readonly string[] = []): InputError =>
    new InputError([`${folder} cannot be reused, because ${why}`, ...details.map((line) => `  ${line}`)]);
  const run = unlessDamaged(
    () => readRun(folder),
    (problem) => refusal("it is damaged:", [problem]),
  );
  if (run instanceof InputError) throw run;
  const { job, state, summary, manifest } = run;
  const record = recordOf(run);
  const damage = [...run.damage, ...record.damage];
  if (damage.length > 0) throw refusal("it is damaged:", damage);
  if (manifest.shard) throw refusal("it is a shard. Merge the shards, and reuse that run");
  if (!summary?.complete || !state || nextRound(state) !== scheduleOf(job.terms, job.length).rounds)
    throw refusal(`it is unfinished. Finish it with ${option("resume", true)}`);
  return { ...run, state, summary, record };
}

function refuseOtherTerms({ folder, manifest, job: before }: EarlierRun, job: Job): void {
  const changes = changesBetween(termsOf(manifest.config), termsOf(describeJob(job).config));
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

/** Why an entry's tables cannot be those of an entry of the earlier run, as far as that is known without asking it. */
function reasonAgainst({ job: before, botLog, manifest }: EarlierRun, source: number, entry: JobEntry): Reason | null {
  const changes = changesSince(entry, withUnnoted(before.entries[source]!, entry, manifest));
  const isDealtAlike = entry.repeatable ? before.entries[source]!.repeatable : botLog.fresh.includes(source);
  if (!isDealtAlike) changes.push("repeatable has changed");
  if (changes.length > 0) return { why: changes.join("; "), isChange: true };
  if (disqualified(botLog).has(source)) return { why: "it was disqualified", isChange: false };
  if (isVouchedFor(entry) || playsByItsParts(before, botLog, source)) return null;
  const why = botLog.unrepeatable.includes(source)
    ? `it does not repeat itself, so nothing can show that it is unchanged. ${GIVE_A_VERSION}`
    : NEEDS_ITS_FOLDER;
  return { why, isChange: false };
}

/**
 * The first packing noted no surroundings and had no `version`. So today's version is taken for its own, and so is each
 * of today's surroundings that has not been touched since that run.
 */
function withUnnoted(was: JobEntry, { bot, version }: JobEntry, { startedAt }: Manifest): JobEntry {
  if (was.bot.packing !== 1) return was;
  const untouched = Object.entries(bot.surroundings).filter(
    ([name]) => (statOf(resolve(bot.root, name))?.ctimeMs ?? 0) < Date.parse(startedAt),
  );
  const surroundings = { ...Object.fromEntries(untouched), ...was.bot.surroundings };
  return { ...was, version: was.version ?? version, bot: { ...was.bot, surroundings } };
}

/** Finds each entry in the earlier run: under its name, or else under any. */
function matchEntries(earlier: EarlierRun, job: Job): { entries: number[]; reasons: Map<number, Reason> } {
  const before = earlier.job.entries;
  const reasons = new Map<number, Reason>();
  const entries = job.entries.map((entry, index) => {
    const asIn = (source: number): JobEntry => ({ ...entry, bot: withOpenedOf(entry.bot, before[source]!.bot) });
    const namesake = before.findIndex(({ name }) => name === entry.name);
    const own = namesake < 0 ? { why: "it is new", isChange: true } : reasonAgainst(earlier, namesake, asIn(namesake));
    const isIt = (_: JobEntry, source: number): boolean => reasonAgainst(earlier, source, asIn(source)) === null;
    const source = own === null ? namesake : own.isChange ? before.findIndex(isIt) : -1;
    const isRenamed = source >= 0 && namesake < 0 && !job.entries.some(({ name }) => name === before[source]!.name);
    if (own && !isRenamed) reasons.set(index, own);
    return source;
  });
  return { entries, reasons };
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
export function planReuse(earlier: EarlierRun, asked: Job): Reuse {
  refuseOtherTerms(earlier, asked);
  const { job: before, state, summary, manifest } = earlier;
  // As a resumed run does, it goes on with the random numbers that it began with.
  const job = { ...asked, terms: { ...asked.terms, streams: before.terms.streams } };
  const { fresh } = state.botLog;
  const { entries, reasons } = matchEntries(earlier, job);
  const matched = withBots(job, (bot, entry) => {
    const was = before.entries[entries[entry]!];
    return was && withOpenedOf(bot, was.bot);
  });
  if (manifest.versions.luck !== luckVersionOf(job)) {
    for (const entry of entries.keys())
      if (!reasons.has(entry))
        reasons.set(entry, { why: "this release adjusts scores for luck in another way", isChange: false });
    entries.fill(-1);
  }
  // Copies of a bot can stand in for each other.
  const bots = before.entries.map((entry, index) =>
    playsByItsParts(before, state.botLog, index)
      ? `${hashWithSurroundings(entry)} ${fresh.includes(index)}`
      : `${index}`,
  );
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
    if (alike === undefined && !own.some((entry) => reasons.has(entry)) && met.has(seated.toSorted().join()))
      reordered++;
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
  return { earlier, job: { ...matched, reused }, entries, tables, reordered, reasons };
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
  // A sample holds the other seats' moves, so any table will do that has the bot in that slot and deals the same cards.
  const passed = was.passed.flatMap((sample): Sample[] =>
    entries.flatMap((source, entry) => {
      const isFit = (own: readonly number[], table: number): boolean =>
        own[sample.slot] === entry && (!sample.fresh || tables.get(table) === sample.table);
      const table = source === entryAsked(before, sample) ? job.tables.findIndex(isFit) : -1;
      return table < 0 ? [] : { ...sample, table };
    }),
  );
  const botLog = {
    ...makeBotLog(job),
    fresh,
    unrepeatable: [...fresh],
    selfContained: entries.flatMap((source, entry) => (was.botLog.selfContained.includes(source) ? entry : [])),
    needOwnFolder: entries.flatMap((source, entry) => (was.botLog.needOwnFolder.includes(source) ? entry : [])),
    joined: was.botLog.joined && tables.size > 0,
  };
  const kept = {
    tables: [...tables.keys()],
    totals: moved(was.totals),
    short: was.short && { deals: was.short.deals, totals: moved(was.short.totals) },
    breakdowns: movedFaults(was.botLog.breakdowns),
    firstFaults: movedFaults(was.botLog.firstFaults),
  };
  return { ...makeRunState(job, 0, botLog), passed, kept };
}

/**
 * Drops the kept tables of each bot that, now that it is loaded, does not prove to be the same: it has opened other
 * files, or does not answer a sample of its earlier hands alike. It returns what is kept, and what is to be played.
 */
export async function confirmKept(dispatcher: Dispatcher, state: RunState, reuse: Reuse): Promise<ReusedTables> {
  const { job, botLog } = dispatcher;
  const { folder, job: before } = reuse.earlier;
  const unproven = new Map<number, Reason>();
  const toAsk = new Set<number>();
  for (const [entry, source] of reuse.entries.entries()) {
    const now = job.entries[entry]!;
    const reason = source < 0 ? null : reasonAgainst(reuse.earlier, source, now);
    if (reason) unproven.set(entry, reason);
    if (source < 0 || reason || !isChecked(job, botLog.fresh, entry) || isVouchedFor(now)) continue;
    if (state.passed.some((sample) => entryAsked(job, sample) === entry)) toAsk.add(entry);
    else unproven.set(entry, { why: "that run kept no hand that it can be asked about again", isChange: false });
  }
  const samples = samplesFor(job, state.passed, (entry) => toAsk.has(entry));
  for (const entry of await changedEntries(dispatcher, samples))
    unproven.set(entry, { why: "it answers a sample of its earlier hands differently", isChange: true });
  // A run of an earlier release had no trial.
  const untried = samplesFor(job, samples, (entry) => !unproven.has(entry) && !botLog.selfContained.includes(entry));
  for (const entry of await changedEntries(dispatcher, untried, { hasPartsOnly: true }))
    unproven.set(entry, { why: NEEDS_ITS_FOLDER, isChange: false });

  botLog.selfContained = [...new Set([...botLog.selfContained, ...toAsk])].filter((entry) => !unproven.has(entry));
  dropKept(state, (table) => job.tables[table]!.some((entry) => unproven.has(entry)));
  state.passed = samplesFor(job, state.passed, (entry) => !unproven.has(entry));
  const reasons = job.entries.flatMap(({ name }, entry) => {
    const reason = reuse.reasons.get(entry) ?? unproven.get(entry);
    return reason ? { name, ...reason } : [];
  });
  return {
    folder,
    kept: state.kept!.tables.length,
    length: before.length,
    isExtended: keptRounds(job, state) < scheduleOf(job.terms, job.length).rounds,
    played: otherTables(job, state).length,
    changed: reasons.flatMap(({ name, isChange }) => (isChange ? name : [])),
    reasons: reasons.map(({ name, why }) => ({ name, why })),
    reordered: reuse.reordered,
  };
}

/** Copies the recorded actions of the kept tables. */
export function copyKeptActions({ earlier, tables }: Reuse, { kept }: RunState, record: RunRecord): void {
  const pairs = kept!.tables.map((table) => [table, tables.get(table)!] as const);
  record.copyFrom(earlier.record, 0, nextRound(earlier.state), pairs);
}
