// What a sandboxed command can see. Nothing that its entry says has any bearing on that, apart from its own files.
import { spawnSync } from "node:child_process";
import { homedir, tmpdir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { Outage } from "../../base/errors.js";
import { Breakdown } from "../../bot/fault.js";
import { packagePath } from "../../files/package.js";
import { fileAt, isWithin, namesIn, realPath } from "../../files/paths.js";
import { PYTHON } from "../source.js";
import { systemCallFilter } from "./system-calls.js";

/** Where its own files are, inside. */
export const OWN_FOLDER = "/bot";

/** The place in `stdio` of the pipe that a bot's sandbox reads its filter from. */
export const FILTER_PIPE = 3;

/** That of the pipe on which bubblewrap reports, which nothing inside can write to. */
export const STATUS_PIPE = 4;

const CLIENT_FOLDER = "/razz";
/** These are in memory, and end with the sandbox. */
const SCRATCH = { folders: ["/tmp", "/dev/shm"], bytes: 64 * 2 ** 20 };
/** Not all of /usr, since projects are often kept in /usr/src or /usr/local. */
const SYSTEM = ["", "/usr", "/usr/local"].flatMap((top) =>
  ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"].map((name) => `${top}/${name}`),
);
/** What of /etc it takes to find a library or a program. */
const SETTINGS = /^(ld\.so\.cache|alternatives|java-.*)$/;
const ISOLATION = [
  ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"],
  ["--uid", "1000", "--gid", "1000", "--hostname", "sandbox"],
  // In the arena's own process group, it could signal the arena.
  ["--new-session", "--die-with-parent"],
].flat();
const ASK_PYTHON = "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\0', end='')";

interface Installed {
  /** By its whole path, since it starts with no PATH, and in a stranger's folder. */
  readonly bwrap: string;
  /** The files and folders that a sandbox may read, if they exist. */
  readonly shown: readonly string[];
  readonly searchPath: string;
}

let installed: Installed | undefined;
let isTried = false;

/** The system, and the organiser's Python and Node wherever they are. Python is asked, since the PATH may hold a shim. */
function findInstalled(): Installed {
  const asked = spawnSync(PYTHON, ["-I", "-c", ASK_PYTHON], { encoding: "utf8" });
  const [python, ...prefixes] = asked.status === 0 ? asked.stdout.split("\0") : [];
  const ofPython = prefixes.flatMap((prefix) =>
    ["bin", "lib", "lib64", "pyvenv.cfg"].map((name) => join(prefix, name)),
  );
  const settings = namesIn("/etc").flatMap((name) => (SETTINGS.test(name) ? `/etc/${name}` : []));
  const interpreters = [...ofPython, process.execPath].filter((path) => !SYSTEM.some((top) => isWithin(top, path)));
  const programs = [python ?? [], process.execPath].flat().map(dirname);
  const folders = (process.env.PATH ?? "").split(":").filter(isAbsolute);
  return {
    bwrap: folders.map((folder) => join(folder, "bwrap")).find(fileAt) ?? "",
    shown: [...new Set([...SYSTEM, ...settings, ...interpreters])],
    searchPath: [...new Set([...programs, "/usr/local/bin", "/usr/bin", "/bin"])].join(":"),
  };
}

/**
 * A command that runs `command` in a new sandbox, in the folder `cwd` there, with `copy` as {@link OWN_FOLDER}. It
 * waits for the filter of system calls on the descriptor `filterFrom`.
 */
export function inBubblewrap(
  command: readonly string[],
  copy: string,
  cwd: string,
  filterFrom: number = FILTER_PIPE,
): string[] {
  const { bwrap, shown, searchPath } = (installed ??= findInstalled());
  const variables = { PATH: searchPath, HOME: "/tmp", LANG: "C.UTF-8", PYTHONPATH: CLIENT_FOLDER };
  return [
    bwrap,
    [...ISOLATION, "--seccomp", String(filterFrom), "--json-status-fd", String(filterFrom === 0 ? 1 : STATUS_PIPE)],
    ["--proc", "/proc", "--dev", "/dev"],
    ...SCRATCH.folders.map((folder) => ["--size", String(SCRATCH.bytes), "--tmpfs", folder]),
    ...shown.map((path) => ["--ro-bind-try", path, path]),
    ["--ro-bind", packagePath("clients/python/razz_arena.py"), `${CLIENT_FOLDER}/razz_arena.py`],
    ["--ro-bind", copy, OWN_FOLDER],
    ...["/proc", "/dev", "/"].map((folder) => ["--remount-ro", folder]),
    ...Object.entries(variables).map((pair) => ["--setenv", ...pair]),
    ["--chdir", cwd, "--", ...command],
  ].flat();
}

/** What to throw, unless a command from the folder `root` can be sandboxed on this machine. */
export function sandboxRefusal(root: string): Outage | null {
  const problem = process.platform === "linux" ? (whyNoSandbox() ?? whyInSight(root)) : "that needs Linux";
  return problem === null ? null : new Outage(`a command cannot be sandboxed here, and so is not run: ${problem}`);
}

function whyNoSandbox(): string | null {
  if (isTried) return null;
  const [program, ...words] = inBubblewrap(["true"], packagePath("clients"), OWN_FOLDER, 0);
  if (program === "") return "there is no bwrap on the PATH. Install bubblewrap, as with apt-get install bubblewrap";
  const { error, status, stderr } = spawnSync(program!, words, { input: systemCallFilter(), encoding: "utf8" });
  isTried = status === 0;
  if (isTried) return null;
  const said = error?.message ?? stderr.trim();
  return `it takes bubblewrap 0.8 or later, and the right to make user namespaces, but ${program} failed: ${said}`;
}

function whyInSight(root: string): string | null {
  for (const folder of [root, process.cwd(), homedir(), tmpdir()]) {
    const top = installed!.shown.find((each) => isWithin(realPath(each), realPath(folder)));
    if (top !== undefined) return `${folder} is inside ${top}, which every sandbox can read. Move it out`;
  }
  return null;
}

/** Why bubblewrap ended without starting its program, by what it printed: the entry's mistake, or the machine's failure. */
export function whyNotStarted(printed: string, program: string): Breakdown | Outage {
  if (!printed.startsWith("bwrap: execvp ")) return new Outage("its sandbox could not be made");
  const cause = printed.split(": ").at(-1)!.trim();
  const advice = "A sandbox has only the bot's own files, python3, node and the system's programs";
  return new Breakdown("exit", `could not start ${JSON.stringify(program)}: ${cause}. ${advice}`);
}
