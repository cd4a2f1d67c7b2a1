// Learns which files a command's processes open, and refuses a bot that has got at other bytes than its own.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError } from "../../base/errors.js";
import { packagePath } from "../../files/package.js";
import { fileAt, isWithin, nameFrom, realPath } from "../../files/paths.js";
import { writing } from "../../files/write.js";
import type { Read } from "../../match/chair.js";
import type { HostedEntry } from "../host.js";
import type { PackedBot } from "../packed.js";
import { holds, type Placement, storedFiles } from "../placement.js";
import { isInstalled, lacksMessage, OR_A_PATH, projectOf } from "../project.js";
import { heldBy, namesInFile, namesInText } from "./traces.js";

const PYTHON_CLIENT = packagePath("clients/python");
const PYTHON_WATCHER = join(PYTHON_CLIENT, "watch", "sitecustomize.py");
const NODE_WATCHER = pathToFileURL(packagePath("dist/watch-node.js")).href;

/** What the watcher in an interpreter is told, on the first line of its log. */
export interface Plan {
  /** Folders, each with the copy that stands in for it. They apply in order. */
  readonly moves: readonly (readonly [from: string, to: string])[];
  /** Where the stored files lie, and the folders from which Python can import them. */
  readonly stored: readonly string[];
  readonly importFolders: readonly string[];
  readonly checkout: PackedBot["checkout"];
  /** For the Python client to load, if Python has not. */
  readonly pythonWatcher: string;
}

export class Watch {
  /** Why the bot is not the one that was named, once that is known. */
  problem: string | null = null;
  private readonly name: string;
  private readonly bot: PackedBot;
  private readonly placement: Placement;
  private readonly moves: Plan["moves"];
  private readonly log: string;
  private readonly project: string;
  /** Rounded up, since the times of files have fractions. */
  private readonly startedAt = Date.now() + 1;
  /** The bytes of each stored file, by its original path. */
  private readonly stored: ReadonlyMap<string, Uint8Array>;
  /** Every path that has been dealt with, as the bot met it. */
  private readonly seen = new Set<string>();
  private readonly written = new Set<string>();
  /** When each data file that the bot has read was last changed. */
  private readonly times = new Map<string, number>();
  /** Words that may name files, each with the folder of the file that has it. */
  private readonly names: [name: string, folder: string][] = [];
  private readonly news: Read[] = [];
  private offset = 0;
  private looks = 0;
  private isClosed: boolean;

