// Answers a view from the solution of its endgame, and keeps the latest solutions.
import { type Action, rankOf, State, type View, type Weights } from "razz-arena";
import type { Strategy } from "../cfr/file.ts";
import { type Plan, solve } from "./endgame.ts";
import { classOf, holeOf, intentOf, rangesOf } from "./ranges.ts";

/** One for each match that a worker may have under way. Each takes about 70 kB. */
const MOST_KEPT = 256;
/** An action with less chance than this is one that the solving had not yet given up. */
const LEAST_CHANCE = 0.005;

interface Solution {
  readonly plan: Plan;
  /** See `Ranges`. */
  readonly worst: readonly number[];
}

/** By strategy file and by endgame, oldest first. All players on a worker share them, which changes no answer. */
const kept = new WeakMap<Uint8Array, Map<string, Solution>>();

/** For a view of sixth or seventh street, in a hand that both seats are taken to have played by `strategy`. */
export function solvedAnswer(view: View, strategy: Strategy): Weights {
  const { history } = view;
  const solution = solutionOf(view, history, strategy);
  let { plan } = solution;
  for (const { street, action } of history) if (street >= 6) plan = plan[intentOf(action)]!;
  const hand = view.street === 6 ? holeOf(view.cards) : classOf(solution.worst, +view.low);
  const weightOf = (action: number): number => {
    const chance = plan.chances[3 * hand + action]!;
    return chance < LEAST_CHANCE ? 0 : chance;
  };
  return { fold: weightOf(0), call: weightOf(1), raise: weightOf(2) };
}

function solutionOf(view: View, history: readonly Action[], { file, answer }: Strategy): Solution {
  if (!kept.has(file)) kept.set(file, new Map());
  const solutions = kept.get(file)!;
  const key = endgameOf(view, history);
  if (!solutions.has(key)) {
    // Only the boards and the betting are read from the state, so any hidden cards will do.
    const state = State.from(view, () => 0);
    const ranges = rangesOf(view, state, answer);
    solutions.set(key, { plan: solve(state, ranges), worst: ranges.worst });
    if (solutions.size > MOST_KEPT) solutions.delete(solutions.keys().next().value!);
  }
  return solutions.get(key)!;
}

/** All that a solution depends on: the ranks of both boards, and who did what before sixth street. */
function endgameOf(view: View, history: readonly Action[]): string {
  const codes = view.upCards(0).concat(view.upCards(1)).map(rankOf);
  for (const { street, seat, action } of history)
    if (street < 6) codes.push(2 * seat + +(intentOf(action) === "raise"));
  return String.fromCharCode(...codes);
}
