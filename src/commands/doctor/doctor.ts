// Tries a bot where bots break: at every table size, on short stacks and in the rare spots.
import { InputError, option } from "../../base/errors.js";
import { countUpTo } from "../../base/quantities.js";
import { isBreakdown, sameCall } from "../../bot/fault.js";
import type { Config } from "../../experiment/config.js";
import { type Entry, entryNamed, type Experiment } from "../../experiment/experiment.js";
import { isBot, loadExperiment, loadTargets, sourceOf } from "../../experiment/load.js";
import { MAX_SEATS, MIN_SEATS } from "../../game/seats.js";
import { whyNotSandboxed } from "../../hosts/command/bubblewrap.js";
import { isBuiltInSource, isSandboxed } from "../../hosts/packed.js";
import { type Dispatcher, UNSCORED } from "../../play/dispatcher.js";
import { playChecked, type RepeatCheck } from "../../play/repeat-check.js";
import { withWorkers } from "../../play/with-workers.js";
import { FaultStop } from "../../pool/errors.js";
import { type Job, jobOf } from "../../pool/job.js";
import { type PlayOptions, warn } from "../../pool/play-options.js";
import type { TaskName } from "../../pool/task.js";
import { noteBreakdown } from "../../standings/bot-log.js";
import {
  type Check,
  type Checkup,
  type Diagnosis,
  repeatCheck,
  scenarioCheck,
  skipped,
  timeCheck,
  worstOf,
} from "./findings.js";
import { nothingObserved, type Observed, PARTNERS, type Scenario, scenariosOf } from "./task.js";
import type observe from "./task.js";

export type { Check, Checkup, Diagnosis } from "./findings.js";

/** Which bots {@link doctor} checks, and for how long. */
export interface DoctorOptions extends PlayOptions {
  /** The one entry to check. Default: all of a config's that are not built in. */
  readonly bot?: string | undefined;
  /** The size of every table. Default: a config's `seats`, or else each size in turn. */
  readonly seats?: number | string | undefined;
  /**
   * Hands in each scenario, rounded up to whole matches. Default: 400, but an entry with `repeatable: false` plays no
   * more in all than its config has.
   */
  readonly hands?: number | string | undefined;
}

const DOCTOR: TaskName<typeof observe> = "doctor";
/** The repeat check plays several matches at once, so that batches differ. */
const REPEATED = { matches: 4, mostDeals: 100 };
const DEFAULT_HANDS = 400;
const MOST_HANDS = 100_000_000;

/**
 * Checks a bot, or the bots of a config under its rules. `target` is a config, or the path of a module, a Python
 * script or an entry's folder, or `"builtin:NAME"`. A fault is a finding; it rejects with `InputError` only if a bot
 * does not load.
 */
export async function doctor(target: string | Config, options: DoctorOptions = {}): Promise<Diagnosis> {
  const hands = countUpTo(options.hands ?? DEFAULT_HANDS, option("hands"), MOST_HANDS);
  const { experiment, seats } = experimentOf(target, options);
  const { terms } = experiment;
  const chosen = options.bot === undefined ? ownEntries(experiment) : [entryNamed(experiment, options.bot)];
  const scenarios = scenariosOf(terms, seats);
  // A bot that does not repeat itself may cost money. One scenario may be played twice.
  const paidHands = Math.min(hands, Math.max(1, Math.floor(experiment.length / (scenarios.length + 1))));
  const progress = { hands: 0, share: 0 };
  const examineAll = (entries: readonly Entry[], these: readonly Scenario[]): Promise<Checkup[]> =>
    withWorkers(options, async (open) => {
      const dispatcher = await open(await scenariosJob(experiment, entries, these, hands));
      await dispatcher.load();
      const onScenario = (observed: Observed): void => {
        progress.hands += observed.hands;
        if (these === scenarios) progress.share += 1 / (chosen.length * (scenarios.length + 1));
        options.onProgress?.({ ...progress, workers: dispatcher.pool.workers });
      };
      const checkups: Checkup[] = [];
      for (const [entry, { repeatable }] of entries.entries()) {
        const most = repeatable || options.hands !== undefined ? null : paidHands;
        checkups.push(await examine(dispatcher, entry, these, most, onScenario));
      }
      return checkups;
    });

  const bots = await examineAll(chosen, scenarios);
  // What a bot has refused at one size of table is tried at a size that it takes.
  for (const [entry, { checks, status }] of bots.entries()) {
    const refused = new Set(checks.filter((each) => each.status === "skipped" && each.problem).map(({ name }) => name));
    const size = scenarios.find(({ aim, name }) => aim === "any" && !refused.has(name));
    if (seats !== null || status === "faulted" || !size || refused.size === 0) continue;
    const rare = scenariosOf(terms, size.partners.length + 1).filter(
      ({ aim, name }) => aim !== "any" && refused.has(name),
    );
    if (rare.length === 0 && !refused.has("repeats")) continue;
    const [again] = await examineAll([chosen[entry]!], [size, ...rare]);
    const merged = checks.map(
      (first) => again!.checks.find(({ name, fault }) => name === first.name && (fault ?? refused.has(name))) ?? first,
    );
    bots[entry] = { ...bots[entry]!, status: worstOf(merged), checks: merged };
  }
  return { format: "razz-doctor/1", seed: terms.seed, status: worstOf(bots), bots };
}

