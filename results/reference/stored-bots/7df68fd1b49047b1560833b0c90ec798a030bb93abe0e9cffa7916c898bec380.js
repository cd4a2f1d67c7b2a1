 

// tight.ts
import { defineBot, rankOf } from "razz-package:razz-arena:tight.ts";
var tight_default = defineBot(({ params: { enterWith = 8, raiseWith = 7, steal = 0.5, patience = 1 } }) => ({
  act(view) {
    if (view.street > 3) {
      const lead = bestBoard(view) - outlook(view.rankMask, 7 - view.street);
      if (lead >= 1.5 * view.bets) return "raise";
      if (view.toCall === 0) return "check";
      const slack = lead + patience + view.pot / view.toCall / 4;
      return slack >= 1 || slack >= 0 && isDrawLive(view) ? "call" : "fold";
    }
    const bestDoor = lowestDoor(view);
    const top = thirdLowest(view.rankMask) - Math.max(0, bestDoor - 7);
    if (top <= raiseWith) return top <= raiseWith + 1 - view.bets ? "raise" : "call";
    if (top <= enterWith && isDrawLive(view)) return "call";
    if (bestDoor > 8 && view.lastRaiser === null && door(view, view.seat) <= 8)
      return { raise: steal, fold: 1 - steal };
    return "fold";
  }
}));
function door(view, seat) {
  return rankOf(view.upCards(seat)[0]);
}
function lowestDoor(view) {
  let lowest = 13;
  for (const seat of view.opponents) lowest = Math.min(lowest, door(view, seat));
  return lowest;
}
function lowestRank(mask) {
  return 32 - Math.clz32(mask & -mask);
}
function thirdLowest(ranks) {
  ranks &= ranks - 1;
  ranks &= ranks - 1;
  return ranks === 0 ? 14 : lowestRank(ranks);
}
function isDrawLive(view) {
  let spare = 0;
  for (let wanted = ~view.rankMask & 255; wanted !== 0; wanted &= wanted - 1)
    spare += 1 - view.seen(lowestRank(wanted));
  return spare >= 0;
}
function outlook(ranks, toCome) {
  let best = 15;
  for (let missing = 4; missing >= 0 && ranks !== 0; missing--, ranks &= ranks - 1) {
    if (missing > toCome) continue;
    best = Math.min(best, Math.max(5, lowestRank(ranks)) + 6 * missing / (toCome + 1));
  }
  return best;
}
function bestBoard(view) {
  let best = 15;
  for (const seat of view.opponents) {
    let ranks = 0;
    for (const card of view.upCards(seat)) ranks |= 1 << rankOf(card) - 1;
    ranks |= ranks + 4;
    ranks |= ranks + 64;
    best = Math.min(best, outlook(ranks, Math.max(1, 7 - view.street)));
  }
  return best;
}
export {
  tight_default as default
};
