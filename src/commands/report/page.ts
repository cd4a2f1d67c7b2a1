import { readFileSync } from "node:fs";
import { basename, isAbsolute } from "node:path";
import { packagePath } from "../../files/package.js";
import { addressFlags, kindOf } from "../../match/kind.js";
import { isFreezeout } from "../../match/terms.js";
import { gradeHeadline } from "../../output/grade-words.js";
import { verdictOf } from "../../output/verdict.js";
import { headingOf } from "../../output/results.js";
import { formatCount, shellWord } from "../../output/text.js";
import type { ReportData } from "./data.js";
import { unitsOf } from "./drawing.js";
import { gradedSections } from "./graded.js";
import { leftToRight, Markup, markup, scriptData } from "../../output/markup.js";
import { PAGE_STYLE } from "./page-style.js";
import { botsSection, leaderboardSection, meetingsSection, styleSection, winningsSection } from "./sections.js";
import type { ViewerHand } from "./viewer-hand.js";
import { VIEWER, viewerHand } from "./viewer.js";

/** How every report begins. */
export const PAGE_START = `<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="generator" content="razz-report/1">`;

/** The browser itself holds the page to working offline. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

function terms(list: Readonly<Record<string, string | Markup>>): Markup[] {
  return Object.entries(list).map(([term, value]) => markup`<div><dt>${term}</dt><dd>${value}</dd></div>`);
}

/** The top of a page: what it is of, its result in a sentence, a few facts, and what to know before trusting it. */
export function headerOf(
  title: string,
  verdict: string,
  facts: Readonly<Record<string, string>>,
  warnings: readonly string[],
): Markup {
  return markup`<header><p class="brand">Razz Arena report</p><h1>${title}</h1><p class="verdict">${leftToRight(verdict)}</p>
    <dl class="facts">${terms(facts)}</dl>${warnings.map((warning) => markup`<p class="warning">${leftToRight(warning)}</p>`)}</header>`;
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
  const { unit } = kindOf(job.terms);
  const flags = `--seed ${seed === null ? "SEED" : shellWord(seed)} --${unit} ${job.length}${shard ? ` --shard ${shard.index}/${shard.count}` : ""}`;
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
        ? "Left out, as are the biggest hands, since later runs of a contest deal the same cards. It is in the results folder."
        : code(seed),
    "Digest, which changes if the play of any hand does": code(summary.digest),
    Experiment: leftToRight(headingOf(job, summary, seed).join(". ")),
    [isFreezeout(job.terms) ? "Rules at the first level" : "Rules"]:
      `Ante ${ante}, bring-in ${bringIn}, bets ${smallBet} and ${bigBet}, cap ${cap}, stack ${[stack].flat().join(", ")}`,
    "Played by": `razz ${versions.razz} on Node ${versions.node}`,
  })}</dl></section>`;
}

/** One page that needs no other file. `hands` are those that its buttons open, in groups. */
export function framed(title: string, body: Markup, hands: readonly (readonly (ViewerHand | null)[])[]): string {
  const script = readFileSync(packagePath("dist/report/page-script.js"), "utf8");
  const page = markup`${new Markup(PAGE_START)}
    <meta name="viewport" content="width=device-width, initial-scale=1"><meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <link rel="icon" href="data:,"><title>${title} · Razz Arena</title><style>${new Markup(PAGE_STYLE)}</style></head>
    <body>${body}${VIEWER}
    <script type="application/json" id="hands">${scriptData(hands)}</script><script type="module">${new Markup(script)}</script></body></html>`;
  return `${page.source}\n`;
}

/** The report of a whole run. */
export function pageOf(data: ReportData): string {
  const units = unitsOf(data.job);
  // A report is made to be sent, so it does not tell where on the sender's machine the folder lies.
  const run = shellWord(isAbsolute(data.folder) ? basename(data.folder) : data.folder);
  const bigHands = data.bots.map(({ row, bigHands: own }) =>
    own.map(
      ({ address, story }) =>
        story &&
        viewerHand(story, {
          hero: story.seats.findIndex(({ name }) => name === row.name),
          command: `razz replay ${run} ${addressFlags(address)}`,
        }),
    ),
  );
  const [scores, examples] = data.grade
    ? gradedSections(data.grade, run, bigHands.length)
    : [markup`${leaderboardSection(data, units)}${winningsSection(data, units)}${meetingsSection(data, units)}`, []];
  const hasPanels = !data.grade || bigHands.flat().length > 0;
  const body = markup`${header(data)}<main>${scores}${styleSection(data)}${hasPanels && botsSection(data, units)}${recipeSection(data, run)}</main>`;
  return framed(data.job.name, body, [...bigHands, examples]);
}
