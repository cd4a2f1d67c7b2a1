import { InputError } from "../../base/errors.js";
import { listOf } from "../../base/spelling.js";
import { STREET_NAMES } from "../../game/rules.js";
import { addressFlags, type HandAddress } from "../../match/kind.js";
import { formatMargin } from "../../output/leaderboard.js";
import { drawMarkdown, drawText, escapeMarkdown, plainTable, type Table, tableOf } from "../../output/table.js";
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
import { withFaults } from "../../output/verdict.js";
import type {
  Comparison,
  Comparisons,
  CostlyHand,
  Fork,
  OpponentDifference,
  Timing,
  Trend,
  TrendRow,
} from "./result.js";

const COSTLIEST = "The costliest hands, to replay as they are played now and with the baseline:";

export const NOTHING_EARLIER = "There is no earlier version of the bot to compare with.";

/** A piece of a report, which is drawn as text or as Markdown. */
type Block =
  | { readonly headline: string; readonly figures: readonly string[] }
  | { readonly text: string }
  | { readonly table: Table }
  /** Commands, with what they are for. */
  | { readonly caption: string; readonly commands: readonly string[] };

/** A comparison's report: as `razz compare` prints it, as Markdown, or as JUnit XML, which also says how many `seconds` it took. */
export function formatComparison(
  result: Comparison | Comparisons,
  format: "text" | "markdown" | "junit" = "text",
  seconds = 0,
): string {
  const all = "comparisons" in result ? result.comparisons : [result];
  const prefixOf = (each: Comparison, index: number): string =>
    "comparisons" in result ? `${configName(each, index)}: ` : "";
  const blocks = [
    ...("comparisons" in result ? [{ headline: headlineOfAll(result), figures: [] }] : []),
    ...all.flatMap((each, index) => blocksOf(each, prefixOf(each, index), format !== "text")),
  ];
  if (format === "text") return textOf(blocks);
  if (format === "markdown") return markdownOf(blocks);
  if (format !== "junit")
    throw new InputError(`a comparison's format is text, markdown or junit, not ${JSON.stringify(format)}`);
  // A case fails exactly when the command does. No verdict that counts as a pass is a skip.
  const cases = all.map((each, index): TestCase => ({
    name: `${prefixOf(each, index)}${each.bot} against ${each.baseline}`,
    outcome: !each.passed ? "failure" : each.verdict === "pass" ? null : "skipped",
    message: headlineOf(each),
    report: textOf(blocksOf(each, "", true)),
  }));
  return junitOf(cases, seconds);
}

/** The report of a comparison that ended in an error, so that a CI page never shows an older verdict. */
export function formatNoComparison(
  bot: string,
  baseline: string,
  report: string,
  format: "markdown" | "junit",
  seconds: number,
): string {
  const message = `ERROR: ${bot} could not be compared with ${baseline}.`;
  if (format === "junit")
    return junitOf([{ name: `${bot} against ${baseline}`, outcome: "error", message, report }], seconds);
  return `### ${escapeMarkdown(message)}\n\n${codeBlock(report.split("\n"))}`;
}

export function formatNothingEarlier(bot: string, format: "markdown" | "junit"): string {
  if (format === "markdown") return `### ${NOTHING_EARLIER}`;
  return junitOf([{ name: `${bot} against ci`, outcome: "skipped", message: NOTHING_EARLIER, report: "" }], 0);
}

const REPORT_STARTS = [
  /^<\?xml .*\n<testsuites tests="\d+" .*\n {2}<testsuite name="razz compare" /,
  /^### (PASS|FAIL|UNDECIDED): .*\n\n(### .*\n\n)?(- .*\n)*- .* for each version/,
  /^### ERROR: .* could not be compared with .*\n\n {4}/,
];

/** Whether text is a comparison's report, in Markdown or JUnit XML. */
export function isComparisonReport(text: string): boolean {
  return text === `### ${NOTHING_EARLIER}\n` || REPORT_STARTS.some((start) => start.test(text));
}

/** On a terminal, warnings go to standard error instead. */
function blocksOf(result: Comparison, prefix: string, withWarnings: boolean): Block[] {
  const { opponents, partings, costliest, trend } = result;
  const hands = costliest.slice(0, HANDS_SHOWN);
  return [
    { headline: `${prefix}${headlineOf(result)}`, figures: figuresOf(result) },
    ...(withWarnings ? result.warnings.map((warning) => ({ text: `Warning: ${warning}` })) : []),
    ...(opponents.length > 1 && result.hands > 0 ? opponentBlocks(opponents) : []),
    ...(trend ? trendBlocks(trend) : []),
    { text: partingsLead(result) },
    ...(partings.length > 0 ? [{ table: partingsTable(result) }] : []),
    ...(hands.length > 0 ? [{ text: COSTLIEST }] : []),
    ...hands.map((hand) => ({ caption: describeCostlyHand(hand), commands: replayCommands(result, hand) })),
  ];
}

