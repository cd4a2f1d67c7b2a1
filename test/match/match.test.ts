import { describe, expect, test } from "vitest";
import { Intent } from "../../src/game/hand.js";
import { resolveRules } from "../../src/game/rules.js";
import { addressOf, positionOf, scheduleOf } from "../../src/match/kind.js";
import { Mixture } from "../../src/bot/answer.js";
import { always, beginMatch, coinFlipper, handsOf, termsOf } from "./table.js";

function chipsOf(hands) {
  const chips = hands[0].slots.map(() => 0);
  for (const { slots, nets } of hands) slots.forEach((slot, seat) => (chips[slot] += nets[seat]));
  return chips;
}

describe("duplicate dealing", () => {
  test.each([2, 3, 7])("gives each of %i players everyone's cards, once", (seats) => {
    const hands = handsOf(Array(seats).fill(always("call")), { dealsPerMatch: 1 });
    expect(hands.map(({ cards }) => cards)).toEqual(Array(seats).fill(hands[0].cards));
    for (let seat = 0; seat < seats; seat++) expect(new Set(hands.map(({ slots }) => slots[seat])).size).toBe(seats);
  });

  test.each([2, 5, 8])("leaves %i copies of one bot on exactly 0, however it draws or learns", (seats) => {
    const learner = (random) => {
      let mood = random();
      return { act: () => (mood > 0.5 ? "raise" : "call"), onHandEnd: () => (mood = random()) };
    };
    for (const bot of [coinFlipper, always({ fold: 1, call: 3, raise: 1 }), learner]) {
      expect(chipsOf(handsOf(Array(seats).fill(bot), { rules: { stack: 60 } }))).toEqual(Array(seats).fill(0));
    }
  });

  test("makes a player for each rotation, which never meets a deal twice", () => {
    const met = [];
    const bot = () => {
      const mine = [];
      met.push(mine);
      return { act: () => "call", onHandEnd: (result) => mine.push(JSON.stringify(result.upCards(0))) };
    };
    handsOf([bot, always("call"), always("call")]);
    expect(met.map((deals) => new Set(deals).size)).toEqual([10, 10, 10]);
  });

  test("does not keep one entry behind another", () => {
    const behind = handsOf(Array(4).fill(always("fold"))).map(({ slots }) => slots[(slots.indexOf(0) + 1) % 4]);
    expect(new Set(behind)).toEqual(new Set([1, 2, 3]));
  });

  test("plays a rotation alone as it does among the others", () => {
    const bots = [coinFlipper, always({ call: 2, raise: 1 }), coinFlipper];
    expect(handsOf(bots, {}, { only: 2 })).toEqual(handsOf(bots).filter(({ rotation }) => rotation === 2));
  });

  test("deals the same hands however the deals are cut into matches", () => {
    const bots = [coinFlipper, always({ call: 2, raise: 1 })];
    const histories = (hands) => hands.map(({ history, cards }) => [history, cards]);
    expect(histories(handsOf(bots, { dealsPerMatch: 5 }, { round: 1 }))).toEqual(histories(handsOf(bots).slice(10)));
  });
});

test("a pinned match plays as any other, through pauses too, and only one can be pinned", async () => {
  const bots = [coinFlipper, () => ({ act: async () => ({ call: 2, raise: 1 }), onHandEnd: async () => {} })];
  const play = async (pin) => {
    const hands = [];
    const match = beginMatch(bots, {}, { onHand: ({ hand }) => void hands.push([hand.history.list(), hand.net(0)]) });
    const pinned = pin && match.pin();
    for (let waiting = match.advance(); waiting !== null; waiting = match.advance()) await waiting;
    return { pinned, hands };
  };
  const { hands } = await play(false);
  expect(hands).toHaveLength(20);
  expect([await play(true), await play(true)]).toEqual([
    { pinned: true, hands },
    { pinned: false, hands },
  ]);
});

