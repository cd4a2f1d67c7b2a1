// The connection to Redis, and all that is kept there.
import { randomUUID } from "node:crypto";
import { isIP } from "node:net";
import { Queue, type QueueOptions } from "bullmq";
import { Redis } from "ioredis";
import { InputError, messageOf } from "../../base/errors.js";
import { unlessAborted } from "../task.js";
import type { QueueSettings } from "./settings.js";

const CONNECT_MS = 5000;
const RECONNECT_MS = 500;
/** How long closing waits for a server that may be gone. */
const CLOSING_MS = 3000;
const PROBE_MS = 10_000;
const OLDEST_REDIS = "6.2";
const SHORT_SECRET = 16;

/** Once the connection has been made it is made again whenever it breaks, and commands wait for that. */
export class Link {
  readonly redis: Redis;
  private state: "connecting" | "up" | "down" | "closed" = "connecting";
  /** The next reconnection is our own doing, and no news. */
  private isFailingOver = false;
  private readonly warnedOf = new Set<string>();

  /** It throws `InputError` within seconds if the server cannot be used. */
  static async open(settings: QueueSettings, warn: (text: string) => void): Promise<Link> {
    const link = new Link(settings, warn);
    try {
      const failed = new Promise<never>((_, reject) => link.redis.once("error", reject));
      await unlessAborted(Promise.race([failed, link.greet()]), AbortSignal.timeout(CONNECT_MS));
    } catch (error) {
      link.close();
      throw new InputError(`cannot use the queue at ${settings.shown}: ${link.explain(error)}`);
    }
    link.state = "up";
    if (settings.secret.length < SHORT_SECRET)
      warn(`RAZZ_QUEUE_SECRET has under ${SHORT_SECRET} characters, so whoever can read the queue may guess it.`);
    return link;
  }

  private constructor(
    readonly settings: QueueSettings,
    readonly warn: (text: string) => void,
  ) {
    const { host, port, db, username, password, tls, shown } = settings;
    this.redis = new Redis({
      host,
      port,
      db,
      username,
      password,
      ...(tls && { tls: isIP(host) ? {} : { servername: host } }),
      lazyConnect: true,
      // The check needs INFO, so it is turned on once that is known to be allowed.
      enableReadyCheck: false,
      // After a failover the address leads to the new primary, while an open connection still leads to the old one.
      reconnectOnError: ({ message }) => message.includes("READONLY") && (this.isFailingOver = true),
      keepAlive: 10_000,
      disconnectTimeout: 100,
      maxRetriesPerRequest: null,
      // BullMQ's copies of the connection share this function, so none of them outlives the link.
      retryStrategy: () => (this.state === "up" || this.state === "down" ? RECONNECT_MS : null),
    });
    this.redis.on("error", this.complain);
    this.redis.on("reconnecting", () => {
      if (!this.isFailingOver) this.changeState("up", "down", `Lost the queue at ${shown}. Waiting for it.`);
      this.isFailingOver = false;
    });
    this.redis.on("ready", () => this.changeState("down", "up", `The queue at ${shown} is back.`));
  }

  /** Tells of an error, once. Only its message is shown: the error itself may hold the command that logged in. */
  readonly complain = (error: unknown): void => {
    const isRefusal = error instanceof Error && error.name === "ReplyError";
    if (!isRefusal || this.state === "connecting" || this.state === "closed") return;
    const text = `The queue at ${this.settings.shown} refuses a command, which will be tried again: ${this.explain(error)}`;
    this.warnOnce(text, error.message.split(" ")[0]);
  };

  warnOnce(text: string, cause: string = text): void {
    if (!this.warnedOf.has(cause)) this.warn(text);
    this.warnedOf.add(cause);
  }

