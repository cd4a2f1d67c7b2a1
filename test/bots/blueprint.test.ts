import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import blueprint from "../../bots/blueprint.js";
import { makeStrategy, parseStrategy } from "../../bots/lib/blueprint/file.js";
import { hasCommunityCard, INPUT_COUNT, readView } from "../../bots/lib/blueprint/inputs.js";
import { Layer, makePass, run, WEIGHT_COUNT, Width } from "../../bots/lib/blueprint/network.js";
import { viewOf } from "../../src/bot/view.js";
import { Intent } from "../../src/game/hand.js";
import { Stream } from "../../src/game/stream.js";
import { anyGame, play, playOn, startGame } from "../game/table.js";

const shipped = (preset) => readFileSync(new URL(`../../bots/strategies/blueprint-${preset}.bin`, import.meta.url));
const BOTH = { classic: shipped("classic"), casino: shipped("casino") };

/** It is told that it is in a freezeout, where it plays any stakes. */
function playerOf(files = BOTH) {
  return blueprint({ params: {}, random: () => expect.unreachable("it drew for itself"), files, isFreezeout: true });
}

function chancesOf(hand, player = playerOf()) {
  const { fold, call, raise } = player.act(viewOf(hand));
  const total = fold + call + raise;
  return { fold: fold / total, call: call / total, raise: raise / total };
}

/** Every input, the zeros too. */
function inputsOf(hand, pass = makePass()) {
  readView(viewOf(hand), pass);
  const { count, rows, values } = pass.inputs;
  const inputs = Array(Width.Inputs).fill(0);
  for (let i = 1; i < count; i++) inputs[rows[i] - 1] += values[i];
  return inputs;
}

/** Calls `check` at each decision of many hands. */
function atEveryDecision(numRuns, check) {
  const property = fc.property(anyGame, (game) => {
    for (const hand = startGame(game); hand.actor >= 0; playOn(hand, game, hand.history.length + 1)) check(hand);
  });
  fc.assert(property, { seed: 1, numRuns });
}

describe("the blueprint's network", () => {
  it("has a row for each input", () => {
    expect(INPUT_COUNT).toBe(Width.Inputs);
  });

  it("gives the scores of plain matrix products, and chances close to their softmax", () => {
    const stream = new Stream().seed([1, 2, 3, 4], 0, 0);
    const weights = Float32Array.from({ length: WEIGHT_COUNT }, () => 0.4 * stream.fraction() - 0.2);
    const layer = (from, at, width) =>
      Array.from({ length: width }, (_, unit) =>
        [1, ...from].reduce((sum, value, row) => sum + value * weights[at + row * width + unit], 0),
      );
    const rectified = (units) => units.map((unit) => Math.max(0, unit));
    const pass = makePass();
    atEveryDecision(8, (hand) => {
      const at = (hand.street - 3) * Layer.End;
      const first = rectified(layer(inputsOf(hand, pass), at + Layer.First, Width.First));
      const second = rectified(layer(first, at + Layer.Second, Width.Second));
      const isLegal = [hand.toCall(hand.actor) > 0 && !hand.isBringIn, true, hand.canRaise()];
      const scores = layer(second, at + Layer.Last, 3).map((score, action) => (isLegal[action] ? score : -Infinity));
      const total = scores.reduce((sum, score) => sum + Math.exp(score), 0);
      run(pass, weights);
      expect([...pass.scores]).toEqual(scores.map((score) => expect.closeTo(score, 9)));
      expect([...pass.chances]).toEqual(scores.map((score) => expect.closeTo(Math.exp(score) / total, 1)));
    });
  });
});

describe("the blueprint's inputs", () => {
  it("are the same for stakes and stacks in the same proportions", () => {
    const cards = ["A2 3 45", "67 8 9T", "45 K 2A"];
    const at = (scale) => ({ preset: "casino", ante: scale, smallBet: 5 * scale, stack: 40 * scale });
    const [small, large] = [1, 20].map((scale) => inputsOf(play(at(scale), cards, "c rcc rcc r")));
    expect(large).toEqual(small.map((input) => expect.closeTo(input, 12)));
  });

  it("tell a community card exactly when the engine has dealt one", () => {
    const seen = new Set();
    atEveryDecision(300, (hand) => {
      if (hand.street < 7 || hand.seats < 8) return;
      expect(hasCommunityCard(viewOf(hand))).toBe(hand.community >= 0);
      seen.add(hand.community >= 0);
    });
    expect(seen.size).toBe(2);
  });
});

