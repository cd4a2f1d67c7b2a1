import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Environment, init } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, ROOT } from "../razz.js";
import { follow, page, partsOf, shell } from "./page.js";

const [inTypeScript, inPython] = page("getting-started.md").split("## In Python");

async function followInProject(name) {
  return follow(partsOf(name).walkThrough, (await init(folder())).folder);
}

describe("getting started, word for word in an empty folder", () => {
  it.skipIf(!program("git"))("leads to a tested bot that is better than the first (needs git)", () => {
    const { printed } = follow(inTypeScript);
    expect(printed).toContain("mine against each opponent");
    expect(printed).toMatch(/pass 3\n/);
    expect(printed).toMatch(/is better/);
  });

  it.skipIf(!program("python3"))("leads to a Python bot that plays (needs python3)", () => {
    expect(follow(inPython).printed).toMatch(/mine against each opponent[^]*mine +tight +1,000/);
  });
});

describe("the examples", () => {
  it("of writing a bot play, hold and have the types that the page says", async () => {
    const { cwd, env, files, printed } = await followInProject("bots.md");
    const bots = files.filter((file) => file.endsWith(".ts"));
    expect(bots).toHaveLength(3);
    for (const bot of bots) expect(printed).toMatch(new RegExp(`${bot.slice(0, -3)} +9,000`));
    shell("node cards.mjs", cwd, env);
    const flags = "--ignoreConfig --noEmit --strict --allowJs --skipLibCheck --module preserve --types node";
    const typeRoots = join(ROOT, "node_modules/@types");
    shell(`"${ROOT}/node_modules/.bin/tsc" ${flags} --typeRoots "${typeRoots}" *.ts cards.mjs`, cwd, env);
  });

  it("of testing a bot pass", async () => {
    const { cwd, env, printed } = await followInProject("testing-bots.md");
    expect(printed).toMatch(/bot is healthy[^]*plays-it +6,000/);
    expect(shell("node spots.test.mjs", cwd, env)).toMatch(/pass 3\n/);
  });

  it("of the environment run", async () => {
    expect((await followInProject("models.md")).printed).toContain("linear is healthy");
  });
});

it("the page on writing a bot names everything in a view and in a result", () => {
  const environment = new Environment();
  environment.reset(1);
  const view = environment.view().toJSON();
  environment.step("fold");
  const names = Object.keys({ ...view, ...environment.result(0).toJSON() });
  const listed = page("bots.md")
    .match(/^\|[^|]+/gm)
    .join("");
  expect(names.filter((name) => !new RegExp(`\`${name}[\`(]`).test(listed))).toEqual([]);
});
