import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { grade, run } from "../../dist/index.js";
import { folder, read, ROOT } from "../razz.js";

const quiet = { workers: 1, onWarning() {} };

async function play(config) {
  const root = folder({ "run.yaml": { seed: "blueprint's tests", ...config } });
  await run(join(root, "run.yaml"), { ...quiet, out: join(root, "out") });
  const { bots, digest } = JSON.parse(read(root, "out/summary.json"));
  return { first: bots.find(({ name }) => name === "blueprint"), digest };
}

test.each(["classic", "casino"])("blueprint beats five of tight under %s, with that strategy alone", async (rules) => {
  const against = (bot) => play({ rules, hands: 30_000, bots: [bot, ...Array(5).fill("builtin:tight")] });
  const { first, digest } = await against("builtin:blueprint");
  expect(first.bb100 - 2 * first.stderr).toBeGreaterThan(0);
  const files = [join(ROOT, `bots/strategies/blueprint-${rules}.bin`)];
  expect((await against({ path: join(ROOT, "bots/blueprint.ts"), files })).digest).toBe(digest);
});

test("grade takes blueprint as the opponent above two seats, and finds that calling loses to it", async () => {
  const root = folder({ "grade.yaml": { seed: 1, bots: ["builtin:call", "builtin:tight", "builtin:loose"] } });
  const result = await grade(join(root, "grade.yaml"), { ...quiet, bot: "call", seats: 3, hands: 120, effort: 100 });
  expect(result.against).toBe("blueprint");
  expect(result.bb100 + 2 * result.stderr).toBeLessThan(0);
});

test("npm run train gives one blueprint in one go, and when it is resumed on another number of workers", () => {
  const cwd = folder();
  const train = (name, flags) => {
    const tool = [join(ROOT, "build/tools/train/main.js"), "blueprint-casino"];
    const files = ["--out", `${name}.bin`, "--checkpoint", name];
    const env = { ...process.env, INIT_CWD: cwd };
    execFileSync(process.execPath, [...tool, ...files, ...flags.split(" ")], { env, stdio: "pipe" });
    return readFileSync(join(cwd, `${name}.bin`));
  };
  const whole = train("whole", "--deals 400 --batch 100 --workers 1");
  expect(train("halves", "--deals 200 --batch 100 --workers 3").equals(whole)).toBe(false);
  expect(train("halves", "--deals 400 --resume --workers 2").equals(whole)).toBe(true);
});
