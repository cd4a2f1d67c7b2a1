// A run's leaderboard: its columns, its figures in full, and the notes that explain them.
import { type Place, placesOf, type Ranking, type Row, type Summary } from "../standings/summary.js";
import type { Gauntlet, Opponent } from "../stats/head-to-head.js";
import type { Estimate } from "../stats/interval.js";
import { type Column, type Figures, limitsOf, type Table, tableOf } from "./table.js";
import { formatCount, formatPercent, formatRoughly, formatSigned } from "./text.js";

/** The half-width of a symmetric interval, as `±0.35`. */
export function formatMargin(ci95: Estimate["ci95"]): string {
  return ci95 === null ? "" : `±${((ci95[1] - ci95[0]) / 2).toFixed(2)}`;
}

/** `41.3% ±2.0` or `0.0% +3.7/-0.0`. Margins are rounded up, so that a small one is not shown as none. */
function formatEstimate({ mean, ci95 }: Estimate, unit: "%" | ""): string {
  const [scale, digits] = unit === "%" ? [100, 1] : [1, 2];
  const figure = `${(scale * mean).toFixed(digits)}${unit}`;
  if (ci95 === null) return figure;
  const [below, above] = ci95.map((limit) =>
    (Math.ceil(Math.abs(limit - mean) * scale * 10 ** digits) / 10 ** digits).toFixed(digits),
  );
  return `${figure} ${below === above ? `±${above}` : `+${above}/-${below}`}`;
}

/** Counts in full while they are short, so that a run of billions still fits. */
function formatAmount(amount: number): string {
  return `${amount < 0 ? "-" : ""}${(Math.abs(amount) < 1e9 ? formatCount : formatRoughly)(Math.abs(amount))}`;
}

const AMOUNTS: readonly Column<Row | Opponent>[] = [
  { title: "hands", of: ({ hands }) => formatAmount(hands) },
  { title: "chips", of: ({ chips }) => `${chips > 0 ? "+" : ""}${formatAmount(chips)}` },
];

const WINNINGS: readonly Column<Row>[] = [
  ...AMOUNTS,
  { title: "bb100", of: ({ bb100 }) => formatSigned(bb100!) },
  { title: "95%", of: ({ ci95 }) => formatMargin(ci95) },
  { title: "win rate", of: ({ winRate }) => formatPercent(winRate) },
];

const TOURNAMENTS: readonly Column<Row>[] = [
  { title: "wins", of: ({ tournaments }) => formatAmount(tournaments!.wins) },
  { title: "win share", of: ({ tournaments }) => formatEstimate(tournaments!.winShare, "%") },
  { title: "mean place", of: ({ tournaments }) => formatEstimate(tournaments!.meanPlace, "") },
  { title: "prize share", of: ({ tournaments }) => formatEstimate(tournaments!.prizeShare, "%") },
];

/** Those of these columns that a terminal has room for beside another ranking's. */
const MAIN = ["hands", "bb100", "95%", "wins", "prize share"];

/** It is told from the first row, since a bot with no rank has no record of tournaments. */
function isCup({ bots }: Summary): boolean {
  return bots[0]!.tournaments !== undefined;
}

export const RANKED_BY: Readonly<Record<Ranking["by"], string>> = {
  mean: "",
  runoff: " by instant run-off",
  nash: " against the equilibrium mix",
};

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

/** How many places each entry has risen since the reused run. One that had no place there is missing. */
export function movesOf(summary: Summary): Map<string, number> {
  const now = placesOf(summary);
  const before = summary.reused?.places.filter(({ name }) => now.has(name)) ?? [];
  return new Map(before.map(({ name, place }) => [name, place - now.get(name)!]));
}

function formatMove(move: number | undefined): string {
  return move === undefined ? "new" : move === 0 ? "=" : `${move > 0 ? "+" : ""}${move}`;
}

function rankingTable(summary: Summary, isWide: boolean): Table {
  const { ranking: { by = "mean", places = [] } = {}, reused, tables } = summary;
  const [columns, formatScore] = isCup(summary) ? [TOURNAMENTS, formatPercent] : [WINNINGS, formatSigned];
  const rows = scoredRows(summary).map((row) => ({ ...places.find(({ name }) => name === row.name), ...row }));
  const rankOf = (bot: string): number => rows.findIndex(({ name }) => name === bot) + 1;
  const moves = movesOf(summary);
  // The round of a run-off that dropped a bot goes by the places behind it. Those left at the last table play the final.
  const rounds = [...new Set(places.map(({ place }) => place))];
  const lasted = (at: number): string => (at < tables[0]!.bots.length ? "final" : `round ${rounds.length - at}`);
  const isResampled = Boolean(places[0]?.range);
  // Ties are between means.
  const hasTies = by === "mean" && rows.some(({ tiedWith }) => tiedWith.length > 0);
  return tableOf<Row & Partial<Place>>(
    [
      { title: "#", of: ({ name, place }) => String(by === "mean" ? rankOf(name) : place) },
      { title: "bot", text: true, of: ({ name }) => name },
      isWide && by === "runoff" && { title: "lasted to", of: ({ place }) => lasted(rounds.indexOf(place!)) },
      by !== "mean" && { title: by === "nash" ? "nash" : "run-off", of: ({ score }) => formatScore(score!) },
      by === "nash" && { title: "mix", of: ({ mix }) => (mix === 0 ? "" : formatPercent(mix!, 0)) },
      ...columns.filter(({ title }) => isWide || by === "mean" || MAIN.includes(title)),
      rows.some(({ faults }) => faults > 0) && { title: "faults", of: ({ faults }) => formatAmount(faults) },
      isResampled && { title: "sure", of: ({ held }) => formatPercent(held!, 0) },
      isResampled && by !== "mean" && { title: "places", of: ({ range }) => [...new Set(range)].join("-") },
      reused !== undefined && { title: "move", of: ({ name }) => formatMove(moves.get(name)) },
      hasTies && { title: "tied #", text: true, of: ({ tiedWith }) => formatRanks(tiedWith.map(rankOf)) },
    ],
    rows,
  );
}

