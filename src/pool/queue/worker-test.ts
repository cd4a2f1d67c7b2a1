// The test that a worker must pass before it is given any of a run's work.
import { describeFault, loadError } from "../errors.js";
import type { Job } from "../job.js";
import type { FaultReport, Outcome, Task } from "../task.js";

/** How one table's test match went. */
export interface Fingerprint {
  /** Of the play, the chips and the luck; or of the call at which play stopped. */
  readonly hash: string;
  readonly fault: FaultReport | null;
}

export interface TestMatch {
  /** It loads every bot, and plays at enough tables to seat them all. */
  readonly task: Task<readonly number[]>;
  /** By table of the task's input; `null` where the bots do not repeat themselves even on one machine. */
  readonly hashes: readonly (string | null)[];
}

/** Why a worker with this outcome of the test match is turned away, if it is. */
export function testRefusal(job: Job, { task, hashes }: TestMatch, outcome: Outcome): string | null {
  if (outcome.kind !== "done") return describeFailure(job, outcome);
  const prints = outcome.value as Fingerprint[];
  const index = hashes.findIndex((hash, at) => hash !== null && hash !== prints[at]!.hash);
  if (index < 0) return null;
  const names = new Set(job.tables[task.input[index]!]!.map((entry) => `"${job.entries[entry]!.name}"`));
  const { fault } = prints[index]!;
  const cause = fault ? describeFault(job, fault) : "Does a bot use a package, a file or a setting that differs there?";
  return `its test match of ${[...names].join(", ")} differs from the run's. ${cause}`;
}

export function describeFailure(job: Job, outcome: Exclude<Outcome, { kind: "done" }>): string {
  if (outcome.kind === "unloadable") return loadError(job, outcome.faults).message;
  if (outcome.kind === "refused") return outcome.problems.join("\n");
  return outcome.kind === "bug" ? outcome.stack : describeFault(job, outcome.fault);
}
