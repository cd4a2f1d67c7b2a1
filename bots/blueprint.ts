// Plays 2 to 8 seats from a small network that was trained by self-play: see docs/trained-bots.md.
// It has one for each preset, and refuses other stakes. At a freezeout's other levels, it plays the nearest preset's.
import { defineBot, type Objection, type Rules, type Setup, type Table } from "razz-arena";
import { parseStrategy, type Strategy } from "./lib/blueprint/file.ts";
import { readView } from "./lib/blueprint/inputs.ts";
import { makePass, run } from "./lib/blueprint/network.ts";
import { lacksFile, nearestGame, nearestPreset, presetOf } from "./lib/presets.ts";

/** Training leaves every action some chance, so that it goes on being tried. Play takes this much off each. */
const LEAST_CHANCE = 0.05;

// All players on a worker share these. None of them carries anything from one decision to the next.
const parsed = new WeakMap<Uint8Array, Strategy>();
const pass = makePass();

export default defineBot(
  ({ files, isFreezeout }) => {
    const strategies = strategiesIn(files);
    return {
      act(view) {
        const { rules } = view;
        if (!isFreezeout && !presetOf(rules)) throw new Error(whyUntrained(rules));
        const strategy = strategyFor(rules, strategies);
        if (!strategy) throw new Error(lacksFile(nearestPreset(rules)));
        readView(view, pass);
        run(pass, strategy.weights);
        return { fold: weightOf(0), call: weightOf(1), raise: weightOf(2) };
      },
    };
  },
  { checkTable },
);

function checkTable({ rules, levels }: Table, { files }: Pick<Setup, "files">): Objection | undefined {
  const stakes = levels.length > 0 ? levels : [rules];
  if (!stakes.some(presetOf)) return { refusal: whyUntrained(stakes[0]!) };
  const strategies = strategiesIn(files);
  const lacking = stakes.find((each) => !strategyFor(each, strategies));
  if (lacking) return { refusal: lacksFile(nearestPreset(lacking)) };
  const other = stakes.findIndex((each) => !presetOf(each));
  if (other < 0) return undefined;
  return {
    warning: `It was not trained for the stakes of every level, such as level ${other + 1}. There it plays the strategy of the nearest preset.`,
  };
}

function whyUntrained(rules: Rules): string {
  return `It has no strategy for these stakes. ${nearestGame(rules)}. For this table, use builtin:equity`;
}

function strategiesIn(files: Setup["files"]): Strategy[] {
  const strategies = Object.entries(files).map(([name, file]) => {
    if (!parsed.has(file)) parsed.set(file, parseStrategy(file, name));
    return parsed.get(file)!;
  });
  if (strategies.length > 0) return strategies;
  throw new Error('this bot needs a strategy. Name it as builtin:blueprint, or list one under "files"');
}

function strategyFor(rules: Rules, strategies: readonly Strategy[]): Strategy | undefined {
  const nearest = nearestPreset(rules);
  return strategies.find(({ preset }) => preset === nearest);
}

function weightOf(action: number): number {
  return Math.max(0, pass.chances[action]! - LEAST_CHANCE);
}
