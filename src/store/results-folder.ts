import { existsSync, renameSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { InputError, option } from "../base/errors.js";
import { fileAt, namesIn } from "../files/paths.js";
import { makeFolder, removeFile, writeWhole, writeWholeSoon } from "../files/write.js";
import { changesBetween } from "../hosts/parts.js";
import type { Job } from "../pool/job.js";
import type { RunState } from "../standings/run-state.js";
import type { Summary } from "../standings/summary.js";
import { LATEST, PREVIOUS, writeCheckpoint, type WriteFile } from "./checkpoint.js";
import { removeGrade } from "./grade-files.js";
import { changesFrom, hashOf, type Identity } from "./identity.js";
import { lockFolder } from "./lock.js";
import { luckVersionOf, MANIFEST, type Manifest, readManifest, type Request, writeManifest } from "./manifest.js";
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
  readonly isResumed?: boolean;
  /** The summary of what its state holds, if that is anything. */
  readonly soFar?: Summary | null;
  /** A finished result of this very run, which stays in the folder unless the new one comes out the same. */
  readonly finished?: Summary | null;
  /** Copies in the actions that it takes from other folders. */
  readonly fillRecord?: (record: RunRecord) => void;
}

const PLAY_FILES = [PREVIOUS, LATEST, JOURNAL, RECORD];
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
  /** The entries that the manifest has. They change as their bots are seen to open files. */
  private entries: Job["entries"] | undefined;
  private beganAt = 0;
  private checkpointDue = Infinity;
  /** The last checkpoint that was left to the disk, and whether such a one has failed. */
  saving: Promise<unknown> | undefined;
  private hasFailed = false;

  private constructor(
    readonly path: string,
    readonly release: () => void,
  ) {}

  static async claim(path: string): Promise<ResultsFolder> {
    if (path === "") throw new InputError(`${option("out")} is empty. Give it a folder`);
    const isNew = !existsSync(path);
    makeFolder(path);
    const unlock = await lockFolder(path);
    return new ResultsFolder(path, () => {
      unlock();
      try {
        if (isNew) rmdirSync(path);
      } catch {
        // It is not empty, so something was played.
      }
    });
  }

  /** The manifest of an earlier run of this same job, or `null` if there is no run here. It refuses anything else. */
  earlierRunOf(job: Job, { shard }: Pick<Request, "shard">, refusal: string, advice: string): Manifest | null {
    const refuse = (problem: string): never => {
      throw new InputError([`${this.path} holds files that would be overwritten: ${problem}`, advice]);
    };
    const manifest = unlessDamaged(() => readManifest(this.path), refuse);
    const found = [SUMMARY, ...PLAY_FILES].find((name) => existsSync(join(this.path, name)));
    if (manifest === null) return found ? refuse(`it has a ${found} but no ${MANIFEST}`) : null;
    const besides = (share: Request["shard"], luck: number | null): Identity => ({
      [option("shard")]: share ? `${share.index}/${share.count}` : "not given",
      "the version of the adjusted estimator": String(luck ?? "none"),
    });
    const others = changesBetween(besides(manifest.shard, manifest.versions.luck), besides(shard, luckVersionOf(job)));
    const changes = [...changesFrom(manifest, job), ...others].map((change) => `  ${change}`);
    if (changes.length > 0) throw new InputError([`${this.path} ${refusal}:`, ...changes, advice]);
    this.hash = manifest.hash;
    return manifest;
  }

  /** Makes this the folder of a run. Over a finished result, it writes nothing but a draft of the record until the end. */
  begin(run: Beginning): void {
    const { job, state, soFar, fillRecord } = (this.run = run);
    this.hash ||= hashOf(job);
    this.remove(JOURNAL + DRAFT, RECORD + DRAFT);
    if (run.finished) {
      this.record = new RunRecord(this.path, job, this.hash, 0, DRAFT);
      return fillRecord?.(this.record);
    }
    if (soFar) writeSummary(this.path, soFar);
    this.clear(Boolean(soFar));
    this.record = new RunRecord(this.path, job, this.hash, state.recordBytes);
    this.record.updateCalls(state.botLog.meter.calls);
    this.describe(job);
    fillRecord?.(this.record);
    if (fillRecord) this.checkpoint(job, writeWhole);
    this.beganAt = performance.now();
    this.checkpointDue = this.beganAt + FIRST_CHECKPOINT_MS;
  }

  /** `update` brings the run's state up to date, if it is to be written. */
  checkpointIfDue(job: Job, update: () => void): void {
    const began = performance.now();
    if (began < this.checkpointDue) return;
    update();
    // The workers would run out of tasks during a wait for the disk. After a failure it waits, and so throws the cause.
    if (this.hasFailed) this.checkpoint(job, writeWhole);
    else this.saving = this.checkpoint(job, writeWholeSoon).catch(() => (this.hasFailed = true));
    const gap = Math.min(began - this.beganAt, CHECKPOINT_MS);
    this.checkpointDue = began + Math.max(gap, CHECKPOINT_SHARE * (performance.now() - began));
  }

  /** The run has gone back to its first round. Neither checkpoint may be left with the rounds that are dropped. */
  restart(job: Job): void {
    if (this.run.finished) return;
    this.remove(SUMMARY);
    this.describe(job);
    this.checkpoint(job, writeWhole);
    this.remove(PREVIOUS);
  }

  /**
   * Writes where the run has ended, and returns the folder, or `null` if a finished result here was left as it was. A
   * result that differs from that one is written beside it, and refused.
   */
  async end(job: Job, summary: Summary, isOver: boolean): Promise<string | null> {
    const { finished } = this.run;
    if (!finished) return this.write(job, summary, isOver);
    if (!isOver) {
      this.remove(JOURNAL + DRAFT, RECORD + DRAFT);
      return null;
    }
    if (finished.digest === summary.digest) return this.adopt(this, job, summary);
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

  /** Makes a finished run, whose record is a draft here or in another folder, this folder's. */
  private adopt({ run, hash, record: draft }: ResultsFolder, job: Job, summary: Summary): string {
    [this.run, this.hash] = [run, hash];
    this.clear(readBytes(join(this.path, SUMMARY))?.includes(summary.digest) ?? false);
    removeFile(draft.journal.path);
    if (draft.file.bytes > 0) renameSync(draft.file.path, join(this.path, RECORD));
    this.record = new RunRecord(this.path, job, hash, 0);
    return this.write(job, summary, true);
  }

  /** The journal is kept for as long as hands are left to play. */
  private write(job: Job, summary: Summary, isOver: boolean): string {
    this.checkpoint(job, writeWhole);
    this.describe(job);
    writeSummary(this.path, summary);
    if (isOver) this.remove(JOURNAL);
    return this.path;
  }

  /** Writes the bots and the manifest. */
  private describe(job: Job): void {
    const { state, request, workers } = this.run;
    if (job.entries !== this.entries) storeBots(this.path, new Set(job.entries.map(({ bot }) => bot)));
    this.entries = job.entries;
    writeManifest(this.path, job, state, { hash: this.hash, ...request, workers: workers() });
  }

  private checkpoint<T>(job: Job, write: WriteFile<T>): T {
    if (job.entries !== this.entries) this.describe(job);
    this.record.file.sync();
    this.run.state.recordBytes = this.record.file.bytes;
    return writeCheckpoint(this.path, this.hash, this.run.state, write);
  }

  /** Removes what would pass for this run's: pages of ours, and unless it is resumed, totals, actions and their grade. */
  private clear(keepsSummary: boolean): void {
    const entrants = namesIn(join(this.path, "entrants")).map((name) => join("entrants", name));
    for (const path of ["report.html", ...entrants].map((name) => join(this.path, name))) {
      const start = path.endsWith(".html") && fileAt(path) ? readBytes(path)?.subarray(0, 200) : null;
      if (start?.includes('<meta name="generator" content="razz-report/')) removeFile(path);
    }
    if (!keepsSummary) this.remove(SUMMARY);
    if (this.run.isResumed) return;
    removeGrade(this.path);
    this.remove(...PLAY_FILES);
  }

  private remove(...names: string[]): void {
    for (const name of names) removeFile(join(this.path, name));
  }
}
