import { join } from "node:path";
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
