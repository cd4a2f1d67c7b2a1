import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import cfr from "../../bots/cfr.js";
import equity from "../../bots/equity.js";
import { BEATS, boardOf, CERTAIN, ranksOf } from "../../bots/lib/cfr/boards.js";
import { Draws, TIERS } from "../../bots/lib/cfr/draws.js";
import { Feature, readBetting, readCards, sizeOf } from "../../bots/lib/cfr/features.js";
import { makeStrategy } from "../../bots/lib/cfr/file.js";
import { readProspects } from "../../bots/lib/cfr/prospects.js";
import { findRows, MOST_TABLES, oddsOf, ROWS } from "../../bots/lib/cfr/tables.js";
import { viewOf } from "../../src/bot/view.js";
import { cardAt, parseCards } from "../../src/game/cards.js";
import type { Hand } from "../../src/game/hand.js";
import { Stream } from "../../src/game/stream.js";
import { handOf } from "../../src/kit/state.js";
import { bucketsAt, type Decision, emptyDealt, type Node } from "../../tools/train/cfr/game.js";
import { headsUp, makeRazz } from "../../tools/train/cfr/razz.js";
import { play } from "../game/table.js";
import { ROOT } from "../razz.js";

const PRESETS = ["classic", "casino"] as const;
const shipped = Object.fromEntries(
  PRESETS.map((preset) => [preset, readFileSync(join(ROOT, `bots/strategies/cfr-${preset}.bin`))]),
);
const draws = new Draws();

function playerOf(bot, files: object = shipped) {
  const stream = new Stream().seed([1, 2, 3, 4], 0, 0);
  return bot({ params: {}, random: () => stream.fraction(), files });
}

const answerOf = (bot, hand: Hand, files?: object) => playerOf(bot, files).act(viewOf(hand));

function featuresOf(hand: Hand): Int32Array {
  const features = new Int32Array(Feature.Count);
  readCards(viewOf(hand), features);
  readBetting(viewOf(hand), features);
  return features;
}

function rowsOf(hand: Hand): number[] {
  const rows = new Int32Array(MOST_TABLES);
  return [...rows.subarray(0, findRows(hand.street, featuresOf(hand), rows))];
}

/** A strategy with these scores in the first row of a decision, and none elsewhere. */
function marked(preset: "classic" | "casino", hand: Hand, fold: number, raise: number): Uint8Array {
  const scores = new Int8Array(2 * ROWS);
  scores.set([fold, raise], 2 * rowsOf(hand)[0]);
  return makeStrategy(preset, scores);
}

describe("the draws of a hand", () => {
  it("are as many as the known counts of seven-card hands, by their top card", () => {
    const { length, tiers, ways, total } = draws.list(0, 0, []);
    const between = (from: number, to: number): number =>
      ways.slice(0, length).reduce((sum, count, i) => sum + (tiers[i] >= from && tiers[i] < to ? count : 0), 0);
    expect(total).toBe(133_784_560);
    expect([between(0, 1), between(1, 4), between(4, 10)]).toEqual([781_824, 3_151_360, 7_426_560]);
    expect(between(TIERS - 1, TIERS)).toBe(5_948_800 + 219_648 + 624);
  });

  it("leave out dead cards", () => {
    // A-2-3-4-K-K against a board with two fives: two of the 42 unseen cards make a wheel.
    const { tiers, ways, total } = draws.list(0b1_0000_0000_1111, 6, parseCards("55A9"));
    expect([tiers[0], ways[0], total]).toEqual([0, 2, 42]);
  });

  it("give the prospects that the fast count gives", () => {
    const deck = Array.from({ length: 52 }, (_, card) => cardAt(card));
    const dealt = fc.shuffledSubarray(deck, { minLength: 11, maxLength: 11 });
    const check = fc.property(dealt, fc.constantFrom(5, 6, 7), (cards, held) => {
      const dead = cards.slice(7, 5 + Math.min(held, 6));
      const [ranks, board] = [ranksOf(cards, held), boardOf(ranksOf(dead, dead.length), dead.length)];
      const shares = new Float64Array(TIERS);
      draws.list(ranks, held, dead).addTo(shares, 1);
      const mean = (of): number => shares.reduce((sum, share, tier) => sum + share * of(tier), 0);
      const wins = (tier: number): number => BEATS[TIERS * board + tier] / CERTAIN;
      const expected = [mean(wins), mean((tier) => wins(tier) ** 2) - mean(wins) ** 2, mean((tier) => tier)];
      const prospects = new Float64Array(3);
      readProspects(ranks, held, board, dead, prospects);
      expect([...prospects]).toEqual(expected.map((value) => expect.closeTo(value, 9)));
    });
    fc.assert(check, { seed: 1, numRuns: 500 });
  });
});

