// The four kinds of chart in a report, as SVG.
import { ticks as roundTicks } from "d3-array";
import { kindOf, type Score } from "../../match/kind.js";
import { marginOf, type Matrix } from "../../output/matrix.js";
import { counted, formatCount, formatPercent, formatRoughly, formatSigned } from "../../output/text.js";
import type { Job } from "../../pool/job.js";
import type { Estimate } from "../../stats/interval.js";
import type { Slice } from "../../stats/style.js";
import { leftToRight, type Markup, markup } from "./html.js";
import { labelsOf } from "./labels.js";

/** The words and the number formats of a run's score. */
export interface Units extends Omit<Score, "par"> {
  readonly par: number;
  /** What time is counted in. */
  readonly plays: string;
  readonly score: (value: number) => string;
  readonly tick: (value: number) => string;
}

export function unitsOf({ terms, tables }: Job): Units {
  const { score, unit } = kindOf(terms);
  const formatRate = (value: number): string =>
    Math.abs(value) < 1000 ? String(Number(value.toPrecision(5))) : formatTick(value);
  return {
    ...score,
    par: score.par(terms),
    plays: `${unit}${tables.length > 1 ? " at each table" : ""}`,
    score: score.isShare ? formatPercent : formatSigned,
    tick: score.isShare ? (value) => `${formatTick(100 * value)}%` : formatRate,
  };
}

interface Scale {
  readonly ticks: readonly number[];
  readonly at: (value: number) => number;
}

/** A linear scale over these values, from one pixel to another, with about `count` round ticks. */
function scaleOver(values: readonly number[], from: number, to: number, count: number): Scale {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.abs(most) / 2 || 1;
  const [low, high] = least === most ? [least - margin, most + margin] : [least, most];
  return { ticks: roundTicks(low, high, count), at: (value) => from + ((value - low) / (high - low)) * (to - from) };
}

/** `-12.5k`. */
function formatTick(value: number): string {
  return `${value < 0 ? "-" : ""}${formatRoughly(Math.abs(value))}`;
}

/** A chart. The arrow keys go through its marks, of which a grid has `across` in a row. */
function svg(title: string, width: number, height: number, body: Markup, across = 1): Markup {
  return markup`<svg role="img" tabindex="0" aria-label="${title}" data-across="${across}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${body}</svg>`;
}

/** A line, bar or cell that a reader can pick out, and what the page then says of it. */
function mark(words: string, body: Markup, className = ""): Markup {
  return markup`<g class="mark ${className}"><title>${leftToRight(words)}</title>${body}</g>`;
}

/** A value, and the edges of its 95% band. */
type Banded = Readonly<Record<"value" | "low" | "high", number>>;

/** Where a bot stood after so many hands, or tournaments, at each table. */
export interface Moment {
  readonly plays: number;
  /** Its score so far. */
  readonly rate: Banded;
  /** The big bets that it had won; in a freezeout, prize pools above an even share. Both are means over its tables. */
  readonly total: Banded;
}

/** A bot's score, or its lead over an opponent. */
export type Scored = Pick<Estimate, "mean" | "ci95"> & { readonly name: string };

/** The same with how it came about, which is empty if the folder has no checkpoint. */
export type Contender = Scored & { readonly course: readonly Moment[] };

const LABEL = 16;
const COLOURS = 6;
/** Five of them against six colours, so that neighbours differ in both. */
const DASHES = ["none", "7 3", "2 3", "11 3 2 3", "4 4"];

/** `, 95% from -0.40 to +1.20`, to follow a figure. */
function range(ci95: Estimate["ci95"], format: (value: number) => string): string {
  return ci95 === null || ci95[0] === ci95[1] ? "" : `, 95% from ${format(ci95[0])} to ${format(ci95[1])}`;
}

/** Moves labels apart, keeping their order and keeping them above `bottom`. */
function spread(heights: readonly number[], bottom: number): number[] {
  const placed = [...heights];
  const order = heights.map((_, index) => index).toSorted((a, b) => heights[a]! - heights[b]!);
  let limit = -Infinity;
  for (const index of order) limit = (placed[index] = Math.max(placed[index]!, limit)) + LABEL;
  limit = bottom;
  for (const index of order.toReversed()) limit = (placed[index] = Math.min(placed[index]!, limit)) - LABEL;
  return placed;
}

/** The top left corner of a plot with values up its side. */
const [LEFT, TOP] = [46, 26];

