import { SHORT_STREET_NAMES } from "../game/rules.js";
import { addressFlags, addressOf } from "../match/address.js";
import { kindOf } from "../match/kind.js";
import { isFreezeout } from "../match/terms.js";
import { describeFault } from "../pool/errors.js";
import type { Job } from "../pool/job.js";
import type { FaultReport } from "../pool/task.js";
import type { RunResult } from "../store/results-folder.js";
import { handsPlayed } from "../standings/run-state.js";
import type { Row, Summary } from "../standings/summary.js";
import type { Slice } from "../stats/style.js";
import { note, noteWarnings, print, printJson } from "./command.js";
import { formatVerdict, gauntletNotes, leaderboardOf, leaderboardTitle, scoredRows } from "./leaderboard.js";
import { formatMatrix } from "./matrix.js";
import { rankingNotes } from "./ranking.js";
import { formatTable } from "./table.js";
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
function formatResults(job: Job, summary: Summary): string {
  const rows = scoredRows(summary);
  const sections = [headingOf(job, summary, job.terms.seed).map(paragraph).join("\n")];
  const { headsUp, handsSaved } = summary;
  if (rows.length > 0) {
    sections.push(formatStyles(rows, isFreezeout(job.terms) ? null : job.terms.rules.bigBet));
    if (headsUp && !summary.gauntlet) sections.push(formatMatrix(summary, headsUp));
    const title = `${leaderboardTitle(summary)}${summary.complete ? "" : " (the run is not complete)"}`;
    const grid = leaderboardOf(summary);
    sections.push(`${paragraph(title)}\n${formatTable(grid.columns, grid.rows)}`);
  }
  const remarks = [
    formatVerdict(summary),
    ...[...rankingNotes(summary), ...gauntletNotes(summary)].map(paragraph),
    handsSaved === null
      ? ""
      : `Plain chips would need ${handsSaved.toFixed(1)} times as many hands for the same intervals.`,
    ...summary.bots.map(({ name, reason, hands }) =>
      reason !== undefined
        ? wrap(printableLines(`${name} is disqualified, and its tables are left out: ${reason}`))
        : hands === 0 && summary.hands > 0
          ? paragraph(`${name} has no rank: all of its tables are left out.`)
          : "",
    ),
  ];
  return [...sections, remarks.filter((remark) => remark !== "").join("\n")].join("\n\n").trimEnd();
}

/** How each bot plays, and where its chips come from. Without a `bigBet`, as in a freezeout, only the first. */
function formatStyles(rows: readonly Row[], bigBet: number | null): string {
  const bb100 = (chips: number, hands: number): string =>
    hands === 0 ? "" : formatSigned((100 * chips) / bigBet! / hands, 1);
  const own = ({ chips, hands }: Slice): string => bb100(chips, hands);
  const bot = { title: "bot", text: true };
  const titled = (...titles: string[]): { title: string }[] => titles.map((title) => ({ title }));

  const habits = formatTable(
    [
      bot,
      ...titled("enters", "raises", "showdown", "wins it", ...(bigBet === null ? [] : ["early bb100", "late bb100"])),
    ],
    rows.map(({ name, style }) => {
      const { enters, raises, showdowns, showdownWins, early, late } = style!;
      const rates = [enters, raises, showdowns, showdownWins].map((rate) => (rate === null ? "" : formatPercent(rate)));
      return [name, ...rates, ...(bigBet === null ? [] : [own(early), own(late)])];
    }),
  );
  const style = `Style (shares of hands${bigBet === null ? "" : "; early and late in a match"})\n${habits}`;
  if (bigBet === null) return style;
  const streets = formatTable(
    [bot, ...titled(...SHORT_STREET_NAMES, "showdown")],
    rows.map(({ name, hands, style }) => [name, ...style!.byStreet.map(({ chips }) => bb100(chips, hands))]),
  );
  return `${style}\n\nChips by the street on which it left the hand (bb100)\n${streets}`;
}

/** Prints how a run ended. `source` is what `razz replay` should be given if the run has no folder. */
export function printRunResult(
  { job, state, summary, folder, stop }: RunResult,
  isJson: boolean,
  source: string,
): void {
  const replayLine = ({ call }: FaultReport): string =>
    call
      ? `\nReplay it with: razz replay ${folder === null ? source : shellWord(folder)} ${addressFlags(addressOf(job.terms, call))}`
      : "";

  if (isJson) printJson(summary);
  else if (summary.hands > 0 || !stop) print(formatResults(job, summary));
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
    if (
      summary.bots.some(
        ({ name, faults, status }) => name === job.entries[fault.entry]!.name && faults > 0 && status === "ok",
      )
    ) {
      note(`First fault: ${describeFault(job, fault)}${replayLine(fault)}`);
    }
  }
  if (state.stoppedBy) note(`${stop!.message}${replayLine(state.stoppedBy)}`);
}
