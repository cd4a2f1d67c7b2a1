// Everything that is kept of some rounds. It is all whole numbers, so totals add up to the same bytes in any order,
// and it is plain data, so it passes between threads, processes and machines.
import { Count, EXTREME_SIZE, EXTREMES, noteExtreme } from "./style.js";

export interface Shape {
  readonly tables: number;
  readonly seats: number;
  readonly entries: number;
  /**
   * One for each measure: how many of its parts the timeline counts as one. The timeline is in doubles, so a finely
   * divided measure is rounded there, match by match.
   */
  readonly grains: readonly number[];
}

/** A *row* is one entry at one table: see {@link rowOf}. */
export interface Totals {
  readonly shape: Shape;
  rounds: number;
  /** By table. */
  readonly hands: Float64Array;
  /** Two words for each table: sums of a hash of each hand. */
  readonly digests: Int32Array;
  /** By row, then {@link Count}. */
  readonly counts: Float64Array;
  /** By row: how many of its faults are known to be errors, and how many to be illegal answers. */
  readonly faultKinds: Float64Array;
  /** By row: its biggest wins, then its biggest losses. */
  readonly extremes: Float64Array;
  /** Of each round's score, by measure and row. */
  readonly sums: ExactSums;
  /** Of the product of two scores at one table, by {@link slotPairIndex}. */
  readonly tableProducts: ExactSums;
  /** Of the product of two entries' scores over all their tables, by {@link entryPairIndex}. */
  readonly entryProducts: ExactSums;
  /** Rounds in which an entry's score was not zero, by measure and entry. */
  readonly nonZero: Float64Array;
  readonly timeline: Timeline;
}

/** The row of a slot at a table of these entries. An entry that has several seats there has one row, its first. */
export function rowOf(table: number, entries: readonly number[], slot: number): number {
  return table * entries.length + entries.indexOf(entries[slot]!);
}

function pairsOf(entries: number): number {
  return (entries * (entries + 1)) / 2;
}

export function entryPairIndex(shape: Shape, measure: number, a: number, b: number): number {
  return measure * pairsOf(shape.entries) + pairsOf(Math.max(a, b)) + Math.min(a, b);
}

export function slotPairIndex(shape: Shape, measure: number, table: number, a: number, b: number): number {
  return (measure * shape.tables + table) * pairsOf(shape.seats) + pairsOf(Math.max(a, b)) + Math.min(a, b);
}

/** How many scores a round has: one for each measure and row. */
export function scoresPerRound(shape: Shape): number {
  return shape.grains.length * shape.tables * shape.seats;
}

export function makeTotals(shape: Shape): Totals {
  const rows = shape.tables * shape.seats;
  const measures = shape.grains.length;
  return {
    shape,
    rounds: 0,
    hands: new Float64Array(shape.tables),
    digests: new Int32Array(2 * shape.tables),
    counts: new Float64Array(rows * Count.Size),
    faultKinds: new Float64Array(2 * rows),
    extremes: new Float64Array(rows * 2 * EXTREMES * EXTREME_SIZE),
    sums: makeSums(measures * rows),
    tableProducts: makeSums(measures * shape.tables * pairsOf(shape.seats)),
    entryProducts: makeSums(measures * pairsOf(shape.entries)),
    nonZero: new Float64Array(measures * shape.entries),
    timeline: { width: 1, blocks: new Map() },
  };
}

/** Adds rounds from `first` on, whose scores lie one after another. `tables` lists the entries at each table. */
export function addRounds(
  totals: Totals,
  tables: readonly (readonly number[])[],
  first: number,
  scores: Float64Array,
): void {
  const { shape } = totals;
  const size = scoresPerRound(shape);
  const entryOfRow = tables.flat();
  const byEntry = new Float64Array(shape.entries);
  for (let from = 0, round = first; from < scores.length; from += size, round++) {
    const block = blockAt(totals.timeline, round, size);
    totals.rounds++;
    block.rounds++;
    for (let measure = 0, at = 0, slotPair = 0; measure < shape.grains.length; measure++) {
      for (let entry = 0; entry < shape.entries; entry++) byEntry[entry] = 0;
      for (let row = 0; row < entryOfRow.length; row++, at++) {
        const score = scores[from + at]!;
        byEntry[entryOfRow[row]!]! += score;
        block.sums[at]! += Math.round(score / shape.grains[measure]!);
        addProduct(totals.sums, at, score, 1);
        for (let other = at - (row % shape.seats); other <= at; other++)
          addProduct(totals.tableProducts, slotPair++, score, scores[from + other]!);
      }
      for (let a = 0, pair = entryPairIndex(shape, measure, 0, 0); a < shape.entries; a++) {
        if (byEntry[a] !== 0) totals.nonZero[measure * shape.entries + a]!++;
        for (let b = 0; b <= a; b++) addProduct(totals.entryProducts, pair++, byEntry[a]!, byEntry[b]!);
      }
    }
  }
}

function addEach(sums: Float64Array | Int32Array, other: Float64Array | Int32Array): void {
  for (let i = 0; i < other.length; i++) sums[i]! += other[i]!;
}

