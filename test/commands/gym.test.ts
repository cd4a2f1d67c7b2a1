import { describe, expect, it } from "vitest";
import { encodeView, Environment, makePlayer } from "../../dist/index.js";
import { pythonWith, runScript } from "../python.js";
import { folder, razz } from "../razz.js";

const python = pythonWith("numpy", "gymnasium");

it("--help leaves out the command that razz_gym starts", async () => {
  expect((await razz(folder(), "--help")).stdout).not.toMatch(/gym/);
});

describe.skipIf(!python)("razz_gym (needs python3 with numpy and gymnasium)", () => {
  it("passes check_env, deals the JavaScript environment's hands, and names what is wrong with a call", async () => {
    const [steps, failures] = await runScript(
      python,
      `
import warnings
from gymnasium.utils.env_checker import check_env
with RazzEnv(["builtin:tight"], rules={"bigBet": 20}) as env:
    failures = [failure(lambda: env.step(1))]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env, skip_render_check=True)
    steps = []
    for hand in range(120):
        seen, _ = env.reset(seed=7 if hand == 0 else None)
        done = False
        while not done:
            after, reward, done, _, _ = env.step(len(steps) % 3)
            steps.append([seen, reward, done])
            seen = after
    failures.append(failure(lambda: env.step(1)))
    env.reset()
    failures += [failure(lambda: env.step(action)) for action in (3, -1, 1.0, "call", [1])]
    failures += [failure(lambda: env.reset(seed=-1)), failure(lambda: env.reset(options={"deal": 1}))]
failures += [failure(lambda: env.step(1)), failure(lambda: RazzEnv("builtin:tight")), failure(lambda: RazzEnv([]))]
failures += [failure(lambda: RazzVectorEnv(0)), failure(lambda: RazzSelfPlay(1, seats=9))]
tell(steps)
tell(failures)`,
    );

    const environment = new Environment({ rules: { bigBet: 20 } });
    const tight = await makePlayer("builtin:tight");
    const expected = [];
    for (let deal = 0; deal < 120; deal++) {
      environment.reset(7, deal);
      const before = expected.length;
      while (!environment.done) {
        const view = environment.view();
        if (view.player(view.seat) === 1) environment.step(await tight.act(view));
        else environment.step((expected.push([[...encodeView(view)], 0, false]) - 1) % 3);
      }
      if (expected.length === before) expected.push([Array(625).fill(0), 0, false]);
      const chips = environment.payoffs()[environment.result(0).player(0) === 0 ? 0 : 1];
      expected.at(-1).splice(1, 2, chips / environment.rules.bigBet, true);
    }
    expect(steps).toEqual(expected);
    expect(steps.some(([seen]) => seen.every((number) => number === 0))).toBe(true);

    expect(failures).toEqual([
      "ResetNeeded: no hand is dealt yet. Call reset()",
      "ResetNeeded: the hand is over. Call reset()",
      "ValueError: an action is 0, 1 or 2 for fold, call or raise, not 3",
      "ValueError: an action is 0, 1 or 2 for fold, call or raise, not -1",
      expect.stringMatching(/^TypeError: an action is a whole number.*float64/),
      expect.stringMatching(/^TypeError: an action is a whole number/),
      "ValueError: step takes one action, not shape (1,)",
      expect.stringMatching(/^ValueError: a seed is one whole number from 0/),
      "ValueError: reset takes no options, and was given 'deal'",
      "EngineError: this environment is closed. Make a new one",
      expect.stringMatching(/^TypeError: opponents is a list.*\['builtin:tight'\]/),
      "ValueError: a table has 1 to 7 opponents, not 0",
      "ValueError: num_envs must be a whole number from 1 to 65,536, not 0",
      "ValueError: seats must be a whole number from 2 to 8, not 9",
    ]);
  });
});
