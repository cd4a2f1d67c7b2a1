import fc from "fast-check";
import { expect, it } from "vitest";
import { encodeView } from "#src/bot/encoding.js";
import { asView } from "#src/bot/contract.js";
import { viewOf } from "#src/bot/view.js";
import { anyGame, playOn, startGame } from "../game/table.js";

function attempt(method) {
  try {
    return method();
  } catch (error) {
    return String(error);
  }
}

it("a kept view reads and encodes as the live one did", () => {
  for (const [index, game] of fc.sample(anyGame, { seed: 5, numRuns: 40 }).entries()) {
    const hand = playOn(startGame(game), game, index % 12);
    if (hand.actor < 0) continue;
    const live = viewOf(hand);
    const data = JSON.parse(JSON.stringify(live));
    const read = (view) =>
      Object.keys(data).map((key) =>
        typeof live[key] === "function" ? [-1, 0, 1, 7, 13, 14].map((at) => attempt(() => view[key](at))) : view[key],
      );
    const kept = asView(data);
    kept.cards.reverse();
    expect(read(kept)).toEqual(read(live));
    expect(kept.toJSON()).toEqual(live.toJSON());
    expect(encodeView(data)).toEqual(encodeView(live));
    expect(asView(live)).toBe(live);
  }
});

it.each([undefined, null, "A2 3", { cards: [] }])("%j is no view", (value) => {
  expect(() => asView(value)).toThrow(/expected a view or its toJSON\(\)/);
});
