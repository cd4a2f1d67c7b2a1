// The built-in bots, loaded on this thread as a run would load them.
import { fileURLToPath } from "node:url";
import { loadBot } from "../dist/hosts/load.js";
import { packBot } from "../dist/hosts/pack.js";

const FOLDER = fileURLToPath(new URL("../bots/", import.meta.url));

async function load(name, params = {}) {
  const bot = await packBot({ kind: "module", path: `${FOLDER}${name}.ts`, builtin: true, sandbox: false }, [], FOLDER);
  return loadBot({ name, bot, params, script: `${name}.js`, onSpawn() {} });
}

/** Fills the seats with these bots in turn. Each is a name, or a name and its parameters. */
export function contestantsOf(bots, seats) {
  return Promise.all(Array.from({ length: seats }, (_, slot) => load(...[bots[slot % bots.length]].flat())));
}
