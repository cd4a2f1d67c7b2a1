// Bots whose baseline could be mistaken for today's, or be left without its data. Each refusal's way on is followed.
import { chmodSync, cpSync, readdirSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { git, repository } from "../git.js";
import { program } from "../needs.js";
import { folder, read, start, write } from "../razz.js";

/** A bot that gives one word as its answer to everything. Against `raise`, "call" breaks even and "fold" loses. */
const BOTS = {
  module: (word) => `import fs from "node:fs";\nconst word = ${word};\nexport default () => ({ act: () => word });`,
  python: (load) =>
    `from razz_arena import serve\nimport os\n${load}\nclass Bot:\n    def __init__(self, setup): pass\n    def act(self, view): return WORD\nserve(Bot)`,
  perl: (word) => `$| = 1; my $word = ${word}; <STDIN>; print qq({"protocol":"razz-bot/1"}\\n);
    while (<STDIN>) { /"id":(\\d+)/; my $id = $1;
      print qq({"id":$id,"answers":[), join(",", map { $_ eq "act" ? qq("$word") : "null" } /"type":"(\\w+)"/g), "]}\\n"; }`,
};
const PERL_READS = (path) => BOTS.perl(`do { my $file; open($file, "<", ${path}) ? <$file> : "fold" }`);

const configOf = (entry) => ({
  "e.yaml": { seed: 1, estimator: "plain", dealsPerMatch: 20, bots: [{ name: "mine", ...entry }, "builtin:raise"] },
});
const PERL = configOf({ command: ["perl", "bot.pl"] });

/** The verdict, or what the refusal says. */
async function judge(cwd, baseline = "git:HEAD", env = {}) {
  const args = ["compare", "e.yaml", "--baseline", baseline, "--margin", "30", "--workers", "1", "--json"];
  const { code, stdout, stderr } = await start(cwd, args, env).done;
  return code === 2 ? `refused: ${stderr}` : code < 2 ? JSON.parse(stdout).verdict : `exit ${code}: ${stderr}`;
}

function commit(top, files = {}) {
  write(top, files);
  git(top, "add", "-A");
  git(top, "commit", "-qm", "change");
}

function secondCheckout(top) {
  const old = join(folder(), "old");
  git(top, "worktree", "add", "-q", "--detach", old, "HEAD");
  return old;
}

describe.skipIf(!program("git") || !program("perl") || !program("python3"))(
  "a baseline (needs git, perl and python3)",
  () => {
    it.each([
      [
        "a module",
        configOf({ path: "./bot.mjs" }),
        "bot.mjs",
        BOTS.module(`fs.existsSync("models/best") ? fs.readFileSync("models/best", "utf8") : "fold"`),
        /opens models.best/,
      ],
      [
        "a Python bot",
        configOf({ command: ["python3", "bot.py"] }),
        "bot.py",
        BOTS.python(`WORD = open("models/best").read() if os.path.exists("models/best") else "fold"`),
        /opens models.best/,
      ],
      [
        "a Perl bot that lists the folder",
        PERL,
        "bot.pl",
        PERL_READS(`(glob("mod" . "els/*"))[0] // ""`),
        /something that git does not keep/,
      ],
    ])(
      "of %s with ignored weights is refused, until a second checkout has its own",
      async (_, config, name, code, cause) => {
        const top = repository({ ...config, [name]: code, ".gitignore": "models", "models/best": "raise" });
        expect(await judge(top)).toMatch(cause);
        const old = secondCheckout(top);
        expect(await judge(top, old)).toMatch(/^refused/);
        write(old, { "models/best": "call" });
        const same = await judge(top, old);
        expect(same).toBe("pass");
        git(top, "add", "-f", "models/best");
        commit(top);
        write(top, { "models/best": "fold" });
        expect([await judge(top), await judge(top, old)]).toEqual(["fail", "fail"]);
      },
    );

    it("of a bot that throws its own dice is judged by the files that it opens", async () => {
      const bot = (word) =>
        BOTS.python(`WORD = ${word}`).replace("return WORD", "return WORD if os.urandom(1)[0] > 9 else 'raise'");
      const top = repository({
        ...configOf({ command: ["python3", "bot.py"] }),
        "bot.py": bot('"call"'),
        ".gitignore": "best",
      });
      write(top, { "bot.py": bot('"fold"') });
      expect(await judge(top)).toBe("fail");
      write(top, { "bot.py": bot('open("best").read()'), best: "call" });
      expect(await judge(top)).toMatch(/opens best, which git ignores/);
    });

    it("that would use a file which was never added is refused, until it is added", async () => {
      const top = repository({ ...PERL, "bot.pl": PERL_READS('"word"') });
      write(top, { word: "call" });
      expect(await judge(top)).toMatch(/does not track \(word\).*git add/);
      git(top, "add", "word");
      expect(await judge(top)).toBe("pass");
    });

    it.each([
      ["Perl", PERL, "bot.pl", PERL_READS],
      [
        "module",
        configOf({ path: "./bot.mjs" }),
        "bot.mjs",
        (path) => BOTS.module(`fs.existsSync(new URL(${path}, import.meta.url)) ? "call" : "fold"`),
      ],
      [
        "Python",
        configOf({ command: ["python3", "bot.py"] }),
        "bot.py",
        (path) => BOTS.python(`WORD = "call" if os.path.exists(${path}) else "fold"`),
      ],
    ])(
      "whose ignored weights today's %s bot no longer finds is refused, until a second checkout has its own",
      async (_, config, name, reads) => {
        const files = { ".gitignore": "models", "models/best": "call" };
        const top = repository({ ...config, [name]: reads('"models/best"'), ...files });
        write(top, { [name]: reads('"model/best"') });
        expect(await judge(top)).toMatch(/does not track \(models\)/);
        const old = secondCheckout(top);
        expect(await judge(top, old)).toMatch(/does not track \(models\).*give that checkout its own copy/);
        expect(readdirSync(old)).not.toContain("models");
        write(old, files);
        expect(await judge(top, old)).toBe("fail");
      },
    );

    it("shares a hidden file", async () => {
      const top = repository({ ...PERL, "bot.pl": PERL_READS('".env"'), ".gitignore": ".env", ".env": "call" });
      write(top, { "bot.pl": BOTS.perl('"fold"') });
      expect(await judge(top)).toBe("fail");
    });

    it("that spells out the work tree is refused, until its path is relative", async () => {
      const top = folder();
      repository({ ...PERL, "bot.pl": PERL_READS(`"${top}/word"`), word: "call" }, top);
      write(top, { word: "fold" });
      expect(await judge(top)).toMatch(/bot.pl spells out .* relative path/);
      commit(top, { "bot.pl": PERL_READS('"word"'), word: "call" });
      write(top, { word: "fold" });
      expect(await judge(top)).toBe("fail");
    });

    it.each(["made.pl", "../build/made.pl"])(
      "whose program %s no commit holds is refused, until the entry has a build",
      async (path) => {
        const build = ["sh", "-c", `mkdir -p ../build && cp bot.pl ${path}`];
        const top = repository(
          { ...configOf({ command: ["perl", path] }), "bot.pl": BOTS.perl('"call"'), ".gitignore": "made.pl" },
          join(folder(), "top"),
        );
        write(top, { "bot.pl": BOTS.perl('"fold"'), [path]: BOTS.perl('"fold"') });
        expect(await judge(top)).toMatch(/made.pl is not in git.*build: \[make\]/);
        write(top, configOf({ command: ["perl", path], build }));
        expect(await judge(top)).toBe("fail");
      },
    );

    it("whose program is on the PATH is refused, until the command names the repository's", async () => {
      const bin = folder({ mybot: `#!/usr/bin/env perl\n${BOTS.perl('"fold"')}` });
      chmodSync(join(bin, "mybot"), 0o755);
      const top = repository({ ...configOf({ command: ["mybot"] }), "bot.pl": BOTS.perl('"call"') });
      expect(await judge(top, "git:HEAD", { PATH: `${bin}:${process.env.PATH}` })).toMatch(
        /no commit holds its program/,
      );
      commit(top, PERL);
      write(top, { "bot.pl": BOTS.perl('"fold"') });
      expect(await judge(top)).toBe("fail");
    });

    it("that shares a build folder is refused, until each checkout has its own", async () => {
      // As a build tool does, it builds again only if the source is newer.
      const go = 'if [ ! -e "$OUT" ] || [ bot.pl -nt "$OUT" ]; then cp bot.pl "$OUT"; fi; exec perl "$OUT"';
      const top = repository({
        ...configOf({ command: ["sh", "go.sh"] }),
        "go.sh": go,
        "bot.pl": BOTS.perl('"call"'),
        ".gitignore": "out",
      });
      write(top, { "bot.pl": BOTS.perl('"fold"') });
      const shared = { OUT: join(folder(), "out") };
      // The second time, today's bot begins with the baseline's program.
      for (let time = 0; time < 2; time++)
        expect(await judge(top, "git:HEAD", shared)).toMatch(/the two share something/);
      expect(await judge(top, "git:HEAD", { OUT: "out" })).toBe("fail");
    });

    it("of a command in a repository of its own is that repository's commit", async () => {
      const bot = repository({ "bot.pl": BOTS.perl('"call"') });
      write(bot, { "bot.pl": BOTS.perl('"fold"') });
      expect(await judge(repository(configOf({ command: ["perl", join(bot, "bot.pl")] })))).toBe("fail");
    });

    it("that does not load is refused, and an earlier commit gives the verdict", async () => {
      const top = repository({ ...PERL, "bot.pl": BOTS.perl('"call"') });
      commit(top, { "bot.pl": "die" });
      write(top, { "bot.pl": BOTS.perl('"call"') });
      expect(await judge(top)).toMatch(/does not load[^]*last commit or tag that worked/);
      expect(await judge(top, "git:HEAD^")).toBe("pass");
    });

    it("that pins another version of an npm package that it loads is refused, until a second checkout installs its own", async () => {
      const lock = (inner, other) => ({
        "package-lock.json": {
          packages: { "node_modules/inner": { version: inner }, "node_modules/other": { version: other } },
        },
      });
      const top = repository({
        ...configOf({ path: "./bot.mjs" }),
        ...lock("1.0.0", "1.0.0"),
        ".gitignore": "node_modules",
        "bot.mjs": `import chart from "chart";\n${BOTS.module("chart")}`,
        "node_modules/chart/index.js": 'module.exports = require("inner");',
        "node_modules/inner/index.js": 'module.exports = "call";',
      });
      const old = secondCheckout(top);
      cpSync(join(top, "node_modules"), join(old, "node_modules"), { recursive: true });
      write(top, lock("1.0.0", "2.0.0"));
      expect(await judge(top)).toBe("pass");
      write(top, { ...lock("2.0.0", "1.0.0"), "node_modules/inner/index.js": 'module.exports = "fold";' });
      expect(await judge(top)).toMatch(/version 1.0.0 of the package inner/);
      expect(await judge(top, old)).toBe("fail");
    });

    it("does so for a Python package that is imported under another name", async () => {
      const install = (top, word) => {
        execFileSync("python3", ["-m", "venv", "--without-pip", join(top, ".venv")]);
        const packages = join(top, ".venv/lib", readdirSync(join(top, ".venv/lib"))[0], "site-packages");
        write(packages, { "charts.py": `WORD = "${word}"`, "py_charts-1.dist-info/RECORD": "charts.py,," });
      };
      const top = repository({
        ...configOf({ command: [".venv/bin/python", "bot.py"] }),
        ".gitignore": ".venv",
        "requirements.txt": "Py-Charts==1.0",
        "bot.py": BOTS.python("from charts import WORD"),
      });
      const old = secondCheckout(top);
      install(old, "call");
      install(top, "fold");
      write(top, { "requirements.txt": "Py-Charts==2.0" });
      expect(await judge(top)).toMatch(/version 1.0 of the package py-charts/);
      expect(await judge(top, join(old, "bot.py"))).toBe("fail");
    });
  },
);

it.skipIf(!program("git"))(
  "a trend over ten commits marks the one that lost 3 bb100, and no other (needs git)",
  async () => {
    // Suits count for nothing, so a bot that bluffs with one suit is as good as one that bluffs with another.
    const bot = (suit, tilt = 0) => `import { suitOf } from "razz-arena";
    export default ({ random }) => ({ act(view) {
      if (view.street === 3 && view.lowCards(8) === 3 && random() < ${tilt}) return "fold";
      if (view.street === 3) return view.lowCards(8) === 3 || suitOf(view.cards[2]) === ${suit} ? "raise" : "fold";
      return view.lowCards(9) >= Math.min(5, view.street - 1) ? "raise" : "fold";
    } });`;
    const top = repository({ "e.yaml": { seed: 1, bots: ["./bot.mjs", "builtin:loose"] }, "bot.mjs": bot(0) });
    git(top, "tag", "v1");
    // A long run on another seed puts the cost of this at 3 bb100.
    const TILT = 0.3;
    const changes = [
      bot(1),
      null,
      bot(2),
      "export default (",
      bot(3),
      bot(3, TILT),
      bot(0, TILT),
      null,
      bot(1, TILT),
      bot(2, TILT),
    ];
    for (const [index, code] of changes.entries()) {
      write(top, code === null ? { "notes.md": `${index}` } : { "bot.mjs": code });
      git(top, "add", "-A");
      git(top, "commit", "-qm", `change ${index}`);
    }
    const markdown = join(folder(), "report.md");
    const { code, stdout } = await start(top, [
      "compare",
      "e.yaml",
      "--baseline",
      "git:v1..HEAD",
      "--json",
      "--markdown",
      markdown,
    ]).done;
    const { trend, commit: first } = JSON.parse(stdout);
    expect([code, first, trend.hands]).toEqual([1, git(top, "rev-parse", "v1").trim(), 100_000]);
    expect(trend.rows.map(({ subject }) => subject)).toEqual([
      "first",
      ...[0, 2, 3, 4, 5, 6, 8, 9].map((index) => `change ${index}`),
    ]);
    expect(trend.rows.filter(({ problem }) => problem)).toMatchObject([{ subject: "change 3", bb100: null }]);
    const fallen = trend.rows.filter(({ fell }) => fell);
    expect(fallen.map(({ subject }) => subject)).toEqual(["change 5"]);
    expect(Math.abs(fallen[0].step + 3)).toBeLessThan(0.5);
    expect(read(markdown)).toMatch(/\| change 5 \|.*\| fell \|/);
  },
);

it.skipIf(!program("git") || !program("cc"))(
  "an addon that opens a relative path is refused, until the bot reads its listed file (needs git and cc)",
  async () => {
    const addon = `#include <stdio.h>
    int napi_create_string_utf8(void *env, const char *text, size_t length, void **made);
    void *napi_register_module_v1(void *env, void *made) {
      char word[4];
      FILE *file = fopen("word", "r");
      napi_create_string_utf8(env, word, file ? fread(word, 1, 4, file) : 0, &made);
      return made;
    }`;
    const loads =
      'import { createRequire } from "node:module";\nconst read = createRequire(import.meta.url)("./reader.node");';
    const top = repository({
      ...configOf({
        path: "./bot.mjs",
        files: ["word"],
        build: ["cc", "-shared", "-fPIC", "reader.c", "-o", "reader.node"],
      }),
      ".gitignore": "reader.node",
      "reader.c": addon,
      "bot.mjs": `${loads}\n${BOTS.module("read")}`,
      word: "call",
    });
    write(top, { word: "fold" });
    expect(await judge(top)).toMatch(/its addon opens a file by itself/);
    commit(top, {
      "bot.mjs": `${loads}\nexport default ({ files }) => ({ act: () => new TextDecoder().decode(files.word) });`,
      word: "call",
    });
    write(top, { word: "fold" });
    expect(await judge(top)).toBe("fail");
  },
);
