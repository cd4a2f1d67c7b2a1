// Runs the real command, in folders that the test sets up.
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const RAZZ = join(ROOT, "dist/cli/razz.js");

const folders = [];

export function removeFolders() {
  for (const path of folders.splice(0)) rmSync(path, { recursive: true, force: true });
}

/** A temporary folder, until the test file ends, holding these files. An object is written as JSON, which is YAML too. */
export function folder(files = {}) {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "razz-test-")));
  folders.push(path);
  write(path, files);
  return path;
}

export function write(path, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    const isText = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(join(path, name), isText ? content : JSON.stringify(content, null, 2));
  }
}

export function read(...path) {
  return readFileSync(join(...path), "utf8");
}

/** Starts `razz`. `output` grows as it prints, and `done` resolves to `{ code, signal, stdout, stderr }`. */
export function start(cwd, args, env = {}) {
  const child = spawn(process.execPath, [RAZZ, ...args], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  const done = new Promise<{ code: number | null; signal: string | null; stdout: string; stderr: string }>((resolve) =>
    child.on("close", (code, signal) => resolve({ code, signal, ...output })),
  );
  return { child, output, done };
}

export function razz(cwd, ...args) {
  return start(cwd, args).done;
}

/** Waits for something that a running command is bound to bring about. */
export async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}
