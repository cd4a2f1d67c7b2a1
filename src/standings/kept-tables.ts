// The tables that a run has taken over join its totals once the other tables have been played as far.
import { scheduleOf } from "../match/kind.js";
import { noteBreakdown, noteFirstFault, tablesInPlay } from "./bot-log.js";
import type { Job } from "../pool/job.js";
import type { FaultReport } from "../pool/task.js";
import { copyTables, makeTotals, type Totals } from "../stats/totals.js";
import type { RunState } from "./run-state.js";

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
  const isHere = ({ call }: FaultReport): boolean =>
    kept.tables.includes(call!.table) && call!.round < kept.totals.rounds === (part === "full");
  for (const fault of kept.breakdowns.filter(isHere)) noteBreakdown(state.botLog, fault);
  for (const fault of kept.firstFaults.filter(isHere)) noteFirstFault(state.botLog, job, fault);
}
