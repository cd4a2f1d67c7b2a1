import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, resolve as resolvePath } from "node:path";
import type { Readable, Writable } from "node:stream";
import { Outage } from "../../base/errors.js";
import { Breakdown } from "../../bot/fault.js";
import { fileAt } from "../../files/paths.js";
import type { Read } from "../../match/chair.js";
import type { HostedEntry } from "../hosted.js";
import type { Placement } from "../placement.js";
import { printForBot } from "../globals.js";
import { FILTER_PIPE, STATUS_PIPE, systemCallFilter, whyNotStarted } from "./bubblewrap.js";
import { awaitsInput, bytesOfTree, killTree, LOOK_MS } from "./process-tree.js";
import { AS_JSON, breach, Lines, PROTOCOL, readGreeting, readReply, type ViewFormat } from "./protocol.js";
import type { Watch } from "./watch.js";

const TAIL_CHARACTERS = 2000;
const TAIL_LINES = 12;
/** How long to wait for a process's last words: one that it started may be holding its pipes open. */
const LAST_WORDS_MS = 250;
/** A process that has not greeted is looked at this often, and is given up when it has twice been waiting for input. */
const GREETING_LOOK_MS = 1000;
/** Stands for the greeting among the ids of requests, which begin at 1. */
const GREETING = 0;
/** The exit code by which a command reports an outage. It is `EX_TEMPFAIL` of sysexits.h. */
const OUTAGE_CODE = 75;
/** Why no program at all could be started. */
const SHORTAGES: Readonly<Record<string, string>> = {
  EAGAIN: "processes",
  ENOMEM: "memory",
  EMFILE: "open files",
  ENFILE: "open files",
};
const WINDOWS_LINES = "its #! line ends as on Windows (CRLF). Save the script with LF line ends";
const BATCH_FILE =
  "Windows runs a .cmd or .bat file only through a shell. Name the program that it starts, or begin with [cmd, /c, …]";
const NO_PYTHON3 = "Python may be called python on this machine. Try that in the command, as in [python, bot.py]";
/** The exit code of the program that Windows has in the place of a missing Python. */
const APP_STORE_CODE = 9009;
const UNFLUSHED =
  "waits for input, and its greeting has not arrived. End each reply with a newline, and flush standard output";

