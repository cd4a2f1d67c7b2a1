import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder, razz, ROOT } from "../razz.js";
import { answerOf, load, pack } from "./module-bot.js";

const ESM = { type: "module", main: "index.js" };
const PACKAGES = {
  "node_modules/esm/package.json": ESM,
  "node_modules/esm/index.js": `export * from "./state.js"; export { default as common } from "common";
    export const lazy = () => import("./lazy.js");`,
  "node_modules/esm/state.js": "export const settings = {}; export let top; export function setTop(to) { top = to }",
  "node_modules/esm/lazy.js": "export default await Promise.resolve({});",
  "node_modules/common/index.js": 'exports.deep = require("deep"); exports.lazy = () => require("./lazy");',
  "node_modules/common/lazy.js": "module.exports = {};",
  "node_modules/common/chart.json": {},
  "node_modules/common/node_modules/deep/index.js": "module.exports = {};",
  "node_modules/global/index.js": "globalThis.kept ??= {}; module.exports = () => kept;",
};

/** A bot's packages are bundled, unless it loads something by a name that it computes. */
const LINKINGS = [
  ["bundled", ""],
  ["loaded as it runs", "export const later = (name) => import(name);"],
];

describe.each(LINKINGS)("with packages that are %s, two instances of a bot each keep what they put in", (_, more) => {
  test.each([
    ["an ES module", 'import { settings } from "esm";', "settings"],
    ["a CommonJS package", 'import common from "common";', "common"],
    ["a package's own dependency", 'import { common } from "esm";', "common.deep"],
    ["JSON", 'import chart from "common/chart.json" with { type: "json" };', "chart"],
    ["a lazy import", 'import { lazy } from "esm";', "(await lazy()).default"],
    ["a lazy require", 'import { lazy } from "common";', "lazy()"],
    ["createRequire", 'import { createRequire } from "node:module";', 'createRequire(import.meta.url)("common")'],
    ["a required ES module", "", 'require("esm/state.js").settings'],
    ["a package's global", 'import kept from "global";', "kept()"],
    ["globalThis", "", "globalThis"],
    ["a global that is read by its bare name", "global.CHART = {};", "CHART"],
    ["process.env", "", "process.env"],
    ["an imported env", 'import { env } from "node:process";', "env"],
  ])("%s", async (_, imports, holder) => {
    const source = `${imports} ${more} export default async ({ params }) => {
      ${holder.replace(/^\(/, ";(")}.top = params.top;
      return { act: async () => ${holder}.top };
    };`;
    const bot = await pack(folder({ ...PACKAGES, "bot.mjs": source }));
    const players = [];
    for (const top of ["2", "9"]) players.push(await (await load(bot, { top })).makePlayer(Math.random));
    expect(await Promise.all(players.map((player) => player.act()))).toEqual(["2", "9"]);
    expect([globalThis.top, process.env.top]).toEqual([undefined, undefined]);
  });
});

test("compare fails a version that sets a package up worse", async () => {
  const version = (top) => `import { settings } from "esm"; settings.top = ${top};
    export default () => ({ act: (v) => (v.lowCards(settings.top) >= Math.min(v.street - 1, 5) ? "raise" : "fold") });`;
  const config = { seed: 1, hands: 2000, bots: [{ name: "mine", path: "./new.mjs" }, "builtin:tight"] };
  const home = folder({ ...PACKAGES, "new.mjs": version(2), "old.mjs": version(9), "e.yaml": config });
  expect((await razz(home, "compare", "e.yaml", "--bot", "mine", "--baseline", "old.mjs", "--workers", "1")).code).toBe(
    1,
  );
});

