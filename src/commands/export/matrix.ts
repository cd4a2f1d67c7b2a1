// Who beats whom, for spreadsheets, pages and papers.
import { InputError } from "../../base/errors.js";
import { kindOf } from "../../match/kind.js";
import { type Meeting, meetingsOf, pairsOf } from "../../standings/meetings.js";
import { readResults } from "../../store/stored-summary.js";
import { csvOf, warningsOf } from "../../output/leaderboard-csv.js";
import { formatSigned } from "../../output/text.js";
import type { LeaderboardOptions } from "./leaderboard.js";
import { TEXT_TABLES } from "./text-tables.js";

/** The head-to-head matrix of a results folder, as the text of a file. CSV has a row for each ordered pair. */
export async function exportMatrix(run: string, { format }: LeaderboardOptions): Promise<string> {
  if (format !== "csv" && !Object.hasOwn(TEXT_TABLES, format))
    throw new InputError(`the matrix comes as csv, markdown or latex, not ${JSON.stringify(format)}`);
  const { job, summary, state } = await readResults(run);
  const meetings = new Map([...meetingsOf(job, summary, state, Infinity)].filter(([, rivals]) => rivals.size > 0));
  const warnings = warningsOf(summary);
  if (format === "csv") return csvOf(pairsOf(meetings).map((pair) => ({ ...pair, warnings: warnings.join(" ") })));

  const { name: score, isShare } = kindOf(job.terms).score;
  const figure = (value: number): string => formatSigned(isShare ? 100 * value : value, 1);
  const cell = ({ lead, ci95, isSignificant }: Meeting): string => {
    const margin = ci95 === null ? "" : ` ±${figure(Math.max(lead - ci95[0], ci95[1] - lead)).replace("+", "")}`;
    return `${figure(lead)}${margin}${isSignificant === false ? " ?" : ""}`;
  };
  const names = [...meetings.keys()];
  const rows = [...meetings].map(([name, rivals], index) => [
    `${index + 1}`,
    name,
    ...names.map((rival) => (rivals.has(rival) ? cell(rivals.get(rival)!) : "")),
  ]);
  const what =
    job.terms.seats === 2
      ? `The row's ${score} against the column${isShare ? ", above an even share" : ""}`
      : `The row's ${score} less the column's, where they share a table`;
  const isTested = pairsOf(meetings).every(({ significant }) => significant !== null);
  const key =
    `${what}${isShare ? ", in percentage points" : ""}. ± is ${isShare ? "the longer side of " : ""}that pair's own 95% interval. ` +
    (isTested
      ? "A ? marks a lead that is not significant, allowing for all the pairs."
      : "These leads are not tested.");
  return TEXT_TABLES[format](
    { job, summary },
    {
      rows: [["#", "bot", ...names.map((_, index) => `${index + 1}`)], ...rows],
      isText: [false, true, ...names.map(() => false)],
      notes: [key, ...warnings.map((warning) => `Warning: ${warning}`)],
    },
  );
}
