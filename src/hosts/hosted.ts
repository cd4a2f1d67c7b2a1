// What a host is handed, and what it tells its caller.
import type { JsonObject } from "../base/json.js";
import type { Evidence } from "../bot/fault.js";
import type { PackedBot } from "./packed.js";

/** How much of what bots print is shown, in bytes. */
export const PRINT_BUDGET = 20_000;

/** What a host tells the thread's owner about a process, which may have to end it, or to say why it hangs. */
export type ChildNews =
  { readonly kind: "spawned" | "ended"; readonly pid: number } | { readonly kind: "printed"; readonly detail: string };

/** One entry, to be loaded on this thread. */
export interface HostedEntry {
  readonly name: string;
  readonly bot: PackedBot;
  readonly params: JsonObject;
  readonly isFreezeout?: boolean;
  /** What its code is called in stack traces. No two entries of a job have the same. */
  readonly script: string;
  /** The most memory that a process of its own may take. */
  readonly memoryBytes: number;
  /** The time that it has for one call, if that is limited. */
  readonly timeoutMs?: number;
  /** The most calls that it is given at once, if its entry sets `concurrency`. */
  readonly concurrency: number | null;
  readonly onChild: (news: ChildNews) => void;
  /**
   * For a bot with its parts only: hears of each file or folder of the project that it looked for and lacked, by its
   * name from the bot's root. All have been heard once the load has failed, or the instance is closed.
   */
  readonly onLack?: ((name: string) => void) | undefined;
}

/** A bot did not load, for a reason that is already put into words. */
export class LoadFailure extends Error {
  constructor(
    message: string,
    readonly evidence: Evidence = {},
  ) {
    super(message);
  }
}
