import { streetName } from "../../game/rules.js";
import type { Grade, GradedDecision } from "../../standings/grade.js";
import { choiceWord, costTable, describeValues, gradeHeadline } from "../../output/grade-words.js";
import { formatHeld } from "../../output/hand.js";
import { drawText } from "../../output/table.js";
import { paragraph, printable, shellWord } from "../../output/text.js";

const SPOTS_SHOWN = 5;
const DECISIONS_SHOWN = 5;

type Replayable = GradedDecision & { readonly hand: number; readonly replay: string };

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
    ...(streetRows.length > 0 ? [drawText(costTable("By street", streetRows))] : []),
    ...(spots.length > 0 ? [drawText(costTable("The costliest kinds of mistake", spotRows))] : []),
    ...grade.costliest.slice(0, DECISIONS_SHOWN).map(decisionLines),
    paragraph(grade.note),
    printable(`For a chart of its play on third street: razz report ${shellWord(folder)}`),
  ].join("\n\n");
}
