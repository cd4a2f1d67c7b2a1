// A run's leaderboard and its matrix, for spreadsheets, pages and papers.
import { InputError } from "../../base/errors.js";
import { published } from "../../output/disclosure.js";
import { leaderboardOf, warningsOf } from "../../output/leaderboard.js";
import { matrixOf } from "../../output/matrix.js";
import { drawCsv, drawLatex, drawMarkdown, escapeMarkdown } from "../../output/table.js";
import { counted, printable } from "../../output/text.js";
import type { PlayOptions } from "../../pool/play-options.js";
import { readResults } from "../../store/stored-summary.js";

/** The kinds of file that {@link exportLeaderboard} makes. */
export type LeaderboardFormat = "csv" | "markdown" | "latex";

/** How {@link exportLeaderboard} sets the leaderboard out. */
export interface LeaderboardOptions {
  readonly format: LeaderboardFormat;
  /** Told how far the ranking has got, if it has to be worked out again. */
  readonly onProgress?: PlayOptions["onProgress"];
}

async function exportTable(what: "leaderboard" | "matrix", run: string, options: LeaderboardOptions): Promise<string> {
  const { format } = options;
  if (!["csv", "markdown", "latex"].includes(format))
    throw new InputError(`the ${what} comes as csv, markdown or latex, not ${JSON.stringify(format)}`);
  const { job, state, summary: whole } = await readResults(run, options);
  const { seed, summary } = published(job, whole);
  const table = what === "matrix" ? matrixOf(job, summary, state) : leaderboardOf(summary);
  const warnings = warningsOf(summary);
  if (format === "csv")
    return drawCsv({ figures: table.figures!.map((row) => ({ ...row, warnings: warnings.join(" ") })) });

  const unscored = summary.bots
    .filter(({ hands }) => hands === 0 && what === "leaderboard")
    .map(({ name, status }) =>
      table.columns.map((_, at) => ["", name, status === "ok" ? "no rank" : status][at] ?? ""),
    );
  const notes = [...table.notes!, ...warnings.map((warning) => `Warning: ${warning}`)];
  const full = { ...table, rows: [...table.rows, ...unscored], notes };
  const origin = `${counted(summary.hands, "hand")}, ${seed === null ? "" : `seed ${seed}, `}digest ${summary.digest}.`;
  if (format === "latex") return `% ${printable(origin)}\n${drawLatex(full)}\n`;
  return `${drawMarkdown(full)}\n\n${escapeMarkdown(origin)}\n`;
}

/** The leaderboard of a results folder, as the text of a file. */
export function exportLeaderboard(run: string, options: LeaderboardOptions): Promise<string> {
  return exportTable("leaderboard", run, options);
}

/** The head-to-head matrix of a results folder, as the text of a file. CSV has a row for each ordered pair. */
export function exportMatrix(run: string, options: LeaderboardOptions): Promise<string> {
  return exportTable("matrix", run, options);
}
