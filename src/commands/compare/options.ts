import { InputError, option } from "../../base/errors.js";
import { parseCount, parseDuration } from "../../base/quantities.js";
import type { QueueOptions } from "../../pool/play-options.js";
import type { Claim } from "../../stats/stopping.js";

/** What `compare` is to judge, and within what budget. */
export interface CompareOptions extends QueueOptions {
  /** The name of the entry to judge. Default: the only one that is not built in. */
  readonly bot?: string | undefined;
  /**
   * What to judge it against: a bot's path, a second checkout, `"builtin:NAME"`, or `"git:REF"` for the entry as that
   * commit has it. `"git:FROM..TO"` judges it against `FROM`, and adds the trend over those commits.
   */
  readonly baseline: string;
  /** The loss, in bb100, that is too small to matter; with `expect: "better"`, the gain. Default: 1. */
  readonly margin?: number | string | undefined;
  /** `"better"` passes only a proven gain. Default: `"not-worse"`. */
  readonly expect?: "not-worse" | "better" | undefined;
  /** Judges the difference at each table too, and fails if the bot is significantly worse at any. */
  readonly each?: boolean | undefined;
  /** Fails a bot that is surely more than so many times as slow as its baseline. Default: no limit. */
  readonly maxSlowdown?: number | string | undefined;
  /**
   * The most hands for each version at each table: 10M by default. In a trend, what each commit plays: 100k by default.
   * If an entry has `repeatable: false`, neither default is above the config's `hands`.
   */
  readonly maxHands?: number | string | undefined;
  /** The most time in all, such as `"5m"`. A number is seconds. Default: no limit. */
  readonly maxTime?: number | string | undefined;
  /** What `passed` is if the budget runs out. The verdict stays `"undecided"`. */
  readonly onUndecided?: "pass" | "fail" | undefined;
}

/** A comparison's options, checked. */
export interface Criteria extends Claim {
  readonly each: boolean;
  readonly maxSlowdown: number | null;
  readonly maxHands: number;
  readonly maxMs: number | null;
  readonly onUndecided: "pass" | "fail" | null;
}

export function criteriaOf(options: CompareOptions): Criteria {
  if (typeof options.baseline !== "string" || options.baseline.trim() === "")
    throw new InputError(`${option("baseline")} must name a bot's path, or a commit as git:REF, such as git:main`);
  const { margin = 1, expect = "not-worse", maxHands = 10_000_000, maxTime, onUndecided } = options;
  return {
    margin: parseMargin(margin),
    expect: oneOf(expect, option("expect"), "better", "not-worse"),
    each: options.each === true,
    maxSlowdown: options.maxSlowdown === undefined ? null : parseSlowdown(options.maxSlowdown),
    maxHands: parseCount(maxHands, option("maxHands")),
    maxMs: maxTime === undefined ? null : parseDuration(maxTime, option("maxTime")),
    onUndecided: onUndecided === undefined ? null : oneOf(onUndecided, option("onUndecided"), "pass", "fail"),
  };
}

function parseMargin(value: number | string): number {
  const margin = String(value).trim() === "" ? NaN : Number(value);
  if (margin >= 0 && Number.isFinite(margin)) return Math.abs(margin);
  throw new InputError(`${option("margin")} must be a number of bb100, 0 or more, such as 0.5, not "${value}"`);
}

function parseSlowdown(value: number | string): number {
  const factor = Number(String(value).replace(/x$/, ""));
  if (factor > 1 && Number.isFinite(factor)) return factor;
  throw new InputError(`${option("maxSlowdown")} must be a number above 1, such as 2, not "${value}"`);
}

function oneOf<Word extends string>(value: Word, flag: string, first: Word, second: Word): Word {
  if (value === first || value === second) return value;
  throw new InputError(`${flag} must be ${first} or ${second}, not ${JSON.stringify(value)}`);
}
