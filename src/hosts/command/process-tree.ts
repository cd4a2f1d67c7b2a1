// A command may be a wrapper, such as a shell script, so what counts is the process with all that descend from it.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";

interface Member {
  readonly pid: number;
  readonly bytes: number;
}

/** How often it is cheap to look: elsewhere than on Linux, a look starts `ps`. */
export const LOOK_MS: number = process.platform === "linux" ? 50 : 1000;

/** Sharing is measured again once processes of this size have come or gone, or after this many times what it took. */
const DRIFT_BYTES = 16 * 2 ** 20;
const REST = 30;

/** The last measure of how much of each tree's memory is counted more than once. */
const measures = new Map<number, { tree: Member[]; twice: number; until: number }>();

function bytesIn(text: string, field: string): number | null {
  const found = new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(text);
  return found && 1024 * Number(found[1]);
}

/** Memory that no file on disk stands behind, whether it is private or mapped to be shared. */
function ownBytesIn(text: string, prefix: string): number | null {
  const unshared = bytesIn(text, `${prefix}Anon`);
  return unshared === null ? null : unshared + (bytesIn(text, `${prefix}Shmem`) ?? 0);
}

function fromProc(pid: number, parentSizes = ""): Member[] {
  const tree: Member[] = [];
  try {
    // Mapped libraries are left out: they are shared, and a numerical one can be larger than the limit.
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    // A child that is about to run another program may still be living in its parent's memory.
    const sizes = String(status.match(/^(VmSize|Rss).*/gm));
    const bytes = sizes === parentSizes ? 0 : (ownBytesIn(status, "Rss") ?? bytesIn(status, "VmRSS") ?? 0);
    tree.push({ pid, bytes });
    for (const thread of readdirSync(`/proc/${pid}/task`)) {
      const children = readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [];
      for (const child of children) tree.push(...fromProc(Number(child), sizes));
    }
  } catch {
    // It has just ended.
  }
  return tree;
}

/** A process's memory, with each page divided among those that share it. The kernel has to visit every page for this. */
function shareOf({ pid, bytes }: Member): number {
  try {
    const rollup = readFileSync(`/proc/${pid}/smaps_rollup`, "utf8");
    return Math.min(bytes, ownBytesIn(rollup, "Pss_") ?? bytesIn(rollup, "Pss") ?? 0);
  } catch (error) {
    // It has just ended, or the kernel does not tell.
    return (error as NodeJS.ErrnoException).code !== "ESRCH" && existsSync(`/proc/${pid}`) ? bytes : 0;
  }
}

/**
 * How much of a tree's memory is counted more than once, because forked processes share it. It grows only by a fork,
 * so an old measure never overcharges the same processes, and what they allocate since is seen in full.
 */
function countedTwice(root: number, tree: Member[]): number {
  const began = performance.now();
  const last = measures.get(root);
  const missing = (these: Member[], from: Member[]): number =>
    sumOf(these.filter(({ pid }) => !from.some((other) => other.pid === pid)));
  if (last && began < last.until && missing(tree, last.tree) + missing(last.tree, tree) < DRIFT_BYTES)
    return last.twice;
  const twice = tree.reduce((sum, member) => sum + member.bytes - shareOf(member), 0);
  measures.set(root, { tree, twice, until: began + REST * (performance.now() - began) });
  return twice;
}

function sumOf(tree: Member[]): number {
  return tree.reduce((sum, { bytes }) => sum + bytes, 0);
}

function fromPs(root: number): Member[] {
  try {
    const rows = execFileSync("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "rss="], { encoding: "utf8" })
      .split("\n")
      .map((row) => row.trim().split(/\s+/).map(Number));
    const below = ([pid, , kilobytes]: number[]): Member[] => [
      { pid: pid!, bytes: 1024 * kilobytes! },
      ...rows.filter(([, parent]) => parent === pid).flatMap(below),
    ];
    return rows.filter(([pid]) => pid === root).flatMap(below);
  } catch {
    return [];
  }
}

function treeOf(pid: number): Member[] {
  return process.platform === "linux" ? fromProc(pid) : process.platform === "win32" ? [] : fromPs(pid);
}

/** The memory that a process and its descendants hold, or 0 where that cannot be told. */
export function bytesOfTree(pid: number): number {
  const tree = treeOf(pid);
  const mayShare = process.platform === "linux" && sumOf(tree.slice(1)) > DRIFT_BYTES;
  return sumOf(tree) - (mayShare ? countedTwice(pid, tree) : 0);
}

/** Ends a process of ours that may have ended already. */
export function killQuietly(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It is gone.
  }
}

/** Ends a process of ours and its descendants. */
export function killTree(pid: number): void {
  measures.delete(pid);
  for (const each of new Set([pid, ...treeOf(pid).map((member) => member.pid)])) killQuietly(each);
}

/** Whether a process, or one that descends from it, is waiting for standard input. Only Linux tells. */
export function awaitsInput(root: number): boolean {
  const read = process.arch === "x64" ? "0 0x0 " : "63 0x0 ";
  return fromProc(root).some(({ pid }) => {
    try {
      return readFileSync(`/proc/${pid}/syscall`, "utf8").startsWith(read);
    } catch {
      return false;
    }
  });
}

/** Ends a process that leads its own group, and all that it started. Windows has no groups. */
export function killGroup(pid: number): void {
  if (process.platform !== "win32") killQuietly(-pid);
  killQuietly(pid);
}
