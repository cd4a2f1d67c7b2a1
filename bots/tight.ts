// Plays three low cards, bets while it is ahead of what the boards can hold, and gives up when it falls behind.
// This file stands alone: copy it, change a line, and name it in a config.
import { defineBot, rankOf, type View } from "razz-arena";

export interface Params {
  /** It enters a contested pot with three different ranks up to this one. */
  enterWith?: number;
  /** It raises on third street with three different ranks up to this one. */
  raiseWith?: number;
  /** How often it raises on a low door card alone, when only higher ones are left to act. */
  steal?: number;
  /** How many ranks behind the best board it will be and still call. */
  patience?: number;
}

export default defineBot<Params>(({ params: { enterWith = 8, raiseWith = 7, steal = 1, patience = 2 } }) => ({
  act(view) {
    const lead = bestBoard(view) - prospect(view);
    if (view.street > 3) {
      if (lead >= view.bets) return "raise";
      // The bigger the pot, the further behind it pays to call.
      return lead + patience + view.pot / (4 * view.toCall || 1) >= 3 ? "call" : "fold";
    }

    const myDoor = rankOf(view.upCards(view.seat)[0]!);
    const threats = view.opponents.filter((seat) => rankOf(view.upCards(seat)[0]!) <= Math.max(myDoor, 8)).length;
    const unraised = view.lastRaiser === null;
    const looser = (threats === 0 ? 2 : 0) + (view.seats === 2 ? 1 : 0) - (deadOuts(view) > 4 ? 1 : 0);
    if (hasThreeLow(view, raiseWith + looser)) return view.bets < 3 || view.lowCards(6) === 3 ? "raise" : "call";
    if (hasThreeLow(view, enterWith + looser)) return "call";
    if (threats === 0 && unraised && myDoor <= 9) return { raise: steal, fold: 1 - steal };
    return lead >= 1 ? "call" : "fold";
  },
}));

function hasThreeLow(view: View, rank: number): boolean {
  return view.lowCards(Math.max(1, Math.min(rank, 13))) === 3;
}

/** How many of the cards that would improve a low draw are already on other boards. */
function deadOuts(view: View): number {
  let dead = 0;
  for (let rank = 1; rank <= 8; rank++) if (!(view.rankMask & (1 << (rank - 1)))) dead += view.seen(rank);
  return dead;
}

/** The top card that a hand of these ranks can hope to end with, given the cards to come. Above 13 is a pair. */
function topCard(ranks: number, toCome: number): number {
  let best = 16;
  for (let rank = 1, held = 0; rank <= 13; rank++) {
    held += (ranks >> (rank - 1)) & 1;
    const missing = Math.max(0, 5 - held);
    if (rank < 5 || missing > toCome) continue;
    // Each card that it still needs is a risk, and the more so with few cards left to come.
    best = Math.min(best, rank + (missing * 5) / (toCome + 1));
  }
  return best;
}

function prospect(view: View): number {
  const drawing = view.street < 7 && view.lowCards(8) < 5;
  return topCard(view.rankMask, 7 - view.street) + (drawing ? (deadOuts(view) - view.seats / 2) / 8 : 0);
}

/** The best prospect among the opponents, if each has a fair pair of low cards in the hole. */
function bestBoard(view: View): number {
  let best = 16;
  for (const seat of view.opponents) {
    let ranks = 0;
    for (const card of view.upCards(seat)) ranks |= 1 << (rankOf(card) - 1);
    for (let hidden = 0, rank = 4; hidden < 2; rank += 3) {
      while (ranks & (1 << (rank - 1))) rank++;
      ranks |= 1 << (rank - 1);
      hidden++;
    }
    // Its last card is face down, so on seventh street one card is still to come for all that can be seen.
    best = Math.min(best, topCard(ranks, Math.max(1, 7 - view.street)) + 1);
  }
  return best;
}
