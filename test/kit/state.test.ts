import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { viewOf } from "../../src/bot/view.js";
import { formatCards, parseCards, rankOf } from "../../src/game/cards.js";
import { Stream } from "../../src/game/stream.js";
import { run } from "razz-arena";
import { spot } from "../../src/kit/spot.js";
import { handOf, State } from "../../src/kit/state.js";
import { folder } from "../razz.js";
import { anyGame, playOn, seatsOf, startGame } from "../game/table.js";

function randomOf(seed: number) {
  const stream = new Stream().seed([9, 8, 7, 6], seed, 0);
  return () => stream.fraction();
}

/** A real hand at any of its decisions, with the last ones likely, since they have the community card. */
const anyDecision = fc
  .tuple(anyGame, fc.nat(), fc.boolean())
  .map(([game, pick, isLate]) => {
    const { length } = playOn(startGame(game), game).history;
    return { game, until: isLate ? length - 1 - (pick % 4) : pick % (length + 1) };
  })
  .filter(({ game, until }) => playOn(startGame(game), game, until).actor >= 0);

const check = (test: (real: ReturnType<typeof startGame>, game, seed: number) => void, numRuns = 400) =>
  fc.assert(
    fc.property(anyDecision, fc.nat(), ({ game, until }, seed) =>
      test(playOn(startGame(game), game, until), game, seed),
    ),
    { numRuns, seed: 27 },
  );

function deckOf(state: State): number[] {
  const deck = new Uint8Array(52);
  handOf(state).deal.save(deck);
  return [...deck.subarray(0, 7 * state.seats)];
}

const downCards = (hand, seat: number) =>
  hand.cardsOf(seat).filter((_, index) => index < 2 || (index === 6 && hand.community < 0));

describe("State.from", () => {
  it("gives the view back, from a live one or a kept one, with no card twice", () => {
    const met = new Set<string>();
    check((real, _, seed) => {
      const view = viewOf(real, [7, 6, 5, 4, 3, 2, 1, 0]);
      const state = State.from(view, randomOf(seed));
      const kept = State.from(JSON.parse(JSON.stringify(view)), randomOf(seed));
      expect(state.view().toJSON()).toEqual(view.toJSON());
      expect(kept.view().toJSON()).toEqual(view.toJSON());
      expect(deckOf(kept)).toEqual(deckOf(state));
      expect(new Set(deckOf(state)).size).toBe(Math.min(52, 7 * real.seats));
      met.add(`${real.seats} seats`);
      if (real.seats === 8 && real.street === 7) met.add(real.community < 0 ? "own seventh" : "community");
      if (real.able !== real.live) met.add("all-in");
    }, 1000);
    expect(met.size).toBe(10);
  });

  it("plays on as the real hand does, once it is given the real cards", () => {
    check((real, game, seed) => {
      const state = State.from(viewOf(real), randomOf(seed));
      for (const seat of seatsOf(real)) state.setDownCards(seat, downCards(real, seat));
      for (const seat of seatsOf(real)) expect(handOf(state).cardsOf(seat)).toEqual(real.cardsOf(seat));
      if (real.street < 7) {
        // No caller can choose the cards to come.
        const deck = new Uint8Array(52);
        real.deal.save(deck);
        handOf(state).redeal(deck);
      }
      while (real.actor >= 0) {
        expect(JSON.stringify(state.view())).toBe(JSON.stringify(viewOf(real)));
        state.step("fcr".indexOf(game.answers[real.history.length % game.answers.length]));
        playOn(real, game, real.history.length + 1);
      }
      expect(state.payoffs()).toEqual(seatsOf(real).map((seat) => real.net(seat)));
    });
  });

  it("gives one state for one view and the same random numbers, whatever the real hidden cards are", () => {
    check((real, _, seed) => {
      const other = State.from(viewOf(real), randomOf(seed + 1));
      expect(deckOf(State.from(other.view(), randomOf(seed)))).toEqual(
        deckOf(State.from(viewOf(real), randomOf(seed))),
      );
    });
  });

  const EIGHT = `
    a: K 2 2 3
    me: A2 3 4 5 6 7
    c: 9
    d: 9
    e: 9
    f: T 9 8 8
    g: T
    h: T
    third: I call, c folds, d folds, e folds, f calls, g folds, h folds`;

  it.each([
    ["State.from, heads-up", "a: K 9\nme: A2 3 7", false],
    ["resample, heads-up", "a: K 9\nme: A2 3 7", true],
    ["State.from, on seventh street of eight seats", EIGHT, false],
    ["resample, on seventh street of eight seats", EIGHT, true],
  ])("draws every unseen card evenly: %s", (_, text, resamples) => {
    const view = spot(text);
    const random = randomOf(1);
    const first = State.from(view, random);
    const seen = new Set([...view.cards, ...seatsOf(view).flatMap((seat) => view.upCards(seat))].map(Number));
    const open = deckOf(first).flatMap((card, at) => (seen.has(card) ? [] : [at]));
    const counts = new Float64Array(52 * 52);
    const draws = 10_000;
    for (let draw = 0; draw < draws; draw++) {
      const deck = deckOf(resamples ? first.clone().resample(view.seat, random) : State.from(view, random));
      for (const at of open) counts[52 * at + deck[at]]++;
    }
    const unseen = [...Array(52).keys()].filter((card) => !seen.has(card));
    const mean = draws / unseen.length;
    const cells = open.flatMap((at) => unseen.map((card) => counts[52 * at + card]));
    const freedom = open.length * (unseen.length - 1);
    const chiSquare = cells.reduce((sum, count) => sum + (count - mean) ** 2 / mean, 0);
    expect(Math.abs(chiSquare - freedom)).toBeLessThan(4 * Math.sqrt(2 * freedom));
  });
});

