import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { encodeView, Environment } from "../../dist/index.js";
import { partsOf, readersEnvironment, shell } from "../docs/page.js";
import { pythonWith, runScript, startScript } from "../python.js";
import { folder, RAZZ, razz, read, ROOT, until, write } from "../razz.js";

const python = pythonWith("numpy", "gymnasium", "pip", "setuptools");
const withSb3 = pythonWith("stable_baselines3");

/** It remembers, draws from its own stream and gives weights, so it plays alike only if it is called as `run` calls it. */
const MOODY = `export default ({ random }) => {
  let mood = random();
  return {
    act: async (view) => (random() < mood ? "call" : { fold: 1, raise: view.lowCards(8) }),
    onHandEnd: (result) => void (mood = result.net(result.seat) > 0 ? mood / 2 : (1 + mood) / 2),
  };
};`;
const CALLER = `from razz_arena import serve
serve(lambda setup: None, act_batch=lambda players, views: ["fold" if len(views) <= 256 else "too many"] * len(views))`;

const blocksOf = (text, language) =>
  [...text.matchAll(new RegExp(`^\`{3}${language}.*\n([^]*?)^\`{3}$`, "gm"))].map(([, body]) => body);

/** The living processes that descend from one, or that are among some. */
function processes(isWanted) {
  const rows = execFileSync("ps", ["-eo", "pid=,ppid=,stat=,args="], { encoding: "utf8" }).trim().split("\n");
  return rows
    .map((row) => /(\d+) +(\d+) +(\S+) +(.*)/.exec(row))
    .map(([, pid, parent, state, args]) => ({ pid: +pid, parent: +parent, state, args }))
    .filter((each) => !each.state.startsWith("Z") && isWanted(each));
}
function descendants(pid) {
  return processes(({ parent }) => parent === pid).flatMap((child) => [child, ...descendants(child.pid)]);
}
const living = (some) => processes(({ pid }) => some.some((each) => each.pid === pid));

