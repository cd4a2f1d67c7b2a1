import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { openBaseline, originOf, subjectOf } from "#src/play/baseline/baseline.js";
import { loadExperiment } from "#src/experiment/load.js";
import { git, repository } from "../git.js";
import { folder, read, start, write } from "../razz.js";

const BETTOR = join(import.meta.dirname, "../commands/bettor.js");

/** Opens the baseline of a config's first entry, and closes it once `look` has seen it. */
async function withBaseline(config, text, look?) {
  const experiment = loadExperiment(config);
  const subject = subjectOf(config, experiment, experiment.entries[0]);
  const baseline = await openBaseline(subject, originOf(subject, text));
  try {
    look?.(baseline.entry);
  } finally {
    baseline.checkout?.remove();
  }
  return baseline.entry;
}

const configWith = (entry) => ({
  seed: 1,
  estimator: "plain",
  dealsPerMatch: 5,
  bots: [{ name: "me", ...entry }, BETTOR],
});

describe("a git baseline", () => {
  test("plays with the commit's imports, data, params and workspace packages, and leaves no trace", async () => {
    const entry = { path: "./me.ts", files: ["answer.txt"] };
    const top = repository({
      ".gitignore": "node_modules",
      ".gitattributes": "*.txt export-ignore",
      "my bots/e.yaml": configWith({ ...entry, params: { street: 0 } }),
      "my bots/answer.txt": "call",
      "my bots/me.ts": `
        import { early } from "./early.ts"; import { middle } from "@me/middle"; import installed from "installed";
        export default ({ params, files }) => ({ act: ({ street }) =>
          street === params.street ? "fold" : [early, middle, installed, new TextDecoder().decode(files["answer.txt"]), "call"][street - 3] });`,
      "my bots/early.ts": `export const early = "call";`,
      "middle/index.js": `export const middle = "call";`,
      "node_modules/installed/index.js": `module.exports = "call";`,
    });
    mkdirSync(join(top, "node_modules/@me"));
    symlinkSync(join(top, "middle"), join(top, "node_modules/@me/middle"));
    write(top, {
      "my bots/e.yaml": configWith({ ...entry, params: { street: 7 } }),
      "my bots/answer.txt": "fold",
      "my bots/early.ts": `export const early = "fold";`,
      "middle/index.js": `export const middle = "fold";`,
    });
    git(top, "add", "middle");
    const state = () => [
      git(top, "status", "--porcelain", "--ignored"),
      git(top, "diff", "HEAD"),
      readdirSync(join(top, ".git")),
    ];
    const before = state();
    const temporary = folder();

    const args = ["compare", "my bots/e.yaml", "--bot", "me", "--baseline", "git:HEAD", "--workers", "1", "--json"];
    const { code, stdout } = await start(top, args, { TMPDIR: temporary }).done;
    // Only a baseline that calls on every street breaks even.
    expect(JSON.parse(stdout)).toMatchObject({
      verdict: "fail",
      baselineBb100: 0,
      costliest: expect.arrayContaining([
        expect.objectContaining({
          replay: [expect.stringMatching(/--bot me$/), expect.stringMatching(/--bot me --baseline git:[0-9a-f]{40}$/)],
        }),
      ]),
      commit: git(top, "rev-parse", "HEAD").trim(),
    });
    expect(code).toBe(1);
    expect(state()).toEqual(before);
    expect(readdirSync(temporary)).toEqual([]);
    expect(existsSync(join(top, "node_modules/installed/index.js"))).toBe(true);
  });

  test("of a command runs among the commit's files, with today's interpreter", async () => {
    const top = repository({
      "e.yaml": configWith({ command: ["venv/node", "bot.js"] }),
      "bot.js": "old",
      "lib.js": "old lib",
    });
    mkdirSync(join(top, "venv"));
    symlinkSync(process.execPath, join(top, "venv/node"));
    write(top, { "bot.js": "new", "lib.js": "new lib" });
    const { bot } = await withBaseline(join(top, "e.yaml"), "git:HEAD", ({ bot }) => {
      expect([read(bot.root, "bot.js"), read(bot.root, "lib.js")]).toEqual(["old", "old lib"]);
    });
    expect(bot.command).toEqual([join(top, "venv/node"), "bot.js"]);
    expect(existsSync(bot.root)).toBe(false);
  });

  test("follows a bot that has moved, a submodule, and a config that is new or elsewhere", async () => {
    const library = repository({ "word.js": `export default "old word";` });
    const top = repository({
      "e.yaml": configWith({ path: "./old.js" }),
      "old.js": `export { default } from "./lib/word.js";`,
    });
    git(top, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib");
    git(top, "commit", "-qm", "second");
    write(top, {
      "lib/word.js": `export default "new word";`,
      "new.js": "",
      "e.yaml": configWith({ path: "./new.js" }),
      "fresh/e.yaml": configWith({ path: "../old.js" }),
    });
    const elsewhere = folder({ "e.yaml": configWith({ path: join(top, "old.js") }) });
    for (const config of [
      join(top, "e.yaml"),
      join(top, "fresh/e.yaml"),
      join(elsewhere, "e.yaml"),
      configWith({ path: join(top, "old.js") }),
    ])
      expect((await withBaseline(config, "git:HEAD")).bot.code).toContain("old word");
  });

  test("is refused if a shallow submodule lacks its commit", async () => {
    const library = repository({ "word.js": "old" });
    const top = repository({ "me.js": "", "e.yaml": configWith({ path: "./me.js" }) });
    const old = git(library, "rev-parse", "HEAD").trim();
    git(top, "update-index", "--add", "--cacheinfo", `160000,${old},lib`);
    git(top, "commit", "-qm", "second");
    git(library, "commit", "--allow-empty", "-qm", "second");
    git(top, "clone", "-q", "--depth=1", `file://${library}`, "lib");
    await expect(withBaseline(join(top, "e.yaml"), "git:HEAD")).rejects.toThrow(`git -C lib fetch origin ${old}`);
  });

  describe("is refused", () => {
    const top = repository({
      "me.js": "",
      "e.yaml": configWith({ path: "./me.js" }),
      "data.yaml": configWith({ path: "./me.js", files: ["w.bin"] }),
    });
    write(top, {
      "w.bin": "",
      "new.js": "",
      "new.yaml": configWith({ path: "./new.js" }),
      "target/bot": "",
      "sub/built.yaml": configWith({ command: ["../target/bot"] }),
      "venv/pyvenv.cfg": "",
      "venv/bin/python": "",
      "sub/script.yaml": configWith({ command: ["../venv/bin/python", "../new.js"] }),
    });

    test.each([
      ["e.yaml", "git:nope", /has no commit "nope"/],
      ["e.yaml", "git:HEAD:me.js", /has no commit/],
      ["e.yaml", "git:HEAD; touch x", /has no commit/],
      ["e.yaml", "git:--output=x", /cannot begin with "-"/],
      ["e.yaml", "git:", /the git ref is empty/],
      ["new.yaml", "git:HEAD", /new.js is not in that commit/],
      ["sub/built.yaml", "git:HEAD", /target.bot is not in that commit/],
      ["sub/script.yaml", "git:HEAD", /new.js is not in that commit/],
      ["data.yaml", "git:HEAD", /no file at w.bin \(looked in that commit\)/],
    ])("for %s at %s", async (config, text, message) => {
      await expect(withBaseline(join(top, config), text)).rejects.toMatchObject({
        name: "InputError",
        message: expect.stringMatching(message),
      });
    });

    test("outside a repository", async () => {
      const home = folder({ "me.js": "", "e.yaml": configWith({ path: "./me.js" }) });
      await expect(withBaseline(join(home, "e.yaml"), "git:main")).rejects.toThrow(/is not in a git repository/);
    });

    test("in a shallow clone that lacks the commit, with the way to fetch it", async () => {
      const clone = join(folder(), "clone");
      git(dirname(clone), "clone", "-q", "--depth=1", `file://${top}`, clone);
      await expect(withBaseline(join(clone, "e.yaml"), "git:HEAD~1")).rejects.toThrow(/shallow.*git fetch/);
    });
  });
});

describe("a baseline by path", () => {
  test("keeps the entry's params, files and sandbox", async () => {
    const entry = { path: "./me.js", params: { a: 1 }, files: ["w.bin"], sandbox: true };
    const home = folder({ "me.js": "", "older.js": "", "w.bin": "", "e.yaml": configWith(entry) });
    const { params, bot } = await withBaseline(join(home, "e.yaml"), "older.js");
    expect([params, bot.kind, bot.main, Object.keys(bot.files)]).toEqual([{ a: 1 }, "sandbox", "older.js", ["w.bin"]]);
  });

  test("takes the place of a command's script", async () => {
    const home = folder({
      "bot.py": "",
      "older.py": "",
      "e.yaml": configWith({ command: ["python3", "bot.py", "-v"] }),
    });
    const { bot } = await withBaseline(join(home, "e.yaml"), "older.py");
    expect(bot.command).toEqual(["python3", join(home, "older.py"), "-v"]);
  });

  test("does so outside the config's folder too, and is packed for a pool's workers", async () => {
    const home = folder({
      "bot.py": "new",
      "older.py": "old",
      "sub/e.yaml": configWith({ command: ["python3", "../bot.py"] }),
    });
    const older = join(home, "older.py");
    const { bot } = await withBaseline(join(home, "sub/e.yaml"), older);
    expect([bot.command, String(bot.files[older])]).toEqual([["python3", older], "old"]);
  });
});

test("a git baseline's entry that was renamed has the commit's params", async () => {
  const top = repository({ "me.js": "", "e.yaml": configWith({ path: "./me.js", name: "old", params: { top: 9 } }) });
  write(top, { "e.yaml": configWith({ path: "./me.js", params: { top: 1 } }) });
  expect((await withBaseline(join(top, "e.yaml"), "git:HEAD")).params).toEqual({ top: 9 });
});

test.each(["old", "old/bot.sh"])("%s in a second checkout is the entry of its config, in its folder", async (path) => {
  const project = (top) => ({ "bot.sh": "", "e.yaml": configWith({ command: ["sh", "bot.sh"], params: { top } }) });
  const home = folder(project(1));
  write(join(home, "old"), project(9));
  const { params, bot } = await withBaseline(join(home, "e.yaml"), path);
  expect([params, bot.root, bot.command]).toEqual([{ top: 9 }, join(home, "old"), ["sh", "bot.sh"]]);
  expect(existsSync(join(home, "old/bot.sh"))).toBe(true);
});