function textOf(blocks: readonly Block[]): string {
  const draw = (block: Block): string => {
    if ("headline" in block) return [block.headline, ...block.figures].map(paragraph).join("\n");
    if ("caption" in block)
      return [block.caption, ...block.commands.map((line) => `  ${line}`)].map(printable).join("\n");
    return "table" in block ? drawText(block.table) : paragraph(block.text);
  };
  return blocks.map((block, at) => `${at === 0 ? "" : "caption" in block ? "\n" : "\n\n"}${draw(block)}`).join("");
}

function markdownOf(blocks: readonly Block[]): string {
  const draw = (block: Block): string[] => {
    if ("headline" in block)
      return [
        `### ${escapeMarkdown(block.headline)}`,
        block.figures.map((line) => `- ${escapeMarkdown(line)}`).join("\n"),
      ];
    if ("caption" in block) return [escapeMarkdown(block.caption), codeBlock(block.commands)];
    return ["table" in block ? drawMarkdown(block.table) : escapeMarkdown(block.text)];
  };
  return blocks
    .flatMap(draw)
    .filter((part) => part !== "")
    .join("\n\n");
}

/** Indented, since no text can end such a block early. */
function codeBlock(lines: readonly string[]): string {
  return lines.map((line) => `    ${printable(line)}`).join("\n");
}

interface TestCase {
  readonly name: string;
  readonly outcome: "failure" | "error" | "skipped" | null;
  readonly message: string;
  readonly report: string;
}

