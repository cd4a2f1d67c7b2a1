// What the doctor reports, the fix for each thing that it can find, and all of that as text.
import { group } from "d3-array";
import { option } from "../../base/errors.js";
import { listOf } from "../../base/spelling.js";
import { AFTER_HAND, BEFORE_PLAY, type FaultKind } from "../../bot/fault.js";
import { resolveRules, type Rules } from "../../game/rules.js";
import { drawText, plainTable } from "../../output/table.js";
import { counted, formatCount, formatTime, printable, printableLines, shellWord, wrap } from "../../output/text.js";
import { storable } from "../../standings/bot-log.js";
import type { Observed, Scenario } from "./task.js";

/** One thing that the doctor looked at. */
export interface Check {
  /** `2 seats` to `8 seats`, `short stacks`, `bring-in choice`, `capped street`, `community card`, `repeats` or `time`. */
  readonly name: string;
  /** A `warning` leaves the bot healthy. A check is `skipped` when a fault has made it pointless, or the bot refuses its table. */
  readonly status: "ok" | "warning" | "failed" | "faulted" | "skipped";
  /** The decisions that it rests on: for a rare spot, those in that spot. `repeats` does not count them. */
  readonly decisions: number | null;
  /** What is wrong, and what to do about it. Both are `null` when all is well, and a refusal has no fix. */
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
  /** Whether it was tried in a sandbox. */
  readonly sandboxed: boolean;
  /** Whether it is a Python script, so that the advice is in Python's words. */
  readonly python: boolean;
  /** In milliseconds, with one decision under way at a time. It is `null` if the bot made none. */
  readonly time: { readonly meanMs: number; readonly slowestMs: number } | null;
  readonly checks: readonly Check[];
}

