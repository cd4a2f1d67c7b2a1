// Bots with global state, dice of their own, or a price for each call.
import { existsSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { compare, doctor, exportHands, merge, replay, report, reproduce, run, sweep } from "../../dist/index.js";
import { folder, read, start, until, write } from "../razz.js";

const quiet = { workers: 1, onWarning() {} };
const RESTART = 'Bot "mine" does not repeat itself, so its tables start again with fresh cards.';

/** It remembers the cards shown with each pair of boards, and so knows them when it meets that deal from the other seat. */
const PEEKER = (after) => `import { lowOf } from "razz-arena";
  const shown = new Map();
  let hands = 0;
  const boards = (v, seat) => [seat, 1 - seat].map((s) => v.upCards(s).slice(0, 3)).join();
  export default () => ({
    act(v) {
      const seen = v.street >= 5 && hands > ${after} && shown.get(boards(v, v.opponents[0]));
      return !seen ? "call" : lowOf(seen.slice(0, v.street)) > v.low ? "raise" : "fold";
    },
    onHandEnd(r) {
      hands++;
      for (const seat of [0, 1]) if (r.shown(seat)) shown.set(boards(r, seat), r.shown(seat));
    },
  });`;

/** It notes each call in calls.log, draws from the operating system, and may answer with weights or not at all. */
const DICE = `import { randomInt } from "node:crypto";
  import { appendFileSync } from "node:fs";
  export default ({ params }) => ({
    act() {
      if (params.log) appendFileSync(params.log, ".");
      return ["fold", "call", "raise", { call: 1, raise: 2 }, { fold: 1, call: 5 }, params.junk ?? "call"][randomInt(6)];
    },
  });`;

function project(source, config = {}, entry = {}) {
  const cwd = folder({ "mine.mjs": source, "calls.log": "" });
  const log = join(cwd, "calls.log");
  const mine = { path: "./mine.mjs", ...entry, params: { log, ...entry.params } };
  write(cwd, { "e.yaml": { seed: 1, ...config, bots: [mine, ...(config.bots ?? ["builtin:call"])] } });
  return { cwd, config: join(cwd, "e.yaml"), out: join(cwd, "out"), calls: () => statSync(log).size };
}

async function handsOf(out, options = {}) {
  let text = "";
  const stream = { write: (chunk, done) => ((text += Buffer.from(chunk)), done()), once() {}, removeListener() {} };
  await exportHands(out, { ...quiet, format: "csv", out: stream, ...options });
  const [names, ...rows] = text
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])));
}

const chipsOf = (rows) => rows.reduce((sum, { bot, chips }) => sum + (bot === "mine" ? Number(chips) : 0), 0);

describe("a global table that leaks cards between rotations", () => {
  test("gains nothing in a run, though it starts only near the end", async () => {
    const { config, out } = project(PEEKER(5500), { hands: 6000 });
    const warnings = [];
    const summary = await run(config, { workers: 1, out, onWarning: (text) => warnings.push(text) });
    expect(warnings).toEqual([RESTART]);
    expect(summary).toMatchObject({ reproducible: false, freshCards: ["mine"], hands: 6000 });
    expect(summary.bots.find(({ name }) => name === "mine").style.raises).toBeLessThan(0.002);
    expect(await report(out, quiet)).toContain("Independent deals; a player lives");
  });

  test("gains nothing in compare or sweep", async () => {
    const { config } = project(PEEKER(500), { hands: 2000, dealsPerMatch: 20 });
    const options = { ...quiet, bot: "mine" };
    const result = await compare(config, { ...options, baseline: "builtin:call", expect: "better", maxHands: 2000 });
    expect(result).toMatchObject({
      verdict: "undecided",
      partings: [],
      warnings: [expect.stringContaining("fresh cards")],
    });
    expect(Math.abs(result.difference)).toBeLessThan(10);
    const swept = await sweep(config, { ...options, params: { x: [1, 2] } });
    expect(Math.max(swept.confirmation.bb100, ...swept.settings.map(({ bb100 }) => bb100))).toBeLessThan(10);
  });

  test("is found in a shard, which is not merged with one that dealt it the same cards again", async () => {
    const { cwd, config } = project(PEEKER(250), { hands: 600 });
    const shards = ["1/2", "2/2"].map((shard, index) => ({ ...quiet, shard, out: join(cwd, `shard-${index}`) }));
    const summaries = await Promise.all(shards.map((options) => run(config, options)));
    expect(summaries.map(({ reproducible }) => reproducible)).toEqual([true, false]);
    const folders = shards.map(({ out }) => out);
    await expect(merge(folders)).rejects.toThrow('Add "repeatable: false"');

    write(cwd, { "e.yaml": read(config).replace('"path"', '"repeatable": false, "path"') });
    await run(config, { ...shards[0], resume: true });
    const merged = await merge(folders, { out: join(cwd, "whole") });
    expect(await reproduce(join(cwd, "whole"), quiet)).toMatchObject({
      same: true,
      digest: merged.digest,
      fromRecord: 600,
    });
  });
});

