// Did a bot get worse? It and its baseline play the same deals until the difference is known well enough.
import { InputError, Interrupted, option } from "../../base/errors.js";
import { parseChoice, parseCount, parseDuration } from "../../base/quantities.js";
import type { Config } from "../../experiment/config.js";
import { entryNamed } from "../../experiment/experiment.js";
import { loadExperiment } from "../../experiment/load.js";
import { hashOfEntry } from "../../hosts/parts.js";
import { aboutBaseline, hasOwnProgram, originOf, repositoryFor, subjectOf } from "../../play/baseline/baseline.js";
import { Controls } from "../../play/baseline/controls.js";
import { commitsBetween } from "../../play/baseline/git.js";
import { isPaid, seatingOf, type Versions } from "../../play/versions.js";
import type { QueueOptions } from "../../pool/play-options.js";
import { againstBaseline, type Challenger, timeVersions } from "./play.js";
import type { Comparison, Comparisons, Criteria, Timing } from "./result.js";
import { Tally } from "./tally.js";
import { playTrend } from "./trend.js";

export type * from "./result.js";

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

const MOST_HANDS = 10_000_000;
const TREND_HANDS = 100_000;

/**
 * Plays one entry of a config and its baseline on the same deals, seats and opponents, and stops as soon as it knows
 * whether the entry is worse. If the budget runs out or `signal` aborts, the verdict is `"undecided"`.
 * It rejects with `InputError`, or with `BotFaultError` at a fault of any bot but the baseline, whatever `onFault` says.
 */
export function compare(config: string | Config, options: CompareOptions): Promise<Comparison>;
/** The same for several configs, which pass only if each does. */
export function compare(configs: readonly (string | Config)[], options: CompareOptions): Promise<Comparisons>;
export async function compare(
  configs: string | Config | readonly (string | Config)[],
  options: CompareOptions,
): Promise<Comparison | Comparisons> {
  const { baseline, margin = 1, expect = "not-worse", onUndecided, maxTime } = options;
  if (typeof baseline !== "string" || baseline.trim() === "")
    throw new InputError(`${option("baseline")} must name a bot's path, or a commit as git:REF, such as git:main`);
  const criteria: Criteria = {
    expect: parseChoice(expect, option("expect"), "better", "not-worse"),
    margin: parseMargin(margin),
    onUndecided: onUndecided === undefined ? null : parseChoice(onUndecided, option("onUndecided"), "pass", "fail"),
    each: options.each === true,
  };
  const maxSlowdown = options.maxSlowdown === undefined ? null : parseSlowdown(options.maxSlowdown);
  const maxHands = options.maxHands === undefined ? null : parseCount(options.maxHands, option("maxHands"));
  const deadline = performance.now() + (maxTime === undefined ? Infinity : parseDuration(maxTime, option("maxTime")));
  const list = [configs].flat();
  if (list.length === 0) throw new InputError("compare needs a config");
  // Every config is read first, so that a mistake in the last is not found only after the others have played.
  const experiments = list.map((config) => loadExperiment(config, { seed: options.seed }));
  const subjects = experiments.map((each, at) => subjectOf(list[at]!, each, entryNamed(each, options.bot)));

  const comparisons: Comparison[] = [];
  for (const [at, experiment] of experiments.entries()) {
    // Each config has an equal share of the time that is left.
    const inTime = withTimeLimit(options, Math.max(0, deadline - performance.now()) / (list.length - at));
    const length = maxHands ?? Math.min(MOST_HANDS, isPaid(experiment) ? experiment.length : Infinity);
    const subject = subjects[at]!;
    const seating = await seatingOf({ ...experiment, length }, subject.entry, "compare");
    const controls = new Controls(subject, seating, inTime.signal);
    const challenger = { subject, seating, controls, options: inTime };
    comparisons.push(await compareOne(challenger, criteria, maxSlowdown, options).finally(() => controls.close()));
  }
  if (!Array.isArray(configs)) return comparisons[0]!;
  const verdict = (["fail", "undecided"] as const).find((worst) => comparisons.some((each) => each.verdict === worst));
  const passed = comparisons.every((each) => each.passed);
  return { format: "razz-comparisons/1", verdict: verdict ?? "pass", passed, comparisons };
}

