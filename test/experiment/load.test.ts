import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Config } from "../../src/experiment/config.js";
import { loadExperiment } from "../../src/experiment/load.js";
import { formatCards, cardAt } from "../../src/game/cards.js";
import { InputError } from "../../src/base/errors.js";
import { callers, folderWith, load, problemsOf, refusalOf, TWO_BOTS } from "./project.js";

it("fills in every default", () => {
  const root = folderWith();
  expect(load(TWO_BOTS, root)).toEqual({
    name: "e",
    root,
    terms: {
      seed: expect.stringMatching(/^[0-9a-f]{32}$/),
      streams: 2,
      format: "table",
      seats: 2,
      duplicate: true,
      dealsPerMatch: 100,
      estimator: "adjusted",
      onFault: "stop",
      rules: { ante: 1, smallBet: 5, bigBet: 10, bringIn: 5, bringInTie: "position", cap: 4, stack: "deep" },
      start: [],
    },
    seedGiven: false,
    hasEntrants: false,
    length: 100_000,
    sample: null,
    record: false,
    rankBy: "mean",
    limits: { timeoutMs: 10_000, loadTimeoutMs: 60_000, memoryBytes: 1_073_741_824 },
    entries: [expect.objectContaining({ name: "call", place: `${join(root, "e.yaml")}:1:8` }), expect.anything()],
  });
});

it("a preset's name stands for its rules", () => {
  expect(load(`rules: Casino\n${TWO_BOTS}`).terms.rules).toEqual(
    load(`rules: { preset: casino }\n${TWO_BOTS}`).terms.rules,
  );
  expect(problemsOf(`rules: vegas\n${TWO_BOTS}`)).toEqual([`e.yaml:1:1: rules must be classic or casino, not "vegas"`]);
});

