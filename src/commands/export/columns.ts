// What a row of CSV or Parquet can be, and the columns of each kind.
import { type Columns, DECISION_COLUMNS, labelColumnsOf, type Row, SEAT_COLUMNS } from "../../formats/hand-sheets.js";
import { kindOf, type Measure, measuresOf, playsPerMatch } from "../../match/kind.js";
import { isFreezeout } from "../../match/terms.js";
import type { Job } from "../../pool/job.js";
import type { GradedDecision } from "../../standings/grade.js";
import { scaleOf } from "../../standings/run-state.js";
import { rowOf } from "../../stats/totals.js";

/** What one row is: a seat in a hand, a decision, or a bot's score in one round at one table. */
export type RowKind = "seats" | "decisions" | "rounds";

const VALUE_COLUMNS: Columns = { foldValue: "double", callValue: "double", raiseValue: "double", cost: "double" };

/** The last columns of a decision in a graded run. */
export function valueCells(decision: GradedDecision | undefined): Row {
  if (!decision) return [null, null, null, null];
  return [decision.values.fold, decision.values.call, decision.values.raise, decision.cost];
}

/** The scores of a round, under the names that a leaderboard has for them. */
function scoresOf({ terms }: Job): [string, Measure][] {
  const measures = measuresOf(terms);
  if (!isFreezeout(terms))
    return [
      ["rawBb100", "chips"],
      ["bb100", measures.at(-1)!],
    ];
  return [
    ["winShare", "wins"],
    ["meanPlace", "place"],
    ["prizeShare", "prize"],
  ];
}

export function columnsOf(job: Job, rows: RowKind, isGraded: boolean): Columns {
  const { labelColumns, unit } = kindOf(job.terms);
  if (rows === "seats") return { ...labelColumnsOf(labelColumns), ...SEAT_COLUMNS };
  if (rows === "decisions")
    return { ...labelColumnsOf(labelColumns), ...DECISION_COLUMNS, ...(isGraded && VALUE_COLUMNS) };
  const scores = scoresOf(job).map(([name]) => [name, "double"] as const);
  return { table: "int", round: "long", bot: "name", [unit]: "long", ...Object.fromEntries(scores) };
}

/** One for each entry at a table. `scores` are a match's, as a scorer gives them for one table. All count from 0. */
export function roundRows(job: Job, table: number, round: number, deals: number, scores: Float64Array): Row[] {
  const { terms } = job;
  const entries = job.tables[table]!;
  return [...new Set(entries)].map((entry) => {
    const plays = playsPerMatch(terms, deals) * entries.filter((each) => each === entry).length;
    const row = rowOf(0, entries, entries.indexOf(entry));
    const means = scoresOf(job).map(
      ([, measure]) =>
        (scaleOf(job, measure) * scores[measuresOf(terms).indexOf(measure) * terms.seats + row]!) / plays,
    );
    return [table + 1, round + 1, job.entries[entry]!.name, plays, ...means];
  });
}
