/** Ends a process of ours that may have ended already. */
export function killQuietly(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It is gone.
  }
}

/** Ends a process that leads its own group, and all that it started. Windows has no groups. */
export function killGroup(pid: number): void {
  if (process.platform !== "win32") killQuietly(-pid);
  killQuietly(pid);
}
