import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { upperBounds } from "#src/bot/encoding-1.js";
import { encodeHand, encodeView, encodingLength, newRows, rowWidth } from "#src/bot/encoding.js";
import { viewOf } from "#src/bot/view.js";
import { Hand } from "#src/game/hand.js";
import { keyOf } from "#src/game/keys.js";
import { resolveRules } from "#src/game/rules.js";
import { Stream } from "#src/game/stream.js";
import { anyGame, play, playOn, startGame } from "../game/table.js";
import { read, ROOT } from "../razz.js";

const onesOf = (view) => [...encodeView(view, { encoding: 2 })].flatMap((byte, at) => (byte === 0 ? [] : at));

it.each([{}, { preset: "casino" }, { stack: 33 }])("the fast encodings are the plain ones, under %j", (rules) => {
  const key = keyOf("1", "cards");
  const stream = new Stream().seed(key, 0, 0);
  let communities = 0;
  for (let deal = 0; deal < 112; deal++) {
    const [hand, seats] = [new Hand(), 2 + (deal % 7)];
    hand.setRules(resolveRules(rules), seats);
    hand.deal.shuffle(key, deal, seats);
    for (hand.start(); hand.actor >= 0; hand.act([0, 2, 2][stream.below(deal % 2 ? 8 : 60)] ?? 1)) {
      for (const encoding of [1, 2]) {
        const [plain, fast] = [encodeView(viewOf(hand), { encoding }), newRows(encoding, rowWidth(encoding, seats))];
        encodeHand(hand, fast, 0);
        const differs = plain.findIndex((number, at) => number !== (fast[at] ?? 0));
        if (differs >= 0) expect.fail(`number ${differs} of version ${encoding} differs in deal ${deal}`);
        if (encoding === 2) communities += plain[68];
      }
    }
  }
  expect(communities).toBeGreaterThan(0);
});

it("no number of version 1 passes its bound, and none of version 2 passes 1, under any rules", () => {
  for (const game of fc.sample(anyGame, { seed: 3, numRuns: 150 })) {
    const bounds = upperBounds(game.rules);
    const raising = { ...game, answers: game.number % 2 ? game.answers : "r" };
    for (const hand = startGame(game); hand.actor >= 0; playOn(hand, raising, hand.history.length + 3)) {
      const over = encodeView(viewOf(hand)).findIndex((number, at) => !(number >= 0 && number <= bounds[at]));
      if (over >= 0) expect.fail(`number ${over} is out of bounds in ${JSON.stringify(raising)}`);
      expect(Math.max(...encodeView(viewOf(hand), { encoding: 2 }))).toBe(1);
    }
  }
});

describe("version 2", () => {
  it("is laid out as the reference page says", () => {
    // Seat 1 brings in, seat 2 raises, seat 0 calls and seat 1 folds. On fourth street, 3-9 bets into 3-3.
    const view = viewOf(play({ stack: 50 }, ["2A 3 3", "45 K", "67 3 9"], "rcf r"));
    const common = [1, 5, 13, 26 + 1, 52, 53, 54, 65, 66, 69, 70, 71];
    const mine = [0, 1, 5, 6, 7, 8 + 2, 21 + 2];
    const folder = [0, 3, 6, 7, 8 + 12, 90, 95];
    const raiser = [0, 1, 5, 6, 7, 8 + 2, 21 + 8, 60, 66];
    const blocks = [mine, folder, raiser].flatMap((block, place) => block.map((at) => 77 + 101 * place + at));
    expect(onesOf(view)).toEqual([...common, ...blocks]);
    expect([encodingLength(2, 3), encodingLength(1, 3)]).toEqual([380, 625]);
  });

  it("tells a check-raise from a bet that was raised, where the totals are the same", () => {
    const [checked, led] = ["c crrrrc", "c rrrrc"].map((moves) => viewOf(play({}, ["A2 3 4 5", "67 K 8 9"], moves)));
    expect(checked.pot).toBe(led.pot);
    expect(onesOf(checked)).not.toEqual(onesOf(led));
  });

  it("is what the golden file holds", () => {
    const golden = JSON.parse(read(ROOT, "test/fixtures/encoding-2.json"));
    expect(golden).toHaveLength(4);
    for (const { rules, cards, answers, ones } of golden)
      expect(onesOf(viewOf(play(rules, cards, answers))).join(" ")).toBe(ones);
  });

  it("goes into an array at an offset, and says what is wrong with a call", () => {
    const view = viewOf(play({}, ["A2 3", "45 K"]));
    const into = encodeView(view.toJSON(), { encoding: 2, into: new Uint8Array(600).fill(9), offset: 1 });
    expect([...into.slice(0, 281)]).toEqual([9, ...encodeView(view, { encoding: 2 }), 9]);
    expect(() => encodeView(view, { encoding: 2, into, offset: 400 })).toThrow("279 numbers, which do not fit");
    expect(() => encodeView(view, { encoding: 3 })).toThrow("an encoding is 1 or 2, not 3");
  });
});
