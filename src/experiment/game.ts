// What a config says of the game that is played: who sits where, the rules, and the keys of one kind of match.
import { parseCount } from "../base/quantities.js";
import { assignSuits } from "../game/cards.js";
import { MAX_BETS, MAX_STACK, resolveRules, ruleProblems, type Rules, startingStacks } from "../game/rules.js";
import { MAX_SEATS } from "../game/seats.js";
import { scanStart } from "../match/deals-match.js";
import type { DealTerms, Format, FreezeoutTerms, Level, Terms } from "../match/terms.js";
import type { Problems } from "./problems.js";
import type { Settings } from "./schema.js";
import { MAX_ENTRIES, MAX_TABLES, PAIRINGS } from "./tables.js";

const DEFAULT_LEVEL_HANDS = 20;
const DEFAULT_BIG_BETS = 50;

type Game =
  | Pick<DealTerms, "format" | "rules" | "start">
  | Pick<FreezeoutTerms, "format" | "rules" | "start" | "estimator" | "levels" | "payouts">;

/** The size of the tables, and of the sample of them if there is one. A mistake may leave either unknown. */
type Seating = { readonly seats?: number; readonly sample?: number } | undefined;

/** `entries` is `undefined` if their number is unknown. */
export function seatingOf(
  settings: Settings,
  format: Format,
  entries: number | undefined,
  problems: Problems,
): Seating {
  const refuse = (key: keyof Settings, why: string): undefined => problems.add([key], why);
  if (entries === undefined || problems.has("format") || problems.has("seats")) return { seats: settings.seats };
  const few = `a table needs at least 2 bots, and there is ${entries === 0 ? "none" : "only one"}`;
  if (entries < 2) return refuse("bots", `${few}. Add one, such as builtin:tight`);
  if (entries > MAX_ENTRIES) return refuse("bots", `there are ${entries} bots, and a run may have ${MAX_ENTRIES}`);
  const pairing = PAIRINGS[format];
  const { isOneTable, isOneAgainstAll } = pairing;
  const { seats = pairing.usualSeats(entries), rankBy = "mean" } = settings;
  const spread = `"format: round-robin" seats them at several tables`;
  if (isOneTable && entries > 8)
    return refuse("bots", `a table seats at most 8 bots, and there are ${entries}. ${spread}`);
  if (isOneTable && seats !== entries) {
    const fix = `Remove "seats"${seats < entries ? `; or ${spread}` : ", or add bots"}`;
    return refuse("seats", `seats is ${seats}, but "format: ${format}" seats all ${entries} bots. ${fix}`);
  }
  if (seats > entries && !isOneAgainstAll)
    return refuse("seats", `seats is ${seats}, and there are only ${entries} bots. Lower it, or list a bot twice`);

  const [all, least] = [pairing.count(entries, seats), pairing.fewest(entries, seats)];
  const { tables = all } = settings;
  if (tables < least)
    refuse("tables", `tables is ${tables}, too few to seat all ${entries} bots. Make it at least ${least}`);
  if (tables > MAX_TABLES && !problems.has("tables")) {
    const many = all > 1e12 ? "over a trillion" : all.toLocaleString("en");
    const fix = `a run may have ${MAX_TABLES.toLocaleString("en")}. Add, say, "tables: 1000" to play a balanced sample`;
    refuse("format", `${entries} bots in groups of ${seats} make ${many} tables, and ${fix}`);
  }
  if (rankBy !== "mean" && (isOneAgainstAll || tables < all)) {
    const fix = isOneAgainstAll ? `Use "format: round-robin"` : `Remove "tables"`;
    refuse("rankBy", `"rankBy: ${rankBy}" needs all the bots to meet. ${fix}`);
  } else if (rankBy === "nash" && seats > 2) {
    const fix = `Use "${isOneTable ? "format: round-robin" : "seats: 2"}", or "rankBy: runoff"`;
    refuse("rankBy", `"rankBy: nash" is for tables of 2, and these seat ${seats}. ${fix}`);
  }
  return { seats, sample: tables < all ? tables : undefined };
}

