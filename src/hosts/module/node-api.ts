// Node, as one instance of a bot meets it: with globals and an environment of its own, and files by way of its `Disk`.
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin, Module } from "node:module";
import { isAbsolute, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseEnv } from "node:util";
import { MessageChannel, type MessagePort, receiveMessageOnPort, type WorkerOptions } from "node:worker_threads";
import { packagePath } from "../../files/paths.js";
import { type Change, type Disk, type Site, watchedFs, withArguments } from "../disk.js";
import { packageOf } from "../project.js";
import type { Use } from "../reads.js";

type Exports = Record<string, unknown>;

/** The `workerData` of bot-worker.ts, which tells `port` of the paths that it uses. `data` is what the bot itself gave. */
export interface WorkerStart {
  readonly script: string;
  readonly site: Site;
  readonly port: MessagePort;
  readonly data: unknown;
}

const ownRequire = createRequire(import.meta.url);

export class NodeApi {
  private readonly modules = new Map<string, unknown>();
  private readonly threads = new Set<MessagePort>();
  private ownGlobal: object | undefined;

  constructor(
    private readonly disk: Disk,
    private readonly requireFrom: (file: string) => unknown,
  ) {}

  get global(): object {
    if (this.ownGlobal) return this.ownGlobal;
    const global = overlay(globalThis, { process: this.module("process") });
    return (this.ownGlobal = Object.assign(global, { globalThis: global, global }));
  }

  /** One of Node's own modules. */
  module(specifier: string): unknown {
    const name = specifier.replace(/^node:/, "");
    if (!this.modules.has(name)) this.modules.set(name, this.adapt(name, ownRequire(`node:${name}`) as Exports));
    return this.modules.get(name);
  }

  /** Notes what the bot's threads have opened. This one may have been too busy to listen. */
  hearThreads(): void {
    for (const port of this.threads)
      for (let heard; (heard = receiveMessageOnPort(port));) this.disk.note(...(heard.message as [string, Use]));
  }

  private adapt(name: string, real: Exports): unknown {
    const { disk } = this;
    if (name === "module") {
      const create = (file: string | URL): unknown =>
        this.requireFrom(String(file).startsWith("file:") ? fileURLToPath(file) : String(file));
      // It is a class, which an overlay is not.
      const Own = class extends Module {};
      return Object.assign(Own, real, { createRequire: create, Module: Own });
    }
    if (name === "path") return { ...real, resolve: (...steps: string[]) => resolve(disk.cwd, ...steps) };
    const env = (): NodeJS.ProcessEnv => (this.module("process") as NodeJS.Process).env;
    const database: Change = ([file, ...rest]) => [file === ":memory:" ? file : disk.argument(file, "read"), ...rest];
    const changes: Record<string, (() => object) | undefined> = {
      process: () => this.ownProcess(),
      fs: () => ({ ...watchedFs(real, disk), promises: this.module("fs/promises") }),
      "fs/promises": () => watchedFs(real, disk),
      child_process: () => watchedProcesses(real, disk, env),
      worker_threads: () => ({ Worker: withArguments(real.Worker, (args) => this.workerArguments(args, env())) }),
      sqlite: () => ({ DatabaseSync: withArguments(real.DatabaseSync, database) }),
      url: () => ({ pathToFileURL: (path: string) => pathToFileURL(isAbsolute(path) ? path : `${disk.cwd}/${path}`) }),
    };
    return changes[name] ? overlay(real, changes[name]()) : real;
  }

  /** A package's own threads, and those that are given their code as text, are left to Node. */
  private workerArguments([given, asked]: unknown[], env: NodeJS.ProcessEnv): unknown[] {
    const options = { env: { ...env }, ...(asked as WorkerOptions | undefined) };
    const script = options.eval ? null : this.disk.absolute(given);
    if (script === null || packageOf(script) !== undefined) return [given, options];
    const { port1, port2: port } = new MessageChannel();
    this.threads.add(port1);
    port1.on("message", (heard: [string, Use]) => this.disk.note(...heard));
    port1.on("close", () => this.threads.delete(port1)).unref();
    const workerData: WorkerStart = { script, site: this.disk.site(), port, data: options.workerData };
    const transferList = [...(options.transferList ?? []), port];
    return [packagePath("dist/bot-worker/main.js"), { ...options, workerData, transferList }];
  }

  private ownProcess(): object {
    const set = (variables: object, name: PropertyKey, value: unknown): boolean =>
      Reflect.set(variables, name, String(value));
    // Windows ignores the case of a variable's name.
    const get = (variables: object, name: string): unknown => Reflect.get(variables, name) ?? process.env[name];
    const env = new Proxy<NodeJS.ProcessEnv>({ ...process.env }, { set, ...(process.platform === "win32" && { get }) });
    return {
      env,
      cwd: () => this.disk.cwd,
      getBuiltinModule: (name: string) => (isBuiltin(name) ? this.module(name) : undefined),
      loadEnvFile: (path: unknown = ".env") => {
        const text = readFileSync(this.disk.argument(path, "read") as string, "utf8");
        for (const [name, value] of Object.entries(parseEnv(text))) env[name] ??= value as string;
      },
    };
  }
}

/** An object that reads as `real` does, but has the properties of `own`, and keeps to itself what is written to it. */
function overlay<T extends object>(real: T, own: object = {}): T {
  const made = Object.create(real) as T;
  const listed = new Set<PropertyKey>(Object.keys(real));
  // Many of Node's getters load a module, or check what they are called on, so each is called only when it is needed.
  for (const key of Reflect.ownKeys(real)) {
    const kind = { configurable: true, enumerable: listed.has(key) };
    Object.defineProperty(made, key, {
      ...kind,
      get: () => Reflect.get(real, key),
      set(this: object, value: unknown) {
        Object.defineProperty(this, key, { ...kind, writable: true, value });
      },
    });
  }
  return Object.defineProperties(made, Object.getOwnPropertyDescriptors(own));
}

/** What a process reads cannot be seen. It starts in the bot's folder, with the bot's environment. */
function watchedProcesses(real: Exports, disk: Disk, env: () => NodeJS.ProcessEnv): Exports {
  const names = ["spawn", "spawnSync", "execFile", "execFileSync", "fork", "exec", "execSync"];
  const change: Change = ([command, ...rest]) => {
    const options = rest.find((arg) => typeof arg === "object" && !Array.isArray(arg)) as Exports | undefined;
    return [
      command,
      ...rest.filter((arg) => Array.isArray(arg)),
      { ...options, env: options?.env ?? { ...env() }, cwd: disk.argument(options?.cwd || ".", "look") },
      ...rest.filter((arg) => typeof arg === "function"),
    ];
  };
  return Object.fromEntries(names.map((name) => [name, withArguments(real[name], change)]));
}
