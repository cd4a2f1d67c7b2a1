import { expect, test } from "vitest";
import { Mixture } from "../../src/bot/answer.js";
import { imagining } from "../../src/commands/grade/holdings.js";
import { rankOf } from "../../src/game/cards.js";
import { keyOf } from "../../src/game/keys.js";
import { Stream } from "../../src/game/stream.js";
import { handOf, State } from "../../src/kit/state.js";

const RAISE = 2;
const mixture = new Mixture();
const stream = new Stream().seed(keyOf("imagined", "test"), 0, 0);
const random = () => stream.fraction();
const acesOf = (state, seat) =>
  handOf(state)
    .cardsOf(seat)
    .filter((card) => rankOf(card) === 1).length;

// If the real cards are a fair draw, the imagined ones must be as telling as they are, however few are weighed.
test.each([
  [2, 3],
  [2, 7],
  [4, 7],
])("with %i seats on street %i, a raiser's down cards come as often as Bayes' rule says", (seats, street) => {
  const answer = (state) => mixture.read(acesOf(state, state.actor) > 0 ? { raise: 1 } : { raise: 1, call: 4 });
  const [real, imagined] = [[], []];
  let blind = 0;
  while (real.length < 1500) {
    const state = State.deal({ seats }, random);
    while (state.street < street) state.step("call");
    const seat = state.actor;
    if (answer(state).pick(stream.next()) !== RAISE) continue;
    const past = [{ state: state.clone(), intent: RAISE }];
    state.step(RAISE);
    const next = imagining(state, past, 60, answer, stream);
    real.push(acesOf(state, seat));
    imagined.push([1, 2, 3, 4].reduce((sum) => sum + acesOf(next(), seat) / 4, 0));
    blind += acesOf(state.resample(state.actor, random), seat) / 1500;
  }
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  const error = Math.sqrt(mean(real.map((aces, at) => (aces - imagined[at]) ** 2)) / 1500);
  expect(Math.abs(mean(imagined) - mean(real))).toBeLessThan(3.5 * error);
  expect(mean(real) - blind).toBeGreaterThan(7 * error);
});

test.each([2, 7, 8])("with %i seats, what the actor saw stays, and no card comes twice", (seats) => {
  const answer = () => mixture.read({ fold: 1, call: 12 });
  for (let deal = 0; deal < 10; deal++) {
    for (const state = State.deal({ seats }, random); !state.done; state.step(answer().pick(stream.next()))) {
      const line = imagining(state, [], 60, answer, stream)().clone();
      expect(JSON.stringify(line.view())).toBe(JSON.stringify(state.view()));
      while (!line.done) line.step("call");
      const hand = handOf(line);
      const own = Array.from({ length: seats }, (_, seat) => hand.cardsOf(seat))
        .flat()
        .filter((card) => +card !== hand.community);
      expect(new Set(own).size).toBe(own.length);
    }
  }
});
