import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { run } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, start, until, write } from "../razz.js";

const canRun = process.platform === "linux" && program("bwrap") && program("python3");

/** Runs `code` as it starts, and then calls every bet. */
const speaking = (code) => `
import json, os, sys
params = json.loads(input())["params"]
${code}
print('{"protocol":"razz-bot/1"}', flush=True)
for line in sys.stdin:
    request = json.loads(line)
    for call in request["calls"]:
        if call["type"] == "new": print("new player", call["player"], file=sys.stderr, flush=True)
    print(json.dumps({"id": request["id"], "answers": ["call"] * len(request["calls"])}), flush=True)
`;

function contest(code, item = {}, config = {}) {
  return folder({
    "contest.yaml": {
      hands: 4,
      dealsPerMatch: 1,
      bots: [{ path: "entries/e*/", sandbox: true, ...item }, "builtin:call"],
      ...config,
    },
    "entries/eve/entry.yaml": "command: [python3, -S, bot.py]",
    "entries/eve/bot.py": speaking(code),
    "entries/eve/chart.json": "{}",
  });
}

async function play(root) {
  let printed = "";
  const options = {
    workers: 1,
    onPrint: (text) => void (printed += text),
    onWarning: (text) => void (printed += text),
  };
  await run(join(root, "contest.yaml"), options).catch((error) => void (printed += error.message));
  return printed;
}

/** The live processes on this machine that have a word in their command. */
function processesWith(word) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(word);
    } catch {
      return false;
    }
  });
}

describe.skipIf(!canRun)("a sandboxed command (needs bwrap and python3)", () => {
  it("draws the same numbers from Python's random module while it loads as it does in the open", async () => {
    const drawn = async (sandbox) => {
      const root = contest(`import random; print("DREW", random.random(), file=sys.stderr)`, { sandbox });
      write(root, { "entries/eve/entry.yaml": "command: [python3, bot.py]" });
      return new Set((await play(root)).match(/DREW [\d.]+\n/g));
    };
    const open = await drawn(false);
    expect([open.size, await drawn(true)]).toEqual([1, open]);
  });

  it("plays an entry's own copy of the client, if that has been changed", async () => {
    const root = contest(`import razz_arena; print("HAS", razz_arena.WORD, file=sys.stderr)`);
    write(root, { "entries/eve/razz_arena.py": `WORD = "its own"` });
    expect(await play(root)).toContain("HAS its own");
  });

  it("sees its own files and nothing of the organiser's, all of which it sees in the open", async () => {
    const server = createServer((socket) => socket.destroy());
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    const home = folder({ "notes.txt": "", "other/entry.py": "" });
    const params = { port: (server.address() as { port: number }).port, home };
    const look = `
import socket
def can(action):
    try: return action() is not False
    except OSError: return False
def texts(name): return b"".join(open(f"/proc/{pid}/{name}", "rb").read() for pid in (os.getpid(), os.getppid()))
print("SEEN", json.dumps({
    "own": can(lambda: open("chart.json")),
    "write": can(lambda: open("note.log", "w")),
    "config": can(lambda: open("../../contest.yaml")),
    "home": can(lambda: open(os.path.expanduser("~/notes.txt"))),
    "other": can(lambda: open(params["home"] + "/other/entry.py")),
    "environment": can(lambda: b"of-the-organiser" in texts("environ")),
    "arena": can(lambda: b"supervisor.js" in texts("cmdline")),
    "watcher": "RAZZ_WATCH" in os.environ,
    "network": can(lambda: socket.create_connection(("127.0.0.1", params["port"]), 5)),
    "uncounted memory": can(lambda: os.memfd_create("x")),
}), file=sys.stderr)`;
    const seenWith = async (sandbox) => {
      const root = contest(look, { sandbox, params }, { hands: 2 });
      const args = ["run", "contest.yaml", "--workers", "1"];
      const { stderr } = await start(root, args, { HOME: home, NOTE: "of-the-organiser" }).done;
      return Object.entries(JSON.parse(/SEEN (.*)/.exec(stderr)?.[1] ?? stderr));
    };
    const [inside, outside] = await Promise.all([seenWith(true), seenWith(false)]);
    expect(inside.filter(([, seen]) => seen)).toEqual([["own", true]]);
    expect(outside.filter(([, seen]) => !seen)).toEqual([]);
  });

  it("has a new process and empty scratch folders for each player, and writes nowhere else", async () => {
    const printed = await play(
      contest(`
found = os.listdir("/tmp") + os.listdir("/dev/shm")
for place in ("/tmp", "/dev/shm"): open(place + "/cards", "w")
writable = [place for place in ("/", "/dev", "/bot", "/usr/lib", sys.prefix + "/lib") if os.access(place, os.W_OK)]
print("found", found, writable, file=sys.stderr)`),
    );
    expect(printed.match(/new player 1\n/g)!.length).toBeGreaterThanOrEqual(4);
    expect(new Set(printed.match(/new player \d+/g))).toEqual(new Set(["new player 1"]));
    expect(new Set(printed.match(/found .*/g))).toEqual(new Set(["found [] []"]));
  });

  it("is held to the memory limit, even in shared pages of a process that has left its parent", async () => {
    const hoard = `
import mmap, time
if os.fork() == 0:
    os.setsid()
    if os.fork(): os._exit(0)
    pages = mmap.mmap(-1, 2 ** 28)
    for at in range(0, len(pages), 4096): pages[at] = 1
time.sleep(60)`;
    expect(await play(contest(hoard, {}, { memoryLimit: "128MB" }))).toMatch(/used more than 128 MB/);
  });

  it("leaves no process behind, after a match or a timeout", async () => {
    const word = `60.${process.pid}${Date.now()}`;
    const leave = `import subprocess\nsubprocess.Popen(["sleep", "${word}"], start_new_session=True)\n`;
    expect(await play(contest(leave, {}, { hands: 2 }))).toMatch(/new player/);
    expect(await play(contest(`${leave}input()`, {}, { loadTimeout: "1s" }))).toMatch(/does not load/);
    // The sleep outlasts this wait only if it is not ended.
    const deadline = Date.now() + 30_000;
    await until(() => processesWith(word).length === 0 || Date.now() > deadline);
    expect(processesWith(word)).toEqual([]);
  });

  it("is reported by the signal that ended it", async () => {
    expect(await play(contest("os.kill(os.getpid(), 11)"))).toMatch(/crashed \(SIGSEGV\)/);
  });
});

