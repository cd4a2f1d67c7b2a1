// A new project's CI job, step by step, in real repositories.
import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { init } from "../../dist/index.js";
import { readersEnvironment, shell } from "../docs/page.js";
import { git, repository } from "../git.js";
import { program } from "../needs.js";
import { folder, read, ROOT, start, write } from "../razz.js";

const NO_COMMIT = "0".repeat(40);

function commit(top, files) {
  write(top, files);
  git(top, "add", "-A");
  git(top, "commit", "-qm", "change", "--allow-empty");
  return git(top, "rev-parse", "HEAD").trim();
}

/** What GitHub Actions sets for a push, or with no `before` for a pull request. */
function eventOf(before?) {
  const files = folder({ event: { before, repository: { default_branch: "main" } }, summary: "" });
  return {
    GITHUB_EVENT_NAME: before ? "push" : "pull_request",
    GITHUB_EVENT_PATH: join(files, "event"),
    GITHUB_STEP_SUMMARY: join(files, "summary"),
  };
}

it.skipIf(!program("git"))(
  "--baseline ci is the commit before the change, in a shallow clone too (needs git)",
  async () => {
    const origin = repository({ "README.md": "" });
    git(origin, "branch", "-M", "main");
    const empty = git(origin, "rev-parse", "HEAD").trim();
    const baselineOf = async (before?) => {
      const clone = folder();
      git(clone, "clone", "-q", "--depth=1", `file://${origin}`, ".");
      const args = ["compare", "e.yaml", "--baseline", "ci", "--bot", "call", "--max-hands", "2", "--json"];
      const { code, stdout, stderr } = await start(clone, args, eventOf(before)).done;
      return code === 2 ? stderr : (JSON.parse(stdout).commit ?? `nothing, exit ${code}`);
    };
    const config = { bots: ["builtin:call", "builtin:raise"] };

    const first = commit(origin, { "e.yaml": config });
    expect(await baselineOf(NO_COMMIT)).toBe("nothing, exit 0");
    expect(await baselineOf(empty)).toBe("nothing, exit 0");

    git(origin, "checkout", "-qb", "rename");
    git(origin, "rm", "-q", "e.yaml");
    const renamed = commit(origin, { "old.yaml": config, "package.json": { devDependencies: { "razz-arena": "0" } } });
    commit(origin, { "e.yaml": config });
    expect(await baselineOf(renamed)).toBe(renamed);

    git(origin, "checkout", "-qb", "change", "main");
    commit(origin, { "bot.ts": "2" });
    expect(await baselineOf(first)).toBe(first);
    expect(await baselineOf(NO_COMMIT)).toBe(first);
    expect(await baselineOf("1".repeat(40))).toContain("cannot be fetched");

    // The main branch has moved on since the pull request was opened.
    git(origin, "checkout", "-q", "main");
    const moved = commit(origin, { "other.ts": "" });
    git(origin, "checkout", "-qb", "merge");
    git(origin, "merge", "-q", "--no-ff", "-m", "merge", "change");
    expect(await baselineOf()).toBe(moved);
  },
);

it.skipIf(!program("python3")).each([
  [{}, ""],
  [{ "requirements.txt": "numpy" }, "numpy"],
  [{ "pyproject.toml": '[project]\ndependencies = ["torch>=2", "scipy"]' }, "torch>=2\nscipy"],
  [{ "pyproject.toml": "[tool.ruff]" }, ""],
])("a Python project's job installs what %j lists (needs python3)", async (files, packages) => {
  // `python3 -m pip` finds this module first.
  const home = folder({ ...files, "pip.py": "import sys\nprint(open(sys.argv[-1]).read())" });
  await init(home, { python: true });
  const { steps } = parse(read(home, ".github/workflows/razz.yml")).jobs.bot;
  const script = steps.flatMap(({ run }) => (run?.includes("pip") ? run : [])).join("\n");
  const env = { ...process.env, RUNNER_TEMP: folder() };
  const { status, stdout } = spawnSync("bash", ["-ec", script], { cwd: home, env, encoding: "utf8" });
  expect([status, stdout.trim()]).toEqual([0, packages]);
});

