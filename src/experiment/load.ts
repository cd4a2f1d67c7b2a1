// From a config's file, a config as an object, or the bots that a command names, to an experiment.
import { randomBytes } from "node:crypto";
import { basename, dirname, join, parse, resolve } from "node:path";
import { InputError, option } from "../base/errors.js";
import { findPath, isWithin, realPath, similarFile, statOf } from "../files/paths.js";
import { refuseSiteText } from "../formats/phh.js";
import { PYTHON } from "../hosts/packed.js";
import { kindOf } from "../match/kind.js";
import type { Format } from "../match/terms.js";
import type { BotConfig, Config, Overrides } from "./config.js";
import { entriesOf, type Home, takeName } from "./entries.js";
import { ENTRY_FILE_NAME } from "./entry-folder.js";
import type { Experiment } from "./experiment.js";
import { gameOf, seatingOf } from "./game.js";
import { FLAG, formatPath, type Path, Problems } from "./problems.js";
import { CONFIG, LENGTH_KEYS, LIMIT_KEYS, RUN_KEYS, type Settings, TERM_KEYS } from "./schema.js";
import { MAX_TABLES, PAIRINGS, tablesOf } from "./tables.js";
import { check, validate } from "./validate.js";
import { readConfigText, readYaml } from "./yaml.js";

/**
 * Reads and checks a config: the path of a YAML file, or the same as an object.
 * It throws one {@link InputError} with everything that is wrong.
 */
export function loadExperiment(config: string | Config, overrides: Overrides = {}): Experiment {
  const { value, problems, ...home } = sourceOf(config, overrides);
  const settings = validate(value, problems);
  const flag = <Key extends "seed" | "hands" | "tournaments">(key: Key): Settings[Key] =>
    check<unknown>(CONFIG.shape[key], overrides[key], [FLAG, option(key)], problems) as Settings[Key];
  const flags = { seed: flag("seed"), hands: flag("hands"), tournaments: flag("tournaments") };
  const entries = entriesOf(settings.bots, home, problems);
  const hasGlob = settings.bots?.some(({ path }) => path?.includes("*")) ?? false;
  const hasFolder = entries.some(({ source }) => source.folder !== undefined);
  // One of a glob's folders that is broken must not stop the others.
  const terms = TERM_KEYS.of({ ...settings, onFault: settings.onFault ?? (hasGlob && hasFolder ? "fold" : undefined) });
  refuseUnfitKeys(settings, terms.format, (key) => [key], problems);
  refuseUnfitKeys(flags, terms.format, (key) => [FLAG, option(key)], problems);

  // The number of entries may be certain even though some of them are wrong.
  const count = !problems.has("bots") ? settings.bots && entries.length : hasGlob ? undefined : settings.bots?.length;
  const seating =
    overrides.mayBeAlone && count === 1 ? { seats: 2 } : seatingOf(settings, terms.format, count, problems);
  const { seats, sample = null } = seating ?? {};
  const game = gameOf(terms.format, settings, seats, problems);
  problems.throwIfAny();

  const seed = flags.seed ?? settings.seed;
  const { unit } = kindOf(terms);
  const experiment: Experiment = {
    name: settings.name ?? home.name,
    root: home.root,
    terms: { seed: seed ?? randomBytes(16).toString("hex"), streams: 2, seats: seats!, ...terms, ...game },
    seedGiven: seed !== undefined,
    hasEntrants: hasGlob || hasFolder || entries.some(({ source }) => source.sandbox),
    length: flags[unit] ?? LENGTH_KEYS.of(settings)[unit],
    sample,
    ...RUN_KEYS.of(settings),
    limits: LIMIT_KEYS.of(settings),
    entries,
  };
  const longest = longestExact(experiment);
  if (experiment.length > longest) {
    const path = flags[unit] === undefined ? [unit] : [FLAG, option(unit)];
    const fix = `Play at most ${longest.toLocaleString("en")}, or lower the stakes`;
    problems.add(path, `${path.at(-1)} is too many for chips to stay exact (below 2^53) at these stakes. ${fix}`);
  }
  problems.throwIfAny();
  return experiment;
}

/** Refuses the keys, or the flags, that mean nothing in this format. `pathOf` ends with what a message calls one. */
function refuseUnfitKeys(given: Settings, format: Format, pathOf: (key: string) => Path, problems: Problems): void {
  const refuse = (key: keyof Settings, why: string): void => {
    if (given[key] !== undefined && !problems.has("format")) problems.add(pathOf(key), `${pathOf(key).at(-1)} ${why}`);
  };
  if (format === "freezeout") {
    refuse("hands", `does not apply to a freezeout. Use ${pathOf("tournaments").at(-1)}`);
    return refuse("start", "does not apply to a freezeout, whose seats empty as it goes. Remove it");
  }
  const only = `applies only to "format: freezeout", and the format is ${format}`;
  refuse("tournaments", `${only}. Use ${pathOf("hands").at(-1)}, or change the format`);
  for (const key of ["levels", "payouts"] as const) refuse(key, `${only}. Remove it, or change the format`);
  if (PAIRINGS[format].isOneTable)
    refuse("tables", `does not apply to "format: ${format}", which has one. Remove it, or use "format: round-robin"`);
}

