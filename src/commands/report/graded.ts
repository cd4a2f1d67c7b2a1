// The sections of a graded run: where the bot loses, the hands that show it, and how it plays third street.
import { type HandStory, storyAsSeenBy } from "../../formats/story.js";
import { streetName } from "../../game/rules.js";
import { choiceWord, costTable, describeValues, gradeHeadline } from "../../output/grade-words.js";
import { formatHeld } from "../../output/hand.js";
import { leftToRight, type Markup, markup } from "../../output/markup.js";
import { type Column, drawCsv, drawHtml, tableOf } from "../../output/table.js";
import { counted, formatCount, formatPercent } from "../../output/text.js";
import {
  type ChartCell,
  chargesOf,
  DOORS,
  type Grade,
  type GradedHand,
  type GradeSpot,
  HOLDINGS,
} from "../../standings/grade.js";
import { csvButton } from "./drawing.js";
import type { ViewerHand } from "./viewer-hand.js";
import { handButton, viewerHand } from "./viewer.js";

const KINDS_SHOWN = 12;

export interface ShownGrade extends Grade {
  readonly gradedHands: readonly GradedHand[];
  /** The hands of its examples, by number. */
  readonly stories: ReadonlyMap<number, HandStory | null>;
}

/** A kind of mistake, with the better or the worse board. */
type Kind = Pick<GradeSpot, "street" | "mistake"> & GradeSpot["boards"][number];

/** A decision to open the viewer at. */
interface Example {
  readonly hand: number;
  readonly step: number;
  readonly of: string | Grade["costliest"][number];
}

function kindsOf({ spots }: Grade): Kind[] {
  return spots
    .flatMap(({ street, mistake, boards }) => boards.map((part) => ({ street, mistake, ...part })))
    .toSorted((a, b) => b.bb100 - a.bb100);
}

function costlyKinds(grade: Grade): Kind[] {
  return kindsOf(grade)
    .filter(({ times, bb100 }) => times > 0 && bb100 > 0)
    .slice(0, KINDS_SHOWN);
}

/** The worst decision of each costly kind, which it is `of` by its description, and then the costliest of all. */
export function examplesOf(grade: Grade, hands: readonly GradedHand[]): Example[] {
  const mistakes = hands
    .flatMap(({ decisions }, index) =>
      decisions.flatMap((decision) =>
        chargesOf(decision, index + 1).map((charge) => ({ ...charge, step: decision.step })),
      ),
    )
    .filter(({ isMade }) => isMade)
    .toSorted((a, b) => b.cost - a.cost);
  const worst = costlyKinds(grade).flatMap(({ street, mistake, board, description }) => {
    const found = mistakes.find((each) => each.street === street && each.mistake === mistake && each.board === board);
    return found ? { ...found, of: description } : [];
  });
  return [...worst, ...grade.costliest.map((decision) => ({ ...decision, of: decision }))];
}

/** A hand as the graded bot saw it, with what each of its choices was worth. */
function exampleHand(
  { bot, gradedHands, stories }: ShownGrade,
  { hand, step }: Example,
  run: string,
): ViewerHand | null {
  const story = stories.get(hand);
  if (!story) return null;
  const hero = story.seats.findIndex(({ name }) => name === bot);
  const remarks = gradedHands[hand - 1]?.decisions.map(
    (decision) => [decision.step, describeValues(decision)] as const,
  );
  const command = `razz replay ${run} --hand ${hand}`;
  return viewerHand(storyAsSeenBy(story, hero), {
    hero,
    isAsSeen: true,
    command,
    remarks: new Map(remarks),
    action: step,
  });
}

