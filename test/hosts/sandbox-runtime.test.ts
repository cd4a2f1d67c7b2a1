import { join } from "node:path";
import { runInThisContext } from "node:vm";
import fc from "fast-check";
import { expect, it } from "vitest";
import { packBot } from "#src/hosts/pack.js";
import { Runtime } from "#src/hosts/sandbox/sandbox.js";
import { viewOf } from "../../src/bot/view.js";
import { anyGame, playOn, startGame } from "../game/table.js";
import { folder } from "../razz.js";

async function entryOf(code) {
  const home = folder({ "bot.js": code });
  const bot = await packBot({ kind: "module", path: join(home, "bot.js"), sandbox: true }, [], home);
  return { name: "me", bot, params: {}, script: "me", memoryBytes: 2 ** 30, concurrency: null, onChild() {} };
}

async function playerOf(entry, random = () => 0.5) {
  const runtime = await Runtime.open(entry);
  runtime.makePlayer(random);
  return runtime;
}

const anyView = () => viewOf(startGame(fc.sample(anyGame, { seed: 3, numRuns: 1 })[0]));

/** Every part of a view, with each method tried in and out of range. It spoils each list that it is given. */
const READ = `(view) => {
  const taken = (part) => (Array.isArray(part) ? part.splice(0) : part);
  const tried = (key, index) => { try { return taken(view[key](index)); } catch (error) { return String(error); } };
  const indices = [-1, 0.5, "1", null, ...Array(15).keys()];
  const read = (key) => (typeof view[key] === "function" ? indices.map((index) => tried(key, index)) : taken(view[key]));
  return JSON.stringify([Object.keys(view.toJSON()).map(read), view, Object.isFrozen(view.rules)]);
}`;

it("shows in the sandbox the view that is outside, at every decision of any game", async () => {
  const runtime = await playerOf(await entryOf(`export default () => ({ act: ${READ} });`));
  const read = runInThisContext(READ);
  let communities = 0;
  fc.assert(
    fc.property(anyGame, fc.shuffledSubarray([0, 1, 2, 3, 4, 5, 6, 7], { minLength: 8 }), (game, players) => {
      const hand = startGame({ ...game, rules: Object.freeze(game.rules) });
      const view = viewOf(hand, players);
      for (; hand.actor >= 0; playOn(hand, game, hand.history.length + 1)) {
        expect(runtime.act(view)).toBe(read(view));
        communities += +(hand.community >= 0);
      }
    }),
    { seed: 22, numRuns: 30 },
  );
  expect(communities).toBeGreaterThan(0);
});

it("leaves a view that a bot has kept as it was", async () => {
  const runtime = await playerOf(
    await entryOf(`let first; export default () => ({ act: (view) => (first ??= view).toJSON() });`),
  );
  const [first, second] = fc.sample(anyGame, { seed: 4, numRuns: 2 }).map((game) => viewOf(startGame(game)));
  expect([runtime.act(first), runtime.act(second)]).toEqual([first.toJSON(), first.toJSON()]);
});

it.for([
  ["steps", "for (let spin = 0; spin < 9; spin++);"],
  ["memory", "kept.push(new ArrayBuffer(5000));"],
])(
  "runs out of %s at the same point, whether the module is run or restored, in a used machine",
  async ([what, deed]) => {
    const entry = await entryOf(`
    const kept = Array.from({ length: 4321 }, Math.random);
    export default ({ random }) => ({ act() { for (;;) { random(); ${deed} } } });`);
    const drawsUntilFault = async () => {
      let draws = 0;
      const runtime = await playerOf(entry, () => (draws++, 0.5));
      expect(() => runtime.act(anyView())).toThrow(
        expect.objectContaining({ evidence: expect.objectContaining({ detail: expect.stringContaining(what) }) }),
      );
      return draws;
    };
    const first = await drawsUntilFault();
    const other = await playerOf(
      await entryOf(`const kept = Array(200_000).fill("x"); export default () => ({ act: () => kept.length });`),
    );
    other.act(anyView());
    other.close();
    expect(first).toBeGreaterThan(5000);
    expect([await drawsUntilFault(), await drawsUntilFault()]).toEqual([first, first]);
  },
);

it("gives a player nothing of the one that had its machine before", async () => {
  const entry = await entryOf(`
    let calls = 0;
    export default () => ({ act() {
      const found = [calls++, globalThis.note, [].note, new Uint8Array(1e6).some(Boolean)];
      globalThis.note = Array.prototype.note = new Uint8Array(2e6).fill(7).length;
      return found;
    } });`);
  for (let player = 0; player < 3; player++) {
    const runtime = await playerOf(entry);
    expect(runtime.act(anyView())).toEqual([0, null, null, false]);
    runtime.close();
  }
});
