// Each command that writes, with a really full disk under each folder that it writes to. The disk is a small tmpfs, in a
// mount namespace of the command's own.
import { execFile, execSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, it } from "vitest";
import { program } from "../needs.js";
import { folder, RAZZ, razz, read } from "../razz.js";

const tools = ["unshare", "python3", "bwrap", "git"].map((name) => program(name));
const canRun = tools.every(Boolean) && spawnSync("unshare", ["-rm", "true"]).status === 0;
if (!canRun && process.env.RAZZ_NO_SKIPS)
  throw new Error("no mount namespace can be made, and in CI no test may be skipped");

const PYTHON = `from razz_arena import serve
import chart
class Bot:
    def __init__(self, setup): pass
    def act(self, view): return chart.ANSWER
serve(Bot)`;
const common = { seed: "a seed that is long enough", hands: 8, dealsPerMatch: 2, onFault: "fold", record: true };
const cwd = folder({
  ".gitignore": "/disk\n/left\n/made\n",
  "mine.js":
    "export default ({ params }) => ({ act: (view) => (view.lowCards(params.most ?? 8) > 1 ? 'call' : 'fold') });",
  "killer.js": "export default () => ({ act: () => process.kill(process.pid, 'SIGKILL') });",
  "bot.py": PYTHON,
  "chart.py": 'ANSWER = "call"',
  "ann/entry.yaml": "command: [python3, bot.py]",
  "ann/bot.py": PYTHON,
  "ann/chart.py": 'ANSWER = "raise"',
  "league.yaml": {
    ...common,
    format: "round-robin",
    bots: ["mine.js", { command: ["python3", "bot.py"] }, { path: "ann", sandbox: true }],
  },
  "duel.yaml": { ...common, bots: ["mine.js", "builtin:tight"] },
  "python.yaml": { ...common, bots: [{ command: ["python3", "bot.py"] }, "builtin:tight"] },
  "killer.yaml": { ...common, onFault: "stop", bots: ["killer.js", "builtin:call"] },
});

/** What each command is given. It writes to `disk`. */
const WRITERS = [
  "run league.yaml --workers 1 --out disk/out",
  "merge made/1 made/2 --out disk/out",
  "grade duel.yaml --hands 4 --workers 1 --out disk/out",
  "play duel.yaml --seed 1 --hands 3 --out disk/out",
  "compare duel.yaml --baseline builtin:raise --max-hands 200 --workers 1 --junit disk/r.xml --markdown disk/r.md",
  "export duel.yaml --hands 100 --workers 1 --out disk/hands.phhs",
  "export duel.yaml --hands 100 --workers 1 --out disk/hands.parquet",
  "report made/league --out disk/report.html",
  "init disk/project",
];
/** These have `disk` as their temporary folder. */
const USERS_OF_TMP = [
  "run league.yaml --workers 1 --out left/out",
  "run killer.yaml --workers 1 --out left/out",
  "reproduce made/league --workers 1",
  "compare python.yaml --baseline git:HEAD --max-hands 200 --workers 1",
  "sweep python.yaml --param most=7,8 --hands 20 --workers 1",
  "exploit python.yaml --hands 2 --workers 1",
  "grade python.yaml --hands 2 --workers 1 --out left/out",
  "doctor ann --seats 2 --hands 2 --workers 1",
  "play bot.py --seed 1 --hands 2",
  "replay python.yaml --hand 1",
  "export python.yaml --format jsonl --workers 1",
  "report made/league --for ann --out left/ann.html",
];

const PAGE = 4096;
const ROOMY = "size=64m";
const STARTED_AT = /\d{4}-[\d-]+T[\d:.]+Z/;

