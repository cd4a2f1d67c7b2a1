// A bot's strength from its decisions. It plays an ordinary recorded run against a known opponent, and the record is
// then graded with no more questions to the bot.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError, option } from "../../base/errors.js";
import { countUpTo } from "../../base/quantities.js";
import { listOf } from "../../base/spelling.js";
import type { Config } from "../../experiment/config.js";
import { takeName } from "../../experiment/entries.js";
import { type Entry, entryNamed, type Experiment } from "../../experiment/experiment.js";
import { loadExperiment } from "../../experiment/load.js";
import { writing } from "../../files/write.js";
import { mostLoss, ruleProblems } from "../../game/rules.js";
import { MAX_SEATS, MIN_SEATS } from "../../game/seats.js";
import { hostOf } from "../../hosts/host.js";
import type { RecordedMatch } from "../../match/record.js";
import { isFreezeout, type Terms } from "../../match/terms.js";
import { warningOfPace } from "../../output/progress.js";
import { Dispatcher } from "../../play/dispatcher.js";
import { playUntil } from "../../play/driver.js";
import { playRun } from "../../play/play-run.js";
import { prepareRun } from "../../play/prepare-run.js";
import { FaultStop, withoutAddress } from "../../pool/errors.js";
import type { Job } from "../../pool/job.js";
import { type PlayOptions, type RunStart, warn } from "../../pool/play-options.js";
import type { Task } from "../../pool/task.js";
import { type OpenDispatcher, withWorkers } from "../../play/with-workers.js";
import { readGradedHands, refuseForeignGrade, writeGrade, writeGradedHands } from "../../store/grade-files.js";
import type { Grade } from "../../standings/grade.js";
import { lockFolder } from "../../store/lock.js";
import { readManifest } from "../../store/manifest.js";
import { unlessDamaged } from "../../store/stored-json.js";
import { readRun, recordOf, type StoredRun } from "../../store/stored-run.js";
import { DEFAULT_EFFORT, isGradeOf, playedHands, TOO_SLOW, UNSTEADY } from "./grader.js";
import type { Graded } from "./task.js";
import { gradeOf } from "./totals.js";

const MOST_EFFORT = 1_000_000;
const DEFAULT_HANDS = 1000;
const DEFAULT_CEILING = 20_000;
/** Every decision is kept in memory, and in one file. A bot that can play more needs no grade for its strength. */
const MOST_HANDS = 200_000;
/** A precision is first looked for after this many hands, and then each time that they have grown by a quarter. */
const FIRST_LOOK = 300;
const SAVE_MS = 5000;
/** Roughly how often the opponent is asked for a hand, for each unit of effort. */
const QUESTIONS = 4;
/** The built-in bots that can be the opponent, at a table that they accept. */
const KNOWN = ["cfr", "blueprint", "tight", "loose", "call", "raise", "random"].map((name) => `builtin:${name}`);

/** Which bot `grade` plays, against whom, and for how long. */
export interface GradeOptions extends PlayOptions {
  /** The name of the entry to grade. Default: the only one that is not built in. */
  readonly bot?: string | undefined;
  /** The known opponent: an entry's name, or a bot's path. Default: `builtin:cfr`, or `builtin:blueprint` above two seats. */
  readonly against?: string | undefined;
  /** The size of the table, where the opponent has every other seat. Default: 2. */
  readonly seats?: number | string | undefined;
  /** Default: 1,000; with `precision`, it is the ceiling, and 20,000 by default. */
  readonly hands?: number | string | undefined;
  /** Stops once the interval is within this many bb100 either way. */
  readonly precision?: number | string | undefined;
  /** How much is imagined for each decision: 1,000 by default. */
  readonly effort?: number | string | undefined;
  /** The results folder, or `true` for `results/BOT-graded-XXXXXXXX`. Without it, the library keeps nothing. */
  readonly out?: string | boolean | undefined;
  /** Overwrites whatever the folder holds. */
  readonly force?: boolean | undefined;
  /** Goes on with the folder's run, without asking the bot again. With more hands, it extends a finished one. */
  readonly resume?: boolean | undefined;
  /** Called once the bots have loaded, before the first hand. */
  readonly onStart?: ((start: RunStart) => void) | undefined;
}

/**
 * Plays one entry of a config against a known opponent, asking it once for each decision, and scores it by what those
 * decisions were worth. It rejects with `InputError` or `BotFaultError`, or if `signal` aborts, with an `AbortError`:
 * the folder can then be resumed.
 */
export async function grade(config: string | Config, options: GradeOptions): Promise<Grade> {
  const isKept = (options.out ?? false) !== false || options.resume === true;
  const scratch = isKept ? null : writing(tmpdir(), () => mkdtempSync(join(tmpdir(), "razz-grade-")));
  try {
    const own = scratch === null ? options : { ...options, out: scratch };
    return await withWorkers(options, (open) => playAndGrade(open, config, own, isKept));
  } finally {
    if (scratch !== null) rmSync(scratch, { recursive: true, force: true });
  }
}

