import { describe, expect, test } from "vitest";
import { folder, razz, read } from "../razz.js";

const home = folder({
  "e.yaml": { seed: 2, hands: "1M", dealsPerMatch: 10, bots: ["builtin:tight", "builtin:loose"] },
});
const play = (...args) => razz(home, "run", "e.yaml", "--precision", "1.5", "--json", ...args);

describe("razz run --precision", () => {
  test("stops at the same hand for any workers, also when it is resumed from its ceiling", async () => {
    const whole = await play("--workers", "1", "--out", "whole");
    const { hands, bots, complete } = JSON.parse(whole.stdout);
    expect([whole.code, complete]).toEqual([0, true]);
    expect(hands).toBeGreaterThan(2510);
    expect(hands).toBeLessThan(100_000);
    for (const { bb100, ci95 } of bots) expect(ci95[1] - bb100).toBeLessThanOrEqual(1.5);

    const capped = await play("--workers", "2", "--out", "parts", "--hands", "2510");
    expect([capped.code, JSON.parse(capped.stdout).hands]).toEqual([0, 2510]);
    expect(capped.stderr).toContain("reached its ceiling");

    await play("--workers", "2", "--out", "parts", "--resume", "--hands", "1M");
    expect(read(home, "parts/summary.json")).toBe(read(home, "whole/summary.json"));
  });
});
