import { join } from "node:path";
import { expect, it } from "vitest";
import { loadExperiment } from "../../src/experiment/load.js";
import { callers, folderWith, load, problemsOf, TWO_BOTS } from "./project.js";

const bots = (count: number): string => `bots: [${callers(count).join()}]\n`;

it("all of a file's mistakes come at once, in order, each with its place", () => {
  const yaml = `hands: 1.000
rules:
  smallbett: 4
  bring_in: 9
  cap: lots
on_fault: stop
onFault: fold
bots:
  - ./mien.ts
`;
  expect(problemsOf(yaml, folderWith("mine.ts"))).toEqual([
    "e.yaml:1:1: hands is 1.000, which is ambiguous: a dot may mark thousands or decimals. For thousands, write 1000",
    'e.yaml:3:3: unknown key "smallbett" in rules. Did you mean "smallBet"?',
    "e.yaml:4:3: bringIn is 9, above smallBet. Make it 1 to 5, or raise smallBet",
    'e.yaml:5:3: cap must be a whole number or "none", not "lots"',
    'e.yaml:7:1: onFault is given twice, as "on_fault" and as "onFault". Keep one',
    "e.yaml:8:1: a table needs at least 2 bots, and there is only one. Add one, such as builtin:tight",
    "e.yaml:9:5: no bot at ./mien.ts (looked beside e.yaml). Did you mean mine.ts?",
  ]);
});

it.each([
  ["hands: 1\nhands: 2", /^e.yaml:2:1: "hands" is given twice/],
  ["rules:\n\tante: 1", /^e.yaml:2:1: a tab .* Indent with spaces/],
  ["hands: 5\n---", /^e.yaml:2:1: a second YAML document/],
  ["hands:5", /space after the colon/],
  ["hands: 0", /hands must be a whole number from 1 to/],
  ["hands: -5", /hands must be a whole number from 1 to/],
  ["hands: 2e12", /from 1 to 1,000,000,000,000/],
  ["dealsPerMatch: 2M", /from 1 to 1,000,000,/],
  ["seed:", /seed must be .* not empty/],
  ["seed: “42”", /curly quotes/],
  ["format: league", /table, round-robin, gauntlet or freezeout, not "league"/],
  ["duplicate: maybe", /true or false/],
  ["memoryLimit: 512", /at least 64MB/],
  ["ante: 2", /belongs under "rules"/],
  ["rules: { hands: 2 }", /belongs at the top level/],
  ["workers: 2", /--workers/],
  ["__proto__: { hands: 1 }", /unknown key "__proto__"/],
  ["rules: { cap: none }", /^e.yaml:1:10: .* needs a stack/],
  ["rules: { stack: [10, 20, 30] }", /stack lists 3 seats, and the table has 2/],
  ["rules: { stack: [1,000, 20] }", /a comma ends a number/],
  ["rules: { smallBet: x, bringIn: 9 }", /smallBet must be/],
  ["seats: 3", /"format: table" seats all 2 bots/],
  ["format: round-robin\nseats: 3", /only 2 bots/],
  ["tables: 3", /does not apply to "format: table"/],
  ["tournaments: 3", /only to "format: freezeout"/],
  ["levels: [{ hands: 3 }]", /only to "format: freezeout"/],
  ["payouts: [1]", /only to "format: freezeout"/],
  ["start: [A, 2, 3]", /start lists 3 seats/],
  ["start: [As, As]", /As is given twice/],
  ["start: [A, 2x]", /^e.yaml:1:12: .* is no card/],
  ["start: [A2345678]", /8 cards, and a seat gets only 7/],
  ["start: [?s]", /a suit without a rank/],
  ["start: [? K]", /cards in quotes/],
  [`name: ${"x".repeat(65)}`, /1 to 64 characters/],
  [String.raw`name: "a\e[2J"`, /no control characters, not "a\\u001b\[2J"/],
])("%j is one mistake", (yaml, message) => {
  expect(problemsOf(`${yaml}\n${TWO_BOTS}`)).toEqual([expect.stringMatching(message)]);
});