describe.skipIf(!canRun)("the interpreter in a sandbox (needs bwrap and python3)", () => {
  const python = (code, env = {}) =>
    execFileSync("python3", ["-c", `import site, sys; print(${code})`], { env: { ...process.env, ...env } })
      .toString()
      .trim();
  const playWith = (env, entry, files = {}) => {
    const root = contest("", {}, { hands: 2 });
    write(join(root, "entries/eve"), { "entry.yaml": entry, ...files });
    return start(root, ["run", "contest.yaml", "--workers", "1"], env).done;
  };
  const first = (tools) => ({ PATH: `${tools}:${process.env.PATH}` });
  const script = (name, text) => {
    const tools = folder({ [name]: `#!/bin/sh\n${text}` });
    chmodSync(join(tools, name), 0o755);
    return tools;
  };

  it("is the python3 of the PATH, behind a link too, with the user's own packages", async () => {
    const tools = folder();
    symlinkSync(python("sys._base_executable"), join(tools, "python3"));
    const env = { ...first(tools), PYTHONUSERBASE: folder() };
    write(python("site.getusersitepackages()", env), { "homemade.py": "" });
    const bot = speaking(`import homemade; print("inside", sys.executable, sys.version, file=sys.stderr)`);
    const { code, stderr } = await playWith(env, "command: [python3, bot.py]", { "bot.py": bot });
    expect([code, stderr]).toEqual([0, expect.stringContaining(`inside ${tools}/python3 ${python("sys.version")}`)]);
  });

  it("is refused where it would be another than the one outside", async () => {
    const { code, stderr } = await playWith(first(script("sed", "")), "command: [sed, -f, bot.py]");
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/sed is \S+ here, but in a sandbox it would be \S*\/bin\/sed/),
    ]);
  });

  it.skipIf(!program("Rscript"))("may be Debian's R (needs Rscript)", async () => {
    const { stderr } = await playWith({}, "command: [Rscript, bot.R]", { "bot.R": 'message("R says ", 6 * 7)' });
    expect(stderr).toContain("R says 42");
  });

  it("gives the remedy when bubblewrap fails as it does under AppArmor", async () => {
    const tools = script("bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    const { code, stderr } = await playWith(first(tools), "command: [python3, bot.py]");
    expect([code, stderr]).toEqual([2, expect.stringContaining("apparmor_parser -r")]);
  });
});

it("refuses to run a sandboxed command where there is no bubblewrap", async () => {
  const root = folder({
    "contest.yaml": { bots: [{ command: [process.execPath, "bot.js"], sandbox: true }, "builtin:call"] },
    "bot.js": 'require("fs").writeFileSync("ran", "")',
  });
  const { code, stderr } = await start(root, ["run", "contest.yaml"], { PATH: folder() }).done;
  expect(stderr).toMatch(/cannot be sandboxed here, and so is not run/);
  expect([code, existsSync(join(root, "ran"))]).toEqual([2, false]);
});
