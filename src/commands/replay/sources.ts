// Where a hand comes from, if not from a config or a run as it stands: a comparison, or a PHH file.
import { InputError, option } from "../../base/errors.js";
import { parseCount } from "../../base/quantities.js";
import type { Config } from "../../experiment/config.js";
import { entryNamed } from "../../experiment/experiment.js";
import { readPhhFile } from "../../files/histories.js";
import type { PhhEntry } from "../../formats/phh-reader.js";
import { playerName } from "../../formats/referee/cards.js";
import type { Judgement } from "../../formats/referee/payout.js";
import { replayPhh } from "../../formats/referee/referee.js";
import { type HandStory, storyOf } from "../../formats/story.js";
import { aboutBaseline, openBaseline, originOf, subjectOf } from "../../play/baseline/baseline.js";
import { type HandSource, readExperiment } from "../../play/hand-source.js";
import { jobOf } from "../../pool/job.js";
import type { PlayOptions } from "../../pool/play-options.js";
import { runFolderAt } from "../../store/stored-run.js";

/** A comparison is not bound by the config's `hands`. */
const ANY_LENGTH = 2 ** 52;

/** A config as `compare` plays it, with the baseline in the bot's seats if one is given. `close` ends the baseline. */
export async function openCompared(
  config: string | Config,
  options: PlayOptions & { readonly bot?: string | undefined; readonly baseline?: string | undefined },
): Promise<HandSource & { close: () => void }> {
  if (typeof config === "string" && runFolderAt(config) !== null) {
    throw new InputError(
      `${option("bot")} and ${option("baseline")} replay a comparison, and so need its config, not a results folder`,
    );
  }
  const experiment = await readExperiment(config, options);
  const entry = entryNamed(experiment, options.bot);
  const job = await jobOf({ ...experiment, length: ANY_LENGTH, terms: { ...experiment.terms, onFault: "stop" } });
  if (options.baseline === undefined) return { job, run: null, close() {} };
  const [subject, text] = [subjectOf(config, experiment, entry), options.baseline];
  const baseline = await aboutBaseline(text, () => openBaseline(subject, originOf(subject, text)));
  const index = experiment.entries.indexOf(entry);
  const entries = [
    ...job.entries.with(index, { ...baseline.entry, substitute: job.entries.length }),
    job.entries[index]!,
  ];
  return { job: { ...job, entries }, run: null, close: () => baseline.checkout?.remove() };
}

async function entryAt(path: string, number: number): Promise<PhhEntry> {
  let count = 0;
  try {
    for await (const entry of readPhhFile(path)) if (++count === number) return entry;
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${path}: ${error.message}`) : error;
  }
  throw new InputError(
    count === 0
      ? `${path} holds no hands`
      : `${option("hand", number)} is out of range: the hands of ${path} go from 1 to ${count}`,
  );
}

/** One hand of a PHH file, by its place there, as far as it follows the rules. */
export async function storyInFile(
  path: string,
  hand: string | number,
): Promise<{ number: number; story: HandStory; verdict: Judgement }> {
  const number = parseCount(hand, option("hand"));
  const entry = await entryAt(path, number);
  if (entry.kind === "broken") throw new InputError(`${path}:${entry.line}: ${entry.problem}`);
  if (entry.kind === "otherGame")
    throw new InputError(`${path}:${entry.line}: hand ${number} is of another game than Razz`);
  const { players, startingStacks: stacks } = entry.hand;
  const played = replayPhh(entry.hand);
  const story = storyOf(played.hand, players ?? stacks.map((_, seat) => playerName(seat)), { ...played, stacks });
  return { number, story, verdict: played.verdict };
}