describe("answers", () => {
  test("weights are sampled in the order fold, call, raise", () => {
    const weights = new Mixture().read({ raise: 1, check: 1, call: 2 });
    const picks = [0, 0.24, 0.25, 0.74, 0.75, 1 - 2 ** -32].map((fraction) => weights.pick(fraction * 2 ** 32));
    expect(picks).toEqual([Intent.Fold, Intent.Fold, Intent.Call, Intent.Call, Intent.Raise, Intent.Raise]);
  });

  test.each([
    [{ fold: 1 }, Intent.Fold],
    [{ call: 1e-300 }, Intent.Call],
    [{ raise: 1e300 }, Intent.Raise],
    [{ fold: 5e-324, call: 1e300 }, Intent.Call],
  ])("%j gives one intent for the lowest and the highest word", (answer, intent) => {
    expect([0, 2 ** 31, 2 ** 32 - 1].map((word) => new Mixture().read(answer).pick(word))).toEqual(
      Array(3).fill(intent),
    );
  });

  test("one object of weights that its player keeps changing plays as new objects do", () => {
    const weightsAt = ({ street, bets }) => ({ fold: 1, call: street, ...(bets === 1 && { bet: 9 }) });
    const reusing = () => {
      const weights = {};
      return {
        act(view) {
          delete weights.bet;
          return Object.assign(weights, weightsAt(view));
        },
      };
    };
    const fresh = () => ({ act: weightsAt });
    const settings = { dealsPerMatch: 50, rules: { preset: "casino" } };
    expect(handsOf([reusing, reusing, reusing], settings)).toEqual(handsOf([fresh, fresh, fresh], settings));
  });

  test("weights that gain a wrong key after they were first given are a fault", () => {
    const bot = () => {
      const weights = { call: 1 };
      return { act: ({ street }) => (street === 6 ? Object.assign(weights, { riase: 1 }) : weights) };
    };
    expect(() => handsOf([bot, bot])).toThrow("Weights are for fold, call and raise");
  });

  test("frozen weights play as others do, beside players with different ones", () => {
    const answers = [
      { fold: 1, call: 3, raise: 1 },
      { call: 1, raise: 1 },
      { check: 1, bet: 1 },
    ];
    const frozen = answers.map((answer) => always(Object.freeze({ ...answer })));
    expect(handsOf(frozen)).toEqual(handsOf(answers.map(always)));
  });

  test("weights come up as often as they say", () => {
    const hands = handsOf(Array(2).fill(always({ fold: 1, call: 2, raise: 7 })), {
      dealsPerMatch: 5000,
      duplicate: false,
    });
    const share = (name) => hands.filter(({ history }) => history[1].action === name).length / hands.length;
    // Three standard errors of 5,000 draws are under 0.02.
    for (const [name, chance] of Object.entries({ fold: 0.1, call: 0.2, raise: 0.7 }))
      expect(Math.abs(share(name) - chance)).toBeLessThan(0.02);
  });

  test.each(
    [
      undefined,
      null,
      1,
      "Call",
      "",
      [],
      {},
      { fold: 0 },
      { call: -1, fold: 2 },
      { call: NaN },
      { call: Infinity },
      { call: "1" },
      { call: 1, rise: 1 },
    ].map((answer) => [answer]),
  )("%j is a fault", (answer) => {
    const match = beginMatch([always("call"), always(answer)]);
    expect(match.advance()).toBeNull();
    expect(match.fault).toMatchObject({ kind: "answer", call: { slot: 1, hand: 0 } });
  });

  test("under onFault: fold, a fault is counted and played as a fold", () => {
    const faults = [];
    const hands = handsOf(
      [always("raise"), always("nonsense")],
      { onFault: "fold" },
      { onFault: (fault) => faults.push(fault) },
    );
    expect(hands).toEqual(handsOf([always("raise"), always("fold")]));
    expect(faults).toHaveLength(20);
  });

  test("a stored fault is taken as read, and the bot is not asked", () => {
    const { history, slots } = handsOf([always("raise"), always("raise")])[0];
    const call = { round: 0, table: 0, rotation: 0, hand: 0, step: 1, slot: slots[history[1].seat] };
    const stored = [{ call, kind: "timeout", message: "did not answer" }];
    const hands = handsOf([always("raise"), always("raise")], { onFault: "fold" }, { stored });
    expect(hands.map((hand) => hand.history[1].action)).toEqual(["fold", ...Array(19).fill("raise")]);
  });
});

