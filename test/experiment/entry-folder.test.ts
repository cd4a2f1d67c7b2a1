import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadExperiment } from "#src/experiment/load.js";
import { folder } from "../razz.js";

const CALLER = 'export default () => ({ act: () => "call" });';
const PYTHON = "command: [python3, bot.py]";
const ADA = { "entries/ada/entry.yaml": "path: bot.ts", "entries/ada/bot.ts": CALLER };

function load(root, item = {}, config = {}) {
  const bots = [{ path: "./entries/*/", sandbox: true, ...item }, "builtin:call"];
  return loadExperiment({ format: "round-robin", bots, ...config }, { root });
}

const namesOf = (things) => things.map(({ name }) => name);

describe("a glob of folders", () => {
  const root = folder({
    ...ADA,
    "entries/ben/entry.yml": `${PYTHON}\nparams: { level: 3, effort: 1000 }`,
    "entries/ben/bot.py": "",
    "entries/ben/data/chart.json": "{}",
    "entries/ben/.env": "",
    "entries/ben/__pycache__/bot.pyc": "",
    "entries/loose.ts": CALLER,
  });

  it("names each entry after its folder, and takes modules too unless it ends in a slash", () => {
    expect(namesOf(load(root).entries)).toEqual(["ada", "ben", "call"]);
    expect(namesOf(load(root, { path: "entries/*" }).entries)).toEqual(["loose", "ada", "ben", "call"]);
    expect(namesOf(load(root, { path: "entries/ben" }).entries)).toEqual(["ben", "call"]);
  });

  it("stores all of a sandboxed command's folder but hidden files and caches", () => {
    expect(namesOf(load(root).entries[1]!.files)).toEqual(["bot.py", "data/chart.json", "entry.yml"]);
  });

  it("puts the organiser's params over the entry's", () => {
    expect(load(root, { params: { effort: 5 } }).entries[1]!.params).toEqual({ level: 3, effort: 5 });
  });

  it("plays on after a fault, unless the config says otherwise", () => {
    expect(load(root).terms.onFault).toBe("fold");
    expect(load(root, {}, { onFault: "stop" }).terms.onFault).toBe("stop");
    expect(load(root, { path: "entries/*.ts" }).terms.onFault).toBe("stop");
  });
});

describe("a broken folder is that entry's problem alone", () => {
  const eveWith = (text, change = (_eve) => {}) => {
    const root = folder({ ...ADA, "seed.txt": "x: 1", "entries/eve/bot.py": "", "entries/eve/entry.yaml": text });
    change(join(root, "entries/eve"));
    const [ada, eve] = load(root).entries;
    expect(ada!.source.problem).toBeUndefined();
    expect(eve).toMatchObject({ name: "eve", files: [], params: {}, source: { command: [], sandbox: true } });
    return eve!.source.problem;
  };

  it.each([
    [`${PYTHON}\nsandbox: false`, /^entries\/eve\/entry.yaml:2:1: an entry cannot set "sandbox"/],
    [`${PYTHON}\ntimeout: 1h`, /cannot set "timeout"/],
    [`${PYTHON}\nmemoryLimit: 9GB`, /cannot set "memoryLimit"/],
    [`${PYTHON}\nname: ada`, /cannot set "name"/],
    ["comand: [python3, bot.py]", /Did you mean "command"/],
    ["command: python3 bot.py", /give it as a list/],
    ["command: [python3, bot.py", /entry.yaml:1:\d+: this is not valid YAML/],
    ["", /entry.yaml must say "command/],
    ["params: {}", /an entry says either/],
    [`${PYTHON}\npath: bot.ts`, /an entry says either/],
    ["path: missing.ts", /no bot at missing.ts \(looked in entries\/eve\)/],
    ["path: ../ada/bot.ts", /outside the entry's folder/],
    ["path: builtin:cfr", /outside the entry's folder/],
    ["command: [python3, ../ada/bot.ts]", /outside the entry's folder/],
    [`${PYTHON}\nfiles: [../../seed.txt]`, /outside the entry's folder/],
    [`${PYTHON}\nfiles: ['..\\..\\seed.txt']`, /outside the entry's folder/],
    [`${PYTHON}\nfiles: [~/missing.txt]`, /outside the entry's folder/],
    [`${PYTHON}\nparams: { a: .inf }`, /params.a must be a finite number/],
  ])("%j", (text, problem) => {
    expect(eveWith(text)).toMatch(problem);
  });

  it("params that would use up the room of the others", () => {
    expect(eveWith(`${PYTHON}\nparams: { a: ${"x".repeat(20_000)} }`)).toMatch(/at most 16 KB/);
  });

  it.skipIf(process.platform === "win32")("links that lead out, and what is no plain file", () => {
    const linking = (target) => (eve) => symlinkSync(target, join(eve, "link"));
    for (const target of ["../../seed.txt", "../ada"])
      expect(eveWith(PYTHON, linking(target))).toMatch(/link is outside the entry's folder/);
    expect(eveWith("path: link/bot.ts", linking("../ada"))).toMatch(/outside the entry's folder/);
    expect(eveWith(PYTHON, linking("."))).toMatch(/neither a plain file nor a folder/);
    expect(eveWith(PYTHON, (eve) => void execFileSync("mkfifo", [join(eve, "pipe")]))).toMatch(/neither a plain file/);
  });

  it.skipIf(process.platform === "win32")("a folder or an entry file that is a link, or is missing", () => {
    const root = folder({ ...ADA, "entries/dot/bot.ts": CALLER, "entries/fay/unzipped/entry.yaml": PYTHON });
    symlinkSync("ada", join(root, "entries/eve"));
    symlinkSync("../ada/entry.yaml", join(root, "entries/dot/entry.yaml"));
    expect(load(root).entries.map(({ source }) => source.problem)).toEqual([
      undefined,
      "entries/dot/entry.yaml must be a plain file, and not a link",
      "entries/eve is a link. Put the folder itself there",
      expect.stringMatching(/^entries\/fay has no entry.yaml/),
      undefined,
    ]);
  });

  it("a sandboxed folder that holds the config", () => {
    const root = folder({ "entry.yaml": PYTHON, "bot.py": "" });
    expect(load(root, { path: "." }).entries[0]!.source.problem).toMatch(/holds the config/);
  });
});

it("a folder does not take the name of a bot that the organiser lists after it", () => {
  const root = folder({ "entries/call/entry.yaml": "path: bot.ts", "entries/call/bot.ts": CALLER });
  expect(namesOf(load(root).entries)).toEqual(["call-2", "call"]);
});
