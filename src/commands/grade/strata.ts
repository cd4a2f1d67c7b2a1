// Kinds of decision. A bot goes wrong in some far more than in others, and how often each comes up is known from the
// imagined hands. So the luck of meeting more than one's share of a costly kind can be taken out of the score.
import { type Hand, Intent } from "../../game/hand.js";
import { listSeats } from "../../game/seats.js";
import { type GradedHand, HOLDINGS } from "../../standings/grade.js";

/** By street, holding, whether a bet is faced, the reference's likeliest choice, and whose board is better. */
export const STRATA: number = 5 * HOLDINGS.length * 2 * 3 * 2;
/** A stratum's mean cost is taken as if it had had this many more decisions, at no cost. */
const SHRINKAGE = 8;

/** The row of `HOLDINGS` for a number of cards with these ranks: the top card of the best `wanted` of them. */
export function holdingOf(ranks: number, wanted: number): number {
  for (let lower = 1; lower < wanted; lower++) ranks &= ranks - 1;
  const top = ranks === 0 ? 14 : 32 - Math.clz32(ranks & -ranks);
  return HOLDINGS.findIndex(([, highest]) => top <= highest);
}

export function hasBetterBoard(hand: Hand): boolean {
  const own = hand.boardOf(hand.actor);
  return listSeats(hand.live).every((seat) => own <= hand.boardOf(seat));
}

/** The stratum of the actor's decision, where the reference's chances are these, by intent. */
export function stratumOf(hand: Hand, [fold, call, raise]: readonly number[]): number {
  const { street, actor } = hand;
  const holding = holdingOf(hand.deal.rankMask(actor, street), [3, 3, 4, 5, 5][street - 3]!);
  const likeliest = fold! > 0.5 ? Intent.Fold : raise! > call! ? Intent.Raise : Intent.Call;
  const situation = ((street - 3) * HOLDINGS.length + holding) * 2 + +hand.canFold();
  return (situation * 3 + likeliest) * 2 + +hasBetterBoard(hand);
}

/**
 * The chips that each hand scores: what its decisions gained on the reference, less the luck of its strata. A hand's
 * strata are priced from the other matches and from the earlier hands of its own, none of which it can have swayed.
 * Its surprises have a mean of zero, so no price can bias the score.
 */
export function scoresOf(hands: readonly GradedHand[], matchLength: number): number[] {
  /** By stratum: how many decisions fell in it, and what their hands cost from there on. */
  const [counts, costs] = [new Float64Array(STRATA), new Float64Array(STRATA)];
  const add = ({ decisions }: GradedHand, times: 1 | -1): void => {
    let rest = 0;
    for (const { stratum, cost } of decisions.toReversed()) {
      counts[stratum]! += times;
      costs[stratum]! += times * (rest += cost);
    }
  };
  for (const hand of hands) add(hand, 1);
  return hands.map((hand, index) => {
    if (index % matchLength === 0) for (const own of hands.slice(index, index + matchLength)) add(own, -1);
    let score = 0;
    for (const { cost } of hand.decisions) score -= cost;
    for (const [stratum, surprise] of hand.surprises)
      score += (surprise * costs[stratum]!) / (counts[stratum]! + SHRINKAGE);
    add(hand, 1);
    return score;
  });
}
