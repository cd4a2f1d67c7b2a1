import { readFileSync, statSync } from "node:fs";
import { InputError, messageOf } from "../base/errors.js";
import { realPath } from "../files/paths.js";
import { bundle } from "./bundle.js";
import { sandboxRefusal } from "./command/bubblewrap.js";
import { holdsCredentials, LISTED_KEY } from "./credentials.js";
import { MAX_FILE_BYTES } from "./found.js";
import { BUILTIN_ROOT, type PackedBot } from "./packed.js";
import type { BotSource, DataFile } from "./source.js";

/**
 * Reads a bot and its data files once. What is wrong with its code comes back as the `problem`, and is not thrown.
 * Bots that are given one `contents` share the files that they have in common.
 */
export async function packBot(
  source: BotSource,
  dataFiles: readonly DataFile[],
  folder: string,
  contents: Map<string, Uint8Array> = new Map(),
): Promise<PackedBot> {
  for (const { path } of dataFiles) if (!contents.has(path)) contents.set(path, readDataFile(path));
  const files = Object.fromEntries(dataFiles.map(({ name, path }) => [name, contents.get(path)!]));
  // The bundler sees through links, so paths are relative to the real folder.
  const root = realPath(source.folder ?? folder);
  const unstored: Record<string, string> = {};
  const own = {
    files,
    found: {},
    unstored,
    surroundings: {},
    cwd: source.folder === undefined ? process.cwd() : root,
    checkout: null,
  };
  if (source.kind === "command") {
    const { command, sandbox, problem = null } = source;
    // A sandbox has no other files than those that are stored, so there, as for a module, a key is refused.
    for (const [name, bytes] of sandbox ? [] : Object.entries(files)) {
      if (!holdsCredentials(name, bytes)) continue;
      delete files[name];
      unstored[name] = LISTED_KEY;
    }
    const kind = sandbox ? "sandboxed-command" : "command";
    const refusal = sandbox && problem === null && sandboxRefusal(root);
    if (refusal) throw refusal;
    return { kind, root, main: "", command, code: "", sourceMap: "", sources: {}, ...own, problem };
  }
  const home = source.builtin ? BUILTIN_ROOT : root;
  const kind = source.sandbox ? "sandbox" : "module";
  const bundled = await bundle(source.path, home, source.sandbox, source.folder);
  return { kind, root: home, command: [], ...own, ...bundled };
}

function readDataFile(path: string): Uint8Array {
  try {
    if (statSync(path).size <= MAX_FILE_BYTES) return readFileSync(path);
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${messageOf(error)}`);
  }
  throw new InputError(`${path} is over 1 GB, the limit for one of a bot's files. Have the bot open it by its path`);
}