describe("a built-in prototype", () => {
  const changing = (name, top) =>
    `String.prototype.${name} = () => ${top}; export default () => ({ act: () => "".${name}() });`;

  test("may be changed by one entry, however often it is loaded", async () => {
    const bot = await pack(folder({ "bot.mjs": changing("razzOne", 2) }));
    expect([await answerOf(bot), await answerOf(bot)]).toEqual([2, 2]);
  });

  test("that two entries change on import is refused, by name", async () => {
    const home = folder({
      "a.mjs": changing("razzTwo", 2),
      "b.mjs": changing("razzTwo", 9),
      "e.yaml": { seed: 1, hands: 20, bots: ["./a.mjs", "./b.mjs"] },
    });
    const { code, stderr } = await razz(home, "run", "e.yaml", "--workers", "1");
    expect(code).toBe(2);
    expect(stderr).toMatch(/String.prototype.razzTwo is changed by a bot, and a and b both use it/);
  });

  test("that two entries change in their factories is refused too", async () => {
    const source =
      'export default ({ params }) => ((Math.top = params.top), { act: () => (Math.top > 5 ? "call" : "fold") });';
    const bots = [2, 9].map((top) => ({ name: `top${top}`, path: "./bot.mjs", params: { top } }));
    const home = folder({ "bot.mjs": source, "e.yaml": { seed: 1, hands: 20, bots } });
    const { code, stderr } = await razz(home, "run", "e.yaml", "--workers", "1");
    expect([code, stderr]).toEqual([2, expect.stringContaining("Math.top is changed by a bot, and top2 and top9")]);
  });
});

describe.each(LINKINGS)("a package that is %s gives what Node itself gives", (_, more) => {
  test.each([
    [
      "a variable that the head of a loop changes",
      {
        "index.js": 'import { n, last } from "./a.js"; last([2, 3]); export default n;',
        "a.js": "export let n = 1; export function last(list) { for (n of list); }",
      },
    ],
    [
      "CommonJS that is not strict, or that was compiled from an ES module",
      {
        "index.js": 'import a from "./a.cjs"; import b from "./b.cjs"; export default [a, b];',
        "a.cjs": "module.exports = (function (x) { arguments[0] = 2; return [x, typeof this] })(1);",
        "b.cjs": '"use strict"; exports.__esModule = true; exports.default = (function () { return typeof this })();',
      },
    ],
    [
      "an ES module beside CommonJS that is not strict",
      {
        "index.js": 'import a from "./a.cjs"; export default [a, (function () { return typeof this })()];',
        "a.cjs": "module.exports = (function () { return typeof this })();",
      },
    ],
    [
      "an ES module that such CommonJS imports",
      {
        "index.js": 'import a from "./a.cjs"; export default (await a()).default;',
        "a.cjs": 'module.exports = () => import("./b.js");',
        "b.js": "export default (function () { return typeof this })();",
      },
    ],
    [
      "a file that it both names and computes the name of",
      {
        "index.js": 'export { default } from "./a.cjs";',
        "a.cjs": 'require("./parts/b.cjs").n = 5; module.exports = ["./parts/b.cjs"].map((x) => require(x).n);',
        "parts/b.cjs": "exports.n = 1;",
      },
    ],
    [
      "a file that it finds by the end of its name",
      {
        "index.js": 'export { default } from "./a.cjs";',
        "a.cjs": 'module.exports = ["b"].map((x) => require("./parts/" + x));',
        "parts/b.json": "7",
      },
    ],
    [
      "a variable that it changes later",
      {
        "index.js": 'import { n, up } from "./a.js"; up(); export default n;',
        "a.js": "export let n = 1; export const up = () => { [n] = [n + 1] };",
      },
    ],
    [
      "a circle of imports",
      {
        "index.js":
          'import { b, early } from "./a.js"; export function f() { return 3 } export const k = 4; export default [b(), early];',
        "a.js": 'import { f, k } from "./index.js"; export const early = f(), b = () => k;',
      },
    ],
    [
      "minified statements",
      {
        "index.js":
          'import*as n from"./a.js";import A,{"x y"as z}from"./a.js";export default[Object.keys(n),new A().size,z,typeof this]',
        "a.js": 'export default class extends Map{}const q=1;export{q as"x y"};export{};export*as me from"./a.js"',
      },
    ],
    [
      "text that looks like a module",
      { "index.js": 'export default `\nimport x from "nowhere";\nexport {};`\nexport {}' },
    ],
    [
      "the order of imports that wait",
      {
        "index.js": 'import { log } from "./a.js"; import "./b.js"; export default [...log, 3];',
        "a.js": "export const log = []; log.push(await 1);",
        "b.js": 'import { log } from "./a.js"; log.push(2);',
      },
    ],
    [
      "all of a CommonJS file's exports",
      {
        "index.js": 'import { x } from "./a.js"; export default x;',
        "a.js": 'export * from "./b.cjs";',
        "b.cjs": "exports.x = [require.main === module, this === exports];",
      },
    ],
    [
      "a missing optional package",
      { "index.js": 'export default await import("absent").catch((error) => error.code);' },
    ],
  ])("for %s", async (_, files) => {
    const inPackage = Object.entries({ ...files, "package.json": ESM }).map(([name, text]) => [
      `node_modules/kit/${name}`,
      text,
    ]);
    const home = folder({
      ...Object.fromEntries(inPackage),
      "bot.mjs": `import kit from "kit"; ${more} export default () => ({ act: () => kit });`,
    });
    const { default: expected } = await import(join(home, "node_modules/kit/index.js"));
    expect(await answerOf(await pack(home))).toEqual(expected);
  });
});

