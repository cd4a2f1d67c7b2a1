/* Run with `make test`. */
#include "razz.h"
#include <assert.h>

int main(void) {
  /* With A-2-3 it raises, and with K-Q-J it gives up. */
  View low = {.street = 3, .low_cards = {1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3}};
  assert(act(&low).raise == 1);
  View high = {.street = 3, .low_cards = {[10] = 1, 2, 3}};
  assert(act(&high).fold == 1);
  return 0;
}
