import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { exportHands, exportLeaderboard, formatReplay, grade, replay, report } from "../../dist/index.js";
import { folder, razz, read, ROOT } from "../razz.js";

const root = folder({
  "counted.js": `export default () => ({
    act: (view) => (console.log("asked"), view.street === 5 ? "fold" : view.lowCards(8) > 2 ? "raise" : "call"),
  });`,
  "thrower.js": `export default () => ({ act(view) { if (view.street === 5) throw new Error("oops"); return "call"; } });`,
  "counter.js": `let calls = 0; export default () => ({ act: () => (calls++ % 7 ? "call" : "raise") });`,
  "planner.js": `export default () => {
    let isStrong = false;
    return { act: (view) => ((isStrong = view.street === 3 ? view.lowCards(8) > 2 : isStrong) ? { raise: 9, call: 1 } : { raise: 1, call: 9 }) };
  };`,
  "keeper.js": `export default () => {
    let plan;
    return { act: (view) => (view.street === 3 ? (plan = { answer: "call" }) : plan).answer };
  };`,
  "moody.js": `import { randomInt } from "node:crypto";
    const raise = randomInt(2 ** 40) / 2 ** 40;
    export default () => ({ act: () => ({ call: 1, raise }) });`,
  "down.js": `import { Outage } from "razz-arena";
    export default () => ({ act(view) { if (view.street === 4) throw new Outage("no server"); return "call"; } });`,
  "slow.js": `export default () => ({ act() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1); return "call"; } });`,
  "partial.js": `export default () => ({ act: (view) => (view.street === 4 ? undefined : "call") });`,
  "unseeded.js": `import { randomInt } from "node:crypto";
    export default () => ({ act: () => (randomInt(2) ? "call" : "raise") });`,
  "freezeout.yaml": { format: "freezeout", rules: { stack: 1 }, bots: ["builtin:call", "builtin:raise"] },
  "grade.yaml": {
    seed: 1,
    format: "round-robin",
    dealsPerMatch: 25,
    onFault: "fold",
    bots: ["./counted.js", "./thrower.js", "./counter.js", "builtin:tight"],
  },
});
const config = join(root, "grade.yaml");
const out = join(root, "out");
let asked = 0;
const quiet = { workers: 1, effort: 32, onPrint: (text) => (asked += text.split("asked").length - 1), onWarning() {} };
const options = { ...quiet, bot: "counted", against: "tight", hands: 60 };

describe("a graded run", () => {
  let result;
  beforeAll(async () => void (result = await grade(config, { ...options, out })));

  test("asks the bot once for each decision, and not again when it is extended", async () => {
    expect(asked).toBe(result.decisions);
    const longer = join(root, "longer");
    cpSync(out, longer, { recursive: true });
    const extended = await grade(config, { ...options, hands: 110, out: longer, resume: true });
    expect(asked).toBe(extended.decisions);
    expect(await grade(config, { ...options, hands: 110, workers: 2 })).toEqual(extended);
  });

  test("is not asked for again without a word: it points to resume, which shows it", async () => {
    await expect(grade(config, { ...options, out })).rejects.toThrow(
      /already holds a grade of "counted".*`resume: true`/,
    );
    const before = asked;
    expect([await grade(config, { ...options, out, resume: true }), asked]).toEqual([result, before]);
  });

  test("leaves no grade behind in a folder that is overwritten by a run that faults", async () => {
    const over = join(root, "over");
    cpSync(out, over, { recursive: true });
    await expect(grade(config, { ...options, bot: "thrower", out: over, force: true })).rejects.toThrow("oops");
    expect(["grade.json", "decisions.json"].filter((name) => existsSync(join(over, name)))).toEqual([]);
  });

  test("has costs that add up, by street, by mistake and by board", () => {
    const sum = (costs) => costs.reduce((total, { bb100 }) => total + bb100, 0);
    const { hands } = JSON.parse(read(out, "decisions.json"));
    const chips = hands.flatMap(({ decisions }) => decisions).reduce((total, { cost }) => total + cost, 0);
    for (const costs of [result.streets, result.spots, result.spots.flatMap(({ boards }) => boards)])
      expect(sum(costs)).toBeCloseTo((100 * chips) / 10 / 60, 2);
  });

  test("is replayed with the values, but not as the opponent saw it", async () => {
    const { hand, ...decision } = result.costliest[0];
    const shown = await replay(out, { hand, ...quiet });
    expect(shown.graded.decisions).toContainEqual(decision);
    const { seat } = shown.story.actions[decision.step];
    expect(shown.story.seats[seat].cards.slice(0, decision.street).join(" ")).toBe(decision.cards);
    expect(formatReplay(shown)).toMatch(new RegExp(`\\$ worth: .*; cost ${decision.cost.toFixed(1)}\n  \\d counted`));
    expect(JSON.stringify(await replay(out, { hand, as: "tight", ...quiet }))).not.toMatch(/worth|reference/);
  });

  test("does not let its plain chips pass for the grade", async () => {
    const table = await exportLeaderboard(out, { format: "markdown" });
    expect(table).toContain("These scores are plain chips");
    expect(table).not.toContain("does not repeat itself");
  });

  test("has the values in its exported decisions, and a chart in its report", async () => {
    await exportHands(out, { ...quiet, format: "csv", rows: "decisions", out: join(root, "decisions.csv") });
    const lines = read(root, "decisions.csv").trimEnd().split("\n");
    expect(lines[0]).toMatch(/,foldValue,callValue,raiseValue,cost$/);
    expect(lines.filter((line) => /,counted,.*\d$/.test(line))).toHaveLength(result.decisions);
    expect(await report(out, quiet)).toMatch(/What its decisions cost.*Strategy on third street.*How often it raises/s);
    // It never folds on third street.
    expect(result.chart.map(({ bot }) => bot.enters)).toEqual(result.chart.map(() => 1));
  });
});

