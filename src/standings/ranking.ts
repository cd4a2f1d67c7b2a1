// A run's ranking, from its totals.
import { countGroups } from "../experiment/groups.js";
import { keyOf } from "../game/keys.js";
import { Stream } from "../game/stream.js";
import { hashWithSurroundings } from "../hosts/parts.js";
import { measuresOf } from "../match/kind.js";
import type { Job } from "../pool/job.js";
import { certaintyOf, type Field, payoffsOf, RANKINGS, type Winnings } from "../stats/ranking.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/stopping.js";
import { blocksOf, sumAt } from "../stats/totals.js";
import { type BotLog, playsByItsParts } from "./bot-log.js";
import { countedTables, countRounds, partsOf, type RunState, scaleOf } from "./run-state.js";
import { isGauntlet, isSampled } from "./standings.js";
import type { Ranking } from "./summary.js";

/** The ranking, if every group of the entries that count has met. At one table, `mean` has nothing to add to the rows. */
export function rankingOf(job: Job, state: RunState, onShare: (share: number) => void): Ranking | null {
  const { rankBy, terms } = job;
  const tables = countedTables(job, state);
  const entries = [...new Set(tables.flatMap((table) => job.tables[table]!))].toSorted((a, b) => a - b);
  const isWhole = !isGauntlet(job) && !isSampled(job) && tables.length === countGroups(entries.length, terms.seats);
  if (!isWhole || countRounds(state) === 0 || tables.length < (rankBy === "mean" ? 2 : 1)) return null;

  // What each seat has won in the measure that the run ranks by: over the run, and in each block of it.
  const [parts, measures] = [partsOf(job, state), measuresOf(terms)];
  const first = (measures.length - 1) * job.tables.length * terms.seats;
  const cells = tables.flatMap((table) => job.tables[table]!.map((_, slot) => first + table * terms.seats + slot));
  const gather = (at: (cell: number) => number): Winnings => new Float64Array(cells.map(at));
  const winnings = gather((cell) => Number(parts.reduce((sum, { totals }) => sum + sumAt(totals.sums, cell), 0n)));
  const blocks = parts.flatMap(({ totals: { timeline, shape } }) =>
    blocksOf(timeline).map(({ sums }) => gather((cell) => sums[cell]! * shape.grains.at(-1)!)),
  );
  const unit =
    scaleOf(job, measures.at(-1)!) / parts.reduce((sum, { totals, plays }) => sum + totals.rounds * plays, 0);

  const seated = tables.map((table) => job.tables[table]!.map((entry) => entries.indexOf(entry)));
  const field = withLikeResults({ tables: seated, originals: originalsOf(job, state.botLog, entries) }, winnings);
  const placesIn = (sums: Winnings, by = rankBy): number[] => RANKINGS[by](field, sums, unit).map(({ place }) => place);
  const ranked = RANKINGS[rankBy](field, winnings, unit);
  const own = ranked.map(({ place }) => place);
  const resampled = (sums: Winnings, share: number): number[] => {
    onShare(share);
    return placesIn(sums);
  };
  const stream = new Stream().seed(keyOf(terms.seed, "places"), 0, 0);
  const certainty = countRounds(state) < FEWEST_TELLING_ROUNDS ? [] : certaintyOf(own, blocks, resampled, stream);
  const names = entries.map((entry) => job.entries[entry]!.name);
  const places = ranked.map((each, at) => ({ name: names[at]!, ...each, held: null, range: null, ...certainty[at] }));
  const runoff = rankBy === "mean" ? placesIn(winnings, "runoff") : own;
  const isUpset = !runoff.some((place, at) => place === 1 && own[at] === 1);
  const upset = isUpset && { runoffWinner: names[runoff.indexOf(1)]! };
  return { by: rankBy, places: places.toSorted((a, b) => a.place - b.place), ...upset };
}

/** For each of these entries, the first of them that is the same bot. */
function originalsOf(job: Job, botLog: BotLog, entries: readonly number[]): number[] {
  const bots = entries.map((entry) =>
    playsByItsParts(job, botLog, entry) ? hashWithSurroundings(job.entries[entry]!) : entry,
  );
  return bots.map((bot) => bots.indexOf(bot));
}

/** Heads-up, two entries are also copies if they have the very same result against everyone. */
function withLikeResults(field: Field, winnings: Winnings): Field {
  if (field.tables[0]!.length > 2) return field;
  const results = payoffsOf(field, winnings).map((row) => row.join());
  return { ...field, originals: field.originals.map((original) => results.indexOf(results[original]!)) };
}
