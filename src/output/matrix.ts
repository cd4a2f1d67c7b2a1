import type { Summary } from "../standings/summary.js";
import type { HeadsUp } from "../stats/heads-up.js";
import { scoredRows } from "./leaderboard.js";
import { displayOf } from "./scores.js";
import { formatTable } from "./table.js";
import { paragraph } from "./text.js";

/** As many as fit in 80 columns: with a figure for each pair, and with one sign for each. */
const MOST_FIGURES = 8;
const MOST_SIGNS = 60;

/** Who beats whom, heads-up. */
export function formatMatrix(summary: Summary, headsUp: HeadsUp): string {
  const { pair, pairTitle } = displayOf(summary.bots[0]!);
  const names = scoredRows(summary).map(({ name }) => name);
  const beaten = new Map(headsUp.beats.map(({ name, others }) => [name, new Set(others)]));
  const figures = new Map(names.map((name) => [name, new Map<string, string>()]));
  for (const { bots } of summary.tables) {
    bots.forEach((row, index) => figures.get(row.name)!.set(bots[1 - index]!.name, pair(row)));
  }
  const signOf = (row: string, column: string): string =>
    !figures.get(row)!.has(column)
      ? " "
      : beaten.get(row)!.has(column)
        ? "+"
        : beaten.get(column)!.has(row)
          ? "-"
          : "?";

  const labels = [{ title: "#" }, { title: "bot", text: true }];
  const shown = names.slice(0, MOST_SIGNS);
  const matrix =
    names.length <= MOST_FIGURES
      ? `Who beats whom (${pairTitle} of the row against the column; ? is not significant)\n` +
        formatTable(
          [...labels, ...names.map((_, index) => ({ title: `${index + 1}` }))],
          names.map((row, index) => [
            `${index + 1}`,
            row,
            ...names.map((column) => `${signOf(row, column) === "?" ? "?" : ""}${figures.get(row)!.get(column) ?? ""}`),
          ]),
        )
      : `Who beats whom (+ the row wins, - it loses, ? not significant${shown.length < names.length ? `; top ${MOST_SIGNS}` : ""})\n` +
        formatTable(
          [...labels, { title: shown.map((_, index) => (index + 1) % 10).join("") }],
          shown.map((row, index) => [`${index + 1}`, row, shown.map((column) => signOf(row, column)).join("")]),
        );

  return [matrix, ...headsUpRemarks(headsUp).map(paragraph)].join("\n");
}

/** What a ranking by mean score hides, a sentence for each thing. */
export function headsUpRemarks({ cycles, farming }: HeadsUp): string[] {
  const remarks = cycles
    .slice(0, 3)
    .map((cycle) => `A cycle: ${[...cycle, cycle[0]].join(" beats ")}. No one order is fair to them all.`);
  if (farming)
    remarks.push(
      `${farming.winner} leads only because it farms ${farming.weakest}, the weakest: without that bot, ${farming.otherwise} would win.`,
    );
  return remarks;
}
