import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { lowOf, reproduce, run } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, read, ROOT, start, until, write } from "../razz.js";

const python = program("python3");

/** A bot that speaks the protocol by itself, and does `mischief` in place of its first decision. */
const raw = (mischief) => `
import json, os, sys, time
open(os.environ.get("PIDS", "pids"), "a").write(f"{os.getpid()}\\n")
input()
print('{"protocol":"razz-bot/1"}', flush=True)
for line in sys.stdin:
    request = json.loads(line)
    if any(call["type"] == "act" for call in request["calls"]):
        print("last words", file=sys.stderr, flush=True)
        ${mischief}
    print(json.dumps({"id": request["id"], "answers": ["call"] * len(request["calls"])}), flush=True)
`;

/** The processes that noted themselves in a folder and still run. One that nobody has reaped does not. */
function survivors(home) {
  const pids = read(home, "pids").trim().split("\n");
  const running = (pid) => {
    if (process.platform !== "linux")
      return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout.toString());
    try {
      return !/\) [ZX] /.test(read(`/proc/${pid}/stat`));
    } catch {
      return false;
    }
  };
  return pids.filter(running);
}

function play(home, config, options = {}) {
  write(home, { "c.yaml": { seed: 1, hands: 2, ...config } });
  return run(join(home, "c.yaml"), { workers: 1, onPrint() {}, ...options });
}

