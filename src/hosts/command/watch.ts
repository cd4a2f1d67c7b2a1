// Learns which files a command's processes open, and refuses a bot that has got at other bytes than its own.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError } from "../../base/errors.js";
import { fileAt, packagePath, realPath } from "../../files/paths.js";
import { writing } from "../../files/write.js";
import type { Read } from "../../match/chair.js";
import type { Site } from "../disk.js";
import type { HostedEntry } from "../hosted.js";
import type { PackedBot } from "../packed.js";
import { holds, movesOf, type Placement, storedFiles } from "../placement.js";
import { packageOf } from "../project.js";
import { Reads, type Use } from "../reads.js";

const PYTHON_CLIENT = packagePath("clients/python");
const PYTHON_WATCHER = join(PYTHON_CLIENT, "watch", "sitecustomize.py");
const NODE_WATCHER = pathToFileURL(packagePath("dist/watch-node.js")).href;

/** What the watcher in an interpreter is told, on the first line of its log. */
export interface Plan extends Omit<Site, "cwd"> {
  /** Where the stored files lie, and the folders from which Python can import them. */
  readonly stored: readonly string[];
  readonly importFolders: readonly string[];
  /** For the Python client to load, if Python has not. */
  readonly pythonWatcher: string;
}

/** Each later line. */
export type Note = { readonly path: string; readonly use: Use } | { readonly problem: string };

interface Watch {
  /** The arena's, with what makes an interpreter load its watcher, and find the Python client. */
  readonly environment: NodeJS.ProcessEnv;
  /** The files newly opened. It throws an `InputError` if the bot is not the one that was named. */
  readonly take: () => Read[];
  /** Gives the reason if the bot is not the one that was named. */
  close(): string | undefined;
}

export function watchFiles({ name, bot, onLack }: HostedEntry, placement: Placement): Watch {
  const { root, checkout } = bot;
  const { move, files } = placement;
  const log = join(process.env.RAZZ_SCRATCH ?? tmpdir(), `razz-reads-${randomUUID()}`);
  const lookUp = { stored: Object.values(files), importFolders: importFoldersOf(bot, placement) };
  const plan: Plan = { root, checkout, moves: movesOf(bot, placement), ...lookUp, pythonWatcher: PYTHON_WATCHER };
  writing(dirname(log), () => {
    fs.mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
    fs.writeFileSync(log, `${JSON.stringify(plan)}\n`, { mode: 0o600 });
  });
  const reads = new Reads({ bot, onLack });
  /** If it runs in a copy: the bytes of each stored file, by its original path. */
  const stored = new Map(
    Object.entries(move ? storedFiles(bot) : {}).map(([file, bytes]) => [resolve(root, file), bytes]),
  );
  /** When each data file that the bot has read was last changed. */
  const times = new Map<string, number>();
  // Rounded up, since the times of files have fractions.
  const startedAt = Date.now() + 1;
  let offset = fs.statSync(log).size;
  let problem: string | undefined;

  function checkRead(path: string): void {
    const [stats, real] = [fileAt(path), realPath(path)];
    if (!stats || packageOf(path) !== undefined) return;
    if (stored.has(real) && !holds(real, stored.get(real)!))
      problem ??= `it reads ${real}, which has changed since it was stored. Have it open the file by a relative path`;
    if (/\.(py|[cm]?[jt]s)$/.test(path)) return;
    times.set(path, Math.min(stats.mtimeMs, stats.ctimeMs) > startedAt ? 0 : stats.mtimeMs);
  }

  function look(): void {
    const added = (fileAt(log)?.size ?? 0) > offset ? fs.readFileSync(log).subarray(offset).toString() : "";
    for (const line of added.split("\n").slice(0, -1)) {
      offset += Buffer.byteLength(line) + 1;
      const note = JSON.parse(line) as Note;
      if ("problem" in note) problem ??= note.problem;
      else if (reads.note(note.path, note.use, move) && note.use === "read") checkRead(note.path);
    }
    for (const [path, time] of times) if (fileAt(path)?.mtimeMs !== time) reads.note(path, "write", move);
  }

  const { PYTHONPATH, NODE_OPTIONS = "" } = process.env;
  return {
    environment: {
      ...process.env,
      RAZZ_WATCH: log,
      PYTHONPATH: [dirname(PYTHON_WATCHER), PYTHONPATH, PYTHON_CLIENT].filter(Boolean).join(delimiter),
      NODE_OPTIONS: `--import=${NODE_WATCHER} ${NODE_OPTIONS}`.trim(),
      // What a script prints before it imports the client must still be in the buffer when the client diverts it.
      PYTHONUNBUFFERED: undefined,
    },
    take() {
      look();
      if (problem !== undefined) throw new InputError(`bot "${name}" cannot be played: ${problem}`);
      return reads.news.splice(0);
    },
    close() {
      look();
      fs.rmSync(log, { force: true });
      return problem;
    },
  };
}

/** The folders that hold the Python modules and packages which the bot was found to import. */
function importFoldersOf({ found }: PackedBot, { files }: Placement): string[] {
  const modules = Object.keys(found).flatMap((name) => (/\.(py|pyd|so)$/.test(name) ? files[name]! : []));
  const packages = new Set(modules.filter((path) => basename(path) === "__init__.py").map(dirname));
  const folders = modules.flatMap((path) => {
    let folder = dirname(path);
    while (packages.has(folder)) folder = dirname(folder);
    // A folder with no __init__.py may be a package all the same.
    return folder === dirname(path) ? [folder, dirname(folder)] : [folder];
  });
  return [...new Set(folders)];
}
