// Seats a bot and one baseline: checks the baseline out, starts both, holds them to the controls, and times them.
import { InputError, Interrupted } from "../../base/errors.js";
import { isBreakdown } from "../../bot/fault.js";
import { hashOfEntry } from "../../hosts/parts.js";
import { aboutBaseline, openBaseline, type Origin, programOf, type Subject } from "../../play/baseline/baseline.js";
import { type Controls, SAMPLE } from "../../play/baseline/controls.js";
import type { Dispatcher } from "../../play/dispatcher.js";
import type { Sampled } from "../../play/tasks/sample.js";
import { jobOfVersions, renumbered, type Seating } from "../../play/versions.js";
import { withWorkers } from "../../play/with-workers.js";
import { BotFaultError, FaultStop, withoutAddress } from "../../pool/errors.js";
import type { Job, JobEntry } from "../../pool/job.js";
import type { QueueOptions } from "../../pool/play-options.js";
import { replayCommand } from "./output.js";
import type { Timing } from "./result.js";

/** A fault in a comparison, with the command that replays its hand, if one can. */
export class ComparisonFault extends BotFaultError {
  readonly replay: string | null;

  constructor({ message, fault, seed }: BotFaultError, replay: string | null) {
    super(message, fault, seed);
    this.replay = replay;
  }
}

/** Today's bot at its tables, ready to meet any baseline. */
export interface Challenger {
  readonly subject: Subject;
  readonly seating: Seating;
  readonly controls: Controls;
  readonly options: QueueOptions;
}

/** The two versions in a job of them, with the files that they have opened so far. */
export function versionsIn({ job }: Dispatcher): [bot: JobEntry, baseline: JobEntry] {
  return job.entries.slice(-2) as [JobEntry, JobEntry];
}

/** Whether two versions are known to be one bot. A command that names no file may run any code. */
export function isSameBot(subject: Subject, a: JobEntry, b: JobEntry): boolean {
  return (a.bot.command.length === 0 || programOf(subject) !== undefined) && hashOfEntry(a) === hashOfEntry(b);
}

/**
 * Has `play` use a dispatcher of the bot and a baseline. If the baseline throws, `play` is called again with the bot as
 * its substitute: most never do, and are spared the cost of one. Where hands may cost money, it has one from the start.
 */
export async function againstBaseline<T>(
  { subject, seating, controls, options }: Challenger,
  origin: Origin,
  play: (dispatcher: Dispatcher) => Promise<T>,
): Promise<T> {
  const about = <R>(work: () => R | Promise<R>): Promise<R> => aboutBaseline(origin.text, work);
  const baseline = await about(() => openBaseline(subject, origin));
  const bot = seating.job.entries[seating.entry]!;
  const index = seating.job.entries.length;
  const isPaid = seating.job.entries.some(({ repeatable }) => !repeatable);

  const playWith = async (hasSubstitute: boolean): Promise<T> => {
    const substitute = hasSubstitute && { substitute: index };
    const job = jobOfVersions(seating, [bot, { ...baseline.entry, name: `${bot.name} (baseline)`, ...substitute }]);
    let dispatcher: Dispatcher | undefined;
    const judgeFiles = (): Promise<void> =>
      about(() => dispatcher && controls.judgeFiles(...versionsIn(dispatcher), baseline.checkout));
    try {
      const result = await withWorkers(options, async (open) => {
        dispatcher = await open(job);
        await dispatcher.load().catch(adviseOnLoad);
        await judgeFiles();
        const started = { ...baseline, entry: { ...baseline.entry, bot: versionsIn(dispatcher)[1].bot } };
        if (isPaid || !hasSubstitute) await about(() => controls.afterStart(started, origin));
        return play(dispatcher);
      });
      await judgeFiles();
      return result;
    } catch (error) {
      if (error instanceof Interrupted) await judgeFiles();
      if (!(error instanceof FaultStop)) throw error;
      const isBaselines = error.report.entry === index + 1;
      if (isBaselines && !isBreakdown(error.report) && !hasSubstitute) return playWith(true);
      throw faultOf(error, job, isBaselines && isBreakdown(error.report), dispatcher!.botLog.fresh.length > 0);
    }
  };

  const adviseOnLoad = (error: unknown): never => {
    const isBaselines =
      error instanceof InputError && error.problems.every((line) => line.startsWith(baseline.entry.place));
    throw isBaselines ? new InputError([...error.problems, WAY_ON]) : error;
  };

  const faultOf = (error: FaultStop, job: Job, isBrokenBaseline: boolean, hasFreshCards: boolean): Error => {
    const { error: stop, version } = renumbered(seating, job, error);
    if (isBrokenBaseline) return new InputError([`${baseline.entry.place}: ${stop.message}`, WAY_ON]);
    // No replay from the config would deal fresh cards as they were.
    if (hasFreshCards) return new BotFaultError(stop.message, { ...stop.fault, address: null }, stop.seed);
    const { config } = subject;
    const { address } = stop.fault;
    const seated = version !== 1 ? null : origin.kind === "commit" ? `git:${origin.commit}` : origin.text;
    return new ComparisonFault(
      stop,
      typeof config === "string" && address ? replayCommand(config, stop.seed, address, bot.name, seated) : null,
    );
  };

  try {
    return await playWith(isPaid);
  } finally {
    // Only now, since a command may run in the baseline's folder until the workers have stopped.
    baseline.checkout?.remove();
  }
}

