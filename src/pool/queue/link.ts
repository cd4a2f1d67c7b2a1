import { randomUUID } from "node:crypto";
import { isIP } from "node:net";
import { setTimeout } from "node:timers/promises";
import { Redis } from "ioredis";
import { InputError, messageOf } from "../../base/errors.js";
import type { QueueSettings } from "./settings.js";

const CONNECT_MS = 5000;
const RECONNECT_MS = 500;
/** How long closing waits for a server that may be gone. */
const CLOSING_MS = 3000;
const PROBE_MS = 10_000;
const OLDEST_REDIS = "6.2";
const SHORT_SECRET = 16;

/** The connection to Redis. Once it has been made it is made again whenever it breaks, and commands wait for that. */
export class Link {
  readonly settings: QueueSettings;
  readonly redis: Redis;
  readonly warn: (text: string) => void;
  private state: "connecting" | "up" | "down" | "closed" = "connecting";
  /** The next reconnection is our own doing, and no news. */
  private isFailingOver = false;
  private readonly complaints = new Set<string>();

  /** It throws `InputError` within seconds if the server cannot be used. */
  static async open(settings: QueueSettings, warn: (text: string) => void): Promise<Link> {
    const link = new Link(settings, warn);
    try {
      const failed = new Promise<never>((_, reject) => link.redis.once("error", reject));
      if (!(await within(CONNECT_MS, Promise.race([failed, link.greet()])))) throw new Error("ETIMEDOUT");
    } catch (error) {
      link.close();
      throw new InputError(`cannot use the queue at ${settings.shown}: ${link.explain(error)}`);
    }
    link.state = "up";
    if (settings.secret.length < SHORT_SECRET)
      warn(`RAZZ_QUEUE_SECRET has under ${SHORT_SECRET} characters, so whoever can read the queue may guess it.`);
    return link;
  }

  private constructor(settings: QueueSettings, warn: (text: string) => void) {
    const { host, port, db, username, password, tls, shown } = settings;
    this.settings = settings;
    this.warn = warn;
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
    const code = error.message.split(" ")[0]!;
    if (!this.complaints.has(code)) this.warn(text);
    this.complaints.add(code);
  };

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
      return await within(this.state === "up" ? CLOSING_MS : 0, commands);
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
    if (/ETIMEDOUT|ECONNRESET|EPIPE|Connection is closed|Protocol error|wrong version number|disconnected/.test(text))
      return `it does not answer as Redis does. Check the host and the port, and whether it should be ${tls ? "redis" : "rediss"}://`;
    const cause = password === "" ? text : text.replaceAll(password, "***");
    return /certificate/i.test(text)
      ? `${cause}. To trust your own authority, name its file in NODE_EXTRA_CA_CERTS`
      : cause;
  }
}

/** Whether some work was done in time. It throws if the work does. */
async function within(ms: number, work: Promise<unknown>): Promise<boolean> {
  const timer = new AbortController();
  try {
    return await Promise.race([work.then(() => true), setTimeout(ms, false, { signal: timer.signal })]);
  } finally {
    timer.abort();
  }
}
