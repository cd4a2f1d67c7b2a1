import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Environment, exportHands, report, run } from "../../dist/index.js";
import { folder, razz, read, write } from "../razz.js";

const quiet = { workers: 1, onWarning() {} };
const SMALL = { seed: 1, hands: 20, bots: ["builtin:random", "builtin:call"] };

test("opponents' factories draw apart, and copies still end on exactly 0", async () => {
  const cwd = folder({
    "mixer.mjs": `export default ({ random }) => {
      const style = random() < 0.5 ? "raise" : "call";
      return { act: () => style };
    };`,
  });
  const bots = [join(cwd, "mixer.mjs"), join(cwd, "mixer.mjs")];
  const summary = await run({ seed: 1, hands: 4000, dealsPerMatch: 1, bots }, quiet);
  expect(summary.bots.map(({ chips }) => chips)).toEqual([0, 0]);
  // A pot has no raise in it only if both call: one hand in four, where drawing alike would make it one in two.
  const out = join(cwd, "hands.jsonl");
  await exportHands({ seed: 1, hands: 4000, dealsPerMatch: 1, bots }, { ...quiet, format: "jsonl", out });
  const quietHands = read(out)
    .trim()
    .split("\n")
    .filter((line) => !/"(raise|bet)"/.test(line)).length;
  expect(quietHands / 4000).toBeCloseTo(0.25, 1);
});

test("an environment takes a seed as a run does, however its accents are composed", () => {
  const cardsOf = (seed) => {
    const environment = new Environment();
    environment.reset(seed);
    return environment.view().toJSON();
  };
  expect(cardsOf("cafe\u0301")).toEqual(cardsOf("caf\u00e9"));
});

test.each(["my notes", "", '{ "pid": 1 }'])(
  "a file named lock that holds %j is the user's, and is left alone",
  async (text) => {
    const out = folder({ lock: text });
    await expect(run(SMALL, { ...quiet, out, force: true })).rejects.toThrow("is not a lock that razz made");
    expect(read(out, "lock")).toBe(text);
  },
);

test("another container's live lock holds, though the host name and the process number say nothing", async () => {
  const { hostname } = await import("node:os");
  const out = folder({ lock: { pid: 4_000_000, host: hostname(), began: "1", space: "another", token: "" } });
  await expect(run(SMALL, { ...quiet, out })).rejects.toThrow("is in use by another run");
});

test("a report goes when the results that it shows do, unless it is the user's own page", async () => {
  const out = folder();
  await run(SMALL, { ...quiet, out });
  await report(out, { ...quiet, out: join(out, "report.html") });
  await run(SMALL, { ...quiet, out, seed: 2, force: true });
  expect(existsSync(join(out, "report.html"))).toBe(false);
  write(out, { "report.html": "<p>mine" });
  await run(SMALL, { ...quiet, out, force: true });
  expect(read(out, "report.html")).toBe("<p>mine");
});

test("the manifest charges a bot for its own time, and counts its decisions", async () => {
  const cwd = folder({
    "busy.mjs": `export default () => ({ act() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.2); return "call"; } });`,
  });
  const out = join(cwd, "out");
  await run({ seed: 1, hands: 400, bots: [join(cwd, "busy.mjs"), "builtin:call"] }, { ...quiet, out });
  const { timeShare, decisions } = JSON.parse(read(out, "manifest.json"));
  expect(timeShare.call).toBeLessThan(timeShare.busy / 3);
  // One call on third street, between the two of them, and a check each on four more streets.
  expect(decisions.call.calls).toBe(400 * 4.5);
});

test.each([
  ["top.txt", ""],
  ["../top.txt", ""],
  ["secrets.txt", ` api_key=${"a1".repeat(12)}`],
])("an edit to %s, which a bot opens by itself, gives a new default folder, and stops --resume", async (name, key) => {
  const cwd = join(
    folder({
      [join("home", name)]: `8${key}`,
      "home/mine.mjs": `import { readFileSync } from "node:fs";
      export default () => ({ act: (view) => (view.lowCards(parseInt(readFileSync("${name}"))) >= 2 ? "call" : "fold") });`,
      "home/e.yaml": { seed: 1, hands: 20, bots: ["./mine.mjs", "builtin:call"] },
    }),
    "home",
  );
  await razz(cwd, "run", "e.yaml");
  const [first] = readdirSync(join(cwd, "results"));
  write(cwd, { [name]: `3${key}` });
  expect((await razz(cwd, "run", "e.yaml", "--resume")).stderr).toContain(`bot "mine": ${name} has changed`);
  expect((await razz(cwd, "run", "e.yaml")).code).toBe(0);
  expect(readdirSync(join(cwd, "results"))).toHaveLength(2);
  if (name === "top.txt") expect((await razz(cwd, "reproduce", `results/${first}`)).code).toBe(0);
});

test.each([
  ["mine.mjs", `// KEY\n`, {}],
  ["its entry in the config", "", { params: { auth: "KEY" } }],
  ["settings.json", "", { files: ["settings.json"] }],
])("a key in %s is named, and stays out of the results folder", async (place, comment, entry) => {
  const key = `sk-${"a1".repeat(12)}`;
  const withKey = (text) => text.replace("KEY", key);
  const cwd = folder({
    "mine.mjs": withKey(`${comment}export default () => ({ act: () => "call" });`),
    "settings.json": withKey('{ "auth": "KEY" }'),
    "e.yaml": withKey(JSON.stringify({ hands: 20, bots: [{ path: "./mine.mjs", ...entry }, "builtin:call"] })),
  });
  const { reproducible, warnings } = await run(join(cwd, "e.yaml"), { ...quiet, out: join(cwd, "out") });
  expect([reproducible, warnings.join()]).toEqual([false, expect.stringContaining(`${place}, which seems to hold`)]);
  const stored = readdirSync(join(cwd, "out"), { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  expect(stored.filter(({ parentPath, name }) => read(parentPath, name).includes(key))).toEqual([]);
});

test("what one entry writes into its files does not reach another", async () => {
  const cwd = folder({
    "move.txt": "c",
    "writer.mjs": `export default ({ files }) => ((files["move.txt"][0] = 0), { act: () => "raise" });`,
    "reader.mjs": `export default ({ files }) => ({ act: () => (files["move.txt"][0] ? "call" : "fold") });`,
  });
  const bots = ["writer", "reader"].map((name) => ({ path: join(cwd, `${name}.mjs`), files: [join(cwd, "move.txt")] }));
  for (const name of ["writer", "reader"])
    write(cwd, { [`${name}.mjs`]: read(cwd, `${name}.mjs`).replace("move.txt", join(cwd, "move.txt")) });
  const summary = await run({ ...SMALL, bots }, quiet);
  expect(summary.bots.map(({ style }) => style.showdowns)).toEqual([1, 1]);
});