/** The most hands, or tournaments, at each table for which every total of chips and hands stays below 2^53. */
function longestExact(experiment: Experiment): number {
  const { terms, length } = experiment;
  const kind = kindOf(terms);
  const longest = (tablesOfOne: number, tables: number): number => {
    const most = Math.floor(Number.MAX_SAFE_INTEGER / Math.max(kind.mostSwing(terms) * tablesOfOne, tables));
    return most - (most % kind.lengthOfDeal(terms));
  };
  // Nearly every run is far below the limit, and need not pay for listing its tables.
  if (length <= longest(MAX_TABLES, MAX_TABLES)) return length;
  const tables = tablesOf(experiment);
  const counts = experiment.entries.map((_, entry) => tables.filter((table) => table.includes(entry)).length);
  return longest(Math.max(...counts), tables.length);
}

/** A config that is not yet checked. */
type Source = Home & { readonly value: unknown; readonly name: string; readonly problems: Problems };

export function sourceOf(config: string | Config, { root: folder = ".", place }: Overrides): Source {
  if (typeof config === "string") return fileSource(config);
  const problems = new Problems((path) => ({ text: place ?? (formatPath(path) || "config"), offset: 0 }));
  return { value: config, name: "experiment", root: resolve(folder), looked: `in ${resolve(folder)}`, problems };
}

function fileSource(text: string): Source {
  if (text.trim() === "") throw new InputError("the config's path is empty. Name a YAML file, such as experiment.yaml");
  const file = findPath(text, process.cwd());
  const stats = statOf(file);
  const refusal = (why: string): InputError => new InputError(text + why);
  if (!stats) throw refusal(`: there is no such config file${similarFile(file)}`);
  // For these, errors of YAML would only puzzle.
  if (stats.isDirectory()) throw refusal(": this is a folder. Name the config file in it, such as experiment.yaml");
  if (/\.phhs?$/i.test(file)) throw refusal(" is a hand history, not a config. Give it to razz verify or razz replay");
  const bot = SCRIPT.test(file) ? `{ command: [python3, ${text}] }` : MODULE.test(file) && text;
  if (bot) throw refusal(` is a bot, not a config. List it in a YAML file: "bots: [${bot}, builtin:tight]"`);
  // A pipe has no folder of its own.
  const root = stats.isFile() ? dirname(file) : process.cwd();
  const looked = stats.isFile() ? `beside ${basename(file)}` : `in ${root}`;
  const name = takeName(parse(file).name, new Set());
  return { ...readYaml(refuseSiteText(readConfigText(file, text), `${text}: `), text), name, root, looked };
}

const SCRIPT = /\.py$/i;
const MODULE = /^builtin:|\.[cm]?[jt]s$/i;

/** The folder of the entry that a word names, by that folder or by its entry file. */
function entryFolderOf(target: string): string | null {
  return ENTRY_FILE_NAME.test(basename(target)) ? dirname(target) : statOf(target)?.isDirectory() ? target : null;
}

/** Whether a word names a module, a Python script, a built-in bot or an entry's folder, and not a config. */
export function isBot(target: string): boolean {
  return MODULE.test(target) || SCRIPT.test(target) || entryFolderOf(target) !== null;
}

/** One config, or bots. `sandbox` is for those that are folders. */
export function loadTargets(targets: readonly (string | Config)[], overrides: Overrides, sandbox = false): Experiment {
  const words = targets.filter((target): target is string => typeof target === "string" && isBot(target));
  if (targets.length === 1 && words.length === 0)
    return loadExperiment(targets[0]!, { ...overrides, mayBeAlone: true });
  const other = targets.find((target) => typeof target === "string" && !isBot(target)) as string | undefined;
  if (other !== undefined)
    throw new InputError(`${other} is no bot. Name one config, or modules, Python scripts, folders and builtin:NAME`);
  const folders = words.map(entryFolderOf);
  // A sandboxed folder may not hold the place where a config's paths begin, as it would when it is named from inside.
  const around = folders.find((folder) => sandbox && folder && isWithin(realPath(folder), process.cwd()));
  const bots = words.map((word, at): BotConfig => {
    if (folders[at]) return { path: around ? resolve(folders[at]) : folders[at], sandbox };
    return SCRIPT.test(word) ? { command: [PYTHON, word] } : { path: word };
  });
  return loadExperiment({ bots }, { ...overrides, mayBeAlone: true, ...(around && { root: join(around, "..") }) });
}
