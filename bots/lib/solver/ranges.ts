// What each seat may hold on sixth street, and what that may become. Both are worked out from the boards and the
// betting alone, so they are the same whichever seat asks, and whatever it holds.
import { type Action, type Card, lowOf, parseCards, rankOf, type State, type View, type Weights } from "razz-arena";
import { pairOf } from "../cfr/features.ts";

/**
 * Every action is taken to have this much more chance than the strategy gives it. So no holding is ever ruled out,
 * and one that the strategy would have folded cannot surprise the solution.
 */
const TREMBLE = 0.02;
/** The most chance that both seats may have of ending in one class: for the worst hands, and for the best. */
const MOST_TIES = { worst: 0.002, best: 0.00004 };

/** By rank, from 0 for an ace. */
const DECK = "A23456789TJQK".split("").map((rank) => parseCards(rank.repeat(4)));

/** The pairs of ranks that a seat may have in the hole. */
export const PAIRS = 91;

/** The pair that some cards begin with. */
export function holeOf(cards: readonly Card[]): number {
  return pairOf(rankOf(cards[0]!) - 1, rankOf(cards[1]!) - 1);
}

/** The answer that makes an action, in a hand that nobody has folded. */
export function intentOf(action: Action["action"]): "call" | "raise" {
  return action === "bet" || action === "raise" ? "raise" : "call";
}

/** One seat's hidden cards. */
export interface Range {
  /** By pair, the chance that it holds that. */
  readonly chances: Float64Array;
  /** Each way for the last card to fall: from a pair, to a class of final hand, with this chance. */
  readonly from: Uint16Array;
  readonly to: Uint16Array;
  readonly draws: Float64Array;
}

export interface Ranges {
  readonly seats: readonly Range[];
  /** The value of the worst hand of each class, best class first. */
  readonly worst: readonly number[];
}

/** The class of a final hand with this value. */
export function classOf(worst: readonly number[], low: number): number {
  let [first, last] = [0, worst.length - 1];
  while (first < last) {
    const middle = (first + last) >> 1;
    if (worst[middle]! < low) first = middle + 1;
    else last = middle;
  }
  return first;
}

/** By rank, the cards that are on neither board. */
type Unseen = readonly (readonly Card[])[];

interface Holding {
  readonly pair: number;
  readonly cards: readonly Card[];
  /** How many ways there are to deal it. */
  readonly ways: number;
}

/** One holding with one rank for its last card. */
interface Ending {
  readonly pair: number;
  readonly low: number;
  readonly draw: number;
}

/**
 * Both ranges, if both seats had played `strategy`. `state` is the view's hand, and is left at the start of sixth street.
 * It leaves out that one seat's hidden cards block the other's.
 */
export function rangesOf(view: View, state: State, strategy: (view: View) => Weights): Ranges {
  const boards = [view.upCards(0), view.upCards(1)];
  const shown = boards.flat();
  const unseen = DECK.map((cards) => cards.filter((card) => !shown.includes(card)));
  const holdings = holdingsIn(unseen);
  const chances = chancesAfterBetting(view, state, holdings, strategy);
  const endings = boards.map((board) => endingsOf(board, holdings, unseen));
  const worst = classesOf(endings, chances);
  return { seats: endings.map((own, seat) => rangeOf(chances[seat]!, own, worst)), worst };
}

function holdingsIn(unseen: Unseen): Holding[] {
  const holdings: Holding[] = [];
  for (const [rank, high] of unseen.entries()) {
    for (const low of unseen.slice(0, rank + 1)) {
      const ways = low === high ? (high.length * (high.length - 1)) / 2 : low.length * high.length;
      const cards = [low[0]!, high.at(-1)!];
      if (ways > 0) holdings.push({ pair: holeOf(cards), cards, ways });
    }
  }
  return holdings;
}