const aliases = Array.from({ length: 9 }, (_, n) => `k${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`).join(", ")}]`);

it.each<[string, string | Uint8Array, RegExp]>([
  ["an empty file", "# nothing\n", /^e.yaml: this config is empty/],
  ["a list", "- a\n", /lines of "key: value", not a list/],
  ["a binary file", Uint8Array.of(0x7f, 0x45, 0x4c, 0x46, 2, 1, 1), /not UTF-8 text/],
  ["a Markdown block", "```yaml\nhands: 1\n```\n", /Markdown/],
  ["a file over 256 KB", Buffer.alloc(256 * 1024 + 1, "#"), /at most 256 KB/],
  [
    "aliases of a long text",
    `a: &a ${"x".repeat(100_000)}\nb: [${Array(21).fill("*a").join()}]`,
    /at most 2 MB in all/,
  ],
  ["aliases that multiply", ["k0: &a0 1", ...aliases].join("\n"), /at most 2 MB in all/],
  ["bots with a comma and no brackets", "bots: builtin:call, ./mine.ts", /bots must be a list.*write \[a, b\]/],
  ["bots on lines with no dash", "bots:\n  ./mine.ts\n  builtin:call", /bots must be a list/],
  ["a seed with a // comment", `seed: 42 // lucky\n${TWO_BOTS}`, /^e.yaml:1:7: a comment begins with #/],
  ["JSON with a // comment", `{\n// mine\n"bots": [],\n"seed": 1 }`, /^e.yaml:2:1: a comment begins with #/],
  ["an alias of itself", "bots: &a [*a]", /no &a ends before it/],
  ["deep nesting", `a: ${"[".repeat(200)}${"]".repeat(200)}`, /at most 100 deep/],
  ["a glob that reads as an alias", "bots:\n  - *.ts", /write \.\/\*\.ts/],
  ["no bots", "hands: 5", /"bots" is missing/],
  ["a misspelt bots", "bot: [a]", /Did you mean "bots"/],
  ["nine at a table", bots(9), /at most 8 bots.*round-robin/],
  ["257 entries", bots(257), /257 items, and may have at most 256/],
  ["too many tables", `format: round-robin\nseats: 6\n${bots(20)}`, /38,760 tables.*"tables: 1000"/],
  ["a sample that leaves a bot out", `format: round-robin\ntables: 2\n${bots(5)}`, /at least 3/],
  ["a gauntlet that leaves a bot out", `format: gauntlet\ntables: 3\n${bots(5)}`, /at least 4/],
  ["a seventh card for eight seats", `start: [A234567]\n${bots(8)}`, /only the first 6/],
])("%s is refused", (_, yaml, message) => expect(problemsOf(yaml)).toEqual([expect.stringMatching(message)]));

it("a flood of mistakes is cut to a hundred and a count", () => {
  const problems = problemsOf(TWO_BOTS + Array.from({ length: 1200 }, (_, key) => `k${key}: 1\n`).join(""));
  expect([problems.length, problems.at(-1)]).toEqual([101, "and 1,100 more"]);
});

it("a path that is no config file says why", () => {
  const root = folderWith("first.yaml");
  expect(() => loadExperiment(root)).toThrow(/this is a folder/);
  expect(() => loadExperiment(join(root, "frist.yml"))).toThrow(/no such config file. Did you mean first.yaml\?$/);
  expect(() => loadExperiment(join(root, "other.yaml"))).toThrow(/no such config file$/);
});

it("a config of just 256 KB is read", () => {
  expect(load(TWO_BOTS.padEnd(256 * 1024, "#")).entries).toHaveLength(2);
});

it("params count once for each entry of a glob", () => {
  const root = folderWith(...Array.from({ length: 21 }, (_, index) => `${index}.ts`));
  const yaml = (length: number): string =>
    `format: gauntlet\nbots: [{ path: ./*.ts, params: { a: ${"x".repeat(length)} } }]`;
  expect(load(yaml(190_000), root).entries).toHaveLength(21);
  expect(problemsOf(yaml(200_000), root)).toEqual([expect.stringMatching(/^e.yaml:2:24: .* at most 4 MB/)]);
});

it.each([
  ["mine.ts", /is a bot, not a config.*bots: \[.*mine.ts, builtin:tight\]/],
  ["bot.py", /is a bot, not a config.*command: \[python3, /],
  ["hands.phhs", /is a hand history, not a config/],
])("%s in the place of a config is told for what it is", (name, message) => {
  expect(() => loadExperiment(join(folderWith(name), name))).toThrow(message);
});

it("a file whose name is one letter of a missing one is not suggested", () => {
  expect(() => loadExperiment(join(folderWith("a"), "head.yaml"))).toThrow(/no such config file$/);
});

it("an invisible character in a key, as pasting leaves, is passed over", () => {
  expect(load(`\u200bhands: 5\n${TWO_BOTS}`).length).toBe(5);
});
