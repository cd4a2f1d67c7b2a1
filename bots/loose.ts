// Plays many hands, bets whenever its board looks best, and is slow to let go.
// This file stands alone: copy it, change a line, and name it in a config.
import { defineBot, type View } from "razz-arena";

export interface Params {
  /** It enters with three different ranks up to this one, or with two up to the six. */
  enterWith?: number;
  /** It raises on third street with three different ranks up to this one. */
  raiseWith?: number;
  /** How often it bets a weak hand behind the best board. */
  bluff?: number;
  /** It stays in while it can still make a low with this top card. */
  chaseTo?: number;
}

export default defineBot<Params>(({ params: { enterWith = 11, raiseWith = 8, bluff = 0.5, chaseTo = 10 } }) => ({
  act(view) {
    const { street, bets } = view;
    if (street === 3) {
      if (view.lowCards(raiseWith) === 3) return bets < 3 ? "raise" : "call";
      return view.lowCards(enterWith) === 3 || view.lowCards(6) === 2 ? "call" : "fold";
    }

    const bestBoard = showsBestBoard(view);
    // It bets a nine behind the best board and an eight behind any other, and wants a rank better for each raise.
    const betWith = Math.max(5, (bestBoard ? 9 : 8) - bets);
    if (view.lowCards(betWith) >= Math.min(street, 5)) return "raise";
    if (bets === 0) return bestBoard ? { raise: bluff, call: 1 - bluff } : "check";

    const missing = 5 - view.lowCards(chaseTo);
    if (missing <= 0 || bestBoard) return "call";
    return missing <= 7 - street && outs(view, chaseTo) >= 10 * missing ? "call" : "fold";
  },
}));

function showsBestBoard(view: View): boolean {
  const mine = view.board(view.seat);
  for (const seat of view.opponents) if (view.board(seat) < mine) return false;
  return true;
}

/** The unseen cards up to a rank that would not pair this hand. */
function outs(view: View, upTo: number): number {
  const held = view.rankMask;
  let count = 0;
  for (let rank = 1; rank <= upTo; rank++) if (!(held & (1 << (rank - 1)))) count += 4 - view.seen(rank);
  return count;
}
