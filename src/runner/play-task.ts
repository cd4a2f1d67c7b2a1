import { compareCalls } from "../match/address.js";
import type { Fault } from "../match/fault.js";
import { Scorer } from "../match/scorer.js";
import { rotationsOf } from "../match/terms.js";
import { addRounds, makeTotals, scoresPerRound, type Totals } from "../stats/totals.js";
import { shapeOf } from "./shape.js";
import type { FaultReport, Task } from "./task.js";
import type { Workbench } from "./workbench.js";

export interface Played {
  readonly totals: Totals;
  /** Each bot's earliest fault that play went on from. */
  readonly faults: readonly FaultReport[];
}

/** The scorer of each task's first track. A thread keeps it, and so its match, which V8 can then compile for. */
const firstScorers = new WeakMap<Workbench, Scorer>();

/** Plays rounds into totals. */
export default async function play(bench: Workbench, task: Task): Promise<Played> {
  const { terms, tables } = bench.job;
  const totals = makeTotals(shapeOf(bench.job));
  const size = scoresPerRound(totals.shape);
  const scores = new Float64Array((task.to - task.from) * size);
  const earlyHands = terms.format === "freezeout" ? 0 : Math.floor(task.deals / 2) * rotationsOf(terms);
  const firstFaults = new Map<number, Fault>();
  if (!firstScorers.has(bench)) firstScorers.set(bench, new Scorer(terms));
  const scorers: Scorer[] = [];

  await bench.playRounds(
    task,
    () => {
      scorers.push(scorers.length === 0 ? firstScorers.get(bench)! : new Scorer(terms));
      return scorers.at(-1)!;
    },
    (scorer, { table }) => scorer.begin(totals, table, tables[table]!, earlyHands),
    (scorer, match) => {
      scorer.finish(match, scores, (match.round - task.from) * size);
      for (let fault = scorer.faults.pop(); fault; fault = scorer.faults.pop()) {
        const entry = tables[match.table]![fault.call.slot]!;
        const first = firstFaults.get(entry);
        if (!first || compareCalls(terms, fault.call, first.call) < 0) firstFaults.set(entry, fault);
      }
    },
  );
  for (const scorer of scorers) scorer.addCounts();
  addRounds(totals, tables, task.from, scores);
  return { totals, faults: [...firstFaults.values()].map((fault) => bench.report(fault)) };
}
