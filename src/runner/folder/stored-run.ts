import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../game/errors.js";
import type { Job } from "../job.js";
import type { Ledger } from "../ledger.js";
import { type Summary, SUMMARY_FORMAT } from "../summary.js";
import { readCheckpoint } from "./checkpoint.js";
import { writeWhole } from "./files.js";
import { jobOfManifest, MANIFEST, type Manifest, readManifest } from "./manifest.js";
import { readStored } from "./stored-json.js";

export const SUMMARY = "summary.json";

/** A results folder, read back. */
export interface StoredRun {
  readonly folder: string;
  readonly manifest: Manifest;
  /** With the stored bots. */
  readonly job: Job;
  /** `null` if no checkpoint is whole. */
  readonly ledger: Ledger | null;
  /** `null` if the run was killed before it wrote one. */
  readonly summary: Summary | null;
}

export function readRun(folder: string): StoredRun {
  const manifest = readManifest(folder);
  if (manifest === null) {
    throw new InputError(
      existsSync(folder)
        ? `${folder} is not a results folder: it has no ${MANIFEST}`
        : `there is no folder at ${folder}`,
    );
  }
  const job = jobOfManifest(folder, manifest);
  return {
    folder,
    manifest,
    job,
    ledger: readCheckpoint(folder, manifest.hash, job, () => {}),
    summary: readSummary(folder),
  };
}

export function readSummary(folder: string): Summary | null {
  return readStored<Summary>(join(folder, SUMMARY), SUMMARY_FORMAT);
}

export function writeSummary(folder: string, summary: Summary): void {
  writeWhole(join(folder, SUMMARY), `${JSON.stringify(summary, null, 2)}\n`);
}
