// Loads commands as a thread does, and asks each for one word, which its files decide.
import { execFileSync } from "node:child_process";
import { chmodSync, renameSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { openBaseline, originOf, subjectOf } from "#src/play/baseline/baseline.js";
import { loadExperiment } from "#src/experiment/load.js";
import { withPartsOnly } from "#src/hosts/packed.js";
import { changesSince, hashWithSurroundings, withOpenedOf } from "#src/hosts/parts.js";
import { withReads } from "#src/hosts/reads.js";
import { jobOf } from "#src/pool/job.js";
import { viewOf } from "../../src/bot/view.js";
import { play } from "../game/table.js";
import { repository } from "../git.js";
import { program } from "../needs.js";
import { folder, write } from "../razz.js";
import { loadHostedEntry } from "./guest.js";

const found = program("python3");
/** The interpreter itself, since a version manager's wrapper is slow to start. */
const python = found && execFileSync(found, ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();

const pythonBot = (load) =>
  `${load}\nfrom razz_arena import serve\nclass P:\n    def __init__(self, setup): pass\n    def act(self, view): return WORD\nserve(P)`;
const nodeBot = (load) => `${load}
process.getBuiltinModule("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, protocol } = JSON.parse(line);
  console.log(JSON.stringify({ protocol, id, answers: [WORD] }));
});`;
const shellBot = (file) => `#!/bin/sh
WORD=$(cat ${file}); echo started >> out.txt
read line; echo '{"protocol":"razz-bot/1"}'
for id in 1 2 3; do read line; echo '{"id":'$id',"answers":["'$WORD'"]}'; done`;
const configOf = (command) => ({ "e.yaml": { seed: 1, bots: [{ name: "me", command }, "builtin:call"] } });

async function ask(bot, onLack?) {
  vi.stubEnv("RAZZ_SCRATCH", folder());
  const loadedBot = await loadHostedEntry(bot, null, onLack);
  try {
    const word = await (await loadedBot.makePlayer(() => 0)).act(viewOf(play({}, ["A2 3", "45 K"])));
    return { word, bot: withReads(bot, loadedBot.takeReads(), Date.now()) };
  } finally {
    loadedBot.close();
  }
}

const packed = async (top) => (await jobOf(loadExperiment(join(top, "e.yaml")))).entries[0].bot;

/** Makes a virtual environment in a folder, and puts these files among its packages. */
function environmentIn(top, files) {
  execFileSync(python, ["-m", "venv", "--without-pip", join(top, ".venv")]);
  const script = "import site; print(site.getsitepackages()[0])";
  const packages = execFileSync(join(top, ".venv/bin/python"), ["-c", script], { encoding: "utf8" }).trim();
  write(packages, files);
  return packages;
}

afterEach(() => void vi.unstubAllEnvs());

describe.skipIf(!python)("a command's files (needs python3)", () => {
  it("are what Python really opens, in a forked helper too, and play as stored after an edit or a move", async () => {
    const top = folder({
      "lib/mine/__init__.py": `A = "a"`,
      "lib/sitecustomize.py": `import builtins; builtins.B = "b"`,
      "home/ant.py": "",
      "home/c.txt": "c",
      "home/d.txt": "d",
      ...Object.fromEntries(Object.entries(configOf([python, "bot.py"])).map(([name, text]) => [`home/${name}`, text])),
      "home/bot.py": pythonBot(`import os, pathlib
important = 1
if os.fork() == 0: open("d" + ".txt").read(); os._exit(0)
os.wait()
open("out.txt", "a")
WORD = __import__("mi" + "ne").A + B + pathlib.Path("c" + ".txt").read_text()`),
    });
    vi.stubEnv("PYTHONPATH", join(top, "lib"));
    const { word, bot } = await ask(await packed(join(top, "home")));
    expect([word, Object.keys(bot.found), bot.unstored]).toEqual([
      "abc",
      ["../lib/mine/__init__.py", "../lib/sitecustomize.py", "c.txt", "d.txt"],
      {},
    ]);
    write(top, { "lib/mine/__init__.py": `A = "x"`, "lib/sitecustomize.py": "", "home/c.txt": "x" });
    expect(await ask(bot)).toEqual({ word: "abc", bot });
    for (const name of ["lib", "home"]) renameSync(join(top, name), join(top, `moved-${name}`));
    vi.stubEnv("PYTHONPATH", join(top, "moved-lib"));
    expect(await ask(bot)).toEqual({ word: "abc", bot });
  });

  it("leave out a key even if it is listed, and the bot still finds it", async () => {
    const top = folder({
      "e.yaml": { seed: 1, bots: [{ command: [python, "bot.py"], files: [".env"] }, "builtin:call"] },
      ".env": "horse",
      "bot.py": pythonBot(`KEY = "sk-${"x".repeat(20)}"`).replace(
        "pass",
        `global WORD; WORD = setup.files[".env"].read_text()`,
      ),
    });
    const { word, bot } = await ask(await packed(top));
    expect([word, bot.files, bot.found, Object.keys(bot.unstored).toSorted()]).toEqual([
      "horse",
      {},
      {},
      [".env", "bot.py"],
    ]);
  });

  it("are not hidden by a stale .pyc", async () => {
    const top = folder({
      ...configOf([python, "bot.py"]),
      "bot.py": pythonBot("from w import WORD"),
      "w.py": `WORD = "old"`,
    });
    execFileSync(python, ["-m", "py_compile", "w.py"], { cwd: top });
    const { mtime } = statSync(join(top, "w.py"));
    write(top, { "w.py": `WORD = "new"` });
    utimesSync(join(top, "w.py"), mtime, mtime);
    const { word, bot } = await ask(await packed(top));
    expect([word, Object.keys(bot.found)]).toEqual(["new", ["w.py"]]);
  });

  it("are known for Node, and play as stored after an edit", async () => {
    const top = folder({
      ...configOf([process.execPath, "bot.mjs"]),
      "bot.mjs": nodeBot(`import WORD from "./a.cjs";`),
      "a.cjs": `module.exports = require("./b");`,
      "b.js": `module.exports = require("fs").readFileSync(__dirname + "/word" + ".txt", "utf8");`,
      "word.txt": "old",
    });
    const { bot } = await ask(await packed(top));
    expect([Object.keys(bot.found), bot.unstored]).toEqual([["a.cjs", "b.js", "word.txt"], {}]);
    write(top, { "word.txt": "new" });
    expect((await ask(bot)).word).toBe("old");
  });

  it("include a script that its command names outside the project", async () => {
    const top = folder({ "home/e.yaml": configOf(["sh", "../bot.sh"])["e.yaml"], "bot.sh": shellBot("word.txt") });
    expect(Object.keys((await packed(join(top, "home"))).found)).toEqual(["../bot.sh"]);
  });

  it("do not include an installed package, whose change is a change of the bot all the same", async () => {
    const top = folder({ ...configOf([".venv/bin/python", "bot.py"]), "bot.py": pythonBot("from kit import WORD") });
    const packages = environmentIn(top, { "kit/__init__.py": `WORD = "old"`, "unused.py": "" });
    const { bot } = await ask(await packed(top));
    expect([bot.found, bot.unstored, (await ask(withPartsOnly(bot))).word]).toEqual([{}, {}, "old"]);
    const changes = async (version) =>
      changesSince({ bot: withOpenedOf(await packed(top), bot), params: {}, version }, { bot, params: {}, version });
    write(packages, { "unused.py": "1" });
    expect(await changes(null)).toEqual([]);
    write(packages, { "kit/__init__.py": `WORD = "newer"` });
    expect([await changes(null), await changes("1")]).toEqual([[expect.stringMatching(/kit has changed$/)], []]);
  });
});

describe("with its parts only, a command", () => {
  const entry = (files) => ({ "e.yaml": { seed: 1, bots: [{ command: ["sh", "bot.sh"], files }, "builtin:call"] } });

  it("has its listed and hidden files, and no other in a listing", async () => {
    const files = { "bot.sh": shellBot(".env data/*"), ".env": "e", "data/1": "a", "data/2": "b" };
    const bot = await packed(folder({ ...entry(["data/1"]), ...files }));
    expect([(await ask(bot)).word, (await ask(withPartsOnly(bot))).word]).toEqual(["eab", "ea"]);
  });

  it.skipIf(!program("bwrap"))("reaches only its listed files by their whole paths (needs bwrap)", async () => {
    const top = folder({ ...entry(["data/1"]), "data/1": "a", "data/2": "b" });
    write(top, { "bot.sh": shellBot(`${top}/data/*`) });
    const bot = await packed(top);
    write(top, { "data/1": "c" });
    expect((await ask(withPartsOnly(bot))).word).toBe("a");
  });

  it("has all of a folder that is its entry", async () => {
    const top = folder({
      "e.yaml": { seed: 1, bots: ["./me", "builtin:call"] },
      "me/entry.yaml": { command: ["sh", "bot.sh"] },
      "me/bot.sh": shellBot("data/*"),
      "me/data/1": "a",
    });
    expect((await ask(withPartsOnly(await packed(top)))).word).toBe("a");
  });

  it.skipIf(!python)("is heard to lack a file or a module, if it is Python (needs python3)", async () => {
    const load = `WORD = "a"\nfor load in (lambda: open("w.txt"), lambda: __import__("w"), lambda: open("none")):
    try: load()\n    except Exception: pass`;
    const top = folder({ ...configOf([python, "bot.py"]), "bot.py": pythonBot(load), "w.txt": "", "w.py": "" });
    const lacks = [];
    await ask(withPartsOnly(await packed(top)), (name) => lacks.push(name));
    expect(lacks).toEqual(["w.txt", "w.py"]);
  });
});

describe.skipIf(!python)("a command's git baseline (needs python3)", () => {
  const IMPORTS = pythonBot("from mine import WORD");
  const VENV = [".venv/bin/python", "bot.py"];
  const finder = (top) => `import sys, importlib.util
class Finder:
    def find_spec(name, path, target=None):
        if name == "mine": return importlib.util.spec_from_file_location(name, "${top}/src/mine/__init__.py")
sys.meta_path.append(Finder)`;

  /** `files` are committed, and then the words of the work tree are changed. */
  async function baselineOf(command, files, install?) {
    const words = (word) => ({
      "src/mine/__init__.py": "from .word import WORD",
      "src/mine/word.py": `WORD = "${word}"`,
      "word.txt": word,
      "word.mjs": `export default "${word}";`,
    });
    const top = folder();
    repository({ ...configOf(command), ...words("old"), ...files(top) }, top);
    write(top, { ...words("new"), "extra.txt": "new", "extra.py": "" });
    utimesSync(join(top, "word.txt"), 1, 1);
    install?.(top);
    const config = join(top, "e.yaml");
    const experiment = loadExperiment(config);
    const subject = subjectOf(config, experiment, experiment.entries[0]);
    const baseline = await openBaseline(subject, originOf(subject, "git:HEAD"));
    return ask(baseline.entry.bot).finally(() => baseline.checkout.remove());
  }

  it.for([
    ["PYTHONPATH", [python, "bot.py"], () => ({ "bot.py": IMPORTS }), (top) => vi.stubEnv("PYTHONPATH", `${top}/src`)],
    [
      "an editable install's finder, behind a wrapper",
      ["sh", "go.sh"],
      () => ({ "bot.py": IMPORTS, "go.sh": VENV.join(" ") }),
      (top) => environmentIn(top, { "a.pth": "import finder", "finder.py": finder(top) }),
    ],
    [
      "a console script and an editable install's path",
      [".venv/bin/mine"],
      () => ({ "src/main.py": IMPORTS }),
      (top) => {
        environmentIn(top, { "a.pth": `${top}/src` });
        write(top, { ".venv/bin/mine": `#!${top}/.venv/bin/python\nimport main` });
        chmodSync(join(top, ".venv/bin/mine"), 0o755);
      },
    ],
    [
      "a package that was installed from the work tree",
      VENV,
      () => ({ "bot.py": IMPORTS }),
      (top) =>
        environmentIn(top, {
          "mine/__init__.py": `WORD = "new"`,
          "mine-1.dist-info/direct_url.json": { url: `file://${top}`, dir_info: {} },
          "mine-1.dist-info/RECORD": "mine/__init__.py,,",
        }),
    ],
    ["a whole path", [python, "bot.py"], (top) => ({ "bot.py": pythonBot(`WORD = open("${top}/word.txt").read()`) })],
    [
      "a whole path in Node",
      [process.execPath, "bot.mjs"],
      (top) => ({ "bot.mjs": nodeBot(`import WORD from "${top}/word.mjs";`) }),
    ],
  ])("is the commit's in spite of %s", async ([, command, files, install]) => {
    const { word, bot } = await baselineOf(command, files, install);
    expect([word, bot.unstored]).toEqual(["old", {}]);
  });
});

it("two folders whose programs may read different hidden files are not one bot", async () => {
  const files = Object.entries({ a: "fold", b: "raise", c: "raise" }).flatMap(([name, word]) => [
    [`${name}/entry.yaml`, { command: ["sh", "bot.sh"] }],
    [`${name}/bot.sh`, shellBot(".word")],
    [`${name}/.word`, word],
  ]);
  const top = folder({ ...Object.fromEntries(files), "e.yaml": { bots: ["./*/"] } });
  const [a, b, c] = (await jobOf(loadExperiment(join(top, "e.yaml")))).entries.map(hashWithSurroundings);
  expect([a === b, b === c]).toEqual([false, true]);
});

it("a Node command meets the stored files in a listing, though it asks by a whole path", async () => {
  const top = folder({ ...configOf([process.execPath, "bot.mjs"]), "data/1": "old" });
  const load = `import fs from "node:fs"; const data = ${JSON.stringify(join(top, "data/"))};
    const WORD = fs.readFileSync(data + fs.readdirSync(data).at(-1), "utf8");`;
  write(top, { "bot.mjs": nodeBot(load) });
  const { bot } = await ask(await packed(top));
  write(top, { "data/2": "new" });
  expect((await ask(withPartsOnly(bot))).word).toBe("old");
});
