// What a report shows that the summary does not hold: each bot's course through the run, and the hands to step through.
import { InputError, isOutage } from "../../base/errors.js";
import type { HandStory } from "../../formats/story.js";
import { addressFlags, addressOf, type HandAddress, kindOf, measuresOf, positionOf } from "../../match/kind.js";
import { type Published, published } from "../../output/disclosure.js";
import { scoredRows } from "../../output/leaderboard.js";
import { openReplayer } from "../../play/replayer.js";
import { changedBots } from "../../play/stored-checks.js";
import { withWorkers } from "../../play/with-workers.js";
import { BotFaultError } from "../../pool/errors.js";
import type { Job } from "../../pool/job.js";
import { type PlayOptions, warn } from "../../pool/play-options.js";
import { tablesInPlay } from "../../standings/bot-log.js";
import { subjectAt } from "../../standings/meetings.js";
import { partsOf, type RunState, scaleOf } from "../../standings/run-state.js";
import { prizeRangeOf } from "../../standings/standings.js";
import { type Row, scoreOf, type Summary } from "../../standings/summary.js";
import { bounded, type Estimate } from "../../stats/interval.js";
import type { Subject } from "../../stats/scores.js";
import { EXTREMES, extremesOf } from "../../stats/style.js";
import { blocksOf, rowOf, type Totals } from "../../stats/totals.js";
import { readFinishedGrade, readGradedHands } from "../../store/grade-files.js";
import type { StoredRun } from "../../store/stored-run.js";
import { readResults } from "../../store/stored-summary.js";
import type { Contender, Moment } from "./charts.js";
import { examplesOf, type ShownGrade, shownGrade } from "./graded.js";

/** A subject's score, less a rival's, up to its `end`. Bands take the spread between rounds from there, so they end on its interval. */
function courseTo(end: Estimate, job: Job, state: RunState, subject: Subject, rival?: Subject): Moment[] {
  const measures = measuresOf(job.terms);
  const measure = measures.length - 1;
  const { grains, tables, seats } = state.totals.shape;
  const unit = grains[measure]! * scaleOf(job, measures[measure]!);
  const shareOf = (sums: Float64Array, of: Subject): number =>
    of.rows.reduce((total, row) => total + sums[measure * tables * seats + row]!, 0) / of.seats;
  let [rounds, plays, sum] = [0, 0, 0];
  const running = partsOf(job, state).flatMap((part) =>
    blocksOf(part.totals.timeline).map((block) => {
      rounds += block.rounds;
      plays += block.rounds * part.plays;
      sum += shareOf(block.sums, subject) - (rival ? shareOf(block.sums, rival) : 0);
      return { rounds, plays, value: (unit * sum) / plays };
    }),
  );
  const { score } = kindOf(job.terms);
  return running.map((point) => {
    // The timeline is rounded, and the summary is exact.
    const value = point.plays === plays ? end.mean : point.value;
    const wider = Math.sqrt(plays / point.plays);
    const margin = end.ci95 === null ? 0 : (end.ci95[1] - end.mean) * wider;
    const [low, high] =
      score.isShare && end.stderr !== null
        ? bounded({ mean: value, stderr: end.stderr * wider }, point.rounds, prizeRangeOf(job)).ci95!
        : [value - margin, value + margin];
    const totalOf = (rate: number): number => ((rate - score.par(job.terms)) * point.plays) / score.per;
    return {
      plays: point.plays,
      rate: { value, low, high },
      total: { value: totalOf(value), low: totalOf(low), high: totalOf(high) },
    };
  });
}

export interface BotReport extends Contender {
  readonly row: Row;
  /** Wins and then losses, each biggest first. A `story` is `null` if its hand no longer comes out as it did. */
  readonly bigHands: readonly (BigHand & { readonly story: HandStory | null })[];
}

export interface ReportData extends StoredRun, Published {
  readonly summary: Summary;
  /** The bots that have a rank: the graded one, and then the best first. */
  readonly bots: readonly BotReport[];
  /** What is ranked: those bots, or in a gauntlet the first bot's leads. */
  readonly contenders: readonly Contender[];
  /** `null` unless `razz grade` made the run. */
  readonly grade: ShownGrade | null;
  /** The hands that were played again, by the flags that name them. */
  readonly stories: ReadonlyMap<string, HandStory | null>;
  /** What the report lacks, and why. */
  readonly gaps: readonly string[];
}

/** Where a bot is counted: its row in each of a run's totals, at each table that is in play. */
export function rowsOf(job: Job, state: RunState, name: string): { table: number; row: number; totals: Totals }[] {
  return tablesInPlay(state.botLog, job).flatMap((table) => {
    const entries = job.tables[table]!;
    const slot = entries.findIndex((entry) => job.entries[entry]!.name === name);
    return slot < 0
      ? []
      : partsOf(job, state).map(({ totals }) => ({ table, row: rowOf(table, entries, slot), totals }));
  });
}

type BigHand = HandAddress & { readonly chips: number };

