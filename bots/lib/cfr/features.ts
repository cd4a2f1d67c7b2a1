// What `cfr` knows of a decision: small whole numbers, read from the view. The bot and its trainer both use this file,
// so a change to what it returns needs a new format in file.ts, and new strategies.
import { rankOf, type View } from "razz-arena";
import { BEATS, boardOf, CERTAIN, earlyChanceOf, earlyMedianOf, medianOf, ranksOf } from "./boards.ts";
import { TIERS, RANK_COUNT } from "./draws.ts";
import { Prospect, readProspects } from "./prospects.ts";

export const enum Feature {
  /** Always 0. */
  None,
  /** The ranks of my first two cards. */
  Hole,
  MyDoor,
  TheirDoor,
  /** Every rank on a board. */
  MyBoard,
  TheirBoard,
  /** The two worst cards that count: see {@link shapeOf}. */
  MyShape,
  TheirShape,
  HandShape,
  /** The level of the last up card. */
  MyCatch,
  TheirCatch,
  /** My chance to win, for someone who sees only the boards. */
  Lead,
  RoughLead,
  /** My chance to beat their board, in 32, 16 and 6 steps. */
  Strength,
  HalfStrength,
  RoughStrength,
  /** How much of that chance rests on the cards to come. */
  Draw,
  /** How my hand stands among those that my board could hide. */
  Hidden,
  /** How many of my ranks are on their board, which makes a hidden pair less likely. */
  Shared,
  /** How many of my ranks they need: eights and lower that are not on their board. */
  Blocked,
  /** The bets on this street, and whether it began with a check or a bring-in. */
  Bets,
  /** The same, without the check from two bets on, and with three bets as four. */
  Facing,
  /** What each player had put in when the street began. */
  Pot,
  /** How the last street ended: with no bet, or with my bet, their bet, my raise or their raise called. */
  Ending,
  /** Who bet or raised last on that street: nobody, I or they. */
  Aggressor,
  /** How the last three streets ended. */
  Story,
  Count,
}

/** A card's level is 0 up to a five, then one more for each rank, and `PAIRED` if it pairs. */
const LEVELS = 10;
const PAIRED = LEVELS - 1;
const SHAPES = (LEVELS * (LEVELS + 1)) / 2;
const ENDINGS = 5;
/** By the small bets that each player has put in. */
const POTS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 10, 10, 10, 11];
const EIGHT_OR_LOWER = 0xff;

const prospects = new Float64Array(Prospect.Count);

/** How many values a feature has on a street. */
export function sizeOf(feature: Feature, street: number): number {
  switch (feature) {
    case Feature.Hole:
      return 91;
    case Feature.MyDoor:
    case Feature.TheirDoor:
      return 13;
    case Feature.MyBoard:
    case Feature.TheirBoard:
      return street === 4 ? 91 : street === 5 ? 377 : 1092;
    case Feature.MyShape:
    case Feature.TheirShape:
    case Feature.HandShape:
      return SHAPES;
    case Feature.MyCatch:
    case Feature.TheirCatch:
      return LEVELS;
    case Feature.Strength:
      return 32;
    case Feature.Lead:
    case Feature.HalfStrength:
      return 16;
    case Feature.Hidden:
      return 8;
    case Feature.RoughStrength:
    case Feature.Blocked:
    case Feature.Facing:
      return 6;
    case Feature.RoughLead:
    case Feature.Ending:
      return ENDINGS;
    case Feature.Draw:
    case Feature.Shared:
      return 4;
    case Feature.Aggressor:
      return 3;
    case Feature.Bets:
      return 10;
    case Feature.Pot:
      return street === 4 ? 5 : street === 5 ? 9 : 12;
    case Feature.Story:
      return street === 4 ? 5 : street === 5 ? 25 : 125;
    default:
      return 1;
  }
}

