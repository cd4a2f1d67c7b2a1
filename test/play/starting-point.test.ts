// Whatever has befallen a results folder, nothing is lost and no bot is paid twice.
import { cpSync, existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readResults } from "#src/store/stored-summary.js";
import { grade, merge, replay, reproduce, run } from "../../dist/index.js";
import { folder, read, ROOT, write } from "../razz.js";

const quiet = { workers: 1, onWarning() {} };
const DICE = `import { randomInt } from "node:crypto";
  import { appendFileSync } from "node:fs";
  export default ({ params }) => ({
    act: () => (appendFileSync(params.log, "."), ["fold", "call", "raise"][randomInt(3)]),
  });`;

/** A bot with dice of its own, which counts its calls. */
function dice(entry = {}) {
  const [cwd, logs] = [folder({ "dice.mjs": DICE }), folder({ log: "" })];
  const log = join(logs, "log");
  const bot = { path: join(cwd, "dice.mjs"), params: { log }, ...entry };
  const config = {
    seed: 1,
    hands: 200,
    dealsPerMatch: 10,
    format: "round-robin",
    bots: [bot, "builtin:call"],
  } as const;
  return { config, out: join(cwd, "out"), calls: () => statSync(log).size };
}

function removeCheckpoints(out) {
  for (const name of ["checkpoint.json", "checkpoint.previous.json"]) rmSync(join(out, name), { force: true });
}

test("a user's own grade.json and decisions.json outlast a run, and a grade refuses to replace them", async () => {
  const mine = { "grade.json": '{ "mark": 87 }', "decisions.json": "[]" };
  const out = folder(mine);
  const config = { seed: 1, hands: 20, bots: ["builtin:call", "builtin:raise"] };
  await run(config, { ...quiet, out });
  await run(config, { ...quiet, out, force: true });
  const graded = grade(config, { ...quiet, bot: "call", against: "builtin:tight", out, force: true });
  await expect(graded).rejects.toThrow("grade.json was not written by razz");
  for (const [name, text] of Object.entries(mine)) expect(read(out, name)).toBe(text);
});

test("with no checkpoint, a bot that failed the check is replayed and resumed from its record, and asked nothing", async () => {
  const { config, out, calls } = dice();
  const summary = await run(config, { ...quiet, out });
  const { story } = await replay(out, { ...quiet, hand: 7 });
  const paid = calls();
  removeCheckpoints(out);
  expect((await replay(out, { ...quiet, hand: 7 })).story).toEqual(story);
  expect(await run(config, { ...quiet, out, resume: true })).toEqual(summary);
  expect(existsSync(join(out, "checkpoint.json"))).toBe(true);

  removeCheckpoints(out);
  rmSync(join(out, "record.bin"));
  await expect(run(config, { ...quiet, out, resume: true })).rejects.toThrow("its record lacks hands of table 1");
  expect(calls()).toBe(paid);
});

test("calls that were made after the last checkpoint are counted", async () => {
  const { config, out, calls } = dice({ repeatable: false });
  await run(config, { ...quiet, out });
  const earlier = Object.fromEntries(["manifest.json", "checkpoint.json"].map((name) => [name, read(out, name)]));
  await run(config, { ...quiet, out, resume: true, hands: 400 });
  rmSync(join(out, "summary.json"));
  write(out, earlier);
  await run(config, { ...quiet, out, resume: true, hands: 400 });
  expect(JSON.parse(read(out, "manifest.json")).decisions.dice.calls).toBe(calls());
});

test("a damaged file of a finished run is named, and does not make the run look unfinished", async () => {
  const out = folder();
  const config = { seed: 1, hands: 400, bots: ["builtin:call", "builtin:raise"] };
  await run(config, { ...quiet, out, hands: 200 });
  const older = read(out, "checkpoint.json");
  const summary = await run(config, { ...quiet, out, resume: true });

  write(out, { "checkpoint.json": "{", "checkpoint.previous.json": older });
  const results = (await readResults(out)).summary;
  expect(results).toMatchObject({ complete: true, hands: 400 });
  expect(results.warnings.join()).toContain("checkpoint.json is damaged");

  write(out, { "summary.json": "{" });
  await expect(run(config, { ...quiet, out })).rejects.toThrow("summary.json is damaged");
  await expect(readResults(out)).rejects.toThrow(/summary.json is damaged.*`resume: true`/);
  expect(await run(config, { ...quiet, out, resume: true })).toEqual(summary);
});