/** What is to be checked, and the size of table that it is for, if that is known. */
function experimentOf(
  target: string | Config,
  options: DoctorOptions,
): { experiment: Experiment; seats: number | null } {
  const overrides = { seed: options.seed, place: typeof target === "string" ? "doctor" : undefined };
  let experiment = loadTargets([target], overrides, true);
  const isConfig = typeof target !== "string" || !isBot(target);
  const { source } = experiment.entries[0]!;
  const refusal = !isConfig && source.sandbox && source.kind === "command" ? whyNotSandboxed(source.folder!) : null;
  if (refusal) {
    warn(
      options,
      `It is run with your rights, and may still fail in a contest, since it cannot be sandboxed here: ${refusal}`,
    );
    experiment = loadTargets([target], overrides, false);
  }
  const given = options.seats ?? (isConfig ? (sourceOf(target, {}).value as Config).seats : undefined);
  if (given === undefined) return { experiment, seats: null };
  const seats =
    options.seats === undefined ? experiment.terms.seats : countUpTo(options.seats, option("seats"), MAX_SEATS);
  if (seats < MIN_SEATS) throw new InputError(`${option("seats")} must be at least ${MIN_SEATS}`);
  return { experiment, seats };
}

/** The scenario whose table the repeat check is played at: of three seats, if there is such a one. */
function repeatedAmong(scenarios: readonly Scenario[]): number {
  return scenarios.findLastIndex(({ aim, partners }, index) => aim === "any" && (index === 0 || partners.length <= 2));
}

/** The entries that are not built in, or all if there are none. */
function ownEntries({ entries }: Experiment): readonly Entry[] {
  const own = entries.filter(({ source }) => !isBuiltInSource(source));
  return own.length > 0 ? own : entries;
}

/** A table for each bot and scenario, with the bot in slot 0. The terms are those of the repeat check. */
async function scenariosJob(
  experiment: Experiment,
  chosen: readonly Entry[],
  scenarios: readonly Scenario[],
  hands: number,
): Promise<Job> {
  const entries = [...chosen, ...loadExperiment({ bots: PARTNERS.map((name) => `builtin:${name}`) }).entries];
  const repeated = scenarios[repeatedAmong(scenarios)]!;
  const seats = repeated.partners.length + 1;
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
      rules: repeated.rules,
      start: [],
    },
    length: Math.ceil(hands / dealsPerMatch) * dealsPerMatch * seats,
    tables: chosen.flatMap((_, entry) =>
      scenarios.map(({ partners }) => [entry, ...partners.map((name) => chosen.length + PARTNERS.indexOf(name))]),
    ),
  };
}

