// A config before it is checked: its values as they were written, and what is wrong with them.
import { InputError } from "../base/errors.js";

/** The keys and indexes that lead to a value in a config. */
export type Path = readonly (string | number)[];

/** The first step of the path of a flag, whose second is its name. A flag has no place, and its message comes last. */
export const FLAG = -1;

/** Where something is in a config: what a message begins with, and what messages are sorted by. */
export type Location = { readonly text: string; readonly offset: number };

const MAX_SHOWN = 100;
/** Finding a place takes a search of the file, so the mistakes past this many are only counted. */
const MAX_LOCATED = 1000;

/** A path as code would write it: `bots[2].name`. */
export function formatPath(path: Path): string {
  return path.map((step, at) => (typeof step === "number" ? `[${step}]` : at > 0 ? `.${step}` : step)).join("");
}

/** Collects what is wrong with a config, so that the user hears all of it at once. */
export class Problems {
  private readonly found: { path: Path; offset: number; line: string }[] = [];

  constructor(readonly locate: (path: Path) => Location) {}

  /** It returns what a value that is wrong is taken for. A message that is indented goes on from the one before. */
  add(path: Path, message: string): undefined {
    const isLocated = path[0] !== FLAG && this.found.length < MAX_LOCATED;
    const { text, offset } = isLocated ? this.locate(path) : { text: "", offset: Infinity };
    this.found.push({ path, offset, line: text && !message.startsWith(" ") ? `${text}: ${message}` : message });
  }

  /** What `read` returns, or `undefined` once its complaint about the value at `path` is noted. */
  attempt<T>(path: Path, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const problem of error.problems) this.add(path, problem);
      return undefined;
    }
  }

  /** Whether the value at this path, or one inside it, is wrong. Checks that depend on it would only mislead. */
  has(...path: Path): boolean {
    return this.found.some((problem) => path.every((step, at) => problem.path[at] === step));
  }

  throwIfAny(): void {
    if (this.found.length === 0) return;
    const lines = [...new Set(this.found.toSorted((a, b) => a.offset - b.offset).map(({ line }) => line))];
    const more = lines.splice(MAX_SHOWN).length;
    if (more > 0) lines.push(`and ${more.toLocaleString("en")} more`);
    // Messages quote the config, which must not be able to steer a terminal.
    const escape = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
    throw new InputError(lines.map((line) => line.replace(/\p{Cc}/gu, escape)));
  }
}

/** What YAML took for a number or a truth value, with the text that it was typed as: `1.000`, `042`, `True`. */
export class Bare {
  constructor(
    readonly text: string,
    readonly value: number | boolean,
  ) {}
}

/** Whether this is a plain object, from any realm. */
export function isMapping(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** A single value as it was typed, or `undefined` for anything else. */
export function textOf(value: unknown): string | undefined {
  if (value instanceof Bare) return value.text;
  return ["string", "number", "bigint", "boolean"].includes(typeof value) ? String(value) : undefined;
}

/** A value as a message shows it. */
export function show(value: unknown): string {
  const text = textOf(value);
  if (text !== undefined) return JSON.stringify(text.length > 70 ? `${text.slice(0, 70)}…` : text);
  if (value === null || value === undefined) return "empty";
  if (Array.isArray(value)) return value.length === 0 ? "an empty list" : "a list";
  if (isMapping(value)) return "a mapping";
  return typeof value === "object" ? `an instance of ${value.constructor?.name}` : `a ${typeof value}`;
}
