import { describe, expect, it } from "vitest";
import { readView } from "../../bots/lib/blueprint/inputs.js";
import { Layer, makePass, run, WEIGHT_COUNT } from "../../bots/lib/blueprint/network.js";
import { viewOf } from "../../src/bot/view.js";
import { Gradient } from "../../tools/train/blueprint/gradient.js";
import { makeLearner, scatter } from "../../tools/train/blueprint/descent.js";
import { BLUEPRINT_RECIPES } from "../../tools/train/blueprint/recipe.js";
import { sha256Of } from "../../tools/train/checkpoint.js";
import { play } from "../game/table.js";

const KEY = [1, 2, 3, 4];

describe("the blueprint's gradient", () => {
  it("is what a small change of each weight does to the scores", () => {
    const learner = makeLearner();
    scatter(learner, KEY, 0, WEIGHT_COUNT);
    const weights = Float64Array.from(learner.weights);
    const pass = makePass();
    readView(viewOf(play({}, ["A2 3 4", "67 8 9", "45 K 2"], "rcc r")), pass);
    const slopes = Float64Array.of(0.5, -2, 1.5);
    const goal = () => (
      run(pass, weights),
      slopes.reduce((sum, slope, action) => sum + slope * pass.scores[action], 0)
    );
    const before = goal();
    const sums = new Float64Array(WEIGHT_COUNT);
    new Gradient(weights).add(pass, slopes, sums);

    const errors = sums.slice(Layer.End, 2 * Layer.End).map((sum, at) => {
      weights[Layer.End + at] += 2 ** -24;
      const change = (goal() - before) * 2 ** 24;
      weights[Layer.End + at] -= 2 ** -24;
      return Math.abs(change - sum);
    });
    expect(Math.max(...errors)).toBeLessThan(1e-6);
    expect(sums.filter((sum) => Math.abs(sum) > 1e-3).length).toBeGreaterThan(300);
  });
});

/** Golden: if one changes, the shipped strategy must be trained again. */
const GOLDEN = {
  "blueprint-classic": "19babe4a46601b26a8281e359b396843202d754a0fce4f41cef221470be12439",
  "blueprint-casino": "b3f6d03c18af75df31a5dfc33c37062f07b500c97ff105cd4328357aa0f754f5",
};

describe.each(BLUEPRINT_RECIPES)("training $name", (recipe) => {
  /** Two threads take the pieces in turn, last first, and each batch starts from nothing but the ledger. */
  it("gives the golden bytes, whoever does the work and in whatever order", () => {
    const train = (isShuffled) => {
      let memory = recipe.makeMemory(2);
      let works = [recipe.makeWork(memory, KEY, 0)];
      for (let number = 1; number <= 2; number++) {
        if (isShuffled) {
          const { ledger } = memory;
          (memory = recipe.makeMemory(2)).ledger.set(ledger);
          works = [0, 1].map((thread) => recipe.makeWork(memory, KEY, thread));
        }
        const batch = { number, deals: 21 };
        for (const { name, count, piece } of recipe.stepsOf(batch)) {
          const starts = Array.from({ length: Math.ceil(count / piece) }, (_, index) => index * piece);
          for (const [index, from] of (isShuffled ? starts.toReversed() : starts).entries())
            works[index % works.length](name, batch, from, Math.min(from + piece, count));
        }
      }
      return sha256Of(recipe.strategyOf(memory));
    };
    expect([train(false), train(true)]).toEqual([GOLDEN[recipe.name], GOLDEN[recipe.name]]);
  });
});
