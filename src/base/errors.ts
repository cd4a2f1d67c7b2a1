// The errors that users see, and how a message names an option or shows a value.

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

/** What `action` gives, or `undefined` if it throws. It is for where the reason makes no difference. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** A message names an option as its reader wrote it: as a key in a program, and as a flag on the command line. */
let isCommand = false;

/** From now on, messages name flags. Only the `razz` command calls this. */
export function nameFlags(): void {
  isCommand = true;
}

/**
 * An option, for an error or a warning. Call it where the message is made: not in a constant of a module, nor in a task,
 * whose thread knows of no command, nor in text that is stored.
 *
 *     option("maxHands")       `maxHands`       --max-hands
 *     option("force", true)    `force: true`    --force
 *     option("hand", 1)        `hand: 1`        --hand 1
 */
export function option(key: string, value?: string | number | true): string {
  if (!isCommand) return value === undefined ? `\`${key}\`` : `\`${key}: ${JSON.stringify(value)}\``;
  const flag = `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  return value === undefined || value === true ? flag : `${flag} ${value}`;
}

/** Refuses the first of these options that is given. `why` follows its name. */
export function refuseOptions<Options>(options: Options, keys: readonly (keyof Options & string)[], why: string): void {
  const given = keys.find((key) => options[key] !== undefined);
  if (given !== undefined) throw new InputError(`${option(given)} ${why}`);
}

/** For the few words that differ by more than {@link option} knows, such as an option whose flag has another name. */
export function wording(words: { readonly library: string; readonly command: string }): string {
  return isCommand ? words.command : words.library;
}

/** A short picture of any value. */
export function sketch(value: unknown): string {
  const flat = (item: unknown): string =>
    typeof item === "string"
      ? JSON.stringify(item.slice(0, 60))
      : typeof item === "function"
        ? "a function"
        : typeof item === "object" && item !== null
          ? "{…}"
          : String(item);
  if (typeof value !== "object" || value === null) return flat(value);
  if (Array.isArray(value)) return `[${value.slice(0, 6).map(flat).join(", ")}]`;
  const entries = Object.entries(value).slice(0, 6);
  return `{ ${entries.map(([key, item]) => `${key.slice(0, 60)}: ${flat(item)}`).join(", ")} }`;
}

/** Whatever a bot threw, in a line of bounded length. */
export function describeThrown(error: unknown): string {
  try {
    return (error instanceof Error ? `${error.name}: ${error.message}` : sketch(error)).slice(0, 1000);
  } catch {
    return "something that cannot be shown";
  }
}

/** Work was stopped by its `signal`. */
export class Interrupted extends Error {
  override readonly name: string = "AbortError";

  constructor() {
    super("stopped before it was done");
  }
}
