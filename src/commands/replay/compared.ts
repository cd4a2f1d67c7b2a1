// A comparison's hands, for `razz replay`.
import { InputError } from "../../base/errors.js";
import { option } from "../../base/options.js";
import type { Config } from "../../experiment/config.js";
import { entryNamed } from "../../experiment/experiment.js";
import { aboutBaseline, openBaseline, originOf, subjectOf } from "../../play/baseline/baseline.js";
import { type HandSource, readExperiment } from "../../play/hand-source.js";
import { jobOf } from "../../pool/job.js";
import { runFolderAt } from "../../store/stored-run.js";
import type { ReplayOptions } from "./replay.js";

/** A comparison is not bound by the config's `hands`. */
const ANY_LENGTH = 2 ** 52;

/** A config as `compare` plays it, with the baseline in the bot's seats if one is given. `close` ends the baseline. */
export async function openCompared(
  config: string | Config,
  options: ReplayOptions,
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
