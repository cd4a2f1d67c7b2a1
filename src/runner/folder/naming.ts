import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Shard } from "../shard.js";
import { MANIFEST } from "./manifest.js";

const RESULTS = "results";

/** A name as part of a path: it cannot lead out of the folder, or be one that a file system refuses. */
function stemOf(name: string): string {
  return name
    .replace(/[^\p{L}\p{N}\p{M} _.-]/gu, "_")
    .replace(/^[.-]/, "_")
    .slice(0, 64);
}

function suffixOf(shard: Shard | null): string {
  return shard === null ? "" : `-shard-${shard.index}-of-${shard.count}`;
}

export function defaultFolder(name: string, hash: string, shard: Shard | null): string {
  return join(RESULTS, `${stemOf(name)}-${hash.slice(0, 8)}${suffixOf(shard)}`);
}

/** The default folder of this name that was written to last, if there is any. */
export function newestFolder(name: string, shard: Shard | null): string | null {
  const stem = `${stemOf(name)}-`;
  const rest = new RegExp(`^[0-9a-f]{8}${suffixOf(shard)}$`);
  const folders = (statSync(RESULTS, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(RESULTS) : [])
    .filter((entry) => entry.startsWith(stem) && rest.test(entry.slice(stem.length)))
    .map((entry) => join(RESULTS, entry))
    .filter((folder) => existsSync(join(folder, MANIFEST)));
  const writtenAt = (folder: string): number => statSync(join(folder, MANIFEST)).mtimeMs;
  return folders.toSorted((a, b) => writtenAt(b) - writtenAt(a))[0] ?? null;
}
