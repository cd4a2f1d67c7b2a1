// Run with `npm test`. A spot lists the players in seat order, and then the actions so far.
import assert from "node:assert/strict";
import { test } from "node:test";
import { makePlayer, spot } from "razz-arena";

const BOT = new URL("./bot.ts", import.meta.url);

await test("it raises three low cards", async () => {
  const player = await makePlayer(BOT, { params: { enterWith: 8 } });
  const view = spot(`
    ann: K
    me: A2 3
    third: ann brings in
  `);
  assert.equal(await player.act(view), "raise");
});

await test("it gives up after catching two bad cards", async () => {
  const player = await makePlayer(BOT);
  const view = spot(`
    ann: 6 4 2
    me: A2 3 K Q
    fifth: ann bets
  `);
  assert.equal(await player.act(view), "fold");
});
