// A call to a bot: how it is named, how a thread notes it while it runs, and what can go wrong in it.
import { describeThrown, isOutage, Outage } from "../base/errors.js";

/** The `hand` of a call to a bot's factory. */
export const BEFORE_PLAY = -1;
/** The `step` of a call to `onHandEnd`. */
export const AFTER_HAND = 0x0fffffff;

/** One call to a bot, wherever and whenever the match is played. Everything counts from 0. */
export interface Call {
  readonly round: number;
  readonly table: number;
  readonly rotation: number;
  /** Which of this rotation's hands in the match, or {@link BEFORE_PLAY}. */
  readonly hand: number;
  /** How many actions the hand had seen, or {@link AFTER_HAND}. */
  readonly step: number;
  /** The entry's position in the table's list. */
  readonly slot: number;
}

/** What a bot did in place of answering. The last four are breakdowns: what it was running in has to be replaced. */
export type FaultKind = "error" | "answer" | "timeout" | "memory" | "exit" | "budget";

/** What a host knows of a fault, beyond its message. */
export interface Evidence {
  /** The place in the bot's own source, and that line. */
  readonly where?: string | null;
  /** Lines for its author, such as the end of its standard error. They vary from run to run, so no summary has them. */
  readonly detail?: string;
}

/** Something that a bot did in place of answering. */
export interface Fault extends Evidence {
  readonly call: Call;
  readonly kind: FaultKind;
  /** What the bot did, to follow its name: `threw TypeError: …`, `did not answer within 10s`. */
  readonly message: string;
  /** What it threw, if anything: its stack says where. */
  readonly error?: unknown;
}

/** A fault that is already put into words. */
export abstract class WordedFault extends Error {
  constructor(
    readonly kind: FaultKind,
    message: string,
    readonly evidence: Evidence = {},
  ) {
    super(message);
  }
}

/** A host throws this, or rejects with it, when the bot behind it has died or been stopped. */
export class Breakdown extends WordedFault {}

/** A fault that play can go on from: a bad answer, or one that a host caught. */
export class Misplay extends WordedFault {}

export function isBreakdown({ kind }: Pick<Fault, "kind">): boolean {
  return kind !== "error" && kind !== "answer";
}

/** An outage that was met in a call to a bot. */
export class OutageInCall extends Outage {
  constructor(
    message: string,
    readonly call: Call,
  ) {
    super(message);
  }
}

/** The fault of a call that threw. An outage is no fault, so it is thrown on. */
export function faultOf(call: Call, error: unknown): Fault {
  if (isOutage(error)) throw new OutageInCall(error.message, call);
  return error instanceof WordedFault
    ? { call, kind: error.kind, message: error.message, ...error.evidence }
    : { call, kind: "error", message: `threw ${describeThrown(error)}`, error };
}

export function sameCall(a: Call, b: Call): boolean {
  return (
    a.round === b.round &&
    a.table === b.table &&
    a.rotation === b.rotation &&
    a.hand === b.hand &&
    a.step === b.step &&
    a.slot === b.slot
  );
}

/**
 * A thread's current call is a few integers of shared memory in which it notes each call to a bot, so that a watchdog can
 * name a bot that hangs or dies. They are plain stores, one for a decision: two `Atomics.store` calls cost 30%.
 */
export const enum CallCell {
  /** `step << 3 | slot`, or {@link IDLE}. */
  Step,
  /** The same as `Step`, once that call has come back. */
  Returned,
  /** `hand << 3 | rotation` */
  Hand,
  Table,
  RoundLow,
  RoundHigh,
  /** How many matches are under way. With more than one, the last call noted need not be the one that hangs. */
  Matches,
  /** 1 + the entry that is being loaded, or 0. */
  Loading,
  /** Counts the calls to a bot that are made outside a match's turns, such as the questions of a search. */
  Beat,
  /** Whole cache lines, so that threads do not slow each other. */
  Size = 32,
}

export const IDLE = -1;

/** The call that a current call noted last, or `null` if no bot is being played. */
export function callOf(currentCall: Int32Array): Call | null {
  const step = currentCall[CallCell.Step]!;
  const hand = currentCall[CallCell.Hand]!;
  if (step === IDLE) return null;
  return {
    round: currentCall[CallCell.RoundHigh]! * 2 ** 32 + (currentCall[CallCell.RoundLow]! >>> 0),
    table: currentCall[CallCell.Table]!,
    rotation: hand & 7,
    hand: hand >> 3,
    step: step >> 3,
    slot: step & 7,
  };
}

/** Whether the call that a current call noted last is still running, or is being waited for. */
export function isInBot(currentCall: Int32Array): boolean {
  return currentCall[CallCell.Step] !== IDLE && currentCall[CallCell.Step] !== currentCall[CallCell.Returned];
}
