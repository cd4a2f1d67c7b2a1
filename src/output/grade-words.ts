// A grade in words, for the terminal and the report alike.
import { ACTIONS } from "../bot/encoding.js";
import type { Choice, Cost, Grade, GradedDecision } from "../standings/grade.js";
import { type Column, type Table, tableOf } from "./table.js";
import { counted, formatCount, formatInterval, formatPercent, formatSigned } from "./text.js";

/** What was played, and the score. */
export function gradeHeadline(grade: Omit<Grade, "costliest">): string[] {
  const { bot, against, seats, seed, hands, decisions, bb100, ci95, handsSaved } = grade;
  const table = seats === 2 ? "heads-up" : `at a table of ${seats}`;
  const saved =
    handsSaved === null || handsSaved < 1.5
      ? ""
      : ` Plain chips would need about ${Number(handsSaved.toPrecision(2))} times as many hands.`;
  return [
    `${bot} against ${against}, ${table}: ${counted(hands, "hand")}, ${counted(decisions, "decision")}, seed ${seed}.`,
    `${bot} makes ${formatSigned(bb100)} bb100 (${formatInterval(ci95)}).${saved}`,
  ];
}

/** What each of some kinds of decision cost, by name. */
export function costTable<Cell = string>(
  title: string,
  rows: readonly (readonly [string, Cost])[],
  last: Column<readonly [string, Cost], Cell> | false = false,
): Table<string | Cell> {
  return tableOf<readonly [string, Cost], string | Cell>(
    [
      { title, text: true, of: ([name]) => name },
      { title: "times", of: ([, { times }]) => formatCount(times) },
      { title: "bb100 lost", of: ([, { bb100 }]) => formatSigned(bb100) },
      { title: "95%", of: ([, { ci95 }]) => ci95?.map((limit) => formatSigned(limit)).join(" to ") ?? "" },
      last,
    ],
    rows,
  );
}

/** A choice as it is called at this decision: with no bet to face, a call is a check or the bring-in. */
export function choiceWord({ values, toCall }: GradedDecision, choice: Choice): string {
  if (values.fold !== null) return choice;
  return choice === "raise" ? "bet" : toCall > 0 ? "bring in" : "check";
}

/** `worth: fold 0.0, call +3.2, raise -1.0; reference: call 80%, raise 20%`. */
export function describeValues(decision: GradedDecision): string {
  const { values, reference } = decision;
  const worth = ACTIONS.flatMap((choice) =>
    values[choice] === null ? [] : `${choiceWord(decision, choice)} ${formatSigned(values[choice], 1)}`,
  );
  const mix = ACTIONS.filter((choice) => reference[choice] > 0).map(
    (choice) =>
      `${choiceWord(decision, choice)}${reference[choice] < 1 ? ` ${formatPercent(reference[choice], 0)}` : ""}`,
  );
  return `worth: ${worth.join(", ")}; reference: ${mix.join(", ")}`;
}
