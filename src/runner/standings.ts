import { type Measure, measuresOf, PARTS_OF_A_CHIP, PARTS_OF_A_PLACE, PARTS_OF_A_PRIZE } from "../match/measures.js";
import { Count, Kind } from "../stats/counts.js";
import { type Estimate, holm } from "../stats/interval.js";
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
import { rateOf, styleOf, wholeOf } from "../stats/style.js";
import { disqualified, tablesInPlay } from "./conduct.js";
import type { Job } from "./job.js";
import { handsAt, type Ledger, partsOf } from "./ledger.js";
import type { Row, TournamentRecord, Winnings } from "./summary.js";

export const NO_WINNINGS: Winnings = { bb100: null, stderr: null, ci95: null };

/** What one part of a measure comes to, in the units that it is reported in. */
export function scaleOf({ terms }: Job, measure: Measure): number {
  const bb100 = 100 / terms.rules.bigBet;
  const place = 1 / PARTS_OF_A_PLACE;
  return { chips: bb100, adjusted: bb100 / PARTS_OF_A_CHIP, wins: place, place, prize: 1 / PARTS_OF_A_PRIZE }[measure];
}

/** The entries' scores and rows at a set of tables: one table, or all that count. */
export class Standings {
  readonly subjects: readonly Subject[];
  private readonly job: Job;
  private readonly parts: readonly Part[];
  private readonly measures: readonly Measure[];
  private readonly basis: Basis;
  private readonly isWholeRun: boolean;
  private readonly hasLostTables: boolean;

  constructor(job: Job, ledger: Ledger, table?: number) {
    const tables = table === undefined ? tablesInPlay(ledger.conduct, job) : [table];
    this.job = job;
    this.parts = partsOf(job, ledger);
    this.measures = measuresOf(job.terms);
    this.subjects = subjectsAt(job.tables, tables);
    this.isWholeRun = table === undefined;
    this.hasLostTables = this.isWholeRun && lostTablesOnTheWay(job, ledger);
    this.basis = tables.length === 1 ? "table" : this.hasLostTables ? "blocks" : "entries";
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
   * In how many rounds a subject's result, in the measure that the run ranks by, was not zero. Where tables were lost it
   * is in how many blocks, since the count by round takes in however much of those tables was played.
   */
  tellingRounds(subject: Subject): number {
    const measure = this.measures.length - 1;
    return this.hasLostTables
      ? nonZeroBlocks(this.parts, measure, subject)
      : nonZeroRounds(this.parts, measure, subject.entry);
  }

  /** Best first. */
  rows(): Row[] {
    const ranked = this.subjects
      .map((subject) => ({ subject, score: this.score(subject), tiedWith: [] as string[] }))
      .toSorted((a, b) => b.score.mean - a.score.mean);
    const pairs = ranked.flatMap((a, index) => ranked.slice(index + 1).map((b) => [a, b] as const));
    const differences = pairs.map(([a, b]) => this.score(a.subject, b.subject));
    holm(differences, differences[0]?.rounds ?? 0).forEach((isReal, index) => {
      if (isReal) return;
      const [a, b] = pairs[index]!;
      a.tiedWith.push(this.job.entries[b.subject.entry]!.name);
      b.tiedWith.push(this.job.entries[a.subject.entry]!.name);
    });
    return ranked.map(({ subject, score, tiedWith }) => this.rowOf(subject, score, tiedWith));
  }

  private rowOf(subject: Subject, score: Estimate, tiedWith: string[]): Row {
    const counts = new Float64Array(Count.Size);
    for (const { totals } of this.parts) {
      for (const row of subject.rows)
        for (let i = 0; i < Count.Size; i++) counts[i]! += totals.counts[row * Count.Size + i]!;
    }
    const { hands, chips } = wholeOf(counts);
    const isFreezeout = this.job.terms.format === "freezeout";
    const hasWinnings = hands > 0 && !isFreezeout;
    const winnings = ({ mean, stderr, ci95 }: Estimate): Winnings => ({ bb100: mean, stderr, ci95 });
    return {
      name: this.job.entries[subject.entry]!.name,
      status: "ok",
      hands,
      chips,
      ...(hasWinnings ? winnings(score) : NO_WINNINGS),
      raw: hasWinnings ? winnings(this.score(subject, undefined, "chips")) : NO_WINNINGS,
      winRate: rateOf(counts, Kind.Won),
      ...(isFreezeout && { tournaments: this.recordOf(subject) }),
      tiedWith,
      faults: counts[Count.Faults]!,
      ...(this.isWholeRun && { style: styleOf(counts) }),
    };
  }

  private recordOf(subject: Subject): TournamentRecord {
    const estimateOf = (measure: Measure): Estimate => {
      const { mean, stderr, ci95 } = this.score(subject, undefined, measure);
      return { mean, stderr, ci95 };
    };
    const played = subject.seats * this.parts.reduce((sum, { totals, plays }) => sum + totals.rounds * plays, 0);
    const winShare = estimateOf("wins");
    return {
      played,
      wins: Math.round(winShare.mean * played),
      winShare,
      meanPlace: estimateOf("place"),
      prizeShare: estimateOf("prize"),
    };
  }
}

/**
 * Whether tables were left out after they had been played, so that the entries' sums by round hold them too. A bot that
 * broke down counts whenever it did so, since how much was played by then depends on the workers.
 */
function lostTablesOnTheWay(job: Job, ledger: Ledger): boolean {
  const { conduct } = ledger;
  const inPlay = new Set(tablesInPlay(conduct, job));
  return (
    disqualified(conduct).size > conduct.unloadable.length ||
    job.tables.some((_, table) => !inPlay.has(table) && handsAt(ledger, table) > 0)
  );
}
