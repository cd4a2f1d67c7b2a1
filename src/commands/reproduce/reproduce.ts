import { InputError } from "../../base/errors.js";
import { VERSION } from "../../files/paths.js";
import { playOn } from "../../play/play-rounds.js";
import { withWorkers } from "../../play/with-workers.js";
import { roundsOf } from "../../pool/job.js";
import { type PlayOptions, warn } from "../../pool/play-options.js";
import { makeBotLog } from "../../standings/bot-log.js";
import { makeRunState, nextRound, waitingTables } from "../../standings/run-state.js";
import { summarize } from "../../standings/summarize.js";
import type { Row, Summary } from "../../standings/summary.js";
import { readGrade } from "../../store/grade-files.js";
import { unlessDamaged } from "../../store/stored-json.js";
import { readRun, recordOf, refuseOtherSeed, type StoredRun } from "../../store/stored-run.js";

/** Whether a stored run came out the same when it was played again. */
export interface Reproduction {
  readonly same: boolean;
  /** The digest in the folder, and the digest of the new play. Both are `null` if the folder failed its hashes. */
  readonly storedDigest: string | null;
  readonly digest: string | null;
  readonly hands: number;
  /** What differs, a line for each thing. */
  readonly differences: readonly string[];
  /** How many of the hands were worked out from the folder's record, with no bot asked. */
  readonly fromRecord: number;
  /** The fields of the summary that this release works out by another method than the one that wrote it. */
  readonly reworked: readonly string[];
}

/** Checks a results folder's hashes, plays its experiment again with the stored bots, and compares the results. */
export function reproduce(folder: string, options: PlayOptions = {}): Promise<Reproduction> {
  return withWorkers(options, async (open) => {
    const run = unlessDamaged(
      () => readRun(folder),
      (problem) => notPlayed(null, [problem]),
    );
    if ("differences" in run) return run;
    const { job, manifest } = run;
    // A run that was killed has no summary, or that of an earlier stop.
    const isRunStateNewer = run.state && nextRound(run.state) - run.state.from > (run.summary?.rounds ?? 0);
    const stored = isRunStateNewer && !run.summary?.complete ? summarize(job, run.state!) : run.summary;
    if (!stored?.hands) throw new InputError(`${folder} holds no hands yet, so there is nothing to reproduce`);
    refuseOtherSeed(run, options.seed);

    for (const problem of run.damage) warn(options, problem);
    if (!stored.complete) warn(options, `${folder} is not a complete run. Only what it has played is played again.`);
    if (readGrade(run)) warn(options, `${folder} also holds a grade. Its hands are checked, and the grade is not.`);

    // What time or memory decided is taken as read; everything else is found out again.
    const { breakdowns, unloadable, unrepeatable, fresh, needOwnFolder } = run.botLog;
    const botLog = { ...makeBotLog(job), breakdowns, unloadable, unrepeatable, fresh, needOwnFolder };
    const record = recordOf(run);
    const dispatcher = await open(job, botLog);
    const [from, end] = roundsOf(job, manifest.shard);
    const to = Math.min(from + stored.rounds, end);
    // A run that stopped before its new tables had caught up has only those in its summary.
    const kept = run.state && waitingTables(run.state).length > 0 ? run.state.kept : null;
    // One that stopped in its last check has all of its rounds, and is still not complete.
    const unasked = stored.complete ? [] : (run.state?.unasked ?? []);
    const state = { ...makeRunState(job, from, dispatcher.botLog), kept, unasked };
    const rounds = new Map(stored.tables.map(({ table }) => [table, record.countRounds(from, to, table - 1, fresh)]));
    const lack = record.lackIn(stored, from, to, fresh);
    if (lack !== null) return notPlayed(stored.digest, [...record.damage, `the ${lack}`]);
    for (const problem of record.damage) warn(options, `${problem}. The bots play what it lacks.`);
    await playOn(dispatcher, state, { to, record, onProgress: options.onProgress });

    const summary = summarize(job, state);
    const { differences, reworked } = differencesBetween(stored, summary);
    const fromRecord = summary.tables.reduce(
      (sum, { table, hands }) => sum + Math.round((hands * (rounds.get(table) ?? 0)) / (to - from)),
      0,
    );
    if (differences.length > 0) differences.push(...likelyCauses(run, stored));
    return {
      same: differences.length === 0,
      storedDigest: stored.digest,
      digest: summary.digest,
      hands: summary.hands,
      differences,
      fromRecord,
      reworked,
    };
  });
}

