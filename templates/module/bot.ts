// A Razz bot. The lowest five of seven cards win: aces are low, and pairs are bad.
import { defineBot, lowOf } from "razz-arena";

/** What the config's `params` may hold. */
export interface Params {
  /** It plays three different ranks up to this one. */
  enterWith?: number;
}

// This function makes a player, anew for each match. Keep all that a player remembers inside it.
export default defineBot<Params>(({ params: { enterWith = 8 } }) => ({
  // Answer "fold", "call" or "raise". Each is always legal: a fold checks when that is free.
  act(view) {
    if (view.street === 3) {
      // lowCards(8) is how many different ranks I hold from the ace to the eight.
      if (view.lowCards(enterWith) === 3) return "raise";
      // Weights make a mixed strategy, which the arena samples.
      return view.lowCards(enterWith) === 2 ? { fold: 0.5, call: 0.5 } : "fold";
    }

    // Smaller is better, for a hand of five cards or more and for a board alike.
    if (view.street >= 5 && view.low <= lowOf("87654")) return "raise";
    const showsBest = view.opponents.every((seat) => view.board(view.seat) < view.board(seat));
    if (showsBest) return view.bets === 0 ? "raise" : "call";

    // Stay in while a ten-low is at most one card away, or two on fourth street.
    const missing = 5 - view.lowCards(10);
    return missing <= (view.street === 4 ? 2 : view.street < 7 ? 1 : 0) ? "call" : "fold";
  },
}));
