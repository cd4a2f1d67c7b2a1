// Values as a config holds them before they are checked.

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
