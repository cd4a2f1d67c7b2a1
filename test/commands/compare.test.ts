import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compare, formatComparison, run } from "../../dist/index.js";
import { folder, razz, read, start, write } from "../razz.js";

const BETTOR = join(import.meta.dirname, "bettor.js");

const bot = (body) => `export default ({ params }) => ({ act: (view) => ${body} });`;
const home = folder({
  "caller.js": bot(`"call"`),
  "quitter.js": bot(`view.street === 7 ? "fold" : "call"`),
  "late.js": bot(`Promise.resolve(view.street === 7 ? "fold" : "call")`),
  "thrower.js": bot(`view.street === 7 ? view.no.such : "call"`),
  "exiter.js": bot(`view.street === 7 ? process.exit(1) : "call"`),
  "thrower.yaml": { seed: 7, onFault: "fold", bots: ["./thrower.js", BETTOR] },
  "quitter.yaml": { seed: 7, hands: 2, dealsPerMatch: 10, bots: ["./quitter.js", BETTOR] },
  "caller.yaml": { seed: 7, dealsPerMatch: 10, onFault: "fold", bots: ["./caller.js", BETTOR] },
});
const at = (name) => join(home, name);
const configOf = (name, more = {}) => ({
  seed: 7,
  estimator: "plain",
  dealsPerMatch: 10,
  bots: [{ name: "me", path: at(name) }, BETTOR],
  ...more,
});
const against = (name, more = {}) => ({ bot: "me", baseline: at(name), workers: 1, ...more });

