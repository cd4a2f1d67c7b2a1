// The table that a caller of the library means: its seats, rules and stacks, checked.
import { InputError, sketch } from "../base/errors.js";
import { deepFreeze } from "../base/json.js";
import { Stakes } from "../game/betting.js";
import { MAX_STACK, resolveRules, ruleProblems, type Rules, type RuleSettings, startingStacks } from "../game/rules.js";
import { MAX_SEATS, MIN_SEATS } from "../game/seats.js";

/** The table of a new hand. */
export interface TableOptions {
  /** 2 to 8. Default: 2. */
  readonly seats?: number | undefined;
  /** A preset and any settings that differ from it. Default: `classic`. */
  readonly rules?: RuleSettings | undefined;
}

/** What was asked for last. A search asks for the same table millions of times, and checking one takes longer than a hand. */
let lastDealt: { settings: RuleSettings; stakes: Stakes } | undefined;
let lastViewed: Stakes | undefined;

export function stakesOf({ seats = MIN_SEATS, rules: settings = {} }: TableOptions): Stakes {
  if (lastDealt?.stakes.seats === seats && areSame(settings, lastDealt.settings)) return lastDealt.stakes;
  const rules = checkedRules(settings, checkedSeats(seats));
  const stakes = new Stakes(rules, startingStacks(rules, seats));
  lastDealt = { settings: "stack" in settings ? { ...settings, stack: rules.stack } : { ...settings }, stakes };
  return stakes;
}

/** The stakes of a view. In a tournament, its stacks and seats need not be those that the rules start from. */
export function stakesInView(rules: Rules, seats: number, stackOf: (seat: number) => number): Stakes {
  let isSame = lastViewed?.seats === seats && areSame(rules, lastViewed.rules);
  for (let seat = 0; isSame && seat < seats; seat++)
    isSame = stackOf(seat) === lastViewed!.antes[seat]! + lastViewed!.limits[seat]!;
  if (isSame) return lastViewed!;
  const stacks = Array.from({ length: checkedSeats(seats) }, (_, seat) => stackOf(seat));
  if (!stacks.every((stack) => Number.isInteger(stack) && stack > 0 && stack <= MAX_SEATS * MAX_STACK))
    throw new InputError(`this view is of no possible hand: its stacks began as ${stacks.join(", ")}`);
  // Frozen rules are the arena's own.
  const listed = Array.isArray(rules.stack) ? rules.stack.length : seats;
  return (lastViewed = new Stakes(Object.isFrozen(rules) ? rules : checkedRules(rules, listed), stacks));
}

function areSame(one: RuleSettings, other: RuleSettings): boolean {
  if (one === other) return true;
  if (typeof one !== "object" || one === null) return false;
  let key: keyof RuleSettings;
  for (key in one) if (one[key] !== other[key] && JSON.stringify(one[key]) !== JSON.stringify(other[key])) return false;
  for (key in other) if (!(key in one)) return false;
  return true;
}

function checkedSeats(seats: number): number {
  if (Number.isInteger(seats) && seats >= MIN_SEATS && seats <= MAX_SEATS) return seats;
  throw new InputError(`seats must be a whole number from ${MIN_SEATS} to ${MAX_SEATS}, not ${sketch(seats)}`);
}

/** The rules that a caller of the library means, for a table of this size. It throws an {@link InputError}. */
function checkedRules(settings: RuleSettings = {}, seats: number): Rules {
  if (typeof settings !== "object" || settings === null) {
    throw new InputError(`rules must be an object, such as { preset: "casino" }, not ${sketch(settings)}`);
  }
  const rules = resolveRules(settings);
  const known = ["preset", ...Object.keys(rules)];
  const problems = Object.keys(settings)
    .filter((key) => !known.includes(key))
    .map((key) => `unknown setting ${sketch(key)}. There are ${known.join(", ")}`);
  for (const [key, ...choices] of [
    ["preset", "classic", "casino"],
    ["bringInTie", "position", "suit"],
  ] as const) {
    if (settings[key] === undefined || choices.some((choice) => choice === settings[key])) continue;
    problems.push(`${key} must be "${choices.join('" or "')}", not ${sketch(settings[key])}`);
  }
  problems.push(...ruleProblems(rules, seats).map(({ message }) => message));
  if (problems.length > 0) throw new InputError(problems.map((problem) => `rules: ${problem}`));
  // Views hand the rules to bots, so they are frozen; the caller's own list is not.
  return deepFreeze({ ...rules, stack: typeof rules.stack === "object" ? [...rules.stack] : rules.stack });
}
