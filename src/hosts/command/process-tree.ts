// A command may be a wrapper, such as a shell script, so what counts is the process with all that descend from it.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

interface Member {
  readonly pid: number;
  readonly bytes: number;
}

/** How often it is cheap to look: elsewhere than on Linux, a look starts `ps`. */
export const LOOK_MS: number = process.platform === "linux" ? 50 : 1000;

function fromProc(pid: number): Member[] {
  const tree: Member[] = [];
  try {
    // Mapped libraries are left out: they are shared, and a numerical one can be larger than the limit.
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const kilobytes = /RssAnon:\s*(\d+)/.exec(status) ?? /VmRSS:\s*(\d+)/.exec(status);
    tree.push({ pid, bytes: 1024 * Number(kilobytes?.[1] ?? 0) });
    for (const thread of readdirSync(`/proc/${pid}/task`)) {
      const children = readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [];
      for (const child of children) tree.push(...fromProc(Number(child)));
    }
  } catch {
    // It has just ended.
  }
  return tree;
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
  return treeOf(pid).reduce((sum, { bytes }) => sum + bytes, 0);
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
  for (const each of new Set([pid, ...treeOf(pid).map((member) => member.pid)])) killQuietly(each);
}
