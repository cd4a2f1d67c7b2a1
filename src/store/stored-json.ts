import { readFileSync } from "node:fs";
import * as z from "zod";
import { InputError } from "../base/errors.js";
import { decodeText } from "../files/text.js";
import { sha256 } from "../hosts/packed.js";

// What the schemas of the stored files share. A stored key never changes its meaning.
export const count = z.int().min(0);
export const positive = z.int().min(1);
export const counts = z.array(count);
export const numbers = z.array(z.number());
export const names = z.array(z.string());
export const texts = z.record(z.string(), z.string());

/** A stored file is not as it was written. */
export class DamagedError extends InputError {}

/** What `read` gives; or if it meets a damaged file, `null`, once `onDamage` has heard of the problem. */
export function unlessDamaged<T>(read: () => T, onDamage?: (problem: string) => void): T | null {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof DamagedError)) throw error;
    onDamage?.(error.message);
    return null;
  }
}

/** `null` if there is no such file. */
export function readBytes(path: string): Buffer | null {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return null;
    throw new InputError(`cannot read ${path}: ${message}`);
  }
}

/** Reads one version of a format into the newest. It gives `false`, or lets a schema throw, if the file is not as written. */
type Reader<T> = (json: Record<string, unknown>) => T | false;

/**
 * Reads a file whose `format` is `KIND/N`, with `readers[N - 1]`. It gives `null` if there is no such file. A new field
 * needs only a default in the newest schema; any other change needs a new version, and a reader for the old one.
 */
export function readStored<T>(path: string, kind: string, readers: readonly Reader<T>[]): T | null {
  const bytes = readBytes(path);
  if (bytes === null) return null;
  let json: Record<string, unknown> | null;
  try {
    json = JSON.parse(decodeText(bytes, path)) as typeof json;
  } catch {
    throw new DamagedError(`${path} is damaged: it is not whole JSON`);
  }
  const newest = `${kind}/${readers.length}`;
  const format = json?.format;
  if (typeof format !== "string" || !format.startsWith(`${kind}/`))
    throw new DamagedError(`${path} was not written by razz: its "format" is not "${newest}"`);
  const reader = readers.find((_, index) => format === `${kind}/${index + 1}`);
  const newer = `a newer format (${format.slice(0, 40)}) than this release reads (${newest})`;
  if (!reader) throw new InputError(`${path} is in ${newer}. Upgrade razz-arena`);
  try {
    const value = reader(json!);
    if (value !== false) return value;
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    throw new DamagedError(`${path} is damaged: ${error.issues[0]!.path.join(".")} is missing or changed`);
  }
  throw new DamagedError(`${path} is damaged: it does not match its hash`);
}

/** The hash of some JSON, whatever a formatter has done to its layout and the order of its keys. */
export function checksumOf(value: unknown): string {
  return sha256(sortedJson(value));
}

/** JSON with every mapping's keys in order. A typed array is a list. */
export function sortedJson(value: unknown): string {
  const isCompound = (item: unknown): item is object => typeof item === "object" && item !== null;
  if (!isCompound(value)) return JSON.stringify(value) ?? "null";
  if (ArrayBuffer.isView(value)) return JSON.stringify(Array.from(value as Float64Array));
  if (Array.isArray(value)) return value.some(isCompound) ? `[${value.map(sortedJson).join()}]` : JSON.stringify(value);
  const pairs = Object.entries(value).filter(([, item]) => item !== undefined);
  pairs.sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${pairs.map(([key, item]) => `${JSON.stringify(key)}:${sortedJson(item)}`).join()}}`;
}
