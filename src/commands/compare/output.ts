import { InputError } from "../../base/errors.js";
import { STREET_NAMES } from "../../game/rules.js";
import { addressFlags, type HandAddress } from "../../match/address.js";
import { drawMarkdown, drawText, escapeMarkdown, plainTable, type Table } from "../../output/table.js";
import {
  counted,
  formatCount,
  formatInterval,
  formatPercent,
  formatRoughly,
  formatSigned,
  paragraph,
  printable,
  printableLines,
  shellWord,
} from "../../output/text.js";
import type { Fork } from "./partings.js";
import type { Comparison, CostlyHand } from "./result.js";

const COSTLIEST = "The costliest hands, to replay as they are played now and with the baseline:";

/** A comparison's report: as `razz compare` prints it, as Markdown, or as JUnit XML, which also says how many `seconds` it took. */
export function formatComparison(
  result: Comparison,
  format: "text" | "markdown" | "junit" = "text",
  seconds = 0,
): string {
  if (format === "text") return textOf(result);
  if (format === "markdown") return markdownOf(result);
  if (format === "junit") return junitOf(result, seconds);
  throw new InputError(`a comparison's format is text, markdown or junit, not ${JSON.stringify(format)}`);
}

/** The report of a comparison that ended in an error, so that a CI page never shows an older verdict. */
export function formatNoComparison(
  bot: string,
  baseline: string,
  message: string,
  format: "markdown" | "junit",
  seconds: number,
): string {
  const headline = `ERROR: ${bot} could not be compared with ${baseline}.`;
  if (format === "junit") return testSuite(bot, baseline, "error", headline, message, seconds);
  return `### ${escapeMarkdown(headline)}\n\n${codeBlock(message.split("\n"))}`;
}

const REPORT_STARTS = [
  /^<\?xml .*\n<testsuites tests="1" .*\n {2}<testsuite name="razz compare" /,
  /^### (PASS|FAIL|UNDECIDED): .*\n\n(- .*\n)?- .* for each version/,
  /^### ERROR: .* could not be compared with .*\n\n {4}/,
];

/** Whether text is a comparison's report, in Markdown or JUnit XML. */
export function isComparisonReport(text: string): boolean {
  return REPORT_STARTS.some((start) => start.test(text));
}

function textOf(result: Comparison): string {
  const parts = [[headlineOf(result), ...figuresOf(result)].map(paragraph).join("\n"), paragraph(partingsLead(result))];
  if (result.partings.length > 0) parts.push(drawText(partingsTable(result)));
  const hands = result.costliest
    .slice(0, HANDS_SHOWN)
    .flatMap((hand) => [describeCostlyHand(hand), ...replayCommands(result, hand).map((line) => `  ${line}`)]);
  if (hands.length > 0) parts.push([COSTLIEST, ...hands].map(printable).join("\n"));
  return parts.join("\n\n");
}

function markdownOf(result: Comparison): string {
  const parts = [
    `### ${escapeMarkdown(headlineOf(result))}`,
    figuresOf(result)
      .map((line) => `- ${escapeMarkdown(line)}`)
      .join("\n"),
    ...result.warnings.map((warning) => `> Warning: ${escapeMarkdown(warning)}`),
    partingsLead(result),
  ];
  if (result.partings.length > 0) parts.push(drawMarkdown(partingsTable(result)));
  if (result.costliest.length > 0) parts.push(COSTLIEST);
  for (const hand of result.costliest.slice(0, HANDS_SHOWN)) {
    parts.push(describeCostlyHand(hand));
    if (result.config !== null) parts.push(codeBlock(replayCommands(result, hand)));
  }
  return parts.join("\n\n");
}

/** Indented, since no text can end such a block early. */
function codeBlock(lines: readonly string[]): string {
  return lines.map((line) => `    ${printable(line)}`).join("\n");
}

/** It fails exactly when the command does. No verdict that counts as a pass is a skip. */
function junitOf(result: Comparison, seconds: number): string {
  const outcome = !result.passed ? "failure" : result.verdict === "pass" ? null : "skipped";
  const report = [textOf(result), ...result.warnings.map((warning) => `Warning: ${warning}`)].join("\n\n");
  return testSuite(result.bot, result.baseline, outcome, headlineOf(result), report, seconds);
}

