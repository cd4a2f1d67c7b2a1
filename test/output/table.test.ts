import { readdirSync } from "node:fs";
import { join } from "node:path";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { drawText, plainTable } from "../../src/output/table.js";
import { wrap } from "../../src/output/text.js";
import { folder, razz, read, ROOT } from "../razz.js";

const FAMILY = "👨‍👩‍👧";

test("a name that does not fit in 80 columns keeps both of its ends", () => {
  const names = [`big-${"net-".repeat(12)}seed-1`, `大${"网".repeat(30)}二`, "short"];
  const rows = names.map((name) => [name, "9".repeat(62)]);
  const lines = drawText(plainTable(["bot"], ["chips"], rows)).split("\n");
  expect(lines.slice(2).map((line) => line.split(" ")[0])).toEqual(["big-net…t-seed-1", "大网网…网网网二", "short"]);
});

test("a paragraph is wrapped by columns, of which a wide character or an emoji takes two", () => {
  expect(wrap(`a ${"网".repeat(50)} b`)).toBe(`a ${"网".repeat(39)}\n${"网".repeat(11)} b`);
  expect(wrap(`${FAMILY} `.repeat(28).trim())).toBe(`${`${FAMILY} `.repeat(27).trim()}\n${FAMILY}`);
});

test("the command lines up awkward names, and never cuts an emoji in two", async () => {
  const names = [
    FAMILY,
    "✅",
    "🫠",
    "🐦‍🔥",
    "🙂‍↔️",
    "🇯🇵",
    "1️⃣",
    "👍🏽",
    "网络",
    "ｶﾞｷﾞ",
    "x\u0301q\u0323",
    "한글",
    "नमस्ते",
    "กิ่ง",
    `${"网".repeat(8)}${FAMILY.repeat(7)}`,
  ];
  const bots = names.map((name) => ({ name, path: "builtin:call" }));
  const cwd = folder({
    "e.yaml": {
      seed: 1,
      hands: 2,
      seats: 2,
      format: "gauntlet",
      bots: [{ name: "x".repeat(60), path: "builtin:tight" }, ...bots],
    },
  });
  const { stdout } = await razz(cwd, "run", "e.yaml", "--workers", "1");
  const rows = stdout.split("\n").filter((line) => line.endsWith("undecided"));
  expect(rows).toHaveLength(names.length);
  names.slice(0, -1).forEach((name, index) => expect(rows[index]).toContain(` ${name} `));
  expect(rows.at(-1)).toMatch(new RegExp(` 网+…(${FAMILY})+ `));
  expect(new Set(rows.map((line) => stringWidth(line)))).toEqual(new Set([80]));
});

test.each([
  ["commander", "dependencies", "src"],
  ["yaml", "dependencies", "src"],
  ["seedrandom", "dependencies", "src"],
  ["cli-table3", "dependencies", "src"],
  ["vitest", "devDependencies", "test"],
])("%s is one of the %s, and %s/ uses it", (name, list, where) => {
  expect(JSON.parse(read(ROOT, "package.json"))[list]).toHaveProperty(name);
  const files = readdirSync(join(ROOT, where), { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".ts"),
  );
  const use = new RegExp(`^import (?!type )[^;]* from "${name}(/[^"]*)?";`, "m");
  expect(files.some((file) => use.test(read(ROOT, where, file)))).toBe(true);
});
