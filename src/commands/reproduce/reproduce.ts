import { InputError } from "../../base/errors.js";
import { VERSION } from "../../files/paths.js";
import { playOn } from "../../play/play-rounds.js";
import { withWorkers } from "../../play/with-workers.js";
import { roundsOf } from "../../pool/job.js";
import { type PlayOptions, warn } from "../../pool/play-options.js";
import { makeBotLog } from "../../standings/bot-log.js";
import { countRounds, makeRunState, waitingTables } from "../../standings/run-state.js";
import { summarize } from "../../standings/summarize.js";
import type { Summary } from "../../standings/summary.js";
import { readGrade } from "../../store/grade-files.js";
import { unlessDamaged } from "../../store/stored-json.js";
import { readRun, recordOf, type StoredRun } from "../../store/stored-run.js";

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
  const { onProgress } = options;
  return withWorkers(options, async (open) => {
    let damage = "";
    const run = unlessDamaged(
      () => readRun(folder, options.seed),
      (problem) => (damage = problem),
    );
    if (run === null) return notPlayed(null, [damage]);
    const { job, state: saved } = run;
    // A run that was killed has no summary, or that of an earlier stop.
    const isSavedNewer = saved && countRounds(saved) > (run.summary?.rounds ?? 0) && !run.summary?.complete;
    const stored = isSavedNewer ? summarize(job, saved, onProgress) : run.summary;
    if (!stored?.hands) throw new InputError(`${folder} holds no hands yet, so there is nothing to reproduce`);

    for (const problem of run.damage) warn(options, problem);
    if (!stored.complete) warn(options, `${folder} is not a complete run. Only what it has played is played again.`);
    if (readGrade(run)) warn(options, `${folder} also holds a grade. Its hands are checked, and the grade is not.`);

    const [from, end] = roundsOf(job, run.manifest.shard);
    const to = Math.min(from + stored.rounds, end);
    // What time or memory decided is taken as read; everything else is found out again.
    const { breakdowns, unloadable, unrepeatable, fresh, needOwnFolder } = run.botLog;
    const botLog = { ...makeBotLog(job), breakdowns, unloadable, unrepeatable, fresh, needOwnFolder };
    const state = makeRunState(job, from, botLog);
    // A run that stopped before its new tables had caught up has only those in its summary.
    if (saved && waitingTables(saved).length > 0) state.kept = saved.kept;
    // One that stopped in its last check has all of its rounds, and is still not complete.
    if (saved && !stored.complete) state.unasked = saved.unasked;
    const record = recordOf(run);
    const lack = record.lackIn(stored, from, to, fresh);
    if (lack !== null) return notPlayed(stored.digest, [...record.damage, `the ${lack}`]);
    for (const problem of record.damage) warn(options, `${problem}. The bots play what it lacks.`);
    await playOn(await open(job, botLog), state, { to, record, onProgress });

    const summary = summarize(job, state, onProgress);
    const { digest, hands, tables } = summary;
    const { differences, reworked } = compare(stored, summary);
    if (differences.length > 0) differences.push(...likelyCauses(run, stored));
    const shareRecorded = (table: number): number => record.countRounds(from, to, table - 1, fresh) / (to - from);
    const fromRecord = tables.reduce((sum, { table, hands }) => sum + Math.round(hands * shareRecorded(table)), 0);
    const same = differences.length === 0;
    return { same, storedDigest: stored.digest, digest, hands, differences, fromRecord, reworked };
  });
}

function notPlayed(storedDigest: string | null, differences: readonly string[]): Reproduction {
  return { same: false, storedDigest, digest: null, hands: 0, differences, fromRecord: 0, reworked: [] };
}

/** What version 1 of the statistics worked out differently from the same totals. */
const REWORKED = /tiedWith|^headsUp|^the ranking|tournaments\.\w+\.ci95/;

/** Every stored figure must come out again. The rest is shown only if the headline figures agree, or all of it would be. */
function compare(stored: Summary, now: Summary): { differences: string[]; reworked: string[] } {
  const order = now.gauntlet ? "the ranking" : "the order of the bots";
  const headlineOf = ({ digest, seed, estimator, complete, hands, rounds, bots }: Summary): object => {
    const names = bots.map(({ name }) => name).join(", ");
    const scores = (["chips", "bb100"] as const).flatMap((key) =>
      bots.map((row) => [`bot "${row.name}": ${key}`, row[key]]),
    );
    return { digest, seed, estimator, complete, hands, rounds, [order]: names, ...Object.fromEntries(scores) };
  };
  const restOf = ({ bots, tables, ranking, gauntlet, headsUp, handsSaved }: Summary): object => {
    const rows = stored.bots.map(({ name }) => bots.find((row) => row.name === name));
    // The last is a sum over the rows, whose last digit depends on their order.
    return { bots: rows, tables, ranking, gauntlet, headsUp, handsSaved: handsSaved?.toPrecision(12) ?? null };
  };
  const lines: string[] = [];
  const reworked = new Set<string>();
  for (const figuresOf of [headlineOf, restOf]) {
    for (const [path, change] of lines.length > 0 ? [] : changesIn(figuresOf(stored), figuresOf(now))) {
      const field = (stored.statisticsVersion ?? 1) === 1 ? REWORKED.exec(path)?.[0] : undefined;
      if (field === undefined) lines.push(`${path} ${change}`);
      else reworked.add(field);
    }
  }
  const differences = lines.length > 20 ? [...lines.slice(0, 18), `and ${lines.length - 18} more`] : lines;
  return { differences, reworked: [...reworked] };
}

/** Each path at which some JSON has changed, and how. What a later release adds to a summary is no change. */
function changesIn(was: unknown, is: unknown, path = ""): [string, string][] {
  if (was === undefined || was === is) return [];
  if (typeof was !== "object" || was === null || typeof is !== "object" || is === null)
    return [[path, `was ${JSON.stringify(was)}, and is now ${JSON.stringify(is)}`]];
  if (Array.isArray(was) && Array.isArray(is) && was.length !== is.length)
    return [[path, `had ${was.length} items, and now has ${is.length}`]];
  return Object.entries(was).flatMap(([key, item]) =>
    changesIn(item, Reflect.get(is, key), path ? `${path}.${key}` : key),
  );
}

function likelyCauses({ manifest }: StoredRun, stored: Summary): string[] {
  const { razz, node } = manifest.versions;
  const causes = manifest.unrepeatable.map((name) => `bot "${name}" did not repeat itself in the stored run either`);
  if (!stored.reproducible) causes.push("the stored run says that it is not reproducible");
  if (razz !== VERSION || node !== process.version)
    causes.push(`it was played by razz ${razz} on Node ${node}, and now by ${VERSION} on ${process.version}`);
  return causes;
}
