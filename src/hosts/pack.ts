// Gathers the parts of a bot that are known before it plays, and those that a results folder has left out.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { InputError, messageOf } from "../base/errors.js";
import { fileAt, isWithin, nameFrom, namesIn, realPath } from "../files/paths.js";
import { bundle } from "./bundle.js";
import { requireSandbox } from "./command/bubblewrap.js";
import { whyWithheld } from "./credentials.js";
import { type BotSource, BUILTIN_ROOT, type DataFile, type PackedBot, sha256 } from "./packed.js";
import { isEnvironment, isHidden, isInstalled, programOnPath, projectOfBot } from "./project.js";
import { filesUnder, type Finding, MAX_FILE_BYTES, MOST_IN_FOLDER, withFindings } from "./reads.js";

const NO_CODE = { main: "", code: "", codeForm: "body", sourceMap: "", sources: {} } as const;

/**
 * Reads a bot and its data files once. What is wrong with its code comes back as the `problem`, and is not thrown.
 * Bots that are given one `contents` share the files that they have in common.
 */
export async function packBot(
  source: BotSource,
  dataFiles: readonly DataFile[],
  folder: string,
  contents: Map<string, Uint8Array> = new Map(),
  checkout: PackedBot["checkout"] = null,
): Promise<PackedBot> {
  const { sandbox } = source;
  const isOurs = source.kind === "module" && source.builtin;
  // The bundler sees through links, so paths are relative to the real folder.
  const root = isOurs ? BUILTIN_ROOT : realPath(source.folder ?? folder);
  const files: Record<string, Uint8Array> = {};
  const withheld: Record<string, string> = {};
  const unstored: Record<string, string> = {};
  const inspect = (name: string, bytes: Uint8Array, path = resolve(root, name)): void => {
    const why = isOurs ? undefined : whyWithheld(isAbsolute(name) ? nameFrom(root, name) : name, bytes, path);
    if (why !== undefined) unstored[name] = why;
  };
  for (const { name, path } of dataFiles) {
    if (!contents.has(path)) contents.set(path, readDataFile(path));
    inspect(name, contents.get(path)!, path);
    // A command finds such a file where it is, so it need not travel.
    if (Object.hasOwn(unstored, name) && source.kind === "command" && !sandbox)
      withheld[name] = sha256(contents.get(path)!);
    else files[name] = contents.get(path)!;
  }
  const cwd = source.folder === undefined ? process.cwd() : root;
  const common = { packing: 2, root, cwd, checkout, files, withheld, unstored, found: {}, surroundings: {} } as const;

  const withTheRest = (bot: PackedBot): PackedBot =>
    bot.problem === null
      ? withFindings(bot, [...namedBy(bot), ...(source.folder === undefined ? [] : folderOf(bot))])
      : bot;
  if (source.kind === "module") {
    const confinement = sandbox ? (source.folder ?? dirname(source.path)) : undefined;
    const bundled = await bundle(source.path, root, { confinement, checkout, onSource: inspect });
    return withTheRest({ kind: sandbox ? "sandbox" : "module", command: [], ...common, ...bundled });
  }
  const { command, problem = null } = source;
  if (sandbox && problem === null) requireSandbox(root);
  const bot = { ...common, ...NO_CODE, command, problem };
  return sandbox ? { ...bot, kind: "sandboxed-command" } : withTheRest({ ...bot, kind: "command" });
}

function readDataFile(path: string): Uint8Array {
  try {
    if (statSync(path).size <= MAX_FILE_BYTES) return readFileSync(path);
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${messageOf(error)}`);
  }
  throw new InputError(`${path} is over 1 GB, the limit for one of a bot's files. Have the bot open it by its path`);
}

/** The program and the files that a command names, wherever they lie. */
function* namedBy(bot: PackedBot): Generator<Finding> {
  const { root, command } = bot;
  const onPath = (process.env.PATH ?? "").split(delimiter);
  const program = programOnPath(command[0]);
  if (program !== undefined) yield [program, "installed"];
  for (const [at, path] of command.map((word) => resolve(root, word)).entries()) {
    if (!fileAt(path)) continue;
    const isSystems = at === 0 && !isWithin(projectOfBot(bot), path) && onPath.includes(dirname(path));
    yield [path, isSystems || isInstalled(path, root) || isInstalled(realPath(path), root) ? "installed" : "part"];
  }
}

/** All of the folder that is its entry. */
function* folderOf({ root, command, sources }: PackedBot): Generator<Finding> {
  const isNoPart = (each: string): boolean =>
    basename(each) === "node_modules" || isEnvironment(each) || existsSync(join(each, "stored-bots"));
  const paths = filesUnder(root, isNoPart).filter(
    (path) => fileAt(path) && isWithin(root, realPath(path)) && !Object.hasOwn(sources, nameFrom(root, path)),
  );
  const { files, bytes } = MOST_IN_FOLDER;
  if (paths.length > files || paths.reduce((sum, path) => sum + fileAt(path)!.size, 0) > bytes)
    yield [root, "part", `has more than ${files} files, or more than ${bytes / 2 ** 20} MB`];
  else for (const path of paths) yield [path, "part"];
  // A program may read its hidden files unseen, so folders that differ in those are not one bot.
  for (const home of command.length > 0 ? new Set(paths.map(dirname)) : [])
    for (const name of namesIn(home))
      if (isHidden(name) && fileAt(join(home, name))) yield [join(home, name), "installed"];
}
