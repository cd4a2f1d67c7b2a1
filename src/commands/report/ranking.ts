// The ranking that was asked for, and the moves since the reused run.
import type { Summary } from "../../standings/summary.js";
import { leaderboardTitle, movesOf } from "../../output/leaderboard.js";
import { counted } from "../../output/text.js";
import { intervalChart } from "./charts.js";
import { atTwoWidths, figure, type Units } from "./drawing.js";
import { leftToRight } from "./labels.js";
import { type Markup, markup } from "../../output/markup.js";

const MOST_MOVES = 3;

/** The scores that a ranking goes by, unless they are the means. */
export function rankingFigure(summary: Summary, units: Units, wide: number): Markup | null {
  const { ranking } = summary;
  if (!ranking || ranking.by === "mean") return null;
  const isNash = ranking.by === "nash";
  const scores = ranking.places.map(({ name, score }) => ({
    name,
    mean: score + (isNash ? units.par : 0),
    stderr: null,
    ci95: null,
  }));
  const key = isNash
    ? "Each bot's result against the mix. The bots that are in it break even."
    : "Each bot's mean against those that were left when it was dropped. The bots are in the order of the ranking.";
  return figure(
    { file: "ranking", title: `${leaderboardTitle(summary)}: ${units.inFull}`, key },
    atTwoWidths(wide, (width) => intervalChart(scores, units, width)),
  );
}

/** Who has risen and fallen most, and what the ranking's columns mean. */
export function rankingRemarks(summary: Summary): Markup[] {
  const most = (sign: number, verb: string): string[] =>
    [...movesOf(summary)]
      .filter(([, move]) => sign * move > 0)
      .toSorted(([, a], [, b]) => sign * (b - a))
      .slice(0, MOST_MOVES)
      .map(([name, move]) => `${name} is ${verb} ${counted(Math.abs(move), "place")}`);
  const moves = [...most(1, "up"), ...most(-1, "down")];
  return moves.length === 0 ? [] : [markup`<p>${leftToRight(`Since the reused run: ${moves.join(", ")}.`)}</p>`];
}
