// What an opponent may have in the hole: a weight for each of the 91 pairs of ranks, narrowed by how it has bet.
import type { Policy } from "./habits.ts";
import { HANDS } from "../outlook.ts";
import type { Turn } from "./turns.ts";

/** The two ranks of each pair, from 0 for an ace. */
export const FIRST: number[] = [];
export const SECOND: number[] = [];
for (let first = 0; first < 13; first++) {
  for (let second = first; second < 13; second++) {
    FIRST.push(first);
    SECOND.push(second);
  }
}
const PAIRS = FIRST.length;
const RANKS = Uint16Array.from(FIRST, (first, pair) => (1 << first) | (1 << SECOND[pair]!));

/** The chance that a hand with this outlook does what was done. */
export function likelihood(policy: Policy, did: Turn["did"], outlook: number): number {
  const folds = policy.folds(outlook);
  if (did === "fold") return folds;
  const raises = policy.raises(outlook);
  return (1 - folds) * (did === "raise" ? raises : 1 - raises);
}

export class Range {
  /** They add up to 1. */
  private readonly weights = new Float64Array(PAIRS);

  /** Starts again from the cards alone: `unseen[rank - 1]` of each rank could be in the hole. */
  reset(unseen: readonly number[]): this {
    let total = 0;
    for (let pair = 0; pair < PAIRS; pair++) {
      const first = unseen[FIRST[pair]!]!;
      const ways = FIRST[pair] === SECOND[pair] ? (first * (first - 1)) / 2 : first * unseen[SECOND[pair]!]!;
      total += this.weights[pair] = ways;
    }
    return this.scale(total);
  }

  /** Bayes' rule. On seventh street it goes by the first six cards. */
  narrow({ street, shown, did }: Turn, policy: Policy): this {
    const outlooks = HANDS[Math.min(street, 6)]!;
    let total = 0;
    for (let pair = 0; pair < PAIRS; pair++) {
      total += this.weights[pair]! *= likelihood(policy, did, outlooks[shown | RANKS[pair]!]!);
    }
    return this.scale(total);
  }

  /** The mean of something that depends on the hand's outlook at a turn. */
  mean({ street, shown }: Turn, of: (outlook: number) => number): number {
    const outlooks = HANDS[Math.min(street, 6)]!;
    let sum = 0;
    for (let pair = 0; pair < PAIRS; pair++) sum += this.weights[pair]! * of(outlooks[shown | RANKS[pair]!]!);
    return sum;
  }

  /** Fills `pairs` with pairs in proportion to their weights, in a random order. Even steps add less noise than draws. */
  deal(pairs: Uint8Array, random: () => number): void {
    let pair = 0;
    let room = this.weights[0]! * pairs.length - random();
    for (let i = 0; i < pairs.length; i++, room--) {
      while (room <= 0 && pair < PAIRS - 1) room += this.weights[++pair]! * pairs.length;
      const other = Math.floor(random() * (i + 1));
      pairs[i] = pairs[other]!;
      pairs[other] = pair;
    }
  }

  private scale(total: number): this {
    const factor = 1 / total;
    for (let pair = 0; pair < PAIRS; pair++) this.weights[pair]! *= factor;
    return this;
  }
}
