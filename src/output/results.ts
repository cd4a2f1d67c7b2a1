import { SHORT_STREET_NAMES } from "../game/rules.js";
import { addressFlags, addressOf, kindOf } from "../match/kind.js";
import { isFreezeout } from "../match/terms.js";
import type { RunResult } from "../play/play-run.js";
import { describeFault } from "../pool/errors.js";
import type { Job } from "../pool/job.js";
import type { FaultReport } from "../pool/task.js";
import { handsPlayed } from "../standings/run-state.js";
import type { Row, Summary } from "../standings/summary.js";
import { lateGainOf } from "../stats/style.js";
import { note, noteWarnings, print, printJson } from "./command.js";
import { formatMargin, leaderboardOf, leaderboardTitle, scoredRows } from "./leaderboard.js";
import { formatMatrix, headsUpRemarks } from "./matrix.js";
import { type Column, drawText, type Table, tableOf } from "./table.js";
import {
  counted,
  formatCount,
  formatPercent,
  formatRoughly,
  formatSeconds,
  formatSigned,
  paragraph,
  printable,
  printableLines,
  shellWord,
  wrap,
} from "./text.js";
import { savingOf, verdictOf, whyUnranked } from "./verdict.js";

/** What was played, in two sentences. */
export function headingOf(
  { name, terms, length, tables, entries }: Job,
  { freshCards = [] }: Summary,
  seed: string | null,
): string[] {
  const { seats, duplicate, estimator } = terms;
  const kind = kindOf(terms);
  const deal = kind.lengthOfDeal(terms);
  const amount = counted(Math.ceil(length / deal) * deal, kind.noun);
  const where = tables.length === 1 ? "" : ` at each of ${formatCount(tables.length)} tables`;
  const fresh = tables.filter((table) => table.some((entry) => freshCards.includes(entries[entry]!.name))).length;
  const dealing =
    !duplicate || fresh === tables.length
      ? "Independent deals"
      : `Duplicate dealing${fresh === 0 ? "" : `, but independent deals at ${counted(fresh, "table")}`}`;
  const life = isFreezeout(terms) ? `one ${kind.noun}` : counted(terms.dealsPerMatch, "deal");
  return [
    `${name}: ${entries.length} bots, ${seats} seats, ${amount}${where}${seed === null ? "" : `, seed ${seed}`}`,
    `${dealing}; a player lives for ${life}${isFreezeout(terms) ? "" : `; ${estimator} estimator`}.`,
  ];
}

/** A run's results, for a terminal. The leaderboard comes last, where it is still on the screen. */
function formatResults(job: Job, summary: Summary, hasDetails: boolean): string {
  const rows = scoredRows(summary);
  const sections = [headingOf(job, summary, job.terms.seed).map(paragraph).join("\n")];
  const { headsUp } = summary;
  const leaderboard = leaderboardOf(summary);
  if (rows.length > 0) {
    if (hasDetails) sections.push(...formatDetails(job, rows));
    if (headsUp && !summary.gauntlet)
      sections.push([formatMatrix(job, summary), ...headsUpRemarks(summary).map(paragraph)].join("\n"));
    const title = `${leaderboardTitle(summary)}${summary.complete ? "" : " (the run is not complete)"}`;
    sections.push(`${paragraph(title)}\n${drawText(leaderboard)}`);
  }
  const remarks = [verdictOf(summary), ...leaderboard.notes!, ...savingOf(summary)].map(paragraph);
  const unranked = summary.bots.map((row) => wrap(printableLines(whyUnranked(row, summary))));
  return [...sections, [...remarks, ...unranked].filter((remark) => remark !== "").join("\n")].join("\n\n").trimEnd();
}

const BOT: Column<Row> = { title: "bot", text: true, of: ({ name }) => name };

const STYLES = { enters: "enters", raises: "raises", showdowns: "showdown", showdownWins: "wins it" };

/** How each bot plays, as shares of its hands. `more` columns follow those. */
export function styleTable(rows: readonly Row[], ...more: Column<Row>[]): Table {
  const keys = Object.keys(STYLES) as (keyof typeof STYLES)[];
  const shares = keys.map((key): Column<Row> => ({
    title: STYLES[key],
    of: ({ style }) => (style![key] === null ? "" : formatPercent(style![key])),
  }));
  const figures = rows.map(({ name, style }) => ({
    bot: name,
    ...Object.fromEntries(keys.map((key) => [key, style![key]])),
  }));
  return { ...tableOf([BOT, ...shares, ...more], rows), figures };
}

/** How each bot plays, and where the stakes are fixed, where its chips come from. */
function formatDetails({ terms }: Job, rows: readonly Row[]): string[] {
  if (isFreezeout(terms)) return [`Style (shares of hands)\n${drawText(styleTable(rows))}`];
  const { bigBet } = terms.rules;
  const gains = new Map(rows.map((row) => [row, lateGainOf(row.style!, row.raw.ci95, bigBet)]));
  const styles = styleTable(
    rows,
    { title: "late gain", of: (row) => (gains.get(row) ? formatSigned(gains.get(row)!.mean) : "") },
    { title: "95%", of: (row) => formatMargin(gains.get(row)?.ci95 ?? null) },
  );
  const streets = [...SHORT_STREET_NAMES, "showdown"].map((title, street): Column<Row> => ({
    title,
    of: ({ hands, style }) => formatSigned((100 * style!.byStreet[street]!.chips) / bigBet / hands, 1),
  }));
  return [
    `Style (shares of hands)\n${drawText(styles)}\n"late gain" is its bb100 in the second half of a match, less that in the first.`,
    `Chips by the street on which it left the hand (bb100)\n${drawText(tableOf([BOT, ...streets], rows))}`,
  ];
}

/** Prints how a run ended. `source` is what `razz replay` should be given if the run has no folder. */
export function printRunResult(
  { job, state, summary, folder, stop }: RunResult,
  { json: isJson = false, details = false }: { readonly json?: boolean; readonly details?: boolean },
  source: string,
): void {
  const replayLine = ({ call }: FaultReport): string =>
    call
      ? `\nReplay it with: razz replay ${folder === null ? source : shellWord(folder)} ${addressFlags(addressOf(job.terms, call))}`
      : "";

  if (isJson) printJson(summary);
  else if (summary.hands > 0 || !stop) print(formatResults(job, summary, details));
  if (!isJson && summary.hands > 0) {
    const played = handsPlayed(state);
    const time = `in ${formatSeconds(state.seconds)} (${formatRoughly(played / state.seconds)} a second)`;
    const how =
      state.keptHands === 0 ? ` ${time}` : played === 0 ? ", all reused" : `: ${formatCount(played)} new, ${time}`;
    print(`${counted(summary.hands, "hand")}${how}. Digest ${summary.digest}.`);
  }
  if (folder !== null) (isJson ? note : print)(printable(`Results are in ${folder}`));

  if (summary.hands > 0) noteWarnings(summary.warnings);
  for (const fault of state.botLog.firstFaults) {
    const row = summary.bots.find(({ name }) => name === job.entries[fault.entry]!.name);
    if (row?.status === "ok" && row.faults > 0) note(`First fault: ${describeFault(job, fault)}${replayLine(fault)}`);
  }
  if (state.stoppedBy) note(`${stop!.message}${replayLine(state.stoppedBy)}`);
}
