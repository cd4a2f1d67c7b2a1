// Which tables of an earlier run a new run can take over, and the state that it then starts from.
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError, option } from "../base/errors.js";
import { statOf } from "../files/paths.js";
import { changesBetween, changesSince, hashWithSurroundings, withOpenedOf } from "../hosts/parts.js";
import { kindOf, scheduleOf } from "../match/kind.js";
import { hasFreshCards, isChecked, type Job, type JobEntry, unitOf, withBots } from "../pool/job.js";
import type { ReusedTables } from "../pool/play-options.js";
import type { FaultReport } from "../pool/task.js";
import { disqualified, hitLimit, isVouchedFor, playsByItsParts, tablesInPlay } from "../standings/bot-log.js";
import { dropKept, keptRounds, makeRunState, nextRound, otherTables, type RunState } from "../standings/run-state.js";
import { placesOf, type Summary } from "../standings/summary.js";
import { copyTables, makeTotals, type Totals } from "../stats/totals.js";
import { termsOf } from "../store/identity.js";
import { describeJob, luckVersionOf } from "../store/manifest.js";
import type { RunRecord } from "../store/record.js";
import type { Beginning } from "../store/results-folder.js";
import { unlessDamaged } from "../store/stored-json.js";
import { readRun, recordOf, type StoredRun } from "../store/stored-run.js";
import type { Dispatcher } from "./dispatcher.js";
import { changedEntries } from "./repeat-check.js";
import { entryAsked, samplesFor } from "./samples.js";

/** A run that is whole and finished. */
type EarlierRun = StoredRun & { readonly state: RunState; readonly summary: Summary; readonly record: RunRecord };

/** A job, with the files that its unchanged bots were seen to open, and the state that holds what it takes over. */
export interface Reuse extends Pick<Beginning, "job" | "state" | "fillRecord"> {
  /** Drops the tables of each bot that, once it is loaded, does not prove to be the same. It returns what is left. */
  readonly confirm: (dispatcher: Dispatcher) => Promise<ReusedTables>;
}

interface Reason {
  readonly why: string;
  /** Unset if it may well be the same bot, and nothing proves that. */
  readonly isChange?: true;
}

/** What an entry was in the earlier run. */
interface Past {
  /** The same bot's entry there, or -1. */
  readonly source: number;
  /** Set if it does not carry on from itself. */
  readonly reason: Reason | null;
}

/** For each table that is taken over, its number in the earlier run. */
type Moves = ReadonlyMap<number, number>;

const NEEDS_ITS_FOLDER = { why: 'it plays the same only in its own folder. List its data in "files"' };

/** Reads the run that `reuse` names. It refuses one that is damaged or unfinished. */
export function readEarlierRun(folder: string): EarlierRun {
  const refuse: (why: string, ...details: string[]) => never = (why, ...details) => {
    throw new InputError([`${folder} cannot be reused, because ${why}`, ...details.map((line) => `  ${line}`)]);
  };
  const refuseDamage = (...damage: string[]): never => refuse("it is damaged:", ...damage);
  const run = unlessDamaged(() => readRun(folder), refuseDamage)!;
  const { job, state, summary } = run;
  const record = recordOf(run);
  if (run.damage.length + record.damage.length > 0) refuseDamage(...run.damage, ...record.damage);
  if (run.manifest.shard) refuse("it is a shard. Merge the shards, and reuse that run");
  if (!summary?.complete || !state || nextRound(state) !== scheduleOf(job.terms, job.length).rounds)
    refuse(`it is unfinished. Finish it with ${option("resume", true)}`);
  return { ...run, state, summary, record };
}

