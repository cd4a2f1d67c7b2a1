import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "../pool/job.js";
import { changesBetween, hashOf, identityOf, withFoundOf } from "./identity.js";
import { describeJob, MANIFEST, type Manifest, readManifest } from "./manifest.js";
import type { Shard } from "./shard.js";
import { DamagedError } from "./stored-json.js";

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

/** Whoever claims a folder says what is wrong with it. */
function manifestIn(folder: string): Manifest | null {
  try {
    return readManifest(folder);
  } catch (error) {
    if (error instanceof DamagedError) return null;
    throw error;
  }
}

/** Whether a folder holds a run of this experiment. */
export function holds(folder: string, job: Job): boolean {
  const manifest = manifestIn(folder);
  return (
    manifest !== null &&
    changesBetween(identityOf(manifest), identityOf(describeJob(withFoundOf(job, manifest)))).length === 0
  );
}

/** What a bot opens by itself is known only from an earlier run. If such a file has changed since, so does the name. */
export function defaultFolder(job: Job, shard: Shard | null): string {
  const tried = new Set<string>();
  for (let known = job; ;) {
    const folder = join(RESULTS, `${stemOf(job.name)}-${hashOf(describeJob(known)).slice(0, 8)}${suffixOf(shard)}`);
    const manifest = manifestIn(folder);
    if (manifest === null || tried.has(folder) || holds(folder, job)) return folder;
    tried.add(folder);
    known = withFoundOf(job, manifest);
  }
}

/** The default folders of this name, the one that was written to last first. */
export function earlierFolders(name: string, shard: Shard | null): string[] {
  const stem = `${stemOf(name)}-`;
  const rest = new RegExp(`^[0-9a-f]{8}${suffixOf(shard)}$`);
  const folders = (statSync(RESULTS, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(RESULTS) : [])
    .filter((entry) => entry.startsWith(stem) && rest.test(entry.slice(stem.length)))
    .map((entry) => join(RESULTS, entry))
    .filter((folder) => existsSync(join(folder, MANIFEST)));
  const writtenAt = (folder: string): number => statSync(join(folder, MANIFEST)).mtimeMs;
  return folders.toSorted((a, b) => writtenAt(b) - writtenAt(a));
}