  /**
   * Refuses a job that the server has no room for. It makes the bytes itself for the probe, since it hangs up on a value
   * that is too long, which would then be sent again for ever.
   */
  async checkRoom(bytes: number): Promise<void> {
    const key = `razz:probe:${randomUUID()}`;
    const probe = this.redis.pipeline().set(key, "", "PX", PROBE_MS).setrange(key, bytes, "x");
    // Redis sees that it is full only at the write after the one that filled it.
    const errors = (await probe.setrange(key, 0, "x").del(key).exec())!.map(([error]) => error?.message).join();
    if (!/OOM|maximum allowed size/.test(errors)) return;
    throw new InputError(
      `the bots and their files come to ${(bytes / 2 ** 20).toFixed(1)} MB, and the queue at ${this.settings.shown} has no room for them. ` +
        `Raise its ${errors.includes("OOM") ? "maxmemory" : "proto-max-bulk-len"}, or let a bot open its largest files from a shared disk`,
    );
  }

  /** Waits for some last commands, unless the server is away. It says whether they were done. */
  async beforeClosing(commands: Promise<unknown>): Promise<boolean> {
    try {
      await unlessAborted(commands, AbortSignal.timeout(this.state === "up" ? CLOSING_MS : 0));
      return true;
    } catch (error) {
      this.complain(error);
      return false;
    }
  }

  close(): void {
    this.state = "closed";
    this.redis.disconnect();
  }

  private changeState(from: Link["state"], to: Link["state"], news: string): void {
    if (this.state !== from) return;
    this.state = to;
    this.warn(news);
  }

  private async greet(): Promise<void> {
    const { redis } = this;
    await redis.connect();
    // A user who may not ask goes without the checks that need the answer.
    const info = await redis.info().catch((error: unknown) => {
      if (/^NOPERM|unknown command/.test(messageOf(error))) return "";
      throw error;
    });
    redis.options.enableReadyCheck = info !== "";
    const field = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1];
    const version = field("redis_version") ?? OLDEST_REDIS;
    if (version.localeCompare(OLDEST_REDIS, "en", { numeric: true }) < 0)
      throw new Error(`it is Redis ${version}, and ${OLDEST_REDIS} or later is needed`);
    if (field("cluster_enabled") === "1") throw new Error("it is a Redis Cluster, and a single server is needed");
    // Changes nothing, and fails on a replica or for a user who may not run scripts or write.
    await redis.eval("return redis.call('DEL', KEYS[1])", 1, "razz:nothing");
    const policy = field("maxmemory_policy") ?? "noeviction";
    if (policy !== "noeviction")
      this.warn(`Redis has maxmemory-policy ${policy}, and may drop tasks when it is full. Set it to noeviction.`);
  }

  private explain(error: unknown): string {
    const { password, tls } = this.settings;
    const text = messageOf(error) || String((error as NodeJS.ErrnoException).code);
    if (text.includes("WRONGPASS")) return "the password or the user is wrong";
    if (text.includes("NOAUTH")) return "it wants a password. Put it in the URL, or in RAZZ_QUEUE_PASSWORD";
    if (text.includes("ECONNREFUSED")) return "the connection was refused. Is Redis running there?";
    if (/ENOTFOUND|EAI_AGAIN/.test(text)) return "no host of that name was found";
    if (
      /ETIMEDOUT|due to timeout|ECONNRESET|EPIPE|Connection is closed|Protocol error|wrong version number|disconnected/.test(
        text,
      )
    )
      return `it does not answer as Redis does. Check the host and the port, and whether it should be ${tls ? "redis" : "rediss"}://`;
    const cause = password === "" ? text : text.replaceAll(password, "***");
    return /certificate/i.test(text)
      ? `${cause}. To trust your own authority, name its file in NODE_EXTRA_CA_CERTS`
      : cause;
  }
}

// `razz:runs` lists the runs; each has a notice, a job, a list of replies and a BullMQ
// queue under `razz:ID:`. The notice expires unless its run renews it, and whoever finds it gone removes the rest.

const PREFIX = "razz";
const RUNS = `${PREFIX}:runs`;
/** A job is read in pieces, so that it holds up neither the server nor the renewal of locks. */
const PIECE_BYTES = 4 * 2 ** 20;
const MOST_REPLIES = 64;