test("a graded folder of the first version still opens", async () => {
  const { graded } = await replay(join(ROOT, "test/fixtures/graded-1"), { hand: 1, ...quiet });
  expect(graded.decisions[0]).toMatchObject({ street: 3, did: "raise" });
  expect(await report(join(ROOT, "test/fixtures/graded-1"), quiet)).toContain("Strategy on third street");
});

test.each([
  ["builtin:adaptive", {}, /has onHandEnd/],
  ["builtin:equity", {}, /draws random numbers/],
  ["counter", {}, /does not give the same answer/],
  ...["planner", "keeper", "moody"].map((name) => [join(root, `${name}.js`), {}, /does not give the same answer/]),
  [
    "builtin:cfr",
    { seats: 3 },
    /The nearest game that it knows is "rules: classic", with two seats.*use builtin:blueprint/,
  ],
])("%s %j is refused as the opponent, before the bot is asked", async (against, more, why) => {
  const before = asked;
  await expect(grade(config, { ...options, against, ...more, out: join(root, "refused") })).rejects.toThrow(why);
  expect([asked, existsSync(join(root, "refused"))]).toEqual([before, false]);
});

test("hands that were played again, after the checkpoint, the record and the summary were lost, are graded again", async () => {
  const lost = join(root, "lost");
  const own = { seed: 1, bots: [join(root, "unseeded.js")] };
  const asked = { ...options, bot: "unseeded", against: "builtin:call", out: lost };
  await grade(own, { ...asked, hands: 10 });
  for (const name of ["checkpoint.json", "checkpoint.previous.json", "record.bin", "summary.json"])
    rmSync(join(lost, name), { force: true });
  const resumed = await grade(own, { ...asked, hands: 12, resume: true });
  rmSync(join(lost, "decisions.json"));
  expect(resumed).toEqual(await grade(own, { ...asked, resume: true, hands: 12 }));
});

test("says how long a slow opponent will take, before the bot is asked", async () => {
  const stop = new AbortController();
  const before = asked;
  let said = "";
  const onWarning = (text) => ((said = text), stop.abort());
  const slow = { ...options, against: join(root, "slow.js"), effort: 1000, signal: stop.signal, onWarning };
  await expect(grade(config, slow)).rejects.toMatchObject({ name: "AbortError" });
  expect([said, asked]).toEqual([expect.stringMatching(/"slow" takes about \d+ ms .* will take roughly \d/), before]);
});

test("an opponent's fault says what it was shown", async () => {
  await expect(grade(config, { ...options, against: join(root, "partial.js") })).rejects.toThrow(
    /answered undefined.*\n {2}in an imagined hand: (\w\w ){4}against \w\w \w\w; pot \d+, \d+ to call/,
  );
});

test("an opponent's outage in an imagined hand names it", async () => {
  const graded = grade(config, { ...options, against: join(root, "down.js") });
  await expect(graded).rejects.toThrow('bot "down" cannot play now: no server');
});

test("to post a small bring-in is not called a check", async () => {
  const own = { seed: 1, rules: "casino", bots: ["builtin:call"] };
  const { spots } = await grade(own, { ...options, bot: "call", against: "builtin:raise", hands: 10 });
  expect(spots.filter(({ street }) => street === 3).map(({ mistake }) => mistake)).not.toContain("checks");
  expect(spots.map(({ description }) => description)).toContain("only calls on third street");
});

test("a freezeout is graded with a warning, and stacks that leave no decision with no table", async () => {
  const { stdout, stderr } = await razz(root, "grade", "freezeout.yaml", "--bot=call", "--against=raise", "--hands=2");
  expect(stderr).toContain("A grade plays no tournaments");
  expect(stdout).toContain("0 decisions");
  expect(stdout).not.toContain("By street");
});

test("an empty folder name is refused", async () => {
  await expect(grade(config, { ...options, out: "" })).rejects.toThrow("is empty");
});

test("a bot's fault exits 3, whatever onFault says", async () => {
  const { code, stderr } = await razz(root, "grade", "grade.yaml", "--bot", "thrower", "--against", "builtin:call");
  expect([code, stderr]).toEqual([
    3,
    expect.stringMatching(/"thrower" faulted at table 1, hand 1: it threw Error: oops/),
  ]);
});
