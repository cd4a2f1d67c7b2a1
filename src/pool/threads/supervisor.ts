// The entry point of the child process that holds the threads. A thread does not contain a bot (a growing array aborts
// the whole process), so this process is the one that is lost, and the coordinator carries on.
import { rmSync } from "node:fs";
import { killGroup } from "../../hosts/command/process-tree.js";
import { processFolderOf } from "../../hosts/placement.js";
import { freeDeadBuffers, watchMemory } from "./memory.js";
import { type Assignment, type Brief, type FromSupervisor, receiveFiles, type ToSupervisor } from "./messages.js";
import { type ThreadListener, TICK_MS, WatchedThread } from "./watched-thread.js";

/** A short job has only one thread, until its tasks have had to wait for this long. */
const PATIENCE_MS = 200;

const workers = Number(process.argv[2]);
const queue: Assignment[] = [];
let brief: Brief | null = null;
let followsOwners = false;
const listener: ThreadListener = {
  onNews: (id, news) => send({ kind: "news", id, news }),
  onUnowned: () => void (followsOwners = true),
  onFree(assignment, outcome) {
    if (assignment && outcome) send({ kind: "outcome", id: assignment.id, outcome });
    else if (assignment) queue.unshift({ ...assignment, task: { ...assignment.task, alone: true } });
    dispatch();
  },
};
// The first thread boots while the coordinator is still reading the config.
const threads = [startThread()];
let waitedMs = 0;

function send(message: FromSupervisor): void {
  process.send!(message, undefined, undefined, freeDeadBuffers);
}

function startThread(): WatchedThread {
  const thread = new WatchedThread(listener, followsOwners);
  if (brief) thread.brief(brief);
  return thread;
}

function startThreads(count: number): void {
  while (threads.length < count) threads.push(startThread());
}

function lanesOf({ task }: Assignment): number {
  return Math.min(workers, task.mostThreads ?? workers);
}

function dispatch(): void {
  for (let index = 0; index < threads.length && queue.length > 0; index++) {
    const next = queue.findIndex((assignment) => index < lanesOf(assignment));
    if (next < 0) return;
    if (threads[index]!.broken) threads[index] = startThread();
    // The first thread may well be done before another has booted.
    else if (index > 0 && !threads[index]!.isReady) continue;
    if (threads[index]!.assignment !== null) continue;
    const assignment = queue.splice(next, 1)[0]!;
    threads[index]!.assign({
      ...assignment,
      task: { ...assignment.task, lane: index, lanes: lanesOf(assignment) },
    });
  }
}

process.on("message", (message: ToSupervisor) => {
  if (message.kind === "task") {
    queue.push(message);
    if (message.task.mostThreads !== undefined) startThreads(lanesOf(message));
    return dispatch();
  }
  brief = { ...message, job: receiveFiles(message, leave) };
  const folder = processFolderOf(message.entries.map((entry) => brief!.job.entries[entry]!.bot));
  if (folder !== null) process.chdir(folder);
  const fileBytes = message.fileSizes.reduce((sum, size) => sum + size, 0);
  threads[0]!.brief(brief);
  if (!message.isShort) startThreads(workers);
  const lookAtMemory = watchMemory(message, workers, fileBytes);
  setInterval(() => {
    for (const thread of threads) thread.tick();
    const excess = lookAtMemory(threads);
    if (excess) send(excess);
    if (queue.some(({ task }) => task.mostThreads === undefined)) waitedMs += TICK_MS;
    if (waitedMs >= PATIENCE_MS) startThreads(workers);
  }, TICK_MS);
});

/** The coordinator has gone, and has left nobody else to clear up. */
function leave(): void {
  try {
    rmSync(process.env.RAZZ_SCRATCH!, { recursive: true, force: true });
  } finally {
    killGroup(process.pid);
  }
}

process.on("disconnect", leave);
if (!process.connected) leave();
// A scheduler may signal every process of a job. The coordinator decides when this one goes.
process.on("SIGINT", () => {}).on("SIGTERM", () => {});
