// What smol-toml leaves to us: writing values on one line, quickly, and saying where in a text a value stands.

/** Text that a literal string holds as it is: no quote, and nothing that a terminal or an editor would act on. */
const LITERAL = /^[^'\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]*$/u;
const ESCAPED = /["\\\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

function makeString(text: string): string {
  if (LITERAL.test(text)) return `'${text}'`;
  const escape = (char: string): string =>
    char === '"' || char === "\\" ? `\\${char}` : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  // TOML cannot hold half of a surrogate pair, even escaped.
  return `"${text.replace(/\p{Cs}/gu, "\ufffd").replace(ESCAPED, escape)}"`;
}

function makeValue(value: unknown): string {
  if (typeof value === "string") return makeString(value);
  if (typeof value === "number") {
    if (Number.isSafeInteger(value)) return String(value);
    if (Number.isInteger(value)) return value.toExponential();
    return String(value).replace("Infinity", "inf").toLowerCase();
  }
  if (typeof value === "boolean" || typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map(makeValue).join(", ")}]`;
  if (value instanceof Object && "toISOString" in value) return (value as { toISOString(): string }).toISOString();
  const fields = Object.entries(value as object).map(([key, each]) => makeTomlField(key, each));
  return `{ ${fields.join(", ")} }`;
}

/** `key = value`, on one line whatever the value holds. */
export function makeTomlField(key: string, value: unknown): string {
  return `${/^[\w-]+$/.test(key) ? key : makeString(key)} = ${makeValue(value)}`;
}

/** How many line breaks a text has before `end`. */
export function countLineBreaks(text: string, end: number = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Whether a text has over `most` numbers, bare words and opening brackets, dots and `=`s, outside strings and comments. */
export function hasMoreMarks(text: string, most: number): boolean {
  if (text.length <= most) return false;
  let count = 0;
  for (const [, mark] of text.matchAll(/#.*|'''[^]*?'''|"""[^]*?"""|'[^'\n]*'?|"[^"\n]*"?|([\w-]+|[=.[{])/g)) {
    if (mark !== undefined && ++count > most) return true;
  }
  return false;
}

/** The line, from 0, of a bare key, or of the string at `index` in its list. It is 0 if the key is not there. */
export function lineOfField(text: string, key: string, index?: number): number {
  const field = new RegExp(`^[ \\t]*["']?${key}["']?[ \\t]*=`, "m").exec(text);
  if (!field) return 0;
  const tokens = /#.*|'''[^]*?'''|"""[^]*?"""|'[^'\n]*'|"(?:[^"\\\n]|\\.)*"/g;
  tokens.lastIndex = field.index + field[0].length;
  let at = field.index;
  for (let left = (index ?? -1) + 1, token; left > 0 && (token = tokens.exec(text)); at = token.index) {
    if (!token[0].startsWith("#")) left--;
  }
  return countLineBreaks(text, at);
}
