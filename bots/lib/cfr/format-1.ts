// Reads the first format of strategy, which is for `classic` alone. It has a byte for each spot: a street, a class of
// boards, a class of holding and a context of betting. What this file returns is fixed by the files that exist.
import { type Card, rankOf, type View, type Weights } from "razz-arena";
import { BEATS, boardOf, CERTAIN, earlyChanceOf, leadOf, medianOf, ranksOf } from "./boards.ts";
import { Draws, TIERS } from "./draws.ts";
import { pairOf, partOf } from "./features.ts";

const BOARDS = 54;
const HOLDINGS = 36;
/** Five ways for the last street to end, and ten turns on this one. */
const CONTEXTS_PER_POT = 50;
/** From fourth street on, the small bets that each player has put in at which a larger class of pot begins. */
const POT_STEPS = [
  [2, 3],
  [2, 3, 4, 5],
  [3, 5, 6, 8],
  [4, 6, 8, 11],
];
/** The tier of a 9-8-3 low. */
const ROUGH_NINE = 30;

/** The first spot of each street from fourth, and then the end. */
const FIRSTS = [13 * 13 * 91 * 4];
for (const steps of POT_STEPS) FIRSTS.push(FIRSTS.at(-1)! + BOARDS * HOLDINGS * (steps.length + 1) * CONTEXTS_PER_POT);
export const SPOTS = FIRSTS.at(-1)!;

const draws = new Draws();

/** A spot's byte has its fifteenths to fold in the high four bits, and to raise in the low. */
export function weightsOfByte(byte: number): Weights {
  return { fold: byte >> 4, call: 15 - (byte >> 4) - (byte & 15), raise: byte & 15 };
}

export function spotOf(view: View): number {
  const { seat, street } = view;
  const mine = view.upCards(seat);
  const theirs = view.upCards(1 - seat);
  if (street === 3) {
    const [a, b, myDoor, theirDoor] = [...view.cards, theirs[0]!].map((card) => rankOf(card) - 1);
    return ((13 * myDoor! + theirDoor!) * 91 + pairOf(a!, b!)) * 4 + view.bets - 1;
  }
  const steps = POT_STEPS[street - 4]!;
  const bucket = classOfBoards(mine, theirs) * HOLDINGS + classOfHolding(view, theirs);
  return FIRSTS[street - 4]! + bucket * (steps.length + 1) * CONTEXTS_PER_POT + contextOf(view, steps);
}

function contextOf(view: View, steps: readonly number[]): number {
  const { seat, street, bets } = view;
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
  const pot = steps.filter((step) => paid >= step * view.rules.smallBet).length;
  return pot * CONTEXTS_PER_POT + 10 * ending + 2 * bets + checked;
}

const boardAt = (upCards: readonly Card[], cards: number): number => boardOf(ranksOf(upCards, cards), cards);

/** Nine steps of lead, three of how the last up cards moved it, and whether the better board is rough. */
function classOfBoards(mine: readonly Card[], theirs: readonly Card[]): number {
  const cards = mine.length;
  const myBoard = boardAt(mine, cards);
  const theirBoard = boardAt(theirs, cards);
  const lead = leadOf(myBoard, theirBoard);
  const swing = lead - leadOf(boardAt(mine, cards - 1), boardAt(theirs, cards - 1));
  const rough = +(Math.min(medianOf(myBoard), medianOf(theirBoard)) > ROUGH_NINE);
  const stretch = cards === 2 ? 1.6 : cards === 3 ? 1.2 : 1;
  return (partOf(0.5 + (lead - 0.5) * stretch, 9) * 3 + +(swing > -0.1) + +(swing > 0.1)) * 2 + rough;
}

/** My chance to beat their board at a showdown and, with cards to come, whether it rests on a draw. */
function classOfHolding(view: View, theirs: readonly Card[]): number {
  const { street } = view;
  const board = boardAt(theirs, theirs.length);
  if (street === 4) return partOf(1.2 * earlyChanceOf(view.rankMask, board) - 0.1, HOLDINGS);
  const { length, tiers, ways, total } = draws.list(view.rankMask, street, theirs);
  let sum = 0;
  let squares = 0;
  for (let i = 0; i < length; i++) {
    const chance = BEATS[TIERS * board + tiers[i]!]! * (1 / CERTAIN);
    sum += ways[i]! * chance;
    squares += ways[i]! * chance * chance;
  }
  const chance = sum / total;
  const cube = chance * chance * chance;
  const strength = 0.75 * chance + 0.25 * cube * cube;
  if (street === 7) return partOf(strength, HOLDINGS);
  const variance = squares / total - chance * chance;
  const most = chance * (1 - chance);
  const drawing = variance > (street === 5 ? 0.58 : 0.5) * most * Math.sqrt(most);
  return 2 * partOf(strength, HOLDINGS / 2) + +drawing;
}
