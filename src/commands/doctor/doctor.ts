// Tries a bot where bots break: at every table size, on short stacks and in the rare spots.
import { option } from "../../base/options.js";
import { countUpTo } from "../../base/quantities.js";
import type { Config } from "../../experiment/config.js";
import { type Entry, entryNamed, type Experiment } from "../../experiment/experiment.js";
import { isBuiltInSource, PYTHON } from "../../hosts/source.js";
import { type Job, jobOf } from "../../pool/job.js";
import type { PlayOptions } from "../../pool/play-options.js";
import { withWorkers } from "../../play/with-workers.js";
import { examine } from "./examine.js";
import { type Checkup, worstOf } from "./findings.js";
import type { Observed } from "./task.js";
import { PARTNERS, REPEATED, type Trial, trialsOf } from "./trials.js";

export type { Check, Checkup } from "./findings.js";

/** Which bots {@link doctor} checks, and for how long. */
export interface DoctorOptions extends PlayOptions {
  /** The one entry to check. Default: all of a config's that are not built in. */
  readonly bot?: string | undefined;
  /** Hands in each trial, rounded up to whole matches. Default: 400. */
  readonly hands?: number | string | undefined;
}

/** What {@link doctor} found. */
export interface Diagnosis {
  readonly format: "razz-doctor/1";
  readonly seed: string;
  /** The worst of the bots'. */
  readonly status: Checkup["status"];
  readonly bots: readonly Checkup[];
}

const DEFAULT_HANDS = 400;
const MOST_HANDS = 100_000_000;

/**
 * Checks a bot, or the bots of a config under its rules. `target` is a config, or the path of a module or a Python
 * script, or `"builtin:NAME"`. A fault is a finding; it rejects with `InputError` only if a bot does not load.
 */
export function doctor(target: string | Config, options: DoctorOptions = {}): Promise<Diagnosis> {
  return withWorkers(options, async (open) => {
    const hands = countUpTo(options.hands ?? DEFAULT_HANDS, option("hands"), MOST_HANDS);
    // Loaded only now, so that the workers boot meanwhile.
    const { loadExperiment } = await import("../../experiment/load.js");
    const place = typeof target === "string" ? "doctor" : undefined;
    const experiment = loadExperiment(configOf(target), { seed: options.seed, mayBeAlone: true, place });
    const partners = loadExperiment({ bots: PARTNERS.map((name) => `builtin:${name}`) }).entries;
    const chosen = options.bot === undefined ? ownEntries(experiment) : [entryNamed(experiment, options.bot)];
    const trials = trialsOf(experiment.terms.rules);
    const dispatcher = await open(await trialsJob(experiment, [...chosen, ...partners], trials, hands));
    await dispatcher.load();

    const progress = { hands: 0, share: 0, workers: dispatcher.pool.workers };
    const onTrial = (observed: Observed): void => {
      progress.hands += observed.hands;
      progress.share += 1 / (chosen.length * (trials.length + 1));
      options.onProgress?.({ ...progress });
    };
    const bots: Checkup[] = [];
    for (const entry of chosen.keys()) bots.push(await examine(dispatcher, entry, trials, onTrial));
    return { format: "razz-doctor/1", seed: experiment.terms.seed, status: worstOf(bots), bots };
  });
}

function configOf(target: string | Config): string | Config {
  if (typeof target !== "string") return target;
  if (/\.py$/i.test(target)) return { bots: [{ command: [PYTHON, target] }] };
  return /^builtin:|\.[cm]?[jt]s$/i.test(target) ? { bots: [target] } : target;
}

/** The entries that are not built in, or all if there are none. */
function ownEntries({ entries }: Experiment): readonly Entry[] {
  const own = entries.filter(({ source }) => !isBuiltInSource(source));
  return own.length > 0 ? own : entries;
}

/** A table for each bot and trial, with the bot in slot 0. The terms are those of the repeat check. */
async function trialsJob(experiment: Experiment, entries: Entry[], trials: Trial[], hands: number): Promise<Job> {
  const bots = entries.length - PARTNERS.length;
  const { seats } = REPEATED;
  const dealsPerMatch = Math.min(experiment.terms.dealsPerMatch, hands);
  const job = await jobOf({ ...experiment, entries, sample: null, terms: { ...experiment.terms, format: "table" } });
  return {
    ...job,
    hasOwnTables: true,
    terms: {
      ...job.terms,
      seats,
      dealsPerMatch,
      duplicate: true,
      onFault: "stop",
      rules: trials[REPEATED.trial]!.rules,
      start: [],
    },
    length: Math.ceil(hands / dealsPerMatch) * dealsPerMatch * seats,
    tables: Array.from({ length: bots }, (_, entry) =>
      trials.map(({ partners }) => [entry, ...partners.map((name) => bots + PARTNERS.indexOf(name))]),
    ).flat(),
  };
}
