// The sections of a graded run: where the bot loses, the hands that show it, and how it plays third street.
import type { HandStory } from "../../formats/story.js";
import { streetName } from "../../game/rules.js";
import { addressFlags } from "../../match/kind.js";
import { choiceWord, costTable, describeValues, gradeHeadline } from "../../output/grade-words.js";
import { formatHeld } from "../../output/hand.js";
import { type Column, limitsOf, tableOf } from "../../output/table.js";
import { counted, formatCount, formatPercent } from "../../output/text.js";
import { type ChartCell, chargesOf, DOORS, type Grade, HOLDINGS } from "../../standings/grade.js";
import type { GradedDecision, GradedHand, GradeSpot } from "../../standings/grade.js";
import { caption, drawHtml, type Markup, markup, section } from "./html.js";
import { handButton } from "./viewer.js";

const KINDS_SHOWN = 12;

/** A kind of mistake, with the better or the worse board. */
type Kind = Pick<GradeSpot, "street" | "mistake"> & GradeSpot["boards"][number];

/** A decision to open the viewer at. */
type Example = Pick<GradedDecision, "step"> & { readonly hand: number };

/** In a contest, it has no `costliest` and no `graded` hands, since their cards are those of the contest's seed. */
export interface ShownGrade extends Grade {
  readonly graded: readonly GradedHand[];
  /** The costly kinds of mistake, each with its worst decision. */
  readonly kinds: readonly (Kind & { readonly worst: Example | undefined })[];
}

function kindsOf({ spots }: Grade): Kind[] {
  return spots
    .flatMap(({ street, mistake, boards }) => boards.map((part) => ({ street, mistake, ...part })))
    .toSorted((a, b) => b.bb100 - a.bb100);
}

export function shownGrade(grade: Grade, graded: readonly GradedHand[]): ShownGrade {
  const mistakes = graded
    .flatMap(({ decisions }, index) =>
      decisions.flatMap((each) => chargesOf(each, index + 1).map((charge) => ({ ...charge, step: each.step }))),
    )
    .filter(({ isMade }) => isMade)
    .toSorted((a, b) => b.cost - a.cost);
  const worstOf = ({ street, mistake, board }: Kind): Example | undefined =>
    mistakes.find((each) => each.street === street && each.mistake === mistake && each.board === board);
  const costly = kindsOf(grade).filter(({ times, bb100 }) => times > 0 && bb100 > 0);
  return { ...grade, graded, kinds: costly.slice(0, KINDS_SHOWN).map((kind) => ({ ...kind, worst: worstOf(kind) })) };
}

export function examplesOf({ kinds, costliest }: ShownGrade): Example[] {
  return [...kinds.flatMap(({ worst }) => worst ?? []), ...costliest];
}

/** `run` is the folder, as a word of a command. */
export function costsSection(grade: ShownGrade, stories: ReadonlyMap<string, HandStory | null>, run: string): Markup {
  const buttonOf = ({ hand, step }: Example): Markup => {
    const remarks = new Map(grade.graded[hand - 1]?.decisions.map((each) => [each.step, describeValues(each)]));
    const showing = { hero: grade.bot, isAsSeen: true, remarks, action: step };
    const story = stories.get(addressFlags({ table: 1, hand })) ?? null;
    return handButton(`Hand ${hand}`, story, { ...showing, command: `razz replay ${run} --hand ${hand}` });
  };
  const figures = kindsOf(grade).map(({ description, times, bb100, ci95 }) => {
    return { description, times, bb100, ...limitsOf("ci95", ci95) };
  });
  const streets = costTable(
    "street",
    grade.streets.map((each) => [streetName(each.street), each]),
  );
  const hasHands = examplesOf(grade).length > 0;
  const worst = new Map(grade.kinds.map((kind) => [kind.description, kind.worst && buttonOf(kind.worst)]));
  const kinds = costTable<string | Markup>(
    "kind of mistake",
    grade.kinds.map((each) => [each.description, each]),
    hasHands && { title: "at its worst", of: ([name]) => worst.get(name) ?? "" },
  );
  const seen = (decision: GradedDecision): Markup => {
    const { cards, boards, pot } = decision;
    return markup`${formatHeld(cards.split(" "))} against ${boards.join(", ")}; pot ${formatCount(pot)}<small>${describeValues(decision)}</small>`;
  };
  const decisions = tableOf<GradedDecision & Example, string | Markup>(
    [
      { title: "what it saw", text: true, of: seen },
      { title: "it chose to", text: true, of: (each) => choiceWord(each, each.did) },
      { title: "chips lost", of: ({ cost }) => cost.toFixed(1) },
      { title: "to see it", of: buttonOf },
    ],
    grade.costliest,
  );
  const key = caption(`${gradeHeadline(grade)[0]} ${grade.note}`, "costs", { figures });
  const costliest = hasHands && markup`<h3>The costliest decisions</h3>${drawHtml(decisions)}`;
  return section("grade", "What its decisions cost", key, [streets, kinds].map(drawHtml), costliest);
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
