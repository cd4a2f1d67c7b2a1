// Estimates its share of the pot from every card that it has seen, narrows each opponent's hidden cards by how they
// have bet, and plays by pot odds. It takes every opponent for the same sensible player.
import { defineBot } from "razz-arena";
import { Habits } from "./lib/equity/habits.ts";
import { DEFAULT_EFFORT, PotOdds } from "./lib/equity/pot-odds.ts";

export interface Params {
  /** The most ways for the hand to end that it imagines for a decision. */
  effort?: number;
}

export default defineBot<Params>(({ params: { effort = DEFAULT_EFFORT }, random }) => {
  const odds = new PotOdds(effort, random);
  const habits = new Habits();
  return { act: (view) => odds.act(view, () => habits) };
});
