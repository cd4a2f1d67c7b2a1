// The page of one entry, which is safe to send to its author.
import { InputError, option } from "../../base/errors.js";
import { listOf } from "../../base/spelling.js";
import { AFTER_HAND, BEFORE_PLAY, type FaultKind } from "../../bot/fault.js";
import { withoutSecrets } from "../../output/disclosure.js";
import { formatNet } from "../../output/hand.js";
import { RANKED_BY, warningsOf } from "../../output/leaderboard.js";
import { marginOf, type Matrix, matrixOf } from "../../output/matrix.js";
import { plainTable, tableOf } from "../../output/table.js";
import { counted, formatCount } from "../../output/text.js";
import { whyUnranked, withFaults } from "../../output/verdict.js";
import type { PlayOptions } from "../../pool/play-options.js";
import type { FaultReport } from "../../pool/task.js";
import { storable, strikesOf, tablesInPlay } from "../../standings/bot-log.js";
import { placesOf, type Row, scoreOf, type Summary } from "../../standings/summary.js";
import type { StoredRun } from "../../store/stored-run.js";
import { readResults } from "../../store/stored-summary.js";
import { intervalChart, type Units, unitsOf } from "./charts.js";
import { rowsOf } from "./data.js";
import { drawHtml, figure, framed, headerOf, Markup, markup, paragraphs, section } from "./html.js";
import { practiseAll } from "./practice.js";
import type { Practice } from "./task.js";
import { handButton } from "./viewer.js";

const KINDS: Readonly<Record<FaultKind, string>> = {
  error: "threw an error",
  answer: "gave an answer that is not allowed",
  timeout: "ran out of time",
  memory: "ran out of memory",
  exit: "exited",
  budget: "used up its budget of steps",
};

function verdictFor(summary: Summary, row: Row, units: Units): string {
  const { name, tiedWith } = row;
  if (row.hands === 0) return whyUnranked(row, summary).replace(/\.?$/, ".");
  const { mean, ci95 } = scoreOf(row);
  const interval = ci95 === null ? "" : ` (95%: ${units.score(ci95[0])} to ${units.score(ci95[1])})`;
  const score = `${units.score(mean)} ${units.name}${interval}`;
  const places = placesOf(summary);
  if (!places.has(name)) return withFaults(`${name} makes ${score}.`, [row], summary.rounds);
  const place = `place ${places.get(name)} of ${places.size}${RANKED_BY[summary.ranking?.by ?? "mean"]}`;
  const range = summary.ranking?.places.find((each) => each.name === name)!.range;
  const doubt = range
    ? range[0] < range[1] && `With other cards, it could have had any place from ${range[0]} to ${range[1]}.`
    : tiedWith.length > 0 && `It cannot yet be told from ${counted(tiedWith.length, "other bot")}.`;
  return `${withFaults(`${name} has ${place}, with ${score}.`, [row], summary.rounds)} ${doubt || ""}`;
}

function opponentsSection({ meetings, format, unit }: Matrix, name: string, units: Units): Markup | null {
  const rivals = [...(meetings.get(name) ?? [])].map(([rival, met]) => ({ ...met, name: rival, mean: met.lead }));
  if (rivals.length === 0) return null;
  const table = tableOf(
    [
      { title: "against", text: true, of: (rival) => rival.name },
      { title: "lead", of: ({ lead }) => format(lead, 2) },
      { title: "95%", of: (meeting) => (meeting.ci95 ? format(marginOf(meeting)!, 2).replace(/^\+?/, "±") : "") },
      rivals.every(({ isSignificant }) => isSignificant !== null) && {
        title: "result",
        text: true,
        of: ({ lead, isSignificant }) => (!isSignificant ? "undecided" : lead > 0 ? "wins" : "loses"),
      },
    ],
    rivals,
  );
  const key = `${unit.replace("The row's", "Its").replace("the column", "the opponent")}. Error bars are each pair's own 95% interval.`;
  const chart = figure({ file: "opponents", title: `${name} against each opponent`, key }, (width) =>
    intervalChart(rivals, { ...units, par: 0 }, width),
  );
  return section("opponents", "Against each opponent", chart, drawHtml(table));
}

/** The contest's faults by kind. A record, and a folder of an earlier release, have errors and illegal answers as one count. */
function faultCounts({ job, state }: StoredRun, { name, faults, reason }: Row): [kind: string, count: number][] {
  if (!state) return [["had a fault of any kind", faults]];
  const entry = job.entries.findIndex((each) => each.name === name);
  const inPlay = tablesInPlay(state.botLog, job);
  const counts = new Map<string, number>();
  const add = (kind: FaultKind, count: number): void =>
    void counts.set(KINDS[kind], (counts.get(KINDS[kind]) ?? 0) + count);
  for (const { row, totals } of rowsOf(job, state, name)) {
    add("error", totals.faultKinds[2 * row]!);
    add("answer", totals.faultKinds[2 * row + 1]!);
  }
  for (const { kind, call } of strikesOf(state.botLog, entry))
    if (reason !== undefined || !call || inPlay.includes(call.table)) add(kind, 1);
  const rest = [...counts.values()].reduce((left, count) => left - count, faults);
  return [...counts, [`${KINDS.error}, or ${KINDS.answer}`, rest]];
}

