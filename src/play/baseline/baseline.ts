// The version of an entry that `baseline` names: where it comes from, and the entry as that place has it.
import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname, extname, join, relative, resolve, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError, isOutage, option } from "../../base/errors.js";
import { resolveBotPath, resolveCommand, runBuild } from "../../experiment/bot-files.js";
import type { Config } from "../../experiment/config.js";
import { entriesOf } from "../../experiment/entries.js";
import { findEntryFolders, readEntryFolder } from "../../experiment/entry-folder.js";
import type { Entry, Experiment } from "../../experiment/experiment.js";
import { validate } from "../../experiment/validate.js";
import { readConfigText, readYaml } from "../../experiment/yaml.js";
import { fileAt, findPath, isWithin, realPath, statOf } from "../../files/paths.js";
import { packBot } from "../../hosts/pack.js";
import { isBuiltInSource } from "../../hosts/packed.js";
import { isInstalled, programOnPath } from "../../hosts/project.js";
import type { JobEntry } from "../../pool/job.js";
import { Checkout } from "./checkout.js";
import { commitOf, git, repositoryOf } from "./git.js";

/** A version of the entry that is compared, with the folder of its config. */
export interface Subject {
  readonly entry: Entry;
  readonly root: string;
  /** The path of today's config, or `null` for an object. */
  readonly config: string | null;
}

/** Where a baseline comes from, as far as can be told before anything is checked out or built. */
export type Origin = { readonly text: string } & (
  | { readonly kind: "commit"; readonly top: string; readonly commit: string }
  /** `folder` is where the path begins, and `checkout` the second checkout of the user's that it leads into, if any. */
  | { readonly kind: "path"; readonly commit?: undefined; readonly folder: string; readonly checkout: Checkout | null }
);

export interface Baseline {
  /** Under the name of the entry that it stands in for. */
  readonly entry: JobEntry;
  /** Where it plays, unless that is the work tree. Remove it once the bot has stopped. */
  readonly checkout: Checkout | null;
}

export function subjectOf(config: string | Config, { root }: Experiment, entry: Entry): Subject {
  return { config: typeof config === "string" ? config : null, root: realPath(root), entry };
}

/** Does work on a baseline, so that what is wrong with it names the option. */
export async function aboutBaseline<T>(text: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (isOutage(error) || !(error instanceof InputError)) throw error;
    throw new InputError(
      error.problems.map((line) => (line.startsWith(" ") ? line : `${option("baseline", text)}: ${line}`)),
    );
  }
}

/** `text` is a path, `builtin:NAME` or `git:REF`. */
export function originOf(subject: Subject, text: string): Origin {
  if (text.startsWith("git:")) {
    const top = repositoryFor(subject);
    return { kind: "commit", text, top, commit: commitOf(top, text.slice("git:".length)) };
  }
  const folder = [process.cwd(), subject.root].find((each) => statOf(findPath(text, each))) ?? process.cwd();
  const isEntryFolder = !text.includes("*") && findEntryFolders(text, folder).length > 0;
  const checkout = isEntryFolder ? null : checkoutAround(realPath(findPath(text, folder)), subject);
  return { kind: "path", text, folder, checkout };
}

/** The repository that holds the bot's program, or else its config. A submodule goes with the config's repository. */
export function repositoryFor(subject: Subject): string {
  const program = programOf(subject);
  let top = program === undefined ? null : repositoryOf(dirname(realPath(program)));
  while (top !== null && !isWithin(top, subject.root)) {
    const outer = git(top, ["rev-parse", "--show-superproject-working-tree"]).out;
    if (outer === "") break;
    top = realPath(outer);
  }
  top ??= repositoryOf(subject.root);
  if (top === null)
    throw new InputError(`${program ?? subject.root} is not in a git repository. Give the baseline as a path`);
  return top;
}

/** The second checkout of this project that a path is in: one that has the config or the program in the same place. */
function checkoutAround(path: string, subject: Subject): Checkout | null {
  if (!statOf(path)) return null;
  const { config, root } = subject;
  const file = config === null ? undefined : join(root, basename(config));
  const folders: string[] = [];
  for (let folder = path; !isWithin(folder, root) && folder !== dirname(folder); folder = dirname(folder))
    folders.push(folder);

  const clone = folders.find((folder) => existsSync(join(folder, ".git")));
  const top = (clone && repositoryOf(root)) ?? root;
  const hasOwn = (each: string | undefined): boolean =>
    each !== undefined && isWithin(top, each) && existsSync(join(clone!, relative(top, each)));
  if (clone && [file, programOf(subject)].some(hasOwn)) return new Checkout(top, clone, clone);
  const copy = file && folders.find((folder) => fileAt(join(folder, basename(file))));
  return copy ? new Checkout(root, copy, copy) : null;
}

/** Checks a baseline out, builds it and packs it. */
export async function openBaseline(subject: Subject, origin: Origin): Promise<Baseline> {
  const { text } = origin;
  const checkout = origin.kind === "commit" ? Checkout.ofCommit(origin.top, origin.commit) : origin.checkout;
  try {
    let old = checkout ? entryIn(checkout, subject) : subject;
    if (origin.kind !== "commit") {
      const path = realPath(findPath(text, origin.folder));
      const isNamed = checkout !== null && (!fileAt(path) || path === programOf(old));
      if (!isNamed) old = { ...old, entry: entryAtPath(old, text, origin.folder) };
    }
    return { entry: await packVersion(subject.entry, old, checkout, option("baseline", text)), checkout };
  } catch (error) {
    checkout?.remove();
    throw error;
  }
}

