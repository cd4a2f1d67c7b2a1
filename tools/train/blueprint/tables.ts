// The tables at which the blueprint trains: mostly its preset's, and some of those that a freezeout comes to.
import type { Preset } from "../../../bots/lib/presets.ts";
import type { Hand } from "../../../src/game/hand.ts";
import { resolveRules } from "../../../src/game/rules.ts";
import type { Stream } from "../../../src/game/stream.ts";

/** Of 64 tables, so many have short stacks, and so many of those have stakes in other proportions too. */
const SHORT = 12;
const OTHER_STAKES = 6;

/** Sets a table of 2 to 8 seats, drawn from the stream. It returns whether stacks are short. */
export function drawTable(hand: Hand, preset: Preset, stream: Stream): boolean {
  const seats = 2 + stream.below(7);
  const kind = stream.below(64);
  if (kind >= SHORT) {
    hand.setRules(resolveRules({ preset }), seats);
    return false;
  }
  const rules = resolveRules({
    preset,
    smallBet: 20,
    ante: 4,
    ...(kind < OTHER_STAKES && otherStakes(preset, stream)),
  });
  // Half of the stacks are under four big bets, and one in four is under one.
  const stacks = Array.from({ length: seats }, () => {
    const share = stream.fraction();
    return 1 + Math.floor(16 * rules.bigBet * share * share);
  });
  hand.setTable(rules, stacks);
  return true;
}

/** For a small bet of 20: any ante up to a little over that, and a bring-in that is nearer this preset's than the other's. */
function otherStakes(preset: Preset, stream: Stream): { ante: number; bringIn: number } {
  const bringIn = preset === "casino" ? 2 + stream.below(12) : Math.min(20, 14 + stream.below(24));
  return { ante: stream.below(1 + stream.below(24)), bringIn };
}
