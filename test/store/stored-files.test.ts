import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { InputError, merge, reproduce, run } from "../../dist/index.js";
import { checksumOf } from "#src/store/stored-json.js";
import { folder, read, write } from "../razz.js";

const CONFIG = { seed: 1, hands: 50, dealsPerMatch: 10, estimator: "plain", bots: ["builtin:random", "builtin:call"] };
const FILES = ["manifest.json", "checkpoint.json", "summary.json"];
const original = folder();
const play = (out, options) => run(CONFIG, { out, workers: 1, onWarning() {}, ...options });
let summary;

beforeAll(async () => {
  summary = await play(original);
  rmSync(join(original, "checkpoint.previous.json"), { force: true });
});

function copy(files = {}) {
  const path = folder();
  cpSync(original, path, { recursive: true });
  write(path, files);
  return path;
}

test("a folder from before a key was added has its default, and resumes and reproduces", async () => {
  const manifest = JSON.parse(read(original, "manifest.json"));
  const { hash, config, bots } = manifest;
  for (const key of ["onFault", "duplicate", "record", "timeoutMs"]) delete config[key];
  for (const entry of config.entries) for (const key of ["repeatable", "concurrency"]) delete entry[key];
  const older = JSON.stringify({ ...manifest, sha256: checksumOf([hash, config, bots]) });
  const path = copy({ "manifest.json": older });
  expect(await reproduce(path, { workers: 1 })).toMatchObject({ same: true });
  expect(read(path, "manifest.json")).toBe(older);
  expect(await play(path, { resume: true, hands: 100 })).toEqual(await play(folder(), { hands: 100 }));
});

/** The keys that lead to each value in some JSON, but for the inside of long lists. */
function pathsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value)
    .slice(0, Array.isArray(value) ? 2 : undefined)
    .flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])]);
}

function damageTo(name) {
  const text = read(original, name);
  const at = fc.nat(text.length - 1);
  const values = fc.constantFrom(undefined, null, 0, -1, 0.5, 7, 1e300, "", "x", true, [], [null], {});
  return fc.oneof(
    at.map((end) => text.slice(0, end)),
    fc.tuple(at, fc.string({ maxLength: 2 })).map(([index, put]) => text.slice(0, index) + put + text.slice(index + 1)),
    {
      weight: 6,
      arbitrary: fc.tuple(fc.constantFrom(...pathsIn(JSON.parse(text))), values).map(([path, value]) => {
        const json = JSON.parse(text);
        path.slice(0, -1).reduce((parent, key) => parent[key], json)[path.at(-1)] = value;
        return JSON.stringify(json);
      }),
    },
  );
}

test.each(FILES)("a damaged %s gives the true result or a clear refusal, and never a crash", async (name) => {
  const path = copy();
  await fc.assert(
    fc.asyncProperty(damageTo(name), async (text) => {
      write(path, { [name]: text });
      const outcome = await merge([path]).catch((error) => error);
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(InputError);
      else expect(outcome).toEqual(summary);
    }),
    { seed: 1, numRuns: name === "manifest.json" ? 300 : 60 },
  );
});

test("a folder still opens after Git has changed its line ends and an editor has saved it as UTF-16", async () => {
  const stored = readdirSync(join(original, "stored-bots")).map((name) => `stored-bots/${name}`);
  const crlf = (name) => read(original, name).replaceAll("\n", "\r\n");
  const path = copy(
    Object.fromEntries([
      ...stored.map((name) => [name, crlf(name)]),
      ...FILES.map((name) => [name, Buffer.from(`\ufeff${crlf(name)}`, "utf16le")]),
    ]),
  );
  expect(await merge([path])).toEqual(summary);
});

test("a run is reproduced after a formatter has sorted the keys of its manifest, and of a bot's params", async () => {
  const out = folder();
  const bot = `export default ({ params }) => ({ act: () => Object.keys(params)[0] });`;
  const path = join(folder({ "first-key.js": bot }), "first-key.js");
  const bots = [{ path, params: { raise: 1, call: 1 } }, "builtin:call"];
  await run({ seed: 1, format: "freezeout", tournaments: 2, bots }, { out, workers: 1, onWarning() {} });
  const sorted = (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(
          Object.keys(value)
            .toSorted()
            .map((key) => [key, value[key]]),
        )
      : value;
  write(out, { "manifest.json": JSON.stringify(JSON.parse(read(out, "manifest.json"), sorted)) });
  expect(await reproduce(out, { workers: 1 })).toMatchObject({ same: true });
});

test("half a run that claims to be complete is not reproduced", async () => {
  const path = folder();
  write(path, { "summary.json": { ...(await play(path, { shard: "1/2" })), complete: true } });
  expect((await reproduce(path, { workers: 1 })).differences).toEqual(["complete was true, and is now false"]);
});

test("--resume does not shorten a finished run whose checkpoint is gone", async () => {
  const path = copy();
  rmSync(join(path, "checkpoint.json"));
  await expect(play(path, { resume: true, hands: 20 })).rejects.toThrow("has already played 50 hands");
  expect(readFileSync(join(path, "summary.json"))).toEqual(readFileSync(join(original, "summary.json")));
});

test("the checkpoint of a larger experiment is named, and passed over", async () => {
  const other = folder();
  const bots = [...CONFIG.bots, "builtin:raise"];
  await run({ ...CONFIG, format: "round-robin", bots }, { out: other, workers: 1, onWarning() {} });
  const warnings = [];
  const path = copy({ "checkpoint.json": read(other, "checkpoint.json") });
  expect(await play(path, { resume: true, onWarning: (text) => warnings.push(text) })).toEqual(summary);
  expect(warnings).toEqual([expect.stringContaining("checkpoint.json is of another experiment")]);
});

test("a run does not overwrite another program's checkpoint.json", async () => {
  const path = folder({ "checkpoint.json": { epoch: 12 } });
  await expect(play(path)).rejects.toThrow("holds files that would be overwritten");
});

test("the manifest quotes a strategy's first line, and nothing of another file listed for a built-in bot", async () => {
  const bots = [{ path: "builtin:tight", files: ["notes.txt", "weights.bin"] }, "builtin:blueprint"];
  const root = folder({ "x.yaml": { hands: 2, bots }, "notes.txt": "mine\n", "weights.bin": "no line ends here" });
  await run(join(root, "x.yaml"), { out: join(root, "out"), workers: 1, onWarning() {} });
  expect(JSON.parse(read(root, "out/manifest.json")).versions.strategies).toEqual({
    blueprint: ["razz-blueprint/1 casino version 1", "razz-blueprint/1 classic version 1"],
  });
});
