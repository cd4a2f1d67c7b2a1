import { listOf } from "../base/spelling.js";
import { placesOf, type Row, scoreOf, type Summary } from "../standings/summary.js";
import type { Gauntlet, Opponent } from "../stats/gauntlet.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/precision.js";
import { placeFields, placeVerdict, RANKED_BY } from "./ranking.js";
import { AMOUNTS, displayOf, type Field, formatAmount, formatMargin } from "./scores.js";
import type { Column } from "./table.js";
import { formatSigned, paragraph } from "./text.js";

/** The rows that have a score: all but the disqualified, and those that only met them. */
export function scoredRows(summary: Summary): Row[] {
  return summary.bots.filter(({ status, hands }) => status === "ok" && hands > 0);
}

/** Ranks as ranges: `2-4,7`. */
function formatRanks(ranks: readonly number[]): string {
  return ranks
    .map((rank, index) =>
      ranks[index - 1] !== rank - 1 ? `,${rank}` : ranks[index + 1] === rank + 1 ? "" : `-${rank}`,
    )
    .join("")
    .slice(1);
}

function rankingFields(summary: Summary, rows: readonly Row[]): Field[] {
  const isByMean = (summary.ranking?.by ?? "mean") === "mean";
  const { scores, places } = placeFields(summary);
  const display = displayOf(rows[0]!);
  const placeOf = placesOf(summary);
  const rankOf = new Map(rows.map(({ name }, index) => [name, index + 1]));
  const fields: Field[] = [
    { title: "#", of: ({ name }) => String((isByMean ? rankOf : placeOf).get(name)) },
    { title: "bot", text: true, of: ({ name }) => name },
    ...scores,
    ...display.fields.filter(({ title }) => isByMean || display.mainFields.includes(title)),
  ];
  if (rows.some(({ faults }) => faults > 0)) fields.push({ title: "faults", of: ({ faults }) => formatAmount(faults) });
  fields.push(...places);
  // Ties are between means.
  if (isByMean && rows.some(({ tiedWith }) => tiedWith.length > 0)) {
    fields.push({
      title: "tied #",
      text: true,
      of: ({ tiedWith }) => formatRanks(tiedWith.map((name) => rankOf.get(name)!)),
    });
  }
  return fields;
}

function gauntletFields({ tables }: Summary, bot: string): Field<Opponent>[] {
  const isHeadsUp = tables[0]?.bots.length === 2;
  return [
    { title: "bot", text: true, of: () => bot },
    { title: "against", text: true, of: ({ name }) => name },
    ...AMOUNTS,
    { title: isHeadsUp ? "bb100" : "bb100 lead", of: ({ lead }) => formatSigned(lead.mean) },
    { title: "95%", of: ({ lead }) => formatMargin(lead.ci95) },
    { title: "result", text: true, of: ({ result }) => result },
  ];
}

/** A table as text. */
export interface Grid {
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly string[])[];
}

/** The ranking, or for a gauntlet its first bot against each opponent. */
export function leaderboardOf(summary: Summary): Grid {
  const gridOf = <T>(columns: readonly Field<T>[], items: readonly T[]): Grid => ({
    columns,
    rows: items.map((item) => columns.map(({ of }) => of(item))),
  });
  const { gauntlet } = summary;
  if (gauntlet) return gridOf(gauntletFields(summary, gauntlet.bot), gauntlet.opponents);
  const rows = scoredRows(summary);
  return gridOf(rankingFields(summary, rows), rows);
}

export function leaderboardTitle({ gauntlet, complete, ranking }: Summary): string {
  if (gauntlet) return `${gauntlet.bot} against each opponent${complete ? "" : ", so far"}`;
  return `${complete ? "Leaderboard" : "Standings so far"}${RANKED_BY[ranking?.by ?? "mean"]}`;
}

/** What a gauntlet's table leaves unsaid, a sentence for each thing. */
export function gauntletNotes({ gauntlet, tables, bots }: Summary): string[] {
  if (!gauntlet?.opponents.length) return [];
  const faults = bots
    .filter((row) => row.faults > 0 && row.hands > 0)
    .map((row) => `${row.name} ${formatAmount(row.faults)}`);
  return [
    ...(tables[0]!.bots.length === 2
      ? []
      : [`A lead is the bb100 of ${gauntlet.bot} less the opponent's, at the tables that they share.`]),
    ...(faults.length === 0 ? [] : [`Faults: ${faults.join(", ")}.`]),
  ];
}

const SIGNIFICANT = "significant at the 95% level";

/** Names, or if they are many, how many. */
function some(names: readonly string[]): string {
  return names.length > 5 ? `${names.length} others` : listOf(names, "and");
}

function gauntletVerdict({ bot, opponents }: Gauntlet, isTooShort: boolean): string {
  if (isTooShort) return `No result of ${bot} is significant yet: the run is too short.`;
  const verbs: Record<Opponent["result"], string> = {
    wins: "beats",
    loses: "loses to",
    undecided: "cannot yet be told from",
  };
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
  const by = displayOf(first).lead(isHeadsUp ? scoreOf(first).mean : gap, isHeadsUp);
  const ahead = `${first.name} is ahead of ${second.name} ${by}`;
  if (isTooShort) return `${ahead}, but that is not significant yet: the run is too short.`;
  if (first.tiedWith.length === 0) return `${ahead}, and that is ${SIGNIFICANT}.`;
  return first.tiedWith.includes(second.name)
    ? `${ahead}, but that is not significant: it cannot be told from ${some(first.tiedWith)}.`
    : `${ahead}, but it cannot be told from ${some(first.tiedWith)}.`;
}

/** Who is ahead, or whom a gauntlet's first bot beats, and whether that is significant. */
export function formatVerdict(summary: Summary): string {
  const rows = scoredRows(summary);
  if (rows.length < 2) return "";
  if (summary.ranking && summary.ranking.by !== "mean") return paragraph(placeVerdict(summary.ranking));
  const isTooShort = summary.rounds < FEWEST_TELLING_ROUNDS;
  return paragraph(summary.gauntlet ? gauntletVerdict(summary.gauntlet, isTooShort) : rankingVerdict(rows, isTooShort));
}