  constructor({ name, bot, params }: HostedEntry, placement: Placement) {
    this.name = name;
    this.bot = bot;
    this.placement = placement;
    this.project = bot.checkout?.copy ?? projectOf(bot.root);
    this.stored = new Map(Object.entries(storedFiles(bot)).map(([file, bytes]) => [resolve(bot.root, file), bytes]));
    const { checkout } = bot;
    const toCommit = checkout && ([checkout.workTree, checkout.copy] as const);
    const moves = (this.moves = [toCommit, placement.move].filter((each) => each !== null));
    this.log = join(process.env.RAZZ_SCRATCH ?? tmpdir(), `razz-reads-${randomUUID()}`);
    // A sandbox has no file but those that are stored, and nothing that it says of its files could be believed.
    this.isClosed = placement.isSandboxed;
    if (this.isClosed) return;

    const inWords = namesInText(JSON.stringify([params, placement.command.slice(1)]));
    const inScripts = placement.command.flatMap((word) => this.namesIn(resolve(placement.folder, word), true));
    this.names = [...inWords.map((word): [string, string] => [word, placement.folder]), ...inScripts];
    const [stored, importFolders] = [Object.values(placement.files), importFoldersOf(bot, placement)];
    const plan: Plan = { moves, stored, importFolders, checkout, pythonWatcher: PYTHON_WATCHER };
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
  take(pid: number | null): Read[] {
    this.look(pid);
    if (this.problem !== null) throw new InputError(`bot "${this.name}" cannot be played: ${this.problem}`);
    return this.news.splice(0);
  }

  close(): void {
    this.look(null);
    this.isClosed = true;
    fs.rmSync(this.log, { force: true });
  }

  private look(pid: number | null): void {
    if (this.isClosed) return;
    for (const line of this.newLines()) {
      const told = JSON.parse(line) as Read | { problem: string };
      if ("problem" in told) this.problem ??= told.problem;
      else if (told.written) this.meetWrite(told.path);
      else this.meet(told.path);
    }
    // What a program holds open seldom changes, so each look at it waits twice as long as the last.
    const isDue = pid !== null && (++this.looks & (this.looks - 1)) === 0;
    const { folders, files } = isDue ? heldBy(pid) : { folders: [], files: [] };
    const homes = [this.project, this.bot.checkout?.workTree ?? this.placement.folder];
    for (const path of files) if (homes.some((home) => isWithin(home, path))) this.meet(path);
    for (let next; (next = this.names.pop());) {
      for (const folder of new Set([this.placement.folder, next[1], ...folders]))
        this.meetName(resolve(folder, next[0]));
    }
    for (const [path, time] of this.times) if (fileAt(path)?.mtimeMs !== time) this.meetWrite(path);
  }

  private newLines(): string[] {
    const size = fileAt(this.log)?.size ?? 0;
    if (size <= this.offset) return [];
    const bytes = fs.readFileSync(this.log).subarray(this.offset);
    const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
    this.offset += whole.length;
    return whole.toString().split("\n").slice(0, -1);
  }

  private meetWrite(path: string): void {
    this.times.delete(path);
    if (this.written.has(path)) return;
    this.written.add(path);
    this.news.push({ path: this.original(path), written: true });
  }

  /** A file that the bot only names is taken as read, unless it is being written, as a log is. */
  private meetName(path: string): void {
    const wasLed = this.moves.some(([from, to]) => this.seen.has(resolve(to, nameFrom(from, path))));
    const today = fileAt(this.inWorkTree(this.original(path)));
    const isLog = path.endsWith(".log") || this.written.has(path) || (today?.mtimeMs ?? 0) > performance.timeOrigin;
    if (!wasLed && !isLog && (today ?? fileAt(path))) this.meet(path, false);
  }

  private meet(path: string, isCertain = true): void {
    if (this.seen.has(path)) return;
    this.seen.add(path);
    const original = this.original(path);
    if (isInstalled(original, this.bot.root)) return;
    const stats = fileAt(path);
    this.problem ??= stats ? this.whyForeign(path) : this.whyMissing(original);
    if (!stats) return;
    this.news.push({ path: original, written: false });
    this.names.push(...this.namesIn(path, false));
    const isData = isCertain && !/\.(py|[cm]?[jt]s)$/.test(path);
    if (isData) this.times.set(path, Math.min(stats.mtimeMs, stats.ctimeMs) > this.startedAt ? 0 : stats.mtimeMs);
  }

  /** Why a file that the bot has read is not its own version of it, if it is not. */
  private whyForeign(path: string): string | null {
    const { checkout, root } = this.bot;
    const real = realPath(path);
    const bytes = this.placement.move && this.stored.get(real);
    if (bytes && !holds(real, bytes)) {
      return `it reads ${real}, which has changed since it was stored. Have it open the file by a relative path`;
    }
    if (!checkout || !isWithin(checkout.workTree, real) || isWithin(checkout.copy, real)) return null;
    if (isInstalled(real, this.inWorkTree(root))) return null;
    const name = nameFrom(checkout.workTree, real);
    const committed = join(checkout.copy, name);
    if (!fileAt(committed)) return this.whyMissing(committed);
    if (holds(real, fs.readFileSync(committed))) return null;
    return `it reads the work tree's ${name}, which is not its commit's. Have it use a relative path, ${OR_A_PATH}`;
  }

  /** A commit's bot may play on without a file that it looked for, and would then be weaker than it was. */
  private whyMissing(path: string): string | null {
    const today = this.inWorkTree(path);
    if (today === path || !fileAt(today) || this.written.has(path) || fileAt(path)) return null;
    return lacksMessage(nameFrom(this.bot.checkout!.workTree, today));
  }

  private namesIn(path: string, isInCommand: boolean): [string, string][] {
    if (isInstalled(this.original(path), this.bot.root) || isInstalled(realPath(path), this.placement.folder))
      return [];
    const names = [...new Set(namesInFile(path, isInCommand))];
    // A script may join a name to its own folder, as in "$(dirname "$0")/chart.json".
    return [...names, ...names.flatMap((name) => (name.startsWith("/") ? `.${name}` : []))].map((name) => [
      name,
      dirname(path),
    ]);
  }

  /** The path that one in the bot's copy stands for. */
  private original(path: string): string {
    const { move } = this.placement;
    return move && isWithin(move[1], path) ? resolve(move[0], nameFrom(move[1], path)) : path;
  }

  /** The path that one in or beside a commit's copy stands for. The copy lies under the work tree's whole path. */
  private inWorkTree(path: string): string {
    const { checkout } = this.bot;
    if (!checkout) return path;
    const base = resolve(checkout.copy, "../".repeat(checkout.workTree.split(sep).length - 1));
    return isWithin(base, path) ? resolve(checkout.workTree, nameFrom(checkout.copy, path)) : path;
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
