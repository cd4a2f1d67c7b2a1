// A command's process: what goes in and comes out, and why it ended or did not start.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, resolve as resolvePath } from "node:path";
import { Outage } from "../../base/errors.js";
import { Breakdown } from "../../bot/fault.js";
import { fileAt } from "../../files/paths.js";
import { printForBot } from "../globals.js";
import type { HostedEntry } from "../hosted.js";
import { isSandboxed } from "../packed.js";
import type { Placement } from "../placement.js";
import { attendSandbox, signalPassedOn } from "./bubblewrap.js";
import { awaitsInput, killTree, LOOK_MS, memoryCheck } from "./process-tree.js";
import { breach, Lines, PROTOCOL, readGreeting, readReply, type Wishes } from "./protocol.js";

const TAIL_CHARACTERS = 2000;
const TAIL_LINES = 12;
/** How long to wait for a process's last words: one that it started may be holding its pipes open. */
const LAST_WORDS_MS = 250;
/** A process that has not greeted is looked at this often, and is given up when it has twice been waiting for input. */
const GREETING_LOOK_MS = 1000;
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

/** A command's process, which answers each line with a line. After its first breakdown it only repeats that. */
export class Child {
  /** Whether it has agreed to reply in any order. */
  isUnordered = false;
  private process: ChildProcessWithoutNullStreams | undefined;
  private memoryWatch: NodeJS.Timeout | undefined;
  private closed: Promise<unknown> = Promise.resolve();
  private broken: Promise<never> | undefined;
  /** The end of its standard error. */
  private tail = "";
  /** Each request that has no reply yet, by its id. The greeting's is 0. */
  private readonly open = new Map<unknown, { readonly calls: number; readonly settle: (outcome: unknown) => void }>();
  private requests = 0;

  constructor(
    private readonly hosted: HostedEntry,
    placement: Placement,
    environment: NodeJS.ProcessEnv,
  ) {
    const onError = (error: Error): void => this.breakDown(unstartable(hosted, placement, error));
    const [program, ...words] = placement.command;
    try {
      // It stays in the group of the process that holds the threads, and so ends with that, however the run ends.
      const child = spawn(program!, words, {
        cwd: placement.folder,
        env: { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1", ...environment, RAZZ_PROTOCOL: PROTOCOL },
        stdio: Array<"pipe">(isSandboxed(hosted.bot) ? 5 : 3).fill("pipe"),
        windowsHide: true,
      }).on("error", onError);
      if (child.pid !== undefined) this.listenTo(child, child.pid);
    } catch (error) {
      // Node reports the commonest causes as an event, and throws the others.
      onError(error as Error);
    }
  }

  /** Sends the greeting, and waits for the program's own. Like `ask`, it rejects with a `Breakdown`. */
  greet(greeting: object): Promise<Wishes> {
    let waits = 0;
    const look = setInterval(() => {
      waits = this.process && awaitsInput(this.process.pid!) ? waits + 1 : 0;
      if (waits === 2) this.breakDown(new Breakdown("answer", UNFLUSHED));
    }, GREETING_LOOK_MS).unref();
    return (this.send(0, 0, JSON.stringify(greeting)) as Promise<Wishes>).finally(() => clearInterval(look));
  }

  /** Sends a request with these keys and this many calls, and resolves to their answers. `bytes` follow its line. */
  ask(keys: string, calls: number, bytes?: Uint8Array): Promise<unknown[]> {
    return this.send(++this.requests, calls, `{"id":${this.requests},${keys}}`, bytes) as Promise<unknown[]>;
  }

  close(): void {
    clearInterval(this.memoryWatch);
    if (this.process) killTree(this.process.pid!);
  }

  private listenTo(child: ChildProcessWithoutNullStreams, pid: number): void {
    const { onChild, memoryBytes, bot } = this.hosted;
    const isOver = memoryCheck(pid, memoryBytes);
    const tooMuch = `used more than ${Math.round(memoryBytes / 2 ** 20)} MB of memory`;
    this.memoryWatch = setInterval(() => isOver() && this.breakDown(new Breakdown("memory", tooMuch)), LOOK_MS).unref();
    this.process = child;
    this.closed = new Promise((resolve) => child.on("close", resolve));
    onChild({ kind: "spawned", pid });
    const whyNoSandbox = isSandboxed(bot) ? attendSandbox(child, bot.command[0]!) : null;
    child.on("exit", (code, signal) => {
      this.process = undefined;
      clearInterval(this.memoryWatch);
      onChild({ kind: "ended", pid });
      const death = (): Breakdown | Outage => {
        if (whyNoSandbox) return whyNoSandbox(signal) ?? deathBy(code, signalPassedOn(code) ?? signal, this.tail);
        return code === OUTAGE_CODE ? new Outage("it reports an outage") : deathBy(code, signal, this.tail);
      };
      // A reply that it wrote before it went still counts.
      void (whyNoSandbox ? this.closed : this.lastWords()).then(() => this.breakDown(death()));
    });
    // A write fails when the process has ended, which its exit reports.
    child.stdin.on("error", () => {});
    const lines = new Lines();
    child.stdout.on("data", (chunk: Buffer) => {
      try {
        if (!this.broken) for (const line of lines.read(chunk)) this.hear(line);
      } catch (error) {
        if (!(error instanceof Breakdown)) throw error;
        this.breakDown(error);
      }
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      printForBot(text);
      this.tail = (this.tail + text).slice(-TAIL_CHARACTERS);
      onChild({ kind: "printed", detail: this.describeTail() });
    });
  }

  private send(id: number, calls: number, line: string, bytes?: Uint8Array): Promise<unknown> {
    if (this.broken) return this.broken;
    // One write wakes the process once. It is of a copy, so the caller may use its bytes again.
    this.process?.stdin.write(bytes ? Buffer.concat([Buffer.from(`${line}\n`), bytes]) : `${line}\n`);
    return new Promise((settle) => this.open.set(id, { calls, settle }));
  }

  private hear(line: string): void {
    const [oldest] = this.open.keys();
    if (oldest === undefined) throw breach("wrote a line that nothing had asked for", line);
    const wishes = oldest === 0 && readGreeting(line);
    if (wishes) this.isUnordered = wishes.unordered && this.hosted.concurrency !== null;
    const callsOf = (id: unknown): number | undefined =>
      this.isUnordered || id === oldest ? this.open.get(id)?.calls : undefined;
    const { id, answers } = wishes ? { id: 0, answers: wishes } : readReply(line, { get: callsOf });
    // What it printed before its reply may be read just after it. Waiting a turn keeps that with its own call.
    setImmediate(this.open.get(id)!.settle, answers);
    this.open.delete(id);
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
    for (const { settle } of this.open.values()) settle(this.broken);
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
function unstartable(
  { bot }: HostedEntry,
  placement: Placement,
  { code = "", message }: NodeJS.ErrnoException,
): Breakdown | Outage {
  if (code in SHORTAGES) return new Outage(`no process can be started: this machine allows no more ${SHORTAGES[code]}`);
  // What was started is bubblewrap. Only the length and the letters of its arguments are the entrant's.
  if (isSandboxed(bot) && (code === "ENOENT" || code === "EACCES")) return new Outage(message);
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