const WAY_ON =
  "A baseline that cannot play gives no verdict. Name one that can, such as the last commit or tag that worked";

/**
 * A turn has at least these matches, if time allows. A command's are short and many, so that it is asked in full
 * batches: the wait for its process to be scheduled would otherwise hide its own time.
 */
const MATCHES = { module: { deals: 20, rounds: 64 }, command: { deals: 2, rounds: 256 } };
/**
 * A turn grows until each version thinks for `leastMs`, or it takes `mostMs` in all. With a limit, the bot is too slow if
 * it is past the limit in all but four of 24 turns: for a bot just at the limit, that has a chance of under 0.1%.
 */
const TURNS = {
  withLimit: { count: 24, excused: 4, leastMs: 5, mostMs: 500 },
  without: { count: 8, excused: 0, leastMs: 0.5, mostMs: 100 },
};

/**
 * Times the two versions in turns, on the same deals and the same thread, so that a busy machine slows both alike.
 * Without a limit, it gives `null` for a bot whose calls may cost money, and for one that breaks down in the sample.
 */
export async function timeVersions(
  dispatcher: Dispatcher,
  { subject, seating: { slots } }: Challenger,
  maxSlowdown: number | null,
): Promise<Timing | null> {
  if (
    maxSlowdown === null &&
    versionsIn(dispatcher).some(({ repeatable, concurrency }) => !repeatable || concurrency !== null)
  )
    return null;
  const { count, excused, leastMs, mostMs } = maxSlowdown === null ? TURNS.without : TURNS.withLimit;
  const matches = versionsIn(dispatcher).some(({ bot }) => bot.command.length > 0) ? MATCHES.command : MATCHES.module;
  const slot = 31 - Math.clz32(slots[0]!);
  const turns: Sampled[][] = [];
  try {
    for (let from = 0, rounds = 1, isGrown = false; turns.length < count; from += rounds) {
      const order = <T>(pair: T[]): T[] => (turns.length % 2 === 0 ? pair : pair.toReversed());
      const plan = {
        name: SAMPLE,
        input: slot,
        from,
        to: from + rounds,
        deals: matches.deals,
        tables: order([0, slots.length]),
      };
      const piece = await dispatcher.once(plan);
      const turn = order(piece.value);
      if (turn.some(({ decisions }) => decisions === 0) && rounds >= matches.rounds) return null;
      isGrown ||= piece.ms >= mostMs || (rounds >= matches.rounds && turn.every(({ ms }) => ms >= leastMs));
      if (isGrown) turns.push(turn);
      else rounds *= 2;
    }
  } catch (error) {
    if (!(error instanceof FaultStop)) throw error;
    if (maxSlowdown === null) return null;
    const stop = withoutAddress(error);
    throw error.report.entry === dispatcher.job.entries.length - 1 ? new InputError([stop.message, WAY_ON]) : stop;
  }
  const msOf = ({ ms, decisions }: Sampled): number => ms / Math.max(1, decisions);
  const sorted = (of: (turn: Sampled[]) => number): number[] => turns.map(of).toSorted((a, b) => a - b);
  // A busy machine, and code that is not compiled yet, only ever add time, so the quicker turns are nearer the truth.
  const [ms, baselineMs] = [0, 1].map((side) => sorted((turn) => msOf(turn[side]!))[count / 4 - 1]!) as [
    number,
    number,
  ];
  const slowdown = ms / baselineMs;
  const leastSlowdown = Math.min(slowdown, sorted(([own, other]) => msOf(own!) / msOf(other!))[excused]!);
  const isTooSlow =
    maxSlowdown !== null && leastSlowdown > maxSlowdown && !isSameBot(subject, ...versionsIn(dispatcher));
  return { ms, baselineMs, slowdown, maxSlowdown, isTooSlow };
}