test("a bot that has joined or left an experiment is named once", async () => {
  const out = folder();
  await run({ seed: 1, hands: 2, bots: ["builtin:call", "builtin:raise"] }, { ...quiet, out });
  const other = { seed: 1, hands: 2, bots: ["builtin:call", "builtin:tight"] };
  const { problems } = await run(other, { ...quiet, out }).catch((error) => error);
  expect(problems.filter((line) => line.includes('bot "'))).toEqual(['  bot "raise" is gone', '  bot "tight" is new']);
});

test("a bot that does not repeat itself is reused on its version alone, also after a stop before any checkpoint", async () => {
  const { config, out, calls } = dice({ repeatable: false, version: "one" });
  const [second, third] = [`${out}-2`, `${out}-3`];
  await run(config, { ...quiet, out });
  const paid = calls();
  const summary = await run(config, { ...quiet, reuse: out, out: second });
  removeCheckpoints(second);
  rmSync(join(second, "summary.json"));
  await expect(run(config, { ...quiet, out: second, resume: true })).rejects.toThrow("Give the same `reuse` again");
  expect(await run(config, { ...quiet, reuse: out, out: second, resume: true })).toEqual(summary);
  expect(calls()).toBe(paid);

  const unversioned = { ...config, bots: [{ ...config.bots[0], version: undefined }, "builtin:call"] };
  await run(unversioned, { ...quiet, out: third });
  let reused;
  await run(unversioned, { ...quiet, reuse: third, onStart: (start) => (reused = start.reused) });
  expect(reused).toMatchObject({
    kept: 0,
    changed: [],
    reasons: [{ name: "dice", why: expect.stringContaining("version") }],
  });
});

test("a mended entry is listed as changed, even if it is now a copy of another", async () => {
  const caller = 'export default () => ({ act: () => "call" });';
  const terms = { seed: 1, hands: 20, format: "round-robin", onFault: "fold" };
  const cwd = folder({
    "ann.mjs": caller,
    "cat.mjs": "export default () => ({{",
    "e.yaml": { ...terms, bots: ["./ann.mjs", "builtin:raise", "./cat.mjs"] },
  });
  const [config, out] = [join(cwd, "e.yaml"), join(cwd, "out")];
  await run(config, { ...quiet, out });
  write(cwd, { "cat.mjs": caller });
  let reused;
  await run(config, { ...quiet, reuse: out, onStart: (start) => (reused = start.reused) });
  expect(reused).toMatchObject({ changed: ["cat"], reordered: 0, kept: 1 });
});

test("a run of the first release is reused, with the streams that it had", async () => {
  const cwd = folder();
  cpSync(join(ROOT, "test/fixtures/release-1"), cwd, { recursive: true });
  let reused;
  const onStart = (start) => (reused = start.reused);
  const summary = await run(join(cwd, "table.yaml"), { ...quiet, reuse: join(cwd, "table"), onStart });
  expect(reused).toMatchObject({ kept: 1, played: 0 });
  expect(summary.digest).toBe(JSON.parse(read(cwd, "table/summary.json")).digest);
});

test("whatever ranks a stored run tells how far it has got, a resumed run before it plays", async () => {
  const out = folder();
  const bots = ["builtin:call", "builtin:raise", "builtin:random"];
  const config = { seed: 1, format: "round-robin", hands: 60, dealsPerMatch: 1, bots } as const;
  await run(config, { ...quiet, out });
  const heard = async (work) => {
    const shares = [];
    await work({ ...quiet, onProgress: ({ ranked }) => shares.push(ranked) });
    return shares;
  };
  expect(await heard((options) => merge([out], options))).toContain(0.5);
  expect(await heard((options) => reproduce(out, options))).toContain(0.5);
  const resumed = await heard((options) => run(config, { ...options, out, resume: true, hands: 80 }));
  expect(resumed.slice(0, resumed.indexOf(undefined))).toContain(0.5);
});
