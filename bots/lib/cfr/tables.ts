// The abstraction: overlapping tables, each indexed by a few features. A decision has one row in each table of its
// street, and a row has a score for folding and one for raising. The sums of the scores give the odds against calling.
import { Feature as F, sizeOf } from "./features.ts";

const THIRD_STREET: readonly (readonly F[])[] = [
  [F.MyDoor, F.TheirDoor, F.Hole, F.Facing],
  [F.MyDoor, F.TheirDoor, F.Bets],
  [F.MyDoor, F.Hole, F.Bets],
  [F.TheirDoor, F.HandShape, F.Bets],
  [F.HandShape, F.Bets],
];

const LATER_STREETS: readonly (readonly F[])[] = [
  [F.RoughLead, F.Strength, F.Ending, F.Bets],
  [F.Draw, F.Strength, F.Pot, F.Facing],
  [F.Hidden, F.HalfStrength, F.RoughLead, F.Aggressor, F.Facing],
  [F.Lead, F.HalfStrength, F.Pot, F.Facing],
  [F.RoughLead, F.RoughStrength, F.Story, F.Facing],
  [F.Shared, F.Blocked, F.RoughStrength, F.Facing],
  [F.MyShape, F.TheirShape, F.Aggressor, F.Facing],
  [F.HandShape, F.TheirShape, F.Facing],
  [F.MyBoard, F.Facing],
  [F.TheirBoard, F.Facing],
  [F.MyCatch, F.TheirCatch, F.RoughStrength, F.Aggressor, F.Facing],
  [F.MyDoor, F.TheirDoor, F.Pot, F.Facing],
];

export const MOST_TABLES = LATER_STREETS.length;
const MOST_FEATURES = 5;
/** A table's layout is its first row, and then each feature with its stride. */
const LAYOUT = 1 + 2 * MOST_FEATURES;

let rows = 0;
/** By street, from third: its tables' layouts. */
const LAYOUTS = [3, 4, 5, 6, 7].map((street) => {
  const layouts = (street === 3 ? THIRD_STREET : LATER_STREETS).flatMap((table) => {
    const layout = [rows];
    let stride = 1;
    for (let i = MOST_FEATURES - 1; i >= 0; i--) {
      const feature = table[i] ?? F.None;
      layout.push(feature, stride);
      stride *= sizeOf(feature, street);
    }
    rows += stride;
    return layout;
  });
  return Int32Array.from(layouts);
});
export const ROWS = rows;

/** Writes a decision's row in each table to `found`, from `at` on, and returns how many tables there are. */
export function findRows(street: number, features: Int32Array, found: Int32Array, at = 0): number {
  const layouts = LAYOUTS[street - 3]!;
  let count = 0;
  for (let i = 0; i < layouts.length; i += LAYOUT) {
    // Unrolled, since a loop over five features takes twice as long.
    found[at + count++] =
      layouts[i]! +
      features[layouts[i + 1]!]! * layouts[i + 2]! +
      features[layouts[i + 3]!]! * layouts[i + 4]! +
      features[layouts[i + 5]!]! * layouts[i + 6]! +
      features[layouts[i + 7]!]! * layouts[i + 8]! +
      features[layouts[i + 9]!]! * layouts[i + 10]!;
  }
  return count;
}

/** This much more score doubles an action's odds. */
export const DOUBLING = 16;
/** A score fits a signed byte. */
export const MOST_SCORE = 127;

const EVEN = (MOST_SCORE + 1) * MOST_TABLES;
const ODDS = new Float64Array(2 * EVEN).fill(1);
// Square roots and products are the same on every machine, which Math.pow is not.
const STEP = Math.sqrt(Math.sqrt(Math.sqrt(Math.SQRT2)));
for (let score = 1; score < EVEN; score++) {
  ODDS[EVEN + score] = ODDS[EVEN + score - 1]! * STEP;
  ODDS[EVEN - score] = 1 / ODDS[EVEN + score]!;
}

/** How many times as likely as a call an action is, from the sum of its scores. */
export function oddsOf(score: number): number {
  return ODDS[EVEN + score]!;
}
