// What each output says of a run, through the real command.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exportLeaderboard, report, run } from "../../dist/index.js";
import { verdictOf } from "../../src/output/verdict.js";
import { lateGainOf } from "../../src/stats/style.js";
import { folder, razz, read } from "../razz.js";

const builtIn = (...names) => names.map((name) => `builtin:${name}`);
const flat = (text) => text.replaceAll("\n", " ");

async function played(config) {
  const out = join(folder(), "out");
  const summary = await run({ seed: 1, dealsPerMatch: 10, ...config }, { out, workers: 1 });
  return { out, summary, text: (format) => exportLeaderboard(out, { format }) };
}

describe("a gauntlet", () => {
  test("gives its first bot against each opponent in every output, and ranks nobody", async () => {
    const bots = [...builtIn("loose", "call", "tight"), { name: "twin", path: "builtin:loose" }];
    const cwd = folder({ "e.yaml": { seed: 1, hands: 4000, dealsPerMatch: 20, format: "gauntlet", bots } });
    const { stdout } = await razz(cwd, "run", "e.yaml", "--out", "out", "--workers", "1");
    const out = join(cwd, "out");
    const summary = JSON.parse(read(out, "summary.json"));
    const own = summary.tables.map((table) => table.bots.find(({ name }) => name === "loose"));
    expect(summary.gauntlet.opponents.map(({ name, result, lead, chips }) => [name, result, lead.ci95, chips])).toEqual(
      [
        ["call", "wins", own[0].ci95, own[0].chips],
        ["tight", "loses", own[1].ci95, own[1].chips],
        ["twin", "undecided", [0, 0], 0],
      ],
    );
    expect(summary.bots.map(({ name, tiedWith }) => [name, ...tiedWith]).join()).toBe("loose,call,tight,twin");
    expect(summary.headsUp.farming).toBeNull();

    const page = await report(out, { workers: 1 });
    for (const text of [flat(stdout), page]) {
      expect(text).toContain("loose beats call; it loses to tight; it cannot yet be told from twin.");
      expect(text).not.toMatch(/is ahead|tied #|Who beats whom/);
    }
    const loss = own[1].bb100.toFixed(2).slice(1);
    const text = (format) => exportLeaderboard(out, { format });
    for (const table of [stdout, page, await text("markdown"), await text("latex")])
      expect(table).toMatch(new RegExp(`loose.*tight.*${loss}.*loses`));
    const rows = (await text("csv")).trimEnd().split("\n").slice(1);
    expect(rows.map((row) => row.split(",")[0])).toEqual(["", "", "", ""]);
    expect(rows[2]).toContain(`,loose,${own[1].bb100},${own[1].ci95},loses`);
  });

  test("at larger tables gives the lead over each opponent where they both sat", async () => {
    const bots = builtIn("tight", "call", "raise", "random");
    const { summary, text } = await played({ format: "gauntlet", seats: 3, hands: 1200, bots });
    expect(summary.gauntlet.opponents).toHaveLength(3);
    for (const { name, lead, hands, result } of summary.gauntlet.opponents) {
      const gaps = summary.tables
        .map((table) => ["tight", name].map((each) => table.bots.find((row) => row.name === each)))
        .flatMap(([first, rival]) => (rival ? first.bb100 - rival.bb100 : []));
      expect(lead.mean).toBeCloseTo((gaps[0] + gaps[1]) / 2, 6);
      expect([hands, result]).toEqual([2400, "wins"]);
    }
    expect(await text("markdown")).toContain("less the opponent's, at the tables that they share");
  });
});

test("copies of one bot are tied, though a sample of tables gave them different opponents", async () => {
  const copies = (bot) => [1, 2, 3].map((copy) => ({ name: `${bot}-${copy}`, path: `builtin:${bot}` }));
  const bots = [...copies("tight"), ...copies("random")];
  const { summary } = await played({ format: "round-robin", tables: 9, hands: 2000, bots });
  const rows = summary.bots.filter(({ name }) => name.startsWith("tight"));
  expect(rows[0].ci95[0]).toBeGreaterThan(rows[2].ci95[1]);
  expect(rows[0].tiedWith).toEqual(expect.arrayContaining([rows[1].name, rows[2].name]));
  expect(summary.warnings.join()).toContain("The tables are a sample");
});

test("heads-up, the headline is the winner's own score", async () => {
  const { summary } = await played({ hands: 1000, bots: builtIn("tight", "call") });
  expect(flat(verdictOf(summary))).toBe(
    `tight is ahead of call by ${summary.bots[0].bb100.toFixed(2)} bb100, and that is significant at the 95% level.`,
  );
});

test("a run that is too short settles nothing, and its warning goes with each leaderboard", async () => {
  const { out, summary, text } = await played({
    format: "round-robin",
    hands: 580,
    bots: builtIn("tight", "call", "random"),
  });
  expect(summary.bots[0].ci95[0]).toBeGreaterThan(summary.bots[2].ci95[1]);
  expect(summary.bots.map(({ tiedWith }) => tiedWith.length)).toEqual([2, 2, 2]);
  expect(summary.tables.flatMap(({ bots }) => bots.map(({ tiedWith }) => tiedWith.length))).toEqual(Array(6).fill(1));
  expect(summary.headsUp.beats.flatMap(({ others }) => others)).toEqual([]);
  const [warning] = summary.warnings;
  expect(await text("markdown")).toContain(`\nWarning: ${warning}\n`);
  expect(await text("latex")).toContain(`\\footnotesize Warning: ${warning}}`);
  expect((await text("csv")).split("\n")[1]).toContain(`,"${warning}"`);
  expect(await report(out, { workers: 1 })).toMatch(/tight against random: [^<]*, not significant/);
});

test("a bot that won no freezeout has an interval that reaches above 0", async () => {
  const bots = builtIn("tight", "loose", "random");
  const { summary, text } = await played({
    seed: 8,
    format: "freezeout",
    dealsPerMatch: undefined,
    tournaments: 40,
    bots,
  });
  const { wins, winShare } = summary.bots[2].tournaments;
  expect([wins, winShare.ci95[0]]).toEqual([0, 0]);
  expect(winShare.ci95[1]).toBeCloseTo(1 - 0.025 ** (1 / 40), 9);
  expect(await text("markdown")).toContain("| 0.0% +8.9/-0.0 |");
});

test("the sentence says when faults decided a real share of a bot's hands", async () => {
  const cwd = folder({
    "broken.js": "export default () => ({ act: (view) => (view.street === 5 ? view.no.such : 'call') });",
  });
  const bots = ["builtin:tight", join(cwd, "broken.js")];
  const { out, summary } = await played({ hands: 1000, onFault: "fold", bots });
  const said = `; faults decided part of this: broken had ${summary.bots[1].faults} faults in 1,000 hands.`;
  expect(verdictOf(summary)).toContain(`significant at the 95% level${said}`);
  expect(await report(out, { workers: 1 })).toContain(said);
  const rare = summary.bots.map((row) => ({ ...row, hands: 1_000_000 }));
  expect(verdictOf({ ...summary, rounds: 5000, bots: rare })).not.toContain("fault");
});

test("it says so too where one fault in a factory decides a long match", async () => {
  const cwd = folder({ "absent.js": "export default () => { throw new Error('no'); };" });
  const { summary } = await played({
    hands: 8000,
    dealsPerMatch: 2000,
    onFault: "fold",
    bots: ["builtin:call", join(cwd, "absent.js")],
  });
  expect(verdictOf(summary)).toContain("faults decided part of this: absent had 4 faults");
});

describe("how bots play", () => {
  test("is printed only with --details, where a bot that learns gains late and one that cannot does not", async () => {
    const cwd = folder({
      "learner.js": `export default () => { let hands = 0; return { act: () => (hands < 10 ? "fold" : "call"), onHandEnd: () => hands++ }; };`,
      "e.yaml": { seed: 1, hands: 6000, dealsPerMatch: 20, bots: ["./learner.js", "builtin:call"] },
    });
    expect((await razz(cwd, "run", "e.yaml")).stdout).not.toContain("showdown");
    const { stdout } = await razz(cwd, "run", "e.yaml", "--details");
    const [, gain, margin] = /^learner .*% +(\S+) +±(\S+)$/m.exec(stdout);
    expect(Number(gain)).toBeGreaterThan(Number(margin));
  });

  test("the late gain's interval holds 0 for bots that cannot learn", async () => {
    const bots = [0, 1, 2, 3, 4].flatMap((copy) =>
      ["tight", "loose", "random"].map((bot) => ({
        name: bot + copy,
        path: `builtin:${bot}`,
        params: bot === "random" ? {} : { enterWith: 5 + copy },
      })),
    );
    const { summary } = await played({ hands: 800, seats: 2, format: "round-robin", duplicate: false, bots });
    const gains = summary.bots.map(({ style, raw }) => lateGainOf(style, raw.ci95, 10));
    expect(gains.filter(({ ci95 }) => ci95[0] < 0 && ci95[1] > 0).length).toBeGreaterThanOrEqual(13);
  });
});