describe("a config as people save and type it", () => {
  const clean = `seed: 7
hands: 1000000
format: round-robin
duplicate: false
dealsPerMatch: 20
rules:
  smallBet: 10
bots:
  - ./my bots/zoé.ts
  - builtin:tight
`;
  const flow = `{ seed: 7, hands: 1,000,000, format: round-robin, duplicate: false, dealsPerMatch: 20,
    rules: { smallBet: 10 }, bots: [my bots/zoé.ts, builtin:tight] }`;

  it.each<[string, string | Uint8Array]>([
    ["a byte-order mark and CRLF", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
    ["old Mac line ends", clean.replaceAll("\n", "\r")],
    ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["decomposed accents", clean.normalize("NFD")],
    ["no-break spaces", clean.replace(/(?<!my) /g, "\u00a0")],
    ["document markers", `---\n${clean}---\n`],
    ["backslashes", clean.replaceAll("/", "\\")],
    ["backslashes in double quotes", clean.replace(/\.\/.*/, String.raw`".\my bots\zoé.ts"`)],
    ["escaped backslashes", clean.replace(/\.\/.*/, String.raw`".\\my bots\\zo\u00e9.ts"`)],
    ["snake and kebab case", clean.replace("dealsPerMatch", "deals_per_match").replace("smallBet", "small-bet")],
    ["capitals", clean.replace(/\w+:|round-robin|tight/g, (word) => word.toUpperCase().replace("-", "_"))],
    ["no for false", clean.replace("false", "No")],
    ["quoted numbers", clean.replace(/\d+/g, '"$&"')],
    ["commas", clean.replace("1000000", "1,000,000")],
    ["commas between braces", flow],
    ["a schema, and an empty section", `$schema: ./razz.schema.json\nstart:\n${clean}`],
  ])("is the same with %s", (_, saved) => {
    const root = folderWith("my bots/zoé.ts");
    const [expected, got] = [clean, saved].map((yaml) => {
      const experiment = load(yaml, root);
      return { ...experiment, entries: experiment.entries.map((entry) => ({ ...entry, place: "" })) };
    });
    expect(got).toEqual(expected);
    expect(got).toMatchObject({ length: 1e6, terms: { seed: "7", duplicate: false, rules: { bigBet: 20 } } });
  });
});

describe("the seed", () => {
  it.each(["42", "042", "1e3", "4.0", "0x2A", "true", "-1", "123456789012345678901234567891", "two words"])(
    "%s is the text that was typed, with or without quotes",
    (seed) => {
      for (const typed of [seed, `"${seed}"`]) expect(load(`seed: ${typed}\n${TWO_BOTS}`).terms.seed).toBe(seed);
    },
  );

  it("may be a number or a bigint in an object, unless it has been rounded", () => {
    const seedOf = (seed: number | bigint): string => loadExperiment({ seed, bots: callers(2) }).terms.seed;
    expect([seedOf(42), seedOf(2n ** 64n)]).toEqual(["42", "18446744073709551616"]);
    for (const seed of [2 ** 64, 0.5]) expect(() => seedOf(seed)).toThrow(/not an exact whole number/);
  });
});

describe("overrides", () => {
  it("take the place of the config's values", () => {
    const experiment = load(`seed: 1\nhands: 5\n${TWO_BOTS}`, folderWith(), { seed: 0, hands: "2k" });
    expect(experiment).toMatchObject({ length: 2000, seedGiven: true, terms: { seed: "0" } });
  });

  it("are named when they are wrong", () => {
    const problems = problemsOf(TWO_BOTS, folderWith(), { seed: "", hands: "1.000", tournaments: 3 });
    expect(problems.map((line) => line.split(" ")[0])).toEqual(["`seed`", "`hands`", "`tournaments`"]);
  });
});

describe("an object", () => {
  it("has paths relative to the root that it is given", () => {
    const root = folderWith("a.ts");
    const { name, entries } = loadExperiment({ bots: ["a.ts", "builtin:call"], hands: undefined }, { root });
    expect([name, entries[0]]).toMatchObject([
      "experiment",
      { place: "bots[0]", source: { path: join(root, "a.ts") } },
    ]);
  });

  it("has its mistakes named by key path", () => {
    expect(refusalOf(() => loadExperiment({ rules: { bringIn: 6 }, bots: callers(2) }))).toEqual([
      "rules.bringIn: bringIn is 6, above smallBet. Make it 1 to 5, or raise smallBet",
    ]);
  });

  it("gives plain JSON or an InputError, whatever it holds", () => {
    const value = fc.oneof(fc.nat(9), fc.array(fc.nat(9), { maxLength: 3 }), fc.anything({ maxDepth: 1 }));
    const some = (...keys: string[]) => fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 2 });
    const parts = fc.record(
      {
        format: fc.constantFrom("freezeout", "gauntlet", "round-robin"),
        rules: some("ante", "smallBet", "bringIn", "cap", "stack"),
        levels: fc.array(some("hands", "ante", "smallBet", "bigBet"), { maxLength: 2 }),
        bots: some("name", "path", "command", "params", "files").map((bot) => [...callers(2), bot]),
      },
      { requiredKeys: [] },
    );
    const loadedOrRefused = (first: object, second: object): void => {
      let experiment;
      try {
        experiment = loadExperiment({ bots: callers(3), ...first, ...second } as Config);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        return;
      }
      expect(JSON.parse(JSON.stringify(experiment))).toEqual(experiment);
    };
    const top = some("seed", "seats", "tables", "payouts", "start", "timeout", "bots", "rules", "name");
    fc.assert(fc.property(parts, top, loadedOrRefused), { seed: 4, numRuns: 150 });
  });
});

it("start gives cards by seat, with the lowest free suit and gaps for unknown ones", () => {
  const { start } = load(`start: ["A2 3", "?? Ac", 234]\nbots: [${callers(4).join()}]`).terms;
  const shown = start.map((cards) =>
    cards.map((card) => (card === null ? "?" : formatCards([cardAt(card)]))).join(" "),
  );
  expect(shown).toEqual(["Ad 2c 3c", "? ? Ac", "2d 3d 4c"]);
});

it("chips stay exact up to the last hand that is allowed", () => {
  // A hand can cost 1,000,000. An entry wins that from 2 rivals, at 3 of the 4 tables: 2^53 / 6e6 is 1,501,199,875.8.
  const rules = { ante: 0, smallBet: 125_000, cap: 1 };
  const config = { format: "round-robin", seats: 3, duplicate: false, rules, bots: callers(4) } as const;
  expect(loadExperiment(config, { hands: 1_501_199_875 }).length).toBe(1_501_199_875);
  expect(() => loadExperiment(config, { hands: 1_501_199_876 })).toThrow(/^`hands` .* at most 1,501,199,875,/);
});
