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
    if (view.street === 3) {
      if (view.lowCards(raiseWith) === 3) return "raise";
      return view.lowCards(enterWith) === 3 || view.lowCards(6) === 2 ? "call" : "fold";
    }

    const mine = view.board(view.seat);
    const bestBoard = view.opponents.every((seat) => mine <= view.board(seat));
    const wanted = Math.min(view.street, 5);
    if (view.lowCards(7) >= wanted || (bestBoard && view.lowCards(9) >= wanted)) return "raise";
    if (bestBoard && view.bets === 0) return { raise: bluff, call: 1 - bluff };

    const missing = 5 - view.lowCards(chaseTo);
    if (missing <= 0 || bestBoard) return "call";
    return missing <= 7 - view.street && outs(view, chaseTo) >= 8 * missing ? "call" : "fold";
  },
}));

/** The unseen cards up to a rank that would not pair this hand. */
function outs(view: View, upTo: number): number {
  let count = 0;
  for (let rank = 1; rank <= upTo; rank++) if (!(view.rankMask & (1 << (rank - 1)))) count += 4 - view.seen(rank);
  return count;
}
