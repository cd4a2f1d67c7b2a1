import { describe, expect, test } from "vitest";
import { compare, doctor, dryRun, Environment, grade, makePlayer, run } from "../../dist/index.js";
import { folder, read } from "../razz.js";

const quiet = { workers: 1, onWarning() {} };

test.each([
  { bots: ["builtin:cfr", "builtin:call", "builtin:call"] },
  { rules: { ante: 2 } },
  { rules: { stack: [160, 1000] } },
  { format: "freezeout", rules: { stack: 160 } },
])("builtin:cfr is refused where no hand can use its strategy: %j", async (more) => {
  const refusal = /"cfr".*refuses this table. It has no strategy.*builtin:equity/;
  await expect(run({ bots: ["builtin:cfr", "builtin:call"], ...more }, quiet)).rejects.toThrow(refusal);
});

test("builtin:cfr is refused as a baseline too, and may sit in a freezeout that can come down to its game", async () => {
  const three = ["builtin:tight", "builtin:call", "builtin:raise"];
  await expect(compare({ bots: three }, { ...quiet, bot: "tight", baseline: "builtin:cfr" })).rejects.toThrow(
    "builtin:equity",
  );
  const freezeout = { format: "freezeout", tournaments: 1, bots: three.with(0, "builtin:cfr") };
  expect(await dryRun(freezeout, quiet)).toMatchObject({ tables: 1 });
  const { warnings } = await run(
    { ...freezeout, bots: ["builtin:cfr", "builtin:raise"], rules: { stack: 200 } },
    quiet,
  );
  expect(warnings).toContainEqual(expect.stringContaining("all other hands as builtin:equity"));
});

test.each([
  ["cfr", { ante: 3, smallBet: 10 }, '"rules: { preset: classic, ante: 2, smallBet: 10 }", with two seats'],
  ["blueprint", { preset: "casino", cap: 2 }, '"rules: casino"'],
])("builtin:%s under %j is refused with the nearest game that it knows", async (bot, rules, game) => {
  await expect(run({ rules, bots: [`builtin:${bot}`, "builtin:call"] }, quiet)).rejects.toThrow(game);
});

test.each([
  ["cfr", "classic", 2],
  ["cfr", "casino", 2],
  ["blueprint", "classic", 4],
  ["blueprint", "casino", 8],
])("builtin:%s plays its %s strategy, and wins twice the chips at twice the stakes", async (bot, preset, seats) => {
  const bots = [`builtin:${bot}`, ...Array(seats - 1).fill("builtin:tight")];
  const out = folder();
  const single = await run({ seed: 1, hands: 400, rules: preset, bots }, { ...quiet, out });
  const double = await run({ seed: 1, hands: 400, rules: { preset, ante: 2, smallBet: 10 }, bots }, quiet);
  const chipsOf = (summary) => summary.bots.find(({ name }) => name === bot).chips;
  // An odd chip of a split pot does not double.
  expect(Math.abs(chipsOf(double) - 2 * chipsOf(single))).toBeLessThan(4);
  expect(Math.abs(chipsOf(single))).toBeGreaterThan(20);
  const { strategies } = JSON.parse(read(out, "manifest.json")).versions;
  expect(strategies[bot]).toContainEqual(expect.stringMatching(new RegExp(`^razz-${bot}/\\d ${preset} version \\d`)));
});

test.each([
  ["cfr", { stack: 100 }, "no strategy for any hand"],
  ["cfr", "casino", "None of its files is a strategy for casino"],
  ["blueprint", { cap: 2 }, "no strategy for these stakes"],
  ["blueprint", "casino", "None of its files is a strategy for casino"],
])("a copy of %s with the classic strategy refuses the rules %j before play", async (bot, rules, why) => {
  const copy = { path: `bots/${bot}.ts`, files: [`bots/strategies/${bot}-classic.bin`] };
  await expect(dryRun({ rules, bots: [copy, "builtin:call"] }, quiet)).rejects.toThrow(why);
});

