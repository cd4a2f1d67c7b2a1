// Applies the schema one value at a time. Parsed as a whole, one wrong value would hide the rest of the config from
// the checks that follow, and the user would meet its mistakes in instalments.
import * as z from "zod";
import { InputError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { fold, listOf, nearest } from "../base/spelling.js";
import { Bare, formatPath, isMapping, type Path, type Problems, show, textOf } from "./problems.js";
import { BUILT_IN_PARAMS, type Checked, CONFIG, ENTRY_FILE, RULES, type Settings } from "./schema.js";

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
  const { rules, bots, ...settings } = check(CONFIG, config, [], problems) ?? {};
  const listed = bots?.map((bot) => (typeof bot === "string" ? { path: bot } : bot));
  return { ...settings, rules: typeof rules === "string" ? { preset: rules } : rules, bots: listed };
}

/** The same for any value of a config, at its path. */
export function check<T>(schema: z.ZodType<T>, value: unknown, path: Path, problems: Problems): Checked<T> | undefined {
  return problems.attempt(path, () => read(schema, value, path, problems)) as Checked<T> | undefined;
}

/** What a message calls the value at a path: `smallBet`, `each item of files`. */
function subjectOf(path: Path): string {
  const key = path.findLast((step) => typeof step === "string") ?? "a config";
  return typeof path.at(-1) === "number" ? `each item of ${key}` : key;
}

function read(schema: z.core.$ZodType, value: unknown, path: Path, problems: Problems): unknown {
  if (schema instanceof z.ZodOptional) {
    // An empty `rules:` is one whose lines are all commented out. An empty `seed:` is a value forgotten.
    const isAbsent = value === undefined || (value === null && !(schema.unwrap() instanceof z.ZodPipe));
    return isAbsent ? undefined : read(schema.unwrap(), value, path, problems);
  }
  if (schema instanceof z.ZodUnion) {
    const [single, compound] = schema.options;
    const fits = compound instanceof z.ZodArray ? Array.isArray(value) : isMapping(value);
    return read(fits ? compound! : single!, value, path, problems);
  }
  if (schema instanceof z.ZodObject) return readMapping(schema, value, path, problems);
  if (schema instanceof z.ZodArray) return readList(schema, value, path, problems);
  try {
    return z.parse(schema, value);
  } catch (error) {
    if (error instanceof InputError) throw new InputError(subjectOf(path) + error.message);
    if (!(error instanceof z.ZodError)) throw error;
    throw new InputError(`${subjectOf(path)} must be ${error.issues[0]!.message}, not ${show(value)}`);
  }
}

/** A list of single values is right or wrong as a whole. In a list of mappings, one that is wrong is empty. */
function readList(schema: z.ZodArray, value: unknown, path: Path, problems: Problems): unknown[] | undefined {
  const refusal = (why: string): InputError => new InputError(`${subjectOf(path)} ${why}`);
  // One value stands for a list of one: `files: weights.bin`.
  const items: unknown = textOf(value) === undefined ? value : [value];
  // YAML joins lines that have no dash, and leaves commas outside brackets in the text.
  const several = /(builtin:\w+|\.[cm]?[jt]s),?\s.*(builtin:|\.[cm]?[jt]s$)/;
  if (!Array.isArray(items) || (path.length === 1 && several.test(textOf(value)?.slice(0, 1000) ?? "")))
    throw refusal(`must be a list, not ${show(value)}. Begin each item with "- ", or write [a, b]`);
  const most = schema.meta()!["maxItems"] as number;
  if (items.length > most) throw refusal(`has ${items.length} items, and may have at most ${most}`);
  const checked = Array.from(items, (item, at) => check(schema.element as z.ZodType, item, [...path, at], problems));
  if (!(schema.element instanceof z.ZodPipe)) return checked.map((item) => item ?? {});
  return checked.includes(undefined) ? undefined : checked;
}

