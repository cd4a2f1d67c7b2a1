import fc from "fast-check";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/base/errors.js";
import { MAX_HAND_LENGTH, MAX_HAND_MARKS, PhhReader } from "../../src/formats/phh-reader.js";
import { makePhh, makePhhAction, parsePhhAction } from "../../src/formats/phh.js";
import { parseCards } from "../../src/game/cards.js";
import { anyGame, play, playOn, startGame } from "../game/table.js";
import { ACTIONS, numbered, parsePhh, sample } from "./sample.js";

const kinds = (text: string) => parsePhh(text).map(({ kind }) => kind);
const hands = (text: string) => parsePhh(text).map((entry) => (entry.kind === "razz" ? entry.hand : entry));

describe("an action", () => {
  test.each([
    ["d dh p1 ????Kc", { kind: "deal", seat: 0, cards: [null, null, ...parseCards("Kc")] }],
    ["D DH P2 10h K?", { kind: "deal", seat: 1, cards: [...parseCards("Th"), null] }],
    ["d db 2s", { kind: "community", cards: parseCards("2s") }],
    [" p3  cbr 2.50 # it's a steal", { kind: "raise", seat: 2, to: 2.5 }],
    ["p8 sm", { kind: "muck", seat: 7 }],
    ["p1 sm -", { kind: "show", seat: 0, cards: [] }],
    ["# a pause", { kind: "note" }],
  ])("%j is read", (text, action) => {
    expect(parsePhhAction(text)).toEqual(action);
  });

  test.each([
    "p0 cc",
    "p1",
    "p1 sd",
    "p1 cc 5",
    "p1 cbr",
    "p1 cbr -5",
    "p1 cbr 1,000",
    "p1 cbr 1e999",
    "d dh p1",
    "d dh p1 A2",
    "d x",
  ])("%j is refused", (text) => {
    expect(() => parsePhhAction(text)).toThrow(InputError);
  });

  test("of any text is refused, or comes back the same from what we write", () => {
    const junk = fc.string({ unit: "binary", maxLength: 3 });
    const word = (words: string) =>
      fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...words.split("|")) }, { weight: 1, arbitrary: junk });
    const texts = fc.tuple(
      word("p1|P8|p999|d dh|d"),
      word("cc|f|pb|cbr|sm|db|p2"),
      word("||As|??kC|10h|5|.5|1e21|1e-9|-|#|A"),
      word("||2d|# x"),
    );
    let read = 0;
    const property = fc.property(texts, (words) => {
      let action;
      try {
        action = parsePhhAction(words.join(" "));
      } catch (error) {
        if (error instanceof InputError) return;
        throw error;
      }
      read++;
      expect(parsePhhAction(makePhhAction(action))).toEqual(action);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
    expect(read).toBeGreaterThan(200);
  });
});

describe("writing", () => {
  test("gives the golden text", () => {
    const hand = play({ preset: "casino", stack: 100 }, ["2c3cKc4c9cJcQc", "Ad2d7d3d4dQdKd"], "crc cc rc *");
    const fields = {
      players: "['Ann', 'Bob']",
      finishing_stacks: "[84, 116]",
      _bring_in_tie: "'suit'",
      _cap: "4",
      hand: "7",
    };
    const text =
      sample(ACTIONS, { finishing_stacks: null }) +
      Object.entries(fields)
        .map(([key, value]) => `${key} = ${value}\n`)
        .join("");
    expect(makePhh(hand, ["Ann", "Bob"], { hand: 7 })).toBe(text);
  });

  test("and reading are a pair, whatever the names hold", () => {
    const names = fc.string({
      unit: fc.oneof(
        fc.constantFrom("'", '"', "\\", "\n[2]\n", "'''", "\r", "\x1b", "\x1a", "\ufeff", "\x7f", "#"),
        fc.string({ unit: "binary", maxLength: 1 }),
      ),
    });
    const property = fc.property(anyGame, names, (game, name) => {
      const players = Array(game.seats).fill(name);
      const hand = makePhh(playOn(startGame(game), game), players, {});
      const text = numbered(hand, hand);
      expect(hands(text)).toMatchObject([{ players }, { players }]);
      expect(parse(text)[2]).toMatchObject({ players });
      expect(text).not.toMatch(/[^\P{Cc}\n]/u);
    });
    fc.assert(property, { seed: 2, numRuns: 100 });
  });
});

