import { existsSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../game/errors.js";
import type { Job } from "../job.js";
import type { Ledger } from "../ledger.js";
import type { Summary } from "../summary.js";
import { LATEST, readCheckpoint, removeCheckpoints, writeCheckpoint } from "./checkpoint.js";
import { makeFolder, removeFile } from "./files.js";
import { changesBetween, hashOf, type Identity, identityOf } from "./identity.js";
import { lockFolder } from "./lock.js";
import { luckVersionOf, MANIFEST, type Manifest, readManifest, type Request, writeManifest } from "./manifest.js";
import { storeBots } from "./stored-bots.js";
import { DamagedError } from "./stored-json.js";
import { readSummary, SUMMARY, writeSummary } from "./stored-run.js";

/** Checkpoints come soon at first, so that a run that is killed again and again still gets on, and then every 2 seconds. */
const FIRST_CHECKPOINT_MS = 100;
const CHECKPOINT_MS = 2000;
/** However large the checkpoint, at most one part in this many of the time goes to writing it. */
const CHECKPOINT_SHARE = 100;

/**
 * A results folder, locked for one run. Its files are written in an order such that a crash at any moment leaves
 * either what was there before or a run that can be resumed, and never a summary that says more than was played.
 */
export class ResultsFolder {
  readonly path: string;
  private readonly unlock: () => void;
  private readonly isNew: boolean;
  private hash = "";
  private beganAt = 0;
  private checkpointDue = 0;

  private constructor(path: string, isNew: boolean, unlock: () => void) {
    this.path = path;
    this.isNew = isNew;
    this.unlock = unlock;
  }

  static async claim(path: string): Promise<ResultsFolder> {
    if (path === "") throw new InputError("--out is empty. Give it a folder");
    const isNew = !existsSync(path);
    makeFolder(path);
    return new ResultsFolder(path, isNew, await lockFolder(path));
  }

  /** The summary here, if it is whole. */
  summary(): Summary | null {
    try {
      return readSummary(this.path);
    } catch (error) {
      if (error instanceof DamagedError) return null;
      throw error;
    }
  }

  /** The manifest of an earlier run of this same job, or `null` if there is no run here. It refuses anything else. */
  earlierRunOf(job: Job, { shard }: Pick<Request, "shard">, refusal: string, advice: string): Manifest | null {
    let manifest: Manifest | null;
    try {
      manifest = readManifest(this.path);
      const found = [SUMMARY, LATEST].find((name) => existsSync(join(this.path, name)));
      if (manifest === null && found) throw new DamagedError(`it has a ${found} but no ${MANIFEST}`);
    } catch (error) {
      if (!(error instanceof DamagedError)) throw error;
      throw new InputError([`${this.path} holds files that would be overwritten: ${error.message}`, advice]);
    }
    if (manifest === null) return null;
    const besides = (share: Request["shard"], luck: number | null): Identity => ({
      "--shard": share ? `${share.index}/${share.count}` : "not given",
      "the version of the adjusted estimator": String(luck ?? "none"),
    });
    const changes = changesBetween(
      { ...manifest.identity, ...besides(manifest.shard, manifest.versions.luck) },
      { ...identityOf(job), ...besides(shard, luckVersionOf(job)) },
    );
    if (changes.length > 0)
      throw new InputError([`${this.path} ${refusal}:`, ...changes.map((change) => `  ${change}`), advice]);
    return manifest;
  }

  ledger(manifest: Manifest, job: Job, onDamage: (problem: string) => void): Ledger | null {
    return readCheckpoint(this.path, manifest.hash, job, onDamage);
  }

  /** Makes this the folder of a run that is about to play. Unless it goes on from `soFar`, what was here is dropped. */
  begin(job: Job, ledger: Ledger, request: Request, workers: number, soFar: Summary | null): void {
    this.hash = hashOf(identityOf(job));
    if (soFar) {
      writeSummary(this.path, soFar);
    } else {
      removeFile(join(this.path, SUMMARY));
      removeCheckpoints(this.path);
    }
    storeBots(this.path, [...new Set(job.entries.map(({ bot }) => bot))]);
    writeManifest(this.path, job, ledger, request, workers);
    this.beganAt = performance.now();
    this.checkpointDue = this.beganAt + FIRST_CHECKPOINT_MS;
  }

  checkpointIfDue(ledger: Ledger): void {
    const began = performance.now();
    if (began < this.checkpointDue) return;
    writeCheckpoint(this.path, this.hash, ledger);
    const gap = Math.min(began - this.beganAt, CHECKPOINT_MS);
    this.checkpointDue = began + Math.max(gap, CHECKPOINT_SHARE * (performance.now() - began));
  }

  /** Writes where a run has ended, whether it is complete or not. */
  end(job: Job, ledger: Ledger, request: Request, workers: number, summary: Summary): void {
    writeCheckpoint(this.path, this.hash, ledger);
    writeManifest(this.path, job, ledger, request, workers);
    writeSummary(this.path, summary);
  }

  release(): void {
    this.unlock();
    try {
      if (this.isNew) rmdirSync(this.path);
    } catch {
      // It is not empty, so something was played.
    }
  }
}