/** Another version of today's entry, ready to play. `place` begins the messages about it. */
export async function packVersion(
  today: Entry,
  { entry, root }: Subject,
  checkout: Checkout | null,
  place: string,
): Promise<JobEntry> {
  return {
    name: today.name,
    params: entry.params,
    place,
    repeatable: entry.repeatable && today.repeatable,
    concurrency: today.concurrency,
    version: entry.version,
    bot: await packBot(entry.source, entry.files, root, new Map(), checkout?.move),
  };
}

/** The entry with other code. It keeps its params, its data files and its sandbox. */
function entryAtPath({ entry, root: configRoot }: Subject, text: string, folder: string): Entry {
  if (/^(HEAD\b|(origin\/)?(main|master)$|[0-9a-f]{7,40}$)/.test(text) && !statOf(findPath(text, folder))) {
    throw new InputError(`there is no such file. For a commit, write git:${text}`);
  }
  const { source, files } = entry;
  const { sandbox, folder: root = configRoot } = source;
  const [other] = text.includes("*") ? [] : findEntryFolders(text, folder);
  // Another folder is a whole entry, with params and files of its own.
  if (other) return { ...entry, ...readEntryFolder(other, configRoot, sandbox) };
  if (source.kind === "command") {
    // Another version of a command's script, or of its program, takes that one's place in the command.
    const path = findPath(text, folder);
    const isOwn = (word: string): boolean => files.some((file) => file.path === findPath(word, root));
    const isLike = (word: string): boolean =>
      extname(word) === extname(path) && fileAt(findPath(word, root)) !== undefined;
    const own = source.command.findIndex((word) => isLike(word) && isOwn(word));
    // A script outside the config's folder is not among the entry's files.
    const at = own >= 0 ? own : source.command.findLastIndex(isLike);
    if (at >= 0 && fileAt(path)) {
      const found = resolveCommand(source.command.with(at, path), root);
      // Wherever it lies, it has to travel to a pool's workers.
      const script = found.files.some((file) => file.path === path) ? [] : [{ name: path.replaceAll(sep, "/"), path }];
      const all = [...files, ...found.files, ...script];
      return { ...entry, source: { ...source, command: found.command }, files: all };
    }
  }
  const { path, builtin, files: own } = resolveBotPath(text, folder, "in the working folder, and beside the config");
  return { ...entry, source: { kind: "module", path, builtin, sandbox }, files: builtin ? own : files };
}

/** Whether a file came with the machine, as an interpreter does: it is installed, or it is a program of the PATH. */
function isMachines(path: string, root: string): boolean {
  const real = realPath(path);
  const namesake = programOnPath(basename(path));
  const isOnPath = namesake !== undefined && !isWithin(root, namesake) && realPath(namesake) === real;
  return isInstalled(path, root) || isInstalled(real, root) || isOnPath;
}

/** The file that holds an entry's own code: its module, or the first that its command names, interpreters aside. */
function programOf({ entry: { source }, root }: Subject): string | undefined {
  if (source.kind === "module") return source.builtin ? undefined : source.path;
  const paths = source.command.map((word) => resolve(source.folder ?? root, word));
  return paths.find((path) => fileAt(path) && !isMachines(path, root));
}

/** Whether an entry's hash covers its code. A command that names no file, such as `cargo run`, may run any. */
export function hasOwnProgram(subject: Subject): boolean {
  return subject.entry.source.kind === "module" || programOf(subject) !== undefined;
}

/**
 * The entry of this name, or else of this code, in the checkout's own config, and built there. If it has no such config
 * or entry, it is today's, with the checkout's files.
 */
export function entryIn(checkout: Checkout, subject: Subject): Subject {
  const { config, entry: present } = subject;
  const root = checkout.copyOf(subject.root);
  mkdirSync(root, { recursive: true });
  const listed = config === null ? undefined : listedIn(checkout, config, root, present);
  // The config may lie outside the bot's repository, and its build would then make today's bot again.
  if (!listed && present.source.build && root !== subject.root) runBuild(present.source.build, root);
  const entry = listed ?? present;
  const { source } = entry;

  const program = programOf(subject);
  const lacks = (path: string): InputError =>
    new InputError(
      `${checkout.nameOf(path)} is not in ${checkout.label}. If a command makes it, say so in the entry, as in ` +
        `"build: [make]". Otherwise name a commit that has it, or give the baseline as a path`,
    );
  const own = (path: string): string => {
    if (statOf(checkout.copyOf(path))) return checkout.copyOf(path);
    // A built-in bot is the installed one, unless the repository is the one that it comes from.
    if (isBuiltInSource(source)) return path;
    throw lacks(checkout.copyOf(path));
  };
  const files = entry.files
    .filter(({ path }) => source.kind === "module" || !isMachines(path, subject.root) || isWithin(checkout.copy, path))
    .map(({ name, path }) => ({ name, path: own(path) }));
  // Code that is not trusted today was no more to be trusted then.
  const hosting = {
    sandbox: source.sandbox || present.source.sandbox,
    ...(source.folder && { folder: own(source.folder) }),
  };
  const wordThere = (word: string): string => {
    const [today, there] = [resolve(source.folder ?? subject.root, word), resolve(hosting.folder ?? root, word)];
    if (!fileAt(today) || (there !== today && statOf(there))) return word;
    return isMachines(today, subject.root) ? today : own(today);
  };
  const code =
    source.kind === "module"
      ? { ...source, path: own(source.path), builtin: source.builtin && own(source.path) === source.path }
      : { ...source, command: source.command.map(wordThere) };
  const found = { config, root, entry: { ...entry, source: { ...code, ...hosting }, files } };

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