/** Plays one bot through the scenarios. The dispatcher has a table for each bot and scenario, bot by bot. */
async function examine(
  dispatcher: Dispatcher,
  entry: number,
  scenarios: readonly Scenario[],
  mostHands: number | null,
  onScenario: (observed: Observed) => void,
): Promise<Checkup> {
  const { job } = dispatcher;
  const { name, bot, repeatable } = job.entries[entry]!;
  const python = bot.command.some((word) => /(^|[\\/])python[\d.]*(\.exe)?$|\.py$/i.test(word));
  const repeated = repeatedAmong(scenarios);
  const firstTable = entry * scenarios.length;
  const total = nothingObserved();
  const checks: Check[] = [];
  const refusals = new Map<number, string>();
  for (const [index, scenario] of scenarios.entries()) {
    // Each hang costs a whole timeout, and each death a new process.
    if (checks.some(({ fault }) => fault && isBreakdown(fault))) {
      checks.push(skipped(scenario.name));
      continue;
    }
    const observed = await playScenario(dispatcher, scenario, firstTable + index, mostHands);
    if (observed.refusal !== undefined) refusals.set(index, observed.refusal);
    add(total, observed);
    checks.push(scenarioCheck(scenario, observed, python));
    onScenario(observed);
  }
  if (refusals.size === scenarios.length)
    throw new InputError(`bot "${name}" refuses every table that it is tried at. ${refusals.get(0)}`);
  const faulted = worstOf(checks) === "faulted";
  checks.push(
    faulted || refusals.has(repeated) || !repeatable
      ? skipped("repeats", faulted || !repeatable ? undefined : refusals.get(repeated))
      : await checkRepeats(dispatcher, entry, firstTable + repeated, python),
  );
  const { decisions, totalMs, slowestMs } = total;
  const time = totalMs > 0 ? { meanMs: totalMs / decisions, slowestMs } : null;
  checks.push(timeCheck(time, decisions, job.limits.timeoutMs));
  return { name, status: worstOf(checks), sandboxed: isSandboxed(bot), python, time, checks };
}

/** Plays a scenario up to its first fault. */
async function playScenario(
  dispatcher: Dispatcher,
  scenario: Scenario,
  table: number,
  mostHands: number | null,
): Promise<Observed> {
  const deals = Math.min(dispatcher.job.terms.dealsPerMatch, mostHands ?? Infinity);
  const to = mostHands === null ? dispatcher.schedule.rounds : Math.floor(mostHands / deals);
  const plan = { name: DOCTOR, input: scenario, from: 0, to, deals, tables: [table] };
  const observed = nothingObserved();
  try {
    for await (const { value } of dispatcher.rounds(plan)) {
      if (value.refusal !== undefined) return value;
      add(observed, value);
      if (value.fault) return { ...observed, fault: value.fault, spot: value.spot };
    }
    return observed;
  } catch (error) {
    if (!(error instanceof FaultStop)) throw error;
    const { report } = error;
    if (report.call === null) return { ...observed, fault: report };
    // The spot went down with the bot. With the breakdown stored, the match stops there without asking again.
    noteBreakdown(dispatcher.botLog, report);
    const { round } = report.call;
    const again = await dispatcher.once({ ...plan, from: round, to: round + 1 }).catch((other: unknown) => {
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

async function checkRepeats(dispatcher: Dispatcher, entry: number, table: number, isPython: boolean): Promise<Check> {
  const deals = Math.min(dispatcher.job.terms.dealsPerMatch, REPEATED.mostDeals);
  const plan = { name: UNSCORED, input: null, from: 0, to: REPEATED.matches, tables: [table], deals };
  const isFound = (): boolean => dispatcher.botLog.unrepeatable.includes(entry);
  const play = async (check: RepeatCheck): Promise<void> => {
    for await (const _ of check.rounds(plan)) continue;
  };
  let advice: string | null = null;
  try {
    await playChecked(
      dispatcher,
      (check) => (isFound() ? Promise.resolve() : play(check)),
      () => {},
      { onFailedTrial: (_, text) => (advice = text) },
    );
  } catch (error) {
    // A fault that none of the scenarios met is left to a run to report.
    if (!(error instanceof FaultStop)) throw error;
  }
  return repeatCheck(!isFound(), advice, isPython);
}
