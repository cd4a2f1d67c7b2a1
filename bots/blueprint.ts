// Plays 2 to 8 seats from a small network that was trained by self-play: see docs/trained-bots.md.
import { defineBot, type Rules } from "razz-arena";
import { parseStrategy, type Strategy } from "./lib/blueprint/file.ts";
import { readView } from "./lib/blueprint/inputs.ts";
import { makePass, run } from "./lib/blueprint/network.ts";

/** Training leaves every action some chance, so that it goes on being tried. Play takes this much off each. */
const LEAST_CHANCE = 0.05;

// All players on a worker share these. None of them carries anything from one decision to the next.
const parsed = new WeakMap<Uint8Array, Strategy>();
const pass = makePass();

export default defineBot(({ files }) => {
  const strategies = Object.entries(files).map(([name, file]) => strategyIn(file, name));
  if (strategies.length === 0)
    throw new Error('this bot needs a strategy. Name it as builtin:blueprint, or list one under "files"');
  const classic = strategies.find(({ preset }) => preset === "classic") ?? strategies[0]!;
  const casino = strategies.find(({ preset }) => preset === "casino") ?? classic;
  return {
    act(view) {
      readView(view, pass);
      run(pass, (isNearerCasino(view.rules) ? casino : classic).weights);
      return { fold: weightOf(0), call: weightOf(1), raise: weightOf(2) };
    },
  };
});

function strategyIn(file: Uint8Array, name: string): Strategy {
  if (!parsed.has(file)) parsed.set(file, parseStrategy(file, name));
  return parsed.get(file)!;
}

/** The bring-in is the whole small bet in `classic`, and two fifths of it in `casino`. */
function isNearerCasino({ bringIn, smallBet }: Rules): boolean {
  return bringIn / smallBet < 0.7;
}

function weightOf(action: number): number {
  return Math.max(0, pass.chances[action]! - LEAST_CHANCE);
}
