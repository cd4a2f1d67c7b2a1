// Shared memory dies with its process. So when a process has died without a word, its tasks are played again with
// the pulse written to a file before each call to a bot, and the file then names the call that it died in.
import { openSync, readFileSync, writeSync } from "node:fs";
import type { Contestant } from "../../match/chair.js";
import { withStandIns } from "../../match/stand-in.js";

export function openTrace(path: string, pulse: Int32Array): () => void {
  const file = openSync(path, "w");
  return () => void writeSync(file, pulse, 0, pulse.byteLength, 0);
}

/** The last pulse written, if any was. */
export function readTrace(path: string): Int32Array | null {
  try {
    const bytes = new Uint8Array(readFileSync(path));
    return bytes.length === 0 ? null : new Int32Array(bytes.buffer);
  } catch {
    return null;
  }
}

/** The same contestant, with `trace` called before each call to it. */
export function watched(contestant: Contestant, trace: () => void): Contestant {
  const traced = withStandIns(contestant, (player) => ({
    act: (view) => (trace(), player.act(view)),
    onHandEnd: (result) => (trace(), player.onHandEnd?.(result)),
  }));
  return { ...traced, makePlayer: (random) => (trace(), traced.makePlayer(random)) };
}
