// A cheap guess at what a seat will win. Nothing here can bias a result: a poor guess only takes out less noise.
import { Intent, type Hand } from "../game/hand.js";
import { lowestSeat } from "../game/seats.js";
import { outlookAt, outlooks } from "./luck-outlook.js";

/** An edge and a swing are whole numbers, in this many parts of one. */
export const SCALE = 256;

// By street, from third.
/** How a lead in outlook turns into a chance: more is flatter. */
const SPREAD = [1.8, 1.8, 1.6, 2.1, 2.1];
/** What the bets to come add to an edge: at all, for two strong hands, and against a wide gap, which ends in a fold. */
const BETS = [1.2, 2, 1.9, 1.6, 0.6];
const STRONG = [3, 4.5, 2.5, 1.2, 0.8];
const GAP = [1, 2.2, 2.2, 2.2, 0.8];

/** One seat's position against the other live ones, which count as one rival: the best of them. */
export class Estimate {
  /** After {@link face}: the part of the seat's winnings that each rival pays. */
  readonly shares: Float64Array = new Float64Array(8);
  /** After {@link tryRanks}, by rank from 0: the chance to win the showdown, less the chance to lose it. */
  readonly edges: Int32Array = new Int32Array(13);
  /** The same for the bets to come. */
  readonly swings: Int32Array = new Int32Array(13);
  private readonly table = outlooks();
  private readonly outlook = new Int32Array(8);
  private rivalMean = 0.5;
  private rivalVariance = 0.5;

  /** Notes that a seat holds its first `count` cards. */
  hold(hand: Hand, seat: number, count: number): void {
    this.outlook[seat] = outlookAt(count, count === 0 ? 0 : hand.deal.rankMask(seat, count));
  }

  /** Sizes up some rivals, by the cards that they were last noted to hold. */
  face(rivals: number): void {
    const { table, outlook, shares } = this;
    let mean = 0;
    let variance = 0;
    let total = 0;
    for (let rest = rivals; rest !== 0; rest &= rest - 1) {
      const seat = lowestSeat(rest);
      const own = table[outlook[seat]!]!;
      const spread = table[outlook[seat]! + 1]!;
      if (rest === rivals) {
        mean = own;
        variance = spread;
      } else {
        // The lower of two uncertain scores is a little below either's mean.
        const gap = own - mean;
        const width = Math.sqrt(gap * gap + 0.64 * (variance + spread) + 1e-6);
        mean = (mean + own - width) / 2;
        variance = spread + (variance - spread) * (0.5 + (0.5 * gap) / width);
      }
      const fourth = own * own * own * own;
      total += shares[seat] = 1 / (fourth * fourth);
    }
    for (let rest = rivals; rest !== 0; rest &= rest - 1) shares[lowestSeat(rest)]! /= total;
    this.rivalMean = mean;
    this.rivalVariance = variance;
  }

  /** Tries each rank as a seat's card with this index. */
  tryRanks(hand: Hand, seat: number, index: number): void {
    const { table, edges, swings, rivalMean, rivalVariance } = this;
    const ranks = index === 0 ? 0 : hand.deal.rankMask(seat, index);
    const stage = Math.max(0, index - 2);
    const spread = SPREAD[stage]!;
    const bets = BETS[stage]!;
    const strong = STRONG[stage]!;
    const gap = GAP[stage]!;
    for (let rank = 0; rank < 13; rank++) {
      const at = outlookAt(index + 1, ranks | (1 << rank));
      const lead = rivalMean - table[at]!;
      const edge = lead / Math.sqrt(lead * lead + spread * (rivalVariance + table[at + 1]!) + 1e-6);
      edges[rank] = SCALE * edge;
      swings[rank] = SCALE * (edge * (bets + strong * (1.4 - rivalMean - table[at]!)) - 2 * gap * lead);
    }
  }

  /** The chips that a swing of one is worth, where nobody is short. */
  swingStake(hand: Hand, pot: number, rivals: number): number {
    return hand.rules.bigBet * (0.25 + 0.15 * rivals) + pot / 16;
  }

  /** How many more chips the actor can expect from an intent than from a call. */
  gainOver(hand: Hand, intent: Intent): number {
    const { table, rivalMean, rivalVariance } = this;
    const at = this.outlook[hand.actor]!;
    const lead = rivalMean - table[at]!;
    const edge = lead / Math.sqrt(lead * lead + 1.5 * (rivalVariance + table[at + 1]!) + 1e-6);
    if (intent === Intent.Raise) return hand.canRaise() ? 0.5 * edge * hand.betSize : 0;
    const owed = hand.toCall(hand.actor);
    return owed === 0 || hand.isBringIn ? 0 : owed - ((1 + edge) / 2) * (hand.pot + owed);
  }
}
