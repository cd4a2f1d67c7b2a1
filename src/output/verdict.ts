// The sentences that give a result. They claim no more than the intervals show.
import { listOf } from "../base/spelling.js";
import { type Ranking, type Row, scoreOf, type Summary } from "../standings/summary.js";
import type { Gauntlet } from "../stats/head-to-head.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/stopping.js";
import { RANKED_BY, scoredRows } from "./leaderboard.js";
import { counted, formatPercent } from "./text.js";

/** A place that this share of resamples give is called sure. */
const SURE = 0.95;
/** From this many faults a hand, they can move a score by more than a long run's interval. */
const TELLING_FAULTS = 0.001;
const MOST_FAULTY_NAMED = 3;
const SIGNIFICANT = "significant at the 95% level";

/** Names, or if they are many, how many. */
function some(names: readonly string[], noun = "others"): string {
  return names.length > 5 ? `${names.length} ${noun}` : listOf(names, "and");
}

function gauntletVerdict({ bot, opponents }: Gauntlet, isTooShort: boolean): string {
  if (isTooShort) return `No result of ${bot} is significant yet: the run is too short.`;
  const verbs = { wins: "beats", loses: "loses to", undecided: "cannot yet be told from" };
  const clauses = Object.entries(verbs).flatMap(([kind, verb]) => {
    const names = opponents.filter(({ result }) => result === kind).map(({ name }) => name);
    return names.length === 0 ? [] : `${verb} ${some(names)}`;
  });
  const isAnyDecided = opponents.some(({ result }) => result !== "undecided");
  return `${bot} ${clauses.join("; it ")}.${isAnyDecided ? ` Each win or loss is ${SIGNIFICANT}.` : ""}`;
}

function rankingVerdict(rows: readonly Row[], isTooShort: boolean): string {
  const [first, second] = rows as [Row, Row];
  const gap = scoreOf(first).mean - scoreOf(second).mean;
  if (gap === 0) return `Nobody is ahead: ${first.name} and ${second.name} are exactly level.`;
  // Heads-up, what one wins the other loses, so the gap would count it twice.
  const isHeadsUp = rows.length === 2 && first.hands === second.hands;
  const size = isHeadsUp ? scoreOf(first).mean : gap;
  const by = first.tournaments
    ? `${isHeadsUp ? "with" : "by"} ${formatPercent(size)} of the prizes`
    : `by ${size.toFixed(2)} bb100`;
  const ahead = `${first.name} is ahead of ${second.name} ${by}`;
  if (isTooShort) return `${ahead}, but that is not significant yet: the run is too short.`;
  if (first.tiedWith.length === 0) return `${ahead}, and that is ${SIGNIFICANT}.`;
  return first.tiedWith.includes(second.name)
    ? `${ahead}, but that is not significant: it cannot be told from ${some(first.tiedWith)}.`
    : `${ahead}, but it cannot be told from ${some(first.tiedWith)}.`;
}

/** Who is first under `runoff` or `nash`, and how surely. */
function placeVerdict({ by, places }: Ranking): string {
  const first = places.flatMap(({ name, place }) => (place === 1 ? name : []));
  const { held } = places[0]!;
  const lead = `${some(first, "bots")} ${first.length === 1 ? "is" : "are"} first${RANKED_BY[by]}`;
  if (held === null) return `${lead}, but that is not sure yet: the run is too short.`;
  const often = `${formatPercent(held, 0)} of resamples`;
  return held >= SURE ? `${lead}, as in ${often}.` : `${lead}, but that is not sure: it holds in ${often}.`;
}

/**
 * A sentence that gives a result, made to say so if faults decided a real share of any of these bots' hands. A fault in a
 * factory decides a whole match, however long, so a fault in every other one of the `rounds` counts too.
 */
export function withFaults(
  sentence: string,
  bots: readonly Pick<Row, "name" | "faults" | "hands">[],
  rounds: number = Infinity,
): string {
  const faulty = bots
    .filter(({ faults, hands }) => hands > 0 && faults >= Math.min(TELLING_FAULTS * hands, rounds / 2))
    .toSorted((a, b) => b.faults / b.hands - a.faults / a.hands);
  if (faulty.length === 0) return sentence;
  const clauses = faulty
    .slice(0, MOST_FAULTY_NAMED)
    .map(({ name, faults, hands }) => `${name} had ${counted(faults, "fault")} in ${counted(hands, "hand")}`);
  if (faulty.length > clauses.length) clauses.push(`${faulty.length - clauses.length} more had fewer`);
  return `${sentence.replace(/\.$/, "")}; faults decided part of this: ${listOf(clauses, "and")}.`;
}

/** Who is ahead, or whom a gauntlet's first bot beats, and whether that is significant. */
export function verdictOf(summary: Summary): string {
  const { ranking, gauntlet, rounds } = summary;
  const rows = scoredRows(summary);
  if (rows.length < 2) return "";
  if (ranking && ranking.by !== "mean") return withFaults(placeVerdict(ranking), rows, rounds);
  const isTooShort = rounds < FEWEST_TELLING_ROUNDS;
  return withFaults(gauntlet ? gauntletVerdict(gauntlet, isTooShort) : rankingVerdict(rows, isTooShort), rows, rounds);
}

/** What taking out the luck has saved, if it was taken out. */
export function savingOf({ handsSaved }: Summary): string[] {
  return handsSaved === null
    ? []
    : [`Plain chips would need ${handsSaved.toFixed(1)} times as many hands for the same intervals.`];
}

/** Why a bot has no rank, or "" if it has one. */
export function whyUnranked({ name, reason, hands }: Row, summary: Summary): string {
  if (reason !== undefined) return `${name} is disqualified, and its tables are left out: ${reason}`;
  return hands === 0 && summary.hands > 0 ? `${name} has no rank: all of its tables are left out.` : "";
}
