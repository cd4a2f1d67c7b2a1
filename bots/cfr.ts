// Plays heads-up from strategies that were trained on counterfactual regrets: see docs/trained-bots.md.
// It has one for each preset. At a larger table, under other stakes or with a short stack, it plays as `equity` does.
import { defineBot, type Player, type Rules, type View } from "razz-arena";
import equity, { type Params } from "./equity.ts";
import { parseStrategy, type Preset, type Strategy } from "./lib/cfr/file.ts";

/** In antes: the ante, and four bets on each street. */
const MOST_LOSS = 1 + 4 * (2 * 5 + 3 * 10);

export default defineBot<Params>((setup) => {
  const strategies = Object.entries(setup.files).map(([name, file]) => parseStrategy(name, file));
  if (strategies.length === 0) {
    throw new Error('this bot needs a strategy. Name it as builtin:cfr, or add "files: [strategies/cfr-classic.bin]"');
  }
  const fallback = equity(setup) as Player;
  let rules: Rules | undefined;
  let preset: Preset | undefined;
  let strategy: Strategy | undefined;
  return {
    act(view) {
      if (view.rules !== rules) {
        preset = presetOf((rules = view.rules));
        strategy = strategies.find((each) => each.preset === preset);
      }
      if (!preset || !isDeepHeadsUp(view, rules.ante)) return fallback.act(view);
      if (strategy) return strategy.answer(view);
      throw new Error(`none of its files is a strategy for ${preset}. Add one, or change the config's "rules"`);
    },
  };
});

/** The preset whose stakes are in these proportions, if any. */
function presetOf({ ante, smallBet, bigBet, bringIn, cap }: Rules): Preset | undefined {
  if (smallBet !== 5 * ante || bigBet !== 10 * ante || cap !== 4) return undefined;
  return bringIn === smallBet ? "classic" : bringIn === 2 * ante ? "casino" : undefined;
}

function isDeepHeadsUp(view: View, ante: number): boolean {
  const least = MOST_LOSS * ante;
  return view.seats === 2 && view.stackOf(0) + view.invested(0) >= least && view.stackOf(1) + view.invested(1) >= least;
}
