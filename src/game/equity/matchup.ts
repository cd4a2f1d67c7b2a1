// The three ways to run hands out to the showdown share this: suits count for nothing, so only ranks are kept.

/** Hands that are to be dealt out to seven cards each. Ranks count from 0 here, for an ace. */
export interface Matchup {
  /** The ranks that each hand is known to hold. */
  readonly hands: readonly (readonly number[])[];
  /** How many cards of each rank may still come. */
  readonly left: readonly number[];
  /** Whether everyone's last card is one community card, still to come. */
  readonly shared: boolean;
}

/** For each set of hands, as a bit mask, in how many of the run-outs just those hands share the pot. */
export type Outcomes = number[];

/** How many cards of its own a hand has still to get. */
export function cardsToCome(matchup: Matchup, hand: number): number {
  return (matchup.shared ? 6 : 7) - matchup.hands[hand]!.length;
}

/** The number of ways to choose `count` things out of `from`. */
export function choose(from: number, count: number): number {
  let ways = 1;
  for (let taken = 0; taken < count; taken++) ways = (ways * Math.max(0, from - taken)) / (taken + 1);
  return ways;
}

/** Four masks for each hand, in a row: the ranks that it holds at least once, twice, three times and four times. */
export function masksOf({ hands }: Matchup): number[] {
  const masks = Array<number>(4 * hands.length).fill(0);
  for (const [hand, ranks] of hands.entries()) {
    for (const rank of ranks) {
      let at = 4 * hand;
      while ((masks[at]! >> rank) & 1) at++;
      masks[at]! |= 1 << rank;
    }
  }
  return masks;
}
