// How each kind of match has its scores shown, in a terminal, a report and an exported leaderboard.
import type { Row } from "../standings/summary.js";
import type { Opponent } from "../stats/gauntlet.js";
import type { Estimate } from "../stats/interval.js";
import type { Column, Figures } from "./table.js";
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
export function formatAmount(amount: number): string {
  return `${amount < 0 ? "-" : ""}${(Math.abs(amount) < 1e9 ? formatCount : formatRoughly)(Math.abs(amount))}`;
}

export const AMOUNTS: readonly Column<Row | Opponent>[] = [
  { title: "hands", of: ({ hands }) => formatAmount(hands) },
  { title: "chips", of: ({ chips }) => `${chips > 0 ? "+" : ""}${formatAmount(chips)}` },
];

interface Display {
  /** The leaderboard's columns. */
  readonly columns: readonly Column<Row>[];
  /** Those of them that stay beside the columns of another ranking, and one score of that ranking. */
  readonly mainColumns: readonly string[];
  readonly score: (score: number) => string;
  /** The columns in full, for CSV. A bot with no rank has none. */
  readonly figures: (row: Row) => Figures;
  /** What follows "is ahead of". Heads-up, `size` is the leader's own score. */
  readonly lead: (size: number, isHeadsUp: boolean) => string;
}

const WINNINGS: Display = {
  columns: [
    ...AMOUNTS,
    { title: "bb100", of: ({ bb100 }) => formatSigned(bb100!) },
    { title: "95%", of: ({ ci95 }) => formatMargin(ci95) },
    { title: "win rate", of: ({ winRate }) => formatPercent(winRate) },
  ],
  mainColumns: ["hands", "bb100", "95%"],
  score: formatSigned,
  figures: ({ bb100, stderr, ci95, raw }) => ({
    bb100,
    stderr,
    ci95Low: ci95?.[0],
    ci95High: ci95?.[1],
    rawBb100: raw.bb100,
  }),
  lead: (size) => `by ${size.toFixed(2)} bb100`,
};

const TOURNAMENTS: Display = {
  columns: [
    { title: "wins", of: ({ tournaments }) => formatAmount(tournaments!.wins) },
    { title: "win share", of: ({ tournaments }) => formatEstimate(tournaments!.winShare, "%") },
    { title: "mean place", of: ({ tournaments }) => formatEstimate(tournaments!.meanPlace, "") },
    { title: "prize share", of: ({ tournaments }) => formatEstimate(tournaments!.prizeShare, "%") },
  ],
  mainColumns: ["wins", "prize share"],
  score: formatPercent,
  figures({ tournaments: record }) {
    const estimates = (["winShare", "meanPlace", "prizeShare"] as const).flatMap((key) => [
      [key, record?.[key].mean],
      [`${key}Low`, record?.[key].ci95?.[0]],
      [`${key}High`, record?.[key].ci95?.[1]],
    ]);
    return { tournaments: record?.played, wins: record?.wins, ...Object.fromEntries(estimates) };
  },
  lead: (size, isHeadsUp) => `${isHeadsUp ? "with" : "by"} ${formatPercent(size)} of the prizes`,
};

/** How the rows of a run are shown, told from one that has a rank. */
export function displayOf({ tournaments }: Row): Display {
  return tournaments ? TOURNAMENTS : WINNINGS;
}
