import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { encodeHand, encodeView, encodingLength, newRows, rowWidth, upperBounds } from "#src/bot/encoding.js";
import { viewOf } from "#src/bot/view.js";
import { Hand } from "#src/game/hand.js";
import { keyOf } from "#src/game/keys.js";
import { resolveRules } from "#src/game/rules.js";
import { Stream } from "#src/game/stream.js";
import { Environment } from "#src/kit/environment.js";
import { handOf, stateAt } from "#src/kit/state.js";
import { stakesOf } from "#src/kit/table.js";
import { anyGame, play, playOn, startGame } from "../game/table.js";
import { read, ROOT } from "../razz.js";

const onesOf = (view) => [...encodeView(view, { encoding: 2 })].flatMap((byte, at) => (byte === 0 ? [] : at));

it.each([{}, { preset: "casino" }, { stack: 33 }])("a hand encodes as its actor's view does, under %j", (rules) => {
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

it("version 1 has its golden digest, at every size of table", () => {
  const hash = createHash("sha256");
  let word = 1;
  const random = () => (word = (Math.imul(word, 1103515245) + 12345) >>> 0) / 2 ** 32;
  for (const rules of [{}, { preset: "casino" }, { stack: 33 }]) {
    for (let seats = 2; seats <= 8; seats++) {
      const environment = new Environment({ seats, rules });
      for (let deal = 0; deal < 40; deal++) {
        environment.reset(1, deal);
        for (; !environment.done; environment.step(random() < 0.04 ? 0 : random() < 0.2 ? 2 : 1))
          hash.update(encodeView(environment.view()));
      }
    }
  }
  expect(hash.digest("hex").slice(0, 16)).toBe("fef48296377e522e");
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

  it.each([
    { seats: 2, rules: {} },
    { seats: 3, rules: { preset: "casino", cap: 2 } },
    { seats: 4, rules: { preset: "casino", stack: [3, 9, 13, 60] } },
    { seats: 8, rules: { cap: 1 } },
  ])("is the same for two decisions just when their keys are, at %j", ({ seats, rules }) => {
    const stream = new Stream().seed(keyOf("2", "cards"), seats, 0);
    const state = stateAt(stakesOf({ seats, rules }));
    const hand = handOf(state);
    const [byKey, byEncoding] = [new Map(), new Map()];
    let decisions = 0;
    while (decisions < 8000) {
      // Few cards differ, so that decisions often meet again, and differ in little else than the betting.
      const deck = Array.from({ length: 52 }, (_, card) => card);
      const [one, other] = [stream.below(2) * stream.below(Math.min(7 * seats, 52)), stream.below(12)];
      [deck[one], deck[other]] = [deck[other], deck[one]];
      hand.deal.load(deck, seats);
      for (hand.start(); !state.done; state.step([0, 2, 2, 2][stream.below(2 + 4 * seats)] ?? 1)) {
        const row = new Uint8Array(encodingLength(2, seats));
        encodeHand(hand, row, 0);
        const [key, encoding] = [state.key(), Buffer.from(row).toString("latin1")];
        if ((byKey.get(key) ?? encoding) !== encoding) expect.fail(`${key} has two encodings`);
        if ((byEncoding.get(encoding) ?? key) !== key) expect.fail(`${key} looks like ${byEncoding.get(encoding)}`);
        byKey.set(key, encoding);
        byEncoding.set(encoding, key);
        decisions++;
      }
    }
    expect(byKey.size).toBeGreaterThan(500);
    expect(decisions - byKey.size).toBeGreaterThan(500);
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
    expect(Array.from(into.subarray(0, 281))).toEqual([9, ...encodeView(view, { encoding: 2 }), 9]);
    expect(() => encodeView(view, { encoding: 2, into, offset: 400 })).toThrow("279 numbers, which do not fit");
    expect(() => encodeView(view, { encoding: 3 })).toThrow("an encoding is 1 or 2, not 3");
  });
});
