import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Writable } from "node:stream";
import { DuckDBInstance } from "@duckdb/node-api";
import { beforeAll, describe, expect, test } from "vitest";
import { exportHands, exportLeaderboard, run, verify } from "../../dist/index.js";
import { folder, razz, read, start, until, write } from "../razz.js";

const ODD = `=cmd|"a",<b>&_'%`;
const root = folder({
  // It answers late, so that matches overlap and end out of order.
  "late.js": `export default () => ({ act: async (view) => (view.lowCards(9) > 1 ? "raise" : "fold") });`,
  "moody.js": `import { readFileSync } from "node:fs";
    const mood = readFileSync(new URL("./node_modules/data/mood.txt", import.meta.url), "utf8");
    export default () => ({ act: () => mood });`,
  "node_modules/data/mood.txt": "call",
  "broken.js": "export default 7;",
  "league.yaml": {
    seed: 1,
    format: "round-robin",
    hands: 650,
    dealsPerMatch: 20,
    onFault: "fold",
    bots: [{ name: ODD, path: "builtin:random" }, "./late.js", "./moody.js", "./broken.js"],
  },
  "cup.yaml": {
    seed: 1,
    format: "freezeout",
    tournaments: 4,
    bots: ["builtin:raise", "builtin:call", "builtin:random"],
  },
  "long.yaml": { seed: 1, hands: "1B", dealsPerMatch: 13_000, bots: ["builtin:tight", "builtin:random"] },
});
const at = (name) => join(root, name);
const warnings = [];
const quiet = { workers: 1, onWarning: (text) => warnings.push(text) };
const summaries = {};
let database;

const query = async (sql) => (await database.runAndReadAll(sql)).getRowObjectsJson();
const chipsOf = ({ bots }) =>
  Object.fromEntries(bots.filter(({ hands }) => hands > 0).map(({ name, chips }) => [name, chips]));
const linesOf = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

async function textOf(source, options) {
  const pieces = [];
  const out = new Writable({ write: (piece, _, done) => (pieces.push(piece), done()) });
  const result = await exportHands(at(source), { ...quiet, format: "jsonl", out, ...options });
  return { ...result, text: Buffer.concat(pieces).toString() };
}

beforeAll(async () => {
  database = await (
    await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false", threads: "1" })
  ).connect();
  for (const name of ["league", "cup"]) summaries[name] = await run(at(`${name}.yaml`), { ...quiet, out: at(name) });
});

describe.each(["league", "cup"])("the export of the %s", (name) => {
  test("has the summary's chips in CSV and in Parquet, row for row, as DuckDB reads them", async () => {
    const rows = {};
    for (const format of ["csv", "parquet"]) {
      const out = at(`${name}.${format}`);
      expect(await exportHands(at(name), { ...quiet, format, out })).toMatchObject({
        hands: summaries[name].hands,
        differences: [],
      });
      const sums = await query(`select ltrim(bot, '''') as bot, sum(chips)::int as chips from '${out}' group by 1`);
      expect(Object.fromEntries(sums.map(({ bot, chips }) => [bot, chips]))).toEqual(chipsOf(summaries[name]));
      rows[format] = await query(`select columns(* exclude bot)::varchar from '${out}'`);
    }
    expect(rows.parquet).toEqual(rows.csv);
  });

  test("passes verify as PHH, whose stacks move by the summary's chips", async () => {
    const out = at(`${name}.phhs`);
    await exportHands(at(name), { ...quiet, format: "phh", out });
    expect(await verify([out])).toMatchObject({ agree: summaries[name].hands, differ: 0, unjudged: 0, broken: 0 });
    const chips = {};
    for (const hand of Object.values((await import("smol-toml")).parse(read(out)))) {
      hand.players.forEach(
        (bot, seat) => (chips[bot] = (chips[bot] ?? 0) + hand.finishing_stacks[seat] - hand.starting_stacks[seat]),
      );
    }
    expect(chips).toEqual(chipsOf(summaries[name]));
  });
});

describe("hands as JSON lines", () => {
  let whole;
  beforeAll(async () => (whole = linesOf((await textOf("league", { workers: 2 })).text)));

  test("come table by table in hand order, without the tables of a disqualified bot, and add up", () => {
    const expected = summaries["league"].tables.flatMap(({ table }) =>
      Array.from({ length: 650 }, (_, index) => [table, index + 1, (index >> 1) + 1, (index % 2) + 1]),
    );
    expect(whole.map(({ table, hand, deal, rotation }) => [table, hand, deal, rotation])).toEqual(expected);
    const chips = {};
    for (const { seats, actions, pot } of whole) {
      expect(actions.reduce((sum, action) => sum + action.chips, 2)).toBe(pot);
      for (const seat of seats) chips[seat.bot] = (chips[seat.bot] ?? 0) + seat.chips;
    }
    expect(chips).toEqual(chipsOf(summaries["league"]));
  });

  test("are the same from the config, for a range that starts and ends inside matches", async () => {
    const { text } = await textOf("league.yaml", { table: 2, range: "34-131" });
    expect(linesOf(text)).toEqual(whole.filter(({ table, hand }) => table === 2 && hand >= 34 && hand <= 131));
  });

  test("are those that a shard played", async () => {
    await run(at("league.yaml"), { ...quiet, shard: "2/2", out: at("shard") });
    const { text, differences } = await textOf("shard", {});
    expect(linesOf(text)).toEqual(whole.filter(({ hand }) => hand > 8 * 40));
    expect(differences).toEqual([]);
    expect(warnings.at(-1)).toContain("holds hands 321 to 650 of 650");
  });

  test("have no gap where a long match is cut into parts", async () => {
    const rows = (await textOf("long.yaml", { format: "csv", hands: 26_010 })).text.trimEnd().split("\n").slice(1);
    expect(rows.findIndex((row, index) => !row.startsWith(`1,${(index >> 1) + 1},`))).toBe(-1);
    expect(rows).toHaveLength(2 * 26_010);
  });
});

