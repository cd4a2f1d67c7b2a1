// A results folder's summary, as it is to be shown today.
import { InputError, option } from "../base/errors.js";
import type { Job } from "../pool/job.js";
import type { PlayOptions } from "../pool/play-options.js";
import { countRounds } from "../standings/run-state.js";
import { boundedRecord, isGauntlet, isSampled } from "../standings/standings.js";
import { summarize } from "../standings/summarize.js";
import { type Row, STATISTICS_VERSION, type Summary } from "../standings/summary.js";
import { type Gauntlet, gauntletOf } from "../stats/head-to-head.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/stopping.js";
import { readFinishedGrade, readGradedHands } from "./grade-files.js";
import { readRun, type StoredRun } from "./stored-run.js";

/** A results folder with its summary, which is worked out again if the run was killed or the methods have changed. */
export async function readResults(path: string, options: PlayOptions = {}): Promise<StoredRun & { summary: Summary }> {
  const run = readRun(path, options.seed);
  const summary = summaryOf(run, options);
  const empty = `${run.folder} holds no results yet. Go on with the run, with ${option("resume", true)}`;
  if (!summary?.hands) throw new InputError([...run.damage, empty]);
  const graded = gradedWarnings(run);
  const warnings = graded.length > 0 ? graded : [...summary.warnings, ...run.damage.map((problem) => `${problem}.`)];
  const complete = summary.complete && (graded.length === 0 || readFinishedGrade(run) !== null);
  return { ...run, summary: { ...summary, warnings, complete } };
}

/** A graded run's summary is of plain chips, which must not pass for its grade. */
export function gradedWarnings(run: StoredRun): string[] {
  const grade = readFinishedGrade(run);
  const score = grade && `The grade of "${grade.bot}" is ${grade.bb100.toFixed(2)} bb100, and is in grade.json.`;
  if (score) return [`These scores are plain chips. ${score}`];
  if (readGradedHands(run) === null) return [];
  return ["The grade is not finished, and these scores are plain chips. Go on with razz grade and --resume."];
}

function summaryOf({ job, state, summary }: StoredRun, { onProgress }: PlayOptions): Summary | null {
  const isCurrent = summary?.statisticsVersion === STATISTICS_VERSION;
  if (state === null) return summary === null || isCurrent ? summary : restated(job, summary);
  return isCurrent && summary.rounds === countRounds(state) ? summary : summarize(job, state, onProgress);
}

/** A summary of version 1 whose checkpoint is gone. A lead that its own figures cannot test is left undecided. */
function restated(job: Job, summary: Summary): Summary {
  const { rounds, headsUp } = summary;
  const isTooShort = rounds < FEWEST_TELLING_ROUNDS;
  const isUneven = isSampled(job) || isGauntlet(job);
  const restate = (rows: readonly Row[], areAllTied: boolean): Row[] =>
    rows.map((row) => {
      const others = rows.filter((other) => other !== row && other.hands > 0).map(({ name }) => name);
      const tournaments = row.tournaments && boundedRecord(job, row.tournaments, rounds);
      return { ...row, tournaments, tiedWith: areAllTied && row.hands > 0 ? others : row.tiedWith };
    });
  const untested = "Without the folder's checkpoint, no lead over several tables can be tested.";
  const isUntested = isSampled(job) || (isGauntlet(job) && job.terms.seats > 2);
  const unranked = (): Row[] =>
    job.entries.map(({ name }) => ({ ...summary.bots.find((row) => row.name === name)!, tiedWith: [] }));
  const unbeaten = headsUp?.beats.map(({ name }) => ({ name, others: [] })) ?? [];
  return {
    ...summary,
    warnings: [...summary.warnings, ...(isUntested ? [untested] : [])],
    bots: isGauntlet(job) ? unranked() : restate(summary.bots, isTooShort || isUneven),
    ...(isGauntlet(job) && { gauntlet: gauntletFromTables(job, summary) }),
    ...(headsUp && isUneven && { headsUp: { ...headsUp, farming: null } }),
    ...(headsUp && isTooShort && { headsUp: { beats: unbeaten, cycles: [], farming: null } }),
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
