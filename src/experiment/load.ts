// From a config's file, a config as an object, or the bots that a command names, to an experiment.
import { randomBytes } from "node:crypto";
import { basename, dirname, join, parse, resolve } from "node:path";
import { InputError, option } from "../base/errors.js";
import { findPath, isWithin, realPath, similarFile, statOf } from "../files/paths.js";
import { refuseSiteText } from "../formats/phh.js";
import { PYTHON } from "../hosts/packed.js";
import { kindOf } from "../match/kind.js";
import type { Format } from "../match/terms.js";
import { readConfigText, readYaml } from "./yaml.js";
import type { BotConfig, Config, Overrides } from "./config.js";
import { entriesOf, type Home, takeName } from "./entries.js";
import type { Entry, Experiment } from "./experiment.js";
import { gameOf, keysOfOtherFormats } from "./game.js";
import { formatPath, Problems } from "./problems.js";
import { LENGTH_KEYS, LIMIT_KEYS, RUN_KEYS, type Settings, TERM_KEYS } from "./schema.js";
import { MAX_TABLES, PAIRINGS, sizesOf, tablesOf } from "./tables.js";
import { validate, validateOne } from "./validate.js";

/**
 * Reads and checks a config: the path of a YAML file, or the same as an object.
 * It throws one {@link InputError} with everything that is wrong.
 */
export function loadExperiment(config: string | Config, overrides: Overrides = {}): Experiment {
  const source = sourceOf(config, overrides);
  const { problems } = source;
  const settings = validate(source.value, problems);
  const entries = entriesOf(settings.bots, source, problems);
  const terms = TERM_KEYS.of({
    ...settings,
    onFault: settings.onFault ?? (hasGlobOfFolders(settings, entries) ? "fold" : undefined),
  });
  const { format } = terms;
  const { unit } = kindOf(terms);
  const flags = readOverrides(overrides, problems);
  if (!problems.has("format")) checkKeysApply(settings, flags, format, problems);

  const count = countEntries(settings, entries.length, problems);
  const { seats, sample } =
    overrides.mayBeAlone && count === 1 ? { seats: 2, sample: null } : sizesOf(settings, format, count, problems);
  checkRankBy(settings, format, seats, sample, problems);
  const seed = flags.seed ?? settings.seed;
  const game = gameOf(format, settings, seats, problems);
  problems.throwIfAny();

  const experiment: Experiment = {
    name: settings.name ?? source.name,
    root: source.root,
    terms: { seed: seed ?? randomBytes(16).toString("hex"), streams: 2, seats: seats!, ...terms, ...game },
    seedGiven: seed !== undefined,
    hasEntrants:
      settings.bots!.some(isGlob) || entries.some(({ source }) => source.folder !== undefined || source.sandbox),
    length: flags[unit] ?? LENGTH_KEYS.of(settings)[unit],
    sample,
    ...RUN_KEYS.of(settings),
    limits: LIMIT_KEYS.of(settings),
    entries,
  };
  const longest = longestExact(experiment);
  if (experiment.length > longest) {
    const message =
      `is too many for chips to stay exact (below 2^53) at these stakes. ` +
      `Play at most ${longest.toLocaleString("en")}, or lower the stakes`;
    if (flags[unit] === undefined) problems.add([unit], `${unit} ${message}`);
    else problems.addLine(`${option(unit)} ${message}`);
  }
  problems.throwIfAny();
  return experiment;
}

/** Whether a config has a glob, and entries that are folders. One that is broken must not stop the others. */
function hasGlobOfFolders({ bots = [] }: Settings, entries: readonly Entry[]): boolean {
  return bots.some(isGlob) && entries.some(({ source }) => source.folder !== undefined);
}

function isGlob(bot: NonNullable<Settings["bots"]>[number]): boolean {
  return (typeof bot === "string" ? bot : (bot?.path ?? "")).includes("*");
}

function readOverrides(overrides: Overrides, problems: Problems): Settings {
  const read = <Key extends "seed" | "hands" | "tournaments">(key: Key): Settings[Key] => {
    try {
      return validateOne(key, overrides[key], option(key));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.addLine(error.message);
      return undefined;
    }
  };
  return { seed: read("seed"), hands: read("hands"), tournaments: read("tournaments") };
}

