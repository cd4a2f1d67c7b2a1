// How a hand of five to seven cards will fare against a board, over every draw. `Draws` is its plain twin.
import { type Card, rankOf } from "razz-arena";
import { BEATS, CERTAIN } from "./boards.ts";
import { TIER_OF, TIERS, RANK_COUNT } from "./draws.ts";

export const enum Prospect {
  /** The chance to beat the board. */
  Chance,
  /** Of that chance, over the draws. */
  Variance,
  MeanTier,
  Count,
}

const UNSEEN = new Int32Array(13).fill(4);

/** Fills `prospects` for `held` cards with these ranks, against a board whose cards are `dead`. */
export function readProspects(
  ranks: number,
  held: number,
  board: number,
  dead: readonly Card[],
  prospects: Float64Array,
): void {
  // A bundler turns a module's constants into variables, which a loop would read again on each pass.
  const beats = BEATS;
  const tierOf = TIER_OF;
  const unseen = UNSEEN;
  const row = TIERS * board;
  let total = 1;
  let sum = 0;
  let squares = 0;
  let tiers = 0;
  let unchanged = 1;
  if (held < 7) {
    // With five ranks, nothing above the highest can help.
    const open = ~ranks & (RANK_COUNT[ranks]! < 5 ? 0x1fff : 0x7fffffff >> Math.clz32(ranks));
    const deck = 52 - held - dead.length;
    let blanks = deck - 4 * RANK_COUNT[open]!;
    for (let i = 0; i < dead.length; i++) {
      const rank = rankOf(dead[i]!) - 1;
      unseen[rank]!--;
      blanks += (open >> rank) & 1;
    }
    total = held === 6 ? deck : (deck * (deck - 1)) >> 1;
    unchanged = held === 6 ? blanks : (blanks * (blanks - 1)) >> 1;
    for (let first = open; first !== 0; first &= first - 1) {
      const drawn = ranks | (first & -first);
      const cards = unseen[31 - Math.clz32(first & -first)]!;
      // The first pass is for this rank alone, and each later one for it and a higher one.
      let ways = held === 6 ? cards : cards * blanks + ((cards * (cards - 1)) >> 1);
      let second = 0;
      for (let higher = held === 6 ? 0 : first & (first - 1); ; higher ^= second) {
        const tier = tierOf[drawn | second]!;
        const wins = beats[row + tier]!;
        sum += ways * wins;
        squares += ways * wins * wins;
        tiers += ways * tier;
        if (higher === 0) break;
        second = higher & -higher;
        ways = cards * unseen[31 - Math.clz32(second)]!;
      }
    }
    for (let i = 0; i < dead.length; i++) unseen[rankOf(dead[i]!) - 1] = 4;
  }
  const tier = tierOf[ranks]!;
  const wins = beats[row + tier]!;
  const unit = 1 / (total * CERTAIN);
  const chance = (sum + unchanged * wins) * unit;
  prospects[Prospect.Chance] = chance;
  prospects[Prospect.Variance] = (squares + unchanged * wins * wins) * unit * unit * total - chance * chance;
  prospects[Prospect.MeanTier] = (tiers + unchanged * tier) * unit * CERTAIN;
}
