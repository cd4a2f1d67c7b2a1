// A Redis of one's own, on a free loopback port, for the tests and the benchmark.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { Redis } from "ioredis";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export interface RedisServer {
  readonly port: number;
  readonly client: Redis;
  readonly url: string;
  stop(): Promise<void>;
}

/** Starts a server that keeps nothing on disk, in the folder `cwd`. `client` is connected to it. */
export async function startRedis(
  cwd: string,
  { port, password, args = [] }: { port?: number; password?: string; args?: string[] } = {},
): Promise<RedisServer> {
  port ??= await freePort();
  const settings = ["--port", String(port), "--bind", "127.0.0.1", "--save", "", "--requirepass", password ?? ""];
  const child = spawn("redis-server", [...settings, ...args], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  let log = "";
  await new Promise<void>((resolve, reject) => {
    child.stdout.on("data", (text) => (log += text).includes("Ready to accept") && resolve());
    ended.then(() => reject(new Error(`redis-server ended:\n${log}`)), reject);
  });
  const client = new Redis({ host: "127.0.0.1", port, password, lazyConnect: true });
  return {
    port,
    client,
    url: `redis://${password ? `:${encodeURIComponent(password)}@` : ""}127.0.0.1:${port}`,
    async stop() {
      client.disconnect();
      child.kill("SIGKILL");
      await ended;
    },
  };
}
