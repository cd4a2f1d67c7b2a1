// Who takes the pots of a recorded hand, where players may muck and cards may stay unseen, and whether what the record
// says was paid fits that. Its amounts may be money with decimals. Lists go by seat.
import type { Hand } from "../game/hand.js";
import { countBits, valueOfCards } from "../game/low.js";
import { potsOf, shareOf } from "../game/pots.js";
import { atMostOne, listSeats } from "../game/seats.js";
import { type PhhHand, playerName } from "./phh.js";
import { type HandFacts, type PaidPot, takenBy } from "./story.js";

/**
 * Whether a recorded hand follows the rules. `raked` is set where the winners got less than the pots held, and `field`
 * and `index` say where in the record a reason lies.
 */
export type Judgement =
  | { readonly kind: "agree"; readonly raked?: true }
  | { readonly kind: "differ" | "unjudged"; readonly reason: string; readonly field: string; readonly index?: number };

export const MOST_DECIMALS = 6;
/** Of a tool that added binary fractions. */
const NOISE = 1e-7;
/** The most of a winner's share that can pass for rake. PHH sets no limit, and a room's drop can be much of a small pot. */
const MOST_RAKE = 0.5;

function isClose(a: number, b: number): boolean {
  return a === b || Math.abs(a - b) < NOISE;
}

/** The least power of ten that makes these amounts whole, or `null`. */
export function scaleOf(amounts: readonly number[]): number | null {
  for (let scale = 1; scale <= 10 ** MOST_DECIMALS; scale *= 10)
    if (amounts.every((amount) => isClose(Math.round(amount * scale) / scale, amount))) return scale;
  return null;
}

/** The best and the worst value that a seat's cards can have, whatever the unseen ones are. */
function valueRange(cards: HandFacts["cards"], seat: number): { best: number; worst: number } {
  const left = Array<number>(13).fill(4);
  const hand = cards[seat]!.filter((card) => card !== null).map(Number);
  if (hand.length < 7) for (const card of new Set(cards.flat())) if (card !== null) left[+card >> 2]!--;
  let [best, worst] = [Infinity, 0];
  const fill = (count: number, fromRank: number): void => {
    if (count === 7) {
      const value = valueOfCards(hand, 0, 7);
      [best, worst] = [Math.min(best, value), Math.max(worst, value)];
      return;
    }
    for (let rank = fromRank; rank < 13; rank++) {
      hand[count] = 4 * rank;
      if (left[rank]!-- > 0) fill(count + 1, rank);
      left[rank]!++;
    }
  };
  fill(hand.length, 0);
  return { best, worst };
}

/** The set of seats that take a pot, or 0 if an unseen card decides it. */
function winnersOf(contenders: number, { cards, mucks }: HandFacts): number {
  let showing = contenders;
  for (const seat of mucks) if (!atMostOne(showing)) showing &= ~(1 << seat);
  if (atMostOne(showing)) return showing;
  const ranges = listSeats(showing).map((seat) => ({ seat, ...valueRange(cards, seat) }));
  const toBeat = Math.min(...ranges.map(({ worst }) => worst));
  const mayWin = ranges.filter(({ best }) => best <= toBeat);
  const isSure = mayWin.length === 1 || mayWin.every(({ best, worst }) => best === worst);
  return isSure ? mayWin.reduce((seats, { seat }) => seats | (1 << seat), 0) : 0;
}

/** The pots of a hand that is over, the main pot first. That one also takes what was put in besides the `bets`. */
export function payPots(hand: Hand, bets: readonly number[], facts: HandFacts): PaidPot[] {
  const dead = bets.reduce((left, bet) => left - bet, hand.pot);
  return potsOf(bets, hand.live).map(({ chips, contenders }, index) => ({
    chips: index === 0 ? chips + dead : chips,
    contenders,
    winners: winnersOf(contenders, facts),
  }));
}

