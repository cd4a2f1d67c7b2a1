// The figures of a report that the summary does not hold.
import { measuresOf } from "../../match/measures.js";
import { tablesInPlay } from "../../runner/conduct.js";
import type { Job } from "../../runner/job.js";
import { type Ledger, partsOf } from "../../runner/ledger.js";
import { scaleOf } from "../../runner/standings.js";
import type { Row, Summary } from "../../runner/summary.js";
import type { Estimate } from "../../stats/interval.js";
import { subjectsAt } from "../../stats/scores.js";
import { blocksOf } from "../../stats/timeline.js";

/** A value, and the half-width of its 95% band. */
export interface Banded {
  readonly value: number;
  readonly margin: number;
}

/** Where a bot stood after so many hands, or tournaments, at each table. */
export interface Moment {
  readonly plays: number;
  /** Its score so far. */
  readonly rate: Banded;
  /** The big bets that it had won; in a freezeout, prize pools above an even share. Both are means over its tables. */
  readonly total: Banded;
}

/** How one bot did against another. */
export interface Meeting {
  readonly lead: number;
  /** Whether the difference is certain, or `null` where the run makes no test of it. */
  readonly isCertain: boolean | null;
}

/** What a ranked row is ranked by: bb100, or its share of the prizes. */
export function scoreOf(row: Row): Estimate {
  return row.tournaments?.prizeShare ?? { mean: row.bb100!, stderr: row.stderr, ci95: row.ci95 };
}

/** The score of a bot that neither wins nor loses. */
export function parOf({ terms }: Job): number {
  return terms.format === "freezeout" ? 1 / terms.seats : 0;
}

/** A row's course through the run. Bands take the spread between rounds from the whole run, so they end on its interval. */
export function courseOf(job: Job, ledger: Ledger, row: Row): Moment[] {
  const measures = measuresOf(job.terms);
  const measure = measures.length - 1;
  const subject = subjectsAt(job.tables, tablesInPlay(ledger.conduct, job)).find(
    ({ entry }) => job.entries[entry]!.name === row.name,
  )!;
  const { grains, tables, seats } = ledger.totals.shape;
  const unit = (grains[measure]! * scaleOf(job, measures[measure]!)) / subject.seats;
  let plays = 0;
  let sum = 0;
  const running = partsOf(job, ledger).flatMap((part) =>
    blocksOf(part.totals.timeline).map((block) => {
      plays += block.rounds * part.plays;
      for (const at of subject.rows) sum += block.sums[measure * tables * seats + at]!;
      return { plays, value: (unit * sum) / plays };
    }),
  );
  const { mean, ci95 } = scoreOf(row);
  return running.map((point) => {
    // The timeline is rounded, and the summary is exact.
    const value = point.plays === plays ? mean : point.value;
    const margin = ci95 === null ? 0 : (ci95[1] - mean) * Math.sqrt(plays / point.plays);
    const times = row.tournaments ? point.plays : point.plays / 100;
    return {
      plays: point.plays,
      rate: { value, margin },
      total: { value: (value - parOf(job)) * times, margin: margin * times },
    };
  });
}

/**
 * By name and then by rival. Heads-up, a lead is the bot's own score above par; at larger tables it is its score less
 * the rival's, as a mean over the tables that they share.
 */
export function meetingsOf(job: Job, { bots, tables, headsUp }: Summary): Map<string, Map<string, Meeting>> {
  const leads = new Map(bots.map(({ name }) => [name, new Map<string, number[]>()]));
  for (const table of tables) {
    for (const row of table.bots) {
      for (const rival of table.bots.filter((other) => other !== row)) {
        const own = leads.get(row.name)!;
        if (!own.has(rival.name)) own.set(rival.name, []);
        own.get(rival.name)!.push(scoreOf(row).mean - (job.terms.seats === 2 ? parOf(job) : scoreOf(rival).mean));
      }
    }
  }
  const beaten = new Map(headsUp?.beats.map(({ name, others }) => [name, new Set(others)]));
  const isCertain = ({ name, tiedWith }: Row, rival: string): boolean | null =>
    headsUp
      ? beaten.get(name)!.has(rival) || beaten.get(rival)!.has(name)
      : tables.length === 1
        ? !tiedWith.includes(rival)
        : null;
  return new Map(
    bots.map((row) => [
      row.name,
      new Map(
        [...leads.get(row.name)!].map(([rival, each]) => [
          rival,
          { lead: each.reduce((sum, lead) => sum + lead) / each.length, isCertain: isCertain(row, rival) },
        ]),
      ),
    ]),
  );
}
