// Applies the schema one value at a time. Parsed as a whole, one wrong value would hide the rest of the config from
// the checks that follow, and the user would meet its mistakes in instalments.
import * as z from "zod";
import { InputError } from "../base/errors.js";
import type { Json, JsonObject } from "../base/json.js";
import { fold, listOf, nearest } from "../base/spelling.js";
import { Bare, formatPath, isMapping, type Path, type Problems, show, textOf } from "./problems.js";
import { type BotSettings, BUILT_IN_PARAMS, CONFIG, ENTRY_FILE, RULES, type Settings } from "./schema.js";

/** Keys that people expect, and what to do instead. */
const ADVICE = new Map([
  ["builtin", "Write builtin:NAME, with no space after the colon"],
  ["workers", "The number of workers changes no result, so it is a flag: --workers"],
  ["out", "The results folder is a flag: --out"],
  ["players", `Did you mean "bots"?`],
  ["entries", `Did you mean "bots"?`],
]);

/** Whatever is right in a config. What is wrong goes to `problems`. */
export function validate(config: unknown, problems: Problems): Settings {
  const settings = (read(CONFIG, config, [], problems) ?? {}) as Settings;
  return typeof settings.rules === "string" ? { ...settings, rules: { preset: settings.rules } } : settings;
}

/** The same for the file in an entry's folder. */
export function validateEntryFile(value: Record<string, unknown>, problems: Problems): BotSettings {
  const own = Object.keys(ENTRY_FILE.shape);
  const pairs = Object.entries(value).filter(([typed]) => {
    if (own.includes(fold(typed)) || nearest(typed, own) !== undefined) return true;
    problems.add([typed], `an entry cannot set ${show(typed)}. Its keys are ${listOf(own, "and")}`);
    return false;
  });
  return read(ENTRY_FILE, Object.fromEntries(pairs), [], problems) ?? {};
}

/** A single value of a top-level key, such as a flag gives. Its complaint begins with `what`. */
export function validateOne<Key extends keyof Settings>(key: Key, value: unknown, what: string): Settings[Key] {
  return readSingle(CONFIG.shape[key], value, what) as Settings[Key];
}

/** What is wrong with the `params` of a built-in bot, by parameter. */
export function builtInProblems(bot: string, params: JsonObject): [param: string, message: string][] {
  const schemas = BUILT_IN_PARAMS[bot] ?? {};
  const known = Object.keys(schemas);
  return Object.entries(params).flatMap(([param, value]): [string, string][] => {
    if (!known.includes(param)) {
      const near = nearest(param, known);
      const all = known.length === 0 ? "It takes none" : `It takes ${listOf(known, "and")}`;
      return [[param, `builtin:${bot} has no parameter ${show(param)}. ${near ? `Did you mean "${near}"?` : all}`]];
    }
    const wrong = schemas[param]!.safeParse(value).error?.issues[0]?.message;
    const given = typeof value === "string" ? `the text ${show(value)}` : (textOf(value) ?? show(value));
    return wrong === undefined ? [] : [[param, `${param} must be ${wrong}, not ${given}`]];
  });
}

function readSingle(schema: z.ZodType, value: unknown, what: string): unknown {
  let result;
  try {
    result = schema.safeParse(value);
  } catch (error) {
    throw error instanceof InputError ? new InputError(what + error.message) : error;
  }
  if (!result.success) throw new InputError(`${what} must be ${result.error.issues[0]!.message}, not ${show(value)}`);
  return result.data;
}

/** What a message calls the value at a path: `smallBet`, `each item of files`. */
function subjectOf(path: Path): string {
  const key = path.findLast((step) => typeof step === "string") ?? "a config";
  return typeof path.at(-1) === "number" ? `each item of ${key}` : key;
}

function read(schema: z.core.$ZodType, value: unknown, path: Path, problems: Problems): unknown {
  if (schema instanceof z.ZodOptional) {
    // An empty `rules:` is one whose lines are all commented out. An empty `seed:` is a value forgotten.
    const inner = schema.unwrap();
    const absent = value === undefined || (value === null && !(inner instanceof z.ZodPipe));
    return absent ? undefined : read(inner, value, path, problems);
  }
  if (schema instanceof z.ZodUnion) {
    const [single, compound] = schema.options;
    const fits = compound instanceof z.ZodArray ? Array.isArray(value) : isMapping(value);
    return read(fits ? compound! : single!, value, path, problems);
  }
  return problems.attempt(path, () => {
    if (schema instanceof z.ZodObject) return readMapping(schema.shape, value, path, problems);
    if (schema instanceof z.ZodArray) return readList(schema, value, path, problems);
    return readSingle(schema as z.ZodType, value, subjectOf(path));
  });
}

