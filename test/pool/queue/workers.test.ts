import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { compare, run, sweep } from "../../../dist/index.js";
import { program } from "../../needs.js";
import { folder, read } from "../../razz.js";
import { eventually, HAS_REDIS, listener, PASSWORD, says, SECRET, usePool } from "./pool.js";

/** The path of a config in which this bot meets one that plays at random. */
function experiment(bot, config = {}, files = {}) {
  const whole = { seed: 3, hands: 400, dealsPerMatch: 5, bots: ["./bot.js", "builtin:random"], ...config };
  return join(folder({ "e.yaml": whole, "bot.js": bot, ...files }), "e.yaml");
}

function rarely(deed) {
  return `export default ({ random }) => ({ act() { if (random() < 0.002) ${deed}; return "call"; } });`;
}

const quiet = { onWarning() {} };
const locally = { ...quiet, workers: 1 };

describe.skipIf(!HAS_REDIS)("a worker (needs redis-server)", () => {
  const pool = usePool();
  const queued = (options = {}) => ({ ...quiet, queue: pool.redis.url, ...options });

  test("serves two runs at once on its one core, hides its secrets from their bots, and leaves no keys", async () => {
    const log = join(folder(), "log");
    const bot = (name) => `
      import { appendFileSync } from "node:fs";
      appendFileSync(${JSON.stringify(`${log}.env`)}, JSON.stringify(process.env));
      export default () => {
        if (process.env.ON_WORKER) {
          appendFileSync(${JSON.stringify(log)}, "(${name}");
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
          appendFileSync(${JSON.stringify(log)}, ")");
        }
        return { act: () => "call" };
      };`;
    pool.worker({ ON_WORKER: "1", RAZZ_QUEUE_PASSWORD: PASSWORD, REDIS_URL: pool.redis.url, COPY: SECRET });
    const stop = new AbortController();
    const endless = run(experiment(bot("a"), { hands: "1B" }), queued({ signal: stop.signal }));
    await eventually(() => existsSync(log));
    expect((await run(experiment(bot("b"), { hands: 10 }), queued())).complete).toBe(true);
    const calls = read(log);
    stop.abort();
    expect((await endless).complete).toBe(false);

    expect(await pool.keys()).toEqual([]);
    expect(calls).toMatch(/b\)\(a\).*\(b/);
    expect(calls).not.toMatch(/\([ab]\(/);
    expect(read(`${log}.env`)).toContain("ON_WORKER");
    expect(read(`${log}.env`)).not.toMatch(new RegExp(`${SECRET}|word#1|word%231`));
  });

  test("reports faults, deaths and comparisons as threads do, one run after another", async () => {
    pool.worker();
    const throws = experiment(rarely(`throw new Error("oops")`));
    const [here, there] = await Promise.all([locally, queued()].map((options) => run(throws, options).catch((e) => e)));
    expect(here.message).toContain("oops");
    expect(there).toMatchObject({ code: "RAZZ_BOT_FAULT", message: here.message, fault: here.fault });

    const dies = experiment(rarely("process.exit(1)"), { onFault: "fold", hands: 30 });
    const summary = await run(dies, locally);
    expect(summary.bots.find(({ name }) => name === "bot").faults).toBeGreaterThan(0);
    expect(await run(dies, queued())).toEqual(summary);

    const config = experiment(`export default () => ({ act: () => "fold" });`, { dealsPerMatch: 50 });
    const flags = ["--bot", "bot", "--baseline", "builtin:call", "--max-hands", "4000", "--json"];
    const { stdout, stderr } = await pool.start(folder(), ["compare", config, ...flags]).done;
    const { verdict, hands, difference } = await compare(config, {
      ...locally,
      bot: "bot",
      baseline: "builtin:call",
      maxHands: 4000,
    });
    expect(difference).toBeLessThan(0);
    expect(JSON.parse(stdout), stderr).toMatchObject({ verdict, hands, difference });
    expect(await pool.keys()).toEqual([]);
  });

  test("plays a sweep to the result that threads give, and is not turned away for a bot that never repeats itself", async () => {
    pool.worker();
    const config = experiment(
      `export default ({ params }) => ({ act: (view) => (view.lowCards(params.upTo ?? 1) >= 3 ? "raise" : "fold") });`,
    );
    const [{ stdout, stderr }, local] = await Promise.all([
      pool.start(folder(), ["sweep", config, "--bot", "bot", "--param", "upTo=5,9", "--json"]).done,
      sweep(config, { ...locally, bot: "bot", params: { upTo: [5, 9] } }),
    ]);
    expect(JSON.parse(stdout), stderr).toEqual(local);

    const erratic = experiment(`import { randomInt } from "node:crypto";
      export default () => ({ act: () => ["call", "raise"][randomInt(2)] });`);
    expect(await run(erratic, queued())).toMatchObject({ complete: true, reproducible: false });
    expect(await pool.keys()).toEqual([]);
  });

  test("is turned away if it lacks a package or plays differently, and no bot is disqualified for that", async () => {
    const config = experiment(
      `import { move } from "moves"; export default () => ({ act: () => process.env.MOVE ?? move });`,
      { onFault: "fold" },
      {
        "node_modules/moves/package.json": { main: "index.js" },
        "node_modules/moves/index.js": `exports.move = "call"; exports.plugin = (name) => require(name);`,
      },
    );
    const packages = join(config, "../node_modules");
    const coordinator = listener();
    const summary = run(config, queued({ onWarning: coordinator.hear }));
    await pool.postedRun();

    renameSync(packages, `${packages}-gone`);
    const lacking = pool.worker();
    for (const side of [lacking, coordinator]) await says(side, `the npm package "moves", which is not installed here`);
    renameSync(`${packages}-gone`, packages);

    const differing = pool.worker({ MOVE: "raise" });
    for (const side of [differing, coordinator]) await says(side, `test match of "bot", "random" differs`);

    pool.worker();
    expect(await summary).toEqual(await run(config, locally));
  });

  test.skipIf(!program("python3"))(
    "runs a command from the files sent, if it has its packages (needs python3)",
    async () => {
      const script = [
        "import moves, razz_arena",
        "move = moves.ALL[int(open('move.txt').read())]",
        "class Bot:",
        "    def __init__(self, setup): pass",
        "    def act(self, view): return move",
        "razz_arena.serve(Bot)",
      ].join("\n");
      const bots = [{ name: "py", command: ["python3", "bot.py"], files: ["move.txt"] }, "builtin:random"];
      const config = experiment("", { bots, hands: 40 }, { "bot.py": script, "move.txt": "1" });
      vi.stubEnv("PYTHONPATH", join(folder({ "site-packages/moves.py": `ALL = ["fold", "raise"]` }), "site-packages"));
      const local = await run(config, locally);
      const coordinator = listener();
      const summary = run(config, queued({ onWarning: coordinator.hear }));
      await pool.postedRun();
      rmSync(join(config, ".."), { recursive: true });

      for (const side of [pool.worker({ PYTHONPATH: "" }), coordinator]) await says(side, "No module named 'moves'");
      pool.worker();
      expect(await summary).toEqual(local);
    },
  );

  test("is not waited for when a bot does not load", async () => {
    await expect(run(experiment("export const nothing = 0;"), queued())).rejects.toThrow("it has no default export");
    expect(await pool.keys()).toEqual([]);
  });
});