describe("reading", () => {
  const [clean] = hands(sample());

  test.each([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["CR", (text) => text.replaceAll("\n", "\r")],
    ["byte-order marks", (text) => text.replaceAll(/^\[/gm, "\ufeff[")],
    ["no last line break", (text) => text.trimEnd()],
    ["no-break spaces", (text) => text.replaceAll(" ", "\u00a0")],
    [
      "comments and other headers",
      (text) => `# hands\ntitle = 'x'\n${text.replace("[2]", ' [ "two" ] # next')}[_notes]\na = 1\n`,
    ],
    ["an action a line", (text) => text.replaceAll("', '", "', # next\n  '")],
  ])("takes %s, in pieces of any size", (_, change) => {
    const text = change(numbered(sample(), sample()));
    const reader = new PhhReader();
    const entries = [...text.split("").flatMap((piece) => [...reader.push(piece)]), ...reader.end()];
    expect(entries).toEqual(parsePhh(text));
    expect(hands(text)).toEqual([clean, clean]);
  });

  test.each(["'''\n[2]\nvariant = 'NT'\n[3]\n'''", '"""\n[9]\n"""', "[\n[0],\n[1]\n]", "[\n[1]\n]"])(
    "takes no header from inside %j",
    (value) => {
      expect(kinds(numbered(sample(ACTIONS, { _note: value }), sample()))).toEqual(["razz", "razz"]);
    },
  );

  test("takes fields that we do not know", () => {
    const fields = { _id: "12345678901234567890", time: "12:30:00", _more: "{ a = [1.5, true], 'b c' = inf }" };
    expect(hands(sample(ACTIONS, fields))).toEqual([clean]);
  });

  test("gives hands before the text ends", () => {
    expect([...new PhhReader().push(numbered(...Array(150).fill("variant = 'NT'")))].length).toBeGreaterThan(40);
  });

  test.each([
    [{ variant: null }, 12, /variant is missing/],
    [{ variant: "'Razz'" }, 13, /variant must be 'FR'/],
    [{ variant: "'FR.'" }, 13, /variant must be 'FR'/],
    [{ variant: "‘FR’" }, 13, /Use straight quotes/],
    [{ antes: "[1]" }, 15, /antes must be a list of 2/],
    [{ bring_in: "6" }, 16, /at most small_bet/],
    [{ small_bet: "nan" }, 17, /small_bet must be a number/],
    [{ starting_stacks: "[100]" }, 19, /2 to 8/],
    [{ actions: "[\n'p1 pb', # it's\n'p2 bets']" }, 22, /action 2: cannot read "p2 bets"/],
    [{ _cap: "0" }, 22, /_cap must be/],
    [{ big_bet: "10 10" }, 18, /not valid TOML/],
    [{ _note: "'''never closed" }, 22, /not valid TOML/],
  ])("names the line of %j, and reads the hands around it", (fields, line, problem) => {
    expect(parsePhh(numbered(sample(), sample(ACTIONS, fields), sample()))).toMatchObject([
      { kind: "razz", name: "1", line: 1 },
      { kind: "broken", name: "2", line, problem: expect.stringMatching(problem) },
      { kind: "razz", name: "3" },
    ]);
  });

  test("gives long hands as they come, and does not keep a hundred of them", () => {
    const reader = new PhhReader();
    const long = `${sample()}# ${"x".repeat(MAX_HAND_LENGTH / 2)}\n`;
    expect([1, 2, 3].map((number) => [...reader.push(`[${number}]\n${long}`)].length)).toEqual([0, 0, 1]);
  });

  test("refuses a hand of too many values, and counts none in a string or a comment", () => {
    const list = `[${"1,".repeat(MAX_HAND_MARKS)}]`;
    const notes = [list, `'${list}'`, `1 # ${list}`].map((_note) => sample(ACTIONS, { _note }));
    expect(kinds(numbered(...notes))).toEqual(["broken", "razz", "razz"]);
  });

  test("takes each of many unclosed strings for a broken hand of its own", () => {
    const unclosed = sample(ACTIONS, { _note: "'''never closed" });
    expect(kinds(numbered(unclosed, unclosed, unclosed, sample()))).toEqual(["broken", "broken", "broken", "razz"]);
  });

  test("stops at a hand past the limit", () => {
    const reader = new PhhReader();
    const entries = [numbered(sample(), ""), "x".repeat(MAX_HAND_LENGTH), "\n[3]\n"].flatMap((piece) => [
      ...reader.push(piece),
    ]);
    expect([...entries, ...reader.end()]).toMatchObject([{ kind: "razz" }, { kind: "broken", line: 12 }]);
  });
});
