#!/usr/bin/env node
import { nameFlags } from "../base/errors.js";
import { exitCodeOf } from "../output/exit.js";
import { makeProgram } from "./program.js";

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") console.error(`razz: cannot write to standard output: ${error.message}`);
  process.exit(error.code === "EPIPE" ? (process.exitCode ?? 0) : 2);
});
process.stderr.on("error", () => {});
process.on("uncaughtException", (error) => process.exit(exitCodeOf(error)));

nameFlags();
try {
  await makeProgram().parseAsync();
} catch (error) {
  process.exitCode = exitCodeOf(error);
}