function quoted(fault: FaultReport): Markup {
  const { message, where, detail } = storable(fault);
  const lines = [message, where && `at ${where}`, detail].flatMap((part) => (part ? part.split(/\r?\n/) : []));
  return markup`<pre>${lines.map((line) => markup`${line}${new Markup("\n")}`)}</pre>`;
}

function faultsSection(run: StoredRun, row: Row, { hands, findings, unloadable }: Practice): Markup {
  if (unloadable) return section("faults", "Why it does not load", quoted(unloadable));
  const found = findings.map(({ fault, hand }) => {
    const moment =
      fault.call?.hand === BEFORE_PLAY ? " in its factory" : fault.call?.step === AFTER_HAND ? " in onHandEnd" : "";
    const action = fault.call?.step ?? 0;
    const showing = { isAsSeen: true, action, remarks: new Map([[action, `It ${storable(fault).message}`]]) };
    return markup`<h3>It ${KINDS[fault.kind]}${moment}</h3>${quoted(fault)}
      ${hand !== undefined && markup`<div class="choices">${handButton("See the hand", hand.story, { ...showing, hero: hand.seat })}</div>`}`;
  });
  const practice =
    hands === 0 && found.length === 0
      ? "It had no practice run, since it sets repeatable: false, and its calls may cost money."
      : found.length > 0
        ? "The messages below are from a practice run on other cards, with each different fault once."
        : `${row.reason === undefined ? "" : "It loads now. "}It had no fault in a practice run of ${counted(hands, "hand")} on other cards.`;
  const counts = faultCounts(run, row).flatMap(([kind, count]) => (count > 0 ? [[kind, formatCount(count)]] : []));
  const inContest =
    counts.length === 0
      ? paragraphs(["It had no fault in play in the contest."])
      : drawHtml(plainTable(["in the contest, it"], ["times"], counts));
  return section("faults", "Faults", inContest, paragraphs([practice]), found);
}

function handsSection({ longest }: Practice): Markup | null {
  if (longest.size === 0) return null;
  const buttons = [...longest.values()].map(({ story, seat }) => {
    const label = markup`<b>${formatNet(story.seats[seat]!.chips!)}</b> chips<small>against builtin:${story.seats.at(seat - 1)!.name}</small>`;
    return handButton(label, story, { hero: seat, isAsSeen: true });
  });
  const hint = "As it saw them, in a practice run against built-in bots. These are not the contest's cards.";
  const choices = markup`<div class="choices">${buttons}</div>`;
  return section("practice", "Practice hands", paragraphs([hint], "hint"), choices);
}

/** By name, the page of one entry of a results folder, or without `for` of each. */
export async function entrantPages(
  folder: string,
  options: PlayOptions & { readonly for?: string | undefined; readonly reveal?: boolean | undefined },
): Promise<Map<string, string>> {
  if (options.reveal)
    throw new InputError(`${option("reveal")} is for the whole run's report. An entrant's page never has the seed`);
  const run = await readResults(folder, options);
  const { job } = run;
  const { summary } = withoutSecrets(job, run.summary);
  const rows = summary.bots.filter(({ name }) => name === (options.for ?? name));
  if (rows.length === 0) {
    const names = job.entries.map(({ name }) => name);
    throw new InputError(
      `${option("for", options.for)}: the run has no entry of that name. It has ${listOf(names, "and")}`,
    );
  }
  const [matrix, units] = [matrixOf(job, summary, run.state), unitsOf(job)];
  const pageFor = (row: Row, practice: Practice): string => {
    const { name } = row;
    const facts = { Contest: job.name, Entries: formatCount(job.entries.length), "Its hands": formatCount(row.hands) };
    const warnings = warningsOf(summary).filter(
      (text) => !text.startsWith('Bot "') || text.startsWith(`Bot "${name}" `),
    );
    const sections = [opponentsSection(matrix, name, units), faultsSection(run, row, practice), handsSection(practice)];
    return framed(`${name} in ${job.name}`, headerOf(name, verdictFor(summary, row, units), facts, warnings), sections);
  };
  const practices = await practiseAll(job, rows, options);
  return new Map(rows.map((row, index) => [row.name, pageFor(row, practices[index]!)]));
}
