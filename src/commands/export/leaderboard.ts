// The leaderboard for spreadsheets, pages and papers.
import { InputError } from "../../base/errors.js";
import { readResults } from "../../store/stored-summary.js";
import type { Summary } from "../../standings/summary.js";
import { leaderboardCsv, warningsOf } from "../../output/leaderboard-csv.js";
import { gauntletNotes, leaderboardOf } from "../../output/leaderboard.js";
import { rankingNotes } from "../../output/ranking.js";
import { TEXT_TABLES } from "./text-tables.js";

/** The kinds of file that {@link exportLeaderboard} makes. */
export type LeaderboardFormat = "csv" | "markdown" | "latex";

/** How {@link exportLeaderboard} sets the leaderboard out. */
export interface LeaderboardOptions {
  readonly format: LeaderboardFormat;
}

/** The terminal's columns as rows of text, titles first, and which of them hold words. */
function gridOf(summary: Summary): { rows: string[][]; isText: boolean[] } {
  const { columns, rows } = leaderboardOf(summary);
  const unscored = summary.bots
    .filter(({ hands }) => hands === 0)
    .map(({ name, status }) => columns.map((_, at) => ["", name, status === "ok" ? "no rank" : status][at] ?? ""));
  return {
    rows: [columns.map(({ title }) => title), ...rows.map((cells) => [...cells]), ...unscored],
    isText: columns.map(({ text }) => text === true),
  };
}

/** What is printed under the table. */
function notesOf(summary: Summary): string[] {
  return [
    ...rankingNotes(summary),
    ...gauntletNotes(summary),
    ...warningsOf(summary).map((warning) => `Warning: ${warning}`),
  ];
}

/** The leaderboard of a results folder, as the text of a file. */
export async function exportLeaderboard(run: string, { format }: LeaderboardOptions): Promise<string> {
  if (format !== "csv" && !Object.hasOwn(TEXT_TABLES, format))
    throw new InputError(`the leaderboard comes as csv, markdown or latex, not ${JSON.stringify(format)}`);
  const { job, summary } = await readResults(run);
  if (format === "csv") return leaderboardCsv(summary);
  return TEXT_TABLES[format]({ job, summary }, { ...gridOf(summary), notes: notesOf(summary) });
}
