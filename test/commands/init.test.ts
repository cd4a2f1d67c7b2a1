import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { init } from "../../dist/index.js";
import { readersEnvironment, shell } from "../docs/page.js";
import { program } from "../needs.js";
import { folder, razz, read, ROOT, start } from "../razz.js";

describe("razz init", () => {
  it("overwrites nothing, not even through a link, and says what it left", async () => {
    const cwd = folder({ "bot.ts": "mine", "package.json": "{}" });
    symlinkSync("elsewhere", join(cwd, ".gitignore"));
    const { code, stdout } = await razz(cwd, "init");
    expect(code).toBe(0);
    expect(stdout).toContain("left alone:\n  bot.ts\n  package.json\n  .gitignore\n");
    expect(stdout).toMatch(/--save-dev\s\.\/vendor\/razz-arena/);
    expect([read(cwd, "bot.ts"), read(cwd, "package.json")]).toEqual(["mine", "{}"]);
    expect(existsSync(join(cwd, "elsewhere"))).toBe(false);
    expect(existsSync(join(cwd, /\$schema=(.*)/.exec(read(cwd, "experiment.yaml"))[1]))).toBe(true);
  });

  it("refuses a place where a file is in the way, and writes none of the project", async () => {
    const cwd = folder({ vendor: "a file" });
    await expect(init(join(cwd, "vendor"))).rejects.toThrow("part of its path is a file");
    await expect(init(cwd)).rejects.toThrow("a file is in the way");
    expect(readdirSync(cwd)).not.toContain("bot.ts");
  });

  it("depends on a tarball that has no build to run, and can itself start a project", async () => {
    const project = await init(folder());
    expect(JSON.parse(read(project.folder, "package.json")).devDependencies["razz-arena"]).toBe(
      `file:${project.tarball}`,
    );
    const env = readersEnvironment();
    shell(`tar -xzf ${project.tarball}`, project.folder, env);
    expect(JSON.parse(read(project.folder, "package/package.json")).scripts).toBeUndefined();
    symlinkSync(join(ROOT, "node_modules"), join(project.folder, "package/node_modules"));
    const script = `node package/dist/cli/razz.js init again --python && cmp ${project.tarball} again/${project.tarball}`;
    expect(shell(script, project.folder, env)).toContain("razz_arena.py");
  });

  it.skipIf(!program("git"))(
    "keeps the workflow in a project that tops its repository, or that it ignores (needs git)",
    async () => {
      const home = folder({ ".gitignore": "*" });
      shell("git init -q", home, readersEnvironment());
      for (const inner of [".", "bot"])
        expect((await init(join(home, inner))).written).toContain(".github/workflows/razz.yml");
    },
  );

  it("says to install the tarball where no link can be made", async () => {
    const script = `require("fs").symlinkSync = () => { throw Object.assign(new Error("no"), { code: "EPERM" }); };
      require("module").syncBuiltinESMExports();`;
    const NODE_OPTIONS = `--require ${join(folder({ "no-links.cjs": script }), "no-links.cjs")}`;
    const { code, stdout } = await start(folder(), ["init"], { NODE_OPTIONS }).done;
    expect([code, stdout]).toEqual([0, expect.stringContaining("Next:\n  npm install\n  npm test")]);
  });
});
