// An entry's `build`: the command that makes its program. It runs as the config is read, before the bot's files are looked for.
import { spawnSync } from "node:child_process";
import { InputError } from "../base/errors.js";

/** Of a failed build's output. Compilers name the first error first, and build tools sum up last. */
const LINES_SHOWN = 40;

/** Runs a build in a folder, with no shell. If it fails, it throws an `InputError` whose further lines are its output. */
export function runBuild(build: readonly string[], folder: string): void {
  const [program = "", ...args] = build;
  if (program.trim() === "" || build.some((word) => word.includes("\0")))
    throw new InputError("build must be a program and its arguments, as in [make]");
  const { error, status, signal, stdout, stderr } = spawnSync(program, args, {
    cwd: folder,
    env: { ...process.env, PWD: folder },
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (status === 0) return;
  if (error) {
    const fix = /\s/.test(program) ? "It runs with no shell, so give it as a list, as in [make, bot]" : "Install it";
    throw new InputError(`the build cannot start "${program}" (${error.message}). ${fix}`);
  }
  const lines = `${stdout}${stderr}`.split(/\r?\n/).filter((line) => line !== "");
  if (lines.length > LINES_SHOWN) lines.splice(LINES_SHOWN / 2, lines.length - LINES_SHOWN, "…");
  const end = signal ?? `exit code ${status}`;
  const output = lines.map((line) => `  ${line.replaceAll("\t", "  ")}`);
  throw new InputError([`the build "${build.join(" ")}" failed with ${end}`, ...output]);
}
