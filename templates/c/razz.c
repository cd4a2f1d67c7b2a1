/*
 * The arena's protocol, razz-bot/1, with packed views: see docs/protocol.md in Razz Arena.
 * Each request is a line of JSON and then bytes, and gets one line back. With a JSON library, parse the line instead.
 */
#define _POSIX_C_SOURCE 200809L
#include "razz.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The text after a key of the request. */
static const char *after(const char *line, const char *key) {
  const char *found = strstr(line, key);
  if (!found) {
    fprintf(stderr, "the request has no %s\n", key);
    exit(1);
  }
  return found + strlen(key);
}

/* A view is a row of little-endian 32-bit integers, and the first is the row's length. */
static View read_view(void) {
  int32_t row[sizeof(View) / sizeof(int32_t)] = {0}, number;
  for (size_t at = 0; at == 0 || at < (size_t)row[0]; at++) {
    if (fread(&number, sizeof number, 1, stdin) != 1) exit(1);
    if (at < sizeof row / sizeof number) row[at] = number;
  }
  View view;
  memcpy(&view, row, sizeof view);
  return view;
}

static void print_answer(Answer answer) {
  if (answer.error) printf("{\"error\":\"%s\"}", answer.error);
  else printf("{\"fold\":%g,\"call\":%g,\"raise\":%g}", answer.fold, answer.call, answer.raise);
}

/* Standard output is the arena's, so print your own notes to standard error. */
int main(void) {
  char *line = NULL;
  size_t size = 0;

  /* The greeting has the entry's params and files. */
  if (getline(&line, &size, stdin) < 0) return 1;
  puts("{\"protocol\":\"razz-bot/1\",\"packing\":1}");
  fflush(stdout);

  /* {"id":3,"drop":[],"calls":[1,{"type":"new","player":2,"seed":7}],"rules":[...],"bytes":328} */
  while (getline(&line, &size, stdin) > 0) {
    printf("{\"id\":%ld,\"answers\":[", atol(after(line, "\"id\":")));
    for (const char *call = after(line, "\"calls\":["); *call != ']';) {
      if (*call == '{') {
        /* A new player. A bot with a memory would make one here, and look it up by its number below. */
        printf("null");
        call = after(call, "}");
      } else {
        /* A player's number alone asks it to act, on the next view. */
        View view = read_view();
        print_answer(act(&view));
        call += strspn(call, "0123456789");
      }
      if (*call == ',') putchar(*call++);
    }
    puts("]}");
    fflush(stdout);
  }
  free(line);
  return 0;
}
