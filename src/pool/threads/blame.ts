// Finds which bot broke a thread down: from the current call, a trace, the stack, or who set the code going.
import { mkdirSync, openSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { threadId } from "node:worker_threads";
import { attempt } from "../../base/errors.js";
import { CallCell, callOf, type Evidence, type FaultKind, IDLE } from "../../bot/fault.js";
import { writing } from "../../files/write.js";
import { hostOf } from "../../hosts/host.js";
import type { Job } from "../job.js";
import type { Outcome } from "../task.js";

/** A current call that shows no call, in memory that threads can share. */
export function idleCall(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4 * CallCell.Size)).fill(IDLE, CallCell.Step, CallCell.Step + 1);
}

/** The entry that a current call shows being loaded or called, if any. */
export function entryOf(job: Job, currentCall: Int32Array): number | null {
  if (currentCall[CallCell.Loading]! > 0) return currentCall[CallCell.Loading]! - 1;
  const call = callOf(currentCall);
  return call && (job.tables[call.table]?.[call.slot] ?? null);
}

/** The outcome of a task that the machine, and no bot, has kept from being done. */
export function outage(problem: string): Outcome {
  return { kind: "refused", problems: [problem], isOutage: true };
}

/** What becomes of a task whose thread broke down with this current call. `message` is what the bot did. */
export function blame(
  job: Job,
  currentCall: Int32Array | null,
  kind: FaultKind,
  message: string,
  evidence: Evidence = {},
): Outcome {
  const entry = currentCall && entryOf(job, currentCall);
  if (currentCall === null || entry === null) return outage(`a worker ${message}, with no bot at work`);
  if (currentCall[CallCell.Loading]! > 0) {
    const moment = hostOf(job.entries[entry]!.bot).whileLoading;
    return {
      kind: "unloadable",
      faults: [{ entry, call: null, kind, message: `it ${message} ${moment}`, where: null, ...evidence }],
    };
  }
  return { kind: "breakdown", fault: { entry, call: callOf(currentCall), kind, message, where: null, ...evidence } };
}

// Shared memory dies with its process. So when a process has died without a word, its tasks are played again with
// the current call written to a file before each call to a bot, and the file then names the call that it died in.

/** Makes a trace of no call. It has its full size, so that the disk need not find room while a bot is being called. */
export function makeTrace(path: string): void {
  writing(path, () => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, idleCall());
  });
}

export function openTrace(path: string, currentCall: Int32Array): () => void {
  const file = openSync(path, "r+");
  return () => void writeSync(file, currentCall, 0, currentCall.byteLength, 0);
}

/** The last call written, unless the trace is gone. */
export function readTrace(path: string): Int32Array | null {
  return attempt(() => new Int32Array(new Uint8Array(readFileSync(path)).buffer)) ?? null;
}

// A thread that is stuck in a loop reads no messages, but the inspector can still make it run a function.

const KEY = "razz-arena interrupt";

/** On a thread: what to do when it is interrupted. On the stack, the interrupted code is below the call to `top`. */
export function onInterrupt(handle: (top: (id: number) => void) => void): void {
  const top = (id: number): void => (id === threadId ? handle(top) : undefined);
  Object.defineProperty(globalThis, Symbol.for(KEY), { value: top });
}

/** Interrupts a thread as soon as it runs JavaScript. In a Node without an inspector, it does nothing. */
export async function interrupt(id: number): Promise<void> {
  if (!process.features.inspector) return;
  const session = new (await import("node:inspector")).Session();
  const expression = `globalThis[Symbol.for("${KEY}")]?.(${id})`;
  const message = JSON.stringify({ id: 1, method: "Runtime.evaluate", params: { expression } });
  session.connect();
  // The inspector has numbers of its own for threads, so all are asked.
  session.on("NodeWorker.attachedToWorker", ({ params: { sessionId } }) =>
    session.post("NodeWorker.sendMessageToWorker", { sessionId, message }),
  );
  session.post("NodeWorker.enable", { waitForDebuggerOnStart: false }, () => setImmediate(() => session.disconnect()));
}

/** In a thread's cell for the entry that set the running code going. */
export const NOBODY = -1;
