// The sections of a graded run: where the bot loses, the hands that show it, and how it plays third street.
import type { HandStory } from "../../formats/story.js";
import { streetName } from "../../game/rules.js";
import { choiceWord, costTable, describeValues, gradeHeadline } from "../../output/grade-words.js";
import { formatHeld } from "../../output/hand.js";
import { type Column, tableOf } from "../../output/table.js";
import { counted, formatCount, formatPercent } from "../../output/text.js";
import {
  type ChartCell,
  chargesOf,
  DOORS,
  type Grade,
  type GradedDecision,
  type GradedHand,
  type GradeSpot,
  HOLDINGS,
} from "../../standings/grade.js";
import { caption, drawHtml, type Markup, markup, section } from "./html.js";
import type { Viewer } from "./viewer.js";

const KINDS_SHOWN = 12;

/** In a contest, it has no `costliest` and no `examples`, since their cards are those of the contest's seed. */
export interface ShownGrade extends Grade {
  readonly examples: readonly (Example & { readonly story: HandStory | null })[];
}

/** A kind of mistake, with the better or the worse board. */
type Kind = Pick<GradeSpot, "street" | "mistake"> & GradeSpot["boards"][number];

/** A decision to open the viewer at. */
interface Example {
  readonly hand: number;
  readonly step: number;
  readonly of: string | GradedDecision;
  /** All those of its hand. */
  readonly decisions: readonly GradedDecision[];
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
  return [...worst, ...grade.costliest.map((decision) => ({ ...decision, of: decision }))].map(
    ({ hand, step, of }) => ({ hand, step, of, decisions: hands[hand - 1]?.decisions ?? [] }),
  );
}

/** `run` is the folder, as a word of a command. */
export function costsSection(grade: ShownGrade, viewer: Viewer, run: string): Markup {
  const buttonOf = (of: Example["of"]): Markup | string => {
    const example = grade.examples.find((each) => each.of === of);
    if (!example) return "";
    const { hand, step, story, decisions } = example;
    return viewer.button(`Hand ${hand}`, story, {
      hero: story?.seats.findIndex(({ name }) => name === grade.bot) ?? 0,
      isAsSeen: true,
      command: `razz replay ${run} --hand ${hand}`,
      remarks: new Map(decisions.map((decision) => [decision.step, describeValues(decision)])),
      action: step,
    });
  };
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
  const hasHands = grade.examples.length > 0;
  const kinds = costTable<string | Markup>(
    "kind of mistake",
    costlyKinds(grade).map((each) => [each.description, each]),
    hasHands && { title: "at its worst", of: ([description]) => buttonOf(description) },
  );
  const seen = (decision: GradedDecision): Markup => {
    const { cards, boards, pot } = decision;
    return markup`${formatHeld(cards.split(" "))} against ${boards.join(", ")}; pot ${formatCount(pot)}<small>${describeValues(decision)}</small>`;
  };
  const decisions = tableOf<GradedDecision, string | Markup>(
    [
      { title: "what it saw", text: true, of: seen },
      { title: "it chose to", text: true, of: (each) => choiceWord(each, each.did) },
      { title: "chips lost", of: ({ cost }) => cost.toFixed(1) },
      { title: "to see it", of: buttonOf },
    ],
    grade.costliest,
  );
  return section(
    "grade",
    "What its decisions cost",
    caption(`${gradeHeadline(grade)[0]} ${grade.note}`, "costs", { figures }),
    [streets, kinds].map(drawHtml),
    hasHands && markup`<h3>The costliest decisions</h3>${drawHtml(decisions)}`,
  );
}

function chartTable(chart: readonly ChartCell[], verb: "enters" | "raises"): Markup {
  const against = (door: string): Column<string, string | Markup> => ({
    title: `against ${door}`,
    of(holding) {
      const found = chart.find((each) => each.holding === holding && each.door === door);
      if (!found) return "";
      const [own, theirs] = [found.bot[verb], found.reference[verb]];
      return markup`<span class="shade ${own < theirs ? "loss" : "win"}" style="--share:${45 * Math.abs(own - theirs)}%">
        <b>${formatPercent(own, 0)}</b> / ${formatPercent(theirs, 0)}<small>${counted(found.hands, "hand")}</small></span>`;
    },
  });
  const columns = [{ title: "its hand", text: true, of: String }, ...DOORS.map(([door]) => against(door))];
  const holdings = HOLDINGS.map(([holding]) => holding);
  return markup`<h3>How often it ${verb}</h3>${drawHtml(tableOf(columns, holdings))}`;
}

export function strategySection({ chart, bot, against }: Grade): Markup {
  const figures = chart.map(({ bot: own, reference, ...cell }) => ({
    ...cell,
    ...own,
    referenceEnters: reference.enters,
    referenceRaises: reference.raises,
  }));
  const key =
    `Its first decision of each hand, by the highest of its three cards and the lowest other door card. Each cell has ${bot}'s share in bold, ` +
    `and then what ${against} would have done with the same hands. Blue is more often than that, and orange less.`;
  const tables = [chartTable(chart, "enters"), chartTable(chart, "raises")];
  return section("strategy", "Strategy on third street", caption(key, "strategy", { figures }), tables);
}
