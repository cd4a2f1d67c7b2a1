CFLAGS = -std=c11 -O2 -Wall -Wextra

build/bot: bot.c razz.c razz.h
	mkdir -p build
	$(CC) $(CFLAGS) -o $@ bot.c razz.c

.PHONY: test
test:
	mkdir -p build
	$(CC) $(CFLAGS) -o build/test_bot bot.c test_bot.c
	build/test_bot
