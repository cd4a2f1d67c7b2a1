// What a sandboxed command can see. Nothing that its entry says has any bearing on that, apart from its own files.
import { type ChildProcess, spawnSync, type SpawnSyncReturns } from "node:child_process";
import { lstatSync, mkdirSync, readlinkSync } from "node:fs";
import { constants, homedir, tmpdir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { Writable } from "node:stream";
import { Outage } from "../../base/errors.js";
import { Breakdown } from "../../bot/fault.js";
import { fileAt, isWithin, namesIn, packagePath, realPath, statOf } from "../../files/paths.js";
import { writing } from "../../files/write.js";
import { PYTHON } from "../packed.js";

/** Where its own files are, inside. */
export const OWN_FOLDER = "/bot";

const CLIENT = packagePath("clients/python/razz_arena.py");
const CLIENT_FOLDER = "/razz";
const START_FOLDER = `${CLIENT_FOLDER}/start`;
/** These are in memory, and end with the sandbox. */
const SCRATCH = { folders: ["/tmp", "/dev/shm"], bytes: 64 * 2 ** 20 };
/** Not all of /usr, since projects are often kept in /usr/src or /usr/local. */
const SYSTEM = ["", "/usr", "/usr/local"].flatMap((top) =>
  ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"].map((name) => `${top}/${name}`),
);
/** What of /etc it takes to find a library, or to start a language. */
const SETTINGS = /^(ld\.so\.cache|alternatives|java-.*|R)$/;
const IN_PREFIX = ["bin", "lib", "lib64", "pyvenv.cfg"];
const USUAL_PATH = ["/usr/local/bin", "/usr/bin", "/bin"];
const ISOLATION = [
  ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"],
  ["--uid", "1000", "--gid", "1000", "--hostname", "sandbox"],
  // In the arena's own process group, it could signal the arena.
  ["--new-session", "--die-with-parent"],
].flat();
/** Its program, its prefixes, and the user's own packages if it has any. */
const WHERE_PYTHON_IS = `import json, site, sys
own = [site.USER_BASE, site.USER_SITE] if site.USER_SITE in sys.path else []
print(json.dumps([sys.executable, [sys.prefix, sys.base_prefix], own]))`;
/** Python would otherwise compile the client at each start, which is most of what starting takes. */
const COMPILE_CLIENT = `import py_compile, sys
compiled = f"{sys.argv[2]}/razz_arena.{sys.implementation.cache_tag}.pyc"
py_compile.compile(sys.argv[1], compiled, invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH)`;
/** Its version, and the folders of its library and packages. */
const WHICH_PYTHON = `import os, site, sys
packages = [path for path in sys.path if path in [site.USER_SITE, *site.getsitepackages()]]
print("Python", sys.version.split()[0], "with", ", ".join([os.path.dirname(os.__file__), *packages]))`;
const APPARMOR_ADVICE =
  'AppArmor may be the cause, as on Ubuntu 24.04. As root, put "abi <abi/4.0>, profile bwrap /usr/bin/bwrap ' +
  'flags=(unconfined) { userns, }" in /etc/apparmor.d/bwrap, and run apparmor_parser -r /etc/apparmor.d/bwrap';

let machine: ReturnType<typeof findMachine> | undefined;
/** The programs that are proved to be the same inside a sandbox as outside. */
const proved = new Set<string>();

/** What every sandbox has: the system, and the organiser's Python and Node. Python is asked, since the PATH may hold a shim. */
function findMachine() {
  const asked = spawnSync(PYTHON, ["-c", WHERE_PYTHON_IS], { encoding: "utf8" });
  const [python, prefixes, [userBase, userSite]] =
    asked.status === 0 ? (JSON.parse(lastLineOf(asked.stdout)) as [string, string[], string[]]) : [null, [], []];
  const ofPython = prefixes.flatMap((prefix) => IN_PREFIX.map((name) => join(prefix, name)));
  const settings = namesIn("/etc").flatMap((name) => (SETTINGS.test(name) ? `/etc/${name}` : []));
  const interpreters = [...ofPython, userSite ?? [], process.execPath]
    .flat()
    .filter((path) => !isWithinAny(SYSTEM, path));
  const shown = [...new Set([...SYSTEM, ...settings, ...interpreters])].filter(statOf);
  const links = (python ? linksFrom(python) : []).filter(([, path]) => !isWithinAny(shown, path));
  // Each mount makes every start slower, and /bin is mostly a link to /usr/bin.
  const mountOf = (path: string): string[] =>
    realPath(path) === `/usr${path}` && shown.includes(`/usr${path}`)
      ? ["--symlink", `/usr${path}`, path]
      : ["--ro-bind", path, path];
  const { RAZZ_SCRATCH } = process.env;
  const compiled = python && RAZZ_SCRATCH ? join(RAZZ_SCRATCH, "compiled") : undefined;
  if (compiled) {
    writing(tmpdir(), () => mkdirSync(compiled, { recursive: true, mode: 0o700 }));
    spawnSync(python!, ["-I", "-S", "-c", COMPILE_CLIENT, CLIENT, compiled]);
  }

  // The PATH keeps its order, so that a name means inside what it means outside. A shim's folder is not shown.
  const outside = (process.env.PATH ?? "").split(":").filter(isAbsolute);
  const own = [python ?? [], process.execPath].flat().map(dirname);
  const kept = outside.filter((folder) => own.includes(folder) || isWithinAny(shown, folder));
  const inside = [...own.filter((folder) => !isWithinAny(SYSTEM, folder)), ...kept, ...USUAL_PATH];
  return {
    /** By its whole path, since it starts with no PATH, and in a stranger's folder. */
    bwrap: outside.map((folder) => join(folder, "bwrap")).find(fileAt),
    /** The files and folders that a sandbox may read. */
    shown,
    mounts: [...shown.map(mountOf), ...links.map((link) => ["--symlink", ...link])],
    /** The folder of the compiled Python client, where there is a scratch folder for it. */
    compiled,
    variables: {
      PATH: [...new Set(inside)].join(":"),
      HOME: "/tmp",
      LANG: "C.UTF-8",
      PYTHONPATH: `${START_FOLDER}:${CLIENT_FOLDER}`,
      ...(userBase && { PYTHONUSERBASE: userBase }),
    },
  };
}

function isWithinAny(tops: readonly string[], path: string): boolean {
  return tops.some((top) => isWithin(top, path));
}

/** The chain of links that begins at a path. */
function linksFrom(path: string): [target: string, path: string][] {
  if (!lstatSync(path).isSymbolicLink()) return [];
  const target = resolve(realPath(dirname(path)), readlinkSync(path));
  return [[target, path], ...linksFrom(target)];
}

/** A start-up script may print before a program does. */
function lastLineOf(text: string): string {
  return text.trim().split("\n").at(-1)!;
}

/**
 * A command that runs `command` in a new sandbox, in the folder `cwd` there, with `copy` as {@link OWN_FOLDER}. It
 * waits for the filter of system calls on the first of the `pipes`, and reports on the second: see {@link attendSandbox}.
 */
export function inBubblewrap(command: readonly string[], copy: string, cwd: string, pipes = [3, 4]): string[] {
  const { bwrap = "bwrap", mounts, compiled, variables } = (machine ??= findMachine());
  const caches = [CLIENT_FOLDER];
  // An entry may hold the client as `razz init` wrote it. Python uses the compiled one only if their sources are alike.
  const ownCache = join(copy, relative(OWN_FOLDER, cwd), "__pycache__");
  if (fileAt(join(ownCache, "../razz_arena.py")) && !fileAt(ownCache)) {
    writing(tmpdir(), () => mkdirSync(ownCache, { recursive: true }));
    caches.push(cwd);
  }
  return [
    bwrap,
    ISOLATION,
    ...pipes.map((pipe, index) => [index === 0 ? "--seccomp" : "--json-status-fd", String(pipe)]),
    ["--proc", "/proc", "--dev", "/dev"],
    ...SCRATCH.folders.map((folder) => ["--size", String(SCRATCH.bytes), "--tmpfs", folder]),
    ...mounts,
    ["--ro-bind", CLIENT, `${CLIENT_FOLDER}/razz_arena.py`],
    ["--ro-bind", packagePath("clients/python/watch/in_sandbox.py"), `${START_FOLDER}/sitecustomize.py`],
    ["--ro-bind", copy, OWN_FOLDER],
    ...(compiled ? caches.map((folder) => ["--ro-bind-try", compiled, `${folder}/__pycache__`]) : []),
    ...["/proc", "/dev", "/"].map((folder) => ["--remount-ro", folder]),
    ...Object.entries(variables).map((pair) => ["--setenv", ...pair]),
    ["--chdir", cwd, "--", ...command],
  ].flat();
}

/** Throws an outage, unless this machine can sandbox a command from the folder `root` that starts `program`. */
export function requireSandbox(root: string, program?: string): void {
  const problem = whyNotSandboxed(root, program);
  if (problem !== null) throw new Outage(`a command cannot be sandboxed here, and so is not run: ${problem}`);
}

export function whyNotSandboxed(root: string, program: string = PYTHON): string | null {
  if (process.platform !== "linux") return "that needs Linux";
  // A script may start Python, whatever the command is.
  return whyNoSandbox() ?? whyInSight(root) ?? whyAnother(PYTHON) ?? whyAnother(program);
}

function runInside(command: readonly string[]): SpawnSyncReturns<string> {
  const [program, ...words] = inBubblewrap(command, packagePath("clients"), OWN_FOLDER, [0]);
  return spawnSync(program!, words, { input: systemCallFilter(), encoding: "utf8", env: {} });
}

function whyNoSandbox(): string | null {
  if (proved.size > 0) return null;
  const { bwrap } = (machine ??= findMachine());
  if (!bwrap) return "there is no bwrap on the PATH. Install bubblewrap, as with apt-get install bubblewrap";
  const { error, status, stderr } = runInside(["true"]);
  if (status === 0) return null;
  // One that fails at once may not have read its filter, and what it printed says more than the broken pipe.
  const said = (stderr as string | null)?.trim() || (error?.message ?? "");
  // AppArmor lets it make the namespaces, and then refuses its first use of one.
  const advice = /uid map|RTM_NEW/.test(said) ? `. ${APPARMOR_ADVICE}` : "";
  return `it takes bubblewrap 0.8 or later, and the right to make user namespaces, but ${bwrap} failed: ${said}${advice}`;
}

function whyInSight(root: string): string | null {
  for (const folder of [root, process.cwd(), homedir(), tmpdir()]) {
    const top = machine!.shown.find((each) => isWithin(realPath(each), realPath(folder)));
    if (top !== undefined) return `${folder} is inside ${top}, which every sandbox can read. Move it out`;
  }
  return null;
}

/** Asks which program a name stands for, outside and inside. One that a sandbox lacks fails by itself, when it is started. */
function whyAnother(program: string): string | null {
  if (proved.has(program) || !/^\w[\w.+-]*$/.test(program)) return null;
  // Python and Node say so themselves, since a version manager's shim is another file than the program that it starts.
  const [asker, ...words] = /^python[\d.]*$/.test(program)
    ? [program, "-c", WHICH_PYTHON]
    : program === "node"
      ? [program, "-p", "`Node ${process.version}`"]
      : ["/bin/sh", "-c", 'readlink -e "$(command -v "$0")"', program];
  const answers = [spawnSync(asker, words, { encoding: "utf8" }), runInside([asker, ...words])];
  const [outside, inside] = answers.map(({ status, stdout }) => (status === 0 ? lastLineOf(stdout) : null));
  if (outside !== null && outside !== inside && (inside !== null || program === PYTHON)) {
    const found = inside === null ? `does not start (${answers[1]!.stderr.trim()})` : `would be ${inside}`;
    return `${program} is ${outside} here, but in a sandbox it ${found}. Put one that a sandbox has first on the PATH`;
  }
  proved.add(program);
  return null;
}

/**
 * Hands a new sandbox its filter. Once it has closed, the result says why it did not start its program, if it did not.
 * An entrant can print anything and exit with any code, so that goes by a pipe which nothing inside can write to.
 */
export function attendSandbox(
  { stdio, stderr }: ChildProcess,
  program: string,
): (signal: string | null) => Breakdown | Outage | null {
  let [status, printed] = ["", ""];
  (stdio[3] as Writable).on("error", () => {}).end(systemCallFilter());
  stdio[4]!.on("data", (chunk: Buffer) => (status += String(chunk)));
  stderr!.on("data", (text: string) => (printed += printed.length < 2000 ? text : ""));
  return (signal) => {
    // It reports the exit code of a program that it has started, and of no other.
    if (signal !== null || status.includes('"exit-code"')) return null;
    if (!printed.startsWith("bwrap: execvp ")) return new Outage("its sandbox could not be made");
    const cause = printed.split(": ").at(-1)!.trim();
    const advice = "A sandbox has only the bot's own files, python3, node and the system's programs";
    return new Breakdown("exit", `could not start ${JSON.stringify(program)}: ${cause}. ${advice}`);
  };
}

/** Bubblewrap exits as a shell does: with 128 more than the signal that ended its program. */
export function signalPassedOn(code: number | null): string | undefined {
  return Object.entries(constants.signals).find(([, number]) => code === 128 + number)?.[0];
}

// The system calls that namespaces do not contain, and that a sandboxed command therefore finds missing.

/** The number of each call on x86-64, and on 64-bit Arm. */
const REFUSED = {
  // The session's keyring is the organiser's, and outlives a sandbox.
  add_key: [248, 217],
  request_key: [249, 218],
  keyctl: [250, 219],
  // These hold memory that shows in no process's count.
  memfd_create: [319, 279],
  memfd_secret: [447, 447],
  shmget: [29, 194],
  semget: [64, 190],
  msgget: [68, 186],
  // This makes calls that no filter sees.
  io_uring_setup: [425, 425],
};
const SOCKET = [41, 198];
/** The way from a virtual machine to its host, which belongs to no network namespace. */
const AF_VSOCK = 40;
const PROCESSORS = ["x64", "arm64"];
const AUDIT_ARCH = [0xc000003e, 0xc00000b7];
/** From here on are the same calls again, for x86-64's 32-bit pointers. */
const X32_CALLS = 0x40000000;

// Classic BPF, over the kernel's `seccomp_data`.
const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
const [CALL, ARCH, FIRST_ARGUMENT] = [0, 4, 16];
const [ALLOW, FAIL] = [0x7fff0000, 0x00050000];

type Instruction = [code: number, skipIfSo: number, skipIfNot: number, value: number];

/** A filter for `bwrap --seccomp`. On any other processor it lets no call through, so nothing runs. */
function systemCallFilter(): Buffer {
  const at = PROCESSORS.indexOf(process.arch);
  const refuse: Instruction = [RETURN, 0, 0, FAIL + constants.errno.ENOSYS];
  const program: Instruction[] = [
    [LOAD, 0, 0, ARCH],
    [IF_EQUAL, 1, 0, AUDIT_ARCH[at] ?? 0],
    refuse,
    [LOAD, 0, 0, CALL],
    [IF_AT_LEAST, 0, 1, X32_CALLS],
    refuse,
    ...Object.values(REFUSED).flatMap((numbers): Instruction[] => [[IF_EQUAL, 0, 1, numbers[at] ?? 0], refuse]),
    [IF_EQUAL, 0, 3, SOCKET[at] ?? 0],
    [LOAD, 0, 0, FIRST_ARGUMENT],
    [IF_EQUAL, 0, 1, AF_VSOCK],
    refuse,
    [RETURN, 0, 0, ALLOW],
  ];
  const words = program.flatMap(([code, ifSo, ifNot, value]) => [code | (ifSo << 16) | (ifNot << 24), value]);
  return Buffer.from(Uint32Array.from(words).buffer);
}
