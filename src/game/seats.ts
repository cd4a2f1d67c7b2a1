// A set of seats is a bit mask: seat 0 is the lowest bit.
import { countBits } from "./low.js";

export const MIN_SEATS = 2;
export const MAX_SEATS = 8;

/** By `set << 3 | seat`. One look-up is quicker than the shifts and the bit scan that it stands for. */
const SEAT_AFTER = new Uint8Array(256 * 8);
for (let index = 8; index < SEAT_AFTER.length; index++) {
  let seat = (index + 1) & 7;
  while (((index >> 3) & (1 << seat)) === 0) seat = (seat + 1) & 7;
  SEAT_AFTER[index] = seat;
}

/** The first seat of a set that is not empty, going up from the one after `seat` and wrapping. */
export function seatAfter(seats: number, seat: number): number {
  return SEAT_AFTER[(seats << 3) | seat]!;
}

/** The lowest seat of a set that is not empty. */
export function lowestSeat(seats: number): number {
  return seatAfter(seats, 7);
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