function testSuite(
  bot: string,
  baseline: string,
  outcome: "failure" | "error" | "skipped" | null,
  message: string,
  report: string,
  seconds: number,
): string {
  const time = `time="${seconds.toFixed(3)}"`;
  const counts = `tests="1" failures="${+(outcome === "failure")}" errors="${+(outcome === "error")}"`;
  const body = escapeXml(report);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${counts} ${time}>`,
    `  <testsuite name="razz compare" ${counts} skipped="${+(outcome === "skipped")}" ${time}>`,
    `    <testcase classname="razz.compare" name="${escapeXml(`${bot} against ${baseline}`)}" ${time}>`,
    outcome === null
      ? `      <system-out>${body}</system-out>`
      : `      <${outcome} message="${escapeXml(message)}">${body}</${outcome}>`,
    "    </testcase>",
    "  </testsuite>",
    "</testsuites>",
  ].join("\n");
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML has no way to write U+FFFE or U+FFFF. */
function escapeXml(text: string): string {
  return printableLines(text).replace(/[&<>"\ufffe\uffff]/g, (character) => ENTITIES[character] ?? "\ufffd");
}

const PARTINGS_SHOWN = 10;
const HANDS_SHOWN = 3;

const VERBS = { bringIn: "brings in", check: "checks", call: "calls", bet: "bets", raise: "raises", fold: "folds" };

/** The verdict, in a sentence. */
function headlineOf(result: Comparison): string {
  const { bot, baseline, margin, verdict, ci95 } = result;
  const isBetter = result.expect === "better";
  const isLoss = ci95 !== null && ci95[1] < 0;
  if (verdict === "fail") {
    if (isLoss) return `FAIL: ${bot} is worse than ${baseline}.`;
    return `FAIL: ${bot} is not shown to be better than ${baseline}, and any gain is under ${margin} bb100.`;
  }
  if (verdict === "pass") {
    if (ci95![0] > 0) return `PASS: ${bot} is better than ${baseline}.`;
    if (isLoss) return `PASS: ${bot} is worse than ${baseline}, but by less than the margin of ${margin} bb100.`;
    return `PASS: ${bot} is not worse than ${baseline} by more than ${margin} bb100.`;
  }
  const cause = { maxHands: "--max-hands ran out", maxTime: "--max-time ran out" }[result.stoppedBy as string];
  const known = `whether ${bot} is ${isBetter ? "better" : "worse"} than ${baseline}`;
  const counts = cause && result.onUndecided ? ` That counts as a ${result.onUndecided}.` : "";
  return `UNDECIDED: ${cause ?? "it was stopped"} before it was known ${known}.${counts}`;
}

/** The figures behind the verdict, a sentence each. */
function figuresOf(result: Comparison): string[] {
  const { hands, tables, handsNeeded, commit } = result;
  const where = tables === 1 ? "" : ` at each of ${formatCount(tables)} tables`;
  const played = `${counted(hands, "hand")} for each version${where}, seed ${result.seed}`;
  const won = `${formatSigned(result.bb100)} against ${formatSigned(result.baselineBb100)}`;
  const needed =
    handsNeeded === null
      ? "How many hands a verdict would take cannot be told from these."
      : `At this rate, a verdict would take about ${formatRoughly(handsNeeded)} hands in all.`;
  return [
    ...(hands === 0
      ? []
      : [`Difference: ${formatSigned(result.difference)} bb100 (${formatInterval(result.ci95)}), from ${won}.`]),
    `${played}${commit === null ? "" : `, baseline ${commit.slice(0, 12)}`}.`,
    ...(result.verdict === "undecided" ? [needed] : []),
  ];
}

/** How often the versions part, and on which streets. */
function partingsLead({ partings, hands, freshCards }: Comparison): string {
  if (freshCards) return "The two had different cards, so their hands cannot be set side by side.";
  if (partings.length === 0) return hands === 0 ? "No round was finished." : "The two played every hand alike.";
  const shareOf = (some: typeof partings): string => formatShare(some.reduce((sum, { share }) => sum + share, 0));
  const streets = STREET_NAMES.flatMap((name, index) => {
    const here = partings.filter(({ street }) => street === index + 3);
    return here.length === 0 ? [] : [`${name} street ${shareOf(here)}`];
  });
  return `They part ways in ${shareOf(partings)} of hands (${streets.join(", ")}):`;
}

function formatShare(share: number): string {
  return share < 0.001 ? `${Number((100 * share).toPrecision(2))}%` : formatPercent(share);
}

/** The partings that weigh most either way, the costliest first, and the rest as one row. */
function partingsTable({ partings }: Comparison): Table {
  const weighty = new Set(partings.toSorted((a, b) => Math.abs(b.bb100) - Math.abs(a.bb100)).slice(0, PARTINGS_SHOWN));
  const figures = (some: typeof partings): string[] => {
    const total = (key: "hands" | "share" | "bb100"): number => some.reduce((sum, each) => sum + each[key], 0);
    return [formatCount(total("hands")), formatShare(total("share")), formatSigned(total("bb100"))];
  };
  const rows = partings
    .filter((each) => weighty.has(each))
    .map((each) => [STREET_NAMES[each.street - 3]!, deedOf(each), VERBS[each.baselineAction], ...figures([each])]);
  const rest = partings.filter((each) => !weighty.has(each));
  if (rest.length > 0) rows.push(["any", counted(rest.length, "other way"), "", ...figures(rest)]);
  return plainTable(["street", "now", "with the baseline"], ["hands", "share", "bb100"], rows);
}

function deedOf({ actor, action }: Fork): string {
  return `${actor === "bot" ? "" : "an opponent "}${VERBS[action]}`;
}

function describeCostlyHand(hand: CostlyHand): string {
  const chips = `${formatSigned(hand.chips, 0)} chips against ${formatSigned(hand.baselineChips, 0)}`;
  const deed = `${STREET_NAMES[hand.street - 3]!}: ${deedOf(hand)}, baseline ${VERBS[hand.baselineAction]}`;
  return `Table ${hand.table}, hand ${formatCount(hand.hand)}: ${chips} (${deed})`;
}

/** The command that shows a hand, with the baseline in the bot's seat if one is given. */
export function replayCommand(
  config: string,
  seed: string,
  at: HandAddress,
  bot: string,
  baseline: string | null,
): string {
  const swap = baseline === null ? "" : ` --baseline ${shellWord(baseline)}`;
  return `razz replay ${shellWord(config)} --seed ${shellWord(seed)} ${addressFlags(at)} --bot ${shellWord(bot)}${swap}`;
}

/** The commands that show a hand as the bot played it, and as the baseline did. A config object has none. */
export function replayCommands({ config, seed, bot, baseline, commit }: Comparison, hand: CostlyHand): string[] {
  if (config === null) return [];
  return [null, commit === null ? baseline : `git:${commit}`].map((side) =>
    replayCommand(config, seed, hand, bot, side),
  );
}
