// Counts, times, sizes and choices as people type them. Flags use these too, so nothing heavy may be imported here.
import { InputError } from "./errors.js";
import { listOf } from "./spelling.js";

const POWERS: Record<string, number> = { "": 0, k: 3, m: 6, b: 9 };
const COUNT = /^\+?(\d+(?:_\d+)*|[1-9]\d{0,2}([,'’ ])\d{3}(?:\2\d{3})*)(?:\.(\d+))?(?:e([+-]?\d{1,3}))? ?([kmb]?)$/;
const TIME_UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];
/** A timer cannot wait for 2^31 ms, which is a little more. */
const MAX_DAYS = 24;

/** Lower case, with no-break and thin spaces made plain. Text too long to be a quantity becomes empty. */
function tidy(text: string | number): string {
  const trimmed = String(text).trim();
  return trimmed.length > 100 ? "" : trimmed.replace(/\s/g, " ").toLowerCase();
}

function refusal(what: string, expected: string, text: string | number): InputError {
  return new InputError(`${what} must be ${expected}, not ${JSON.stringify(String(text).slice(0, 40))}`);
}

/**
 * A whole number of at least `least`, from text such as `250k`, `1.5M`, `1B`, `1e6`, `1_000_000` or `1,000,000`.
 * `what` is the key or flag that a message begins with.
 */
export function parseCount(text: string | number, what: string, least = 1): number {
  const typed = tidy(text);
  if (/^\+?[1-9]\d{0,2}(\.\d{3})+$/.test(typed)) {
    throw new InputError(
      `${what} is ${typed}, which is ambiguous: a dot may mark thousands or decimals. ` +
        `For thousands, write ${typed.replaceAll(".", "")}`,
    );
  }
  const match = COUNT.exec(typed);
  if (!match) {
    const examples = "a whole number, such as 5, 1000, 250k or 1.5M";
    throw refusal(what, /^-\d/.test(typed) ? `at least ${least}` : examples, text);
  }
  // In integers, because 1.1 * 1e6 is not 1,100,000 in floating point.
  const [, whole = "", , decimals = "", exponent = "0", suffix = ""] = match;
  const digits = BigInt(whole.replace(/\D/g, "") + decimals);
  const power = Number(exponent) + POWERS[suffix]! - decimals.length;
  const scale = 10n ** BigInt(Math.abs(power));
  if (power < 0 && digits % scale !== 0n) throw refusal(what, "a whole number", text);
  const count = Number(power < 0 ? digits / scale : digits * scale);
  if (count < least) throw refusal(what, `at least ${least}`, text);
  if (!Number.isSafeInteger(count)) throw refusal(what, "below 2^53, to stay exact", text);
  return count;
}

/** As {@link parseCount}, with a limit. */
export function countUpTo(text: number | string, flag: string, most: number, least = 1): number {
  const count = parseCount(text, flag, least);
  if (count > most) throw new InputError(`${flag} can be at most ${most.toLocaleString("en")}, not ${text}`);
  return count;
}

/** Milliseconds, from text such as `500ms`, `10s`, `2m` or `1h30m`. A bare number is seconds. */
export function parseDuration(text: string | number, what: string): number {
  const typed = tidy(text).replace(/^[\d.]+$/, "$&s");
  let total = 0;
  const rest = typed.replace(/(\d+(?:\.\d+)?|\.\d+) ?([a-z]+) ?/g, (_, amount: string, unit: string) => {
    total += Number(amount) * (TIME_UNITS.find(([spellings]) => spellings.test(unit))?.[1] ?? NaN);
    return "";
  });
  if (typed === "" || rest !== "" || Number.isNaN(total)) {
    throw refusal(what, "a time, such as 500ms, 10s, 2m or 1h", text);
  }
  if (total < 1 || total > MAX_DAYS * 86_400_000) throw refusal(what, `from 1ms to ${MAX_DAYS} days`, text);
  return Math.round(total);
}

/** Bytes, from text such as `512MB` or `1.5GB`. Each unit is 1,024 of the one before, and a bare number is bytes. */
export function parseBytes(text: string | number, what: string): number {
  const match = /^(\d+(?:\.\d+)?) ?(?:([kmgt])(?:i?b)?|b)?$/.exec(tidy(text));
  if (!match) throw refusal(what, "a size, such as 512MB or 2GB", text);
  const bytes = Math.round(Number(match[1]) * 1024 ** " kmgt".indexOf(match[2] ?? " "));
  if (bytes < 1 || !Number.isSafeInteger(bytes)) throw refusal(what, "from 1 byte to under 8192TB", text);
  return bytes;
}

/** One of some words. */
export function parseChoice<Word extends string>(text: Word, what: string, ...words: Word[]): Word {
  if (words.includes(text)) return text;
  throw refusal(what, listOf(words, "or"), text);
}
