// The folders in fixtures/release-1 were made by the first release, and so were the golden digests and hashes here.
import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readResults } from "#src/store/stored-summary.js";
import { exportHands, exportLeaderboard, merge, replay, report, reproduce, run } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, read, ROOT, write } from "../razz.js";

const quiet = { workers: 1, onWarning() {} };

function copy() {
  const cwd = folder();
  cpSync(join(ROOT, "test/fixtures/release-1"), cwd, { recursive: true });
  return (name) => join(cwd, name);
}

const FOLDERS = [
  ["table", "69b62759036bfb97", { hands: 660 }, "170a2c2222944fc9"],
  ["gauntlet", "9970036bedcf753b", { hands: 480 }, "ce1070bd41ed3c25"],
  ["freezeout", "fbce3ccefd263b65", { tournaments: 60 }, "9ca80cae14c90dea"],
  ["unfinished", "db01e51565c7d5a2", { hands: "4k" }, "a86e7962715a8c1d"],
  ["python", "b013f6af86ff3a5c", { hands: 240 }, "645bb58000b3eb88"],
] as const;

for (const [name, exported, longer, digest] of FOLDERS) {
  describe.skipIf(name === "python" && !program("python3"))(`the first release's ${name} folder`, () => {
    test("reports, replays, exports and reproduces, whatever has become of its bots", async () => {
      const at = copy();
      write(at("."), { "mixer.mjs": "gone", "chart.py": "TOP = 1" });
      const [page, leaderboard, hand, reproduction] = await Promise.all([
        report(at(name), quiet),
        exportLeaderboard(at(name), { format: "markdown" }),
        replay(at(name), { ...quiet, hand: 2 }),
        reproduce(at(name), quiet),
        exportHands(at(name), { ...quiet, format: "jsonl", out: at("hands.jsonl") }),
      ]);
      expect(page).not.toContain("no longer play");
      expect(leaderboard).toContain("mixer");
      expect(hand).toMatchObject({ story: expect.anything(), differences: [] });
      expect(reproduction).toMatchObject({ same: true, differences: [] });
      expect(reproduction.reworked.includes("tournaments.winShare.ci95")).toBe(name === "freezeout");
      expect(
        createHash("sha256")
          .update(read(at("hands.jsonl")))
          .digest("hex")
          .slice(0, 16),
      ).toBe(exported);
    });

    test("resumes with the streams that it began with, and then reproduces", async () => {
      const at = copy();
      const summary = await run(at(`${name}.yaml`), { ...quiet, ...longer, out: at(name), resume: true });
      expect(summary).toMatchObject({ digest, complete: true, reproducible: true });
      expect(JSON.parse(read(at(name), "manifest.json"))).toMatchObject({
        format: "razz-manifest/3",
        config: { streams: 1 },
      });
      expect(await reproduce(at(name), quiet)).toMatchObject({ same: true, reworked: [] });
    });
  });
}

test("a run with the first release's cfr reproduces, and goes on with that strategy", async () => {
  const at = copy();
  // The strategy is from a short training, and is kept zipped.
  const store = at("cfr/stored-bots");
  const zipped = join(
    store,
    readdirSync(store).find((name) => name.endsWith(".gz")),
  );
  writeFileSync(zipped.replace(/\.gz$/, ""), gunzipSync(readFileSync(zipped)));
  expect(await reproduce(at("cfr"), quiet)).toMatchObject({ same: true });
  const summary = await run(at("cfr.yaml"), { ...quiet, hands: 400, out: at("cfr"), resume: true });
  expect(summary.digest).toBe("cd3b7e0778d73171");
  expect(JSON.parse(read(at("cfr"), "manifest.json")).versions.strategies).toEqual({ cfr: ["razz-cfr/1"] });
});

test("the first release's shards merge, but not with one that has other streams", async () => {
  const at = copy();
  expect((await merge([at("shard-1"), at("shard-2")], { out: at("whole") })).digest).toBe("12fabcec7b1027c2");
  expect(await reproduce(at("whole"), quiet)).toMatchObject({ same: true });
  await run(at("round-robin.yaml"), { ...quiet, shard: "2/2", out: at("new") });
  await expect(merge([at("shard-1"), at("new")])).rejects.toThrow("the version of the streams was 1, and is now 2");
});

test("a freezeout resumes when only its dealsPerMatch has changed, and no run does when a bot has", async () => {
  const at = copy();
  const resume = () => run(at("freezeout.yaml"), { ...quiet, out: at("freezeout"), resume: true });
  write(at("."), { "freezeout.yaml": read(at("freezeout.yaml")).replace("dealsPerMatch: 7", "") });
  expect((await resume()).complete).toBe(true);
  write(at("."), { "mixer.mjs": `${read(at("mixer.mjs"))}//` });
  await expect(resume()).rejects.toThrow('bot "mixer": mixer.mjs has changed');
});

test("without its checkpoint, the first release's gauntlet still has its results against each opponent", async () => {
  const at = copy();
  const opponents = async () =>
    (await readResults(at("gauntlet"))).summary.gauntlet.opponents.map(({ name, hands, chips }) => [
      name,
      hands,
      chips,
    ]);
  const whole = await opponents();
  rmSync(at("gauntlet/checkpoint.json"));
  expect(whole.length).toBeGreaterThan(1);
  expect(await opponents()).toEqual(whole);
});

test("an edit to the first release's manifest is found", async () => {
  const at = copy();
  write(at("table"), { "manifest.json": read(at("table/manifest.json")).replace('"ante": 1', '"ante": 2') });
  expect((await reproduce(at("table"), quiet)).differences).toEqual([
    expect.stringContaining("manifest.json is damaged"),
  ]);
});
