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
import { type Move, packageOf } from "../project.js";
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

export class Watch {
  /** Why the bot is not the one that was named, once that is known. */
  problem: string | null = null;
  private readonly name: string;
  private readonly log: string;
  private readonly reads: Reads;
  private readonly move: Move | null;
  /** Rounded up, since the times of files have fractions. */
  private readonly startedAt = Date.now() + 1;
  /** If it runs in a copy: the bytes of each stored file, by its original path. */
  private readonly stored: ReadonlyMap<string, Uint8Array>;
  /** When each data file that the bot has read was last changed. */
  private readonly times = new Map<string, number>();
  private offset = 0;
  private isClosed: boolean;

  constructor({ name, bot, onLack }: HostedEntry, placement: Placement) {
    this.name = name;
    this.reads = new Reads(bot, onLack);
    this.move = placement.move;
    const copied = Object.entries(placement.move ? storedFiles(bot) : {});
    this.stored = new Map(copied.map(([file, bytes]) => [resolve(bot.root, file), bytes]));
    this.log = join(process.env.RAZZ_SCRATCH ?? tmpdir(), `razz-reads-${randomUUID()}`);
    // A sandbox has no file but those that are stored, and nothing that it says of its files could be believed.
    this.isClosed = placement.isSandboxed;
    if (this.isClosed) return;

    const plan: Plan = {
      root: bot.root,
      moves: movesOf(bot, placement),
      stored: Object.values(placement.files),
      importFolders: importFoldersOf(bot, placement),
      checkout: bot.checkout,
      pythonWatcher: PYTHON_WATCHER,
    };
    const line = `${JSON.stringify(plan)}\n`;
    this.offset = Buffer.byteLength(line);
    writing(dirname(this.log), () => {
      fs.mkdirSync(dirname(this.log), { recursive: true, mode: 0o700 });
      fs.writeFileSync(this.log, line, { mode: 0o600 });
    });
  }

  /** What makes an interpreter load its watcher, and find the Python client. */
  environment(): NodeJS.ProcessEnv {
    const { PYTHONPATH, NODE_OPTIONS = "" } = process.env;
    return {
      RAZZ_WATCH: this.log,
      PYTHONPATH: [dirname(PYTHON_WATCHER), PYTHONPATH, PYTHON_CLIENT].filter(Boolean).join(delimiter),
      NODE_OPTIONS: `--import=${NODE_WATCHER} ${NODE_OPTIONS}`.trim(),
    };
  }

  /** The files newly opened. It throws an `InputError` if the bot is not the one that was named. */
  take(): Read[] {
    this.look();
    if (this.problem !== null) throw new InputError(`bot "${this.name}" cannot be played: ${this.problem}`);
    return this.reads.take();
  }

  close(): void {
    this.look();
    this.isClosed = true;
    fs.rmSync(this.log, { force: true });
  }

  private look(): void {
    if (this.isClosed) return;
    for (const line of this.newLines()) {
      const note = JSON.parse(line) as Note;
      if ("problem" in note) this.problem ??= note.problem;
      else if (this.reads.note(note.path, note.use, this.move) && note.use === "read") this.checkRead(note.path);
    }
    for (const [path, time] of this.times)
      if (fileAt(path)?.mtimeMs !== time) this.reads.note(path, "write", this.move);
  }

  private newLines(): string[] {
    const size = fileAt(this.log)?.size ?? 0;
    if (size <= this.offset) return [];
    const bytes = fs.readFileSync(this.log).subarray(this.offset);
    const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
    this.offset += whole.length;
    return whole.toString().split("\n").slice(0, -1);
  }

  private checkRead(path: string): void {
    const [stats, real] = [fileAt(path), realPath(path)];
    if (!stats || packageOf(path) !== undefined) return;
    const bytes = this.stored.get(real);
    if (bytes && !holds(real, bytes))
      this.problem ??= `it reads ${real}, which has changed since it was stored. Have it open the file by a relative path`;
    if (/\.(py|[cm]?[jt]s)$/.test(path)) return;
    this.times.set(path, Math.min(stats.mtimeMs, stats.ctimeMs) > this.startedAt ? 0 : stats.mtimeMs);
  }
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
