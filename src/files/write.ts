// Writing a file whole or not at all, and telling why that failed.
import { once } from "node:events";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { InputError, messageOf, option, Outage } from "../base/errors.js";
import { fileAt, realPath, statOf } from "./paths.js";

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
    fs.mkdirSync(path);
  } catch (error) {
    if (!statOf(path)?.isDirectory()) throw new WriteError(asked, error);
  }
}

export function removeFile(path: string): void {
  writing(path, () => fs.rmSync(path, { force: true }));
}

/**
 * A file's next content, which takes the file's place whole or not at all. A path has one draft, so whatever a killed
 * process has left goes with the next write. Of two writers at once, the earlier one fails.
 */
export class Draft {
  private readonly path: string;
  readonly descriptor: number;

  /** Messages call the file `name`. */
  constructor(
    private readonly target: string,
    private readonly name: string = target,
  ) {
    makeFolder(dirname(name));
    // What has this name is removed, so it must be no name that a user would give a file.
    this.path = `${target}.razz.partial`;
    try {
      fs.rmSync(this.path, { force: true });
      this.descriptor = fs.openSync(this.path, "wx");
    } catch (error) {
      throw new WriteError(name, error);
    }
  }

  write(piece: string | Uint8Array): void {
    writing(this.name, () => fs.writeFileSync(this.descriptor, piece));
  }

  /** `beforeMove` is called once the new content is safely on the disk. */
  finish(beforeMove = (): void => {}): void {
    writing(this.name, () => {
      fs.fsyncSync(this.descriptor);
      if (!this.isInPlace())
        throw new WriteError(this.name, "another program is writing it too, or has removed its draft");
      beforeMove();
      fs.renameSync(this.path, this.target);
    });
  }

  /** Removes the draft, unless it was finished. */
  close(): void {
    if (this.isInPlace()) removeFile(this.path);
    fs.closeSync(this.descriptor);
  }

  private isInPlace(): boolean {
    return statOf(this.path)?.ino === fs.fstatSync(this.descriptor).ino;
  }
}

/** Writes a file through a {@link Draft}, all at once. */
export function writeWhole(path: string, content: string | Uint8Array, beforeMove?: () => void): void {
  const draft = new Draft(path);
  try {
    draft.write(content);
    draft.finish(beforeMove);
  } finally {
    draft.close();
  }
}

/** The same, but the thread goes on while the disk takes it. It fails if a later write to that path overtakes it. */
export async function writeWholeSoon(path: string, content: string, beforeMove: () => void): Promise<void> {
  const draft = new Draft(path);
  try {
    draft.write(content);
    await promisify(fs.fsync)(draft.descriptor);
    draft.finish(beforeMove);
  } finally {
    draft.close();
  }
}

/** Resolves once the piece is taken, so that a slow reader holds the writer back. */
export type Write = (piece: string | Uint8Array) => Promise<void>;

/** The reader of a pipe has gone. */
export class ClosedPipe extends Error {}

/** What is needed of a writable stream. It is spelled out so that the package's types do not need Node's. */
export interface OutStream {
  write(chunk: string | Uint8Array, done: (error?: Error | null) => void): unknown;
  once(event: "error", listener: (error: Error) => void): unknown;
  removeListener(event: "error", listener: (error: Error) => void): unknown;
}

/** Writes to a stream, and leaves it open. Messages call it `name`. */
export async function writeStream<T>(
  stream: OutStream,
  work: (write: Write) => Promise<T>,
  name = "the output",
): Promise<T> {
  // The error also comes to the callback. The listener stays after one, since the event follows the callback.
  const ignore = (): void => {};
  stream.once("error", ignore);
  const result = await work(async (piece) => {
    const error = await new Promise<NodeJS.ErrnoException | null | undefined>((done) => stream.write(piece, done));
    if (error) throw error.code === "EPIPE" ? new ClosedPipe() : new WriteError(name, error);
  });
  stream.removeListener("error", ignore);
  return result;
}

/** Whether writing to a path would lose a user's file: one, behind any links, that is neither empty nor `isOurs`. */
export function holdsOtherWork(path: string, isOurs: (text: string) => boolean): boolean {
  if (!fileAt(path)?.size) return false;
  try {
    return !isOurs(fs.readFileSync(path, "utf8"));
  } catch {
    return true;
  }
}

/** Writes a file whole or not at all, and replaces one only with `force`. A device or a pipe is written to as it is. */
export async function writeFileWhole<T>(path: string, force: boolean, work: (write: Write) => Promise<T>): Promise<T> {
  const found = statOf(path);
  if (path === "" || found?.isDirectory())
    throw new InputError(`${option("out")} must name a file, and "${path}" is a folder`);
  const refuseToReplace = (): void => {
    if (force || !fileAt(path)) return;
    throw new InputError(
      `${path} exists. Choose another ${option("out")}, or overwrite it with ${option("force", true)}`,
    );
  };
  if (found && !found.isFile()) {
    const device = fs.createWriteStream(path);
    await once(device, "open").catch((error: unknown) => Promise.reject(new WriteError(path, error)));
    return writeStream(device, work, path).finally(() => device.destroy());
  }
  refuseToReplace();
  const draft = new Draft(realPath(path), path);
  try {
    const result = await work(async (piece) => draft.write(piece));
    draft.finish(refuseToReplace);
    return result;
  } finally {
    draft.close();
  }
}
