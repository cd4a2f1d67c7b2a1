import { describe, expect, it } from "vitest";
import { encodeView, Environment, State } from "../../dist/index.js";
import { pythonWith, runScript } from "../python.js";
import { folder, ROOT } from "../razz.js";

const python = pythonWith("numpy", "gymnasium");

describe.skipIf(!python)("RazzGame (needs python3 with numpy and gymnasium)", () => {
  it("gives the states, views, keys and encodings of JavaScript, at any table", async () => {
    const tables = [
      { seats: 2, rules: { preset: "casino" }, encoding: 2, start: ["A2 3"] },
      { seats: 3, rules: { cap: "none", stack: [200, 14, 60] }, encoding: 1 },
      { seats: 8, rules: { ante: 2 }, encoding: 2 },
    ];
    const played = await runScript(
      python,
      `
random = np.random.default_rng(1)
for table in json.loads('${JSON.stringify(tables)}'):
    with RazzGame(**table) as game:
        states, steps = game.deal(6, 9), []
        while not steps or not steps[-1][0].terminated.all():
            steps.append((states, random.choice(3, 6, p=[0.02, 0.88, 0.1] if game.seats == 8 else [0.1, 0.5, 0.4])))
            states = game.step(*steps[-1])
        tell([[
            [s.current_player[at], s.observation[at], s.legal_action_mask[at], s.rewards[at], s.key[at],
             None if s.terminated[at] else game.view(s, at).data, actions[at]]
            for s, actions in steps] for at in range(6)])`,
    );
    expect(played).toHaveLength(3);
    for (const [index, { encoding, ...table }] of tables.entries()) {
      const environment = new Environment(table);
      for (const [deal, steps] of played[index].entries()) {
        environment.reset(9, deal);
        for (const step of steps) {
          const payoffs = environment.payoffs().map((chips) => chips / 10);
          if (environment.done) {
            expect([step[0], step[1].includes(1), step[3], step[4]]).toEqual([-1, false, payoffs, ""]);
            continue;
          }
          const view = environment.view();
          const state = State.from(view, () => 0.5);
          const mask = ["fold", "call", "raise"].map((answer) => state.legal().includes(answer));
          const seen = [...encodeView(view, { encoding })];
          const action = step.at(-1);
          expect(JSON.stringify(step)).toBe(
            JSON.stringify([view.seat, seen, mask, payoffs, state.key(), view, action]),
          );
          environment.step(action);
        }
      }
    }
  });

  it("branches, resamples and plays out, and leaves the old states good", async () => {
    const [[revived, first]] = await runScript(
      python,
      `
import copy, pickle
with RazzGame(encoding=2, start=["A2 3 4 5 6 7", "?? K"]) as game:
    root = game.deal(2, 1)
    before = pickle.dumps(root)
    branches = game.step(root[[0, 0, 0]], [0, 1, 2])
    assert branches.terminated.tolist() == [True, False, False] and branches.rewards[0].tolist() == [-0.1, 0.1]
    assert branches.key[1] != branches.key[2] and pickle.dumps(root) == before
    assert [len(each) for each in (root[0], root[1:], root[np.array([False, False])], root.repeat(3))] == [1, 1, 0, 6]
    assert len(game.step(root[[]], [])) == 0 and States.concatenate([root, branches]).key[2:].tolist() == branches.key.tolist()

    # The wheel always wins with its own cards to come, and not with others.
    assert (game.play_out(root.repeat(50), "builtin:call", 1).rewards[:, 0] >= 0).all()
    view = game.view(root)
    for unseen in game.from_view(view, 200, 1), game.from_view(view.data, 200), game.resample(root[0].repeat(200), 0, 1):
        assert set(unseen.key) == {root.key[0]} and game.view(unseen, -1).data == view.data
        won = game.play_out(unseen, "builtin:call").rewards[:, 0] > 0
        assert 0.6 < won.mean() < 1, won.mean()
    assert len(set(game.resample(root[0].repeat(50), np.ones(50, int), 1).key)) > 10
    assert (game.play_out(root, ["builtin:raise", "builtin:tight"]).rewards[:, 0] == 0.6).all()

    many = game.from_view(view, 100, 1)
    outcomes = [game.play_out(many, bot, seed).rewards.tolist() for bot in ("builtin:random", "builtin:equity") for seed in (1, 2, 1)]
    assert outcomes[0] == outcomes[2] != outcomes[1] and outcomes[3] == outcomes[5]
with copy.deepcopy(game) as twin:
    assert twin.deal(2, 1).key.tolist() == root.key.tolist()
    tell([twin.step(pickle.loads(before), [1, 1]).key[0], branches.key[1]])`,
    );
    expect(revived).toBe(first);
  });

  it("plays on from the stored states of the golden file, in a game of any table", async () => {
    const [reported] = await runScript(
      python,
      `
import pickle
with RazzGame(6) as game, open(${JSON.stringify(`${ROOT}/test/fixtures/states-1.pickle`)}, "rb") as stored:
    states = pickle.load(stored)
    tell([game.view(states).cards, game.step(states, [1]).key[0], game.play_out(states, "builtin:call").rewards[0]])`,
    );
    const environment = new Environment();
    environment.reset(1);
    environment.step("raise");
    const { cards } = environment.view();
    environment.step("call");
    const key = State.from(environment.view(), () => 0).key();
    while (!environment.done) environment.step("call");
    expect(reported).toEqual([cards, key, environment.payoffs().map((chips) => chips / 10)]);
  });

  it("names what is wrong with a call, and goes on", async () => {
    const failures = await runScript(
      python,
      `
import copy
with RazzGame(3) as game, RazzSelfPlay(1) as self_play:
    states = game.deal(2, 1)
    view = game.view(states).data
    for call in (
        lambda: game.step(states, [1]), lambda: game.step(states, [1, 3]), lambda: game.step(self_play.reset(), [1]),
        lambda: game.deal(0), lambda: game.from_view("A2 3", 1), lambda: game.from_view({}, 1),
        lambda: game.from_view({**view, "cards": view["cards"][:1] * 3}, 1), lambda: game.resample(states, 3),
        lambda: game.resample(states, [0]), lambda: game.play_out(states, "./mine.ts"),
        lambda: game.play_out(states, "builtin:tigt"), lambda: game.play_out(states, "builtin:cfr"),
        lambda: game.view(game.play_out(states, "builtin:call")), lambda: game.view(states, 2),
        lambda: RazzGame(encoding=3), lambda: RazzGame(rules={"cap": 0}), lambda: copy.deepcopy(self_play),
    ): tell(failure(call))`,
      folder(),
    );
    const expected = [
      /^ValueError: step takes one action for each state, in shape \(2,\), not shape \(1,\)/,
      /^ValueError: an action is .* not 3 \(at state 1\)/,
      /^TypeError: expected States.*not State$/,
      /^ValueError: n must be a whole number from 1 to 1,000,000/,
      /^TypeError: from_view takes a View/,
      /^ValueError: .*a view or its toJSON/,
      /^ValueError: .*no possible hand/,
      /^ValueError: there is no seat 3/,
      /^ValueError: resample takes a seat, or one for each state/,
      /^ValueError: play_out takes a built-in bot/,
      /^ValueError: play_out: .*tigt.*tight/,
      /^ValueError: builtin:cfr cannot play these hands/,
      /^ValueError: the hand is over/,
      /^ValueError: index must be a whole number from -2 to 1/,
      /^ValueError: an encoding is 1 or 2, not 3/,
      /^ValueError: RazzGame: .*cap/,
      /^TypeError: a RazzSelfPlay cannot be copied.*RazzGame/,
    ];
    expect(failures).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  });
});
