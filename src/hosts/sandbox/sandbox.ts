import type { Answer, Player } from "../../bot/contract.js";
import { Misplay, WordedFault } from "../../bot/fault.js";
import type { LoadedBot } from "../../match/chair.js";
import { type HostedEntry, LoadFailure } from "../hosted.js";
import { FACTORY_ADVICE } from "../module/module.js";
import { Runtime } from "./runtime.js";

/** Checks that a bot's module runs in a sandbox. Each player then gets one of its own. */
export async function loadSandboxed(hosted: HostedEntry): Promise<LoadedBot> {
  check(await Runtime.open(hosted));
  const runtimes = new WeakMap<Player, Runtime>();
  return {
    async makePlayer(random): Promise<Player> {
      const runtime = await Runtime.open(hosted);
      try {
        const player = playerIn(runtime, random);
        runtimes.set(player, runtime);
        return player;
      } catch (error) {
        runtime.close();
        throw error;
      }
    },
    async checkTable(table): Promise<unknown> {
      const runtime = await Runtime.open(hosted);
      try {
        return runtime.checkTable(table);
      } finally {
        runtime.close();
      }
    },
    dismiss: (player) => runtimes.get(player)?.close(),
  };
}

function check(runtime: Runtime): void {
  try {
    if (!runtime.check()) throw new LoadFailure(`its default export is missing, or is no function. ${FACTORY_ADVICE}`);
  } catch (error) {
    const worded = error instanceof WordedFault;
    throw worded ? new LoadFailure(`it ${error.message}`, error.evidence) : error;
  } finally {
    runtime.close();
  }
}

function playerIn(runtime: Runtime, random: () => number): Player {
  const made = runtime.makePlayer(random);
  if (!made) throw new Misplay("answer", "made something other than a player. Return an object with act(view)");
  const player: Player = { act: (view) => runtime.act(view) as Answer };
  if (made.listens === true) player.onHandEnd = (result) => runtime.onHandEnd(result);
  return player;
}