describe.skipIf(!python)("razz_gym (needs python3 with numpy, gymnasium, pip and setuptools)", () => {
  it("gives the chips and the adjusted bb100 of run, in both modes of reset, against any entries", async () => {
    const cwd = folder({ "moody.js": MOODY, "caller.py": CALLER });
    const opponents = ["./moody.js", { command: [python, "caller.py"] }, { path: "builtin:random", sandbox: true }];
    const [plain, adjusted] = await runScript(
      python,
      `
for adjusted, mode in (False, "NextStep"), (True, "SameStep"):
    with RazzVectorEnv(2, json.loads('${JSON.stringify(opponents)}'), adjusted=adjusted, autoreset_mode=mode) as env:
        env.reset(seed=1)
        env.step([2, 2])
        env.reset(seed=5)
        hands = [[], []]
        while min(map(len, hands)) < 200:
            seen, rewards, ended, cut, info = env.step(np.ones(2, int))
            assert seen in env.observation_space and not cut.any() and not rewards[~ended].any()
            for table in np.flatnonzero(ended):
                assert not (info["final_obs"] if adjusted else seen)[table].any()
                hands[table].append(rewards[table])
        tell([reward for each in hands for reward in each[:200]])`,
      cwd,
    );
    const config = { seed: 5, hands: 400, duplicate: false, bots: ["builtin:call", ...opponents] };
    const { stdout } = await razz(
      folder({ "moody.js": MOODY, "caller.py": CALLER, "x.yaml": config }),
      "run",
      "x.yaml",
      "--json",
    );
    const { chips, bb100 } = JSON.parse(stdout).bots.find(({ name }) => name === "call");
    const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
    const variance = (values) => mean(values.map((value) => value ** 2)) - mean(values) ** 2;
    expect(mean(plain) * 400 * 10).toBeCloseTo(chips, 6);
    expect(mean(adjusted) * 100).toBeCloseTo(bb100, 2);
    expect(variance(adjusted)).toBeLessThan(variance(plain));
  });

  it("has each hand's reward and length told by RecordEpisodeStatistics, in both modes of reset", async () => {
    const hands = await runScript(
      python,
      `
import gymnasium
for mode in "SameStep", "NextStep":
    with RazzVectorEnv(8, autoreset_mode=mode) as env:
        counted = gymnasium.wrappers.vector.RecordEpisodeStatistics(env, buffer_length=1000)
        counted.reset(seed=1)
        random, steps, paid, lengths = np.random.default_rng(1), np.zeros(8, int), [], []
        for _ in range(60):
            _, rewards, ended, _, info = counted.step(random.integers(3, size=8))
            steps += 1
            if ended.any():
                assert (info["_episode"] == ended).all() and (info["episode"]["r"] == rewards).all()
            paid, lengths = paid + rewards[ended].tolist(), lengths + steps[ended].tolist()
            steps[ended] = 0 if mode == "SameStep" else -1
        assert list(counted.return_queue) == paid and list(counted.length_queue) == lengths
        tell(lengths.count(1))`,
    );
    expect(hands).toHaveLength(2);
    expect(Math.min(...hands)).toBeGreaterThan(20);
  });

  it("shows a seat the same, whatever the cards that it has not seen", async () => {
    const decisions = await runScript(
      python,
      `
random = np.random.default_rng(1)
for seats, rules, encoding in (2, None, 1), (8, None, 1), (8, {"preset": "casino", "stack": 40}, 2):
    with RazzGame(seats, rules=rules, encoding=encoding) as game:
        states, count = game.deal(60, seed=1), 0
        while len(states):
            other = game.resample(states, states.current_player, seed=count)
            assert (other._rows != states._rows).mean() > 0.9
            assert (other.observation == states.observation).all() and (other.key == states.key).all()
            assert repr(other) == repr(states) and game.view(other).data == game.view(states).data
            count += len(states)
            states = game.step(states, random.choice(3, len(states), p=[0.03, 0.87, 0.1]))
            states = states[~states.terminated]
        tell(count)`,
    );
    expect(decisions).toHaveLength(3);
    expect(Math.min(...decisions)).toBeGreaterThan(300);
  });

  it("in self-play, gives every seat the JavaScript environment's views and payoffs", async () => {
    const [states] = await runScript(
      python,
      `
with RazzSelfPlay(2, seats=8, rules={"stack": 40}) as env:
    states = [env.reset(seed=3)]
    for step in range(300): states.append(env.step([1, step % 3]))
tell([[array[1] for array in state] for state in states])`,
    );
    const environment = new Environment({ seats: 8, rules: { stack: 40 } });
    environment.reset(3, 100);
    let payoffs = Array(8).fill(0);
    let ended = false;
    for (const [step, state] of states.entries()) {
      const view = environment.view();
      const mask = [view.toCall > 0 && !view.isBringIn, true, view.canRaise];
      expect(state).toEqual([view.seat, [...encodeView(view)], mask, payoffs, ended]);
      ended = environment.step(step % 3);
      payoffs = environment.payoffs().map((chips) => chips / 10);
      if (ended) environment.reset();
    }
    expect(environment.deal).toBeGreaterThan(105);
  });

  it("draws a seat's opponent from its pool for each match, and plays a function as the bot that it copies", async () => {
    const [pooled, copied, failures] = await runScript(
      python,
      `
def hands(opponents, tables, count, action=2, **options):
    with RazzVectorEnv(tables, opponents, encoding=2, **options) as env:
        env.reset(seed=4)
        steps = [env.step(np.full(tables, action))[1:3] for _ in range(count)]
    return [[rewards[at] for rewards, ended in steps if ended[at]] for at in range(tables)]
def calls(rows):
    assert rows.any(axis=1).all() and rows.shape[1] == 380
    return np.ones(len(rows), int)
def folds(rows): return np.tile([0.3, 0, 0], (len(rows), 1))
def mixes(rows): return np.ones((len(rows), 3))

pooled = hands([["builtin:raise", folds]], 16, 400, action=0)
tell([[sum(reward > 0 for reward in table[at : at + 100]) for at in (0, 100)] for table in pooled])
tell([
    hands([calls, "builtin:tight"], 4, 40, adjusted=True) == hands(["builtin:call", "builtin:tight"], 4, 40, adjusted=True),
    hands([mixes], 4, 40) == hands([mixes], 4, 40),
])
tell([failure(lambda: hands([each], 4, 9)) for each in (lambda rows: 1 / 0, lambda rows: 1, lambda rows: -mixes(rows), [])])`,
    );
    // A learner that folds wins half of a match's hands from the folder, and none from the raiser.
    expect(pooled.flat().every((won) => won === 0 || won > 30)).toBe(true);
    expect(new Set(pooled.map(([first, second]) => `${first > 0} ${second > 0}`)).size).toBeGreaterThan(2);
    expect(copied).toEqual([true, true]);
    expect(failures).toEqual([
      'OpponentFault: the opponent "<lambda>" failed: ZeroDivisionError: division by zero',
      expect.stringMatching(/^OpponentFault: .*gave shape \(\), not actions/),
      expect.stringMatching(/^OpponentFault: .*weights are finite and 0 or more/),
      "ValueError: a pool of opponents is empty",
    ]);
  });

  it("is made by its id, masks actions, draws itself, and stays apart under the observation wrappers", async () => {
    const [texts, failures] = await runScript(
      python,
      `
import copy, gymnasium, pickle, warnings
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env
warnings.simplefilter("error")
for encoding in 1, 2:
    with gymnasium.make("Razz-v0", encoding=encoding, render_mode="ansi", max_episode_steps=50, rules="casino") as env:
        check_env(env.unwrapped, skip_render_check=True, skip_close_check=True)
        seen, _ = env.reset(seed=2)
        texts, rows = [], []
        for step in range(150):
            mask, text = env.get_wrapper_attr("action_masks")(), env.render()
            assert [mask[0], mask[2]] == ["\\nfold:" in text, "\\nraise:" in text or "\\nbet:" in text] and seen in env.observation_space
            rows.append(seen)
            seen, _, ended, _, _ = env.step(step % 5 and 1 + step % 2)
            texts += [text, env.render()]
            if ended: seen, _ = env.reset()
        count = lambda rows: len({row.tobytes() for row in rows})
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            normal = wrappers.NormalizeObservation(env)
            list(map(normal.observation, rows))
            normal.update_running_mean = False
            for wrapper in (wrappers.RescaleObservation(env, -1.0, 1.0), wrappers.RescaleObservation(env, 0, 1), normal,
                            wrappers.DtypeObservation(env, np.float32), wrappers.FlattenObservation(env)):
                assert count(map(wrapper.observation, rows)) == count(rows) > 100, wrapper
tell(texts)
with gymnasium.make_vec("Razz-v0", 3, encoding=2, render_mode="ansi", max_episode_steps=50) as envs:
    envs.reset(seed=1)
    _, _, ended, _, _ = envs.step([0, 0, 0])
    assert type(envs) is RazzVectorEnv and ended.any() and (envs.action_masks()[ended] == [False, True, False]).all()
    assert ["is over" in text for text in envs.render()] == ended.tolist()
    tell([failure(call) for call in (
        lambda: copy.copy(envs), lambda: pickle.dumps(envs), lambda: RazzVectorEnv(2, max_episode_steps=24),
        lambda: RazzEnv(render_mode="rgb_array"),
        lambda: RazzVectorEnv(1024, [{"command": ["python3", "-c", ""], "sandbox": True}]),
    )])`,
    );
    expect(texts.join()).toMatch(/It is fourth street[^]*Your hidden cards: /);
    expect(texts.join()).toMatch(/The hand is over\. Your reward is [+-]/);
    expect(failures).toEqual([
      expect.stringMatching(/^TypeError: a RazzVectorEnv cannot be copied.*RazzGame/),
      expect.stringMatching(/^TypeError: a RazzVectorEnv cannot be copied/),
      expect.stringMatching(/^ValueError: a hand is never cut short, and can take 25 steps/),
      expect.stringMatching(/^TypeError: .*render_mode must be "ansi"/),
      expect.stringMatching(/^ValueError: RazzVectorEnv: a sandboxed command .* not 1,024/),
    ]);
  });

  it("in self-play, takes out the luck that run does, and goes from match to match as the tables do", async () => {
    const [alone, against] = await runScript(
      python,
      `
with RazzSelfPlay(2, adjusted=True) as both, RazzVectorEnv(2, ["builtin:call"], adjusted=True) as one:
    for env, read in (both, lambda state: (state.rewards[:, 0], state.terminated)), (one, lambda step: step[1:3]):
        env.reset(seed=5)
        steps = [read(env.step([1, 1])) for _ in range(1000)]
        hands = [abs(rewards[1]) for rewards, ended in steps if ended[1]][:105]
        env.reset(seed=5)
        env.reset()
        steps = [read(env.step([1, 1])) for _ in range(50)]
        tell(hands + [abs(rewards[1]) for rewards, ended in steps if ended[1]][:3])`,
    );
    expect(alone).toHaveLength(108);
    expect(new Set(alone).size).toBeGreaterThan(90);
    expect(alone).toEqual(against.map((reward) => expect.closeTo(reward, 3)));
  });

  it("still deals every seat to a razz_gym that asks for that as one table of learners", async () => {
    const [[actors, rewards]] = await runScript(
      python,
      `
from razz_gym.engine import Engine
engine = Engine("RazzSelfPlay", {"tables": 1, "learners": 2, "config": {"bots": [], "estimator": "plain"}})
stream = engine.connect(engine.ready["address"])
layout = np.dtype([("rewards", "f8", 2), ("seen", "f4", engine.ready["used"]), ("actor", "u1"), ("ended", "?")])
replies = []
for request in b"\\1\\1\\0\\0\\0001", b"\\0\\1\\0\\0\\0\\0":
    stream.write(request)
    replies.append(np.frombuffer(stream.read(layout.itemsize), layout)[0])
tell([replies[0]["actor"], replies[1]["rewards"]])`,
    );
    const environment = new Environment();
    environment.reset(1);
    expect(actors).toBe(environment.view().seat);
    environment.step("fold");
    expect(rewards).toEqual(environment.payoffs().map((chips) => chips / 10));
  });

  it.skipIf(!withSb3)(
    "trains in Stable-Baselines3, which counts its hands rightly (needs stable-baselines3)",
    async () => {
      const [counts] = await runScript(
        withSb3,
        `
import warnings
from razz_gym import RazzVecEnv
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize
one = make_vec_env("Razz-v0", 1, seed=3, env_kwargs={"encoding": 2})
warnings.simplefilter("error")
with RazzVecEnv(1, encoding=2) as env:
    env.seed(3)
    assert (env.reset() == one.reset()).all()
    hands = 0
    for step in range(200):
        assert (np.stack(env.env_method("action_masks")) == np.stack(one.env_method("action_masks"))).all()
        ours, theirs = env.step(np.array([step % 3])), one.step(np.array([step % 3]))
        assert all((a == b).all() for a, b in zip(ours[:3], theirs[:3])) and ours[3][0].keys() == theirs[3][0].keys()
        if ours[2][0]:
            hands += 1
            assert all(ours[3][0]["episode"][key] == theirs[3][0]["episode"][key] for key in "rl")
with RazzVecEnv(8, [["builtin:tight", "builtin:loose"]], encoding=2) as env:
    assert env.has_attr("action_masks") and not env.has_attr("other")
    model = PPO("MlpPolicy", VecNormalize(env), n_steps=16, n_epochs=1, seed=1).learn(256)
    tell([hands, len(model.ep_info_buffer), len(evaluate_policy(model, env, 24, return_episode_rewards=True)[0])])`,
      );
      expect(counts).toEqual([expect.toSatisfy((hands) => hands > 50), expect.toSatisfy((hands) => hands > 50), 24]);
    },
  );

  it("raises an error that names the opponent that throws, hangs or dies, and never blames the caller's own time", async () => {
    const late = (act) =>
      `let calls = 0; export default () => ({ act: () => { if (++calls === 40) { ${act} } return "call"; } });`;
    const cwd = folder({
      "slow.js": `export default () => ({ act: () => new Promise((resolve) => setTimeout(resolve, 1, "call")) });`,
      "throws.js": late(`throw new Error("oops")`),
      "spins.js": late("for (;;);"),
      "waits.js": late("return new Promise(() => {})"),
      "crashes.js": late(`process.kill(process.pid, "SIGKILL")`),
      "dies.py": "import os\nfrom razz_arena import serve\nserve(lambda setup: None, act_batch=lambda *_: os._exit(5))",
      "caller.py": CALLER,
    });
    const failures = await runScript(
      python,
      `
def play(opponent, tables=8, pause=0, timeout=1):
    env = RazzVectorEnv(tables, [opponent, "./slow.js"], timeout=timeout)
    env.reset(seed=1)
    time.sleep(pause)
    for _ in range(10): env.step(np.ones(tables, int))
tell(failure(lambda: play("builtin:call", pause=2)))
tell(failure(lambda: play({"command": [sys.executable, "caller.py"]}, tables=1200, timeout=30)))
for opponent in "./throws.js", "./spins.js", "./waits.js", "./crashes.js", {"command": [sys.executable, "dies.py"]}, "./none.js":
    tell(failure(lambda: play(opponent)))
tell(failure(lambda: RazzEnv(rules={"smallbett": 1})))`,
      cwd,
    );
    expect(failures).toEqual([
      null,
      null,
      expect.stringMatching(/^OpponentFault: bot "throws" faulted at .*oops\n {2}at throws.js:1/),
      expect.stringMatching(/^OpponentFault: bot "spins" faulted at .*did not answer within 1s/),
      expect.stringMatching(/^OpponentFault: bot "waits" faulted at .*did not answer within 1s/),
      expect.stringMatching(/^EngineError: the engine's process was lost/),
      expect.stringMatching(/^OpponentFault: bot "dies" faulted at .*exited with code 5/),
      expect.stringMatching(/^ValueError: RazzVectorEnv: no bot at \.\/none\.js/),
      expect.stringMatching(/^ValueError: RazzEnv: unknown key "smallbett".*"smallBet"/),
    ]);
  });

  it.each(["close", "Ctrl-C", "a killed interpreter", "a killed engine"])(
    "leaves nothing behind after %s",
    async (end) => {
      const stalls =
        "import time\nfrom razz_arena import serve\nserve(lambda setup: None, act_batch=lambda *_: time.sleep(99))";
      const scratch = folder();
      const { child, reported, done } = startScript(
        python,
        `
signal.signal(signal.SIGINT, signal.default_int_handler)
env = RazzVectorEnv(8, [{"command": [sys.executable, "stalls.py"]}], timeout=99)
tell("ready")
${end === "close" ? "input(); env.close(); env.close(); tell('closed'); input()" : "tell(failure(env.reset))"}`,
        folder({ "stalls.py": stalls }),
        { TMPDIR: scratch },
      );
      await until(() => reported().length === 1);
      const started = descendants(child.pid);
      expect(started.map(({ args }) => args).join()).toMatch(/razz\.js gym.*supervisor.*stalls\.py/);
      if (end === "close") {
        child.stdin.write("\n");
        await until(() => reported().length === 2);
        expect(living(started)).toEqual([]);
        child.stdin.write("\n");
      } else if (end === "Ctrl-C") process.kill(-child.pid!, "SIGINT");
      else process.kill(end === "a killed engine" ? started[0].pid : child.pid, "SIGKILL");
      await done;
      await until(() => living(started).length === 0);
      expect(readdirSync(scratch)).toEqual([]);
      if (end === "a killed engine")
        expect(reported()[1]).toMatch(/^EngineError: the engine, .* was killed by signal 9/);
    },
  );

  it("a game's engine ends with an interpreter that is killed during a rollout", async () => {
    const { child, reported, done } = startScript(
      python,
      `
game = RazzGame()
states = game.deal(100_000, 1)
game.play_out(states[0], "builtin:solver")
tell("ready")
game.play_out(states, "builtin:solver")`,
    );
    await until(() => reported().length === 1);
    const started = descendants(child.pid);
    expect(started.map(({ args }) => args).join()).toMatch(/razz\.js gym/);
    await setTimeout(1000);
    child.kill("SIGKILL");
    await done;
    await until(() => living(started).length === 0);
  });

  it("installs with pip, and then says how to get the engine", async () => {
    const [clone, site] = [folder(), folder()];
    for (const name of ["pyproject.toml", "LICENSE", "clients"])
      cpSync(join(ROOT, name), join(clone, name), { recursive: true });
    const flags = ["--quiet", "--no-index", "--no-build-isolation", "--no-deps", "--target", site];
    execFileSync(python, ["-m", "pip", "install", ...flags, clone], { stdio: "pipe" });
    const { version } = JSON.parse(read(ROOT, "package.json"));
    expect(readdirSync(site)).toEqual(
      expect.arrayContaining(["razz_arena.py", "razz_gym", `razz_arena-${version}.dist-info`]),
    );
    const reported = await runScript(python, "tell(failure(RazzEnv))", folder(), { PYTHONPATH: site, PATH: "" });
    expect(reported[0]).toMatch(/^EngineError: the engine, razz, is neither on the PATH.*npm install/);
  });

  it.skipIf(!withSb3)(
    "the page trains one bot that beats tight and loose, and its other examples run (needs stable-baselines3)",
    { timeout: 600_000 },
    () => {
      const env = readersEnvironment();
      env.PATH = `${dirname(withSb3)}:${env.PATH}`;
      const text = partsOf("training.md").walkThrough;
      const script = blocksOf(text, "sh")[0]
        .replace(/^.*(pip install|venv).*\n/gm, "")
        .replace("experiment.yaml", "experiment.yaml --hands 10k --out ranked");
      const cwd = folder();
      const project = join(cwd, "my-net");
      shell(`razz() { node "${RAZZ}" "$@"; }\n${script}npm test`, cwd, env);
      const tables = JSON.parse(read(project, "ranked/summary.json")).tables.slice(0, 2);
      expect(tables.map(({ bots: [mine, other] }) => [mine.name, other.name, mine.ci95[0] > 0])).toEqual([
        ["mine", "tight", true],
        ["mine", "loose", true],
      ]);
      for (const body of blocksOf(text, "python")) {
        write(project, {
          "example.py": body.replace("200_000", "4000"),
          "x.yaml": { seed: 1, hands: 200, bots: [{ command: ["python3", "example.py"] }, "builtin:tight"] },
        });
        shell(body.includes("serve(") ? "npx razz run x.yaml --workers 1" : "python3 example.py", project, env);
      }
    },
  );

  it("the search page's bot is short, beats its rollout policy, and plays the same again", async () => {
    const text = partsOf("search.md").rest;
    const [bot] = blocksOf(text, "python");
    expect(bot.split("\n").length).toBeLessThan(40);
    const cwd = folder({ "searcher.py": bot, "x.yaml": blocksOf(text, "yaml")[0].replace("python3", python) });
    const { bots, reproducible } = JSON.parse((await razz(cwd, "run", "x.yaml", "--json")).stdout);
    expect(bots.find(({ name }) => name === "searcher").ci95[0]).toBeGreaterThan(0);
    expect(reproducible).toBe(true);
  });

  describe("a bot on encodings", () => {
    const play = async (body) => {
      const bot = `import numpy as np\nfrom razz_arena import serve\ndef act(players, rows):\n    ${body}\nserve(lambda setup: None, act_batch=act, encoding=1)`;
      const bots = [{ name: "net", command: [python, "bot.py"] }, "builtin:loose", "builtin:call"];
      return razz(
        folder({ "bot.py": bot, "x.yaml": { seed: 1, hands: 600, dealsPerMatch: 5, bots } }),
        "run",
        "x.yaml",
        "--json",
        "--workers",
        "1",
      );
    };

    it("plays as a module does on encodeView, and hears of a batch that fails though its views work alone", async () => {
      const twin = `import { encodeView } from "razz-arena";
        export default () => ({ act(view) {
          const sums = [0, 0, 0];
          encodeView(view).forEach((number, at) => (sums[at % 3] += Math.floor(number * 4) * at));
          return { fold: sums[0], call: sums[1], raise: sums[2] };
        } });`;
      const config = { seed: 1, hands: 600, dealsPerMatch: 5, bots: ["./net.js", "builtin:loose", "builtin:call"] };
      const expected = await razz(folder({ "net.js": twin, "x.yaml": config }), "run", "x.yaml", "--json");
      const { stdout, stderr } = await play(`rows *= 4; assert len(rows) != 2, "not two"
    return np.stack([(np.floor(rows) * np.arange(625))[:, at::3].sum(axis=1) for at in range(3)], axis=1)`);
      expect(JSON.parse(stdout).digest).toBe(JSON.parse(expected.stdout).digest);
      expect(stderr).toMatch(/A batch failed, though each of its views works alone.*not two\n {2}at bot.py:4/);
    });

    it.each([
      [2, "serve(P, act_batch=lambda players, rows: [weigh(row) for row in rows], encoding=2)"],
      [2, "serve(P, act_batch=lambda players, views: [P.act(None, view) for view in views], encoding=2, views=True)"],
      [1, "serve(P, encoding=1, views=True)"],
    ])("gets encoding %i of each view in a freezeout, from %s", async (encoding, line) => {
      const twin = `import { encodeView } from "razz-arena";
        export default () => ({ act(view) {
          const sums = [0, 0, 0];
          encodeView(view, { encoding: ${encoding} }).forEach((number, at) => (sums[at % 3] += Math.floor(number) * at));
          return { fold: sums[0], call: sums[1], raise: sums[2] };
        } });`;
      const bot = `import numpy as np
from razz_arena import serve
def weigh(row):
    return {name: float((np.floor(row) * np.arange(len(row)))[at::3].sum()) for at, name in enumerate(["fold", "call", "raise"])}
class P:
    def __init__(self, setup): pass
    def act(self, view):
        assert view.observation[view.street - 3] == view.observation[5 + view.seat] == 1
        return weigh(view.observation)
${line}`;
      const digestOf = async (entry) => {
        const bots = [{ name: "net", ...entry }, "builtin:loose", "builtin:raise"];
        const config = { seed: 1, format: "freezeout", tournaments: 12, bots };
        const cwd = folder({ "net.js": twin, "bot.py": bot, "x.yaml": config });
        const { stdout, stderr } = await razz(cwd, "run", "x.yaml", "--json", "--workers", "1");
        expect(stderr).not.toMatch(/Error/);
        return JSON.parse(stdout).digest;
      };
      expect(await digestOf({ command: [python, "bot.py"] })).toBe(await digestOf({ path: "./net.js" }));
    });

    it.each([
      ["np.full(len(rows), 3)", /the action 3\. The actions are 0, 1 and 2/],
      ["rows[:, :4]", /float32 of shape \(1, 4\)/],
      ["rows[:, :3] * np.nan", /NaN or infinite/],
    ])("is at fault if it returns %s", async (output, message) => {
      expect(await play(`return ${output}`)).toMatchObject({ code: 3, stderr: expect.stringMatching(message) });
    });
  });
});
