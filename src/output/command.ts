// What a command is declared with, and prints with. Even --help loads this, so nothing heavy may be imported here.
import { Command } from "commander";
import type { PlayOptions } from "../pool/play-options.js";
import { type Exit, stopSignal } from "./exit.js";
import { ProgressMeter } from "./progress.js";
import { printableLines, wrap } from "./text.js";

export const JSON_FLAG = ["--json", "print one JSON document and nothing else"] as const;
export const WORKERS_FLAG = ["--workers <n>", "threads to play on (default: every core)"] as const;
export const QUEUE_FLAG = ["--queue <url>", "play on the workers at this redis:// or rediss:// URL"] as const;

interface Declaration {
  /** The name, and then the arguments. */
  readonly usage: string;
  readonly summary: string;
  readonly example: string;
  /** It is given the arguments, and then the flags. It loads its library function with `import()`, so that start-up stays quick. */
  readonly action: (...args: never[]) => Promise<Exit>;
}

/** A command, to add flags to. */
export function command({ usage, summary, example, action }: Declaration): Command {
  const [name, ...words] = usage.split(" ");
  const declared = new Command(name).description(summary).addHelpText("after", `\nExample:\n  ${example}`);
  for (const word of words) declared.argument(word);
  return declared.action(async (...args: unknown[]) => {
    process.exitCode = await action(...(args as never[]));
  });
}

/** The same, with the flags of every command that plays. */
export function playingCommand(declaration: Declaration): Command {
  return command(declaration)
    .option("--seed <seed>", "use this seed in place of the config's")
    .option(...WORKERS_FLAG)
    .option(...JSON_FLAG);
}

/** The flags of every command that plays. */
export interface PlayFlags {
  readonly seed?: string;
  readonly workers?: string;
  readonly queue?: string;
  readonly json?: boolean;
}

/** Runs a library call with its progress on standard error. Ctrl-C ends it at once. */
export function withMeter<T>(work: (options: PlayOptions) => Promise<T>): Promise<T> {
  const meter = new ProgressMeter();
  const { onProgress, onWarning, onPrint } = meter;
  return work({ onProgress, onWarning, onPrint }).finally(() => meter.stop());
}

/** The same for one that plays. Its options are the flags, with SIGINT and SIGTERM as the signal. */
export function withProgress<Flags, T>(flags: Flags, play: (options: Flags & PlayOptions) => Promise<T>): Promise<T> {
  return withMeter((options) => play({ ...flags, ...options, signal: stopSignal() }));
}

/** Results go to standard output. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Prints a result as JSON under --json, and otherwise in words. */
export function printResult<T>(flags: Pick<PlayFlags, "json">, result: T, inWords: (result: T) => string): void {
  if (flags.json) printJson(result);
  else print(inWords(result));
}

/** Everything else goes to standard error. */
export function note(text: string): void {
  process.stderr.write(`${printableLines(text)}\n`);
}

export function noteWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) note(wrap(`Warning: ${warning}`));
}
