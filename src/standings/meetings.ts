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

export function subjectAt(job: Job, tables: readonly number[], name: string): Subject {
  return subjectsAt(job.tables, tables).find(({ entry }) => job.entries[entry]!.name === name)!;
}

/** The interval of one bot's score less another's, at tables that they share. */
function intervalOfLead(
  job: Job,
  standings: Standings,
  tables: readonly number[],
  pair: readonly string[],
): Estimate["ci95"] {
  const [subject, rival] = pair.map((name) => subjectAt(job, tables, name));
  const lead = standings.at(tables).difference(subject!, rival!);
  if (!kindOf(job.terms).score.isShare) return lead.ci95;
  const [least, most] = prizeRangeOf(job);
  return bounded(lead, lead.rounds, [least - most, most - least]).ci95;
}

/**
 * By name and then by rival, among the first `most` bots. Heads-up, a lead is the bot's own score above par; at larger tables
 * it is its score less the rival's, as a mean over the tables that they share, whose interval needs the checkpoint.
 */
export function meetingsOf(
  job: Job,
  summary: Summary,
  state: RunState | null,
  most: number,
): Map<string, Map<string, Meeting>> {
  const { tables, headsUp } = summary;
  const bots = summary.bots.slice(0, most);
  const par = kindOf(job.terms).score.par(job.terms);
  const standings = state && new Standings(job, state);
  const beaten = new Map(headsUp?.beats.map(({ name, others }) => [name, new Set(others)]));
  const isSignificant = ({ name, tiedWith }: Row, rival: string): boolean | null =>
    headsUp
      ? beaten.get(name)!.has(rival) || beaten.get(rival)!.has(name)
      : tables.length === 1
        ? !tiedWith.includes(rival)
        : null;
  const meetingsFor = (row: Row): [string, Meeting][] => {
    const own = tables.filter((table) => table.bots.some(({ name }) => name === row.name));
    return bots.flatMap(({ name: rival }): [string, Meeting][] => {
      const shared = own.filter((table) => table.bots.some(({ name }) => name === rival));
      if (rival === row.name || shared.length === 0) return [];
      const scoresOf = (bot: string): Estimate[] =>
        shared.map((table) => scoreOf(table.bots.find(({ name }) => name === bot)!));
      const meanOf = (bot: string): number => scoresOf(bot).reduce((sum, { mean }) => sum + mean, 0) / shared.length;
      const lead = meanOf(row.name) - (job.terms.seats === 2 ? par : meanOf(rival));
      const { ci95: alone } = scoresOf(row.name)[0]!;
      const indexes = shared.map(({ table }) => table - 1);
      const ci95: Meeting["ci95"] =
        job.terms.seats === 2
          ? alone && [alone[0] - par, alone[1] - par]
          : standings && intervalOfLead(job, standings, indexes, [row.name, rival]);
      return [[rival, { lead, ci95, isSignificant: isSignificant(row, rival) }]];
    });
  };
  return new Map(bots.map((row) => [row.name, new Map(meetingsFor(row))]));
}

/** The same as a table, with a row for each ordered pair. */
export function pairsOf(
  meetings: Iterable<readonly [string, ReadonlyMap<string, Meeting>]>,
): Record<
  "bot" | "against" | "lead" | "ci95Low" | "ci95High" | "significant",
  string | number | boolean | null | undefined
>[] {
  return [...meetings].flatMap(([bot, rivals]) =>
    [...rivals].map(([against, { lead, ci95, isSignificant }]) => ({
      bot,
      against,
      lead,
      ci95Low: ci95?.[0],
      ci95High: ci95?.[1],
      significant: isSignificant,
    })),
  );
}
