import { join } from "node:path";
import { expect, test } from "vitest";
import { init } from "../../dist/index.js";
import { folder, ROOT } from "../razz.js";
import { follow, partsOf, shell } from "./page.js";

test("the page's searching bot beats tight, and its CFR learns which hands to play", { timeout: 300_000 }, async () => {
  // The page's program draws from Math.random, which a flag of V8 seeds.
  const text = partsOf("search.md").walkThrough.replace("node mccfr.mjs", "node --random-seed=1 mccfr.mjs");
  const { cwd, env, printed } = follow(text, (await init(folder())).folder);
  expect(printed).toMatch(/searcher is ahead of tight by [\d.]+ bb100, and that is significant/);
  const foldsOf = (cards) => Number(new RegExp(`${cards} \\[.*?\\] \\[\\s*([\\d.e-]+)`).exec(printed)[1]);
  expect(foldsOf("A2")).toBeLessThan(0.1);
  expect(foldsOf("KQ")).toBeGreaterThan(0.6);
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module preserve";
  shell(`"${join(ROOT, "node_modules/.bin/tsc")}" ${flags} searcher.ts`, cwd, env);
});
