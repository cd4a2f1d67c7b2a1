// The report's sections, from the whole field down to single hands.
import { listOf } from "../../base/spelling.js";
import { RANK_LETTERS } from "../../game/cards.js";
import { SHORT_STREET_NAMES } from "../../game/rules.js";
import { describeAddress } from "../../match/kind.js";
import { type FreezeoutTerms, isFreezeout } from "../../match/terms.js";
import { formatNet } from "../../output/hand.js";
import { leaderboardOf, leaderboardTitle, movesOf } from "../../output/leaderboard.js";
import { leftToRight, type Markup, markup } from "../../output/markup.js";
import { headsUpRemarks } from "../../output/matrix.js";
import { styleTable } from "../../output/results.js";
import { drawCsv, drawHtml } from "../../output/table.js";
import { counted, formatPercent, formatSigned } from "../../output/text.js";
import { placesOf, scoreOf, type Summary } from "../../standings/summary.js";
import { barChart, heatMap, intervalChart, lineChart } from "./charts.js";
import { type BotReport, leadCourseOf, MOST_TOGETHER, type ReportData } from "./data.js";
import { atTwoWidths, type Captions, csvButton, figure, formatTick, type Units, WIDE } from "./drawing.js";
import { handButton } from "./viewer.js";

const MOST_MOVES = 3;
const COLOURS = "Blue is a win, and orange a loss.";

function topNote(bots: readonly BotReport[]): string {
  return bots.length > MOST_TOGETHER ? ` The first ${MOST_TOGETHER} bots are shown.` : "";
}

/** What a freezeout is played for, and how often. */
function tournamentNote({ payouts, duplicate, seats }: FreezeoutTerms): Markup {
  const prizes = payouts
    .flatMap((share, place) => (share > 0 ? `${formatPercent(share)} to place ${place + 1}` : []))
    .join(", ");
  const plays = duplicate
    ? `Each tournament is played ${seats} times, once in every rotation of the seats, and “wins” counts them all.`
    : "Each tournament is played once.";
  return markup`<p class="hint">The prizes: ${prizes}. ${plays}</p>`;
}

/** The scores that a ranking goes by, unless they are the means. */
function rankingFigure(summary: Summary, units: Units): Markup | null {
  const { ranking } = summary;
  if (!ranking || ranking.by === "mean") return null;
  const isNash = ranking.by === "nash";
  const scores = ranking.places.map(({ name, score }) => ({
    name,
    mean: score,
    stderr: null,
    ci95: null,
  }));
  const own = isNash && units.isShare ? { ...units, par: 0, inFull: `${units.inFull}, less an even share` } : units;
  const key = isNash
    ? "Each bot's result against the mix. The bots that are in it break even."
    : "Each bot's mean against those that were left when it was dropped. The bots are in the order of the ranking, which is by how long they lasted.";
  return figure(
    { file: "ranking", title: `${leaderboardTitle(summary)}: ${own.inFull}`, key },
    atTwoWidths((width) => intervalChart(scores, own, width)),
  );
}

