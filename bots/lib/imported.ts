// A built-in bot as `razz-arena/bots/NAME` gives it: with its own files, for another program to make players of.
import {
  type Answer,
  asView,
  type Bot,
  type Objection,
  type Player,
  type Setup,
  type Table,
  type View,
  type ViewData,
} from "razz-arena";

/** A player that answers at once, and takes a live view or a kept one. */
export interface ImportedPlayer extends Player {
  act(view: View | ViewData): Answer;
}

/** It can be a module's default export too. */
export interface ImportedBot {
  (setup: Pick<Setup, "random" | "isFreezeout"> & Partial<Pick<Setup, "params">>): ImportedPlayer;
  checkTable: (table: Table) => Objection | undefined;
}

/** @internal */
export function imported(bot: Bot, files: Setup["files"]): ImportedBot {
  const makePlayer = (setup: Parameters<ImportedBot>[0]): ImportedPlayer => {
    if (typeof setup?.random !== "function")
      throw new TypeError("a built-in bot needs a source of random numbers, as in tight({ random })");
    const player = bot({ ...setup, params: setup.params ?? {}, files }) as Player;
    return { ...player, act: (view) => player.act(asView(view)) as Answer };
  };
  return Object.assign(makePlayer, { checkTable: (table: Table) => bot.checkTable?.(table, { params: {}, files }) });
}
