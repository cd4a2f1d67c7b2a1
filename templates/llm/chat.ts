// Asks an OpenAI-compatible endpoint, and logs each reply. Whatever keeps the model from replying is an `Outage`: the
// run stops with nothing counted against the model, and `razz run --resume` goes on.
/// <reference types="node" />
import { appendFileSync, mkdirSync } from "node:fs";
import { type IncomingMessage, request as overHttp } from "node:http";
import { request as overHttps } from "node:https";
import { dirname } from "node:path";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Outage } from "razz-arena";

/** The body of a request. */
export interface Request {
  model: string;
  messages: { role: string; content: string }[];
}

export interface Reply {
  /** Without the model's reasoning. */
  text: string;
  /** Whether a token limit or a filter ended it early. */
  isCutOff: boolean;
}

/** What is read of a response's body. */
interface Body {
  error?: ServerError;
  choices?: { message?: Message; finish_reason?: string | null; error?: ServerError }[];
  model?: string;
  usage?: object;
}
type ServerError = string | { code?: unknown; type?: unknown; message?: unknown };
type Message = { content?: string | { type: string; text?: string }[] | null };

/** Why a request brought no reply. */
interface Failure {
  problem: string;
  /** Whether the same request may do better later. */
  mayPass: boolean;
  pauseMs?: number | undefined;
}

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
/** The values of `finish_reason` that mean a reply was cut off, and those that mean the server failed half-way. */
const CUT_OFF = ["length", "model_length", "max_tokens", "content_filter"];
const BROKEN_OFF = ["error", "abort", "insufficient_system_resource"];
const ADVICE: Record<number, string> = {
  400: "Check params.model and params.request",
  401: "Check LLM_KEY",
  402: "Check the account's credit",
  403: "Check that LLM_KEY may use params.model",
  404: "Check LLM_URL and params.model",
};

const NAMES = ["LLM_URL", "LLM_KEY"];
const [base = "", key = ""] = NAMES.map((name) => process.env[name]?.trim());
const missing = NAMES.filter((name) => !process.env[name]?.trim());
if (missing.length > 0) {
  throw new Outage(
    `set ${missing.join(", ")} in the environment. LLM_URL is the endpoint's address up to /chat/completions, ` +
      "and LLM_KEY is your key, or any word if the server needs none",
  );
}
if (!/^https?:\/\//i.test(base) || !URL.canParse(base)) throw new Outage("LLM_URL must be an http:// or https:// URL");
if (!/^[!-~]+$/.test(key)) throw new Outage("LLM_KEY holds a space, a line break or a character outside ASCII");
const url = new URL(base);
url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, "/chat/completions");

let hasConnected = false;

/** The model's reply. After a failure that may pass, it tries again until `deadline`, a time as `Date.now()` gives. */
export async function chat(request: Request, deadline: number, log: string): Promise<Reply> {
  const signal = AbortSignal.timeout(Math.max(0, Math.ceil(deadline - Date.now())));
  for (let tries = 1; ; tries++) {
    const outcome = await attempt(request, signal, log);
    if ("text" in outcome) return outcome;
    if (signal.aborted) throw new Outage("no reply came in time. If the model needs longer, raise timeout");
    if (!outcome.mayPass) throw new Outage(outcome.problem);
    // A varied pause keeps the calls that were refused together from coming back together.
    const ownPause = Math.min(FIRST_PAUSE_MS * 2 ** (tries - 1), LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
    const pause = Math.max(outcome.pauseMs ?? 0, ownPause);
    if (Date.now() + pause >= deadline) throw new Outage(`${outcome.problem}. The timeout allows no more tries`);
    await sleep(pause);
  }
}

async function attempt(request: Request, signal: AbortSignal, log: string): Promise<Reply | Failure> {
  let response: IncomingMessage;
  let body: Body;
  try {
    response = await post(request, signal);
    hasConnected = true;
    body = parse(await readText(response));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const mayPass = hasConnected || code === "ECONNRESET" || code === "EAI_AGAIN";
    return { problem: `the endpoint cannot be reached (${code}). Check LLM_URL`, mayPass };
  }
  const choice = body.choices?.[0];
  const error = body.error ?? choice?.error;
  const reason = choice?.finish_reason ?? "";
  if (response.statusCode !== 200 || error) return failureOf(response, error ?? {});
  if (!choice?.message || BROKEN_OFF.includes(reason))
    return { problem: "the endpoint's response holds no finished message", mayPass: true };
  const { model = request.model, usage } = body;
  append(log, { time: new Date(), model, messages: request.messages, reply: choice.message, reason, usage });
  return { text: textOf(choice.message), isCutOff: CUT_OFF.includes(reason) };
}

/** This is not `fetch`, which gives up after five minutes however long `timeout` is. */
function post(request: Request, signal: AbortSignal): Promise<IncomingMessage> {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const send = url.protocol === "https:" ? overHttps : overHttp;
  return new Promise((resolve, reject) => {
    send(url, { method: "POST", headers, signal }, resolve).on("error", reject).end(JSON.stringify(request));
  });
}

function parse(text: string): Body {
  try {
    // Some servers put an error in a list.
    return [JSON.parse(text) as Body | null].flat()[0] ?? {};
  } catch {
    return {};
  }
}

function failureOf({ statusCode = 0, headers }: IncomingMessage, error: ServerError): Failure {
  const { code, type, message } = typeof error === "string" ? { code: null, type: null, message: error } : error;
  const isBroke = code === "insufficient_quota" || type === "insufficient_quota";
  // A gateway may send 200 at once, and later put the real status in the body.
  const inBody = /^[45]\d\d$/.test(String(code)) ? Number(code) : 502;
  const status = statusCode === 200 ? inBody : statusCode;
  // What a server says of a key may hold part of it.
  const said = typeof message === "string" && status !== 401 ? ` (${withoutKey(message).slice(0, 300)})` : "";
  const advice = ADVICE[isBroke ? 402 : status];
  const asked = headers["retry-after"] ?? "";
  return {
    problem: `the endpoint answered ${status}${said}${advice ? `. ${advice}` : ""}`,
    mayPass: !isBroke && (status >= 500 || [408, 409, 429].includes(status)),
    pauseMs: (/^[\d.]+$/.test(asked) ? 1000 * Number(asked) : Date.parse(asked) - Date.now()) || undefined,
  };
}

/** Reasoning comes in a field of its own, as a part of the content, or between tags, of which the first may be missing. */
function textOf({ content }: Message): string {
  const parts = Array.isArray(content) ? content : [{ type: "text", text: content }];
  const whole = parts.map(({ type, text }) => (type === "text" ? (text ?? "") : "")).join("");
  return whole.replace(/^.*<\/think>/s, "").replace(/<think>.*/s, "");
}

function append(log: string, entry: object): void {
  try {
    mkdirSync(dirname(log), { recursive: true });
    appendFileSync(log, `${withoutKey(JSON.stringify(entry))}\n`);
  } catch (error) {
    throw new Outage(`cannot write ${log}: ${(error as Error).message}`);
  }
}

/** A short key is only a word for a server that needs none. */
function withoutKey(text: string): string {
  return key.length < 8 ? text : text.replaceAll(key, "***");
}
