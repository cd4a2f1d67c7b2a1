// What `razz compare` does round the library's function: it keeps the report files true, however it ends.
import { existsSync, fstatSync, lstatSync, statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { InputError, messageOf } from "../../base/errors.js";
import { realPath, statOf } from "../../files/paths.js";
import { holdsOtherWork, writeWhole, writing } from "../../files/write.js";
import { noteWarnings, type PlayFlags, print, printJson, withProgress } from "../../output/command.js";
import { Exit, stoppedExit } from "../../output/exit.js";
import { commitBeforeChange } from "../../play/baseline/git.js";
import { compare, type CompareOptions, type Comparison, ComparisonFault, type Comparisons } from "./compare.js";
import {
  formatComparison,
  formatNoComparison,
  formatNothingEarlier,
  isComparisonReport,
  NOTHING_EARLIER,
  replayCommands,
} from "./output.js";

type Flags = PlayFlags &
  Omit<CompareOptions, keyof PlayFlags> & { readonly junit?: string; readonly markdown?: string };

export async function compareCommand(configs: readonly string[], flags: Flags): Promise<Exit> {
  const { bot = "the bot", baseline } = flags;
  const reports = (["junit", "markdown"] as const).flatMap((format) => {
    const path = flags[format];
    if (path === "") throw new InputError(`--${format} must name a file`);
    if (path === undefined) return [];
    const others = {
      "the config": configs,
      "the baseline": [baseline],
      "--junit": [format === "markdown" && flags.junit],
    };
    for (const [what, paths] of Object.entries(others)) {
      if (paths.some((other) => other && fileOf(other) === fileOf(path)) && !isStream(path))
        throw new InputError(`--${format} ${path} is the same file as ${what}. Name another`);
    }
    refuseOtherWork(path);
    return [{ format, path }];
  });
  const started = performance.now();
  const seconds = (): number => (performance.now() - started) / 1000;
  const writeError = (message: string, some = reports): void => {
    for (const { format, path } of some)
      writeReport(path, formatNoComparison(bot, baseline, message, format, seconds()));
  };
  // A path that cannot be written is refused before any play, and a job that is killed leaves no older verdict behind.
  writeError(
    "It was ended before it was done.",
    reports.filter(({ path }) => !isStream(path)),
  );

  let result: Comparison | Comparisons;
  try {
    const before = baseline === "ci" ? commitBeforeChange(configs) : undefined;
    if (before === null) {
      const none: Comparisons = { format: "razz-comparisons/1", verdict: "pass", passed: true, comparisons: [] };
      if (flags.json) printJson(none);
      else print(NOTHING_EARLIER);
      for (const { format, path } of reports) writeReport(path, formatNothingEarlier(bot, format));
      return Exit.Done;
    }
    const named = before === undefined ? baseline : `git:${before.slice(0, 12)}`;
    const all = await withProgress(flags, (options) => compare(configs, { ...flags, ...options, baseline: named }));
    result = configs.length === 1 ? all.comparisons[0]! : all;
  } catch (error) {
    if (error instanceof ComparisonFault && error.replay !== null) error.message += `\nReplay it with: ${error.replay}`;
    writeError(messageOf(error));
    throw error;
  }

  const each = "comparisons" in result ? result.comparisons : [result];
  if (flags.json) {
    const comparisons = each.map((one) => ({
      ...one,
      costliest: one.costliest.map((hand) => ({ ...hand, replay: replayCommands(one, hand) })),
    }));
    printJson("comparisons" in result ? { ...result, comparisons } : comparisons[0]);
  } else print(formatComparison(result));
  noteWarnings([...new Set(each.flatMap(({ warnings }) => warnings))]);
  for (const { format, path } of reports) writeReport(path, formatComparison(result, format, seconds()));

  if (each.some(({ stoppedBy }) => stoppedBy === "signal")) return stoppedExit();
  if (result.passed) return Exit.Done;
  return result.verdict === "fail" || flags.onUndecided === "fail" ? Exit.CheckFailed : Exit.Undecided;
}

/** A pipe has no real path. */
function fileOf(path: string): string {
  return isStream(path) ? path : realPath(resolve(path));
}

/** Our standard output or error, if a path such as /dev/stdout leads there. */
function ownStreamAt(path: string): NodeJS.WriteStream | undefined {
  if (!existsSync(path)) return undefined;
  const { dev, ino } = statSync(path, { bigint: true });
  return [process.stdout, process.stderr].find(({ fd }) => {
    const own = fstatSync(fd, { bigint: true });
    return own.dev === dev && own.ino === ino;
  });
}

/** A pipe, a device or our own output is added to, and not replaced. */
function isStream(path: string): boolean {
  const found = statOf(path);
  return found !== undefined && ((!found.isFile() && !found.isDirectory()) || ownStreamAt(path) !== undefined);
}

function refuseOtherWork(path: string): void {
  if (!isStream(path) && holdsOtherWork(path, isComparisonReport))
    throw new InputError(`${path} exists, and is not a report of razz compare. Name another file, or remove it`);
}

function writeReport(path: string, report: string): void {
  const text = `${report}\n`;
  const own = ownStreamAt(path);
  if (own) return void own.write(text);
  refuseOtherWork(path);
  if (isStream(path) || lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    writing(path, () => writeFileSync(path, text));
  else writeWhole(path, text);
}