test("a bot that keeps a note of the present hand in its module scores the same against an async opponent", async () => {
  const noting = `let plays;
    export default () => ({ act(v) {
      if (!v.history.some((a) => a.seat === v.seat && a.action !== "bringIn")) plays = v.lowCards(10) >= 3;
      return plays ? "call" : "fold";
    } });`;
  const scores = [];
  for (const word of ["", "async"]) {
    const { cwd, config } = project(noting, { hands: 6000, bots: ["./raiser.mjs"] });
    write(cwd, { "raiser.mjs": `export default () => ({ act: ${word} () => "raise" });` });
    scores.push((await run(config, quiet)).bots.find(({ name }) => name === "mine"));
  }
  const [plain, waiting] = scores;
  expect(Math.abs(plain.bb100 - waiting.bb100)).toBeLessThan(4 * Math.hypot(plain.stderr, waiting.stderr));
});

test.each([0, 1])(
  "of two modules that fill a table, only the one that plays otherwise when it is loaded again, in slot %i, gets fresh cards",
  async (slot) => {
    // The steady one is led off the run's lines by the other, and may fault there.
    const steady = `export default () => ({ act(view) {
    if (view.history.some(({ action }) => action === "raise" || action === "bet")) throw new Error("a new line");
    return "call";
  } });`;
    const dice = `import { appendFileSync, readFileSync } from "node:fs";
    appendFileSync(process.env.LOADS, ".");
    const isFirst = readFileSync(process.env.LOADS).length === 1;
    export default () => ({ act: () => (isFirst ? "call" : "raise") });`;
    const cwd = folder({ "steady.mjs": steady, "dice.mjs": dice });
    vi.stubEnv("LOADS", join(folder(), "loads"));
    onTestFinished(() => void vi.unstubAllEnvs());
    const bots = [join(cwd, "steady.mjs")].toSpliced(slot, 0, join(cwd, "dice.mjs"));
    const warnings = [];
    await run({ seed: 1, hands: 6000, bots }, { workers: 1, onWarning: (text) => warnings.push(text) }).catch(() => {});
    expect(warnings.filter((text) => text.includes("fresh cards"))).toEqual([RESTART.replace("mine", "dice")]);
  },
);

test("a bot with fresh cards has one match under way, while the other tables of its league have many", async () => {
  const counting = `let underWay = 0;
    export default ({ params }) => ({
      async act() {
        if (++underWay > 1 && params.isAlone) throw new Error("two calls at once");
        if (underWay > 1 && !globalThis.hasSaid) console.log((globalThis.hasSaid = "overlapped"));
        await new Promise((go) => setImmediate(go));
        underWay--;
        return "call";
      },
    });`;
  const path = join(folder({ "counting.mjs": counting }), "counting.mjs");
  const bots = [
    { name: "alone", path, repeatable: false, params: { isAlone: true } },
    { name: "a", path },
    "builtin:call",
  ];
  let printed = "";
  const config = { seed: 1, format: "round-robin", hands: 120, dealsPerMatch: 1, bots } as const;
  expect(await run(config, { ...quiet, onPrint: (text) => (printed += text) })).toMatchObject({ hands: 360 });
  expect(printed).toContain("overlapped");
});

