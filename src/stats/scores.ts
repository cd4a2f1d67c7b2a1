// Reads means, differences and their intervals out of totals.
import { type Block, blocksOf, entryPairIndex, type Shape, slotPairIndex, sumAt, type Totals } from "./totals.js";
import { criticalValue, type Estimate, estimate, type Sample } from "./interval.js";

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
  const terms = [{ ...subject, times: BigInt(rival?.seats ?? 1) }];
  if (rival) terms.push({ ...rival, times: BigInt(-subject.seats) });
  const unit = scale / (subject.seats * (rival?.seats ?? 1));
  const overTerms = (of: (term: Subject) => bigint): bigint =>
    terms.reduce((sum, term) => sum + term.times * of(term), 0n);
  const firstRow = ({ tables, seats }: Shape): number => measure * tables * seats;

  const exact = parts.map(({ totals, plays }): Sample => ({
    rounds: totals.rounds,
    weight: plays,
    sum: overTerms(({ rows }) =>
      rows.reduce((total, row) => total + sumAt(totals.sums, firstRow(totals.shape) + row), 0n),
    ),
    squares: basis === "blocks" ? 0n : overTerms((a) => overTerms((b) => productOf(totals, basis, measure, a, b))),
  }));
  if (basis !== "blocks")
    return { ...estimate(exact, unit), rounds: exact.reduce((sum, { rounds }) => sum + rounds, 0) };

  const blocks = parts.flatMap(({ totals: { shape, timeline }, plays }) =>
    blocksOf(timeline).map((block): Sample => {
      const sum = BigInt(shape.grains[measure]!) * overTerms((term) => BigInt(totalIn(block, firstRow(shape), term)));
      return { rounds: 1, weight: block.rounds * plays, sum, squares: sum * sum };
    }),
  );
  // The timeline is rounded, so only the spread is taken from it.
  const [{ mean }, { stderr }] = [estimate(exact, unit), estimate(blocks, unit)];
  const margin = stderr === null ? 0 : stderr * criticalValue(blocks.length);
  return { mean, stderr, ci95: stderr === null ? null : [mean - margin, mean + margin], rounds: blocks.length };
}

/** A subject's score in a block, in the measure whose rows begin at `first`. */
function totalIn({ sums }: Block, first: number, { rows }: Subject): number {
  return rows.reduce((total, row) => total + sums[first + row]!, 0);
}

function productOf(totals: Totals, basis: Basis, measure: number, a: Subject, b: Subject): bigint {
  const { shape } = totals;
  if (basis === "entries") return sumAt(totals.entryProducts, entryPairIndex(shape, measure, a.entry, b.entry));
  const [table, slotOf] = [Math.floor(a.rows[0]! / shape.seats), ({ rows }: Subject): number => rows[0]! % shape.seats];
  return sumAt(totals.tableProducts, slotPairIndex(shape, measure, table, slotOf(a), slotOf(b)));
}

/** Each entry that sits at some of these tables, in the order of the entries. */
export function subjectsAt(tables: readonly (readonly number[])[], chosen: readonly number[]): Subject[] {
  const subjects = new Map<number, { entry: number; rows: number[]; seats: number }>();
  for (const table of chosen) {
    tables[table]!.forEach((entry, slot, entries) => {
      const subject = subjects.get(entry) ?? { entry, rows: [], seats: 0 };
      subjects.set(entry, subject);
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
