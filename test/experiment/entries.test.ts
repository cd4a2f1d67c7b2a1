import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { JsonObject } from "../../src/base/json.js";
import type { Entry } from "../../src/experiment/experiment.js";
import { loadExperiment } from "../../src/experiment/load.js";
import { BUILT_IN_PARAMS } from "../../src/experiment/schema.js";
import { folderWith, load, problemsOf } from "./project.js";

const config = (items: string[]): string =>
  `format: gauntlet\nbots:\n${["builtin:call", ...items].map((item) => `  - ${item}\n`).join("")}`;

/** The entries that these items of `bots` make. */
function entries(root: string, ...items: string[]): Entry[] {
  return load(config(items), root).entries.slice(1);
}

const names = (root: string, ...items: string[]): string[] => entries(root, ...items).map(({ name }) => name);

describe("names", () => {
  it("come from files, are numbered when they repeat, and give way to those in the config", () => {
    const listed = ["mine.ts", "mine.ts", "{ path: builtin:call, name: mine-2 }", "{ path: mine.ts, name: 007 }"];
    expect(names(folderWith("mine.ts"), ...listed)).toEqual(["mine", "mine-3", "mine-2", "007"]);
  });

  it("are cut to 64 characters when a file's is longer", () => {
    const file = `${"é".repeat(70)}.ts`;
    expect(names(folderWith(file), file, file)).toEqual(["é".repeat(64), `${"é".repeat(62)}-2`]);
  });
});

describe("paths", () => {
  it("find a built-in bot in the package", () => {
    const path = fileURLToPath(new URL("../../bots/tight.ts", import.meta.url));
    const source = { kind: "module", path, builtin: true, sandbox: true };
    expect(entries(folderWith(), "{ path: builtin:tight, sandbox: yes }")[0]!.source).toEqual(source);
  });

  it("find a file whose accents are stored apart", () => {
    expect(names(folderWith("été/zoé.ts".normalize("NFD")), "été/zoé.ts", "été/*é.ts")).toEqual(["zoé", "zo"]);
  });

  it("take a backslash in double quotes as typed, even where YAML knows the escape", () => {
    expect(names(folderWith("bots/tight.ts"), String.raw`".\bots\tight.ts"`)).toEqual(["tight"]);
  });

  it("begin at the home folder after ~", () => {
    const home = folderWith("far.ts");
    for (const variable of ["HOME", "USERPROFILE"]) vi.stubEnv(variable, home);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(entries(folderWith(), "~/far.ts")[0]!.source).toMatchObject({ path: join(home, "far.ts") });
  });

  it("name data files with forward slashes, once each", () => {
    const root = folderWith("a.ts", "data/w.bin");
    expect(entries(root, String.raw`{ path: a.ts, files: [.\data\w.bin, data/w.bin] }`)[0]!.files).toEqual([
      { name: "data/w.bin", path: join(root, "data", "w.bin") },
    ]);
  });
});

describe("a glob", () => {
  it("names its bots after what * matched, in the order of code points", () => {
    const folders = ["😀", "ｚ", "é".normalize("NFD"), "f", "a9", "a10", "B", ".hidden"];
    const root = folderWith(...folders.map((folder) => `in/${folder}/bot.ts`), "in/empty/notes.md", "in/README");
    expect(names(root, "./in/*/bot.ts")).toEqual(["B", "a10", "a9", "f", "é", "ｚ", "😀"]);
  });

  it("matches only modules, and joins what several stars matched", () => {
    const root = folderWith("x/v1.ts", "x/v2.mjs", "x/v3.d.ts", "x/v4.md");
    expect(names(root, "x/*", "./*/v*.ts")).toEqual(["v1", "v2", "x-1"]);
  });

  it("takes every sign but * as it is written, and gives each * as little as it can", () => {
    const root = folderWith("(a)[1]{b,c}+!?_x_y.ts", "a1b+!z_x_y.ts");
    expect(names(root, '"./(a)[1]{b,c}+!?*_*.ts"')).toEqual(["x_y"]);
  });

  it("is no glob when a file has that very name", () => {
    expect(names(folderWith("a*.ts", "ab.ts", "[c].ts"), "a*.ts", "./[c].ts")).toEqual(["a*", "[c]"]);
  });

  it("may not make more than 256 entries", () => {
    const root = folderWith(...Array.from({ length: 256 }, (_, bot) => `${bot}.js`));
    expect(problemsOf(config(["./*.js"]), root)).toEqual([expect.stringMatching(/257 bots, and a run may have 256/)]);
  });
});

describe("a command", () => {
  it("is named after its script, and the files that it names are part of it", () => {
    const root = folderWith("py/agent.py", "w.bin");
    const [entry] = entries(root, String.raw`command: [python3, -u, py\agent.py, w.bin, 0.50, absent.txt]`);
    const command = ["python3", "-u", "py/agent.py", "w.bin", "0.50", "absent.txt"];
    expect(entry).toMatchObject({ name: "agent", source: { kind: "command", command } });
    expect(entry!.files.map(({ name }) => name)).toEqual(["py/agent.py", "w.bin"]);
  });

  it("owns neither a file outside the config's folder nor an interpreter that is linked into it", () => {
    const [root, outside] = [folderWith("bot.py"), folderWith("python", "w.bin")];
    symlinkSync(join(outside, "python"), join(root, "python"));
    const [entry] = entries(root, `command: [./python, bot.py, ${relative(root, join(outside, "w.bin"))}]`);
    expect(entry).toMatchObject({ name: "bot", files: [{ name: "bot.py" }] });
  });

  it("with no script is named after its module or its program", () => {
    expect(names(folderWith(), "command: [python3, -m, agent]", "command: solver")).toEqual(["agent", "solver"]);
  });
});

