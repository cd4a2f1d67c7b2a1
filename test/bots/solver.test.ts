import seedrandom from "seedrandom";
import { expect, test } from "vitest";
import { dryRun, makePlayer, run, spot, State } from "../../dist/index.js";
import { Endgame } from "../../tools/calibrate/best-response.ts";

const [solver, cfr] = await Promise.all(["solver", "cfr"].map((name) => makePlayer(`builtin:${name}`)));
const quiet = { workers: 1, onWarning() {} };

/** Hands that a player has brought to the start of sixth street against itself. */
function endgames(count, player, rules, random) {
  const found = [];
  while (found.length < count) {
    const state = State.deal({ seats: 2, rules }, random);
    while (!state.done && state.street < 6) state.step(player.act(state.view()), random);
    if (!state.done) found.push(state);
  }
  return found;
}

/** Every decision of some hands in which nobody folds, as kept views. */
function decisions(hands, rules, seed) {
  const random = seedrandom(String(seed));
  return Array.from({ length: hands }, () => {
    const state = State.deal({ seats: 2, rules }, random);
    const views = [];
    for (; !state.done; state.step({ call: 1, raise: 1 }, random)) views.push(state.view().toJSON());
    return views;
  }).flat();
}

test.each(["classic", "casino"])("under %s it plays as cfr to fifth street, and then gives legal weights", (preset) => {
  for (const view of decisions(15, { preset }, 1)) {
    const answer = solver.act(view);
    if (view.street < 6) expect(answer).toEqual(cfr.act(view));
    else expect(answer.fold + answer.call + answer.raise).toBeCloseTo(1, 1);
    if (view.toCall === 0) expect(answer.fold).toBe(0);
    if (!view.canRaise) expect(answer.raise).toBe(0);
  }
});

test("an answer depends on the view alone: not on who asked first, nor on the size of the stakes", async () => {
  const other = await makePlayer("builtin:solver");
  const views = decisions(10, {}, 2);
  const answers = views.map((view) => solver.act(view));
  const tripled = decisions(10, { ante: 3, smallBet: 15 }, 2);
  expect(tripled.toReversed().map((view) => other.act(view))).toEqual(answers.toReversed());
});

test("it plays sensibly with cards that cfr would have folded, and against betting that cfr would never make", () => {
  const behindTwoKings = spot(`ann: K K Q J
    me: Q7 2 3 4 5 J
    third: ann brings in, I call
    fourth: I bet, ann raises, I call
    fifth: I bet, ann raises, I call
    sixth: I bet, ann raises, I call
    seventh: I bet, ann raises`);
  expect(solver.act(behindTwoKings)).toMatchObject({ fold: 0, raise: expect.closeTo(1, 1) });
  const withAFullHouse = spot(`ann: 2 3 4 5
    me: KK Q Q J J K
    third: I bring in, ann raises, I call
    fourth: ann bets, I call
    fifth: ann bets, I call
    sixth: ann bets, I call
    seventh: ann bets`);
  expect(solver.act(withAFullHouse).fold).toBeGreaterThan(0.95);
});

test.each(["classic", "casino"])("under %s a best response wins far less from it than from cfr", (preset) => {
  const games = endgames(4, cfr, { preset }, seedrandom("3")).map((state) => new Endgame(state));
  const lossOf = (player) =>
    games.flatMap((game) => [0, 1].map((seat) => game.bestResponse(seat, player.act).chips)).reduce((a, b) => a + b);
  const loss = lossOf(solver);
  expect(loss).toBeGreaterThan(0);
  expect(loss).toBeLessThan(lossOf(cfr) / 4);
});

test("it refuses the tables that cfr refuses, and plays a freezeout with the same warning", async () => {
  const bots = ["builtin:solver", "builtin:call"];
  await expect(dryRun({ bots, rules: { stack: 100 } }, quiet)).rejects.toThrow("It has no strategy");
  const { warnings } = await run({ seed: 1, format: "freezeout", tournaments: 1, rules: { stack: 200 }, bots }, quiet);
  expect(warnings).toContainEqual(expect.stringContaining("all other hands as builtin:equity"));
});
