// Who takes the pots of a recorded hand, where players may muck and cards may stay unseen, and whether what the record
// says was paid fits that. Its amounts may be money with decimals.
import type { Hand } from "../../game/hand.js";
import { countBits, valueOfCards } from "../../game/low.js";
import { type Pot, potsOf, shareOf } from "../../game/pots.js";
import { atMostOne, listSeats } from "../../game/seats.js";
import type { PhhCard, PhhHand } from "../phh.js";
import { playerName } from "./cards.js";

/**
 * Whether a recorded hand follows the rules. `raked` is set where the winners got less than the pots held, and `field`
 * and `index` say where in the record a reason lies.
 */
export type Judgement =
  | { readonly kind: "agree"; readonly raked?: true }
  | { readonly kind: "differ" | "unjudged"; readonly reason: string; readonly field: string; readonly index?: number };

export const MOST_DECIMALS = 6;

/** Whether two amounts are the same, but for the noise of a tool that added binary fractions. */
function isClose(a: number, b: number): boolean {
  return a === b || Math.abs(a - b) < 1e-7;
}

/** The least power of ten that makes these amounts whole, or `null`. */
export function scaleOf(amounts: readonly number[]): number | null {
  for (let decimals = 0, scale = 1; decimals <= MOST_DECIMALS; decimals++, scale *= 10) {
    if (amounts.every((amount) => isClose(Math.round(amount * scale) / scale, amount))) return scale;
  }
  return null;
}

/** A pot, and the set of seats that share it. */
export interface PaidPot extends Pot {
  readonly winners: number;
}

/** What the record tells of a showdown. */
interface Showdown {
  /** Each seat's cards, a community card too. */
  readonly cards: readonly (readonly PhhCard[])[];
  /** The seats that mucked, in that order. */
  readonly mucks: readonly number[];
  /** What each seat paid into the main pot without buying a share of anyone else's chips. */
  readonly deadChips: readonly number[];
}

/** The best and the worst value that a seat's cards can have, whatever the unseen ones are. */
function valueRange(cards: Showdown["cards"], seat: number): { best: number; worst: number } {
  const left = Array<number>(13).fill(4);
  for (const card of new Set(cards.flat())) if (card !== null) left[+card >> 2]!--;
  const hand = cards[seat]!.filter((card) => card !== null).map(Number);
  const range = { best: Infinity, worst: 0 };
  const fill = (count: number, fromRank: number): void => {
    if (count === 7) {
      const value = valueOfCards(hand, 0, 7);
      range.best = Math.min(range.best, value);
      range.worst = Math.max(range.worst, value);
      return;
    }
    for (let rank = fromRank; rank < 13; rank++) {
      if (left[rank] === 0) continue;
      left[rank]!--;
      hand[count] = 4 * rank;
      fill(count + 1, rank);
      left[rank]!++;
    }
  };
  fill(hand.length, 0);
  return range;
}

/** The set of seats that take a pot, or 0 if an unseen card decides it. */
function winnersOf(hand: Hand, contenders: number, { cards, mucks }: Showdown): number {
  let showing = contenders;
  for (const seat of mucks) if (!atMostOne(showing)) showing &= ~(1 << seat);
  if (atMostOne(showing)) return showing;

  const winners = hand.lowestHands(showing);
  const seats = listSeats(showing);
  if (seats.every((seat) => !cards[seat]!.includes(null))) return winners;
  // The engine played with stand-ins for the unseen cards. Its answer holds only if no others could change it.
  const ranges = seats.map((seat) => ({ wins: ((winners >> seat) & 1) === 1, ...valueRange(cards, seat) }));
  const worstWinner = Math.max(...ranges.filter(({ wins }) => wins).map(({ worst }) => worst));
  const holds = ranges.every(({ wins, best }) =>
    wins ? atMostOne(winners) || best === worstWinner : best > worstWinner,
  );
  return holds ? winners : 0;
}

/** The pots of a hand that is over, the main pot first. */
export function payPots(hand: Hand, showdown: Showdown): PaidPot[] {
  const { deadChips } = showdown;
  const dead = deadChips.reduce((sum, chips) => sum + chips, 0);
  const invested = deadChips.map((chips, seat) => hand.invested(seat) - chips);
  return potsOf(invested, hand.live).map(({ chips, contenders }, index) => ({
    chips: index === 0 ? chips + dead : chips,
    contenders,
    winners: winnersOf(hand, contenders, showdown),
  }));
}

/** The most of a winner's share that can pass for rake. PHH sets no limit, and a room's drop can be much of a small pot. */
const MOST_RAKE = 0.5;

/** The pots of a hand that is over, and what a record may say of them. Amounts go by seat, in the record's units. */
class Pots {
  /** What each seat takes by the rules. */
  readonly due: readonly number[];
  /** The part of that which is its own bet, since nobody matched it. */
  readonly uncalled: readonly number[];
  private readonly seats: readonly number[];