describe("the blueprint's strategy file", () => {
  const weights = new Float32Array(WEIGHT_COUNT).fill(1.5, 0, 1).fill(-2, -1);
  const file = makeStrategy({ preset: "casino", weights }, 7);

  it("is a line, zeros up to byte 64, and 21,935 little-endian floats", () => {
    const line = Buffer.from("razz-blueprint/1 casino version 7\n".padEnd(64, "\0"));
    const body = Buffer.from(`0000c03f${"00000000".repeat(21_933)}000000c0`, "hex");
    expect(Buffer.concat([line, body]).equals(file)).toBe(true);
  });

  it.each([0, 1])("is read back from byte %i of a buffer", (offset) => {
    const moved = Buffer.concat([Buffer.alloc(offset), file]).subarray(offset);
    expect(Buffer.from(makeStrategy(parseStrategy(moved, ""), 7)).equals(file)).toBe(true);
  });

  it("is refused when it is missing, of another format, cut short or damaged", () => {
    expect(() => playerOf({})).toThrow("Name it as builtin:blueprint");
    expect(() => playerOf({ "a.bin": Buffer.from("razz-cfr/1\n") })).toThrow("a.bin is not a razz-blueprint/1");
    expect(() => playerOf({ "a.bin": file.subarray(0, 1000) })).toThrow("a.bin has 1000 bytes, not 87804");
    expect(() => playerOf({ "a.bin": file.slice().fill(255, -4) })).toThrow("a weight that is not a number");
  });
});

describe("the blueprint bot", () => {
  it("answers any view with legal weights, whatever it has seen before", () => {
    const player = playerOf();
    const other = play({}, ["A2 3 456 7", "89 K QJT 7", "23 4 567 8"], "rrcc rrcc rcc rrcc r");
    atEveryDecision(60, (hand) => {
      const chances = chancesOf(hand, player);
      expect(chances.fold + chances.call + chances.raise).toBeCloseTo(1);
      if (!hand.canRaise()) expect(chances.raise).toBe(0);
      if (hand.toCall(hand.actor) === 0 || hand.isBringIn) expect(chances.fold).toBe(0);
      chancesOf(other, player);
      expect(chancesOf(hand, player)).toEqual(chances);
    });
  });

  it.each([
    ["classic", {}],
    ["classic", { smallBet: 10, bringIn: 7 }],
    ["casino", { smallBet: 10, bringIn: 6 }],
    ["casino", { preset: "casino" }],
  ])("plays its %s strategy under %j", (preset, settings) => {
    // With one bias in the last layer and no other weight, a strategy takes one action.
    const always = (name, intent) => {
      const weights = new Float32Array(WEIGHT_COUNT);
      weights[Layer.Last + intent] = 99;
      return makeStrategy({ preset: name, weights }, 1);
    };
    const player = playerOf({ a: always("casino", Intent.Raise), b: always("classic", Intent.Call) });
    expect(chancesOf(play(settings, ["A2 3", "45 K"]), player).raise).toBe(+(preset === "casino"));
  });

  describe.each(["classic", "casino"])("under %s", (preset) => {
    const chances = (cards, answers = "", settings = {}) =>
      chancesOf(play({ preset, ...settings }, cards, (preset === "casino" ? "c" : "") + answers));

    it("plays the best start at a full table, and folds a bad one", () => {
      const others = ["TT 4", "TJ 5", "JJ 6", "JQ 7", "QQ 8", "99 8", "99 K"];
      expect(chances(["A2 3", ...others]).fold).toBe(0);
      expect(chances(["KK Q", ...others]).fold).toBe(1);
    });

    it("raises a wheel on seventh street, and folds two pair to a low board", () => {
      expect(chances(["A2 3 45K Q", "A2 4 678 K"], "rc rc rc rc r").raise).toBeGreaterThan(0.9);
      expect(chances(["A2 3 3KK 2", "A2 4 678 K"], "rc rc rc rc r").fold).toBeGreaterThan(0.9);
    });

    it("plays more draws when the folded cards would have paired it than when they were its outs", () => {
      const played = (folded) =>
        ["76 8", "97 8", "96 8"].reduce(
          (sum, draw) => sum + 1 - chances(["TJ A", ...folded, draw, "TT K"], "r fffff").fold,
          0,
        );
      const withOutsDead = played(["JJ 2", "QQ 2", "QQ 3", "KK 3", "KJ 4"]);
      expect(played(["JJ 8", "QQ 8", "QQ 8", "KK 7", "KJ 7"])).toBeGreaterThan(withOutsDead + 0.5);
    });

    it("calls off its last chip with a hand that it folds when it is deep", () => {
      // It has more than a quarter of the wins, and one chip to call is at most an eighth of the pot.
      const cards = ["45 A", "Q9 K"];
      const stack = preset === "casino" ? 4 : 7;
      expect(chances(cards, "r").fold).toBeGreaterThan(0.9);
      expect(chances(cards, "r", { stack: [200, stack] }).fold).toBeLessThan(0.1);
    });
  });
});
