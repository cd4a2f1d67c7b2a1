import { describe, expect, it } from "vitest";
import { encodeView, ENCODING, Environment, makePlayer, spot } from "../../dist/index.js";
import { folder, razz, read } from "../razz.js";

const WEIGHTS = { fold: 1, call: 6, raise: 2 };

/** Writes down each view that it is handed, and each result. */
const WITNESS = `
  import { appendFileSync } from "node:fs";
  const note = (thing) => appendFileSync(new URL("./seen.jsonl", import.meta.url), JSON.stringify(thing) + "\\n");
  export default () => ({ act: (view) => (note(view), ${JSON.stringify(WEIGHTS)}), onHandEnd: note });`;

function playOut(environment, action = WEIGHTS) {
  const seen = [];
  for (; !environment.done; environment.step(action)) seen.push(JSON.stringify(environment.view()));
  for (let seat = 0; seat < environment.seats; seat++) seen.push(JSON.stringify(environment.result(seat)));
  return seen;
}

describe("the environment", () => {
  it.each([
    { seats: 8, rules: { preset: "casino", stack: 90 } },
    { seats: 3, start: ["A2 3", "?? K"] },
  ])("shows the views and pays the chips that run does, with %j", async ({ seats, ...table }) => {
    const bots = Array.from({ length: seats }, (_, index) => ({ name: `${index}`, path: "./witness.js" }));
    const config = { ...table, seed: 42, hands: 12, dealsPerMatch: 5, duplicate: false, bots };
    const cwd = folder({ "witness.js": WITNESS, "e.yaml": config });
    const { stdout } = await razz(cwd, "run", "e.yaml", "--json", "--workers", "1");

    const environment = new Environment({ seats, ...table });
    const seen = [];
    const chips = Array(seats).fill(0);
    for (environment.reset(42); environment.deal < 12; environment.reset()) {
      seen.push(...playOut(environment));
      environment.payoffs().forEach((net, seat) => (chips[environment.result(0).player(seat)] += net));
    }
    // Sets, because a run plays some hands twice to see that they repeat.
    const inRun = new Set(read(cwd, "seen.jsonl").trim().split("\n"));
    expect(seen.filter((line) => !inRun.has(line))).toEqual([]);
    for (const row of JSON.parse(stdout).bots) expect(row.chips).toBe(chips[row.name]);

    if (!table.start) return;
    const thirdStreet = [...inRun].map((line) => JSON.parse(line)).filter(({ street }) => street === 3);
    // The ace, deuce and three of clubs, and the king of clubs.
    expect(new Set(thirdStreet.flatMap(({ seat, cards }) => (seat === 0 ? [`${cards}`] : [])))).toEqual(
      new Set(["0,4,8"]),
    );
    expect(new Set(thirdStreet.map(({ upCards }) => upCards[1][0]))).toEqual(new Set([48]));
    expect(new Set(thirdStreet.map(({ upCards }) => upCards[2][0])).size).toBeGreaterThan(5);
  });

  it("goes straight to any deal, and takes 42 and its text for one seed", () => {
    const [walked, jumped] = [new Environment(), new Environment()];
    walked.reset(42);
    walked.reset();
    walked.reset();
    jumped.reset("other");
    jumped.reset("42", 2);
    expect(playOut(jumped)).toEqual(playOut(walked));
  });

  it("makes clones that play on alike, and leave each other alone", () => {
    const environment = new Environment({ seats: 4 });
    environment.reset(7);
    environment.step("raise");
    const [same, other] = [environment.clone(), environment.clone()];
    const folded = playOut(other, 0);
    other.reset("another seed");
    const played = playOut(environment, 1);
    expect(played).not.toEqual(folded);
    expect(playOut(same, "call")).toEqual(played);
    for (const each of [same, environment]) each.reset();
    expect(playOut(same)).toEqual(playOut(environment));
  });

  it("makes clones, and clones of those, that draw apart among weights, and repeatably", () => {
    const root = new Environment();
    const lines = (cloneOf) => {
      root.reset(1);
      return Array.from({ length: 200 }, () => JSON.stringify(playOut(cloneOf(), { call: 1, raise: 1 })));
    };
    const first = lines(() => root.clone());
    expect(new Set(first).size).toBeGreaterThan(180);
    expect(new Set([...first, ...lines(() => root.clone().clone())]).size).toBeGreaterThan(360);
    expect(lines(() => root.clone())).toEqual(first);
  });

  it("pays nothing until the hand is over", () => {
    const environment = new Environment({ start: ["A2 3", "45 K"] });
    environment.reset(1);
    expect(environment.step(2)).toBe(false);
    expect(environment.payoffs()).toEqual([0, 0]);
    expect(environment.step(0)).toBe(true);
    // The king loses its ante and its bring-in.
    expect(environment.payoffs()).toEqual([6, -6]);
  });

  it("says what is wrong with a call", () => {
    expect(() => new Environment({ seats: 9 })).toThrow("from 2 to 8");
    expect(() => new Environment({ seed: 1 })).toThrow('unknown option "seed"');
    expect(() => new Environment({ rules: { preset: "home" } })).toThrow('"classic" or "casino"');
    expect(() => new Environment({ start: ["As", "As"] })).toThrow("given twice");
    const environment = new Environment();
    expect(() => environment.view()).toThrow("Call reset(seed)");
    expect(() => environment.reset()).toThrow("needs a seed");
    expect(() => environment.reset(0.5)).toThrow("text or a whole number");
    expect(() => environment.reset(1, -1)).toThrow("from 0");
    environment.reset(1);
    expect(() => environment.step(3)).toThrow("0, 1 or 2");
    expect(() => environment.result(0)).toThrow("until a hand is over");
    environment.step("fold");
    expect(() => environment.step("call")).toThrow("the hand is over");
  });
});

