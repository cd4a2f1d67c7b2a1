// What all charts share: scales, the frame, units, and names cut to fit.
import { ticks } from "d3-array";
import { kindOf, type Score } from "../../match/kind.js";
import type { Job } from "../../pool/job.js";
import { formatPercent, formatRoughly, formatSigned, lettersOf, printable, widthOf } from "../../output/text.js";
import { leftToRight, type Markup, markup } from "../../output/markup.js";

export interface Scale {
  readonly ticks: readonly number[];
  readonly at: (value: number) => number;
}

/** A linear scale over these values, from one pixel to another, with about `count` round ticks. */
export function scaleOver(values: readonly number[], from: number, to: number, count: number): Scale {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.abs(most) / 2 || 1;
  const [low, high] = least === most ? [least - margin, most + margin] : [least, most];
  return { ticks: ticks(low, high, count), at: (value) => from + ((value - low) / (high - low)) * (to - from) };
}

/** `-12.5k`. */
export function formatTick(value: number): string {
  return `${value < 0 ? "-" : ""}${formatRoughly(Math.abs(value))}`;
}

/** A chart. The arrow keys go through its marks, of which a grid has `across` in a row. */
export function svg(title: string, width: number, height: number, body: Markup, across = 1): Markup {
  return markup`<svg role="img" tabindex="0" aria-label="${title}" data-across="${across}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${body}</svg>`;
}

/** A line, bar or cell that a reader can pick out, and what the page then says of it. */
export function mark(words: string, body: Markup, className = ""): Markup {
  return markup`<g class="mark ${className}"><title>${leftToRight(words)}</title>${body}</g>`;
}

export const WIDE = 1000;

/** Text in a scaled drawing would be too small on a phone, so a wide chart is drawn twice, and the style sheet picks. */
export function atTwoWidths(draw: (width: number) => Markup): Markup {
  return markup`<div class="wide">${draw(WIDE)}</div><div class="narrow">${draw(330)}</div>`;
}

/** What is said of a chart. */
export interface Captions {
  /** The name that it is saved under, without `.svg`. */
  readonly file: string;
  /** What it shows. A saved chart is headed by it. */
  readonly title: string;
  /** How to read it. A saved chart has this under its title. */
  readonly key: string;
  /** What the page has above it in place of the key. */
  readonly heading?: string;
  /** Its figures, as the text of a CSV file. */
  readonly csv?: string;
  /** The names that its numbers stand for. A saved chart lists them if it has had to cut any short. */
  readonly names?: readonly string[];
}

/** The button that saves a table as `file`.csv. */
export function csvButton(file: string, csv: string): Markup {
  return markup`<a class="csv" download="${file}.csv" aria-label="Save ${file} as CSV"
    href="data:text/csv;charset=utf-8;base64,${Buffer.from(csv).toString("base64")}">Save CSV</a>`;
}

/** A chart with its caption, its buttons, and the line that reads out the mark that is picked. */
export function figure({ file, title, key, heading = key, csv, names = [] }: Captions, chart: Markup): Markup {
  return markup`<figure><figcaption><span>${leftToRight(heading)}</span><span class="buttons">${csv !== undefined && csvButton(file, csv)}
    <button class="save" data-file="${file}" data-title="${leftToRight(title)}" data-key="${leftToRight(key)}"
    data-names="${leftToRight(names.map((name, index) => `${index + 1}\u00a0${name}`).join(" · "))}" aria-label="Save ${file} as SVG">Save SVG</button></span>
    </figcaption>${chart}<p class="readout" aria-live="polite"></p></figure>`;
}

/** The words and the number formats of a run's score. */
export interface Units extends Omit<Score, "par"> {
  readonly par: number;
  /** What time is counted in. */
  readonly plays: string;
  readonly score: (value: number) => string;
  readonly tick: (value: number) => string;
}

type Formats = Pick<Units, "score" | "tick">;

const SHARES: Formats = {
  score: formatPercent,
  tick: (value) => `${formatTick(100 * value)}%`,
};

const RATES: Formats = {
  score: formatSigned,
  tick: (value) => (Math.abs(value) < 1000 ? String(Number(value.toPrecision(5))) : formatTick(value)),
};

export function unitsOf({ terms, tables }: Job): Units {
  const { score, unit } = kindOf(terms);
  const plays = `${unit}${tables.length > 1 ? " at each table" : ""}`;
  return { ...score, ...(score.isShare ? SHARES : RATES), par: score.par(terms), plays };
}

/** In pixels, at a chart's 13. The reader's font is not known, so these are for the widest in common use. */
const LETTER_WIDTHS: readonly (readonly [RegExp, number])[] = [
  [/[ '(),./:;Iijlft-]/, 5.2],
  [/[\d_a-ln-vx-z]/, 8.3],
  [/[MWmw…%@ЖМФШЩЫЮжфшщюÆŒæœ]/, 14],
  [/[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Hebrew}]/u, 10.5],
];

function letterWidth(letter: string): number {
  return LETTER_WIDTHS.find(([kind]) => kind.test(letter))?.[1] ?? (widthOf(letter) > 1 ? 17 : 14);
}

function lengthOf(letters: readonly string[]): number {
  return letters.reduce((sum, letter) => sum + letterWidth(letter), 0);
}

/** The first letters, as many as fit. */
function fitting(letters: readonly string[], room: number): string[] {
  return letters.filter((letter) => (room -= letterWidth(letter)) >= 0);
}

/** A name cut to its start and its end, or if that would hide the letter at `telling`, to its start and that letter's word. */
function cut(letters: readonly string[], room: number, telling: number): string {
  if (lengthOf(letters) <= room) return letters.join("");
  const dots = letterWidth("…");
  const tail = fitting(letters.toReversed(), (room - dots) / 2).toReversed();
  const head = fitting(letters, room - dots - lengthOf(tail));
  if (telling < head.length || telling >= letters.length - tail.length) return `${head.join("")}…${tail.join("")}`;
  const start = fitting(letters, (room - 2 * dots) / 3);
  const word = letters.findLastIndex((letter, at) => at < telling && /[ _/-]/.test(letter)) + 1;
  const from = Math.max(start.length, word, telling - 3);
  const middle = fitting(letters.slice(from), room - 2 * dots - lengthOf(start));
  return `${start.join("")}…${middle.join("")}${from + middle.length < letters.length ? "…" : ""}`;
}

/** Labels, no two alike, and the pixels that the longest takes. */
export interface Labels {
  readonly labels: readonly string[];
  readonly width: number;
}

/** A label for each name, of at most `room` pixels. They are numbered if that is asked for, or if cutting cannot keep them apart. */
export function labelsOf(names: readonly string[], room: number, isNumbered = false): Labels {
  const spelt = names.map((name) => lettersOf(printable(name)));
  const cutAll = (prefixOf: (index: number) => string): string[] =>
    spelt.map((letters, index) => {
      // Where it parts from the name that is most like it.
      const partings = spelt.map((other) => letters.findIndex((letter, at) => letter !== other[at]));
      return prefixOf(index) + cut(letters, room - lengthOf(lettersOf(prefixOf(index))), Math.max(...partings));
    });
  const plain = cutAll(() => "");
  const labels = !isNumbered && new Set(plain).size === names.length ? plain : cutAll((index) => `${index + 1} `);
  return { labels, width: Math.max(0, ...labels.map((label) => lengthOf(lettersOf(label)))) };
}
