// An entry as another checkout has it.
import { mkdirSync } from "node:fs";
import { basename, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../base/errors.js";
import { runBuild } from "../../experiment/bot-files.js";
import { readConfigText, readYaml } from "../../experiment/yaml.js";
import type { Config } from "../../experiment/config.js";
import { entriesOf } from "../../experiment/entries.js";
import type { Entry } from "../../experiment/experiment.js";
import { validate } from "../../experiment/validate.js";
import { fileAt, findPath, isWithin, realPath, statOf } from "../../files/paths.js";
import { isInstalled, programOnPath } from "../../hosts/project.js";
import { type BotSource, isBuiltInSource } from "../../hosts/packed.js";
import type { Checkout } from "./checkout.js";

/** An entry, with the folder of its config. */
export interface RootedEntry {
  readonly entry: Entry;
  readonly root: string;
}

/** Today's version of the entry that is compared. */
export interface Subject extends RootedEntry {
  readonly config: string | Config;
}

/** Whether a file came with the machine, as an interpreter does: it is installed, or it is a program of the PATH. */
function isMachines(path: string, root: string): boolean {
  const real = realPath(path);
  const namesake = programOnPath(basename(path));
  const isOnPath = namesake !== undefined && !isWithin(root, namesake) && realPath(namesake) === real;
  return isInstalled(path, root) || isInstalled(real, root) || isOnPath;
}

/** The file that holds an entry's own code: its module, or the first that its command names, interpreters aside. */
export function programOf({ entry: { source }, root }: RootedEntry): string | undefined {
  if (source.kind === "module") return source.builtin ? undefined : source.path;
  const paths = source.command.map((word) => resolve(source.folder ?? root, word));
  return paths.find((path) => fileAt(path) && !isMachines(path, root));
}

/**
 * The entry of this name, or else of this code, in the checkout's own config, and built there. If it has no such config
 * or entry, it is today's, with the checkout's files.
 */
export function entryIn(checkout: Checkout, subject: Subject): RootedEntry {
  const { config, entry: present } = subject;
  const root = checkout.copyOf(subject.root);
  mkdirSync(root, { recursive: true });
  const listed = typeof config === "string" ? listedIn(checkout, config, root, present) : undefined;
  // The config may lie outside the bot's repository, and its build would then make today's bot again.
  if (!listed && present.source.build && root !== subject.root) runBuild(present.source.build, root);
  const entry = listed ?? present;

  const program = programOf(subject);
  const lacks = (path: string): InputError =>
    new InputError(
      `${checkout.nameOf(path)} is not in ${checkout.label}. If a command makes it, say so in the entry, as in ` +
        `"build: [make]". Otherwise name a commit that has it, or give the baseline as a path`,
    );
  const own = (path: string): string => {
    const copy = checkout.copyOf(path);
    // A built-in bot is the installed one, unless the repository is the one that it comes from.
    if (!statOf(copy) && isBuiltInSource(entry.source)) return path;
    if (statOf(copy)) return copy;
    throw lacks(copy);
  };
  const files = entry.files
    .filter(
      ({ path }) => entry.source.kind === "module" || !isMachines(path, subject.root) || isWithin(checkout.copy, path),
    )
    .map(({ name, path }) => ({ name, path: own(path) }));

  // Code that is not trusted today was no more to be trusted then.
  const sandbox = entry.source.sandbox || present.source.sandbox;
  const { folder } = entry.source;
  const hosting = { sandbox, ...(folder !== undefined && { folder: own(folder) }) };
  let source: BotSource;
  if (entry.source.kind === "module") {
    const path = own(entry.source.path);
    source = { kind: "module", path, builtin: entry.source.builtin && path === entry.source.path, ...hosting };
  } else {
    const command = entry.source.command.map((word) => {
      const [today, there] = [resolve(folder ?? subject.root, word), resolve(hosting.folder ?? root, word)];
      if (!fileAt(today) || (there !== today && statOf(there))) return word;
      return isMachines(today, subject.root) ? today : own(today);
    });
    source = { ...entry.source, command, ...hosting };
  }

  const found = { entry: { ...entry, source, files }, root };
  // Today's program must never stand in for the checkout's: it would pass against itself.
  const theirs = programOf(found);
  if (program !== undefined && theirs !== undefined && realPath(theirs) === realPath(program)) throw lacks(program);
  return found;
}

/** Only this entry has to be right: the checkout's other bots and settings are not used. */
function listedIn(checkout: Checkout, config: string, root: string, present: Entry): Entry | undefined {
  const file = checkout.copyOf(findPath(config, process.cwd()));
  if (!isWithin(checkout.copy, file) || !fileAt(file)) return undefined;
  const label = checkout.nameOf(file);
  const { value, problems } = readYaml(readConfigText(file, label), label);
  const { bots = [] } = validate(value, problems);
  const { name } = present;
  const { build } = present.source;
  const words = present.source.kind === "command" ? present.source.command : null;
  // A commit from before the entry had a `build` may still have all that the build needs.
  const built = bots.map((bot) =>
    build && typeof bot === "object" && isDeepStrictEqual(bot.command, words) ? { build: [...build], ...bot } : bot,
  );
  const entries = entriesOf(built, { root, looked: `in ${checkout.label}` }, problems);
  const codeOf = ({ source }: Entry): string =>
    source.kind === "module"
      ? checkout.copyOf(source.path)
      : [source.folder && checkout.copyOf(source.folder), ...source.command].join("\0");
  // Today's params must not stand in for those of an entry that has only been renamed.
  const [renamed, other] = entries.filter((each) => codeOf(each) === codeOf(present));
  const entry = entries.find((each) => each.name === name) ?? renamed;
  if (other && entry?.name !== name)
    throw new InputError(
      `${checkout.label} has no entry "${name}", and both "${renamed!.name}" and "${other.name}" have its code`,
    );
  const index = built.findIndex((bot, at) =>
    entry
      ? problems.locate(["bots", at]).text === entry.place
      : typeof bot === "object" && (bot.name === name || isDeepStrictEqual(bot.command, words)),
  );
  if (index >= 0 && problems.has("bots", index)) problems.throwIfAny();
  return entry;
}
