import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { makePhh, makePhhCards, type PhhHand } from "../../src/formats/phh.js";
import { replayPhh } from "../../src/formats/referee.js";
import { storyOf } from "../../src/formats/story.js";
import { anyGame, play, playOn, seatsOf, startGame } from "../game/table.js";
import { ACTIONS, parsePhh, sample } from "./sample.js";

const read = (text: string): PhhHand => parsePhh(text)[0].hand;
const textOf = (hand) => makePhh(hand, seatsOf(hand).map(String), {});
const phhOf = (hand) => read(textOf(hand));
const replay = (actions: string, fields = {}) => replayPhh(read(sample(actions, fields)));
const verdict = (actions: string, fields = {}) => replay(actions, fields).verdict;
const AGREE = { kind: "agree" };
const THIRD = "d dh p1 2c3cKc, d dh p2 Ad2d7d";
const UNSHOWN = ACTIONS.replace(/, p1 sm.*/, "");
const RUN_OUT = "d dh p1 4c, d dh p2 3d, d dh p1 9c, d dh p2 4d, d dh p1 Jc, d dh p2 Qd, d dh p1 Qc, d dh p2 Kd";

describe("a hand that the engine played", () => {
  test("agrees once written and read, and replays to the same cards and actions", () => {
    const property = fc.property(anyGame, (game) => {
      const played = playOn(startGame(game), game);
      const facts = replayPhh(phhOf(played));
      const { verdict, hand, cards } = facts;
      const expected = [AGREE, played.history.hash, seatsOf(played).map((seat) => played.cardsOf(seat))];
      expect([verdict, hand.history.hash, cards]).toEqual(expected);
      const paid = storyOf(hand, seatsOf(hand).map(String), facts).seats.map(({ chips }) => chips);
      expect(paid).toEqual(seatsOf(played).map((seat) => played.net(seat)));
    });
    fc.assert(property, { seed: 1, numRuns: 250 });
  });

  test("differs, at that action, when a seat, an amount or a payout is changed", () => {
    const property = fc.property(anyGame, fc.nat(), (game, pick) => {
      const record = phhOf(playOn(startGame(game), game));
      const [first, second, ...others] = record.finishingStacks!;
      const payout = replayPhh({ ...record, finishingStacks: [first + 1, second - 1, ...others] });
      expect(payout.verdict).toMatchObject({ kind: "differ", field: "finishing_stacks" });

      const turns = record.actions.filter(({ kind }) => ["post", "call", "raise", "fold"].includes(kind));
      if (turns.length === 0) return;
      const turn = turns[pick % turns.length];
      const index = record.actions.indexOf(turn);
      const changed =
        turn.kind === "raise" ? { ...turn, to: turn.to + 1 } : { ...turn, seat: (turn.seat + 1) % game.seats };
      expect(replayPhh({ ...record, actions: record.actions.with(index, changed) }).verdict).toMatchObject({
        kind: "differ",
        index,
      });
    });
    fc.assert(property, { seed: 2, numRuns: 120 });
  });

  test("agrees when no card is seen before the showdown", () => {
    const property = fc.property(anyGame, (game) => {
      const record = phhOf(playOn(startGame(game), game));
      const actions = record.actions.map((each) =>
        each.kind === "deal" ? { ...each, cards: each.cards.map(() => null) } : each,
      );
      expect(replayPhh({ ...record, actions }).verdict).toEqual(AGREE);
    });
    fc.assert(property, { seed: 3, numRuns: 120 });
  });

  test("gets a verdict, and no exception, however its actions are jumbled", () => {
    const property = fc.property(
      anyGame,
      anyGame,
      fc.array(fc.tuple(fc.nat(99), fc.nat(2), fc.nat())),
      (game, other, edits) => {
        const [record, donor] = [game, other].map((each) => phhOf(playOn(startGame(each), each)));
        const actions = [...record.actions];
        for (const [at, drop, pick] of edits.slice(0, 3)) {
          const from = pick % 2 === 0 ? record.actions : donor.actions;
          actions.splice(at, drop, from[(pick >> 1) % from.length]);
        }
        expect(["agree", "differ", "unjudged"]).toContain(replayPhh({ ...record, actions }).verdict.kind);
      },
    );
    fc.assert(property, { seed: 4, numRuns: 250 });
  });
});

