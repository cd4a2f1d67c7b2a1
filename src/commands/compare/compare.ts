// Did a bot get worse? It and its baseline play the same deals until the difference is known well enough.
import { InputError, Interrupted } from "../../base/errors.js";
import type { Config } from "../../experiment/config.js";
import { entryNamed } from "../../experiment/experiment.js";
import { loadExperiment } from "../../experiment/load.js";
import { aboutBaseline, originOf, repositoryFor, subjectOf } from "../../play/baseline/baseline.js";
import { Controls } from "../../play/baseline/controls.js";
import { commitsBetween } from "../../play/baseline/git.js";
import type { Dispatcher } from "../../play/dispatcher.js";
import { playVersions, repeatWarnings, seatingOf } from "../../play/versions.js";
import { type CompareOptions, type Criteria, criteriaOf } from "./options.js";
import { againstBaseline, type Challenger, isSameBot, timeVersions, versionsIn } from "./play.js";
import type { Comparison, Comparisons, Timing } from "./result.js";
import { Tally } from "./tally.js";
import { playTrend } from "./trend.js";

export type { CompareOptions } from "./options.js";
export { ComparisonFault } from "./play.js";
export type * from "./result.js";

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
  const criteria = criteriaOf(options);
  const deadline = performance.now() + (criteria.maxMs ?? Infinity);
  const list = [configs].flat();
  if (list.length === 0) throw new InputError("compare needs a config");
  // Every config is read first, so that a mistake in the last is not found only after the others have played.
  const experiments = list.map((config) => loadExperiment(config, { seed: options.seed }));
  const entries = experiments.map((experiment) => entryNamed(experiment, options.bot));

  const comparisons: Comparison[] = [];
  for (const [at, experiment] of experiments.entries()) {
    // Each config has an equal share of the time that is left.
    const maxMs = criteria.maxMs === null ? null : Math.max(0, deadline - performance.now()) / (list.length - at);
    // Not AbortSignal.timeout, which Node 20 may collect unfired when only AbortSignal.any holds it.
    const timeUp = new AbortController();
    const timer = maxMs === null ? undefined : setTimeout(() => timeUp.abort(), maxMs);
    const signal = options.signal ? AbortSignal.any([options.signal, timeUp.signal]) : timeUp.signal;
    // A bot that does not repeat itself may cost money.
    const isPaid = options.maxHands === undefined && experiment.entries.some(({ repeatable }) => !repeatable);
    const maxHands = Math.min(criteria.maxHands, isPaid ? experiment.length : Infinity);
    let controls: Controls | undefined;
    try {
      const subject = subjectOf(list[at]!, experiment, entries[at]!);
      const seating = await seatingOf({ ...experiment, length: maxHands }, subject.entry, "compare");
      controls = new Controls(subject, seating.job, seating.job.entries[seating.entry]!, signal);
      const challenger = { subject, seating, controls, options: { ...options, signal } };
      comparisons.push(await compareOne(challenger, { ...criteria, maxHands, maxMs }, options));
    } finally {
      clearTimeout(timer);
      controls?.close();
    }
  }
  if (!Array.isArray(configs)) return comparisons[0]!;
  const verdict = (["fail", "undecided"] as const).find((worst) => comparisons.some((each) => each.verdict === worst));
  const passed = comparisons.every((each) => each.passed);
  return { format: "razz-comparisons/1", verdict: verdict ?? "pass", passed, comparisons };
}

async function compareOne(challenger: Challenger, criteria: Criteria, options: CompareOptions): Promise<Comparison> {
  const { subject, seating, controls } = challenger;
  const [, from, to] = /^git:(.+?)\.\.(.*)$/.exec(options.baseline) ?? [];
  const { origin, commits } = await aboutBaseline(options.baseline, () => ({
    origin: originOf(subject, from === undefined ? options.baseline : `git:${from}`),
    commits: from === undefined ? null : commitsBetween(repositoryFor(subject), from, to || "HEAD"),
  }));

  let tally = new Tally(seating);
  let time = null as Timing | null;
  let played: Dispatcher | undefined;
  /** Whether the repeat check has passed too, without which there is no verdict. */
  let isFinished = false;
  try {
    await aboutBaseline(origin.text, () => controls.beforeCheckout(origin));
    await againstBaseline(challenger, origin, async (dispatcher) => {
      played = dispatcher;
      // First, so that a bot too slow to be judged in time is still found to be slow.
      time ??= await timeVersions(dispatcher, challenger, criteria.maxSlowdown);
      await playVersions(dispatcher, options, (check) =>
        (tally = new Tally(seating)).playToVerdict(dispatcher, criteria, { ...options, check }, time?.isTooSlow),
      );
    });
    isFinished = true;
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
  }

  const length = Math.min(criteria.maxHands, options.maxHands === undefined ? TREND_HANDS : Infinity);
  const trend =
    commits && isFinished
      ? await playTrend(
          { ...challenger, seating: { ...seating, job: { ...seating.job, length } } },
          repositoryFor(subject),
          commits,
        )
      : null;

  const isCancelled = (!isFinished || trend?.complete === false) && options.signal?.aborted === true;
  const verdict = time?.isTooSlow ? "fail" : isFinished ? tally.verdict(criteria) : "undecided";
  const unrepeatable = played ? repeatWarnings(played) : [];
  const { name } = subject.entry;
  const isSame = played !== undefined && isSameBot(subject, ...versionsIn(played));
  return {
    format: "razz-comparison/1",
    verdict,
    passed: verdict === "pass" || (verdict === "undecided" && !isCancelled && criteria.onUndecided === "pass"),
    ...tally.figures(),
    handsNeeded: verdict === "undecided" ? tally.handsNeeded(criteria) : null,
    stoppedBy: isCancelled ? "signal" : verdict !== "undecided" ? "verdict" : isFinished ? "maxHands" : "maxTime",
    config: typeof subject.config === "string" ? subject.config : null,
    bot: name,
    baseline: origin.text,
    commit: origin.kind === "commit" ? origin.commit : null,
    seed: seating.job.terms.seed,
    estimator: seating.job.terms.estimator,
    expect: criteria.expect,
    margin: criteria.margin,
    onUndecided: criteria.onUndecided,
    each: criteria.each,
    time,
    trend,
    freshCards: unrepeatable.length > 0,
    warnings: [
      ...(isSame ? [`the baseline has the same code, params and files as "${name}"`] : []),
      ...controls.warnings,
      ...unrepeatable,
    ],
  };
}
