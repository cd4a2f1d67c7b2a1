// Packs and loads the bot.mjs of a folder, on this thread.
import { join } from "node:path";
import { loadBot } from "#src/hosts/host.js";
import { packBot } from "#src/hosts/pack.js";

let loads = 0;

export async function pack(home, changes = {}) {
  const source = { kind: "module", path: join(home, "bot.mjs"), builtin: false, sandbox: false };
  return { ...(await packBot(source, [], home, new Map(), changes.checkout)), cwd: home, ...changes };
}

export function load(bot, params = {}, onLack?) {
  return loadBot({ name: "mine", bot, params, script: `bot-${loads++}.js`, onChild() {}, onLack });
}

export async function answerOf(bot) {
  return (await (await load(bot)).makePlayer(Math.random)).act();
}
