// Plays heads-up from strategies that were trained on counterfactual regrets: see docs/trained-bots.md.
// It has one for each preset, and refuses other games. In a freezeout, it plays the hands of other games as `equity` does.
import { defineBot, type Player, type Rules } from "razz-arena";
import equity, { type Params } from "./equity.ts";
import { type Strategy, strategiesIn } from "./lib/cfr/file.ts";
import { checkTable, isDeepHeadsUp, whyUntrained } from "./lib/cfr/games.ts";
import { lacksFile, type Preset, presetOf } from "./lib/presets.ts";

export default defineBot<Params>(
  (setup) => {
    const strategies = strategiesIn(setup.files);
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
        if (preset && isDeepHeadsUp(view, rules.ante)) {
          if (strategy) return strategy.answer(view);
          throw new Error(lacksFile(preset));
        }
        if (setup.isFreezeout) return fallback.act(view);
        throw new Error(whyUntrained("this hand", rules));
      },
    };
  },
  { checkTable },
);
