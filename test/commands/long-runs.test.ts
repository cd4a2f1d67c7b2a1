import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, readdirSync, rmSync, truncateSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { merge, reproduce, run } from "../../dist/index.js";
import { keyOf } from "../../src/game/keys.js";
import { Stream } from "../../src/game/stream.js";
import { folder, RAZZ, razz, read, ROOT, start, until, write } from "../razz.js";

/** A bot that learns. With NAP set it sleeps as it is made, so that a short run lasts long without using the processor. */
const LEARNER = `
  const nap = new Int32Array(new SharedArrayBuffer(4));
  export default ({ random }) => {
    if (process.env.NAP) Atomics.wait(nap, 0, 0, Number(process.env.NAP));
    let net = 0;
    return {
      act: (view) => (view.lowCards(net > 0 ? 9 : 7) >= 3 || random() < 0.2 ? "raise" : { fold: 1, call: 2 }),
      onHandEnd: (result) => (net += result.net(result.seat)),
    };
  };`;

const BOTS = ["./learner.js", "builtin:loose", "builtin:random"];
const FORMATS = {
  table: { hands: 9010, dealsPerMatch: 10 },
  "round-robin": { hands: 4010, dealsPerMatch: 10 },
  gauntlet: { hands: 4010, dealsPerMatch: 10 },
  freezeout: { tournaments: 300, rules: { stack: 60 } },
};

function experiment(format, settings = {}) {
  const cwd = folder({
    "learner.js": LEARNER,
    "x.yaml": { seed: 7, format, ...FORMATS[format], bots: BOTS, ...settings },
  });
  const play = (out, options) =>
    run(join(cwd, "x.yaml"), { out: join(cwd, out), workers: 1, onWarning() {}, ...options });
  return { cwd, play, bytes: (out) => read(cwd, out, "summary.json") };
}

const hasCheckpoint = (path) => existsSync(join(path, "checkpoint.json"));

describe.concurrent.each(Object.keys(FORMATS))("a %s run has the bytes of one straight run", (format) => {
  const { cwd, play, bytes } = experiment(format);
  let straight;
  const expected = () => (straight ??= play("straight").then(() => bytes("straight")));

  test("when it is killed at ten random moments, and resumed each time", async () => {
    const moments = new Stream().seed(keyOf(format, "kills"), 0, 0);
    for (let kill = 0; kill < 10; kill++) {
      const { child, output, done } = start(cwd, ["run", "x.yaml", "--out", "killed", "--resume", "--workers", "1"], {
        NAP: "10",
      });
      // Most kills fall in play, and some while the folder is being opened.
      const inPlay = kill % 4 !== 0;
      await until(
        () =>
          child.exitCode !== null ||
          (inPlay ? output.stderr.includes("Playing") : existsSync(join(cwd, "killed/lock"))),
      );
      if (kill === 5) await until(() => child.exitCode !== null || hasCheckpoint(join(cwd, "killed")));
      await setTimeout(400 * moments.fraction());
      child.kill("SIGKILL");
      expect((await done).signal, output.stderr).toBe("SIGKILL");
      if (existsSync(join(cwd, "killed/summary.json"))) expect(JSON.parse(bytes("killed")).complete).toBe(false);
    }
    let resumedAt;
    await play("killed", { resume: true, onProgress: ({ share }) => (resumedAt ??= share) });
    expect(resumedAt).toBeGreaterThan(0);
    expect(bytes("killed")).toBe(await expected());
  });

  test("when it is extended from half its length", async () => {
    await play("extended", format === "freezeout" ? { tournaments: 150 } : { hands: FORMATS[format].hands / 2 });
    await play("extended", { resume: true });
    expect(bytes("extended")).toBe(await expected());
  });

  test("when it is sharded three ways and merged", async () => {
    for (const index of [1, 2, 3]) expect((await play(`shard-${index}`, { shard: `${index}/3` })).complete).toBe(false);
    await merge(
      [3, 1, 2].map((index) => join(cwd, `shard-${index}`)),
      { out: join(cwd, "merged") },
    );
    expect(bytes("merged")).toBe(await expected());
  });
});