describe("a record differs", () => {
  test.each([
    ["p1 pb", "p2 pb", 3, "p1 has the highest door card"],
    ["p1 pb", "p1 f", 3, "must post the bring-in"],
    ["p2 cbr 5", "p2 pb", 4, "no bring-in is due"],
    ["p2 cbr 5", "p2 cbr 7", 4, "goes to 5"],
    ["p2 cbr 5", "p2 cbr 4.5", 4, "goes to 5"],
    ["p2 cbr 5", "p3 cbr 5", 4, "only 2 seats"],
    ["p2 cbr 5", "p2 sm", 4, "the betting is not over"],
    ["3d, p2 cc, p1 cc", "3d, p1 cc, p2 cc", 8, "it is p2's turn"],
    ["5, p1 cc", "5", 5, "p1 is to act"],
    ["p1 4c,", "p1 4c5c,", 6, "due 1 card, not 2"],
    ["p1 4c,", "p1 7d,", 6, "7d has already been dealt"],
    ["d dh p2 3d, ", "", 7, "p2 is still due a card on fourth street"],
    ["d dh p1 Qc, d dh p2 Kd", "d db Qc", 18, "no community card is due"],
    ["p1 sm 2c", "p1 sm As", 22, "p1 was dealt 2c3cKc4c9cJcQc"],
    ["p1 sm 2c", "p1 sm 3c", 22, "p1 was dealt"],
    ["p1 sm 2c3cKc4c9cJcQc", "p1 f", 22, "the betting is over"],
  ])("where %j becomes %j", (from, to, action, reason) => {
    expect(verdict(ACTIONS.replace(from, to))).toMatchObject({
      kind: "differ",
      index: action - 1,
      reason: expect.stringContaining(reason),
    });
  });

  test.each([
    ["p1 pb, p2 cbr 5, p1 cbr 10", { _cap: "1" }, "cap of 1"],
    ["p1 pb, p2 cbr 5, p1 cbr 10", { starting_stacks: "[100, 6]" }, "no rival has the chips"],
    ["p1 pb, p2 cbr 5, p1 cbr 10", { starting_stacks: "[6, 100]" }, "too few chips"],
    ["p1 cbr 5", { bring_in: "5" }, "must post the bring-in"],
    ["p1 cbr 2", { bring_in: "4", starting_stacks: "[4, 100]" }, "must post the bring-in"],
    [
      "d dh p3 5h6hQh, p3 pb",
      { antes: "[1, 1, 1]", starting_stacks: "[1, 50, 50]" },
      "p2 is the next with chips after the highest door card",
    ],
    ["p1 pb, p2 f, d dh p2 4c", {}, "p2 has folded"],
    [
      "d dh p3 5h6h8h, p1 cbr 5, p2 cbr 7, p3 cc, p1 cbr 10",
      { antes: "[1, 1, 1]", starting_stacks: "[100, 8, 100]" },
      "may only call or fold",
    ],
  ])("after %j with %j", (actions, fields, reason) => {
    expect(verdict(`${THIRD}, ${actions}`, { finishing_stacks: null, ...fields }).reason).toContain(reason);
  });

  test("where a card is shown that another player holds", () => {
    expect(verdict(ACTIONS.replace("p1 2c3c", "p1 ????").replace("sm 2c", "sm Ad")).reason).toContain(
      "Ad has already been dealt",
    );
  });

  test("where eight players get a seventh card each", () => {
    const text = textOf(play({}, Array(8).fill(""), "*")).replace("d db", "d dh p1");
    expect(replayPhh(read(text)).verdict.reason).toContain("a community card is due");
  });
});

