/**
 * A mistake in what the user gave us: a flag, a config, a file, a bot that does not load.
 * Each problem is one line that says where it is and how to mend it. The command exits with 2.
 */
export class InputError extends Error {
  override readonly name: string = "InputError";
  readonly code = "RAZZ_BAD_INPUT";
  readonly problems: readonly string[];

  constructor(problems: string | readonly string[]) {
    const list = typeof problems === "string" ? [problems] : problems;
    super(list.join("\n"));
    this.problems = list;
  }
}

/**
 * A failure that is nobody's play: a server is down, an account is empty, a disk is full. A bot that throws one stops
 * the run, whatever `onFault` says, with nothing counted against it. From a sandboxed bot it is a fault like any other.
 */
export class Outage extends InputError {
  override readonly name: string = "Outage";
}

/** It goes by the name, since a bot's package may have a copy of the class. */
export function isOutage(error: unknown): error is Outage {
  return error instanceof Error && error.name === "Outage";
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
