// The settings that a sweep's parameters make.
import * as z from "zod";
import { InputError, option, sketch, wording } from "../../base/errors.js";
import type { Json, JsonObject } from "../../base/json.js";
import { formatCount } from "../../output/text.js";

/** Each parameter's values: a list, or text as `--param` takes it, such as `"6..10"` or `"0.25,0.5"`. */
export type SweepGrid = Readonly<Record<string, readonly Json[] | string>>;

const MAX_SETTINGS = 1000;

const NUMBER = String.raw`[+-]?(?:\d+(?:\.\d+)?|\.\d+)`;
const RANGE = new RegExp(String.raw`^(${NUMBER})\s*\.\.\s*(${NUMBER})(?:\s*:\s*(${NUMBER}))?$`);
const LIKE_A_RANGE = new RegExp(String.raw`^${NUMBER}\s*(?:\.\.|…|[-–:;]\s*${NUMBER}(?:$|[:;]))`);
const SCALAR = new RegExp(String.raw`^${NUMBER}(?:e[+-]?\d+)?$`, "i");

/** The option that holds the grid, for a message. */
export function gridOption(): string {
  return wording({ library: option("params"), command: "--param" });
}

/** The grid of some `KEY=VALUES` flags. */
export function parseGrid(flags: readonly string[]): SweepGrid {
  const grid = new Map<string, string>();
  for (const flag of flags) {
    const at = flag.indexOf("=");
    const key = flag.slice(0, Math.max(0, at)).trim();
    if (key === "") throw new InputError(`--param must be KEY=VALUES, such as enterWith=7,8,9, not "${flag}"`);
    if (grid.has(key)) throw new InputError(`--param ${key} is given twice. List all its values once: ${key}=1,2,3`);
    grid.set(key, flag.slice(at + 1));
  }
  return Object.fromEntries(grid);
}

/** Every combination of values, with the last parameter changing fastest. */
export function settingsOf(grid: SweepGrid | undefined): JsonObject[] {
  const axes = Object.entries(grid ?? {}).map(([key, values]) => ({ key, values: valuesOf(key, values) }));
  if (axes.length === 0)
    throw new InputError(
      `${gridOption()} must give a parameter's values, such as ${wording({ library: "{ enterWith: [7, 8, 9] }", command: "enterWith=7,8,9" })}`,
    );
  const count = axes.reduce((product, { values }) => product * values.length, 1);
  if (count > MAX_SETTINGS) throw tooMany(`${gridOption()}: the grid has`, count, "settings");
  return axes.reduce<JsonObject[]>(
    (settings, { key, values }) => settings.flatMap((setting) => values.map((value) => ({ ...setting, [key]: value }))),
    [{}],
  );
}

function tooMany(what: string, count: number, things: string): InputError {
  const [has, limit] = [count, MAX_SETTINGS].map(formatCount);
  return new InputError(
    `${what} ${has} ${things}, and the limit is ${limit} settings. Use fewer values or larger steps`,
  );
}

function valuesOf(key: string, given: unknown): Json[] {
  const flag = `${gridOption()} ${key}`;
  if (key.split(".").includes("")) throw new InputError(`${flag}: a key is a name, or names with dots between them`);
  const values: unknown = typeof given === "string" ? itemsOf(given).flatMap((item) => expand(flag, item)) : given;
  if (!Array.isArray(values) || values.length === 0) throw new InputError(`${flag} needs a list of one value or more`);
  const odd = values.findIndex((value) => !z.json().safeParse(value).success);
  if (odd >= 0) throw new InputError(`${flag}: a value must be plain JSON, not ${sketch(values[odd])}`);
  return [...new Set(values.map((value) => JSON.stringify(value)))].map((text) => JSON.parse(text) as Json);
}

/** Splits at the commas that are outside quotes and brackets. */
function itemsOf(text: string): string[] {
  const items = [""];
  let depth = 0;
  for (const [token] of text.matchAll(/"(?:[^"\\]|\\.)*"|./gs)) {
    depth += +(token === "[" || token === "{") - +(token === "]" || token === "}");
    items.push(token === "," && depth === 0 ? "" : items.pop()! + token);
  }
  return items.map((item) => item.trim());
}

function expand(flag: string, item: string): unknown[] {
  if (item === "") throw new InputError(`${flag} has an empty value. Write a list as 7,8,9, or a range as 7..9`);
  const range = RANGE.exec(item);
  if (range) return rangeOf(`${flag}: ${item}`, range[1]!, range[2]!, range[3] ?? "1");
  if (SCALAR.test(item)) return [Number(item)];
  if (LIKE_A_RANGE.test(item)) {
    throw new InputError(
      `${flag}: write a range as FROM..TO or FROM..TO:STEP, not ${item}. For text, write '"${item}"'`,
    );
  }
  if (!/^(?:["[{]|(?:true|false|null)$)/.test(item)) return [item];
  try {
    return [JSON.parse(item)];
  } catch {
    throw new InputError(`${flag}: ${item} begins as JSON does, but is not JSON. Close its quotes and brackets`);
  }
}

/** Counted in whole units of the last decimal place, so that 0..0.3:0.1 ends on 0.3 exactly. */
function rangeOf(what: string, ...texts: [string, string, string]): number[] {
  const places = Math.max(...texts.map((text) => text.split(".")[1]?.length ?? 0));
  const [from = 0, to = 0, step = 0] = texts.map((text) => Number(`${text}e${places}`));
  if (![from, to, step].every(Number.isSafeInteger))
    throw new InputError(`${what} has too many digits. Use 15 at most`);
  if (step <= 0) throw new InputError(`${what} needs a step above 0`);
  if (to < from) throw new InputError(`${what} runs backwards. Put the lower end first`);
  if (to > from && step > to - from)
    throw new InputError(`${what} is shorter than its step. Give one, as in 0..0.5:0.1`);
  const count = Math.floor((to - from) / step) + 1;
  if (count > MAX_SETTINGS) throw tooMany(`${what} has`, count, "values");
  return Array.from({ length: count }, (_, index) => Number(`${from + index * step}e-${places}`));
}

/** An entry's params with a setting's values in them. A key with dots reaches into mappings. */
export function withSetting(params: JsonObject, setting: JsonObject): JsonObject {
  return Object.entries(setting).reduce((all, [key, value]) => withValue(all, key, value, key), params);
}

function withValue(params: JsonObject, key: string, value: Json, whole: string): JsonObject {
  const dot = key.indexOf(".");
  if (dot < 0 || Object.hasOwn(params, key)) return { ...params, [key]: value };
  const head = key.slice(0, dot);
  const inner = Object.hasOwn(params, head) ? params[head] : {};
  if (typeof inner !== "object" || inner === null || Array.isArray(inner)) {
    throw new InputError(
      `${gridOption()} ${whole}: "${head}" is ${JSON.stringify(inner)} in the bot's params, not a mapping`,
    );
  }
  return { ...params, [head]: withValue(inner as JsonObject, key.slice(dot + 1), value, whole) };
}

/** `enterWith=9 steal=0.5`. */
export function describeSetting(setting: JsonObject): string {
  return Object.entries(setting)
    .map(([key, value]) => `${key}=${JSON.stringify(value)}`)
    .join(" ");
}
