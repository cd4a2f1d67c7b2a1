// Did a bot get worse? It and its baseline play the same deals until the difference is known well enough.
import { isDeepStrictEqual } from "node:util";
import type { Config } from "../../experiment/config.js";
import { entryNamed } from "../../experiment/experiment.js";
import { hostOf } from "../../hosts/host.js";
import { type Baseline, openBaseline } from "../../play/baseline/baseline.js";
import {
  jobOfVersions,
  type Place,
  placeOf,
  playVersionsFairly,
  renumbered,
  repeatWarnings,
} from "../../play/versions.js";
import type { Dispatcher } from "../../play/dispatcher.js";
import { BotFaultError, FaultStop, Interrupted } from "../../pool/errors.js";
import type { JobEntry } from "../../pool/job.js";
import { type OpenDispatcher, withWorkers } from "../../play/with-workers.js";
import { verdictOf } from "../../stats/sequential.js";
import { type CompareOptions, type Question, questionOf } from "./options.js";
import { type ComparisonTotals, makeComparisonTotals, playUntilKnown } from "./play.js";
import { type Comparison, explain } from "./result.js";

export type { CompareOptions } from "./options.js";
export type { Comparison, CostlyHand, Parting } from "./result.js";

/** A fault in a comparison, with what it takes to replay the hand. */
export class ComparisonFault extends BotFaultError {
  /** The baseline, if the fault came at its table. */
  readonly baseline: string | null;

  constructor({ message, fault, seed }: BotFaultError, baseline: string | null) {
    super(message, fault, seed);
    this.baseline = baseline;
  }
}

/**
 * Plays one entry of a config and its baseline on the same deals, seats and opponents, and stops as soon as it knows
 * whether the entry is worse. If the budget runs out or `signal` aborts, the verdict is `"undecided"`.
 * It rejects with `InputError`, or with `BotFaultError` at any bot's fault, whatever `onFault` says.
 */
export async function compare(config: string | Config, options: CompareOptions): Promise<Comparison> {
  const question = questionOf(options);
  // Not AbortSignal.timeout, which Node 20 may collect unfired when only AbortSignal.any holds it.
  const deadline = new AbortController();
  const timer = question.maxMs === null ? undefined : setTimeout(() => deadline.abort(), question.maxMs);
  const signal = options.signal ? AbortSignal.any([options.signal, deadline.signal]) : deadline.signal;
  let baseline: Baseline | undefined;
  try {
    return await withWorkers({ ...options, signal }, async (open) => {
      // Loaded only now, so that the workers boot meanwhile.
      const { loadExperiment } = await import("../../experiment/load.js");
      const experiment = { ...loadExperiment(config, { seed: options.seed }), length: question.maxHands };
      const entry = entryNamed(experiment, options.bot);
      const place = await placeOf(experiment, experiment.entries.indexOf(entry), "compare");
      baseline = await openBaseline(config, experiment, entry, options.baseline);
      const { sequence, partings, won, isChecked, freshCards, warnings } = await gather(
        open,
        place,
        baseline,
        question,
        options,
      );

      const { hands, rounds, difference, interval } = sequence;
      const isCancelled = !isChecked && options.signal?.aborted === true;
      const verdict = !isChecked ? "undecided" : verdictOf(interval, question);
      const budget = !isChecked ? "maxTime" : "maxHands";
      return {
        format: "razz-comparison/1",
        verdict,
        passed: verdict === "pass" || (verdict === "undecided" && !isCancelled && question.onUndecided === "pass"),
        difference,
        ci95: interval,
        hands,
        handsNeeded: verdict === "undecided" ? sequence.handsNeeded(question) : null,
        stoppedBy: isCancelled ? "signal" : verdict === "undecided" ? budget : "verdict",
        rounds,
        tables: place.tables.length,
        config: typeof config === "string" ? config : null,
        bot: entry.name,
        baseline: options.baseline,
        commit: baseline.commit,
        bb100: hands === 0 ? 0 : (100 * won[0]) / hands,
        baselineBb100: hands === 0 ? 0 : (100 * won[1]) / hands,
        seed: experiment.terms.seed,
        estimator: experiment.terms.estimator,
        expect: question.expect,
        margin: question.margin,
        onUndecided: question.onUndecided,
        freshCards,
        ...explain(place, partings, hands),
        warnings,
      };
    });
  } finally {
    clearTimeout(timer);
    // Only now, since a command may run in the baseline's folder until the workers have stopped.
    baseline?.close();
  }
}

async function gather(
  open: OpenDispatcher,
  place: Place,
  baseline: Baseline,
  question: Question,
  options: CompareOptions,
): Promise<ComparisonTotals & Pick<Comparison, "freshCards" | "warnings">> {
  const bot = place.job.entries[place.entry]!;
  let totals = makeComparisonTotals(place);
  let dispatcher: Dispatcher | undefined;
  const warnings: string[] = [];
  if (isSame(bot, baseline.entry)) warnings.push(`the baseline has the same code, params and files as "${bot.name}"`);
  const job = jobOfVersions(place, [bot, { ...baseline.entry, name: `${bot.name} (baseline)` }]);
  try {
    dispatcher = await open(job);
    await dispatcher.load();
    await playVersionsFairly(dispatcher, options, (check) =>
      playUntilKnown(dispatcher!, check, place, (totals = makeComparisonTotals(place)), question, options),
    );
    totals.isChecked = true;
  } catch (error) {
    if (error instanceof FaultStop) {
      const { error: stop, version } = renumbered(place, job, error);
      // No replay from the config would deal fresh cards as they were.
      if (dispatcher?.botLog.fresh.length)
        throw new BotFaultError(stop.message, { ...stop.fault, address: null }, stop.seed);
      throw new ComparisonFault(stop, version === 1 ? baseline.lastingName : null);
    }
    if (!(error instanceof Interrupted)) throw error;
  }
  const unrepeatable = dispatcher ? repeatWarnings(dispatcher) : [];
  return { ...totals, freshCards: unrepeatable.length > 0, warnings: [...warnings, ...unrepeatable] };
}

/** A command may import files that its entry does not list, so nothing is said of one. */
function isSame(a: JobEntry, b: JobEntry): boolean {
  const identityOf = ({ params, bot }: JobEntry): unknown => [params, bot.files, Object.values(bot.sources).toSorted()];
  return !hostOf(a.bot).opensOwnFiles && isDeepStrictEqual(identityOf(a), identityOf(b));
}
