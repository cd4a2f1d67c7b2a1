import { streetName } from "../../game/rules.js";
import type { Cost, Grade, GradedDecision } from "../../standings/grade.js";
import { choiceWord, describeValues, gradeHeadline, rangeOf } from "../../output/grade-words.js";
import { formatHeld } from "../../output/story-words.js";
import { formatTable } from "../../output/table.js";
import { formatCount, formatSigned, paragraph, printable, shellWord } from "../../output/text.js";

const SPOTS_SHOWN = 5;
const DECISIONS_SHOWN = 5;

type Replayable = GradedDecision & { readonly hand: number; readonly replay: string };

function costTable(title: string, rows: readonly (readonly [string, Cost])[]): string {
  return formatTable(
    [{ title, text: true }, ...["times", "bb100 lost", "95%"].map((each) => ({ title: each }))],
    rows.map(([name, { times, bb100, ci95 }]) => [name, formatCount(times), formatSigned(bb100), rangeOf(ci95)]),
  );
}

function decisionLines(decision: Replayable): string {
  const { hand, street, cards, boards, pot, toCall, did, cost, stderr, replay } = decision;
  return [
    `Hand ${hand}, ${streetName(street)}: to ${choiceWord(decision, did)} cost ${cost.toFixed(1)} chips (±${(2 * stderr).toFixed(1)})`,
    `  ${formatHeld(cards.split(" "))} against ${boards.join(", ")}; pot ${pot}${toCall > 0 ? `, ${toCall} to call` : ""}`,
    `  ${describeValues(decision)}`,
    `  ${printable(replay)}`,
  ].join("\n");
}

/** The score, where the bot loses, and its costliest decisions. */
export function formatGrade(grade: Omit<Grade, "costliest"> & { costliest: Replayable[] }, folder: string): string {
  const spots = grade.spots.filter(({ times, bb100 }) => times > 0 && bb100 > 0).slice(0, SPOTS_SHOWN);
  const spotRows = spots.flatMap((spot) => [
    [spot.description, spot] as const,
    ...spot.boards.filter(({ times }) => times > 0).map((part) => [`  with the ${part.board} board`, part] as const),
  ]);
  const streetRows = grade.streets.map((each) => [streetName(each.street), each] as const);
  return [
    gradeHeadline(grade).map(paragraph).join("\n"),
    ...(streetRows.length > 0 ? [costTable("By street", streetRows)] : []),
    ...(spots.length > 0 ? [costTable("The costliest kinds of mistake", spotRows)] : []),
    ...grade.costliest.slice(0, DECISIONS_SHOWN).map(decisionLines),
    paragraph(grade.note),
    printable(`For a chart of its play on third street: razz report ${shellWord(folder)}`),
  ].join("\n\n");
}
