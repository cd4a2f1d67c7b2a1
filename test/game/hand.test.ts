import { describe, expect, test } from "vitest";
import type { Hand } from "../../src/game/hand.js";
import { mostLoss, resolveRules, ruleProblems, startingStacks } from "../../src/game/rules.js";
import { answer, play, seatsOf } from "./table.js";

const CASINO = { preset: "casino" } as const;
/** Seat 0 brings in, seat 1 opens every later street, and seat 1 beats seat 2, who beats seat 0. */
const THREE = ["99 K QJT 8", "A2 3 456 7", "A2 4 568 9"];
const TWO = THREE.slice(0, 2);

const nets = (hand: Hand) => seatsOf(hand).map((seat) => hand.net(seat));
const story = (hand: Hand, street = 3) =>
  hand.history
    .list()
    .filter((action) => action.street === street)
    .map(({ seat, action, chips }) => `${seat} ${action}${chips > 0 ? ` ${chips}` : ""}`)
    .join(", ");

describe("the settings", () => {
  test("come from a preset, and follow the small bet", () => {
    const classic = { ante: 1, smallBet: 5, bigBet: 10, bringIn: 5, bringInTie: "position", cap: 4, stack: "deep" };
    expect(resolveRules()).toEqual(classic);
    expect(resolveRules(CASINO)).toEqual({ ...classic, bringIn: 2, bringInTie: "suit" });
    expect(resolveRules({ ...CASINO, smallBet: 8 })).toMatchObject({ bigBet: 16, bringIn: 4 });
  });

  test.each([
    [{ bringIn: 6 }, "bringIn"],
    [{ bringIn: 0 }, "bringIn"],
    [{ ante: 0.5 }, "ante"],
    [{ cap: "none" }, "cap"],
    [{ stack: [5, 5, 5] }, "stack"],
    [{ stack: 0 }, "stack"],
  ] as const)("%j are refused", (settings, setting) => {
    expect(ruleProblems(resolveRules(settings), 2)).toMatchObject([{ setting }]);
  });

  test("give deep stacks that outlast a hand capped on every street", () => {
    const settings = { smallBet: 100_000 };
    const loss = 1 + 4 * (2 * 100_000 + 3 * 200_000);
    expect(nets(play(settings, TWO, `rrrc ${"rrrrc".repeat(4)}`))).toEqual([-loss, loss]);
    expect(mostLoss(resolveRules(settings))).toBe(loss);
    expect(startingStacks(resolveRules(settings), 2)[0]).toBeGreaterThan(loss);
  });
});

describe("a hand", () => {
  test("takes antes that are no part of a bet", () => {
    const hand = play({ ante: 3 }, THREE);
    expect([hand.pot, hand.toCall(1)]).toEqual([9 + 5, 5]);
  });

  test("bets small on third and fourth street, and big after", () => {
    const hand = play({}, TWO, "c rc rc rc rc");
    expect([4, 5, 6, 7].map((street) => story(hand, street))).toEqual(
      [5, 10, 10, 10].map((bet) => `1 bet ${bet}, 0 call ${bet}`),
    );
  });

  test("ends at once when one player is left, who shows nothing", () => {
    const hand = play({}, THREE, "ff");
    expect([hand.actor, hand.street, hand.wentToShowdown()]).toEqual([-1, 3, false]);
    expect(nets(hand)).toEqual([2, -1, -1]);
  });

  test("deals on to a player who is all-in, and not to one who has folded", () => {
    const hand = play({ stack: [100, 3, 100] }, THREE, "cf");
    expect(seatsOf(hand).map((seat) => hand.cardsOf(seat).length)).toEqual([7, 7, 3]);
    expect(seatsOf(hand).map((seat) => hand.upCardsOf(seat).length)).toEqual([4, 4, 1]);
  });

  const EIGHT = ["?? Ks", ...Array<string>(7).fill("")];
  test("has a community card when the deck is short, which is in every hand and no board", () => {
    const hand = play({}, EIGHT, "*");
    expect(seatsOf(hand).map((seat) => hand.cardsOf(seat)[6])).toEqual(Array(8).fill(hand.community));
    expect(seatsOf(hand).flatMap((seat) => hand.upCardsOf(seat))).not.toContain(hand.community);
  });

  test("has none when the deck holds just enough", () => {
    // A fold on third street leaves 7 cards for 7 players; one on fourth leaves 6.
    expect(play({}, EIGHT, "f*").community).toBe(-1);
    expect(play({}, EIGHT, "ccccccc rf*").community).toBeGreaterThanOrEqual(0);
  });
});

