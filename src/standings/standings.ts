import { PAIRINGS } from "../experiment/tables.js";
import { type Measure, measuresOf } from "../match/kind.js";
import { isFreezeout, rotationsOf } from "../match/terms.js";
import type { Job } from "../pool/job.js";
import { bounded, type Estimate, holm } from "../stats/interval.js";
import { type Measured, measureOf, nonZeroBlocks, nonZeroRounds, type Subject, subjectsAt } from "../stats/scores.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/stopping.js";
import { Count, Kind, rateOf, styleOf, wholeOf } from "../stats/style.js";
import { disqualified, strikesOf, tablesInPlay } from "./bot-log.js";
import { countedTables, countRounds, handsAt, partsOf, type RunState, scaleOf } from "./run-state.js";
import type { Row, TournamentRecord, Winnings } from "./summary.js";

export const NO_WINNINGS: Winnings = { bb100: null, stderr: null, ci95: null };

/** Whether a run sets one bot against the others table by table, so that their scores cannot be ranked. */
export function isGauntlet({ terms, tables }: Job): boolean {
  return PAIRINGS[terms.format].isOneAgainstAll && tables.length > 1;
}

/** Whether a run ranks its entries on only some of the tables that they could make. */
export function isSampled({ terms, tables, entries }: Job): boolean {
  const pairing = PAIRINGS[terms.format];
  return !pairing.isOneAgainstAll && tables.length < pairing.count(entries.length, terms.seats);
}

/** The least and the most of the prizes that a place gets. */
export function prizeRangeOf({ terms }: Job): [number, number] {
  const payouts = isFreezeout(terms) ? terms.payouts : [];
  const prizes = Array.from({ length: terms.seats }, (_, place) => payouts[place] ?? 0);
  return [Math.min(...prizes), Math.max(...prizes)];
}

/** A freezeout's estimates, each with the interval that suits the least and the most that a round can score. */
export function boundedRecord(job: Job, record: TournamentRecord, rounds: number): TournamentRecord {
  return {
    ...record,
    winShare: bounded(record.winShare, rounds, [0, 1]),
    meanPlace: bounded(record.meanPlace, rounds, [1, job.terms.seats]),
    prizeShare: bounded(record.prizeShare, rounds, prizeRangeOf(job)),
  };
}

/** The entries' scores and rows at all the tables that count, or at some of them. */
export class Standings {
  readonly subjects: readonly Subject[];
  /** The entries so few of whose rounds had a result that their intervals may be too narrow. A freezeout's allow for that. */
  readonly unsure: readonly number[];
  /** Whether the sums by entry and round are not of these tables: they miss some that were taken over, or hold others. */
  private readonly lacksEntrySums: boolean;

  /** `whole` is the standings of the whole run, if these are of a part. */
  constructor(
    private readonly job: Job,
    private readonly state: RunState,
    readonly tables: readonly number[] = countedTables(job, state),
    private readonly whole?: Standings,
  ) {
    this.subjects = subjectsAt(job.tables, tables);
    this.lacksEntrySums = whole !== undefined || job.reused !== undefined || lostTablesOnTheWay(job, state);
    const isUnsure = (each: Subject): boolean => this.tellingRounds(each) < FEWEST_TELLING_ROUNDS;
    this.unsure =
      whole?.unsure ?? (isFreezeout(job.terms) ? [] : this.subjects.filter(isUnsure).map(({ entry }) => entry));
  }

  /** The standings at some of the tables. */
  at(tables: readonly number[]): Standings {
    return new Standings(this.job, this.state, tables, this);
  }

  nameOf({ entry }: Pick<Subject, "entry">): string {
    return this.job.entries[entry]!.name;
  }

  /** A subject's score, or its lead over a rival, in the measure that the run ranks by unless another is named. */
  score(subject: Subject, rival?: Subject, measure: Measure = measuresOf(this.job.terms).at(-1)!): Measured {
    const { job, state } = this;
    const basis = this.tables.length === 1 ? "table" : this.lacksEntrySums ? "blocks" : "entries";
    const index = measuresOf(job.terms).indexOf(measure);
    return measureOf(partsOf(job, state), basis, index, scaleOf(job, measure), subject, rival);
  }

  /**
   * In how many rounds a subject's result, in the measure that the run ranks by, was not zero. Where the count by round
   * is not that of these tables, it is in how many blocks.
   */
  tellingRounds(subject: Subject): number {
    const [parts, measure] = [partsOf(this.job, this.state), measuresOf(this.job.terms).length - 1];
    return this.lacksEntrySums ? nonZeroBlocks(parts, measure, subject) : nonZeroRounds(parts, measure, subject.entry);
  }