function chancesAfterBetting(
  view: View,
  state: State,
  holdings: readonly Holding[],
  strategy: (view: View) => Weights,
): Float64Array[] {
  const weights = [new Float64Array(PAIRS), new Float64Array(PAIRS)];
  for (const { pair, ways } of holdings) weights[0]![pair] = weights[1]![pair] = ways;
  const { history } = view;
  state.rewind();
  // A bring-in that was no choice is posted already.
  for (let at = state.view().history.length; state.street < 6; at++) {
    const { seat, action } = history[at]!;
    const intent = intentOf(action);
    const { canRaise } = state.view();
    for (const { pair, cards } of holdings) {
      const { fold = 0, call = 0, raise = 0 } = strategy(state.setDownCards(seat, cards).view());
      const raises = canRaise ? raise : 0;
      // A raise that is not allowed is a call, and so is a fold that costs nothing.
      const calls = call + raise - raises + (action === "call" ? 0 : fold);
      weights[seat]![pair]! *= (intent === "raise" ? raises : calls) / (fold + call + raise) + TREMBLE;
    }
    state.step(intent);
  }
  return weights.map((own) => {
    const total = own.reduce((sum, weight) => sum + weight);
    return own.map((weight) => weight / total);
  });
}

function endingsOf(board: readonly Card[], holdings: readonly Holding[], unseen: Unseen): Ending[] {
  const endings: Ending[] = [];
  const deck = 52 - 2 * board.length - 2;
  for (const { pair, cards } of holdings) {
    const hand = [...cards, ...board, cards[0]!];
    for (let rank = 1; rank <= 13; rank++) {
      const left = unseen[rank - 1]!.length - +(rankOf(cards[0]!) === rank) - +(rankOf(cards[1]!) === rank);
      if (left === 0) continue;
      hand[6] = unseen[rank - 1]!.find((card) => card !== cards[0] && card !== cards[1])!;
      endings.push({ pair, low: +lowOf(hand), draw: left / deck });
    }
  }
  return endings;
}

/**
 * The solution takes the hands of one class to tie, which is wrong only where both seats have one. So a long run of
 * values that one seat alone is likely to hold makes one class. Strong hands get more, since they play the large pots.
 */
function classesOf(endings: readonly (readonly Ending[])[], chances: readonly Float64Array[]): number[] {
  const byLow = new Map<number, [number, number]>();
  for (const [seat, own] of endings.entries()) {
    for (const { pair, low, draw } of own) {
      if (!byLow.has(low)) byLow.set(low, [0, 0]);
      byLow.get(low)![seat]! += chances[seat]![pair]! * draw;
    }
  }
  const worst: number[] = [];
  let [first, second, better] = [0, 0, 0];
  for (const low of Int32Array.from(byLow.keys()).sort()) {
    const [ofFirst, ofSecond] = byLow.get(low)!;
    const most = MOST_TIES.best + better * (MOST_TIES.worst - MOST_TIES.best);
    if ((first + ofFirst) * (second + ofSecond) <= most) worst.pop();
    else [first, second] = [0, 0];
    worst.push(low);
    first += ofFirst;
    second += ofSecond;
    better += (ofFirst + ofSecond) / 2;
  }
  return worst;
}

/** The ranks that take a pair to one class are one draw. */
function rangeOf(chances: Float64Array, endings: readonly Ending[], worst: readonly number[]): Range {
  const [from, to, draws]: [number[], number[], number[]] = [[], [], []];
  const drawOfClass = new Int32Array(worst.length).fill(-1);
  for (const { pair, low, draw } of endings) {
    const handClass = classOf(worst, low);
    const earlier = drawOfClass[handClass]!;
    if (earlier >= 0 && from[earlier] === pair) draws[earlier]! += draw;
    else {
      drawOfClass[handClass] = from.push(pair) - 1;
      to.push(handClass);
      draws.push(draw);
    }
  }
  return { chances, from: Uint16Array.from(from), to: Uint16Array.from(to), draws: Float64Array.from(draws) };
}
