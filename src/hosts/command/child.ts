import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";
import { Breakdown } from "../../match/fault.js";
import type { Guest } from "../host.js";
import { printForBot } from "../printing.js";
import { bytesOfTree, killTree, LOOK_MS } from "./process-tree.js";
import { breach, Lines, PROTOCOL } from "./protocol.js";
import type { Stage } from "./stage.js";

const PYTHON_CLIENT = fileURLToPath(new URL("../../../clients/python", import.meta.url));
const TAIL_CHARACTERS = 2000;
const TAIL_LINES = 12;
/** How long to wait for a process's last words: one that it started may be holding its pipes open. */
const LAST_WORDS_MS = 250;

function environment(): NodeJS.ProcessEnv {
  const { PYTHONPATH } = process.env;
  return {
    PYTHONHASHSEED: "0",
    PYTHONDONTWRITEBYTECODE: "1",
    ...process.env,
    RAZZ_PROTOCOL: PROTOCOL,
    PYTHONPATH: PYTHONPATH ? PYTHONPATH + delimiter + PYTHON_CLIENT : PYTHON_CLIENT,
    // What a script prints before it imports the client must still be in the buffer when the client diverts it.
    PYTHONUNBUFFERED: undefined,
  };
}

/** A command's process, which answers each line with a line, in order. After its first breakdown it only repeats that. */
export class Child {
  private readonly guest: Guest;
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly lines = new Lines();
  private readonly memoryWatch: NodeJS.Timeout;
  private readonly closed: Promise<unknown>;
  private running: boolean;
  private tail = "";
  private readonly awaited: { hear(line: string): void; fail(cause: Promise<never>): void }[] = [];
  private broken: Promise<never> | null = null;

  constructor(guest: Guest, { command: [program, ...words], folder }: Stage) {
    this.guest = guest;
    // It stays in the group of the process that holds the threads, and so ends with that, however the run ends.
    const child = (this.process = spawn(program!, words, { cwd: folder, env: environment(), windowsHide: true }));
    const { pid } = child;
    this.running = pid !== undefined;
    this.closed = new Promise((resolve) => child.on("close", resolve));
    this.memoryWatch = setInterval(() => this.watchMemory(), LOOK_MS).unref();
    if (pid !== undefined) guest.onChild({ kind: "spawned", pid });

    child.on("error", (error) => this.breakDown(new Breakdown("exit", unstartable(guest.bot.command[0]!, error))));
    child.on("exit", (code, signal) => {
      this.running = false;
      guest.onChild({ kind: "ended", pid: pid! });
      // A reply that it wrote before it went still counts.
      void this.lastWords().then(() => this.breakDown(deathBy(code, signal)));
    });
    // A write fails when the process has ended, which its exit reports.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk: Buffer) => this.read(chunk));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      printForBot(text);
      this.tail = (this.tail + text).slice(-TAIL_CHARACTERS);
      guest.onChild({ kind: "printed", detail: this.describeTail() });
    });
  }

  /** Sends a line, and resolves to what `parse` makes of the line that comes back. It rejects with a `Breakdown`. */
  ask<T>(line: string, parse: (reply: string) => T): Promise<T> {
    if (this.broken) return this.broken;
    return new Promise((resolve) => {
      // What it printed before its reply may be read just after it. Waiting a turn keeps that with its own call.
      this.awaited.push({ hear: (reply) => void setImmediate(resolve, parse(reply)), fail: resolve });
      this.process.stdin.write(`${line}\n`);
    });
  }

  close(): void {
    clearInterval(this.memoryWatch);
    if (this.running) killTree(this.process.pid!);
  }

  private read(chunk: Buffer): void {
    if (this.broken) return;
    try {
      for (const line of this.lines.read(chunk)) {
        if (this.awaited.length === 0) throw breach("wrote a line that nothing had asked for", line);
        this.awaited[0]!.hear(line);
        this.awaited.shift();
      }
    } catch (error) {
      if (!(error instanceof Breakdown)) throw error;
      this.breakDown(error);
    }
  }

  private watchMemory(): void {
    const { memoryBytes } = this.guest;
    if (!this.running || bytesOfTree(this.process.pid!) <= memoryBytes) return;
    this.breakDown(new Breakdown("memory", `used more than ${Math.round(memoryBytes / 2 ** 20)} MB of memory`));
  }

  private breakDown({ kind, message, evidence }: Breakdown): void {
    if (this.broken) return;
    this.close();
    this.broken = this.lastWords().then(() => {
      const detail = [evidence.detail, this.describeTail()].filter(Boolean).join("\n");
      throw new Breakdown(kind, message, detail === "" ? {} : { detail });
    });
    this.broken.catch(() => {});
    for (const each of this.awaited) each.fail(this.broken);
  }

  private lastWords(): Promise<unknown> {
    return Promise.race([this.closed, new Promise((resolve) => setTimeout(resolve, LAST_WORDS_MS))]);
  }

  private describeTail(): string {
    if (this.tail.trim() === "") return "";
    const lines = this.tail.trimEnd().split(/\r?\n/).slice(-TAIL_LINES);
    return ["The end of its standard error:", ...lines.map((line) => `| ${line}`)].join("\n");
  }
}

/** Why a program did not start, to follow "it". */
export function unstartable(program: string, { code }: NodeJS.ErrnoException): string {
  const advice =
    code === "ENOENT"
      ? "there is no such program. Install it, or give its path from the config's folder, as in ./bot"
      : code === "EACCES"
        ? "it is not executable. Use chmod +x, or name its interpreter, as in [python3, bot.py]"
        : String(code);
  return `could not start ${JSON.stringify(program)}: ${advice}`;
}

function deathBy(code: number | null, signal: string | null): Breakdown {
  if (signal === "SIGKILL") return new Breakdown("memory", "was killed (SIGKILL), perhaps for want of memory");
  return new Breakdown("exit", signal === null ? `exited with code ${code}` : `crashed (${signal})`);
}
