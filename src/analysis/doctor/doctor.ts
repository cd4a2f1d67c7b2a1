// Tries a bot where bots break: at every table size, on short stacks and in the rare spots.
import type { Config } from "../../experiment/config.js";
import { entryNamed } from "../../experiment/entry-named.js";
import type { Entry, Experiment } from "../../experiment/experiment.js";
import { countUpTo } from "../../experiment/quantities.js";
import { isBreakdown, sameCall } from "../../match/fault.js";
import { noteBreakdown } from "../../runner/conduct.js";
import { FaultStop } from "../../runner/fault-errors.js";
import { type Job, jobOf } from "../../runner/job.js";
import type { PlayOptions } from "../../runner/play-options.js";
import { checkRepeats } from "../../runner/repeat-check.js";
import type { Session } from "../../runner/session.js";
import { withWorkers } from "../../runner/with-workers.js";
import { PYTHON } from "../python.js";
import {
  type Check,
  type Checkup,
  checkupOf,
  repeatCheck,
  skipped,
  timeCheck,
  trialCheck,
  worstOf,
} from "./findings.js";
import { nothingObserved, type Observed } from "./task.js";
import { PARTNERS, type Trial, trialsOf } from "./trials.js";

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
/** The repeat check plays the trial with three seats, in several matches at once so that batches differ. */
const REPEATED = { trial: 1, seats: 3, matches: 4, mostDeals: 100 };

/**
 * Checks a bot, or the bots of a config under its rules. `target` is a config, or the path of a module or a Python
 * script, or `"builtin:NAME"`. A fault is a finding; it rejects with `InputError` only if a bot does not load.
 */
export function doctor(target: string | Config, options: DoctorOptions = {}): Promise<Diagnosis> {
  return withWorkers(options, async (open) => {
    const hands = countUpTo(options.hands ?? DEFAULT_HANDS, "--hands", MOST_HANDS);
    // Loaded only now, so that the workers boot meanwhile.
    const { loadExperiment } = await import("../../experiment/load.js");
    const place = typeof target === "string" ? "doctor" : undefined;
    const experiment = loadExperiment(configOf(target), { seed: options.seed, mayBeAlone: true, place });
    const partners = loadExperiment({ bots: PARTNERS.map((name) => `builtin:${name}`) }).entries;
    const chosen = options.bot === undefined ? ownEntries(experiment) : [entryNamed(experiment, options.bot)];
    const trials = trialsOf(experiment.terms.rules);
    const session = await open(await trialsJob(experiment, [...chosen, ...partners], trials, hands));
    await session.load();

    const progress = { hands: 0, share: 0, workers: session.pool.workers };
    const onTrial = (observed: Observed): void => {
      progress.hands += observed.hands;
      progress.share += 1 / (chosen.length * (trials.length + 1));
      options.onProgress?.({ ...progress });
    };
    const bots: Checkup[] = [];
    for (const entry of chosen.keys()) bots.push(await examine(session, entry, trials, onTrial));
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
  const own = entries.filter(({ source }) => source.kind !== "module" || !source.builtin);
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
    terms: {
      ...job.terms,
      seats,
      dealsPerMatch,
      duplicate: true,
      onFault: "stop",
      rules: trials[REPEATED.trial]!.rules,
      levels: [],
      payouts: [],
      start: [],
    },
    length: Math.ceil(hands / dealsPerMatch) * dealsPerMatch * seats,
    tables: Array.from({ length: bots }, (_, entry) =>
      trials.map(({ partners }) => [entry, ...partners.map((name) => bots + PARTNERS.indexOf(name))]),
    ).flat(),
  };
}

async function examine(
  session: Session,
  entry: number,
  trials: readonly Trial[],
  onTrial: (observed: Observed) => void,
): Promise<Checkup> {
  const { job } = session;
  const firstTable = entry * trials.length;
  const total = nothingObserved();
  const checks: Check[] = [];
  for (const [index, trial] of trials.entries()) {
    // Each hang costs a whole timeout, and each death a new process.
    if (checks.some(({ fault }) => fault && isBreakdown(fault))) {
      checks.push(skipped(trial.name));
      continue;
    }
    const observed = await playTrial(session, trial, firstTable + index);
    add(total, observed);
    checks.push(trialCheck(trial, observed));
    onTrial(observed);
  }
  const faulted = worstOf(checks) === "faulted";
  checks.push(faulted ? skipped("repeats") : repeatCheck(await repeats(session, entry, firstTable + REPEATED.trial)));
  const { decisions, totalMs, slowestMs } = total;
  const time = totalMs > 0 ? { meanMs: totalMs / decisions, slowestMs } : null;
  checks.push(timeCheck(time, decisions, job.allowances.timeoutMs));
  return checkupOf(job.entries[entry]!.name, checks, time);
}

/** Plays a trial up to its first fault. */
async function playTrial(session: Session, trial: Trial, table: number): Promise<Observed> {
  const plan = { name: "analysis/doctor/task", input: trial, from: 0, to: session.schedule.rounds, tables: [table] };
  const observed = nothingObserved();
  try {
    for await (const { value } of session.rounds<Trial, Observed>(plan)) {
      add(observed, value);
      if (value.fault) return { ...observed, fault: value.fault, spot: value.spot };
    }
    return observed;
  } catch (error) {
    if (!(error instanceof FaultStop)) throw error;
    const { report } = error;
    if (report.call === null) return { ...observed, fault: report };
    // The spot went down with the bot. With the breakdown stored, the match stops there without asking again.
    noteBreakdown(session.conduct, report);
    const { round } = report.call;
    const again = await session
      .once<Trial, Observed>({ ...plan, from: round, to: round + 1 })
      .catch((other: unknown) => {
        if (!(other instanceof FaultStop)) throw other;
      });
    if (!again?.value.fault?.call || !sameCall(again.value.fault.call, report.call))
      return { ...observed, fault: report };
    add(observed, again.value);
    return { ...observed, fault: report, spot: again.value.spot };
  }
}

function add(total: Observed, part: Observed): void {
  for (const key of ["hands", "decisions", "reached", "totalMs"] as const) total[key] += part[key];
  total.slowestMs = Math.max(total.slowestMs, part.slowestMs);
}

async function repeats(session: Session, entry: number, table: number): Promise<boolean> {
  const deals = Math.min(session.job.terms.dealsPerMatch, REPEATED.mostDeals);
  const probes = Array.from({ length: REPEATED.matches }, (_, round) => ({ round, table, deals, actions: [] }));
  return !(await checkRepeats(session, probes)).differing.includes(entry);
}
