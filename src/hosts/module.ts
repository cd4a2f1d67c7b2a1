import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { deepFreeze } from "../game/json.js";
import type { Bot } from "../match/bot.js";
import type { Contestant } from "../match/chair.js";
import { sketch } from "../match/sketch.js";
import { type Guest, LoadFailure } from "./host.js";
import { makeRepeatable } from "./instances.js";
import { linkPackages, type PackedBot } from "./packed.js";

const API_URL = new URL("../bot-api.js", import.meta.url).href;
const CONTEXT_URL = new URL("./module-context.js", import.meta.url).href;

export const FACTORY_ADVICE = 'Export a function that makes a player: export default () => ({ act: (view) => "call" })';

/** A bundle that this thread has compiled. */
interface Compiled {
  readonly instantiate: () => Promise<{ default?: unknown }>;
  readonly codeNumber: number;
}

const compiled = new WeakMap<PackedBot, Compiled>();
let compiledSoFar = 0;

/** Makes a new instance of a bot's module on this thread. Node never frees its code, so threads end with their run. */
export async function loadModule({ bot, params, script }: Guest): Promise<Contestant> {
  if (!compiled.has(bot)) compiled.set(bot, await compile(bot, script));
  const { instantiate, codeNumber } = compiled.get(bot)!;
  const factory = factoryOf(await instantiate());
  const files = Object.freeze({ ...bot.files });
  deepFreeze(params);
  return { makePlayer: (random) => factory({ params, random, files }), codeNumber };
}

async function compile(bot: PackedBot, script: string): Promise<Compiled> {
  const text = JSON.stringify;
  const preamble =
    `import { contextOf as __razzContextOf } from ${text(CONTEXT_URL)};` +
    `const __razz = __razzContextOf(${text(bot.root)}, ${text(bot.main)}), require = __razz.require;`;
  const code = `${await makeRepeatable(await link(bot), preamble)}\n//# sourceURL=${script}\n`;
  const url = `data:text/javascript;base64,${Buffer.from(code).toString("base64")}`;
  const { default: instantiate } = (await import(url)) as { default: Compiled["instantiate"] };
  return { instantiate, codeNumber: compiledSoFar++ };
}

async function link(bot: PackedBot): Promise<string> {
  const wanted: string[] = [];
  const linked = linkPackages(bot.code, (specifier) => (wanted.push(specifier), API_URL));
  if (wanted.every((specifier) => specifier === "razz-arena")) return linked;

  const resolver = await import("import-meta-resolve");
  return linkPackages(bot.code, (specifier, importer) => {
    if (specifier === "razz-arena") return API_URL;
    // Beside the file that asked; or, on a machine that has only the bundle, in the working folder.
    for (const parent of [resolve(bot.root, importer), resolve("bot.js")]) {
      try {
        return resolver.resolve(specifier, pathToFileURL(parent).href);
      } catch {
        continue;
      }
    }
    throw new LoadFailure(`${importer} imports the npm package "${specifier}", which is not installed here`);
  });
}

function factoryOf(exports: { default?: unknown }): Bot {
  // CommonJS that was compiled from `export default` has it one level down.
  const made = exports.default;
  const factory = typeof made === "function" ? made : (made as { default?: unknown } | null | undefined)?.default;
  if (typeof factory === "function") return factory as Bot;
  const found = made === undefined ? "it has no default export" : `its default export is ${sketch(made)}`;
  throw new LoadFailure(`${found}. ${FACTORY_ADVICE}`);
}
