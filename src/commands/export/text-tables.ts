// A table of a run, in Markdown and in LaTeX.
import type { Job } from "../../pool/job.js";
import type { Summary } from "../../standings/summary.js";
import { seedToPublish } from "../../output/ranking.js";
import { escapeMarkdown, markdownTable } from "../../output/table.js";
import { counted, printable } from "../../output/text.js";

export interface Grid {
  /** Titles first. */
  readonly rows: readonly (readonly string[])[];
  /** Which columns hold words. */
  readonly isText: readonly boolean[];
  /** What is printed under the table. */
  readonly notes: readonly string[];
}

interface Run {
  readonly job: Job;
  readonly summary: Summary;
}

function provenanceOf({ job, summary: { hands, digest } }: Run): string {
  const seed = seedToPublish(job);
  return `${counted(hands, "hand")}, ${seed === null ? "" : `seed ${seed}, `}digest ${digest}.`;
}

function markdownOf(run: Run, { rows, isText, notes }: Grid): string {
  return [
    markdownTable(
      rows.map((cells) => cells.map(escapeMarkdown)),
      isText,
    ),
    "",
    ...notes.flatMap((note) => [escapeMarkdown(note), ""]),
    `${escapeMarkdown(provenanceOf(run))}\n`,
  ].join("\n");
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

function escapeLatex(text: string): string {
  return (
    printable(text)
      .replace(/[\\~^<>|±&%$#_{}]/g, (sign) => LATEX_SIGNS[sign] ?? `\\${sign}`)
      .replace(/-(?=-)/g, "-{}")
      // At the start of a row, these would be read as options of the line break before it.
      .replace(/^(?=\s*[[*])/, "{}")
  );
}

function latexOf(run: Run, { rows, isText, notes }: Grid): string {
  const escape = (text: string, column: number): string =>
    isText[column] ? escapeLatex(text) : escapeLatex(text).replace(/(?<=^|\/)-/, () => "$-$");
  const [titles, ...body] = rows.map((cells) => `${cells.map(escape).join(" & ")} \\\\`);
  const columns = isText.map((text) => (text ? "l" : "r")).join("");
  return [
    `% ${printable(provenanceOf(run))}`,
    `\\begin{tabular}{${columns}}`,
    "\\hline",
    titles!,
    "\\hline",
    ...body,
    "\\hline",
    ...notes.map(
      (note) => `\\multicolumn{${isText.length}}{p{0.8\\linewidth}}{\\footnotesize ${escapeLatex(note)}} \\\\`,
    ),
    "\\end{tabular}\n",
  ].join("\n");
}

export const TEXT_TABLES: Readonly<Record<"markdown" | "latex", (run: Run, grid: Grid) => string>> = {
  markdown: markdownOf,
  latex: latexOf,
};
