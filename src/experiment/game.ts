// What a config says of the game that is played: the rules, and the keys that only one kind of match has.
import { parseCount } from "../base/quantities.js";
import { assignSuits } from "../game/cards.js";
import { MAX_BETS, MAX_STACK, resolveRules, ruleProblems, type Rules, startingStacks } from "../game/rules.js";
import { scanStart } from "../match/deals-match.js";
import type { DealTerms, Format, FreezeoutTerms, Level, Terms } from "../match/terms.js";
import type { Problems } from "./problems.js";
import type { LevelSettings, Settings } from "./schema.js";

const DEFAULT_LEVEL_HANDS = 20;
const DEFAULT_BIG_BETS = 50;

type Game =
  | Pick<DealTerms, "format" | "rules" | "start">
  | Pick<FreezeoutTerms, "format" | "rules" | "start" | "estimator" | "levels" | "payouts">;

/** Why each key of another kind of match does not apply. `named` spells a key as in a file, or as an option. */
export function keysOfOtherFormats(
  format: Format,
  named: (key: string) => string,
): { [Key in keyof Settings]?: string } {
  if (format === "freezeout") {
    return {
      hands: `does not apply to a freezeout. Use ${named("tournaments")}`,
      start: "does not apply to a freezeout, whose seats empty as it goes. Remove it",
    };
  }
  const only = `applies only to "format: freezeout", and the format is ${format}`;
  const remove = `${only}. Remove it, or change the format`;
  return { tournaments: `${only}. Use ${named("hands")}, or change the format`, levels: remove, payouts: remove };
}

/** While the number of seats is unknown, it checks all that it can without. */
export function gameOf(format: Format, settings: Settings, seats: number | undefined, problems: Problems): Game {
  const rules = resolveRules(settings.rules);
  const stacks = seats ?? seatsOfStacks(rules);
  if (format !== "freezeout") {
    checkRules(rules, stacks, problems);
    const start = startOf(settings.start, seats ?? Math.max(2, settings.start?.length ?? 0), problems);
    return { format, rules, start };
  }
  if (settings.rules?.stack === "deep") {
    problems.add(
      ["rules", "stack"],
      "nobody can bust from a deep stack. Give a number, or leave it out for 50 big bets",
    );
  }
  // The default stack comes from the first level, and is checked with it.
  checkRules(rules.stack === "deep" ? { ...rules, stack: 1 } : rules, stacks, problems);
  const levels = levelsOf(settings.levels, rules, stacks, problems);
  const payouts = payoutsOf(settings.payouts, seats ?? 8, problems);
  return { format, rules: levels[0]!.rules, start: [], estimator: "plain", levels, payouts };
}

function seatsOfStacks({ stack }: Rules): number {
  return typeof stack === "object" ? stack.length : 2;
}

function checkRules(rules: Rules, seats: number, problems: Problems): void {
  // A default in the place of a wrong smallBet or stack would make other settings look wrong.
  if (problems.has("rules", "smallBet") || problems.has("rules", "stack")) return;
  for (const { setting, message } of ruleProblems(rules, seats)) problems.add(["rules", setting], message);
}

/** The cards that every deal starts from, by seat. */
function startOf(texts: Settings["start"] = [], seats: number, problems: Problems): Terms["start"] {
  if (texts.length > seats) {
    problems.add(["start"], `start lists ${texts.length} seats, and a table has ${seats}. Give one text for each seat`);
  }
  const written = texts.map((text = "", seat) => problems.attempt(["start", seat], () => scanStart(text, seats)) ?? []);
  const cards = problems.attempt(["start"], () => assignSuits(written)) ?? [];
  return cards.map((seat) => seat.map((card) => (card === null ? null : +card)));
}

