import { expect, it } from "vitest";
import { parseStrategy } from "../../bots/lib/cfr/file.js";
import { SPOTS } from "../../bots/lib/cfr/format-1.js";
import { viewOf } from "../../src/bot/view.js";
import { migrate } from "../../tools/train/cfr/migrate.js";
import { recipeNamed } from "../../tools/train/recipes.js";
import { play } from "../game/table.js";

it("a checkpoint of the first abstraction becomes scores that play as it did", () => {
  // On third street, it raises the bring-in from an ace or deuce and folds otherwise. Later, it always calls.
  const old = new Float32Array(7 * SPOTS);
  const perDoor = 13 * 91 * 4;
  for (let spot = 0; spot < SPOTS; spot++) {
    const opens = spot < 13 * perDoor && spot % 4 === 0;
    old[7 * spot + (opens ? (spot < 2 * perDoor ? 5 : 3) : 4)] = 1;
  }
  const { answer } = parseStrategy("", recipeNamed("cfr-classic").strategyOf({ ledger: migrate(old, 30_000) }));
  expect(answer(viewOf(play({}, ["89 2", "45 K"]))).raise).toBeGreaterThan(80);
  expect(answer(viewOf(play({}, ["89 4", "45 K"]))).fold).toBeGreaterThan(80);
  expect(answer(viewOf(play({}, ["89 2 3", "45 K 7"], "rc"))).call).toBeGreaterThan(80);
});

it("a ledger of any other size is not migrated", () => {
  expect(migrate(new Float32Array(7), 1000)).toBeUndefined();
});
