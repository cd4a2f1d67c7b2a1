import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { withPartsOnly } from "#src/hosts/packed.js";
import { folder, read, write } from "../razz.js";
import { answerOf, load, pack } from "./module-bot.js";

const PRELUDE = `import fs, { readFileSync } from "node:fs"; import { open, readFile } from "node:fs/promises";
  import { execFileSync } from "node:child_process"; import { resolve } from "node:path";
  import { text } from "node:stream/consumers"; import { promisify } from "node:util"; import reader from "reader";
  import { once } from "node:events"; import { Worker } from "node:worker_threads";
  const name = ["data", "chart.json"].join("/"), beside = ["./data", "chart.json"].join("/");`;

/** Each gives the number in data/chart.json. */
const WAYS = [
  "readFileSync(name)",
  "readFileSync(new URL(name, import.meta.url))",
  "readFileSync(resolve(name))",
  'readFileSync(process.cwd() + "/" + name)',
  'fs.existsSync(name) && readFileSync("data/" + fs.readdirSync("data")[0])',
  "await promisify(fs.readFile)(name)",
  "await readFile(name)",
  "await fs.promises.readFile(Buffer.from(name))",
  "await open(name).then((file) => file.readFile().finally(() => file.close()))",
  "await text(fs.createReadStream(name))",
  "reader(name)",
  '(await once(new Worker("./worker.mjs", { workerData: name }), "message"))[0]',
  "require(beside)",
  '(await import(beside, { with: { type: "json" } })).default',
];

function project(expression, files = {}) {
  return folder({
    "bot.mjs": `${PRELUDE} export default () => ({ act: async () => Number(${expression}) });`,
    "data/chart.json": "9",
    "worker.mjs": `import fs from "fs"; import { parentPort, workerData } from "worker_threads";
      parentPort.postMessage(fs.readFileSync(workerData, "utf8"));`,
    "node_modules/reader/index.js": 'module.exports = require("fs").readFileSync;',
    ...files,
  });
}

/** The bot as a commit has it, which is as the folder is now. */
async function committed(workTree, thenEdit = () => {}) {
  const copy = folder();
  cpSync(workTree, copy, { recursive: true });
  thenEdit();
  return pack(copy, { cwd: workTree, checkout: { workTree, copy } });
}

beforeAll(() => void vi.stubEnv("RAZZ_SCRATCH", folder()));

describe.each(WAYS)("%s", (way) => {
  test("is reported once, and meets the stored bytes after an edit or a deletion", async () => {
    const home = project(way);
    const bot = await pack(home);
    const loaded = await load(bot);
    const { act } = loaded.makePlayer(Math.random);
    const names = way.includes("Worker") ? ["worker.mjs", "data/chart.json"] : ["data/chart.json"];
    // Code that is loaded by a computed name keeps the packages out of the bundle.
    if (way.includes("(beside")) names.unshift("node_modules/reader/index.js");
    const reads = names.map((name) => ({ path: join(home, name), written: false }));
    expect([await act(), loaded.takeReads()]).toEqual([9, reads]);
    expect([await act(), loaded.takeReads()]).toEqual([9, []]);

    const stored = { ...bot, found: { "data/chart.json": Buffer.from("9") } };
    write(home, { "data/chart.json": "1" });
    expect(await answerOf(stored)).toBe(9);
    rmSync(join(home, "data"), { recursive: true });
    expect(await answerOf(stored)).toBe(9);
  });

  test("meets the commit's file in a baseline", async () => {
    const home = project(way);
    const bot = await committed(home);
    write(home, { "data/chart.json": "1" });
    expect(await answerOf(bot)).toBe(9);
  });
});

test("a file that is written is reported as such", async () => {
  const home = project('fs.closeSync(fs.openSync("log.txt", "a"))');
  const loaded = await load(await pack(home));
  await loaded.makePlayer(Math.random).act();
  expect(loaded.takeReads()).toEqual([{ path: join(home, "log.txt"), written: true }]);
});

describe("with its parts only, a module", () => {
  const chart = { found: { "data/chart.json": Buffer.from("9") } };

  test.each([
    'readFileSync("data/" + fs.readdirSync("data").sort().at(-1))',
    'fs.existsSync(new URL("data/newer.json", import.meta.url)) ? 1 : readFileSync(name)',
    ...(process.platform === "win32" ? [] : ['execFileSync("sh", ["-c", "cat data/*"])']),
  ])("meets no other file in %s", async (way) => {
    const home = project(way, { "data/newer.json": "1" });
    expect(await answerOf(withPartsOnly(await pack(home, chart)))).toBe(9);
  });

  test("has its hidden files and a folder for its log, and is heard to lack the rest", async () => {
    const way = '(fs.appendFileSync("logs/a", "a"), fs.existsSync(name), fs.existsSync("none"), readFileSync(".env"))';
    const home = project(way, { ".env": "4", "logs/a": "" });
    const lacks = [];
    const loaded = await load(withPartsOnly(await pack(home)), {}, (name) => lacks.push(name));
    expect([await loaded.makePlayer(Math.random).act(), lacks, read(home, "logs/a")]).toEqual([
      4,
      ["data/chart.json"],
      "",
    ]);
  });
});

describe("a baseline", () => {
  test("writes beside the work tree", async () => {
    const home = project(
      '(fs.writeFileSync(name, "3"), fs.appendFileSync("logs/a", ""), fs.rmSync("bot.mjs"), readFileSync(name))',
    );
    const bot = await committed(home);
    mkdirSync(join(home, "logs"));
    expect(await answerOf(bot)).toBe(3);
    expect([
      read(home, "data/chart.json"),
      existsSync(join(home, "logs/a")),
      existsSync(join(home, "bot.mjs")),
    ]).toEqual(["9", false, true]);
  });

  test("gets the commit's workspace package, through a link into the work tree", async () => {
    const home = project("reader", {
      "own/index.js": "module.exports = 9;",
      "node_modules/reader/index.js": 'module.exports = require("own");',
    });
    symlinkSync(join(home, "own"), join(home, "node_modules/own"), "junction");
    const bot = await committed(home, () => write(home, { "own/index.js": "module.exports = 1;" }));
    expect(await answerOf(bot)).toBe(9);
  });

  test("gets the commit's file that it imports by a whole path", async () => {
    const home = folder({ "top.mjs": "export default 9;" });
    write(home, {
      "bot.mjs": `import top from ${JSON.stringify(join(home, "top.mjs"))}; export default () => ({ act: () => top });`,
    });
    expect(await answerOf(await committed(home, () => write(home, { "top.mjs": "export default 1;" })))).toBe(9);
  });
});

test("files work as the bytes that readFile gives", async () => {
  const shared = new Uint8Array(new SharedArrayBuffer(2));
  shared.set(Buffer.from("42"));
  const source = `export default ({ files: { a } }) => ({
    act: async () => [JSON.parse(a), (await crypto.subtle.digest("SHA-1", a)).byteLength, a.slice(1).buffer.byteLength],
  });`;
  expect(await answerOf(await pack(folder({ "bot.mjs": source }), { files: { a: shared } }))).toEqual([42, 20, 1]);
});
