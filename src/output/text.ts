// Text and numbers as a terminal shows them.
import { createRequire } from "node:module";

/** Users' text with control characters and direction overrides spelled out, so that it cannot steer a terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\t" ? " " : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The same for text of several lines. */
export function printableLines(text: string): string {
  return text.split(/\r?\n/).map(printable).join("\n");
}

/** `1,234,567`. It does not use `Intl`, whose first call takes longer than a short run. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** `1 hand`, `2,000 hands`. */
export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** `950`, `12.3k`, `4.5M`. */
export function formatRoughly(count: number): string {
  const [size, suffix] = count >= 1e9 ? [1e9, "B"] : count >= 1e6 ? [1e6, "M"] : count >= 1e3 ? [1e3, "k"] : [1, ""];
  return `${Number((count / size).toPrecision(3))}${suffix}`;
}

/** `+12.35`, `-0.40`, `0.00`. */
export function formatSigned(value: number, digits = 2): string {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : `${value < 0 ? "-" : "+"}${size}`;
}

/** `95%: -0.40 to +1.20`. */
export function formatInterval(ci95: readonly [number, number] | null): string {
  return ci95 === null ? "no interval" : `95%: ${formatSigned(ci95[0])} to ${formatSigned(ci95[1])}`;
}

/** A share from 0 to 1 as `41.3%`. */
export function formatPercent(share: number, digits = 1): string {
  return `${(100 * share).toFixed(digits)}%`;
}

/** `350 ns`, `1.2 ms`. */
export function formatTime(ms: number): string {
  const [unit, size] = ms < 0.001 ? ["ns", 1e-6] : ms < 1 ? ["µs", 1e-3] : ms < 1000 ? ["ms", 1] : ["s", 1000];
  return `${Number((ms / size).toPrecision(2))} ${unit}`;
}

/** `0.4s`, `42s`, `3m 05s`, `2h 10m`, `3d 04h`. */
export function formatSeconds(seconds: number): string {
  if (seconds < 9.95) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const two = (large: number, small: number, [first, second]: string): string =>
    `${Math.floor(whole / large)}${first} ${String(Math.floor((whole % large) / small)).padStart(2, "0")}${second}`;
  if (whole < 60) return `${whole}s`;
  return whole < 3600 ? two(60, 1, "ms") : whole < 86400 ? two(3600, 60, "hm") : two(86400, 3600, "dh");
}

/** Text whose width is its length. It is spared the libraries below, which take longer to load than a short run to play. */
const NARROW = /^[\n -~±µ…]*$/;
const require = createRequire(import.meta.url);

/** The columns that text takes on a terminal. */
export function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : (require("string-width") as typeof import("string-width")).default(text);
}

// The build gives cli-table3 this module as its `string-width`.
export { widthOf as "module.exports" };

/** Text cut into what a reader takes for letters, each with its accents, and each emoji whole. */
export function lettersOf(text: string): string[] {
  return NARROW.test(text) ? text.split("") : Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
}

/** Breaks a paragraph into lines of at most 80 columns, where its words allow. */
export function wrap(text: string): string {
  if (NARROW.test(text)) return text.replace(/(.{1,80}|\S+)(?: +|$)/g, "$1\n").trimEnd();
  // Chinese and Japanese have no spaces, so a line may end anywhere in them.
  const hard = /[\u3040-\u9fff]/.test(text);
  return (require("wrap-ansi") as typeof import("wrap-ansi")).default(text, 80, { hard });
}

/** Users' text, or a sentence that holds some, as a paragraph. */
export function paragraph(text: string): string {
  return wrap(printable(text));
}

/** Text as one field of CSV. A spreadsheet runs what starts like a formula, so that gets the apostrophe which marks text. */
export function csvText(text: string): string {
  const inert = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]|^\s|\s$/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** One word of a command that is safe to paste into a shell. */
export function shellWord(word: string): string {
  if (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word)) return word;
  return process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}
