// A sweep's two stages: the search, and the confirmation.
import { InputError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { playUntil, type Rule } from "../../play/driver.js";
import type scoreVersions from "../../play/tasks/versions.js";
import type { RepeatCheck } from "../../play/repeat-check.js";
import { bigBetsIn, handsInRound, jobOfVersions, type Seating, playVersions, renumbered } from "../../play/versions.js";
import type { Dispatcher, Plan } from "../../play/dispatcher.js";
import { FaultStop } from "../../pool/errors.js";
import type { PlayOptions } from "../../pool/play-options.js";
import type { OpenDispatcher } from "../../play/with-workers.js";
import type { TaskName } from "../../pool/task.js";
import { addRound, estimate, type Samples } from "../../stats/interval.js";
import { Race } from "../../stats/race.js";
import { describeSetting, withSetting } from "./grid.js";

const VERSIONS: TaskName<typeof scoreVersions> = "versions";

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

function planOf({ slots }: Seating, versions: readonly number[], from: number, to: number): Plan<typeof VERSIONS> {
  const tables = versions.flatMap((version) => slots.map((_, table) => version * slots.length + table));
  return { name: VERSIONS, input: slots, from, to, tables };
}

/**
 * Plays every setting on the same deals, until one is left or the hands run out. `hands` is by setting. Progress allows
 * for the `handsAfter` of the confirmation.
 */
export function search(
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
    const rule: Rule<Float64Array> = {
      add({ from, to, value }) {
        for (let round = from, at = 0; round < to; round++) {
          for (const setting of race.live) {
            race.add(setting, value[at++]!);
            hands[setting]! += handsInRound(dispatcher, round);
          }
        }
      },
      hands() {
        const played = hands.reduce((sum, each) => sum + each, 0);
        const left = race.live.length * (seating.job.length - hands[race.live[0]!]!);
        return { played, expected: played + left + handsAfter };
      },
    };
    for (let from = 0; from < rounds; from = race.nextLook(from)) {
      await playUntil(dispatcher, planOf(seating, race.live, from, race.nextLook(from)), rule, { ...options, check });
      if (race.nextLook(from) < rounds) race.drop();
      if (race.live.length === 1) break;
    }
    return { race, hands };
  });
}

/**
 * Plays a setting and the present one for the whole length, with no look on the way, so that a t interval holds.
 * Progress goes on from the `handsBefore` of the search.
 */
export function confirm(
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
    const rule: Rule<Float64Array> = {
      add({ from, to, value }) {
        for (let round = from; round < to; round++) {
          const [own, present] = [value[2 * (round - from)]!, value[2 * (round - from) + 1]!];
          const weight = handsInRound(dispatcher, round);
          addRound(samples, weight, own - present);
          won += own;
          presentWon += present;
          hands += weight;
          tellingRounds += +(own !== present);
        }
      },
      hands: () => ({ played: handsBefore + 2 * hands, expected: handsBefore + 2 * seating.job.length }),
    };
    await playUntil(dispatcher, planOf(seating, [0, 1], 0, rounds), rule, { ...options, check });
    const scale = 100 * bigBetsIn(seating, 1);
    const { mean: difference, ci95 } = estimate([...samples.values()], scale);
    const [bb100, presentBb100] = [(scale * won) / hands, (scale * presentWon) / hands];
    const { seed } = seating.job.terms;
    const confirmation = { seed, hands, difference, ci95, bb100, presentBb100, rounds, tellingRounds };
    return { confirmation };
  });
}
