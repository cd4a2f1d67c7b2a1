// The report of a whole run: its sections, from the whole field down to single hands.
import { basename, isAbsolute } from "node:path";
import { listOf } from "../../base/spelling.js";
import { RANK_LETTERS } from "../../game/cards.js";
import { SHORT_STREET_NAMES } from "../../game/rules.js";
import { addressFlags, describeAddress } from "../../match/kind.js";
import { type FreezeoutTerms, isFreezeout } from "../../match/terms.js";
import { leaderboardOf, leaderboardTitle, movesOf } from "../../output/leaderboard.js";
import { gradeHeadline } from "../../output/grade-words.js";
import { formatNet } from "../../output/hand.js";
import { headsUpRemarks, matrixOf } from "../../output/matrix.js";
import { headingOf, styleTable } from "../../output/results.js";
import { counted, formatCount, formatPercent, shellWord } from "../../output/text.js";
import { savingOf, verdictOf, whyUnranked } from "../../output/verdict.js";
import { unitOf } from "../../pool/job.js";
import { placesOf, type Summary } from "../../standings/summary.js";
import type { Slice } from "../../stats/style.js";
import { type Bar, barChart, heatMap, intervalChart, lineChart, type Units, unitsOf } from "./charts.js";
import { type BotReport, type ReportData } from "./data.js";
import { costsSection, strategySection } from "./graded.js";
import { caption, drawHtml, figure, framed, headerOf, markup, paragraphs, section, terms } from "./html.js";
import type { Markup } from "./html.js";
import { handButton } from "./viewer.js";

/** The most bots in a chart that sets them all against each other. */
const MOST_TOGETHER = 40;
const MOST_MOVES = 3;
const COLOURS = "Blue is a win, and orange a loss.";

function topNote(bots: readonly BotReport[]): string {
  return bots.length > MOST_TOGETHER ? ` The first ${MOST_TOGETHER} bots are shown.` : "";
}

/** What a freezeout is played for, and how often. */
function tournamentNote({ payouts, duplicate, seats }: FreezeoutTerms): string {
  const prizes = payouts.flatMap((share, at) => (share > 0 ? `${formatPercent(share)} to place ${at + 1}` : []));
  const plays = duplicate
    ? `Each tournament is played ${seats} times, once in every rotation of the seats, and “wins” counts them all.`
    : "Each tournament is played once.";
  return `The prizes: ${prizes.join(", ")}. ${plays}`;
}

/** The scores that a ranking goes by, unless they are the means. */
function rankingFigure(summary: Summary, units: Units): Markup | null {
  const { ranking } = summary;
  if (!ranking || ranking.by === "mean") return null;
  const isNash = ranking.by === "nash";
  const scores = ranking.places.map(({ name, score }) => ({ name, mean: score, ci95: null }));
  const own = isNash && units.isShare ? { ...units, par: 0, inFull: `${units.inFull}, less an even share` } : units;
  const key = isNash
    ? "Each bot's result against the mix. The bots that are in it break even."
    : "Each bot's mean against those that were left when it was dropped. The bots are in the order of the ranking, which is by how long they lasted.";
  return figure({ file: "ranking", title: `${leaderboardTitle(summary)}: ${own.inFull}`, key }, (width) =>
    intervalChart(scores, own, width),
  );
}

