import { existsSync } from "node:fs";
import { InputError, option } from "../base/errors.js";
import type { Job } from "../pool/job.js";
import { type Gauntlet, gauntletOf } from "../stats/head-to-head.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/stopping.js";
import { readFinishedGrade, readGradedHands } from "./grade-files.js";
import { nextRound } from "../standings/run-state.js";
import { boundedRecord, isGauntlet, isSampled } from "../standings/standings.js";
import { readRun, runFolderAt, type StoredRun } from "./stored-run.js";
import { summarize } from "../standings/summarize.js";
import { type Row, STATISTICS_VERSION, type Summary } from "../standings/summary.js";

/** A results folder with its summary, which is worked out again if the run was killed or the methods have changed. */
export async function readResults(path: string): Promise<StoredRun & { readonly summary: Summary }> {
  const folder = runFolderAt(path);
  if (folder === null && existsSync(path))
    throw new InputError(`${path} is a file. Give a results folder, which razz run makes`);
  const run = readRun(folder ?? path);
  const found = summaryOf(run);
  const summary = found && { ...found, warnings: [...found.warnings, ...run.damage.map((problem) => `${problem}.`)] };
  if (!summary?.hands)
    throw new InputError([
      ...run.damage,
      `${run.folder} holds no results yet. Go on with the run, with ${option("resume", true)}`,
    ]);
  const warnings = gradedWarnings(run);
  if (warnings.length === 0) return { ...run, summary };
  return { ...run, summary: { ...summary, warnings, complete: summary.complete && readFinishedGrade(run) !== null } };
}

/** A graded run's summary is of plain chips, which must not pass for its grade. */
export function gradedWarnings(run: StoredRun): string[] {
  const grade = readFinishedGrade(run);
  if (grade)
    return [
      `These scores are plain chips. The grade of "${grade.bot}" is ${grade.bb100.toFixed(2)} bb100, and is in grade.json.`,
    ];
  if (readGradedHands(run) === null) return [];
  return ["The grade is not finished, and these scores are plain chips. Go on with razz grade and --resume."];
}

function summaryOf({ job, state, summary }: StoredRun): Summary | null {
  const isCurrent = summary?.statisticsVersion === STATISTICS_VERSION;
  if (state === null) return summary === null || isCurrent ? summary : restated(job, summary);
  return isCurrent && summary.rounds === nextRound(state) - state.from ? summary : summarize(job, state);
}

/** A summary of version 1 whose checkpoint is gone. A lead that its own figures cannot test is left undecided. */
function restated(job: Job, summary: Summary): Summary {
  const { rounds, headsUp } = summary;
  const isTooShort = rounds < FEWEST_TELLING_ROUNDS;
  const restate = (rows: readonly Row[], areAllTied: boolean): Row[] =>
    rows.map((row) => ({
      ...row,
      ...(row.tournaments && { tournaments: boundedRecord(job, row.tournaments, rounds) }),
      ...(areAllTied &&
        row.hands > 0 && {
          tiedWith: rows.filter((other) => other !== row && other.hands > 0).map(({ name }) => name),
        }),
    }));
  const untested = "Without the folder's checkpoint, no lead over several tables can be tested.";
  const isUntested = isSampled(job) || (isGauntlet(job) && job.terms.seats > 2);
  return {
    ...summary,
    warnings: [...summary.warnings, ...(isUntested ? [untested] : [])],
    bots: isGauntlet(job)
      ? job.entries.map(({ name }) => ({ ...summary.bots.find((row) => row.name === name)!, tiedWith: [] }))
      : restate(summary.bots, isTooShort || isSampled(job)),
    ...(isGauntlet(job) && { gauntlet: gauntletFromTables(job, summary) }),
    ...(headsUp && {
      headsUp: isTooShort
        ? { beats: headsUp.beats.map(({ name }) => ({ name, others: [] })), cycles: [], farming: null }
        : { ...headsUp, farming: isGauntlet(job) || isSampled(job) ? null : headsUp.farming },
    }),
    tables: summary.tables.map((table) => ({ ...table, bots: restate(table.bots, isTooShort) })),
  };
}

function gauntletFromTables({ entries, terms }: Job, { tables, rounds }: Summary): Gauntlet {
  const bot = entries[0]!.name;
  const meetings = entries.slice(1).flatMap(({ name }) => {
    const shared = tables.flatMap(({ bots }) => {
      const [own, rival] = [bot, name].map((each) => bots.find((row) => row.name === each));
      return rival ? { ...own!, gap: own!.bb100! - rival.bb100! } : [];
    });
    const [first] = shared;
    if (!first) return [];
    const total = (key: "hands" | "chips" | "gap"): number => shared.reduce((sum, row) => sum + row[key], 0);
    const lead =
      terms.seats === 2
        ? { mean: first.bb100!, stderr: first.stderr, ci95: first.ci95 }
        : { mean: total("gap") / shared.length, stderr: null, ci95: null };
    return { name, hands: total("hands"), chips: total("chips"), lead, tested: lead };
  });
  return gauntletOf(bot, meetings, rounds);
}
