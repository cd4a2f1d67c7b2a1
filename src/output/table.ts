import { lettersOf, printable, widthOf } from "./text.js";

export interface Column {
  readonly title: string;
  /** Text is set to the left, and loses its middle if the table would pass 80 columns. Figures are set to the right. */
  readonly text?: boolean;
}

const WIDTH = 80;
const GAP = 2;
const NARROWEST_TEXT = 8;

/** A table with a rule under its titles, and no other lines. */
export function formatTable(columns: readonly Column[], rows: readonly (readonly string[])[]): string {
  const cells = [columns.map(({ title }) => title), ...rows].map((row) => row.map(printable));
  const widths = columns.map((_, index) => cells.reduce((most, row) => Math.max(most, widthOf(row[index]!)), 1));
  const total = (): number => widths.reduce((sum, width) => sum + width + GAP, -GAP);
  while (total() > WIDTH) {
    const widest = Math.max(...widths.filter((_, index) => columns[index]!.text));
    if (widest <= NARROWEST_TEXT) break;
    widths[widths.findIndex((width, index) => columns[index]!.text && width === widest)]!--;
  }
  const fit = (cell: string, index: number): string => {
    const shown = shorten(cell, widths[index]!);
    const padding = " ".repeat(widths[index]! - widthOf(shown));
    return columns[index]!.text ? shown + padding : padding + shown;
  };
  const [titles, ...lines] = cells.map((row) => row.map(fit).join(" ".repeat(GAP)));
  return [titles!, "─".repeat(total()), ...lines].map((line) => line.trimEnd()).join("\n");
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

/** The first row holds the titles. Cells are taken as they are; text is set to the left, and figures to the right. */
export function markdownTable([titles, ...body]: readonly (readonly string[])[], isText: readonly boolean[]): string {
  return [titles!, isText.map((text) => (text ? ":--" : "--:")), ...body]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}