test.each([
  ["cfr", { seats: 3 }],
  ["cfr", { rules: { stack: 100 } }],
  ["blueprint", { rules: { cap: 2 } }],
])("a player of %s that is made by hand throws in a hand of %j", async (bot, table) => {
  const [player, environment] = [await makePlayer(`builtin:${bot}`), new Environment(table)];
  environment.reset(1);
  expect(() => player.act(environment.view())).toThrow("It has no strategy");
});

const withCheck = (check) =>
  `${folder({
    "picky.js": `import { defineBot } from "razz-arena";
      export default defineBot(() => ({ act: () => "call" }), { checkTable: ${check} });`,
  })}/picky.js`;

describe.each([false, true])("with sandbox: %s, a bot's checkTable", (sandbox) => {
  const path = withCheck(`({ seats, rules }, { params }) =>
    seats > params.most ? { refusal: seats + " seats" } : rules.ante > 1 ? { warning: "High antes." } : undefined`);
  const picky = { path, sandbox, params: { most: 2 } };

  test("refuses a table, and is disqualified where faults do not stop the run", async () => {
    const bots = [picky, "builtin:call", "builtin:raise"];
    await expect(dryRun({ bots }, quiet)).rejects.toThrow("it refuses this table. 3 seats");
    const contest = { format: "round-robin", seats: 3, onFault: "fold", hands: 6, bots: [...bots, "builtin:tight"] };
    const summary = await run(contest, quiet);
    expect(summary.bots.find(({ name }) => name === "picky")).toMatchObject({ hands: 0 });
    expect(summary.hands).toBe(6);
  });

  test("warns in the summary", async () => {
    const { warnings } = await run({ rules: { ante: 2 }, hands: 2, bots: [picky, "builtin:call"] }, quiet);
    expect(warnings).toContain('Bot "picky" warns: High antes.');
  });

  test.each([
    ["() => false", "Its checkTable gave false"],
    ["() => ({ refuse: 'no' })", "Its checkTable gave"],
    ["() => { throw new Error('oops'); }", "Its checkTable threw Error: oops"],
  ])("is a refusal if it is %s", async (check, why) => {
    await expect(dryRun({ bots: [{ path: withCheck(check), sandbox }, "builtin:call"] }, quiet)).rejects.toThrow(why);
  });
});

test("the doctor says why it skips a table, and makes its other checks at a size that the bot takes", async () => {
  const path = withCheck(`({ seats }) => (seats === 4 ? undefined : { refusal: "Four-handed only." })`);
  const [{ checks }] = (await doctor(path, { ...quiet, hands: 10 })).bots;
  const skipped = checks.filter(({ status }) => status === "skipped");
  expect(skipped.map(({ name }) => name)).toEqual([
    ...[2, 3, 5, 6, 7, 8].map((size) => `${size} seats`),
    "community card",
  ]);
  for (const { problem } of skipped) expect(problem).toContain("Four-handed only.");
  await expect(doctor(withCheck(`() => ({ refusal: "Never." })`), quiet)).rejects.toThrow("refuses every table");
});

test("a trained bot takes no files of the user's", async () => {
  const file = `${folder({ "mine.bin": "" })}/mine.bin`;
  await expect(run({ bots: [{ path: "builtin:cfr", files: [file] }, "builtin:call"] }, quiet)).rejects.toThrow("files");
});

test.each([
  [2, "cfr"],
  [3, "blueprint"],
])("at %i seats, a bot is graded against %s by default", async (seats, against) => {
  const config = { seed: 1, rules: "casino", bots: ["builtin:tight", "builtin:call"] };
  expect(await grade(config, { ...quiet, bot: "tight", seats, hands: 20, effort: 20 })).toMatchObject({ against });
});

test.each(["tight", "loose", "equity", "adaptive", "cfr", "blueprint", "solver"])(
  "%s answers a kept view as it does the live one",
  async (name) => {
    const [live, kept] = [await makePlayer(`builtin:${name}`), await makePlayer(`builtin:${name}`)];
    const environment = new Environment();
    for (environment.reset(1); !environment.done; environment.step("call")) {
      const view = environment.view();
      expect(kept.act(JSON.parse(JSON.stringify(view)))).toEqual(live.act(view));
    }
  },
);
