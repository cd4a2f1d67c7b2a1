// Running hands out to the showdown, by listing or by sampling. Suits count for nothing, so only ranks are kept.
import { valueOfMasks } from "../low.js";
import type { Stream } from "../stream.js";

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
function masksOf({ hands }: Matchup): number[] {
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

/** At most how many run-outs {@link countMany} lists, with a community card too. */
export function runOutsToList(matchup: Matchup): number {
  const ranks = matchup.left.filter((count) => count > 0).length;
  return matchup.hands.reduce(
    (product, _, hand) => product * choose(ranks + cardsToCome(matchup, hand) - 1, cardsToCome(matchup, hand)),
    matchup.shared ? ranks : 1,
  );
}

/** Lists each hand's cards to come as a set of ranks, weighted by the ways to choose their suits. */
export function countMany(matchup: Matchup, weight: number, outcomes: Outcomes): void {
  const left = [...matchup.left];
  const masks = masksOf(matchup);
  const toCome = matchup.hands.map((_, hand) => cardsToCome(matchup, hand));

  /** `winners` hold `best` among the hands before this one, which has just taken `fromRank` `run` times. */
  const deal = (
    hand: number,
    cards: number,
    fromRank: number,
    run: number,
    ways: number,
    best: number,
    winners: number,
  ): void => {
    const at = 4 * hand;
    if (cards === 0) {
      const value = valueOfMasks(masks[at]!, masks[at + 1]!, masks[at + 2]!, masks[at + 3]!, 7);
      const leaders = value > best ? winners : value < best ? 1 << hand : winners | (1 << hand);
      if (hand + 1 === toCome.length) outcomes[leaders]! += ways;
      else deal(hand + 1, toCome[hand + 1]!, 0, 0, ways, Math.min(best, value), leaders);
      return;
    }
    for (let rank = fromRank; rank < 13; rank++) {
      const count = left[rank]!;
      if (count === 0) continue;
      const times = rank === fromRank ? run + 1 : 1;
      let mask = at;
      while ((masks[mask]! >> rank) & 1) mask++;
      masks[mask]! ^= 1 << rank;
      left[rank] = count - 1;
      deal(hand, cards - 1, rank, times, (ways * count) / times, best, winners);
      left[rank] = count;
      masks[mask]! ^= 1 << rank;
    }
  };
  deal(0, toCome[0]!, 0, 0, weight, 0x3fffffff, 0);
}

/** Adds random run-outs of a matchup to `outcomes`. */
export function sampleRunOuts(matchup: Matchup, samples: number, stream: Stream, outcomes: Outcomes): void {
  const masks = masksOf(matchup);
  const toCome = matchup.hands.map((_, hand) => cardsToCome(matchup, hand));
  /** Each card as the bit of its rank. Any order is as good a start as another, so the deck is never put back. */
  const deck: number[] = [];
  for (let rank = 0; rank < 13; rank++) for (let i = 0; i < matchup.left[rank]!; i++) deck.push(1 << rank);
  const shared = matchup.shared ? 1 : 0;
  const needed = toCome.reduce((sum, cards) => sum + cards, shared);

  for (let sample = 0; sample < samples; sample++) {
    for (let top = 0; top < needed; top++) {
      const pick = top + stream.below(deck.length - top);
      const card = deck[pick]!;
      deck[pick] = deck[top]!;
      deck[top] = card;
    }
    let best = 0x3fffffff;
    let winners = 0;
    for (let hand = 0, top = shared; hand < toCome.length; hand++) {
      let once = masks[4 * hand]!;
      let twice = masks[4 * hand + 1]!;
      let thrice = masks[4 * hand + 2]!;
      let four = masks[4 * hand + 3]!;
      for (let card = -shared; card < toCome[hand]!; card++) {
        const bit = deck[card < 0 ? 0 : top++]!;
        four |= thrice & bit;
        thrice |= twice & bit;
        twice |= once & bit;
        once |= bit;
      }
      const value = valueOfMasks(once, twice, thrice, four, 7);
      if (value < best) winners = 0;
      if (value <= best) winners |= 1 << hand;
      best = Math.min(best, value);
    }
    outcomes[winners]!++;
  }
}