describe("the abstraction", () => {
  const bucket = (cards: string[]): string => rowsOf(play({}, cards)).join();
  const context = (answers: string): string => rowsOf(play({}, ["A2 3 456 7", "89 K QJT 7"], answers)).join();

  it("ignores suits and the order of the hole cards, and nothing else on third street", () => {
    expect(bucket(["Ac2d 3h", "99 K"])).toBe(bucket(["2sAs 3s", "45 K"]));
    const others = ["A2 3,99 K", "A3 2,99 K", "A4 3,99 K", "A2 3,99 Q"];
    expect(new Set(others.map((cards) => bucket(cards.split(",")))).size).toBe(4);
  });

  it("remembers the size of the pot, who was the aggressor and when, and a check on this street", () => {
    const lines = ["c cc", "rc cc", "rc rc", "rc crc", "rc rrc", "rc cc c", "rc cc r", "rc cc cr", "rc cc rr"];
    lines.push("c rc cc cc", "rc cc cc cc", "c crc cc cc");
    expect(new Set(lines.map(context)).size).toBe(lines.length);
  });

  it("counts the ranks that I share with their board, and the low ones that they need", () => {
    const features = featuresOf(play({}, ["A6 3 4", "QQ 6 9"], "c"));
    expect([features[Feature.Shared], features[Feature.Blocked]]).toEqual([1, 3]);
  });

  it("doubles the odds for every 16 of score", () => {
    for (const score of [-1500, -16, 0, 1, 40, 1500]) expect(oddsOf(score) / 2 ** (score / 16)).toBeCloseTo(1, 10);
  });

  it.each(PRESETS)("gives the trainer, in any %s hand, the rows, actions and result that the bot gets", (preset) => {
    const game = makeRazz(preset);
    const intents = fc.array(fc.constantFrom(0, 1, 1, 1, 1, 1, 2, 2, 2, 2), { minLength: 30, maxLength: 30 });
    const check = fc.property(fc.nat(), intents, (number, answers) => {
      const stream = (): Stream => new Stream().seed([1, 2, 3, 4], number, 0);
      const dealt = emptyDealt();
      game.deal(stream(), dealt);
      const hand = handOf(headsUp(preset));
      const words = stream();
      hand.deal.shuffle([words.next(), words.next(), words.next(), words.next()], 0, 2);
      hand.start();

      let node: Node = game.root;
      while (node.kind !== "ending") {
        if (node.kind === "opening") node = node.bySeat[dealt.openers[node.round]];
        const { seat, round, pot, contexts, fold, call, raise } = node as Decision;
        const rows = contexts.map((each, table) => dealt.buckets[bucketsAt(round, seat) + table] + each);
        expect([seat, pot, rows]).toEqual([hand.actor, hand.pot, rowsOf(hand)]);
        expect([!!fold, !!raise]).toEqual([hand.canFold(), hand.canRaise()]);
        expect(featuresOf(hand).findIndex((value, at) => value < 0 || value >= sizeOf(at, hand.street))).toBe(-1);
        const intent = answers[hand.history.length];
        node = [fold, call, raise][intent] ?? call;
        hand.act(intent);
      }
      expect([hand.actor, hand.net(0)]).toEqual([-1, node.chips + node.stake * dealt.showdown]);
    });
    fc.assert(check, { seed: 1, numRuns: 200 });
  });
});

