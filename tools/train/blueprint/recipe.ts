import { makeStrategy } from "../../../bots/lib/blueprint/file.ts";
import type { Preset } from "../../../bots/lib/presets.ts";
import { WEIGHT_COUNT } from "../../../bots/lib/blueprint/network.ts";
import type { Recipe } from "../recipe.ts";
import { type Learner, makeLearner, PARTS, scatter, step } from "./descent.ts";
import { SelfPlay } from "./self-play.ts";

/** Goes up whenever the shipped strategies change. */
const VERSION = 1;

export const BLUEPRINT_RECIPES: readonly Recipe<Learner>[] = [recipeFor("classic"), recipeFor("casino")];

// Both schedules go by the deals played so far, and not by the length of the run, so that a run can be extended.
function rateAfter(deals: number): number {
  return 0.008 / Math.sqrt(1 + deals / 500_000);
}

function temperatureAfter(deals: number): number {
  return 0.007 + 0.06 / (1 + deals / 100_000);
}

function recipeFor(preset: Preset): Recipe<Learner> {
  const everyWeight = { count: WEIGHT_COUNT, piece: 4096 };
  return {
    name: `blueprint-${preset}`,
    shipped: { seed: "1", deals: 4_096_000, dealsPerBatch: 512 },
    mostBatch: 100_000,
    makeMemory: makeLearner,
    // All that a run carries from batch to batch is in the ledger.
    prepare() {},
    stepsOf: ({ number }) => [
      ...(number === 1 ? [{ name: "scatter", ...everyWeight }] : []),
      { name: "play", count: PARTS, piece: 1 },
      { name: "step", ...everyWeight },
    ],
    makeWork(learner, key) {
      const selfPlay = new SelfPlay(preset, key, learner.weights);
      return (name, { number, deals }, from, to) => {
        const played = (number - 1) * deals;
        const dealAt = (part: number): number => played + Math.floor((deals * part) / PARTS);
        if (name === "scatter") scatter(learner, key, from, to);
        else if (name === "step") step(learner, number, rateAfter(played), from, to);
        else selfPlay.play(dealAt(from), dealAt(to), temperatureAfter(played), learner.sums[from]!);
      };
    },
    strategyOf: ({ means }) => makeStrategy({ preset, weights: means }, VERSION),
  };
}
