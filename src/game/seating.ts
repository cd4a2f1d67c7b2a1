// The order in which a deal seats the table: an inside-out shuffle, with all of its picks taken from one word.
// The picks are the digits of one number below `seats!`, so each seating is worked out once, and then looked up.

const FACTORIALS = [1, 1, 2, 6, 24, 120, 720, 5040, 40320];
/** Those of a table's size start at its factorial, which the smaller ones never reach. 0 is not yet worked out. */
const SEATINGS = new Int32Array(2 * 40320);

/** The seating that a word draws: the position at the table that each seat gets, three bits each. */
export function seatingOf(word: number, seats: number): number {
  const count = FACTORIALS[seats]!;
  const fraction = word >>> 4;
  return (SEATINGS[count + (((fraction * count) / 2 ** 28) | 0)] ||= shuffled(fraction, seats));
}

export function positionAt(seating: number, seat: number): number {
  return (seating >> Math.imul(3, seat)) & 7;
}

function shuffled(fraction: number, seats: number): number {
  const seatOf = [0];
  for (let position = 1; position < seats; position++) {
    fraction = Math.imul(fraction, position + 1);
    const pick = fraction >>> 28;
    fraction &= 0x0fffffff;
    seatOf[position] = seatOf[pick] ?? position;
    seatOf[pick] = position;
  }
  return seatOf.reduce((seating, seat, position) => seating | (position << (3 * seat)), 0);
}