/** Refuses the keys and flags that mean nothing in this format. */
function checkKeysApply(settings: Settings, flags: Settings, format: Format, problems: Problems): void {
  for (const [key, why] of Object.entries(keysOfOtherFormats(format, (other) => other))) {
    if (settings[key as keyof Settings] !== undefined) problems.add([key], `${key} ${why}`);
  }
  for (const [key, why] of Object.entries(keysOfOtherFormats(format, option))) {
    if (flags[key as keyof Settings] !== undefined) problems.addLine(`${option(key)} ${why}`);
  }
  if (PAIRINGS[format].isOneTable && settings.tables !== undefined) {
    const why = `does not apply to "format: ${format}", which has one. Remove it, or use "format: round-robin"`;
    problems.add(["tables"], `tables ${why}`);
  }
}

/** Any ranking but the mean needs every group of entries to meet. */
function checkRankBy(
  { rankBy = "mean" }: Settings,
  format: Format,
  seats: number | undefined,
  sample: number | null,
  problems: Problems,
): void {
  if (rankBy === "mean") return;
  const refuse = (why: string): void => problems.add(["rankBy"], `"rankBy: ${rankBy}" ${why}`);
  if (PAIRINGS[format].isOneAgainstAll) refuse(`needs all the bots to meet. Use "format: round-robin"`);
  else if (sample !== null) refuse(`needs all the bots to meet. Remove "tables"`);
  else if (rankBy === "nash" && seats !== undefined && seats > 2) {
    const fix = PAIRINGS[format].isOneTable ? "format: round-robin" : "seats: 2";
    refuse(`is for tables of 2, and these seat ${seats}. Use "${fix}", or "rankBy: runoff"`);
  }
}

/** How many entries the config means, if that is certain even though some of them may be wrong. */
function countEntries({ bots }: Settings, found: number, problems: Problems): number | undefined {
  if (!problems.has("bots")) return bots && found;
  const single = bots?.every((bot) => bot && !isGlob(bot));
  return single ? bots!.length : undefined;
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

/** Files that are given in a config's place by mistake, where errors of YAML would only puzzle. */
const NOT_CONFIGS: readonly (readonly [RegExp, (path: string) => string])[] = [
  [/\.[cm]?[jt]s$/i, (path) => `a bot, not a config. List it in a YAML file: "bots: [${path}, builtin:tight]"`],
  [
    /\.py$/i,
    (path) => `a bot, not a config. List it in a YAML file: "bots: [{ command: [python3, ${path}] }, builtin:tight]"`,
  ],
  [/\.phhs?$/i, () => "a hand history, not a config. Give it to razz verify or razz replay"],
];

/** A config that is not yet checked. */
interface Source extends Home {
  readonly value: unknown;
  readonly name: string;
  readonly problems: Problems;
}

export function sourceOf(config: string | Config, overrides: Overrides): Source {
  return typeof config === "string" ? fileSource(config) : objectSource(config, overrides);
}

function fileSource(text: string): Source {
  if (text.trim() === "") throw new InputError("the config's path is empty. Name a YAML file, such as experiment.yaml");
  const file = findPath(text, process.cwd());
  if (!statOf(file)) throw new InputError(`${text}: there is no such config file${similarFile(file)}`);
  const advice = NOT_CONFIGS.find(([ending]) => ending.test(file))?.[1];
  if (advice) throw new InputError(`${text} is ${advice(text)}`);
  const name = takeName(parse(file).name, new Set());
  // A pipe has no folder of its own.
  const root = statOf(file)!.isFile() ? dirname(file) : process.cwd();
  const looked = root === dirname(file) ? `beside ${basename(file)}` : `in ${root}`;
  return { ...readYaml(refuseSiteText(readConfigText(file, text), `${text}: `), text), name, root, looked };
}

function objectSource(value: unknown, { root: folder = ".", place }: Overrides): Source {
  const root = resolve(folder);
  const problems = new Problems((path) => ({ text: place ?? (formatPath(path) || "config"), offset: 0 }));
  return { value, name: "experiment", root, looked: `in ${root}`, problems };
}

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
