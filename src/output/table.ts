// A table is described once, as a `Table`, and drawn from that as text, Markdown, LaTeX or CSV, and by the report as HTML.
import TextTable from "cli-table3";
import { csvText, lettersOf, printable, widthOf } from "./text.js";

interface Heading {
  readonly title: string;
  /** Text is set to the left, and on a terminal loses its middle if the table is too wide. Figures are set to the right. */
  readonly text?: boolean;
}

/** A column, and what it says of each item. */
export interface Column<Item, Cell = string> extends Heading {
  readonly of: (item: Item) => Cell;
}

/** One row of figures that are not rounded, by the titles of its columns. */
export type Figures = Readonly<Record<string, string | number | boolean | null | undefined>>;

/** An interval as two such figures, `NAMELow` and `NAMEHigh`. */
export function limitsOf(name: string, ci95: readonly [number, number] | null | undefined): Figures {
  return { [`${name}Low`]: ci95?.[0], [`${name}High`]: ci95?.[1] };
}

export interface Table<Cell = string> {
  readonly columns: readonly Heading[];
  readonly rows: readonly (readonly Cell[])[];
  /** How to read it, a sentence for each thing. Markdown and LaTeX set these under the table. */
  readonly notes?: readonly string[];
  /** What CSV holds in place of the cells, which are rounded. */
  readonly figures?: readonly Figures[];
}

/** A table with a row for each item. A column that is `false` is left out. */
export function tableOf<Item, Cell = string>(
  columns: readonly (Column<Item, Cell> | false)[],
  items: readonly Item[],
): Table<Cell> {
  const shown = columns.filter((column) => column !== false);
  return { columns: shown, rows: items.map((item) => shown.map(({ of }) => of(item))) };
}

/** A table of cells that are already written out: some columns of text, and then some of figures. */
export function plainTable(texts: readonly string[], figures: readonly string[], rows: Table["rows"]): Table {
  const columns = [...texts.map((title) => ({ title, text: true })), ...figures.map((title) => ({ title }))];
  return { columns, rows };
}

/** A table of text, then figures, and last a word that marks a row. */
export function markedTable(texts: readonly string[], figures: readonly string[], rows: readonly string[][]): Table {
  return { columns: [...plainTable(texts, figures, rows).columns, { title: "", text: true }], rows };
}

/** The text of every cell, titles first. */
function linesOf({ columns, rows }: Table, escape: (text: string, column: number) => string): string[][] {
  return [columns.map(({ title }) => title), ...rows].map((line) => line.map(escape));
}

const WIDTH = 80;
const GAP = 2;
const NARROWEST_TEXT = 8;
const BORDERS = [
  ...["top", "bottom", "left", "right"].flatMap((edge) => [edge, `${edge}-mid`]),
  ...["top", "bottom"].flatMap((edge) => [`${edge}-left`, `${edge}-right`]),
];
const RULE_ONLY = {
  ...Object.fromEntries(BORDERS.map((name) => [name, ""])),
  "mid-mid": "─".repeat(GAP),
  middle: " ".repeat(GAP),
};

/** For a terminal of 80 columns, with a rule under the titles and no other lines. */
export function drawText(table: Table): string {
  const { columns } = table;
  const lines = linesOf(table, printable);
  const widths = columns.map((_, index) => lines.reduce((most, line) => Math.max(most, widthOf(line[index]!)), 1));
  while (widths.reduce((sum, width) => sum + width + GAP, -GAP) > WIDTH) {
    const widest = Math.max(...widths.filter((_, index) => columns[index]!.text));
    if (widest <= NARROWEST_TEXT) break;
    widths[widths.findIndex((width, index) => columns[index]!.text && width === widest)]!--;
  }
  const [head, ...body] = lines.map((line) => line.map((cell, index) => shorten(cell, widths[index]!)));
  const drawn = new TextTable({
    head: head!,
    colWidths: widths,
    colAligns: columns.map(({ text }) => (text ? "left" : "right")),
    chars: RULE_ONLY,
    style: { head: [], border: [], compact: true, "padding-left": 0, "padding-right": 0 },
  });
  drawn.push(...body);
  return drawn.toString().replace(/ +$/gm, "");
}

/** The names of one study often differ only at their ends, as `big-net-seed-1` and `big-net-seed-2` do, so both ends stay. */
function shorten(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const letters = lettersOf(text);
  const head = letters.splice(0, Math.floor(letters.length / 2));
  while (widthOf([...head, "…", ...letters].join("")) > width) {
    if (widthOf(head.join("")) >= widthOf(letters.join(""))) head.pop();
    else letters.shift();
  }
  return `${head.join("")}…${letters.join("")}`;
}

/** Text that stays text, also where GitHub would make a mention, a link, a formula or an emoji of it. */
export function escapeMarkdown(text: string): string {
  return printable(text).replace(/[\\`*_[\]<>|&~#$@]|:(?=\S)/g, "\\$&");
}

export function drawMarkdown(table: Table): string {
  const [titles, ...body] = linesOf(table, escapeMarkdown);
  const lines = [titles!, table.columns.map(({ text }) => (text ? ":--" : "--:")), ...body];
  const grid = lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  return [grid, ...(table.notes ?? []).map(escapeMarkdown)].join("\n\n");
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
  const escaped = printable(text).replace(/[\\~^<>|±&%$#_{}]/g, (sign) => LATEX_SIGNS[sign] ?? `\\${sign}`);
  // At the start of a row, a bracket or a star would be read as an option of the line break before it.
  return escaped.replace(/-(?=-)/g, "-{}").replace(/^(?=\s*[[*])/, "{}");
}

/** A `tabular` that needs no package. */
export function drawLatex(table: Table): string {
  const { columns, notes = [] } = table;
  const escape = (text: string, column: number): string =>
    columns[column]!.text ? escapeLatex(text) : escapeLatex(text).replace(/(?<=^|\/)-/, () => "$-$");
  const [titles, ...body] = linesOf(table, escape).map((cells) => `${cells.join(" & ")} \\\\`);
  const begin = `\\begin{tabular}{${columns.map(({ text }) => (text ? "l" : "r")).join("")}}`;
  const footnote = (note: string): string =>
    `\\multicolumn{${columns.length}}{p{0.8\\linewidth}}{\\footnotesize ${escapeLatex(note)}} \\\\`;
  return [begin, "\\hline", titles, "\\hline", ...body, "\\hline", ...notes.map(footnote), "\\end{tabular}"].join("\n");
}

/** A whole file. Without its byte-order mark, Excel would not read it as UTF-8. */
export function drawCsv({ figures = [] }: Pick<Table, "figures">): string {
  const lines = [Object.keys(figures[0] ?? {}), ...figures.map((row) => Object.values(row))];
  const cellOf = (cell: Figures[string]): string => (typeof cell === "string" ? csvText(cell) : String(cell ?? ""));
  return `\ufeff${lines.map((cells) => cells.map(cellOf).join(",")).join("\n")}\n`;
}
