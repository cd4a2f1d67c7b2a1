// A comparison's report. It is described once, in sections, and drawn as text, Markdown or JUnit XML.
import { parseChoice } from "../../base/quantities.js";
import { listOf } from "../../base/spelling.js";
import { STREET_NAMES } from "../../game/rules.js";
import { addressFlags, type HandAddress } from "../../match/kind.js";
import { formatMargin } from "../../output/leaderboard.js";
import { drawMarkdown, drawText, escapeMarkdown, markedTable, plainTable, type Table } from "../../output/table.js";
import {
  counted,
  formatCount,
  formatInterval,
  formatPercent,
  formatRoughly,
  formatSigned,
  formatTime,
  paragraph,
  printable,
  printableLines,
  shellWord,
} from "../../output/text.js";
import { withFaults } from "../../output/verdict.js";
import type { Comparison, Comparisons, Fork, Parting, Timing, Trend } from "./result.js";

const NOTHING_EARLIER = "There is no earlier version of the bot to compare with.";
const SHOWN = { opponents: 20, partings: 10, hands: 3 };
const VERBS = { bringIn: "brings in", check: "checks", call: "calls", bet: "bets", raise: "raises", fold: "folds" };

/** A paragraph, a table, or lines that are to be shown as they are. */
type Block = string | Table | { readonly caption?: string; readonly lines: readonly string[] };

interface Section {
  readonly headline: string;
  readonly figures?: readonly string[];
  readonly blocks?: readonly Block[];
}

/** A section that is a test case in JUnit XML. */
interface Case extends Section {
  readonly name: string;
  readonly outcome: "failure" | "error" | "skipped" | null;
}

/** A comparison's report: as `razz compare` prints it, as Markdown, or as JUnit XML, which also says how many `seconds` it took. */
export function formatComparison(
  result: Comparison | Comparisons,
  format: "text" | "markdown" | "junit" = "text",
  seconds = 0,
): string {
  parseChoice(format, "a comparison's format", "text", "markdown", "junit");
  if (!("comparisons" in result)) return draw([caseOf(result, "", format)], format, seconds);
  const { verdict, comparisons } = result;
  if (comparisons.length === 0)
    return draw([{ name: "the bot against ci", outcome: "skipped", headline: NOTHING_EARLIER }], format, seconds);
  const names = comparisons.map(({ config }, index) => config ?? `config ${index + 1}`);
  const cases = comparisons.map((each, index) => caseOf(each, `${names[index]}: `, format));
  const worst = names.filter((_, index) => comparisons[index]!.verdict === verdict);
  const outcome = { pass: "passed", fail: "failed", undecided: "got no verdict" }[verdict];
  return draw(cases, format, seconds, [{ headline: `${verdict.toUpperCase()}: ${listOf(worst, "and")} ${outcome}.` }]);
}

/** The report of a comparison that ended in an error, so that a CI page never shows an older verdict. */
export function formatNoComparison(
  bot: string,
  baseline: string,
  error: string,
  format: string,
  seconds: number,
): string {
  const [headline, blocks] = [`ERROR: ${bot} could not be compared with ${baseline}.`, [{ lines: error.split("\n") }]];
  return draw([{ name: `${bot} against ${baseline}`, outcome: "error", headline, blocks }], format, seconds);
}

const REPORT_STARTS = [
  /^<\?xml .*\n<testsuites tests="\d+" .*\n {2}<testsuite name="razz compare" /,
  /^### (PASS|FAIL|UNDECIDED): .*\n\n(### .*\n\n)?(- .*\n)*- .* for each version/,
  /^### ERROR: .* could not be compared with .*\n\n {4}/,
];

/** Whether text is a comparison's report, in Markdown or JUnit XML. */
export function isComparisonReport(report: string): boolean {
  return report === `### ${NOTHING_EARLIER}\n` || REPORT_STARTS.some((start) => start.test(report));
}

