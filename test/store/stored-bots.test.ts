// In fixtures/release-2, the second release made `league`, and gave the digests. `league-3` has version 3 of the manifest.
import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { replay, reproduce, run } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, ROOT, write } from "../razz.js";

const quiet = { workers: 1, onWarning() {} };

function copy() {
  const cwd = folder();
  cpSync(join(ROOT, "test/fixtures/release-2"), cwd, { recursive: true });
  renameSync(join(cwd, "packages"), join(cwd, "node_modules"));
  return (name) => join(cwd, name);
}

describe.skipIf(!program("python3")).each(["league", "league-3"])("the stored bots of %s (needs python3)", (name) => {
  test("replay and reproduce, whatever has become of their files", async () => {
    const at = copy();
    write(at("."), { "charted.mjs": "gone", "chart.json": { top: 1 }, "entries/ada/chart.py": "TOP = 1" });
    if (name === "league-3") rmSync(at("node_modules"), { recursive: true });
    expect(await replay(at(name), { ...quiet, hand: 2 })).toMatchObject({ differences: [] });
    expect(await reproduce(at(name), quiet)).toMatchObject({ same: true, digest: "03a6b47c7a55af3d" });
  });

  test("resume more than once, but not after a change", async () => {
    const at = copy();
    const resume = (hands) => run(at("league.yaml"), { ...quiet, hands, out: at(name), resume: true });
    await resume(160);
    expect(await resume(240)).toMatchObject({ digest: "c5bcabb201be94e2", reproducible: true });
    write(at("."), { "chart.json": { top: 1 } });
    await expect(resume(300)).rejects.toThrow('bot "charted": chart.json has changed');
  });
});