describe("the encoding", () => {
  const view = spot("ann: K 9\nme: AA 3 7\nbob: 5\nthird: ann brings in, I raise, bob folds, ann calls");

  it("is laid out as version 1 is documented", () => {
    const block = (place, cells) => Object.entries(cells).map(([at, value]) => [73 + 69 * place + Number(at), value]);
    const expected = new Float32Array(625);
    for (const [at, value] of [
      ...Object.entries({ 1: 1, 6: 1, 13: 2, 39: 1, 41: 1, 45: 1 }),
      ...Object.entries({ 52: 0.5, 54: 0.25, 56: 0.25, 58: 0.25, 60: 0.25, 64: 0.25 }),
      ...Object.entries({ 65: 2.3, 67: 0.5, 69: 1, 70: 1 }),
      ...block(0, { 0: 1, 1: 1, 4: 1, 5: 1.1, 6: 1, 9: 1, 26: 1, 59: 1, 64: 1 }),
      ...block(1, { 0: 1, 5: 0.1, 6: 1, 11: 1 }),
      ...block(2, { 0: 1, 1: 1, 3: 1, 5: 1.1, 6: 1, 19: 1, 28: 1, 59: 1 }),
    ]) {
      expected[at] = value;
    }
    expect(ENCODING).toEqual({ version: 1, length: 625 });
    expect(encodeView(view)).toEqual(expected);
  });

  it("writes into a batch, and touches nothing else", () => {
    const batch = encodeView(view, new Float32Array(3 * 625).fill(9), 625);
    expect(batch.slice(625, 1250)).toEqual(encodeView(view));
    expect([batch[624], batch[1250]]).toEqual([9, 9]);
    expect(() => encodeView(view, batch, 1251)).toThrow("do not fit");
  });

  it("marks a community card just when the players share their seventh", () => {
    const environment = new Environment({ seats: 8 });
    const marks = new Set();
    for (environment.reset(1); environment.deal < 200; environment.reset()) {
      const seventh = new Map();
      for (; !environment.done; environment.step({ fold: 0.06, call: 1, raise: 0.05 })) {
        const { street, cards } = environment.view();
        if (street === 7) seventh.set(cards[6], encodeView(environment.view())[72]);
      }
      for (const mark of seventh.values()) marks.add(`${mark} ${seventh.size === 1 ? "shared" : "own"}`);
    }
    expect(marks).toEqual(new Set(["1 shared", "0 own"]));
  });
});

describe("makePlayer", () => {
  const view = spot("ann: K\nme: A2 3");

  it("hands a bot its params, its files and a stream that the seed fixes", async () => {
    const bot = ({ params, files, random }) => ({ act: () => ({ fold: params.n, call: files.a[0], raise: random() }) });
    const path = `${folder({ "bot.ts": `const bot: unknown = ${bot.toString()}; export default bot;` })}/bot.ts`;
    const answerOf = async (given, seed) =>
      (await makePlayer(given, { params: { n: 3 }, files: { a: Uint8Array.of(4) }, seed })).act(view);
    const answer = await answerOf(bot, 1);
    expect(answer).toMatchObject({ fold: 3, call: 4 });
    expect(await answerOf(path, "1")).toEqual(answer);
    expect(await answerOf(bot, 2)).not.toEqual(answer);
  });

  it("makes a built-in bot, and says what is no bot", async () => {
    expect((await makePlayer("builtin:raise")).act(view)).toBe("raise");
    await expect(makePlayer(() => ({}))).rejects.toThrow("in place of a player");
    await expect(makePlayer("./nowhere.ts")).rejects.toThrow("no bot at ./nowhere.ts");
    await expect(makePlayer(`${folder({ "b.js": "export const a = 1" })}/b.js`)).rejects.toThrow("no default export");
  });
});
