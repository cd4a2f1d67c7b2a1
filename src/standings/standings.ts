import { PAIRINGS } from "../experiment/tables.js";
import { type Measure, measuresOf } from "../match/kind.js";
import { isFreezeout } from "../match/terms.js";
import type { Job } from "../pool/job.js";
import { bounded, type Estimate, holm } from "../stats/interval.js";
import {
  type Basis,
  type Measured,
  measureOf,
  nonZeroBlocks,
  nonZeroRounds,
  type Part,
  type Subject,
  subjectsAt,
} from "../stats/scores.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/stopping.js";
import { Count, Kind, rateOf, styleOf, wholeOf } from "../stats/style.js";
import { disqualified, tablesInPlay } from "./bot-log.js";
import { countedTables, handsAt, nextRound, partsOf, type RunState, scaleOf } from "./run-state.js";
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
  private readonly parts: readonly Part[];
  private readonly measures: readonly Measure[];
  private readonly basis: Basis;
  /** The standings of the whole run, which may be these. */
  private readonly whole: Standings;
  /** Whether the sums by entry and round miss tables that were taken over, or hold tables that were lost. */
  private readonly lacksEntrySums: boolean;
  /** The entries that have too few rounds with a result. Found when first needed. */
  private unsure: ReadonlySet<number> | undefined;

  constructor(
    private readonly job: Job,
    private readonly state: RunState,
    within?: { readonly whole: Standings; readonly tables: readonly number[] },
  ) {
    const tables = within?.tables ?? countedTables(job, state);
    this.parts = partsOf(job, state);
    this.measures = measuresOf(job.terms);
    this.subjects = subjectsAt(job.tables, tables);
    this.whole = within?.whole ?? this;
    this.lacksEntrySums = !within && (job.reused !== undefined || lostTablesOnTheWay(job, state));
    this.basis = tables.length === 1 ? "table" : within || this.lacksEntrySums ? "blocks" : "entries";
  }

  /** The standings at some of the tables. */
  at(tables: readonly number[]): Standings {
    return new Standings(this.job, this.state, { whole: this.whole, tables });
  }

  /** A subject's score, or its lead over a rival, in the measure that the run ranks by unless another is named. */
  score(subject: Subject, rival?: Subject, measure: Measure = this.measures.at(-1)!): Measured {
    return measureOf(
      this.parts,
      this.basis,
      this.measures.indexOf(measure),
      scaleOf(this.job, measure),
      subject,
      rival,
    );
  }

  /**
   * In how many rounds a subject's result, in the measure that the run ranks by, was not zero. Where the count by round
   * is not that of these tables, it is in how many blocks.
   */
  tellingRounds(subject: Subject): number {
    const measure = this.measures.length - 1;
    return this.lacksEntrySums
      ? nonZeroBlocks(this.parts, measure, subject)
      : nonZeroRounds(this.parts, measure, subject.entry);
  }

  /** Whether so few of an entry's rounds had a result that its interval may be too narrow. A freezeout's allow for that. */
  isUnsure({ entry }: Subject): boolean {
    const { whole } = this;
    whole.unsure ??= new Set(
      whole.subjects.filter((each) => whole.tellingRounds(each) < FEWEST_TELLING_ROUNDS).map((each) => each.entry),
    );
    return !isFreezeout(this.job.terms) && whole.unsure.has(entry);
  }

  /** A subject's lead over a rival, to be tested. It has no standard error where too few rounds had a result. */
  difference(subject: Subject, rival: Subject): Measured {
    const lead = this.score(subject, rival);
    const both = [subject, rival];
    const isUntold = both.filter((each) => this.isUnsure(each)).length >= (this.job.terms.seats === 2 ? 1 : 2);
    return isUntold ? { ...lead, stderr: null, ci95: null } : lead;
  }

  /** Best first. Over the whole of a gauntlet there are no ranks and no ties, and the order is the config's. */
  rows(): Row[] {
    const isWholeRun = this.whole === this;
    if (isWholeRun && isGauntlet(this.job)) return this.subjects.map((subject) => this.rowOf(subject));
    const isDrawn = isWholeRun && isSampled(this.job);
    const ranked = this.subjects
      .map((subject) => ({
        subject,
        mean: this.score(subject).mean,
        draw: isDrawn ? this.drawVariance(subject) : 0,
        tiedWith: [] as string[],
      }))
      .toSorted((a, b) => b.mean - a.mean);
    const pairs = ranked.flatMap((a, index) => ranked.slice(index + 1).map((b) => [a, b] as const));
    const differences = pairs.map(([a, b]) => {
      const lead = this.difference(a.subject, b.subject);
      return { ...lead, stderr: lead.stderr === null ? null : Math.sqrt(lead.stderr ** 2 + a.draw + b.draw) };
    });
    const rounds = differences[0]?.rounds ?? 0;
    const samples = Math.min(rounds, ...(isDrawn ? this.subjects.map(({ rows }) => rows.length) : []));
    holm(differences, rounds, samples).forEach((isReal, index) => {
      if (isReal) return;
      const [a, b] = pairs[index]!;
      a.tiedWith.push(this.job.entries[b.subject.entry]!.name);
      b.tiedWith.push(this.job.entries[a.subject.entry]!.name);
    });
    return ranked.map(({ subject, tiedWith }) => this.rowOf(subject, tiedWith));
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

  /** A subject's row. */
  rowOf(subject: Subject, tiedWith: string[] = []): Row {
    const counts = new Float64Array(Count.Size);
    for (const { totals } of this.parts) {
      for (const row of subject.rows)
        for (let i = 0; i < Count.Size; i++) counts[i]! += totals.counts[row * Count.Size + i]!;
    }
    const { hands, chips } = wholeOf(counts);
    const hasWinnings = hands > 0 && this.measures.includes("chips");
    const winnings = ({ mean, stderr, ci95 }: Estimate): Winnings => ({ bb100: mean, stderr, ci95 });
    return {
      name: this.job.entries[subject.entry]!.name,
      status: "ok",
      hands,
      chips,
      ...(hasWinnings ? winnings(this.score(subject)) : NO_WINNINGS),
      raw: hasWinnings ? winnings(this.score(subject, undefined, "chips")) : NO_WINNINGS,
      winRate: rateOf(counts, Kind.Won),
      ...(this.measures.includes("place") && { tournaments: this.recordOf(subject) }),
      tiedWith,
      faults: counts[Count.Faults]!,
      ...(this.whole === this && { style: styleOf(counts) }),
    };
  }

  private recordOf(subject: Subject): TournamentRecord {
    const estimateOf = (measure: Measure): Estimate => {
      const { mean, stderr, ci95 } = this.score(subject, undefined, measure);
      return { mean, stderr, ci95 };
    };
    const played = subject.seats * this.parts.reduce((sum, { totals, plays }) => sum + totals.rounds * plays, 0);
    const winShare = estimateOf("wins");
    const record = {
      played,
      wins: Math.round(winShare.mean * played),
      winShare,
      meanPlace: estimateOf("place"),
      prizeShare: estimateOf("prize"),
    };
    return boundedRecord(this.job, record, nextRound(this.state) - this.state.from);
  }
}

/**
 * Whether tables were left out after they had been played, so that the entries' sums by round hold them too. A bot that
 * broke down counts whenever it did so, since how much was played by then depends on the workers.
 */
function lostTablesOnTheWay(job: Job, state: RunState): boolean {
  const { botLog } = state;
  const inPlay = new Set(tablesInPlay(botLog, job));
  return (
    disqualified(botLog).size > botLog.unloadable.length ||
    job.tables.some((_, table) => !inPlay.has(table) && handsAt(state, table) > 0)
  );
}
