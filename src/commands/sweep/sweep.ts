// The best of a grid of one bot's parameters, confirmed on fresh deals.
import { parse } from "node:path";
import { InputError, option } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { parseCount } from "../../base/quantities.js";
import type { Config } from "../../experiment/config.js";
import { entryNamed } from "../../experiment/experiment.js";
import { loadExperiment } from "../../experiment/load.js";
import { builtInProblems } from "../../experiment/validate.js";
import { hostOf } from "../../hosts/host.js";
import { isBuiltIn } from "../../hosts/packed.js";
import { isPaid, type ScoreRule, type Seating, seatingOf, type Versions, withVersions } from "../../play/versions.js";
import { FaultStop } from "../../pool/errors.js";
import type { QueueOptions } from "../../pool/play-options.js";
import { addRound, estimate, type Sample } from "../../stats/interval.js";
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
  /** The most that a setting plays at each table. Default: the config's, shared out if an entry has `repeatable: false`. */
  readonly hands?: number | string | undefined;
  /** What the winner and the present setting then play at each table. Default: `hands` if given, or else the config's. */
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
  const experiment = loadExperiment(config, { seed: options.seed, hands: options.hands });
  const confirmHands = parseCount(options.confirmHands ?? experiment.length, option("confirmHands"));
  const sharers = options.hands === undefined && isPaid(experiment) ? settings.length : 1;
  const length = Math.ceil(experiment.length / sharers);
  const seating = await seatingOf({ ...experiment, length }, entryNamed(experiment, options.bot), "sweep");
  const { job, entry, bigBet } = seating;
  checkSettings(seating, settings);

  const { race, hands, fresh } = await playSettings(seating, settings, options, (each) =>
    search(each, 2 * confirmHands),
  );
  const winner = race.leader();
  // What the search has found out need not be found again.
  const entries = job.entries.map((each, at) => ({
    ...each,
    repeatable: !fresh.includes(at === entry ? job.entries.length : at),
  }));
  const terms = { ...job.terms, seed: `${job.terms.seed}/confirm` };
  const anew = { ...seating, job: { ...job, entries, terms, length: confirmHands } };
  const searchedHands = hands.reduce((sum, each) => sum + each);
  const [confirmation, warnings] = await playSettings(anew, [settings[winner]!, {}], options, (two) =>
    confirm(two, searchedHands),
  );

  const searched = settings.map((params, setting): SweepSetting => {
    const bb100Of = (score: number): number => (100 * (score / bigBet)) / hands[setting]!;
    const [own, winners] = [race.total(setting), race.total(winner, setting)];
    const dropped = !race.live.includes(setting);
    return { params, hands: hands[setting]!, bb100: bb100Of(own), behind: bb100Of(winners - own), dropped };
  });
  const { name, params: present } = job.entries[entry]!;
  return {
    format: "razz-sweep/1",
    bot: name,
    seed: job.terms.seed,
    estimator: terms.estimator,
    best: withSetting(present, settings[winner]!),
    present,
    confirmation,
    settings: searched.toSorted((a, b) => +a.dropped - +b.dropped || b.hands - a.hands || a.behind - b.behind),
    warnings: [...idleWarnings(name, settings, race), ...lengthWarnings(confirmation), ...warnings],
  };
}

/** Seats a version of the entry for each setting, and has `play` use them under the repeat check. */
async function playSettings<T>(
  seating: Seating,
  settings: readonly JsonObject[],
  options: QueueOptions,
  play: (versions: Versions) => Promise<T>,
): Promise<T> {
  const entry = seating.job.entries[seating.entry]!;
  const entries = settings.map((setting) => {
    const values = describeSetting(setting).replaceAll('"', "");
    return { ...entry, name: entry.name + (values && ` (${values})`), params: withSetting(entry.params, setting) };
  });
  try {
    return await withVersions(seating, entries, options, (versions) => versions.checked(() => play(versions)));
  } catch (error) {
    // The seed may have been drawn or derived, and no result will show it.
    if (error instanceof FaultStop) error.message += `\nThe seed was ${error.seed}.`;
    if (!(error instanceof InputError)) throw error;
    // Code that does not load fails in the same way under each setting's name.
    const causes = error.problems.map((problem) => problem.replace(/bot "[^"]*"/, ""));
    throw new InputError(error.problems.filter((_, index) => causes.indexOf(causes[index]!) === index));
  }
}

/**
 * Plays every setting on the same deals, until one is left or the hands run out. `hands` is by setting. Progress allows
 * for the `handsAfter` of the confirmation.
 */
async function search(versions: Versions, handsAfter: number) {
  const { job, schedule, botLog } = versions.dispatcher;
  const race = new Race(versions.entries.length, schedule.rounds);
  const hands = race.live.map(() => 0);
  const rule: ScoreRule = {
    addRound(weight, scoreOf) {
      for (const setting of race.live) {
        race.add(setting, scoreOf(setting));
        hands[setting]! += weight;
      }
    },
    hands() {
      const played = hands.reduce((sum, each) => sum + each);
      return { played, expected: played + race.live.length * (job.length - hands[race.live[0]!]!) + handsAfter };
    },
  };
  for (let from = 0; from === 0 || (from < schedule.rounds && race.live.length > 1); from = race.nextLook(from)) {
    await versions.play("versions", race.live, rule, { from, to: race.nextLook(from) });
    if (race.nextLook(from) < schedule.rounds) race.drop();
  }
  return { race, hands, fresh: botLog.fresh };
}

/**
 * Plays the winner and the present setting for the whole length, with no look on the way, so that a t interval holds.
 * Progress goes on from the `handsBefore` of the search.
 */
async function confirm(versions: Versions, handsBefore: number): Promise<[Confirmation, warnings: string[]]> {
  const { job, bigBet } = versions.seating;
  const samples: Sample[] = [];
  let [won, presentWon, hands, rounds, tellingRounds] = [0, 0, 0, 0, 0];
  await versions.play("versions", [0, 1], {
    addRound(weight, scoreOf) {
      addRound(samples, weight, scoreOf(0) - scoreOf(1));
      won += scoreOf(0);
      presentWon += scoreOf(1);
      hands += weight;
      rounds++;
      tellingRounds += +(scoreOf(0) !== scoreOf(1));
    },
    hands: () => ({ played: handsBefore + 2 * hands, expected: handsBefore + 2 * job.length }),
  });
  const scale = 100 / bigBet;
  const { mean: difference, ci95 } = estimate(samples, scale);
  const [bb100, presentBb100] = [(scale * won) / hands, (scale * presentWon) / hands];
  return [
    { seed: job.terms.seed, hands, difference, ci95, bb100, presentBb100, rounds, tellingRounds },
    versions.warnings,
  ];
}

function checkSettings({ job: { entries, tables }, entry }: Seating, settings: readonly JsonObject[]): void {
  const [{ bot }, count] = [entries[entry]!, settings.length];
  const unknown = isBuiltIn(bot) ? settings.flatMap((setting) => builtInProblems(parse(bot.main).name, setting)) : [];
  const problem =
    hostOf(bot).processesFor(count, count) > MOST_COMMANDS
      ? `the grid has ${count} settings, and the limit for a command is ${MOST_COMMANDS}, as each is a process. Use fewer values`
      : count * tables.length > MOST_TABLES
        ? `${count} settings at ${tables.length} tables each is past the limit of ${MOST_TABLES.toLocaleString("en")} tables. Use fewer values, or sample "tables"`
        : unknown[0]?.[1];
  if (problem) throw new InputError(`${gridOption()}: ${problem}`);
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
