import { loadCommand } from "#src/hosts/command/command.js";

/** Starts a packed command on this thread, with no runner around it. */
export function loadHostedEntry(bot, concurrency = null, onLack?) {
  return loadCommand({
    name: "me",
    bot,
    params: {},
    script: "me",
    memoryBytes: 2 ** 30,
    concurrency,
    onChild() {},
    onLack,
  });
}
