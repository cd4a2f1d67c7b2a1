import { spawn } from "node:child_process";
import { describe, expect, it } from "vitest";
import { run } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, RAZZ, razz, read, start, until } from "../razz.js";

function play(cwd, words, ...args) {
  const { child, done } = start(cwd, ["play", ...args]);
  child.stdin.on("error", () => {}).end(words);
  return done;
}

const CALLS = "call\n".repeat(2000);
const config = (bot, more = {}) => ({ seed: "known to all", bots: [bot], ...more });

describe("razz play", () => {
  it("gives a person who always calls the score of builtin:call, against bots that mix and learn", async () => {
    const bots = ["builtin:random", "builtin:adaptive"];
    const cwd = folder();
    const { stdout } = await play(cwd, CALLS, ...bots, "--hands", "130", "--seed", "7", "--json", "--out", "game");
    const summary = await run(
      { seed: 7, hands: 130, duplicate: false, bots: ["builtin:call", ...bots] },
      { workers: 1 },
    );
    const { chips, bb100 } = summary.bots.find(({ name }) => name === "call")!;
    expect(JSON.parse(stdout)).toMatchObject({ hands: 130, chips, bb100, ci95: null });
    expect(JSON.parse(read(cwd, "game/summary.json"))).toMatchObject({ digest: summary.digest, reproducible: false });
  });

  it("keeps the finished hands when the input ends, for replay, report and reproduce, and never overwrites them", async () => {
    const cwd = folder({ "e.yaml": config("builtin:raise") });
    const { code, stdout } = await play(cwd, "raise\n\nfold\nF\ncall\n", "e.yaml", "--out", "game", "--json");
    const { hands, chips, seed } = JSON.parse(stdout);
    expect([code, hands > 0, seed]).toEqual([0, true, expect.stringMatching(/^[0-9a-f]{32}$/)]);
    expect(JSON.parse(read(cwd, "game/summary.json")).bots.find(({ name }) => name === "hero").chips).toBe(chips);
    const [replayed, ...others] = await Promise.all([
      razz(cwd, "replay", "game", "--hand", "1"),
      razz(cwd, "report", "game"),
      razz(cwd, "reproduce", "game"),
      play(cwd, CALLS, "e.yaml", "--out", "game"),
    ]);
    expect(replayed.stdout).toMatch(/hero +(completes|raises)/);
    expect(others.map((each) => each.code)).toEqual([0, 0, 2]);
  });

  it("shows what a bot prints only when asked, and only after the hand", async () => {
    const cwd = folder({
      "loud.js": 'export default () => ({ act: () => (console.log("psst"), { call: 3, raise: 1 }) });',
    });
    const args = ["loud.js", "--hands", "1", "--seed", "1"];
    const [quiet, shown] = await Promise.all([play(cwd, CALLS, ...args), play(cwd, CALLS, ...args, "--show")]);
    expect([quiet.code, quiet.stdout + quiet.stderr]).toEqual([0, expect.not.stringMatching(/psst|mixes/)]);
    const [during, after] = shown.stdout.split("What the bots held");
    expect(during).not.toMatch(/psst|mixes/);
    expect(after).toMatch(/4th > loud: psst\n +4th ~ loud mixes call 75%, raise 25%/);
  });

  it("plays on after a bot's crash under onFault: fold, and otherwise ends with the hands so far", async () => {
    const bot =
      'export default () => ({ act: (view) => (view.street === 5 && view.cards[0] < 16 ? process.exit(1) : "call") });';
    const cwd = folder({ "bot.js": bot, "fold.yaml": config("bot.js", { onFault: "fold" }) });
    const args = ["--seed", "1", "--hands", "6", "--json"];
    const summary = await run(
      { seed: 1, hands: 6, duplicate: false, onFault: "fold", bots: ["builtin:call", `${cwd}/bot.js`] },
      { workers: 1, onWarning() {} },
    );
    const row = (name) => summary.bots.find((each) => each.name === name)!;
    expect(row("bot").faults).toBeGreaterThan(0);
    const [folded, stopped] = await Promise.all([
      play(cwd, CALLS, "fold.yaml", ...args),
      play(cwd, CALLS, "bot.js", ...args),
    ]);
    expect(JSON.parse(folded.stdout)).toMatchObject({ hands: 6, chips: row("call").chips, faults: row("bot").faults });
    expect([stopped.code, stopped.stderr]).toEqual([3, expect.stringContaining("process.exit(1)")]);
  });

  it("stops at a word that is no choice", async () => {
    const { code, stderr } = await play(folder(), "cal\n", "builtin:raise");
    expect([code, stderr]).toEqual([2, expect.stringContaining('"cal" is no choice')]);
  });
});

const script = process.platform === "linux" && program("script");

it.skipIf(!script)(
  "in a terminal, waits for one key, shows no hidden card before the showdown, and mends the terminal (needs script)",
  async () => {
    const cwd = folder({ "e.yaml": { timeout: "500ms", bots: ["builtin:call", "builtin:call"] } });
    const game = `"${process.execPath}" "${RAZZ}" play e.yaml --seed 3 --out game`;
    const child = spawn(
      script as string,
      ["-qec", `stty cols 80; stty -g; ${game}; echo "exit $?"; stty -g`, "/dev/null"],
      { cwd },
    );
    let screen = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (screen += text.replaceAll("\r", "")));
    const closed = new Promise((resolve) => child.on("close", resolve));
    for (let turns = 1; !screen.includes("Hand 2"); turns++) {
      await until(() => screen.split("quit >").length > turns);
      // Longer than a bot may take, and then a key that means nothing.
      if (turns === 1) await new Promise((resolve) => setTimeout(resolve, 1000));
      child.stdin.write(screen.includes("Hand 2") ? "" : "\u001b[Cc");
    }
    child.stdin.write("\u0003");
    await closed;

    const lines = screen.trim().split("\n");
    expect([lines.at(-2), lines.at(-1)]).toEqual(["exit 130", lines[0]]);
    expect(lines.slice(1, -1).filter((line) => line.length > 80)).toEqual([]);
    const { story } = JSON.parse((await razz(cwd, "replay", "game", "--hand", "1", "--json")).stdout);
    const [before, after] = screen.split("Showdown");
    const downOf = (seats) => seats.flatMap(({ cards }) => [cards[0], cards[1], cards[6]]);
    const isIn = (text) => (card) => new RegExp(`\\b${card}\\b`).test(text);
    const [mine, theirs] = [true, false].map((isMe) =>
      downOf(story.seats.filter(({ name }) => (name === "hero") === isMe)),
    );
    expect([mine.filter(isIn(before)), theirs.filter(isIn(before)), theirs.filter(isIn(after))]).toEqual([
      mine,
      [],
      theirs,
    ]);
  },
);
