/* What a bot sees and answers. razz.c talks to the arena, and calls your act() for each decision. */
#pragma once
#include <stdint.h>

/* One seat, as everyone sees it. A card or a seat that is not there is -1. */
typedef struct {
  int32_t is_live, player, stack, invested;
  int32_t board; /* the value of its up cards: smaller is better */
  int32_t up_count, up_cards[4];
} Seat;

/* A packed view, field for field. After its `seats` seats come the hand's actions, which this client leaves unread. */
typedef struct {
  int32_t length, rules;
  int32_t seat, seats, street, pot, to_call, bet_size, can_raise, bets, is_bring_in;
  int32_t low, rank_mask, to_act, stack, bring_in_seat, last_raiser, opponent_count;
  int32_t cards[7], opponents[7];
  int32_t low_cards[13], seen[13]; /* by rank, from the ace up */
  Seat table[8];
} View;

/* How many different ranks I hold from the ace (1) up to `rank`. */
static inline int low_cards(const View *view, int rank) { return view->low_cards[rank - 1]; }

/* A weight for each action, which the arena samples, or an `error` to report as a fault: plain text with no quotes. */
typedef struct {
  double fold, call, raise;
  const char *error;
} Answer;

#define FOLD ((Answer){.fold = 1})
#define CALL ((Answer){.call = 1})
#define RAISE ((Answer){.raise = 1})

Answer act(const View *view);
