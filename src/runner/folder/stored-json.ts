import { readFileSync } from "node:fs";
import { decodeText } from "../../experiment/text-file.js";
import { InputError } from "../../game/errors.js";

/** A stored file is not as it was written. */
export class DamagedError extends InputError {}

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

/** Reads a file of a format such as `razz-manifest/1`, or gives `null` if there is no such file. */
export function readStored<T>(path: string, format: string): T | null {
  const bytes = readBytes(path);
  if (bytes === null) return null;
  let value: unknown;
  try {
    value = JSON.parse(decodeText(bytes, path));
  } catch {
    throw new DamagedError(`${path} is damaged: it is not whole JSON`);
  }
  const found = (value as { format?: unknown } | null)?.format;
  if (found === format) return value as T;
  const kind = format.slice(0, format.indexOf("/") + 1);
  if (typeof found === "string" && found.startsWith(kind)) {
    throw new InputError(
      `${path} is in a newer format (${found.slice(0, 40)}) than this release reads (${format}). Upgrade razz-arena`,
    );
  }
  throw new DamagedError(`${path} was not written by razz: its "format" is not "${format}"`);
}
