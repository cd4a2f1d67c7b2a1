// One scale for made hands, draws and boards. A hand's *outlook* is the top card that it will end with on average:
// 5 for a wheel, 7.4 for a middling seven, 14 and more for a pair. Ranks are 13-bit masks, as in `view.rankMask`.
import { type Card, rankOf } from "razz-arena";

const MASKS = 8192;

const SIZE = new Uint8Array(MASKS);
for (let ranks = 1; ranks < MASKS; ranks++) SIZE[ranks] = SIZE[ranks >> 1]! + (ranks & 1);

/** Orders seven-card hands by their ranks alone, lowest best. That is exact, but for two hands that both hold a pair. */
export const SHOWDOWN = new Uint16Array(MASKS);
for (let ranks = 1; ranks < MASKS; ranks++) {
  const size = SIZE[ranks]!;
  SHOWDOWN[ranks] = size > 5 ? SHOWDOWN[ranks ^ (1 << (topRank(ranks) - 1))]! : (5 - size) * MASKS + ranks;
}

function topRank(ranks: number): number {
  return 32 - Math.clz32(ranks);
}

/** The top card of a finished hand, and a fraction for how rough the rest is. */
function finalOutlook(ranks: number): number {
  const best = SHOWDOWN[ranks]!;
  if (best >= MASKS) return 13.5 + (best >> 13);
  const top = topRank(best);
  const second = topRank(best ^ (1 << (top - 1)));
  return top + (second - 4) / (top - 4);
}

/** The mean of `next` over one more card, for each set of ranks that `cards` cards can hold. */
function beforeCard(next: Float32Array, cards: number, liking: (rank: number) => number): Float32Array {
  const table = new Float32Array(MASKS);
  for (let ranks = 1; ranks < MASKS; ranks++) {
    const size = SIZE[ranks]!;
    if (size > cards) continue;
    let sum = 0;
    let total = 0;
    for (let rank = 1; rank <= 13; rank++) {
      const bit = 1 << (rank - 1);
      const weight = liking(rank) * (ranks & bit ? Math.max(0, 4 - cards / size) : 4);
      sum += weight * next[ranks | bit]!;
      total += weight;
    }
    table[ranks] = sum / total;
  }
  return table;
}

/** `HANDS[street][ranks]` is the outlook of a hand whose cards are all known. */
export const HANDS: Float32Array[] = [];
HANDS[7] = Float32Array.from({ length: MASKS }, (_, ranks) => (SIZE[ranks] === 0 ? 0 : finalOutlook(ranks)));
for (let street = 6; street >= 3; street--) HANDS[street] = beforeCard(HANDS[street + 1]!, street, () => 1);

/** Players who are still in tend to have low cards in the hole. */
const keptInHole = (rank: number): number => (rank <= 8 ? 4 : 1);

/** `BOARDS[street][ranks]` is the outlook of a player who shows these ranks. */
export const BOARDS: Float32Array[] = [];
for (let street = 3; street <= 6; street++) {
  BOARDS[street] = beforeCard(beforeCard(HANDS[street]!, street - 1, keptInHole), street - 2, keptInHole);
}
BOARDS[7] = BOARDS[6]!;

/** The ranks that a seat with these up cards showed on a street. */
export function ranksShown(upCards: readonly Card[], street: number): number {
  let ranks = 0;
  for (let i = 0; i < upCards.length && i < street - 2; i++) ranks |= 1 << (rankOf(upCards[i]!) - 1);
  return ranks;
}
