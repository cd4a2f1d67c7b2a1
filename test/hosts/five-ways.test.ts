import { beforeAll, describe, expect, it } from "vitest";
import { run } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, write } from "../razz.js";

const python = program("python3");

// It learns from results, reads its params and a file, and gives plain answers and weights.
const STRATEGY = `
import { lowOf } from "razz-arena";
export function think(view, me) {
  if (view.street === 3) return view.lowCards(me.enterWith) === 3 ? "raise" : { fold: me.fold / 7, call: 0.1, raise: 0.3 };
  if (view.low <= lowOf("98765") && me.won >= 0) return "raise";
  return view.opponents.every((seat) => view.board(seat) < view.board(view.seat)) ? { fold: view.seen(1), call: 1 } : "call";
}
export function player({ params, files }, act) {
  const me = { enterWith: params.enterWith, fold: files["fold.bin"][0], won: 0 };
  return { act: (view) => act(view, me), onHandEnd(result) { me.won += result.net(result.seat); } };
}`;
const IMPORT = `import { batched } from "razz-arena"; import { player, think } from "./strategy.js";`;

const home = folder({
  "fold.bin": new Uint8Array([5]),
  "strategy.js": STRATEGY,
  "module.js": `${IMPORT} export default (setup) => player(setup, think);`,
  "async.js": `${IMPORT} export default async (setup) => player(setup, async (view, me) => (await null, think(view, me)));`,
  "batched.js": `${IMPORT}
    const all = batched((asked) => asked.map(([view, me]) => think(view, me)));
    export default (setup) => player(setup, (view, me) => all([view, me]));`,
  "bot.py": `
print("a stray print, before the import")
from razz_arena import low_of, serve
class Me:
    def __init__(self, setup):
        print("and one after it")
        self.enter_with, self.won = setup.params["enterWith"], 0
        self.fold = next(path for name, path in setup.files.items() if name.endswith("fold.bin")).read_bytes()[0]
    def act(self, view):
        if view.street == 3:
            return "raise" if view.low_cards(self.enter_with) == 3 else {"fold": self.fold / 7, "call": 0.1, "raise": 0.3}
        if view.low <= low_of("98765") and self.won >= 0:
            return "raise"
        behind = all(view.board(seat) < view.board(view.seat) for seat in view.opponents)
        return {"fold": view.seen(1), "call": 1} if behind else "call"
    def on_hand_end(self, result):
        self.won += result.net(result.seat)
serve(Me)`,
});

async function digestOf(way, workers) {
  const bot = { name: "mine", params: { enterWith: 9 }, files: ["fold.bin"], ...way };
  const config = { seed: 5, hands: 240, dealsPerMatch: 10, bots: [bot, "builtin:loose", "builtin:random"] };

  write(home, { "config.yaml": config });
  const summary = await run(`${home}/config.yaml`, { workers, onPrint() {} });
  expect(summary.reproducible).toBe(true);
  return summary.digest;
}

describe("one strategy", () => {
  let expected;
  beforeAll(async () => void (expected = await digestOf({ path: "module.js" }, 1)));

  it.for([
    ["asynchronous", { path: "async.js" }],
    ["batched", { path: "batched.js" }],
    ["sandboxed", { path: "batched.js", sandbox: true }],
    ["in Python (needs python3)", { command: [python, "bot.py"] }],
  ] as const)("gives the module's digest when %s, on one worker or three", async ([, way], { skip }) => {
    skip("command" in way && !python);
    expect([await digestOf(way, 1), await digestOf(way, 3)]).toEqual([expected, expected]);
  });

  it("gives another digest with other params", async () => {
    expect(await digestOf({ path: "module.js", params: { enterWith: 7 } }, 1)).not.toBe(expected);
  });
});
