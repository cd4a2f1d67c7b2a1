// What a report shows that the summary does not hold: each bot's course through the run, and the hands to step through.
import { InputError, isOutage } from "../../base/errors.js";
import type { HandStory } from "../../formats/story.js";
import { addressOf, type HandAddress, type HandPosition, kindOf, measuresOf, positionOf } from "../../match/kind.js";
import { isFreezeout } from "../../match/terms.js";
import { type Published, published } from "../../output/disclosure.js";
import { type Matrix, matrixOf } from "../../output/matrix.js";
import { changedEntries } from "../../play/repeat-check.js";
import { openReplayer } from "../../play/replayer.js";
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
import { type Extreme, EXTREMES, extremesOf, type Slice } from "../../stats/style.js";
import type { Opponent } from "../../stats/head-to-head.js";
import type { Subject } from "../../stats/scores.js";
import { blocksOf, rowOf } from "../../stats/totals.js";
import { readFinishedGrade, readGradedHands } from "../../store/grade-files.js";
import { refuseOtherSeed, type StoredRun } from "../../store/stored-run.js";
import { readResults } from "../../store/stored-summary.js";
import { examplesOf, type ShownGrade } from "./graded.js";

/** The most bots in a chart that sets them all against each other. */
export const MOST_TOGETHER = 40;

/** A value, and the edges of its 95% band. */
export interface Banded {
  readonly value: number;
  readonly low: number;
  readonly high: number;
}

/** Where a bot stood after so many hands, or tournaments, at each table. */
export interface Moment {
  readonly plays: number;
  /** Its score so far. */
  readonly rate: Banded;
  /** The big bets that it had won; in a freezeout, prize pools above an even share. Both are means over its tables. */
  readonly total: Banded;
}