/** Who took the lead, who is new, who has left, and who has moved most. */
function changesSince({ job, summary }: ReportData): Markup | false {
  const { reused, gauntlet } = summary;
  if (!reused || gauntlet) return false;
  const [places, moves] = [placesOf(summary), movesOf(summary)];
  const names = [...places.keys()];
  const say = (some: readonly string[], one: string, many: string): string[] =>
    some.length === 0 ? [] : [`${listOf(some, "and")} ${some.length === 1 ? one : many}.`];
  const moved = [...moves].filter(([, move]) => move !== 0).toSorted(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  const largest = moved
    .slice(0, MOST_MOVES)
    .map(([name, move]) => `${name} is ${move > 0 ? "up" : "down"} ${counted(Math.abs(move), "place")}`);
  const sentences = [
    ...say(
      names.filter((name) => places.get(name) === 1 && moves.get(name) !== 0),
      "took the lead",
      "took the lead",
    ),
    ...say(
      names.filter((name) => !moves.has(name)),
      "is new",
      "are new",
    ),
    ...say(job.reused?.left ?? [], "has left", "have left"),
    ...say(
      reused.places.map(({ name }) => name).filter((name) => !places.has(name)),
      "no longer has a rank",
      "no longer have a rank",
    ),
    ...(moved.length === 0
      ? []
      : [`${moved.length > MOST_MOVES ? `Of ${moved.length} moves, the largest: ` : ""}${listOf(largest, "and")}.`]),
  ];
  return markup`<p>${leftToRight(`Since the reused run: ${sentences.join(" ") || "no place has changed."}`)}</p>`;
}

export function leaderboardSection(data: ReportData, units: Units): Markup {
  const { job, summary, bots } = data;
  const table = leaderboardOf(summary, true);
  const scores =
    summary.gauntlet?.opponents.map(({ name, lead }) => ({ ...lead, name: `vs ${name}` })) ??
    bots.map(({ row }) => ({ ...scoreOf(row), name: row.name }));
  const notes = table.notes!.map((note) => markup`<p class="hint">${leftToRight(note)}</p>`);
  const adjusted =
    summary.handsSaved !== null &&
    markup`<p class="hint">bb100 has the luck of the cards taken out, and chips are those really won.
    Plain chips would need ${summary.handsSaved.toFixed(1)} times as many hands for the same intervals.</p>`;
  const tied =
    table.columns.some(({ title }) => title === "tied #") &&
    markup`<p class="hint">“tied #” lists the ranks that a bot cannot yet be told from.</p>`;
  const unranked = summary.bots
    .filter(({ style }) => style === undefined)
    .map(
      ({ name, reason }) =>
        markup`<p><b><bdi>${name}</bdi></b> ${reason === undefined ? "has no rank: all of its tables are left out." : `is disqualified, and its tables are left out: ${reason.replaceAll("\n", " ")}`}</p>`,
    );
  const title = leaderboardTitle(summary);
  const ranking = rankingFigure(summary, units);
  const key = `${ranking ? "Each bot's mean over all its tables. " : ""}Error bars are 95% intervals. ${units.par === 0 ? COLOURS : "Bars start from an even share: blue is above it, and orange below."}`;
  return markup`<section id="leaderboard"><h2>${leftToRight(title)}</h2>${changesSince(data)}${ranking}
    ${figure(
      {
        file: "leaderboard",
        title: `${ranking ? "Mean over all tables" : title}: ${units.inFull}`,
        key,
        csv: drawCsv(table),
      },
      atTwoWidths((width) => intervalChart(scores, units, width)),
    )}
    ${drawHtml(table)}
    ${isFreezeout(job.terms) && tournamentNote(job.terms)}${notes}${adjusted}${tied}${unranked}</section>`;
}

export function winningsSection({ bots, state, job, summary: { gauntlet } }: ReportData, units: Units): Markup | null {
  if (state === null) return null;
  const courses =
    gauntlet?.opponents
      .slice(0, MOST_TOGETHER)
      .map((opponent) => ({ name: `vs ${opponent.name}`, course: leadCourseOf(job, state, opponent) })) ??
    bots.slice(0, MOST_TOGETHER).map(({ row, course }) => ({ name: row.name, course }));
  const lines = courses.map(({ name, course }) => ({
    name,
    points: [{ plays: 0, value: 0, low: 0, high: 0 }, ...course.map(({ plays, total }) => ({ plays, ...total }))],
  }));
  const luck = job.terms.estimator === "adjusted" && units.par === 0 ? " The luck of the cards is taken out." : "";
  const axes = { x: units.plays, y: units.total, tick: formatTick, value: formatSigned };
  const what = gauntlet
    ? `, and is the lead of ${gauntlet.bot} over one opponent`
    : job.tables.length > 1
      ? ", and is a mean over the bot's tables"
      : "";
  const key = `Each line lies in its 95% band${what}.${luck}${topNote(bots)}`;
  return markup`<section id="winnings"><h2>Winnings over time</h2>
    ${figure(
      { file: "winnings", title: `Winnings over time: ${units.total}`, key, names: lines.map(({ name }) => name) },
      atTwoWidths((width) => lineChart(lines, axes, width, width < WIDE ? 240 : 320)),
    )}</section>`;
}

export function meetingsSection({ bots, matrix, summary }: ReportData, units: Units): Markup | null {
  if (summary.gauntlet) return null;
  const key = `${matrix.notes![0]!} Blue is a lead, and orange a deficit.${topNote(bots)}`;
  return markup`<section id="meetings"><h2>Who beats whom</h2>
    ${figure(
      {
        file: "who-beats-whom",
        title: `Who beats whom: ${units.inFull}`,
        key,
        csv: drawCsv(matrix),
        names: [...matrix.meetings.keys()],
      },
      atTwoWidths((width) => heatMap(matrix, units, width)),
    )}
    ${headsUpRemarks(summary).map((remark) => markup`<p>${leftToRight(remark)}</p>`)}</section>`;
}

export function styleSection({ bots }: ReportData): Markup {
  const table = styleTable(bots.map(({ row }) => row));
  return markup`<section id="style"><h2>Style</h2>
    <p class="caption"><span>The share of its hands in which a bot put in chips of its own free will, bet or raised, and reached the showdown; and the share of those showdowns that it won.</span>
    <span class="buttons">${csvButton("style", drawCsv(table))}</span></p>${drawHtml(table)}</section>`;
}

function panelCharts(
  { row, course, byDoor, byStreet }: BotReport,
  index: number,
  units: Units,
  first?: string,
): Markup {
  const where = first === undefined ? "" : row.name === first ? " over all its tables" : ` where it met ${first}`;
  const points = course.map(({ plays, rate }) => ({ plays, ...rate }));
  const settling =
    points.length > 0 &&
    lineChart(
      [{ name: row.name, points }],
      { x: units.plays, y: `${units.name} so far`, tick: units.tick, value: units.score },
      330,
      160,
    );
  const captions = (name: string, heading: string, unit: string, key: string): Captions => ({
    file: `bot-${index + 1}-${name}`,
    title: `${row.name}: ${unit} ${heading.toLowerCase()}`,
    key,
    heading,
  });
  const chipsKey = `The bars count the chips really won, luck and all. ${COLOURS}`;
  return markup`<h3><bdi>${row.name}</bdi>: ${units.score(scoreOf(row).mean)} ${units.name}${where}</h3><div class="three">
    ${figure(captions("door", "By door card", units.slices, chipsKey), barChart(byDoor, RANK_LETTERS.split(""), "door card", `${units.slices} with that card`))}
    ${figure(captions("street", "By street", units.slices, chipsKey), barChart(byStreet, [...SHORT_STREET_NAMES, "show"], "where the hand ended for it", `${units.slices}, of all its hands`))}
    ${settling && figure(captions("over-time", "Over time", units.name, "The line lies in its 95% band."), settling)}</div>`;
}

/** Each bot's charts and its biggest hands. A grade says more than charts of plain chips, and so has only the hands. */
export function botsSection({ bots, summary, grade }: ReportData, units: Units): Markup {
  const panels = bots.map((bot, index) => {
    const hands = bot.bigHands.map(({ address, chips, story }, place) =>
      handButton(
        index,
        place,
        markup`<b>${formatNet(chips)}</b> chips<small>${describeAddress(address)}</small>`,
        story === null,
      ),
    );
    return markup`<div class="panel">${!grade && panelCharts(bot, index, units, summary.gauntlet?.bot)}
      ${hands.length > 0 && markup`<h3 class="hands">Biggest wins and losses</h3><div class="choices">${hands}</div>`}</div>`;
  });
  return markup`<section id="bots"${grade !== null && markup` class="guide"`}><h2>Each bot</h2>
    ${!grade && markup`<p class="hint">Where its chips came from. The bars count the chips that it really won, luck and all.</p>`}
    <div class="choices">${bots.map(({ row }, index) => markup`<button data-bot="${index}"><bdi>${row.name}</bdi></button>`)}</div>${panels}</section>`;
}