type Axes = { readonly x: string; readonly y: string } & Pick<Units, "tick">;

/** Such a plot's marks, on its grid and between the names of its axes. */
function plot(axes: Axes, y: Scale, right: number, bottom: number, marks: Markup): Markup {
  const grid = y.ticks.map(
    (tick) => markup`<path class="${tick === 0 ? "axis" : "grid"}" d="M${LEFT} ${y.at(tick)}H${right}"/>
      <text class="soft end" x="${LEFT - 6}" y="${y.at(tick) + 4}">${axes.tick(tick)}</text>`,
  );
  return markup`<text class="soft" x="0" y="12">${axes.y}</text>${grid}
    <text class="soft mid" x="${(LEFT + right) / 2}" y="${bottom + 37}">${axes.x}</text>${marks}`;
}

type Point = readonly [x: number, y: number];

/** For each line, the point on it that is clearest of all other lines and of the points already taken. */
function clearPoints(lines: readonly (readonly Point[])[]): Point[] {
  const taken: Point[] = [];
  for (const line of lines) {
    const roomAt = ([x, y]: Point, at: number): number =>
      Math.min(LABEL, ...taken.map((other) => Math.hypot(other[0] - x, other[1] - y))) * LABEL +
      Math.min(LABEL, ...lines.map((other) => (other === line ? LABEL : Math.abs((other[at]?.[1] ?? Infinity) - y))));
    const rooms = line.slice(0, -1).map((point, at) => (at < line.length / 4 ? 0 : roomAt(point, at)));
    taken.push(line[rooms.lastIndexOf(Math.max(...rooms))]!);
  }
  return taken;
}

/**
 * A line in its band for each course: of what it has won from the start, or of its score so far. Each of several is named at
 * its end, and if there are more of them than colours, bears its number.
 */
export function lineChart(contenders: readonly Contender[], of: "total" | "rate", units: Units, width: number): Markup {
  const axes =
    of === "total"
      ? { x: units.plays, y: units.total, tick: formatTick, score: formatSigned }
      : { ...units, x: units.plays, y: `${units.name} so far` };
  const start = of === "total" ? [{ plays: 0, value: 0, low: 0, high: 0 }] : [];
  const lines = contenders.map(({ course }) => [...start, ...course.map((at) => ({ plays: at.plays, ...at[of] }))]);
  const isNamed = lines.length > 1;
  const isCrowded = lines.length > COLOURS;
  const fullNames = contenders.map(({ name }) => name);
  const names = labelsOf(fullNames, width < 400 ? 124 : 240, isCrowded);
  const right = width - (isNamed ? 22 + names.width : 20);
  const bottom = TOP + Math.max(of === "rate" ? 160 : width < 400 ? 240 : 320, (LABEL + 6) * lines.length);
  const points = lines.flat();
  const x = scaleOver([0, ...points.map(({ plays }) => plays)], LEFT, right, width > 400 ? 8 : isNamed ? 2 : 3);
  const edges = points.flatMap(({ low, high }) => [low, high]);
  const y = scaleOver(edges, bottom, TOP, 5);
  const paths = lines.map((line) => line.map(({ plays, value }): Point => [x.at(plays), y.at(value)]));
  const ends = paths.map((path) => path.at(-1)![1]);
  const labels = spread(ends, bottom);

  const drawn = lines.map((own, index) => {
    const edge = (side: keyof Banded): Markup[] =>
      own.map((point) => markup`${x.at(point.plays)},${y.at(point[side])} `);
    const { value, low, high, plays } = own.at(-1)!;
    const words = `${fullNames[index]}: ${axes.score(value)} ${axes.y}${range([low, high], axes.score)}, after ${formatCount(plays)} ${axes.x}`;
    const label = markup`<path class="lead" d="M${right} ${ends[index]!}L${right + 16} ${labels[index]!}"/>
      <text class="label" x="${right + 20}" y="${labels[index]! + 4}">${names.labels[index]!}</text>`;
    const shapes = markup` <polygon class="band" points="${edge("high")}${edge("low").toReversed()}"/>
      <polyline class="line" stroke-dasharray="${DASHES[index % DASHES.length]!}" points="${edge("value")}"/>
      <circle class="tip" cx="${right}" cy="${ends[index]!}" r="2.5"/> ${isNamed && label}`;
    return mark(words, shapes, `series c${index % COLOURS}${isCrowded ? " crowded" : ""}`);
  });
  const numbers = (isCrowded && width > 400 ? clearPoints(paths) : []).map(
    ([cx, cy], index) => markup`<circle class="ring c${index % COLOURS}" cx="${cx}" cy="${cy}" r="8"/>
      <text class="mid tiny" x="${cx}" y="${cy + 3.5}">${index + 1}</text>`,
  );
  const ticks = x.ticks
    .filter(Number.isInteger)
    .map((tick) => markup`<text class="soft mid" x="${x.at(tick)}" y="${bottom + 19}">${formatTick(tick)}</text>`);
  const body = plot(axes, y, right, bottom, markup`${ticks}${drawn}${numbers}`);
  return svg(`${axes.y}, over ${axes.x}, with 95% bands`, width, bottom + 42, body);
}

