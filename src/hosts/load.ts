import type { LoadedBot } from "../match/chair.js";
import { type HostedEntry, LoadFailure } from "./host.js";
import { loadModule } from "./module/module.js";
import { withWithheld } from "./pack.js";
import type { PackedBot } from "./packed.js";

/** Most runs have only modules, so the other hosts' code is loaded when it is needed. */
const LOADERS: Record<PackedBot["kind"], (hosted: HostedEntry) => Promise<LoadedBot>> = {
  module: loadModule,
  sandbox: async (hosted) => (await import("./sandbox/sandbox.js")).loadSandboxed(hosted),
  command: async (hosted) => (await import("./command/command.js")).loadCommand(hosted),
  "sandboxed-command": async (hosted) => (await import("./command/sandboxed.js")).loadSandboxedCommand(hosted),
};

/** Loads a new instance of a bot, in the host of its kind. */
export async function loadBot(hosted: HostedEntry): Promise<LoadedBot> {
  const { kind, problem } = hosted.bot;
  if (problem !== null) throw new LoadFailure(problem);
  const { bot } = hosted;
  const lacksParts =
    (bot.main !== "" && bot.code === "") || (kind !== "command" && Object.keys(bot.withheld).length > 0);
  return LOADERS[kind](lacksParts ? { ...hosted, bot: await withWithheld(bot) } : hosted);
}
