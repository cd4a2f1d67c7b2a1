import { sha256 } from "../../hosts/packed.js";
import play from "../play-task.js";
import type { FaultReport, Task } from "../task.js";
import { Cut, type Workbench } from "../workbench.js";

/** How one table's probe match went. */
export interface Fingerprint {
  /** Of the play, the chips and the luck; or of the call at which play stopped. */
  readonly hash: string;
  readonly fault: FaultReport | null;
}

/** Plays one match at each of the tables in its input. */
export default async function probe(bench: Workbench, task: Task<readonly number[]>): Promise<Fingerprint[]> {
  const prints: Fingerprint[] = [];
  for (const table of task.input) {
    try {
      const { totals, faults } = await play(bench, { ...task, tables: [table] });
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