function biggestOf(job: Job, state: RunState, name: string): BigHand[] {
  const hands = rowsOf(job, state, name).flatMap(({ table, row, totals }) => {
    const { wins, losses } = extremesOf(totals, row);
    return [...wins, ...losses].map(({ chips, ...at }) => ({ chips, ...addressOf(job.terms, { ...at, table }) }));
  });
  const biggest = hands.toSorted((a, b) => Math.abs(b.chips) - Math.abs(a.chips));
  return [1, -1].flatMap((sign) => biggest.filter(({ chips }) => sign * chips > 0).slice(0, EXTREMES));
}

/** So many hands are played again at a time. */
const BATCH = 2 * EXTREMES;

/** The stories of some hands, but for those that cannot be played here, or whose bots no longer play as they did. */
function retell(run: StoredRun, hands: HandAddress[], options: PlayOptions): Promise<ReportData["stories"]> {
  const { job, state } = run;
  return withWorkers({ ...options, onPrint() {}, onWarning() {} }, async (open) => {
    const replayer = await openReplayer(open, { job, run }, options);
    const stories = new Map<string, HandStory | null>();
    const played: HandAddress[] = [];
    const tell = async (hand: HandAddress): Promise<void> => {
      try {
        const { story, fromRecord } = await replayer.replayHand(positionOf(job.terms, hand));
        stories.set(addressFlags(hand), story);
        if (!fromRecord) played.push(hand);
      } catch (error) {
        if (isOutage(error) || !(error instanceof InputError || error instanceof BotFaultError)) throw error;
      }
    };
    for (let done = 0; done < hands.length; done += BATCH) {
      options.onProgress?.({ hands: done, share: done / hands.length, workers: replayer.dispatcher.pool.workers });
      await Promise.all(hands.slice(done, done + BATCH).map(tell));
    }
    const tables = played.map(({ table }) => table - 1);
    const changed = await changedBots(replayer.dispatcher, state!, tables);
    for (const hand of played)
      if (job.tables[hand.table - 1]!.some((entry) => changed.has(entry))) stories.delete(addressFlags(hand));
    return stories;
  });
}

/** All that the report of a results folder shows. */
export async function reportData(
  folder: string,
  options: PlayOptions & { readonly reveal?: boolean | undefined },
): Promise<ReportData> {
  const run = await readResults(folder, options);
  const { job, state } = run;
  const { seed, summary } = options.reveal ? { ...run, seed: job.terms.seed } : published(job, run.summary);
  const stored = readFinishedGrade(run);
  const grade =
    stored &&
    (seed === null
      ? shownGrade({ ...stored, seed: "left out", costliest: [] }, [])
      : shownGrade(stored, readGradedHands(run)?.hands ?? []));
  const rows = scoredRows(summary).toSorted((a, b) => Number(b.name === grade?.bot) - Number(a.name === grade?.bot));
  const showsHands = state !== null && seed !== null;
  const biggest = rows.map(({ name }) => (showsHands ? biggestOf(job, state, name) : []));
  const examples = (grade ? examplesOf(grade) : []).map(({ hand }) => ({ table: 1, hand }));
  const stories = showsHands ? await retell(run, [...biggest.flat(), ...examples], options) : new Map<string, null>();

  /** Of a bot at the tables where `met` sits, less that one's own score if they do not sit there alone. */
  const courseOf = (end: Estimate, bot: string, met = bot): Moment[] => {
    if (!state) return [];
    const tables = [...new Set(rowsOf(job, state, met).map(({ table }) => table))];
    const rival = met === bot || job.terms.seats === 2 ? undefined : subjectAt(job, tables, met);
    return courseTo(end, job, state, subjectAt(job, tables, bot), rival);
  };
  const bots = rows.map((row, index) => ({
    ...scoreOf(row),
    name: row.name,
    row,
    course: courseOf(scoreOf(row), row.name),
    bigHands: biggest[index]!.map((hand) => {
      const story = stories.get(addressFlags(hand));
      const isSame = story?.seats.some(({ name, chips }) => name === row.name && chips === hand.chips);
      return { ...hand, story: isSame ? story! : null };
    }),
  }));
  const { bot: first, opponents } = summary.gauntlet ?? {};
  const leads = opponents?.map(({ name, lead }) => ({
    ...lead,
    name: `vs ${name}`,
    course: courseOf(lead, first!, name),
  }));
  const lost = bots.flatMap(({ bigHands }) => bigHands).filter(({ story }) => story === null).length;
  const gaps = [
    !state && "The results folder has no checkpoint, so winnings over time and the biggest hands are left out.",
    lost > 0 &&
      `${lost} of the biggest hands are in no record, and the stored bots no longer play them as they did, so those cannot be stepped through. razz reproduce says more.`,
  ].filter((gap) => gap !== false);
  for (const gap of gaps) warn(options, `Warning: ${gap}`);
  return { ...run, seed, summary, bots, contenders: leads ?? bots, grade, stories, gaps };
}
