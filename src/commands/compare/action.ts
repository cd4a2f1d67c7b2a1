// What `razz compare` does round the library's function: it keeps the report files true, however it ends.
import { existsSync, fstatSync, lstatSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { InputError, messageOf } from "../../base/errors.js";
import { holdsOtherWork } from "../../files/out-file.js";
import { WriteError, writeWhole } from "../../files/write.js";
import { noteWarnings, type PlayFlags, print, printJson, withProgress } from "../../output/command.js";
import { Exit, stoppedExit } from "../../output/exit.js";
import { compare, type CompareOptions, type Comparison, ComparisonFault } from "./compare.js";
import { formatComparison, formatNoComparison, isComparisonReport, replayCommand, replayCommands } from "./output.js";

type Flags = PlayFlags &
  Omit<CompareOptions, keyof PlayFlags> & { readonly junit?: string; readonly markdown?: string };

export async function compareCommand(config: string, flags: Flags): Promise<Exit> {
  const { bot, baseline } = flags;
  const reports = (["junit", "markdown"] as const).flatMap((format) => {
    const path = flags[format];
    if (path === "") throw new InputError(`--${format} must name a file`);
    if (path === undefined) return [];
    const others = { "the config": config, "the baseline": baseline, "--junit": format === "markdown" && flags.junit };
    for (const [what, other] of Object.entries(others)) {
      if (other && placeOf(other) === placeOf(path) && !isStream(path))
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

  let result: Comparison;
  try {
    result = await withProgress(flags, (options) => compare(config, { ...flags, ...options }));
  } catch (error) {
    if (error instanceof ComparisonFault && error.fault.address !== null)
      error.message += `\nReplay it with: ${replayCommand(config, error.seed, error.fault.address, bot, error.baseline)}`;
    writeError(messageOf(error));
    throw error;
  }

  if (flags.json) {
    printJson({
      ...result,
      costliest: result.costliest.map((hand) => ({ ...hand, replay: replayCommands(result, hand) })),
    });
  } else print(formatComparison(result));
  noteWarnings(result.warnings);
  for (const { format, path } of reports) writeReport(path, formatComparison(result, format, seconds()));

  if (result.stoppedBy === "signal") return stoppedExit();
  if (result.passed) return Exit.Done;
  return result.verdict === "fail" || result.onUndecided === "fail" ? Exit.CheckFailed : Exit.Undecided;
}

function placeOf(path: string): string {
  return existsSync(path) && !isStream(path) ? realpathSync(path) : resolve(path);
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
  if (!existsSync(path)) return false;
  const found = statSync(path);
  return (!found.isFile() && !found.isDirectory()) || ownStreamAt(path) !== undefined;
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
  try {
    if (isStream(path) || lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
      return writeFileSync(path, text);
  } catch (error) {
    throw new WriteError(path, error);
  }
  writeWhole(path, text);
}
