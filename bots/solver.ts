// Plays as `cfr` to fifth street, and then solves the rest of the hand, range against range: see docs/trained-bots.md.
// It refuses the tables that `cfr` refuses.
import { defineBot, type Player } from "razz-arena";
import cfr from "./cfr.ts";
import type { Params } from "./equity.ts";
import { strategiesIn } from "./lib/cfr/file.ts";
import { checkTable, isDeepHeadsUp } from "./lib/cfr/games.ts";
import { presetOf } from "./lib/presets.ts";
import { solvedAnswer } from "./lib/solver/solutions.ts";

export default defineBot<Params>(
  (setup) => {
    const strategies = strategiesIn(setup.files);
    const trained = cfr(setup) as Player;
    return {
      act(view) {
        const preset = view.street >= 6 && isDeepHeadsUp(view, view.rules.ante) && presetOf(view.rules);
        const strategy = preset && strategies.find((each) => each.preset === preset);
        return strategy ? solvedAnswer(view, strategy) : trained.act(view);
      },
    };
  },
  { checkTable },
);
