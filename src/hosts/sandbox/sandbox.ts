import type { Answer, Player } from "../../match/bot.js";
import type { Contestant } from "../../match/chair.js";
import { Misplay, WordedFault } from "../../match/fault.js";
import { type Guest, LoadFailure } from "../host.js";
import { FACTORY_ADVICE } from "../module.js";
import { Cell } from "./cell.js";

/** Checks that a bot's module runs in a sandbox. Each player then gets one of its own. */
export async function loadSandboxed(guest: Guest): Promise<Contestant> {
  check(await Cell.open(guest));
  const cells = new WeakMap<Player, Cell>();
  return {
    async makePlayer(random): Promise<Player> {
      const cell = await Cell.open(guest);
      try {
        const player = playerIn(cell, random);
        cells.set(player, cell);
        return player;
      } catch (error) {
        cell.close();
        throw error;
      }
    },
    dismiss: (player) => cells.get(player)?.close(),
  };
}

function check(cell: Cell): void {
  try {
    if (!cell.check()) throw new LoadFailure(`its default export is missing, or is no function. ${FACTORY_ADVICE}`);
  } catch (error) {
    const worded = error instanceof WordedFault;
    throw worded ? new LoadFailure(`it ${error.message}`, error.evidence) : error;
  } finally {
    cell.close();
  }
}

function playerIn(cell: Cell, random: () => number): Player {
  const made = cell.makePlayer(random);
  if (!made) throw new Misplay("answer", "made something other than a player. Return an object with act(view)");
  const player: Player = { act: (view) => cell.call("act", view) as Answer };
  if (made.listens === true) player.onHandEnd = (result) => cell.call("result", result);
  return player;
}
