import {
  type Measure,
  measuresOf,
  PARTS_OF_A_CHIP,
  PARTS_OF_A_PLACE,
  PARTS_OF_A_PRIZE,
  playsPerMatch,
  scheduleOf,
} from "../match/kind.js";
import type { Sample } from "../match/record.js";
import { type BotLog, makeBotLog, noteBreakdown, noteFirstFault, tablesInPlay } from "./bot-log.js";
import type { Job } from "../pool/job.js";
import type { FaultReport } from "../pool/task.js";
import type { Part } from "../stats/scores.js";
import { copyTables, makeTotals, type Shape, type Totals } from "../stats/totals.js";

/** The totals of some rounds that have no gaps. */
export interface Rounds {
  /** Of the full ones. */
  totals: Totals;
  /** A short last round is kept apart, and played again if the run is extended. */
  short: { readonly deals: number; readonly totals: Totals } | null;
}

/** Tables that were taken over from an earlier run, numbered as in this one. */
interface Kept extends Rounds, Pick<BotLog, "breakdowns" | "firstFaults"> {
  readonly tables: readonly number[];
}

/** All that is known of a run so far: what a checkpoint holds. */
export interface RunState extends Rounds {
  /** Its first round: 0, unless it is a shard. */
  readonly from: number;
  /** They are held until the run is finished, since it may have to start again. */
  kept: Kept | null;
  /** How many of the totals' hands came from them. */
  keptHands: number;
  readonly botLog: BotLog;
  /** Some that the bots have passed in the repeat check, and until its end, some that they have yet to be asked. */
  passed: readonly Sample[];
  unasked: readonly Sample[];
  /** How long the record was. */
  recordBytes: number;
  /** The fault that ended the run, if one did. */
  stoppedBy: FaultReport | null;
  /** Spent in play, before and after any resuming. */
  seconds: number;
}

export function makeRunState(job: Job, from: number, botLog: BotLog = makeBotLog(job)): RunState {
  return {
    from,
    totals: makeTotals(shapeOf(job)),
    short: null,
    kept: null,
    keptHands: 0,
    botLog,
    passed: [],
    unasked: [],
    recordBytes: 0,
    stoppedBy: null,
    seconds: 0,
  };
}

/** Takes a run's state back to its first round, because these tables are to be dealt anew. */
export function restartRunState(job: Job, state: RunState, isAnew: (table: number) => boolean): void {
  Object.assign(state, { totals: makeTotals(shapeOf(job)), short: null, keptHands: 0, unasked: [], seconds: 0 });
  dropKept(state, isAnew);
  for (const faults of [state.botLog.breakdowns, state.botLog.firstFaults])
    faults.splice(0, faults.length, ...faults.filter(({ call }) => call === null || !isAnew(call.table)));
}

/** These tables are to be played after all. */
export function dropKept(state: RunState, isDropped: (table: number) => boolean): void {
  state.kept &&= { ...state.kept, tables: state.kept.tables.filter((table) => !isDropped(table)) };
}

export function countRounds({ totals, short }: Rounds): number {
  return totals.rounds + (short ? 1 : 0);
}

/** The first round that has not been played. */
export function nextRound(state: RunState): number {
  return state.from + countRounds(state);
}

export function partsOf({ terms }: Job, { totals, short }: RunState): Part[] {
  const parts = [{ totals, plays: playsPerMatch(terms, terms.dealsPerMatch) }];
  return short ? [...parts, { totals: short.totals, plays: playsPerMatch(terms, short.deals) }] : parts;
}

/** The hands played at a table. */
export function handsAt({ totals, short }: RunState, table: number): number {
  return totals.hands[table]! + (short?.totals.hands[table] ?? 0);
}

/** The two words that a table gives to the digest. */
export function digestAt({ totals, short }: RunState, table: number): number[] {
  return [2 * table, 2 * table + 1].map((at) => (totals.digests[at]! + (short?.totals.digests[at] ?? 0)) | 0);
}

/** The hands that this run has played itself at all tables, those of disqualified bots too. */
export function handsPlayed(state: RunState): number {
  return Math.max(0, state.totals.hands.reduce((sum, _, table) => sum + handsAt(state, table), 0) - state.keptHands);
}

/** What the timeline rounds a prize to. It is part of the checkpoint's format. */
const PRIZE_GRAIN = 840;

/** The shape of a job's totals. */
export function shapeOf({ terms, tables, entries }: Job): Shape {
  const grains = measuresOf(terms).map((measure) =>
    measure === "adjusted" ? PARTS_OF_A_CHIP : measure === "prize" ? PRIZE_GRAIN : 1,
  );
  return { tables: tables.length, seats: terms.seats, entries: entries.length, grains };
}

/** What one part of a measure comes to, in the units that it is reported in. */
export function scaleOf({ terms }: Job, measure: Measure): number {
  const bb100 = 100 / terms.rules.bigBet;
  const place = 1 / PARTS_OF_A_PLACE;
  return { chips: bb100, adjusted: bb100 / PARTS_OF_A_CHIP, wins: place, place, prize: 1 / PARTS_OF_A_PRIZE }[measure];
}

// The tables that a run has taken over join its totals once the other tables have been played as far.

/** The kept tables that the totals do not hold yet. */
export function waitingTables({ kept, totals }: RunState): readonly number[] {
  return kept && totals.rounds < kept.totals.rounds ? kept.tables : [];
}

/** The tables that a summary is made of: all that are in play and in the totals. */
export function countedTables(job: Job, state: RunState): number[] {
  const waiting = new Set(waitingTables(state));
  return tablesInPlay(state.botLog, job).filter((table) => !waiting.has(table));
}

/** The first round of this job that the kept tables lack. Their short round is of use only if the job ends with the same. */
export function keptRounds(job: Job, { kept }: RunState): number {
  if (!kept?.tables.length) return 0;
  const { fullRounds, rounds, lastDeals } = scheduleOf(job.terms, job.length);
  return fullRounds === kept.totals.rounds && kept.short?.deals === lastDeals ? rounds : kept.totals.rounds;
}

/** The tables in play that were not kept. */
export function otherTables(job: Job, { kept, botLog }: RunState): number[] {
  const own = new Set(kept?.tables);
  return tablesInPlay(botLog, job).filter((table) => !own.has(table));
}

/** Adds the kept tables' full rounds to the state, or their short one. The other tables have just got that far, if there are any. */
export function joinKept(job: Job, state: RunState, part: "full" | "short"): void {
  const kept = state.kept!;
  const join = (own: Totals, theirs: Totals): void => {
    copyTables(own, theirs, new Map(kept.tables.map((table) => [table, table])));
    for (const table of kept.tables) state.keptHands += theirs.hands[table]!;
  };
  if (part === "full") join(state.totals, kept.totals);
  else join((state.short ??= { ...kept.short!, totals: makeTotals(kept.totals.shape) }).totals, kept.short!.totals);
  const partOf = (round: number): typeof part => (round < kept.totals.rounds ? "full" : "short");
  const isHere = ({ call }: FaultReport): boolean => kept.tables.includes(call!.table) && partOf(call!.round) === part;
  for (const fault of kept.breakdowns.filter(isHere)) noteBreakdown(state.botLog, fault);
  for (const fault of kept.firstFaults.filter(isHere)) noteFirstFault(state.botLog, job, fault);
}