/** While the number of seats is unknown, it checks all that it can without. */
export function gameOf(format: Format, settings: Settings, seats: number | undefined, problems: Problems): Game {
  const rules = resolveRules(settings.rules);
  const stacks = seats ?? (typeof rules.stack === "object" ? rules.stack.length : 2);
  const bust = "nobody can bust from a deep stack. Give a number, or leave it out for 50 big bets";
  if (format === "freezeout" && settings.rules?.stack === "deep") problems.add(["rules", "stack"], bust);
  // A freezeout's default stack comes from the first level, and is checked with it.
  const checked = format === "freezeout" && rules.stack === "deep" ? { ...rules, stack: 1 } : rules;
  // A default in the place of a wrong smallBet or stack would make other settings look wrong.
  if (!problems.has("rules", "smallBet") && !problems.has("rules", "stack"))
    for (const { setting, message } of ruleProblems(checked, stacks)) problems.add(["rules", setting], message);
  if (format !== "freezeout") return { format, rules, start: startOf(settings.start, seats, problems) };
  const levels = levelsOf(settings.levels, rules, stacks, problems);
  const payouts = payoutsOf(settings.payouts, seats, problems) ?? [];
  return { format, rules: levels[0]!.rules, start: [], estimator: "plain", levels, payouts };
}

/** The cards that every deal starts from, by seat. */
function startOf(texts: Settings["start"] = [], seats = Math.max(2, texts.length), problems: Problems): Terms["start"] {
  if (texts.length > seats)
    problems.add(["start"], `start lists ${texts.length} seats, and a table has ${seats}. Give one text for each seat`);
  const written = texts.map((text, seat) => problems.attempt(["start", seat], () => scanStart(text, seats)) ?? []);
  const cards = problems.attempt(["start"], () => assignSuits(written)) ?? [];
  return cards.map((seat) => seat.map((card) => (card === null ? null : +card)));
}

/** The levels that the config lists, or else one at the stakes of `rules`, each with the starting stack. */
function listedLevels(settings: Settings["levels"], rules: Rules): Level[] {
  // For each stake, the latest level that gave it: the stake keeps that proportion to the small bet, without drift.
  const models = { ante: rules, bigBet: rules, bringIn: rules };
  const levels: Level[] = [];
  for (const { hands = DEFAULT_LEVEL_HANDS, ...given } of settings?.length ? settings : [{}]) {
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
  for (const [index, { rules: stakes }] of listed.entries()) {
    // A level takes its proportions from those before it, and would repeat their mistakes.
    if (problems.has("rules") || problems.has("levels", index - 1) || problems.has("levels", index, "smallBet")) break;
    for (const { setting, message } of ruleProblems(stakes, seats)) {
      const isOwn = settings?.[index] !== undefined && setting !== "stack" && setting !== "cap";
      problems.add(isOwn ? ["levels", index, setting] : ["rules", setting], message);
    }
    // Stacks carry over, so two players can come to hold half of the chips each.
    if (stakes.cap !== "none" || chips / 2 <= MAX_BETS * Math.min(stakes.smallBet, stakes.bigBet)) continue;
    const most = `all the stacks together may hold at most ${(2 * MAX_BETS).toLocaleString("en")} bets`;
    if (!problems.has("rules")) problems.add(["rules", "cap"], `with "cap: none", ${most}`);
  }
  return problems.has("rules") || problems.has("levels") ? listed : [...listed, ...laterLevels(listed.at(-1)!, chips)];
}

/** The share of the prizes for each place. */
function payoutsOf(texts: Settings["payouts"] = ["1"], seats = MAX_SEATS, problems: Problems): number[] | undefined {
  const amounts = texts.map((text, index) => {
    const amount = text.replace(/\s?%$/, "");
    // A share may have decimals. What has none, or looks like thousands with dots, is read as a count.
    const decimal = /^\d*\.\d+$/.test(amount) && (amount !== text || !/^[1-9]\d{0,2}\.\d{3}$/.test(amount));
    if (decimal) return Number(amount);
    return problems.attempt(["payouts", index], () => parseCount(amount, "each item of payouts", 0)) ?? 0;
  });
  const total = amounts.reduce((sum, amount) => sum + amount, 0);
  const refuse = (why: string): undefined => problems.add(["payouts"], `payouts ${why}`);
  if (problems.has("payouts")) return undefined;
  if (texts.length > seats) return refuse(`lists ${texts.length} places, and a table has ${seats} seats. Remove some`);
  if (!(total > 0 && total < Infinity)) return refuse("must give some place a prize, as in [50%, 30%, 20%]");
  if (texts.some((text) => text.endsWith("%")) && texts.some((text, at) => !text.endsWith("%") && amounts[at] !== 0))
    return refuse("mixes percentages and amounts. Use one or the other");
  return Array.from({ length: seats }, (_, place) => (amounts[place] ?? 0) / total);
}