test("a bot that keeps a cache, or learns inside its factory, repeats itself and keeps duplicate dealing", async () => {
  const { config, out } = project(
    `const cache = new Map();
    export default () => {
      let calls = 0;
      return { act: (v) => (++calls % 7 === 0 ? "raise" : (cache.get(v.rankMask) ?? cache.set(v.rankMask, v.lowCards(8) > 1 ? "call" : "fold").get(v.rankMask))) };
    };`,
    { hands: 3000, bots: ["builtin:random", "builtin:tight"] },
  );
  expect(await run(config, { ...quiet, out })).toMatchObject({ reproducible: true });
  expect(existsSync(join(out, "record.bin"))).toBe(false);
});

describe.each([
  { format: "table", hands: 330, dealsPerMatch: 20, onFault: "fold" },
  { format: "round-robin", hands: 200, dealsPerMatch: 20, bots: ["builtin:call", "builtin:random"] },
  { format: "gauntlet", seats: 3, hands: 90, bots: ["builtin:call", "builtin:random", "builtin:tight"] },
  { format: "freezeout", tournaments: 4, rules: { stack: 100 } },
])("a bot with its own dice, in a $format", (settings) => {
  test("is never dealt a deal twice, and is not asked again by replay, export, report or reproduce", async () => {
    const { config, out, calls } = project(DICE, settings, { params: { junk: settings.onFault && "junk" } });
    const summary = await run(config, { ...quiet, out });
    expect(summary).toMatchObject({ reproducible: false, freshCards: ["mine"] });
    const before = calls();

    const rows = await handsOf(out);
    expect(chipsOf(rows)).toBe(summary.bots.find(({ name }) => name === "mine").chips);
    const hands = Object.values(
      rows.reduce((all, row) => ((all[[row.table, row.tournament, row.rotation, row.hand]] ??= []).push(row), all), {}),
    );
    const dealOf = (seats) => seats.map(({ cards }) => cards.slice(0, 8)).join();
    const own = hands.filter((seats) => seats.some(({ bot }) => bot === "mine"));
    expect(new Set(own.map(dealOf)).size).toBe(own.length);
    const others = hands.filter((seats) => !own.includes(seats));
    expect(new Set(others.map(dealOf)).size).toBe(others.length / 2);

    const { story } = await replay(out, { ...quiet, hand: 3 });
    const third = rows.filter(
      ({ table, hand, tournament = "1", rotation }) =>
        table === "1" && hand === "3" && (settings.hands || tournament + rotation === "11"),
    );
    expect(story.seats.map(({ chips }) => String(chips))).toEqual(third.map(({ chips }) => chips));
    expect(await report(out, quiet)).not.toContain("no longer play");
    expect(await reproduce(out, quiet)).toMatchObject({ same: true, fromRecord: own.length });
    expect(calls()).toBe(before);
  });
});

