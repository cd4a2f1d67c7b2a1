// What a job says of its trained built-in bots: their versions, and where they have no strategy.
import { InputError } from "../base/errors.js";
import {
  hasKnownStakes,
  hasTrainedHands,
  TRAINED,
  type TrainedBot,
  whyUntrained,
} from "../experiment/trained-games.js";
import { isBuiltIn } from "../hosts/host.js";
import { isFreezeout } from "../match/terms.js";
import type { Job, JobEntry } from "./job.js";

export function trainedBotOf({ bot }: JobEntry): TrainedBot | undefined {
  return TRAINED.find((name) => isBuiltIn(bot) && bot.main === `${name}.ts`);
}

function seatedOf({ entries, tables }: Job): { entry: JobEntry; bot: TrainedBot }[] {
  return entries.flatMap((entry, index) => {
    const bot = trainedBotOf(entry);
    return bot && tables.some((table) => table.includes(index)) ? [{ entry, bot }] : [];
  });
}

/** By entry, the first line of each strategy that it plays, which has its format, its game and its version. */
export function strategyVersionsOf(job: Job): Record<string, string[]> {
  const firstLine = (bytes: Uint8Array): string => new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(10)));
  return Object.fromEntries(
    seatedOf(job).map(({ entry }) => [entry.name, Object.values(entry.bot.files).map(firstLine)]),
  );
}

/** Where stakes and stacks change, only some hands may be a trained game. */
export function untrainedWarnings(job: Job): string[] {
  const { terms } = job;
  if (!isFreezeout(terms)) return [];
  return seatedOf(job).flatMap(({ entry: { name }, bot }) => {
    if (bot === "cfr") {
      return (
        `Bot "${name}" plays as builtin:cfr only in hands with two players, stakes that it was trained for, and stacks ` +
        `that cannot run out. It plays all other hands as builtin:equity, so its score is for that mixture.`
      );
    }
    const other = terms.levels.findIndex(({ rules }) => !hasKnownStakes(rules));
    if (other < 0) return [];
    return `Bot "${name}" was not trained for the stakes of every level, such as level ${other + 1}. There it plays the strategy of the nearest preset.`;
  });
}

export function refuseUntrained(job: Job): void {
  const untrained = seatedOf(job).find(({ bot }) => !hasTrainedHands(bot, job.terms));
  if (job.mayFallBack || !untrained) return;
  const { entry, bot } = untrained;
  const others = hasTrainedHands("blueprint", job.terms) ? "builtin:blueprint or builtin:equity" : "builtin:equity";
  throw new InputError(`${entry.place}: builtin:${bot} ${whyUntrained(bot, job.terms)}. For this table, use ${others}`);
}