describe.concurrent("a run that is cut short", () => {
  test.each([
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ])("by %s prints the standings, keeps its work and its seed, and says how to go on", async (signal, exitCode) => {
    const { cwd, play, bytes } = experiment("table", { seed: undefined });
    const { child, output, done } = start(cwd, ["run", "x.yaml", "--workers", "1"], { NAP: "20" });
    await until(() => output.stderr.includes("Playing"));
    const out = join("results", readdirSync(join(cwd, "results"))[0]);
    await until(() => hasCheckpoint(join(cwd, out)));
    await expect(play(out, { resume: true })).rejects.toThrow(/is in use by another run/);
    child.kill(signal);
    const { code, stdout, stderr } = await done;
    const { seed, complete } = JSON.parse(bytes(out));
    expect([code, complete]).toEqual([exitCode, false]);
    expect(stdout).toContain("Standings so far");
    expect(stderr).toContain(`razz run x.yaml --out ${out} --resume`);

    await expect(play(out, { seed })).rejects.toThrow(/holds an unfinished run/);
    expect((await razz(cwd, "run", "x.yaml", "--resume")).code).toBe(0);
    await play("straight", { seed });
    expect(bytes(out)).toBe(bytes("straight"));
  });

  test("by kill -9 takes its workers with it, even one that hangs", async () => {
    const cwd = folder({
      "hangs.js": "export default () => { console.log(`pid ${process.pid}.`); for (;;); };",
      "x.yaml": { bots: ["hangs.js", "builtin:call"] },
    });
    const { child, output } = start(cwd, ["run", "x.yaml", "--workers", "1"]);
    await until(() => /pid \d+\./.test(output.stderr));
    const state = () =>
      spawnSync("ps", ["-o", "stat=", "-p", /pid (\d+)/.exec(output.stderr)[1]], { encoding: "utf8" }).stdout.trim();
    expect(state()).toMatch(/^[RS]/);
    child.kill("SIGKILL");
    await until(() => /^Z?$/.test(state().slice(0, 1)));
  });

  test("by a disk with no room for a checkpoint says so, and goes on once there is room", async () => {
    const { cwd, play, bytes } = experiment("round-robin");
    await play("out", { hands: 20 });
    // A limit on the size of files fails a write part of the way through, as a full disk does.
    const limited = spawnSync(
      "bash",
      ["-c", 'ulimit -f 9; exec "$@"', "-", process.execPath, RAZZ, "run", "x.yaml", "--out", "out", "--resume"],
      { cwd, encoding: "utf8" },
    );
    expect([limited.status, limited.stderr]).toEqual([
      2,
      expect.stringMatching(/cannot write out\/.*go on with --resume/s),
    ]);
    expect(readdirSync(join(cwd, "out")).filter((name) => name.endsWith("partial"))).toEqual([]);
    await Promise.all([play("out", { resume: true }), play("straight")]);
    expect(bytes("out")).toBe(bytes("straight"));
  });

  test("goes on from the checkpoint before, if the last has its tail torn off, and past a dead process's lock", async () => {
    const { cwd, play, bytes } = experiment("table");
    await play("out", { hands: 3000 });
    await play("out", { hands: 6000, resume: true });
    truncateSync(join(cwd, "out/checkpoint.json"), 2000);
    write(cwd, { "out/lock": { pid: spawnSync("true").pid, host: hostname(), began: null } });
    const warnings = [];
    let resumedAt;
    await Promise.all([
      play("out", {
        resume: true,
        onWarning: (text) => warnings.push(text),
        onProgress: ({ hands }) => (resumedAt ??= hands),
      }),
      play("straight"),
    ]);
    expect(warnings).toEqual([expect.stringContaining("checkpoint.json is damaged")]);
    expect(resumedAt).toBeGreaterThanOrEqual(3000);
    expect(bytes("out")).toBe(bytes("straight"));
  });
});