test.each(LINKINGS)("TypeScript gets all of a CommonJS package that is %s as its default", async (_, more) => {
  const home = folder({
    "node_modules/kit/index.js": 'Object.defineProperty(exports, "__esModule", { value: true }); exports.top = 7;',
    "a.ts": 'import kit, { top } from "kit"; export default [kit.top, top];',
    "bot.mjs": `import a from "./a.ts"; ${more} export default () => ({ act: () => a });`,
  });
  expect(await answerOf(await pack(home))).toEqual([7, 7]);
});

test("a package is part of the bot, unless it loads code as it runs or belongs to one that does", async () => {
  const home = folder({
    "node_modules/plain/index.js": "module.exports = 1;",
    "node_modules/plugins/index.js": 'require("registry").n = 2; module.exports = (name) => require(name);',
    "node_modules/registry/index.js": "exports.n = 0;",
    "bot.mjs": `import a from "plain"; import "plugins"; import b from "registry";
      export default () => ({ act: () => [a, b.n] });`,
  });
  const bot = await pack(home);
  rmSync(join(home, "node_modules/plain"), { recursive: true });
  expect([Object.keys(bot.sources), await answerOf(bot)]).toEqual([
    ["bot.mjs", "node_modules/plain/index.js"],
    [1, 2],
  ]);
});

test("a package with a native addon loads in each instance", async () => {
  const addon = JSON.stringify(createRequire(join(ROOT, "bot.js")).resolve("@duckdb/node-api"));
  const source = `import { createRequire } from "node:module";
    const { DuckDBInstance } = createRequire(import.meta.url)(${addon});
    const connection = await (await DuckDBInstance.create()).connect();
    export default () => ({ act: async () => (await connection.runAndReadAll("select 6 * 7")).getRows() });`;
  const bot = await pack(folder({ "bot.mjs": source }));
  expect([await answerOf(bot), await answerOf(bot)]).toEqual([[[42]], [[42]]]);
});

test("a bot's own code stays strict beside a package that is not", async () => {
  const source = 'import "common"; export default ({ params }) => ({ act: () => (params.top = 1) });';
  await expect(answerOf(await pack(folder({ ...PACKAGES, "bot.mjs": source })))).rejects.toThrow(TypeError);
});

test.each([
  ["an ES module", "list.mjs", "export default [];", ""],
  ["CommonJS", "list.cjs", "module.exports = [];", ""],
  ["JSON", "list.json", "[]", ""],
  ["a module that waits", "list.mjs", "export default await [];", ""],
  ["a module, and wait themselves", "list.mjs", "export default [];", "await 0;"],
])("files that are loaded by a computed name share with the bot %s", async (_, name, text, first) => {
  const plugin = (number) => `import list from "./${name}"; ${first} list.push(${number});`;
  const home = folder({
    [name]: text,
    "1.mjs": plugin(1),
    "2.mjs": plugin(2),
    "load.mjs": 'for (const name of ["./1.mjs", "./2.mjs"]) await import(name);',
    "bot.mjs": `import "./load.mjs"; import list from "./${name}"; export default () => ({ act: () => list });`,
  });
  expect(await answerOf(await pack(home))).toEqual([1, 2]);
});