/** Options whose signal also aborts after so long, and whose progress allows for that. */
function withTimeLimit(options: QueueOptions, ms: number): QueueOptions {
  if (ms === Infinity) return options;
  const began = performance.now();
  const shareOfTime = (): number => Math.min(1, (performance.now() - began) / ms);
  // Not AbortSignal.timeout, which Node 20 may collect unfired when only AbortSignal.any holds it.
  const timeUp = new AbortController();
  setTimeout(() => timeUp.abort(), ms).unref();
  return {
    ...options,
    signal: AbortSignal.any([timeUp.signal, options.signal ?? timeUp.signal]),
    onProgress: (progress) => options.onProgress?.({ ...progress, share: Math.max(progress.share, shareOfTime()) }),
  };
}

async function compareOne(
  challenger: Challenger,
  criteria: Criteria,
  maxSlowdown: number | null,
  { baseline, maxHands, signal }: CompareOptions,
): Promise<Comparison> {
  const { subject, seating, controls } = challenger;
  const [, from, to] = /^git:(.+?)\.\.(.*)$/.exec(baseline) ?? [];
  const { origin, commits } = await aboutBaseline(baseline, () => ({
    origin: originOf(subject, from === undefined ? baseline : `git:${from}`),
    commits: from === undefined ? null : commitsBetween(repositoryFor(subject), from, to || "HEAD"),
  }));

  let tally = new Tally(seating, criteria);
  let time = null as Timing | null;
  let played: Versions | undefined;
  const isSameBot = (): boolean => hasOwnProgram(subject) && new Set(played?.entries.map(hashOfEntry)).size === 1;
  /** Whether the repeat check has passed too, without which there is no verdict. */
  let isFinished = false;
  try {
    await aboutBaseline(origin.text, () => controls.beforeCheckout(origin));
    await againstBaseline(challenger, origin, async (versions) => {
      played = versions;
      // First, so that a bot too slow to be judged in time is still found to be slow.
      time ??= await timeVersions(versions, maxSlowdown);
      if (time?.isTooSlow && isSameBot()) time = { ...time, isTooSlow: false };
      await versions.checked(() => (tally = new Tally(seating, criteria)).play(versions, time?.isTooSlow));
    });
    isFinished = true;
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
  }

  const job = { ...seating.job, length: Math.min(seating.job.length, maxHands === undefined ? TREND_HANDS : Infinity) };
  const trend =
    commits && isFinished ? await playTrend({ ...challenger, seating: { ...seating, job } }, commits) : null;

  const isCancelled = (!isFinished || trend?.complete === false) && signal?.aborted === true;
  const verdict = time?.isTooSlow ? "fail" : isFinished ? tally.verdict : "undecided";
  const unrepeatable = played?.warnings ?? [];
  const { name } = subject.entry;
  const sameness = isSameBot() ? [`the baseline has the same code, params and files as "${name}"`] : [];
  return {
    format: "razz-comparison/1",
    verdict,
    passed: verdict === "pass" || (verdict === "undecided" && !isCancelled && criteria.onUndecided === "pass"),
    ...tally.figures,
    handsNeeded: verdict === "undecided" ? tally.handsNeeded : null,
    stoppedBy: isCancelled ? "signal" : verdict !== "undecided" ? "verdict" : isFinished ? "maxHands" : "maxTime",
    config: subject.config,
    bot: name,
    baseline: origin.text,
    commit: origin.commit ?? null,
    seed: job.terms.seed,
    estimator: job.terms.estimator,
    ...criteria,
    time,
    trend,
    freshCards: unrepeatable.length > 0,
    warnings: [...sameness, ...controls.warnings, ...unrepeatable],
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
