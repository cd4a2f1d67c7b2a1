// One hand as plain data, with all that it takes to draw it.
import { cardAt, formatCards } from "../game/cards.js";
import type { Hand } from "../game/hand.js";
import type { Action } from "../game/history.js";
import { describeLow, lowOf } from "../game/low.js";
import { type Pot, potsOf, shareOf } from "../game/pots.js";
import type { Rules } from "../game/rules.js";
import { listSeats } from "../game/seats.js";
import type { PhhCard } from "./phh.js";

/** One seat's part in a hand. */
export interface StorySeat {
  readonly name: string;
  /** At the start of the hand. `null` if a record does not say. */
  readonly stack: number | null;
  readonly ante: number;
  /** In the order dealt, such as `"As"`, without a community card. `null` is a card that was not seen. */
  readonly cards: readonly (string | null)[];
  /** Its best five, such as `"7-5-4-3-2"`, if it showed them. */
  readonly low: string | null;
  /** What it won or lost, or `null` if the hand has no end. */
  readonly chips: number | null;
}

/** An action, and how things stood after it. */
export interface StoryAction extends Action {
  /** What the seat has put in on this street, and what the pot holds, after the action. */
  readonly to: number;
  readonly pot: number;
  readonly allIn: boolean;
}

/** The main pot or a side pot, and who took it. */
export interface StoryPot {
  readonly chips: number;
  /** Seats, best hand first. */
  readonly contenders: readonly number[];
  readonly winners: readonly number[];
}

/** A hand, as far as it went. */
export interface HandStory {
  readonly stakes: Pick<Rules, "ante" | "bringIn" | "smallBet" | "bigBet">;
  readonly seats: readonly StorySeat[];
  readonly community: string | null;
  /** The last street that was dealt. */
  readonly street: number;
  readonly actions: readonly StoryAction[];
  readonly showdown: boolean;
  /** The main pot, and then any side pots. Empty if the hand has no end. */
  readonly pots: readonly StoryPot[];
}

/** What a bot printed, the weights that it answered with, its fault, or in a graded run what its choices were worth. */
export interface ReplayNote {
  readonly bot: string;
  readonly kind: "print" | "weights" | "fault" | "values";
  /** The index of the action that it was deciding on; or in its factory, or in `onHandEnd`. */
  readonly at: number | "start" | "end";
  readonly text: string;
}

/** A pot, and the set of seats that share it. */
export interface PaidPot extends Pot {
  readonly winners: number;
}

/** What a recorded hand knows better than the engine that it was played through. Lists go by seat. */
export interface HandFacts {
  /** In the order dealt, a community card too. */
  readonly cards: readonly (readonly PhhCard[])[];
  /** `null` if the hand has no end, or cannot be paid. */
  readonly pots: readonly PaidPot[] | null;
  /** The seats that mucked, in that order. */
  readonly mucks: readonly number[];
  /** The engine's chips in one unit of the record: 100 for dollars and cents. */
  readonly scale: number;
  /** In the record's units. */
  readonly stacks: readonly number[];
}

/** What a seat takes of the pots, if each gives its winners this `share`. */
export function takenBy(seat: number, pots: readonly PaidPot[], share: typeof shareOf = shareOf): number {
  return pots.reduce((sum, { chips, winners }) => sum + ((winners >> seat) & 1 ? share(chips, winners, seat) : 0), 0);
}

function factsOf(hand: Hand): HandFacts {
  const seats = listSeats((1 << hand.seats) - 1);
  const invested = seats.map((seat) => hand.invested(seat));
  const paid = (pot: Pot): PaidPot => ({
    ...pot,
    winners: hand.wentToShowdown() ? hand.lowestHands(pot.contenders) : hand.live,
  });
  return {
    cards: seats.map((seat) => hand.cardsOf(seat)),
    pots: hand.actor < 0 ? potsOf(invested, hand.live).map(paid) : null,
    mucks: [],
    scale: 1,
    stacks: seats.map((seat) => hand.stackOf(seat) + invested[seat]!),
  };
}

/** `names` go by seat. The hand need not be over. */
export function storyOf(hand: Hand, names: readonly string[], facts: HandFacts = factsOf(hand)): HandStory {
  const { cards, pots, mucks, scale, stacks } = facts;
  const showdown = pots !== null && hand.wentToShowdown();
  const textOf = (card: PhhCard): string | null => (card === null ? null : formatCards([card]));
  const lows = cards.map((held, seat) => {
    const seen = held.filter((card) => card !== null);
    return showdown && hand.isLive(seat) && seen.length === 7 && !mucks.includes(seat) ? lowOf(seen) : null;
  });
  const { antes } = hand.stakes;
  const paid = [...antes];
  const actions = hand.history.list().map(({ seat, street, action, chips }): StoryAction => {
    const all = (paid[seat]! += chips);
    const to = (all - hand.investedAt(seat, street)) / scale;
    const pot = paid.reduce((sum, each) => sum + each) / scale;
    const allIn = chips > 0 && all === hand.invested(seat) && hand.stackOf(seat) === 0;
    // Spelled out, since a spread object takes several times the memory, and a hand may have half a million.
    return { seat, street, action, chips: chips / scale, to, pot, allIn };
  });

  const { ante, bringIn, smallBet, bigBet } = hand.rules;
  const valueOf = (seat: number): number => +(lows[seat] ?? 2 ** 31);
  return {
    stakes: { ante: ante / scale, bringIn: bringIn / scale, smallBet: smallBet / scale, bigBet: bigBet / scale },
    seats: names.map((name, seat) => ({
      name,
      stack: Number.isFinite(stacks[seat]) ? stacks[seat]! : null,
      ante: antes[seat]! / scale,
      cards: cards[seat]!.slice(0, hand.community < 0 ? 7 : 6).map(textOf),
      low: lows[seat] === null ? null : describeLow(lows[seat]!),
      chips: pots && (takenBy(seat, pots) - hand.invested(seat)) / scale,
    })),
    community:
      hand.community < 0 ? null : textOf(cards.find((held) => held.length === 7)?.[6] ?? cardAt(hand.community)),
    street: hand.street,
    actions,
    showdown,
    pots: (pots ?? []).map(({ chips, contenders, winners }) => ({
      chips: chips / scale,
      contenders: listSeats(contenders).toSorted((a, b) => valueOf(a) - valueOf(b)),
      winners: listSeats(winners),
    })),
  };
}

/** Whether the card at this place among a seat's own is dealt face down. */
export function isFaceDown(index: number): boolean {
  return index < 2 || index === 6;
}

/** The same hand without the cards that one seat never saw. */
export function storyAsSeenBy(story: HandStory, viewer: number): HandStory {
  const seats = story.seats.map((held, seat) =>
    seat === viewer || held.low !== null
      ? held
      : { ...held, cards: held.cards.map((card, index) => (isFaceDown(index) ? null : card)) },
  );
  return { ...story, seats };
}
