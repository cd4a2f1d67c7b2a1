// What all charts share: scales, units and the frame.
import { ticks } from "d3-array";
import { kindOf, type Score } from "../../match/kind.js";
import type { Job } from "../../pool/job.js";
import { formatPercent, formatRoughly, formatSigned } from "../../output/text.js";
import { leftToRight } from "./labels.js";
import { type Markup, markup } from "../../output/markup.js";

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

/** Text in a scaled drawing would be too small on a phone, so a wide chart is drawn twice, and the style sheet picks. */
export function atTwoWidths(wide: number, draw: (width: number) => Markup): Markup {
  return markup`<div class="wide">${draw(wide)}</div><div class="narrow">${draw(330)}</div>`;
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
}

/** The button that saves a table as `file`.csv. */
export function csvButton(file: string, csv: string): Markup {
  return markup`<a class="csv" download="${file}.csv" aria-label="Save ${file} as CSV"
    href="data:text/csv;charset=utf-8;base64,${Buffer.from(csv).toString("base64")}">Save CSV</a>`;
}

/** A chart with its caption, its buttons, and the line that reads out the mark that is picked. */
export function figure({ file, title, key, heading = key, csv }: Captions, chart: Markup): Markup {
  return markup`<figure><figcaption><span>${leftToRight(heading)}</span><span class="buttons">${csv !== undefined && csvButton(file, csv)}
    <button class="save" data-file="${file}" data-title="${leftToRight(title)}" data-key="${leftToRight(key)}" aria-label="Save ${file} as SVG">Save SVG</button></span>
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