describe("a state", () => {
  it("has one key just when the actor cannot tell it from another, suits aside", () => {
    const byKey = new Map<string, string>();
    const bySight = new Map<string, string>();
    const random = randomOf(2);
    let decisions = 0;
    for (let deal = 0; deal < 12_000; deal++) {
      const rules = [{}, { preset: "casino" }, { stack: 9 }][deal % 3];
      // Mostly low cards, so that information sets come up again.
      const state = State.deal({ seats: deal % 4 === 0 ? 3 : 2, rules }, () => random() ** 4);
      for (; !state.done; decisions++) {
        const { cards, upCards, player: _, ...rest } = state.view().toJSON();
        const [one, two, ...later] = cards.map(rankOf);
        const sight = JSON.stringify([
          Math.min(one, two),
          Math.max(one, two),
          later,
          upCards.map((each) => each.map(rankOf)),
          rest,
        ]);
        const key = state.key();
        if ((byKey.get(key) ?? sight) !== sight || (bySight.get(sight) ?? key) !== key)
          throw new Error(`${key} is wrong`);
        byKey.set(key, sight);
        bySight.set(sight, key);
        state.step({ fold: 2, call: 2, raise: 1 }, random);
      }
    }
    expect(decisions - byKey.size, "decisions met again").toBeGreaterThan(1000);
  });

  it("keeps what a seat has seen when it resamples, and its key with it", () => {
    check((real, _, seed) => {
      const state = State.from(viewOf(real), randomOf(seed));
      const [key, other] = [state.key(), (real.actor + 1) % real.seats];
      const theirs = handOf(state).cardsOf(other);
      expect(handOf(state.resample([real.actor, other], randomOf(seed + 1))).cardsOf(other)).toEqual(theirs);
      state.resample(real.actor, randomOf(seed + 2));
      expect([state.view().toJSON(), state.key()]).toEqual([viewOf(real).toJSON(), key]);
      expect(new Set(deckOf(state)).size).toBe(deckOf(state).length);
    });
  });

  it("lists as legal just the answers that lead to different hands", () => {
    check((real, _, seed) => {
      const state = State.from(viewOf(real), randomOf(seed));
      const after = (answer) => JSON.stringify(handOf(state.clone().step(answer)).history.list());
      expect(state.legal()).toEqual(
        ["fold", "call", "raise"].filter((each) => each === "call" || after(each) !== after("call")),
      );
    });
  });

  it("rewinds to any earlier decision, and copies from a table of any size", () => {
    const copy = State.deal({}, randomOf(0));
    check((real, game, seed) => {
      const state = State.from(viewOf(real), randomOf(seed));
      const earlier = playOn(startGame(game), game, seed % (real.history.length + 1));
      copy
        .copyFrom(state)
        .rewind(earlier.history.length)
        .setDownCards(earlier.actor, downCards(earlier, earlier.actor));
      expect(copy.view().toJSON()).toEqual(viewOf(earlier).toJSON());
      expect(state.view().toJSON()).toEqual(viewOf(real).toJSON());
    });
  });

  it("takes a rank from the deck before it takes one from another seat", () => {
    const state = State.from(spot("a: K A\nme: A2 3 A"), randomOf(3));
    const hand = handOf(state);
    expect(downCards(handOf(state.setDownCards(0, "A2")), 0).map(rankOf)).toEqual([1, 2]);
    expect(hand.cardsOf(1).map(rankOf)).toEqual([1, 2, 3, 1]);
    expect(downCards(handOf(state.setDownCards(0, "AA")), 0).map(rankOf)).toEqual([1, 1]);
    expect(hand.cardsOf(1).map(rankOf)).toEqual([2, 2, 3, 1]);
    expect(formatCards(downCards(handOf(state.setDownCards(0, "7 7c")), 0))).toBe("7d 7c");
  });

  it("takes no rank from the actor while another seat hides one", () => {
    const state = State.from(spot("a: K\nme: Ac 2 Ad\nb: As"), randomOf(3));
    const key = state.key();
    state.setDownCards(2, "Ah 9").setDownCards(0, "A8");
    expect(formatCards(downCards(handOf(state), 0).slice(0, 1))).toBe("Ah");
    expect(state.key()).toBe(key);
  });

  it("lets a bot search, and play the same in the sandbox", async () => {
    const home = folder({
      "bot/bot.js": `
        import { State } from "razz-arena";
        export default ({ random }) => ({
          act(view) {
            const state = State.from(view, random).clone();
            while (!state.done) state.step("call");
            return state.payoffs()[view.seat] > 0 ? "raise" : "fold";
          },
        });`,
    });
    const digestOf = async (sandbox: boolean) => {
      const bots = [{ path: join(home, "bot/bot.js"), sandbox }, "builtin:call", "builtin:raise"];
      return (await run({ seed: 1, hands: 60, bots }, { workers: 1 })).digest;
    };
    expect(await digestOf(true)).toBe(await digestOf(false));
  });

  it("says what is wrong with a call", () => {
    const random = randomOf(4);
    const kept = spot("a: Kc 9\nme: A2 3 7").toJSON();
    const state = State.from(kept, random);
    const over = state.clone().step("raise").step("fold");
    const wrong: [() => unknown, string][] = [
      [() => new State(), "State.from(view, random)"],
      [() => State.from(undefined, random), "expected a view or its toJSON()"],
      [() => State.from(kept, undefined), "random must be a function"],
      [() => State.from(kept, () => 1), "one that gave 1"],
      [() => State.from({ ...kept, cards: parseCards("Kc 2 3 7") }, random), "has Kc twice"],
      [() => State.from({ ...kept, history: kept.history.slice(0, 1) }, random), "does not lead to"],
      [() => State.from({ ...kept, history: [kept.history[0], kept.history[0]] }, random), "history[1] cannot be"],
      [() => State.from({ ...kept, rules: { ...kept.rules, cap: 0 } }, random), "cap must be"],
      [() => State.deal({ seats: 9 }, random), "seats must be a whole number from 2 to 8, not 9"],
      [() => State.deal({ preset: "casino" }, random), 'unknown option "preset"'],
      [() => state.step({ call: 1, raise: 1 }), "step needs random"],
      [() => state.step("allin"), 'answered "allin"'],
      [() => state.step(Promise.resolve("call")), "Await the answer"],
      [() => state.resample(2, random), "there is no seat 2"],
      [() => state.setDownCards(0, "Kc 2"), "Kc is face up"],
      [() => state.setDownCards(0, "A23"), "has 2 down cards, and was given 3"],
      [() => state.rewind(9), "from 0 to 2, not 9"],
      [() => state.result(0), "until a hand is over"],
      [() => over.view(), "the hand is over"],
      [() => over.step("call"), "the hand is over"],
    ];
    for (const [call, message] of wrong) expect(call).toThrow(message);
    expect(state.view().toJSON()).toEqual(kept);
  });
});