/** The levels that the config lists, or else one at the stakes of `rules`, each with the starting stack. */
function listedLevels(settings: Settings["levels"], rules: Rules): Level[] {
  // For each stake, the latest level that gave it: the stake keeps that proportion to the small bet, without drift.
  const models = { ante: rules, bigBet: rules, bringIn: rules };
  const levels: Level[] = [];
  for (const level of settings?.length ? settings : [undefined]) {
    const { hands = DEFAULT_LEVEL_HANDS, ...given }: LevelSettings = level ?? {};
    let { smallBet } = levels.at(-1)?.rules ?? rules;
    if (given.smallBet !== undefined) smallBet = given.smallBet;
    else if (given.bigBet !== undefined)
      smallBet = Math.ceil((given.bigBet * models.bigBet.smallBet) / models.bigBet.bigBet);
    else if (levels.length > 0 && given.ante === undefined && given.bringIn === undefined) smallBet *= 2;

    const stakes = { ...rules, smallBet };
    for (const key of ["ante", "bigBet", "bringIn"] as const) {
      const { [key]: amount, smallBet: bet } = models[key];
      stakes[key] = given[key] ?? (amount === 0 ? 0 : Math.max(1, Math.round((amount * smallBet) / bet)));
      if (given[key] !== undefined) models[key] = stakes;
    }
    levels.push({ hands, rules: stakes });
  }
  const stack = rules.stack === "deep" ? DEFAULT_BIG_BETS * levels[0]!.rules.bigBet : rules.stack;
  return levels.map((level) => ({ ...level, rules: { ...level.rules, stack } }));
}

/** Levels at 2, 3, 4, 6, 8, 12, ... times the last one, until the ante puts every player all-in. */
function laterLevels({ hands, rules }: Level, chips: number): Level[] {
  const levels: Level[] = [];
  for (let step = 0, ante = rules.ante; ante < chips; step++) {
    const times = (2 + (step & 1)) * (1 << (step >> 1));
    const raised = (bet: number): number => Math.min(MAX_STACK, bet * times);
    ante = Math.min(chips, rules.ante === 0 ? times - 1 : rules.ante * times);
    const bets = { smallBet: raised(rules.smallBet), bigBet: raised(rules.bigBet), bringIn: raised(rules.bringIn) };
    levels.push({ hands, rules: { ...rules, ante, ...bets } });
  }
  return levels;
}

/** Every level of a tournament. A deep stack in `rules` stands for the default one. */
function levelsOf(settings: Settings["levels"], rules: Rules, seats: number, problems: Problems): Level[] {
  const listed = listedLevels(settings, rules);
  const chips = startingStacks(listed[0]!.rules, seats).reduce((sum, stack) => sum + stack, 0);
  // A level takes its proportions from those before it, and would repeat their mistakes.
  let doubtful = problems.has("rules");
  listed.forEach((level, index) => {
    doubtful ||= problems.has("levels", index, "smallBet");
    if (doubtful) return;
    const { cap, smallBet, bigBet } = level.rules;
    for (const { setting, message } of ruleProblems(level.rules, seats)) {
      doubtful = true;
      const ofLevel = settings?.[index] !== undefined && setting !== "stack" && setting !== "cap";
      problems.add(ofLevel ? ["levels", index, setting] : ["rules", setting], message);
    }
    // Stacks carry over, so two players can come to hold half of the chips each.
    if (cap === "none" && chips / 2 > MAX_BETS * Math.min(smallBet, bigBet) && !problems.has("rules")) {
      const most = (2 * MAX_BETS).toLocaleString("en");
      problems.add(["rules", "cap"], `with "cap: none", all the stacks together may hold at most ${most} bets`);
    }
  });
  if (problems.has("rules") || problems.has("levels")) return listed;
  return [...listed, ...laterLevels(listed.at(-1)!, chips)];
}

/** The share of the prizes for each place. */
function payoutsOf(texts: Settings["payouts"] = ["1"], seats: number, problems: Problems): number[] {
  const amounts = texts.map((text = "0", index) => {
    const amount = text.replace(/\s?%$/, "");
    // A share may have decimals. What has none, or looks like thousands with dots, is read as a count.
    const decimal = /^\d*\.\d+$/.test(amount) && (amount !== text || !/^[1-9]\d{0,2}\.\d{3}$/.test(amount));
    if (decimal) return Number(amount);
    return problems.attempt(["payouts", index], () => parseCount(amount, "each item of payouts", 0)) ?? 0;
  });
  const total = amounts.reduce((sum, amount) => sum + amount, 0);
  const percentages = texts.filter((text) => text?.endsWith("%")).length;
  if (problems.has("payouts")) return [];
  if (texts.length > seats) {
    problems.add(["payouts"], `payouts lists ${texts.length} places, and a table has ${seats} seats. Remove some`);
  } else if (!(total > 0 && total < Infinity)) {
    problems.add(["payouts"], "payouts must give some place a prize, as in [50%, 30%, 20%]");
  } else if (percentages > 0 && texts.some((text, index) => !text!.endsWith("%") && amounts[index] !== 0)) {
    problems.add(["payouts"], "payouts mixes percentages and amounts. Use one or the other");
  }
  return Array.from({ length: seats }, (_, place) => (amounts[place] ?? 0) / total);
}
