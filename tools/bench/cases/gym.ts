// razz_gym against the JavaScript environment, and a numpy bot on encodings against the same bot on JSON.
import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { bestOf, type Figure, node, play, ROOT, roughly, sized } from "../measure.ts";

const TABLES = 1024;
const STEPS = sized(1000, 10);

/** Both sides call at every turn against tight, and count only the steps that are the learner's decisions. */
const inJavaScript = `
  import { encodeView, ENCODING, Environment, makePlayer } from "./dist/index.js";
  const [environment, tight, row] = [new Environment(), await makePlayer("builtin:tight"), new Float32Array(ENCODING.length)];
  const began = performance.now();
  let decisions = 0;
  for (let deal = 0; decisions < ${TABLES * STEPS}; deal++) {
    environment.reset(1, deal);
    while (!environment.done) {
      const view = environment.view();
      if (view.player(view.seat) === 1) environment.step(tight.act(view));
      else encodeView(view, row), environment.step(1), decisions++;
    }
  }
  console.log(decisions / ((performance.now() - began) / 1000));`;

const inPython = (steps: number): string => `
import time, numpy as np, razz_gym
with razz_gym.RazzVectorEnv(${TABLES}, encoding=2) as env:
    seen, _ = env.reset(seed=1)
    calls, decisions, began = np.ones(${TABLES}, int), 0, time.perf_counter()
    for _ in range(${steps}):
        decisions += np.count_nonzero(seen[:, 77])  # The observation is all 0 between hands.
        seen, *_ = env.step(calls)
    print(decisions / (time.perf_counter() - began))`;

/** A network of one layer. On JSON it needs the encoding worked out in Python, here for two seats and deep stacks. */
const BOT = `
import sys, types, numpy as np, razz_arena
from razz_arena import serve
WEIGHTS = np.random.default_rng(1).normal(size=(625, 3))
WEIGHTS[73, 1] += 8

def encode(view, row):
    me, big = view["seat"], view["rules"]["bigBet"]
    row[view["street"] - 3] = row[5 + me] = 1
    for index, card in enumerate(view["cards"]):
        row[39 + card // 4] = 1
        if index < 2: row[13 + card // 4] += 1
        if index == 6: row[26 + card // 4] = 1
    row[52:65] = [count / 4 for count in view["seen"][1:]]
    row[65:72] = view["pot"] / big, view["toCall"] / big, view["betSize"] / big, view["bets"], view["toAct"], view["canRaise"], view["isBringIn"]
    for seat in 0, 1:
        at = 73 + 69 * (seat != me)
        row[at : at + 7] = 1, 1, 0, seat == view["bringInSeat"], seat == view["lastRaiser"], view["invested"][seat] / big, 1
        for index, card in enumerate(view["upCards"][seat]): row[at + 7 + 13 * index + card // 4] = 1
    for each in view["history"]:
        at = 73 + 69 * (each["seat"] != me) + each["street"] - 3
        row[at + 59] += each["chips"] / big
        if each["action"] in ("bet", "raise"): row[at + 64] += 1

def on_rows(players, rows):
    return (rows @ WEIGHTS).argmax(axis=1)

def on_json(players, views):
    rows = np.zeros((len(views), 625), np.float32)
    for view, row in zip(views, rows): encode(view.data, row)
    return [("fold", "call", "raise")[action] for action in on_rows(players, rows).tolist()]

if sys.argv[1] == "json":  # The client asks for packed views, so JSON comes only if its greeting is changed.
    requests, replies = razz_arena._pipes
    write = lambda line: replies.write(line.replace(b',"packing":1', b""))
    razz_arena._pipes = requests, types.SimpleNamespace(write=write, flush=replies.flush)
if sys.argv[1] == "encoded": serve(lambda setup: None, act_batch=on_rows, encoding=1)
else: serve(lambda setup: None, act_batch=on_json)`;

function findPython(): string {
  const paths = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "python3"));
  const python = paths.find((path) => spawnSync(path, ["-c", "import gymnasium"]).status === 0);
  if (python === undefined) throw new Error("this benchmark needs a python3 on the PATH that has numpy and gymnasium");
  return python;
}

export default async function (figure: Figure): Promise<void> {
  const python = findPython();
  const env = { PYTHONPATH: join(ROOT, "clients/python"), OMP_NUM_THREADS: "1" };
  const step = (steps: number, watchMemory = false) => {
    const args = JSON.stringify([python, ["-B", "-c", inPython(steps)], { stdio: "inherit" }]);
    return node(["--eval", `child_process.execFileSync(...${args})`], { env, watchMemory });
  };
  const [gym, plain] = await bestOf(2, [
    async () => Number((await step(STEPS)).stdout),
    async () => Number((await node(["--input-type=module", "--eval", inJavaScript])).stdout),
  ]);
  figure("1,024 environments in Python, on encoding 2, against the JavaScript one with encodeView", gym / plain, {
    atLeast: 0.9,
    from: `${roughly(gym)} and ${roughly(plain)} decisions/s`,
  });
  const [short, long] = [await step(STEPS / 2, true), await step(2 * STEPS, true)];
  figure("their memory over four times the steps", long.megabytes / short.megabytes, {
    atMost: 1.15,
    from: `${Math.round(long.megabytes)} and ${Math.round(short.megabytes)} MB`,
  });

  const digests = new Set<string>();
  // Both play the same hands, so hands a second stand for decisions. The manifest's calls count the repeat check too.
  const rateOn = (views: string) => async (): Promise<number> => {
    const bots = [{ name: "net", command: [python, "bot.py", views] }, "builtin:tight"];
    const { rate, summary } = await play(
      { hands: 200_000, dealsPerMatch: 10, bots },
      { files: { "bot.py": BOT }, env },
    );
    digests.add(summary.digest);
    return rate;
  };
  const [encoded, json, packed] = await bestOf(1, [rateOn("encoded"), rateOn("json"), rateOn("packed")]);
  if (digests.size > 1) throw new Error("the bot plays differently on encodings and on JSON");
  figure("a batched numpy bot on encodings against the same on JSON", encoded / json, {
    atLeast: 5,
    from: `${roughly(encoded)} and ${roughly(json)} hands/s`,
  });
  figure("and against the same on packed views, which the client asks for", encoded / packed);
}
