// Carries over a checkpoint of the first abstraction. Its spots match no rows, so the scores are fitted to its play.
import { Feature, readBetting, readCards } from "../../../bots/lib/cfr/features.ts";
import { spotOf, SPOTS } from "../../../bots/lib/cfr/format-1.ts";
import { findRows, MOST_TABLES, oddsOf, ROWS } from "../../../bots/lib/cfr/tables.ts";
import { Intent } from "../../../src/game/hand.ts";
import { keyOf } from "../../../src/game/keys.ts";
import { Stream } from "../../../src/game/stream.ts";
import { dealNumbered } from "../../../src/kit/state.ts";
import { headsUp } from "./razz.ts";
import { GRAINS, Ledger, makeTables, settle } from "./tables.ts";

/** That ledger has seven numbers for a spot. From the fourth on, three say how much it folded, called and raised. */
const SPOT_SIZE = 7;
const PLAYED = 3;

const MOST_HANDS = 500_000;
const HANDS_PER_BATCH = 2000;
/** How often a hand goes on with a call or a raise at random, so that odd lines are fitted too. */
const EXPLORE = 0.2;
/** A wrong action counts as a regret of this many chips. */
const MISS = 20;

/** The ledger for one of the first abstraction that has seen so many deals, or `undefined` for any other. */
export function migrate(old: Float32Array, deals: number): Float32Array | undefined {
  if (old.length !== SPOT_SIZE * SPOTS) return undefined;
  const tables = makeTables(ROWS, 1);
  const { ledger } = tables;
  const tally = tables.tallies[0]!;
  const key = keyOf("migration", "training");
  const stream = new Stream().seed(key, 0, 0);
  const state = headsUp("classic");
  const features = new Int32Array(Feature.Count);
  const found = new Int32Array(MOST_TABLES);

  /** Tallies how far the scores are from these chances, at the hand's decision. */
  function fit(folds: number, raises: number): void {
    const view = state.view();
    readCards(view, features);
    readBetting(view, features);
    const rows = found.subarray(0, findRows(view.street, features, found));
    const oddsAt = (cell: number): number =>
      oddsOf(Math.round(rows.reduce((sum, row) => sum + ledger[Ledger.Size * (2 * row + cell) + Ledger.Score]!, 0)));
    const fold = state.legal().includes("fold") ? oddsAt(0) : 0;
    const raise = view.canRaise ? oddsAt(1) : 0;
    for (const row of rows) {
      tally[2 * row]! += Math.round(GRAINS * MISS * (folds - fold / (fold + 1 + raise)));
      tally[2 * row + 1]! += Math.round(GRAINS * MISS * (raises - raise / (fold + 1 + raise)));
    }
  }

  for (let number = 1; number <= Math.min(deals, MOST_HANDS); number++) {
    for (dealNumbered(state, key, number); !state.done;) {
      const at = SPOT_SIZE * spotOf(state.view()) + PLAYED;
      const [fold, raise] = [old[at]!, old[at + 2]!];
      const total = fold + old[at + 1]! + raise;
      if (total > 0) fit(fold / total, raise / total);
      const point = total * stream.fraction();
      if (stream.fraction() < EXPLORE) state.step(stream.below(2) === 0 ? Intent.Call : Intent.Raise);
      else state.step(point < fold ? Intent.Fold : point < fold + raise ? Intent.Raise : Intent.Call);
    }
    if (number % HANDS_PER_BATCH === 0) settle(tables, number / HANDS_PER_BATCH, 0, ROWS);
  }
  // Only the scores carry over: the fit's errors are no regrets, and its steps no part of the average.
  return ledger.map((value, at) => (at % Ledger.Size === Ledger.Score ? value : 0));
}
