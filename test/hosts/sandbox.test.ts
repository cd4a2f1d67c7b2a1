import { symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { run } from "../../dist/index.js";
import { folder, write } from "../razz.js";

const acting = (body, top = "") => `${top}\nexport default (setup) => ({ act(view) { ${body}; return "call"; } });`;

describe("a contest of sandboxed bots", () => {
  let summary;
  let connections = 0;
  let said = "";
  const row = (name) => summary.bots.find((bot) => bot.name === name);

  beforeAll(async () => {
    const server = createServer((socket) => (connections++, socket.destroy()));
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    const { port } = server.address() as { port: number };
    const home = folder({ "secret.js": `export default "s3cret";`, "node_modules/pack/index.js": "export default 1;" });
    const bots = {
      "reads-file": acting(`readFileSync("${home}/secret.js")`, `import { readFileSync } from "node:fs";`),
      "imports-up": acting("console.log(secret)", `import secret from "../../secret.js";`),
      "imports-link": acting("console.log(secret)", `import secret from "./link.js";`),
      "imports-alias": acting("console.log(secret)", `import secret from "alias";`),
      "imports-package": acting("console.log(one)", `import one from "pack";`),
      fetches: acting(`fetch("http://127.0.0.1:${port}/")`),
      "reads-env": acting("process.env.HOME"),
      "reads-clock": acting("Date.now()"),
      recurses: acting("(function f() { f(); })()"),
      "never-answers": acting("return new Promise(() => {})"),
      "loops-on-import": acting("", "for (;;);"),
      loops: acting("for (;;) try { for (;;); } catch {}"),
      "fills-memory": acting("for (const kept = []; ; ) kept.push(new ArrayBuffer(4e6))"),
      remembers: `let players = 0; export default () => { if (players++ > 0) throw new Error("shared"); return { act: () => "call" }; };`,
      "own-package": acting("", `import one from "own"; if (one !== 1) throw new Error();`),
    };
    write(home, {
      ...Object.fromEntries(Object.entries(bots).map(([name, code]) => [`entries/${name}/bot.ts`, code])),
      "entries/imports-alias/tsconfig.json": { compilerOptions: { paths: { alias: ["../../secret.js"] } } },
      "entries/own-package/node_modules/own/index.js": "module.exports = 1;",
      "contest.yaml": {
        seed: 1,
        hands: 12,
        format: "gauntlet",
        seats: 2,
        onFault: "fold",
        bots: ["builtin:raise", { path: "entries/*/bot.ts", sandbox: true }],
      },
    });
    symlinkSync(join(home, "secret.js"), join(home, "entries/imports-link/link.js"));
    const hear = (text) => (said += `${text}\n`);
    summary = await run(join(home, "contest.yaml"), { workers: 1, onPrint: hear, onWarning: hear });
    server.close();
  }, 240_000);

  it.for(["imports-up", "imports-link", "imports-alias", "imports-package"])("does not load %s", (name) => {
    expect(row(name).reason).toMatch(/does not load: .*outside its own folder/);
    expect(said).not.toContain("s3cret");
  });

  it("does not load a bot that imports from Node", () => {
    expect(row("reads-file").reason).toContain('cannot import "node:fs"');
  });

  it.for(["fetches", "reads-env", "reads-clock", "never-answers"])("counts the faults of one that %s", (name) => {
    expect(row(name).faults).toBeGreaterThan(0);
    expect(connections).toBe(0);
  });

  it("survives a runaway recursion", () => {
    expect(row("recurses").faults).toBeGreaterThan(0);
  });

  it.for(["loops-on-import", "loops", "fills-memory"])("disqualifies one that %s, by its budget", (name) => {
    expect(row(name)).toMatchObject({ status: "disqualified", reason: expect.stringContaining("sandbox's budget") });
  });

  it("gives each player a module of its own, with the packages in its folder", () => {
    for (const name of ["remembers", "own-package"]) expect(row(name)).toMatchObject({ hands: 12, faults: 0 });
  });

  it("finishes, stays reproducible, and warns of the short seed", () => {
    expect(summary).toMatchObject({ complete: true, reproducible: true });
    expect(summary.warnings.join()).toContain("short enough to guess");
  });
});

it("shows a sandboxed bot all that a module sees, random numbers and errors too", async () => {
  const home = folder({
    "note.txt": "née",
    "bot.ts": `
      import { describeLow, equity, formatCards } from "razz-arena";
      const onImport = Math.random();
      const tried = (call) => { try { return call(); } catch (error) { return String(error); } };
      export default ({ random, params, files }) => {
        console.log(onImport, random(), Math.random(), JSON.stringify(params), new TextDecoder().decode(files["note.txt"]));
        console.log(equity(["A234567", "89TJQK2"]).hands[0].equity);
        return {
          act(view) {
            view.cards.sort((a, b) => a - b);
            console.log(random(), Math.random(), formatCards(view.cards), describeLow(view.low), view.pot, view.stackOf(1));
            console.log(tried(() => view.board(2)), tried(() => view.seen(0)), tried(() => view.isLive("0")));
            if (view.street === 7) throw new Error("enough");
            return "call";
          },
          onHandEnd: (result) => console.log(JSON.stringify(result), result.net(0), random()),
        };
      };`,
  });
  const play = async (sandbox) => {
    const bot = { path: "bot.ts", sandbox, params: { a: [1] }, files: ["note.txt"] };
    write(home, { "c.yaml": { seed: 1, hands: 1, duplicate: false, bots: [bot, "builtin:call"] } });
    let printed = "";
    const { fault } = await run(join(home, "c.yaml"), { workers: 1, onPrint: (text) => (printed += text) }).catch(
      (error) => error,
    );
    return { lines: new Set(printed.split("\n")), fault: { ...fault, where: fault.where.replace(/:\d+: /, ": ") } };
  };
  const module = await play(false);
  expect(module.lines.size).toBeGreaterThan(6);
  expect(await play(true)).toEqual(module);
});