test("--resume refuses, saying what changed: a setting, a bot's source, a file that it reads, a package, its environment, or a shorter length", async () => {
  const reader =
    'import least from "least"; import { readFileSync } from "node:fs"; const rank = +readFileSync(new URL("rank.txt", import.meta.url)); export default () => ({ act: (view) => (view.lowCards(rank) + +(process.env.READER_BONUS ?? 0) > least ? "raise" : "call") });';
  const config = { seed: 1, hands: 1000, bots: ["reader.js", "builtin:call"] };
  const files = {
    "reader.js": reader,
    "rank.txt": "7",
    "node_modules/least/index.js": "module.exports = 2;",
    "x.yaml": config,
  };
  const cwd = folder(files);
  const resume = (changes, hands = 2000) => {
    write(cwd, { ...files, ...changes });
    return run(join(cwd, "x.yaml"), { out: join(cwd, "out"), resume: true, hands, workers: 1, onWarning() {} });
  };
  await resume({}, 1000);
  const stored = read(cwd, "out/summary.json");
  await expect(resume({ "x.yaml": { ...config, rules: { ante: 2 } } })).rejects.toThrow(
    "rules.ante was 1, and is now 2",
  );
  await expect(resume({ "reader.js": `${reader}// edited` })).rejects.toThrow('bot "reader": reader.js has changed');
  await expect(resume({ "rank.txt": "8" })).rejects.toThrow('bot "reader": rank.txt has changed');
  await expect(resume({ "node_modules/least/index.js": "module.exports = 1;" })).rejects.toThrow(
    'bot "reader": node_modules/least/index.js has changed',
  );
  vi.stubEnv("READER_BONUS", "1");
  await expect(resume({}).finally(() => vi.unstubAllEnvs())).rejects.toThrow('bot "reader" plays differently');
  await expect(resume({}, 500)).rejects.toThrow("has already played 1000 hands");
  expect(read(cwd, "out/summary.json")).toBe(stored);
  expect((await resume({ "x.yaml": { ...config, timeout: "5s" } })).hands).toBe(2000);
});

test("razz merge names shards that are missing, doubled or from another experiment", async () => {
  const { cwd, play } = experiment("table", { hands: 300 });
  await Promise.all([play("one", { shard: "1/3" }), play("stranger", { shard: "2/3", seed: 8 })]);
  cpSync(join(cwd, "one"), join(cwd, "copy"), { recursive: true });
  const { code, stderr } = await razz(cwd, "merge", "stranger", "one", "copy", "--out", "all");
  expect([code, existsSync(join(cwd, "all"))]).toEqual([2, false]);
  expect(stderr.trim().split("\n")).toEqual([
    'stranger is from another experiment than one: seed was "7", and is now "8"',
    "shard 1/3 is given twice: in one and in copy",
    "shard 2/3 is missing",
    "shard 3/3 is missing",
  ]);
});

describe("razz reproduce", () => {
  test("plays the stored bots when the originals are gone, and exits 1 with what differs", async () => {
    const { cwd, play, bytes } = experiment("round-robin", { hands: 500 });
    const { digest, bots } = await play("out");
    rmSync(join(cwd, "learner.js"));
    expect(await razz(cwd, "reproduce", "out")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`the same digest, ${digest}`),
    });

    write(cwd, { "out/summary.json": bytes("out").replace(`"chips": ${bots[0].chips}`, '"chips": 1') });
    expect(await razz(cwd, "reproduce", "out")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(`bot "${bots[0].name}": chips was 1, and is now ${bots[0].chips}`),
    });

    const stored = readdirSync(join(cwd, "out/stored-bots")).find((name) => name.endsWith(".js"));
    appendFileSync(join(cwd, "out/stored-bots", stored), " ");
    expect(await reproduce(join(cwd, "out"))).toMatchObject({
      same: false,
      differences: [expect.stringContaining("has been changed")],
    });
  });

  test("refuses a folder that is no run, or comes from a newer release", async () => {
    const cwd = folder({ "newer/manifest.json": { format: "razz-manifest/4" } });
    await expect(reproduce(cwd)).rejects.toThrow("is not a results folder");
    await expect(reproduce(join(cwd, "newer"))).rejects.toThrow(/newer format.*Upgrade/);
  });
});

describe("the reference result, which is also the fixture of format 1 of a results folder", () => {
  const reference = join(ROOT, "results/reference");

  test("is reproduced", async () => {
    expect(await reproduce(reference)).toMatchObject({ same: true, differences: [] });
  });

  test("has a checkpoint that still opens, whole", async () => {
    expect(await merge([reference])).toMatchObject(JSON.parse(read(reference, "summary.json")));
  });
});
