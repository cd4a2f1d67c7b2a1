// What the coordinator, the supervisor and its threads say to each other.
import { readSync } from "node:fs";
import type { Writable } from "node:stream";
import type { ChildNews } from "../../hosts/hosted.js";
import type { PackedBot } from "../../hosts/packed.js";
import type { Job } from "../job.js";
import type { Outcome, Task } from "../task.js";

/** What the supervisor, and then each thread, is told once, before any task. */
export interface Brief extends EmptiedJob {
  readonly kind: "job";
  /** The entries that the process may load. */
  readonly entries: readonly number[];
  /** Where to note each call to a bot, if the process is expected to die without a word. */
  readonly tracePath: string | null;
}

export interface Assignment {
  readonly kind: "task";
  readonly id: number;
  readonly task: Task;
}

/** Why a process is lost. `greediest` is a call of the entry that its first thread's memory grew the most with. */
export type Loss = { kind: "memory"; greediest: Int32Array | null } | { kind: "death"; cause: string };

type Answer = { kind: "outcome"; outcome: Outcome } | { kind: "news"; news: unknown };

export type ToSupervisor = Brief | Assignment;
export type FromSupervisor = (Answer & { id: number }) | Extract<Loss, { kind: "memory" }>;

/** The memory that a thread shares with the supervisor. */
export interface Shared {
  readonly currentCall: Int32Array;
  /** One cell for the entry that set the running code going, if the thread is to follow that. */
  readonly owner: Int32Array | null;
}

/** Whose code a thread is running. */
export interface Sighting {
  /** The entry, if the stack tells, or if owners are being followed. */
  readonly entry: number | null;
  /** Whether the arena called the code, so that the current call tells whose it is. A timer's callback is not called so. */
  readonly isCalled: boolean;
  readonly where: string | null;
}

export type ToThread = Brief | Omit<Assignment, "id"> | { kind: "ping" };
export type FromThread =
  | Answer
  | (ChildNews & { entry: number })
  | { kind: "pong" }
  /** The answer to an interrupt. */
  | (Sighting & { kind: "running" })
  /** A bot is ending the thread. */
  | (Sighting & { kind: "dying"; message: string });

// The bots' data files go to the supervisor down a pipe of their own, straight into memory that its threads share. In a
// message they would be copied three more times, and could not pass 2 GB.

/** The pipe's place in the supervisor's `stdio`. */
export const FILES_PIPE = 4;

/** A job whose files are empty, and the size of each, in the order in which they come down the pipe. */
export interface EmptiedJob {
  readonly job: Job;
  readonly fileSizes: readonly number[];
}

/** A copy of a job with something in the place of each file. What its entries shared, they still do. */
function replaceFiles(job: Job, replace: (bytes: Uint8Array) => Uint8Array): Job {
  const files = new Map<Uint8Array, Uint8Array>();
  const bots = new Map<PackedBot, PackedBot>();
  const replaced = (own: PackedBot["files"]): PackedBot["files"] => {
    for (const bytes of Object.values(own)) if (!files.has(bytes)) files.set(bytes, replace(bytes));
    return Object.fromEntries(Object.entries(own).map(([name, bytes]) => [name, files.get(bytes)!]));
  };
  for (const bot of new Set(job.entries.map((entry) => entry.bot)))
    bots.set(bot, { ...bot, files: replaced(bot.files), found: replaced(bot.found) });
  return { ...job, entries: job.entries.map((entry) => ({ ...entry, bot: bots.get(entry.bot)! })) };
}

export function sendFiles(job: Job, pipe: Writable | undefined): EmptiedJob {
  const fileSizes: number[] = [];
  const emptied = replaceFiles(job, (bytes) => {
    pipe?.write(bytes);
    fileSizes.push(bytes.length);
    return new Uint8Array();
  });
  return { job: emptied, fileSizes };
}

/** Waits for all the files. If the coordinator goes first, it calls `leave`, which must end the process. */
export function receiveFiles({ job, fileSizes }: EmptiedJob, leave: () => void): Job {
  let next = 0;
  return replaceFiles(job, () => {
    const shared = new Uint8Array(new SharedArrayBuffer(fileSizes[next++]!));
    for (let at = 0, got = 0; at < shared.length; at += got) {
      got = readSync(FILES_PIPE, shared, at, shared.length - at, null);
      if (got === 0) leave();
    }
    return shared;
  });
}
