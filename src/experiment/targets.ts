// What a command is pointed at when it takes bots in place of a config: `razz play ./mine.ts builtin:tight`.
import { basename, dirname } from "node:path";
import { InputError } from "../base/errors.js";
import { statOf } from "../files/paths.js";
import { PYTHON } from "../hosts/source.js";
import type { BotConfig, Overrides } from "./config.js";
import type { Experiment } from "./experiment.js";
import { loadExperiment } from "./load.js";

/** The folder of the entry that a word names, by that folder or by its entry file. */
export function entryFolderOf(target: string): string | null {
  return /^entry\.ya?ml$/.test(basename(target)) ? dirname(target) : statOf(target)?.isDirectory() ? target : null;
}

function botOf(target: string, sandbox: boolean): BotConfig | null {
  const folder = entryFolderOf(target);
  if (folder !== null) return { path: folder, sandbox };
  if (/\.py$/i.test(target)) return { command: [PYTHON, target] };
  return /^builtin:|\.[cm]?[jt]s$/i.test(target) ? { path: target } : null;
}

/** One config, or bots: modules, Python scripts, built-in ones, and entries' folders, which `sandbox` applies to. */
export function loadTargets(targets: readonly string[], overrides: Overrides, sandbox = false): Experiment {
  const bots = targets.map((target) => botOf(target, sandbox));
  const config = targets[bots.indexOf(null)];
  if (config !== undefined && targets.length > 1)
    throw new InputError(`${config} is no bot. Name one config, or modules, Python scripts, folders and builtin:NAME`);
  return loadExperiment(config ?? { bots: bots as BotConfig[] }, { ...overrides, mayBeAlone: true });
}
