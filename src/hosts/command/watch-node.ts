// Imported by a command's `node` as it starts. It tells the arena which files the bot opens, and leads it to the stored
// or committed ones. It is also the module of the hook that it registers.
import fs from "node:fs";
import Module, { type ResolveFnOutput, type ResolveHook } from "node:module";
import { isAbsolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isMainThread } from "node:worker_threads";
import { Disk, watchedFs } from "../disk.js";
import type { Use } from "../reads.js";
import type { Note, Plan } from "./watch.js";

const OUTAGE_CODE = 75;
const LOG = process.env.RAZZ_WATCH!;
const plan = JSON.parse(fs.readFileSync(LOG, "utf8").split("\n")[0]!) as Plan;
const log = fs.openSync(LOG, "a");
const noted = new Set<string>();
let isBusy = false;

function note(path: string, use: Use): void {
  // What is missing now may be read later.
  const event = `${use} ${fs.existsSync(path)} ${path}`;
  if (noted.has(event)) return;
  noted.add(event);
  try {
    fs.appendFileSync(log, `${JSON.stringify({ path, use } satisfies Note)}\n`);
  } catch (error) {
    // The machine has failed, and not the bot.
    console.error(`cannot write ${LOG}: ${String(error)}`);
    process.exit(OUTAGE_CODE);
  }
}

const disk = new Disk(() => ({ ...plan, cwd: process.cwd() }), note);

/** The disk's own calls of `fs` come back here, and are not the bot's. */
function argument<T>(given: T, use: Use): T {
  if (isBusy) return given;
  isBusy = true;
  try {
    return disk.argument(given, use) as T;
  } finally {
    isBusy = false;
  }
}

function movedUrl(url: string): string {
  const path = url.startsWith("file:") ? fileURLToPath(url) : url;
  const place = isAbsolute(path) ? argument(path, "read") : path;
  return place === path ? url : pathToFileURL(place).href;
}

/** It answers at once if `next` does, and so serves both of Node's ways to add a hook. */
export const resolve: ResolveHook = (specifier, context, next) => {
  // `require` takes no URLs, and is led below.
  if ([...context.conditions].includes("require")) return next(specifier, context);
  const isRelative = specifier.startsWith(".") && context.parentURL?.startsWith("file:");
  // A file that is missing is noted too.
  if (isRelative) movedUrl(new URL(specifier, context.parentURL).href);
  const moved = (found: ResolveFnOutput): ResolveFnOutput => ({ ...found, url: movedUrl(found.url) });
  const found = next(movedUrl(specifier), context);
  return "url" in found ? moved(found) : found.then(moved);
};

for (const real of [fs, fs.promises]) Object.assign(real, watchedFs(real, { argument }));
Module.syncBuiltinESMExports();

// `require` has no public hook before Node 22.15.
const resolveFilename = Reflect.get(Module, "_resolveFilename") as (...args: unknown[]) => string;
Reflect.set(Module, "_resolveFilename", function (this: unknown, request: string, ...rest: unknown[]) {
  const path = resolveFilename.call(this, isAbsolute(request) ? argument(request, "look") : request, ...rest);
  return isAbsolute(path) ? argument(path, "read") : path;
});
// Node 20 has only `register`, and Node 26 warns of it.
const { registerHooks } = Module as { registerHooks?: (hooks: { resolve: ResolveHook }) => void };
if (registerHooks) registerHooks({ resolve });
else if (isMainThread) Module.register(import.meta.url);
