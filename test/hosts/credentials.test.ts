import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { holdsKey, HOLDS_A_KEY, whyWithheld, withKeysHashed } from "#src/hosts/credentials.js";
import { folder, razz, write } from "../razz.js";

const KEY = "7c1e".repeat(8);

afterEach(() => void vi.unstubAllEnvs());

test.each([
  `const API_KEY = "${KEY}";`,
  `api_key: str = '${KEY}'`,
  `AZURE_KEY = "${KEY}"`,
  `{"token": "${KEY}"}`,
  `{"password":"correct-horse"}`,
  `["bot","--api-key","${KEY}"]`,
  `["bot","--token=${KEY}"]`,
  `client("sk-proj-a_b-${KEY}")`,
  `login("hf_${KEY}")`,
  "redis://:horse@localhost",
  `const key = process.env.KEY || "${KEY}";`,
  `os.environ.get("API_KEY", "${KEY}")`,
  `os.getenv("TOKEN") or "${KEY}"`,
  `os.environ["API_KEY"] = "${KEY}"`,
  `const API_KEY: string =\n  "${KEY}";`,
  `"https://example.com/v1?key=${KEY}&x=1"`,
  `<apiKey>${KEY}</apiKey>`,
  `apiKey := "${KEY}"`,
  `#define API_KEY "${KEY}"`,
  `# API_KEY=${KEY}`,
])("%s holds a key", (text) => expect(holdsKey(text)).toBe(true));

test.each([
  "// Fitted in ../sk-learn-experiments/fit.py",
  'const hf_model_checkpoint = "razz-small";',
  '{"modelKey":"claude-3-5-sonnet-20241022"}',
  'stop_token = "end_of_answer"',
  '{"apiKey":"OPENAI_API_KEY"}',
  'api_key = os.environ["API_KEY"]',
  "Authorization: `Bearer ${key}`",
  `path-key-3.1.1.tgz",\n  "integrity": "sha512-${KEY}"`,
  `tokenizer = "${KEY}"`,
])("%s holds none", (text) => expect(holdsKey(text)).toBe(false));

test("a key is found in a file that PowerShell saved as UTF-16", () => {
  const bytes = Buffer.from(`\ufeff{ "apiKey": "${KEY}" }`, "utf16le");
  expect(whyWithheld("settings.json", bytes, "settings.json")).toBe(HOLDS_A_KEY);
});

test("a key of the environment is known under any name, and a model's name is not", () => {
  vi.stubEnv("MISTRAL_KEY", KEY);
  vi.stubEnv("MODEL_KEY", "gpt-4o-mini-2024-07-18");
  expect([holdsKey(`connect("${KEY}")`), holdsKey('"gpt-4o-mini-2024-07-18"')]).toEqual([true, false]);
});

test("params keep a hash in place of a key, which tells one key from another", () => {
  const [a, b] = ["1", "2"].map((last) => withKeysHashed({ top: 8, apiKey: KEY + last }));
  expect([a.top, a.apiKey.includes(KEY), a.apiKey === b.apiKey, withKeysHashed(a)]).toEqual([8, false, false, a]);
});

test("a run leaves out each part that holds a key, names it, and replays while the part is as it was", async () => {
  const play = 'export default () => ({ act: () => "call" });';
  const bots = [
    { name: "hidden", path: "./reads.mjs", files: [".env"] },
    { name: "imports", path: "./imports.mjs" },
    { name: "params", path: "./plain.mjs", params: { apiKey: KEY } },
  ];
  const home = folder({
    "e.yaml": { seed: 1, hands: 30, seats: 3, bots },
    ".env": `ACTION=raise # ${KEY}`,
    "reads.mjs": 'export default ({ files }) => ({ act: () => String(files[".env"]).slice(7, 12) });',
    "settings.json": { api_key: KEY },
    "imports.mjs": `import settings from "./settings.json"; export const { api_key } = settings; ${play}`,
    "plain.mjs": play,
  });
  const { code, stdout } = await razz(home, "run", "e.yaml", "--out", "out", "--workers", "1", "--json");
  const { reproducible, warnings } = JSON.parse(stdout);
  expect([code, reproducible]).toEqual([0, false]);
  for (const part of [".env", "settings.json", "its entry in the config"]) expect(warnings.join()).toContain(part);
  const stored = readdirSync(join(home, "out"), { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  expect(stored.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(KEY))).toEqual([]);

  expect((await razz(home, "reproduce", "out", "--workers", "1")).code).toBe(0);
  write(home, { "settings.json": { api_key: "another-key" } });
  expect((await razz(home, "reproduce", "out", "--workers", "1")).stderr).toContain("its code was not stored");
});
