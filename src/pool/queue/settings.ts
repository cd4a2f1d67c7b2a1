// What the URL and the environment say about a queue. No message here repeats what was typed: it may hold a password.
import { InputError, option } from "../../base/errors.js";
import { parseDuration } from "../../base/quantities.js";

const REDIS_PORT = 6379;
const LEAST_TIMEOUT_MS = 2000;

export interface QueueSettings {
  readonly host: string;
  readonly port: number;
  readonly db: number;
  readonly tls: boolean;
  /** Empty if there is none, and so is `password`. */
  readonly username: string;
  readonly password: string;
  /** The URL without its user and password, for messages. */
  readonly shown: string;
  readonly secret: string;
  /** How long a worker or a run may be silent before it is taken for dead. */
  readonly timeoutMs: number;
}

export function readSettings(url: string, env: NodeJS.ProcessEnv = process.env): QueueSettings {
  const address = parseUrl(url, env["RAZZ_QUEUE_PASSWORD"] ?? "");
  const secret = env["RAZZ_QUEUE_SECRET"]?.trim();
  if (!secret) {
    throw new InputError(
      "RAZZ_QUEUE_SECRET is not set. A run and its workers sign what they send with it, so give them all the same " +
        "long random text, such as what `openssl rand -hex 32` prints",
    );
  }
  const timeoutMs = parseDuration(env["RAZZ_QUEUE_TIMEOUT"] || "10s", "RAZZ_QUEUE_TIMEOUT");
  if (timeoutMs < LEAST_TIMEOUT_MS)
    throw new InputError(`RAZZ_QUEUE_TIMEOUT must be at least ${LEAST_TIMEOUT_MS / 1000}s`);
  return { ...address, secret, timeoutMs };
}

function parseUrl(text: string, otherPassword: string): Omit<QueueSettings, "secret" | "timeoutMs"> {
  if (!/^\s*rediss?:\/\//i.test(text)) throw badUrl("it does not begin with redis:// or rediss://");
  const escapes = "In a password, write / ? # % as %2F %3F %23 %25, or put it in RAZZ_QUEUE_PASSWORD";
  try {
    const url = new URL(text);
    if (url.hostname === "") throw badUrl("it names no host");
    if (url.search || url.hash || !/^(\/\d{0,9})?$/.test(url.pathname))
      throw badUrl(`only a database number may follow the port. ${escapes}`);
    if (url.username && !url.password && !otherPassword)
      throw badUrl("it has a user and no password. A password alone goes after a colon");
    return {
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: url.port === "" ? REDIS_PORT : Number(url.port),
      db: Number(url.pathname.slice(1)),
      tls: url.protocol === "rediss:",
      username: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password) || otherPassword,
      shown: `${url.protocol}//${url.host}${url.pathname}`,
    };
  } catch (error) {
    throw error instanceof InputError ? error : badUrl(`its host, port or password cannot be read. ${escapes}`);
  }
}

function badUrl(cause: string): InputError {
  return new InputError(`${option("queue")} must be a URL such as redis://:PASSWORD@HOST:6379/0, but ${cause}`);
}

/** The environment without any variable that holds the secret or the password, whatever its name. */
export function environmentForBots({ secret, password }: QueueSettings): NodeJS.ProcessEnv {
  const inUrl = password === "" ? [] : [`:${password}@`, `:${encodeURIComponent(password)}@`];
  const isTelling = (value: string): boolean =>
    value.trim() === secret || (password !== "" && value === password) || inUrl.some((part) => value.includes(part));
  return Object.fromEntries(Object.entries(process.env).filter(([, value]) => !isTelling(value!)));
}
