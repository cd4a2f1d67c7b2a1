import { printable } from "./text.js";

/** HTML or SVG that is known to be ours. Any plain string is text, and is escaped wherever it is put. */
export class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | false | null | readonly Part[];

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

/** Data for a `<script>` element, which nothing in it can end. */
export function scriptData(value: unknown): Markup {
  return new Markup(JSON.stringify(value).replaceAll("<", "\\u003c"));
}

const RIGHT_TO_LEFT = "[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc]";
const END_OF_RIGHT_TO_LEFT = new RegExp(`${RIGHT_TO_LEFT}(?![ _-]*${RIGHT_TO_LEFT})`, "g");

/** Text with a left-to-right mark after each Hebrew or Arabic name, which would otherwise turn a figure behind it round. */
export function leftToRight(text: string): string {
  return text.replace(END_OF_RIGHT_TO_LEFT, "$&\u200e");
}
