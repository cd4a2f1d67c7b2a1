// Plays as `equity` does, but learns each opponent's habits through a match: who folds to a steal, who calls down,
// who bets a bad board. It then bluffs the first, values its good hands against the second, and calls the third.
import { defineBot } from "razz-arena";
import { Notes } from "./lib/adaptive/notes.ts";
import { DEFAULT_EFFORT, PotOdds } from "./lib/equity/pot-odds.ts";

export interface Params {
  /** With `false` it learns nothing, and plays exactly as `equity` does. */
  learn?: boolean;
  /** The most ways for the hand to end that it imagines for a decision. */
  effort?: number;
}

export default defineBot<Params>(({ params: { learn = true, effort = DEFAULT_EFFORT }, random }) => {
  if (typeof learn !== "boolean") throw new TypeError(`learn must be true or false, not ${JSON.stringify(learn)}`);
  const odds = new PotOdds(effort, random);
  const notes = new Notes();
  return {
    act(view) {
      notes.rules = view.rules;
      return odds.act(view, (seat) => notes.habitsOf(view.player(seat)));
    },
    onHandEnd(result) {
      if (learn) notes.study(result);
    },
  };
});