describe("compare()", () => {
  test("plays no more than the config's hands with a bot that may cost money", async () => {
    const bots = [{ name: "me", path: at("quitter.js"), repeatable: false }, BETTOR];
    const result = await compare(configOf("quitter.js", { hands: 40, bots }), against("caller.js"));
    expect(result).toMatchObject({ stoppedBy: "maxHands", hands: 40 });
  });

  test("does not start such a bot's hands again when its baseline throws", async () => {
    const home = folder({
      "paid.mjs": `import { appendFileSync } from "node:fs";
        export default ({ params }) => ({ act: () => "call", onHandEnd: () => appendFileSync(params.bill, ".") });`,
      "old.mjs": `let calls = 0;
        export default () => ({ act() { if (++calls === 60) throw new Error("oops"); return "call"; } });`,
      bill: "",
    });
    const me = { name: "me", path: join(home, "paid.mjs"), params: { bill: join(home, "bill") }, repeatable: false };
    const config = configOf("quitter.js", { hands: 40, bots: [me, BETTOR] });
    const result = await compare(config, { baseline: join(home, "old.mjs"), bot: "me", workers: 1 });
    // It hears its own hands, and as the substitute, the baseline's.
    expect([result.baselineFaults, read(home, "bill").length]).toEqual([1, 80]);
  });

  test("fails a bot that gives up on seventh street, says why, and does so alike for any workers and late answers", async () => {
    const result = await compare(configOf("quitter.js"), against("caller.js"));
    expect(result).toMatchObject({ verdict: "fail", passed: false, stoppedBy: "verdict", rounds: 30, hands: 600 });
    // A caller breaks even under duplicate dealing, and the quitter has put in the ante and most bets before it folds.
    expect(result.baselineBb100).toBe(0);
    expect(result.difference).toBeLessThan(-300);
    expect(result.partings).toHaveLength(1);
    expect(result.partings[0]).toMatchObject({
      street: 7,
      actor: "bot",
      action: "fold",
      baselineAction: "call",
      hands: 600,
      share: 1,
    });
    expect(result.partings[0].bb100).toBeCloseTo(result.difference, 9);
    // The baseline calls one more big bet, and wins the pot.
    for (const { chips, baselineChips } of result.costliest) expect(baselineChips).toBe(10 - chips);
    expect(result.costliest).toHaveLength(5);
    expect(result.opponents).toEqual([{ name: "bettor", difference: result.difference, ci95: result.ci95 }]);
    const time = expect.objectContaining({ ms: expect.any(Number), baselineMs: expect.any(Number), isTooSlow: false });
    expect(await compare(configOf("late.js"), against("caller.js", { workers: 2 }))).toEqual({ ...result, time });
  });

  test("measures what two runs on the same deals do, at the tables where the entry sits", async () => {
    const config = (path) => ({
      seed: 3,
      format: "round-robin",
      bots: ["builtin:loose", BETTOR, { name: "me", path }],
    });
    const result = await compare(config("builtin:tight"), against("quitter.js", { maxHands: 501 }));
    const scores = [];
    for (const path of ["builtin:tight", at("quitter.js")]) {
      const { bots } = await run(config(path), { hands: 501, workers: 1 });
      scores.push(bots.find(({ name }) => name === "me").bb100);
    }
    expect(result).toMatchObject({
      verdict: "undecided",
      stoppedBy: "maxHands",
      ci95: null,
      hands: 502,
      tables: 2,
      handsNeeded: 6000,
    });
    expect(result.bb100).toBeCloseTo(scores[0], 9);
    expect(result.difference).toBeCloseTo(scores[0] - scores[1], 9);
    expect(result.costliest.filter(({ table }) => table === 2 || table === 3)).toHaveLength(5);
  });

  test("replaces a bot in every seat that a gauntlet gives it", async () => {
    const config = {
      seed: 1,
      format: "gauntlet",
      estimator: "plain",
      seats: 3,
      dealsPerMatch: 5,
      bots: [BETTOR, { name: "me", path: at("caller.js") }],
    };
    const result = await compare(config, against("quitter.js", { expect: "better" }));
    expect(result).toMatchObject({ verdict: "pass", bb100: 0, partings: [{ share: 1, action: "call" }] });
  });

  test("does not take a bot that plays as its baseline does for a better one, and draws a seed if none is given", async () => {
    const result = await compare(
      configOf("caller.js", { seed: undefined }),
      against("caller.js", { expect: "better", margin: 20 }),
    );
    expect(result).toMatchObject({ verdict: "fail", difference: 0, partings: [], costliest: [] });
    expect(result.warnings).toEqual([expect.stringContaining("the same code")]);
    expect(formatComparison(result)).toMatch(/seed [0-9a-f]{32}/);
  });

  test("names an opponent against whom a better bot is worse, and fails for that only with `each`", async () => {
    // It wins every pot from a bot that folds, and throws a pot away on seventh street against one that does not.
    write(home, {
      "bully.js": bot(`view.street === 4 ? "raise" : view.street === 7 && view.rankMask % 8 === 0 ? "fold" : "call"`),
      "timid.js": bot(`view.street === 3 ? "raise" : "fold"`),
    });
    const config = configOf("bully.js", { format: "gauntlet", dealsPerMatch: 50 });
    config.bots.push(at("timid.js"));
    const [mean, each] = [
      await compare(config, against("caller.js")),
      await compare(config, against("caller.js", { each: true })),
    ];
    expect([mean.verdict, each.verdict]).toEqual(["pass", "fail"]);
    const [bettor, timid] = mean.opponents;
    expect([bettor.name, bettor.ci95[1] < 0, timid.name, timid.ci95[0] > 0]).toEqual(["bettor", true, "timid", true]);
    expect((bettor.difference + timid.difference) / 2).toBeCloseTo(mean.difference, 9);
    expect(formatComparison(mean).replaceAll("\n", " ")).toMatch(
      /^PASS.* on average. It is significantly worse against bettor\./,
    );
    expect(formatComparison(each, "markdown")).toMatch(/^### FAIL: .* against bettor\.\n[^]*\| timid \| \+/);
  });

  test.each([
    ["throws", `({ act: (view) => view.street === 7 ? view.no.such : "call" })`],
    ["rejects", `({ act: async (view) => view.street === 7 ? view.no.such : "call" })`],
    ["gives no answer", `({ act: (view) => view.street === 7 ? undefined : "call" })`],
    ["throws in its factory", `{ throw new Error("no") }`],
  ])("has the bot answer where the baseline %s, and never folds for it", async (name, player) => {
    write(home, { [`${name}.js`]: `export default () => ${player};` });
    const result = await compare(configOf("caller.js"), against(`${name}.js`, { maxHands: 100 }));
    expect(result).toMatchObject({ difference: 0, partings: [], hands: 100 });
    // Once in each hand, or else for each of ten players and then in all five streets of each hand.
    expect(result.baselineFaults).toBeGreaterThanOrEqual(100);
    expect(formatComparison(result).replaceAll("\n", " ")).toMatch(
      /^UNDECIDED.*faults decided part of this: the baseline had/,
    );
  });

  test("never passes when it is stopped", async () => {
    const stop = new AbortController();
    const options = {
      margin: 0,
      onUndecided: "pass",
      signal: stop.signal,
      onProgress: ({ hands }) => hands > 0 && stop.abort(),
    };
    const result = await compare(configOf("caller.js"), against("caller.js", options));
    expect(result).toMatchObject({ verdict: "undecided", passed: false, stoppedBy: "signal" });
  });

  test.each([
    [{ margin: -1 }, /`margin` must be .* 0 or more/],
    [{ margin: "" }, /`margin`/],
    [{ expect: "beter" }, /`expect` must be better or not-worse/],
    [{ onUndecided: "skip" }, /`onUndecided` must be pass or fail/],
    [{ maxHands: 0 }, /`maxHands` must be at least 1/],
    [{ maxSlowdown: 1 }, /`maxSlowdown` must be a number above 1/],
    [{ maxTime: "soon" }, /`maxTime` must be a time/],
    [{ bot: "betor" }, /no bot named "betor". Did you mean "bettor"/],
    [{ baseline: "nowhere.js" }, /`baseline.* no bot at/],
    [{ baseline: undefined }, /`baseline` must name/],
  ])("refuses %j", async (options, message) => {
    const error = await compare(configOf("caller.js"), against("caller.js", options)).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: "InputError", message: expect.stringMatching(message) });
  });

  test("refuses a freezeout", async () => {
    await expect(compare(configOf("caller.js", { format: "freezeout" }), against("caller.js"))).rejects.toThrow(
      /a freezeout does not have/,
    );
  });
});

describe("razz compare", () => {
  const command = (config, ...args) =>
    razz(home, "compare", `${config}.yaml`, "--bot", config, "--workers", "1", ...args);

  test("exits 1 for a worse bot, with reports in which names stay text, and commands that replay a costly hand", async () => {
    write(home, { "a&b [c].js": read(home, "caller.js") });
    const { code, stdout } = await command(
      "quitter",
      "--baseline",
      "a&b [c].js",
      "--junit",
      "out/r.xml",
      "--markdown",
      "out/r.md",
    );
    expect(code).toBe(1);
    expect(stdout).toMatch(/^FAIL: quitter is worse than a&b \[c\].js/);
    expect(stdout).toMatch(/seventh +folds +calls +600 +100.0%/);
    expect(stdout).toMatch(
      /razz replay quitter.yaml --seed 7 --hand \d+ --table 1 --bot quitter --baseline 'a&b \[c\].js'/,
    );
    expect(read(home, "out/r.xml")).toContain('<failure message="FAIL: quitter is worse than a&amp;b [c].js.">');
    expect(read(home, "out/r.md")).toContain(String.raw`### FAIL: quitter is worse than a\&b \[c\].js.`);
    expect(existsSync(at("out/r.xml.razz.partial"))).toBe(false);

    // Each version's hand, past the config's hands.
    const [, , chips, baselineChips, ...lines] = [
      ...stdout.matchAll(/hand (\d+): (\S+) chips against (\S+).*\n +razz (.*)\n +razz (.*)/g),
    ].find(([, hand]) => Number(hand) > 2);
    const nets = [];
    for (const line of lines) {
      const words = line.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
      const { story } = JSON.parse((await razz(home, ...words, "--json")).stdout);
      nets.push(story.seats.find(({ name }) => name === "quitter").chips);
    }
    expect(nets).toEqual([Number(chips), Number(baselineChips)]);
  });

  test("exits 0 for a better one", async () => {
    const { code, stdout } = await command("caller", "--baseline", "quitter.js", "--json");
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      verdict: "pass",
      hands: 600,
      ci95: [expect.any(Number), expect.any(Number)],
    });
  });

  test("does not write a report over its own config", async () => {
    const before = read(home, "caller.yaml");
    const { code, stderr } = await command("caller", "--baseline", "quitter.js", "--markdown", "./caller.yaml");
    expect([code, stderr]).toEqual([2, expect.stringContaining("the same file as the config")]);
    expect(read(home, "caller.yaml")).toBe(before);
  });

  test.each([
    [["--max-hands", "100"], 4, "maxHands"],
    [["--max-hands", "100", "--on-undecided", "fail"], 1, "maxHands"],
    [["--max-hands", "1e12", "--max-time", "300ms", "--on-undecided", "pass"], 0, "maxTime"],
  ])("with %j and no verdict exits %i", async (flags, exit, stoppedBy) => {
    const { code, stdout } = await command("caller", "--baseline", "caller.js", "--margin", "0", "--json", ...flags);
    expect(JSON.parse(stdout)).toMatchObject({ verdict: "undecided", stoppedBy });
    expect(code).toBe(exit);
  });

  test("gives several configs one verdict and one report, and needs no --bot", async () => {
    const flags = [
      "--baseline",
      "caller.js",
      "--margin",
      "60",
      "--workers",
      "1",
      "--junit",
      "two.xml",
      "--markdown",
      "two.md",
    ];
    write(home, { "quitter2.yaml": { seed: 7, dealsPerMatch: 10, bots: ["./quitter.js", "builtin:raise"] } });
    write(home, { "caller2.yaml": { seed: 7, dealsPerMatch: 10, bots: ["./caller.js", "builtin:raise"] } });
    const { code, stdout } = await razz(home, "compare", "caller2.yaml", "quitter2.yaml", ...flags);
    expect(code).toBe(1);
    expect(stdout).toMatch(/^FAIL: quitter2.yaml failed.\n\ncaller2.yaml: PASS[^]*\nquitter2.yaml: FAIL/);
    expect(read(home, "two.xml")).toContain('tests="2" failures="1"');
    // The reports are known again as its own.
    expect((await razz(home, "compare", "caller2.yaml", ...flags)).code).toBe(0);
  });

  test.each([
    [["--baseline", "quitter.js", "--baseline", "late.js"], "--baseline is given twice"],
    [["--baseline", "exiter.js"], "called process.exit(1)"],
    [["--baseline", "ci"], "works only in GitHub Actions"],
  ])("exits 2 for %j", async (flags, message) => {
    const { code, stderr } = await start(home, ["compare", "caller.yaml", "--bot", "caller", ...flags], {
      GITHUB_EVENT_PATH: "",
    }).done;
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });

  test("exits 3 at the bot's own fault, whatever onFault and --on-undecided say", async () => {
    const { code, stdout, stderr } = await command(
      "thrower",
      "--baseline",
      "caller.js",
      "--on-undecided",
      "pass",
      "--junit",
      "fault.xml",
    );
    expect([code, stdout]).toEqual([3, ""]);
    expect(stderr).toContain('bot "thrower" faulted at table 1, hand 1: it threw TypeError');
    expect(stderr).toContain("razz replay thrower.yaml --seed 7 --hand 1 --table 1 --bot thrower\n");
    expect(read(home, "fault.xml")).toMatch(/errors="1".*<error .*TypeError/s);
  });
});
