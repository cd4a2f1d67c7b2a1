// The abstraction: it sorts every decision of heads-up classic Razz into one of a fixed list of spots.
// A spot is a street, a bucket for the cards and a context for the betting. The bot and its trainer both use this file,
// so a change to what it returns needs a new format in cfr-file.ts, and a new strategy.
import { type Card, rankOf, type View } from "razz-arena";
import { BEATS, boardOf, CERTAIN, earlyChanceOf, leadOf, medianOf } from "./cfr-boards.ts";
import { type Draws, PLACES } from "./cfr-draws.ts";

// Classes of the two boards.
const LEADS = 9;
const SWINGS = 3;
const QUALITIES = 2;
/** The place of a 9-8-3 low. About half of the time, the better board's middling hand is worse. */
const ROUGH_NINE = 30;
/** Classes of my own hand, within a class of boards. */
const HOLDINGS = 36;
/** How the last street ended: checked through, or with my bet, their bet, my raise or their raise called. */
const ENDINGS = 5;
/** Turns on a street: 0 to 4 bets so far, with or without a check first. */
const TURNS = 10;
/** From fourth street on, the small bets that each player has put in at which a larger class of pot begins. */
const POT_STEPS = [
  [2, 3],
  [2, 3, 4, 5],
  [3, 5, 6, 8],
  [4, 6, 8, 11],
];

/** A street's spots, which lie in the order boards, holding, context. */
export interface StreetSpots {
  readonly first: number;
  readonly boards: number;
  readonly holdings: number;
  readonly contexts: number;
}

/** Third street to seventh. Third street loses nothing: it has both door cards' ranks, and both hole cards'. */
export const STREETS: StreetSpots[] = [{ first: 0, boards: 13 * 13, holdings: 91, contexts: 4 }];
for (const steps of POT_STEPS) {
  const contexts = (steps.length + 1) * ENDINGS * TURNS;
  STREETS.push({ first: endOf(STREETS.at(-1)!), boards: LEADS * SWINGS * QUALITIES, holdings: HOLDINGS, contexts });
}
export const SPOTS = endOf(STREETS.at(-1)!);

function endOf({ first, boards, holdings, contexts }: StreetSpots): number {
  return first + boards * holdings * contexts;
}

/** The spot of a decision. `draws` is only room to work in. */
export function spotOf(view: View, draws: Draws): number {
  return bucketOf(view, draws) + contextOf(view);
}

/** The first spot for the cards in view, whatever the betting. */
export function bucketOf(view: View, draws: Draws): number {
  const { seat, street } = view;
  const { first, holdings, contexts } = STREETS[street - 3]!;
  const mine = view.upCards(seat);
  const theirs = view.upCards(1 - seat);
  const boards = street === 3 ? 13 * (rankOf(mine[0]!) - 1) + rankOf(theirs[0]!) - 1 : classOfBoards(mine, theirs);
  const holding = street === 3 ? classOfHole(view) : classOfHolding(view, theirs, draws);
  return first + (boards * holdings + holding) * contexts;
}

/** What is remembered of the betting: the size of the pot, how the last street ended, and all of this street. */
export function contextOf(view: View): number {
  const { seat, street, bets } = view;
  if (street === 3) return bets - 1;
  let paid = 0;
  let ending = 0;
  let checked = 0;
  for (const past of view.history) {
    if (past.street === street) {
      if (past.action === "check") checked = 1;
      continue;
    }
    if (past.seat === seat) paid += past.chips;
    if (past.street < street - 1 || past.action === "check" || past.action === "call") continue;
    ending = (past.action === "raise" ? 3 : 1) + (past.seat === seat ? 0 : 1);
  }
  let pot = 0;
  const steps = POT_STEPS[street - 4]!;
  const smallBets = paid / view.rules.smallBet;
  while (pot < steps.length && smallBets >= steps[pot]!) pot++;
  return (pot * ENDINGS + ending) * TURNS + 2 * bets + checked;
}

/** Which of `count` equal parts of 0 to 1 a value is in, or nearest to. */
function partOf(value: number, count: number): number {
  return Math.max(0, Math.min(Math.floor(value * count), count - 1));
}

function classOfHole(view: View): number {
  const { cards } = view;
  const a = rankOf(cards[0]!) - 1;
  const b = rankOf(cards[1]!) - 1;
  const high = Math.max(a, b);
  return (high * (high + 1)) / 2 + Math.min(a, b);
}

/** What both players know: whose board leads, whom the last up cards helped, and how good the better board is. */
function classOfBoards(mine: readonly Card[], theirs: readonly Card[]): number {
  const cards = mine.length;
  const myBoard = boardOf(mine, cards);
  const theirBoard = boardOf(theirs, cards);
  const lead = leadOf(myBoard, theirBoard);
  const swing = lead - leadOf(boardOf(mine, cards - 1), boardOf(theirs, cards - 1));
  const quality = +(Math.min(medianOf(myBoard), medianOf(theirBoard)) > ROUGH_NINE);
  // Early boards say less, so their leads are spread over the same classes.
  const stretch = cards === 2 ? 1.6 : cards === 3 ? 1.2 : 1;
  const leadClass = partOf(0.5 + (lead - 0.5) * stretch, LEADS);
  return (leadClass * SWINGS + +(swing > -0.1) + +(swing > 0.1)) * QUALITIES + quality;
}

/** My chance to beat their board at a showdown and, with cards to come, whether it rests on a draw. */
function classOfHolding(view: View, theirs: readonly Card[], draws: Draws): number {
  const { street } = view;
  const board = boardOf(theirs, theirs.length);
  if (street === 4) return partOf(1.2 * earlyChanceOf(view.rankMask, board) - 0.1, HOLDINGS);
  const { length, places, ways, total } = draws.list(view.rankMask, street, theirs);
  const beats = BEATS;
  const row = PLACES * board;
  const unit = 1 / CERTAIN;
  let sum = 0;
  let squares = 0;
  for (let i = 0; i < length; i++) {
    const chance = beats[row + places[i]!]! * unit;
    sum += ways[i]! * chance;
    squares += ways[i]! * chance * chance;
  }
  const chance = sum / total;
  // Finer near the top, where the raising is.
  const cube = chance * chance * chance;
  const strength = 0.75 * chance + 0.25 * cube * cube;
  if (street === 7) return partOf(strength, HOLDINGS);
  const variance = squares / total - chance * chance;
  const most = chance * (1 - chance);
  const drawing = variance > (street === 5 ? 0.58 : 0.5) * most * Math.sqrt(most);
  return 2 * partOf(strength, HOLDINGS / 2) + +drawing;
}
