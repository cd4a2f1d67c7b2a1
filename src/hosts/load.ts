import type { Contestant } from "../match/chair.js";
import { type Guest, LoadFailure } from "./host.js";
import { loadModule } from "./module.js";

/** Loads a new instance of a bot, in the host of its kind. */
export async function loadBot(guest: Guest): Promise<Contestant> {
  const { kind, problem } = guest.bot;
  if (problem !== null) throw new LoadFailure(problem);
  if (kind === "command") return (await import("./command/command.js")).loadCommand(guest);
  if (kind === "sandbox") return (await import("./sandbox/sandbox.js")).loadSandboxed(guest);
  return loadModule(guest);
}
