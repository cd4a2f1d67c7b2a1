import { Stream } from "../game/stream.js";
import { drawForActingPlayer } from "../match/match.js";

let loading: Stream | null = null;
let lent: (() => number) | null = null;

/** Makes this thread's `Math.random` the stream of whichever player is being called. */
export function takeOverMathRandom(): void {
  const unseeded = Math.random;
  Math.random = (): number => lent?.() ?? drawForActingPlayer() ?? loading?.fraction() ?? unseeded();
}

/** Calls a player that sits in no match, with `random` as its `Math.random`. */
export function lendMathRandom<T>(random: () => number, call: () => T): T {
  lent = random;
  try {
    return call();
  } finally {
    lent = null;
  }
}

/** What `Math.random` draws from while a module loads. */
export function fixedStream(): Stream {
  return new Stream().seed([1, 2, 3, 4], 0, 0);
}

/** Loads a module with a fixed `Math.random`, so that a table that it fills on import is the same on every thread. */
export async function withFixedMathRandom<T>(load: () => Promise<T>): Promise<T> {
  loading = fixedStream();
  try {
    return await load();
  } finally {
    loading = null;
  }
}
