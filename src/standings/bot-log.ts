// How the bots have behaved in a run. Plain JSON, which is kept in the checkpoint.
import { type Fault, sameCall } from "../bot/fault.js";
import { withoutKeys } from "../hosts/credentials.js";
import { isSandboxed } from "../hosts/packed.js";
import { compareCalls } from "../match/kind.js";
import type { Job, JobEntry } from "../pool/job.js";
import type { Calls, FaultReport } from "../pool/task.js";

/** Under `onFault: fold`, a bot is disqualified when it has hung, died or run out of memory this many times. */
export const STRIKES = 5;

export interface BotLog {
  /** Each hang, death and lack of memory, in the order of play. They are stored, so that no match has to wait for one twice. */
  readonly breakdowns: FaultReport[];
  /** The bots that did not load. */
  readonly unloadable: FaultReport[];
  /** Each bot's earliest fault, to show its author. */
  readonly firstFaults: FaultReport[];
  /** The entries that did not play the same when they were asked again. */
  readonly unrepeatable: number[];
  /** Those of them whose tables have fresh cards. The others have only just failed the check. */
  readonly fresh: number[];
  /** The entries that passed the trial: they played the same with their parts and nothing else of the project. */
  selfContained: number[];
  /** Those that played the same only in their own folder. */
  readonly needOwnFolder: number[];
  /** Whether bots that repeat themselves took up a match in its middle, and were not asked about its start again. */
  joined: boolean;
  /** By entry, what its `checkTable` warned of. */
  readonly warnings: Record<number, string>;
  readonly meter: Meter;
  /** The entries that a shard disqualified, and that one machine would have played on with. */
  outByShard?: number[];
}

export function makeBotLog({ entries }: Job): BotLog {
  const declared = entries.flatMap(({ repeatable }, entry) => (repeatable ? [] : entry));
  const zeros = (): number[] => entries.map(() => 0);
  return {
    breakdowns: [],
    unloadable: [],
    firstFaults: [],
    unrepeatable: declared,
    fresh: [...declared],
    selfContained: [],
    needOwnFolder: [],
    joined: false,
    warnings: {},
    meter: { ticks: 0, calls: zeros(), samples: zeros(), waitedMs: zeros() },
  };
}

/** A fault as it may be stored. A bot's error may quote its request, key and all. */
export function storable({ entry, call, kind, message, where, detail }: FaultReport): FaultReport {
  const words = { message: withoutKeys(message), where: where && withoutKeys(where) };
  return { entry, call, kind, ...words, ...(detail && { detail: withoutKeys(detail) }) };
}

export function strikesOf(botLog: BotLog, entry: number): FaultReport[] {
  return botLog.breakdowns.filter((fault) => fault.entry === entry);
}

export function noteBreakdown(botLog: BotLog, fault: FaultReport): void {
  const { call } = fault;
  if (!botLog.breakdowns.some((other) => call && other.call && sameCall(call, other.call)))
    botLog.breakdowns.push(storable(fault));
}

export function noteUnloadable(botLog: BotLog, fault: FaultReport): void {
  if (!botLog.unloadable.some(({ entry }) => entry === fault.entry)) botLog.unloadable.push(storable(fault));
}

export function noteFirstFault(botLog: BotLog, job: Job, fault: FaultReport): void {
  const index = botLog.firstFaults.findIndex(({ entry }) => entry === fault.entry);
  if (index < 0) botLog.firstFaults.push(storable(fault));
  else if (compareCalls(job.terms, fault.call!, botLog.firstFaults[index]!.call!) < 0)
    botLog.firstFaults[index] = storable(fault);
}

export function noteUnrepeatable(botLog: BotLog, entry: number): void {
  if (!botLog.unrepeatable.includes(entry)) botLog.unrepeatable.push(entry);
}

/** Notes how an entry's trial came out. One failure outweighs any number of passes. */
export function noteTrial(botLog: BotLog, entry: number, hasPassed: boolean): void {
  if (!hasPassed && !botLog.needOwnFolder.includes(entry)) botLog.needOwnFolder.push(entry);
  const passed = new Set([...botLog.selfContained, entry]);
  botLog.selfContained = [...passed].filter((each) => !botLog.needOwnFolder.includes(each));
}

/** Whether an entry is known to play by its parts alone, with no trial: it is sandboxed, or its `version` says so. */
export function isVouchedFor({ bot, version }: JobEntry): boolean {
  return isSandboxed(bot) || version !== null;
}

/** Whether entries with the same parts as this one can be taken for the same bot. */
export function playsByItsParts({ entries }: Job, { unrepeatable, needOwnFolder }: BotLog, entry: number): boolean {
  return isVouchedFor(entries[entry]!) || !(unrepeatable.includes(entry) || needOwnFolder.includes(entry));
}

/** Whether a breakdown came where play goes on: to a bot that is still in, and at a table that still is. */
export function isInPlay(botLog: BotLog, job: Job, { entry, call }: FaultReport): boolean {
  const out = disqualified(botLog);
  return !(call ? job.tables[call.table]! : [entry]).some((each) => out.has(each));
}