/** What `doctor` found. */
export interface Diagnosis {
  readonly format: "razz-doctor/1";
  readonly seed: string;
  /** The worst of the bots'. */
  readonly status: Checkup["status"];
  readonly bots: readonly Checkup[];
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

/** Where a Python author needs other words. */
const PYTHON_FIXES: Partial<typeof FIXES> = {
  error:
    "Mend what raised. Any table has 2 to 8 seats, stacks can be 0, and bring_in_seat and last_raiser can be None.",
  answer: 'Have every path through act return "fold", "call", "raise" or a dict of weights.',
  exit: "Answer in place of exiting, and end the script with serve(YourClass).",
};

const UNREACHED: Record<Scenario["aim"], string> = {
  any: "never had to act",
  allIn: "never had to act with a player all-in, or to call for its last chip",
  bringIn: "never had the highest door card",
  cap: "was never still in the hand when a street was capped",
  community: "never stayed to seventh street",
};

function check(name: string, status: Check["status"], decisions: number | null, problem?: string, fix?: string): Check {
  return { name, status, decisions, problem: problem ?? null, fix: fix ?? null, fault: null };
}

/** `refusal` is what the bot said against the table, if that is the cause. */
export function skipped(name: string, refusal?: string): Check {
  return check(name, "skipped", null, refusal === undefined ? undefined : `It refuses this table. ${refusal}`);
}

/** Nothing is observed of a scenario after a breakdown. */
export function scenarioCheck(
  { name, aim, rules }: Scenario,
  observed: Observed | undefined,
  isPython: boolean,
): Check {
  if (!observed || observed.refusal !== undefined) return skipped(name, observed?.refusal);
  const { fault, spot, reached, hands } = observed;
  if (fault) {
    const { call, kind, message, where, detail = null } = storable(fault);
    const [before, after] = isPython ? ["Its __init__", "Its on_hand_end"] : ["Its factory", "Its onHandEnd"];
    const moment = call?.hand === BEFORE_PLAY ? before : call?.step === AFTER_HAND ? after : "It";
    return {
      ...check(name, "faulted", reached, `${moment} ${message}`, (isPython && PYTHON_FIXES[kind]) || FIXES[kind]),
      fault: { kind, where, detail, spot: spot === null ? null : { lines: spot, rules } },
    };
  }
  if (reached > 0) return check(name, "ok", reached);
  const problem = `It ${UNREACHED[aim]} in ${counted(hands, "hand")}, so this was not tested.`;
  return check(name, "warning", 0, problem, `Give more ${option("hands")}, or test such a decision with spot().`);
}

/** `advice` is that of a trial which the bot has failed. */
export function repeatCheck(repeats: boolean, advice: string | null, isPython: boolean): Check {
  if (repeats && advice === null) return check("repeats", "ok", null);
  if (repeats) {
    const lines = advice!.split("\n");
    return check("repeats", "warning", null, lines.slice(0, -1).map(wrap).join("\n"), lines.at(-1));
  }
  const state = isPython
    ? "on self, and nothing in a global or on the class"
    : "inside the factory, and nothing at the top of a file";
  return check(
    "repeats",
    "failed",
    null,
    "A fresh instance played the same cards differently, so no result with it can be reproduced.",
    `Keep all that changes ${state}. Draw only from ${isPython ? "setup.random" : "the player's own random"}, and never ` +
      "read the clock. An answer must not depend on its batch. If it has to be so, set repeatable: false.",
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

export function worstOf(parts: readonly { readonly status: string }[]): Checkup["status"] {
  return (["faulted", "failed"] as const).find((bad) => parts.some(({ status }) => status === bad)) ?? "healthy";
}

const VERDICTS = { healthy: "is healthy", failed: "failed a check", faulted: "faulted" };

export function formatDiagnosis({ bots, seed }: Diagnosis): string {
  return [...bots.map(formatCheckup), `To deal these hands again: --seed ${shellWord(printable(seed))}`].join("\n\n");
}

function formatCheckup({ name, status, sandboxed, python, time, checks }: Checkup): string {
  const rows = checks.map((check) => [
    check.name,
    check.status,
    check.decisions === null ? "" : formatCount(check.decisions),
  ]);
  // One mistake often shows in many scenarios, and is told once, even if its message quotes the hand.
  const problems = checks.filter(({ problem }) => problem !== null);
  const findings = group(problems, ({ fault, problem }) => fault?.where ?? problem);
  return [
    `${printable(name)} ${VERDICTS[status]}${sandboxed ? ", in the sandbox" : ""}.`,
    drawText(plainTable(["check", "result"], ["decisions"], rows)),
    ...(time
      ? [`A decision takes ${formatTime(time.meanMs)} on average, and the slowest took ${formatTime(time.slowestMs)}.`]
      : []),
    ...[...findings.values()].map((alike) => formatFinding(alike, python)),
  ].join("\n\n");
}

function formatFinding(checks: readonly Check[], isPython: boolean): string {
  const { problem, fix, fault } = checks[0]!;
  const lines = [problem!.includes("\n") ? problem! : wrap(problem!)];
  if (fault?.where) lines.push(`at ${fault.where}`);
  if (fault?.detail) lines.push(fault.detail);
  if (fix) lines.push(wrap(`Fix: ${fix}`));
  if (fault?.spot) {
    const settings = settingsOf(fault.spot.rules)
      .map(([key, value]) => `${key}${isPython ? "=" : ": "}${value}`)
      .join(", ");
    const options = settings && (isPython ? `, ${settings}` : `, { rules: { ${settings} } }`);
    const quote = isPython ? '"""' : "`";
    const heading = `To meet it in a test${isPython ? ", with the spot() that razz init --python writes" : ""}:`;
    lines.push(heading, `  spot(${quote}`, indent(fault.spot.lines, 4), `  ${quote}${options})`);
  }
  const names = checks.map(({ name }) => name);
  return `${wrap(`${listOf(names, "and")}:`)}\n${indent(printableLines(lines.join("\n")), 2)}`;
}

/** The settings that `spot` would not take by default, each with its value as code. */
function settingsOf(rules: Rules): [string, string][] {
  const usual = { ...resolveRules({ smallBet: rules.smallBet }), smallBet: resolveRules().smallBet };
  return Object.entries(rules)
    .filter(([key, value]) => value !== usual[key as keyof Rules])
    .map(([key, value]) => [key, JSON.stringify(value).replaceAll(",", ", ")]);
}

function indent(text: string, spaces: number): string {
  return text.replace(/^/gm, " ".repeat(spaces));
}
