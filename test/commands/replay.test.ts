import { once } from "node:events";
import { createRequire, SourceMap } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { exportHands, formatReplay, replay, run } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, razz, read, start, until, write } from "../razz.js";

const LEARNER = `import { readFileSync } from "node:fs";
interface Seen { street: number }
const mood: string = readFileSync(new URL("./node_modules/data/mood.txt", import.meta.url), "utf8");
export default () => {
  let hands: number = 0;
  return {
    act(view: Seen) {
      console.log("after", hands, "on", view.street);
      if (mood === "late" && hands === 70) return "fold";
      return mood === "wild" || hands % 3 === 2 ? "raise" : "call";
    },
    onHandEnd: () => void hands++,
  };
};`;
const root = folder({
  "learner.ts": LEARNER,
  "node_modules/data/mood.txt": "calm",
  "e.yaml": { seed: 1, hands: 400, bots: ["./learner.ts", "builtin:raise"] },
  "hang.js": `import { appendFileSync } from "node:fs";
    export default () => { let hands = 0; return {
      act() { if (hands === 2) { appendFileSync(new URL("./hangs.txt", import.meta.url), "x"); for (;;); } return "call"; },
      onHandEnd: () => void hands++ }; };`,
  "hang.yaml": { seed: 1, hands: 10, timeout: "300ms", bots: ["./hang.js", "builtin:raise"] },
  "throw.ts": `export default () => ({\n  act(view) { if (view.street === 4) throw new Error("oops\\u001b[2J"); return "call"; } });`,
  "cents.phh": `\ufeffvariant = 'FR'\r\nantes = [0.1, 0.1]\r\nbring_in = 0.2\r\nsmall_bet = 0.5\r\nbig_bet = 1\r\nstarting_stacks = [9, 9]\r
actions = ['d dh p1 ????Kc', 'd dh p2 Ac2c3c', 'p1 pb', 'p2 cbr 0.5', 'p1 f']\r\n`,
});
const at = (name) => join(root, name);
const quiet = { workers: 1, onWarning() {}, onPrint() {} };
let exported;

beforeAll(async () => {
  await run(at("e.yaml"), { ...quiet, out: at("run") });
  await exportHands(at("run"), { ...quiet, format: "jsonl", out: at("hands.jsonl") });
  exported = read(at("hands.jsonl"))
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  // Only the stored bot is left.
  write(root, { "learner.ts": "export default 7;" });
});

test("a stored learner is brought up to the hand, and what it prints stands at each of its decisions", async () => {
  const result = await replay(at("run"), { ...quiet, hand: 206 });
  expect(result.differences).toEqual([]);
  expect(result.story.actions).toMatchObject(exported[205].actions);
  expect(result.story.seats.map(({ name, cards, chips }) => [name, cards.join(" "), chips])).toEqual(
    exported[205].seats.map(({ bot, cards, chips }) => [bot, cards, chips]),
  );
  // Hand 206 is the third deal of the second match.
  expect(formatReplay(result)).toMatch(/Fifth street[^S]*> learner: after 2 on 5\n {2}\d learner +(bets|raises)/);
  expect(result.notes.every(({ text }) => text.startsWith("after 2 "))).toBe(true);
});

test.each([
  ["wild", 1, "not those that the run recorded"],
  ["late", 341, "plays the run's recorded matches differently"],
])("a bot that has turned %s is found out at hand %d", async (mood, hand, sign) => {
  write(root, { "node_modules/data/mood.txt": mood });
  const { differences, story } = await replay(at("run"), { ...quiet, hand }).finally(() =>
    write(root, { "node_modules/data/mood.txt": "calm" }),
  );
  expect(differences.join("\n")).toContain(sign);
  expect(story).toBeNull();
});

test("the line that a stopped run prints replays its hang, without calling the bot again", async () => {
  const { stderr } = await razz(root, "run", "hang.yaml", "--out", "hung", "--workers", "1");
  const hangs = read(at("hangs.txt"));
  const result = await razz(root, .../Replay it with: razz (.*)/.exec(stderr)[1].split(" "));
  expect(result).toMatchObject({ code: 3, stderr: "" });
  expect(result.stdout).toMatch(/FAULT: hang did not answer within 0.3s\n\nThe hand stops here/);
  expect(read(at("hangs.txt"))).toBe(hangs);
});