describe("params", () => {
  it("keep their keys as typed, and __proto__ is a key like any other", () => {
    const yaml = "{ path: a.ts, params: { Enter_With: 8, 1.0: [no, null, '5'], __proto__: { x: 1 } } }";
    const { params } = entries(folderWith("a.ts"), yaml)[0]!;
    expect(JSON.stringify(params)).toBe('{"Enter_With":8,"1.0":["no",null,"5"],"__proto__":{"x":1}}');
    expect(params["x"]).toBeUndefined();
  });

  it("can be shared by an alias, and merged", () => {
    const listed = ["&first { a: 1, b: 2 }", "*first", "{ a: 3, <<: *first }"];
    const found = entries(folderWith("a.ts"), ...listed.map((params) => `{ path: a.ts, params: ${params} }`));
    expect(found.map(({ params }) => params)).toEqual([1, 1, 3].map((a) => ({ a, b: 2 })));
  });

  it.each([
    ["tight", `steal: "0.25"`, `steal must be a number from 0 to 1, not the text "0.25"`],
    ["tight", "steal: 25", "steal must be a number from 0 to 1, not 25"],
    ["tight", "enterwith: 7", `builtin:tight has no parameter "enterwith". Did you mean "enterWith"?`],
    ["loose", "chaseTo: 14", "chaseTo must be a whole number from 1 to 13, not 14"],
    ["adaptive", "learn: no", `learn must be true or false, not the text "no"`],
    ["call", "effort: 5", `builtin:call has no parameter "effort". It takes none`],
  ])("of builtin:%s are checked with the config: %s", (bot, param, message) => {
    const yaml = `bots:\n  - builtin:call\n  - path: builtin:${bot}\n    params:\n      ${param}\n`;
    expect(problemsOf(yaml)).toEqual([`e.yaml:5:7: ${message}`]);
  });

  it("that a built-in bot declares are the ones that are checked", () => {
    const bots = new URL("../../bots/", import.meta.url);
    for (const file of readdirSync(bots).filter((name) => name.endsWith(".ts"))) {
      const read = (name: string): string => readFileSync(new URL(name, bots), "utf8");
      const source = read(/\bParams \} from "(.+)"/.exec(read(file))?.[1] ?? file);
      const declared = /interface Params \{.*?\n\}/s.exec(source)?.[0].match(/\w+(?=\?:)/g) ?? [];
      expect(Object.keys(BUILT_IN_PARAMS[file.slice(0, -3)] ?? {})).toEqual([...declared]);
    }
  });

  it("of an object must be plain JSON", () => {
    const loop: Record<string, unknown> = {};
    loop["self"] = loop;
    for (const value of [loop, new Date(0), () => 1, 1n, NaN, [undefined]]) {
      const bots = ["builtin:call", { path: "builtin:call", params: { value } as unknown as JsonObject }];
      expect(() => loadExperiment({ bots })).toThrow(/^bots\[1\]\.params\.value/);
    }
  });
});

it.each([
  ["builtin:tigth", /no built-in bot is called "tigth". There are .*call.*tight/],
  ["builtin:../src/index", /no built-in bot/],
  ["builtin: tight", /no space after the colon/],
  ["tight", /Did you mean builtin:tight/],
  ["./a", /Did you mean a.ts/],
  ["folder", /is a folder.*folder\/\*\.ts/],
  ["bot.py", /needs a command/],
  ["./*.mjs", /no bot matches/],
  ["./**/a.ts", /"\*\*" is not supported/],
  ["{ path: ./*.ts, name: all }", /matches 2 bots/],
  ["{ path: a.ts, name: x }\n  - { path: b.ts, name: x }", /^e.yaml:5:19: two bots are named "x"/],
  ["{ name: x }", /needs a "path" or a "command"/],
  ["{ path: a.ts, command: [x] }", /not both/],
  ["{ path: a.ts, enterWith: 8 }", /go under "params"/],
  ["{ path: a.ts, files: [w.bin] }", /^e.yaml:4:27: no file at w.bin/],
  ["{ path: a.ts, files: [hidden] }", /is not a file, or a folder that has one/],
  ["{ path: a.ts, params: [1] }", /params must be a mapping/],
  ["{ path: a.ts, params: { x: .inf } }", /params.x must be a finite number/],
  ["{ path: a.ts, params: { x: 9007199254740993 } }", /would be rounded/],
  ["command: python3 bot.py 'a b'", /as a list: command: \[python3, bot.py, 'a b'\]$/],
  ["command: []", /must begin with a program/],
])("the bot %j is refused", (item, message) => {
  const root = folderWith("a.ts", "b.ts", "bot.py", "folder/c.ts", "hidden/.d");
  expect(problemsOf(config([item]), root)).toEqual([expect.stringMatching(message)]);
});

it("takes a folder in files for the files under it, but for hidden ones", () => {
  const [entry] = entries(folderWith("a.ts", "data/1", "data/more/2", "data/.env"), "{ path: a.ts, files: [./data/] }");
  expect(entry!.files.map(({ name }) => name)).toEqual(["data/1", "data/more/2"]);
});