test("a match pauses on a promise, and comes out as it does without one", async () => {
  const slow = async (random) => {
    const player = coinFlipper(random);
    return { act: async () => player.act(), onHandEnd: async () => {} };
  };
  const histories = [];
  const match = beginMatch([slow, coinFlipper], {}, { onHand: ({ hand }) => histories.push(hand.history.list()) });
  let pauses = 0;
  for (let waiting = match.advance(); waiting; waiting = match.advance(), pauses++) await waiting;
  expect(pauses).toBeGreaterThan(30);
  expect(histories).toEqual(handsOf([coinFlipper, coinFlipper]).map(({ history }) => history));
});

describe("a freezeout", () => {
  const settings = (stack, ...antes) => ({
    format: "freezeout",
    rules: { stack },
    levels: antes.map((ante) => ({ hands: 5, rules: resolveRules({ ante, stack }) })),
  });

  test("carries stacks over, raises the stakes, moves the deal on a seat, and ends with one player", () => {
    const seen = [];
    const onHand = ({ hand, slots, rotation, handIndex }) => {
      const seats = Array.from({ length: hand.seats }, (_, seat) => seat);
      const before = seats.map((seat) => [slots[seat], hand.stackOf(seat) + hand.invested(seat)]);
      const after = before.map(([slot, chips], seat) => [slot, chips + hand.net(seat)]);
      seen.push({ rotation, handIndex, ante: hand.rules.ante, before, after });
    };
    const match = beginMatch(Array(4).fill(coinFlipper), settings(300, 1, 10, 100), { onHand });
    expect(match.advance()).toBeNull();
    seen.forEach(({ handIndex, ante, after }, index) => {
      const left = [...after.slice(1), after[0]].filter(([, chips]) => chips > 0);
      const next = seen[index + 1]?.handIndex > 0 ? seen[index + 1].before : [[left[0][0], 1200]];
      expect(left).toEqual(next);
      expect(ante).toBe(handIndex < 5 ? 1 : handIndex < 10 ? 10 : 100);
    });
    expect(new Set(seen.map(({ rotation }) => rotation)).size).toBe(4);
    expect(
      match.finishes
        .filter(({ best }) => best === 1)
        .map(({ slot }) => slot)
        .toSorted((a, b) => a - b),
    ).toEqual([0, 1, 2, 3]);
  });

  test("places those who bust together by the chips that they began the hand with, and equal stacks share", () => {
    const places = new Set();
    for (let round = 0; round < 30; round++) {
      let seating;
      const onHand = ({ slots, hand, handIndex }) =>
        (seating = handIndex === 0 && hand.net(3) === 40 ? [...slots] : null);
      const match = beginMatch(
        Array(4).fill(always("call")),
        { ...settings([10, 10, 20, 50], 1000), duplicate: false },
        { onHand, round },
      );
      expect(match.advance()).toBeNull();
      if (seating)
        places.add(
          match.finishes
            .map(({ slot, best, worst }) => `seat ${seating.indexOf(slot)}: ${best}-${worst}`)
            .toSorted()
            .join(", "),
        );
    }
    expect([...places]).toEqual(["seat 0: 3-4, seat 1: 3-4, seat 2: 2-2, seat 3: 1-1"]);
  });
});

test("hands are numbered from 1, deal by deal, and rotation by rotation inside a deal", () => {
  const terms = termsOf(3);
  const position = { round: 2 ** 33, table: 4, hand: 7, rotation: 1 };
  expect(addressOf(terms, { round: 0, table: 0, hand: 0, rotation: 0 })).toEqual({ table: 1, hand: 1 });
  expect(addressOf(terms, position)).toEqual({ table: 5, hand: (2 ** 33 * 10 + 7) * 3 + 2 });
  expect(positionOf(terms, addressOf(terms, position))).toEqual(position);
});

test("hands are rounded up to whole deals, and what is left over makes a short round", () => {
  expect(scheduleOf(termsOf(3), 60)).toEqual({ rounds: 2, fullRounds: 2, lastDeals: 10 });
  expect(scheduleOf(termsOf(3), 61)).toEqual({ rounds: 3, fullRounds: 2, lastDeals: 1 });
});
