import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { formatCards } from "../../src/game/cards.js";
import { lowOf } from "../../src/game/low.js";
import { Environment } from "../../src/kit/environment.js";
import { spot, writeSpot } from "../../src/kit/spot.js";
import { refusalOf } from "../experiment/project.js";

describe("spot", () => {
  it("plays the lines through the engine", () => {
    const view = spot(`
      ann: K 9     # the highest door card
      me: A2 3 7
      bob: 5
      third: ann brings in, I raise, bob folds, ann calls
    `);
    // Three antes, and two bets from each of two players.
    expect(view.toJSON()).toMatchObject({ seat: 1, seats: 3, street: 4, pot: 23, toCall: 0, opponents: [0] });
    expect(view.low).toBe(lowOf("732A"));
    expect(view.seen(5)).toBe(1);
  });

  it("calls round the earlier streets that have no line", () => {
    const view = spot("ann: 2 3 4\nme: A5 K Q J\nfifth: bet");
    expect(view.toJSON()).toMatchObject({ street: 5, pot: 2 + 10 + 10, toCall: 10, lastRaiser: 0 });
  });

  it("gives the bring-in choice under rules that have one", () => {
    const view = spot("me: A2 K\nann: 4", { rules: { preset: "casino" } });
    expect([view.isBringIn, view.toCall]).toEqual([true, 2]);
  });

  it("reads any letter case, line ends and spaces", () => {
    const view = spot("\ufeffAnn : k♠\r\n\tME:\u00a0a 2 10h\r\n3rd Street: ANN posts;\r\n");
    expect(view.toJSON()).toEqual(spot("ann: Ks\nme: A2 Th").toJSON());
    expect(formatCards(view.cards)).toBe("Ac 2c Th");
  });

  it.each([
    ["ann: K\nme: A2 3\nthird: I bring in", 3, "falls to ann, whose Kc is the highest door card"],
    ["ann: K\nme: A2 3\nbob: 4\nthird: bob calls", 4, "action 1 is impossible: the next to act is your seat"],
    ["ann: K\nbob: 4\nme: A2 3\nthird: bob checks", 4, "bob owes 5, and cannot check"],
    ["ann: 2 3\nme: A4 K Q\nfourth: ann folds", 3, "ann owes nothing, and would check"],
    ["ann: 2 3\nme: A4 K Q", 2, "the next to act is ann (the lowest board opens)"],
    ["ann: K\nme: A2 3\nthird: raise, raise, raise, raise", 3, "capped at 4 bets"],
    ["ann: K\nme: A2 3\nthird: I call", 3, "the betting on third street is over"],
    ["ann: K\nme: A2 3\nthird: I call, ann raises", 3, "action 2 comes too late"],
    ["ann: K\nme: A2 3\nthird: I raise, ann folds", 3, "everyone else has folded"],
    ["ann: K\nme: A2 3\nthird: I fold", 3, "you fold here"],
    ["ann: K 9\nme: A2 3 4\nthird: I raise", 3, "third street is not over: the next to act is ann"],
    ["ann: K\nme: A2 3 4", 1, "ann is still in on fourth street, and has no card for it"],
    ["ann: K 9\nme: A2 3", 1, "this board is too long"],
    ["ann: K\nme: A2 3\nfourth: ann bets", 3, "the hand is only on third street"],
    ["ann: Ks\nme: A2 Ks", 2, "Ks is given twice"],
    ["ann: K K\nme: KK K 2", 2, "a fifth K"],
    ["ann: X\nme: A2 3", 1, "is no card"],
    ["ann: K\nme: A2", 2, "3 to 7 cards, not 2"],
    ["ann: K\nann: Q\nme: A2 3", 2, "already has a line"],
    ["ann: K\nme: A2 3\nthird: anne calls", 3, 'nobody is named "anne"'],
    ["ann: K\nme: A2 3\nthird: ann limps", 3, "is no action"],
    ["ann: K\nme: A2 3\nforth: ann bets", 3, '"forth" is none of third'],
    ["ann K\nme: A2 3", 1, "NAME: CARDS"],
  ])("refuses %j at line %i", (text, line, why) => {
    const [problem] = refusalOf(() => spot(text));
    expect(problem).toContain(`line ${line} (${JSON.stringify(text.split("\n")[line - 1])})`);
    expect(problem).toContain(why);
  });

  it("refuses a table without me, and rules that cannot be played", () => {
    expect(() => spot("ann: K\nbob: 2")).toThrow("a line for each player");
    expect(() => spot("ann: K\nme: A2 3", { rules: { smallbet: 2 } })).toThrow('unknown setting "smallbet"');
    expect(() => spot("ann: K\nme: A2 3", { rules: { stack: [9] } })).toThrow("stack lists 1 seats");
    expect(() => spot("ann: K\nme: A2 3", { preset: "casino" })).toThrow('no option "preset"');
  });

  it("builds again every view of a dealt hand from its lines, at eight seats and on short stacks too", () => {
    const reached = new Set();
    const table = fc.record({
      seats: fc.constantFrom(2, 3, 5, 8, 8),
      preset: fc.constantFrom("classic", "casino"),
      stacks: fc.option(fc.array(fc.integer({ min: 1, max: 70 }), { minLength: 8, maxLength: 8 }), { freq: 2 }),
      fold: fc.constantFrom(0, 0.05, 0.3),
      deal: fc.nat(),
    });
    const property = fc.property(table, ({ seats, preset, stacks, fold, deal }) => {
      const rules = { preset, stack: stacks?.slice(0, seats) };
      const environment = new Environment({ seats, rules });
      for (environment.reset("spots", deal); !environment.done; environment.step({ fold, call: 1, raise: 0.1 })) {
        const view = environment.view();
        const again = spot(writeSpot(view), { rules });
        expect(JSON.stringify({ ...again.toJSON(), player: 0 })).toBe(JSON.stringify({ ...view.toJSON(), player: 0 }));
        if (seats === 8 && view.street === 7) reached.add(view.opponents.length);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
    // With seven opponents the last card is shared, and with three it never is.
    expect([...reached]).toEqual(expect.arrayContaining([7, 3]));
  });
});