/** Runs a command with a new disk of these options, which has one page and one file in use. `left` gets what it left there. */
async function onDisk(options, command, env = {}) {
  rmSync(join(cwd, "left"), { recursive: true, force: true });
  mkdirSync(join(cwd, "left"));
  const script = `mount -t tmpfs -o ${options} tmpfs disk && echo > disk/other || exit 99
    yes call | "${process.execPath}" "${RAZZ}" ${command}; code=$?
    rm disk/other; cp -a disk/. left; exit $code`;
  const ran = promisify(execFile)("unshare", ["-rm", "sh", "-c", script], { cwd, env: { ...process.env, ...env } });
  const { code = 0, stdout, stderr } = await ran.catch((error) => error);
  const paths = readdirSync(join(cwd, "left"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => !path.includes("node_modules"));
  const files = new Map(paths.map((path) => [path, readFileSync(path)]));
  return { options, code, stdout, stderr, files };
}

/** Whether a file is whole. The reader of a record knows where its whole part ends. */
function isWhole(path, bytes, whole) {
  if (/(record|journal)\.bin$/.test(path)) return true;
  if (/\.(xml|md)$/.test(path)) return whole.get(path).toString().endsWith(bytes.toString().slice(-12));
  if (!path.endsWith(".json")) return whole.get(path)?.equals(bytes) ?? false;
  return JSON.parse(bytes.toString()) !== null;
}

/** Either the command had room and did as it always does, or it stopped and named the disk. */
function expectHonest(got, usual) {
  const { options, code, stdout, stderr, files } = got;
  const said = `with ${options}: ${stdout}${stderr}`;
  const verdictOf = (each) =>
    [...each.files].flatMap(([path, bytes]) =>
      /summary|grade\.json/.test(basename(path)) ? String(bytes).replace(STARTED_AT, "") : [],
    );
  expect(
    [...files].filter(([path, bytes]) => !isWhole(path, bytes, usual.files)).map(([path]) => path),
    said,
  ).toEqual([]);
  if (code === usual.code) {
    expect([verdictOf(got), /disqualified|only in its own/.test(said)], said).toEqual([verdictOf(usual), false]);
    return;
  }
  expect(
    [code, /disk is full|no space left/i.test(said), /disqualified|faulted|does not load/.test(said)],
    said,
  ).toEqual([2, true, false]);
  const finished = verdictOf(got).filter((text) => JSON.parse(text).complete);
  // A grade is written after the summary of its hands.
  expect(finished.length, said).toBeLessThan(Math.max(1, verdictOf(usual).length));
}

describe.skipIf(!canRun)("a full disk (needs unshare, python3, bwrap and git)", () => {
  beforeAll(async () => {
    mkdirSync(join(cwd, "disk"));
    execSync("git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm first", { cwd });
    await razz(cwd, "run", "league.yaml", "--workers", "1", "--out", "made/league");
    for (const shard of ["1", "2"])
      await razz(cwd, "run", "duel.yaml", "--shard", `${shard}/2`, "--out", `made/${shard}`);
  });

  it.each(WRITERS)("under the output of %s", async (command) => {
    const usual = await onDisk(ROOMY, command);
    expect(usual.files.size, usual.stderr).toBeGreaterThan(0);
    const pages = [...usual.files.values()].reduce((sum, { length }) => sum + Math.ceil(length / PAGE), 0);
    for (const free of new Set([0, pages >> 1, pages - 1])) {
      const got = await onDisk(`size=${(1 + free) * PAGE}`, command);
      expect(got.code, `${free} of ${pages} pages`).not.toBe(free === 0 ? usual.code : 99);
      expectHonest(got, usual);
    }
  });

  it.each(USERS_OF_TMP)("under the temporary folder of %s", async (command) => {
    const env = { TMPDIR: join(cwd, "disk") };
    const usual = await onDisk(ROOMY, command, env);
    expect(usual.code, usual.stderr).not.toBe(2);
    // No room for a byte, for a file, and for more than the first few of each.
    for (const options of [`size=${PAGE}`, "nr_inodes=2", `size=${4 * PAGE}`, "nr_inodes=8"])
      expectHonest(await onDisk(options, command, env), usual);
  });

  it("leaves a run that comes to the same result when it is resumed with room", async () => {
    const usual = await onDisk(ROOMY, WRITERS[0]);
    const pages = [...usual.files.values()].reduce((sum, { length }) => sum + Math.ceil(length / PAGE), 0);
    expect((await onDisk(`size=${(pages - 1) * PAGE}`, WRITERS[0])).code).toBe(2);
    await razz(cwd, "run", "league.yaml", "--workers", "1", "--out", "left/out", "--resume");
    expect(read(cwd, "left/out/summary.json")).toBe(read(cwd, "made/league/summary.json"));
  });
});
