import { EXTREME_SIZE, EXTREMES } from "./counts.js";
import type { Totals } from "./totals.js";

/** One of a row's biggest hands. Its place counts from 0, and the chips of a loss are below 0. */
export interface Extreme {
  readonly chips: number;
  readonly round: number;
  readonly hand: number;
  readonly rotation: number;
}

/** A row's biggest wins and losses, each biggest first. */
export function extremesOf({ extremes }: Totals, row: number): { wins: Extreme[]; losses: Extreme[] } {
  const listOf = (list: number, sign: number): Extreme[] =>
    Array.from({ length: EXTREMES }, (_, place) => {
      const at = ((list + 1) * EXTREMES - 1 - place) * EXTREME_SIZE;
      const order = extremes[at + 2]!;
      return {
        chips: sign * extremes[at]!,
        round: extremes[at + 1]!,
        hand: Math.floor(order / 8),
        rotation: order % 8,
      };
    }).filter(({ chips }) => chips !== 0);
  return { wins: listOf(2 * row, 1), losses: listOf(2 * row + 1, -1) };
}
