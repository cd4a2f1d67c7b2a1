import { sha256 } from "../../hosts/packed.js";
import type { Fingerprint } from "../../pool/queue/worker-test.js";
import type { TaskContext } from "./context.js";
import { Cut, type Task } from "../../pool/task.js";
import play from "./play.js";

/** Plays one match at each of the tables in its input. */
export default async function probe(context: TaskContext, task: Task<readonly number[]>): Promise<Fingerprint[]> {
  const prints: Fingerprint[] = [];
  for (const table of task.input) {
    try {
      const { totals, faults } = await play(context, { ...task, tables: [table] });
      const numbers = [totals.digests, totals.counts, totals.sums.small].map((each) => each.join());
      prints.push({ hash: sha256(numbers.join(";")), fault: faults[0] ?? null });
    } catch (error) {
      if (!(error instanceof Cut) || error.outcome.kind !== "fault") throw error;
      const { fault } = error.outcome;
      prints.push({ hash: sha256(JSON.stringify(fault.call)), fault });
    }
  }
  return prints;
}
