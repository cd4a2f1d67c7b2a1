import type { Played } from "#src/play/tasks/play.js";
import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Job } from "#src/pool/job.js";
import { Link } from "#src/pool/queue/link.js";
import { serve } from "#src/pool/queue/serve.js";
import { readSettings } from "#src/pool/queue/settings.js";
import type { Done, Outcome, Task } from "#src/pool/task.js";
import { ThreadPool } from "#src/pool/threads/pool.js";
import type { Config } from "razz-arena";
import { startRedis } from "../../redis.ts";
import { bestOf, type Figure, folder, play, RAZZ, razz, roughly, sized } from "../measure.ts";

const env = { RAZZ_QUEUE_SECRET: randomBytes(32).toString("hex") };
const HEADS_UP: Config = { seed: "bench", bots: ["builtin:tight", "builtin:loose"] };
const ROUND_ROBIN: Config = { seed: "bench", format: "round-robin", bots: Array(12).fill("builtin:random") };
const MACHINES = sized(50, 2);
const CORES_EACH = 20;
/** How long the stand-ins take over one round. */
const ROUND_MS = sized(1000, 100);

type Redis = Awaited<ReturnType<typeof startRedis>>;

export default async function (figure: Figure): Promise<void> {
  const redis = await startRedis(folder());
  try {
    await twoWorkers(figure, redis);
    await thousandCores(figure, redis, "heads-up", HEADS_UP);
    await thousandCores(figure, redis, "66 tables", ROUND_ROBIN);
  } finally {
    await redis.stop();
  }
}

function start(args: string[], cwd?: string): { child: ChildProcess; stop: () => Promise<unknown> } {
  const child = spawn(process.execPath, [RAZZ, ...args], { cwd, env: { ...process.env, ...env }, stdio: "ignore" });
  const ended = once(child, "exit");
  return { child, stop: () => (child.kill("SIGTERM"), ended) };
}

async function twoWorkers(figure: Figure, { url }: Redis): Promise<void> {
  const config = { ...HEADS_UP, hands: sized(4e6, 2000) };
  const workers = [0, 1].map(() => start(["worker", "--workers", "1", "--queue", url]));
  const onQueue = async () => {
    const cwd = folder({ "bench.yaml": config });
    await razz(["run", "bench.yaml", "--out", "out", "--queue", url], { cwd, env });
    return JSON.parse(readFileSync(`${cwd}/out/manifest.json`, "utf8")).handsPerSecond;
  };
  try {
    const [local, queued] = await bestOf(2, [async () => (await play(config, { workers: 2 })).rate, onQueue]);
    const from = `${roughly(queued)} and ${roughly(local)} hands/s`;
    figure("two one-core workers against two threads", queued / local, { atLeast: 0.85, from });
  } finally {
    await Promise.all(workers.map(({ stop }) => stop()));
  }
}

/**
 * A real run feeds 1,000 cores that do not exist. The workers are real but for their threads, which wait as long as
 * the batch should take and then answer with a copy of a real result.
 */
async function thousandCores(figure: Figure, redis: Redis, name: string, config: Config): Promise<void> {
  const tally = { batches: 0, rounds: 0 };
  const threads = new ThreadPool({ workers: 1, onPrint() {} });
  const results = new Map<string, Promise<Outcome>>();
  let isOpen = false;
  const standIn = {
    open(job: Job) {
      if (!isOpen) threads.open(job);
      isOpen = true;
      return standIn;
    },
    async run(task: Task): Promise<Outcome> {
      const isPlay = task.name === "play" && !task.alone;
      const key = isPlay ? "play" : `${task.name} ${task.tables.join()}`;
      if (!results.has(key)) results.set(key, threads.run(isPlay ? { ...task, to: task.from + 1 } : task));
      const outcome = (await results.get(key)) as Done<Played>;
      if (!isPlay) return outcome;
      const rounds = task.to - task.from;
      await setTimeout(rounds * ROUND_MS, null, { ref: false });
      tally.batches++;
      tally.rounds += rounds;
      const totals = { ...outcome.value.totals, rounds };
      return { ...outcome, ms: rounds * ROUND_MS, value: { ...outcome.value, totals } };
    },
    async close() {},
  };

  const stop = new AbortController();
  const machines = Array.from({ length: MACHINES }, async (_, id) => {
    const link = await Link.open(readSettings(redis.url, env), console.error);
    await serve(
      {
        id: String(id),
        name: `stand-in ${id}`,
        link,
        cores: CORES_EACH,
        log() {},
        startThreads: () => standIn as unknown as ThreadPool,
      },
      stop.signal,
    );
    link.close();
  });
  const run = start(["run", "bench.yaml", "--queue", redis.url], folder({ "bench.yaml": { ...config, hands: 1e9 } }));
  const look = async () => ({
    ...tally,
    ms: performance.now(),
    run: cpuMsOf(run.child.pid!),
    redis: cpuMsOf(Number(/process_id:(\d+)/.exec(await redis.client.info("server"))![1])),
  });
  const batchesUpTo = async (count: number) => {
    while (tally.batches < count && run.child.exitCode === null) await setTimeout(100);
  };
  try {
    await batchesUpTo(sized(3000, 10));
    const before = await look();
    await batchesUpTo(sized(5000, tally.batches + 10));
    const after = await look();
    const spent = (what: keyof typeof after) => after[what] - before[what];
    const playedMs = spent("rounds") * ROUND_MS;
    figure(`${name}: ms of CPU for a batch, in the coordinator`, spent("run") / spent("batches"));
    figure(`${name}: ms of CPU for a batch, in Redis`, spent("redis") / spent("batches"));
    figure(`${name}: cores that one coordinator can feed`, playedMs / Math.max(spent("run"), spent("redis")), {
      atLeast: 1000,
      from: `batches of ${(playedMs / spent("batches") / 1000).toFixed(1)}s; ${Math.round(playedMs / spent("ms"))} of 1,000 stand-ins were kept busy`,
    });
  } finally {
    await run.stop();
    stop.abort();
    await Promise.all([...machines, threads.close()]);
  }
}

/** Of all of a process's threads. Linux only: it counts in hundredths of a second. */
function cpuMsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]!.split(" ");
  return 10 * (Number(fields[11]) + Number(fields[12]));
}
