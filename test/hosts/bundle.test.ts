import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { makePlayer, spot } from "../../dist/index.js";
import { folder } from "../razz.js";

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
