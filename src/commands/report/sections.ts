// The report's sections, from the whole field down to single hands.
import { RANK_LETTERS } from "../../game/cards.js";
import { SHORT_STREET_NAMES } from "../../game/rules.js";
import { describeAddress } from "../../match/address.js";
import { type FreezeoutTerms, isFreezeout } from "../../match/terms.js";
import { scoreOf } from "../../standings/summary.js";
import { leaderboardOf, leaderboardTitle } from "../../output/leaderboard.js";
import { headsUpRemarks } from "../../output/matrix.js";
import { styleTable } from "../../output/results.js";
import { drawCsv, drawHtml } from "../../output/table.js";
import { formatNet } from "../../output/hand.js";
import { formatPercent, formatSigned } from "../../output/text.js";
import { barChart, heatMap, intervalChart, lineChart } from "./charts.js";
import type { BotReport, ReportData } from "./data.js";
import { atTwoWidths, type Captions, csvButton, figure, formatTick, type Units } from "./drawing.js";
import { leadCourseOf, MOST_TOGETHER } from "./figures.js";
import { leftToRight } from "./labels.js";
import { type Markup, markup } from "../../output/markup.js";
import { rankingFigure, rankingRemarks } from "./ranking.js";
import { VIEWER } from "./viewer.js";

const WIDE = 1000;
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

export function leaderboardSection({ job, summary, bots }: ReportData, units: Units): Markup {
  const table = leaderboardOf(summary);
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
  const ranking = rankingFigure(summary, units, WIDE);
  const key = `${ranking ? "Each bot's mean over all its tables. " : ""}Error bars are 95% intervals. ${units.par === 0 ? COLOURS : "Bars start from an even share: blue is above it, and orange below."}`;
  return markup`<section id="leaderboard"><h2>${leftToRight(title)}</h2>${ranking}
    ${figure(
      {
        file: "leaderboard",
        title: `${ranking ? "Mean over all tables" : title}: ${units.inFull}`,
        key,
        csv: drawCsv(table),
      },
      atTwoWidths(WIDE, (width) => intervalChart(scores, units, width)),
    )}
    ${drawHtml(table)}
    ${rankingRemarks(summary)}${isFreezeout(job.terms) && tournamentNote(job.terms)}${notes}${adjusted}${tied}${unranked}</section>`;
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
      { file: "winnings", title: `Winnings over time: ${units.total}`, key },
      atTwoWidths(WIDE, (width) => lineChart(lines, axes, width, width < WIDE ? 240 : 320)),
    )}</section>`;
}

export function meetingsSection({ bots, matrix, summary }: ReportData, units: Units): Markup | null {
  if (summary.gauntlet) return null;
  const key = `${matrix.notes![0]!} Blue is a lead, and orange a deficit.${topNote(bots)}`;
  return markup`<section id="meetings"><h2>Who beats whom</h2>
    ${figure(
      { file: "who-beats-whom", title: `Who beats whom: ${units.inFull}`, key, csv: drawCsv(matrix) },
      atTwoWidths(WIDE, (width) => heatMap(matrix, units, width)),
    )}
    ${headsUpRemarks(summary).map((remark) => markup`<p>${leftToRight(remark)}</p>`)}</section>`;
}

export function styleSection({ bots }: ReportData): Markup {
  const table = styleTable(bots.map(({ row }) => row));
  return markup`<section id="style"><h2>Style</h2>
    <p class="caption"><span>The share of its hands in which a bot put in chips of its own free will, bet or raised, and reached the showdown; and the share of those showdowns that it won.</span>
    <span class="buttons">${csvButton("style", drawCsv(table))}</span></p>${drawHtml(table)}</section>`;
}

function panel(
  { row, course, byDoor, byStreet, bigHands }: BotReport,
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
  const hands = bigHands.map(
    ({ address, chips, story }, place) =>
      markup`<button data-hand="${index} ${place}"${story === null && " disabled"}><b>${formatNet(chips)}</b> chips<small>${describeAddress(address)}</small></button>`,
  );
  const captions = (name: string, heading: string, unit: string, key: string): Captions => ({
    file: `bot-${index + 1}-${name}`,
    title: `${row.name}: ${unit} ${heading.toLowerCase()}`,
    key,
    heading,
  });
  const chipsKey = `The bars count the chips really won, luck and all. ${COLOURS}`;
  return markup`<div class="panel"><h3><bdi>${row.name}</bdi>: ${units.score(scoreOf(row).mean)} ${units.name}${where}</h3><div class="three">
    ${figure(captions("door", "By door card", units.slices, chipsKey), barChart(byDoor, RANK_LETTERS.split(""), "door card", `${units.slices} with that card`))}
    ${figure(captions("street", "By street", units.slices, chipsKey), barChart(byStreet, [...SHORT_STREET_NAMES, "show"], "where the hand ended for it", `${units.slices}, of all its hands`))}
    ${settling && figure(captions("over-time", "Over time", units.name, "The line lies in its 95% band."), settling)}</div>
    ${hands.length > 0 && markup`<h3 class="hands">Biggest wins and losses</h3><div class="choices">${hands}</div>`}</div>`;
}

export function botsSection({ bots, summary }: ReportData, units: Units): Markup {
  return markup`<section id="bots"><h2>Each bot</h2>
    <p class="hint">Where its chips came from. The bars count the chips that it really won, luck and all.</p>
    <div class="choices">${bots.map(({ row }, index) => markup`<button data-bot="${index}"><bdi>${row.name}</bdi></button>`)}</div>
    ${bots.map((bot, index) => panel(bot, index, units, summary.gauntlet?.bot))}${VIEWER}</section>`;
}
