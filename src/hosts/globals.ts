// The globals of a thread that are taken over for its bots: `Math.random`, and what they print with.
import { Console } from "node:console";
import { writeSync } from "node:fs";
import { Stream } from "../game/stream.js";
import { drawForActingPlayer } from "../match/match.js";
import { PRINT_BUDGET } from "./hosted.js";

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

// A thread's own standard output queues in memory for as long as the thread is busy, which in the
// hot loop is for ever, so bots are given one that writes at once and has a budget.

let spent = 0;
let listener: ((text: string) => void) | null = null;

/** Sends what bots print on this thread to `onPrint` in place of standard error, or with `null`, stops doing so. */
export function listenToPrinting(onPrint: ((text: string) => void) | null): void {
  listener = onPrint;
}

/** Prints on a bot's behalf. */
export function printForBot(text: string): void {
  if (listener) return listener(text);
  if (spent > PRINT_BUDGET) return;
  spent += text.length;
  try {
    writeSync(2, text.slice(0, PRINT_BUDGET + 1));
  } catch {
    // The pipe is full or closed. What a bot prints is not worth waiting for.
  }
}

/** Takes over this thread's `console`, `process.stdout` and `process.stderr`. */
export function takeOverPrinting(): void {
  const write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    printForBot(typeof chunk === "string" ? chunk : Buffer.from(chunk).toString());
    const done = rest.at(-1);
    if (typeof done === "function") done();
    return true;
  };
  // The streams themselves stay, since Node 22 and later call private methods of theirs.
  process.stdout.write = process.stderr.write = write;

  const own = new Console({ stdout: process.stdout, stderr: process.stderr, ignoreErrors: false });
  for (const [name, method] of Object.entries(own) as [string, (...args: unknown[]) => void][]) {
    const print = (...args: unknown[]): void => (listener || spent <= PRINT_BUDGET ? method(...args) : undefined);
    Object.assign(console, { [name]: print });
  }
}