function junitOf(cases: readonly TestCase[], seconds: number): string {
  const time = (share: number): string => `time="${(seconds / share).toFixed(3)}"`;
  const count = (kind: TestCase["outcome"]): number => cases.filter(({ outcome }) => outcome === kind).length;
  const counts = `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${counts} ${time(1)}>`,
    `  <testsuite name="razz compare" ${counts} skipped="${count("skipped")}" ${time(1)}>`,
    ...cases.flatMap(({ name, outcome, message, report }) => [
      `    <testcase classname="razz.compare" name="${escapeXml(name)}" ${time(cases.length)}>`,
      outcome === null
        ? `      <system-out>${escapeXml(report)}</system-out>`
        : `      <${outcome} message="${escapeXml(message)}">${escapeXml(report)}</${outcome}>`,
      "    </testcase>",
    ]),
    "  </testsuite>",
    "</testsuites>",
  ].join("\n");
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML has no way to write U+FFFE or U+FFFF. */
function escapeXml(text: string): string {
  return printableLines(text).replace(/[&<>"\ufffe\uffff]/g, (character) => ENTITIES[character] ?? "\ufffd");
}

const OPPONENTS_SHOWN = 20;
const PARTINGS_SHOWN = 10;
const HANDS_SHOWN = 3;

const VERBS = { bringIn: "brings in", check: "checks", call: "calls", bet: "bets", raise: "raises", fold: "folds" };

function configName({ config }: Comparison, index: number): string {
  return config ?? `config ${index + 1}`;
}

function headlineOfAll({ verdict, comparisons }: Comparisons): string {
  const names = comparisons.flatMap((each, index) => (each.verdict === verdict ? configName(each, index) : []));
  const outcome = { pass: "passed", fail: "failed", undecided: "got no verdict" }[verdict];
  return `${verdict.toUpperCase()}: ${listOf(names, "and")} ${outcome}.`;
}

function headlineOf(result: Comparison): string {
  const { baselineFaults: faults, hands, tables } = result;
  return withFaults(verdictSentence(result), [{ name: "the baseline", faults, hands: hands * tables }]);
}

/** The opponents against whom the bot is significantly worse, in words, or `null`. */
function lossesOf({ opponents }: Comparison): string | null {
  const names = opponents.flatMap(({ name, ci95 }) => (ci95 !== null && ci95[1] < 0 ? name : []));
  if (names.length === 0) return null;
  return names.length > 5
    ? `the opponents of ${names.length} tables`
    : names.join(names.some((name) => name.includes(",")) ? "; and against " : " and ");
}

function verdictSentence(result: Comparison): string {
  const { bot, baseline, margin, verdict, ci95, time } = result;
  const isBetter = result.expect === "better";
  const isLoss = ci95 !== null && ci95[1] < 0;
  const losses = lossesOf(result);
  if (verdict === "fail") {
    if (time?.isTooSlow) return `FAIL: ${bot} is more than ${time.maxSlowdown} times as slow as ${baseline}.`;
    if (isLoss) return `FAIL: ${bot} is worse than ${baseline}.`;
    if (result.each && losses !== null) return `FAIL: ${bot} is worse than ${baseline} against ${losses}.`;
    return `FAIL: ${bot} is not shown to be better than ${baseline}, and any gain is under ${margin} bb100.`;
  }
  if (verdict === "pass") {
    if (ci95![0] > 0) return `PASS: ${bot} is better than ${baseline}${losses === null ? "" : " on average"}.`;
    if (isLoss) return `PASS: ${bot} is worse than ${baseline}, but by less than the margin of ${margin} bb100.`;
    return `PASS: ${bot} is not worse than ${baseline} by more than ${margin} bb100${losses === null ? "" : " on average"}.`;
  }
  const cause = { maxHands: "--max-hands ran out", maxTime: "--max-time ran out" }[result.stoppedBy as string];
  const known = `whether ${bot} is ${isBetter ? "better" : "worse"} than ${baseline}${result.each ? ", against each opponent too" : ""}`;
  const counts = cause && result.onUndecided ? ` That counts as a ${result.onUndecided}.` : "";
  return `UNDECIDED: ${cause ?? "it was stopped"} before it was known ${known}.${counts}`;
}

/** The figures behind the verdict, a sentence each. */
function figuresOf(result: Comparison): string[] {
  const { hands, tables, handsNeeded, commit, time, baselineFaults } = result;
  const losses = tables > 1 ? lossesOf(result) : null;
  const where = tables === 1 ? "" : ` at each of ${formatCount(tables)} tables`;
  const played = `${counted(hands, "hand")} for each version${where}, seed ${result.seed}`;
  const won = `${formatSigned(result.bb100)} against ${formatSigned(result.baselineBb100)}`;
  const needed =
    handsNeeded === null
      ? "How many hands a verdict would take cannot be told from these."
      : `At this rate, a verdict would take about ${formatRoughly(handsNeeded)} hands in all.`;
  return [
    ...(losses === null ? [] : [`It is significantly worse against ${losses}.`]),
    ...(hands === 0
      ? []
      : [`Difference: ${formatSigned(result.difference)} bb100 (${formatInterval(result.ci95)}), from ${won}.`]),
    `${played}${commit === null ? "" : `, baseline ${commit.slice(0, 12)}`}.`,
    ...(result.verdict === "undecided" ? [needed] : []),
    ...(time ? [describeTiming(time)] : []),
    ...(baselineFaults > 0
      ? [`The baseline had ${counted(baselineFaults, "fault")}, and ${result.bot} answered in its place.`]
      : []),
  ];
}

function describeTiming({ ms, baselineMs, maxSlowdown }: Timing): string {
  const times = `In a sample, a decision took ${formatTime(ms)} against ${formatTime(baselineMs)}.`;
  return maxSlowdown === null ? `${times} That is too rough to show a slowdown: --max-slowdown tests for one.` : times;
}

function formatTime(ms: number): string {
  const [unit, size] = ms < 0.001 ? ["ns", 1e-6] : ms < 1 ? ["µs", 1e-3] : ms < 1000 ? ["ms", 1] : ["s", 1000];
  return `${Number((ms / size).toPrecision(2))} ${unit}`;
}

/** The worst first. */
function opponentBlocks(opponents: readonly OpponentDifference[]): Block[] {
  const table = tableOf<OpponentDifference>(
    [
      { title: "against", text: true, of: ({ name }) => name },
      { title: "difference", of: ({ difference }) => formatSigned(difference) },
      { title: "95%", of: ({ ci95 }) => formatMargin(ci95) },
      {
        title: "",
        text: true,
        of: ({ ci95 }) => (ci95 && ci95[1] < 0 ? "worse" : ci95 && ci95[0] > 0 ? "better" : ""),
      },
    ],
    opponents.toSorted((a, b) => a.difference - b.difference).slice(0, OPPONENTS_SHOWN),
  );
  const more = opponents.length - OPPONENTS_SHOWN;
  return [{ table }, ...(more > 0 ? [{ text: `And ${counted(more, "more table")}, which --json lists.` }] : [])];
}

function trendBlocks({ hands, rows, complete }: Trend): Block[] {
  const nameOf = ({ commit }: TrendRow): string => commit?.slice(0, 7) ?? "now";
  const signed = (figure: number | null): string => (figure === null ? "" : formatSigned(figure));
  const table = tableOf<TrendRow>(
    [
      { title: "commit", text: true, of: nameOf },
      { title: "", text: true, of: ({ subject }) => subject },
      { title: "bb100", of: ({ bb100 }) => signed(bb100) },
      { title: "95%", of: ({ ci95 }) => formatMargin(ci95) },
      { title: "step", of: ({ step }) => signed(step) },
      { title: "95%", of: ({ stepCi95 }) => formatMargin(stepCi95) },
      { title: "", text: true, of: ({ fell, problem }) => (fell ? "fell" : problem === null ? "" : "cannot play") },
    ],
    rows,
  );
  return [
    { text: `The bot at each commit that changed it, over ${counted(hands, "hand")} at each table:` },
    { table },
    ...rows.flatMap((row) => (row.problem === null ? [] : { text: `${nameOf(row)}: ${row.problem.split("\n")[0]}` })),
    ...rows.flatMap((row) =>
      row.faults === 0
        ? []
        : { text: `${nameOf(row)}: today's bot answered for it at ${counted(row.faults, "fault")}.` },
    ),
    ...(complete ? [] : [{ text: "The trend was stopped before its last commit." }]),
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
