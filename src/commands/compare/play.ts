// Seats a bot and one baseline: checks the baseline out, starts both, holds them to the controls, and times them.
import { InputError, Interrupted } from "../../base/errors.js";
import { isBreakdown } from "../../bot/fault.js";
import { aboutBaseline, openBaseline, type Origin, type Subject } from "../../play/baseline/baseline.js";
import type { Controls } from "../../play/baseline/controls.js";
import { isPaid, type Seating, type Versions, withVersions } from "../../play/versions.js";
import { BotFaultError, FaultStop, withoutAddress } from "../../pool/errors.js";
import type { QueueOptions } from "../../pool/play-options.js";
import { replayCommands } from "./output.js";
import type { Timing } from "./result.js";

/** Today's bot at its tables, ready to meet any baseline. */
export interface Challenger {
  readonly subject: Subject;
  readonly seating: Seating;
  readonly controls: Controls;
  readonly options: QueueOptions;
}

const WAY_ON =
  "A baseline that cannot play gives no verdict. Name one that can, such as the last commit or tag that worked";

/**
 * Has `play` use the bot and a baseline. If the baseline throws, `play` is called again with the bot as its substitute:
 * most never do, and are spared the cost of one. Where hands may cost money, it has one from the start.
 */
export async function againstBaseline<T>(
  { subject, seating, controls, options }: Challenger,
  origin: Origin,
  play: (versions: Versions) => Promise<T>,
): Promise<T> {
  const { entries, tables } = seating.job;
  const { text, commit = null } = origin;
  const bot = entries[seating.entry]!;
  const { entry, checkout } = await aboutBaseline(text, () => openBaseline(subject, origin));
  let versions: Versions | undefined;
  const judgeFiles = (): Promise<unknown> =>
    aboutBaseline(text, () => versions && checkout && controls.judgeFiles(versions.entries, checkout));

  const playWith = async (hasSubstitute: boolean): Promise<T> => {
    const baseline = { ...entry, name: `${bot.name} (baseline)`, ...(hasSubstitute && { substitute: entries.length }) };
    const isFirstStart = versions === undefined;
    try {
      const result = await withVersions(seating, [bot, baseline], options, async (loaded) => {
        versions = loaded;
        await judgeFiles();
        const started = { ...entry, bot: loaded.entries[1]!.bot };
        if (isFirstStart && checkout) await aboutBaseline(text, () => controls.afterStart(started, checkout));
        return play(loaded);
      });
      await judgeFiles();
      return result;
    } catch (error) {
      if (error instanceof Interrupted) await judgeFiles();
      if (!versions && error instanceof InputError && error.problems.every((line) => line.startsWith(entry.place)))
        throw new InputError([...error.problems, WAY_ON]);
      if (!(error instanceof FaultStop)) throw error;
      const { report, message, fault, seed } = error;
      const isBaselines = report.entry === entries.length + 1;
      if (isBaselines && isBreakdown(report)) throw new InputError([`${entry.place}: ${message}`, WAY_ON]);
      if (isBaselines && !hasSubstitute) return playWith(true);
      // No replay from the config would deal fresh cards as they were.
      if (versions?.hasFreshCards) throw new BotFaultError(message, { ...fault, address: null }, seed);
      const named = { config: subject.config, seed, bot: bot.name, baseline: text, commit };
      const replay = fault.address && replayCommands(named, fault.address)[+(report.call!.table >= tables.length)];
      throw replay ? new BotFaultError(`${message}\nReplay it with: ${replay}`, fault, seed) : error;
    }
  };
  // Only afterwards, since a command may run in the baseline's folder until the workers have stopped.
  return playWith(isPaid(seating.job)).finally(checkout?.remove);
}

/**
 * A turn has at least these matches, if time allows. A command's are short and many, so that it is asked in full
 * batches: the wait for its process to be scheduled would otherwise hide its own time.
 */
const MATCHES = { module: { deals: 20, leastRounds: 64 }, command: { deals: 2, leastRounds: 256 } };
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
  { dispatcher, entries, seating: { job, entry } }: Versions,
  maxSlowdown: number | null,
): Promise<Timing | null> {
  if (maxSlowdown === null && entries.some(({ repeatable, concurrency }) => !repeatable || concurrency !== null))
    return null;
  const { count, excused, leastMs, mostMs } = maxSlowdown === null ? TURNS.without : TURNS.withLimit;
  const { deals, leastRounds } = entries.some(({ bot }) => bot.command.length > 0) ? MATCHES.command : MATCHES.module;
  const sample = { name: "sample" as const, input: job.tables[0]!.lastIndexOf(entry), deals };
  /** By turn: each version's time for a decision. */
  const turns: number[][] = [];
  try {
    for (let from = 0, rounds = 1; turns.length < count; from += rounds) {
      const order = <T>(pair: T[]): T[] => (turns.length % 2 === 0 ? pair : pair.toReversed());
      const tables = order([0, job.tables.length]);
      const { value, ms } = await dispatcher.once({ ...sample, from, to: from + rounds, tables });
      if (rounds >= leastRounds && value.some(({ decisions }) => decisions === 0)) return null;
      const isLong = ms >= mostMs || (rounds >= leastRounds && value.every((each) => each.ms >= leastMs));
      if (isLong || turns.length > 0) turns.push(order(value).map((each) => each.ms / Math.max(1, each.decisions)));
      else rounds *= 2;
    }
  } catch (error) {
    if (!(error instanceof FaultStop)) throw error;
    if (maxSlowdown === null) return null;
    const stop = withoutAddress(error);
    throw error.report.entry === job.entries.length + 1 ? new InputError([stop.message, WAY_ON]) : stop;
  }
  const sorted = (of: (turn: number[]) => number): number[] => turns.map(of).toSorted((a, b) => a - b);
  // A busy machine, and code that is not compiled yet, only ever add time, so the quicker turns are nearer the truth.
  const [ms = 0, baselineMs = 0] = [0, 1].map((side) => sorted((turn) => turn[side]!)[count / 4 - 1]);
  const slowdown = ms / baselineMs;
  const leastSlowdown = Math.min(slowdown, sorted(([own, other]) => own! / other!)[excused]!);
  return { ms, baselineMs, slowdown, maxSlowdown, isTooSlow: leastSlowdown > (maxSlowdown ?? Infinity) };
}
