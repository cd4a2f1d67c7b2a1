// The leaderboard for spreadsheets, pages and papers.
import { readResults } from "../analysis/stored-summary.js";
import { csvText } from "../formats/csv.js";
import { InputError } from "../game/errors.js";
import type { Row, Summary } from "../runner/summary.js";
import { leaderboardFields, rankedRows } from "./leaderboard.js";
import { escapeMarkdown, markdownTable } from "./markdown.js";
import { counted, printable } from "./text.js";

/** The kinds of file that {@link exportLeaderboard} makes. */
export type LeaderboardFormat = "csv" | "markdown" | "latex";

/** How {@link exportLeaderboard} sets the leaderboard out. */
export interface LeaderboardOptions {
  readonly format: LeaderboardFormat;
}

type Cell = string | number | null | undefined;

function figuresOf(row: Row, isFreezeout: boolean): Record<string, Cell> {
  const { bb100, stderr, ci95, raw, tournaments: record } = row;
  if (!isFreezeout) return { bb100, stderr, ci95Low: ci95?.[0], ci95High: ci95?.[1], rawBb100: raw.bb100 };
  const estimates = (["winShare", "meanPlace", "prizeShare"] as const).flatMap((key): [string, Cell][] => [
    [key, record?.[key].mean],
    [`${key}Low`, record?.[key].ci95?.[0]],
    [`${key}High`, record?.[key].ci95?.[1]],
  ]);
  return { tournaments: record?.played, wins: record?.wins, ...Object.fromEntries(estimates) };
}

function csvOf(summary: Summary): string[] {
  const ranked = rankedRows(summary);
  const rows = summary.bots.map((row): Record<string, Cell> => ({
    rank: ranked.indexOf(row) + 1 || null,
    bot: row.name,
    status: row.status,
    hands: row.hands,
    chips: row.chips,
    ...figuresOf(row, ranked[0]!.tournaments !== undefined),
    winRate: row.winRate,
    faults: row.faults,
    tiedWith: row.tiedWith.map((name) => ranked.findIndex((other) => other.name === name) + 1).join(" "),
  }));
  return [Object.keys(rows[0]!), ...rows.map((row) => Object.values(row))].map((cells) =>
    cells.map((cell) => (typeof cell === "string" ? csvText(cell) : (cell ?? ""))).join(","),
  );
}

/** The terminal's columns as rows of text, titles first, and which of them hold words. */
function gridOf(summary: Summary): { rows: string[][]; isText: boolean[] } {
  const fields = leaderboardFields(summary);
  const ranked = rankedRows(summary);
  const unranked = (row: Row, index: number): string =>
    ["", row.name, row.status === "ok" ? "no rank" : row.status][index] ?? "";
  const rows = summary.bots.map((row) =>
    fields.map(({ of }, index) => (ranked.includes(row) ? of(row) : unranked(row, index))),
  );
  return { rows: [fields.map(({ title }) => title), ...rows], isText: fields.map(({ text }) => text === true) };
}

function provenanceOf({ complete, hands, seed, digest }: Summary): string {
  return `${complete ? "" : "The run is not complete. "}${counted(hands, "hand")}, seed ${seed}, digest ${digest}.`;
}

function markdownOf(summary: Summary): string[] {
  const { rows, isText } = gridOf(summary);
  return [
    markdownTable(
      rows.map((cells) => cells.map(escapeMarkdown)),
      isText,
    ),
    "",
    escapeMarkdown(provenanceOf(summary)),
  ];
}

const LATEX_SIGNS: Readonly<Record<string, string>> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "±": "$\\pm$",
};

function latexOf(summary: Summary): string[] {
  const { rows, isText } = gridOf(summary);
  const escape = (text: string, column: number): string => {
    const safe = printable(text).replace(/[\\~^<>|±&%$#_{}]/g, (sign) => LATEX_SIGNS[sign] ?? `\\${sign}`);
    return isText[column] ? safe.replace(/-(?=-)/g, "-{}") : safe.replace(/^-/, () => "$-$");
  };
  const [titles, ...body] = rows.map((cells) => `${cells.map(escape).join(" & ")} \\\\`);
  const columns = isText.map((text) => (text ? "l" : "r")).join("");
  return [
    `% ${printable(provenanceOf(summary))}`,
    `\\begin{tabular}{${columns}}`,
    "\\hline",
    titles!,
    "\\hline",
    ...body,
    "\\hline",
    "\\end{tabular}",
  ];
}

/** The leaderboard of a results folder, as the text of a file. */
export async function exportLeaderboard(run: string, { format }: LeaderboardOptions): Promise<string> {
  const writers = { csv: csvOf, markdown: markdownOf, latex: latexOf };
  if (!Object.hasOwn(writers, format))
    throw new InputError(`the leaderboard comes as csv, markdown or latex, not ${JSON.stringify(format)}`);
  return `${writers[format]((await readResults(run)).summary).join("\n")}\n`;
}