export function planReuse(earlier: EarlierRun, asked: Job): Reuse {
  refuseOtherTerms(earlier, asked);
  const { job: before, summary } = earlier;
  const pasts = asked.entries.map((entry) => pastOf(earlier, asked, entry));
  const entriesBefore = pasts.map(({ source }) => before.entries[source]);
  const { moves, reordered } = matchTables(earlier, asked, pasts);
  const places = placesOf(summary);
  const namesBefore = asked.entries.map(({ name }, entry) => {
    const former = entriesBefore[entry]?.name ?? name;
    return places.has(name) || isListed(asked, former) ? name : former;
  });
  const job = {
    ...withBots(asked, (bot, entry) => entriesBefore[entry] && withOpenedOf(bot, entriesBefore[entry].bot)),
    // As a resumed run does, it goes on with the random numbers that it began with.
    terms: { ...asked.terms, streams: before.terms.streams },
    reused: {
      hash: earlier.manifest.hash,
      digest: summary.digest,
      places: namesBefore.map((name) => places.get(name) ?? null),
      left: [...places.keys()].filter((name) => !namesBefore.includes(name)),
      decks: decksOf(earlier, asked, moves),
    },
  };
  const state = stateWith(earlier, job, pasts, moves);
  return {
    job,
    state,
    confirm: async (dispatcher) => ({ ...(await confirmKept(earlier, pasts, dispatcher, state)), reordered }),
    fillRecord(record) {
      const kept = state.kept!.tables.map((table) => [table, moves.get(table)!] as const);
      record.copyFrom(earlier.record, 0, nextRound(earlier.state), kept);
    },
  };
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

function isListed({ entries }: Job, name: string): boolean {
  return entries.some((entry) => entry.name === name);
}

/** Finds an entry in the earlier run: under its name, or else under any. */
function pastOf(earlier: EarlierRun, job: Job, entry: JobEntry): Past {
  const before = earlier.job.entries;
  const against = (source: number): Reason | null =>
    reasonAgainst(earlier, source, { ...entry, bot: withOpenedOf(entry.bot, before[source]!.bot) });
  const namesake = before.findIndex(({ name }) => name === entry.name);
  const reason: Reason | null = namesake < 0 ? { why: "it is new", isChange: true } : against(namesake);
  if (!reason?.isChange) return { source: reason ? -1 : namesake, reason };
  const source = before.findIndex((_, each) => against(each) === null);
  const isRenamed = source >= 0 && namesake < 0 && !isListed(job, before[source]!.name);
  return { source, reason: isRenamed ? null : reason };
}

/** Why an entry's tables cannot be those of an entry of the earlier run, as far as that is known without asking it. */
function reasonAgainst({ job: before, botLog, manifest }: EarlierRun, source: number, entry: JobEntry): Reason | null {
  const changes = changesSince(entry, withUnnoted(before.entries[source]!, entry, manifest.startedAt));
  const isDealtAlike = entry.repeatable ? before.entries[source]!.repeatable : botLog.fresh.includes(source);
  if (!isDealtAlike) changes.push("repeatable has changed");
  if (changes.length > 0) return { why: changes.join("; "), isChange: true };
  if (disqualified(botLog).has(source)) return { why: "it was disqualified" };
  if (manifest.versions.luck !== luckVersionOf(before))
    return { why: "this release adjusts scores for luck in another way" };
  if (isVouchedFor(entry) || playsByItsParts(before, botLog, source)) return null;
  if (!botLog.unrepeatable.includes(source)) return NEEDS_ITS_FOLDER;
  const fix = 'To keep its tables in later runs, give its entry a "version"';
  return { why: `it does not repeat itself, so nothing can show that it is unchanged. ${fix}` };
}

/**
 * The first packing noted no surroundings and had no `version`. So today's version is taken for its own, and so is each
 * of today's surroundings that has not been touched since that run.
 */
function withUnnoted(was: JobEntry, { bot, version }: JobEntry, startedAt: string): JobEntry {
  if (was.bot.packing !== 1) return was;
  const untouched = Object.entries(bot.surroundings).filter(
    ([name]) => (statOf(resolve(bot.root, name))?.ctimeMs ?? 0) < Date.parse(startedAt),
  );
  const surroundings = { ...Object.fromEntries(untouched), ...was.bot.surroundings };
  return { ...was, version: was.version ?? version, bot: { ...was.bot, surroundings } };
}

/**
 * Finds the job's tables in an earlier run. A bot's slot decides its seats and what it sees as `view.player`, so a table
 * is the same only with its bots in the same order. `reordered` counts those that are played again for that alone.
 */
function matchTables(earlier: EarlierRun, job: Job, pasts: readonly Past[]): { moves: Moves; reordered: number } {
  const { job: before, state, record, botLog } = earlier;
  const { fresh } = botLog;
  // Copies of a bot can stand in for each other.
  const botsBefore = before.entries.map((entry, index) =>
    playsByItsParts(before, botLog, index) ? `${hashWithSurroundings(entry)} ${fresh.includes(index)}` : `${index}`,
  );
  const botsNow = pasts.map(({ source }) => botsBefore[source] ?? "new");
  const keysOf = (table: readonly number[], bots: readonly string[]): [seating: string, company: string] => {
    const seated = table.map((entry) => bots[entry]!);
    return [[...seated, ...table.map((entry) => table.indexOf(entry))].join(), seated.toSorted().join()];
  };

  const played = new Map<string, number[]>();
  const met = new Set<string>();
  const hasOtherLimits = !isDeepStrictEqual(job.limits, before.limits);
  for (const table of tablesInPlay(botLog, before)) {
    if (hasOtherLimits && botLog.breakdowns.some((fault) => fault.call?.table === table && hitLimit(fault))) continue;
    if (job.record && record.countRounds(0, nextRound(state), table, fresh) !== nextRound(state)) continue;
    const [seating, company] = keysOf(before.tables[table]!, botsBefore);
    played.set(seating, [...(played.get(seating) ?? []), table]);
    met.add(company);
  }
  const moves = new Map<number, number>();
  let reordered = 0;
  for (const [table, entries] of job.tables.entries()) {
    const [seating, company] = keysOf(entries, botsNow);
    const alike = played.get(seating);
    if (!alike && met.has(company) && entries.every((entry) => !pasts[entry]!.reason)) reordered++;
    // No two tables have the same fresh cards.
    if (alike?.length) moves.set(table, hasFreshCards(before, fresh, alike[0]!) ? alike.shift()! : alike[0]!);
  }
  return { moves, reordered };
}

/** Fresh cards go by a table's number. A table that has moved keeps its cards, and the others then get cards that no table has had. */
function decksOf({ job: before, botLog }: EarlierRun, job: Job, moves: Moves): number[] | null {
  const had = before.reused?.decks ?? [...before.tables.keys()];
  const fresh = [...moves].filter(([, source]) => hasFreshCards(before, botLog.fresh, source));
  if (fresh.every(([table, source]) => had[source] === table)) return null;
  const [sources, unused] = [new Map(fresh), Math.max(...had) + 1];
  return job.tables.map((_, table) => (sources.has(table) ? had[sources.get(table)!]! : unused + table));
}

/** The earlier run's state, with its tables and its entries numbered as in the job. */
function stateWith({ job: before, state: was }: EarlierRun, job: Job, pasts: readonly Past[], moves: Moves): RunState {
  const state = makeRunState(job, 0);
  const movedTotals = (totals: Totals): Totals => {
    const own = makeTotals(state.totals.shape);
    copyTables(own, totals, moves);
    return own;
  };
  const movedFaults = (faults: readonly FaultReport[]): FaultReport[] =>
    faults.flatMap(({ call, ...fault }) =>
      [...moves].flatMap(([table, source]) =>
        call?.table === source ? { ...fault, entry: job.tables[table]![call.slot]!, call: { ...call, table } } : [],
      ),
    );
  const movedEntries = (entries: readonly number[]): number[] =>
    pasts.flatMap(({ source }, entry) => (entries.includes(source) ? entry : []));
  // A sample holds the other seats' moves, so any table will do that has the bot in that slot and deals the same cards.
  const passed = was.passed.flatMap((sample) =>
    movedEntries([entryAsked(before, sample)]).flatMap((entry) => {
      const table = job.tables.findIndex(
        (own, each) => own[sample.slot] === entry && (!sample.fresh || moves.get(each) === sample.table),
      );
      return table < 0 ? [] : { ...sample, table };
    }),
  );
  const fresh = [...new Set([...state.botLog.fresh, ...movedEntries(was.botLog.fresh)])];
  const botLog = {
    ...state.botLog,
    fresh,
    unrepeatable: [...fresh],
    selfContained: movedEntries(was.botLog.selfContained),
    needOwnFolder: movedEntries(was.botLog.needOwnFolder),
    joined: was.botLog.joined && moves.size > 0,
  };
  const kept = {
    tables: [...moves.keys()],
    totals: movedTotals(was.totals),
    short: was.short && { ...was.short, totals: movedTotals(was.short.totals) },
    breakdowns: movedFaults(was.botLog.breakdowns),
    firstFaults: movedFaults(was.botLog.firstFaults),
  };
  return { ...state, botLog, passed, kept };
}

/** A bot is not proven if it has opened other files in loading, or does not answer a sample of its earlier hands alike. */
async function confirmKept(
  earlier: EarlierRun,
  pasts: readonly Past[],
  dispatcher: Dispatcher,
  state: RunState,
): Promise<Omit<ReusedTables, "reordered">> {
  const { job, botLog } = dispatcher;
  const unproven = new Map<number, Reason>();
  const toAsk = new Set<number>();
  for (const [entry, { source }] of pasts.entries()) {
    const reason = source < 0 ? null : reasonAgainst(earlier, source, job.entries[entry]!);
    if (reason) unproven.set(entry, reason);
    if (source < 0 || reason || !isChecked(job, botLog.fresh, entry) || isVouchedFor(job.entries[entry]!)) continue;
    if (state.passed.some((sample) => entryAsked(job, sample) === entry)) toAsk.add(entry);
    else unproven.set(entry, { why: "that run kept no hand that it can be asked about again" });
  }
  const samples = samplesFor(job, state.passed, (entry) => toAsk.has(entry));
  for (const entry of await changedEntries(dispatcher, samples))
    unproven.set(entry, { why: "it answers a sample of its earlier hands differently", isChange: true });
  // A run of an earlier release had no trial.
  const untried = samplesFor(job, samples, (entry) => !unproven.has(entry) && !botLog.selfContained.includes(entry));
  for (const entry of await changedEntries(dispatcher, untried, { hasPartsOnly: true }))
    unproven.set(entry, NEEDS_ITS_FOLDER);

  botLog.selfContained = [...new Set([...botLog.selfContained, ...toAsk])].filter((entry) => !unproven.has(entry));
  dropKept(state, (table) => job.tables[table]!.some((entry) => unproven.has(entry)));
  state.passed = samplesFor(job, state.passed, (entry) => !unproven.has(entry));
  const reasons = job.entries.flatMap(({ name }, entry) => {
    const reason = pasts[entry]!.reason ?? unproven.get(entry);
    return reason ? { name, ...reason } : [];
  });
  return {
    folder: earlier.folder,
    kept: state.kept!.tables.length,
    length: earlier.job.length,
    isExtended: keptRounds(job, state) < scheduleOf(job.terms, job.length).rounds,
    played: otherTables(job, state).length,
    changed: reasons.flatMap(({ name, isChange }) => (isChange ? name : [])),
    reasons: reasons.map(({ name, why }) => ({ name, why })),
  };
}
