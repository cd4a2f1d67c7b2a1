// A command may be a wrapper, such as a shell script, so what counts is the process with all that descend from it.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { attempt } from "../../base/errors.js";
import { textAt } from "../../files/paths.js";

interface Member {
  readonly pid: number;
  readonly bytes: number;
}

/** How often it is cheap to look: elsewhere than on Linux, a look starts `ps`. */
export const LOOK_MS: number = process.platform === "linux" ? 50 : 1000;

/** Sharing is measured again after this many times what that took. */
const REST = 30;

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

function fromPs(root: number): Member[] {
  const ps = attempt(() => execFileSync("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "rss="], { encoding: "utf8" }));
  const rows = (ps ?? "").split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const below = ([pid, , kilobytes]: number[]): Member[] => [
    { pid: pid!, bytes: 1024 * kilobytes! },
    ...rows.filter(([, parent]) => parent === pid).flatMap(below),
  ];
  return rows.filter(([pid]) => pid === root).flatMap(below);
}

function treeOf(pid: number): Member[] {
  return process.platform === "linux" ? fromProc(pid) : process.platform === "win32" ? [] : fromPs(pid);
}

/** Gives a check of whether a process and its descendants hold more than `limit`. It passes where that cannot be told. */
export function memoryCheck(pid: number, limit: number): () => boolean {
  // Forked processes share memory, which is then counted twice. Only a new measure of that can fail the check.
  let [twice, until] = [0, 0];
  return () => {
    const [tree, began] = [treeOf(pid), performance.now()];
    const bytes = tree.reduce((sum, member) => sum + member.bytes, 0);
    if (bytes <= limit || (bytes - twice <= limit && began < until)) return false;
    if (process.platform === "linux") twice = tree.reduce((sum, member) => sum + member.bytes - shareOf(member), 0);
    until = began + REST * (performance.now() - began);
    return bytes - twice > limit;
  };
}

/** Ends a process of ours that may have ended already. */
function killQuietly(pid: number): void {
  attempt(() => process.kill(pid, "SIGKILL"));
}

/** Ends a process of ours and its descendants. */
export function killTree(pid: number): void {
  for (const each of new Set([pid, ...treeOf(pid).map((member) => member.pid)])) killQuietly(each);
}

/** Whether a process, or one that descends from it, is waiting for standard input. Only Linux tells. */
export function awaitsInput(root: number): boolean {
  const read = process.arch === "x64" ? "0 0x0 " : "63 0x0 ";
  return fromProc(root).some(({ pid }) => textAt(`/proc/${pid}/syscall`)?.startsWith(read));
}

/** Ends a process that leads its own group, and all that it started. Windows has no groups. */
export function killGroup(pid: number): void {
  if (process.platform !== "win32") killQuietly(-pid);
  killQuietly(pid);
}
