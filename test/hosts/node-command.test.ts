// CI runs this on each supported Node.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, razz } from "../razz.js";

const BOT = `
  import { createRequire } from "node:module";
  import { createInterface } from "node:readline";
  import { early } from "./early.mjs";
  const { late } = createRequire(import.meta.url)("./late.cjs");
  const answer = ({ type, view }) => (type !== "act" ? null : view.street < 5 ? early : late);
  for await (const line of createInterface({ input: process.stdin })) {
    const { protocol, id, calls } = JSON.parse(line);
    console.log(JSON.stringify(protocol ? { protocol } : { id, answers: calls.map(answer) }));
  }`;

test("what a Node command imports and requires is stored, with no warning from Node", async () => {
  const cwd = folder({
    "bot.mjs": BOT,
    "early.mjs": 'export const early = "call";',
    "late.cjs": 'exports.late = "raise";',
    "x.yaml": { seed: 1, hands: 200, dealsPerMatch: 2, bots: [{ command: ["node", "bot.mjs"] }, "builtin:tight"] },
  });
  const { stdout, stderr } = await razz(cwd, "run", "x.yaml", "--out", "out", "--json", "--workers", "1");
  expect(JSON.parse(stdout)).toMatchObject({ complete: true, reproducible: true });
  expect(stderr).not.toContain("(node:");
  for (const name of ["bot.mjs", "early.mjs", "late.cjs"]) rmSync(join(cwd, name));
  expect(await razz(cwd, "reproduce", "out")).toMatchObject({ code: 0 });
});