function readList(schema: z.ZodArray, value: unknown, path: Path, problems: Problems): unknown[] {
  // One value stands for a list of one: `files: weights.bin`.
  const items: unknown = textOf(value) === undefined ? value : [value];
  // YAML joins lines that have no dash, and leaves commas outside brackets in the text.
  const isSeveral =
    path.length === 1 &&
    /(builtin:\w+|\.[cm]?[jt]s),?\s.*(builtin:|\.[cm]?[jt]s$)/.test(textOf(value)?.slice(0, 1000) ?? "");
  if (!Array.isArray(items) || isSeveral) {
    const fix = `Begin each item with "- ", or write [a, b]`;
    throw new InputError(`${subjectOf(path)} must be a list, not ${show(value)}. ${fix}`);
  }
  const most = schema.meta()!["maxItems"] as number;
  if (items.length > most) {
    throw new InputError(`${subjectOf(path)} has ${items.length} items, and may have at most ${most}`);
  }
  return Array.from(items, (item, index) => read(schema.element, item, [...path, index], problems));
}

function readMapping(shape: z.core.$ZodShape, value: unknown, path: Path, problems: Problems): object {
  const known = Object.keys(shape).filter((key) => key !== "$schema");
  if (!isMapping(value)) {
    const keys = listOf(known, "or");
    throw new InputError(`${subjectOf(path)} must be a mapping with keys such as ${keys}, not ${show(value)}`);
  }
  const spellings = new Map<string, string>();
  const settings: Record<string, unknown> = {};
  for (const [typed, item] of Object.entries(value)) {
    if (item === undefined) continue;
    const key = Object.keys(shape).find((each) => fold(each) === fold(typed));
    if (key === undefined) {
      const where = path.length > 0 ? ` in ${formatPath(path)}` : "";
      problems.add([...path, typed], `unknown key ${show(typed)}${where}. ${adviceOn(typed, known, path)}`);
    } else if (spellings.has(key)) {
      problems.add([...path, typed], `${key} is given twice, as "${spellings.get(key)}" and as "${typed}". Keep one`);
    } else {
      spellings.set(key, typed);
      settings[key] = read(shape[key]!, item, [...path, key], problems);
    }
  }
  for (const key of known) {
    if (spellings.has(key) || shape[key] instanceof z.ZodOptional) continue;
    if (Object.keys(value).some((typed) => nearest(typed, known) === key)) continue;
    const example = key === "bots" ? "bots: [builtin:tight, ./mine.ts]" : `${key}: 20`;
    problems.add([...path, key], `"${key}" is missing. Add, say, "${example}"`);
  }
  return settings;
}

function adviceOn(typed: string, known: readonly string[], path: Path): string {
  const isKeyOf = (keys: object): boolean => Object.keys(keys).some((key) => fold(key) === fold(typed));
  if (path[0] !== "rules" && isKeyOf(RULES.shape)) return `It belongs under "rules"`;
  if (path.length > 0 && isKeyOf(CONFIG.shape)) return "It belongs at the top level, not indented";
  if (typed.includes(":")) return "Put a space after the colon";
  const near = nearest(typed, known);
  if (near !== undefined) return `Did you mean "${near}"?`;
  const params = path[0] === "bots" ? `. A bot's own settings go under "params"` : "";
  return ADVICE.get(fold(typed)) ?? `The keys are ${listOf(known, "and")}${params}`;
}

const MAX_PARAMS_DEPTH = 64;
/** Over all entries, as JSON. Each entry of a glob has its own copy in the manifest and on every thread. */
export const MAX_PARAMS_LENGTH: number = 4 * 2 ** 20;

/** The `params` of the bot at a path. */
export function paramsOf(written: unknown, at: Path, problems: Problems): JsonObject {
  return plainJson(written ?? {}, [...at, "params"], problems, []) as JsonObject;
}

/** A copy of a bot's parameters that JSON holds exactly. `above` is the lists and mappings that the value is in. */
function plainJson(written: unknown, path: Path, problems: Problems, above: readonly unknown[]): Json {
  const refuse = (message: string): null => {
    problems.add(path, `${formatPath(path.slice(path.indexOf("params")).slice(0, 8))} ${message}`);
    return null;
  };
  const value = written instanceof Bare ? written.value : written;
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") {
    if (!Number.isFinite(value)) return refuse(`must be a finite number, not ${show(written)}`);
    if (written instanceof Bare && /^[+-]?\d+$/.test(written.text) && BigInt(written.text) !== BigInt(value)) {
      return refuse(`is too long for a number, and would be rounded. Put it in quotes`);
    }
    // Adding zero turns -0, which JSON does not keep, into 0.
    return value + 0;
  }
  if (above.includes(value)) return refuse("holds itself, which JSON cannot");
  if (above.length >= MAX_PARAMS_DEPTH) return refuse(`is nested more than ${MAX_PARAMS_DEPTH} deep`);
  const inside = [...above, value];
  const copy = (item: unknown, step: string | number): Json => plainJson(item, [...path, step], problems, inside);
  if (Array.isArray(value)) return Array.from(value, copy);
  if (!isMapping(value)) return refuse(`must be plain JSON, not ${show(value)}`);
  const pairs = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(pairs.map(([key, item]) => [key, copy(item, key)]));
}
