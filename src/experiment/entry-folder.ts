// An entry that is a folder. Whoever wrote what is in it may be a stranger, so none of it is taken on trust, and what
// is wrong with it is that entry's problem alone.
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { InputError } from "../base/errors.js";
import { expandGlob, fileAt, findPath, isReadable, isWithin, nameFrom, namesIn, realPath } from "../files/paths.js";
import { isInstalled } from "../hosts/project.js";
import { filesUnder, MOST_IN_FOLDER } from "../hosts/reads.js";
import type { BotSource, DataFile } from "../hosts/packed.js";
import { resolveBotPath, resolveCommand, resolveDataFiles } from "./bot-files.js";
import type { Entry } from "./experiment.js";
import { ENTRY_FILE } from "./schema.js";
import { MAX_ENTRIES } from "./tables.js";
import { check, MAX_PARAMS_LENGTH, paramsOf } from "./validate.js";
import { readConfigText, readYaml } from "./yaml.js";

export const ENTRY_FILE_NAME = /^entry\.ya?ml$/;
const EXAMPLE = `"command: [python3, bot.py]" or "path: bot.ts"`;
const MOST = { ...MOST_IN_FOLDER, paramsLength: MAX_PARAMS_LENGTH / MAX_ENTRIES };

export interface EntryFolder {
  /** What to call it if the config does not say. */
  readonly name: string;
  readonly path: string;
  /** Whether a part of its path that the config left to a glob is a link. */
  readonly isLink: boolean;
}

type Contents = Pick<Entry, "source" | "params" | "files">;

function entryFileIn(folder: string): string | undefined {
  return namesIn(folder).find((name) => ENTRY_FILE_NAME.test(name));
}

/** The way to an entry file that is one level too deep, as when an archive was made of the folder itself. */
function entryBelow(folder: string): string | undefined {
  const inner = namesIn(folder).filter((name) => lstatSync(join(folder, name)).isDirectory());
  const name = inner.find((each) => entryFileIn(join(folder, each)));
  return name && `${name}/${entryFileIn(join(folder, name))}`;
}

/**
 * The folders that a path or a glob means. Once one of a glob's folders has an entry file, all are entries, so that
 * none goes missing unseen.
 */
export function findEntryFolders(text: string, root: string): EntryFolder[] {
  const path = findPath(text, root);
  if (entryFileIn(path) ?? entryBelow(path)) return [{ name: basename(path), path, isLink: false }];
  if (!text.includes("*") || text.includes("**") || existsSync(path)) return [];
  const steps = text.split(/[\\/]/).filter((step, at) => step !== "" || at === 0);
  const up = "../".repeat(steps.length - steps.findIndex((step) => step.includes("*")));
  const folders = new Map<string, EntryFolder>();
  // A folder is found by its files, or by those of a folder in it, as when an archive was unpacked one level too deep.
  for (const depth of [1, 2]) {
    for (const { path: file, stars } of expandGlob(steps.join("/") + "/*".repeat(depth), root)) {
      const folder = resolve(file, "../".repeat(depth));
      const top = resolve(folder, up);
      const isLink = realpathSync(folder) !== join(realpathSync(top), nameFrom(top, folder));
      const name = stars.slice(0, -depth).filter(Boolean).join("-") || basename(folder);
      folders.set(folder, { name, path: folder, isLink });
    }
  }
  return [...folders.keys()].some(entryFileIn) ? [...folders.values()] : [];
}

/** What a folder holds. If that is wrong, the source has the `problem`. `root` is the config's folder. */
export function readEntryFolder({ path, isLink }: EntryFolder, root: string, sandbox: boolean): Contents {
  const label = nameFrom(root, path) || ".";
  try {
    if (isLink) throw new InputError(`${label} is a link. Put the folder itself there`);
    const folder = realpathSync(path);
    if (sandbox && isWithin(folder, realpathSync(root))) {
      throw new InputError(`${label} holds the config, which a sandboxed bot must not see. Move the config out of it`);
    }
    return contentsOf(folder, label, sandbox);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const problem = error.problems.slice(0, 5).join("\n");
    return { source: { kind: "command", command: [], sandbox, folder: path, problem }, params: {}, files: [] };
  }
}

