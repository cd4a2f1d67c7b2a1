import type { JsonObject } from "../base/json.js";
import type { Evidence } from "../bot/fault.js";
import { BUILTIN_ROOT, type PackedBot } from "./packed.js";

/** A way to run a bot, as the rest of the program sees it. Ask this, and never a bot's `kind`. */
export interface Host {
  /** The entries of one bot are one script on a thread, compiled once. */
  readonly sharesCode: boolean;
  /** A table that seats it has one match under way at a time. */
  readonly playsOneMatchAtATime: boolean;
  /** Each entry is a process of its own on every thread. */
  readonly isProcess: boolean;
  /** A debugger on the thread can stop in it. */
  readonly canBeDebugged: boolean;
  /** It has no way not to repeat itself, so the repeat check need not ask it. */
  readonly alwaysRepeats: boolean;
  /** Its author may be trying to learn the cards. */
  readonly isUntrusted: boolean;
  /** It opens even its listed files by itself, and what was packed need not be all of its code. */
  readonly opensOwnFiles: boolean;
  /** When it fails if it does not load, as in "it timed out on import". */
  readonly whileLoading: string;
}

/** Each host states only where it differs from this. */
const PLAIN: Host = {
  sharesCode: false,
  playsOneMatchAtATime: false,
  isProcess: false,
  canBeDebugged: false,
  alwaysRepeats: false,
  isUntrusted: false,
  opensOwnFiles: false,
  whileLoading: "on import",
};

const HOSTS: Record<PackedBot["kind"], Host> = {
  module: { ...PLAIN, sharesCode: true, canBeDebugged: true },
  sandbox: { ...PLAIN, playsOneMatchAtATime: true, alwaysRepeats: true, isUntrusted: true },
  command: { ...PLAIN, isProcess: true, opensOwnFiles: true, whileLoading: "on starting" },
  "sandboxed-command": {
    ...PLAIN,
    playsOneMatchAtATime: true,
    isProcess: true,
    isUntrusted: true,
    opensOwnFiles: true,
    whileLoading: "on starting",
  },
};

/** What the host of a bot can do. */
export function hostOf({ kind }: Pick<PackedBot, "kind">): Host {
  return HOSTS[kind];
}

/** Whether a bot ships with the package. Any host may run one that does. */
export function isBuiltIn({ root }: Pick<PackedBot, "root">): boolean {
  return root === BUILTIN_ROOT;
}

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
  readonly evidence: Evidence;

  constructor(message: string, evidence: Evidence = {}) {
    super(message);
    this.evidence = evidence;
  }
}
