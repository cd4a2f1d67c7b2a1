// A run's ranking, from its totals.
import { countGroups } from "../experiment/groups.js";
import { keyOf } from "../game/keys.js";
import { Stream } from "../game/stream.js";
import { hashWithSurroundings } from "../hosts/parts.js";
import { measuresOf } from "../match/kind.js";
import type { Job } from "../pool/job.js";
import { blocksOf, sumAt } from "../stats/totals.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/stopping.js";
import { certaintyOf, type Field, payoffsOf, type Ranked, RANKINGS, type Winnings } from "../stats/ranking.js";
import { playsByItsParts } from "./bot-log.js";
import { nextRound, partsOf, type RunState, scaleOf } from "./run-state.js";
import { isGauntlet, isSampled } from "./standings.js";
import type { Place, Ranking } from "./summary.js";

/** The ranking over these tables, if every group of their entries has met. At one table, `mean` has nothing to add to the rows. */
export function rankingOf(
  job: Job,
  state: RunState,
  tables: readonly number[],
  onShare?: (share: number) => void,
): Ranking | null {
  const { rankBy, terms } = job;
  const entries = [...new Set(tables.flatMap((table) => job.tables[table]!))].toSorted((a, b) => a - b);
  const rounds = nextRound(state) - state.from;
  const isWhole = !isGauntlet(job) && !isSampled(job) && tables.length === countGroups(entries.length, terms.seats);
  if (!isWhole || rounds === 0 || tables.length < (rankBy === "mean" ? 2 : 1)) return null;

  const { winnings, blocks, unit } = winningsAt(job, state, tables);
  const field = fieldOf(job, state, entries, tables, winnings);
  const rank = (sums: Winnings): Ranked[] => RANKINGS[rankBy](field, sums, unit);
  const placesIn = (sums: Winnings, share: number): number[] => {
    onShare?.(share);
    return rank(sums).map(({ place }) => place);
  };
  const ranked = rank(winnings);
  const stream = new Stream().seed(keyOf(terms.seed, "places"), 0, 0);
  const certainty =
    rounds < FEWEST_TELLING_ROUNDS
      ? null
      : certaintyOf(
          ranked.map(({ place }) => place),
          blocks,
          placesIn,
          stream,
        );
  const nameOf = (index: number): string => job.entries[entries[index]!]!.name;
  const places = ranked.map((own, index): Place => ({
    name: nameOf(index),
    ...own,
    ...(certainty?.[index] ?? { held: null, range: null }),
  }));
  const crowned = RANKINGS.runoff(field, winnings, unit).flatMap(({ place }, index) => (place === 1 ? index : []));
  const isUpset = rankBy === "mean" && !crowned.some((index) => ranked[index]!.place === 1);
  return {
    by: rankBy,
    places: places.toSorted((a, b) => a.place - b.place),
    ...(isUpset && { runoffWinner: nameOf(crowned[0]!) }),
  };
}

/** In the measure that the run ranks by: over the run, and in each block of it. `unit` makes a total a score. */
function winningsAt(
  job: Job,
  state: RunState,
  tables: readonly number[],
): { winnings: Winnings; blocks: Winnings[]; unit: number } {
  const { seats } = job.terms;
  const parts = partsOf(job, state);
  const measures = measuresOf(job.terms);
  const first = (measures.length - 1) * job.tables.length * seats;
  const cells = tables.flatMap((table) => job.tables[table]!.map((_, slot) => first + table * seats + slot));
  const gather = (at: (cell: number) => number): Winnings => new Float64Array(cells.map(at));
  const plays = parts.reduce((sum, part) => sum + part.totals.rounds * part.plays, 0);
  return {
    winnings: gather((cell) => Number(parts.reduce((sum, { totals }) => sum + sumAt(totals.sums, cell), 0n))),
    blocks: parts.flatMap(({ totals: { timeline, shape } }) =>
      blocksOf(timeline).map(({ sums }) => gather((cell) => sums[cell]! * shape.grains.at(-1)!)),
    ),
    unit: scaleOf(job, measures.at(-1)!) / plays,
  };
}

/** Two entries are copies if they are the same bot, or heads-up if they have the very same result against everyone. */
function fieldOf(
  job: Job,
  { botLog }: RunState,
  entries: readonly number[],
  tables: readonly number[],
  winnings: Winnings,
): Field {
  const seated = tables.map((table) => job.tables[table]!.map((entry) => entries.indexOf(entry)));
  const bots = entries.map((entry) =>
    playsByItsParts(job, botLog, entry) ? hashWithSurroundings(job.entries[entry]!) : null,
  );
  const field = { tables: seated, originals: bots.map((bot, index) => (bot === null ? index : bots.indexOf(bot))) };
  if (job.terms.seats > 2) return field;
  const results = payoffsOf(field, winnings).map((row) => row.join());
  return { ...field, originals: field.originals.map((original) => results.indexOf(results[original]!)) };
}
