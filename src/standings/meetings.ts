// How each bot did against each other one.
import { kindOf } from "../match/kind.js";
import type { Job } from "../pool/job.js";
import { bounded, type Estimate } from "../stats/interval.js";
import { type Subject, subjectsAt } from "../stats/scores.js";
import type { RunState } from "./run-state.js";
import { prizeRangeOf, Standings } from "./standings.js";
import { type Row, scoreOf, type Summary } from "./summary.js";

/** How one bot did against another. */
export interface Meeting {
  readonly lead: number;
  /** Of this pair alone, with no correction for the others. */
  readonly ci95: Estimate["ci95"];
  /** Whether the difference is significant, or `null` where the run makes no test of it. */
  readonly isSignificant: boolean | null;
}

/** By name, and then by rival. */
type Meetings = ReadonlyMap<string, ReadonlyMap<string, Meeting>>;

export function subjectAt(job: Job, tables: readonly number[], name: string): Subject {
  return subjectsAt(job.tables, tables).find(({ entry }) => job.entries[entry]!.name === name)!;
}

/**
 * Among the first `most` bots. Heads-up, a lead is the bot's own score above par; at larger tables it is its score less
 * the rival's, as a mean over the tables that they share, whose interval needs the checkpoint.
 */
export function meetingsOf(job: Job, summary: Summary, state: RunState | null, most: number): Meetings {
  const { tables, headsUp } = summary;
  const { score } = kindOf(job.terms);
  const even = score.par(job.terms);
  const [least, top] = prizeRangeOf(job);
  const standings = state && new Standings(job, state);
  const beaten = new Map(headsUp?.beats.map(({ name, others }) => [name, new Set(others)]));

  const meetingOf = ({ name, tiedWith }: Row, rival: string, shared: typeof tables): Meeting => {
    const scoresOf = (bot: string): Estimate[] =>
      shared.map(({ bots }) => scoreOf(bots.find((row) => row.name === bot)!));
    const isBeaten = headsUp && (beaten.get(name)!.has(rival) || beaten.get(rival)!.has(name));
    const isSignificant = isBeaten ?? (tables.length === 1 ? !tiedWith.includes(rival) : null);
    const { mean, ci95 } = scoresOf(name)[0]!;
    if (job.terms.seats === 2)
      return { lead: mean - even, ci95: ci95 && [ci95[0] - even, ci95[1] - even], isSignificant };
    const meanOf = (bot: string): number => scoresOf(bot).reduce((sum, each) => sum + each.mean, 0) / shared.length;
    const indexes = shared.map(({ table }) => table - 1);
    const gap = standings?.at(indexes).difference(subjectAt(job, indexes, name), subjectAt(job, indexes, rival));
    const interval = gap && score.isShare ? bounded(gap, gap.rounds, [least - top, top - least]) : gap;
    return { lead: meanOf(name) - meanOf(rival), ci95: interval?.ci95 ?? null, isSignificant };
  };
  const rows = summary.bots.slice(0, most);
  const tablesOf = (name: string, among = tables): typeof tables =>
    among.filter(({ bots }) => bots.some((row) => row.name === name));
  const meetingsFor = (row: Row, own = tablesOf(row.name)): [string, Meeting][] =>
    rows.flatMap(({ name }) => {
      const shared = name === row.name ? [] : tablesOf(name, own);
      return shared.length === 0 ? [] : [[name, meetingOf(row, name, shared)]];
    });
  return new Map(rows.map((row) => [row.name, new Map(meetingsFor(row))]));
}
