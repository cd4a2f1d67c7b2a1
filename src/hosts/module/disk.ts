// The files that one instance of a module opens: which they are, and where it meets them. That is in a copy if the bot
// is a commit's, has its parts only, or was packed with other bytes than the disk has now.
import { existsSync, mkdirSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import type { Read } from "../../match/chair.js";
import type { PackedBot } from "../packed.js";
import { movesOf, placementOf } from "../placement.js";
import { isInstalled, type Move, movedBack, movedTo } from "../project.js";
import { Reads, type Use } from "../reads.js";

/** What a thread that the bot starts needs for a `Disk` of its own, which tells the bot's of the paths that it uses. */
export interface SharedDisk {
  readonly bot: PackedBot;
  readonly key: string;
  readonly port: MessagePort;
}

export class Disk {
  private placed: { readonly moves: readonly Move[]; readonly reads: Reads } | undefined;
  private readonly places = new Map<string, string>();
  private readonly threads = new Set<MessagePort>();

  /** `key` names the bot's temporary copy, if it needs one. */
  constructor(
    private readonly bot: PackedBot,
    private readonly key: string,
    private readonly onLack?: (name: string) => void,
    private readonly parent?: MessagePort,
  ) {}

  /** What the bot takes for its working folder. */
  get cwd(): string {
    const cwd = this.placeOf(this.bot.cwd);
    // On a machine that lacks the first run's working folder, the present one stands in for it.
    return cwd !== this.bot.cwd || existsSync(cwd) ? cwd : process.cwd();
  }

  takeReads(): Read[] {
    // This thread may have been too busy to listen to the bot's own.
    for (const port of this.threads) {
      for (let heard; (heard = receiveMessageOnPort(port));) this.open(...(heard.message as [string, Use]));
    }
    return this.placed?.reads.take() ?? [];
  }

  share(): SharedDisk {
    const { port1, port2 } = new MessageChannel();
    this.threads.add(port1);
    port1.on("message", ([path, use]: [string, Use]) => this.open(path, use));
    port1.on("close", () => this.threads.delete(port1)).unref();
    return { bot: this.bot, key: this.key, port: port2 };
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
    const { moves, reads } = this.placement();
    // A copy has no empty folders, and git keeps none.
    const original = use === "write" ? moves.reduceRight((each, move) => movedBack(move, each), place) : place;
    if (original !== place && existsSync(dirname(original))) mkdirSync(dirname(place), { recursive: true });
    if (reads.note(place, use)) this.parent?.postMessage([path, use]);
    return place;
  }

  /** Where the bot should meet an absolute path. */
  placeOf(path: string): string {
    const { moves } = this.placement();
    if (moves.length === 0) return path;
    // A copy may begin far above the project, and has none of the system's files.
    const moved = (each: string, move: Move): string =>
      move[1] !== this.bot.checkout?.copy && isInstalled(each, this.bot.root) ? each : movedTo(move, each);
    if (!this.places.has(path)) this.places.set(path, moves.reduce(moved, path));
    return this.places.get(path)!;
  }

  /** Most bots open no file, and need no copy. */
  private placement(): NonNullable<Disk["placed"]> {
    if (this.placed) return this.placed;
    const placement = placementOf(this.bot, this.key);
    return (this.placed = { moves: movesOf(this.bot, placement), reads: new Reads(this.bot, placement, this.onLack) });
  }
}
