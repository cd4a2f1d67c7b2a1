// What bots print. A thread's own standard output queues in memory for as long as the thread is busy, which in the
// hot loop is for ever, so bots are given one that writes at once and has a budget.
import { Console } from "node:console";
import { writeSync } from "node:fs";

/** How much of what bots print is shown, in bytes. */
export const PRINT_BUDGET = 20_000;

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
