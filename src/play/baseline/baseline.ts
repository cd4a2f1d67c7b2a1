// The version of an entry that `baseline` names.
import { extname, sep } from "node:path";
import { InputError } from "../../base/errors.js";
import { option } from "../../base/options.js";
import { resolveBotPath, resolveCommand } from "../../experiment/bot-files.js";
import type { Config } from "../../experiment/config.js";
import { findEntryFolders, readEntryFolder } from "../../experiment/entry-folder.js";
import type { Entry, Experiment } from "../../experiment/experiment.js";
import { fileAt, findPath, statOf } from "../../files/paths.js";
import { packBot } from "../../hosts/pack.js";
import type { JobEntry } from "../../pool/job.js";

export interface Baseline {
  /** Under the name of the entry that it stands in for. */
  readonly entry: JobEntry;
  readonly commit: string | null;
  /** What to give `baseline` to get this one again, even after a branch has moved. */
  readonly lastingName: string;
  /** Removes its temporary files. It cannot be played after that. */
  close(): void;
}

/** `text` is a path, `builtin:NAME` or `git:REF`. It throws an `InputError` that names the option. */
export async function openBaseline(
  config: string | Config,
  experiment: Experiment,
  entry: Entry,
  text: unknown,
): Promise<Baseline> {
  if (typeof text !== "string" || text.trim() === "") {
    throw new InputError(`${option("baseline")} must name a bot's path, or a commit as git:REF, such as git:main`);
  }
  const place = option("baseline", text);
  const pack = async ({ source, files, params, repeatable }: Entry, root: string): Promise<JobEntry> => ({
    name: entry.name,
    params,
    place,
    repeatable: repeatable && entry.repeatable,
    concurrency: entry.concurrency,
    version: null,
    bot: await packBot(source, files, root),
  });
  let close = (): void => {};
  try {
    if (!text.startsWith("git:")) {
      const packed = await pack(entryAtPath(entry, text, experiment.root), experiment.root);
      return { entry: packed, commit: null, lastingName: text, close };
    }
    const { checkOutFor, entryInCheckout, refuseOtherPackages } = await import("./entry.js");
    const checkout = checkOutFor(entry, experiment.root, text.slice("git:".length));
    close = () => checkout.remove();
    const old = entryInCheckout(checkout, typeof config === "string" ? config : null, experiment.root, entry);
    const packed = await pack(old.entry, old.root);
    refuseOtherPackages(checkout, packed.bot);
    const bot = { ...packed.bot, checkout: { workTree: checkout.top, copy: checkout.copy } };
    return { entry: { ...packed, bot }, commit: checkout.commit, lastingName: `git:${checkout.commit}`, close };
  } catch (error) {
    close();
    throw error instanceof InputError ? new InputError(error.problems.map((line) => `${place}: ${line}`)) : error;
  }
}

/** The entry with other code. It keeps its params, its data files and its sandbox. */
function entryAtPath(entry: Entry, text: string, configRoot: string): Entry {
  const folder = [process.cwd(), configRoot].find((each) => statOf(findPath(text, each))) ?? process.cwd();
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
