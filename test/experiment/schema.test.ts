import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parse } from "yaml";
import * as z from "zod";
import { CONFIG, configSchema } from "../../src/experiment/schema.js";
import { folderWith, load } from "./project.js";

const read = (file: string): string => readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");
const editor = z.fromJSONSchema(configSchema());
const page = read("docs/config.md");

it("razz.schema.json is current (npm run schema writes it)", () => {
  expect(JSON.parse(read("razz.schema.json"))).toEqual(configSchema());
});

it("the published types need neither zod nor the types of Node", () => {
  const names = readdirSync(new URL("../../dist", import.meta.url), { recursive: true, encoding: "utf8" });
  const published = names.filter((name) => name.endsWith(".d.ts")).map((name) => `dist/${name}`);
  expect(published).toContain("dist/experiment/config.d.ts");
  expect(published.filter((file) => /"zod|"node:|\b(NodeJS|Buffer)\b/.test(read(file)))).toEqual([]);
});

it("every example in the manual loads, and an editor accepts it", () => {
  const examples = Array.from(page.matchAll(/```yaml\n(.*?)```/gs), ([, yaml]) => yaml!);
  const root = folderWith("bots/mine.ts", "net.ts", "weights.bin", "bot.py", "entries/ann/bot.ts");
  expect(examples.length).toBeGreaterThan(2);
  for (const yaml of examples) {
    expect(load(yaml, root).entries.length).toBeGreaterThan(1);
    expect(editor.safeParse(parse(yaml)).error).toBeUndefined();
  }
});

it("the manual has a row for every key", () => {
  expect(Object.keys(CONFIG.shape).filter((key) => !page.includes(`| \`${key}\``))).toEqual([]);
});

it.each([{ hand: 5 }, { hands: "many" }, { format: "league" }, { seats: 9 }, { bots: [{ file: "a.ts" }] }])(
  "an editor marks %j",
  (mistake) => expect(editor.safeParse({ bots: ["a.ts"], ...mistake }).success).toBe(false),
);