function draw(cases: readonly Case[], format: string, seconds: number, lead: readonly Section[] = []): string {
  if (format === "junit") return junitOf(cases, seconds);
  return [...lead, ...cases].map(format === "text" ? textOf : markdownOf).join("\n\n");
}

function textOf({ headline, figures = [], blocks = [] }: Section): string {
  const parts = blocks.map((block) => {
    if (typeof block === "string") return `\n${paragraph(block)}`;
    if ("rows" in block) return `\n${drawText(block)}`;
    return [block.caption ?? "", ...block.lines.map((line) => `  ${line}`)].map(printable).join("\n");
  });
  return [...[headline, ...figures].map(paragraph), ...parts].join("\n");
}

function markdownOf({ headline, figures = [], blocks = [] }: Section): string {
  const parts = blocks.flatMap((block) => {
    if (typeof block === "string") return escapeMarkdown(block);
    if ("rows" in block) return drawMarkdown(block);
    // Indented, since no text can end such a block early.
    return [escapeMarkdown(block.caption ?? ""), block.lines.map((line) => `    ${printable(line)}`).join("\n")];
  });
  const list = figures.map((line) => `- ${escapeMarkdown(line)}`).join("\n");
  return [`### ${escapeMarkdown(headline)}`, list, ...parts].filter((part) => part !== "").join("\n\n");
}