describe.skipIf(!python)("a command (needs python3)", () => {
  it.for([
    ["dies", "sys.exit(3)", "exit", "exited with code 3"],
    ["stalls", "time.sleep(600)", "timeout", "did not answer within 1s"],
    ["prints junk", 'print("hello", flush=True)', "answer", "not a JSON object"],
    ["prints an endless line", 'while True: sys.stdout.write("x" * 65536)', "answer", "more than 4 MB"],
    ["answers the wrong request", 'request["id"] += 1', "answer", "answered the wrong request"],
    ["eats memory", 'kept = b"x" * (150 << 20); time.sleep(600)', "memory", "used more than 128 MB"],
  ])("that %s faults, is shown with its last words, and is ended", async ([, mischief, kind, message]) => {
    const home = folder({ "bot.py": raw(mischief) });
    const limits = kind === "timeout" ? { timeout: "1s" } : { memoryLimit: "128MB" };
    const error = await play(home, { ...limits, bots: [{ command: [python, "bot.py"] }, "builtin:raise"] }).catch(
      (e) => e,
    );
    expect(error.fault).toMatchObject({ bot: "bot", kind, message: expect.stringContaining(message) });
    expect(error.message).toContain("| last words");
    await until(() => survivors(home).length === 0);
  });

  describe("under onFault: fold", () => {
    let rows;
    let said = "";
    beforeAll(async () => {
      const home = folder({
        "broken.py": "import os\nraise SystemExit(f'no weights in {os.getpid()}')",
        "chatty.py": "print('hello', flush=True)\ninput(); input()",
        "throws.py": `from razz_arena import serve\nclass P:\n    def __init__(self, setup): pass\n    def act(self, view):\n        return "call" if view.street < 7 else 1 / 0\nserve(P)`,
      });
      const commands = ["broken.py", "chatty.py", "throws.py"].map((script) => ({ command: [python, script] }));
      const bots = ["builtin:call", ...commands, { name: "missing", command: ["./no-such-program"] }];
      const summary = await play(
        home,
        { format: "round-robin", seats: 2, onFault: "fold", bots },
        { onWarning: (text) => (said += text) },
      );
      rows = Object.fromEntries(summary.bots.map((row) => [row.name, row]));
    });

    it("is disqualified if it does not start, and its standard error is shown but not stored", () => {
      expect(rows.missing.reason).toContain('could not start "./no-such-program": there is no such program');
      expect(rows.chatty.reason).toContain("not a JSON object");
      expect(rows.broken.reason).toBe("it does not load: it exited with code 1");
      expect(said).toContain("| no weights in");
    });

    it("plays on after an exception, which is one decision's fault", () => {
      expect(rows.throws).toMatchObject({ status: "ok", hands: 2, faults: 2 });
    });
  });

  it("has an exception in a batch pinned on the same hand and line as without batches", async () => {
    const bot = (serve) =>
      `from razz_arena import serve\nclass P:\n    def __init__(self, setup): pass\n    def act(self, view):\n        return "call" if view.rank_mask != 7 else 1 / 0\n${serve}`;
    const home = folder({ "bot.py": bot("serve(P)") });
    const config = { hands: 2000, dealsPerMatch: 2, bots: [{ command: [python, "bot.py"] }, "builtin:call"] };
    const { fault } = await play(home, config).catch((error) => error);
    expect(fault).toMatchObject({
      message: "threw ZeroDivisionError: division by zero",
      where: expect.stringMatching(/^bot.py:5: return/),
    });
    write(home, {
      "bot.py": bot("serve(P, act_batch=lambda players, views: [p.act(v) for p, v in zip(players, views)])"),
    });
    expect((await play(home, config).catch((error) => error)).fault).toEqual(fault);
  });

  it("ends on exactly 0 against copies of itself that draw random numbers, and forgets its old players", async () => {
    const home = folder({
      "bot.py": `from razz_arena import serve
alive = 0
class P:
    def __init__(self, setup):
        global alive
        alive, self.random = alive + 1, setup.random
        assert alive <= 3 * 256
    def __del__(self):
        global alive
        alive -= 1
    def act(self, view): return self.random.choice(["fold", "fold", "call", "raise"])
serve(P)`,
    });
    const summary = await play(home, {
      hands: 1800,
      dealsPerMatch: 2,
      bots: Array(3).fill({ command: [python, "bot.py"] }),
    });
    expect(summary.bots.map(({ chips }) => chips)).toEqual([0, 0, 0]);
    expect(summary.reproducible).toBe(true);
  });

  it("is reproduced from its stored files, its imports too, when they are edited or gone", async () => {
    const top = folder({
      "data.txt": "raise",
      "project/py/bot.py": `from razz_arena import serve\nfrom parts import (\n    player,\n)\nserve(player.P)`,
      "project/py/parts/player.py": `from .words import WORD\nclass P:\n    def __init__(self, setup): self.bet = open("../data.txt").read()\n    def act(self, view): return self.bet if view.street > 4 else WORD`,
      "project/py/parts/words.py": `WORD = "call"`,
    });
    const [home, out] = [join(top, "project"), join(top, "out")];
    const bots = [{ command: [python, "py/bot.py"], files: ["../data.txt"] }, "builtin:call"];
    await play(home, { hands: 20, bots }, { out });
    write(top, { "project/py/parts/words.py": `WORD = "fold"`, "data.txt": "fold" });
    expect(await reproduce(out, { workers: 1 })).toMatchObject({ same: true, differences: [] });
    renameSync(home, join(top, "moved"));
    rmSync(join(top, "data.txt"));
    expect(await reproduce(out, { workers: 1 })).toMatchObject({ same: true, differences: [] });
  });

  it("does not pile up in a run, or outlive a coordinator that is killed", async () => {
    const home = folder({
      "bot.py": raw('if os.path.exists("hang"): open("hung", "w"); time.sleep(600)'),
      "c.yaml": { seed: 1, hands: "1B", bots: [{ command: [python, "bot.py"] }, "builtin:raise"] },
    });
    // Outside the project, since the check's process sees only a copy of that.
    const [scratch, notes] = [folder(), folder({ pids: "" })];
    const pids = join(notes, "pids");
    const { child, done } = start(home, ["run", "c.yaml", "--workers", "1"], { TMPDIR: scratch, PIDS: pids });
    try {
      // The repeat check starts a second process, which must end while play goes on.
      await until(() => read(pids).trim().includes("\n"));
      await until(() => survivors(notes).length === 1);
      write(home, { hang: "" });
      await until(() => existsSync(join(home, "hung")));
    } finally {
      child.kill("SIGKILL");
    }
    await done;
    await until(() => survivors(notes).length === 0);
    await expect
      .poll(() => readdirSync(scratch).filter((name) => name.startsWith("razz-")), { timeout: 30_000 })
      .toEqual([]);
  });

  it("has a client that values cards as the arena does", () => {
    const hands = [
      "K",
      "KQ",
      "AA",
      "AAA",
      "AA22",
      "AAAA",
      "AAKQJ",
      "33222",
      "KKKK2",
      "AA2233K",
      "AAA2222",
      "AA22334",
      "KQJT98A",
    ];
    const script = `import razz_arena; print([razz_arena.low_of(hand) for hand in ${JSON.stringify(hands)}])`;
    const { stdout } = spawnSync(python, ["-B", "-c", script], { cwd: join(ROOT, "clients/python"), encoding: "utf8" });
    expect(JSON.parse(stdout)).toEqual(hands.map((hand) => lowOf(hand)));
  });
});