/** Takes back the breakdowns from this round on, for play to meet them again in its own order. */
export function forgetBreakdownsFrom({ breakdowns }: BotLog, round: number): void {
  const kept = breakdowns.filter(({ call }) => call === null || call.round < round);
  breakdowns.splice(0, breakdowns.length, ...kept);
}

/** Adds how the bots behaved in the next shard, leaving out the breakdowns that one machine would not have met. */
export function addBotLog(botLog: BotLog, job: Job, other: BotLog): void {
  for (const fault of other.breakdowns) {
    if (isInPlay(botLog, job, fault)) noteBreakdown(botLog, fault);
    const strikes = strikesOf(other, fault.entry);
    const hasTable = (): boolean => tablesInPlay(botLog, job).some((table) => job.tables[table]!.includes(fault.entry));
    if (fault !== strikes[STRIKES - 1] || !hasTable()) continue;
    // The shard played no more of this bot's tables, so its verdict has to stand.
    for (const strike of strikes) noteBreakdown(botLog, strike);
    (botLog.outByShard ??= []).push(fault.entry);
  }
  for (const fault of other.unloadable) noteUnloadable(botLog, fault);
  for (const fault of other.firstFaults) noteFirstFault(botLog, job, fault);
  for (const entry of other.unrepeatable) noteUnrepeatable(botLog, entry);
  botLog.fresh.push(...other.fresh.filter((entry) => !botLog.fresh.includes(entry)));
  for (const entry of other.selfContained) noteTrial(botLog, entry, true);
  for (const entry of other.needOwnFolder) noteTrial(botLog, entry, false);
  botLog.joined ||= other.joined;
  Object.assign(botLog.warnings, other.warnings);
  botLog.meter.ticks += other.meter.ticks;
  for (const key of ["calls", "samples", "waitedMs"] as const)
    other.meter[key].forEach((amount, entry) => (botLog.meter[key][entry]! += amount));
}

/** The breakdowns that a match can take as read. */
export function storedFaults(botLog: BotLog): Fault[] {
  return botLog.breakdowns.flatMap(({ call, kind, message }) => (call ? [{ call, kind, message }] : []));
}

/** The disqualified entries, each with its reason. */
export function disqualified(botLog: BotLog): Map<number, string> {
  const reasons = new Map<number, string>();
  for (const { entry, message } of botLog.breakdowns) {
    if (!reasons.has(entry) && strikesOf(botLog, entry).length >= STRIKES) {
      reasons.set(entry, `it broke down ${STRIKES} times: it ${message}`);
    }
  }
  for (const { entry, message, where } of botLog.unloadable) {
    reasons.set(entry, `it does not load: ${message}${where === null ? "" : ` (${where})`}`);
  }
  return reasons;
}

/** The tables that no disqualified entry sits at. */
export function tablesInPlay(botLog: BotLog, job: Job, among: readonly number[] = [...job.tables.keys()]): number[] {
  const out = disqualified(botLog);
  return among.filter((table) => !job.tables[table]!.some((entry) => out.has(entry)));
}

/** Whether the clock or the machine's memory had a say in a fault. */
export function hitLimit({ kind }: FaultReport): boolean {
  return kind === "timeout" || kind === "memory";
}

// How often the bots are called and how long they take, which tells the slow ones from the quick.

/** The calls and the time of a whole run. */
export interface Meter {
  /** How often the watchdog looked at a thread that was playing. */
  ticks: number;
  /** By entry: its decisions, how often the watchdog found it at work, and how long its promises were waited for. */
  readonly calls: number[];
  readonly samples: number[];
  readonly waitedMs: number[];
}

/** The watchdog's tick. */
const SAMPLE_MS = 20;
/** A decision is slow if it takes this much of a thread's time, or this long to come. Less time in all says nothing. */
export const SLOW = { workMs: 4, waitMs: 40, leastMs: 200 } as const;

export function addCalls(meter: Meter, calls: Calls): void {
  for (const [entry, count, waitedMs] of calls) {
    meter.calls[entry]! += count;
    meter.waitedMs[entry]! += waitedMs;
  }
}

/** From a call to its answer, or `null` if no call was counted. */
export function msPerDecision({ calls, samples, waitedMs }: Meter, entry: number): number | null {
  return calls[entry] ? Math.max(samples[entry]! * SAMPLE_MS, waitedMs[entry]!) / calls[entry] : null;
}

/** Whether asking an entry again costs time or money that anyone would notice. */
export function isSlowBot({ entries }: Job, meter: Meter, entry: number): boolean {
  const exceeds = (ms: number, each: number): boolean => ms >= Math.max(SLOW.leastMs, each * meter.calls[entry]!);
  const isSlow =
    exceeds(meter.samples[entry]! * SAMPLE_MS, SLOW.workMs) || exceeds(meter.waitedMs[entry]!, SLOW.waitMs);
  return isSlow || entries[entry]!.concurrency !== null;
}
