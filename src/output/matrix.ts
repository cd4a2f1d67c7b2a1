// Who beats whom. A terminal, an export and a report's heat map all show this one matrix.
import { kindOf } from "../match/kind.js";
import type { Job } from "../pool/job.js";
import { type Meeting, meetingsOf } from "../standings/meetings.js";
import type { RunState } from "../standings/run-state.js";
import type { Summary } from "../standings/summary.js";
import { type Column, drawText, limitsOf, type Table, tableOf } from "./table.js";
import { formatSigned, paragraph } from "./text.js";

/** Its cells have each lead with its margin, and its figures a row for each ordered pair. */
export interface Matrix extends Table {
  /** By name, best first, and then by rival. */
  readonly meetings: ReadonlyMap<string, ReadonlyMap<string, Meeting>>;
  /** What a cell holds. */
  readonly unit: string;
  /** A lead as a figure of that unit. */
  readonly format: (lead: number, digits?: number) => string;
}

/** The longer side of a lead's interval. */
export function marginOf({ lead, ci95 }: Meeting): number | null {
  return ci95 && Math.max(lead - ci95[0], ci95[1] - lead);
}

/** A row for each of these bots, under their numbers. */
function numbered(names: readonly string[], columns: readonly Column<string>[]): Table {
  const number: Column<string> = { title: "#", of: (name) => `${names.indexOf(name) + 1}` };
  return tableOf([number, { title: "bot", text: true, of: String }, ...columns], names);
}

/** A column for each bot too. */
function square(meetings: Matrix["meetings"], cell: (meeting: Meeting) => string): Table {
  const names = [...meetings.keys()];
  const columns = names.map((rival, index): Column<string> => ({
    title: `${index + 1}`,
    of: (name) => (meetings.get(name)!.has(rival) ? cell(meetings.get(name)!.get(rival)!) : ""),
  }));
  return numbered(names, columns);
}

/** The matrix of the first `most` bots. At more than two seats, its intervals need the run's `state`. */
export function matrixOf(job: Job, summary: Summary, state: RunState | null, most = Infinity): Matrix {
  const meetings = new Map([...meetingsOf(job, summary, state, most)].filter(([, rivals]) => rivals.size > 0));
  const { name: score, isShare } = kindOf(job.terms).score;
  const format = (lead: number, digits = 1): string => formatSigned(isShare ? 100 * lead : lead, digits);
  const cell = (meeting: Meeting): string => {
    const margin = marginOf(meeting);
    return `${format(meeting.lead)}${margin === null ? "" : ` ±${format(margin).replace("+", "")}`}${meeting.isSignificant === false ? " ?" : ""}`;
  };
  const what =
    job.terms.seats === 2
      ? `The row's ${score} against the column${isShare ? ", above an even share" : ""}`
      : `The row's ${score} less the column's, where they share a table`;
  const unit = `${what}${isShare ? ", in percentage points" : ""}`;
  const figures = [...meetings].flatMap(([bot, rivals]) =>
    [...rivals].map(([against, { lead, ci95, isSignificant: significant }]) => {
      return { bot, against, lead, ...limitsOf("ci95", ci95), significant };
    }),
  );
  const test = figures.every(({ significant }) => significant !== null)
    ? "A ? marks a lead that is not significant, allowing for all the pairs."
    : "These leads are not tested.";
  const key = `${unit}. ± is ${isShare ? "the longer side of " : ""}that pair's own 95% interval. ${test}`;
  return { ...square(meetings, cell), notes: [key], figures, meetings, unit, format };
}

/** As many bots as fit in 80 columns: with a figure for each pair, and with one sign for each. */
const MOST_FIGURES = 8;
const MOST_SIGNS = 60;

/** The matrix of a heads-up run, for a terminal. */
export function formatMatrix(job: Job, summary: Summary): string {
  const { meetings, unit, format } = matrixOf(job, summary, null, MOST_SIGNS);
  const names = [...meetings.keys()];
  if (names.length <= MOST_FIGURES) {
    const table = square(
      meetings,
      ({ lead, isSignificant }) => `${isSignificant ? "" : "?"}${format(lead, Math.abs(lead) < 99.9 ? 1 : 0)}`,
    );
    return `${paragraph(`Who beats whom (${unit.replace("The", "the")}; ? is not significant)`)}\n${drawText(table)}`;
  }
  const signOf = (meeting: Meeting | undefined): string =>
    !meeting ? " " : !meeting.isSignificant ? "?" : meeting.lead > 0 ? "+" : "-";
  const signs: Column<string> = {
    title: names.map((_, index) => (index + 1) % 10).join(""),
    of: (name) => names.map((rival) => signOf(meetings.get(name)!.get(rival))).join(""),
  };
  const top = summary.bots.length > MOST_SIGNS ? `; top ${MOST_SIGNS}` : "";
  return `Who beats whom (+ the row wins, - it loses, ? not significant${top})\n${drawText(numbered(names, [signs]))}`;
}

/** What a ranking by mean score hides, a sentence for each thing. */
export function headsUpRemarks({ headsUp }: Summary): string[] {
  if (!headsUp) return [];
  const { cycles, farming } = headsUp;
  const remarks = cycles
    .slice(0, 3)
    .map((cycle) => `A cycle: ${[...cycle, cycle[0]].join(" beats ")}. No one order is fair to them all.`);
  if (farming)
    remarks.push(
      `${farming.winner} leads only because it farms ${farming.weakest}, the weakest: without that bot, ${farming.otherwise} would win.`,
    );
  return remarks;
}
