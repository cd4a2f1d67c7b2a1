// Tables for spreadsheets, as `export` and the report give them.
import { csvText } from "../formats/hand-sheets.js";
import type { Ranking, Row, Summary } from "../standings/summary.js";
import type { Gauntlet } from "../stats/gauntlet.js";
import { scoredRows } from "./leaderboard.js";
import { movesOf } from "./ranking.js";
import { displayOf } from "./scores.js";

/** One row, by the titles of its columns. */
export type CsvRow = Readonly<Record<string, string | number | boolean | null | undefined>>;

/** A whole file. Without its byte-order mark, Excel would not read it as UTF-8. */
export function csvOf(rows: readonly CsvRow[]): string {
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))].map((cells) =>
    cells.map((cell) => (typeof cell === "string" ? csvText(cell) : (cell ?? ""))).join(","),
  );
  return `\ufeff${lines.join("\n")}\n`;
}

/** In an opponent's row, how the first bot did against it. */
function meetingOf({ bot, opponents }: Gauntlet, row: Row): CsvRow {
  const { lead, result } = opponents.find(({ name }) => name === row.name) ?? {};
  return {
    firstBot: bot,
    firstBotLead: lead?.mean,
    firstBotLeadLow: lead?.ci95?.[0],
    firstBotLeadHigh: lead?.ci95?.[1],
    firstBotResult: result,
  };
}

function placeOf({ by, places }: Ranking, row: Row): CsvRow {
  const { place, score, mix, held, range } = places.find(({ name }) => name === row.name) ?? {};
  return {
    place,
    ...(by !== "mean" && { [by]: score }),
    ...(by === "nash" && { mix }),
    placeHeld: held,
    bestPlace: range?.[0],
    worstPlace: range?.[1],
  };
}

/** What a reader of the leaderboard should know before trusting it. */
export function warningsOf({ complete, warnings }: Summary): string[] {
  return [...(complete ? [] : ["The run is not complete."]), ...warnings];
}

/** The warnings are a column, the same in every row, since CSV has no comments that all readers skip. */
export function leaderboardCsv(summary: Summary): string {
  const { gauntlet } = summary;
  const ranked = gauntlet ? [] : scoredRows(summary);
  const moves = movesOf(summary);
  const rows = summary.bots.map((row): CsvRow => ({
    rank: ranked.indexOf(row) + 1 || null,
    bot: row.name,
    status: row.status,
    hands: row.hands,
    chips: row.chips,
    ...displayOf(summary.bots[0]!).figures(row),
    winRate: row.winRate,
    faults: row.faults,
    tiedWith: row.tiedWith.map((name) => ranked.findIndex((other) => other.name === name) + 1).join(" "),
    warnings: warningsOf(summary).join(" "),
    ...(gauntlet && meetingOf(gauntlet, row)),
    ...(summary.ranking && placeOf(summary.ranking, row)),
    ...(summary.reused && { move: moves.get(row.name) }),
  }));
  return csvOf(rows);
}
