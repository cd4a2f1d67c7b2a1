import { InputError } from "../base/errors.js";
import {
  type FoundModule,
  modulesMatching,
  resolveBotGlob,
  resolveCommand,
  resolveDataFiles,
  runBuild,
} from "./bot-files.js";
import { findEntryFolders, readEntryFolder } from "./entry-folder.js";
import type { Entry } from "./experiment.js";
import { builtInProblems, MAX_PARAMS_LENGTH, paramsOf } from "./validate.js";
import { type Path, type Problems, show } from "./problems.js";
import { type BotSettings, ENTRY_KEYS, MAX_NAME, type Settings } from "./schema.js";

/** Where a config's paths begin, and how a message says so: `beside experiment.yaml`. */
export interface Home {
  readonly root: string;
  readonly looked: string;
}

/** The entries of a config, with globs expanded, each under a name of its own. */
export function entriesOf(bots: Settings["bots"] = [], home: Home, problems: Problems): Entry[] {
  const listed = bots.map((bot) => (typeof bot === "string" ? { path: bot } : bot));
  // Names that the config gives are taken first, wherever they come, so that a default never pushes one out.
  const taken = new Set<string>();
  listed.forEach((bot, index) => {
    if (bot?.name === undefined) return;
    if (taken.has(bot.name)) problems.add(["bots", index, "name"], `two bots are named ${show(bot.name)}. Rename one`);
    taken.add(bot.name);
  });
  let room = MAX_PARAMS_LENGTH;
  const named = listed.flatMap((bot, index) => {
    const entries = bot === undefined ? [] : expand(bot, ["bots", index], home, problems);
    if (room >= 0 && (room -= entries.reduce((sum, { params }) => sum + JSON.stringify(params).length, 0)) < 0) {
      const limit = `the params of all entries together may be at most ${MAX_PARAMS_LENGTH / 2 ** 20} MB`;
      problems.add(["bots", index, "params"], `${limit}. Put a bot's data in its "files"`);
    }
    return entries.map((entry) => {
      // An entrant names a folder, so folders choose last, and none takes the name of one of the organiser's bots.
      const name = bot?.name ?? (entry.source.folder === undefined ? takeName(entry.name, taken) : null);
      return { entry, name };
    });
  });
  return named.map(({ entry, name }) => ({ ...entry, name: name ?? takeName(entry.name, taken) }));
}

/** A name that is valid and not yet taken, from any text: `mine`, then `mine-2`. */
export function takeName(text: string, taken: Set<string>): string {
  const letters = Array.from(
    text
      .normalize()
      .replace(/\p{Cc}/gu, "_")
      .trim() || "_",
  );
  for (let copy = 1; ; copy++) {
    const suffix = copy === 1 ? "" : `-${copy}`;
    const name = letters.slice(0, MAX_NAME - suffix.length).join("") + suffix;
    if (taken.has(name)) continue;
    taken.add(name);
    return name;
  }
}

/** The entries that one item of `bots` stands for, under their default names. */
function expand(bot: BotSettings, at: Path, { root, looked }: Home, problems: Problems): Entry[] {
  const params = paramsOf(bot.params, at, problems);
  const build = buildFirst(bot, at, root, problems);
  if (problems.has(...at, "build")) return [];
  const listed = (bot.files ?? []).flatMap((file, index) =>
    file === undefined
      ? []
      : (problems.attempt([...at, "files", index], () => resolveDataFiles(file, root, looked)) ?? []),
  );
  const entry = (name: string, source: Entry["source"], own: Entry["files"], ownParams = {}): Entry => {
    const files = [...new Map([...own, ...listed].map((file) => [file.name, file])).values()];
    return {
      name,
      source: build ? { ...source, build } : source,
      params: { ...ownParams, ...params },
      files,
      ...ENTRY_KEYS.of(bot),
      place: problems.locate(at).text,
    };
  };

  const { path, command, sandbox = false } = bot;
  if (path !== undefined && command !== undefined) {
    problems.add([...at, "command"], `a bot has a "path" or a "command", not both. Remove one`);
  } else if (path !== undefined) {
    const folders = problems.attempt(at, () => findEntryFolders(path, root)) ?? [];
    // A glob that ends in a slash means the folders alone.
    const besideFolders = (): FoundModule[] => (/\*.*(?<![\\/])$/.test(path) ? modulesMatching(path, root) : []);
    const found =
      folders.length > 0 ? besideFolders() : (problems.attempt(at, () => resolveBotGlob(path, root, looked)) ?? []);
    const count = folders.length + found.length;
    if (bot.name !== undefined && count > 1) {
      problems.add([...at, "name"], `${path} matches ${count} bots, and each needs its own name. Remove "name"`);
    }
    if (found[0]?.builtin && found[0].files.length > 0 && listed.length > 0) {
      const fix = `To play another, copy the package's bots folder, and give the path of its ${found[0].name}.ts`;
      problems.add([...at, "files"], `builtin:${found[0].name} plays its own strategy, and takes no files. ${fix}`);
    }
    if (found[0]?.builtin && !problems.has(...at, "params")) {
      for (const [param, wrong] of builtInProblems(found[0].name, params))
        problems.add([...at, "params", param], wrong);
    }
    return [
      ...found.map(({ name, files, ...module }) => entry(name, { kind: "module", ...module, sandbox }, files)),
      ...folders.map((folder) => {
        const own = readEntryFolder(folder, root, sandbox);
        return entry(folder.name, own.source, own.files, own.params);
      }),
    ];
  } else if (command !== undefined) {
    if (!command.every((word) => word !== undefined)) return [];
    const found = problems.attempt([...at, "command"], () => resolveCommand(command, root));
    if (found) return [entry(found.name, { kind: "command", command: found.command, sandbox }, found.files)];
  } else if (!problems.has(...at)) {
    problems.add(at, `this bot needs a "path" or a "command", as in { path: ./mine.ts }`);
  }
  return [];
}

/** Runs an item's `build`, if it has one, and returns that. A stranger's code is never built, since no sandbox holds a build. */
function buildFirst(bot: BotSettings, at: Path, root: string, problems: Problems): string[] | undefined {
  const build = bot.build?.filter((word) => word !== undefined);
  if (build === undefined || problems.has(...at)) return undefined;
  const key = [...at, "build"];
  try {
    if (bot.sandbox || (bot.path?.includes("*") && findEntryFolders(bot.path, root).length > 0)) {
      const other = bot.sandbox ? '"sandbox"' : "a glob of folders";
      throw new InputError(
        `"build" runs with your rights, so it cannot go with ${other}. Enter a program that is already built`,
      );
    }
    runBuild(build, root);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const [cause, ...output] = error.problems;
    problems.add(key, cause!);
    for (const line of output) problems.addLine(line, problems.locate(key).offset);
  }
  return build;
}
