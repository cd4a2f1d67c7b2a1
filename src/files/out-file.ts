// Where a command's output goes.
import { readFileSync, writeFile } from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { InputError, option } from "../base/errors.js";
import { fileAt, realPath, statOf } from "./paths.js";
import { Draft, makeFolder, WriteError } from "./write.js";

/** Resolves once the piece is taken, so that a slow reader holds the writer back. */
export type Write = (piece: string | Uint8Array) => Promise<void>;

/** The reader of a pipe has gone. */
export class ClosedPipe extends Error {}

function failure(place: string, error: unknown): Error {
  return (error as NodeJS.ErrnoException).code === "EPIPE" ? new ClosedPipe() : new WriteError(place, error);
}

/** What is needed of a writable stream. It is spelled out so that the package's types do not need Node's. */
export interface OutStream {
  write(chunk: string | Uint8Array, done: (error?: Error | null) => void): unknown;
  once(event: "error", listener: (error: Error) => void): unknown;
  removeListener(event: "error", listener: (error: Error) => void): unknown;
}

/** Writes to a stream, and leaves it open. */
export async function writeStream<T>(stream: OutStream, work: (write: Write) => Promise<T>): Promise<T> {
  // The error also comes to the callback. The listener stays after one, since the event follows the callback.
  const ignore = (): void => {};
  stream.once("error", ignore);
  const result = await work(
    (piece) =>
      new Promise((resolve, reject) => {
        stream.write(piece, (error) => (error ? reject(failure("the output", error)) : resolve()));
      }),
  );
  stream.removeListener("error", ignore);
  return result;
}

/** Whether writing to a path would lose a user's file: one, behind any links, that is neither empty nor `isOurs`. */
export function holdsOtherWork(path: string, isOurs: (text: string) => boolean): boolean {
  if (!fileAt(path)?.size) return false;
  try {
    return !isOurs(readFileSync(path, "utf8"));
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
  const attempt = async <R>(step: () => R | Promise<R>): Promise<R> => {
    try {
      return await step();
    } catch (error) {
      throw error instanceof InputError ? error : failure(path, error);
    }
  };
  const writeTo = (descriptor: number): Promise<T> =>
    work((piece) => attempt(() => promisify(writeFile)(descriptor, piece)));
  if (found && !found.isFile()) {
    const device = await attempt(() => open(path, "w"));
    return writeTo(device.fd).finally(() => device.close());
  }
  refuseToReplace();
  makeFolder(dirname(path));
  const draft = await attempt(() => new Draft(realPath(path)));
  try {
    const result = await writeTo(draft.descriptor);
    await attempt(() => draft.finish(refuseToReplace));
    return result;
  } finally {
    draft.close();
  }
}
