// The ways to run a bot. Each one's code is loaded when it is needed, and only by a thread that plays.
import { readFileSync } from "node:fs";
import { parse, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { fileAt } from "../files/paths.js";
import type { LoadedBot } from "../match/chair.js";
import { type HostedEntry, LoadFailure } from "./hosted.js";
import { isBuiltIn, type PackedBot, sha256 } from "./packed.js";

/** A way to run a bot. Ask this, and never a bot's `kind`. */
export interface Host {
  load(hosted: HostedEntry): Promise<LoadedBot>;
  /** How many processes one thread starts for so many entries, with so many players between them. */
  processesFor(entries: number, players: number): number;
  /** Whether a bot has any way not to repeat itself. */
  mayVary(bot: PackedBot): boolean;
  /** Whether entries with these bots are one script on a thread, compiled once. */
  sharesCode?(bot: PackedBot, other: PackedBot): boolean;
  /** The same bot, made ready for a debugger on the thread to stop in it. */
  forDebugger?(bot: PackedBot): PackedBot;
  /** When it fails if it does not load, as in "it timed out on import". */
  readonly whileLoading: string;
}

const HOSTS: Record<PackedBot["kind"], Host> = {
  module: {
    load: async (hosted) => (await import("./module/module.js")).loadModule(await whole(hosted)),
    processesFor: () => 0,
    mayVary: (bot) => !isBuiltIn(bot),
    sharesCode: (bot, other) => bot === other,
    forDebugger: withSourceMap,
    whileLoading: "on import",
  },
  sandbox: {
    load: async (hosted) => (await import("./sandbox/sandbox.js")).loadSandboxed(await whole(hosted)),
    processesFor: () => 0,
    mayVary: () => false,
    whileLoading: "on import",
  },
  command: {
    load: async (hosted) => (await import("./command/command.js")).loadCommand(hosted),
    processesFor: (entries) => entries,
    mayVary: () => true,
    whileLoading: "on starting",
  },
  "sandboxed-command": {
    load: async (hosted) => (await import("./command/command.js")).loadSandboxedCommand(await whole(hosted)),
    processesFor: (_, players) => players,
    mayVary: () => true,
    whileLoading: "on starting",
  },
};

export function hostOf({ kind }: Pick<PackedBot, "kind">): Host {
  return HOSTS[kind];
}

/** Loads a new instance of a bot, in the host of its kind. */
export async function loadBot(hosted: HostedEntry): Promise<LoadedBot> {
  if (hosted.bot.problem !== null) throw new LoadFailure(hosted.bot.problem);
  return hostOf(hosted.bot).load(hosted);
}

/**
 * An entry with the parts that a results folder has left out, from where those were found. They must be as they were.
 * A trusted command finds them by itself.
 */
async function whole(hosted: HostedEntry): Promise<HostedEntry> {
  const { root, main, kind, sources, code, withheld } = hosted.bot;
  const hasCode = main === "" || code !== "";
  if (hasCode && Object.keys(withheld).length === 0) return hosted;
  const gone = (name: string): LoadFailure =>
    new LoadFailure(`${name} was not stored, since it may hold a key, and it is no longer as it was`);
  const files = { ...hosted.bot.files };
  for (const [name, hash] of Object.entries(withheld)) {
    const path = resolve(root, name);
    if (!fileAt(path) || sha256((files[name] = readFileSync(path))) !== hash) throw gone(name);
  }
  const confinement = kind === "sandbox" ? parse(root).root : undefined;
  const made = hasCode ? null : await (await import("./bundle.js")).bundle(resolve(root, main), root, { confinement });
  if (made && !isDeepStrictEqual(made.sources, sources)) throw gone("its code");
  return { ...hosted, bot: { ...hosted.bot, ...made, files } };
}

/** The same bot, with a source map in its code that points to its own files. */
function withSourceMap(bot: PackedBot): PackedBot {
  if (bot.sourceMap === "") return bot;
  const map = JSON.parse(bot.sourceMap) as { sources: string[] };
  const root = pathToFileURL(resolve(bot.root, "bot.js"));
  map.sources = map.sources.map((source) => new URL(source, root).href);
  const data = Buffer.from(JSON.stringify(map)).toString("base64");
  return { ...bot, code: `${bot.code}\n//# sourceMappingURL=data:application/json;base64,${data}\n` };
}
