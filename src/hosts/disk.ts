// The files that JavaScript opens, in a module, a thread of one, or a command's `node`: which they are, and where it
// meets them. That is in a copy if the bot is a commit's, has its parts only, or was packed with other bytes.
import { constants, existsSync, mkdirSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { PackedBot } from "./packed.js";
import { isInstalled, type Move, movedBack, movedTo } from "./project.js";
import type { Use } from "./reads.js";

export type Change = (args: unknown[]) => unknown[];

/** Where a bot is. It is plain data, for another thread or process. */
export interface Site extends Pick<PackedBot, "root" | "cwd" | "checkout"> {
  /** Folders, each with the copy that stands in for it. They apply in order. */
  readonly moves: readonly Move[];
}

/** What the functions of `fs` do with their first arguments. `open` reads or writes, by its flags. */
const FS_USES: readonly [names: string, ...uses: (Use | "open")[]][] = [
  ["readFile createReadStream ReadStream openAsBlob readdir opendir", "read"],
  ["access exists stat lstat statfs realpath readlink watch watchFile unwatchFile", "look"],
  ["writeFile appendFile createWriteStream WriteStream truncate mkdir mkdtemp rm rmdir unlink", "write"],
  ["chmod lchmod chown lchown utimes lutimes", "write"],
  ["open", "open"],
  ["copyFile cp link", "read", "write"],
  ["rename", "write", "write"],
];

export class Disk {
  private readonly places = new Map<string, string>();

  /** `site` is asked only once the bot uses a path. `note` hears of each path as the bot met it. */
  constructor(
    readonly site: () => Site,
    readonly note: (place: string, use: Use) => void,
  ) {}

  /** What the bot takes for its working folder. */
  get cwd(): string {
    const { cwd } = this.site();
    const place = this.placeOf(cwd);
    // On a machine that lacks the first run's working folder, the present one stands in for it.
    return place !== cwd || existsSync(cwd) ? place : process.cwd();
  }

  /** What to hand to a function of Node's in place of a path. A file descriptor, say, comes back as it is. */
  argument(given: unknown, use: Use): unknown {
    const path = this.absolute(given);
    if (path === null) return given;
    const place = this.open(path, use);
    // A last slash matters to `mkdtemp`, and errors should spell a path as the bot does.
    if (typeof given !== "string") return place;
    return place === resolve(given) ? given : place + (/[\\/]$/.test(given) ? sep : "");
  }

  absolute(given: unknown): string | null {
    if (given instanceof URL) return given.protocol === "file:" ? fileURLToPath(given) : null;
    const text = typeof given === "string" || Buffer.isBuffer(given) ? String(given) : "";
    return text === "" ? null : resolve(this.cwd, text);
  }

  /** Notes that the bot uses an absolute path, and says where to find what it should meet there. */
  open(path: string, use: Use): string {
    const place = this.placeOf(path);
    // A copy has no empty folders, and git keeps none.
    const { moves } = this.site();
    const original = use === "write" ? moves.reduceRight((each, move) => movedBack(move, each), place) : place;
    if (original !== place && existsSync(dirname(original))) mkdirSync(dirname(place), { recursive: true });
    this.note(place, use);
    return place;
  }

  /** Where the bot should meet an absolute path. */
  placeOf(path: string): string {
    const { moves, checkout, root } = this.site();
    if (moves.length === 0) return path;
    // A copy may begin far above the project, and has none of the system's files.
    const moved = (each: string, move: Move): string =>
      move[1] !== checkout?.copy && isInstalled(each, root) ? each : movedTo(move, each);
    if (!this.places.has(path)) this.places.set(path, moves.reduce(moved, path));
    return this.places.get(path)!;
  }
}

/** The same function or class, with its arguments changed on the way in. Anything else comes back as it is. */
export function withArguments<T>(real: T, change: Change): T {
  if (typeof real !== "function") return real;
  const wrapped: T & Function = new Proxy(real, {
    apply: (_, self, args) => Reflect.apply(real, self, change(args)),
    construct: (_, args, target) => Reflect.construct(real, change(args), target === wrapped ? real : target),
    get: (_, key) => (key === "native" ? withArguments(Reflect.get(real, key), change) : Reflect.get(real, key)),
  });
  const promising: unknown = Reflect.get(real, promisify.custom);
  if (!promising || promising === real) return wrapped;
  // That property is fixed, so no proxy may give another.
  return Object.assign((...args: unknown[]) => wrapped(...args), {
    [promisify.custom]: (...args: unknown[]) => (promising as Function)(...change(args)),
  }) as T;
}

/** The functions of `fs` or `fs/promises` that take paths. */
export function watchedFs(real: object, disk: Pick<Disk, "argument">): object {
  const own: Record<string, unknown> = {};
  for (const [names, ...uses] of FS_USES) {
    const change: Change = (args) =>
      args.map((arg, at) => (uses[at] ? disk.argument(arg, uses[at] === "open" ? useOf(args[1]) : uses[at]) : arg));
    for (const name of names.split(" ").flatMap((each) => [each, `${each}Sync`])) {
      if (name in real) own[name] = withArguments(Reflect.get(real, name), change);
    }
  }
  return own;
}

function useOf(flags: unknown): Use {
  if (typeof flags === "number") return flags & (constants.O_WRONLY | constants.O_RDWR) ? "write" : "read";
  return typeof flags === "string" && /[wa+]/.test(flags) ? "write" : "read";
}