/** A dot and an error bar for each name. In a narrow chart, the name and the figure have a line above them. */
export function intervalChart(rows: readonly Scored[], units: Units, width: number): Markup {
  const FIGURE = 84;
  const isNarrow = width < 400;
  const fullNames = rows.map(({ name }) => name);
  const names = labelsOf(fullNames, isNarrow ? width - FIGURE : 380);
  const [height, left, right] = isNarrow ? [42, 20, width - 20] : [30, names.width + 16, width - FIGURE];
  const bottom = height * rows.length;
  const values = rows.flatMap(({ mean, ci95 }) => ci95 ?? mean);
  const x = scaleOver([units.par, ...values], left, right, isNarrow ? 4 : 8);
  const grid = x.ticks.map(
    (tick) =>
      markup`<path class="grid" d="M${x.at(tick)} 0V${bottom}"/><text class="soft mid" x="${x.at(tick)}" y="${bottom + 16}">${units.tick(tick)}</text>`,
  );
  const marks = rows.map(({ name, mean, ci95 }, index) => {
    const y = height * (index + 1) - (isNarrow ? 13 : 15);
    const line = isNarrow ? y - 15 : y + 4;
    const [low, high] = (ci95 ?? [mean, mean]).map(x.at) as [number, number];
    const shapes = markup`<rect class="target" y="${height * index}" width="${width}" height="${height}"/>
      ${isNarrow && markup`<rect class="ground" y="${height * index}" width="${width}" height="19"/>`}
      <text class="label${!isNarrow && " end"}" x="${isNarrow ? 1 : names.width + 2}" y="${line}">${names.labels[index]!}</text>
      <path class="stem ${mean < units.par ? "loss" : "win"}" d="M${x.at(units.par)} ${y}H${x.at(mean)}"/>
      ${ci95 && markup`<path class="whisker" d="M${low} ${y - 6}v12m0 -6H${high}m0 -6v12"/>`}
      <circle class="dot" cx="${x.at(mean)}" cy="${y}" r="3"/>
      <text class="end strong" x="${width - 2}" y="${line}">${units.score(mean)}</text>`;
    return mark(`${name}: ${units.score(mean)} ${units.name}${range(ci95, units.score)}`, shapes);
  });
  const body = markup`${grid}<path class="axis" d="M${x.at(units.par)} 0V${bottom}"/>${marks}
    <text class="soft mid" x="${width / 2}" y="${bottom + 35}">${units.inFull}</text>`;
  return svg(`Results in ${units.name}, with 95% intervals`, width, bottom + 40, body);
}

export type Bar = Slice & { readonly name: string; readonly rate: number };

/** A bar for each slice of a bot's hands: up for a win, and down for a loss. */
export function barChart(slices: Bar[], across: string, unit: string): Markup {
  const [WIDTH, BOTTOM] = [330, 186];
  const y = scaleOver([0, ...slices.flatMap(({ hands, rate }) => (hands > 0 ? rate : []))], BOTTOM, TOP, 5);
  const step = (WIDTH - LEFT) / slices.length;
  const bars = slices.map(({ name, rate, hands, chips }, index) => {
    const middle = LEFT + step * (index + 0.5);
    const label = markup`<text class="mid" x="${middle}" y="${BOTTOM + 19}">${name}</text>`;
    if (hands === 0) return label;
    return mark(
      `${name}: ${formatSigned(rate)} ${unit}; ${formatSigned(chips, 0)} chips in ${counted(hands, "hand")}`,
      markup`<rect class="target" x="${middle - step / 2}" y="${TOP}" width="${step}" height="${BOTTOM + 24 - TOP}"/>${label}
        <path class="bar ${rate < 0 ? "loss" : "win"}" d="M${middle - 0.35 * step} ${y.at(0)}V${y.at(rate)}h${0.7 * step}V${y.at(0)}z"/>`,
    );
  });
  const body = plot({ x: across, y: unit, tick: formatTick }, y, WIDTH, BOTTOM, markup`${bars}`);
  return svg(`${unit} by ${across}`, WIDTH, BOTTOM + 42, body);
}

