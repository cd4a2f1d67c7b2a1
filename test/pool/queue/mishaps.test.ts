import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { run } from "../../../dist/index.js";
import { folder, read } from "../../razz.js";
import { eventually, expectNoSecrets, HAS_REDIS, says, usePool } from "./pool.js";

/** It dawdles while the file that SLOW names exists, so that a run lasts for as long as a test needs. */
const BOT = `
  import { existsSync } from "node:fs";
  export default ({ files }) => {
    if (process.env.SLOW && existsSync(process.env.SLOW)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15);
    return { act: (view) => (view.lowCards(files["limit.bin"][0]) >= 3 ? "raise" : { fold: 0.3, call: 0.7 }) };
  };`;

describe.skipIf(!HAS_REDIS)("a run on a queue (needs redis-server)", () => {
  const pool = usePool();

  test("has the local run's bytes, whatever befalls its workers, its tasks, Redis and itself", async () => {
    const bots = [{ path: "./bot.js", files: ["limit.bin"] }, "builtin:random"];
    const config = { seed: 7, hands: 32_001, dealsPerMatch: 4, bots };
    const cwd = folder({ "e.yaml": config, "bot.js": BOT, "limit.bin": new Uint8Array([8]), slow: "" });
    const slow = { SLOW: join(cwd, "slow") };
    const args = ["run", "e.yaml", "--out", "out"];

    // There is no worker, and then one joins late.
    const first = pool.start(cwd, args);
    const { queue, jobs } = await pool.postedRun();
    const completed = () => jobs("completed");
    const activeJob = () => eventually(async () => (await queue.getActive())[0]);
    await says(first, "the run is waiting");
    const doomed = pool.worker(slow);
    await says(first, "1 worker");
    await eventually(async () => (await completed()).length > 4);

    // It is killed in mid-task, and another plays that task.
    doomed.child.kill("SIGKILL");
    const second = pool.worker(slow);
    const stalled = await eventually(async () => (await jobs("stalled"))[0]);
    await eventually(async () => (await completed()).includes(stalled));

    // A task is delivered twice.
    const copy = await activeJob();
    const plays = async () => (await completed()).filter((job) => job === copy.id).length;
    await eventually(async () => (await plays()) === 1);
    await queue.add(copy.name, copy.data, { jobId: copy.id, lifo: true, removeOnComplete: true });
    await eventually(async () => (await plays()) === 2);

    // Redis comes back empty.
    await pool.restartEmpty();
    await eventually(async () => (await completed()).length > 0);
    await says(first, "is back");

    // A worker that is told to stop hands its task back, and does not leave it to stall.
    await activeJob();
    second.child.kill("SIGTERM");
    expect((await second.done).code).toBe(143);
    expect(await queue.getActiveCount()).toBe(0);
    expect(await queue.getWaitingCount()).toBeGreaterThan(0);

    // The run itself is killed, and resumed.
    first.child.kill("SIGKILL");
    expect((await first.done).signal).toBe("SIGKILL");
    expect(JSON.parse(read(cwd, "out/checkpoint.json")).ledger.totals.rounds).toBeGreaterThan(0);
    rmSync(slow.SLOW);
    pool.worker();
    const [resumed] = await Promise.all([
      pool.start(cwd, [...args, "--resume"]).done,
      run(join(cwd, "e.yaml"), { out: join(cwd, "local"), workers: 1 }),
    ]);
    expect(resumed.code, resumed.stderr).toBe(0);
    expect(read(cwd, "out/summary.json")).toBe(read(cwd, "local/summary.json"));

    for (const file of readdirSync(join(cwd, "out"), { recursive: true, withFileTypes: true })) {
      if (file.isFile()) expectNoSecrets(read(file.parentPath, file.name));
    }
    // What the killed run left goes too.
    await eventually(async () => (await pool.keys()).length === 0);
  });
});
