// The games that the trained bots have strategies for.
import type { Rules } from "razz-arena";

export type Preset = "classic" | "casino";

/** The preset whose stakes are in these proportions, if any. */
export function presetOf({ ante, smallBet, bigBet, bringIn, cap }: Rules): Preset | undefined {
  if (smallBet !== 5 * ante || bigBet !== 10 * ante || cap !== 4) return undefined;
  return bringIn === smallBet ? "classic" : bringIn === 2 * ante ? "casino" : undefined;
}

/** The bring-in is the whole small bet in `classic`, and two fifths of it in `casino`. */
export function nearestPreset({ bringIn, smallBet }: Rules): Preset {
  return bringIn / smallBet < 0.7 ? "casino" : "classic";
}

/** The ante of the trained game whose bets are nearest to these. */
export function nearestAnte({ smallBet }: Rules): number {
  return Math.max(1, Math.round(smallBet / 5));
}

/** For a message: the trained game that is nearest to these rules, as a config would have it. */
export function nearestGame(rules: Rules): string {
  const [preset, ante] = [nearestPreset(rules), nearestAnte(rules)];
  const game = ante === 1 ? preset : `{ preset: ${preset}, ante: ${ante}, smallBet: ${5 * ante} }`;
  return `The nearest game that it knows is "rules: ${game}"`;
}

/** For a message. */
export function lacksFile(preset: Preset): string {
  return `None of its files is a strategy for ${preset}. List one under "files", or change the config's "rules"`;
}
