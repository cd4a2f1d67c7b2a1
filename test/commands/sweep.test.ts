import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { run, sweep } from "../../dist/index.js";
import { parseGrid, settingsOf, withSetting } from "../../src/commands/sweep/grid.js";
import { folder, razz } from "../razz.js";

const BETTOR = join(import.meta.dirname, "bettor.js");

const settingsFrom = (...flags) => settingsOf(parseGrid(flags));

describe("a grid", () => {
  test.each([
    ["7, 8,9,8", [7, 8, 9]],
    ["-1..1,5", [-1, 0, 1, 5]],
    ["0..0.3:0.1", [0, 0.1, 0.2, 0.3]],
    ["1..6:2", [1, 3, 5]],
    [".5,1e-3,true,null,wild", [0.5, 0.001, true, null, "wild"]],
    ['"7","a,b",[1,2],{"a":"="}', ["7", "a,b", [1, 2], { a: "=" }]],
  ])("reads %s", (text, values) => {
    expect(settingsFrom(`k=${text}`)).toEqual(values.map((k) => ({ k })));
  });

  test("has every combination, up to 1,000", () => {
    expect(settingsFrom("a=1,2", "b=x,y")).toEqual([
      { a: 1, b: "x" },
      { a: 1, b: "y" },
      { a: 2, b: "x" },
      { a: 2, b: "y" },
    ]);
    expect(settingsFrom("a=1..10", "b=1..100")).toHaveLength(1000);
  });

  test.each([
    [["a=1..11", "b=1..91"], /1,001 settings, and the limit is 1,000/],
    [["a=0..1000000000000"], /the limit is 1,000/],
    [["a"], /must be KEY=VALUES/],
    [["a=1", "a=2"], /given twice/],
    [["a=1,,2"], /empty value/],
    [["a=3..1"], /backwards/],
    [["a=1..3:0"], /step above 0/],
    [["a=0..0.5"], /shorter than its step/],
    [["a=6-10"], /write a range as FROM..TO/],
    [["a=0:1:0.5"], /write a range as FROM..TO/],
    [["a=[1,2"], /not JSON/],
    [["a=1e999"], /plain JSON/],
    [[], /`params` must give/],
  ])("refuses %j", (flags, message) => {
    expect(() => settingsFrom(...flags)).toThrow(message);
  });

  test("reaches into mappings by a key with dots, and keeps the other params", () => {
    expect(withSetting({ a: { b: 1, c: 2 }, d: 3 }, { "a.b": 9, "e.f": 4 })).toEqual({
      a: { b: 9, c: 2 },
      d: 3,
      e: { f: 4 },
    });
    expect(() => withSetting({ a: 1 }, { "a.b": 2 })).toThrow(/not a mapping/);
  });
});

const home = folder({
  "empty.js": "export const nothing = 0;",
  "quitter.js": `export default ({ params }) => ({ act: (view) => view.street === params.quitOn.valueOf() ? "fold" : "call" });`,
});
const configOf = (quitOn) => ({
  seed: 5,
  estimator: "plain",
  hands: 2000,
  dealsPerMatch: 10,
  bots: [{ path: join(home, "quitter.js"), params: { quitOn, other: 1 } }, BETTOR],
});

describe("sweep()", () => {
  test("drops the hopeless, and confirms the winner on other deals, alike for any workers", async () => {
    const options = { bot: "quitter", params: { quitOn: "4..8" }, confirmHands: 1010 };
    const result = await sweep(configOf(5), { ...options, workers: 1 });
    // Never to fold breaks even, and each later fold costs more.
    expect(result.settings.map(({ params, hands, dropped }) => [params.quitOn, hands, dropped])).toEqual([
      [8, 400, false],
      ...[4, 5, 6, 7].map((street) => [street, 400, true]),
    ]);
    expect(result).toMatchObject({ best: { quitOn: 8, other: 1 }, present: { quitOn: 5, other: 1 }, warnings: [] });

    const { confirmation } = result;
    const { bots } = await run(configOf(5), { seed: "5/confirm", hands: 1010, workers: 1 });
    const present = bots.find(({ name }) => name === "quitter");
    expect(confirmation).toMatchObject({ seed: "5/confirm", hands: 1010, bb100: 0 });
    expect(confirmation.difference).toBeCloseTo(0 - present.bb100, 9);
    expect(confirmation.ci95[0]).toBeCloseTo(-present.ci95[1], 9);
    expect(await sweep(configOf(5), { ...options, workers: 2 })).toEqual(result);
  });

  test("shares the config's hands among the settings of a bot that may cost money, unless told how many to play", async () => {
    const config = { ...configOf(5), hands: 80 };
    config.bots[0].repeatable = false;
    const options = { bot: "quitter", params: { quitOn: "4..7" }, workers: 1 };
    const handsOf = ({ settings, confirmation }) => [...settings, confirmation].map(({ hands }) => hands);
    expect(handsOf(await sweep(config, options))).toEqual([20, 20, 20, 20, 80]);
    expect(handsOf(await sweep(config, { ...options, hands: 40 }))).toEqual([40, 40, 40, 40, 40]);
  });

  test("names the setting that faults, and the seed", async () => {
    await expect(
      sweep(configOf(5), { bot: "quitter", params: { quitOn: [4, null] }, workers: 1 }),
    ).rejects.toMatchObject({
      name: "BotFaultError",
      message: expect.stringContaining("The seed was 5."),
      fault: { bot: "quitter (quitOn=null)", address: { table: 1, hand: 1 } },
    });
  });

  test("refuses a parameter that a built-in bot does not take", async () => {
    const config = { bots: ["builtin:equity", "builtin:call"] };
    await expect(sweep(config, { bot: "equity", params: { efort: "1,2" }, workers: 1 })).rejects.toThrow(
      'builtin:equity has no parameter "efort". Did you mean "effort"?',
    );
  });

  test("says once, not for each setting, that the bot does not load", async () => {
    const config = { bots: [join(home, "empty.js"), BETTOR] };
    await expect(sweep(config, { bot: "empty", params: { a: "1..3" }, workers: 1 })).rejects.toMatchObject({
      problems: [expect.stringContaining("no default export")],
    });
  });
});

describe("razz sweep", () => {
  const cwd = folder({ "e.yaml": configOf(5) });

  test("prints the winner and its confirmed gain, and warns of a parameter that does nothing", async () => {
    const flags = ["--param", "quitOn=7,8", "--param", "typo=1..2", "--hands", "800", "--workers", "1"];
    const { code, stdout, stderr } = await razz(cwd, "sweep", "e.yaml", "--bot", "quitter", ...flags);
    expect(code).toBe(0);
    expect(stdout).toMatch(/7 +2 +400 .* dropped/);
    expect(stdout).toMatch(/Winner: quitOn=8 typo=1\n.*800 fresh hands.*\n\+[\d.]+ bb100 \(95%: .*confirmed/);
    expect(stderr.match(/"\w+" made no difference/g)).toEqual(['"typo" made no difference']);
  });

  test("exits 2 for a grid past the limit", async () => {
    const { code, stderr } = await razz(cwd, "sweep", "e.yaml", "--bot", "quitter", "--param", "a=1..1001");
    expect([code, stderr]).toEqual([2, expect.stringContaining("the limit is 1,000")]);
  });
});