function notPlayed(storedDigest: string | null, differences: readonly string[]): Reproduction {
  return { same: false, storedDigest, digest: null, hands: 0, differences, fromRecord: 0, reworked: [] };
}

/** What version 1 of the statistics worked out differently from the same totals. */
const REWORKED = /tiedWith|^headsUp|^the ranking|tournaments\.\w+\.ci95/;

/** Every stored figure must come out again. What a later release adds to the summary is no difference. */
function differencesBetween(stored: Summary, now: Summary): { differences: string[]; reworked: string[] } {
  const found: string[] = [];
  const reworked = new Set<string>();
  const differ = (path: string, line: string): void => {
    const field = (stored.statisticsVersion ?? 1) === 1 ? REWORKED.exec(path)?.[0] : undefined;
    if (field === undefined) found.push(`${path} ${line}`);
    else reworked.add(field);
  };
  const compare = (path: string, was: unknown, is: unknown): void => {
    if (typeof was !== "object" || was === null || typeof is !== "object" || is === null) {
      if (was !== is) differ(path, `was ${JSON.stringify(was)}, and is now ${JSON.stringify(is)}`);
    } else if (Array.isArray(was) && Array.isArray(is) && was.length !== is.length) {
      differ(path, `had ${was.length} items, and now has ${is.length}`);
    } else {
      for (const [key, value] of Object.entries(was))
        compare(`${path}.${key}`, value, (is as Record<string, unknown>)[key]);
    }
  };
  for (const key of ["digest", "seed", "estimator", "complete", "hands", "rounds"] as const)
    compare(key, stored[key], now[key]);
  const rows = stored.bots;
  const rowNow = (name: string): Row | undefined => now.bots.find((row) => row.name === name);
  const ranking = (summary: Summary): string => summary.bots.map(({ name }) => name).join(", ");
  compare(now.gauntlet ? "the ranking" : "the order of the bots", ranking(stored), ranking(now));
  for (const key of ["chips", "bb100"] as const)
    for (const row of rows) compare(`bot "${row.name}": ${key}`, row[key], rowNow(row.name)?.[key]);
  // The rest is looked at only if the headline figures agree, since otherwise all of it differs.
  if (found.length === 0) {
    compare(
      "bots",
      rows,
      rows.map(({ name }) => rowNow(name)),
    );
    for (const key of ["tables", "ranking", "gauntlet", "headsUp"] as const)
      if (stored[key]) compare(key, stored[key], now[key]);
    // It is a sum over the rows, whose last digit depends on their order.
    compare("handsSaved", stored.handsSaved?.toPrecision(12), now.handsSaved?.toPrecision(12));
  }
  const differences = found.length > 20 ? [...found.slice(0, 18), `and ${found.length - 18} more`] : found;
  return { differences, reworked: [...reworked] };
}

function likelyCauses({ manifest }: StoredRun, stored: Summary): string[] {
  const { razz, node } = manifest.versions;
  return [
    ...manifest.unrepeatable.map((name) => `bot "${name}" did not repeat itself in the stored run either`),
    ...(stored.reproducible ? [] : ["the stored run says that it is not reproducible"]),
    ...(razz === VERSION && node === process.version
      ? []
      : [`it was played by razz ${razz} on Node ${node}, and now by ${VERSION} on ${process.version}`]),
  ];
}
