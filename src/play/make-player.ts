import { fileURLToPath } from "node:url";
import { InputError, isOutage, messageOf, sketch } from "../base/errors.js";
import { deepFreeze, type JsonObject } from "../base/json.js";
import { type AnyParams, asView, type Bot, type Player, type Setup } from "../bot/contract.js";
import { keyOf } from "../game/keys.js";
import { Stream } from "../game/stream.js";
import { isBuiltIn } from "../hosts/packed.js";
import type { LoadedBot } from "../match/chair.js";
import { withStandIns } from "../match/stand-in.js";

/** What {@link makePlayer} hands to the bot. */
export interface PlayerOptions<Params = AnyParams> {
  /** As an entry's `params`. */
  readonly params?: Params | undefined;
  /** The bytes that the bot finds in `files`, by name. */
  readonly files?: Setup["files"] | undefined;
  /** Fixes the player's `random()`. Default: 0. */
  readonly seed?: string | number | bigint | undefined;
}

/**
 * Makes one player on this thread, for a test or as an opponent in an `Environment`. `bot` is a bot's function, or a
 * module's path or URL, or `"builtin:NAME"`. A module is loaded afresh as `run` loads it, so it may be TypeScript.
 */
export async function makePlayer<Params = AnyParams>(
  bot: Bot<Params> | string | URL,
  { params = {} as Params, files = {}, seed = 0 }: PlayerOptions<Params> = {},
): Promise<Player> {
  const stream = new Stream().seed(keyOf(String(seed).normalize(), "factories"), 0, 0);
  const random = (): number => stream.fraction();
  const player = await (typeof bot === "function"
    ? bot({ params: deepFreeze(structuredClone(params)), random, files })
    : (await loadFile(bot, "makePlayer", params as JsonObject, files)).makePlayer(random));
  if (typeof (player as Partial<Player> | null | undefined)?.act === "function") return player as Player;
  throw new InputError(`the bot made ${sketch(player)} in place of a player. Return an object with act(view)`);
}

/** Loads a module, or `"builtin:NAME"`, on this thread. `place` is the caller's name, for messages. */
export async function loadFile(
  file: string | URL,
  place: string,
  params: JsonObject = {},
  files: Setup["files"] = {},
): Promise<LoadedBot> {
  if (typeof file !== "string" && !(file instanceof URL)) {
    throw new InputError(`${place} takes a bot's function, path or URL, not ${sketch(file)}`);
  }
  const path = String(file).startsWith("file:") ? fileURLToPath(file) : String(file);
  const [{ loadExperiment }, { packBot }, { loadBot }] = await Promise.all([
    import("../experiment/load.js"),
    import("../hosts/pack.js"),
    import("../hosts/host.js"),
  ]);
  const { entries, root } = loadExperiment({ bots: [{ path, params }] }, { mayBeAlone: true, place });
  const entry = entries[0]!;
  const packed = await packBot(entry.source, entry.files, root);
  const bot = { ...packed, files: { ...packed.files, ...files } };
  try {
    const loadedBot = await loadBot({
      ...entry,
      bot,
      script: `${entry.name}.bundle.js`,
      memoryBytes: Infinity,
      onChild: () => {},
    });
    // In a run every view is live, so the built-in bots spend no time on telling a kept one apart.
    return isBuiltIn(bot)
      ? withStandIns(loadedBot, (player) => ({ ...player, act: (view) => player.act(asView(view)) }))
      : loadedBot;
  } catch (error) {
    if (isOutage(error)) throw error;
    throw Object.assign(new InputError(`${path} does not load: ${messageOf(error)}`), { cause: error });
  }
}