describe("a record agrees", () => {
  test.each<[string, string, string, object?]>([
    ["as it is", ACTIONS, "[84, 116]"],
    [
      "with a raise cut down to what a rival can pay",
      `${THIRD}, p1 pb, p2 cbr 3, p1 cc, ${RUN_OUT}`,
      "[0, 104]",
      { starting_stacks: "[4, 100]" },
    ],
    [
      "with that raise in full",
      `${THIRD}, p1 pb, p2 cbr 5, p1 cc, ${RUN_OUT}`,
      "[0, 104]",
      { starting_stacks: "[4, 100]" },
    ],
    ["with a fold when nothing is owed", ACTIONS.replace(/3d, p2 cc.*/, "3d, p2 f"), "[106, 94]"],
    [
      "with shows that are early, repeated and in any order",
      `${THIRD}, p1 pb, p2 cc, p2 sm 7d2dAd, p1 sm -, ${RUN_OUT}, p2 sm Ad2d7d3d4dQdKd`,
      "[0, 103]",
      { starting_stacks: "[3, 100]" },
    ],
    ["with the best hand mucked", `${UNSHOWN}, p2 sm, p1 sm -`, "[116, 84]"],
    ["with all mucking, so that the last takes the pot", `${UNSHOWN}, p2 sm, p1 sm`, "[116, 84]"],
    [
      "with a muck that leaves cards undealt, and gets an uncalled bet back",
      `${THIRD}, p1 pb, p2 cbr 5, p1 cc, p2 sm`,
      "[8, 96]",
      { starting_stacks: "[4, 100]" },
    ],
    [
      "with the loser's cards unseen and mucked",
      `${UNSHOWN.replace("2c3c", "????").replace("Qc", "??")}, p1 sm`,
      "[84, 116]",
    ],
    ["with an unseen card that cannot matter", UNSHOWN.replace("Qc", "??"), "[84, 116]"],
    ["with an unseen door card, trusting who brought in", "d dh p1 2c3cKc, d dh p2 ??????, p2 pb, p1 f", "[99, 101]"],
    [
      "with an unseen up card, trusting who opened",
      `${THIRD}, p1 pb, p2 cc, d dh p1 4c, d dh p2 ??, p1 cbr 5, p2 f`,
      "[103, 97]",
    ],
    ["with ties for the bring-in by suit", "d dh p1 2c3cKc, d dh p2 Ad2dKd, p2 pb, p1 f", "[99, 101]"],
    [
      "with ties by position",
      "d dh p1 2c3cKc, d dh p2 Ad2dKd, p1 pb, p2 f",
      "[101, 99]",
      { _bring_in_tie: "'position'" },
    ],
    ["with no cap", `${THIRD}, p1 cbr 5, p2 cbr 10, p1 cbr 15, p2 cbr 20, p1 cbr 25, p2 f`, "[121, 79]"],
    [
      "with one ante for the table, which is dead without trimming, and is listed in reverse heads-up",
      ACTIONS,
      "[83, 117]",
      { antes: "[0, 2]", ante_trimming_status: null },
    ],
    [
      "with a bring-in that passes left of those who are all-in for the ante",
      `d dh p1 2c3cKc, d dh p2 Ad2d7d, d dh p3 5h6h8h, d dh p4 5s6sQs, p3 pb, p4 f, p1 sm, p2 sm`,
      "[0, 0, 53, 49]",
      { antes: "[1, 1, 1, 1]", starting_stacks: "[1, 1, 50, 50]" },
    ],
    [
      "with a short bring-in written as a raise",
      `${THIRD}, p1 cbr 3, p2 f`,
      "[5, 99]",
      { bring_in: "4", starting_stacks: "[4, 100]" },
    ],
    ["with stacks that are huge or unknown", ACTIONS, "[inf, 9000000016]", { starting_stacks: "[inf, 9e9]" }],
    [
      "with decimals",
      `${THIRD}, p1 pb, p2 cbr 0.30, p1 f`,
      "[0.85, 1.3499999999999999]",
      { antes: "[0.05, 0.05]", bring_in: "0.1", small_bet: "0.3", starting_stacks: "[1, 1.2]" },
    ],
  ])("%s", (_, actions, stacks, fields) => {
    expect(verdict(actions, { ...fields, finishing_stacks: stacks })).toEqual(AGREE);
  });

  test("with an odd chip given to the lowest seat or split as money, and not with it given to another", () => {
    const record = phhOf(play({}, ["A2 K 345", "A2 3 45", "?? Q"], "cf*"));
    const stacks = (...nets: number[]) => nets.map((net) => 1_000_000 + net);
    const kinds = [stacks(1, 0, -1), stacks(0.5, 0.5, -1), stacks(0, 1, -1)].map(
      (finishingStacks) => replayPhh({ ...record, finishingStacks }).verdict.kind,
    );
    expect(kinds).toEqual(["agree", "agree", "differ"]);
  });

  test("and tells which cards stayed unseen", () => {
    const { cards } = replay(`${UNSHOWN.replace("2c3c", "????").replace("Ad2d", "????")}, p2 sm Ad2d7d3d4dQdKd, p1 sm`);
    expect(cards.map(makePhhCards)).toEqual(["????Kc4c9cJcQc", "Ad2d7d3d4dQdKd"]);
  });
});

