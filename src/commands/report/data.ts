// What a report shows that the summary does not hold: each bot's course through the run, and the hands to step through.
import { InputError, isOutage } from "../../base/errors.js";
import type { HandStory } from "../../formats/story.js";
import { type HandPosition, kindOf, measuresOf, positionOf } from "../../match/kind.js";
import { type Published, published } from "../../output/disclosure.js";
import { scoredRows } from "../../output/leaderboard.js";
import { Replayer } from "../../play/replayer.js";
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
import type { Opponent } from "../../stats/head-to-head.js";
import type { Subject } from "../../stats/scores.js";
import { EXTREMES, extremesOf } from "../../stats/style.js";
import { blocksOf, rowOf } from "../../stats/totals.js";
import { readFinishedGrade, readGradedHands } from "../../store/grade-files.js";
import { refuseOtherSeed, type StoredRun } from "../../store/stored-run.js";
import { readResults } from "../../store/stored-summary.js";
import { examplesOf, type ShownGrade } from "./graded.js";

/** A value, and the edges of its 95% band. */
export interface Banded {
  readonly value: number;
  readonly low: number;
  readonly high: number;
}

/** Where a bot stood after so many hands, or tournaments, at each table. */
interface Moment {
  readonly plays: number;
  /** Its score so far. */
  readonly rate: Banded;
  /** The big bets that it had won; in a freezeout, prize pools above an even share. Both are means over its tables. */
  readonly total: Banded;
}

/** The course of a gauntlet's first bot against one opponent. */
export function leadCourseOf(job: Job, state: RunState, { name, lead }: Opponent): Moment[] {
  const shared = tablesInPlay(state.botLog, job).filter((table) =>
    job.tables[table]!.some((entry) => job.entries[entry]!.name === name),
  );
  const rival = job.terms.seats === 2 ? undefined : subjectAt(job, shared, name);
  return courseTo(lead, job, state, subjectAt(job, shared, job.entries[0]!.name), rival);
}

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

/** A hand that the page shows. Its `story` stays `null` if it no longer comes out as it did. */
interface Retold {
  readonly position: HandPosition;
  story: HandStory | null;
}

export interface BotReport {
  readonly row: Row;
  /** Empty if the folder has no checkpoint. */
  readonly course: readonly Moment[];
  /** Wins and then losses, each biggest first. */
  readonly bigHands: readonly (Retold & { readonly chips: number })[];
}

export interface ReportData extends StoredRun, Published {
  readonly summary: Summary;
  /** The bots that have a rank: the graded one, and then the best first. */
  readonly bots: readonly BotReport[];
  /** `null` unless `razz grade` made the run. */
  readonly grade: ShownGrade | null;
  /** What the report lacks, and why. */
  readonly gaps: readonly string[];
}

function biggestOf(job: Job, state: RunState, name: string): BotReport["bigHands"] {
  const hands = tablesInPlay(state.botLog, job).flatMap((table) => {
    const entries = job.tables[table]!;
    const slot = entries.findIndex((entry) => job.entries[entry]!.name === name);
    return (slot < 0 ? [] : partsOf(job, state)).flatMap(({ totals }) => {
      const { wins, losses } = extremesOf(totals, rowOf(table, entries, slot));
      return [...wins, ...losses].map(({ chips, ...at }) => ({ chips, position: { ...at, table }, story: null }));
    });
  });
  return [1, -1].flatMap((sign) =>
    hands
      .filter(({ chips }) => sign * chips > 0)
      .toSorted((a, b) => sign * (b.chips - a.chips))
      .slice(0, EXTREMES),
  );
}

/** So many hands are played again at a time. */
const BATCH = 2 * EXTREMES;

/** Gives each hand its story, unless it cannot be played here, or the bots no longer play as they did. */
function retell(run: StoredRun, state: RunState, hands: readonly Retold[], options: PlayOptions): Promise<void> {
  const { job } = run;
  return withWorkers({ ...options, onPrint() {}, onWarning() {} }, async (open) => {
    const replayer = await Replayer.open(open, { job, run }, null);
    for (const problem of replayer.record!.damage) warn(options, `Warning: ${problem}.`);
    const played: Retold[] = [];
    const tell = async (hand: Retold): Promise<void> => {
      try {
        const { story, fromRecord } = await replayer.replayHand(hand.position);
        hand.story = story;
        if (!fromRecord) played.push(hand);
      } catch (error) {
        if (isOutage(error) || !(error instanceof InputError || error instanceof BotFaultError)) throw error;
      }
    };
    for (let done = 0; done < hands.length; done += BATCH) {
      options.onProgress?.({ hands: done, share: done / hands.length, workers: replayer.dispatcher.pool.workers });
      await Promise.all(hands.slice(done, done + BATCH).map(tell));
    }
    const tables = played.map(({ position }) => position.table);
    const changed = await changedBots(replayer.dispatcher, state, tables);
    for (const hand of played)
      if (job.tables[hand.position.table]!.some((entry) => changed.has(entry))) hand.story = null;
  });
}

/** All that the report of a results folder shows. */
export async function reportData(
  folder: string,
  options: PlayOptions & { readonly reveal?: boolean | undefined },
): Promise<ReportData> {
  const run = await readResults(folder);
  const { job, state } = run;
  const { seed, summary } = options.reveal
    ? { seed: job.terms.seed, summary: run.summary }
    : published(job, run.summary);
  refuseOtherSeed(run, options.seed);
  const showsCards = seed !== null;
  const stored = readFinishedGrade(run);
  const grade = stored && (showsCards ? stored : { ...stored, seed: "left out", costliest: [] });
  const examples = (grade && showsCards ? examplesOf(grade, readGradedHands(run)?.hands ?? []) : []).map((example) => ({
    ...example,
    position: positionOf(job.terms, { table: 1, hand: example.hand }),
    story: null,
  }));
  const isGraded = (row: Row): number => Number(row.name === grade?.bot);
  const bots = scoredRows(summary)
    .toSorted((a, b) => isGraded(b) - isGraded(a))
    .map((row): BotReport => ({
      row,
      course: state
        ? courseTo(scoreOf(row), job, state, subjectAt(job, tablesInPlay(state.botLog, job), row.name))
        : [],
      bigHands: state && showsCards ? biggestOf(job, state, row.name) : [],
    }));
  if (state && showsCards)
    await retell(run, state, [...bots.flatMap(({ bigHands }) => bigHands), ...examples], options);

  const lost = bots.flatMap(({ row, bigHands }) =>
    bigHands.filter(({ story, chips }) => !story?.seats.some((seat) => seat.name === row.name && seat.chips === chips)),
  );
  for (const hand of lost) hand.story = null;
  const gaps = [
    !state && "The results folder has no checkpoint, so winnings over time and the biggest hands are left out.",
    lost.length > 0 &&
      `${lost.length} of the biggest hands are in no record, and the stored bots no longer play them as they did, so those cannot be stepped through. razz reproduce says more.`,
  ].filter((gap) => gap !== false);
  for (const gap of gaps) warn(options, `Warning: ${gap}`);
  return { ...run, seed, summary, bots, grade: grade && { ...grade, examples }, gaps };
}
