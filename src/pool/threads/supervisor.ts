// The entry point of the child process that holds the threads. A thread does not contain a bot (a growing array aborts
// the whole process), so this process is the one that is lost, and the coordinator carries on.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { killGroup } from "../../hosts/command/process-tree.js";
import { processFolderOf } from "../../hosts/placement.js";
import { isFreezeout } from "../../match/terms.js";
import { entryOf } from "./blame.js";
import { freeDeadBuffers } from "./buffers.js";
import { type Assignment, type Brief, type FromSupervisor, receiveFiles, type ToSupervisor } from "./messages.js";
import { TICK_MS, WatchedThread } from "./watched-thread.js";

/** A thread takes as long to boot and warm up as fast bots take over this many hands. */
const FEW_HANDS = 20_000;
/** A job of so few has only one thread, until its tasks have had to wait for this long. */
const PATIENCE_MS = 200;
/** What a process with no bots in it takes, over and above the allowance. */
const OWN_BYTES = 128 * 2 ** 20;

const workers = Number(process.argv[2]);
const queue: Assignment[] = [];
// By lane. The first boots while the coordinator is still reading the config.
const threads = [new WatchedThread()];
let brief: Brief;
let lastBytes = 0;
/** By how much memory grew while each entry was at work on the first thread, and the call in which that was last seen. */
const growth = new Map<number, { bytes: number; call: Int32Array }>();

function send(message: FromSupervisor): void {
  process.send!(message, undefined, undefined, freeDeadBuffers);
}

function openLanes(count: number): void {
  while (threads.length < Math.min(count, workers)) void serveLane(threads.push(new WatchedThread()) - 1);
}

/** Plays tasks one after another, on a thread that is replaced whenever it breaks down. */
async function serveLane(lane: number): Promise<never> {
  // The first thread may well be done before another has booted.
  if (lane > 0) await threads[lane]!.booted;
  for (;;) {
    const next = queue.findIndex(({ task }) => lane < (task.lanes ?? workers));
    if (next < 0) await once(process, "message");
    else await play(lane, queue.splice(next, 1)[0]!);
  }
}

async function play(lane: number, { id, task }: Assignment): Promise<void> {
  const pastNews = [...(task.pastNews ?? [])];
  const onNews = (news: unknown): void => {
    pastNews.push(news);
    send({ kind: "news", id, news });
  };
  const own = { ...task, pastNews, lane, lanes: Math.min(workers, task.lanes ?? workers) };
  for (let hang; ; own.alone = true) {
    if (threads[lane]!.isBroken) threads[lane] = new WatchedThread();
    const ending = await threads[lane]!.play(brief, own, onNews, hang);
    if (ending.kind !== "unclear") return send({ kind: "outcome", id, outcome: ending });
    hang = ending.hang ?? hang;
  }
}

/** Threads share one process, so their memory is limited together. */
function watchMemory(limit: number): void {
  const bytes = process.memoryUsage.rss();
  const call = threads[0]!.currentCall.slice();
  const entry = entryOf(brief.job, call);
  if (entry !== null) growth.set(entry, { bytes: (growth.get(entry)?.bytes ?? 0) + bytes - lastBytes, call });
  lastBytes = bytes;
  if (bytes <= limit) return;
  // Whoever happens to be at work as the limit is passed may be innocent: the blame goes to whoever took the most.
  send({ kind: "memory", greediest: [...growth.values()].toSorted((a, b) => b.bytes - a.bytes)[0]?.call ?? null });
}

// Each lane with nothing to do waits for a message.
process.setMaxListeners(0).on("message", (message: ToSupervisor) => {
  if (message.kind === "task") {
    queue.push(message);
    return openLanes(message.task.lanes ?? 1);
  }
  const { job } = (brief = { ...message, job: receiveFiles(message, leave) });
  const folder = processFolderOf(message.entries.map((entry) => job.entries[entry]!.bot));
  if (folder !== null) process.chdir(folder);
  void serveLane(0);
  if (isFreezeout(job.terms) || job.length * job.tables.length > FEW_HANDS) openLanes(workers);
  const allowance = workers * (job.versions ?? 1) * job.limits.memoryBytes;
  const limit = message.fileSizes.reduce((sum, size) => sum + size, OWN_BYTES + allowance);
  lastBytes = process.memoryUsage.rss();
  let waitedMs = 0;
  setInterval(() => {
    for (const thread of threads) thread.tick();
    watchMemory(limit);
    if (queue.some(({ task }) => task.lanes === undefined)) waitedMs += TICK_MS;
    if (waitedMs >= PATIENCE_MS) openLanes(workers);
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