/** Who took the lead, who is new, who has left, and who has moved most. */
function changesSince({ job, summary }: ReportData): string | false {
  const { reused, gauntlet } = summary;
  if (!reused || gauntlet) return false;
  const [places, moves] = [placesOf(summary), movesOf(summary)];
  const names = [...places.keys()];
  const say = (some: readonly string[], one: string, many = one): string =>
    some.length === 0 ? "" : ` ${listOf(some, "and")} ${some.length === 1 ? one : many}.`;
  const leaders = names.filter((name) => places.get(name) === 1 && moves.get(name) !== 0);
  const newcomers = names.filter((name) => !moves.has(name));
  const unranked = reused.places.map(({ name }) => name).filter((name) => !places.has(name));
  const moved = [...moves].filter(([, move]) => move !== 0).toSorted(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  const largest = moved
    .slice(0, MOST_MOVES)
    .map(([name, move]) => `${name} is ${move > 0 ? "up" : "down"} ${counted(Math.abs(move), "place")}`);
  const among = moved.length > MOST_MOVES ? `Of ${moved.length} moves, the largest: ` : "";
  const sentences = [
    say(leaders, "took the lead"),
    say(newcomers, "is new", "are new"),
    say(job.reused?.left ?? [], "has left", "have left"),
    say(unranked, "no longer has a rank", "no longer have a rank"),
    moved.length === 0 ? "" : ` ${among}${listOf(largest, "and")}.`,
  ];
  return `Since the reused run:${sentences.join("") || " no place has changed."}`;
}

function leaderboardSection(data: ReportData, units: Units): Markup {
  const { job, summary, contenders } = data;
  const table = leaderboardOf(summary, true);
  const notes = [
    isFreezeout(job.terms) && tournamentNote(job.terms),
    ...table.notes!,
    ...savingOf(summary).map(
      (saving) => `bb100 has the luck of the cards taken out, and chips are those really won. ${saving}`,
    ),
    table.columns.some(({ title }) => title === "tied #") &&
      "“tied #” lists the ranks that a bot cannot yet be told from.",
  ];
  const unranked = summary.bots.map((row) => whyUnranked(row, summary).replaceAll("\n", " "));
  const title = leaderboardTitle(summary);
  const ranking = rankingFigure(summary, units);
  const key = `${ranking ? "Each bot's mean over all its tables. " : ""}Error bars are 95% intervals. ${units.par === 0 ? COLOURS : "Bars start from an even share: blue is above it, and orange below."}`;
  const chart = figure(
    { file: "leaderboard", title: `${ranking ? "Mean over all tables" : title}: ${units.inFull}`, key, csv: table },
    (width) => intervalChart(contenders, units, width),
  );
  const below = [drawHtml(table), paragraphs(notes, "hint"), paragraphs(unranked)];
  return section("leaderboard", title, paragraphs([changesSince(data)]), ranking, chart, below);
}

function winningsSection({ bots, contenders, state, job, summary }: ReportData, units: Units): Markup | null {
  if (state === null) return null;
  const { gauntlet } = summary;
  const lines = contenders.slice(0, MOST_TOGETHER);
  const luck = job.terms.estimator === "adjusted" && units.par === 0 ? " The luck of the cards is taken out." : "";
  const what = gauntlet
    ? `, and is the lead of ${gauntlet.bot} over one opponent`
    : job.tables.length > 1
      ? ", and is a mean over the bot's tables"
      : "";
  const key = `Each line lies in its 95% band${what}.${luck}${topNote(bots)}`;
  const chart = figure(
    { file: "winnings", title: `Winnings over time: ${units.total}`, key, names: lines.map(({ name }) => name) },
    (width) => lineChart(lines, "total", units, width),
  );
  return section("winnings", "Winnings over time", chart);
}

function meetingsSection({ job, summary, state, bots }: ReportData, units: Units): Markup | null {
  if (summary.gauntlet) return null;
  const matrix = matrixOf(job, summary, state, MOST_TOGETHER);
  const key = `${matrix.notes![0]!} Blue is a lead, and orange a deficit.${topNote(bots)}`;
  const [title, names] = [`Who beats whom: ${units.inFull}`, [...matrix.meetings.keys()]];
  const chart = figure({ file: "who-beats-whom", title, key, csv: matrix, names }, (width) =>
    heatMap(matrix, units, width),
  );
  return section("meetings", "Who beats whom", chart, paragraphs(headsUpRemarks(summary)));
}

function styleSection({ bots }: ReportData): Markup {
  const table = styleTable(bots.map(({ row }) => row));
  const rows = table.rows.map(([name, ...shares]) => [
    name!,
    ...shares.map((share) => share && markup`${share}<span class="meter" style="--share:${share}"></span>`),
  ]);
  const key =
    "The share of its hands in which a bot put in chips of its own free will, bet or raised, and reached the showdown; and the share of those showdowns that it won.";
  return section("style", "Style", caption(key, "style", table), drawHtml({ ...table, rows }));
}

function panelCharts({ job, summary }: ReportData, bot: BotReport, index: number): Markup {
  const { row } = bot;
  const units = unitsOf(job);
  const chart = (name: string, heading: string, unit: string, key: string, drawn: Markup): Markup => {
    const title = `${row.name}: ${unit} ${heading.toLowerCase()}`;
    return figure({ file: `bot-${index + 1}-${name}`, title, key, heading }, drawn);
  };
  const bet = isFreezeout(job.terms) ? 1 : job.terms.rules.bigBet;
  const bars = (slices: readonly Slice[], names: ArrayLike<string>, hands?: number): Bar[] =>
    slices.map((slice, at) => ({
      ...slice,
      name: names[at]!,
      rate: (100 * slice.chips) / bet / (hands ?? slice.hands),
    }));
  const doorBars = barChart(bars(row.style!.byDoor, RANK_LETTERS), "door card", `${units.slices} with that card`);
  // Over all of its hands, so that the streets add up to its result.
  const streets = bars(row.style!.byStreet, [...SHORT_STREET_NAMES, "show"], row.hands);
  const streetBars = barChart(streets, "where the hand ended for it", `${units.slices}, of all its hands`);
  const settling = bot.course.length > 0 && lineChart([bot], "rate", units, 330);
  const first = summary.gauntlet?.bot;
  const where = first === undefined ? "" : row.name === first ? " over all its tables" : ` where it met ${first}`;
  const chipsKey = `The bars count the chips really won, luck and all. ${COLOURS}`;
  return markup`<h3><bdi>${row.name}</bdi>: ${units.score(bot.mean)} ${units.name}${where}</h3><div class="three">
    ${chart("door", "By door card", units.slices, chipsKey, doorBars)}
    ${chart("street", "By street", units.slices, chipsKey, streetBars)}
    ${settling && chart("over-time", "Over time", units.name, "The line lies in its 95% band.", settling)}</div>`;
}

/** Each bot's charts and its biggest hands. A grade says more than charts of plain chips, and so has only the hands. */
function botsSection(data: ReportData, run: string): Markup | null {
  const { bots, grade } = data;
  if (grade && bots.every(({ bigHands }) => bigHands.length === 0)) return null;
  const panels = bots.map((bot, index) => {
    const hands = bot.bigHands.map((hand) => {
      const label = markup`<b>${formatNet(hand.chips)}</b> chips<small>${describeAddress(hand)}</small>`;
      return handButton(label, hand.story, { hero: bot.row.name, command: `razz replay ${run} ${addressFlags(hand)}` });
    });
    return markup`<div class="panel">${!grade && panelCharts(data, bot, index)}
      ${hands.length > 0 && markup`<h3 class="hands">Biggest wins and losses</h3><div class="choices">${hands}</div>`}</div>`;
  });
  return markup`<section id="bots"${grade !== null && markup` class="guide"`}><h2>Each bot</h2>
    ${!grade && markup`<p class="hint">Where its chips came from. The bars count the chips that it really won, luck and all.</p>`}
    <div class="choices">${bots.map(({ row }, index) => markup`<button data-bot="${index}"><bdi>${row.name}</bdi></button>`)}</div>${panels}</section>`;
}

function header({ job, summary, manifest: { shard }, gaps, grade }: ReportData): Markup {
  const unfinished = shard
    ? `This is shard ${shard.index} of ${shard.count}, and not the whole run.`
    : "The run is not complete: these are the standings so far.";
  const warnings = [...(summary.complete ? [] : [unfinished]), ...(grade ?? summary).warnings, ...gaps];
  const facts = {
    Hands: formatCount(summary.hands),
    Bots: String(summary.bots.length),
    Format: job.terms.format,
    Tables: formatCount(summary.tables.length),
    Seats: String(job.terms.seats),
    Rounds: formatCount(summary.rounds),
  };
  return markup`${headerOf(job.name, grade ? gradeHeadline(grade)[1]! : verdictOf(summary), facts, warnings)}
    ${!grade && markup`<p class="hint guide">To read a bar, line or cell, point at it or tap it; or tab to its chart and use the arrow keys.</p>`}`;
}

function recipeSection({ job, summary, seed, manifest, grade }: ReportData, run: string): Markup {
  const { shard, versions } = manifest;
  const { ante, bringIn, smallBet, bigBet, cap, stack } = job.terms.rules;
  const flags = `--seed ${seed === null ? "SEED" : shellWord(seed)} --${unitOf(job)} ${job.length}${shard ? ` --shard ${shard.index}/${shard.count}` : ""}`;
  const code = (text: string): Markup => markup`<code>${text}</code>`;
  return markup`<section id="reproduce"><h2>Reproduce this run</h2><dl class="recipe">${terms({
    "From its results folder, with the stored bots": code(`razz reproduce ${run}`),
    "From its config": code(
      grade
        ? `razz grade CONFIG --bot ${shellWord(grade.bot)} --against OPPONENT --seats ${grade.seats} --effort ${grade.effort} ${flags}`
        : `razz run CONFIG ${flags}`,
    ),
    Seed:
      seed === null
        ? "Left out, as is every hand, since later runs of a contest deal the same cards. razz report --reveal shows them."
        : code(seed),
    "Digest, which changes if the play of any hand does": code(summary.digest),
    Experiment: headingOf(job, summary, seed).join(". "),
    [isFreezeout(job.terms) ? "Rules at the first level" : "Rules"]:
      `Ante ${ante}, bring-in ${bringIn}, bets ${smallBet} and ${bigBet}, cap ${cap}, stack ${[stack].flat().join(", ")}`,
    "Played by": `razz ${versions.razz} on Node ${versions.node}`,
  })}</dl></section>`;
}

export function pageOf(data: ReportData): string {
  const { job, folder, grade, stories } = data;
  const units = unitsOf(job);
  // A report is made to be sent, so it does not tell where on the sender's machine the folder lies.
  const run = shellWord(isAbsolute(folder) ? basename(folder) : folder);
  const scores = grade
    ? [costsSection(grade, stories, run), strategySection(grade)]
    : [leaderboardSection(data, units), winningsSection(data, units), meetingsSection(data, units)];
  return framed(job.name, header(data), [scores, styleSection(data), botsSection(data, run), recipeSection(data, run)]);
}
