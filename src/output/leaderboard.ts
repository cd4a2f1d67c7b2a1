import { listOf } from "../experiment/spelling.js";
import type { Row, Summary } from "../runner/summary.js";
import type { Estimate } from "../stats/interval.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/precision.js";
import { type Column, formatTable } from "./table.js";
import { formatCount, formatPercent, formatRoughly, formatSigned, printable, wrap } from "./text.js";

/** The rows that have a rank: all but the disqualified, and those that only met them. */
export function rankedRows(summary: Summary): Row[] {
  return summary.bots.filter(({ status, hands }) => status === "ok" && hands > 0);
}

/** The half-width of an interval, as `±0.35`. */
function formatMargin(ci95: Estimate["ci95"], format: (margin: number) => string): string {
  return ci95 === null ? "" : `±${format((ci95[1] - ci95[0]) / 2)}`;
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

/** Counts in full while they are short, so that a run of billions still fits. */
function formatAmount(amount: number): string {
  return `${amount < 0 ? "-" : ""}${(Math.abs(amount) < 1e9 ? formatCount : formatRoughly)(Math.abs(amount))}`;
}

type Field = Column & { readonly of: (row: Row) => string };

const WINNINGS: readonly Field[] = [
  { title: "hands", of: ({ hands }) => formatAmount(hands) },
  { title: "chips", of: ({ chips }) => `${chips > 0 ? "+" : ""}${formatAmount(chips)}` },
  { title: "bb100", of: ({ bb100 }) => formatSigned(bb100!) },
  { title: "95%", of: ({ ci95 }) => formatMargin(ci95, (margin) => margin.toFixed(2)) },
  { title: "win rate", of: ({ winRate }) => formatPercent(winRate) },
];

const TOURNAMENTS: readonly Field[] = [
  { title: "wins", of: ({ tournaments }) => formatAmount(tournaments!.wins) },
  { title: "won", of: ({ tournaments }) => formatEstimate(tournaments!.winShare, formatPercent) },
  { title: "mean place", of: ({ tournaments }) => formatEstimate(tournaments!.meanPlace, (place) => place.toFixed(2)) },
  { title: "prize share", of: ({ tournaments }) => formatEstimate(tournaments!.prizeShare, formatPercent) },
];

function formatEstimate({ mean, ci95 }: Estimate, format: (value: number) => string): string {
  return `${format(mean)} ${formatMargin(ci95, format).replace("%", "")}`.trimEnd();
}

/** The leaderboard's columns, for the ranked rows. */
export function leaderboardFields(summary: Summary): Field[] {
  const rows = rankedRows(summary);
  const rankOf = new Map(rows.map(({ name }, index) => [name, index + 1]));
  const fields: Field[] = [
    { title: "#", of: ({ name }) => String(rankOf.get(name)) },
    { title: "bot", text: true, of: ({ name }) => name },
    ...(rows[0]!.tournaments ? TOURNAMENTS : WINNINGS),
  ];
  if (rows.some(({ faults }) => faults > 0)) fields.push({ title: "faults", of: ({ faults }) => formatAmount(faults) });
  if (rows.some(({ tiedWith }) => tiedWith.length > 0)) {
    fields.push({
      title: "tied #",
      text: true,
      of: ({ tiedWith }) => formatRanks(tiedWith.map((name) => rankOf.get(name)!)),
    });
  }
  return fields;
}

export function formatLeaderboard(summary: Summary): string {
  const fields = leaderboardFields(summary);
  return formatTable(
    fields,
    rankedRows(summary).map((row) => fields.map(({ of }) => of(row))),
  );
}

/** Names, or if they are many, how many. */
function some(names: readonly string[]): string {
  return names.length > 5 ? `${names.length} others` : listOf(names, "and");
}

/** In a heads-up gauntlet the first bot's score is a mean over all the others, and theirs are against it alone. */
function describeGauntlet({ headsUp, tables }: Summary): string[] {
  if (!headsUp || tables.length < 2) return [];
  const isEverywhere = (name: string): boolean => tables.every(({ bots }) => bots.some((row) => row.name === name));
  const runner = headsUp.beats.find(({ name }) => isEverywhere(name));
  if (!runner) return [];
  const others = headsUp.beats.filter((each) => each !== runner);
  const winners = others.filter((each) => each.others.includes(runner.name)).map(({ name }) => name);
  const level = others.map(({ name }) => name).filter((name) => ![...winners, ...runner.others].includes(name));
  const results = Object.entries({ beats: runner.others, "loses to": winners, "cannot yet be told from": level })
    .filter(([, names]) => names.length > 0)
    .map(([verb, names]) => `${verb} ${some(names)}`);
  return [`Head to head, ${runner.name} ${results.join("; it ")}.`];
}

/** Who is ahead, and whether that is yet certain. */
export function formatVerdict(summary: Summary): string {
  const isLongEnough = summary.rounds >= FEWEST_TELLING_ROUNDS;
  const [first, second] = rankedRows(summary);
  if (!first || !second) return "";
  const scoreOf = (row: Row): number => row.tournaments?.prizeShare.mean ?? row.bb100!;
  const lead = scoreOf(first) - scoreOf(second);
  const by = first.tournaments ? `${formatPercent(lead)} of the prizes` : `${lead.toFixed(2)} bb100`;
  const ahead = `${first.name} is ahead of ${second.name} by ${by}`;
  const sentence =
    lead === 0
      ? `Nobody is ahead: ${first.name} and ${second.name} are exactly level.`
      : !isLongEnough
        ? `${ahead}, but that is not yet certain: the run is too short.`
        : first.tiedWith.length > 0
          ? `${ahead}, but that is not yet certain: it cannot be told from ${some(first.tiedWith)}.`
          : `${ahead}, and that is certain at the 95% level.`;
  return [sentence, ...(isLongEnough ? describeGauntlet(summary) : [])].map((line) => wrap(printable(line))).join("\n");
}
