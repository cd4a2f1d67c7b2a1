// These workers live in the test's own process, and are given messages that the test makes.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { serialize } from "node:v8";
import { Worker } from "bullmq";
import { afterEach, describe, expect, test, vi } from "vitest";
import { loadExperiment } from "#src/experiment/load.js";
import { worker } from "../../../dist/index.js";
import { jobOf } from "#src/pool/job.js";
import { Link, RunKeys } from "#src/pool/queue/link.js";
import { Signer, toJson, VERSIONS } from "#src/pool/queue/messages.js";
import { QueuePool } from "#src/pool/queue/pool.js";
import { readSettings } from "#src/pool/queue/settings.js";
import { folder } from "../../razz.js";
import { eventually, HAS_REDIS, listener, says, SECRET, usePool } from "./pool.js";

const LOAD = {
  name: "unscored",
  input: null,
  from: 0,
  to: 0,
  deals: 1,
  tables: [0],
  stored: [],
  fresh: [],
  alone: false,
};
const OTHER_RUN = "0".repeat(32);

function signedLoad(secret, run, purpose) {
  return new Signer(secret, run).sign(purpose, serialize(LOAD)).toString("base64");
}

test("a signature is good for one secret, one run, one purpose and one body", () => {
  const signed = new Signer(SECRET, "a").sign("task t1", Buffer.from("body"));
  expect(String(new Signer(SECRET, "a").verify("task t1", signed))).toBe("body");
  expect(new Signer("another", "a").verify("task t1", signed)).toBeNull();
  expect(new Signer(SECRET, "b").verify("task t1", signed)).toBeNull();
  expect(new Signer(SECRET, "a").verify("task t2", signed)).toBeNull();
  expect(new Signer(SECRET, "a").verify("task t1", signed.subarray(0, -1))).toBeNull();
  expect(new Signer(SECRET, "a").verify("task t1", Buffer.alloc(0))).toBeNull();
});

describe.skipIf(!HAS_REDIS)("the two sides of a queue (needs redis-server)", () => {
  const pool = usePool();
  const endings = [];
  afterEach(() => Promise.all(endings.splice(0).map((end) => end())));

  function startWorker() {
    const { output, hear } = listener();
    const stop = new AbortController();
    const done = worker({ queue: pool.redis.url, workers: 1, signal: stop.signal, onWarning: hear, onStatus: hear });
    endings.push(() => (stop.abort(), done));
    return { output };
  }

  /** A run's side, with a bot that leaves a mark when it is loaded. Its test match loads the bots of `tables`. */
  async function connect(tables) {
    const mark = join(folder(), "mark");
    const code = `import { writeFileSync } from "node:fs"; writeFileSync(${JSON.stringify(mark)}, "");
      export default () => ({ act: () => "call" });`;
    const config = folder({ "bot.js": code, "e.yaml": { hands: 10, bots: ["./bot.js", "builtin:call"] } });
    const job = await jobOf(loadExperiment(join(config, "e.yaml")));
    const { output, hear } = listener();
    const link = await Link.open(readSettings(pool.redis.url), hear);
    endings.push(() => link.close());
    const posted = { job, tests: [{ task: { ...LOAD, tables }, hash: null }] };
    return { output, link, posted, mark, botPath: join(config, "bot.js") };
  }

  test("never run a task, or take an answer, that is not signed for its place", async () => {
    const run = await connect([]);
    const tasks = await QueuePool.open(run.link, run.posted);
    const { keys, queue, jobs } = await pool.postedRun();
    const served = startWorker();
    await says(served, "Serving");

    const wrong = [
      signedLoad("another", keys.id, "task x0"),
      signedLoad(SECRET, OTHER_RUN, "task x1"),
      signedLoad(SECRET, keys.id, "task x0"),
      {},
    ];
    for (const [index, data] of wrong.entries()) await queue.add("task", data, { jobId: `x${index}` });
    await eventually(async () => (await jobs("failed")).length === wrong.length);
    await says(served, "has a wrong signature, and is not run");

    const refused = await tasks.run({ ...LOAD, name: pathToFileURL(run.botPath).href });
    expect(refused.kind).toBe("refused");
    expect(existsSync(run.mark)).toBe(false);

    const [, outcome] = await Promise.all([
      keys.reply(new Signer("another", keys.id).sign("reply", serialize({ id: "t1", outcome: { kind: "bug" } }))),
      tasks.run(LOAD),
    ]);
    expect([outcome.kind, existsSync(run.mark)]).toEqual(["done", true]);
    await says(run, "A reply with a wrong signature is ignored");
    await tasks.close();
    expect(await pool.keys()).toEqual([]);
  });

  test("both say so when their secrets differ", async () => {
    const run = await connect([0]);
    const tasks = await QueuePool.open(run.link, run.posted);
    vi.stubEnv("RAZZ_QUEUE_SECRET", "another-secret-altogether");
    await says(startWorker(), "RAZZ_QUEUE_SECRET is not the one");
    await says(run, "Has a worker got another RAZZ_QUEUE_SECRET?");
    expect([tasks.workers, existsSync(run.mark)]).toEqual([0, false]);
    await tasks.close();
  });

  test("do not work together if their versions differ, or if the bots are not signed", async () => {
    const { link, posted, mark } = await connect([0]);
    const post = async (digit, versions, jobSecret) => {
      const id = digit.repeat(32);
      const notice = new Signer(SECRET, id).sign("notice", toJson({ name: "e", versions, timeoutMs: 2000 }));
      await new RunKeys(link, id).post(notice, new Signer(jobSecret, id).sign("job", serialize(posted)), 100_000);
      return id;
    };
    const older = await post("1", { ...VERSIONS, razz: "0.0.1" }, SECRET);
    await post("2", { ...VERSIONS, v8Format: 99, node: "v99.0.0" }, SECRET);
    await post("3", VERSIONS, "another");
    const served = startWorker();
    for (const text of ["the run has 0.0.1", "the run's Node v99.0.0", "have a wrong signature"])
      await says(served, text);
    expect(String(await new RunKeys(link, older).takeReplies(link.redis))).toContain("the run has 0.0.1");
    expect(existsSync(mark)).toBe(false);
  });

  test("hand back a task whose bots fail to load after the test match, and blame the worker", async () => {
    const run = await connect([]);
    const [first, second] = run.posted.job.entries;
    const entries = [{ ...first, bot: { ...first.bot, problem: "no room on this machine" } }, second];
    const tasks = await QueuePool.open(run.link, { ...run.posted, job: { ...run.posted.job, entries } });
    const settled = vi.fn<() => void>();
    void tasks.run(LOAD).then(settled);
    const { queue } = await pool.postedRun();
    for (const side of [startWorker(), run]) await says(side, "no room on this machine");
    await eventually(() => queue.getWaitingCount());
    expect(settled).not.toHaveBeenCalled();
    await tasks.close();
  });

  test("give up on a task that five workers die with", async () => {
    const run = await connect([]);
    const tasks = await QueuePool.open(run.link, run.posted);
    const outcome = tasks.run(LOAD);
    const { keys } = await pool.postedRun();
    const dying = new Worker(keys.id, null, { ...keys.bullOptions, lockDuration: 1 });
    for (let turn = 0; turn < 5; turn++) await eventually(() => dying.getNextJob("token", { block: false }));
    expect((await outcome).problems[0]).toContain("5 workers in turn fell silent");
    await dying.close(true);
    await tasks.close();
  });
});