test("repeatable: false gives one call for each decision, also when the run is extended", async () => {
  const { config, out, calls } = project(DICE, { hands: 330 }, { repeatable: false });
  await run(config, { ...quiet, out });
  const first = await handsOf(out);
  await run(config, { ...quiet, out, resume: true, hands: 1000 });
  expect((await handsOf(out)).slice(0, first.length)).toEqual(first);

  await exportHands(out, { ...quiet, format: "jsonl", out: `${out}.jsonl` });
  const decisions = read(`${out}.jsonl`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .flatMap(({ seats, actions }) =>
      actions.filter(({ seat, action }) => seats[seat].bot === "mine" && action !== "bringIn"),
    );
  expect(calls()).toBe(decisions.length);
  expect(JSON.parse(read(out, "manifest.json")).decisions.mine.calls).toBe(decisions.length);
  expect(await reproduce(out, quiet)).toMatchObject({ same: true, fromRecord: 1000 });
});

test("a run that stops after its last hand and before its check is not complete, and is not merged", async () => {
  const { cwd, config, out } = project(DICE, { hands: 200 });
  const stopAtEnd = (options) => {
    const stop = new AbortController();
    const onProgress = ({ share }) => share === 1 && stop.abort();
    return run(config, { ...quiet, ...options, onProgress, signal: stop.signal });
  };
  expect(await stopAtEnd({ out })).toMatchObject({ hands: 200, complete: false, reproducible: false });
  expect(await run(config, { ...quiet, out, resume: true })).toMatchObject({ complete: true, freshCards: ["mine"] });

  await stopAtEnd({ out: join(cwd, "shard"), shard: "1/1" });
  await expect(merge([join(cwd, "shard")])).rejects.toThrow("unfinished");
});

test("a bot that a gauntlet seats twice at one table cannot read its other seat's cards", async () => {
  const team = `const ranks = new Map();
    export default () => ({ act(view) {
      const board = (seat) => [0, 1, 2].map((each) => view.upCards(each)[0]).join() + ":" + seat;
      ranks.set(board(view.seat), view.rankMask);
      return view.opponents.some((seat) => ranks.has(board(seat))) ? "raise" : "call";
    } });`;
  const bots = ["builtin:call", join(folder({ "team.mjs": team }), "team.mjs")];
  const summary = await run({ seed: 1, format: "gauntlet", seats: 3, hands: 150, bots }, quiet);
  expect(summary.freshCards).toEqual(["team"]);
  expect(summary.bots.find(({ name }) => name === "team").style.raises).toBeLessThan(0.02);
});

test("a finished result that a bot would not repeat is not paid for again", async () => {
  const { config, out, calls } = project(DICE, { hands: 20 }, { repeatable: false });
  await run(config, { ...quiet, out });
  const before = calls();
  await expect(run(config, { ...quiet, out })).rejects.toThrow('bot "mine" would not repeat it');
  expect(calls()).toBe(before);
});

test.each(["stop", "fold"])("a key in a bot's error stays out of the folder, under onFault: %s", async (onFault) => {
  const thrower = `export default () => ({ act() { throw new Error("GET /?key=sk-" + "a1".repeat(12) + " failed"); } });`;
  const { config, out } = project(thrower, { hands: 20, onFault });
  await run(config, { ...quiet, out }).catch(() => {});
  for (const name of ["manifest.json", "checkpoint.json"]) expect(read(out, name)).toContain("key=*** failed");
});

test.each([
  ["a fault", `export default () => ({ act() { throw new Error(KEY); } });`],
  ["a load error", `throw new Error(KEY);`],
  ["an outage", `import { Outage } from "razz-arena"; export default () => ({ act() { throw new Outage(KEY); } });`],
])("a key stays out of the message of %s, which CI keeps", async (_, source) => {
  const key = `sk-${"a1".repeat(12)}`;
  const { config } = project(source.replace("KEY", `"GET /?key=${key} failed"`), { hands: 20 });
  const error = await run(config, quiet).catch((thrown) => thrown);
  expect(error.message).toContain("key=*** failed");
  expect(JSON.stringify([error.message, error.fault])).not.toContain(key);
});

test("a key that a bot throws or prints stays out of its pages, a replay and a diagnosis", async () => {
  const key = `sk-${"a1".repeat(12)}`;
  const source = `export default () => ({ act() { console.log("${key}"); throw new Error("${key}"); } });`;
  const { config, out } = project(source, { hands: 20, onFault: "fold" });
  const options = { ...quiet, onPrint() {} };
  await run(config, { ...options, out });
  const shown = await Promise.all([
    report(out, options),
    report(out, { ...options, for: "mine" }),
    replay(out, { ...options, hand: 1 }),
    doctor(config, { ...options, hands: 2, seats: 2 }),
  ]);
  expect(shown.map((each) => JSON.stringify(each).includes(key))).toEqual([false, false, false, false]);
  expect(JSON.stringify(shown[2])).toContain("threw Error: ***");
});

test("record: true changes no byte of the summary, and takes under 16 bytes for a hand", async () => {
  const config = { seed: 1, hands: 400, dealsPerMatch: 1, bots: ["builtin:random", "builtin:raise"] };
  const out = folder();
  expect(await run({ ...config, record: true }, { ...quiet, out })).toEqual(await run(config, quiet));
  expect(statSync(join(out, "record.bin")).size).toBeLessThan(16 * 400);
  expect(await reproduce(out, quiet)).toMatchObject({ same: true, fromRecord: 400 });
});

test("a damaged or cut-off record is named, and what is whole in it still opens", async () => {
  const { config, out } = project(DICE, { hands: 2000, dealsPerMatch: 10 }, { repeatable: false, params: { log: "" } });
  await run(config, { ...quiet, out });
  const path = join(out, "record.bin");
  const whole = readFileSync(path);
  const last = await handsOf(out, { range: "1981-2000" });

  writeFileSync(path, whole.with(100, whole[100] ^ 1));
  await expect(replay(out, { ...quiet, hand: 1 })).rejects.toThrow(
    /record.bin is damaged at byte 79\n.*no record of this hand/,
  );
  await expect(handsOf(out)).rejects.toThrow("no record of table 1 at hand 1,");
  expect(await handsOf(out, { range: "1981-2000" })).toEqual(last);
  expect(await reproduce(out, quiet)).toMatchObject({ same: false });

  writeFileSync(path, whole);
  truncateSync(path, whole.length - 1);
  await expect(replay(out, { ...quiet, hand: 2000 })).rejects.toThrow("record.bin is cut off");
  expect((await replay(out, { ...quiet, hand: 1 })).story).not.toBeNull();
  rmSync(path);
  await expect(replay(out, { ...quiet, hand: 1 })).rejects.toThrow("record.bin is missing");
});

describe("a slow bot", () => {
  /** It writes + as a call begins and - as it ends. */
  const SLOW = `import { appendFileSync } from "node:fs";
    export default ({ params }) => ({
      async act(view) {
        appendFileSync(params.log, "+");
        await new Promise((resolve) => setTimeout(resolve, params.ms));
        appendFileSync(params.log, "-");
        return view.street < 5 ? "call" : "fold";
      },
    });`;
  const mostInFlight = (log) =>
    [...log].reduce(
      ([now, most], mark) => (mark === "+" ? [now + 1, Math.max(most, now + 1)] : [now - 1, most]),
      [0, 0],
    )[1];

  test.each([
    [3, true],
    [12, true],
    [12, false],
  ])(
    "with concurrency %i never has more calls in flight over all workers (repeatable: %s)",
    async (concurrency, repeatable) => {
      const { cwd, config } = project(
        SLOW,
        { hands: 120, dealsPerMatch: 1, bots: ["builtin:raise"] },
        { concurrency, repeatable, params: { ms: 15 } },
      );
      expect(await run(config, { ...quiet, workers: repeatable ? 2 : 1 })).toMatchObject({
        hands: 120,
        reproducible: repeatable,
      });
      const log = read(cwd, "calls.log");
      expect(mostInFlight(log)).toBeLessThanOrEqual(concurrency);
      expect(repeatable || log.startsWith("+".repeat(concurrency))).toBe(true);
    },
  );

  test("is recorded beside quick tables, and is not asked about a short round again when the run is extended", async () => {
    const { cwd, out, calls } = project(SLOW);
    const slow = { path: join(cwd, "mine.mjs"), params: { ms: 25, log: join(cwd, "calls.log") } };
    const short = { seed: 1, format: "round-robin", hands: 12, bots: ["builtin:raise", "builtin:call", slow] };
    await run(short, { ...quiet, out });
    const paid = calls();
    await handsOf(out);
    expect(calls()).toBe(paid);
    await run({ ...short, record: true }, { ...quiet, out, resume: true, hands: 14 });
    expect(calls() - paid).toBeLessThan(0.5 * paid);
  });

  test("that does not repeat itself is not asked about a match again when its opponent crashes", async () => {
    const settings = { hands: 12, duplicate: false, onFault: "fold", bots: ["./crashes.mjs"] };
    const source = SLOW.replace('"+"', "`${view.cards} ${view.pot}\\n`").replace('"-"', '""');
    const { cwd, config } = project(source, settings, { repeatable: false, params: { ms: 50 } });
    write(cwd, {
      "crashes.mjs": `export default () => {
        let hands = 0;
        return { act: () => (hands === 8 ? process.exit(1) : "call"), onHandEnd: () => void hands++ };
      };`,
    });
    const { bots } = await run(config, quiet);
    expect(bots.find(({ name }) => name === "crashes").faults).toBeGreaterThan(0);
    const asked = read(cwd, "calls.log").trim().split("\n");
    // Only the hand of the crash is begun again.
    expect(asked.length - new Set(asked).size).toBeLessThanOrEqual(1);
  });

  test("that adds to a cache which it read at its start is resumed from the middle of its first match", async () => {
    const source = `import { readFileSync } from "node:fs";
      readFileSync(new URL("calls.log", import.meta.url));
      ${SLOW}`;
    const { config, out, calls } = project(source, { hands: 10 }, { repeatable: false, params: { ms: 50 } });
    const stop = new AbortController();
    const onProgress = ({ hands }) => hands > 0 && stop.abort();
    expect(await run(config, { ...quiet, out, onProgress, signal: stop.signal })).toMatchObject({ complete: false });
    expect(calls()).toBeGreaterThan(0);
    expect(await run(config, { ...quiet, out, resume: true })).toMatchObject({ complete: true });
  });

  test("whose global table leaks in one hand out of many is found, by many questions at once", async () => {
    const rare = PEEKER(0)
      .replace("act(v) {", "async act(v) { await new Promise((go) => setTimeout(go, 5));")
      .replace("v.street >= 5", "v.street === 7 && v.lowCards(6) >= 4");
    const { config } = project(rare, { hands: 600, dealsPerMatch: 5 }, { concurrency: 60 });
    expect((await run(config, quiet)).freshCards).toEqual(["mine"]);
  });

  test("is told before play which dealsPerMatch would give an interval", async () => {
    const warnings = [];
    const { config } = project(DICE, { hands: 120 }, { repeatable: false });
    await run(config, { workers: 1, onWarning: (text) => warnings.push(text) });
    expect(warnings).toEqual(['This run has 1 round, and an interval needs 30. Set "dealsPerMatch: 2".']);
  });

  test.each(["SIGKILL", "SIGINT"])(
    "after %s is asked again only about the hands that were in flight",
    async (signal) => {
      const entry = { concurrency: 2, repeatable: false, params: { ms: 10 } };
      const { cwd, config, out, calls } = project(
        SLOW,
        { hands: 80, dealsPerMatch: 20, bots: ["builtin:raise"] },
        entry,
      );
      const { child, done } = start(cwd, ["run", "e.yaml", "--out", "out", "--workers", "1"]);
      await until(
        () => calls() > 240 && existsSync(join(out, "journal.bin")) && statSync(join(out, "journal.bin")).size > 1000,
      );
      child.kill(signal);
      await done;
      const summary = await run(config, { ...quiet, out, resume: true });
      const paid = read(cwd, "calls.log").replaceAll("-", "").length;

      write(cwd, { "calls.log": "" });
      expect(await run(config, quiet)).toEqual(summary);
      // Two hands of four calls were in flight, and a busy machine may not have written the last few down.
      expect(paid - calls() / 2).toBeLessThanOrEqual(30);
      expect(existsSync(join(out, "journal.bin"))).toBe(false);
      expect(await reproduce(out, quiet)).toMatchObject({ same: true, fromRecord: 80 });
    },
  );
});
