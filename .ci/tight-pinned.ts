// builtin:tight as it was when it was last pinned: the baseline of guard.yaml.
// To accept a change, copy bots/tight.ts over all but these two lines.
// Plays three low cards, bets while it is ahead of what the boards can hold, and gives up when it falls behind.
// This file stands alone: copy it, change a line, and name it in a config.
import { defineBot, rankOf, type View } from "razz-arena";

export interface Params {
  /** Against other low door cards, it enters with three different ranks up to this one. */
  enterWith?: number;
  /** It raises on third street with three different ranks up to this one. */
  raiseWith?: number;
  /** How often it raises on a low door card alone, when nobody else shows one. */
  steal?: number;
  /** How many ranks behind the best board it will be and still call, before the pot's odds add to that. */
  patience?: number;
}

export default defineBot<Params>(({ params: { enterWith = 8, raiseWith = 7, steal = 0.5, patience = 1 } }) => ({
  act(view) {
    if (view.street > 3) {
      const lead = bestBoard(view) - outlook(view.rankMask, 7 - view.street);
      if (lead >= 1.5 * view.bets) return "raise";
      if (view.toCall === 0) return "check";
      const slack = lead + patience + view.pot / view.toCall / 4;
      // Only a close call is worth counting the dead cards for.
      return slack >= 1 || (slack >= 0 && isDrawLive(view)) ? "call" : "fold";
    }

    const bestDoor = lowestDoor(view);
    // Against high door cards, a rougher hand is still the best one.
    const top = thirdLowest(view.rankMask) - Math.max(0, bestDoor - 7);
    if (top <= raiseWith) return top <= raiseWith + 1 - view.bets ? "raise" : "call";
    if (top <= enterWith && isDrawLive(view)) return "call";
    if (bestDoor > 8 && view.lastRaiser === null && door(view, view.seat) <= 8)
      return { raise: steal, fold: 1 - steal };
    return "fold";
  },
}));

function door(view: View, seat: number): number {
  return rankOf(view.upCards(seat)[0]!);
}

function lowestDoor(view: View): number {
  let lowest = 13;
  for (const seat of view.opponents) lowest = Math.min(lowest, door(view, seat));
  return lowest;
}

/** The lowest rank in a mask of ranks. `mask & (mask - 1)` is the mask without it. */
function lowestRank(mask: number): number {
  return 32 - Math.clz32(mask & -mask);
}

/** The top card of three, with a pair counted as worse than a king. */
function thirdLowest(ranks: number): number {
  ranks &= ranks - 1;
  ranks &= ranks - 1;
  return ranks === 0 ? 14 : lowestRank(ranks);
}

/** Whether at most a quarter of the cards that would help it to an eight low are on other boards. */
function isDrawLive(view: View): boolean {
  let spare = 0;
  for (let wanted = ~view.rankMask & 0xff; wanted !== 0; wanted &= wanted - 1)
    spare += 1 - view.seen(lowestRank(wanted));
  return spare >= 0;
}

/** The top card that a hand of these ranks can hope to end with. Above 13 is a pair. */
function outlook(ranks: number, toCome: number): number {
  let best = 15;
  for (let missing = 4; missing >= 0 && ranks !== 0; missing--, ranks &= ranks - 1) {
    if (missing > toCome) continue;
    // Each card that it still needs is a risk, and the more so with few cards left to come.
    best = Math.min(best, Math.max(5, lowestRank(ranks)) + (6 * missing) / (toCome + 1));
  }
  return best;
}

/** The best outlook among the opponents, if each has two fair low cards in the hole. */
function bestBoard(view: View): number {
  let best = 15;
  for (const seat of view.opponents) {
    let ranks = 0;
    for (const card of view.upCards(seat)) ranks |= 1 << (rankOf(card) - 1);
    ranks |= ranks + 0b0000100; // the first rank from the three up that it does not show
    ranks |= ranks + 0b1000000; // and the first from the seven up
    // Its last card is face down, so on seventh street one card is still to come for all that can be seen.
    best = Math.min(best, outlook(ranks, Math.max(1, 7 - view.street)));
  }
  return best;
}
