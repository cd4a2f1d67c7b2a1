// From the items of a config's `bots` to its entries.
import { InputError } from "../base/errors.js";
import { isBuiltInSource } from "../hosts/packed.js";
import { modulesMatching, resolveBotPath, resolveCommand, resolveDataFiles, runBuild } from "./bot-files.js";
import { findEntryFolders, readEntryFolder } from "./entry-folder.js";
import type { Entry } from "./experiment.js";
import { type Path, type Problems, show } from "./problems.js";
import { type BotSettings, ENTRY_KEYS, MAX_NAME } from "./schema.js";
import { builtInProblems, MAX_PARAMS_LENGTH, paramsOf } from "./validate.js";

/** Where a config's paths begin, and how a message says so: `beside experiment.yaml`. */
export interface Home {
  readonly root: string;
  readonly looked: string;
}

/** The entries of a config, with globs expanded, each under a name of its own. */
export function entriesOf(bots: readonly BotSettings[] = [], home: Home, problems: Problems): Entry[] {
  // Names that the config gives are taken first, wherever they come, so that a default never pushes one out.
  const taken = new Set<string>();
  let room = MAX_PARAMS_LENGTH;
  const listed = bots.flatMap((bot, index) => {
    const refuse = (key: string, why: string): void => problems.add(["bots", index, key], why);
    if (bot.name !== undefined && taken.has(bot.name))
      refuse("name", `two bots are named ${show(bot.name)}. Rename one`);
    if (bot.name !== undefined) taken.add(bot.name);
    const entries = expand(bot, ["bots", index], home, problems);
    const limit = `the params of all entries together may be at most ${MAX_PARAMS_LENGTH / 2 ** 20} MB`;
    if (room >= 0 && (room -= entries.reduce((sum, { params }) => sum + JSON.stringify(params).length, 0)) < 0)
      refuse("params", `${limit}. Put a bot's data in its "files"`);
    return entries.map((entry) => ({ entry, name: bot.name }));
  });
  // An entrant names a folder, so folders choose last, and none takes the name of one of the organiser's bots.
  for (const each of listed) if (each.entry.source.folder === undefined) each.name ??= takeName(each.entry.name, taken);
  return listed.map(({ entry, name }) => ({ ...entry, name: name ?? takeName(entry.name, taken) }));
}

/** A name that is valid and not yet taken, from any text: `mine`, then `mine-2`. */
export function takeName(text: string, taken: Set<string>): string {
  const printable = text.normalize().replace(/\p{Cc}/gu, "_");
  const letters = Array.from(printable.trim() || "_");
  for (let copy = 1; ; copy++) {
    const suffix = copy === 1 ? "" : `-${copy}`;
    const name = letters.slice(0, MAX_NAME - suffix.length).join("") + suffix;
    if (taken.has(name)) continue;
    taken.add(name);
    return name;
  }
}

/** The entries that one item of `bots` stands for, under their default names. */
function expand(bot: BotSettings, at: Path, home: Home, problems: Problems): Entry[] {
  const refuse = (path: Path, why: string): void => problems.add([...at, ...path], why);
  const params = paramsOf(bot.params, at, problems);
  const build = problems.has(...at) ? undefined : bot.build;
  if (build) problems.attempt([...at, "build"], () => buildFirst(bot, build, home.root));
  if (problems.has(...at, "build")) return [];
  const listed = (bot.files ?? []).flatMap(
    (file, index) =>
      problems.attempt([...at, "files", index], () => resolveDataFiles(file, home.root, home.looked)) ?? [],
  );
  if ((bot.path ?? bot.command) === undefined && problems.has(...at)) return [];
  const found = problems.attempt(bot.command ? [...at, "command"] : at, () => findBots(bot, home)) ?? [];
  if (bot.name !== undefined && found.length > 1)
    refuse(["name"], `${bot.path} matches ${found.length} bots, and each needs its own name. Remove "name"`);

  return found.map(({ name, source, params: own, files }) => {
    if (isBuiltInSource(source) && files.length > 0 && listed.length > 0) {
      const fix = `To play another, copy the package's bots folder, and give the path of its ${name}.ts`;
      refuse(["files"], `builtin:${name} plays its own strategy, and takes no files. ${fix}`);
    }
    if (isBuiltInSource(source) && !problems.has(...at, "params"))
      for (const [param, wrong] of builtInProblems(name, params)) refuse(["params", param], wrong);
    return {
      name,
      source: build ? { ...source, build } : source,
      params: { ...own, ...params },
      files: [...new Map([...files, ...listed].map((file) => [file.name, file])).values()],
      ...ENTRY_KEYS.of(bot),
      place: problems.locate(at).text,
    };
  });
}

type Found = Pick<Entry, "name" | "source" | "files"> & Partial<Pick<Entry, "params">>;

function findBots({ path, command, sandbox = false }: BotSettings, { root, looked }: Home): Found[] {
  if (command && path !== undefined) throw new InputError(`a bot has a "path" or a "command", not both. Remove one`);
  const program = command && resolveCommand(command, root);
  if (program) return [{ ...program, source: { kind: "command", command: program.command, sandbox } }];
  if (path === undefined) throw new InputError(`this bot needs a "path" or a "command", as in { path: ./mine.ts }`);
  const folders = findEntryFolders(path, root).map((each) => ({ ...each, ...readEntryFolder(each, root, sandbox) }));
  // A glob that ends in a slash means the folders alone.
  if (folders.length > 0 && /[\\/]$/.test(path)) return folders;
  const modules = modulesMatching(path, root) ?? (folders.length > 0 ? [] : [resolveBotPath(path, root, looked)]);
  const hint = /\*[\\/]?$/.test(path) ? ". A folder is an entry if it has an entry.yaml" : "";
  if (modules.length + folders.length === 0) throw new InputError(`no bot matches ${path} (looked ${looked})${hint}`);
  const hosting = { kind: "module", sandbox } as const;
  return [...modules.map(({ name, files, ...code }) => ({ name, files, source: { ...hosting, ...code } })), ...folders];
}

/** A stranger's code is never built, since no sandbox holds a build. */
function buildFirst({ sandbox, path }: BotSettings, build: readonly string[], root: string): void {
  if (!sandbox && !(path?.includes("*") && findEntryFolders(path, root).length > 0)) return runBuild(build, root);
  const why = `"build" runs with your rights, so it cannot go with ${sandbox ? '"sandbox"' : "a glob of folders"}`;
  throw new InputError(`${why}. Enter a program that is already built`);
}
