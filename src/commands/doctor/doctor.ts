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
import type { Dispatcher } from "../../play/dispatcher.js";
import { playChecked, type RepeatCheck } from "../../play/repeat-check.js";
import { withWorkers } from "../../play/with-workers.js";
import { FaultStop } from "../../pool/errors.js";
import { type Job, jobOf } from "../../pool/job.js";
import { type PlayOptions, warn } from "../../pool/play-options.js";
import { noteBreakdown } from "../../standings/bot-log.js";
import type { Check, Checkup, Diagnosis } from "./findings.js";
import { repeatCheck, scenarioCheck, skipped, timeCheck, worstOf } from "./findings.js";
import { nothingObserved, type Observed, PARTNERS, type Scenario, scenariosOf } from "./task.js";

export type { Check, Checkup, Diagnosis };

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
  const own = experiment.entries.filter(({ source }) => !isBuiltInSource(source));
  const chosen =
    options.bot !== undefined ? [entryNamed(experiment, options.bot)] : own.length > 0 ? own : experiment.entries;
  const usual = scenariosOf(terms, seats);
  // A bot that does not repeat itself may cost money. One scenario may be played twice.
  const paidHands = Math.min(hands, Math.max(1, Math.floor(experiment.length / (usual.length + 1))));
  const progress = { hands: 0, share: 0 };

  const examineAll = (entries: readonly Entry[], scenarios: readonly Scenario[]): Promise<Checkup[]> =>
    withWorkers(options, async (open) => {
      const dispatcher = await open(await scenariosJob(experiment, entries, scenarios, hands));
      await dispatcher.load();
      const checkups: Checkup[] = [];
      for (const [entry, { repeatable }] of entries.entries()) {
        const mostHands = repeatable || options.hands !== undefined ? null : paidHands;
        const checkup = await examine(dispatcher, entry, scenarios, mostHands, (observed) => {
          progress.hands += observed.hands;
          if (scenarios === usual) progress.share += 1 / (chosen.length * (usual.length + 1));
          options.onProgress?.({ ...progress, workers: dispatcher.pool.workers });
        });
        checkups.push(checkup);
      }
      return checkups;
    });

  const bots = await examineAll(chosen, usual);
  // What a bot has refused at one size of table is tried at a size that it takes.
  for (const [entry, { checks, status }] of bots.entries()) {
    const refused = new Set(checks.filter((each) => each.status === "skipped" && each.problem).map(({ name }) => name));
    const size = usual.find(({ aim, name }) => aim === "any" && !refused.has(name));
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
  if (options.seats !== undefined)
    return { experiment, seats: countUpTo(options.seats, option("seats"), MAX_SEATS, MIN_SEATS) };
  const setsSeats = isConfig && (sourceOf(target, {}).value as Config).seats !== undefined;
  return { experiment, seats: setsSeats ? experiment.terms.seats : null };
}

/** The scenario whose table the repeat check is played at: of three seats, if there is such a one. */
function repeatedAmong(scenarios: readonly Scenario[]): number {
  return scenarios.findLastIndex(({ aim, partners }, index) => aim === "any" && (index === 0 || partners.length <= 2));
}

/** A table for each bot and scenario, with the bot in slot 0. The terms are those of the repeat check. */
async function scenariosJob(
  experiment: Experiment,
  chosen: readonly Entry[],
  scenarios: readonly Scenario[],
  hands: number,
): Promise<Job> {
  const entries = [...chosen, ...loadExperiment({ bots: PARTNERS.map((name) => `builtin:${name}`) }).entries];
  const { partners: others, rules } = scenarios[repeatedAmong(scenarios)]!;
  const seats = others.length + 1;
  const dealsPerMatch = Math.min(experiment.terms.dealsPerMatch, hands);
  const job = await jobOf({ ...experiment, entries, sample: null, terms: { ...experiment.terms, format: "table" } });
  return {
    ...job,
    hasOwnTables: true,
    terms: { ...job.terms, seats, dealsPerMatch, duplicate: true, onFault: "stop", rules, start: [] },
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
  const played: Observed[] = [];
  // Each hang costs a whole timeout, and each death a new process.
  while (played.length < scenarios.length && !played.some(({ fault }) => fault && isBreakdown(fault))) {
    played.push(await playScenario(dispatcher, scenarios[played.length]!, firstTable + played.length, mostHands));
    onScenario(played.at(-1)!);
  }
  if (played.every(({ refusal }) => refusal !== undefined))
    throw new InputError(`bot "${name}" refuses every table that it is tried at. ${played[0]!.refusal}`);
  const checks = scenarios.map((scenario, index) => scenarioCheck(scenario, played[index], python));
  const refusal = played[repeated]?.refusal;
  if (worstOf(checks) === "faulted" || !repeatable) checks.push(skipped("repeats"));
  else if (refusal !== undefined) checks.push(skipped("repeats", refusal));
  else checks.push(await checkRepeats(dispatcher, entry, firstTable + repeated, python));
  const { decisions, ms, slowestMs } = played.reduce(joined);
  const time = ms > 0 ? { meanMs: ms / decisions, slowestMs } : null;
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
  const plan = { name: "doctor" as const, input: scenario, from: 0, to, deals, tables: [table] };
  let observed = nothingObserved();
  try {
    for await (const { value } of dispatcher.rounds(plan)) {
      observed = joined(observed, value);
      if (value.fault || value.refusal !== undefined) break;
    }
    return observed;
  } catch (error) {
    if (!(error instanceof FaultStop)) throw error;
    const { report: fault } = error;
    const { call } = fault;
    if (call === null) return { ...observed, fault };
    // The spot went down with the bot. With the breakdown stored, the match stops there without asking again.
    noteBreakdown(dispatcher.botLog, fault);
    const again = await dispatcher.once({ ...plan, from: call.round, to: call.round + 1 }).catch(ignoreFault);
    const isSame = again?.value.fault?.call && sameCall(again.value.fault.call, call);
    return { ...(isSame ? joined(observed, again.value) : observed), fault };
  }
}

function ignoreFault(error: unknown): undefined {
  if (!(error instanceof FaultStop)) throw error;
}

/** Of some rounds, and then of later ones. */
function joined(earlier: Observed, later: Observed): Observed {
  const both = { ...later, slowestMs: Math.max(earlier.slowestMs, later.slowestMs) };
  for (const key of ["hands", "decisions", "reached", "ms"] as const) both[key] += earlier[key];
  return both;
}

async function checkRepeats(dispatcher: Dispatcher, entry: number, table: number, isPython: boolean): Promise<Check> {
  const deals = Math.min(dispatcher.job.terms.dealsPerMatch, REPEATED.mostDeals);
  const plan = { name: "unscored" as const, input: null, from: 0, to: REPEATED.matches, tables: [table], deals };
  const isFound = (): boolean => dispatcher.botLog.unrepeatable.includes(entry);
  // After a failure it is called again, to play with fresh cards, which would tell nothing more.
  const play = async (check: RepeatCheck): Promise<void> => {
    if (!isFound()) for await (const _ of check.rounds(plan)) continue;
  };
  let advice: string | null = null;
  // A fault that none of the scenarios met is left to a run to report.
  await playChecked(dispatcher, play, () => {}, { onFailedTrial: (_, text) => (advice = text) }).catch(ignoreFault);
  return repeatCheck(!isFound(), advice, isPython);
}