function junitOf(cases: readonly Case[], seconds: number): string {
  const time = (share: number): string => `time="${(seconds / share).toFixed(3)}"`;
  const count = (kind: Case["outcome"]): number => cases.filter(({ outcome }) => outcome === kind).length;
  const counts = `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${counts} ${time(1)}>`,
    `  <testsuite name="razz compare" ${counts} skipped="${count("skipped")}" ${time(1)}>`,
    ...cases.flatMap(({ name, outcome, ...section }) => [
      `    <testcase classname="razz.compare" name="${escapeXml(name)}" ${time(cases.length)}>`,
      outcome === null
        ? `      <system-out>${escapeXml(textOf(section))}</system-out>`
        : `      <${outcome} message="${escapeXml(section.headline)}">${escapeXml(textOf(section))}</${outcome}>`,
      "    </testcase>",
    ]),
    "  </testsuite>",
    "</testsuites>",
  ].join("\n");
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML has no way to write U+FFFE or U+FFFF. */
function escapeXml(words: string): string {
  return printableLines(words).replace(/[&<>"\ufffe\uffff]/g, (character) => ENTITIES[character] ?? "\ufffd");
}

function caseOf(result: Comparison, prefix: string, format: string): Case {
  const { baselineFaults: faults, hands, tables, trend } = result;
  const losses = lossesOf(result);
  const baseline = { name: "the baseline", faults, hands: hands * tables };
  return {
    name: `${prefix}${result.bot} against ${result.baseline}`,
    // A case fails exactly when the command does. No verdict that counts as a pass is a skip.
    outcome: !result.passed ? "failure" : result.verdict === "pass" ? null : "skipped",
    headline: prefix + withFaults(verdictSentence(result, losses), [baseline]),
    figures: figuresOf(result, losses).filter((line) => typeof line === "string"),
    blocks: [
      // On a terminal, warnings go to standard error instead.
      ...(format === "text" ? [] : result.warnings.map((warning) => `Warning: ${warning}`)),
      ...(tables > 1 && hands > 0 ? opponentBlocks(result) : []),
      ...(trend ? trendBlocks(trend) : []),
      ...partingBlocks(result),
    ],
  };
}

/** The opponents against whom the bot is significantly worse, in words, or "". */
function lossesOf({ opponents }: Comparison): string {
  const names = opponents.flatMap(({ name, ci95 }) => (ci95 !== null && ci95[1] < 0 ? name : []));
  if (names.length > 5) return `the opponents of ${names.length} tables`;
  return names.join(names.some((name) => name.includes(",")) ? "; and against " : " and ");
}

function verdictSentence(result: Comparison, losses: string): string {
  const { bot, baseline, margin, verdict, ci95, time, each, expect, onUndecided } = result;
  const isLoss = ci95 !== null && ci95[1] < 0;
  if (verdict === "fail") {
    if (time?.isTooSlow) return `FAIL: ${bot} is more than ${time.maxSlowdown} times as slow as ${baseline}.`;
    if (isLoss) return `FAIL: ${bot} is worse than ${baseline}.`;
    if (each && losses) return `FAIL: ${bot} is worse than ${baseline} against ${losses}.`;
    return `FAIL: ${bot} is not shown to be better than ${baseline}, and any gain is under ${margin} bb100.`;
  }
  if (verdict === "pass") {
    if (ci95![0] > 0) return `PASS: ${bot} is better than ${baseline}${losses && " on average"}.`;
    if (isLoss) return `PASS: ${bot} is worse than ${baseline}, but by less than the margin of ${margin} bb100.`;
    return `PASS: ${bot} is not worse than ${baseline} by more than ${margin} bb100${losses && " on average"}.`;
  }
  const cause = { maxHands: "--max-hands ran out", maxTime: "--max-time ran out" }[result.stoppedBy as string];
  const known = `whether ${bot} is ${expect === "better" ? "better" : "worse"} than ${baseline}${each ? ", against each opponent too" : ""}`;
  const counts = cause && onUndecided ? ` That counts as a ${onUndecided}.` : "";
  return `UNDECIDED: ${cause ?? "it was stopped"} before it was known ${known}.${counts}`;
}

/** The figures behind the verdict: a sentence for each that there is. */
function figuresOf(result: Comparison, losses: string): (string | false)[] {
  const { hands, tables, handsNeeded, commit, time, baselineFaults } = result;
  const [difference, own, other] = [result.difference, result.bb100, result.baselineBb100].map((each) =>
    formatSigned(each),
  );
  const where = tables === 1 ? "" : ` at each of ${formatCount(tables)} tables`;
  const needed =
    handsNeeded === null
      ? "How many hands a verdict would take cannot be told from these."
      : `At this rate, a verdict would take about ${formatRoughly(handsNeeded)} hands in all.`;
  return [
    tables > 1 && losses !== "" && `It is significantly worse against ${losses}.`,
    hands > 0 && `Difference: ${difference} bb100 (${formatInterval(result.ci95)}), from ${own} against ${other}.`,
    `${counted(hands, "hand")} for each version${where}, seed ${result.seed}${commit === null ? "" : `, baseline ${commit.slice(0, 12)}`}.`,
    result.verdict === "undecided" && needed,
    time !== null && describeTiming(time),
    baselineFaults > 0 &&
      `The baseline had ${counted(baselineFaults, "fault")}, and ${result.bot} answered in its place.`,
  ];
}

function describeTiming({ ms, baselineMs, maxSlowdown }: Timing): string {
  const times = `In a sample, a decision took ${formatTime(ms)} against ${formatTime(baselineMs)}.`;
  return maxSlowdown === null ? `${times} That is too rough to show a slowdown: --max-slowdown tests for one.` : times;
}

/** The worst first. */
function opponentBlocks({ opponents }: Comparison): Block[] {
  const rows = opponents
    .toSorted((a, b) => a.difference - b.difference)
    .map(({ name, difference, ci95 }) => {
      const mark = ci95 && ci95[1] < 0 ? "worse" : ci95 && ci95[0] > 0 ? "better" : "";
      return [name, formatSigned(difference), formatMargin(ci95), mark];
    });
  const table = markedTable(["against"], ["difference", "95%"], rows.splice(0, SHOWN.opponents));
  return rows.length > 0 ? [table, `And ${counted(rows.length, "more table")}, which --json lists.`] : [table];
}

function trendBlocks({ hands, rows, complete }: Trend): Block[] {
  const notes: string[] = [];
  const cells = rows.map(({ commit, subject, bb100, ci95, step, stepCi95, fell, faults, problem }) => {
    const name = commit?.slice(0, 7) ?? "now";
    if (problem !== null) notes.push(`${name}: ${problem.split("\n")[0]}`);
    if (faults > 0) notes.push(`${name}: today's bot answered for it at ${counted(faults, "fault")}.`);
    const [score = "", change = ""] = [bb100, step].map((figure) => (figure === null ? "" : formatSigned(figure)));
    const mark = fell ? "fell" : problem === null ? "" : "cannot play";
    return [name, subject, score, formatMargin(ci95), change, formatMargin(stepCi95), mark];
  });
  if (!complete) notes.push("The trend was stopped before its last commit.");
  const lead = `The bot at each commit that changed it, over ${counted(hands, "hand")} at each table:`;
  return [lead, markedTable(["commit", ""], ["bb100", "95%", "step", "95%"], cells), ...notes];
}

/** How often the versions part, the partings that weigh most either way, with the rest as one row, and the costliest hands. */
function partingBlocks(result: Comparison): Block[] {
  const { partings, costliest } = result;
  if (result.freshCards) return ["The two had different cards, so their hands cannot be set side by side."];
  if (partings.length === 0)
    return [result.hands === 0 ? "No round was finished." : "The two played every hand alike."];
  const totalsOf = (some: readonly Parting[]): string[] => {
    const total = (key: "hands" | "share" | "bb100"): number => some.reduce((sum, each) => sum + each[key], 0);
    return [formatCount(total("hands")), formatShare(total("share")), formatSigned(total("bb100"))];
  };
  const streets = STREET_NAMES.flatMap((name, index) => {
    const here = partings.filter(({ street }) => street === index + 3);
    return here.length === 0 ? [] : `${name} street ${totalsOf(here)[1]}`;
  });
  const rest = partings.toSorted((a, b) => Math.abs(b.bb100) - Math.abs(a.bb100)).slice(SHOWN.partings);
  const rows = partings.flatMap((each) => (rest.includes(each) ? [] : [[...wordsOf(each), ...totalsOf([each])]]));
  if (rest.length > 0) rows.push(["any", counted(rest.length, "other way"), "", ...totalsOf(rest)]);
  const hands = costliest.slice(0, SHOWN.hands).map((hand) => {
    const [street, now, then] = wordsOf(hand);
    const chips = `${formatSigned(hand.chips, 0)} chips against ${formatSigned(hand.baselineChips, 0)}`;
    const caption = `Table ${hand.table}, hand ${formatCount(hand.hand)}: ${chips} (${street}: ${now}, baseline ${then})`;
    return { caption, lines: replayCommands(result, hand) };
  });
  return [
    `They part ways in ${totalsOf(partings)[1]} of hands (${streets.join(", ")}):`,
    plainTable(["street", "now", "with the baseline"], ["hands", "share", "bb100"], rows),
    ...(hands.length > 0 ? ["The costliest hands, to replay as they are played now and with the baseline:"] : []),
    ...hands,
  ];
}

function formatShare(share: number): string {
  return share < 0.001 ? `${Number((100 * share).toPrecision(2))}%` : formatPercent(share);
}

/** The street, what is done now, and what with the baseline. */
function wordsOf({ street, actor, action, baselineAction }: Fork): string[] {
  return [STREET_NAMES[street - 3]!, `${actor === "bot" ? "" : "an opponent "}${VERBS[action]}`, VERBS[baselineAction]];
}

/** The commands that show a hand as the bot played it, and as the baseline did. A config object has none. */
export function replayCommands(
  { config, seed, bot, baseline, commit }: Pick<Comparison, "config" | "seed" | "bot" | "baseline" | "commit">,
  at: HandAddress,
): string[] {
  if (config === null) return [];
  const own = `razz replay ${shellWord(config)} --seed ${shellWord(seed)} ${addressFlags(at)} --bot ${shellWord(bot)}`;
  return [own, `${own} --baseline ${shellWord(commit === null ? baseline : `git:${commit}`)}`];
}
