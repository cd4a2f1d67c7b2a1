import { join } from "node:path";
import { expect, test } from "vitest";
import { grade } from "../../dist/index.js";
import { folder, razz, start, until } from "../razz.js";

const root = folder({
  "folder.js": `export default () => ({ act: () => "fold" });`,
  "slow.js": `export default () => ({
    async act() { console.log("asked"); await new Promise((done) => setTimeout(done, 2)); return "call"; },
  });`,
  "hanger.js": `export default () => ({ act(view) { while (view.street === 6); return "call"; } });`,
  // It draws only in a seating that the trial before play does not have.
  "rare.js": `import { randomInt } from "node:crypto";
    export default () => ({ act: (view) => (view.player(0) === 2 && randomInt(2) ? "raise" : { call: 9, raise: 1 }) });`,
  "grade.yaml": {
    seed: 1,
    format: "round-robin",
    timeout: "2s",
    bots: ["./folder.js", { path: "./slow.js", concurrency: 2 }, "./hanger.js", "builtin:tight", "builtin:loose"],
  },
});
const config = join(root, "grade.yaml");
const quiet = { workers: 1, onWarning() {} };

test("a bot that always folds to one that always raises loses what arithmetic says", async () => {
  // It loses its ante of 1, and half of the time the bring-in of 5 too: 3.5 chips a hand, or 35 bb100.
  const { bb100, stderr } = await grade(config, {
    ...quiet,
    bot: "folder",
    against: "builtin:raise",
    hands: 2000,
    effort: 64,
  });
  expect(Math.abs(bb100 + 35)).toBeLessThan(3 * stderr);
  expect(stderr).toBeLessThan(25);
});

test("the opponent's own twin costs nothing, at a larger table too", async () => {
  const options = { ...quiet, bot: "call", against: "builtin:call", seats: 8, hands: 20, effort: 16 };
  const result = await grade({ seed: 1, bots: ["builtin:call"] }, options);
  expect(result).toMatchObject({ bb100: 0, against: "call-2", spots: [], costliest: [] });
});

test("with a precision, it plays on until both sides of the interval are within it", async () => {
  const options = { ...quiet, bot: "loose", against: "tight", effort: 64, precision: 4 };
  const { bb100, ci95, hands } = await grade(config, options);
  expect(Math.max(bb100 - ci95[0], ci95[1] - bb100)).toBeLessThanOrEqual(4);
  expect(hands).toBeGreaterThan(300);
  expect(hands).toBeLessThan(20_000);
});

test("an interrupted grade resumes to the same result", async () => {
  const args = [
    "grade",
    "grade.yaml",
    "--bot",
    "slow",
    "--against",
    "tight",
    "--hands",
    "100",
    "--effort",
    "16",
    "--json",
  ];
  const { child, output, done } = start(root, [...args, "--out", "cut"]);
  await until(() => output.stderr.split("asked").length > 100);
  child.kill("SIGINT");
  expect(await done).toMatchObject({ code: 130, stderr: expect.stringContaining("--out cut --resume") });
  const resumed = await razz(root, ...args, "--out", "cut", "--resume");
  const whole = await razz(root, ...args, "--out", "whole");
  expect(JSON.parse(resumed.stdout.replace(/\bcut\b/g, "whole"))).toEqual(JSON.parse(whole.stdout));
});

test("an opponent that the repeat check catches in play is refused", async () => {
  const options = { ...quiet, bot: "tight", against: join(root, "rare.js"), seats: 3, hands: 300, effort: 8 };
  await expect(grade(config, options)).rejects.toThrow(/"rare" cannot be the opponent: it does not give the same/);
});

test("an opponent that hangs is named", async () => {
  const { code, stderr } = await razz(root, "grade", "grade.yaml", "--bot", "tight", "--against", "hanger");
  expect([code, stderr]).toEqual([3, expect.stringMatching(/"hanger" faulted: it did not answer/)]);
});
