// A run's leaderboard and its matrix, for spreadsheets, pages and papers.
import { InputError } from "../../base/errors.js";
import { published } from "../../output/disclosure.js";
import { leaderboardOf, warningsOf } from "../../output/leaderboard.js";
import { matrixOf } from "../../output/matrix.js";
import { drawCsv, drawLatex, drawMarkdown, escapeMarkdown, type Table } from "../../output/table.js";
import { counted, printable } from "../../output/text.js";
import { readResults } from "../../store/stored-summary.js";

/** The kinds of file that {@link exportLeaderboard} makes. */
export type LeaderboardFormat = "csv" | "markdown" | "latex";

/** How {@link exportLeaderboard} sets the leaderboard out. */
export interface LeaderboardOptions {
  readonly format: LeaderboardFormat;
}

type Results = Awaited<ReturnType<typeof readResults>>;

async function exportTable(
  what: string,
  run: string,
  format: string,
  describe: (results: Results) => Table,
): Promise<string> {
  if (!["csv", "markdown", "latex"].includes(format))
    throw new InputError(`the ${what} comes as csv, markdown or latex, not ${JSON.stringify(format)}`);
  const results = await readResults(run);
  const { seed, summary } = published(results.job, results.summary);
  const table = describe({ ...results, summary });
  if (format === "csv") return drawCsv(table);
  const warned = { ...table, notes: [...table.notes!, ...warningsOf(summary).map((warning) => `Warning: ${warning}`)] };
  const origin = `${counted(summary.hands, "hand")}, ${seed === null ? "" : `seed ${seed}, `}digest ${summary.digest}.`;
  return format === "markdown"
    ? `${drawMarkdown(warned)}\n\n${escapeMarkdown(origin)}\n`
    : `% ${printable(origin)}\n${drawLatex(warned)}\n`;
}

/** The leaderboard of a results folder, as the text of a file. */
export async function exportLeaderboard(run: string, { format }: LeaderboardOptions): Promise<string> {
  return exportTable("leaderboard", run, format, ({ summary }) => {
    const table = leaderboardOf(summary);
    const unscored = summary.bots
      .filter(({ hands }) => hands === 0)
      .map(({ name, status }) =>
        table.columns.map((_, at) => ["", name, status === "ok" ? "no rank" : status][at] ?? ""),
      );
    return { ...table, rows: [...table.rows, ...unscored] };
  });
}

/** The head-to-head matrix of a results folder, as the text of a file. CSV has a row for each ordered pair. */
export async function exportMatrix(run: string, { format }: LeaderboardOptions): Promise<string> {
  return exportTable("matrix", run, format, ({ job, summary, state }) => {
    const matrix = matrixOf(job, summary, state);
    const warnings = warningsOf(summary).join(" ");
    return { ...matrix, figures: matrix.figures!.map((pair) => ({ ...pair, warnings })) };
  });
}
