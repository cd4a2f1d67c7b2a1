import { listOf } from "../../base/spelling.js";
import { resolveRules, type Rules } from "../../game/rules.js";
import { drawText, plainTable } from "../../output/table.js";
import { formatCount, printable, printableLines, shellWord, wrap } from "../../output/text.js";
import type { Check, Checkup, Diagnosis } from "./doctor.js";

const VERDICTS = { healthy: "is healthy", failed: "failed a check", faulted: "faulted" };

export function formatDiagnosis({ bots, seed }: Diagnosis): string {
  return [...bots.map(formatCheckup), `To deal these hands again: --seed ${shellWord(printable(seed))}`].join("\n\n");
}

function formatCheckup({ name, status, time, checks }: Checkup): string {
  const rows = checks.map((check) => [
    check.name,
    check.status,
    check.decisions === null ? "" : formatCount(check.decisions),
  ]);
  // One mistake often shows in many trials, and is told once, even if its message quotes the hand.
  const findings = new Map<string, Check[]>();
  for (const check of checks.filter(({ problem }) => problem !== null)) {
    const key = check.fault?.where ?? check.problem!;
    findings.set(key, [...(findings.get(key) ?? []), check]);
  }
  return [
    `${printable(name)} ${VERDICTS[status]}.`,
    drawText(plainTable(["check", "result"], ["decisions"], rows)),
    ...(time
      ? [`A decision takes ${formatMs(time.meanMs)} on average, and the slowest took ${formatMs(time.slowestMs)}.`]
      : []),
    ...[...findings.values()].map(formatFinding),
  ].join("\n\n");
}

function formatFinding(checks: readonly Check[]): string {
  const { problem, fix, fault } = checks[0]!;
  const lines = [problem!.includes("\n") ? problem! : wrap(problem!)];
  if (fault?.where) lines.push(`at ${fault.where}`);
  if (fault?.detail) lines.push(fault.detail);
  lines.push(wrap(`Fix: ${fix}`));
  if (fault?.spot) {
    lines.push(
      "To meet it in a test:",
      "  spot(`",
      indent(fault.spot.lines, 4),
      `  \`${optionsFor(fault.spot.rules)})`,
    );
  }
  return `${wrap(
    `${listOf(
      checks.map(({ name }) => name),
      "and",
    )}:`,
  )}\n${indent(printableLines(lines.join("\n")), 2)}`;
}

/** The second argument of `spot`, with only the settings that it would not take by default. */
function optionsFor(rules: Rules): string {
  const usual = { ...resolveRules({ smallBet: rules.smallBet }), smallBet: resolveRules().smallBet };
  const settings = Object.entries(rules)
    .filter(([key, value]) => value !== usual[key as keyof Rules])
    .map(([key, value]) => `${key}: ${JSON.stringify(value).replaceAll(",", ", ")}`);
  return settings.length === 0 ? "" : `, { rules: { ${settings.join(", ")} } }`;
}

function indent(text: string, spaces: number): string {
  return text.replace(/^/gm, " ".repeat(spaces));
}

function formatMs(ms: number): string {
  const [amount, unit] = ms < 1 ? [1000 * ms, "µs"] : ms < 1000 ? [ms, "ms"] : [ms / 1000, "s"];
  return `${Number(amount.toPrecision(2))} ${unit}`;
}
