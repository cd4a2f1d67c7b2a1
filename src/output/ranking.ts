// How a ranking, and the moves since an earlier run, are shown in a terminal, a report and an exported leaderboard.
import { listOf } from "../base/spelling.js";
import { hostOf } from "../hosts/host.js";
import type { Job } from "../pool/job.js";
import { type Place, placesOf, type Ranking, type Row, type Summary } from "../standings/summary.js";
import { displayOf, type Field } from "./scores.js";
import { formatPercent } from "./text.js";

/** A place that this share of resamples give is called sure. */
const SURE = 0.95;

export const RANKED_BY: Readonly<Record<Ranking["by"], string>> = {
  mean: "",
  runoff: " by instant run-off",
  nash: " against the equilibrium mix",
};

/** How many places each entry has risen since the reused run. One that had no place there is missing. */
export function movesOf(summary: Summary): Map<string, number> {
  const now = placesOf(summary);
  const before = summary.reused?.places.filter(({ name }) => now.has(name)) ?? [];
  return new Map(before.map(({ name, place }) => [name, place - now.get(name)!]));
}

function formatMove(move: number | undefined): string {
  return move === undefined ? "new" : move === 0 ? "=" : `${move > 0 ? "+" : ""}${move}`;
}

/** The columns that a ranking adds to the leaderboard: the scores that it goes by, and what is known of each place. */
export function placeFields(summary: Summary): { scores: Field[]; places: Field[] } {
  const { ranking, reused } = summary;
  const byName = new Map(ranking?.places.map((place) => [place.name, place]));
  const field = (title: string, of: (place: Place, row: Row) => string): Field => ({
    title,
    of: (row) => of(byName.get(row.name)!, row),
  });
  const scores: Field[] = [];
  const places: Field[] = [];
  if (ranking && ranking.by !== "mean")
    scores.push(field(ranking.by === "nash" ? "nash" : "run-off", ({ score }, row) => displayOf(row).score(score)));
  if (ranking?.by === "nash") scores.push(field("mix", ({ mix }) => (mix === 0 ? "" : formatPercent(mix!, 0))));
  if (ranking?.places[0]!.range) {
    places.push(field("sure", ({ held }) => formatPercent(held!, 0)));
    if (ranking.by !== "mean") places.push(field("places", ({ range }) => [...new Set(range)].join("-")));
  }
  const moves = movesOf(summary);
  if (reused) places.push({ title: "move", of: ({ name }) => formatMove(moves.get(name)) });
  return { scores, places };
}

/** What those columns mean, and whether the run-off disagrees with the mean, a sentence for each thing. */
export function rankingNotes({ ranking, reused, gauntlet }: Summary): string[] {
  const notes = [
    ranking?.runoffWinner !== undefined &&
      `With the last dropped in turn, ${ranking.runoffWinner} would win. To rank that way, set "rankBy: runoff".`,
    ranking?.by === "runoff" && `"run-off" is a bot's mean against those that were left when it was dropped.`,
    ranking?.by === "nash" && `"nash" is a bot's result against the mix of bots that none of them beats.`,
    ranking?.places[0]!.range &&
      `"sure" is how often a bot keeps its place when the rounds are resampled${ranking.by === "mean" ? "" : `, and "places" holds 95% of the outcomes`}.`,
    reused && !gauntlet && `"move" is the places that a bot has gained since the reused run.`,
  ];
  return notes.filter((note) => typeof note === "string");
}

/** Who is first under `runoff` or `nash`, and how surely. */
export function placeVerdict({ by, places }: Ranking): string {
  const first = places.filter(({ place }) => place === 1);
  const { held } = first[0]!;
  const names =
    first.length > 5
      ? `${first.length} bots`
      : listOf(
          first.map(({ name }) => name),
          "and",
        );
  const lead = `${names} ${first.length === 1 ? "is" : "are"} first${RANKED_BY[by]}`;
  if (held === null) return `${lead}, but that is not sure yet: the run is too short.`;
  const often = `${formatPercent(held, 0)} of resamples`;
  return held >= SURE ? `${lead}, as in ${often}.` : `${lead}, but that is not sure: it holds in ${often}.`;
}

/** A run's seed, for a page that is made to be sent. A contest's is kept back, since its later runs deal the same cards. */
export function seedToPublish({ reused, rankBy, entries, terms }: Job): string | null {
  const isContest = reused !== undefined || rankBy !== "mean" || entries.some(({ bot }) => hostOf(bot).isUntrusted);
  return isContest ? null : terms.seed;
}
