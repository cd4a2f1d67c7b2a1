import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exportLeaderboard, reproduce, run } from "../../dist/index.js";
import { HAS_REDIS, usePool } from "../pool/queue/pool.js";
import { folder, razz, read, start, write } from "../razz.js";

const builtin = (...names) => names.map((name) => `builtin:${name}`);
const scoresOf = ({ digest, bots, tables, ranking }) => ({
  digest,
  bots: bots.map(({ name, status, chips, bb100, faults }) => ({ name, status, chips, bb100, faults })),
  tables,
  ranking,
});

/** A folder with a first week played. `next` changes the config, and gives its path. */
async function league(terms, files = {}) {
  const cwd = folder(files);
  const next = (more) => {
    write(cwd, { "league.yaml": { seed: 1, format: "round-robin", hands: 310, dealsPerMatch: 2, ...terms, ...more } });
    return join(cwd, "league.yaml");
  };
  const reuse = join(cwd, "week-1");
  return { cwd, next, reuse, out: join(cwd, "week-2"), before: await run(next({}), { out: reuse, workers: 1 }) };
}

async function reusing(config, options) {
  let reused;
  const summary = await run(config, { workers: 1, ...options, onStart: (begun) => ({ reused } = begun) });
  return { reused, summary };
}

test.each([
  ["more hands", {}, { hands: 501 }, 3],
  ["tables of three", { seats: 3, duplicate: false, rankBy: "runoff" }, {}, 1],
  ["a gauntlet", { format: "gauntlet" }, {}, 2],
  ["freezeouts", { format: "freezeout", seats: 2, hands: undefined, dealsPerMatch: undefined, tournaments: 8 }, {}, 3],
])("a reused run of %s is a fresh one", async (_, terms, more, kept) => {
  const { next, reuse } = await league({ ...terms, bots: builtin("tight", "random", "raise") });
  const config = next({ ...more, bots: builtin("tight", "loose", "random", "raise") });
  const { reused, summary } = await reusing(config, { reuse });
  expect(reused.kept).toBe(kept);
  expect(scoresOf(summary)).toEqual(scoresOf(await run(config, { workers: 1 })));
});

test("a reused run that is stopped goes on without the old folder, and reproduces", async () => {
  const { next, reuse, out } = await league({ hands: 3010, record: true, bots: builtin("tight", "raise", "call") });
  const config = next({ bots: builtin("loose", "tight", "raise", "call") });
  const whole = await run(config, { reuse, workers: 2 });
  const stop = new AbortController();
  const onProgress = ({ hands }) => hands > 0 && stop.abort();
  const part = await run(config, { reuse, out, workers: 1, signal: stop.signal, onProgress });
  expect([part.complete, part.tables.length]).toEqual([false, 3]);
  rmSync(reuse, { recursive: true });
  expect((await reproduce(out)).differences).toEqual([]);
  expect(await run(config, { out, resume: true })).toEqual(whole);
  expect(await reproduce(out)).toMatchObject({ differences: [], fromRecord: whole.hands });
});

test("the tables of a bot that does not repeat itself, and has a version, keep their cards and their record when they move", async () => {
  const dice = `import { randomInt } from "node:crypto";
    export default () => ({ act: () => ["fold", "call", "raise"][randomInt(3)] });`;
  const entry = { path: "dice.js", version: "1" };
  const { next, reuse, out, before } = await league(
    { bots: [entry, ...builtin("tight", "call")] },
    { "dice.js": dice },
  );
  const config = next({ bots: ["builtin:raise", entry, ...builtin("tight", "call")] });
  const { reused, summary } = await reusing(config, { reuse, out });
  expect([reused.kept, summary.freshCards]).toEqual([3, ["dice"]]);
  expect(summary.tables.slice(3).map(({ bots }) => bots)).toEqual(before.tables.map(({ bots }) => bots));
  expect(new Set(JSON.parse(read(out, "manifest.json")).config.reused.decks).size).toBe(6);
  rmSync(reuse, { recursive: true });
  expect((await reproduce(out)).differences).toEqual([]);
});

test("a bot whose files are the same, but whose play is not, is played again", async () => {
  const moody = `export default () => ({ act: () => process.env.MOOD ?? "call" });`;
  const { cwd } = await league({ bots: ["moody.js", ...builtin("tight", "loose")] }, { "moody.js": moody });
  const { stdout } = await start(cwd, ["run", "league.yaml", "--reuse", "week-1", "--dry-run"], { MOOD: "raise" }).done;
  expect(stdout).toMatch(/620 new hands[^]*Keeping 1 table of week-1 and playing 2 anew. New or changed: moody/);
});

test("faults are kept, and a bot that was disqualified is disqualified again", async () => {
  const files = {
    "clumsy.js": `export default () => ({ act: (view) => (view.street === 5 ? "oops" : "call") });`,
    "broken.js": "export default (",
  };
  const bots = ["clumsy.js", "broken.js", "builtin:call"];
  const { next, reuse } = await league({ onFault: "fold", bots }, files);
  const config = next({ bots: ["builtin:raise", ...bots] });
  const { reused, summary } = await reusing(config, { reuse });
  expect(reused.kept).toBe(1);
  expect(scoresOf(summary)).toEqual(scoresOf(await run(config, { workers: 1 })));
});

test("copies of a weak bot buy a place under the mean, which says so, and nothing under the others", async () => {
  const bots = builtin("tight", "loose", "raise");
  const seed = "every-card";
  const { cwd, next, reuse } = await league({ seed, hands: 6000, dealsPerMatch: 100, rankBy: "nash", bots });
  const before = JSON.parse(read(reuse, "summary.json")).ranking.places;
  const copies = ["a", "b", "c"].map((name) => ({ name, path: "builtin:random" }));
  const { ranking } = await run(next({ bots: [...bots, ...copies] }), { reuse, out: join(cwd, "farm") });
  expect(ranking.places.filter(({ name }) => name.length > 1).map(({ score }) => score)).toEqual(
    before.map(({ score }) => score),
  );
  await razz(cwd, "report", "farm");
  const page = read(cwd, "farm/report.html");
  expect(page).toMatch(/Leaderboard against the equilibrium mix[^]*<th>move<[^]*<td>new</);
  expect(page + (await exportLeaderboard(join(cwd, "farm"), { format: "markdown" }))).not.toContain(seed);
  next({ rankBy: "mean", bots: [...bots, ...copies] });
  const { stdout } = await razz(cwd, "run", "league.yaml", "--reuse", "farm");
  expect(stdout).toMatch(/raise is ahead of [^]*With the last dropped in turn, tight would win/);
});

describe.skipIf(!HAS_REDIS)("through a queue (needs redis-server)", () => {
  const pool = usePool();

  test("a reused run has the same bytes", async () => {
    const { next, reuse } = await league({ bots: builtin("tight", "raise") });
    const config = next({ hands: 400, bots: builtin("tight", "loose", "raise") });
    pool.worker();
    const queued = await run(config, { reuse, queue: pool.redis.url, onWarning() {} });
    expect(queued).toEqual(await run(config, { reuse, workers: 1 }));
  });
});
