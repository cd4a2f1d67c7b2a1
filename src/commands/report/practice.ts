// A short run of each entry against built-in bots, on a seed that is thrown away. Whatever an entry says there, and
// whatever hand it is shown, tells nothing of the contest's cards or of another entry.
import { loadExperiment } from "../../experiment/load.js";
import { Dispatcher } from "../../play/dispatcher.js";
import { withWorkers } from "../../play/with-workers.js";
import { FaultStop } from "../../pool/errors.js";
import { type Job, jobOf } from "../../pool/job.js";
import type { PlayOptions } from "../../pool/play-options.js";
import { noteBreakdown } from "../../standings/bot-log.js";
import type { Row } from "../../standings/summary.js";
import type { Practice } from "./task.js";

/** Between them, they reach every street with every kind of betting. */
const PARTNERS = ["builtin:call", "builtin:raise", "builtin:random", "builtin:tight"];
/** For an entry that had no fault in the contest: enough for a few hands to look at. */
const FEW_DEALS = 10;
const MOST_DEALS = 250;
/** The search for an entry's faults ends at whichever of these comes first. */
const ENOUGH = { faults: 50, hands: 20_000, ms: 20_000 };

async function practiceOf(loader: Dispatcher, { name, faults }: Row, { signal }: PlayOptions): Promise<Practice> {
  const { job, pool, botLog } = loader;
  const entry = job.entries.findIndex((each) => each.name === name);
  const tables = PARTNERS.map((_, at) => entry * PARTNERS.length + at);
  await loader.once({ name: "unscored", input: null, from: 0, to: 0, tables });
  const unloadable = botLog.unloadable.find((fault) => fault.entry === entry);
  let all: Practice = { hands: 0, faults: 0, findings: [], longest: new Map(), unloadable };
  // The calls of an entry with `repeatable: false` may cost money.
  if (unloadable || !job.entries[entry]!.repeatable) return all;

  // The threads play on after a fault. This dispatcher alone is told to stop, and so does at a breakdown.
  const dispatcher = new Dispatcher({ ...job, terms: { ...job.terms, onFault: "stop" } }, pool, signal);
  const play = async (round: number, at: number[], deals: number): Promise<void> => {
    const plan = { from: round, to: round + 1, tables: at, deals };
    all = (await dispatcher.once({ name: "practice", input: all, ...plan })).value;
  };
  const deadline = performance.now() + ENOUGH.ms;
  const isEnough = (): boolean =>
    faults === 0 || all.faults >= ENOUGH.faults || all.hands >= ENOUGH.hands || performance.now() > deadline;
  const deals = Math.min(job.terms.dealsPerMatch, faults > 0 ? MOST_DEALS : FEW_DEALS);
  try {
    // A round at a time, so that no work is left over for the next entry to wait for.
    for (let round = 0; round === 0 || !isEnough(); round++) await play(round, tables, deals);
  } catch (error) {
    if (!(error instanceof FaultStop)) throw error;
    // Each hang costs a whole timeout, so the first breakdown is the last. Once it is stored, its hand can be played to the end.
    const { call } = error.report;
    noteBreakdown(dispatcher.botLog, error.report);
    all.findings.unshift({ fault: error.report });
    if (call === null) return all;
    await play(call.round, [call.table], Math.max(1, call.hand + 1)).catch((other: unknown) => {
      if (!(other instanceof FaultStop)) throw other;
    });
  }
  return all;
}

/** The practice of the entry of each of these rows of a contest. */
export function practiseAll(contest: Job, rows: readonly Row[], options: PlayOptions): Promise<Practice[]> {
  return withWorkers({ ...options, onPrint() {}, onWarning() {} }, async (open) => {
    // With no seed in its config, it is given a new one.
    const partners = await jobOf(loadExperiment({ bots: PARTNERS }));
    const others = PARTNERS.map((_, at) => Array<number>(contest.terms.seats - 1).fill(contest.entries.length + at));
    const job: Job = {
      ...contest,
      terms: { ...contest.terms, seed: partners.terms.seed, duplicate: false, onFault: "fold" },
      entries: [...contest.entries, ...partners.entries],
      tables: contest.entries.flatMap((_, entry) => others.map((seated) => [entry, ...seated])),
      reused: undefined,
    };
    const loader = await open(job);
    const practices: Practice[] = [];
    for (const row of rows) {
      const hands = practices.reduce((sum, each) => sum + each.hands, 0);
      options.onProgress?.({ hands, share: practices.length / rows.length, workers: loader.pool.workers });
      practices.push(await practiceOf(loader, row, options));
    }
    return practices;
  });
}