const POST = `
redis.call('SET', KEYS[2], ARGV[2])
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[3])
redis.call('SADD', KEYS[3], ARGV[4])`;
const RENEW = `
return redis.call('PEXPIRE', KEYS[1], ARGV[1]) * redis.call('EXISTS', KEYS[2]) * redis.call('SISMEMBER', KEYS[3], ARGV[2])`;
const DROP_IF_OVER = `if redis.call('EXISTS', KEYS[1]) == 0 then redis.call('DEL', KEYS[2]) end`;

/** The keys of one run. What is put in and taken out is signed, and is not looked at here. */
export class RunKeys {
  /** For BullMQ's queue and workers, whose name is the run's `id`. The link has checked the server already. */
  readonly bullOptions: Pick<QueueOptions, "connection" | "prefix" | "skipVersionCheck" | "skipWaitingForReady">;
  private readonly notice: string;
  private readonly posted: string;
  private readonly replies: string;

  /** The notice of each run that is alive, by id. It removes what dead runs have left. */
  static async survey(link: Link): Promise<Map<string, Buffer>> {
    const notices = new Map<string, Buffer>();
    for (const id of await link.redis.smembers(RUNS)) {
      if (!/^[0-9a-f]{32}$/.test(id)) continue;
      const keys = new RunKeys(link, id);
      const notice = await link.redis.getBuffer(keys.notice);
      if (notice) notices.set(id, notice);
      // This fails if another has just done the same.
      else await keys.remove().catch(link.complain);
    }
    return notices;
  }

  constructor(
    private readonly link: Link,
    readonly id: string,
  ) {
    // What waits to be ready fails for good if Redis is away at that moment. Commands wait for it by themselves.
    this.bullOptions = { connection: link.redis, prefix: PREFIX, skipVersionCheck: true, skipWaitingForReady: true };
    this.notice = `${PREFIX}:${id}:notice`;
    this.posted = `${PREFIX}:${id}:job`;
    this.replies = `${PREFIX}:${id}:replies`;
  }

  /** Opening it writes nothing. */
  openQueue(): Queue<string> {
    return new Queue<string>(this.id, { ...this.bullOptions, skipMetasUpdate: true }).on("error", this.link.complain);
  }

  async post(notice: Buffer, posted: Buffer, lifeMs: number): Promise<void> {
    await this.link.redis.eval(POST, 3, this.notice, this.posted, RUNS, notice, posted, lifeMs, this.id);
  }

  /** It gives `false` if anything that was posted has been lost. */
  async renew(lifeMs: number): Promise<boolean> {
    return (await this.link.redis.eval(RENEW, 3, this.notice, this.posted, RUNS, lifeMs, this.id)) === 1;
  }

  /** It is cut short if the run's keys go meanwhile. */
  async readJob(): Promise<Buffer> {
    const pieces: Buffer[] = [];
    for (let at = 0; ; at += PIECE_BYTES) {
      pieces.push(await this.link.redis.getrangeBuffer(this.posted, at, at + PIECE_BYTES - 1));
      if (pieces.at(-1)!.length < PIECE_BYTES) return Buffer.concat(pieces);
    }
  }

  /** A reply to a run that is over leaves no key. It is pushed outside the script, since Lua would copy it twice. */
  async reply(message: Buffer): Promise<void> {
    await this.link.redis.multi().rpush(this.replies, message).eval(DROP_IF_OVER, 2, this.notice, this.replies).exec();
  }

  /** Waits a while for replies, on a connection that has nothing else to do. */
  async takeReplies(blocking: Redis): Promise<Buffer[]> {
    const [first, rest] = await Promise.all([
      blocking.blpopBuffer(this.replies, 5),
      blocking.lpopBuffer(this.replies, MOST_REPLIES),
    ]);
    return [...(first ? [first[1]] : []), ...(rest ?? [])];
  }

  async remove(): Promise<void> {
    const { redis } = this.link;
    await redis.del(this.notice, this.posted, this.replies);
    const queue = this.openQueue();
    try {
      await queue.obliterate({ force: true });
    } finally {
      await queue.close();
    }
    await redis.srem(RUNS, this.id);
  }
}
