import type { JsonObject } from "../game/json.js";
import type { PackedBot } from "./packed.js";

/** One entry, to be loaded on this thread. */
export interface Guest {
  readonly name: string;
  readonly bot: PackedBot;
  readonly params: JsonObject;
  /** What its code is called in stack traces. */
  readonly script: string;
  /** Tells the thread's owner of a process that the host has started, so that it does not outlive the thread. */
  readonly onSpawn: (pid: number) => void;
}

/** A bot did not load, for a reason that is already put into words. */
export class LoadFailure extends Error {}
