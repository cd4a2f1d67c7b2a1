// The games that the trained built-in bots know, and which of their strategies a run needs.
import { dirname } from "node:path";
import { mostBet, resolveRules, type Rules, startingStacks } from "../game/rules.js";
import { type BotSource, type DataFile, isBuiltInSource } from "../hosts/source.js";
import { isFreezeout, type Terms } from "../match/terms.js";
import { STRATEGIES } from "./bot-files.js";

export const TRAINED = ["cfr", "blueprint"] as const;
export type TrainedBot = (typeof TRAINED)[number];

/** A preset, with every stake multiplied by a whole number. */
interface Game {
  readonly preset: "classic" | "casino";
  readonly rules: Rules;
}

function nearestGame({ smallBet, bringIn }: Rules): Game {
  // The bring-in is the whole small bet in `classic`, and two fifths of it in `casino`.
  const preset = bringIn / smallBet < 0.7 ? "casino" : "classic";
  const scale = Math.max(1, Math.round(smallBet / 5));
  return { preset, rules: resolveRules({ preset, ante: scale, smallBet: 5 * scale }) };
}

export function hasKnownStakes(rules: Rules): boolean {
  const known = nearestGame(rules).rules;
  return (["ante", "smallBet", "bigBet", "bringIn", "cap"] as const).every((key) => rules[key] === known[key]);
}

function stakesOf(terms: Terms): Rules[] {
  return isFreezeout(terms) ? terms.levels.map(({ rules }) => rules) : [terms.rules];
}

/** `cfr` knows only hands in which nobody can run out. */
function leastStack(rules: Rules): number {
  return rules.ante + mostBet(rules);
}

/** Whether any hand at such a table is one that the bot has a strategy for. */
export function hasTrainedHands(bot: TrainedBot, terms: Terms): boolean {
  const known = stakesOf(terms).filter(hasKnownStakes);
  if (bot === "blueprint") return known.length > 0;
  const stacks = startingStacks(terms.rules, terms.seats);
  if (!isFreezeout(terms)) return terms.seats === 2 && known.some((rules) => Math.min(...stacks) >= leastStack(rules));
  // A tournament comes down to two players, who may share the chips in any way.
  return known.some((rules) => stacks.reduce((sum, chips) => sum + chips) >= 2 * leastStack(rules));
}

/** An entry's files, without the strategies that these terms have no use for. */
export function filesFor(source: BotSource, files: readonly DataFile[], terms: Terms): readonly DataFile[] {
  if (!isBuiltInSource(source)) return files;
  const presets = stakesOf(terms).map((rules) => nearestGame(rules).preset);
  return files.filter(
    ({ path }) => dirname(path) !== STRATEGIES || presets.some((preset) => path.endsWith(`-${preset}.bin`)),
  );
}

/** Follows the name of a bot that has no trained hands at this table. */
export function whyUntrained(bot: TrainedBot, terms: Terms): string {
  const { preset, rules } = nearestGame(stakesOf(terms)[0]!);
  const game = rules.ante === 1 ? preset : `{ preset: ${preset}, ante: ${rules.ante}, smallBet: ${rules.smallBet} }`;
  const table = bot === "cfr" ? `, with two seats and stacks of ${leastStack(rules)} chips or more` : "";
  return `has no strategy for any hand of this table. The nearest game that it knows is "rules: ${game}"${table}`;
}
