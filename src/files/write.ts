import { closeSync, fstatSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, Outage } from "../base/errors.js";
import { statOf } from "./paths.js";

const CAUSES: Record<string, string> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file would be larger than is allowed",
  EACCES: "permission is denied",
  ENOENT: "its folder is gone, or takes no new files",
  EROFS: "the disk is read-only",
  ENOTDIR: "part of its path is a file, not a folder",
  EEXIST: "part of its path is a file, not a folder",
  EISDIR: "it is a folder",
  ERR_FS_EISDIR: "it is a folder",
};

/** A file could not be written. What was written before is still whole. */
export class WriteError extends Outage {
  constructor(path: string, error: unknown) {
    super(`cannot write ${path}: ${CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error)}`);
  }
}

export function isShortOfRoom(error: unknown): boolean {
  return ["ENOSPC", "EDQUOT"].includes((error as NodeJS.ErrnoException).code ?? "");
}

/** Does work on the arena's own files at `path`, where a failure is the machine's. */
export function writing<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    // An entrant chooses the names of its files, and must not be able to stop a contest with one.
    throw syscall === undefined || code === "ENAMETOOLONG" ? error : new WriteError(path, error);
  }
}

/** Node's own recursive `mkdirSync` never returns under a folder that takes no new ones, such as a deleted working folder. */
export function makeFolder(path: string, asked: string = path): void {
  if (statOf(path)?.isDirectory()) return;
  if (dirname(path) !== path) makeFolder(dirname(path), asked);
  try {
    mkdirSync(path);
  } catch (error) {
    if (!statOf(path)?.isDirectory()) throw new WriteError(asked, error);
  }
}

export function removeFile(path: string): void {
  writing(path, () => rmSync(path, { force: true }));
}

/**
 * A file's next content, which takes the file's place whole or not at all. A path has one draft, so whatever a killed
 * process has left goes with the next write. Of two writers at once, the earlier one fails.
 */
export class Draft {
  readonly descriptor: number;
  private readonly target: string;
  private readonly path: string;

  constructor(target: string) {
    this.target = target;
    // What has this name is removed, so it must be no name that a user would give a file.
    this.path = `${target}.razz.partial`;
    rmSync(this.path, { force: true });
    this.descriptor = openSync(this.path, "wx");
  }

  /** `beforeMove` is called once the new content is safely on the disk. */
  finish(beforeMove?: () => void): void {
    fsyncSync(this.descriptor);
    if (!this.isInPlace()) throw new Error("another program is writing it too, or has removed its draft");
    beforeMove?.();
    renameSync(this.path, this.target);
  }

  /** Removes the draft, unless it was finished. */
  close(): void {
    if (this.isInPlace()) removeFile(this.path);
    closeSync(this.descriptor);
  }

  private isInPlace(): boolean {
    return statOf(this.path)?.ino === fstatSync(this.descriptor).ino;
  }
}

/** Writes a file through a {@link Draft}, all at once. */
export function writeWhole(path: string, content: string | Uint8Array, beforeMove?: () => void): void {
  makeFolder(dirname(path));
  let draft: Draft | undefined;
  try {
    draft = new Draft(path);
    writeFileSync(draft.descriptor, content);
    draft.finish(beforeMove);
  } catch (error) {
    throw new WriteError(path, error);
  } finally {
    draft?.close();
  }
}
