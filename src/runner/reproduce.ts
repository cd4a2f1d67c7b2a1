import { InputError } from "../game/errors.js";
import { makeConduct } from "./conduct.js";
import { DamagedError } from "./folder/stored-json.js";
import { readRun, refuseOtherSeed, type StoredRun } from "./folder/stored-run.js";
import { handsPlayed, makeLedger, nextRound } from "./ledger.js";
import { playOn } from "./play-on.js";
import { type PlayOptions, warn } from "./play-options.js";
import { roundsOfShard } from "./shard.js";
import { summarize } from "./summarize.js";
import type { Summary } from "./summary.js";
import { VERSION } from "./version.js";
import { withWorkers } from "./with-workers.js";

/** Whether a stored run came out the same when it was played again. */
export interface Reproduction {
  readonly same: boolean;
  /** The digest in the folder, and the digest of the new play. Both are `null` if the folder failed its hashes. */
  readonly storedDigest: string | null;
  readonly digest: string | null;
  readonly hands: number;
  /** What differs, a line for each thing. */
  readonly differences: readonly string[];
}

/** Checks a results folder's hashes, plays its experiment again with the stored bots, and compares the results. */
export function reproduce(folder: string, options: PlayOptions = {}): Promise<Reproduction> {
  return withWorkers(options, async (open) => {
    let run: StoredRun;
    try {
      run = readRun(folder);
    } catch (error) {
      if (!(error instanceof DamagedError)) throw error;
      return { same: false, storedDigest: null, digest: null, hands: 0, differences: error.problems };
    }
    const { job, manifest } = run;
    // A run that was killed has no summary, or that of an earlier sitting.
    const isLedgerNewer = run.ledger && nextRound(run.ledger) - run.ledger.from > (run.summary?.rounds ?? 0);
    const stored = isLedgerNewer && !run.summary?.complete ? summarize(job, run.ledger!) : run.summary;
    if (!stored?.hands) throw new InputError(`${folder} holds no hands yet, so there is nothing to reproduce`);
    refuseOtherSeed(run, options.seed);

    for (const problem of run.damage) warn(options, problem);
    if (!stored.complete) warn(options, `${folder} is not a complete run. Only what it has played is played again.`);

    // What time or memory decided is taken as read; everything else is found out again.
    const { breakdowns, unloadable } = run.ledger?.conduct ?? makeConduct();
    const session = await open(job, { ...makeConduct(), breakdowns, unloadable });
    const [from, end] = roundsOfShard(manifest.shard, session.schedule.rounds);
    const to = Math.min(from + stored.rounds, end);
    const ledger = makeLedger(job, from, session.conduct);
    await session.load();
    const onPlayed = (): void =>
      options.onProgress?.({
        hands: handsPlayed(ledger),
        share: (nextRound(ledger) - from) / (to - from),
        workers: session.pool.workers,
      });
    await playOn(session, ledger, { to, onPlayed });

    const summary = summarize(job, ledger);
    const differences = differencesBetween(stored, summary);
    if (differences.length > 0) differences.push(...likelyCauses(run, stored));
    return {
      same: differences.length === 0,
      storedDigest: stored.digest,
      digest: summary.digest,
      hands: summary.hands,
      differences,
    };
  });
}

/** Every stored figure must come out again. What a later release adds to the summary is no difference. */
function differencesBetween(stored: Summary, now: Summary): string[] {
  const found: string[] = [];
  const compare = (path: string, was: unknown, is: unknown): void => {
    if (typeof was !== "object" || was === null || typeof is !== "object" || is === null) {
      if (was !== is) found.push(`${path} was ${JSON.stringify(was)}, and is now ${JSON.stringify(is)}`);
    } else if (Array.isArray(was) && Array.isArray(is) && was.length !== is.length) {
      found.push(`${path} had ${was.length} items, and now has ${is.length}`);
    } else {
      for (const [key, value] of Object.entries(was))
        compare(`${path}.${key}`, value, (is as Record<string, unknown>)[key]);
    }
  };
  for (const key of ["digest", "seed", "estimator", "complete", "hands", "rounds"] as const)
    compare(key, stored[key], now[key]);
  const rows = stored.bots;
  compare("the ranking", rows.map(({ name }) => name).join(", "), now.bots.map(({ name }) => name).join(", "));
  for (const key of ["chips", "bb100"] as const) {
    for (const row of rows)
      compare(`bot "${row.name}": ${key}`, row[key], now.bots.find(({ name }) => name === row.name)?.[key]);
  }
  // The rest is looked at only if the headline figures agree, since otherwise all of it differs.
  if (found.length === 0)
    for (const key of ["bots", "tables", "headsUp", "handsSaved"] as const) compare(key, stored[key], now[key]);
  return found.length > 20 ? [...found.slice(0, 18), `and ${found.length - 18} more`] : found;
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
