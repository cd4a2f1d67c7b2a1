// What the doctor reports, and the fix for each thing that it can find.
import { option } from "../../base/options.js";
import { AFTER_HAND, BEFORE_PLAY, type FaultKind } from "../../bot/fault.js";
import type { Rules } from "../../game/rules.js";
import type { Observed } from "./task.js";
import type { Trial } from "./trials.js";

/** One thing that the doctor looked at. */
export interface Check {
  /** `2 seats` to `8 seats`, `short stacks`, `bring-in choice`, `capped street`, `community card`, `repeats` or `time`. */
  readonly name: string;
  /** A `warning` leaves the bot healthy. A check is `skipped` when a fault has made it pointless, or the bot refuses its table. */
  readonly status: "ok" | "warning" | "failed" | "faulted" | "skipped";
  /** The decisions that it rests on: for a rare spot, those in that spot. `repeats` does not count them. */
  readonly decisions: number | null;
  /** What is wrong, and what to do about it. Both are `null` when all is well. */
  readonly problem: string | null;
  readonly fix: string | null;
  readonly fault: {
    readonly kind: FaultKind;
    /** The place in the bot's own source and the line itself, if they are known. */
    readonly where: string | null;
    /** The end of what a command wrote to its standard error. */
    readonly detail: string | null;
    /** The decision, for `spot(lines, { rules })`. It is `null` for a fault in the factory or in `onHandEnd`. */
    readonly spot: { readonly lines: string; readonly rules: Rules } | null;
  } | null;
}

/** What the doctor found of one bot. */
export interface Checkup {
  readonly name: string;
  readonly status: "healthy" | "failed" | "faulted";
  /** In milliseconds, with one decision under way at a time. It is `null` if the bot made none. */
  readonly time: { readonly meanMs: number; readonly slowestMs: number } | null;
  readonly checks: readonly Check[];
}

/** Above this mean, a million decisions take over a quarter of an hour of one core. */
const SLOW_MS = 1;

const FIXES: Record<FaultKind, string> = {
  budget: "Do less in one call, and keep less in memory: docs/faults.md gives the sandbox's budget.",
  error: "Mend what threw. Any table has 2 to 8 seats, stacks can be 0, and bringInSeat and lastRaiser can be null.",
  answer: 'Have every path through act return "fold", "call", "raise" or weights, and the factory return { act }.',
  timeout: "Look for a loop that never ends, or an answer that is never sent. If it needs the time, raise timeout.",
  memory: "Look for something that grows with every decision. If it needs the room, raise memoryLimit.",
  exit: "Answer in place of exiting. A command must keep reading its input until that ends.",
};

const UNREACHED: Record<Trial["aim"], string> = {
  any: "never had to act",
  allIn: "never had to act with a player all-in, or to call for its last chip",
  bringIn: "never had the highest door card",
  cap: "was never still in the hand when a street was capped",
  community: "never stayed to seventh street",
};

function check(name: string, status: Check["status"], decisions: number | null, problem?: string, fix?: string): Check {
  return { name, status, decisions, problem: problem ?? null, fix: fix ?? null, fault: null };
}

export function skipped(name: string): Check {
  return check(name, "skipped", null);
}

export function trialCheck({ name, aim, rules }: Trial, { fault, spot, reached, hands, refusal }: Observed): Check {
  if (refusal !== undefined) return skipped(name);
  if (fault) {
    const { call, kind, message, where, detail = null } = fault;
    const moment = call?.hand === BEFORE_PLAY ? "Its factory" : call?.step === AFTER_HAND ? "Its onHandEnd" : "It";
    return {
      ...check(name, "faulted", reached, `${moment} ${message}`, FIXES[kind]),
      fault: { kind, where, detail, spot: spot === null ? null : { lines: spot, rules } },
    };
  }
  if (reached > 0) return check(name, "ok", reached);
  const problem = `It ${UNREACHED[aim]} in ${hands} hand${hands === 1 ? "" : "s"}, so this was not tested.`;
  return check(name, "warning", 0, problem, `Give more ${option("hands")}, or test such a decision with spot().`);
}

export function repeatCheck(repeats: boolean): Check {
  if (repeats) return check("repeats", "ok", null);
  return check(
    "repeats",
    "failed",
    null,
    "A fresh instance played the same cards differently, so no result with it can be reproduced.",
    "Keep all that changes inside the factory, and nothing at the top of a file. Draw only from the player's own " +
      "random, and never read the clock. An answer must not depend on its batch. If it has to be so, set repeatable: false.",
  );
}

export function timeCheck(time: Checkup["time"], decisions: number, timeoutMs: number): Check {
  if (time === null) return skipped("time");
  if (time.slowestMs > timeoutMs / 2) {
    const problem = `One decision took ${Math.round(time.slowestMs)} ms of the ${timeoutMs} ms allowed, so a busy machine would time it out.`;
    return check("time", "failed", decisions, problem, "Do slow set-up when the bot loads, or raise timeout.");
  }
  if (time.meanMs <= SLOW_MS) return check("time", "ok", decisions);
  return check(
    "time",
    "warning",
    decisions,
    `One at a time, a million decisions would take ${Math.round((time.meanMs * 1e6) / 60_000)} minutes.`,
    "Work out tables once when the bot loads, or answer many views in one batch. A bot that already does is faster in a run.",
  );
}

export function checkupOf(name: string, checks: readonly Check[], time: Checkup["time"]): Checkup {
  return { name, status: worstOf(checks), time, checks };
}

export function worstOf(parts: readonly { readonly status: string }[]): Checkup["status"] {
  return (["faulted", "failed"] as const).find((bad) => parts.some(({ status }) => status === bad)) ?? "healthy";
}
