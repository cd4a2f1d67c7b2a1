import { InputError, sketch } from "../../base/errors.js";
import { deepFreeze } from "../../base/json.js";
import type { Bot, Setup } from "../../bot/contract.js";
import type { LoadedBot } from "../../match/chair.js";
import { Disk, type Site } from "../disk.js";
import { type HostedEntry, LoadFailure } from "../hosted.js";
import { isBuiltIn } from "../packed.js";
import { movesOf, type Placement, placementOf } from "../placement.js";
import { Reads } from "../reads.js";
import { watchBuiltIns } from "./built-ins.js";
import { compileBundle } from "./compile.js";
import { Loader } from "./loader.js";

export const FACTORY_ADVICE = 'Export a function that makes a player: export default () => ({ act: (view) => "call" })';

/** Makes a new instance of a bot's module on this thread, with its own copy of each package. */
export async function loadModule(hosted: HostedEntry): Promise<LoadedBot> {
  const { bot, params, script, timeoutMs, isFreezeout = false } = hosted;
  const code = await compileBundle(bot, script);
  // Most bots open no file, and need no copy.
  let placement: Placement | undefined;
  const placed = (): Placement => (placement ??= placementOf(bot, script));
  const reads = new Reads(hosted);
  const siteOf = (): Site => ({ root: bot.root, cwd: bot.cwd, checkout: bot.checkout, moves: movesOf(bot, placed()) });
  const loader = new Loader(new Disk(siteOf, (place, use) => reads.note(place, use, placed().move)));
  deepFreeze(params);

  const isOurs = isBuiltIn(bot);
  const conflict = isOurs ? () => null : watchBuiltIns(hosted, loader.texts);
  const exports = await loader.run(code, bot.root, bot.main);
  const atLoad = conflict();
  if (atLoad !== null) throw new LoadFailure(atLoad);

  const factory = factoryOf(exports.default);
  const files = isOurs ? Object.freeze({ ...bot.files }) : copiedOnUse(bot.files);
  return {
    codeNumber: code.number,
    makePlayer: (random) => factory({ params, random, files, isFreezeout, timeoutMs }),
    checkTable: (table) => factory.checkTable?.(table, { params, files }),
    takeReads() {
      const inPlay = conflict();
      if (inPlay !== null) throw new InputError(inPlay);
      loader.node.hearThreads();
      return reads.news.splice(0);
    },
  };
}

/**
 * Files as `readFile` gives them. Many libraries refuse shared memory, and what one bot writes must not reach another,
 * so each instance copies the files that it uses.
 */
function copiedOnUse(files: Setup["files"]): Setup["files"] {
  const getters = Object.entries(files).map(([name, bytes]) => {
    let own: Uint8Array | undefined;
    return [name, { enumerable: true, get: () => (own ??= bufferOf(new Uint8Array(bytes))) }];
  });
  return Object.freeze(Object.defineProperties({}, Object.fromEntries(getters) as PropertyDescriptorMap));
}

function bufferOf(bytes: Uint8Array): Uint8Array {
  // A Buffer's own `slice` does not copy, as that of the Uint8Array which a bot is promised does.
  const slice = (from?: number, to?: number): Uint8Array => bytes.slice(from, to);
  return Object.defineProperty(Buffer.from(bytes.buffer), "slice", { value: slice });
}

function factoryOf(made: unknown): Bot {
  // CommonJS that was compiled from `export default` has it one level down.
  const factory = typeof made === "function" ? made : (made as { default?: unknown } | null | undefined)?.default;
  if (typeof factory === "function") return factory as Bot;
  const found = made === undefined ? "it has no default export" : `its default export is ${sketch(made)}`;
  throw new LoadFailure(`${found}. ${FACTORY_ADVICE}`);
}
