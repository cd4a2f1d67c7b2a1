// Where a hand can end up. Suits count for nothing, so a hand is its ranks as 13 bits, ace lowest.
import { type Card, rankOf } from "razz-arena";

/** The tiers of final hands, best first: the 165 unpaired lows as their top three cards tell them apart, then any pair. */
export const TIERS = 166;

export const RANK_COUNT = new Uint8Array(8192);
/** The tier of the best five of some ranks. */
export const TIER_OF = new Uint8Array(8192).fill(TIERS - 1);
for (let ranks = 1, tier = -1; ranks < 8192; ranks++) {
  const count = (RANK_COUNT[ranks] = RANK_COUNT[ranks >> 1]! + (ranks & 1));
  // Of the lows with the same top three cards, the one with an ace and a deuce comes first.
  if (count === 5) TIER_OF[ranks] = (ranks & 3) === 3 ? ++tier : tier;
  else if (count > 5) TIER_OF[ranks] = TIER_OF[ranks ^ (1 << (31 - Math.clz32(ranks)))]!;
}

/** `CHOOSE[8 * n + k]` is the number of ways to take k cards out of n. */
const CHOOSE = new Int32Array(8 * 53);
for (let n = 0; n <= 52; n++) {
  CHOOSE[8 * n] = 1;
  for (let k = 1; k < 8 && n > 0; k++) CHOOSE[8 * n + k] = CHOOSE[8 * n - 8 + k]! + CHOOSE[8 * n - 9 + k]!;
}

/** Every way for a hand to be dealt out, counted exactly. One object serves for one hand after another. */
export class Draws {
  /** How many outcomes there are. A tier may be that of several. */
  length = 0;
  readonly tiers: number[] = [];
  /** How many sets of cards give each outcome. */
  readonly ways: number[] = [];
  /** The sum of `ways`. */
  total = 0;
  private readonly unseen = [4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4];

  /** Lists the outcomes for `held` cards with these ranks, when the `dead` cards are gone. */
  list(ranks: number, held: number, dead: readonly Card[]): this {
    const { unseen } = this;
    const deck = 52 - held - dead.length;
    let helpful = 4 * (13 - RANK_COUNT[ranks]!);
    for (let i = 0; i < dead.length; i++) {
      const rank = rankOf(dead[i]!) - 1;
      unseen[rank]!--;
      helpful -= ~(ranks >> rank) & 1;
    }
    this.length = 0;
    this.total = CHOOSE[8 * deck + 7 - held]!;
    this.extend(ranks, ~ranks & 0x1fff, 7 - held, deck - helpful, helpful, 1);
    for (let i = 0; i < dead.length; i++) unseen[rankOf(dead[i]!) - 1] = 4;
    return this;
  }

  /** Adds the chance of each outcome, times `weight`, to its tier. */
  addTo(byTier: Float64Array, weight: number): void {
    const each = weight / this.total;
    for (let i = 0; i < this.length; i++) byTier[this.tiers[i]!]! += each * this.ways[i]!;
  }

  /**
   * Takes new ranks from `open`, lowest first, of which `helpful` cards are unseen. The other cards to come are
   * `blanks`, which pair the hand, or are too high to matter.
   */
  private extend(ranks: number, open: number, toCome: number, blanks: number, helpful: number, ways: number): void {
    for (; open !== 0 && toCome > 0; open &= open - 1) {
      const bit = open & -open;
      if (RANK_COUNT[ranks & (bit - 1)]! >= 5) break;
      const cards = this.unseen[31 - Math.clz32(bit)]!;
      helpful -= cards;
      if (toCome === 1) {
        this.add(ranks | bit, ways * cards);
        continue;
      }
      for (let taken = 1; taken <= cards && taken <= toCome; taken++) {
        const further = ways * CHOOSE[8 * cards + taken]!;
        if (taken === toCome) this.add(ranks | bit, further);
        else this.extend(ranks | bit, open ^ bit, toCome - taken, blanks, helpful, further);
      }
    }
    this.add(ranks, ways * CHOOSE[8 * (blanks + helpful) + toCome]!);
  }

  private add(ranks: number, ways: number): void {
    this.tiers[this.length] = TIER_OF[ranks]!;
    this.ways[this.length++] = ways;
  }
}