/** Sets the features up to `Blocked`. */
export function readCards(view: View, features: Int32Array): void {
  const { seat, street, rankMask } = view;
  const mine = view.upCards(seat);
  const theirs = view.upCards(1 - seat);
  features[Feature.MyDoor] = rankOf(mine[0]!) - 1;
  features[Feature.TheirDoor] = rankOf(theirs[0]!) - 1;
  features[Feature.HandShape] = shapeOf(rankMask, Math.min(street, 5));
  if (street === 3) {
    const { cards } = view;
    features[Feature.Hole] = pairOf(rankOf(cards[0]!) - 1, rankOf(cards[1]!) - 1);
    return;
  }

  const shown = mine.length;
  const myEarlier = ranksOf(mine, shown - 1);
  const theirEarlier = ranksOf(theirs, shown - 1);
  const myLast = 1 << (rankOf(mine[shown - 1]!) - 1);
  const theirLast = 1 << (rankOf(theirs[shown - 1]!) - 1);
  const myRanks = myEarlier | myLast;
  const theirRanks = theirEarlier | theirLast;
  features[Feature.MyCatch] = levelOf(myLast & ~myEarlier);
  features[Feature.TheirCatch] = levelOf(theirLast & ~theirEarlier);
  features[Feature.MyShape] = shapeOf(myRanks, shown);
  features[Feature.TheirShape] = shapeOf(theirRanks, shown);
  features[Feature.Shared] = Math.min(RANK_COUNT[rankMask & theirRanks]!, 3);
  features[Feature.Blocked] = Math.min(RANK_COUNT[rankMask & ~theirRanks & EIGHT_OR_LOWER]!, 5);

  const myBoard = boardOf(myRanks, shown);
  const theirBoard = boardOf(theirRanks, shown);
  const firstBoard = boardOf(1, shown);
  features[Feature.MyBoard] = myBoard - firstBoard;
  features[Feature.TheirBoard] = theirBoard - firstBoard;
  // Each board's middling hand against the other board.
  const lead = CERTAIN + winsOf(medianOf(myBoard), theirBoard) - winsOf(medianOf(theirBoard), myBoard);
  features[Feature.Lead] = (16 * lead) >> 17;
  features[Feature.RoughLead] = (5 * lead) >> 17;

  let strength: number;
  let tier: number;
  let draw = 0;
  if (street === 4) {
    strength = 1.2 * earlyChanceOf(rankMask, theirBoard) - 0.1;
    tier = earlyMedianOf(rankMask);
  } else {
    readProspects(rankMask, street, theirBoard, theirs, prospects);
    const chance = prospects[Prospect.Chance]!;
    // Finer near the top, where the raising is.
    const cube = chance * chance * chance;
    strength = 0.75 * chance + 0.25 * cube * cube;
    tier = (prospects[Prospect.MeanTier]! + 0.5) | 0;
    const most = chance * (1 - chance);
    if (street < 7) draw = partOf(prospects[Prospect.Variance]! / (most * Math.sqrt(most) + 1e-9), 4);
  }
  const step = partOf(strength, 32);
  features[Feature.Strength] = step;
  features[Feature.HalfStrength] = step >> 1;
  features[Feature.RoughStrength] = (6 * step + 3) >> 5;
  features[Feature.Hidden] = winsOf(tier, myBoard) >> 13;
  features[Feature.Draw] = draw;
}

/** Sets the features from `Bets` on. */
export function readBetting(view: View, features: Int32Array): void {
  const { seat, street, bets, history } = view;
  let paid = 0;
  let checked = 0;
  let story = 0;
  let ending = 0;
  let at = 3;
  for (let i = 0; i < history.length; i++) {
    const past = history[i]!;
    const { action } = past;
    if (past.street === street) {
      if (action === "check" || action === "bringIn") checked = 1;
      continue;
    }
    if (past.street > at) {
      story = ENDINGS * (story + ending);
      ending = 0;
      at++;
    }
    if (past.seat === seat) paid += past.chips;
    if (action === "bet" || action === "raise") ending = (ending > 0 ? 3 : 1) + +(past.seat !== seat);
  }
  features[Feature.Bets] = 2 * bets + checked;
  features[Feature.Facing] = bets < 2 ? 2 * bets + checked : Math.min(bets + 2, 5);
  features[Feature.Pot] = POTS[Math.min((paid / view.rules.smallBet) | 0, POTS.length - 1)]!;
  features[Feature.Ending] = ending;
  features[Feature.Aggressor] = ending > 2 ? ending - 2 : ending;
  features[Feature.Story] = (story + ending) % 125;
}

/** The chance that a final hand in this tier beats a board, in 16 bits. */
function winsOf(tier: number, board: number): number {
  return BEATS[TIERS * board + tier]!;
}

/** Which of `count` equal parts of 0 to 1 a value is in, or nearest to. */
export function partOf(value: number, count: number): number {
  return Math.max(0, Math.min((value * count) | 0, count - 1));
}

/** A number for two values, in either order. */
export function pairOf(a: number, b: number): number {
  return a > b ? ((a * (a + 1)) >> 1) + b : ((b * (b + 1)) >> 1) + a;
}

/** The level of the lowest of some ranks. If there are none, the card that would be there is a pair. */
function levelOf(ranks: number): number {
  return ranks === 0 ? PAIRED : Math.max(0, 27 - Math.clz32(ranks & -ranks));
}

/** The levels of the two worst of the best `count` cards with these ranks. */
function shapeOf(ranks: number, count: number): number {
  for (let i = 2; i < count; i++) ranks &= ranks - 1;
  return pairOf(levelOf(ranks), levelOf(ranks & (ranks - 1)));
}
