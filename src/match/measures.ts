// What a round is scored in, and the parts that keep each measure a whole number.
import type { Terms } from "./terms.js";

/** Luck, and so the adjusted result, is counted in this many parts of a chip. */
export const PARTS_OF_A_CHIP = 65536;
/** Every count of players that can share a place divides this, so shared places and wins stay whole numbers. */
export const PARTS_OF_A_PLACE = 840;
export const PARTS_OF_A_PRIZE: number = 840 * 1_000_000;

/** The last of a format's measures is the one that it ranks by. */
export type Measure = "chips" | "adjusted" | "wins" | "place" | "prize";

export function measuresOf(terms: Terms): Measure[] {
  if (terms.format === "freezeout") return ["wins", "place", "prize"];
  return terms.estimator === "adjusted" ? ["chips", "adjusted"] : ["chips"];
}