describe("the bring-in", () => {
  test("falls to the highest door card, with the ace lowest", () => {
    expect(play({}, ["KK A", "A3 2"]).bringInSeat).toBe(1);
  });

  test("goes to the lowest seat among equal ranks, or by suit: spades, hearts, diamonds, clubs", () => {
    expect(play({}, ["?? 2s", "?? Kc", "?? Ks"]).bringInSeat).toBe(1);
    const bySuit = ["Kh Ks", "Kd Kh", "Kc Kd", "Qs Kc"].map((doors) =>
      play(
        CASINO,
        doors.split(" ").map((door) => `??${door}`),
      ),
    );
    expect(bySuit.map((hand) => hand.bringInSeat)).toEqual([1, 1, 1, 1]);
  });

  test("of a full bet is posted unasked, counts toward the cap, and leaves no option", () => {
    expect(play({}, THREE)).toMatchObject({ actor: 1, bets: 1, isBringIn: false });
    expect(story(play({}, THREE, "rrrrr"))).toBe(
      "0 bringIn 5, 1 raise 10, 2 raise 15, 0 raise 15, 1 call 10, 2 call 5",
    );
    expect(play({}, THREE, "cc").street).toBe(4);
  });

  test("of less is a choice between posting and a full bet, and a fold posts", () => {
    expect(play(CASINO, THREE)).toMatchObject({ actor: 0, bets: 0, isBringIn: true });
    expect(["f", "c", "r"].map((each) => story(play(CASINO, THREE, each)))).toEqual([
      "0 bringIn 2",
      "0 bringIn 2",
      "0 bet 5",
    ]);
    expect(play(CASINO, THREE, "ccc").street).toBe(4);
  });

  test("is completed to the small bet by the first of the street's full bets", () => {
    expect(story(play(CASINO, TWO, "crrrrr"))).toBe(
      "0 bringIn 2, 1 bet 5, 0 raise 8, 1 raise 10, 0 raise 10, 1 call 5",
    );
  });

  test("is no choice unless the player and a rival both have more", () => {
    expect(story(play({ ...CASINO, stack: [3, 100] }, TWO))).toBe("0 bringIn 2");
    expect(story(play({ ...CASINO, stack: [100, 3] }, TWO))).toBe("0 bringIn 2");
    expect(play({ ...CASINO, stack: [4, 4] }, TWO).isBringIn).toBe(true);
  });

  test("is matched in full when its player can post only part of it, or nothing", () => {
    expect(story(play({ stack: [3, 100, 100] }, THREE, "cc"))).toBe("0 bringIn 2, 1 call 5, 2 call 5");
    expect(story(play({ stack: [1, 100, 100] }, THREE, "rc"))).toBe("1 raise 10, 2 call 10");
  });

  test("is not posted by a player without a rival", () => {
    const hand = play({ stack: [100, 1] }, TWO);
    expect(hand).toMatchObject({ bringInSeat: -1, actor: -1, pot: 2 });
    expect(nets(hand)).toEqual([-1, 1]);
  });

  test("is followed by a short all-in under the half-bet rule, from level 0", () => {
    const rules = { smallBet: 10, bringIn: 2 };
    expect(story(play({ ...rules, stack: [100, 5, 100] }, THREE, "crrc"))).toBe(
      "0 bringIn 2, 1 bet 4, 2 bet 10, 0 call 8",
    );
    expect(story(play({ ...rules, stack: [100, 6, 100] }, THREE, "crrc"))).toBe(
      "0 bringIn 2, 1 bet 5, 2 raise 15, 0 call 13",
    );
  });
});