/** Tries the opponent out, plays, grades the record, and goes on if that is too rough. */
async function playAndGrade(
  open: OpenDispatcher,
  config: string | Config,
  options: GradeOptions,
  isKept: boolean,
): Promise<Grade> {
  const usual = options.precision === undefined ? DEFAULT_HANDS : DEFAULT_CEILING;
  const asked = countUpTo(options.hands ?? usual, option("hands"), MOST_HANDS);
  const effort = options.effort === undefined ? null : countUpTo(options.effort, option("effort"), MOST_EFFORT);
  const prepared = await prepareRun(() => gradedExperiment(config, options, asked), options);
  const { job, path, request } = prepared;
  refuseForeignGrade(path!);
  const { precision } = request;
  const earlier = options.force && !options.resume ? null : readManifest(path!);
  if (!options.resume && earlier?.name === job.name) {
    throw new InputError(
      `${path} already holds a grade of "${job.entries[0]!.name}". To show, finish or extend it without asking the bot again, add ${option("resume", true)}. ` +
        `For a new one, choose another ${option("out")}, or overwrite it with ${option("force", true)}`,
    );
  }
  const stored = earlier && options.resume ? earlier.config.length : undefined;
  const ceiling = options.hands === undefined && precision === null ? (stored ?? asked) : asked;
  let length = precision === null ? ceiling : (stored ?? Math.min(ceiling, FIRST_LOOK));

  let first: Dispatcher | undefined;
  const questions = (length - (stored ?? 0)) * (effort ?? DEFAULT_EFFORT) * QUESTIONS;
  const onNews = warningOfPace(options, job.entries[1]!.name, () => questions / first!.pool.workers);
  // The workers take their job once, and it differs from stage to stage only in its length.
  const openStage: OpenDispatcher = async (stage, botLog) => {
    if (first) return new Dispatcher(stage, first.pool, options.signal, botLog);
    const { repeatable, bot } = stage.entries[1]!;
    if (!repeatable) throw notKnown(job, "sets repeatable: false");
    if (!hostOf(bot).sharesCode) throw notKnown(job, `runs as a command or in the sandbox, ${TOO_SLOW}`);
    first = await open(stage, botLog);
    const tryOut = { name: "grade" as const, input: { effort: 0 }, from: 0, to: 0, tables: [], onNews };
    const { value } = await first.once(tryOut).catch(rethrowImagined);
    if (typeof value === "string") throw notKnown(job, value);
    return first;
  };

  for (let stage = options; ; stage = { ...options, resume: true, force: false, onStart: undefined }) {
    const { onStart } = stage;
    const { state, stop } = await playRun(
      openStage,
      { ...prepared, job: { ...job, length }, request: { ...request, precision: null, lengthFromFlag: true } },
      { ...stage, isGraded: true, onStart: (start) => onStart?.({ ...start, folder: isKept ? start.folder : null }) },
    );
    if (stop) throw stop;
    if (state.botLog.unrepeatable.includes(1)) throw notKnown(job, UNSTEADY);
    const isMet = (grade: Grade): boolean => precision === null || isPrecise(grade, precision);
    const result = await gradeFolder(path!, first!, effort, (grade) => length >= ceiling || isMet(grade), options);
    if (isMet(result)) return result;
    if (length >= ceiling) {
      warn(
        options,
        `The grade reached its ceiling before a precision of ±${precision}. Extend it with ${option("resume", true)} and more ${option("hands")}.`,
      );
      return result;
    }
    // Whole matches, where they are short enough, so that no player is stopped half-way.
    const step = Math.min(job.terms.dealsPerMatch, FIRST_LOOK);
    length = Math.min(ceiling, Math.ceil((1.25 * length) / step) * step);
  }
}

function isPrecise({ bb100, ci95, warnings }: Grade, precision: number): boolean {
  return ci95 !== null && warnings.length === 0 && Math.max(bb100 - ci95[0], ci95[1] - bb100) <= precision;
}

/** `why` follows the opponent's name. */
function notKnown({ entries }: Job, why: string): InputError {
  return new InputError([
    `bot "${entries[1]!.name}" cannot be the opponent: it ${why}.`,
    `Give ${option("against")} one of ${listOf(KNOWN, "or")}; or a module of your own that answers at once, from the view alone, and mixes with weights`,
  ]);
}

function opponentIn(experiment: Experiment, against: string): Entry {
  const listed = experiment.entries.find(({ name }) => name === against);
  if (listed) return listed;
  if (!/[:./\\]/.test(against)) {
    const names = experiment.entries.map(({ name }) => name);
    throw new InputError(
      `${option("against", against)}: the config has no bot of that name. It has ${listOf(names, "and")}. A built-in bot is named as in builtin:tight`,
    );
  }
  const { entries } = loadExperiment({ bots: [against] }, { mayBeAlone: true, place: option("against") });
  if (entries.length > 1) throw new InputError(`${option("against", against)} matches several bots. Name one`);
  return entries[0]!;
}

