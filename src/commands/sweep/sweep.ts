// The best of a grid of one bot's parameters, confirmed on fresh deals.
import { parse } from "node:path";
import { InputError, option } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { parseCount } from "../../base/quantities.js";
import type { Config } from "../../experiment/config.js";
import { entryNamed } from "../../experiment/experiment.js";
import { hostOf } from "../../hosts/host.js";
import { isBuiltIn } from "../../hosts/packed.js";
import type { Dispatcher } from "../../play/dispatcher.js";
import type { RepeatCheck } from "../../play/repeat-check.js";
import {
  bigBetsIn,
  jobOfVersions,
  playScores,
  playVersions,
  renumbered,
  repeatWarnings,
  type ScoreRule,
  type Seating,
  seatingOf,
} from "../../play/versions.js";
import { type OpenDispatcher, withWorkers } from "../../play/with-workers.js";
import { FaultStop } from "../../pool/errors.js";
import type { PlayOptions, QueueOptions } from "../../pool/play-options.js";
import { addRound, estimate, type Samples } from "../../stats/interval.js";
import { Race } from "../../stats/race.js";
import { FEWEST_TELLING_ROUNDS } from "../../stats/stopping.js";
import { describeSetting, gridOption, settingsOf, type SweepGrid, withSetting } from "./grid.js";

export type { SweepGrid } from "./grid.js";

/** Which settings {@link sweep} tries, and for how long. */
export interface SweepOptions extends QueueOptions {
  /** The name of the entry to tune. Default: the only one that is not built in. */
  readonly bot?: string | undefined;
  /** Each parameter's values: a list, or text as `--param` takes it, such as `"6..10"`. At most 1,000 settings. */
  readonly params: SweepGrid;
  /** The most that one setting plays at each table in the search. Default: the config's. */
  readonly hands?: number | string | undefined;
  /** What the winner and the present setting then play at each table. Default: as `hands`. */
  readonly confirmHands?: number | string | undefined;
}

/** How one setting did in the search. The search chose by these figures, so they have no interval. */
export interface SweepSetting {
  /** Only the parameters that were swept. */
  readonly params: JsonObject;
  readonly hands: number;
  readonly bb100: number;
  /** How many bb100 less than the winner it made, on the hands that it played. */
  readonly behind: number;
  readonly dropped: boolean;
}

/** The winner against the present setting, on deals that had no part in choosing it. */
export interface Confirmation {
  readonly seed: string;
  /** What each of the two played at each table. */
  readonly hands: number;
  /** The winner's bb100 less the present setting's. */
  readonly difference: number;
  /** `null` with fewer than two rounds. */
  readonly ci95: readonly [number, number] | null;
  readonly bb100: number;
  readonly presentBb100: number;
  readonly rounds: number;
  /** The rounds in which the two scored differently. */
  readonly tellingRounds: number;
}

/** What `sweep` found. */
export interface Sweep {
  readonly format: "razz-sweep/1";
  readonly bot: string;
  readonly seed: string;
  readonly estimator: "adjusted" | "plain";
  /** All of the entry's params, with the winning values in them. */
  readonly best: JsonObject;
  /** The entry's params as the config has them. */
  readonly present: JsonObject;
  readonly confirmation: Confirmation;
  /** The winner first, then by how long they lasted and how far behind they were. */
  readonly settings: readonly SweepSetting[];
  readonly warnings: readonly string[];
}

/** Each setting has its own copy of each of the bot's tables. */
const MOST_TABLES = 100_000;
/** Each setting of a command is a process on every worker. */
const MOST_COMMANDS = 64;

/**
 * Plays a grid of one entry's parameters on the same deals, and drops hopeless settings early. It then plays the winner
 * and the present setting on a derived seed, so that the gain that it reports is not the luck that won the search.
 * It rejects with `InputError`, with `BotFaultError` at any bot's fault, or with an `AbortError` if `signal` aborts.
 */
