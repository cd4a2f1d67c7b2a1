// Plays one bot through the trials.
import { InputError } from "../../base/errors.js";
import { isBreakdown, sameCall } from "../../bot/fault.js";
import { playChecked, type RepeatCheck } from "../../play/repeat-check.js";
import type { TaskName } from "../../pool/task.js";
import { noteBreakdown } from "../../standings/bot-log.js";
import { type Dispatcher, UNSCORED } from "../../play/dispatcher.js";
import { FaultStop } from "../../pool/errors.js";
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
import type doctorTask from "./task.js";
import { REPEATED, type Trial } from "./trials.js";

const DOCTOR: TaskName<typeof doctorTask> = "doctor";

/** The dispatcher has a table for each bot and trial, bot by bot. */
export async function examine(
  dispatcher: Dispatcher,
  entry: number,
  trials: readonly Trial[],
  onTrial: (observed: Observed) => void,
): Promise<Checkup> {
  const { job } = dispatcher;
  const firstTable = entry * trials.length;
  const total = nothingObserved();
  const checks: Check[] = [];
  const refusals = new Map<number, string>();
  for (const [index, trial] of trials.entries()) {
    // Each hang costs a whole timeout, and each death a new process.
    if (checks.some(({ fault }) => fault && isBreakdown(fault))) {
      checks.push(skipped(trial.name));
      continue;
    }
    const observed = await playTrial(dispatcher, trial, firstTable + index);
    if (observed.refusal !== undefined) refusals.set(index, observed.refusal);
    add(total, observed);
    checks.push(trialCheck(trial, observed));
    onTrial(observed);
  }
  if (refusals.size === trials.length)
    throw new InputError(`bot "${job.entries[entry]!.name}" refuses every table of the trials. ${refusals.get(0)}`);
  const faulted = worstOf(checks) === "faulted";
  checks.push(
    faulted || refusals.has(REPEATED.trial) || !job.entries[entry]!.repeatable
      ? skipped("repeats")
      : repeatCheck(await repeats(dispatcher, entry, firstTable + REPEATED.trial)),
  );
  const { decisions, totalMs, slowestMs } = total;
  const time = totalMs > 0 ? { meanMs: totalMs / decisions, slowestMs } : null;
  checks.push(timeCheck(time, decisions, job.limits.timeoutMs));
  return checkupOf(job.entries[entry]!.name, checks, time);
}

/** Plays a trial up to its first fault. */
async function playTrial(dispatcher: Dispatcher, trial: Trial, table: number): Promise<Observed> {
  const plan = { name: DOCTOR, input: trial, from: 0, to: dispatcher.schedule.rounds, tables: [table] };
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

async function repeats(dispatcher: Dispatcher, entry: number, table: number): Promise<boolean> {
  const deals = Math.min(dispatcher.job.terms.dealsPerMatch, REPEATED.mostDeals);
  const plan = { name: UNSCORED, input: null, from: 0, to: REPEATED.matches, tables: [table], deals };
  const isFound = (): boolean => dispatcher.botLog.unrepeatable.includes(entry);
  const play = async (check: RepeatCheck): Promise<void> => {
    for await (const _ of check.rounds(plan)) continue;
  };
  try {
    await playChecked(
      dispatcher,
      (check) => (isFound() ? Promise.resolve() : play(check)),
      () => {},
    );
  } catch (error) {
    // A fault that none of the trials met is left to a run to report.
    if (!(error instanceof FaultStop)) throw error;
  }
  return !isFound();
}