function contentsOf(folder: string, label: string, sandbox: boolean): Contents {
  const name = entryFileIn(folder);
  if (name === undefined) {
    const below = entryBelow(folder);
    const move = below && `There is one at ${label}/${below}: move all that is in ${dirname(below)} up one folder`;
    throw new InputError(`${label} has no entry.yaml. ${move ?? `Add one that says ${EXAMPLE}`}`);
  }
  const [file, fileLabel] = [join(folder, name), `${label}/${name}`];
  if (!lstatSync(file).isFile()) throw new InputError(`${fileLabel} must be a plain file, and not a link`);
  const text = readConfigText(file, fileLabel);
  if (!/^[^#\n]*:/m.test(text)) throw new InputError(`${fileLabel} must say ${EXAMPLE}`);
  const { value, problems } = readYaml(text, fileLabel);
  const { path, command, params: written, files: listed = [] } = check(ENTRY_FILE, value, [], problems)!;
  const params = paramsOf(written, [], problems);
  if (JSON.stringify(params).length > MOST.paramsLength) {
    problems.add(["params"], `params may be at most ${MOST.paramsLength / 1024} KB. Put the bot's data in a file`);
  }
  problems.throwIfAny();

  const looked = `in ${label}`;
  const filesIn = (text: string): DataFile[] =>
    resolveDataFiles(inside(folder, text), folder, looked).filter(({ name }) => inside(folder, name));
  const files = listed.flatMap((each, at) => problems.attempt(["files", at], () => filesIn(each)) ?? []);
  const source = problems.attempt([path === undefined ? "command" : "path"], (): BotSource => {
    if ((path === undefined) === (command === undefined)) throw new InputError(`an entry says either ${EXAMPLE}`);
    if (path !== undefined) {
      const module = resolveBotPath(inside(folder, path), folder, looked);
      if (module.builtin) throw outside(path);
      return { kind: "module", path: module.path, builtin: false, sandbox, folder };
    }
    const words = command!.map((word) => (isSystems(word, folder) ? word : inside(folder, word)));
    const found = resolveCommand(words, folder);
    // A sandbox has only what is stored, and what a stranger's program opens cannot be watched from within it.
    files.push(...found.files, ...(sandbox ? allOf(folder) : []));
    return { kind: "command", command: found.command, sandbox, folder };
  });
  problems.throwIfAny();
  const paths = new Set(files.map((each) => each.path));
  if (paths.size > MOST.files || [...paths].reduce((sum, each) => sum + fileAt(each)!.size, 0) > MOST.bytes) {
    throw new InputError(`${label} may have at most ${MOST.files} files, of ${MOST.bytes / 2 ** 20} MB in all`);
  }
  const unreadable = files.find((each) => !isReadable(each.path));
  if (unreadable) throw new InputError(`${label}/${unreadable.name} cannot be read. Mend its permissions`);
  return { source: source!, params, files };
}

function outside(text: string): InputError {
  return new InputError(`${text} is outside the entry's folder. Copy what the bot needs into that folder`);
}

/** The same text, if as a path it stays in the folder, links and all. */
function inside(folder: string, text: string): string {
  const path = findPath(text, folder);
  if (isAbsolute(text) || !isWithin(folder, path) || !isWithin(folder, realPath(path))) throw outside(text);
  return text;
}

/** Whether a word of a command is an absolute path that is no file of the organiser's: /usr/bin/java, or /tmp/log. */
function isSystems(word: string, folder: string): boolean {
  return isAbsolute(word) && (!fileAt(word) || isInstalled(resolve(word), folder));
}

/** Every file in or under a folder. A link to a file counts as that file. */
function allOf(folder: string): DataFile[] {
  return filesUnder(folder).map((path) => {
    const name = nameFrom(folder, path);
    if (!isWithin(folder, realPath(path))) throw outside(name);
    if (!fileAt(path)) throw new InputError(`${name} is neither a plain file nor a folder. Remove it`);
    return { name, path };
  });
}
