import { countBits } from "./low.js";
import { lowestSeat } from "./seats.js";

/** One pot of a showdown. Its contenders are a set of seats. */
export interface Pot {
  readonly chips: number;
  readonly contenders: number;
}

/**
 * The main pot and the side pots. Each different total that a `live` seat has invested closes one.
 * An uncalled bet comes back as a pot with one contender.
 */
export function potsOf(invested: readonly number[], live: number): Pot[] {
  const pots: Pot[] = [];
  for (let contenders = live, floor = 0; contenders !== 0;) {
    let total = Infinity;
    for (let rest = contenders; rest !== 0; rest &= rest - 1) total = Math.min(total, invested[lowestSeat(rest)]!);
    let deeper = 0;
    for (let seat = 0; seat < invested.length; seat++) if (invested[seat]! > total) deeper |= contenders & (1 << seat);
    // The last pot also takes what a folded seat put in beyond every live one, which unequal antes can bring about.
    const ceiling = deeper === 0 ? Infinity : total;
    let chips = 0;
    for (const put of invested) chips += Math.max(0, Math.min(put, ceiling) - floor);
    pots.push({ chips, contenders });
    contenders = deeper;
    floor = total;
  }
  return pots;
}

/** What one of the `winners` takes of a pot. Odd chips go one each from the lowest seat up. */
export function shareOf(chips: number, winners: number, seat: number): number {
  const count = countBits(winners);
  const place = countBits(winners & ((1 << seat) - 1));
  return Math.floor(chips / count) + (place < chips % count ? 1 : 0);
}
