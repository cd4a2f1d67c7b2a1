// The built-in bots, loaded on this thread as a run would load them.
import { loadExperiment } from "#src/experiment/load.js";
import { loadBot } from "#src/hosts/host.js";
import { packBot } from "#src/hosts/pack.js";
import type { LoadedBot } from "#src/match/chair.js";
import type { JsonObject, Player } from "razz-arena";
import { packagePath } from "#src/files/paths.js";

export type MakePlayer = (random: () => number) => Player;
/** A built-in bot's name, that and its parameters, or a function that makes a player. */
export type BotChoice = string | readonly [name: string, params: JsonObject] | MakePlayer;

const FOLDER = packagePath("bots/");

/** Each bot is loaded once, since every new instance slows the calls to all of them. */
const loaded = new Map<string, Promise<LoadedBot>>();

async function load(name: string, params: JsonObject = {}): Promise<LoadedBot> {
  const { source, files } = loadExperiment({ bots: [`builtin:${name}`] }, { mayBeAlone: true }).entries[0]!;
  const bot = await packBot(source, files, FOLDER);
  return loadBot({ name, bot, params, script: `${name}.js`, memoryBytes: Infinity, concurrency: null, onChild() {} });
}

function loadedBotOf(bot: BotChoice): Promise<LoadedBot> {
  if (typeof bot === "function") return Promise.resolve({ makePlayer: bot });
  const key = JSON.stringify(bot);
  if (!loaded.has(key)) loaded.set(key, typeof bot === "string" ? load(bot) : load(...bot));
  return loaded.get(key)!;
}

/** Fills the seats with these bots in turn. */
export function loadedBotsOf(bots: readonly BotChoice[], seats: number): Promise<LoadedBot[]> {
  return Promise.all(Array.from({ length: seats }, (_, slot) => loadedBotOf(bots[slot % bots.length]!)));
}
