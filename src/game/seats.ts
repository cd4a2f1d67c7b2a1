// A set of seats is a bit mask: seat 0 is the lowest bit.
import { countBits } from "./low.js";

export const MIN_SEATS = 2;
export const MAX_SEATS = 8;

/** The lowest seat of a set that is not empty. */
export function lowestSeat(seats: number): number {
  return 31 - Math.clz32(seats & -seats);
}

/** The first seat of a set that is not empty, going up from `from` (0 to 8) and wrapping. */
export function nextSeat(seats: number, from: number): number {
  // The set is doubled, so that wrapping takes no branch.
  const ahead = (seats | (seats << 8)) >> from;
  return (from + 31 - Math.clz32(ahead & -ahead)) & 7;
}

/** Whether a set holds fewer than two seats. */
export function atMostOne(seats: number): boolean {
  return (seats & (seats - 1)) === 0;
}

/** The seats of a set, lowest first. */
export function listSeats(seats: number): number[] {
  if (seats !== 0 && atMostOne(seats)) return [lowestSeat(seats)];
  const list = Array<number>(countBits(seats));
  for (let rest = seats, index = 0; rest !== 0; rest &= rest - 1) list[index++] = lowestSeat(rest);
  return list;
}
