// A stranger's command. One process that met a deal in two rotations would know the other seats' cards, and could hide
// that from the repeat check by cheating seldom, or by stalling when it is asked. So no two players share a sandbox.
import type { Player } from "../../bot/contract.js";
import { Breakdown } from "../../bot/fault.js";
import type { LoadedBot } from "../../match/chair.js";
import { type HostedEntry, LoadFailure } from "../hosted.js";
import { sandboxRefusal } from "./bubblewrap.js";
import { loadCommand } from "./command.js";

/** Checks that a command starts in a sandbox. Each player then gets one of its own, which ends with its match. */
export async function loadSandboxedCommand(hosted: HostedEntry): Promise<LoadedBot> {
  const refusal = sandboxRefusal(hosted.bot.root, hosted.bot.command[0]);
  if (refusal !== null) throw refusal;
  let unused: LoadedBot | null = await loadCommand(hosted);
  const sandboxes = new Map<Player, LoadedBot>();
  return {
    async makePlayer(random): Promise<Player> {
      const starting = unused ?? start(hosted);
      unused = null;
      const sandbox = await starting;
      try {
        const player = (await sandbox.makePlayer(random)) as Player;
        sandboxes.set(player, sandbox);
        return player;
      } catch (error) {
        sandbox.close?.();
        throw error;
      }
    },
    checkTable: async (table) => (unused ??= await start(hosted)).checkTable?.(table),
    dismiss(player) {
      sandboxes.get(player)?.close?.();
      sandboxes.delete(player);
    },
    close() {
      for (const sandbox of [unused, ...sandboxes.values()]) sandbox?.close?.();
    },
  };
}

/** It has loaded once, so not to start now is a breakdown. */
async function start(hosted: HostedEntry): Promise<LoadedBot> {
  try {
    return await loadCommand(hosted);
  } catch (error) {
    if (!(error instanceof LoadFailure)) throw error;
    throw new Breakdown("exit", `did not start again: ${error.message}`, error.evidence);
  }
}