/** Adds the totals of other rounds of the same experiment. */
export function addTotals(totals: Totals, other: Totals): void {
  totals.rounds += other.rounds;
  for (const key of ["hands", "digests", "counts", "faultKinds", "nonZero"] as const) addEach(totals[key], other[key]);
  for (const key of ["sums", "tableProducts", "entryProducts"] as const) addSums(totals[key], other[key]);
  addTimeline(totals.timeline, other.timeline);
  const { extremes } = other;
  for (let at = 0; at < extremes.length; at += EXTREME_SIZE) {
    const list = at - (at % (EXTREMES * EXTREME_SIZE));
    noteExtreme(totals.extremes, list, extremes[at]!, extremes[at + 1]!, extremes[at + 2]!);
  }
}

/**
 * Sets some tables to those of other totals: `tables` maps each to its number there. The totals must be of the same
 * rounds, or of none. The sums over an entry's tables cannot be had from its tables, and are left as they are.
 */
export function copyTables(totals: Totals, other: Totals, tables: ReadonlyMap<number, number>): void {
  const [own, theirs] = [totals.shape.tables, other.shape.tables];
  const measures = totals.shape.grains.length;
  /** Each of `lists` lists has the same number of cells for each table. */
  const eachCell = (length: number, lists: number, copy: (to: number, from: number) => void): void => {
    const size = length / lists / own;
    for (let list = 0; list < lists; list++) {
      for (const [table, source] of tables)
        for (let i = 0; i < size; i++) copy((list * own + table) * size + i, (list * theirs + source) * size + i);
    }
  };
  for (const key of ["hands", "digests", "counts", "faultKinds", "extremes"] as const)
    eachCell(totals[key].length, 1, (to, from) => (totals[key][to] = other[key][from]!));
  for (const key of ["sums", "tableProducts"] as const) {
    eachCell(totals[key].small.length, measures, (to, from) => {
      totals[key].small[to] = other[key].small[from]!;
      if (other[key].big.has(from)) totals[key].big.set(to, other[key].big.get(from)!);
    });
  }
  totals.rounds = other.rounds;
  const width = (totals.timeline.width = other.timeline.width);
  for (const [index, { rounds, sums }] of other.timeline.blocks) {
    const block = blockAt(totals.timeline, index * width, scoresPerRound(totals.shape));
    block.rounds = rounds;
    eachCell(block.sums.length, measures, (to, from) => (block.sums[to] = sums[from]!));
  }
}

const SAFE = 2 ** 52;

/** A row of whole-number sums that never round. Each stays in a double while it can, since `BigInt` allocates. */
export interface ExactSums {
  readonly small: Float64Array;
  /** What has outgrown `small`, by index. */
  readonly big: Map<number, bigint>;
}

export function makeSums(length: number): ExactSums {
  return { small: new Float64Array(length), big: new Map() };
}

export function addBig(sums: ExactSums, index: number, amount: bigint): void {
  sums.big.set(index, (sums.big.get(index) ?? 0n) + amount);
}

/** Adds `a * b`, for whole numbers `a` and `b`. */
export function addProduct(sums: ExactSums, index: number, a: number, b: number): void {
  const product = a * b;
  const sum = sums.small[index]! + product;
  if (Math.abs(product) < SAFE && Math.abs(sum) < SAFE) sums.small[index] = sum;
  else addBig(sums, index, BigInt(a) * BigInt(b));
}

function addSums(sums: ExactSums, other: ExactSums): void {
  for (let index = 0; index < other.small.length; index++) addProduct(sums, index, other.small[index]!, 1);
  for (const [index, amount] of other.big) addBig(sums, index, amount);
}

export function sumAt(sums: ExactSums, index: number): bigint {
  return BigInt(sums.small[index]!) + (sums.big.get(index) ?? 0n);
}

const MOST_BLOCKS = 64;

/** The scores of some rounds that lie close together. */
export interface Block {
  rounds: number;
  /** Whole numbers, by measure and row. */
  readonly sums: Float64Array;
}

/**
 * Scores in at most 64 blocks of rounds, however long the run. Block `i` holds rounds from `i * width`. The width is a
 * power of two that depends only on the last round, so timelines add up to the same one in any order.
 */
export interface Timeline {
  width: number;
  blocks: Map<number, Block>;
}

/** The block that holds a round. It is made, with `size` sums, if it is new. */
function blockAt(timeline: Timeline, round: number, size: number): Block {
  if (round >= timeline.width * MOST_BLOCKS) widen(timeline, round);
  const index = Math.floor(round / timeline.width);
  let block = timeline.blocks.get(index);
  if (!block) timeline.blocks.set(index, (block = { rounds: 0, sums: new Float64Array(size) }));
  return block;
}

function addTimeline(timeline: Timeline, other: Timeline): void {
  // Widest first: the other's blocks must not be split.
  if (timeline.width < other.width) widen(timeline, other.width * MOST_BLOCKS - 1);
  for (const [index, { rounds, sums }] of other.blocks) {
    const block = blockAt(timeline, index * other.width, sums.length);
    block.rounds += rounds;
    addEach(block.sums, sums);
  }
}

/** The blocks, earliest first. */
export function blocksOf(timeline: Timeline): Block[] {
  return [...timeline.blocks].toSorted(([a], [b]) => a - b).map(([, block]) => block);
}

function widen(timeline: Timeline, round: number): void {
  const narrow = { ...timeline };
  while (round >= timeline.width * MOST_BLOCKS) timeline.width *= 2;
  timeline.blocks = new Map();
  addTimeline(timeline, narrow);
}
