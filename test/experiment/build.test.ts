import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadExperiment } from "#src/experiment/load.js";
import { folder, razz, write } from "../razz.js";

const copy = (from, to) => [process.execPath, "-e", `require("fs").copyFileSync("${from}", "${to}")`];
const configOf = (entry) => ({ seed: 1, hands: 20, bots: [entry, "builtin:call"] });
const BOT = 'export default () => ({ act: () => "raise" });';

test("a build runs before the bot is looked for, and reproduce plays what it made", async () => {
  const home = folder({ source: BOT, "e.yaml": configOf({ path: "./made.mjs", build: copy("source", "made.mjs") }) });
  expect((await razz(home, "run", "e.yaml", "--out", "run")).code).toBe(0);
  rmSync(join(home, "made.mjs"));
  write(home, { source: "broken" });
  expect((await razz(home, "reproduce", "run")).code).toBe(0);
  expect(existsSync(join(home, "made.mjs"))).toBe(false);
});

test.each([
  [{ path: "./bot.mjs", build: copy("nothing", "ran") }, /e.yaml:.*failed with exit code 1\n[^]*ENOENT/],
  [{ path: "./bot.mjs", build: copy(`sk-${"a1".repeat(12)}`, "ran") }, /ENOENT.* '\*\*\*'/],
  [{ path: "./bot.mjs", build: ["make all"] }, /give it as a list/],
  [{ path: "./bot.mjs", build: [] }, /must be a program/],
  [{ path: "./bot.mjs", build: copy("bot.mjs", "ran"), sandbox: true }, /cannot go with "sandbox"/],
  [{ path: "entries/*", build: copy("bot.mjs", "ran") }, /cannot go with a glob of folders/],
])("%j is refused", (entry, message) => {
  const home = folder({ "bot.mjs": BOT, "entries/a/entry.yaml": "path: bot.mjs", "e.yaml": configOf(entry) });
  expect(() => loadExperiment(join(home, "e.yaml"))).toThrow(message);
  expect(existsSync(join(home, "ran"))).toBe(false);
});

test("an entry's own file cannot ask for a build", () => {
  const own = { "a/bot.mjs": BOT, "a/entry.yaml": { path: "bot.mjs", build: copy("bot.mjs", "ran") } };
  const home = folder({ ...own, "e.yaml": configOf({ path: "a" }) });
  expect(loadExperiment(join(home, "e.yaml")).entries[0].source.problem).toContain('cannot set "build"');
  expect(existsSync(join(home, "a/ran"))).toBe(false);
});

test.each(['process.kill(process.pid, "SIGINT")', "process.exit(130)"])(
  "a build that Ctrl-C ends, as by %s, has not failed",
  async (end) => {
    const entry = { path: "./bot.mjs", build: [process.execPath, "-e", end] };
    const { code, stderr } = await razz(folder({ "bot.mjs": BOT, "e.yaml": configOf(entry) }), "run", "e.yaml");
    expect([code, stderr]).toEqual([130, "Stopped before it was done.\n"]);
  },
);
