// Runs scripts that need Python packages, with the clients on their path.
import { spawn, spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { folder, ROOT } from "./razz.js";

/** The first python3 on the PATH that has these packages, or `null`: skip by name, as with `program` in needs.ts. */
export function pythonWith(...packages) {
  const has = "import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))";
  const paths = process.env.PATH.split(delimiter).map((each) => join(each, "python3"));
  const found = paths.find((path) => spawnSync(path, ["-c", has, ...packages]).status === 0);
  if (!found && process.env.RAZZ_NO_SKIPS)
    throw new Error(`no python3 has ${packages.join(" and ")}, and in CI no test may be skipped`);
  return found ?? null;
}

const PRELUDE = `
import json, os, signal, subprocess, sys, time
import numpy as np
from razz_gym import *
def failure(call):
    try: call()
    except Exception as error: return f"{type(error).__name__}: {error}"
def tell(value): print(json.dumps(value, default=lambda array: array.tolist()), flush=True)
`;

/** Starts a script in a process group of its own. `reported` gains each value that it passes to `tell`. */
export function startScript(python, script, cwd = folder(), env = {}) {
  const child = spawn(python, ["-B", "-c", PRELUDE + script], {
    cwd,
    detached: true,
    env: { ...process.env, PYTHONPATH: join(ROOT, "clients/python"), OMP_NUM_THREADS: "1", ...env },
  });
  onTestFinished(() => void child.kill());
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  const reported = () => output.stdout.match(/.+(?=\n)/g)?.map((line) => JSON.parse(line)) ?? [];
  return { child, output, reported, done: new Promise((resolve) => child.on("close", resolve)) };
}

/** Runs a script that must succeed, and gives what it reported. */
export async function runScript(python, script, cwd = folder(), env = {}) {
  const { output, reported, done } = startScript(python, script, cwd, env);
  expect(await done, output.stderr).toBe(0);
  return reported();
}
