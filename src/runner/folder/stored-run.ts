import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../game/errors.js";
import type { Job } from "../job.js";
import type { Ledger } from "../ledger.js";
import { type Row, type Summary, SUMMARY_FORMAT, type TableSummary } from "../summary.js";
import { readCheckpoint } from "./checkpoint.js";
import { writeWhole } from "./files.js";
import { jobOfManifest, MANIFEST, type Manifest, readManifest } from "./manifest.js";
import { DamagedError, readStored } from "./stored-json.js";

export const SUMMARY = "summary.json";

/** A results folder, read back. */
export interface StoredRun {
  readonly folder: string;
  readonly manifest: Manifest;
  /** With the stored bots. */
  readonly job: Job;
  /** `null` if no checkpoint is whole. */
  readonly ledger: Ledger | null;
  /** What is wrong with each checkpoint that was passed over. */
  readonly damage: readonly string[];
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
  const damage: string[] = [];
  const ledger = readCheckpoint(folder, manifest.hash, job, (problem) => damage.push(problem));
  return { folder, manifest, job, ledger, damage, summary: readSummary(folder) };
}

/** A stored run is played again with its own seed alone. */
export function refuseOtherSeed({ folder, job }: StoredRun, seed: string | number | bigint | undefined): void {
  if (seed === undefined || String(seed) === job.terms.seed) return;
  throw new InputError(
    `${folder} was played with the seed ${job.terms.seed}. Leave out --seed, or use the run's config`,
  );
}

export function readSummary(folder: string): Summary | null {
  const path = join(folder, SUMMARY);
  const summary = readStored<Summary>(path, SUMMARY_FORMAT);
  if (summary === null) return null;
  const { digest, hands, rounds, bots, tables } = summary;
  const areNamed = (rows: Summary["bots"] | undefined): boolean =>
    Array.isArray(rows) && rows.every((row: Row | null) => typeof row?.name === "string");
  const isWhole =
    typeof digest === "string" &&
    [hands, rounds].every((count) => Number.isSafeInteger(count) && count >= 0) &&
    areNamed(bots) &&
    Array.isArray(tables) &&
    tables.every((table: TableSummary | null) => areNamed(table?.bots));
  if (!isWhole) throw new DamagedError(`${path} is damaged: parts of it are missing or changed`);
  return summary;
}

export function writeSummary(folder: string, summary: Summary): void {
  writeWhole(join(folder, SUMMARY), `${JSON.stringify(summary, null, 2)}\n`);
}
