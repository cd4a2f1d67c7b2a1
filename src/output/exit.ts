import { CommanderError } from "commander";
import { InputError } from "../base/errors.js";
import { printableLines } from "./text.js";

export const enum Exit {
  Done = 0,
  CheckFailed = 1,
  BadInput = 2,
  BotFault = 3,
  Undecided = 4,
  Bug = 70,
  Sigint = 130,
  Sigterm = 143,
}

let stoppedWith = Exit.Sigint;

/** A signal that aborts on SIGINT or SIGTERM, so that a command can keep its work. A second one ends the process. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  const stop = (code: Exit) => (): void => {
    // `npm start` passes on the signal that the terminal has already sent, and that echo is not a second Ctrl-C.
    if (controller.signal.aborted && Date.now() - firstAt > 1000) process.exit(code);
    firstAt ||= Date.now();
    stoppedWith = code;
    controller.abort();
  };
  process.on("SIGINT", stop(Exit.Sigint)).on("SIGTERM", stop(Exit.Sigterm));
  return controller.signal;
}

/** The exit code for a command that {@link stopSignal} stopped. */
export function stoppedExit(): Exit {
  return stoppedWith;
}

// This and a bot's fault are told by an error's public marks. Its class would bring the engine with it, even for --help.
export function isInterruption(error: unknown): boolean {
  return error instanceof Error && error.name === "AbortError";
}

/** Prints what ended a command, and gives its exit code. Only a bug of ours prints a stack. */
export function exitCodeOf(error: unknown): Exit {
  if (error instanceof CommanderError) return error.exitCode === 0 ? Exit.Done : Exit.BadInput;
  if (isInterruption(error)) {
    console.error("Stopped before it was done.");
    return stoppedWith;
  }
  if (error instanceof InputError || (error instanceof Error && "code" in error && error.code === "RAZZ_BOT_FAULT")) {
    console.error(printableLines(error.message));
    return error instanceof InputError ? Exit.BadInput : Exit.BotFault;
  }
  console.error("razz: this is a bug in Razz Arena. Please report it, with the lines below.\n", error);
  return Exit.Bug;
}