describe("the strategy file", () => {
  const hand = play({}, ["A2 3", "45 K"]);

  it("is a line with its format, game and version, and then two signed bytes for each row", () => {
    const file = makeStrategy("casino", new Int8Array(2 * ROWS).fill(-2, 1));
    expect(Buffer.from(file.subarray(0, 30)).toString("latin1")).toBe("razz-cfr/2 casino version 2\n\x00\xfe");
  });

  it("gives odds against a call, in percent, without the rare actions", () => {
    expect(answerOf(cfr, hand, [marked("classic", hand, -16, 16)])).toEqual({ fold: 14, call: 29, raise: 57 });
    expect(answerOf(cfr, hand, [marked("classic", hand, -96, 0)])).toEqual({ fold: 0, call: 50, raise: 50 });
  });

  it("is refused when it is missing, of another format, or cut short", () => {
    expect(() => answerOf(cfr, hand, {})).toThrow("files: [strategies/cfr-classic.bin]");
    expect(() => answerOf(cfr, hand, { "a.bin": Buffer.from("razz-cfr/3\n") })).toThrow("a.bin is not a razz-cfr/1 or");
    expect(() => answerOf(cfr, hand, { "a.bin": shipped.casino.subarray(0, 1000) })).toThrow("a.bin has 1000 bytes");
  });

  it("of the first format gives the answers that the first release gave", () => {
    const store = join(ROOT, "test/fixtures/release-1/cfr/stored-bots");
    const zipped = readdirSync(store).find((name) => name.endsWith(".gz"));
    const file = gunzipSync(readFileSync(join(store, zipped)));
    // That strategy is from a short training. With every spot filled, a wrong spot is all but sure to show.
    for (let at = 11; at < file.length; at++) file[at] = 16 * (at % 7) + ((at % 1009) % 9);
    const player = playerOf(cfr, { "cfr.bin": file });
    const played = handOf(headsUp("classic"));
    const stream = new Stream().seed([1, 2, 3, 4], 0, 0);
    const hash = createHash("sha256");
    for (let number = 0; number < 2000; number++) {
      played.deal.shuffle([1, 2, 3, 4], number, 2);
      for (played.start(); played.actor >= 0; played.act(1 + stream.below(2))) {
        hash.update(JSON.stringify(player.act(viewOf(played))));
      }
    }
    // Golden: made by the first release's bot.
    expect(hash.digest("hex").slice(0, 16)).toBe("5de27056fd9508fd");
  });

  it("as shipped, takes under 4.5 MB for both presets", () => {
    expect(shipped.classic.length + shipped.casino.length).toBeLessThan(4_500_000);
  });
});

describe("the cfr bot", () => {
  const cards = ["A2 3", "45 K"];
  function shareOf(action: string, hand: Hand): number {
    const weights = answerOf(cfr, hand);
    return weights[action] / (weights.fold + weights.call + weights.raise);
  }

  it.each(PRESETS)("in %s, raises the best start against a king, and folds three kings to a raise", (preset) => {
    const posted = preset === "casino" ? "c" : "";
    expect(shareOf("raise", play({ preset }, cards, posted))).toBeGreaterThan(0.5);
    expect(shareOf("fold", play({ preset }, ["45 A", "KK K"], `${posted}r`))).toBeGreaterThan(0.9);
  });

  it.each(PRESETS)("in %s, raises a wheel on seventh street", (preset) => {
    const hand = play({ preset }, ["A2 3 45K Q", "A2 4 678 K"], "rc rc rc rc r");
    expect(shareOf("raise", hand)).toBeGreaterThan(0.9);
  });

  it("takes the strategy of each hand's rules, whatever the files are called", () => {
    const [classic, casino] = PRESETS.map((preset) => play({ preset }, cards));
    const player = playerOf(cfr, [marked("casino", casino, 0, 32), marked("classic", classic, 16, 0)]);
    expect([casino, classic].map((hand) => player.act(viewOf(hand)))).toEqual([
      { fold: 0, call: 20, raise: 80 },
      { fold: 50, call: 25, raise: 25 },
    ]);
  });

  it.each(PRESETS)("plays %s alike at any stakes in its proportions, with stacks that cannot run out", (preset) => {
    for (const line of ["", "r", "rc", "rc rc c", "rrc rc crc r", "rc rc rc rrc cr"]) {
      const [plain, tripled] = [{}, { ante: 3, smallBet: 15, stack: 483 }].map((stakes) =>
        answerOf(cfr, play({ preset, ...stakes }, ["A9 3 4T5 Q", "A2 7 6J8 K"], line)),
      );
      expect(tripled).toEqual(plain);
    }
  });

  it.each([
    ["a larger table", {}, 3],
    ["another bring-in", { bringIn: 3 }, 2],
    ["another ante", { ante: 2 }, 2],
    ["another big bet", { bigBet: 20 }, 2],
    ["another cap", { cap: 3 }, 2],
    ["a stack that can run out", { stack: [500, 160] }, 2],
    ["a stack that can run out at higher stakes", { ante: 2, smallBet: 10, stack: [321, 500] }, 2],
  ] as const)("throws with %s, but in a freezeout answers as equity does", (_, settings, seats) => {
    const hand = play(settings, [...cards, "67 8"].slice(0, seats));
    expect(() => answerOf(cfr, hand)).toThrow("It has no strategy for this hand");
    expect(answerOf((setup) => cfr({ ...setup, isFreezeout: true }), hand)).toEqual(answerOf(equity, hand));
  });

  it("refuses to play a preset whose strategy it was not given", () => {
    const hand = play({ preset: "casino" }, cards);
    expect(() => answerOf(cfr, hand, [shipped.classic])).toThrow("None of its files is a strategy for casino");
  });
});
