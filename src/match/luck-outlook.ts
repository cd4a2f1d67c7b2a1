// What a part of a hand can be expected to end as: the table behind the luck term's estimate.
import { countBits } from "../game/low.js";

const MASKS = 8192;
const LOWS = 1287;

let table: Float32Array | null = null;

/** Where the table holds the outlook of `count` cards, 0 to 7, of these ranks: its mean, and then its variance. */
export function outlookAt(count: number, ranks: number): number {
  return 2 * (count * MASKS + ranks);
}

/** The mean and variance of the score that a hand ends with, if the rest of it comes from a deck of its own. */
export function outlooks(): Float32Array {
  return (table ??= tabulate());
}

function tabulate(): Float32Array {
  const cells = new Float32Array(outlookAt(8, 0));
  for (let ranks = 0, place = 0; ranks < MASKS; ranks++) {
    const different = countBits(ranks);
    const top = 1 << (31 - Math.clz32(ranks));
    // Masks of five ranks come in the order of their lows. Any pair is behind them all.
    if (different < 5) cells[outlookAt(7, ranks)] = 1.05 + ranks / (8 * MASKS);
    else if (different === 5) cells[outlookAt(7, ranks)] = Math.sqrt(Math.sqrt(++place / LOWS));
    else cells[outlookAt(7, ranks)] = cells[outlookAt(7, ranks ^ top)]!;
  }
  for (let count = 6; count >= 0; count--) {
    for (let ranks = 0; ranks < MASKS; ranks++) {
      const different = countBits(ranks);
      if (different > count || 4 * different < count) continue;
      let mean = 0;
      let square = 0;
      for (let bit = 1; bit < MASKS; bit <<= 1) {
        const chance = (ranks & bit ? 4 - count / different : 4) / (52 - count);
        const next = outlookAt(count + 1, ranks | bit);
        mean += chance * cells[next]!;
        square += chance * (cells[next]! * cells[next]! + cells[next + 1]!);
      }
      cells[outlookAt(count, ranks)] = mean;
      cells[outlookAt(count, ranks) + 1] = Math.max(0, square - mean * mean);
    }
  }
  return cells;
}
