// A pool of real workers on a Redis of the test's own.
import { Link, RunKeys } from "#src/pool/queue/link.js";
import { readSettings } from "#src/pool/queue/settings.js";
import { setTimeout } from "node:timers/promises";
import { afterEach, beforeEach, expect, vi } from "vitest";
import { program } from "../../needs.js";
import { folder, start } from "../../razz.js";
import { startRedis } from "../../../tools/redis.js";

export const HAS_REDIS = program("redis-server") !== null;
export const SECRET = "the-secret-of-these-tests";
export const PASSWORD = "pass/word#1";

const PATIENCE = { timeout: 60_000, interval: 25 };

/** Waits for something that is bound to come about, and gives it. */
export function eventually(look) {
  return vi.waitUntil(look, PATIENCE);
}

export function says({ output }, text) {
  return vi.waitFor(() => expect(output.stderr).toContain(text), PATIENCE);
}

/** Collects a library call's messages, for {@link says}. */
export function listener() {
  const output = { stderr: "" };
  return { output, hear: (text) => (output.stderr += `${text}\n`) };
}

/** Gives each test a server, and ends all that the test started. */
export function usePool() {
  const started = [];
  const closings = [];
  const pool = {
    redis: null,
    /** Starts a command on the queue. */
    start(cwd, args, env = {}) {
      const command = start(cwd, [...args, "--queue", pool.redis.url], env);
      started.push(command);
      return command;
    },
    /** Starts a worker with one thread, in a folder that holds no bot. */
    worker: (env = {}) => pool.start(folder(), ["worker", "--workers", "1"], env),
    async restartEmpty() {
      await pool.redis.stop();
      await setTimeout(200);
      pool.redis = await startRedis(folder(), { port: pool.redis.port, password: PASSWORD });
    },
    /** The one run that is posted: its keys and its BullMQ queue, through a link of the test's own. */
    async postedRun() {
      const link = await Link.open(readSettings(pool.redis.url), () => {});
      const id = await eventually(async () => [...(await RunKeys.survey(link)).keys()][0]);
      const keys = new RunKeys(link, id);
      const queue = keys.openQueue();
      closings.push(() => queue.close().finally(() => link.close()));
      /** The ids of the jobs that BullMQ has logged this event for. */
      const jobs = async (event) => {
        const entries = await pool.redis.client.xrange(queue.keys.events, "-", "+");
        return entries.filter(([, fields]) => fields[1] === event).map(([, fields]) => fields[3]);
      };
      return { keys, queue, jobs };
    },
    keys: () => pool.redis.client.keys("*"),
  };
  beforeEach(async () => {
    vi.stubEnv("RAZZ_QUEUE_SECRET", SECRET).stubEnv("RAZZ_QUEUE_TIMEOUT", "2s");
    pool.redis = await startRedis(folder(), { password: PASSWORD });
  });
  afterEach(async () => {
    for (const { child } of started) child.kill("SIGKILL");
    const ends = await Promise.all(started.splice(0).map(({ done }) => done));
    await Promise.all(closings.splice(0).map((close) => close()));
    await pool.redis.stop();
    vi.unstubAllEnvs();
    for (const { stdout, stderr } of ends) expectNoSecrets(stdout + stderr);
  });
  return pool;
}

export function expectNoSecrets(text) {
  for (const secret of [SECRET, PASSWORD, encodeURIComponent(PASSWORD)]) expect(text).not.toContain(secret);
}
