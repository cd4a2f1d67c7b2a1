// What passes between the coordinator and wherever work is done.
import type { Call, Fault, FaultKind } from "../bot/fault.js";
import type { Chunk } from "../formats/record.js";
import type { Read } from "../match/chair.js";
import type { RecordedMatch } from "../match/record.js";
import type { Opened } from "./job.js";

/** The most matches that a thread has under way while it waits for bots, and so the largest batch of views. */
export const MAX_MATCHES = 256;

/** The function that does each task, by name. `src/thread.ts` fills this in, since no folder may import it. */
export interface Tasks {}
export type TaskName = keyof Tasks;
export type InputOf<Name extends TaskName> = (Parameters<Tasks[Name]>[1] & Task)["input"];
export type ResultOf<Name extends TaskName> = Awaited<ReturnType<Tasks[Name]>>;

/** A piece of work on a range of rounds. */
export interface Task<Input = unknown> {
  readonly name: string;
  readonly input: Input;
  readonly from: number;
  /** The first round that is not in the range. */
  readonly to: number;
  /** The deals in each match. */
  readonly deals: number;
  /** The tables to play. Their entries are loaded before the work begins. */
  readonly tables: readonly number[];
  /** The breakdowns known so far. */
  readonly stored: readonly Fault[];
  /** The entries that do not repeat themselves, whose tables have fresh cards. */
  readonly fresh: readonly number[];
  /** Its matches as far as they were played before. */
  readonly known?: readonly RecordedMatch[] | undefined;
  /** Plays from `known` alone, and fails where that ends. */
  readonly fromRecord?: boolean | undefined;
  /** What to record: all at these tables as `chunks`, and these by round and table as `recorded`. Slow tables go in both. */
  readonly record?: { readonly tables?: readonly number[]; readonly samples?: readonly (readonly [number, number])[] };
  /** Plays one match at a time, so that a breakdown can be pinned on one call. */
  readonly alone: boolean;
  /** Runs at once, beside the workers, in a process of its own that is ended afterwards. */
  readonly isolated?: boolean;
  /** The entries that it is to load with their parts alone, each with the files that it has been seen to open. */
  readonly partsOnly?: ReadonlyMap<number, Opened> | undefined;
  /** The news that the task sent before it had to be played again, so that it can skip what is done. A pool adds to it. */
  readonly pastNews?: unknown[];
  /** Whether its news reaches whoever asked for it. Through a queue, only its result does. */
  readonly deliversNews?: boolean;
  /** Only this many threads, the first ones, may play it. The supervisor lowers it to those that it has. */
  readonly lanes?: number | undefined;
  /** Which of them plays it. */
  readonly lane?: number;
}

/** A fault as plain data. */
export interface FaultReport {
  readonly entry: number;
  /** `null` if it came between calls, or while the bot was loading. */
  readonly call: Call | null;
  readonly kind: FaultKind;
  readonly message: string;
  /** The place in the bot's own source, and that line. */
  readonly where: string | null;
  /** See `Evidence`. */
  readonly detail?: string | undefined;
}

/** How often an entry was asked to act, and how long its promises were waited for, in all. */
export type Calls = readonly (readonly [entry: number, calls: number, waitedMs: number])[];

/** What bots have used since the last report. */
export interface Use {
  /** The files that each entry opened for the first time on its thread. */
  readonly reads: readonly (readonly [entry: number, reads: readonly Read[]])[];
  readonly calls: Calls;
}

/** See `Task.record`. */
export interface Recorded {
  readonly recorded: readonly RecordedMatch[];
  readonly chunks: readonly Chunk[];
  /** Whether any of the task's tables is slow. */
  readonly isSlow: boolean;
}

/** What a task tells after each hand of slow bots, so that none is lost with the task. */
export interface HandNews extends Use {
  readonly piece: RecordedMatch;
}

export function isHandNews(news: unknown): news is HandNews {
  return typeof news === "object" && news !== null && "piece" in news;
}

export interface Done<Result = unknown> extends Use, Recorded {
  readonly kind: "done";
  readonly value: Result;
  readonly ms: number;
  /** By entry, what its `checkTable` warned of. */
  readonly warnings: Readonly<Record<number, string>>;
  /** By how much its process has grown since its thread began. */
  readonly grownBytes: number;
  /** Whether bots that repeat themselves took up a match in its middle. */
  readonly joined: boolean;
  /** Whether any bot answered with a promise: such bots do better with many matches at once. */
  readonly paused: boolean;
  /** How often the watchdog found each entry being called, or none, but for while bots were loading. */
  readonly samples: ReadonlyMap<number | null, number>;
}

export type Outcome<Result = unknown> =
  | Done<Result>
  /** The task's earliest fault, under `onFault: stop`. */
  | { readonly kind: "fault"; readonly fault: FaultReport }
  /** A bot hung, died or ran out of memory. The task can be played again with the fault stored. */
  | { readonly kind: "breakdown"; readonly fault: FaultReport }
  | { readonly kind: "unloadable"; readonly faults: readonly FaultReport[] }
  /** The task threw an `InputError`. */
  | { readonly kind: "refused"; readonly problems: readonly string[]; readonly isOutage?: boolean }
  | { readonly kind: "bug"; readonly stack: string };

/** Where the tasks of one job are done. */
export interface Pool {
  /** How many workers there are just now. */
  readonly workers: number;
  /** How long a task should take, for handing it over to cost next to nothing. */
  readonly taskMs: number;
  /** Tasks start in the order given. `onNews` hears what a task tells while it runs, if the pool can pass that on. */
  run(task: Task, onNews?: (news: unknown) => void): Promise<Outcome>;
  /** Abandons the tasks that are left, whose promises then never settle, and ends their bots. New tasks may follow. */
  drop?(): void;
  /** Drops the tasks that are left, whose promises then never settle, and frees everything. */
  close(): Promise<void>;
}

/** Waits for some work, which may never settle, or rejects when the signal aborts: by default with its reason. */
export function unlessAborted<T>(
  work: Promise<T>,
  signal?: AbortSignal,
  errorOf = (): Error => signal!.reason,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(errorOf());
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", stop));
  });
}

/** Ends a task with something other than its result. */
export class Cut extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.kind);
  }
}