export async function sweep(config: string | Config, options: SweepOptions): Promise<Sweep> {
  const settings = settingsOf(options.params);
  const confirmHands =
    options.confirmHands === undefined ? null : parseCount(options.confirmHands, option("confirmHands"));

  const { seating, race, hands, dispatcher } = await withWorkers(options, async (open) => {
    // Loaded only now, so that the workers boot meanwhile.
    const { loadExperiment } = await import("../../experiment/load.js");
    const experiment = loadExperiment(config, { seed: options.seed, hands: options.hands });
    const seating = await seatingOf(experiment, entryNamed(experiment, options.bot), "sweep");
    checkSize(seating, settings.length);
    await checkBuiltIn(seating, settings);
    return { seating, ...(await search(open, seating, settings, options, 2 * (confirmHands ?? experiment.length))) };
  });

  const { job } = seating;
  const winner = race.leader();
  const terms = { ...job.terms, seed: `${job.terms.seed}/confirm` };
  // What the search has found out need not be found again.
  const isFresh = (entry: number): boolean =>
    dispatcher.botLog.fresh.includes(entry === seating.entry ? job.entries.length : entry);
  const entries = job.entries.map((entry, index) => ({ ...entry, repeatable: !isFresh(index) }));
  const anew = { ...seating, job: { ...job, entries, terms, length: confirmHands ?? job.length } };
  const searchedHands = hands.reduce((sum, each) => sum + each, 0);
  const { confirmation, dispatcher: confirming } = await withWorkers(options, (open) =>
    confirm(open, anew, settings[winner]!, options, searchedHands),
  );

  const searched = settings.map((params, setting): SweepSetting => {
    const bb100Of = (score: number): number => (100 * bigBetsIn(seating, score)) / hands[setting]!;
    const [own, winners] = [race.total(setting), race.total(winner, setting)];
    const dropped = !race.live.includes(setting);
    return { params, hands: hands[setting]!, bb100: bb100Of(own), behind: bb100Of(winners - own), dropped };
  });
  const { name, params: present } = job.entries[seating.entry]!;
  return {
    format: "razz-sweep/1",
    bot: name,
    seed: job.terms.seed,
    estimator: terms.estimator,
    best: withSetting(present, settings[winner]!),
    present,
    confirmation,
    settings: searched.toSorted((a, b) => +a.dropped - +b.dropped || b.hands - a.hands || a.behind - b.behind),
    warnings: [...idleWarnings(name, settings, race), ...lengthWarnings(confirmation), ...repeatWarnings(confirming)],
  };
}

/** Seats a version of the entry for each setting, and has `play` use them. */
async function withSettings<T>(
  open: OpenDispatcher,
  seating: Seating,
  settings: readonly JsonObject[],
  options: PlayOptions,
  play: (dispatcher: Dispatcher, check: RepeatCheck) => Promise<T>,
): Promise<T & { dispatcher: Dispatcher }> {
  const entry = seating.job.entries[seating.entry]!;
  const versions = settings.map((setting) => ({
    ...entry,
    name:
      Object.keys(setting).length === 0
        ? entry.name
        : `${entry.name} (${describeSetting(setting)})`.replaceAll('"', ""),
    params: withSetting(entry.params, setting),
  }));
  const job = jobOfVersions(seating, versions);
  try {
    const dispatcher = await open(job);
    await dispatcher.load();
    return { ...(await playVersions(dispatcher, options, (check) => play(dispatcher, check))), dispatcher };
  } catch (error) {
    if (error instanceof InputError) throw new InputError(oncePerCause(error.problems));
    if (!(error instanceof FaultStop)) throw error;
    const stop = renumbered(seating, job, error).error;
    // The seed may have been drawn or derived, and no result will show it.
    stop.message += `\nThe seed was ${job.terms.seed}.`;
    throw stop;
  }
}

