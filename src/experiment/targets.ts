// What a command is pointed at when it takes bots in place of a config: `razz play ./mine.ts builtin:tight`.
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../base/errors.js";
import { isWithin, realPath, statOf } from "../files/paths.js";
import { PYTHON } from "../hosts/source.js";
import type { BotConfig, Config, Overrides } from "./config.js";
import type { Experiment } from "./experiment.js";
import { loadExperiment } from "./load.js";

/** The folder of the entry that a word names, by that folder or by its entry file. */
function entryFolderOf(target: string): string | null {
  return /^entry\.ya?ml$/.test(basename(target)) ? dirname(target) : statOf(target)?.isDirectory() ? target : null;
}

/** Whether a word names a module, a Python script, a built-in bot or an entry's folder, and not a config. */
export function isBot(target: string): boolean {
  return /^builtin:|\.(py|[cm]?[jt]s)$/i.test(target) || entryFolderOf(target) !== null;
}

/** One config, or bots. `sandbox` is for those that are folders. */
export function loadTargets(targets: readonly (string | Config)[], overrides: Overrides, sandbox = false): Experiment {
  const words = targets.filter((target) => typeof target === "string");
  const config = targets.find((target) => typeof target !== "string" || !isBot(target));
  if (config !== undefined && targets.length > 1) {
    const other = words.find((word) => !isBot(word));
    throw new InputError(`${other} is no bot. Name one config, or modules, Python scripts, folders and builtin:NAME`);
  }
  // A sandboxed folder may not hold the place where a config's paths begin, as it would when it is named from inside.
  const around = words
    .map(entryFolderOf)
    .find((folder) => sandbox && folder && isWithin(realPath(folder), process.cwd()));
  const bots = words.map((word): BotConfig => {
    const folder = entryFolderOf(word);
    if (folder !== null) return { path: around ? resolve(folder) : folder, sandbox };
    return /\.py$/i.test(word) ? { command: [PYTHON, word] } : { path: word };
  });
  return loadExperiment(config ?? { bots }, {
    ...overrides,
    mayBeAlone: true,
    ...(around && { root: join(around, "..") }),
  });
}