function environment({ isSandboxed }: Placement, watch: Watch): NodeJS.ProcessEnv {
  const forPython = { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1" };
  // Bubblewrap's own environment can be read from inside, so it gets none of the arena's.
  if (isSandboxed) return { ...forPython, RAZZ_PROTOCOL: PROTOCOL };
  return {
    ...forPython,
    ...process.env,
    RAZZ_PROTOCOL: PROTOCOL,
    ...watch.environment(),
    // What a script prints before it imports the client must still be in the buffer when the client diverts it.
    PYTHONUNBUFFERED: undefined,
  };
}

/** A command's process, which answers each line with a line. After its first breakdown it only repeats that. */
export class Child {
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly lines = new Lines();
  private readonly memoryWatch: NodeJS.Timeout;
  private readonly closed: Promise<unknown>;
  private running: boolean;
  private tail = "";
  /** The start of its standard error, and what bubblewrap has reported. */
  private head = "";
  private status = "";
  /** How to settle each open request, and how many calls it has, by its id. */
  private readonly awaited = new Map<number, (outcome: unknown) => void>();
  private readonly counts = new Map<number, number>();
  /** Whether it has agreed to reply in any order. */
  unordered = false;
  format: ViewFormat = AS_JSON;
  checksTables = false;
  private broken: Promise<never> | null = null;

  constructor(
    private readonly hosted: HostedEntry,
    placement: Placement,
    private readonly watch: Watch,
  ) {
    const [program, ...words] = placement.command;
    // It stays in the group of the process that holds the threads, and so ends with that, however the run ends.
    const child = (this.process = spawn(program!, words, {
      cwd: placement.folder,
      env: environment(placement, watch),
      stdio: ["pipe", "pipe", "pipe", ...(placement.isSandboxed ? (["pipe", "pipe"] as const) : [])],
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams);
    const { pid } = child;
    this.running = pid !== undefined;
    this.closed = new Promise((resolve) => child.on("close", resolve));
    this.memoryWatch = setInterval(() => this.watchMemory(), LOOK_MS).unref();
    child.on("error", (error) => this.breakDown(unstartable(hosted, placement, error)));
    if (pid === undefined) return;

    hosted.onChild({ kind: "spawned", pid });
    (child.stdio[FILTER_PIPE] as Writable | undefined)?.on("error", () => {}).end(systemCallFilter());
    (child.stdio[STATUS_PIPE] as Readable | undefined)?.on("data", (chunk: Buffer) => (this.status += String(chunk)));
    child.on("exit", (code, signal) => {
      this.running = false;
      hosted.onChild({ kind: "ended", pid });
      // A reply that it wrote before it went still counts.
      if (placement.isSandboxed) void this.closed.then(() => this.breakDown(this.deathInSandbox(code, signal)));
      else void this.lastWords().then(() => this.breakDown(this.death(code, signal)));
    });
    // A write fails when the process has ended, which its exit reports.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk: Buffer) => this.read(chunk));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      printForBot(text);
      if (this.head.length < TAIL_CHARACTERS) this.head += text;
      this.tail = (this.tail + text).slice(-TAIL_CHARACTERS);
      hosted.onChild({ kind: "printed", detail: this.describeTail() });
    });
  }

  /** Sends the greeting, and waits for the program's own. Like `ask`, it rejects with a `Breakdown`. */
  async greet(greeting: object): Promise<void> {
    let waits = 0;
    const look = setInterval(() => {
      waits = this.running && awaitsInput(this.process.pid!) ? waits + 1 : 0;
      if (waits === 2) this.breakDown(new Breakdown("answer", UNFLUSHED));
    }, GREETING_LOOK_MS);
    await this.send(GREETING, JSON.stringify(greeting)).finally(() => clearInterval(look));
  }

  /** Sends a request with this `id` and this many calls, and resolves to their answers. `bytes` follow its line. */
  ask(id: number, count: number, request: string, bytes?: Uint8Array): Promise<unknown[]> {
    this.counts.set(id, count);
    return this.send(id, request, bytes) as Promise<unknown[]>;
  }

  takeReads(): Read[] {
    return this.watch.take();
  }

  close(): void {
    clearInterval(this.memoryWatch);
    if (this.running) killTree(this.process.pid!);
    this.watch.close();
  }

  private send(id: number, line: string, bytes?: Uint8Array): Promise<unknown> {
    if (this.broken) return this.broken;
    return new Promise((resolve) => {
      this.awaited.set(id, resolve);
      // One write wakes the process once. It is of a copy, so the caller may use its bytes again.
      if (this.running)
        this.process.stdin.write(bytes ? Buffer.concat([Buffer.from(`${line}\n`), bytes]) : `${line}\n`);
    });
  }

  private hear(line: string): void {
    if (this.awaited.size === 0) throw breach("wrote a line that nothing had asked for", line);
    const isGreeting = this.awaited.has(GREETING);
    if (isGreeting) {
      const { unordered, checksTables, format } = readGreeting(line);
      this.unordered = unordered && this.hosted.concurrency !== null;
      this.checksTables = checksTables;
      this.format = format;
    }
    const open = this.unordered ? this.counts : new Map([...this.counts].slice(0, 1));
    const { id, answers } = isGreeting ? { id: GREETING, answers: [] } : readReply(line, open);
    // What it printed before its reply may be read just after it. Waiting a turn keeps that with its own call.
    setImmediate(this.awaited.get(id)!, answers);
    this.awaited.delete(id);
    this.counts.delete(id);
  }

  private read(chunk: Buffer): void {
    if (this.broken) return;
    try {
      for (const line of this.lines.read(chunk)) this.hear(line);
    } catch (error) {
      if (!(error instanceof Breakdown)) throw error;
      this.breakDown(error);
    }
  }

  private watchMemory(): void {
    const { memoryBytes } = this.hosted;
    if (!this.running || bytesOfTree(this.process.pid!) <= memoryBytes) return;
    this.breakDown(new Breakdown("memory", `used more than ${Math.round(memoryBytes / 2 ** 20)} MB of memory`));
  }

  private death(code: number | null, signal: string | null): Breakdown | Outage {
    return code === OUTAGE_CODE ? new Outage("it reports an outage") : deathBy(code, signal, this.tail);
  }

  /** An entrant can print anything and exit with any code, so only bubblewrap's own report can make this an outage. */
  private deathInSandbox(code: number | null, signal: string | null): Breakdown | Outage {
    // It reports the exit code of a program that it has started, and of no other.
    if (signal === null && !this.status.includes('"exit-code"'))
      return whyNotStarted(this.head, this.hosted.bot.command[0]!);
    // It exits as a shell does: with 128 more than the signal that ended its program.
    const passedOn = Object.entries(constants.signals).find(([, number]) => code === 128 + number)?.[0];
    return deathBy(code, passedOn ?? signal, this.tail);
  }

  private breakDown(cause: Breakdown | Outage): void {
    if (this.broken) return;
    this.close();
    this.broken = this.lastWords().then(() => {
      if (cause instanceof Outage) throw new Outage([cause.message, this.describeTail()].filter(Boolean).join(". "));
      const detail = [cause.evidence.detail, this.describeTail()].filter(Boolean).join("\n");
      throw new Breakdown(cause.kind, cause.message, detail === "" ? {} : { detail });
    });
    this.broken.catch(() => {});
    for (const settle of this.awaited.values()) settle(this.broken);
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

function deathBy(code: number | null, signal: string | null, tail: string): Breakdown {
  // With "#!/usr/bin/env python3" it is env that fails, and it looks for a name that ends in a carriage return.
  if (code === 127 && /env: .*(\r|\\r).*: /.test(tail))
    return new Breakdown("exit", `could not start: ${WINDOWS_LINES}`);
  if (code === APP_STORE_CODE) return new Breakdown("exit", `could not start (exit code ${code}). ${NO_PYTHON3}`);
  if (signal === "SIGKILL") return new Breakdown("memory", "was killed (SIGKILL), perhaps for want of memory");
  return new Breakdown("exit", signal === null ? `exited with code ${code}` : `crashed (${signal})`);
}

/** Why a program did not start. */
export function unstartable(
  { bot }: HostedEntry,
  placement: Placement,
  { code = "", message }: NodeJS.ErrnoException,
): Breakdown | Outage {
  if (code in SHORTAGES) return new Outage(`no process can be started: this machine allows no more ${SHORTAGES[code]}`);
  // What was started is bubblewrap. Only the length and the letters of its arguments are the entrant's.
  if (placement.isSandboxed && (code === "ENOENT" || code === "EACCES")) return new Outage(message);
  const [program = ""] = bot.command;
  let advice = code;
  if (code === "ENOENT") advice = whatIsMissing(placement);
  if (code === "EACCES")
    advice = "it is not executable. Use chmod +x, or name its interpreter, as in [python3, bot.py]";
  if (code === "EINVAL" && /\.(cmd|bat)$/i.test(program)) advice = BATCH_FILE;
  return new Breakdown("exit", `could not start ${JSON.stringify(program)}: ${advice}`);
}

/** The system says "no such file" of a script whose interpreter is missing too. */
function whatIsMissing({ command: [program = ""], folder }: Placement): string {
  const folders = /[\\/]/.test(program) ? [""] : (process.env.PATH ?? "").split(delimiter);
  const find = (name: string): string | undefined =>
    folders.map((each) => resolvePath(folder, each, name)).find(fileAt);
  if (process.platform === "win32" && (find(`${program}.cmd`) ?? find(`${program}.bat`))) return BATCH_FILE;
  const path = find(program);
  if (path === undefined) {
    if (program === "python3") return `there is no such program. ${NO_PYTHON3}`;
    return "there is no such program. Install it, or give its path from the config's folder, as in ./bot";
  }
  const interpreter = /^#![ \t]*([^ \t\n]+)/.exec(readFileSync(path).toString("utf8", 0, 256))?.[1];
  if (interpreter === undefined) return "it was built for another system, whose loader is not on this one";
  if (interpreter.endsWith("\r")) return WINDOWS_LINES;
  return `its #! line names ${JSON.stringify(interpreter)}, which does not exist`;
}