describe("a later street", () => {
  test("is opened by the lowest board, where a pair is worse than a king", () => {
    expect(play({}, ["?? A A", "?? Q K"], "c").actor).toBe(1);
  });

  test("is opened by the lowest seat among equal boards, whatever the suits", () => {
    expect(play(CASINO, ["?? K Q", "?? 2s 5s", "?? 5c 2c"], "ccc").actor).toBe(1);
  });

  test("passes over a board that has folded, and on up the seats from one that is all-in", () => {
    expect(play({}, THREE, "fc").actor).toBe(2);
    expect(play({ stack: [100, 6, 100] }, ["?? 9 8", "?? 3 2", "?? K Q"], "cc")).toMatchObject({ street: 4, actor: 2 });
  });
});

describe("betting", () => {
  test("allows a check-raise", () => {
    expect(story(play({}, TWO, "c crrc"), 4)).toBe("1 check, 0 bet 5, 1 raise 10, 0 call 5");
  });

  test("checks for a player who would fold with nothing owed", () => {
    expect(story(play({}, TWO, "c ff"), 4)).toBe("1 check, 0 check");
  });

  test("stops at the cap heads-up too, and without a cap at the stacks", () => {
    expect(story(play({ cap: 2 }, TWO, "c rrr"), 4)).toBe("1 bet 5, 0 raise 10, 1 call 5");
    expect(nets(play({ cap: "none", stack: 51 }, TWO, "r".repeat(10)))).toEqual([-51, 51]);
  });

  test("reopens after an all-in of half a bet, not rounded: 3 of 5", () => {
    const hand = play({ stack: [100, 100, 6 + 8] }, THREE, "cc rrcr");
    expect(story(hand, 4)).toBe("1 bet 5, 2 raise 8, 0 call 8, 1 raise 8");
    expect(hand.bets).toBe(3);
  });

  test("stays closed after a smaller all-in, to those who have acted", () => {
    const stack = [100, 100, 6 + 7];
    expect(story(play({ stack }, THREE, "cc rrcr"), 4)).toBe("1 bet 5, 2 raise 7, 0 call 7, 1 call 2");
    expect(story(play({ stack }, THREE, "cc rrrr"), 4)).toBe("1 bet 5, 2 raise 7, 0 raise 10, 1 raise 10");
  });

  test("allows no raise that no rival can answer", () => {
    expect(play({ stack: [6 + 5, 100] }, TWO, "c cr").canRaise()).toBe(false);
    expect(play({ stack: [6 + 6, 100] }, TWO, "c cr").canRaise()).toBe(true);
  });

  test("asks a player with no rival only for what a live player has put in", () => {
    const hand = play({ stack: [3, 100, 100] }, THREE, "f");
    expect(hand.toCall(2)).toBe(2);
    expect(nets(answer(hand, "c"))).toEqual([-3, -1, 4]);
  });
});

describe("the pots", () => {
  test("go to the lowest five of seven cards", () => {
    expect(nets(play({}, ["KK 7 543 2", "A2 4 58Q Q"], "*"))).toEqual([6, -6]);
  });

  test("are closed by each total that a live player has put in", () => {
    // Seat 1 takes 3 × 4, seat 2 takes 2 × 5, and seat 0's uncalled chips come back.
    expect(nets(play({ stack: [100, 4, 9] }, THREE, "cc crc"))).toEqual([-9, 8, 1]);
  });

  test("count a short ante as a total", () => {
    expect(nets(play({ ante: 3, stack: [100, 1, 100] }, THREE, "*"))).toEqual([-8, 2, 6]);
  });

  test("are shared by equal hands, with odd chips from the lowest seat up", () => {
    const wheels = ["?? K", "A2 3 45", "A2 3 45", "A2 3 45", "?? Q"];
    // Five antes, the bring-in, and a raise called twice come to 40.
    expect(nets(play({}, wheels, "rccff*"))).toEqual([-6, 3, 2, 2, -1]);
    expect(nets(play({ ante: 3 }, wheels, "rccff*"))).toEqual([-8, 4, 4, 3, -3]);
  });

  test("are each split on their own", () => {
    // A main pot of 5 × 1 and a side pot of 3 × 5 are both odd, and both odd chips go to seat 1.
    const cards = ["KK K QQQ J", "A2 3 45", "A2 3 45", "JJ J TTT 9", "99 9 888 7"];
    expect(nets(play({ stack: [100, 100, 100, 1, 1] }, cards, "*"))).toEqual([-6, 3 + 8 - 6, 2 + 7 - 6, -1, -1]);
  });
});
