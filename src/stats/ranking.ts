// The ways to rank a field in which every group of entries has met, and how sure each place is.
import type { Stream } from "../game/stream.js";
import { against, equilibriumOf } from "./nash.js";

/** What a run's entries are ranked by. */
export type RankBy = "mean" | "runoff" | "nash";

/** The entries, numbered from 0, and their tables. */
export interface Field {
  /** By entry: the first entry that it is a copy of, or itself. */
  readonly originals: readonly number[];
  /** The entries at each table, by slot. */
  readonly tables: readonly (readonly number[])[];
}

/** What each slot of each table has won, table after table. All have played equally long. */
export type Winnings = Float64Array;

/** Where an entry comes. */
export interface Ranked {
  /** From 1. Entries that are exactly level share a place. */
  readonly place: number;
  readonly score: number;
  /** Under `nash`, its share of the equilibrium mix. */
  readonly mix?: number;
}

/** How often resamples give an entry its place, and the best and the worst place in the middle 95% of them. */
export interface Certainty {
  readonly held: number;
  readonly range: readonly [number, number];
}

const RESAMPLES = 200;

/** Each entry's place, given what it is ordered by: the higher the better, and the second figure where the first is level. */
function placesOf(merits: readonly (readonly [number, number])[]): number[] {
  return merits.map(([first, second]) => 1 + merits.filter(([a, b]) => (a - first || b - second) > 0).length);
}

/** Each entry's mean over the tables that are left, and a way to drop its tables. Winnings are whole, so that is exact. */
function runningMeans({ originals, tables }: Field, winnings: Winnings) {
  const [sums, counts] = [new Float64Array(originals.length), new Float64Array(originals.length)];
  const tablesOf = originals.map((): number[] => []);
  const isOut = new Uint8Array(tables.length);
  const add = (table: number, times: number): void =>
    tables[table]!.forEach((entry, slot, { length }) => {
      sums[entry]! += times * winnings[table * length + slot]!;
      counts[entry]! += times;
      if (times > 0) tablesOf[entry]!.push(table);
    });
  tables.forEach((_, table) => add(table, 1));
  return {
    meanOf: (entry: number): number => sums[entry]! / counts[entry]!,
    drop: (entry: number): void => tablesOf[entry]!.forEach((table) => isOut[table]!++ === 0 && add(table, -1)),
  };
}

function byMean(field: Field, winnings: Winnings, unit: number): Ranked[] {
  const { meanOf } = runningMeans(field, winnings);
  const means = field.originals.map((_, entry) => meanOf(entry));
  return placesOf(means.map((mean) => [mean, 0])).map((place, entry) => ({ place, score: unit * means[entry]! }));
}

/** Drops the last, or all that are level there, and scores the rest among themselves until too few are left for a table. */
function byRunoff(field: Field, winnings: Winnings, unit: number): Ranked[] {
  const seats = field.tables[0]!.length;
  const originals = new Set(field.originals).size < seats ? [...field.originals.keys()] : field.originals;
  const merits = originals.map((): [turn: number, score: number] => [0, 0]);
  const { meanOf, drop } = runningMeans(field, winnings);
  for (const entry of originals.keys()) if (!originals.includes(entry)) drop(entry);
  for (let turn = 0, left = [...new Set(originals)]; left.length >= seats; turn++) {
    for (const entry of left) merits[entry] = [turn, meanOf(entry)];
    const least = Math.min(...left.map(meanOf));
    for (const entry of left) if (merits[entry]![1] === least) drop(entry);
    left = left.filter((entry) => merits[entry]![1] !== least);
  }
  const own = originals.map((original) => merits[original]!);
  return placesOf(own).map((place, entry) => ({ place, score: unit * own[entry]![1] }));
}

/** Heads-up: what each entry wins from each other, above an even share. */
export function payoffsOf({ originals, tables }: Field, winnings: Winnings): number[][] {
  const payoffs = originals.map(() => originals.map(() => 0));
  tables.forEach(([a, b], table) => {
    const lead = (winnings[2 * table]! - winnings[2 * table + 1]!) / 2;
    payoffs[a!]![b!] = lead;
    payoffs[b!]![a!] = -lead;
  });
  return payoffs;
}

/** To four decimals, which is well within what the solver finds. */
function rounded(value: number): number {
  return Math.round(value * 1e4) / 1e4 + 0;
}

/** All that are in the mix score 0 against it, so they are ordered by their share. Copies split one share. */
function byNash(field: Field, winnings: Winnings, unit: number): Ranked[] {
  const { originals } = field;
  const players = [...new Set(originals)];
  const all = payoffsOf(field, winnings);
  const payoffs = players.map((a) => players.map((b) => unit * all[a]![b]!));
  const mix = equilibriumOf(payoffs);
  const won = against(payoffs, mix);
  const own = originals.map((original) => players.indexOf(original));
  return placesOf(own.map((player) => [rounded(won[player]!), rounded(mix[player]!)])).map((place, entry) => ({
    place,
    score: rounded(won[own[entry]!]!),
    mix: rounded(mix[own[entry]!]! / own.filter((player) => player === own[entry]).length),
  }));
}

/**
 * Each gives its result by entry. `unit` makes winnings a score, and comes last so that entries that are level stay
 * exactly so. All but `mean` count an entry and its copies as one.
 */
export const RANKINGS: Readonly<Record<RankBy, (field: Field, winnings: Winnings, unit: number) => Ranked[]>> = {
  mean: byMean,
  runoff: byRunoff,
  nash: byNash,
};

function addTimes(sum: Winnings, block: Winnings, times: number): void {
  for (let row = 0; times > 0 && row < sum.length; row++) sum[row]! += times * block[row]!;
}

/**
 * By entry: how sure its place is. Blocks of rounds are drawn with replacement, the same ones at every table, since the
 * tables share their deals. `placesIn` ranks the sum of the blocks drawn, and hears what share of the resamples is done.
 */
export function certaintyOf(
  places: readonly number[],
  blocks: readonly Winnings[],
  placesIn: (winnings: Winnings, share: number) => readonly number[],
  stream: Stream,
): Certainty[] {
  const resamples = Array.from({ length: RESAMPLES }, (_, done) => {
    const times = blocks.map(() => 0);
    for (let drawn = 0; drawn < blocks.length; drawn++) times[Math.floor(stream.fraction() * blocks.length)]!++;
    const sum = new Float64Array(blocks[0]!.length);
    blocks.forEach((block, index) => addTimes(sum, block, times[index]!));
    return placesIn(sum, done / RESAMPLES);
  });
  const tail = RESAMPLES / 40;
  return places.map((place, entry) => {
    const own = resamples.map((each) => each[entry]!).toSorted((a, b) => a - b);
    return {
      held: own.filter((each) => each === place).length / RESAMPLES,
      range: [Math.min(place, own[tail]!), Math.max(place, own.at(-1 - tail)!)],
    };
  });
}
