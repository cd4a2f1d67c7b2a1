import { expect, test } from "vitest";
import { formatTable } from "../../src/output/table.js";
import { wrap } from "../../src/output/text.js";

test("a name that does not fit in 80 columns keeps both of its ends", () => {
  const names = [`big-${"net-".repeat(12)}seed-1`, `大${"网".repeat(30)}二`, "short"];
  const rows = names.map((name) => [name, "9".repeat(62)]);
  const lines = formatTable([{ title: "bot", text: true }, { title: "chips" }], rows).split("\n");
  expect(lines.slice(2).map((line) => line.split(" ")[0])).toEqual(["big-net…t-seed-1", "大网网…网网网二", "short"]);
});

test("a paragraph is wrapped by columns, of which a wide character takes two", () => {
  expect(wrap(`a ${"网".repeat(50)} b`)).toBe(`a ${"网".repeat(39)}\n${"网".repeat(11)} b`);
});

test("an emoji takes two columns however many code points it has, and is never cut in two", () => {
  const family = "👨‍👩‍👧";
  const columns = [{ title: "bot", text: true }, { title: "n" }];
  const rows = [family, "✅", "abcd"].map((name) => [name, "1"]);
  expect(formatTable(columns, rows).split("\n").slice(2)).toEqual([`${family}    1`, "✅    1", "abcd  1"]);
  expect(formatTable(columns, [[family.repeat(9), "9".repeat(69)]])).toContain(
    `\n${family.repeat(2)}…${family.repeat(2)}  9`,
  );
  expect(wrap(`${family} `.repeat(28).trim())).toBe(`${`${family} `.repeat(27).trim()}\n${family}`);
});
