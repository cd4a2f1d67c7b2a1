import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sha256Of } from "../../tools/train/checkpoint.js";
import { folder, ROOT } from "../razz.js";

/** Golden: `--deals 2000 --batch 500 --workers 3` in one go. If it changes, the cfr strategies must be trained again. */
const GOLDEN = "8ab90d02ddf019d209f0fd26da34fae13a5d637528960162a98f9b69f6594f5f";

function train(cwd: string, flags: string) {
  const args = [
    join(ROOT, "build/tools/train/main.js"),
    "--out",
    "cfr.bin",
    "--checkpoint",
    "saved",
    ...flags.split(" "),
  ];
  const env = { ...process.env, INIT_CWD: cwd };
  return spawnSync(process.execPath, args, { env, encoding: "utf8" });
}

describe("npm run train", () => {
  it("gives the golden bytes when it is resumed half way, on another number of workers", () => {
    const cwd = folder();
    expect(train(cwd, "--deals 1000 --batch 500 --workers 2").status).toBe(0);
    const { status, stdout, stderr } = train(cwd, "--deals 2000 --resume --workers 1");
    expect(status).toBe(0);
    expect(stderr).toContain("on 2,000 deals, seed 1, 1 worker");
    expect(stdout).toContain(GOLDEN);
    expect(sha256Of(readFileSync(join(cwd, "cfr.bin")))).toBe(GOLDEN);
  });
});
