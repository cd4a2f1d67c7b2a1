// A results folder is made to be shared, so no key may get into it.
import { basename } from "node:path";
import { realPath } from "../files/paths.js";
import { sha256 } from "./packed.js";
import { isHidden } from "./project.js";

export const HOLDS_A_KEY = "seems to hold a key or a password";

/** The forms in which vendors issue keys, and in which protocols carry them. */
const FORMS = new RegExp(
  [
    /-----BEGIN [A-Z ]*PRIVATE KEY[\w\s\\+/=-]*/,
    /(?<![\w-])sk-[\w-]{0,200}?[A-Za-z0-9]{16}[\w-]*/,
    /\b([sr]k_live_|gsk_|xai-|hf_|gh[pousr]_)[A-Za-z0-9]{24,}/,
    /\b(github_pat_\w{40,}|glpat-[\w-]{20,}|xox[abp]-\d{8}[\w-]+|AIza[\w-]{35}|A[KS]IA[A-Z0-9]{16}\b)/,
    /\beyJ[\w-]{10,200}\.eyJ[\w.-]+/,
    /:(?<=[a-z]{3}:\/\/[\w.%-]{0,64}:)[\w.%!*+=~-]{3,200}(?=@\w)/,
    /\bBearer (?=[\w.~+/-]{0,200}\d)[\w.~+/=-]{16,}/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);
const NAME = String.raw`((?:api|access|secret|private)[_-]?key|secret|passw(?:or)?d|token|key)`;
const VALUE = String.raw`([^"'\`\\\s{}$<>]{8,400})`;
/** `apiKey: "…"`, `API_KEY: str = "…"` and `["--api-key", "…"]`, also within a string of JSON. */
const QUOTED = new RegExp(
  String.raw`${NAME}(?:\\?["']? {0,4}(?:: \w{1,9} )?[:=] {0,4}|(?<=--[\w-]{1,40})", ?)\\?["'\`]${VALUE}(?=\\?["'\`])`,
  "gi",
);
/** In a file of settings, a value needs no quotes. Nor does it after a flag. */
const BARE = new RegExp(String.raw`${NAME}[ \t]{0,4}[:=][ \t]{0,4}${VALUE}(?=\s|$)`, "gi");
const FLAG = new RegExp(String.raw`--[\w-]{0,40}?${NAME}=${VALUE}`, "gi");
/** In any language, what follows the name past signs and one short word: `getenv("KEY") or "…"`, `?key=…`, `<key>…`. */
const NEAR = new RegExp(
  String.raw`(?:key|token|secret|password)(?=\W{1,24}(?:[a-z]{1,9}\W{1,24})?(\w[\w+/=-]{19,400}))`,
  "gi",
);
const RANDOM = /(?=[a-z]{0,200}\d)(?=\d{0,200}[a-z])[a-z\d]{20}|^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

const CODE = /\.(py|[cm]?[jt]s|java|c|cc|cpp|h|go|rs|rb)$/;
const FOR_KEYS = /(^|[/_.-])(secrets?|credentials?|passwords?|api[_-]?keys?)([/_.-]|$)|\.(env|p12|pfx|jks)$/i;
/** How much of a file is searched. What is longer is weights or tables. */
const SEARCHED_BYTES = 2 ** 24;

/**
 * Whether a value that is named as a key is one. "Key" and "token" have other meanings too, so by those names it must
 * look random, as the name of a model does not. Capitals alone are the name of a variable.
 */
function isKey(name: string, value: string): boolean {
  return /^(key|token)$/i.test(name) ? RANDOM.test(value) : !/^[A-Z_]+$/.test(value);
}

function keysInEnvironment(): string[] {
  return Object.entries(process.env).flatMap(([variable, value = ""]) => {
    const name = new RegExp(`${NAME}$`, "i").exec(variable)?.[1];
    return name && value.length >= 8 && isKey(name, value) ? value : [];
  });
}

function keysIn(text: string, patterns = [QUOTED, FLAG]): string[] {
  const named = patterns.flatMap((pattern) => [...text.matchAll(pattern)]);
  return [
    ...(text.match(FORMS) ?? []),
    ...named.flatMap(([, name, value]) => (isKey(name!, value!) ? value! : [])),
    ...[...text.matchAll(NEAR)].flatMap(([, value]) => (RANDOM.test(value!) ? value! : [])),
    ...keysInEnvironment().filter((key) => text.includes(key)),
  ];
}

export function holdsKey(text: string): boolean {
  return keysIn(text).length > 0;
}

/** The same text with stars in place of each key. */
export function withoutKeys(text: string): string {
  return keysIn(text).reduce((rest, key) => rest.replaceAll(key, "***"), text);
}

/** The same JSON with the start of each key's hash in its place. */
export function withKeysHashed<T>(json: T): T {
  const text = JSON.stringify(json);
  const keys = keysIn(text).map((key) => key.replace(/\\+$/, ""));
  const hashed = (quoted: string): string =>
    keys.reduce((rest, key) => rest.replaceAll(key, `<left out: ${sha256(key).slice(0, 16)}>`), quoted);
  const inText = (_: string, value: unknown): unknown =>
    typeof value === "string" ? JSON.parse(hashed(JSON.stringify(value))) : value;
  return keys.length === 0 ? json : (JSON.parse(text, inText) as T);
}

/** Why a file must stay out of a results folder, if it must. `name` is its path from the bot's folder. */
export function whyWithheld(
  name: string,
  { buffer, byteOffset, length }: Uint8Array,
  path: string,
): string | undefined {
  if (isHidden(name) || isHidden(basename(realPath(path)))) return "is hidden, and may hold a key";
  const bytes = Buffer.from(buffer, byteOffset, length).toString("latin1", 0, SEARCHED_BYTES);
  // Windows saves text as UTF-16, with one of these marks.
  const text = /^(\xff\xfe|\xfe\xff)/.test(bytes) ? bytes.slice(2).replaceAll("\0", "") : bytes;
  const isSettings = !CODE.test(name) && !text.includes("\0");
  const isAllKey = isSettings && /^\s*[\w+/=-]{20,200}\s*$/.test(text) && RANDOM.test(text.trim());
  const isForKeys = !CODE.test(name) && FOR_KEYS.test(name);
  return isForKeys || isAllKey || keysIn(text, [QUOTED, isSettings ? BARE : FLAG]).length > 0 ? HOLDS_A_KEY : undefined;
}
