import { makeStrategy } from "../../../bots/lib/cfr/file.ts";
import type { Preset } from "../../../bots/lib/presets.ts";
import { ROWS } from "../../../bots/lib/cfr/tables.ts";
import type { Recipe } from "../recipe.ts";
import { migrate } from "./migrate.ts";
import { makeRazz } from "./razz.ts";
import { Sampler } from "./sampler.ts";
import { averageScores, makeTables, publish, settle, type Tables } from "./tables.ts";

function recipeFor(preset: Preset, deals: number): Recipe<Tables> {
  return {
    name: `cfr-${preset}`,
    shipped: { seed: "1", deals, dealsPerBatch: 10_000 },
    mostBatch: 100_000,
    makeMemory: (threads) => makeTables(ROWS, threads),
    migrate,
    prepare(tables) {
      for (let row = 0; row < ROWS; row++) publish(tables, row);
    },
    stepsOf: (batch) => [
      { name: "sample", count: batch.deals, piece: 100 },
      { name: "settle", count: ROWS, piece: 20_000 },
    ],
    makeWork(tables, key, thread) {
      const sampler = new Sampler(makeRazz(preset), key, tables.current, tables.tallies[thread]!);
      return (step, { number }, from, to) =>
        step === "sample" ? sampler.sample(number, from, to) : settle(tables, number, from, to);
    },
    strategyOf: ({ ledger }) => makeStrategy(preset, averageScores(ledger)),
  };
}

export const CFR_RECIPES: readonly Recipe<Tables>[] = [
  recipeFor("classic", 30_500_000),
  recipeFor("casino", 9_000_000),
];