function differ(field: string, verb: string, right: readonly number[], written: readonly number[]): Judgement {
  const wrong = right.flatMap((amount, seat) =>
    isClose(amount, written[seat]!)
      ? []
      : `${playerName(seat)} ${verb} ${Number(amount.toFixed(MOST_DECIMALS))}, not ${written[seat]}`,
  );
  return { kind: "differ", field, reason: `${field}: ${wrong.join("; ")}` };
}

/** Whether takings are these, as far as they are known. One that is not is `NaN`. */
function matches(taken: readonly number[], shares: readonly number[]): boolean {
  return taken.every((amount, seat) => Number.isNaN(amount) || isClose(amount, shares[seat]!));
}

/** Checks `finishing_stacks` and `winnings` against the pots, and against each other. */
export function checkPayout(
  { startingStacks, finishingStacks, winnings }: PhhHand,
  hand: Hand,
  bets: readonly number[],
  pots: readonly PaidPot[],
  scale: number,
): Judgement {
  const shares = (share: typeof shareOf): number[] => bets.map((_, seat) => takenBy(seat, pots, share) / scale);
  const due = shares(shareOf);
  /** The part of that which is a seat's own bet, since nobody matched it. */
  const uncalled = bets.map((bet, seat) =>
    Math.min(due[seat]!, Math.max(0, bet - Math.max(...bets.toSpliced(seat, 1))) / scale),
  );
  const winAlike = (a: number, b: number): boolean =>
    pots.every(({ winners, contenders }) => atMostOne(contenders) || ((winners >> a) & 1) === ((winners >> b) & 1));

  const fit = (taken: readonly number[]): Judgement | null => {
    if (matches(taken, due)) return { kind: "agree" };
    // Money can be split more finely than it was bet: to the last decimal that is written, or exactly.
    const finer = Math.max(1, (scaleOf(taken.filter(Number.isFinite)) ?? 1) / scale);
    const fine = shares((chips, winners, seat) => shareOf(chips * finer, winners, seat) / finer);
    const exact = shares((chips, winners) => chips / countBits(winners));
    if (matches(taken, fine) || matches(taken, exact)) return { kind: "agree" };
    // With rake, only winners are short, and those of the same pots alike, but for an odd chip of each pot that they share.
    const short = taken.map((amount, seat) => exact[seat]! - amount || 0);
    const odd = shares((_, winners) => (atMostOne(winners) ? 0 : 1));
    const isRake = (amount: number, seat: number): boolean =>
      amount >= -odd[seat]! - NOISE &&
      amount <= MOST_RAKE * (exact[seat]! - uncalled[seat]!) + NOISE &&
      short.every((other, rival) => odd[seat] === 0 || !winAlike(seat, rival) || amount - other <= odd[seat]! + NOISE);
    return short.reduce((sum, amount) => sum + amount) > NOISE && short.every(isRake)
      ? { kind: "agree", raked: true }
      : null;
  };

  const left = startingStacks.map((stack, seat) => (stack * scale - hand.invested(seat)) / scale);
  const taken = left.map((stack, seat) => (finishingStacks?.[seat] ?? NaN) - stack);
  const ends = left.map((stack, seat) => stack + due[seat]!);
  const byStacks = fit(taken) ?? differ("finishing_stacks", "ends with", ends, finishingStacks!);
  if (byStacks.kind === "differ" || winnings === null) return byStacks;

  // Writers differ on whether an uncalled bet counts among the winnings.
  const fits = [winnings.map((amount, seat) => amount + uncalled[seat]!), winnings]
    .filter((amounts) => matches(taken, amounts))
    .flatMap((amounts) => fit(amounts) ?? []);
  const right = taken.map((amount, seat) => (Number.isFinite(amount) ? amount : due[seat]!) - uncalled[seat]!);
  return fits.find((each) => !("raked" in each)) ?? fits[0] ?? differ("winnings", "collects", right, winnings);
}
