import { type Measure, measuresOf, PARTS_OF_A_CHIP, PARTS_OF_A_PLACE, PARTS_OF_A_PRIZE } from "../match/kind.js";
import type { Job } from "../pool/job.js";
import type { Shape } from "../stats/totals.js";

/** What the timeline rounds a prize to. It is part of the checkpoint's format. */
const PRIZE_GRAIN = 840;

/** The shape of a job's totals. */
export function shapeOf({ terms, tables, entries }: Job): Shape {
  const grains = measuresOf(terms).map((measure) =>
    measure === "adjusted" ? PARTS_OF_A_CHIP : measure === "prize" ? PRIZE_GRAIN : 1,
  );
  return { tables: tables.length, seats: terms.seats, entries: entries.length, grains };
}

/** What one part of a measure comes to, in the units that it is reported in. */
export function scaleOf({ terms }: Job, measure: Measure): number {
  const bb100 = 100 / terms.rules.bigBet;
  const place = 1 / PARTS_OF_A_PLACE;
  return { chips: bb100, adjusted: bb100 / PARTS_OF_A_CHIP, wins: place, place, prize: 1 / PARTS_OF_A_PRIZE }[measure];
}
