// What is counted for each entry at each table besides its score, and the style of play that those counts show.
import type { Estimate } from "./interval.js";

/** Offsets in one row of counts. */
export const enum Count {
  /** Hands, by four bits: won 1, reached the showdown 2, entered 4, raised 8. One increment counts all four. */
  ByKind = 0,
  /** By how the hand ended for it: on third to seventh street, or at the showdown. */
  HandsByExit = 16,
  ChipsByExit = 22,
  /** By the rank of its door card, ace first. */
  HandsByDoor = 28,
  ChipsByDoor = 41,
  /** In the first half of each match. */
  EarlyHands = 54,
  EarlyChips = 55,
  Faults = 56,
  Size = 57,
}

export const enum Kind {
  Won = 1,
  Showdown = 2,
  Entered = 4,
  Raised = 8,
}

/** How many hands of a row have all of these kinds. */
function handsOfKind(row: ArrayLike<number>, kinds: number): number {
  let hands = 0;
  for (let kind = 0; kind < 16; kind++) if ((kind & kinds) === kinds) hands += row[Count.ByKind + kind]!;
  return hands;
}

/** How many of its biggest wins, and of its biggest losses, a row keeps. */
export const EXTREMES = 3;
/** An extreme is its chips, its round, and its order in the match (`8 * hand + rotation`). */
export const EXTREME_SIZE = 3;

/**
 * Offers a hand to the list at `from`, which runs from its least extreme hand to its most. Of equal hands the earlier
 * stays, so the list is the same in whatever order hands are offered.
 */
export function noteExtreme(lists: Float64Array, from: number, chips: number, round: number, order: number): void {
  if (chips <= 0) return;
  for (let at = from; at < from + EXTREMES * EXTREME_SIZE; at += EXTREME_SIZE) {
    if ((chips - lists[at]! || lists[at + 1]! - round || lists[at + 2]! - order) <= 0) return;
    for (let cell = at; at > from && cell < at + EXTREME_SIZE; cell++) lists[cell - EXTREME_SIZE] = lists[cell]!;
    lists[at] = chips;
    lists[at + 1] = round;
    lists[at + 2] = order;
  }
}

/** The fewest chips with which a hand of this round can get into the list at `from`. */
export function leastToEnter(lists: Float64Array, from: number, round: number): number {
  return Math.max(1, lists[from]! + (lists[from + 1]! < round ? 1 : 0));
}

/** One of a row's biggest hands. Its place counts from 0, and the chips of a loss are below 0. */
export interface Extreme {
  readonly chips: number;
  readonly round: number;
  readonly hand: number;
  readonly rotation: number;
}

/** A row's biggest wins and losses, each biggest first. */
export function extremesOf(
  { extremes }: { extremes: Float64Array },
  row: number,
): Record<"wins" | "losses", Extreme[]> {
  const listOf = (list: number, sign: number): Extreme[] =>
    Array.from({ length: EXTREMES }, (_, place) => {
      const [chips = 0, round = 0, order = 0] = extremes.subarray(((list + 1) * EXTREMES - 1 - place) * EXTREME_SIZE);
      return { chips: sign * chips, round, hand: Math.floor(order / 8), rotation: order % 8 };
    }).filter(({ chips }) => chips !== 0);
  return { wins: listOf(2 * row, 1), losses: listOf(2 * row + 1, -1) };
}

/** Some of a bot's hands, and the chips that it won in them. */
export interface Slice {
  readonly hands: number;
  readonly chips: number;
}

/** How a bot plays. Rates are shares of its hands, from 0 to 1. */
export interface Style {
  /** It put in chips of its own free will: more than the ante and the bring-in. */
  readonly enters: number;
  /** It bet or raised at least once. */
  readonly raises: number;
  /** It reached the showdown. */
  readonly showdowns: number;
  /** The share of its showdowns that it left with a profit, or `null` if it reached none. */
  readonly showdownWins: number | null;
  /** By where the hand ended for it, by its own fold or by everyone else's: third to seventh street, then the showdown. */
  readonly byStreet: readonly Slice[];
  /** By the rank of its door card, ace first. */
  readonly byDoor: readonly Slice[];
  /** The first half of each match, and the rest: a bot that learns does better late. In a freezeout, all is `late`. */
  readonly early: Slice;
  readonly late: Slice;
}

/** All the hands in a row of counts. */
export function wholeOf(row: ArrayLike<number>): Slice {
  let chips = 0;
  for (let exit = 0; exit < 6; exit++) chips += row[Count.ChipsByExit + exit]!;
  return { hands: handsOfKind(row, 0), chips };
}

/** The share of a row's hands that are of these kinds. */
export function rateOf(row: ArrayLike<number>, kinds: number): number {
  return handsOfKind(row, kinds) / Math.max(1, handsOfKind(row, 0));
}

export function styleOf(row: ArrayLike<number>): Style {
  const slices = (length: number, hands: Count, chips: Count): Slice[] =>
    Array.from({ length }, (_, index) => ({ hands: row[hands + index]!, chips: row[chips + index]! }));
  const whole = wholeOf(row);
  const early = { hands: row[Count.EarlyHands]!, chips: row[Count.EarlyChips]! };
  const showdowns = handsOfKind(row, Kind.Showdown);
  return {
    enters: rateOf(row, Kind.Entered),
    raises: rateOf(row, Kind.Raised),
    showdowns: rateOf(row, Kind.Showdown),
    showdownWins: showdowns === 0 ? null : handsOfKind(row, Kind.Showdown | Kind.Won) / showdowns,
    byStreet: slices(6, Count.HandsByExit, Count.ChipsByExit),
    byDoor: slices(13, Count.HandsByDoor, Count.ChipsByDoor),
    early,
    late: { hands: whole.hands - early.hands, chips: whole.chips - early.chips },
  };
}

/**
 * A bot's bb100 late in a match less that early in it, or `null` if it has no early hands. `whole` is the interval of its
 * plain bb100. The halves have different deals, so unless a bot learns they are independent, and the spread of the whole gives theirs.
 */
export function lateGainOf(
  { early, late }: Style,
  whole: Estimate["ci95"],
  bigBet: number,
): Pick<Estimate, "mean" | "ci95"> | null {
  if (early.hands === 0 || late.hands === 0 || whole === null) return null;
  const mean = (100 * (late.chips / late.hands - early.chips / early.hands)) / bigBet;
  const margin = ((whole[1] - whole[0]) / 2) * ((early.hands + late.hands) / Math.sqrt(early.hands * late.hands));
  return { mean, ci95: [mean - margin, mean + margin] };
}