  /** A subject's lead over a rival, to be tested. It has no standard error where too few rounds had a result. */
  difference(subject: Subject, rival: Subject): Measured {
    const lead = this.score(subject, rival);
    const unsure = [subject, rival].filter(({ entry }) => this.unsure.includes(entry));
    return unsure.length >= (this.job.terms.seats === 2 ? 1 : 2) ? { ...lead, stderr: null, ci95: null } : lead;
  }

  /** Best first. Over the whole of a gauntlet there are no ranks and no ties, and the order is the config's. */
  rows(): Row[] {
    if (!this.whole && isGauntlet(this.job)) return this.subjects.map((subject) => this.rowOf(subject));
    const isDrawn = !this.whole && isSampled(this.job);
    const ranked = this.subjects.map((subject) => {
      const draw = isDrawn ? this.drawVariance(subject) : 0;
      return { ...subject, mean: this.score(subject).mean, draw, tiedWith: [] as string[] };
    });
    ranked.sort((a, b) => b.mean - a.mean);
    const pairs = ranked.flatMap((a, index) => ranked.slice(index + 1).map((b) => [a, b] as const));
    const differences = pairs.map(([a, b]) => {
      const lead = this.difference(a, b);
      return { ...lead, stderr: lead.stderr === null ? null : Math.sqrt(lead.stderr ** 2 + a.draw + b.draw) };
    });
    const rounds = differences[0]?.rounds ?? 0;
    const isReal = holm(
      differences,
      rounds,
      Math.min(rounds, ...(isDrawn ? ranked.map(({ rows }) => rows.length) : [])),
    );
    for (const [a, b] of pairs.filter((_, index) => !isReal[index])) {
      a.tiedWith.push(this.nameOf(b));
      b.tiedWith.push(this.nameOf(a));
    }
    return ranked.map((subject) => this.rowOf(subject, subject.tiedWith));
  }

  /** How far a subject's score may vary with which of its possible tables were drawn. One table tells nothing of that. */
  private drawVariance(subject: Subject): number {
    const { terms, entries } = this.job;
    const scores = subject.rows.map(
      (row) => this.at([Math.floor(row / terms.seats)]).score({ ...subject, rows: [row], seats: 1 }).mean,
    );
    const { length } = scores;
    if (length < 2) return Infinity;
    const mean = scores.reduce((sum, score) => sum + score) / length;
    const variance = scores.reduce((sum, score) => sum + (score - mean) ** 2, 0) / (length - 1);
    const possible = (PAIRINGS[terms.format].count(entries.length, terms.seats) * terms.seats) / entries.length;
    return (variance / length) * (1 - length / possible);
  }

  rowOf(subject: Subject, tiedWith: string[] = []): Row {
    const { job, state, whole } = this;
    const counts = new Float64Array(Count.Size);
    for (const { totals } of partsOf(job, state)) {
      for (const row of subject.rows)
        for (let i = 0; i < Count.Size; i++) counts[i]! += totals.counts[row * Count.Size + i]!;
    }
    const { hands, chips } = wholeOf(counts);
    const winningsIn = (measure?: Measure): Winnings => {
      if (hands === 0 || isFreezeout(job.terms)) return NO_WINNINGS;
      const { mean, stderr, ci95 } = this.score(subject, undefined, measure);
      return { bb100: mean, stderr, ci95 };
    };
    // A fault that came between calls to it belongs to no table.
    const strays = whole ? [] : strikesOf(state.botLog, subject.entry).filter(({ call }) => call === null);
    return {
      name: this.nameOf(subject),
      status: "ok",
      hands,
      chips,
      ...winningsIn(),
      raw: winningsIn("chips"),
      winRate: rateOf(counts, Kind.Won),
      ...(isFreezeout(job.terms) && { tournaments: this.recordOf(subject) }),
      tiedWith,
      faults: counts[Count.Faults]! + strays.length,
      ...(!whole && { style: styleOf(counts) }),
    };
  }

  private recordOf(subject: Subject): TournamentRecord {
    const { job, state } = this;
    const scoreIn = (measure: Measure): Estimate => this.score(subject, undefined, measure);
    const [winShare, meanPlace, prizeShare] = [scoreIn("wins"), scoreIn("place"), scoreIn("prize")];
    const played = subject.seats * countRounds(state) * rotationsOf(job.terms);
    const record = { played, wins: Math.round(winShare.mean * played), winShare, meanPlace, prizeShare };
    return boundedRecord(job, record, countRounds(state));
  }
}

/**
 * Whether tables were left out after they had been played, so that the entries' sums by round hold them too. A bot that
 * broke down counts whenever it did so, since how much was played by then depends on the workers.
 */
function lostTablesOnTheWay(job: Job, state: RunState): boolean {
  const inPlay = new Set(tablesInPlay(state.botLog, job));
  const isLost = (_: unknown, table: number): boolean => !inPlay.has(table) && handsAt(state, table) > 0;
  return disqualified(state.botLog).size > state.botLog.unloadable.length || job.tables.some(isLost);
}
