// What a run and its workers say to each other. Notices and reports are JSON, so that any two versions can tell each
// other that they differ. The rest is in V8's own format, and is read only once both sides are known to share it.
import { createHmac, timingSafeEqual } from "node:crypto";
import { serialize } from "node:v8";
import { VERSION } from "../../files/paths.js";
import { sha256 } from "../../hosts/packed.js";
import type { Totals } from "../../stats/totals.js";
import { describeFault, errorOf } from "../errors.js";
import type { Job } from "../job.js";
import type { FaultReport, Outcome, Task } from "../task.js";

/** What must be the same on both sides. */
export const VERSIONS = {
  razz: VERSION,
  format: "razz-queue/4",
  /** An older V8 cannot read what a newer format wrote. */
  v8Format: serialize(null)[1]!,
  /** Only for messages: Node versions may differ. */
  node: process.version,
};

/** Says that a run wants workers. */
export interface Notice {
  readonly name: string;
  readonly versions: typeof VERSIONS;
  readonly timeoutMs: number;
}

/** All that a worker needs in order to join a run. */
export interface PostedJob {
  readonly job: Job;
  readonly tests: readonly Test[];
}

/** A worker's sign of life. */
export interface Report {
  readonly id: string;
  readonly name: string;
  /** 0 once it has left, or has been turned away. */
  readonly threads: number;
  readonly refusal: string | null;
}

export interface Answer {
  /** The task's. */
  readonly id: string;
  readonly outcome: Outcome;
}

export function toJson(message: Notice | Report): Buffer {
  return Buffer.from(JSON.stringify(message));
}

/** V8's format begins with 0xff. */
export function isJson(body: Buffer): boolean {
  return body[0] === "{".charCodeAt(0);
}

/** Why a worker here cannot serve a run of these versions, if it cannot. */
export function versionRefusal(run: typeof VERSIONS): string | null {
  if (run.razz !== VERSIONS.razz || run.format !== VERSIONS.format)
    return `it has Razz Arena ${VERSIONS.razz} (${VERSIONS.format}), and the run has ${run.razz} (${run.format})`;
  if (run.v8Format !== VERSIONS.v8Format)
    return `its Node ${VERSIONS.node} and the run's Node ${run.node} cannot read each other's data`;
  return null;
}

/** How often each side shows that it is alive. */
export function beatMs(timeoutMs: number): number {
  return timeoutMs / 4;
}

export const SIGNATURE_BYTES = 32;

/** What a message is for. A task's purpose holds its id. */
export type Purpose = "notice" | "job" | "reply" | `task ${string}`;

/** Signs the messages of one run. A signature covers the run and the purpose, so it is good for nothing else. */
export class Signer {
  readonly #secret: string;
  private readonly run: string;

  constructor(secret: string, run: string) {
    this.#secret = secret;
    this.run = run;
  }

  sign(purpose: Purpose, body: Buffer): Buffer {
    return Buffer.concat([this.signature(purpose, body), body]);
  }

  /** The body of a message, or `null` if its signature is wrong. */
  verify(purpose: Purpose, message: Buffer): Buffer | null {
    if (message.length < SIGNATURE_BYTES) return null;
    const body = message.subarray(SIGNATURE_BYTES);
    return timingSafeEqual(message.subarray(0, SIGNATURE_BYTES), this.signature(purpose, body)) ? body : null;
  }

  private signature(purpose: Purpose, body: Buffer): Buffer {
    const heading = JSON.stringify(["razz-queue", this.run, purpose]);
    return createHmac("sha256", this.#secret).update(`${heading}\n`).update(body).digest();
  }
}

// The tests that a worker must pass before it is given any of a run's work.

/** The first loads every bot. Each of the rest plays one match, at enough tables to seat them all. */
export interface Test {
  readonly task: Task;
  /** What {@link hashOf} must give, if anything is played. */
  readonly hash: string | null;
}

/** Of the play, the chips and the luck; or of the call at which play stopped. */
export function hashOf(outcome: Outcome): string | null {
  if (outcome.kind === "fault") return sha256(JSON.stringify(outcome.fault.call));
  const totals = outcome.kind === "done" && (outcome.value as { totals: Totals } | null)?.totals;
  return totals ? sha256([totals.digests, totals.counts, totals.sums.small].join(";")) : null;
}

/** Why a worker with this outcome of a test is turned away, if it is. */
export function testRefusal(job: Job, { task, hash }: Test, outcome: Outcome): string | null {
  if (outcome.kind !== "done" && outcome.kind !== "fault") return errorOf(job, outcome).message;
  if (hash === null || hash === hashOf(outcome)) return null;
  const names = new Set(job.tables[task.tables[0]!]!.map((entry) => `"${job.entries[entry]!.name}"`));
  const [fault] = outcome.kind === "fault" ? [outcome.fault] : (outcome.value as { faults: FaultReport[] }).faults;
  const cause = fault ? describeFault(job, fault) : "Does a bot use a package, a file or a setting that differs there?";
  return `its test match of ${[...names].join(", ")} differs from the run's. ${cause}`;
}