function readMapping(schema: z.ZodObject, value: unknown, path: Path, problems: Problems): object {
  const shape: Record<string, z.ZodType> = schema.shape;
  const known = Object.keys(shape).filter((key) => key !== "$schema");
  const expected = `a mapping with keys such as ${listOf(known, "or")}`;
  if (!isMapping(value)) throw new InputError(`${subjectOf(path)} must be ${expected}, not ${show(value)}`);
  const spellings = new Map<string, string>();
  const settings: Record<string, unknown> = {};
  for (const [typed, item] of Object.entries(value)) {
    if (item === undefined) continue;
    const refuse = (why: string): void => problems.add([...path, typed], why);
    const key = Object.keys(shape).find((each) => fold(each) === fold(typed));
    if (key === undefined && schema === ENTRY_FILE && nearest(typed, known) === undefined)
      refuse(`an entry cannot set ${show(typed)}. Its keys are ${listOf(known, "and")}`);
    else if (key === undefined)
      refuse(
        `unknown key ${show(typed)}${path.length > 0 ? ` in ${formatPath(path)}` : ""}. ${adviceOn(typed, known, path)}`,
      );
    else if (spellings.has(key))
      refuse(`${key} is given twice, as "${spellings.get(key)}" and as "${typed}". Keep one`);
    else {
      spellings.set(key, typed);
      settings[key] = check(shape[key]!, item, [...path, key], problems);
    }
  }
  for (const key of known.filter((each) => !spellings.has(each) && !(shape[each] instanceof z.ZodOptional))) {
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

/** What is wrong with the `params` of a built-in bot, by parameter. */
export function builtInProblems(bot: string, params: JsonObject): [param: string, message: string][] {
  const schemas = BUILT_IN_PARAMS[bot] ?? {};
  const known = Object.keys(schemas);
  return Object.entries(params).flatMap(([param, value]): [string, string][] => {
    if (!known.includes(param)) {
      const near = nearest(param, known);
      const hint = near ? `Did you mean "${near}"?` : `It takes ${listOf(known, "and") || "none"}`;
      return [[param, `builtin:${bot} has no parameter ${show(param)}. ${hint}`]];
    }
    const wrong = schemas[param]!.safeParse(value).error?.issues[0]?.message;
    const given = typeof value === "string" ? `the text ${show(value)}` : (textOf(value) ?? show(value));
    return wrong === undefined ? [] : [[param, `${param} must be ${wrong}, not ${given}`]];
  });
}

const MAX_PARAMS_DEPTH = 64;
/** Over all entries, as JSON. Each entry of a glob has its own copy in the manifest and on every thread. */
export const MAX_PARAMS_LENGTH: number = 4 * 2 ** 20;

/** A copy of the `params` of the bot at a path, which JSON holds exactly. */
export function paramsOf(params: unknown, at: Path, problems: Problems): JsonObject {
  /** `above` is the lists and mappings that the value is in. */
  function copy(written: unknown, path: Path, above: readonly unknown[]): unknown {
    const refuse = (why: string): void => problems.add([...at, ...path], `${formatPath(path.slice(0, 8))} ${why}`);
    const [value, typed] = written instanceof Bare ? [written.value, written.text] : [written, ""];
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value === "number") {
      if (!Number.isFinite(value)) return refuse(`must be a finite number, not ${show(written)}`);
      const isRounded = /^[+-]?\d+$/.test(typed) && BigInt(typed) !== BigInt(value);
      // Adding zero turns -0, which JSON does not keep, into 0.
      return isRounded ? refuse(`is too long for a number, and would be rounded. Put it in quotes`) : value + 0;
    }
    if (above.includes(value)) return refuse("holds itself, which JSON cannot");
    if (above.length >= MAX_PARAMS_DEPTH) return refuse(`is nested more than ${MAX_PARAMS_DEPTH} deep`);
    const inner = (item: unknown, step: string | number): unknown => copy(item, [...path, step], [...above, value]);
    if (Array.isArray(value)) return Array.from(value, inner);
    if (!isMapping(value)) return refuse(`must be plain JSON, not ${show(value)}`);
    const pairs = Object.entries(value).filter(([, item]) => item !== undefined);
    return Object.fromEntries(pairs.map(([key, item]) => [key, inner(item, key)]));
  }
  return copy(params ?? {}, ["params"], []) as JsonObject;
}