/** Each language's bot: where a decision begins, and statements to put there. */
const LANGUAGES = {
  TypeScript: {
    options: {},
    file: "bot.ts",
    mistypes: [`if (view.cards[2] <= 8) return "raise";`],
    start: "act(view) {",
    stealsAndChecks: `if (view.seats === 2 && view.street === 3 && view.lowCards(10) >= 2) return "raise";
      if (view.seats === 2 && view.street > 3 && view.bets === 0) return "call";`,
    ruinedAtSix: `if (view.seats === 6) return "raise";`,
    work: (count) =>
      `let sum = 1; for (let i = 0; i < ${count}; i++) sum = (sum * 31 + view.pot) % 1009; if (sum < 0) return "fold";`,
    crashes: `if (view.street === 7) throw new Error("oops");`,
  },
  C: {
    options: { c: true },
    file: "bot.c",
    mistypes: [],
    start: "Answer act(const View *view) {",
    stealsAndChecks: `if (view->seats == 2 && view->street == 3 && low_cards(view, 10) >= 2) return RAISE;
      if (view->seats == 2 && view->street > 3 && view->bets == 0) return CALL;`,
    ruinedAtSix: `if (view->seats == 6) return RAISE;`,
    work: (count) =>
      `volatile int sum = 1; for (int i = 0; i < 8 * ${count}; i++) sum = (sum * 31 + view->pot) % 1009;`,
    crashes: `if (view->street == 7) return (Answer){.error = "oops"};`,
  },
};

describe.skipIf(!program("git") || !program("cc") || !program("make")).each(Object.entries(LANGUAGES))(
  "the workflow of a %s bot in a subfolder (needs git, cc and make)",
  { timeout: 600_000 },
  (_, language) => {
    /** Commits the bot with `before`, pushes it with `after`, and runs the job's steps until one fails. */
    async function push(before, after, rename = (text) => text) {
      const top = repository({ "README.md": "" });
      const home = (await init(join(top, "bots/my $& bot"), language.options)).folder;
      const source = read(home, language.file);
      const botWith = (code) => ({ [language.file]: source.replace(language.start, `$& ${code}`) });
      write(home, botWith(before));
      const event = eventOf(commit(top, {}));
      write(home, { [language.file]: rename(botWith(after)[language.file]) });
      commit(top, {});
      // In place of `npm install`, which needs a registry.
      symlinkSync(join(ROOT, "node_modules/.bin/tsc"), join(home, "node_modules/.bin/tsc"));

      const { defaults, jobs } = parse(read(top, ".github/workflows/razz-bots-my-bot.yml"));
      const options = { cwd: join(top, defaults.run["working-directory"]), env: { ...readersEnvironment(), ...event } };
      let [status, printed] = [0, ""];
      for (const { run } of jobs.bot.steps.filter((step) => step.run && step.run !== "npm install")) {
        const done = spawnSync("bash", ["-ec", run], { ...options, encoding: "utf8" });
        [status, printed] = [done.status, `${done.stdout}${done.stderr}`];
        if (status !== 0) break;
      }
      return { status, printed, summary: read(event.GITHUB_STEP_SUMMARY), home };
    }

    it("passes a pure refactor, and writes both reports", async () => {
      const { status, printed, summary, home } = await push("", "", (text) => text.replaceAll("missing", "lacking"));
      expect(status, printed).toBe(0);
      expect(summary).toMatch(/^### PASS: experiment.yaml and six.yaml passed/);
      expect(read(home, "razz.xml")).toContain('tests="2" failures="0"');
      expect(shell("git status --porcelain", home, readersEnvironment())).toBe("");
    });

    it("fails a change that gains on average, and loses against one opponent", async () => {
      // Both do the same work first. The baseline's early answers would otherwise make it over twice as fast.
      const work = language.work(250);
      const { status, printed, summary } = await push(`${work} ${language.stealsAndChecks}`, work);
      expect(status, printed).toBe(1);
      expect(summary).toMatch(/significantly worse against tight.\n- Difference: \+/);
    });

    it("fails a bot that is ruined six-handed", async () => {
      const { status, printed, summary } = await push("", language.ruinedAtSix);
      expect(status, printed).toBe(1);
      expect(summary).toMatch(/^### FAIL: six.yaml failed/);
    });

    it("fails a bot that thinks seven times as long", async () => {
      const { status, printed, summary } = await push(language.work(250), language.work(1750));
      expect(status, printed).toBe(1);
      expect(summary).toContain("more than 2 times as slow");
    });

    it("passes the commit that mends a crash", async () => {
      const { status, printed, summary } = await push(language.crashes, "");
      expect(status, printed).toBe(0);
      expect(summary).toContain("answered in its place");
    });

    it.each(language.mistypes)("fails a card that is taken for a rank", async (code) => {
      const { status, printed } = await push("", code);
      expect([status > 0, printed]).toEqual([true, expect.stringContaining("error TS2365")]);
    });
  },
);
