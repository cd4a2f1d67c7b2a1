import { describe, expect, it } from "vitest";
import equity from "../../bots/equity.js";
import { run } from "../../dist/index.js";
import { folder } from "../razz.js";

const own = folder({
  // Pays to see fourth street, and then gives up anything worse than a smooth draw.
  "timid.js": `export default () => ({
    act: (view) => (view.street === 3 || view.lowCards(8) >= Math.min(view.street, 5) ? "call" : "fold"),
  });`,
});

function play(bots, hands, more = {}) {
  const entries = bots.map((bot) => (typeof bot === "string" && !bot.includes("/") ? `builtin:${bot}` : bot));
  return run({ seed: "built-in bots", hands, bots: entries, ...more }, { workers: 1, onWarning() {} });
}

const rowOf = ({ bots }, name) => bots.find((row) => row.name === name);

/** The rows of the first bot against each of the others, heads-up. */
async function gauntlet(bots, hands) {
  const { tables } = await play(bots, hands, { format: "gauntlet", seats: 2, dealsPerMatch: 50 });
  return tables.map((table) => rowOf(table, bots[0]));
}

describe("the ladder", () => {
  it("has tight ahead of call, raise, random and loose", async () => {
    const rows = await gauntlet(["tight", "call", "raise", "random", "loose"], 4000);
    expect(rows.map(({ ci95 }) => ci95[0] > 0)).toEqual([true, true, true, true]);
  });

  it("has equity ahead of tight and loose heads-up", async () => {
    const rows = await gauntlet(["equity", "tight", "loose"], 2000);
    expect(rows.map(({ ci95 }) => ci95[0] > 0)).toEqual([true, true]);
  });

  it("has equity ahead of tight and loose six-handed", async () => {
    const summary = await play(["equity", "tight", "loose", "tight", "loose", "tight"], 4500, { dealsPerMatch: 25 });
    expect(summary.bots[0].name).toBe("equity");
    expect(summary.bots[0].ci95[0]).toBeGreaterThan(summary.bots[1].bb100);
  });
});

describe("adaptive", () => {
  it("wins more from a bot that folds too much than with its learning off, when it plays as equity does", async () => {
    const unlearning = { name: "off", path: "builtin:adaptive", params: { learn: false } };
    const summary = await play([`${own}/timid.js`, "adaptive", unlearning, "equity"], 2000, {
      format: "gauntlet",
      seats: 2,
    });
    expect(rowOf(summary, "adaptive").ci95[0]).toBeGreaterThan(rowOf(summary, "off").ci95[1]);
    expect(rowOf(summary, "off").chips).toBe(rowOf(summary, "equity").chips);
  });

  it("plays eight-handed with short stacks, a small bring-in and no cap", async () => {
    const rules = { preset: "casino", cap: "none", stack: [1, 2, 4, 9, 17, 40, 90, 300] };
    const bots = ["adaptive", "equity", "raise", "call", "call", "call", "call", "call"];
    const summary = await play(bots, 400, { rules });
    // A NaN in its sums would make it call everything, and so do no better than a caller.
    const callers = summary.bots.filter(({ name }) => name.startsWith("call")).map(({ bb100 }) => bb100);
    expect(rowOf(summary, "adaptive").bb100).toBeGreaterThan(Math.max(...callers));
  });
});

describe("equity", () => {
  it("says what is wrong with an effort that is no count", () => {
    const setup = { params: { effort: 0 }, random: () => 0, files: {} };
    expect(() => equity(setup)).toThrow("effort must be a whole number from 1 to 1,000,000, not 0");
  });
});
