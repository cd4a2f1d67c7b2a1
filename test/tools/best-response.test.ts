import seedrandom from "seedrandom";
import { expect, test } from "vitest";
import { rankOf, State } from "../../dist/index.js";
import { Endgame } from "../../tools/calibrate/best-response.ts";

const LETTERS = "A23456789TJQK";
const byLetter = (a, b) => a.localeCompare(b);
const holeOf = (view) =>
  view.cards
    .slice(0, 2)
    .map((card) => LETTERS[rankOf(card) - 1])
    .toSorted(byLetter)
    .join("");

/** Only these check on fourth street, each so often. They share ranks, so that blocking matters. */
const PLAYED = { "2A": 1, "22": 0.5, "3A": 0.8 };

function policy(view) {
  if (view.street === 4) return { call: PLAYED[holeOf(view)] ?? 0, raise: 1 - (PLAYED[holeOf(view)] ?? 0) };
  if (view.street < 6) return "call";
  const ranks = view.cards.reduce((sum, card) => sum + rankOf(card), 0);
  return { fold: view.toCall > 0 ? ranks % 3 : 0, call: 1 + view.bets, raise: view.canRaise ? view.lowCards(8) : 0 };
}

/** Deals one more card, of each rank in turn, to each of some deals. */
function withCard(deals, seat) {
  return deals.flatMap(({ down, left, weight }) =>
    left.flatMap((count, rank) =>
      count === 0
        ? []
        : {
            down: down.with(seat, down[seat] + LETTERS[rank]),
            left: left.with(rank, count - 1),
            weight: (weight * count) / left.reduce((a, b) => a + b),
          },
    ),
  );
}

/** The best response as it is defined: every deal is played out on the engine, and those that look alike get one action. */
function plainBestValue(start, seat) {
  const left = Array.from(LETTERS, () => 4);
  for (const card of [0, 1].flatMap((each) => start.view().upCards(each))) left[rankOf(card) - 1]--;
  const stateOf = (state, { down }) => state.clone().setDownCards(0, down[0]).setDownCards(1, down[1]);
  const deals = [0, 0, 1, 1].reduce(withCard, [{ down: ["", ""], left, weight: 1 }]).flatMap((deal) => {
    const played = deal.down.map((hole) => PLAYED[hole.split("").toSorted(byLetter).join("")] ?? 0);
    return played[0] * played[1] > 0 ? { ...deal, weight: deal.weight * played[0] * played[1] } : [];
  });
  const total = (values) => values.reduce((sum, value) => sum + value, 0);

  const valueOf = (state, deals) => {
    if (state.street === 7 && deals[0].down[0].length === 2) return valueOf(state, [0, 1].reduce(withCard, deals));
    const after = (action, deals) => {
      const next = state.clone().step(action);
      if (!next.done) return valueOf(next, deals);
      return total(deals.map((deal) => deal.weight * stateOf(state, deal).step(action).payoffs()[seat]));
    };
    if (state.actor !== seat) {
      const answers = deals.map((deal) => policy(stateOf(state, deal).view()));
      const taking = (action) =>
        deals.map((deal, at) => ({
          ...deal,
          weight: (deal.weight * answers[at][action]) / total(Object.values(answers[at])),
        }));
      return total(state.legal().map((action) => after(action, taking(action))));
    }
    const alike = new Map();
    for (const deal of deals) alike.set(deal.down[seat], [...(alike.get(deal.down[seat]) ?? []), deal]);
    return total([...alike.values()].map((group) => Math.max(...state.legal().map((action) => after(action, group)))));
  };
  return valueOf(start, deals) / total(deals.map(({ weight }) => weight));
}

test.each([0, 1])("seat %i's best response is that of a plain search over every deal", (seat) => {
  // A bet and one raise are enough to have every kind of decision.
  const start = State.deal({ seats: 2, rules: { cap: 2 } }, seedrandom("small case"));
  while (start.street < 6) start.step("call");
  expect(new Endgame(start).bestResponse(seat, policy).chips).toBeCloseTo(plainBestValue(start, seat), 9);
});