/** A row's course through the run. */
function courseOf(job: Job, state: RunState, row: Row): Moment[] {
  return courseTo(scoreOf(row), job, state, subjectAt(job, tablesInPlay(state.botLog, job), row.name));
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

/** One of a bot's biggest wins or losses. */
export interface BigHand {
  readonly address: HandAddress;
  readonly chips: number;
  /** `null` if it no longer comes out as it did. */
  readonly story: HandStory | null;
}

/** A slice of a bot's hands, and what they come to for each 100 of them: big bets, or in a freezeout, chips. */
export interface RatedSlice extends Slice {
  readonly per100: number | null;
}

export interface BotReport {
  readonly row: Row;
  /** Empty if the folder has no checkpoint. */
  readonly course: readonly Moment[];
  readonly byDoor: readonly RatedSlice[];
  /** Rated over all of its hands, so that the streets add up to its result. */
  readonly byStreet: readonly RatedSlice[];
  /** Wins and then losses, each biggest first. */
  readonly bigHands: readonly BigHand[];
}

export interface ReportData extends StoredRun {
  readonly summary: Summary;
  readonly seed: Published["seed"];
  /** The bots that have a rank: the graded one, and then the best first. */
  readonly bots: readonly BotReport[];
  readonly matrix: Matrix;
  /** `null` unless `razz grade` made the run. */
  readonly grade: ShownGrade | null;
  /** What the report lacks, and why. */
  readonly gaps: readonly string[];
}

function biggestOf(job: Job, state: RunState, name: string): (Extreme & { table: number })[] {
  const hands = tablesInPlay(state.botLog, job).flatMap((table) => {
    const entries = job.tables[table]!;
    const slot = entries.findIndex((entry) => job.entries[entry]!.name === name);
    return (slot < 0 ? [] : partsOf(job, state)).flatMap(({ totals }) => {
      const { wins, losses } = extremesOf(totals, rowOf(table, entries, slot));
      return [...wins, ...losses].map((extreme) => ({ ...extreme, table }));
    });
  });
  return [1, -1].flatMap((sign) =>
    hands
      .filter(({ chips }) => sign * chips > 0)
      .toSorted((a, b) => sign * (b.chips - a.chips))
      .slice(0, EXTREMES),
  );
}

/** Plays a hand again, or gives `null` if that cannot be done here, or if the bots no longer play as they did. */
type Retell = (position: HandPosition) => Promise<HandStory | null>;

function withRetelling<T>(
  run: StoredRun,
  state: RunState,
  options: PlayOptions,
  work: (retell: Retell) => Promise<T>,
): Promise<T> {
  const { job } = run;
  return withWorkers({ ...options, onPrint() {}, onWarning() {} }, async (open) => {
    const replayer = await openReplayer(open, { job, run });
    for (const problem of replayer.damage) warn(options, `Warning: ${problem}.`);
    let changed: Promise<readonly number[]> | undefined;
    const hasChanged = async (table: number): Promise<boolean> => {
      const entries = await (changed ??= changedEntries(replayer.dispatcher, state.passed));
      return [...entries, ...state.botLog.unrepeatable].some((entry) => job.tables[table]!.includes(entry));
    };
    return work(async (position) => {
      const replayed = await replayer.replayHand(position).catch((error: unknown) => {
        if (!isOutage(error) && (error instanceof InputError || error instanceof BotFaultError)) return null;
        throw error;
      });
      return replayed && (replayed.fromRecord || !(await hasChanged(position.table))) ? replayed.story : null;
    });
  });
}

function bigHandsOf(job: Job, state: RunState, name: string, retell: Retell): Promise<BigHand[]> {
  const hands = biggestOf(job, state, name).map(async ({ chips, ...position }): Promise<BigHand> => {
    const story = await retell(position);
    const isSame = story?.seats.some((seat) => seat.name === name && seat.chips === chips);
    return { address: addressOf(job.terms, position), chips, story: isSame ? story : null };
  });
  return Promise.all(hands);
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
  const grade = readFinishedGrade(run);
  const isGraded = (row: Row): number => Number(row.name === grade?.bot);
  const rows = summary.bots.filter(({ style }) => style !== undefined).toSorted((a, b) => isGraded(b) - isGraded(a));
  const gradedHands = (grade && readGradedHands(run)?.hands) ?? [];
  const bigHands: BigHand[][] = [];
  const stories = new Map<number, HandStory | null>();
  if (state && (seed !== null || grade)) {
    await withRetelling(run, state, options, async (retell) => {
      for (const { name } of seed === null ? [] : rows) bigHands.push(await bigHandsOf(job, state, name, retell));
      for (const { hand } of grade ? examplesOf(grade, gradedHands) : [])
        stories.set(hand, await retell(positionOf(job.terms, { table: 1, hand })));
    });
  }
  const unit = isFreezeout(job.terms) ? 1 : job.terms.rules.bigBet;
  const rated = (slice: Slice, hands: number): RatedSlice => ({
    ...slice,
    per100: slice.hands === 0 ? null : (100 * slice.chips) / unit / hands,
  });

  const lost = bigHands.flat().filter(({ story }) => story === null).length;
  const gaps = [
    ...(state
      ? []
      : ["The results folder has no checkpoint, so winnings over time and the biggest hands are left out."]),
    ...(lost > 0
      ? [
          `${lost} of the biggest hands are in no record, and the stored bots no longer play them as they did, so those cannot be stepped through. razz reproduce says more.`,
        ]
      : []),
  ];
  for (const gap of gaps) warn(options, `Warning: ${gap}`);
  const bots = rows.map((row, index): BotReport => ({
    row,
    course: state ? courseOf(job, state, row) : [],
    byDoor: row.style!.byDoor.map((slice) => rated(slice, slice.hands)),
    byStreet: row.style!.byStreet.map((slice) => rated(slice, row.hands)),
    bigHands: bigHands[index] ?? [],
  }));
  return {
    ...run,
    seed,
    summary,
    bots,
    matrix: matrixOf(job, summary, state, MOST_TOGETHER),
    grade: grade && { ...grade, seed: seed ?? "left out", gradedHands, stories },
    gaps,
  };
}