test("a run that no longer comes out the same is named, whole or in part", async () => {
  write(root, { "node_modules/data/mood.txt": "raise" });
  try {
    const out = join(root, "changed.csv");
    const whole = await exportHands(join(root, "league"), { format: "csv", out, workers: 1, onWarning() {} });
    expect(whole).toMatchObject({ complete: false, differences: [expect.stringContaining('"moody" now plays')] });
    expect(existsSync(out)).toBe(false);
    expect((await textOf("league", { hands: 10 })).differences).toEqual([expect.stringContaining('"moody" now plays')]);
  } finally {
    write(root, { "node_modules/data/mood.txt": "call" });
  }
});

test.each([
  ["league", { range: "600-651" }, "the hands go from 1 to 650"],
  ["league", { range: "9-3" }, "runs backwards"],
  ["league", { table: 7 }, "the tables go from 1 to 6"],
  ["league", { table: 3 }, "disqualified"],
  ["league", { seed: 2 }, "was played with the seed 1"],
  ["cup", { hands: 5 }, "Use `tournaments`"],
  [".", {}, "not a results folder"],
])("%s with %j is refused", async (source, options, cause) => {
  await expect(textOf(source, options)).rejects.toMatchObject({
    code: "RAZZ_BAD_INPUT",
    message: expect.stringContaining(cause),
  });
});

test("a file is replaced only with force, and a stopped export leaves the old one and no other", async () => {
  const place = folder({ "hands.csv": "mine" });
  const options = { ...quiet, format: "csv" as const, out: join(place, "hands.csv") };
  await expect(exportHands(at("cup"), options)).rejects.toThrow("`force: true`");
  const stop = new AbortController();
  const stopped = exportHands(at("league"), {
    ...options,
    force: true,
    signal: stop.signal,
    onProgress: () => stop.abort(),
  });
  await expect(stopped).rejects.toMatchObject({ name: "AbortError" });
  expect([readdirSync(place), read(options.out)]).toEqual([["hands.csv"], "mine"]);
});

test("the command ends quietly when its reader has had enough", async () => {
  const { child, output, done } = start(root, ["export", "long.yaml", "--format", "csv", "--workers", "1"]);
  await until(() => output.stdout.length > 100);
  child.stdout.destroy();
  expect(await done).toMatchObject({ code: 0, stderr: "" });
});

describe("the leaderboard", () => {
  test("has the summary's figures as CSV, and no formula", async () => {
    expect((await razz(root, "export", "league", "--leaderboard", "--out", "board.csv")).code).toBe(0);
    expect(read(at("board.csv"))).toMatch(/^\ufeffrank,/);
    expect(await query(`select rank::int as rank from '${at("board.csv")}' limit 1`)).toEqual([{ rank: 1 }]);
    expect(await query(`select bot, status, chips::int as chips, bb100 from '${at("board.csv")}'`)).toEqual(
      summaries["league"].bots.map(({ name, status, chips, bb100 }) => ({
        bot: name === ODD ? `'${ODD}` : name,
        status,
        chips,
        bb100,
      })),
    );
  });

  test("keeps a name as text in Markdown and LaTeX", async () => {
    expect(await exportLeaderboard(at("league"), { format: "markdown" })).toContain(
      String.raw`| =cmd\|"a",\<b\>\&\_'% |`,
    );
    const latex = await exportLeaderboard(at("league"), { format: "latex" });
    expect(latex).toContain(String.raw`& =cmd\textbar{}"a",\textless{}b\textgreater{}\&\_'\% &`);
    expect(latex).toContain("& broken & disqualified &");
  });

  test("ranks a freezeout by its prizes", async () => {
    const [titles, first] = (await exportLeaderboard(at("cup"), { format: "csv" }))
      .split("\n")
      .map((line) => line.split(","));
    expect(Number(first[titles.indexOf("prizeShare")])).toBe(summaries["cup"].bots[0].tournaments.prizeShare.mean);
  });
});

test("a match of long raising wars, which is written in parts, has each hand once and as a whole play gives it", async () => {
  // It counts its hands, so a part that began with a new player would play otherwise.
  write(root, {
    "tiring.js": `export default () => { let hands = 0; return { act: (view) => (view.bets < 20 - hands / 5 ? "raise" : "call"), onHandEnd: () => hands++ }; };`,
  });
  const config = {
    seed: 1,
    hands: 200,
    dealsPerMatch: 100,
    rules: { cap: "none" as const, stack: 10_000, smallBet: 1 },
    bots: [join(root, "tiring.js"), "builtin:raise"],
  };
  const out = join(root, "war.jsonl");
  await exportHands(config, { format: "jsonl", out, workers: 1, onWarning() {} });
  const hands = read(out)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(hands.map(({ hand }) => hand)).toEqual(Array.from({ length: 200 }, (_, index) => index + 1));
  const { bots } = await run(config, { workers: 1, onWarning() {} });
  const chips = hands
    .flatMap(({ seats }) => seats)
    .reduce((sum, seat) => sum + (seat.bot === bots[0].name ? seat.chips : 0), 0);
  expect(chips).toBe(bots[0].chips);
});
