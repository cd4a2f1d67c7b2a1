// How the benchmarks run the real command, and what they read off it.
import type { Manifest } from "#src/store/manifest.js";
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { BotConfig, Config, Summary } from "razz-arena";
import { PACKAGE_ROOT } from "#src/files/paths.js";

export const ROOT = PACKAGE_ROOT;
export const RAZZ = join(ROOT, "dist/cli/razz.js");

export const TINY = process.argv.includes("--tiny");
const TINY_HANDS = 2400;

/** A size, and what it is under `--tiny`. `play` and `bestOf` cut theirs by themselves. */
export function sized<Size>(full: Size, tiny: Size): Size {
  return TINY ? tiny : full;
}

export interface Target {
  atLeast?: number;
  atMost?: number;
  /** What the figure was worked out from. */
  from?: string;
}

export type Figure = (what: string, value: number, target?: Target) => void;
export type Files = Record<string, string | object>;

interface NodeOptions {
  cwd?: string;
  watchMemory?: boolean;
  env?: NodeJS.ProcessEnv;
}

interface PlayOptions extends NodeOptions {
  workers?: number;
  files?: Files;
  command?: string;
}

export interface Measured {
  seconds: number;
  stdout: string;
  stderr: string;
  /** The peak of all its processes together, with `watchMemory`. */
  megabytes: number;
}

export interface Played extends Measured {
  /** The results folder. */
  out: string;
  manifest: Manifest & { handsPerSecond: number | null };
  summary: Summary;
  /** Hands a second, start-up left out. */
  rate: number;
}

const folders: string[] = [];

/** A temporary folder holding these files. An object is written as JSON, which is YAML too. */
export function folder(files: Files = {}): string {
  const path = mkdtempSync(join(tmpdir(), "razz-bench-"));
  folders.push(path);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return path;
}

export function cleanUp(): void {
  for (const path of folders.splice(0)) rmSync(path, { recursive: true, force: true });
}

/** The resident megabytes of a process and all that descend from it. Linux only. */
function megabytesOf(pid: number): number {
  try {
    const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task): string[] => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
    );
    return children.reduce((sum, child) => sum + megabytesOf(Number(child)), own);
  } catch {
    return 0;
  }
}

/** Runs Node to its end. */
export function node(
  args: string[],
  { cwd = ROOT, watchMemory = false, env = {} }: NodeOptions = {},
): Promise<Measured> {
  const began = performance.now();
  // Extra certificates are read at every start of Node, which would flatter every ratio to start-up.
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...env } });
  const result = { stdout: "", stderr: "", megabytes: 0 };
  for (const name of ["stdout", "stderr"] as const)
    child[name].setEncoding("utf8").on("data", (text) => (result[name] += text));
  const watch = watchMemory
    ? setInterval(() => (result.megabytes = Math.max(result.megabytes, megabytesOf(child.pid!))), 50)
    : undefined;
  return new Promise((resolve, reject) => {
    child.on("close", (code) => {
      clearInterval(watch);
      if (code === 0) resolve({ ...result, seconds: (performance.now() - began) / 1000 });
      else reject(new Error(`node ${args.join(" ")} exited with ${code}:\n${result.stderr}`));
    });
  });
}

export function razz(args: string[], options?: NodeOptions): Promise<Measured> {
  return node([RAZZ, ...args], options);
}

/** Plays a config with `razz run`. `command` is the script of another build. */
export async function play(
  config: Config & { hands: number },
  { workers = 1, files = {}, command = RAZZ, ...options }: PlayOptions = {},
): Promise<Played> {
  const hands = sized(config.hands, Math.min(config.hands, TINY_HANDS));
  const cwd = folder({ "bench.yaml": { seed: "bench", ...config, hands }, ...files });
  const result = await node([command, "run", "bench.yaml", "--out", "out", "--json", "--workers", String(workers)], {
    cwd,
    ...options,
  });
  const manifest: Played["manifest"] = JSON.parse(readFileSync(join(cwd, "out/manifest.json"), "utf8"));
  return {
    ...result,
    out: join(cwd, "out"),
    manifest,
    summary: JSON.parse(result.stdout),
    rate: manifest.handsPerSecond!,
  };
}

/** Runs each of some measurements in turn, so many times over, and gives the best (by default the highest) of each. */
export async function bestOf<const Each extends readonly (() => number | Promise<number>)[]>(
  times: number,
  measurements: Each,
  best = Math.max,
): Promise<{ [Index in keyof Each]: number }> {
  const values = measurements.map((): number[] => []);
  for (let turn = 0; turn < sized(times, 1); turn++) {
    for (const [index, measure] of measurements.entries()) values[index]!.push(await measure());
  }
  return values.map((each) => best(...each)) as { [Index in keyof Each]: number };
}

/** `4.51M`, `12.3k`. */
export function roughly(count: number): string {
  const [size, suffix] = count >= 1e6 ? [1e6, "M"] : count >= 1e3 ? [1e3, "k"] : [1, ""];
  return `${Number((count / size).toPrecision(3))}${suffix}`;
}

/** Rule bots: tight and loose in turn, each with parameters of its own. */
export function ruleBots(count: number): BotConfig[] {
  // A chance must stay below 1, so from the 72nd bot on it falls between those of earlier ones.
  const chanceOf = (index: number): number => 0.25 + ((index / 100) % 0.705);
  return Array.from({ length: count }, (_, index): BotConfig => ({
    name: `bot-${index}`,
    path: index % 2 === 0 ? "builtin:tight" : "builtin:loose",
    params: index % 2 === 0 ? { steal: chanceOf(index) } : { bluff: chanceOf(index) },
  }));
}
