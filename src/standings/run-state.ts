import { playsPerMatch } from "../match/kind.js";
import type { Sample } from "../match/record.js";
import { type BotLog, makeBotLog } from "./bot-log.js";
import type { Job } from "../pool/job.js";
import type { FaultReport } from "../pool/task.js";
import type { Part } from "../stats/scores.js";
import { makeTotals, type Totals } from "../stats/totals.js";
import { shapeOf } from "./shape.js";

/** Tables that were taken over from an earlier run, numbered as in this one. */
export interface Kept {
  readonly tables: readonly number[];
  /** Of the earlier run's full rounds, and of its short one. */
  readonly totals: Totals;
  readonly short: RunState["short"];
  readonly breakdowns: readonly FaultReport[];
  readonly firstFaults: readonly FaultReport[];
}

/** All that is known of a run so far: what a checkpoint holds. Its rounds have no gaps. */
export interface RunState {
  /** Its first round: 0, unless it is a shard. */
  readonly from: number;
  /** Of its full rounds. */
  totals: Totals;
  /** A short last round is kept apart, and played again if the run is extended. */
  short: { readonly deals: number; readonly totals: Totals } | null;
  /** They are held until the run is finished, since it may have to start again. */
  kept: Kept | null;
  /** How many of the totals' hands came from them. */
  keptHands: number;
  readonly botLog: BotLog;
  /** Some that the bots have passed in the repeat check, and some that they have yet to be asked. */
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

/** The first round that has not been played. */
export function nextRound({ from, totals, short }: RunState): number {
  return from + totals.rounds + (short ? 1 : 0);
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
