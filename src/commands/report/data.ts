import { InputError, isOutage } from "../../base/errors.js";
import type { HandStory } from "../../formats/story.js";
import { addressOf, type HandAddress, type HandPosition, positionOf } from "../../match/address.js";
import { isFreezeout } from "../../match/terms.js";
import { changedEntries } from "../../play/repeat-check.js";
import { openReplayer } from "../../play/replayer.js";
import { tablesInPlay } from "../../standings/bot-log.js";
import { BotFaultError } from "../../pool/errors.js";
import type { Job } from "../../pool/job.js";
import { type PlayOptions, warn } from "../../pool/play-options.js";
import { withWorkers } from "../../play/with-workers.js";
import { readFinishedGrade, readGradedHands } from "../../store/grade-files.js";
import { type Published, published } from "../../output/disclosure.js";
import { type Matrix, matrixOf } from "../../output/matrix.js";
import { partsOf, type RunState } from "../../standings/run-state.js";
import { refuseOtherSeed, type StoredRun } from "../../store/stored-run.js";
import { readResults } from "../../store/stored-summary.js";
import type { Row, Summary } from "../../standings/summary.js";
import { type Extreme, EXTREMES, extremesOf } from "../../stats/counts.js";
import type { Slice } from "../../stats/style.js";
import { rowOf } from "../../stats/totals.js";
import { courseOf, type Moment, MOST_TOGETHER } from "./figures.js";
import { examplesOf, type ShownGrade } from "./graded.js";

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
