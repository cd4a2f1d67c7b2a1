import { chmodSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { doctor, makePlayer, spot } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, razz, start } from "../razz.js";

const QUICK = ["--seed", "1", "--workers", "1", "--hands", "40"];

/** A bot that calls, after running this statement. */
const bot = (statement, top = "") =>
  `${top}\nexport default () => ({\n act(view) {\n${statement};\n return "call" } });`;
const named = (checks, status) => checks.filter((check) => check.status === status).map(({ name }) => name);

describe("razz doctor", () => {
  it("passes a sound bot, having met every kind of decision", async () => {
    const { code, stdout } = await razz(folder(), "doctor", "builtin:tight", "--seed", "1", "--hands", "200", "--json");
    const { status, bots } = JSON.parse(stdout);
    expect([code, status, bots.length]).toEqual([0, "healthy", 1]);
    const trials = bots[0].checks.filter(({ name }) => name !== "repeats" && name !== "time");
    expect(trials.map(({ name }) => name)).toEqual([
      ...[2, 3, 4, 5, 6, 7, 8].map((seats) => `${seats} seats`),
      "short stacks",
      "bring-in choice",
      "capped street",
      "community card",
    ]);
    expect(trials.filter((check) => check.status !== "ok" || check.decisions < 10)).toEqual([]);
    expect(bots[0].time.slowestMs).toBeGreaterThan(bots[0].time.meanMs);
  });

  it("finds the bug that only one kind of decision shows, and gives the spot that brings it back", async () => {
    const bugs = {
      "7 seats": "view.seats === 7",
      "short stacks": "view.opponents.some((seat) => view.stackOf(seat) === 0)",
      "bring-in choice": "view.isBringIn",
      "capped street": "view.bets === 4",
      "community card": "view.street === 7 && view.opponents.length === 7",
    };
    const files = Object.entries(bugs).map(([name, when]) => [
      `${name}.js`,
      bot(`if (${when}) throw new Error("bug")`),
    ]);
    const cwd = folder({
      ...Object.fromEntries(files),
      "e.yaml": { format: "gauntlet", bots: ["builtin:call", "./*.js"] },
    });
    const { status, bots } = await doctor(`${cwd}/e.yaml`, { seed: 1, workers: 1, hands: 40 });
    expect([status, bots.map(({ name }) => name)]).toEqual(["faulted", Object.keys(bugs).toSorted()]);
    for (const { name, checks } of bots) {
      const { fault, problem } = checks.find((check) => check.name === name);
      expect([problem, fault.where]).toEqual(["It threw Error: bug", expect.stringContaining(`${name}.js:4`)]);
      const player = await makePlayer(`${cwd}/${name}.js`);
      expect(() => player.act(spot(fault.spot.lines, { rules: fault.spot.rules }))).toThrow("bug");
    }
  });

  it("exits with 3 for a fault, and prints the fix and a spot that can be pasted", async () => {
    const cwd = folder({ "bot.js": bot("if (view.isBringIn) return undefined") });
    const { code, stdout } = await razz(cwd, "doctor", "bot.js", ...QUICK);
    expect(code).toBe(3);
    expect(stdout).toMatch(/bring-in choice:\n {2}It answered undefined[^]*Fix: Have every path/);
    const [, lines] = /spot\(`([^`]+)`, \{ rules: \{ bringIn: 2 \} \}\)/.exec(stdout);
    expect(spot(lines, { rules: { bringIn: 2 } }).isBringIn).toBe(true);
  });

  it("names the decision that a bot hangs in, and does not wait for it again", async () => {
    const cwd = folder({
      "bot.js": bot("while (view.street === 5)"),
      "e.yaml": { timeout: "1s", bots: ["./bot.js"] },
    });
    const { checks } = (await doctor(`${cwd}/e.yaml`, { seed: 1, workers: 1 })).bots[0];
    expect(named(checks, "faulted")).toEqual(["2 seats"]);
    expect(checks[0].fault.kind).toBe("timeout");
    expect(spot(checks[0].fault.spot.lines).street).toBe(5);
    expect(named(checks, "skipped")).toContain("community card");
  });

  it("exits with 1 for play that does not repeat, and for a decision near the timeout", async () => {
    const cwd = folder({
      "sharing.js": bot(`if (++turns % 7 === 0) return "fold"`, "let turns = 0;"),
      "slow.js": bot(
        `if (view.seats === 8 && slow--  > 0) return new Promise((done) => setTimeout(done, 2050, "call"))`,
        "let slow = 1;",
      ),
      "e.yaml": { timeout: "4s", bots: ["./sharing.js", "./slow.js"] },
    });
    const { code, stdout } = await razz(cwd, "doctor", "e.yaml", "--json", ...QUICK);
    expect(code).toBe(1);
    expect(JSON.parse(stdout).bots.map(({ checks }) => named(checks, "failed"))).toEqual([["repeats"], ["time"]]);
  });

  it("says so when the bot never gets to a spot", async () => {
    const cwd = folder({ "bot.js": bot(`return "fold"`) });
    const { status, bots } = await doctor(`${cwd}/bot.js`, { seed: 1, workers: 1, hands: 1 });
    expect(status).toBe("healthy");
    expect(bots[0].checks.find(({ name }) => name === "community card")).toMatchObject({
      status: "warning",
      decisions: 0,
      problem: "It never stayed to seventh street in 1 hand, so this was not tested.",
    });
  });

  it.skipIf(!program("python3"))("finds where a Python script dies, with its last words (needs python3)", async () => {
    const script = [
      "import os, sys",
      "from razz_arena import serve",
      "class Bot:",
      "    def __init__(self, setup): pass",
      "    def act(self, view):",
      "        if view.seats == 3:",
      "            print('too many', file=sys.stderr, flush=True)",
      "            os._exit(1)",
      "        return 'call'",
      "serve(Bot)",
    ];
    const { code, stdout } = await razz(folder({ "bot.py": script.join("\n") }), "doctor", "bot.py", ...QUICK);
    expect(code).toBe(3);
    expect(stdout).toMatch(/2 seats +ok[^]*3 seats +faulted[^]*too many[^]*Fix: Answer in place of exiting[^]*spot\(/);
  });

  it("keeps to a config's seats", async () => {
    const cwd = folder({
      "bot.js": bot(`if (view.seats !== 2) throw new Error("heads-up only")`),
      "e.yaml": { format: "round-robin", seats: 2, bots: ["./bot.js", "builtin:call", "builtin:tight"] },
    });
    const { checks } = (await doctor(`${cwd}/e.yaml`, { seed: 1, workers: 1, hands: 40 })).bots[0];
    expect(named(checks, "ok")).toEqual(expect.arrayContaining(["2 seats", "short stacks", "repeats"]));
    expect(named(checks, "faulted")).toEqual([]);
  });

  it("checks a folder as it is handed in: in the sandbox, from inside too, and told if it is a level too deep", async () => {
    const entry = (at) => ({ [`${at}/entry.yaml`]: "path: bot.js", [`${at}/bot.js`]: bot("Date.now()") });
    const cwd = folder({ ...entry("ann"), ...entry("bob/mybot") });
    const [ann, bob] = await Promise.all([
      razz(`${cwd}/ann`, "doctor", ".", "--seats", "2", ...QUICK),
      razz(cwd, "doctor", "bob", ...QUICK),
    ]);
    expect([ann.code, ann.stdout]).toEqual([3, expect.stringContaining("ann faulted, in the sandbox")]);
    expect([bob.code, bob.stderr]).toEqual([2, expect.stringContaining("There is one at bob/mybot/entry.yaml")]);
  });

  it.skipIf(!program("python3"))(
    "says so where there is no sandbox, and advises in Python's words (needs python3)",
    async () => {
      const script =
        "from razz_arena import serve\nclass Bot:\n def __init__(self, setup): pass\n def act(self, view): 1 / 0\nserve(Bot)";
      const cwd = folder({
        "ann/entry.yaml": "command: [python3, bot.py]",
        "ann/bot.py": script,
        "bin/bwrap": "#!/bin/sh\nexit 1",
      });
      chmodSync(`${cwd}/bin/bwrap`, 0o755);
      const args = ["doctor", "ann/entry.yaml", "--seats", "2", ...QUICK];
      const { stdout, stderr } = await start(cwd, args, { PATH: `${cwd}/bin:${process.env.PATH}` }).done;
      expect(stderr).toContain("cannot be sandboxed here");
      expect(stdout).toMatch(/ann faulted\.[^]*bring_in_seat[^]*spot\("""/);
    },
  );

  it("warns of a bot that plays the same only in its own folder", async () => {
    const script = `read -r line; cat chart.txt >&2 || exit 1; exec "${process.execPath}" bot.cjs`;
    const speak = `console.log('{"protocol":"razz-bot/1"}');
      require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
        const { id, calls } = JSON.parse(line);
        console.log(JSON.stringify({ id, answers: calls.map(() => "call") }));
      });`;
    const config = { seats: 2, bots: [{ command: ["sh", "bot.sh"], files: ["bot.cjs"] }, "builtin:call"] };
    const cwd = folder({ "bot.sh": script, "bot.cjs": speak, "chart.txt": "", "e.yaml": config });
    const { checks } = (await doctor(`${cwd}/e.yaml`, { seed: 1, workers: 1, hands: 4, onPrint() {} })).bots[0];
    const found = checks.find(({ name }) => name === "repeats");
    expect(found).toMatchObject({ status: "warning", fix: expect.stringContaining("chart.txt") });
  });

  it("plays no more hands than the config has with a bot that may cost money", async () => {
    const config = { hands: 50, dealsPerMatch: 2, bots: [{ path: "./bot.js", repeatable: false }, "builtin:call"] };
    const cwd = folder({
      "bot.js": `export default () => ({ act: () => "call", onHandEnd: () => console.log("paid") })`,
      "e.yaml": config,
    });
    let printed = "";
    await doctor(`${cwd}/e.yaml`, { seed: 1, workers: 1, onPrint: (text) => void (printed += text) });
    expect(printed.match(/paid/g).length).toSatisfy((hands) => hands >= 11 && hands <= 50);
  });

  it("tells once of a line that throws, whatever its messages say", async () => {
    const cwd = folder({ "bot.js": bot("throw new Error(`at a table of ${view.seats}`)") });
    const { stdout } = await razz(cwd, "doctor", "bot.js", ...QUICK);
    expect(stdout.match(/It threw .*/g)).toEqual(["It threw Error: at a table of 2"]);
  });

  it("blames no key of a config for a bot that is named without one", async () => {
    await expect(doctor("./missing.ts", { workers: 1 })).rejects.toThrow(/^doctor: no bot at \.\/missing\.ts/);
    await expect(makePlayer("./missing.ts")).rejects.toThrow(/^makePlayer: no bot at \.\/missing\.ts/);
  });

  it("exits with 2 for a bot that does not load", async () => {
    const { code, stderr } = await razz(folder({ "bot.ts": "export const a = 1" }), "doctor", "bot.ts", ...QUICK);
    expect([code, stderr]).toEqual([2, expect.stringContaining("does not load: it has no default export")]);
  });
});