function gauntletTable({ tables }: Summary, { bot, opponents }: Gauntlet): Table {
  const isHeadsUp = tables[0]?.bots.length === 2;
  return tableOf<Opponent>(
    [
      { title: "bot", text: true, of: () => bot },
      { title: "against", text: true, of: ({ name }) => name },
      ...AMOUNTS,
      { title: isHeadsUp ? "bb100" : "bb100 lead", of: ({ lead }) => formatSigned(lead.mean) },
      { title: "95%", of: ({ lead }) => formatMargin(lead.ci95) },
      { title: "result", text: true, of: ({ result }) => result },
    ],
    opponents,
  );
}

/** What the columns mean, and what they leave unsaid, a sentence for each thing. */
function notesOf({ ranking, reused, gauntlet, tables, bots }: Summary): string[] {
  const first = gauntlet?.opponents.length ? gauntlet.bot : null;
  const faults = bots.flatMap((row) =>
    row.faults > 0 && row.hands > 0 ? `${row.name} ${formatAmount(row.faults)}` : [],
  );
  const notes = [
    ranking?.runoffWinner !== undefined &&
      `With the last dropped in turn, ${ranking.runoffWinner} would win. To rank that way, set "rankBy: runoff".`,
    ranking?.by === "runoff" && `"run-off" is a bot's mean against those that were left when it was dropped.`,
    ranking?.by === "nash" && `"nash" is a bot's result against the mix of bots that none of them beats.`,
    ranking?.places[0]!.range &&
      `"sure" is how often a bot keeps its place when the rounds are resampled${ranking.by === "mean" ? "" : `, and "places" holds 95% of the outcomes`}.`,
    reused && !gauntlet && `"move" is the places that a bot has gained since the reused run.`,
    first !== null &&
      tables[0]!.bots.length > 2 &&
      `A lead is the bb100 of ${first} less the opponent's, at the tables that they share.`,
    first !== null && faults.length > 0 && `Faults: ${faults.join(", ")}.`,
  ];
  return notes.filter((note) => typeof note === "string");
}

/** What a reader of the leaderboard should know before trusting it. */
export function warningsOf({ complete, warnings }: Summary): string[] {
  return [...(complete ? [] : ["The run is not complete."]), ...warnings];
}

function tournamentFigures({ tournaments: record }: Row): Figures {
  const figures = { tournaments: record?.played, wins: record?.wins };
  for (const key of ["winShare", "meanPlace", "prizeShare"] as const)
    Object.assign(figures, { [key]: record?.[key].mean }, limitsOf(key, record?.[key].ci95));
  return figures;
}

/** The warnings are a column, the same in every row, since CSV has no comments that all readers skip. */
function figuresOf(summary: Summary): Figures[] {
  const { gauntlet, ranking, reused } = summary;
  const ranks = new Map(gauntlet ? [] : scoredRows(summary).map(({ name }, index) => [name, index + 1]));
  const moves = movesOf(summary);
  return summary.bots.map((row): Figures => {
    const { name: bot, status, hands, chips, bb100, stderr, ci95, raw, winRate, faults } = row;
    const winnings = { bb100, stderr, ...limitsOf("ci95", ci95), rawBb100: raw.bb100 };
    const tiedWith = row.tiedWith.map((name) => ranks.get(name) ?? 0).join(" ");
    // In an opponent's row, how the first bot did against it.
    const { lead, result } = gauntlet?.opponents.find(({ name }) => name === bot) ?? {};
    const meeting = { firstBotLead: lead?.mean, ...limitsOf("firstBotLead", lead?.ci95), firstBotResult: result };
    const { place, score, mix, held, range } = ranking?.places.find(({ name }) => name === bot) ?? {};
    const scores = { mean: {}, runoff: { runoff: score }, nash: { nash: score, mix } };
    return {
      rank: ranks.get(bot),
      bot,
      status,
      hands,
      chips,
      ...(isCup(summary) ? tournamentFigures(row) : winnings),
      winRate,
      faults,
      tiedWith,
      warnings: warningsOf(summary).join(" "),
      ...(gauntlet && { firstBot: gauntlet.bot, ...meeting }),
      ...(ranking && { place, ...scores[ranking.by], placeHeld: held, bestPlace: range?.[0], worstPlace: range?.[1] }),
      ...(reused && { move: moves.get(bot) }),
    };
  });
}

/** The ranking, or for a gauntlet its first bot against each opponent. `isWide` adds the columns that only a page has room for. */
export function leaderboardOf(summary: Summary, isWide = false): Table {
  const table = summary.gauntlet ? gauntletTable(summary, summary.gauntlet) : rankingTable(summary, isWide);
  return { ...table, notes: notesOf(summary), figures: figuresOf(summary) };
}

export function leaderboardTitle({ gauntlet, complete, ranking }: Summary): string {
  if (gauntlet) return `${gauntlet.bot} against each opponent${complete ? "" : ", so far"}`;
  return `${complete ? "Leaderboard" : "Standings so far"}${RANKED_BY[ranking?.by ?? "mean"]}`;
}
