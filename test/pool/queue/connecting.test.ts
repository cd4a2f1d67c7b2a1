import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { describe, expect, onTestFinished, test } from "vitest";
import { worker } from "../../../dist/index.js";
import { withWorkers } from "#src/play/with-workers.js";
import { readSettings } from "../../../src/pool/queue/settings.js";
import { program } from "../../needs.js";
import { folder, razz, start } from "../../razz.js";
import { expectNoSecrets, HAS_REDIS, PASSWORD, says, SECRET, usePool } from "./pool.js";
import { freePort, startRedis } from "../../../tools/redis.js";

const CONFIG = { "e.yaml": { seed: 1, hands: 200, bots: ["builtin:call", "builtin:random"] } };
const env = { RAZZ_QUEUE_SECRET: SECRET };

describe("a queue's settings", () => {
  test("come from the URL, and are shown without the user and the password", () => {
    const settings = readSettings("rediss://me:a%2Fb@[::1]:7000/3", env);
    expect(settings).toMatchObject({ host: "::1", port: 7000, db: 3, tls: true, username: "me", password: "a/b" });
    expect(settings.shown).toBe("rediss://[::1]:7000/3");
  });

  test("take the password from the environment, and a secret with a line's end as it is without", () => {
    const settings = readSettings("redis://me@host", { RAZZ_QUEUE_SECRET: `${SECRET}\r\n`, RAZZ_QUEUE_PASSWORD: "p" });
    expect(settings).toMatchObject({ password: "p", secret: SECRET, port: 6379, db: 0, tls: false });
  });

  test.each([
    ["", "does not begin with"],
    ["http://:hunter2@host", "does not begin with"],
    ["redis://", "names no host"],
    ["redis://:hunter2@host:99999", "cannot be read"],
    ["redis://:hunter2%@host", "cannot be read"],
    ["redis://me:12/hunter2@host", "only a database number"],
    ["redis://host?password=hunter2", "only a database number"],
    ["redis://hunter2@host", "a user and no password"],
  ])("refuse %j without repeating it", (url, cause) => {
    expect(() => readSettings(url, env)).toThrow(cause);
    expect(() => readSettings(url, env)).not.toThrow("hunter2");
  });

  test("need a secret, and a timeout that a busy machine can keep", () => {
    expect(() => readSettings("redis://host", { RAZZ_QUEUE_SECRET: " " })).toThrow("RAZZ_QUEUE_SECRET is not set");
    expect(() => readSettings("redis://host", { ...env, RAZZ_QUEUE_TIMEOUT: "1s" })).toThrow("at least 2s");
  });

  test("are not quoted back when the flag is mistyped", async () => {
    const { code, stderr } = await razz(folder(), "run", "e.yaml", "--qeue=redis://:hunter2@host");
    expect([code, stderr]).toEqual([2, expect.stringContaining("'--qeue=redis://***@host'")]);
  });
});

