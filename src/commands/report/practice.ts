// A short run of each entry against built-in bots, on a seed that is thrown away. Whatever an entry says there, and
// whatever hand it is shown, tells nothing of the contest's cards or of another entry.
import { isBreakdown } from "../../bot/fault.js";
import { loadExperiment } from "../../experiment/load.js";
import { Dispatcher, UNSCORED } from "../../play/dispatcher.js";
import { withWorkers } from "../../play/with-workers.js";
import { FaultStop } from "../../pool/errors.js";
import { type Job, jobOf } from "../../pool/job.js";
import type { PlayOptions } from "../../pool/play-options.js";
import type { FaultReport, TaskName } from "../../pool/task.js";
import { noteBreakdown } from "../../standings/bot-log.js";
import type practise from "./task.js";
import { noteFinding, type Practice } from "./task.js";

const PRACTICE: TaskName<typeof practise> = "practice";

/** Between them, they reach every street with every kind of betting. */
const PARTNERS = ["builtin:call", "builtin:raise", "builtin:random", "builtin:tight"];
/** For an entry that had no fault in the contest: enough for a few hands to look at. */
const FEW_DEALS = 10;
const MOST_DEALS = 250;
/** The search for an entry's faults ends at whichever of these comes first. */
const ENOUGH = { faults: 50, hands: 20_000, ms: 20_000 };

export interface Practised extends Practice {
  /** Why it did not load, if it did not. */
  readonly unloadable: FaultReport | null;
}

async function playEntry(dispatcher: Dispatcher, tables: number[], hadFaults: boolean, all: Practice): Promise<void> {
  const add = ({ hands, faults, findings, longest }: Practice): void => {
    all.hands += hands;
    all.faults += faults;
    for (const finding of findings) noteFinding(all.findings, finding);
    for (const [table, hand] of longest) if (!all.longest.has(table)) all.longest.set(table, hand);
  };
  const deals = Math.min(dispatcher.job.terms.dealsPerMatch, hadFaults ? MOST_DEALS : FEW_DEALS);
  const plan = { name: PRACTICE, input: null, tables, deals };
  const deadline = performance.now() + ENOUGH.ms;
  try {
    // A round at a time, so that no work is left over for the next entry to wait for.
    for (let round = 0; ; round++) {
      add((await dispatcher.once({ ...plan, from: round, to: round + 1 })).value);
      if (!hadFaults || all.faults >= ENOUGH.faults || all.hands >= ENOUGH.hands || performance.now() > deadline)
        return;
    }
  } catch (error) {
    if (!(error instanceof FaultStop)) throw error;
    // Each hang costs a whole timeout, so the first breakdown is the last. Once it is stored, its hand can be played to the end.
    const { report } = error;
    const { call } = report;
    noteBreakdown(dispatcher.botLog, report);
    const again =
      call &&
      (await dispatcher
        .once({
          ...plan,
          from: call.round,
          to: call.round + 1,
          tables: [call.table],
          deals: Math.max(1, call.hand + 1),
        })
        .catch((other: unknown) => {
          if (!(other instanceof FaultStop)) throw other;
        }));
    const findings = again?.value.findings ?? [];
    all.findings.unshift({ fault: report, hand: findings.find(({ fault }) => isBreakdown(fault))?.hand });
    if (again) add({ ...again.value, findings: findings.filter(({ fault }) => !isBreakdown(fault)) });
  }
}

/** The practice of some of a contest's entries, each with whether it had faults there. */
export function practiseAll(
  contest: Job,
  wanted: ReadonlyMap<number, boolean>,
  options: PlayOptions,
): Promise<Map<number, Practised>> {
  return withWorkers({ ...options, onPrint() {}, onWarning() {} }, async (open) => {
    // With no seed in its config, it is given a new one.
    const partners = await jobOf(loadExperiment({ bots: PARTNERS }));
    const others = PARTNERS.map((_, index) =>
      Array<number>(contest.terms.seats - 1).fill(contest.entries.length + index),
    );
    const job: Job = {
      ...contest,
      terms: { ...contest.terms, seed: partners.terms.seed, duplicate: false, onFault: "fold" },
      entries: [...contest.entries, ...partners.entries],
      tables: contest.entries.flatMap((_, entry) => others.map((seated) => [entry, ...seated])),
      reused: undefined,
    };
    const { pool } = await open(job);
    const practised = new Map<number, Practised>();
    for (const [entry, hadFaults] of wanted) {
      const hands = [...practised.values()].reduce((sum, each) => sum + each.hands, 0);
      options.onProgress?.({ hands, share: practised.size / wanted.size, workers: pool.workers });
      const tables = others.map((_, index) => entry * others.length + index);
      const loader = new Dispatcher(job, pool, options.signal);
      await loader.once({ name: UNSCORED, input: null, from: 0, to: 0, tables });
      const unloadable = loader.botLog.unloadable.find((fault) => fault.entry === entry) ?? null;
      const practice: Practised = { hands: 0, faults: 0, findings: [], longest: new Map(), unloadable };
      // The threads play on after a fault. This dispatcher alone is told to stop, and so does at a breakdown.
      const dispatcher = new Dispatcher({ ...job, terms: { ...job.terms, onFault: "stop" } }, pool, options.signal);
      // The calls of an entry with `repeatable: false` may cost money.
      if (!unloadable && job.entries[entry]!.repeatable) await playEntry(dispatcher, tables, hadFaults, practice);
      practised.set(entry, practice);
    }
    return practised;
  });
}
