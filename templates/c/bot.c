/* A Razz bot. The lowest five of seven cards win: aces are low, and pairs are bad. */
#include "razz.h"

/* It plays three different ranks up to this one. */
#define ENTER_WITH 8

static int shows_best(const View *view) {
  for (int at = 0; at < view->opponent_count; at++)
    if (view->table[view->opponents[at]].board <= view->table[view->seat].board) return 0;
  return 1;
}

/* Each answer is always legal: a fold checks when that is free. */
Answer act(const View *view) {
  if (view->street == 3) {
    if (low_cards(view, ENTER_WITH) == 3) return RAISE;
    return low_cards(view, ENTER_WITH) == 2 ? (Answer){.fold = 0.5, .call = 0.5} : FOLD;
  }

  if (low_cards(view, 8) >= 5) return RAISE;
  if (shows_best(view)) return view->bets == 0 ? RAISE : CALL;

  /* Stay in while a ten-low is at most one card away, or two on fourth street. */
  int missing = 5 - low_cards(view, 10);
  return missing <= (view->street == 4 ? 2 : view->street < 7 ? 1 : 0) ? CALL : FOLD;
}
