import { describe, expect, test } from "vitest";
import { dryRun, reproduce, run } from "../../dist/index.js";
import { folder } from "../razz.js";

const quiet = { workers: 1, onWarning() {} };

/** A module in a folder where nothing is installed. */
const moduleOf = (text) => `${folder({ "mine.ts": text })}/mine.ts`;
const importing = (name) => moduleOf(`export { default } from "razz-arena/bots/${name}";`);

async function chipsOf(bot, options = {}) {
  const config = { seed: 1, hands: 40, duplicate: false, bots: [{ name: "it", ...bot }, "builtin:call"] };
  return (await run(config, { ...quiet, ...options })).bots.find(({ name }) => name === "it").chips;
}

describe("an imported bot", () => {
  test.each([
    ["solver", false],
    ["adaptive", false],
    ["tight", true],
    ["blueprint", true],
  ])("plays as builtin:%s does, with sandbox: %s", async (name, sandbox) => {
    expect(await chipsOf({ path: importing(name), sandbox })).toBe(await chipsOf({ path: `builtin:${name}` }));
  });

  test("is stored with its strategies, and reproduces", async () => {
    const out = folder();
    await chipsOf({ path: importing("blueprint") }, { out });
    expect(await reproduce(out, quiet)).toMatchObject({ same: true });
  });

  test("brings its check of the table", async () => {
    const config = { rules: { stack: 100 }, bots: [importing("cfr"), "builtin:call"] };
    await expect(dryRun(config, quiet)).rejects.toThrow("refuses this table. It has no strategy");
  });

  test("that does not exist is named, with the line that asks for it", async () => {
    await expect(dryRun({ bots: [importing("tihgt"), "builtin:call"] }, quiet)).rejects.toThrow(
      /mine.ts:1:\d+: "razz-arena\/bots\/tihgt" is no built-in bot/,
    );
  });
});

test("a sandboxed bot can search with a built-in policy", async () => {
  const path = moduleOf(`import { State } from "razz-arena";
    import tight from "razz-arena/bots/tight";
    export default ({ random }) => {
      const policy = tight({ random });
      return {
        act(view) {
          const rollout = State.from(view, random);
          while (!rollout.done) rollout.step(policy.act(rollout.view()), random);
          return rollout.payoffs()[view.seat] > 0 ? "raise" : "call";
        },
      };
    };`);
  expect(await chipsOf({ path, sandbox: true })).toBe(await chipsOf({ path }));
});