  constructor(
    private readonly pots: readonly PaidPot[],
    bets: readonly number[],
    private readonly scale: number,
  ) {
    this.seats = [...bets.keys()];
    this.due = this.shares(({ chips, winners }, seat) => shareOf(chips, winners, seat));
    this.uncalled = bets.map((bet, seat) =>
      Math.min(this.due[seat]!, Math.max(0, bet - Math.max(...bets.toSpliced(seat, 1))) / scale),
    );
  }

  /** How the seats' takings fit, or `null` if they do not. One that is not known is `NaN`. */
  fit(taken: readonly number[]): Judgement | null {
    const matches = (shares: readonly number[]): boolean =>
      taken.every((amount, seat) => Number.isNaN(amount) || isClose(amount, shares[seat]!));
    if (matches(this.due)) return { kind: "agree" };
    // Money can be split more finely than it was bet: to the last decimal that is written, or exactly.
    const finer = Math.max(1, (scaleOf(taken.filter(Number.isFinite)) ?? 1) / this.scale);
    const fine = this.shares(({ chips, winners }, seat) => shareOf(chips * finer, winners, seat) / finer);
    const exact = this.shares(({ chips, winners }) => chips / countBits(winners));
    if (matches(fine) || matches(exact)) return { kind: "agree" };
    return this.isRaked(taken, exact) ? { kind: "agree", raked: true } : null;
  }

  /** Only winners are short, and those of the same pots alike, but for an odd chip of each pot that they share. */
  private isRaked(taken: readonly number[], exact: readonly number[]): boolean {
    const NOISE = 1e-7;
    const short = taken.map((amount, seat) => exact[seat]! - amount || 0);
    const oddChips = this.shares(({ winners }) => (atMostOne(winners) ? 0 : 1));
    const winAlike = (a: number, b: number): boolean =>
      this.pots.every(
        ({ winners, contenders }) => atMostOne(contenders) || ((winners >> a) & 1) === ((winners >> b) & 1),
      );
    return (
      short.reduce((sum, amount) => sum + amount) > NOISE &&
      short.every(
        (amount, seat) =>
          amount >= -oddChips[seat]! - NOISE &&
          amount <= MOST_RAKE * (exact[seat]! - this.uncalled[seat]!) + NOISE &&
          short.every(
            (other, rival) =>
              oddChips[seat] === 0 || !winAlike(seat, rival) || amount - other <= oddChips[seat]! + NOISE,
          ),
      )
    );
  }

  private shares(chipsOf: (pot: PaidPot, seat: number) => number): number[] {
    return this.seats.map(
      (seat) =>
        this.pots.reduce((sum, pot) => sum + ((pot.winners >> seat) & 1 ? chipsOf(pot, seat) : 0), 0) / this.scale,
    );
  }
}

function differ(field: string, verb: string, right: readonly number[], written: readonly number[]): Judgement {
  const wrong = right.flatMap((amount, seat) =>
    isClose(amount, written[seat]!)
      ? []
      : `${playerName(seat)} ${verb} ${Number(amount.toFixed(MOST_DECIMALS))}, not ${written[seat]}`,
  );
  return { kind: "differ", field, reason: `${field}: ${wrong.join("; ")}` };
}

/** Checks `finishing_stacks` and `winnings` against the pots, and against each other. `deadChips` are no bets. */
export function checkPayout(
  { startingStacks, finishingStacks, winnings }: PhhHand,
  hand: Hand,
  { pots, deadChips, scale }: { pots: readonly PaidPot[]; deadChips: readonly number[]; scale: number },
): Judgement {
  const bets = deadChips.map((dead, seat) => hand.invested(seat) - dead);
  const paid = new Pots(pots, bets, scale);
  const left = startingStacks.map((stack, seat) => (stack * scale - hand.invested(seat)) / scale);
  const taken = finishingStacks?.map((stack, seat) => stack - left[seat]!);
  const byStacks = taken ? paid.fit(taken) : { kind: "agree" as const };
  if (byStacks === null) {
    const right = left.map((stack, seat) => stack + paid.due[seat]!);
    return differ("finishing_stacks", "ends with", right, finishingStacks!);
  }
  if (winnings === null) return byStacks;

  // Writers differ on whether an uncalled bet counts among the winnings.
  const fits = [winnings.map((amount, seat) => amount + paid.uncalled[seat]!), winnings]
    .filter((amounts) => !taken?.some((amount, seat) => !Number.isNaN(amount) && !isClose(amount, amounts[seat]!)))
    .flatMap((amounts) => paid.fit(amounts) ?? []);
  const right = paid.due.map(
    (due, seat) => (Number.isFinite(taken?.[seat]) ? taken![seat]! : due) - paid.uncalled[seat]!,
  );
  return fits.find((fit) => !("raked" in fit)) ?? fits[0] ?? differ("winnings", "collects", right, winnings);
}
