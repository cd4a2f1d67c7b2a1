// Imported by a command's `node` as it starts. It tells the arena which files the bot opens, and leads it to the stored
// or committed ones. It is also the module of the hook that it registers.
import fs from "node:fs";
import Module, { type ResolveHook } from "node:module";
import { isAbsolute, join, relative, resolve as absolute, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isMainThread } from "node:worker_threads";
import type { Note, Plan } from "./watch.js";

type Call = (this: unknown, ...args: unknown[]) => unknown;

const OUTAGE_CODE = 75;
const LOG = process.env.RAZZ_WATCH!;
const { appendFileSync, existsSync, openSync, readFileSync, realpathSync } = fs;
const { moves } = JSON.parse(readFileSync(LOG, "utf8").split("\n")[0]!) as Plan;
const log = openSync(LOG, "a");
const noted = new Set<string>();

const isPackage = (path: string): boolean => path.split(sep).includes("node_modules");
const isIn = (folder: string, path: string): boolean => (path + sep).startsWith(join(folder, sep));

/** Where the bot should meet this path. */
function moved(asked: string): string {
  return moves.reduce((path, [from, to]) => {
    const real = existsSync(path) ? realpathSync(path) : path;
    const there = join(to, relative(from, real));
    return isIn(from, real) && !isIn(to, path) && !isPackage(real) && existsSync(there) ? there : path;
  }, asked);
}

function note(path: string, written = false): string {
  const line = `${JSON.stringify({ path, use: written ? "write" : "read" } satisfies Note)}\n`;
  if (noted.has(line)) return path;
  noted.add(line);
  try {
    appendFileSync(log, line);
  } catch (error) {
    // The machine has failed, and not the bot.
    console.error(`cannot write ${LOG}: ${String(error)}`);
    process.exit(OUTAGE_CODE);
  }
  return path;
}

function isForWriting(flags: unknown): boolean {
  const { O_WRONLY, O_TRUNC } = fs.constants;
  return typeof flags === "number"
    ? (flags & (O_WRONLY | O_TRUNC)) !== 0
    : typeof flags === "string" && /[wa]/.test(flags);
}

function watch(owner: object, name: string, writes: (second: unknown) => boolean): void {
  const original = Reflect.get(owner, name) as Call;
  const watched: Call = function (file, ...rest) {
    const given = file instanceof URL && file.protocol === "file:" ? fileURLToPath(file) : file;
    if (typeof given !== "string") return original.call(this, file, ...rest);
    const [path, written] = [absolute(given), writes(rest[0])];
    const place = note(written ? path : moved(path), written);
    return original.call(this, place === path ? file : place, ...rest);
  };
  Reflect.set(owner, name, Object.defineProperties(watched, Object.getOwnPropertyDescriptors(original)));
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  const movedUrl = (url: string): string => {
    const path = url.startsWith("file:") ? fileURLToPath(url) : url;
    return isAbsolute(path) && note(moved(path)) !== path ? pathToFileURL(moved(path)).href : url;
  };
  const isRelative = specifier.startsWith(".") && context.parentURL?.startsWith("file:");
  // A file that is missing is noted too.
  if (isRelative) movedUrl(new URL(specifier, context.parentURL).href);
  const found = await next(movedUrl(specifier), context);
  return { ...found, url: movedUrl(found.url) };
};

for (const [name, writes] of [
  ["open", isForWriting],
  ["readFile", () => false],
  ["writeFile", () => true],
  ["appendFile", () => true],
] as const) {
  watch(fs, name, writes);
  watch(fs, `${name}Sync`, writes);
  watch(fs.promises, name, writes);
}
Module.syncBuiltinESMExports();

// `require` has no public hook before Node 22.15.
const resolveFilename = Reflect.get(Module, "_resolveFilename") as Call;
Reflect.set(Module, "_resolveFilename", function (this: unknown, request: string, ...rest: unknown[]) {
  const path = resolveFilename.call(this, isAbsolute(request) ? moved(request) : request, ...rest) as string;
  return isAbsolute(path) ? note(moved(path)) : path;
});
if (isMainThread) Module.register(import.meta.url);
