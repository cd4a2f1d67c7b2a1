import Table from "cli-table3";
import { printable } from "./text.js";

export interface Column {
  readonly title: string;
  /** Text is set to the left, and is cut short if the table would pass 80 columns. Figures are set to the right. */
  readonly text?: boolean;
}

const WIDTH = 80;
const GAP = 2;
const NARROWEST_TEXT = 8;

const NO_LINES = Object.fromEntries(
  ["top", "bottom"]
    .flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`])
    .concat("left", "left-mid", "mid", "mid-mid", "right", "right-mid")
    .map((name) => [name, ""]),
);

/** A table with a rule under its titles, and no other lines. */
export function formatTable(columns: readonly Column[], rows: readonly (readonly string[])[]): string {
  const cells = [columns.map(({ title }) => title), ...rows].map((row) => row.map(printable));
  const draw = (colWidths: number[]): Table.Table => {
    const table = new Table({
      chars: { ...NO_LINES, middle: " ".repeat(GAP) },
      style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
      colAligns: columns.map(({ text }) => (text ? "left" : "right")),
      colWidths,
    });
    table.push(...cells);
    return table;
  };

  // Drawing fills in the widths that the cells need, which for wide characters are not their lengths.
  const natural = draw([]);
  natural.toString();
  const widths = natural.options.colWidths.map(Number);
  const total = (): number => widths.reduce((sum, width) => sum + width + GAP, -GAP);
  while (total() > WIDTH) {
    const widest = Math.max(...widths.filter((_, index) => columns[index]!.text));
    if (widest <= NARROWEST_TEXT) break;
    widths[widths.findIndex((width, index) => columns[index]!.text && width === widest)]!--;
  }
  const [titles, ...lines] = draw(widths).toString().split("\n");
  return [titles!, "─".repeat(total()), ...lines].map((line) => line.trimEnd()).join("\n");
}
