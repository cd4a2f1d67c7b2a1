// Node, as one instance of a bot meets it: with globals and an environment of its own, and files by way of its `Disk`.
import { constants, readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { isAbsolute, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseEnv, promisify } from "node:util";
import type { WorkerOptions } from "node:worker_threads";
import { packagePath } from "../../files/package.js";
import { packageOf } from "../project.js";
import type { Use } from "../reads.js";
import type { Disk, SharedDisk } from "./disk.js";

type Exports = Record<string, unknown>;
type Change = (args: unknown[]) => unknown[];

/** What the functions of `fs` do with their first arguments. `open` reads or writes, by its flags. */
const FS_USES: readonly [names: string, ...uses: (Use | "open")[]][] = [
  ["readFile createReadStream ReadStream openAsBlob readdir opendir", "read"],
  ["access exists stat lstat statfs realpath readlink watch watchFile unwatchFile", "look"],
  ["writeFile appendFile createWriteStream WriteStream truncate mkdir mkdtemp rm rmdir unlink", "write"],
  ["chmod lchmod chown lchown utimes lutimes", "write"],
  ["open", "open"],
  ["copyFile cp link", "read", "write"],
  ["rename", "write", "write"],
];

const ownRequire = createRequire(import.meta.url);

export class NodeApi {
  private readonly disk: Disk;
  private readonly requireFrom: (file: string) => unknown;
  private readonly modules = new Map<string, unknown>();
  private ownGlobal: object | undefined;

  constructor(disk: Disk, requireFrom: (file: string) => unknown) {
    this.disk = disk;
    this.requireFrom = requireFrom;
  }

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

  private adapt(name: string, real: Exports): unknown {
    const { disk } = this;
    const env = (): NodeJS.ProcessEnv => (this.module("process") as NodeJS.Process).env;
    switch (name) {
      case "process":
        return this.ownProcess();
      case "fs":
        return overlay(real, { ...watchedFs(real, disk), promises: this.module("fs/promises") });
      case "fs/promises":
        return overlay(real, watchedFs(real, disk));
      case "child_process":
        return overlay(real, watchedProcesses(real, disk, env));
      case "worker_threads":
        return overlay(real, { Worker: watchedWorker(real.Worker, disk, env) });
      case "sqlite":
        return overlay(real, {
          DatabaseSync: withArguments(real.DatabaseSync, ([file, ...rest]) => [
            file === ":memory:" ? file : disk.argument(file, "read"),
            ...rest,
          ]),
        });
      case "path":
        return { ...real, resolve: (...steps: string[]) => resolve(disk.cwd, ...steps) };
      case "url": {
        const toUrl = (path: string): URL => pathToFileURL(isAbsolute(path) ? path : `${disk.cwd}/${path}`);
        return overlay(real, { pathToFileURL: toUrl });
      }
      case "module": {
        const create = (file: string | URL): unknown =>
          this.requireFrom(String(file).startsWith("file:") ? fileURLToPath(file) : String(file));
        const get = (_: object, key: PropertyKey): unknown =>
          key === "createRequire" ? create : key === "Module" ? module : Reflect.get(real, key);
        const describe = (_: object, key: PropertyKey): PropertyDescriptor | undefined =>
          key === "createRequire"
            ? { value: create, enumerable: true, configurable: true }
            : Reflect.getOwnPropertyDescriptor(real, key);
        // It is a class, which an overlay is not.
        const module: object = new Proxy(real, { get, getOwnPropertyDescriptor: describe });
        return module;
      }
      default:
        return real;
    }
  }

  private ownProcess(): NodeJS.Process {
    const set = (variables: object, name: PropertyKey, value: unknown): boolean =>
      Reflect.set(variables, name, String(value));
    // Windows ignores the case of a variable's name.
    const get = (variables: object, name: string): unknown => Reflect.get(variables, name) ?? process.env[name];
    const env = new Proxy<NodeJS.ProcessEnv>({ ...process.env }, { set, ...(process.platform === "win32" && { get }) });
    return overlay(process, {
      env,
      cwd: () => this.disk.cwd,
      getBuiltinModule: (name: string) => (isBuiltin(name) ? this.module(name) : undefined),
      loadEnvFile: (path: unknown = ".env") => {
        const text = readFileSync(this.disk.argument(path, "read") as string, "utf8");
        for (const [name, value] of Object.entries(parseEnv(text))) env[name] ??= value as string;
      },
    });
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

/** The same function or class, with its arguments changed on the way in. Anything else comes back as it is. */
function withArguments<T>(real: T, change: Change): T {
  if (typeof real !== "function") return real;
  const wrapped: T & Function = new Proxy(real, {
    apply: (_, self, args) => Reflect.apply(real, self, change(args)),
    construct: (_, args, target) => Reflect.construct(real, change(args), target === wrapped ? real : target),
    get: (_, key) => (key === "native" ? withArguments(Reflect.get(real, key), change) : Reflect.get(real, key)),
  });
  const promising: unknown = Reflect.get(real, promisify.custom);
  if (!promising || promising === real) return wrapped;
  // That property is fixed, so no proxy may give another.
  return Object.assign((...args: unknown[]) => wrapped(...args), {
    [promisify.custom]: (...args: unknown[]) => (promising as Function)(...change(args)),
  }) as T;
}

/** The functions of `fs` or `fs/promises` that take paths. */
function watchedFs(real: Exports, disk: Disk): Exports {
  const own: Exports = {};
  for (const [names, ...uses] of FS_USES) {
    const change: Change = (args) =>
      args.map((arg, at) => (uses[at] ? disk.argument(arg, uses[at] === "open" ? useOf(args[1]) : uses[at]) : arg));
    for (const name of names.split(" ").flatMap((each) => [each, `${each}Sync`])) {
      if (name in real) own[name] = withArguments(real[name], change);
    }
  }
  return own;
}

function useOf(flags: unknown): Use {
  if (typeof flags === "number") return flags & (constants.O_WRONLY | constants.O_RDWR) ? "write" : "read";
  return typeof flags === "string" && /[wa+]/.test(flags) ? "write" : "read";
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

/** The `workerData` of bot-worker.ts. `data` is what the bot itself gave. */
export interface WorkerStart {
  readonly script: string;
  readonly disk: SharedDisk;
  readonly data: unknown;
}

/** A package's own threads, and those that are given their code as text, are left to Node. */
function watchedWorker(real: unknown, disk: Disk, env: () => NodeJS.ProcessEnv): unknown {
  return withArguments(real, ([given, asked]) => {
    const options = { env: { ...env() }, ...(asked as WorkerOptions | undefined) };
    const script = options.eval ? null : disk.absolute(given);
    if (script === null || packageOf(script) !== undefined) return [given, options];
    const start: WorkerStart = { script, disk: disk.share(), data: options.workerData };
    const transferList = [...(options.transferList ?? []), start.disk.port];
    return [packagePath("dist/bot-worker/main.js"), { ...options, workerData: start, transferList }];
  });
}
