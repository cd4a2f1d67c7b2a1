import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../../dist/index.js";
import { folder } from "../razz.js";

const bots = {
  "plain.js": `export default () => ({ act: (view) => (view.pot > 30 ? "fold" : { call: 2, raise: 1 }) });`,
  "async.js": `export default () => ({ act: async (view) => (view.pot > 30 ? "fold" : { call: 2, raise: 1 }) });`,
  // It gathers its batch in the promise queue, with no timer.
  "gathers.js": `let waiting = [], largest = 0;
    function answerAll() {
      if (waiting.length > largest) console.log((largest = waiting.length));
      for (const answer of waiting.splice(0)) answer("call");
    }
    export default () => ({ act: () => new Promise((answer) => waiting.push(answer) === 1 && queueMicrotask(answerAll)) });`,
};

function play(bot, options = {}) {
  const home = folder({ ...bots, "c.yaml": { seed: 1, hands: 2000, dealsPerMatch: 5, bots: [bot, "builtin:loose"] } });
  return run(join(home, "c.yaml"), { workers: 1, ...options });
}

test("a bot plays the same hands with async, and with concurrency", async () => {
  const { digest } = await play("plain.js");
  expect((await play("async.js")).digest).toBe(digest);
  expect((await play({ path: "async.js", concurrency: 8 })).digest).toBe(digest);
});

test("a bot that waits only for the promise queue is still given many views at once", async () => {
  let printed = "";
  await play("gathers.js", { onPrint: (text) => (printed += text) });
  expect(Math.max(...printed.split("\n").map(Number))).toBeGreaterThan(20);
});