describe.skipIf(!HAS_REDIS)("connecting (needs redis-server)", () => {
  const pool = usePool();

  test("with a wrong password exits 2", async () => {
    const url = `redis://:${SECRET}@127.0.0.1:${pool.redis.port}`;
    const { code, stderr } = await razz(folder(CONFIG), "run", "e.yaml", "--queue", url);
    expect([code, stderr]).toEqual([
      2,
      `cannot use the queue at redis://127.0.0.1:${pool.redis.port}: the password or the user is wrong\n`,
    ]);
  });

  test("names the cause when there is no password, no such database or no server", async () => {
    await expect(worker({ queue: `redis://127.0.0.1:${pool.redis.port}` })).rejects.toThrow("it wants a password");
    await expect(worker({ queue: `${pool.redis.url}/99` })).rejects.toThrow("DB index is out of range");
    await expect(worker({ queue: `redis://127.0.0.1:${await freePort()}` })).rejects.toThrow("was refused");
  });

  test("warns of a server that evicts keys", async () => {
    await pool.redis.client.config("SET", "maxmemory-policy", "allkeys-lru");
    const warnings = [];
    await worker({ queue: pool.redis.url, signal: AbortSignal.abort(), onWarning: (text) => warnings.push(text) });
    expect(warnings).toEqual([expect.stringContaining("Set it to noeviction")]);
  });

  test("refuses files that a queue cannot carry, from their sizes alone", async () => {
    // Memory that is never touched costs nothing.
    const entries = [1, 2].map(() => ({ bot: { files: { weights: new Uint8Array(251 * 2 ** 20) } } }));
    await expect(withWorkers({ queue: pool.redis.url }, (open) => open({ entries }))).rejects.toThrow("over 500 MB");
  });

  test.each([
    ["maxmemory", "3mb"],
    ["proto-max-bulk-len", "1mb"],
  ])("refuses a job that is over the server's %s, and leaves nothing there", async (setting, value) => {
    await pool.redis.client.config("SET", setting, value);
    const bots = [{ path: "builtin:call", files: ["w.bin"] }, "builtin:random"];
    const cwd = folder({ "e.yaml": { hands: 200, bots }, "w.bin": "x".repeat(4 * 2 ** 20) });
    const { code, stderr } = await pool.start(cwd, ["run", "e.yaml"]).done;
    expect([code, stderr]).toEqual([2, expect.stringMatching(`4.0 MB, .* Raise its ${setting}`)]);
    expect(await pool.keys()).toEqual([]);
  });

  test("works for a user with only the rights that the docs list, and across a failover", async () => {
    const rights = "on >pw ~razz:* +@read +@write +@scripting +@transaction +@connection -@dangerous".split(" ");
    const [old, next] = [pool.redis, await startRedis(folder(), { password: PASSWORD })];
    onTestFinished(() => next.stop());
    for (const { client } of [old, next]) await client.call("ACL", "SETUSER", "razz", ...rights);
    // It stands for a name that leads to whichever server is the primary.
    let primary = old;
    const address = createServer((socket) => pipeline(socket, connect(primary.port, "127.0.0.1"), socket, () => {}));
    await once(address.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void address.close());
    const queue = ["--queue", `redis://razz:pw@127.0.0.1:${address.address().port}`];

    const served = start(folder(), ["worker", "--workers", "1", ...queue]);
    onTestFinished(() => void served.child.kill("SIGKILL"));
    await says(served, "is ready");
    served.child.kill("SIGSTOP");
    const run = start(folder(CONFIG), ["run", "e.yaml", "--json", ...queue]);
    onTestFinished(() => void run.child.kill("SIGKILL"));
    await says(run, "No workers");
    primary = next;
    await old.client.replicaof("127.0.0.1", await freePort());
    served.child.kill("SIGCONT");

    const { code, stdout, stderr } = await run.done;
    expect([code, JSON.parse(stdout).complete], stderr).toEqual([0, true]);
    expect(stderr + served.output.stderr).not.toContain("NOPERM");
    expect(await next.client.keys("*")).toEqual([]);
  });

  test("is not needed in order to stop: a run and a worker both end while Redis is away", async () => {
    const sides = [pool.worker(), pool.start(folder(CONFIG), ["run", "e.yaml", "--hands", "1B"])];
    await says(sides[1], "Playing");
    await pool.redis.stop();
    for (const side of sides) {
      await says(side, "Lost the queue");
      side.child.kill("SIGINT");
    }
    for (const side of sides) expect((await side.done).code, side.output.stderr).toBe(130);
  });

  test.skipIf(!program("openssl"))(
    "by rediss:// takes a trusted certificate, and no other (needs openssl)",
    async () => {
      const cwd = folder(CONFIG);
      const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -keyout key -out cert";
      const subject = "-subj /CN=razz -addext subjectAltName=IP:127.0.0.1";
      execFileSync("openssl", `${request} ${subject}`.split(" "), { cwd, stdio: "pipe" });
      const port = await freePort();
      const args = `--tls-port ${port} --tls-cert-file cert --tls-key-file key --tls-auth-clients no`.split(" ");
      const server = await startRedis(cwd, { password: PASSWORD, args });
      onTestFinished(() => server.stop());

      const queue = `rediss://127.0.0.1:${port}`;
      await expect(worker({ queue })).rejects.toThrow(/self.signed certificate.*NODE_EXTRA_CA_CERTS/);
      const trusting = { NODE_EXTRA_CA_CERTS: join(cwd, "cert"), RAZZ_QUEUE_PASSWORD: PASSWORD };
      const served = start(cwd, ["worker", "--workers", "1", "--queue", queue], trusting);
      onTestFinished(() => void served.child.kill("SIGKILL"));
      const { code, stdout, stderr } = await start(cwd, ["run", "e.yaml", "--json", "--queue", queue], trusting).done;
      expect([code, JSON.parse(stdout).complete], stderr).toEqual([0, true]);
      expectNoSecrets(stderr + served.output.stderr);
    },
  );
});
