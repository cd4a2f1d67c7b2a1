import { existsSync, renameSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { InputError, option } from "../base/errors.js";
import { fileAt, namesIn } from "../files/paths.js";
import { makeFolder, removeFile } from "../files/write.js";
import { changesBetween } from "../hosts/parts.js";
import type { Job } from "../pool/job.js";
import type { RunState } from "../standings/run-state.js";
import type { Summary } from "../standings/summary.js";
import { LATEST, PREVIOUS, writeCheckpoint } from "./checkpoint.js";
import { removeGrade } from "./grade-files.js";
import { changesFrom, hashOf, type Identity } from "./identity.js";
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
import { storeBots } from "./stored-bots.js";
import { readBytes, unlessDamaged } from "./stored-json.js";
import { SUMMARY, writeSummary } from "./summary.js";

/** Checkpoints come soon at first, so that a run that is killed again and again still gets on, and then every 2 seconds. */
const FIRST_CHECKPOINT_MS = 100;
const CHECKPOINT_MS = 2000;
/** However large the checkpoint, at most one part in this many of the time goes to writing it. */
const CHECKPOINT_SHARE = 100;

/** A run that is about to play in a folder. */
export interface Beginning {
  readonly job: Job;
  readonly state: RunState;
  readonly request: Request;
  readonly workers: () => number;
  /** Whether it goes on from what the folder holds, which is otherwise dropped. */
  readonly isResumed: boolean;
  /** The summary of what its state holds, if that is anything. */
  readonly soFar: Summary | null;
  /** A finished result of this very run, which stays in the folder unless the new one comes out the same. */
  readonly finished: Summary | null;
  /** Copies in the actions that it takes from other folders. */
  readonly fillRecord?: ((record: RunRecord) => void) | undefined;
}

const DRAFT = ".partial";

/**
 * A results folder, locked for one run. Its files are written in an order such that a crash at any moment leaves
 * either what was there before or a run that can be resumed, and never a summary that says more than was played.
 */
export class ResultsFolder {
  private hash = "";
  /** These are set by {@link begin}. */
  record!: RunRecord;
  private run!: Beginning;
  private described: Job | null = null;
  private beganAt = 0;
  private checkpointDue = Infinity;

  private constructor(
    readonly path: string,
    private readonly isNew: boolean,
    private readonly unlock: () => void,
  ) {}

  static async claim(path: string): Promise<ResultsFolder> {
    if (path === "") throw new InputError(`${option("out")} is empty. Give it a folder`);
    const isNew = !existsSync(path);
    makeFolder(path);
    return new ResultsFolder(path, isNew, await lockFolder(path));
  }

  /** The manifest of an earlier run of this same job, or `null` if there is no run here. It refuses anything else. */
  earlierRunOf(job: Job, { shard }: Pick<Request, "shard">, refusal: string, advice: string): Manifest | null {
    const refuse = (problem: string): never => {
      throw new InputError([`${this.path} holds files that would be overwritten: ${problem}`, advice]);
    };
    const manifest = unlessDamaged(() => readManifest(this.path), refuse);
    const found = [SUMMARY, LATEST, PREVIOUS, RECORD, JOURNAL].find((name) => existsSync(join(this.path, name)));
    if (manifest === null && found) refuse(`it has a ${found} but no ${MANIFEST}`);
    if (manifest === null) return null;
    const besides = (share: Request["shard"], luck: number | null): Identity => ({
      [option("shard")]: share ? `${share.index}/${share.count}` : "not given",
      "the version of the adjusted estimator": String(luck ?? "none"),
    });
    const changes = [
      ...changesFrom(manifest, job),
      ...changesBetween(besides(manifest.shard, manifest.versions.luck), besides(shard, luckVersionOf(job))),
    ];
    if (changes.length > 0)
      throw new InputError([`${this.path} ${refusal}:`, ...changes.map((change) => `  ${change}`), advice]);
    this.hash = manifest.hash;
    return manifest;
  }

  /** Makes this the folder of a run. Over a finished result, it writes nothing but a draft of the record until the end. */
  begin(run: Beginning): void {
    const { job, state } = (this.run = run);
    this.hash ||= hashOf(describeJob(job));
    this.removeDraft();
    if (run.finished) {
      this.record = new RunRecord(this.path, job, this.hash, 0, DRAFT);
      return run.fillRecord?.(this.record);
    }
    this.removeReport();
    if (run.soFar) writeSummary(this.path, run.soFar);
    else removeFile(join(this.path, SUMMARY));
    if (!run.isResumed) this.removePlay();
    this.record = new RunRecord(this.path, job, this.hash, state.recordBytes);
    this.record.updateCalls(state.botLog.meter.calls);
    this.describe(job);
    if (run.fillRecord) {
      run.fillRecord(this.record);
      this.checkpoint(job);
    }
    this.beganAt = performance.now();
    this.checkpointDue = this.beganAt + FIRST_CHECKPOINT_MS;
  }

  /** `update` brings the run's state up to date, if it is to be written. */
  checkpointIfDue(job: Job, update: () => void): void {
    const began = performance.now();
    if (began < this.checkpointDue) return;
    update();
    this.checkpoint(job);
    const gap = Math.min(began - this.beganAt, CHECKPOINT_MS);
    this.checkpointDue = began + Math.max(gap, CHECKPOINT_SHARE * (performance.now() - began));
  }

  /** The run has gone back to its first round. Neither checkpoint may be left with the rounds that are dropped. */
  restart(job: Job): void {
    if (this.run.finished) return;
    removeFile(join(this.path, SUMMARY));
    this.describe(job);
    this.checkpoint(job);
    removeFile(join(this.path, PREVIOUS));
  }

  /**
   * Writes where the run has ended, and returns the folder, or `null` if a finished result here was left as it was. A
   * result that differs from that one is written beside it, and refused.
   */
  async end(job: Job, summary: Summary, isOver: boolean): Promise<string | null> {
    const { finished } = this.run;
    if (!finished) this.write(job, summary, isOver);
    else if (!isOver) this.removeDraft();
    else if (finished.digest === summary.digest) this.adopt(this, job, summary);
    else {
      const beside = await ResultsFolder.claim(`${this.path.replace(/[\\/]+$/, "")}-${summary.digest.slice(0, 8)}`);
      try {
        beside.adopt(this, job, summary);
      } finally {
        beside.release();
      }
      throw new InputError([
        `${this.path} holds a different result of this experiment (digest ${finished.digest}, and now ${summary.digest}), and is left as it was.`,
        `The new result is in ${beside.path}. To overwrite a result, use ${option("force", true)}`,
        ...summary.warnings,
      ]);
    }
    return finished && !isOver ? null : this.path;
  }

  /** Makes a finished run, whose record is a draft here or in another folder, this folder's. */
  private adopt({ run, record: draft }: ResultsFolder, job: Job, summary: Summary): void {
    [this.run, this.hash] = [run, draft.hash];
    if (!readBytes(join(this.path, SUMMARY))?.includes(summary.digest)) removeFile(join(this.path, SUMMARY));
    this.removeReport();
    if (!run.isResumed) this.removePlay();
    removeFile(draft.journal.path);
    if (draft.file.bytes > 0) renameSync(draft.file.path, join(this.path, RECORD));
    this.record = new RunRecord(this.path, job, this.hash, 0);
    this.write(job, summary, true);
  }

  /** The journal is kept for as long as hands are left to play. */
  private write(job: Job, summary: Summary, isOver: boolean): void {
    this.checkpoint(job);
    this.describe(job);
    writeSummary(this.path, summary);
    if (isOver) removeFile(this.record.journal.path);
  }

  /** Writes the bots and the manifest. */
  private describe(job: Job): void {
    const { state, request, workers } = this.run;
    if (job.entries !== this.described?.entries) storeBots(this.path, [...new Set(job.entries.map(({ bot }) => bot))]);
    writeManifest(this.path, this.hash, (this.described = job), state, request, workers());
  }

  private checkpoint(job: Job): void {
    if (job.entries !== this.described?.entries) this.describe(job);
    this.record.file.sync();
    this.run.state.recordBytes = this.record.file.bytes;
    writeCheckpoint(this.path, this.hash, this.run.state);
  }

  /** Removes an earlier run's totals, its actions and their grade. */
  private removePlay(): void {
    removeGrade(this.path);
    for (const name of [PREVIOUS, LATEST, JOURNAL, RECORD]) removeFile(join(this.path, name));
  }

  private removeDraft(): void {
    for (const name of [JOURNAL, RECORD]) removeFile(join(this.path, name + DRAFT));
  }

  /** A page of ours, the report or an entrant's, would show results that are no longer the folder's. */
  private removeReport(): void {
    const entrants = namesIn(join(this.path, "entrants")).map((name) => join("entrants", name));
    for (const path of ["report.html", ...entrants].map((name) => join(this.path, name))) {
      const start = path.endsWith(".html") && fileAt(path) ? readBytes(path)?.subarray(0, 200) : null;
      if (start?.includes('<meta name="generator" content="razz-report/')) removeFile(path);
    }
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
