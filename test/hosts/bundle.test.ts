import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { makePlayer, spot } from "../../dist/index.js";
import { folder } from "../razz.js";
import { answerOf, pack } from "./module-bot.js";

test("a bot imports JSON that PowerShell saved as UTF-16", async () => {
  const root = folder({
    "chart.JSON": Buffer.from('\ufeff{ "é": "raise" }\r\n', "utf16le"),
    "bot.ts": 'import chart from "./chart.JSON"; export default () => ({ act: () => chart["é"] });',
  });
  const player = await makePlayer(join(root, "bot.ts"));
  expect(await player.act(spot("ann: K \n me: A2 3"))).toBe("raise");
});

test.skipIf(process.platform === "win32")("bots are still bundled after a Ctrl-C has ended the bundler", async () => {
  const script = `
    import { makePlayer } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url))};
    process.on("SIGINT", () => {});
    await makePlayer("./a.js");
    process.kill(-process.pid, "SIGINT");
    for (const player of await Promise.all([makePlayer("./b.js"), makePlayer("./c.js")])) console.log(player.act());`;
  const bot = (answer) => `export default () => ({ act: () => "${answer}" });`;
  const cwd = folder({ "main.mjs": script, "a.js": bot("fold"), "b.js": bot("call"), "c.js": bot("raise") });
  // In a group of its own, as a terminal would start it.
  const child = spawn(process.execPath, ["main.mjs"], { cwd, detached: true });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  expect([stdout, stderr]).toEqual(["call\nraise\n", ""]);
});

const answering = (value) => `export default () => ({ act: () => ${value} });`;

test.each([
  [
    "a re-export from a package",
    { "bot.mjs": 'export { default } from "kit";', "node_modules/kit/index.js": answering('"Kit"') },
  ],
  [
    "import() of a variable, in a subfolder",
    {
      "bot.mjs": 'export { default } from "./lib/a.mjs";',
      "lib/a.mjs": 'const name = String("./b.ts"); export default (await import(name)).default;',
      "lib/b.ts": answering('"Kit" as string'),
    },
  ],
  [
    "require.resolve in a subfolder",
    {
      "bot.mjs": `import a from "./lib/a.cjs"; ${answering("a")}`,
      "lib/a.cjs": 'module.exports = require("fs").readFileSync(require.resolve("./b.json"), "utf8");',
      "lib/b.json": "Kit",
    },
  ],
  [
    "a class that reads its own name",
    { "bot.mjs": `class Kit { static own = () => Kit.name } ${answering("Kit.own()")}` },
  ],
  [
    "two classes of one name",
    {
      "bot.mjs": `import a from "./a.mjs"; class Kit {} ${answering("a && Kit.name")}`,
      "a.mjs": "export default class Kit {}",
    },
  ],
])("%s loads as it does in Node", async (_, files) => {
  expect(await answerOf(await pack(folder(files)))).toBe("Kit");
});

test("a workspace package finds its own dependencies", async () => {
  const home = folder({
    "bot.mjs": `import own from "own"; ${answering("own")}`,
    "packages/own/index.js": 'module.exports = require("dep");',
    "packages/own/node_modules/dep/index.js": "module.exports = 2;",
    "node_modules/dep/index.js": "module.exports = 1;",
  });
  symlinkSync(join(home, "packages/own"), join(home, "node_modules/own"), "junction");
  expect(await answerOf(await pack(home))).toBe(2);
});

test.each([
  ['import "./net.wasm";', /bot.mjs:1:8: a .wasm file cannot be imported. List it in the entry's files/],
  ['import "node:absent";', /^bot.mjs:1:8: Node v\S+ has no module "node:absent"$/],
  ['import { absent } from "kit"; absent();', /^bot.mjs:1:10: No matching export in .*kit.* for import "absent"$/],
  ['import { run } from "razz-arena"; run();', /^bot.mjs:1:10: No matching export in "razz-arena" for import "run"/],
])("%s is refused with the cause", async (source, message) => {
  const home = folder({ "bot.mjs": source, "net.wasm": "", "node_modules/kit/index.js": "export const a = 1;" });
  await expect(answerOf(await pack(home))).rejects.toThrow(message);
});
