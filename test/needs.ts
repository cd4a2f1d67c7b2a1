import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

/**
 * The path of a program that some tests need, or `null` if it is not on the PATH: skip them with
 * `describe.skipIf(!path)("… (needs NAME)")`. In CI a missing program is a failure.
 */
export function program(...names) {
  for (const path of names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))) {
    try {
      accessSync(path, constants.X_OK);
      return path;
    } catch {
      continue;
    }
  }
  if (process.env.RAZZ_NO_SKIPS) throw new Error(`${names[0]} is not installed, and in CI no test may be skipped`);
  return null;
}
