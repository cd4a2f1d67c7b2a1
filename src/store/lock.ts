// The lock that keeps a results folder to one run.
import { randomUUID } from "node:crypto";
import { readlinkSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as z from "zod";
import { attempt, InputError, option } from "../base/errors.js";
import { statOf, textAt } from "../files/paths.js";
import { WriteError } from "../files/write.js";

const HOLDER = z.object({
  pid: z.int().min(1),
  host: z.string(),
  /** When the process began, where the system says so: process numbers are used again. */
  began: z.string().nullable(),
  /** The machine's boot and the namespace of process numbers, on Linux: containers may share a host name. */
  space: z.string().nullish(),
});

const HEARTBEAT_MS = 5000;
/** A process on another machine, or in another container, cannot be looked for, so its lock counts for as long as it keeps touching it. */
const SILENCE_MS = 60_000;

const SPACE =
  attempt(() => `${textAt("/proc/sys/kernel/random/boot_id")?.trim()} ${readlinkSync("/proc/self/ns/pid")}`) ?? null;

/** Takes a folder for this run alone, and returns the function that gives it back. A dead process's lock is taken over. */
export async function lockFolder(folder: string): Promise<() => void> {
  const path = join(folder, "lock");
  const { pid } = process;
  const mine = JSON.stringify({ pid, host: hostname(), began: beganAt(pid), space: SPACE, token: randomUUID() });
  const refusal = (why: string): InputError => new InputError(`${why}, or choose another ${option("out")}`);
  while (!create(path, mine)) {
    const seen = textAt(path);
    const holder = attempt(() => HOLDER.parse(JSON.parse(seen ?? "")));
    if (holder && isAlive(holder, path))
      throw refusal(`${folder} is in use by another run (process ${holder.pid} on ${holder.host}). Wait for it`);
    // An empty lock may be one that is being written this instant.
    if (!holder) await setTimeout(200);
    if (seen === undefined || textAt(path) !== seen) continue;
    if (!holder) throw refusal(`${path} is not a lock that razz made, and a run needs that name. Move it`);
    takeAway(path, seen);
  }

  const touch = (): unknown => textAt(path) === mine && attempt(() => utimesSync(path, new Date(), new Date()));
  const heartbeat = setInterval(touch, HEARTBEAT_MS).unref();
  return () => {
    clearInterval(heartbeat);
    if (textAt(path) === mine) rmSync(path, { force: true });
  };
}

function create(path: string, content: string): boolean {
  try {
    writeFileSync(path, content, { flag: "wx", flush: true });
    return true;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "EEXIST" && textAt(path) !== undefined) return false;
    if (syscall !== "open") rmSync(path, { force: true });
    throw new WriteError(path, error);
  }
}

/** Removes a stale lock. If another run was quicker and this is already its new one, it is put back. */
function takeAway(path: string, stale: string): void {
  const aside = `${path}.${process.pid}`;
  try {
    renameSync(path, aside);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return;
    throw new WriteError(path, error);
  }
  if (textAt(aside) === stale) rmSync(aside);
  else renameSync(aside, path);
}

function isAlive({ pid, host, began, space = SPACE }: z.infer<typeof HOLDER>, path: string): boolean {
  const isNear = host === hostname() && space === SPACE;
  if (isNear && began !== null) return beganAt(pid) === began;
  // Without its start time, a process of that number may be another one.
  return Date.now() - (statOf(path)?.mtimeMs ?? 0) < SILENCE_MS && (!isNear || exists(pid));
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** A living process's start time, on Linux. */
function beganAt(pid: number): string | null {
  const stat = textAt(`/proc/${pid}/stat`);
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return !fields || fields[0] === "Z" ? null : (fields[19] ?? null);
}