function costsSection(grade: Grade, buttonOf: (of: Example["of"]) => Markup): Markup {
  const figures = kindsOf(grade).map(({ description, times, bb100, ci95 }) => ({
    description,
    times,
    bb100,
    ci95Low: ci95?.[0],
    ci95High: ci95?.[1],
  }));
  const streets = costTable(
    "street",
    grade.streets.map((each) => [streetName(each.street), each]),
  );
  const kinds = costTable(
    "kind of mistake",
    costlyKinds(grade).map((each) => [each.description, each]),
    {
      title: "at its worst",
      of: () => "",
      html: ([description]) => buttonOf(description),
    },
  );
  const seen = ({ cards, boards, pot }: Grade["costliest"][number]): string =>
    `${formatHeld(cards.split(" "))} against ${boards.join(", ")}; pot ${formatCount(pot)}`;
  const decisions = tableOf(
    [
      {
        title: "what it saw",
        text: true,
        of: seen,
        html: (each) => markup`${seen(each)}<small>${describeValues(each)}</small>`,
      },
      { title: "it chose to", text: true, of: (each) => choiceWord(each, each.did) },
      { title: "chips lost", of: ({ cost }) => cost.toFixed(1) },
      { title: "to see it", of: () => "", html: buttonOf },
    ],
    grade.costliest,
  );
  return markup`<section id="grade"><h2>What its decisions cost</h2>
    <p class="caption"><span>${leftToRight(`${gradeHeadline(grade)[0]} ${grade.note}`)}</span><span class="buttons">${csvButton("costs", drawCsv({ figures }))}</span></p>
    ${drawHtml(streets)}${drawHtml(kinds)}<h3>The costliest decisions</h3>${drawHtml(decisions)}</section>`;
}

function chartTable(chart: readonly ChartCell[], verb: "enters" | "raises"): Markup {
  const against = (door: string): Column<string> => ({
    title: `against ${door}`,
    of: () => "",
    html(holding) {
      const found = chart.find((each) => each.holding === holding && each.door === door);
      if (!found) return markup``;
      const [own, theirs] = [found.bot[verb], found.reference[verb]];
      return markup`<span class="shade ${own < theirs ? "loss" : "win"}" style="--share:${45 * Math.abs(own - theirs)}%">
        <b>${formatPercent(own, 0)}</b> / ${formatPercent(theirs, 0)}<small>${counted(found.hands, "hand")}</small></span>`;
    },
  });
  const columns = [{ title: "its hand", text: true, of: String }, ...DOORS.map(([door]) => against(door))];
  return markup`<h3>How often it ${verb}</h3>${drawHtml(
    tableOf(
      columns,
      HOLDINGS.map(([holding]) => holding),
    ),
  )}`;
}

function chartSection({ chart, bot, against }: Grade): Markup {
  const csv = drawCsv({
    figures: chart.map(({ bot: own, reference, ...cell }) => ({
      ...cell,
      ...own,
      referenceEnters: reference.enters,
      referenceRaises: reference.raises,
    })),
  });
  const key =
    `Its first decision of each hand, by the highest of its three cards and the lowest other door card. Each cell has ${bot}'s share in bold, ` +
    `and then what ${against} would have done with the same hands. Blue is more often than that, and orange less.`;
  return markup`<section id="strategy"><h2>Strategy on third street</h2>
    <p class="caption"><span>${leftToRight(key)}</span><span class="buttons">${csvButton("strategy", csv)}</span></p>
    ${chartTable(chart, "enters")}${chartTable(chart, "raises")}</section>`;
}

/** The sections, and the viewer's `group` of hands that they lead to. `run` is the folder, as a word of a command. */
export function gradedSections(grade: ShownGrade, run: string, group: number): [Markup, (ViewerHand | null)[]] {
  const examples = examplesOf(grade, grade.gradedHands);
  const hands = examples.map((example) => exampleHand(grade, example, run));
  const buttonOf = (of: Example["of"]): Markup => {
    const index = examples.findIndex((example) => example.of === of);
    return index < 0 ? markup`` : handButton(group, index, `Hand ${examples[index]!.hand}`, hands[index] === null);
  };
  return [markup`${costsSection(grade, buttonOf)}${chartSection(grade)}`, hands];
}