/** Code that does not load fails in the same way under each setting's name. */
function oncePerCause(problems: readonly string[]): string[] {
  const causes = problems.map((problem) => problem.replace(/bot "[^"]*"/, ""));
  return problems.filter((_, index) => causes.indexOf(causes[index]!) === index);
}

/**
 * Plays every setting on the same deals, until one is left or the hands run out. `hands` is by setting. Progress allows
 * for the `handsAfter` of the confirmation.
 */
function search(
  open: OpenDispatcher,
  seating: Seating,
  settings: readonly JsonObject[],
  options: PlayOptions,
  handsAfter: number,
): Promise<{ race: Race; hands: number[]; dispatcher: Dispatcher }> {
  return withSettings(open, seating, settings, options, async (dispatcher, check) => {
    const { rounds } = dispatcher.schedule;
    const race = new Race(settings.length, rounds);
    const hands = settings.map(() => 0);
    const rule: ScoreRule = {
      add(scores, weight) {
        for (const [at, setting] of race.live.entries()) {
          race.add(setting, scores[at]!);
          hands[setting]! += weight;
        }
      },
      hands() {
        const played = hands.reduce((sum, each) => sum + each, 0);
        const left = race.live.length * (seating.job.length - hands[race.live[0]!]!);
        return { played, expected: played + left + handsAfter };
      },
    };
    for (let from = 0; from < rounds; from = race.nextLook(from)) {
      const to = race.nextLook(from);
      await playScores(dispatcher, seating, race.live, rule, { ...options, check }, { from, to });
      if (to < rounds) race.drop();
      if (race.live.length === 1) break;
    }
    return { race, hands };
  });
}

/**
 * Plays a setting and the present one for the whole length, with no look on the way, so that a t interval holds.
 * Progress goes on from the `handsBefore` of the search.
 */
function confirm(
  open: OpenDispatcher,
  seating: Seating,
  setting: JsonObject,
  options: PlayOptions,
  handsBefore: number,
): Promise<{ confirmation: Confirmation; dispatcher: Dispatcher }> {
  return withSettings(open, seating, [setting, {}], options, async (dispatcher, check) => {
    const { rounds } = dispatcher.schedule;
    const samples: Samples = new Map();
    let [won, presentWon, hands, tellingRounds] = [0, 0, 0, 0];
    const rule: ScoreRule = {
      add([own = 0, present = 0], weight) {
        addRound(samples, weight, own - present);
        won += own;
        presentWon += present;
        hands += weight;
        tellingRounds += +(own !== present);
      },
      hands: () => ({ played: handsBefore + 2 * hands, expected: handsBefore + 2 * seating.job.length }),
    };
    await playScores(dispatcher, seating, [0, 1], rule, { ...options, check });
    const scale = 100 * bigBetsIn(seating, 1);
    const { mean: difference, ci95 } = estimate([...samples.values()], scale);
    const [bb100, presentBb100] = [(scale * won) / hands, (scale * presentWon) / hands];
    const { seed } = seating.job.terms;
    return { confirmation: { seed, hands, difference, ci95, bb100, presentBb100, rounds, tellingRounds } };
  });
}

function checkSize({ job, entry, tables }: Seating, settings: number): void {
  if (hostOf(job.entries[entry]!.bot).processesFor(settings, settings) > MOST_COMMANDS) {
    throw new InputError(
      `${gridOption()}: the grid has ${settings} settings, and the limit for a command is ${MOST_COMMANDS}, as each is a process. Use fewer values`,
    );
  }
  if (settings * tables.length > MOST_TABLES) {
    throw new InputError(
      `${gridOption()}: ${settings} settings at ${tables.length} tables each is past the limit of ${MOST_TABLES.toLocaleString("en")} tables. Use fewer values, or sample "tables"`,
    );
  }
}

async function checkBuiltIn({ job, entry }: Seating, settings: readonly JsonObject[]): Promise<void> {
  const { bot } = job.entries[entry]!;
  if (!isBuiltIn(bot)) return;
  const { builtInProblems } = await import("../../experiment/validate.js");
  const [problem] = settings.flatMap((setting) => builtInProblems(parse(bot.main).name, setting));
  if (problem) throw new InputError(`${gridOption()}: ${problem[1]}`);
}

/** A user's bot takes any key without a word, so a misspelt one shows only in that it changes nothing. */
function idleWarnings(bot: string, settings: readonly JsonObject[], race: Race): string[] {
  return Object.keys(settings[0]!).flatMap((key) => {
    const others = settings.map((setting) => JSON.stringify({ ...setting, [key]: null }));
    const outcomes = others.map((text, setting) => `${text} ${race.total(setting)}`);
    const isIdle = new Set(others).size < settings.length && new Set(outcomes).size === new Set(others).size;
    return isIdle ? [`"${key}" made no difference to any result. Does bot "${bot}" read params.${key}?`] : [];
  });
}

function lengthWarnings({ rounds, tellingRounds }: Confirmation): string[] {
  if (tellingRounds >= FEWEST_TELLING_ROUNDS || (tellingRounds === 0 && rounds >= FEWEST_TELLING_ROUNDS)) return [];
  return [
    `the two settings differed in only ${tellingRounds} of the confirmation's rounds, and its interval needs ${FEWEST_TELLING_ROUNDS} to be trusted. Raise ${option("confirmHands")}`,
  ];
}
