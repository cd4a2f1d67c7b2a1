import type { Fault } from "../../bot/fault.js";
import { compareCalls } from "../../match/kind.js";
import type { Match } from "../../match/match.js";
import { Scorer } from "../../match/scorer.js";
import { isFreezeout, rotationsOf } from "../../match/terms.js";
import { shapeOf } from "../../standings/run-state.js";
import type { TaskContext } from "./context.js";
import type { FaultReport, Task } from "../../pool/task.js";
import { addRounds, makeTotals, scoresPerRound, type Totals } from "../../stats/totals.js";

export interface Played {
  readonly totals: Totals;
  /** Each bot's earliest fault that play went on from. */
  readonly faults: readonly FaultReport[];
}

/** The scorer of each task's first track. A thread keeps it, and so its match, which V8 can then compile for. */
const firstScorers = new WeakMap<TaskContext, Scorer>();

/** The match that this thread keeps, if it has played. The score of what else is played on it goes nowhere. */
export function idleMatch(context: TaskContext): Match | undefined {
  const scorer = firstScorers.get(context);
  scorer?.begin(makeTotals(shapeOf(context.job)), 0, context.job.tables[0]!, 0);
  return scorer && context.matchOf(scorer);
}

/** Plays rounds into totals. */
export default async function play(context: TaskContext, task: Task): Promise<Played> {
  const { terms, tables } = context.job;
  const totals = makeTotals(shapeOf(context.job));
  const size = scoresPerRound(totals.shape);
  const scores = new Float64Array((task.to - task.from) * size);
  const earlyHands = isFreezeout(terms) ? 0 : Math.floor(task.deals / 2) * rotationsOf(terms);
  const firstFaults = new Map<number, Fault>();
  if (!firstScorers.has(context)) firstScorers.set(context, new Scorer(terms));
  const scorers: Scorer[] = [];

  await context.playRounds(
    task,
    () => {
      scorers.push(scorers.length === 0 ? firstScorers.get(context)! : new Scorer(terms));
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
  return { totals, faults: [...firstFaults.values()].map((fault) => context.bots.report(fault)) };
}

/** Plays rounds, and keeps no score. With no rounds, all that it comes to is that the bots are loaded. */
export async function playUnscored(context: TaskContext, task: Task): Promise<null> {
  await context.playRounds(task, () => ({ onHand() {} }));
  return null;
}
