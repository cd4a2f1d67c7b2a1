 

// loose.ts
import { defineBot } from "razz-package:razz-arena:loose.ts";
var loose_default = defineBot(({ params: { enterWith = 11, raiseWith = 8, bluff = 0.5, chaseTo = 10 } }) => ({
  act(view) {
    const { street, bets } = view;
    if (street === 3) {
      if (view.lowCards(raiseWith) === 3) return bets < 3 ? "raise" : "call";
      return view.lowCards(enterWith) === 3 || view.lowCards(6) === 2 ? "call" : "fold";
    }
    const bestBoard = showsBestBoard(view);
    const betWith = Math.max(5, (bestBoard ? 9 : 8) - bets);
    if (view.lowCards(betWith) >= Math.min(street, 5)) return "raise";
    if (bets === 0) return bestBoard ? { raise: bluff, call: 1 - bluff } : "check";
    const missing = 5 - view.lowCards(chaseTo);
    if (missing <= 0 || bestBoard) return "call";
    return missing <= 7 - street && outs(view, chaseTo) >= 10 * missing ? "call" : "fold";
  }
}));
function showsBestBoard(view) {
  const mine = view.board(view.seat);
  for (const seat of view.opponents) if (view.board(seat) < mine) return false;
  return true;
}
function outs(view, upTo) {
  const held = view.rankMask;
  let count = 0;
  for (let rank = 1; rank <= upTo; rank++) if (!(held & 1 << rank - 1)) count += 4 - view.seen(rank);
  return count;
}
export {
  loose_default as default
};
