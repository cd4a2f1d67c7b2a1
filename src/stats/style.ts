import { Count, handsOfKind, Kind } from "./counts.js";
import type { Estimate } from "./interval.js";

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