/** Each row's lead over each column, above its margin. Every cell has its figure and sign, so the shading only repeats them. */
export function heatMap({ meetings, format }: Matrix, units: Units, room: number): Markup {
  const [ROW, NARROWEST, WIDEST, KEY] = [36, 40, 150, 30];
  const names = [...meetings.keys()];
  const rowNames = labelsOf(names, room < 400 ? 136 : Math.max(184, Math.min(400, room - 8 - 56 * names.length)), true);
  const left = Math.ceil(8 + rowNames.width);
  const played = [...meetings.values()].flatMap((rivals) => [...rivals.values()]);
  const largest = Math.max(0, ...played.map(({ lead }) => Math.abs(lead))) || 1;
  const needed = 7 * format(largest, 0).length + 12;
  const cell = Math.max(NARROWEST, needed, Math.min(WIDEST, Math.floor((room - left) / names.length)));
  const [width, height] = [Math.max(330, left + cell * names.length), TOP + ROW * names.length];
  const shadeOf = (lead: number): Markup =>
    markup`class="bar ${lead < 0 ? "loss" : "win"}" fill-opacity="${(0.06 + 0.54 * Math.sqrt(Math.abs(lead) / largest)).toFixed(2)}"`;

  const columns = (cell < 70 ? names.map((_, index) => String(index + 1)) : labelsOf(names, cell - 4).labels).map(
    (label, index) => markup`<text class="soft mid" x="${left + cell * (index + 0.5)}" y="14">${label}</text>`,
  );
  const rows = rowNames.labels.map(
    (label, index) => markup`<text class="label" x="1" y="${TOP + ROW * index + 22}">${label}</text>`,
  );
  const key = [-1, -0.25, 0, 0.25, 1].map((share, index) => {
    return markup`<rect ${shadeOf(share * largest)} x="${1 + 60 * index}" y="${height + 9}" width="58" height="20" rx="4"/>
      <text class="mid small" x="${30 + 60 * index}" y="${height + 23}">${format(share * largest)}</text>`;
  });
  const cells = [...meetings].flatMap(([bot, rivals], index) =>
    names.map((name, column) => {
      const [x, y] = [left + cell * column, TOP + ROW * index];
      const box = markup`x="${x + 1}" y="${y + 1}" width="${cell - 2}" height="${ROW - 2}" rx="4"`;
      const pair = `${bot} against ${name}`;
      const meeting = rivals.get(name);
      if (!meeting) return mark(`${pair}: not played`, markup`<rect class="blank" ${box}/>`);
      const { lead, ci95, isSignificant } = meeting;
      const short = (value: number): string => format(value, cell < 72 && Math.abs(value) >= 9.95 ? 0 : 1);
      const full = (value: number): string => format(value, 2);
      const margin = ci95 && short(marginOf(meeting)!).replace(/^\+?/, "±");
      return mark(
        `${pair}: ${full(lead)} ${units.isShare ? "points of " : ""}${units.name}${range(ci95, full)}${isSignificant === false ? ", not significant" : ""}`,
        markup`<rect ${shadeOf(lead)} ${box}/>
        <text class="mid${cell < 72 && " small"}" x="${x + cell / 2}" y="${y + (margin ? 16 : 22)}">${isSignificant === false && "?"}${short(lead)}</text>
        ${margin && markup`<text class="mid tiny" x="${x + cell / 2}" y="${y + 29}">${margin}</text>`}`,
      );
    }),
  );
  const chart = svg("Who beats whom", width, height + KEY, markup`${columns}${rows}${cells}${key}`, names.length);
  if (width <= room) return markup`<div class="fit">${chart}</div>`;
  // A copy of the rows' names stays in view while the cells scroll under it.
  return markup`<p class="hint guide">Scroll sideways for all ${names.length} columns.</p><div class="scroll map" style="scroll-padding-left:${left}px"><div>${chart}
    <svg class="pinned" aria-hidden="true" width="${left}" height="${height}">${rows}</svg></div></div>`;
}
