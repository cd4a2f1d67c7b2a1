// Names cut to fit a chart, and still told apart.
import { lettersOf, printable, widthOf } from "../../output/text.js";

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

/**
 * A label of at most `room` pixels for each name, and the `width` of the longest. They are numbered if that is asked
 * for, or if cutting cannot keep them apart.
 */
export function labelsOf(names: string[], room: number, isNumbered = false): { labels: string[]; width: number } {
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
