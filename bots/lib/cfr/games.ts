// The hands that `cfr` has a strategy for: two seats, a preset's stakes, and stacks that cannot run out.
import type { Objection, Rules, Setup, Table, View } from "razz-arena";
import { lacksFile, nearestAnte, nearestGame, presetOf } from "../presets.ts";
import { strategiesIn } from "./file.ts";

/** In antes: the ante, and four bets on each street. */
const MOST_LOSS = 1 + 4 * (2 * 5 + 3 * 10);

export function isDeepHeadsUp(view: View, ante: number): boolean {
  const least = MOST_LOSS * ante;
  return view.seats === 2 && view.stackOf(0) + view.invested(0) >= least && view.stackOf(1) + view.invested(1) >= least;
}

/** For a message. `hands` says which it has no strategy for. */
export function whyUntrained(hands: string, rules: Rules): string {
  const table = `with two seats and stacks of ${MOST_LOSS * nearestAnte(rules)} chips or more`;
  const others = presetOf(rules) ? "builtin:blueprint or builtin:equity" : "builtin:equity";
  return `It has no strategy for ${hands}. ${nearestGame(rules)}, ${table}. For this table, use ${others}`;
}

export function checkTable(table: Table, { files }: Pick<Setup, "files">): Objection | undefined {
  const isFreezeout = table.levels.length > 0;
  const stakes = isFreezeout ? table.levels : [table.rules];
  const stack = shorterStack(table);
  const presets = stakes.flatMap((rules) => (stack >= MOST_LOSS * rules.ante && presetOf(rules)) || []);
  if (presets.length === 0) return { refusal: whyUntrained("any hand of this table", stakes[0]!) };
  const strategies = strategiesIn(files);
  const lacking = presets.find((preset) => !strategies.some((strategy) => strategy.preset === preset));
  if (lacking) return { refusal: lacksFile(lacking) };
  if (!isFreezeout) return undefined;
  return {
    warning:
      "It has a strategy only for hands with two players, stakes that it was trained for, and stacks that cannot " +
      "run out. It plays all other hands as builtin:equity, so its score is for that mixture.",
  };
}

/** The most that the shorter of two players can have at a table, or 0 if it is never heads-up. */
function shorterStack({ seats, rules: { stack }, levels }: Table): number {
  const stacks = typeof stack === "object" ? stack : Array<number>(seats).fill(stack === "deep" ? Infinity : stack);
  // A tournament comes down to two players, who may share the chips in any way.
  if (levels.length > 0) return stacks.reduce((sum, chips) => sum + chips) / 2;
  return seats === 2 ? Math.min(...stacks) : 0;
}
