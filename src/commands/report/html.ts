// What every page is made of: safe markup, sections, tables, figures, and the frame around them.
import { readFileSync } from "node:fs";
import { packagePath } from "../../files/paths.js";
import { drawCsv, type Table } from "../../output/table.js";
import { printable } from "../../output/text.js";

/** HTML or SVG that is known to be ours. Any plain string is text, and is escaped wherever it is put. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Part = Markup | string | number | false | null | readonly Part[];

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (part === false || part === null) return "";
  // Numbers are coordinates, for which a tenth of a pixel is enough.
  if (typeof part === "number") return String(Math.round(10 * part) / 10);
  if (typeof part !== "string") return part.map(sourceOf).join("");
  // XML has no way to write the last three kinds.
  return printable(part)
    .replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`)
    .replace(/[\ufffe\uffff\p{Cs}]/gu, "\ufffd");
}

/** A template whose values are escaped. Its own line breaks and indentation become single spaces. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(
    strings.map((text, index) => text.replace(/\n\s*/g, " ") + sourceOf(parts[index] ?? null)).join(""),
  );
}

const RIGHT_TO_LEFT = "[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc]";
const END_OF_RIGHT_TO_LEFT = new RegExp(`${RIGHT_TO_LEFT}(?![ _-]*${RIGHT_TO_LEFT})`, "g");

/** Text with a left-to-right mark after each Hebrew or Arabic name, which would otherwise turn a figure behind it round. */
export function leftToRight(text: string): string {
  return text.replace(END_OF_RIGHT_TO_LEFT, "$&\u200e");
}

export function section(id: string, title: string, ...body: Part[]): Markup {
  return markup`<section id="${id}"><h2>${leftToRight(title)}</h2>${body}</section>`;
}

/** A paragraph for each sentence that is there. */
export function paragraphs(sentences: readonly (string | false)[], className = ""): Markup[] {
  return sentences.flatMap((text) => (text ? markup`<p class="${className}">${leftToRight(text)}</p>` : []));
}

export function terms(list: Readonly<Record<string, string | Markup>>): Markup[] {
  return Object.entries(list).map(
    ([term, value]) =>
      markup`<div><dt>${term}</dt><dd>${value instanceof Markup ? value : leftToRight(value)}</dd></div>`,
  );
}

export function drawHtml({ columns, rows }: Table<string | Markup>): Markup {
  const kind = (column: number): Part => columns[column]!.text === true && markup` class="text"`;
  const cellOf = (cell: string | Markup, at: number): Markup =>
    markup`<td${kind(at)}>${columns[at]!.text && cell && typeof cell === "string" ? markup`<bdi>${cell}</bdi>` : cell}</td>`;
  return markup`<div class="scroll"><table><thead><tr>${columns.map(({ title }, at) => markup`<th${kind(at)}>${title}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => markup`<tr>${row.map(cellOf)}</tr>`)}</tbody></table></div>`;
}

function csvButton(file: string, table: Pick<Table, "figures">): Markup {
  return markup`<a class="csv" download="${file}.csv" aria-label="Save ${file} as CSV"
    href="data:text/csv;charset=utf-8;base64,${Buffer.from(drawCsv(table)).toString("base64")}">Save CSV</a>`;
}

/** What goes above a table: how to read it, and the button that saves it as `file`.csv. */
export function caption(key: string, file: string, table: Pick<Table, "figures">): Markup {
  return markup`<p class="caption"><span>${leftToRight(key)}</span><span class="buttons">${csvButton(file, table)}</span></p>`;
}

/** What is said of a chart. */
interface Captions {
  /** The name that it is saved under, without `.svg`. */
  readonly file: string;
  /** What it shows. A saved chart is headed by it. */
  readonly title: string;
  /** How to read it. A saved chart has this under its title. */
  readonly key: string;
  /** What the page has above it in place of the key. */
  readonly heading?: string;
  /** What it saves as CSV. */
  readonly csv?: Table;
  /** The names that its numbers stand for. A saved chart lists them if it has had to cut any short. */
  readonly names?: readonly string[];
}

/**
 * A chart with its caption, its buttons, and the line that reads out the mark that is picked. Text in a scaled drawing
 * would be too small on a phone, so a chart that takes a width is drawn twice, and the style sheet picks.
 */
export function figure(
  { file, title, key, heading = key, csv, names = [] }: Captions,
  chart: Markup | ((width: number) => Markup),
): Markup {
  const drawn =
    chart instanceof Markup
      ? chart
      : markup`<div class="wide">${chart(1000)}</div><div class="narrow">${chart(330)}</div>`;
  return markup`<figure><figcaption><span>${leftToRight(heading)}</span><span class="buttons">${csv !== undefined && csvButton(file, csv)}
    <button class="save" data-file="${file}" data-title="${leftToRight(title)}" data-key="${leftToRight(key)}"
    data-names="${leftToRight(names.map((name, index) => `${index + 1}\u00a0${name}`).join(" · "))}" aria-label="Save ${file} as SVG">Save SVG</button></span>
    </figcaption>${drawn}<p class="readout" aria-live="polite"></p></figure>`;
}

/** How every report begins. */
export const PAGE_START = `<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="generator" content="razz-report/1">`;

/** The browser itself holds the page to working offline. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/** The script moves it to the button that opened it. Its controls come first, so that nothing that grows can push them about. */
const VIEWER = markup`<div id="viewer" tabindex="0" role="group" aria-label="Hand viewer" hidden>
  <div class="controls"><button id="first">Start</button><button id="back">‹ Back</button>
    <input id="step" type="range" min="0" value="0" aria-label="Step">
    <button id="next" class="main">Next ›</button><button id="last">End</button></div>
  <div class="felt"><div class="side" id="far"></div>
    <div class="centre"><span id="pot"></span><span class="cards" id="community"></span></div>
    <div class="side" id="near"></div></div>
  <p id="story" aria-live="polite"></p>
  <p class="hint">★ marks the chosen bot. Hatched cards were dealt face down. The arrow keys step too.
    <span id="terminal">In a terminal: <code id="command"></code></span></p></div>`;

/** The top of a page: what it is of, its result in a sentence, a few facts, and what to know before trusting it. */
export function headerOf(title: string, verdict: string, facts: Record<string, string>, warnings: string[]): Markup {
  return markup`<header><p class="brand">Razz Arena report</p><h1>${title}</h1><p class="verdict">${leftToRight(verdict)}</p>
    <dl class="facts">${terms(facts)}</dl>${paragraphs(warnings, "warning")}</header>`;
}

/** One page that needs no other file. */
export function framed(title: string, top: Part, sections: Part): string {
  const own = (name: string): Markup => new Markup(readFileSync(packagePath(`dist/report/${name}`), "utf8"));
  const page = markup`${new Markup(PAGE_START)}
    <meta name="viewport" content="width=device-width, initial-scale=1"><meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <link rel="icon" href="data:,"><title>${title} · Razz Arena</title><style>${own("page.css")}</style></head>
    <body>${top}<main>${sections}</main>${VIEWER}<script type="module">${own("page-script.js")}</script></body></html>`;
  return `${page.source}\n`;
}
