import type { Evidence, FaultKind } from "../../match/fault.js";
import { callOf, Pulse } from "../../match/pulse.js";
import type { Job } from "../job.js";
import type { Outcome } from "../task.js";

/** The entry that a pulse shows being loaded or called, if any. */
export function entryOf(job: Job, pulse: Int32Array): number | null {
  if (pulse[Pulse.Loading]! > 0) return pulse[Pulse.Loading]! - 1;
  const call = callOf(pulse);
  return call && (job.tables[call.table]?.[call.slot] ?? null);
}

/** What becomes of a task whose thread broke down with this pulse. `message` is what the bot did. */
export function blame(
  job: Job,
  pulse: Int32Array | null,
  kind: FaultKind,
  message: string,
  evidence: Evidence = {},
): Outcome {
  const entry = pulse && entryOf(job, pulse);
  if (pulse === null || entry === null) return { kind: "bug", stack: `A worker ${message}, with no bot at work.` };
  if (pulse[Pulse.Loading]! > 0) {
    const moment = job.entries[entry]!.bot.kind === "command" ? "on starting" : "on import";
    return {
      kind: "unloadable",
      faults: [{ entry, call: null, kind, message: `it ${message} ${moment}`, where: null, ...evidence }],
    };
  }
  return { kind: "breakdown", fault: { entry, call: callOf(pulse), kind, message, where: null, ...evidence } };
}