describe("what was paid", () => {
  const RAKED = { kind: "agree", raked: true };
  const differs = (reason: string) => ({ kind: "differ", field: reason.split(":")[0], reason });
  // Bob takes the antes and twice the bring-in, which is 6, and his other 3 come back.
  const STEAL = `${THIRD}, p1 pb, p2 cbr 5, p1 f`;

  test.each([
    ["[97, 102.5]", null, RAKED],
    ["[96, 103]", null, differs("finishing_stacks: p1 ends with 97, not 96")],
    ["[98, 101]", null, differs("finishing_stacks: p1 ends with 97, not 98; p2 ends with 103, not 101")],
    ["[97, 104]", null, differs("finishing_stacks: p2 ends with 103, not 104")],
    ["[97, 99]", null, differs("finishing_stacks: p2 ends with 103, not 99")],
    ["[97, inf]", null, differs("finishing_stacks: p2 ends with 103, not Infinity")],
    [null, "[0, 6]", AGREE],
    [null, "[0, 9]", AGREE],
    [null, "[0, 5]", RAKED],
    [null, "[0, 10]", differs("winnings: p2 collects 6, not 10")],
    [null, "[3, 3]", differs("winnings: p1 collects 0, not 3; p2 collects 6, not 3")],
    ["[97, 102]", "[0, 5]", RAKED],
    ["[97, 103]", "[0, 5]", differs("winnings: p2 collects 6, not 5")],
  ])("with finishing stacks of %s and winnings of %s", (finishing_stacks, winnings, expected) => {
    expect(verdict(STEAL, { finishing_stacks, winnings })).toEqual(expected);
  });

  test("shares the rake of a split pot, but for an odd chip", () => {
    const record = phhOf(play({}, ["A2 K 345", "A2 3 45", "?? Q"], "cf*"));
    const kindOf = (...nets: number[]) =>
      replayPhh({ ...record, finishingStacks: nets.map((net) => 1_000_000 + net) }).verdict.kind;
    expect([kindOf(0, 0, -1), kindOf(0, -1, -1), kindOf(1, -2, -1)]).toEqual(["agree", "agree", "differ"]);
  });

  test("and the antes of two players are read in reverse", () => {
    expect(read(sample(ACTIONS, { antes: "[0, 2]", winnings: "[0, 32]" }))).toMatchObject({
      antes: [2, 0],
      winnings: [0, 32],
    });
  });
});

describe("a record cannot be judged", () => {
  test.each([
    [UNSHOWN.replace("Ad2d", "????"), {}, "a card that nobody saw decides"],
    [`${THIRD}, p1 pb`, {}, "stops early: p2 is to act"],
    [`${THIRD}, p1 pb, p2 cc`, { starting_stacks: "[3, 100]" }, "stops early: p1 is still due a card on fourth"],
    [
      `${THIRD}, ${RUN_OUT}`,
      { antes: "[2, 2]", starting_stacks: "[1, 100]", ante_trimming_status: null },
      "p1's ante is short",
    ],
    [`${THIRD}, p1 cbr 5e9, p2 f`, { small_bet: "5e9", starting_stacks: "[9e9, 9e9]" }, "more than 250,000,000"],
  ])("%#: %s", (actions, fields, reason) => {
    expect(verdict(actions, fields)).toMatchObject({ kind: "unjudged", reason: expect.stringContaining(reason) });
  });
});
