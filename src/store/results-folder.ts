import { existsSync, renameSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.js";
import { option } from "../base/options.js";
import { makeFolder, removeFile } from "../files/write.js";
import type { FaultStop, Interrupted } from "../pool/errors.js";
import type { Job } from "../pool/job.js";
import { LATEST, PREVIOUS, readCheckpoint, removeCheckpoints, writeCheckpoint } from "./checkpoint.js";
import { removeGrade } from "./grade-files.js";
import { changesBetween, hashOf, type Identity, identityOf, withFoundOf } from "./identity.js";
import { lockFolder } from "./lock.js";
import {
  describeJob,
  luckVersionOf,
  MANIFEST,
  type Manifest,
  readManifest,
  type Request,
  writeManifest,
} from "./manifest.js";
import { JOURNAL, RECORD, RunRecord } from "./record.js";
import type { RunState } from "../standings/run-state.js";
import type { Shard } from "./shard.js";
import { storeBots } from "./stored-bots.js";
import { DamagedError, readBytes } from "./stored-json.js";
import type { Summary } from "../standings/summary.js";
import { readSummary, SUMMARY, writeSummary } from "./summary.js";

/** Checkpoints come soon at first, so that a run that is killed again and again still gets on, and then every 2 seconds. */
const FIRST_CHECKPOINT_MS = 100;
const CHECKPOINT_MS = 2000;
/** However large the checkpoint, at most one part in this many of the time goes to writing it. */
const CHECKPOINT_SHARE = 100;

/** How a run ended. */
export interface RunResult {
  readonly job: Job;
  readonly state: RunState;
  readonly summary: Summary;
  readonly shard: Shard | null;
  /** Where the results are, if they were written. */
  readonly folder: string | null;
  /** What cut it short, if anything did. */
  readonly stop: Interrupted | FaultStop | null;
}

const DRAFT = ".partial";

/**
 * A results folder, locked for one run. Its files are written in an order such that a crash at any moment leaves
 * either what was there before or a run that can be resumed, and never a summary that says more than was played.
 */
export class ResultsFolder {
  readonly path: string;
  private readonly unlock: () => void;
  private readonly isNew: boolean;
  private hash = "";
  private record: RunRecord | null = null;
  /** Writes the bots and the manifest, for the run that has begun. */
  private describe: (job: Job) => void = () => {};
  private described: Job | null = null;
  private beganAt = 0;
  private checkpointDue = 0;

  private constructor(path: string, isNew: boolean, unlock: () => void) {
    this.path = path;
    this.isNew = isNew;
    this.unlock = unlock;
  }

  static async claim(path: string): Promise<ResultsFolder> {
    if (path === "") throw new InputError(`${option("out")} is empty. Give it a folder`);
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
      const found = [SUMMARY, LATEST, PREVIOUS, RECORD, JOURNAL].find((name) => existsSync(join(this.path, name)));
      if (manifest === null && found) throw new DamagedError(`it has a ${found} but no ${MANIFEST}`);
    } catch (error) {
      if (!(error instanceof DamagedError)) throw error;
      throw new InputError([`${this.path} holds files that would be overwritten: ${error.message}`, advice]);
    }
    if (manifest === null) return null;
    const besides = (share: Request["shard"], luck: number | null): Identity => ({
      [option("shard")]: share ? `${share.index}/${share.count}` : "not given",
      "the version of the adjusted estimator": String(luck ?? "none"),
    });
    const changes = changesBetween(
      { ...identityOf(manifest), ...besides(manifest.shard, manifest.versions.luck) },
      { ...identityOf(describeJob(withFoundOf(job, manifest))), ...besides(shard, luckVersionOf(job)) },
    );
    if (changes.length > 0)
      throw new InputError([`${this.path} ${refusal}:`, ...changes.map((change) => `  ${change}`), advice]);
    this.hash = manifest.hash;
    return manifest;
  }

  state(manifest: Manifest, job: Job, onDamage: (problem: string) => void): RunState | null {
    return readCheckpoint(this.path, manifest.hash, job, onDamage);
  }

  /** Makes this the folder of a run that is about to play. Unless it goes on from `soFar`, what was here is dropped. */
  begin(job: Job, state: RunState, request: Request, workers: () => number, soFar: Summary | null): RunRecord {
    this.hash ||= hashOf(describeJob(job));
    this.removeReport();
    if (soFar) {
      writeSummary(this.path, soFar);
    } else {
      removeFile(join(this.path, SUMMARY));
      removeCheckpoints(this.path);
    }
    this.describe = (now) => {
      if (now.entries !== this.described?.entries)
        storeBots(this.path, [...new Set(now.entries.map(({ bot }) => bot))]);
      writeManifest(this.path, this.hash, (this.described = now), state, request, workers());
    };
    this.describe(job);
    this.beganAt = performance.now();
    this.checkpointDue = this.beganAt + FIRST_CHECKPOINT_MS;
    return (this.record = new RunRecord(this.path, job, this.hash, state.recordBytes));
  }

  /** Removes the actions of an earlier run, and their grade. */
  removeRecord(): void {
    removeGrade(this.path);
    for (const name of [JOURNAL, RECORD]) removeFile(join(this.path, name));
  }

  /** An empty record beside the folder's own, for a run that may yet have to go elsewhere. */
  draftRecord(job: Job): RunRecord {
    this.hash ||= hashOf(describeJob(job));
    this.removeDraft();
    return new RunRecord(this.path, job, this.hash, 0, DRAFT);
  }

  removeDraft(): void {
    for (const name of [JOURNAL, RECORD]) removeFile(join(this.path, name + DRAFT));
  }

  /** Makes a draft, of this folder or another, the record here. It comes before {@link begin}. */
  adoptRecord(draft: RunRecord, state: RunState): void {
    this.hash = draft.hash;
    this.removeRecord();
    draft.removeJournal();
    if ((state.recordBytes = draft.file.bytes) > 0) renameSync(draft.file.path, join(this.path, RECORD));
  }

  /** `update` brings the run's state up to date, if it is to be written. */
  checkpointIfDue(job: Job, state: RunState, update: () => void): void {
    const began = performance.now();
    if (began < this.checkpointDue) return;
    update();
    this.checkpoint(job, state);
    const gap = Math.min(began - this.beganAt, CHECKPOINT_MS);
    this.checkpointDue = began + Math.max(gap, CHECKPOINT_SHARE * (performance.now() - began));
  }

  /** The run has gone back to its first round. */
  restart(job: Job, state: RunState): void {
    removeFile(join(this.path, SUMMARY));
    this.checkpoint(job, state);
  }

  /** Writes where a run has ended. The journal is kept for as long as hands are left to play. */
  end(job: Job, state: RunState, summary: Summary, isOver: boolean): void {
    this.checkpoint(job, state);
    this.describe(job);
    writeSummary(this.path, summary);
    if (isOver) this.record!.removeJournal();
  }

  private checkpoint(job: Job, state: RunState): void {
    if (job.entries !== this.described!.entries) this.describe(job);
    this.record!.file.sync();
    state.recordBytes = this.record!.file.bytes;
    writeCheckpoint(this.path, this.hash, state);
  }

  /** A report of ours would show results that are no longer the folder's. */
  private removeReport(): void {
    const path = join(this.path, "report.html");
    if (readBytes(path)?.subarray(0, 200).includes('<meta name="generator" content="razz-report/')) removeFile(path);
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
