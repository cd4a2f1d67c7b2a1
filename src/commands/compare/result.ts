// What a comparison gives: the public types.
import type { ActionName } from "../../game/history.js";
import type { HandAddress } from "../../match/kind.js";
import type { Claim, Interval, Verdict } from "../../stats/stopping.js";

/** The first action of a hand that was not the same with the bot as with its baseline. */
export interface Fork {
  /** 3 to 7. */
  readonly street: number;
  /** Who acted. An opponent that learns may act differently because of earlier hands. */
  readonly actor: "bot" | "opponent";
  /** What was done at the bot's table. */
  readonly action: ActionName;
  /** What was done at the baseline's. */
  readonly baselineAction: ActionName;
}

/** One way in which the two versions first part in a hand. */
export interface Parting extends Fork {
  /** How many hands parted in this way, over all tables. */
  readonly hands: number;
  /** Their share of all hands, from 0 to 1. */
  readonly share: number;
  /** What they add to the difference, in bb100: a cost is below 0. */
  readonly bb100: number;
}

/** A hand in which the bot won fewer chips than its baseline. */
export interface CostlyHand extends Fork, Pick<HandAddress, "table" | "hand"> {
  readonly chips: number;
  readonly baselineChips: number;
}

/** The difference at one of the bot's tables. */
export interface OpponentDifference {
  /** The other bots there, with commas between them. */
  readonly name: string;
  readonly difference: number;
  /** The intervals of all the tables hold together, however often they were looked at. */
  readonly ci95: Interval | null;
}

/** The two versions' time for a decision, measured in turns on one thread. Unlike the rest of a comparison, it varies. */
export interface Timing {
  readonly ms: number;
  readonly baselineMs: number;
  /** How many times as long the bot took. With no `maxSlowdown` the sample is short, and this may be out by half or double. */
  readonly slowdown: number;
  /** The limit that was asked for. */
  readonly maxSlowdown: number | null;
  /** Whether the bot is surely past that limit. */
  readonly isTooSlow: boolean;
}

/** The bot as one commit had it. Its figures are `null` if it has a `problem`. */
export interface TrendRow {
  /** `null` for the work tree. */
  readonly commit: string | null;
  /** The first line of the commit's message. */
  readonly subject: string;
  readonly bb100: number | null;
  readonly ci95: Interval | null;
  /** Its bb100 less that of the last row that played. The intervals of all the steps hold together. */
  readonly step: number | null;
  readonly stepCi95: Interval | null;
  /** Whether that step is significantly below 0. */
  readonly fell: boolean;
  /** How often it threw or gave no answer, and today's bot answered in its place. */
  readonly faults: number;
  /** Why it could not be built, loaded or played. */
  readonly problem: string | null;
}

/** The bot at each commit that changed it, oldest first. */
export interface Trend {
  /** What each played at each table. */
  readonly hands: number;
  readonly rows: readonly TrendRow[];
  /** False if time ran out, or it was stopped, before the last commit. */
  readonly complete: boolean;
}

/** What `compare` found for several configs. */
export interface Comparisons {
  readonly format: "razz-comparisons/1";
  /** The worst of theirs. */
  readonly verdict: Verdict;
  readonly passed: boolean;
  readonly comparisons: readonly Comparison[];
}

/** What a comparison has to show, as it was asked. */
export interface Criteria extends Claim {
  readonly onUndecided: "pass" | "fail" | null;
  readonly each: boolean;
}

/** What the rounds of a comparison add up to. */
export interface Figures {
  /** The bot's bb100 less the baseline's. */
  readonly difference: number;
  /** It holds however often it was looked at. `null` before the 30th round. */
  readonly ci95: Interval | null;
  /** What each version played at each table. */
  readonly hands: number;
  readonly rounds: number;
  /** How many tables the bot sits at. */
  readonly tables: number;
  readonly bb100: number;
  readonly baselineBb100: number;
  /** One for each of the bot's tables. */
  readonly opponents: readonly OpponentDifference[];
  /** How often the baseline threw or gave no answer, and the bot answered in its place. */
  readonly baselineFaults: number;
  /** The costliest first. */
  readonly partings: readonly Parting[];
  /** Up to five, the costliest first. */
  readonly costliest: readonly CostlyHand[];
}

/** What `compare` found. */
export interface Comparison extends Criteria, Figures {
  readonly format: "razz-comparison/1";
  readonly verdict: Verdict;
  /** Whether the check holds: a pass, or no verdict within the budget under `onUndecided: "pass"`. */
  readonly passed: boolean;
  /** If undecided: about how many hands in all a verdict would take, where that can be told. */
  readonly handsNeeded: number | null;
  readonly stoppedBy: "verdict" | "maxHands" | "maxTime" | "signal";
  /** The config's path as it was given, or `null` for an object. */
  readonly config: string | null;
  readonly bot: string;
  /** As it was given. */
  readonly baseline: string;
  /** The commit that a `git:` baseline meant. */
  readonly commit: string | null;
  readonly seed: string;
  readonly estimator: "adjusted" | "plain";
  /** `null` if it was not measured. */
  readonly time: Timing | null;
  /** Only for a baseline that is a range of commits. */
  readonly trend: Trend | null;
  /** Whether a bot does not repeat itself. Every hand then had cards of its own, so there are no partings. */
  readonly freshCards: boolean;
  readonly warnings: readonly string[];
}
