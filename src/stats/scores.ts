// Reads means, differences and their intervals out of totals.
import { type Block, blocksOf, entryPairIndex, type Shape, slotPairIndex, sumAt, type Totals } from "./totals.js";
import { criticalValue, type Estimate, estimate, roundsOf, type Sample } from "./interval.js";

/** Rounds of one length. A run has its full rounds, and perhaps a short last one. */
export interface Part {
  readonly totals: Totals;
  /** What each seat plays in each of these rounds: hands, or tournaments. */
  readonly plays: number;
}

/** An entry over some tables. */
export interface Subject {
  readonly entry: number;
  readonly rows: readonly number[];
  /** How many seats it has at those tables. */
  readonly seats: number;
}

/**
 * Where the spread between rounds is read from.
 * - `entries`: exact, for subjects over all the tables that were played.
 * - `table`: exact, for subjects at one table.
 * - `blocks`: for any set of tables. Rounds are taken in the timeline's blocks, so there are fewer degrees of freedom.
 */
export type Basis = "entries" | "table" | "blocks";

/** An estimate, and from how many rounds or blocks its spread comes. */
export interface Measured extends Estimate {
  readonly rounds: number;
}

/** A subject's mean score for each play, less that of `rival` if one is given, times `scale`. */
export function measureOf(
  parts: readonly Part[],
  basis: Basis,
  measure: number,
  scale: number,
  subject: Subject,
  rival?: Subject,
): Measured {
  // a/m - b/n is (n·a - m·b) / (m·n), which keeps each round's score a whole number.
  const terms = rival
    ? [
        { of: subject, times: rival.seats },
        { of: rival, times: -subject.seats },
      ]
    : [{ of: subject, times: 1 }];
  const unit = scale / (subject.seats * (rival?.seats ?? 1));
  const scoreOf = (totalOf: (of: Subject) => bigint): bigint =>
    terms.reduce((score, { of, times }) => score + BigInt(times) * totalOf(of), 0n);
  const firstRow = ({ tables, seats }: Shape): number => measure * tables * seats;

  const exact = parts.map(({ totals, plays }): Sample => {
    const { shape } = totals;
    let squares = 0n;
    for (const a of basis === "blocks" ? [] : terms) {
      for (const b of terms) squares += BigInt(a.times * b.times) * productOf(totals, basis, measure, a.of, b.of);
    }
    const sum = scoreOf(({ rows }) =>
      rows.reduce((total, row) => total + sumAt(totals.sums, firstRow(shape) + row), 0n),
    );
    return { rounds: totals.rounds, weight: plays, sum, squares };
  });
  if (basis !== "blocks") return { ...estimate(exact, unit), rounds: roundsOf(exact) };

  const blocks = parts.flatMap(({ totals: { shape, timeline }, plays }) =>
    blocksOf(timeline).map((block): Sample => {
      const sum = BigInt(shape.grains[measure]!) * scoreOf((of) => BigInt(totalIn(block, firstRow(shape), of)));
      return { rounds: 1, weight: block.rounds * plays, sum, squares: sum * sum };
    }),
  );
  // The timeline is rounded, so only the spread is taken from it.
  const { mean } = estimate(exact, unit);
  const { stderr } = estimate(blocks, unit);
  const margin = stderr === null ? 0 : stderr * criticalValue(blocks.length);
  return { mean, stderr, ci95: stderr === null ? null : [mean - margin, mean + margin], rounds: blocks.length };
}

/** A subject's score in a block, in the measure whose rows begin at `first`. */
function totalIn({ sums }: Block, first: number, { rows }: Subject): number {
  let total = 0;
  for (const row of rows) total += sums[first + row]!;
  return total;
}

function productOf(totals: Totals, basis: Basis, measure: number, a: Subject, b: Subject): bigint {
  const { shape } = totals;
  if (basis === "entries") return sumAt(totals.entryProducts, entryPairIndex(shape, measure, a.entry, b.entry));
  const table = Math.floor(a.rows[0]! / shape.seats);
  return sumAt(
    totals.tableProducts,
    slotPairIndex(shape, measure, table, a.rows[0]! % shape.seats, b.rows[0]! % shape.seats),
  );
}

/** Each entry that sits at some of these tables, in the order of the entries. */
export function subjectsAt(tables: readonly (readonly number[])[], chosen: readonly number[]): Subject[] {
  const subjects = new Map<number, { entry: number; rows: number[]; seats: number }>();
  for (const table of chosen) {
    tables[table]!.forEach((entry, slot, entries) => {
      if (!subjects.has(entry)) subjects.set(entry, { entry, rows: [], seats: 0 });
      const subject = subjects.get(entry)!;
      subject.seats++;
      if (entries.indexOf(entry) === slot) subject.rows.push(table * entries.length + slot);
    });
  }
  return [...subjects.values()].toSorted((a, b) => a.entry - b.entry);
}

/** In how many rounds an entry's score was not zero. */
export function nonZeroRounds(parts: readonly Part[], measure: number, entry: number): number {
  return parts.reduce((sum, { totals }) => sum + totals.nonZero[measure * totals.shape.entries + entry]!, 0);
}

/** In how many of the timeline's blocks a subject's score was not zero. */
export function nonZeroBlocks(parts: readonly Part[], measure: number, subject: Subject): number {
  return parts.flatMap(({ totals: { shape, timeline } }) => {
    const first = measure * shape.tables * shape.seats;
    // A rounded measure can hide a small score, so there any chips at any of the subject's tables count.
    const hasChips = ({ sums }: Block): boolean =>
      subject.rows.some((row) => sums[row] !== 0 || sums[first + row] !== 0);
    const isRounded = shape.grains[measure] !== 1;
    return blocksOf(timeline).filter((block) => (isRounded ? hasChips(block) : totalIn(block, first, subject) !== 0));
  }).length;
}
