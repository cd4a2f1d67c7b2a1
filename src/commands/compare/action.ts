// What `razz compare` does round the library's function: it keeps the report files true, however it ends.
import { fstatSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { InputError, messageOf } from "../../base/errors.js";
import { fileAt, realPath, statOf } from "../../files/paths.js";
import { holdsOtherWork, writeFileWhole } from "../../files/write.js";
import { noteWarnings, type PlayFlags, printResult, withProgress } from "../../output/command.js";
import { Exit, stoppedExit } from "../../output/exit.js";
import { commitBeforeChange } from "../../play/baseline/git.js";
import { compare, type CompareOptions, type Comparisons } from "./compare.js";
import { formatComparison, formatNoComparison, isComparisonReport, replayCommands } from "./output.js";

type Flags = PlayFlags &
  Omit<CompareOptions, keyof PlayFlags> & { readonly junit?: string; readonly markdown?: string };

export async function compareCommand(configs: readonly string[], flags: Flags): Promise<Exit> {
  const { bot = "the bot", baseline } = flags;
  const taken = new Map(configs.map((config) => [realPath(resolve(config)), "the config"]));
  taken.set(realPath(resolve(baseline)), "the baseline");
  const reports = (["junit", "markdown"] as const).flatMap((format) => {
    const path = flags[format];
    if (path === undefined) return [];
    if (path === "" || statOf(path)?.isDirectory()) throw new InputError(`--${format} must name a file`);
    // A pipe, a device or our own output is added to, and not replaced.
    if (statOf(path) && (!fileAt(path) || ownStreamAt(path))) return { format, path, isStream: true };
    const other = taken.get(realPath(resolve(path)));
    if (other) throw new InputError(`--${format} ${path} is the same file as ${other}. Name another`);
    taken.set(realPath(resolve(path)), `--${format}`);
    refuseOtherWork(path);
    return { format, path, isStream: false };
  });
  const started = performance.now();
  const seconds = (): number => (performance.now() - started) / 1000;
  const writeError = async (message: string, some = reports): Promise<void> => {
    for (const { format, path } of some)
      await writeReport(path, formatNoComparison(bot, baseline, message, format, seconds()));
  };
  // A path that cannot be written is refused before any play, and a job that is killed leaves no older verdict behind.
  const files = reports.filter(({ isStream }) => !isStream);
  await writeError("It was ended before it was done.", files);

  const all = await compareAsAsked(configs, flags).catch(async (error: unknown) => {
    await writeError(messageOf(error));
    throw error;
  });
  const comparisons = all.comparisons.map((each) => ({
    ...each,
    costliest: each.costliest.map((hand) => ({ ...hand, replay: replayCommands(each, hand) })),
  }));
  const result = comparisons.length === 1 ? comparisons[0]! : { ...all, comparisons };
  printResult(flags, result, formatComparison);
  noteWarnings([...new Set(comparisons.flatMap(({ warnings }) => warnings))]);
  for (const { format, path } of reports) await writeReport(path, formatComparison(result, format, seconds()));

  if (comparisons.some(({ stoppedBy }) => stoppedBy === "signal")) return stoppedExit();
  if (result.passed) return Exit.Done;
  return result.verdict === "fail" || flags.onUndecided === "fail" ? Exit.CheckFailed : Exit.Undecided;
}

/** With `--baseline ci`, the change that adds the project has nothing to be compared with, and passes. */
async function compareAsAsked(configs: readonly string[], flags: Flags): Promise<Comparisons> {
  const before = flags.baseline === "ci" ? commitBeforeChange(configs) : undefined;
  if (before === null) return { format: "razz-comparisons/1", verdict: "pass", passed: true, comparisons: [] };
  const baseline = before === undefined ? flags.baseline : `git:${before.slice(0, 12)}`;
  return withProgress(flags, (options) => compare(configs, { ...options, baseline }));
}

/** Our standard output or error, if a path such as /dev/stdout leads there. */
function ownStreamAt(path: string): NodeJS.WriteStream | undefined {
  const there = statOf(path) && statSync(path, { bigint: true });
  return [process.stdout, process.stderr].find(({ fd }) => {
    const own = fstatSync(fd, { bigint: true });
    return own.dev === there?.dev && own.ino === there.ino;
  });
}

function refuseOtherWork(path: string): void {
  if (holdsOtherWork(path, isComparisonReport))
    throw new InputError(`${path} exists, and is not a report of razz compare. Name another file, or remove it`);
}

async function writeReport(path: string, report: string): Promise<void> {
  if (ownStreamAt(path)) return void ownStreamAt(path)!.write(`${report}\n`);
  refuseOtherWork(path);
  await writeFileWhole(path, true, (write) => write(`${report}\n`));
}
