import { truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { withReads } from "../../src/hosts/reads.js";
import { folder } from "../razz.js";

const botIn = (root) => ({ root, files: {}, found: {}, unstored: {}, surroundings: {}, checkout: null });
const readsOf = (top, names, written = false) => names.map((name) => ({ path: join(top, name), written }));
const later = () => Date.now() + 1000;

describe("a file that a bot opens", () => {
  it("is stored if it is the project's, named if it is the user's from elsewhere, and noted if it is installed", () => {
    const files = {
      "repo/.git/HEAD": "",
      "repo/bots/weights.npy": "w",
      "repo/bots/tokenizer.json": `{"eos_token": "<|endoftext|>"}`,
      "repo/bots/keys.py": `api_key = os.environ["API_KEY"]\ntoken = next_token_of(text)`,
      "repo/data/chart.json": "{}",
      "repo/env/pyvenv.cfg": "",
      "repo/env/bin/script": "",
      "repo/node_modules/a/index.js": "",
      "library/strategy.py": "",
      "library/table.csv": "",
    };
    const top = folder(files);
    const reads = [...readsOf(top, [...Object.keys(files).slice(1), "missing"]), ...readsOf("/", ["etc/passwd"])];
    const bot = withReads(botIn(join(top, "repo/bots")), reads, later());
    expect(Object.keys(bot.found)).toEqual([
      "../../library/strategy.py",
      "../data/chart.json",
      "keys.py",
      "tokenizer.json",
      "weights.npy",
    ]);
    expect(bot.unstored).toEqual({ "../../library/table.csv": "is outside the project" });
    expect(Object.keys(bot.surroundings)).toEqual([
      "../../library/table.csv",
      "../env/bin/script",
      "../env/pyvenv.cfg",
      "../node_modules/a",
      "/etc/passwd",
    ]);
    expect(withReads(bot, reads, later())).toBe(bot);
  });

  it("is never stored if it may hold a key", () => {
    const files = {
      ".env": "A=1",
      ".aws/config": "",
      "prod.env": "",
      "secrets.yaml": "",
      "openai.txt": "0a1b2c3d4e5f6a7b8c9d0e1f2a3b\n",
      "settings.py": `KEY = "sk-${"x".repeat(20)}"`,
      "settings.json": { apiKey: "correct-horse" },
      "settings.ini": "password = correcthorse",
      "database.txt": "postgres://me:horse@localhost/db",
    };
    const top = folder(files);
    const { found, unstored } = withReads(botIn(top), readsOf(top, Object.keys(files)), later());
    expect([found, Object.keys(unstored)]).toEqual([{}, Object.keys(files).toSorted()]);
  });

  it("is named if it is too large, or is both read and written, but not if it is only written", () => {
    const top = folder({ huge: "", table: "", log: "" });
    truncateSync(join(top, "huge"), 2 ** 30 + 1);
    const bot = withReads(botIn(top), readsOf(top, ["huge", "table"]), later());
    const { found, unstored } = withReads(
      bot,
      [...readsOf(top, ["table", "log"], true), ...readsOf(top, ["table"])],
      later(),
    );
    expect([found, unstored]).toEqual([{}, { huge: "is over 1 GB", table: "was written during the run" }]);
    expect(withReads(botIn(top), readsOf(top, ["table"]), Date.now() - 60_000).unstored).toHaveProperty("table");
  });
});
