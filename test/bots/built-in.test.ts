// The matches are played in this thread, on one instance of each bot: most of a short run's time goes on warming up.
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { keysOf } from "#src/game/keys.js";
import { resolveRules } from "#src/game/rules.js";
import { loadBot } from "#src/hosts/host.js";
import { packBot } from "#src/hosts/pack.js";
import { DealsMatch } from "#src/match/deals-match.js";
import { ROOT } from "../razz.js";

async function builtin(name, params = {}) {
  const source = { kind: "module", path: join(ROOT, "bots", `${name}.ts`), builtin: true, sandbox: false };
  return loadBot({
    name,
    params,
    bot: await packBot(source, [], ROOT),
    script: `${name}.js`,
    memoryBytes: Infinity,
    onChild() {},
  });
}

const [call, raise, random, tight, loose, equity, adaptive] = await Promise.all(
  ["call", "raise", "random", "tight", "loose", "equity", "adaptive"].map((name) => builtin(name)),
);

/** The first bot's chips in each of some duplicate matches. */
function play(loadedBots, rounds, deals, settings = {}) {
  const seats = loadedBots.length;
  const terms = {
    seats,
    duplicate: true,
    dealsPerMatch: deals,
    onFault: "stop",
    rules: resolveRules(settings),
    start: [],
  };
  const chips = Array(rounds).fill(0);
  const onHand = ({ hand, slots, round }) => (chips[round] += hand.net(slots.indexOf(0)));
  const match = new DealsMatch(terms, keysOf("built-in bots"), { onHand });
  for (let round = 0; round < rounds; round++) {
    match.begin({ round, table: 0, loadedBots, deals, stored: [] });
    expect(match.advance()).toBeNull();
    if (match.fault) throw new Error(match.fault.message);
  }
  return chips;
}

/** How many standard errors a mean is above zero. From 2.3, a 95% interval over ten or more rounds is clear of it. */
function certainty(values) {
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return mean / Math.sqrt(squares / values.length / (values.length - 1));
}

describe("tight", () => {
  it.each(Object.entries({ call, raise, random, loose }))("beats %s", (_, other) => {
    expect(certainty(play([tight, other], 50, 100))).toBeGreaterThan(2.3);
  });
});

describe("equity", () => {
  it.each(Object.entries({ tight, loose }))("beats %s heads-up", (_, other) => {
    expect(certainty(play([equity, other], 30, 50))).toBeGreaterThan(2.3);
  });

  it.each(Object.entries({ tight, loose }))("beats five of %s", (_, other) => {
    expect(certainty(play([equity, ...Array(5).fill(other)], 30, 30))).toBeGreaterThan(2.3);
  });

  it("says what is wrong with an effort that is no count", async () => {
    const idle = await builtin("equity", { effort: 0 });
    expect(() => play([idle, call], 1, 1)).toThrow("effort must be a whole number from 1 to 1,000,000, not 0");
  });
});

describe("adaptive", async () => {
  const unlearning = await builtin("adaptive", { learn: false });
  // It pays to see fourth street, and then gives up anything worse than a draw to an eight.
  const act = (view) => (view.street === 3 || view.lowCards(8) >= Math.min(view.street, 5) ? "call" : "fold");
  const timid = { makePlayer: () => ({ act }) };

  // Its few calls and raises are strong, so bluffing it again and again would lose.
  const rock = await builtin("tight", { enterWith: 5, raiseWith: 5, steal: 0, patience: -3 });

  it.each([
    ["after third street", timid, 8],
    ["from the start", rock, 40],
  ])("wins more from a bot that folds too much %s than it does with its learning off", (_, folder, rounds) => {
    const [on, off] = [adaptive, unlearning].map((bot) => play([bot, folder], rounds, 100));
    expect(certainty(on.map((chips, round) => chips - off[round]))).toBeGreaterThan(2.3);
  });

  it("plays exactly as equity does with its learning off", () => {
    expect(play([unlearning, loose], 2, 50)).toEqual(play([equity, loose], 2, 50));
  });

  it("beats callers eight-handed, with short stacks, a small bring-in and no cap", () => {
    const rules = { preset: "casino", cap: "none", stack: [1, 2, 4, 9, 17, 40, 90, 300] };
    expect(certainty(play([adaptive, raise, ...Array(6).fill(call)], 15, 10, rules))).toBeGreaterThan(2.3);
  });
});