/** One table, with the bot in one seat and the opponent in all the others. */
function gradedExperiment(config: string | Config, options: GradeOptions, length: number): Experiment {
  const experiment = loadExperiment(config, { seed: options.seed, mayBeAlone: true });
  const bot = entryNamed(experiment, options.bot);
  const seats = countUpTo(options.seats ?? MIN_SEATS, option("seats"), MAX_SEATS, MIN_SEATS);
  const opponent = opponentIn(experiment, options.against ?? (seats === 2 ? "builtin:cfr" : "builtin:blueprint"));
  const { rules, start } = experiment.terms;
  const problems = ruleProblems(rules, seats).map(({ message }) => `grade plays with ${seats} seats, but ${message}`);
  if (start.length > 0) problems.push('grade deals whole hands, and takes every card as random. Remove "start"');
  if (length * seats * mostLoss(rules) > Number.MAX_SAFE_INTEGER)
    problems.push(`${option("hands")} is too many for chips to stay exact at these stakes`);
  if (problems.length > 0) throw new InputError(problems);

  if (isFreezeout(experiment.terms))
    warn(options, "A grade plays no tournaments: every hand starts from the full stacks, at the first level's stakes.");

  // A fault that play went on from would be graded as a choice.
  const terms: Terms = {
    ...experiment.terms,
    format: "gauntlet",
    seats,
    duplicate: false,
    estimator: "plain",
    onFault: "stop",
  };
  return {
    ...experiment,
    name: takeName(`${bot.name}-graded`, new Set()),
    terms,
    length,
    sample: null,
    record: true,
    entries: [
      // That spares it the repeat check, and keeps each hand as soon as it is played.
      { ...bot, repeatable: false },
      { ...opponent, name: takeName(opponent.name, new Set([bot.name])), concurrency: null },
    ],
  };
}

function rethrowImagined(error: unknown): never {
  throw error instanceof FaultStop ? withoutAddress(error) : error;
}

/** All of a finished run's matches, by round. */
function recordedMatches(run: StoredRun): RecordedMatch[] {
  const { length, terms } = run.job;
  const record = recordOf(run);
  const matches = record.known({ from: 0, to: Math.ceil(length / terms.dealsPerMatch), tables: [0], fresh: [0] });
  if (matches.reduce((sum, { deals }) => sum + deals, 0) >= length)
    return matches.toSorted((a, b) => a.round - b.round);
  throw new InputError([...record.damage, `${run.folder} has no record of some of its hands, so it cannot be graded`]);
}

/** Grades the hands of a finished run that are not graded yet, and writes the grade if play will not go on. */
async function gradeFolder(
  path: string,
  { pool }: Dispatcher,
  effort: number | null,
  isLast: (grade: Grade) => boolean,
  options: GradeOptions,
): Promise<Grade> {
  const unlock = await lockFolder(path);
  try {
    const run = readRun(path);
    const { job } = run;
    const matches = recordedMatches(run);
    const earlier = unlessDamaged(
      () => readGradedHands(run),
      (problem) => warn(options, `${problem}. Its hands will be graded again.`),
    );
    // With no effort given, it goes on at that of before.
    const graded =
      earlier && earlier.effort === (effort ?? earlier.effort)
        ? earlier
        : { effort: effort ?? DEFAULT_EFFORT, hands: [] };
    const { hands } = graded;
    hands.splice(job.length);
    // Where the record was lost, the bot has played again, and maybe otherwise.
    for (const { number, hand } of playedHands(job.terms, matches, 0, hands.length))
      if (number < hands.length && !isGradeOf(hands[number]!, hand)) hands.length = number;
    // From now on the folder says that it is being graded, even after a kill.
    writeGradedHands(run, graded);

    let saveAt = performance.now() + SAVE_MS;
    const add = ({ value }: { value: Graded }): void => {
      if (typeof value === "string") throw notKnown(job, value);
      for (const hand of value) hands.push(hand);
      if (performance.now() < saveAt) return;
      writeGradedHands(run, graded);
      // The file grows, so it is written less and less often.
      saveAt = performance.now() + SAVE_MS + 2 * hands.length;
    };
    const known = ({ from, to }: Task): RecordedMatch[] =>
      matches.slice(Math.floor(from / job.terms.dealsPerMatch), Math.ceil(to / job.terms.dealsPerMatch));
    const plan = {
      name: "grade" as const,
      input: { effort: graded.effort },
      from: hands.length,
      to: job.length,
      tables: [],
      known,
    };
    // The bot is not asked, so its `concurrency` must not hold the workers back.
    const entries = job.entries.map((entry) => ({ ...entry, concurrency: null }));
    const dispatcher = new Dispatcher({ ...job, entries }, pool, options.signal);
    const rule = { add, hands: () => ({ played: hands.length, expected: job.length }) };
    await playUntil(dispatcher, plan, rule, options)
      .catch(rethrowImagined)
      .finally(() => writeGradedHands(run, graded));

    const result = gradeOf(job, graded.effort, hands);
    if (isLast(result)) writeGrade(run, result);
    return result;
  } finally {
    unlock();
  }
}