test("a fault that play goes on from is shown at its action, with its line, as text", async () => {
  const text = formatReplay(
    await replay({ seed: 1, onFault: "fold", bots: [at("throw.ts"), "builtin:raise"] }, { ...quiet, hand: 1 }),
  );
  expect(text).toMatch(
    /Fourth street[^]*FAULT: throw threw Error: oops\\u001b\[2J\n.*throw.ts:2:\d+.*\n {2}\d throw +(folds|checks)/,
  );
});

test("a bot sees its own cards, the boards and the showdown, and no other bot's thoughts", async () => {
  const config = { seed: 1, bots: ["builtin:call", "builtin:random", "builtin:tight", "builtin:raise"] };
  const { story, notes } = await replay(config, { ...quiet, hand: 1, as: "call" });
  const folded = story.actions.filter(({ action }) => action === "fold").map(({ seat }) => seat);
  expect(folded).not.toEqual([]);
  story.seats.forEach(({ cards }, seat) =>
    expect(cards.map((card) => card === null)).toEqual(
      cards.map((_, index) => folded.includes(seat) && [0, 1, 6].includes(index)),
    ),
  );
  expect(notes).toEqual([]);
});

test("another bot's fault is told without its message, whether it happens now or only did in the run", async () => {
  write(root, {
    "blurt.js": `import { existsSync } from "node:fs";
      console.log("secret");
      export default () => ({ act() { if (existsSync(new URL("./mended", import.meta.url))) return "call"; throw new Error("secret"); } });`,
  });
  const config = { seed: 1, hands: 2, bots: [at("blurt.js"), "builtin:raise"] };
  await expect(run(config, { ...quiet, out: at("blurted") })).rejects.toThrow("secret");
  const toldTo = async (as) => {
    let printed = "";
    const result = await replay(at("blurted"), { ...quiet, hand: 1, as, onPrint: (text) => (printed += text) });
    return JSON.stringify(result) + printed;
  };
  expect(await toldTo("raise")).toMatch(/^(?!.*secret).*"fault":\{"bot":"blurt"/s);
  write(root, { mended: "" });
  expect(await toldTo("raise")).toMatch(/^(?!.*secret).*faulted in it then/s);
  expect(await toldTo("blurt")).toContain("does not now: it threw Error: secret");
});

const python = program("python3");
test.skipIf(!python)(
  "what a command prints stands at its own decision, ended line or not (needs python3)",
  async () => {
    write(root, {
      "talk.py": `from razz_arena import serve
class Talker:
    def __init__(self, setup): pass
    def act(self, view):
        if view.street % 2: print(len(view.history), end="\\n" if view.street > 5 else "")
        return "call"
serve(Talker)`,
    });
    const config = { seed: 1, bots: [{ name: "talk", command: [python, at("talk.py")] }, "builtin:call"] };
    const { story, notes } = await replay(config, { ...quiet, hand: 2 });
    const turns = story.actions.flatMap(({ seat, street, action }, index) =>
      story.seats[seat].name === "talk" && street % 2 && action !== "bringIn" ? index : [],
    );
    expect(turns.length).toBeGreaterThan(1);
    expect(notes).toEqual(turns.map((index) => ({ bot: "talk", kind: "print", at: index, text: String(index) })));
  },
);

test("names of wide characters keep the columns straight", async () => {
  const bots = [{ name: "名前", path: "builtin:call" }, "builtin:raise"];
  const text = formatReplay(await replay({ seed: 1, bots }, { ...quiet, hand: 1 }));
  expect(text).toContain(" 名前   [");
  expect(text).toContain(" raise  [");
});

test.each([
  [
    "last-of-a-billion",
    { hands: "1B", rules: { preset: "casino" }, bots: ["builtin:random", "builtin:loose"] },
    { hand: "1B" },
  ],
  [
    "side-pots",
    { rules: { stack: [12, 40, 90] }, bots: ["builtin:raise", "builtin:raise", "builtin:call"] },
    { hand: 2 },
  ],
  ["community-card", { bots: Array(8).fill("builtin:call") }, { hand: 1 }],
  [
    "freezeout",
    { format: "freezeout", bots: ["builtin:raise", "builtin:call", "builtin:tight"] },
    { tournament: 2, rotation: 3, hand: 2, as: "call" },
  ],
])("the golden hand %s is played and drawn as ever", async (name, config, options) => {
  const text = formatReplay(await replay({ name, seed: "golden", ...config }, { ...quiet, ...options }));
  await expect(`${text}\n`).toMatchFileSnapshot(`../fixtures/golden-hands/${name}.txt`);
});

test("a PHH hand is drawn in its own money, with unseen cards left unseen", async () => {
  const text = formatReplay(await replay(at("cents.phh")));
  expect(text).toContain("0 p1  [?? ??] Kc");
  expect(text).toMatch(/p2 +completes to 0.5 +pot 0.9\n/);
  expect(text).toMatch(/p2 wins 0.9: everyone else folded.\n.*p1 +-0.3\n.*p2 +\+0.3$/);
});

test.each([
  ["run", { hand: 401 }, "the hands go from 1 to 400"],
  ["run", { hand: 0 }, "at least 1"],
  ["run", { hand: 1, as: "nobody" }, "There are learner and raise"],
  ["run", { hand: 1, tournament: 2 }, "for a freezeout"],
  ["cents.phh", { hand: 2 }, "go from 1 to 1"],
])("%s with %j is refused", async (source, options, cause) => {
  await expect(replay(at(source), options)).rejects.toMatchObject({
    code: "RAZZ_BAD_INPUT",
    message: expect.stringContaining(cause),
  });
});

describe("--inspect", () => {
  test("with --as too, says where it waits", async () => {
    const { child, output, done } = start(root, ["replay", "run", "--hand", "1", "--as", "learner", "--inspect", "0"]);
    await until(() => output.stderr.includes("\n") || child.exitCode !== null);
    child.kill("SIGINT");
    expect((await done).stderr).toMatch(/^Debugger listening on ws:\/\/127\.0\.0\.1:/);
  });

  test("stops a debugger in the bot's own TypeScript, at each decision of that hand and of no other", async () => {
    // Node 20 has no WebSocket of its own.
    const { ws: Socket } = createRequire(import.meta.url)("playwright-core/lib/utilsBundle");
    const { child, output, done } = start(root, ["replay", "run", "--hand", "9", "--inspect", "0"]);
    await until(() => /ws:\S+\n/.test(output.stderr) || child.exitCode !== null);
    const socket = new Socket(/ws:\S+/.exec(output.stderr)[0]);
    await once(socket, "open");
    const send = (method, params = {}) => socket.send(JSON.stringify({ id: 1, method, params }));
    const maps = new Map();
    const stops = [];
    const hands = [];
    socket.on("error", () => {});
    socket.on("message", (data) => {
      const { method, params, result } = JSON.parse(String(data));
      if (method === "Debugger.scriptParsed") maps.set(params.scriptId, params.sourceMapURL);
      if (result?.result) hands.push(result.result.value);
      if (method !== "Debugger.paused") return;
      const [{ location, callFrameId }] = params.callFrames;
      const map = new SourceMap(
        JSON.parse(Buffer.from(maps.get(location.scriptId).split(",")[1], "base64").toString()),
      );
      stops.push(map.findEntry(location.lineNumber, location.columnNumber));
      send("Debugger.evaluateOnCallFrame", { callFrameId, expression: "hands" });
      send("Debugger.resume");
    });
    send("Debugger.enable");
    send("Runtime.runIfWaitingForDebugger");

    const { code, stdout } = await done;
    const decisions = stdout.match(/> learner/g);
    expect(code).toBe(0);
    expect(stops).toMatchObject(
      decisions.map(() => ({ originalSource: pathToFileURL(at("learner.ts")).href, originalLine: 7 })),
    );
    expect(hands).toEqual(decisions.map(() => 4));
  });
});

test.each([
  ["'d dh p2 Ac2c3c', 'p1 pb', 'p2 f', 'p2 sm Qd2c3c'", "action 5, 'p2 sm ??????': p2 was dealt ??????"],
  ["'d dh p2 Ac9h3c'", "action 2, 'd dh p2 ??????': ?? has already been dealt"],
])("with --as, the reason why a PHH hand is illegal names no card: %s", async (actions, reason) => {
  const text = read(at("cents.phh")).replace(/actions = .*/, `actions = ['d dh p1 9h8hKc', ${actions}]`);
  const path = join(folder({ "illegal.phh": text }), "illegal.phh");
  expect((await replay(path, { as: "p1" })).differences).toEqual([reason]);
  expect((await replay(path)).differences[0]).toContain("Ac");
});
