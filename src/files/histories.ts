// Finding hand histories on disk, and streaming their hands.
import { createReadStream, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.js";
import { type PhhEntry, PhhReader } from "../formats/phh-reader.js";
import { refuseSiteText } from "../formats/phh.js";
import { isReadable, statOf } from "./paths.js";
import { type Decode, decoderFor, refuseBinary } from "./text.js";

/** The first two bytes of a compressed file. */
const GZIP = 0x1f8b;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "no such file or folder",
  EACCES: "no permission to read it",
  EISDIR: "it is a folder, not a file",
};

/** Turns the system's refusal into the user's problem. Anything else stays what it is. */
function rethrow(error: unknown): never {
  if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
  throw new InputError(CAUSES[String(error.code)] ?? error.message);
}

const BY_NUMBER = new Intl.Collator("en", { numeric: true });

/**
 * The path itself, or for a folder the `.phh` and `.phhs` files anywhere under it, in order. Hidden ones are left out.
 * What cannot be looked into is given as it is, so that reading it reports the cause.
 */
export function phhFilesAt(path: string, visited: Set<string> = new Set()): string[] {
  if (path === "-" || !statOf(path)?.isDirectory() || !isReadable(path)) return [path];
  // Links can lead in a circle.
  if (visited.has(realpathSync(path))) return [];
  visited.add(realpathSync(path));
  const names = readdirSync(path).filter((name) => !name.startsWith("."));
  return names.toSorted(BY_NUMBER.compare).flatMap((name) => {
    const inside = join(path, name);
    return /\.phhs?$/i.test(name) || statOf(inside)?.isDirectory() ? phhFilesAt(inside, visited) : [];
  });
}

/** The hands of a file, or of standard input for `-`. If it cannot be read, the `InputError` has the cause alone. */
export async function* readPhhFile(path: string, onRead?: (bytes: number) => void): AsyncGenerator<PhhEntry> {
  const reader = new PhhReader();
  let decode: Decode | null = null;
  let bytes: Buffer = Buffer.alloc(0);
  try {
    for await (const chunk of (path === "-" ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      onRead?.(chunk.length);
      bytes = decode ? chunk : Buffer.concat([bytes, chunk]);
      if (decode) yield* reader.push(decode(bytes, false));
      else if (bytes.length >= 2) {
        if (bytes.readUInt16BE() === GZIP)
          throw new InputError("it is compressed. Try: gunzip -c FILE | razz verify -");
        decode = decoderFor(bytes);
        yield* reader.push(refuseSiteText(refuseBinary(decode(bytes, false))));
      }
      if (reader.stopped) return;
    }
  } catch (error) {
    rethrow(error);
  }
  yield* reader.push(decode ? decode(Buffer.alloc(0), true) : decoderFor(bytes)(bytes, true));
  yield* reader.end();
}
