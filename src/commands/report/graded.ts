// The sections of a graded run: where the bot loses, and how it plays third street.
import { streetName } from "../../game/rules.js";
import { type ChartCell, DOORS, type Grade, HOLDINGS } from "../../standings/grade.js";
import { choiceWord, costTable, describeValues, gradeHeadline } from "../../output/grade-words.js";
import { drawCsv, drawHtml } from "../../output/table.js";
import { formatHeld } from "../../output/hand.js";
import { counted, formatCount, formatPercent } from "../../output/text.js";
import { csvButton } from "./drawing.js";
import { leftToRight } from "./labels.js";
import { type Markup, markup } from "../../output/markup.js";

const SPOTS_SHOWN = 12;

function costsSection(grade: Grade, run: string): Markup {
  const parts = grade.spots.flatMap(({ boards }) => boards).toSorted((a, b) => b.bb100 - a.bb100);
  const csv = drawCsv({
    figures: parts.map(({ description, times, bb100, ci95 }) => ({
      description,
      times,
      bb100,
      ci95Low: ci95?.[0],
      ci95High: ci95?.[1],
    })),
  });
  const costly = parts.filter(({ times, bb100 }) => times > 0 && bb100 > 0).slice(0, SPOTS_SHOWN);
  const decisions = grade.costliest.map(
    (
      decision,
    ) => markup`<tr><td class="text">${formatHeld(decision.cards.split(" "))} against ${decision.boards.join(", ")}; pot ${formatCount(decision.pot)}
      <div class="hint">${describeValues(decision)}</div></td><td class="text">${choiceWord(decision, decision.did)}</td><td>${decision.cost.toFixed(1)}</td>
      <td class="text"><code>${`razz replay ${run} --hand ${decision.hand}`}</code></td></tr>`,
  );
  return markup`<section id="grade"><h2>What its decisions cost</h2>
    <p class="caption"><span>${leftToRight(`${gradeHeadline(grade)[0]} ${grade.note}`)}</span><span class="buttons">${csvButton("costs", csv)}</span></p>
    ${drawHtml(
      costTable(
        "street",
        grade.streets.map((each) => [streetName(each.street), each]),
      ),
    )}
    ${drawHtml(
      costTable(
        "kind of mistake",
        costly.map((each) => [each.description, each]),
      ),
    )}
    <h3>The costliest decisions</h3>
    <div class="scroll"><table><thead><tr><th class="text">what it saw</th><th class="text">it chose to</th><th>chips lost</th><th class="text">to see the hand</th></tr></thead>
    <tbody>${decisions}</tbody></table></div></section>`;
}

function chartTable(chart: readonly ChartCell[], verb: "enters" | "raises"): Markup {
  const cell = (holding: string, door: string): Markup => {
    const found = chart.find((each) => each.holding === holding && each.door === door);
    if (!found) return markup`<td></td>`;
    const [own, theirs] = [found.bot[verb], found.reference[verb]];
    const shade = `color-mix(in srgb, var(${own < theirs ? "--loss" : "--win"}) ${Math.round(45 * Math.abs(own - theirs))}%, transparent)`;
    return markup`<td style="background:${shade}"><b>${formatPercent(own, 0)}</b> / ${formatPercent(theirs, 0)}<div class="hint">${counted(found.hands, "hand")}</div></td>`;
  };
  const rows = HOLDINGS.map(
    ([holding]) =>
      markup`<tr><th class="text" scope="row">${holding}</th>${DOORS.map(([door]) => cell(holding, door))}</tr>`,
  );
  return markup`<h3>How often it ${verb}</h3><div class="scroll"><table><thead><tr><th class="text">its hand</th>
    ${DOORS.map(([door]) => markup`<th>against ${door}</th>`)}</tr></thead><tbody>${rows}</tbody></table></div>`;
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

/** `run` is the folder, as a word of a command. */
export function gradedSections(grade: Grade | null, run: string): Markup | null {
  return (
    grade &&
    markup`${costsSection(grade, run)}${chartSection(grade)}
    <p class="hint">The sections below count chips, as for any run, and so are far less sure than the grade.</p>`
  );
}
