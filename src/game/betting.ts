import { History, Move } from "./history.js";
import { integers } from "./integers.js";
import { countBits } from "./low.js";
import { MAX_BETS, mostBet, resolveRules, type Rules, startingStacks } from "./rules.js";
import { atMostOne, lowestSeat, MAX_SEATS, seatAfter } from "./seats.js";

/** What a player means to do. Each is always legal: see {@link Betting.act}. */
export const enum Intent {
  Fold,
  Call,
  Raise,
}

/** By `Move`: the intent that makes it. */
const INTENT_OF_MOVE = [Intent.Call, Intent.Call, Intent.Call, Intent.Raise, Intent.Raise, Intent.Fold];

/** Offsets in `cells`, each of a block with one cell for a seat. */
export const enum BySeat {
  /** What the seat has bet, over all streets. */
  Paid = 0,
  Ante = 8,
  /** What it has to bet with, after its ante. */
  Limit = 16,
  /** What it took from the pots. */
  Won = 24,
  /** The street on which the hand ended for it, or {@link SHOWDOWN}. */
  Exit = 32,
  Size = 40,
}

/** Offsets in `cells`, each of a block with one cell for a street: how things stood as its cards were dealt. */
const enum ByStreet {
  Pot = BySeat.Size,
  Live = Pot + 8,
  Bet = Live + 8,
  End = Bet + 8,
}

/** In place of a street: the one after seventh. */
export const SHOWDOWN = 8;

/** What a hand is played for: the rules, and what follows from them and from the stacks. It never changes. */
export class Stakes {
  readonly rules: Rules;
  readonly seats: number;
  /** By seat: its ante, or all that it has if that is less; and what it then has to bet with. */
  readonly antes: readonly number[];
  readonly limits: readonly number[];
  readonly allAntes: number;
  readonly equalAntes: boolean;
  /** The set of seats that have chips after the ante. */
  readonly able: number;
  readonly cap: number;
  readonly bySuit: boolean;
  /** The bring-in is less than a full bet, so its player may have a choice. */
  readonly hasSmallBringIn: boolean;
  /** Nobody can run out of chips, so the rules for all-ins can be skipped. */
  readonly deep: boolean;

  constructor(rules: Rules, stacks: readonly number[], antes?: readonly number[]) {
    this.rules = rules;
    this.seats = stacks.length;
    this.antes = stacks.map((stack, seat) => Math.min(antes?.[seat] ?? rules.ante, stack));
    this.limits = stacks.map((stack, seat) => stack - this.antes[seat]!);
    this.allAntes = this.antes.reduce((sum, ante) => sum + ante);
    this.equalAntes = this.antes.every((ante) => ante === this.antes[0]);
    this.able = this.limits.reduce((seats, limit, seat) => seats | (+(limit > 0) << seat), 0);
    this.cap = rules.cap === "none" ? 4 * MAX_BETS : rules.cap;
    this.bySuit = rules.bringInTie === "suit";
    this.hasSmallBringIn = rules.bringIn < rules.smallBet;
    this.deep = this.limits.every((limit) => limit > mostBet(rules));
  }
}

const CLASSIC = resolveRules();
const HEADS_UP = new Stakes(CLASSIC, startingStacks(CLASSIC, 2));

/**
 * The half of the engine that knows no cards: what each seat owes, who may raise, and whose turn it is.
 *
 * Only the methods change the fields. Sets of seats are bit masks. `bet` and `level` count from the start of the hand,
 * not of the street: everyone with chips ends a street having paid the same, so nothing per seat has to be reset.
 * Here and in the rest of the hot loop, `| 0` and `=== true` each spare V8 a check.
 */
export abstract class Betting {
  readonly history: History;

  /** The seat to act, or -1 when the hand is over. */
  actor = -1;
  street = 3;
  pot = 0;
  betSize = 0;
  /** Full bets on this street. */
  bets = 0;
  /** Whether the actor is choosing between posting the bring-in and opening for a full bet. */
  isBringIn = false;
  /** A seat, or -1. */
  bringInSeat = -1;
  /** The last seat to bet or raise in this hand, or -1. */
  lastRaiser = -1;
  /** The seats that have not folded. */
  live = 0;
  /** The live seats with chips behind. */
  able = 0;
  /** The seats that have bet or raised in this hand. */
  raisers = 0;
  /** The length of the history when this street began. */
  streetStart = 0;

  protected readonly cells: Int32Array = integers(ByStreet.End);
  /** Until some hand on the thread is given others, V8 takes these for constants, and drops the rules that they rule out. */
  stakes: Stakes;

  /** The seats that must still act on this street. */
  private due = 0;
  /** The seats that acted before a short all-in, and since the last full bet: they must answer it, but may not raise. */
  private barred = 0;
  /** What was posted as the bring-in. */
  private posted = 0;
  /** The amount to match. */
  private bet = 0;
  /** The amount at which the last full bet stood. */
  private level = 0;
  /** The bet when this street began. */
  private floor = 0;

  constructor(stakes: Stakes = HEADS_UP, mostSeats: number = MAX_SEATS) {
    this.history = new History(mostSeats);
    this.stakes = stakes;
    this.noteStacks();
  }

  get rules(): Rules {
    return this.stakes.rules;
  }

  get seats(): number {
    return this.stakes.seats;
  }

  /** Sets the stakes and the stacks, one for each seat, for the hands that follow. */
  setTable(rules: Rules, stacks: readonly number[], antes?: readonly number[]): this {
    this.stakes = new Stakes(rules, stacks, antes);
    this.noteStacks();
    return this;
  }

  /** Sets a table of this size, with the stacks that the rules give. */
  setRules(rules: Rules, seats: number): this {
    return this.setTable(rules, startingStacks(rules, seats));
  }

  /**
   * Plays the actor's turn. A fold puts in nothing that it need not: it checks when that is free, and posts at the
   * bring-in. A raise calls when no raise is allowed. It returns the next actor.
   */
  act(intent: Intent): number {
    const seat = this.actor | 0;
    // Looked up first, so that the processor has it by the time that it is needed.
    const next = this.nextInTurn();
    if (intent === Intent.Raise && this.canRaise()) this.raise(seat, this.raiseTotal(seat));
    else if (this.stakes.hasSmallBringIn && this.isBringIn === true) this.postBringIn(seat);
    // What is owed is asked first: the processor can predict that, and not the intent.
    else if (this.cells[BySeat.Paid | seat]! < this.bet && intent === Intent.Fold) this.giveUp(seat);
    else this.call(seat);
    return this.passTurn(seat, next);
  }

  /** Raises to an amount on this street. Only a recorded hand gives anything but {@link fullRaise}. */
  raiseTo(amount: number): void {
    const next = this.nextInTurn();
    this.raise(this.actor, this.floor + amount);
    this.passTurn(this.actor, next);
  }

  /** Folds the actor, even with nothing owed, as only a recorded hand does. */
  fold(): void {
    const next = this.nextInTurn();
    this.giveUp(this.actor);
    this.passTurn(this.actor, next);
  }

  /** The intent that makes an action of the history. */
  intentAt(index: number): Intent {
    return INTENT_OF_MOVE[this.history.kindAt(index)]!;
  }

  /** Whether a fold would give the hand up, and not check or post the bring-in. */
  canFold(): boolean {
    return !this.isBringIn && this.toCall(this.actor) > 0;
  }

  /** Whether the actor may bet or raise. */
  canRaise(): boolean {
    if (this.isCapped()) return false;
    return this.stakes.deep || (this.isOpenTo(this.actor) && this.canGoBeyond(this.actor, this.bet));
  }

  /** What the actor's bet or raise would go to, on this street. */
  fullRaise(): number {
    return this.raiseTotal(this.actor) - this.floor;
  }

  /** What a call would cost this seat. */
  toCall(seat: number): number {
    const bet = this.isBringIn ? this.rules.bringIn : this.bet;
    return Math.min(bet, this.cells[BySeat.Limit | seat]!) - this.cells[BySeat.Paid | seat]!;
  }

  /** How many players must still act after the actor, if the actor calls. */
  dueAfterCall(): number {
    const seat = this.actor;
    const others = this.due & ~(1 << seat);
    const leavesNoRival = this.toCall(seat) === this.stackOf(seat) && atMostOne(this.able & ~(1 << seat));
    if (others === 0 || !leavesNoRival) return countBits(others);
    const most = Math.max(this.mostPaid(), this.cells[BySeat.Limit | seat]!);
    return this.cells[BySeat.Paid | lowestSeat(others)]! < Math.min(this.bet, most) ? 1 : 0;
  }

  /** What a seat has put in on this street. */
  putIn(seat: number): number {
    return Math.max(0, this.cells[BySeat.Paid | seat]! - this.floor);
  }

  /** What a seat has put in over the hand, its ante too. */
  invested(seat: number): number {
    return (this.cells[BySeat.Ante | seat]! + this.cells[BySeat.Paid | seat]!) | 0;
  }

  /** A seat's chips behind. */
  stackOf(seat: number): number {
    return this.cells[BySeat.Limit | seat]! - this.cells[BySeat.Paid | seat]!;
  }

  /** 1 if a seat has put in chips of its own free will, more than its ante and the bring-in, and otherwise 0. */
  entered(seat: number): number {
    // `posted` for the seat that brought in, and 0 for the others, with no branch.
    const forced = this.posted & (((seat ^ this.bringInSeat) - 1) >> 31);
    return (forced - this.cells[BySeat.Paid | seat]!) >>> 31;
  }

  isLive(seat: number): boolean {
    return ((this.live >> seat) & 1) === 1;
  }

  /** The pot as the cards of a street were dealt. The hand must have reached that street. */
  potAt(street: number): number {
    return street > 3 ? this.cells[ByStreet.Pot | street]! : this.stakes.allAntes;
  }

  /** The seats that were dealt that street. */
  liveAt(street: number): number {
    return street > 3 ? this.cells[ByStreet.Live | street]! : ~(-1 << this.seats);
  }

  /** What a seat had put in by then, its ante too. */
  investedAt(seat: number, street: number): number {
    const bet = street > 3 ? this.cells[ByStreet.Bet | street]! : 0;
    return this.cells[BySeat.Ante | seat]! + Math.min(this.cells[BySeat.Paid | seat]!, bet);
  }

  /** Nobody must act: the street is over, and the hand too if only one seat is live. */
  protected abstract endStreet(): void;

  /** Takes the antes and the bring-in, which falls to `seat`, and plays on to the first decision. */
  protected openThirdStreet(seat: number): void {
    const { bringIn, smallBet } = this.rules;
    const able = this.stakes.able;
    this.history.clear();
    this.street = 3;
    this.betSize = smallBet;
    this.pot = this.stakes.allAntes;
    this.live = ~(-1 << this.seats);
    this.able = this.due = able;
    this.bets = this.bet = this.level = this.floor = this.barred = this.streetStart = this.raisers = this.posted = 0;
    this.lastRaiser = -1;
    this.bringInSeat = this.actor = seat;
    this.isBringIn = false;
    if (!this.stakes.deep && able === 1 << seat) {
      this.bringInSeat = -1;
      this.endStreet();
    } else if (this.stakes.hasSmallBringIn && this.canGoBeyond(seat, bringIn)) {
      this.isBringIn = true;
    } else {
      this.postBringIn(seat);
      // With rivals left the street cannot end here, and saying so keeps a copy of `endStreet` out of the hot code.
      if (!this.stakes.deep && atMostOne(this.able)) this.passTurn(seat, this.nextInTurn());
      else this.actor = seatAfter((this.due &= ~(1 << seat)), seat);
    }
  }

  /** Moves on to the next street, whether or not it will have betting. */
  protected nextStreet(): void {
    const street = (this.street = (this.street + 1) & 7);
    this.cells[ByStreet.Pot | street] = this.pot;
    this.cells[ByStreet.Live | street] = this.live;
    this.cells[ByStreet.Bet | street] = this.bet;
  }

  /** Begins the betting on a later street, with `opener`, or the next seat that has chips. */
  protected openStreet(opener: number): void {
    if (this.street === 5) this.betSize = this.rules.bigBet;
    this.floor = this.level = this.bet;
    this.bets = this.barred = 0;
    this.streetStart = this.history.length;
    this.due = this.able;
    this.actor = this.stakes.deep ? opener : seatAfter(this.able, (opener + 7) & 7);
  }

  protected copyBetting(other: Betting): void {
    this.history.copyFrom(other.history);
    this.cells.set(other.cells);
    this.stakes = other.stakes;
    this.actor = other.actor;
    this.street = other.street;
    this.pot = other.pot;
    this.betSize = other.betSize;
    this.bets = other.bets;
    this.isBringIn = other.isBringIn;
    this.bringInSeat = other.bringInSeat;
    this.lastRaiser = other.lastRaiser;
    this.live = other.live;
    this.able = other.able;
    this.raisers = other.raisers;
    this.streetStart = other.streetStart;
    this.due = other.due;
    this.barred = other.barred;
    this.posted = other.posted;
    this.bet = other.bet;
    this.level = other.level;
    this.floor = other.floor;
  }

  private noteStacks(): void {
    const { antes, limits } = this.stakes;
    for (let seat = 0; seat < this.seats; seat++) {
      this.cells[BySeat.Ante | seat] = antes[seat]!;
      this.cells[BySeat.Limit | seat] = limits[seat]!;
    }
  }

  private isCapped(): boolean {
    return this.bets >= this.stakes.cap;
  }

  /** Whether the betting is open to a seat that must act: it has not acted since the last full bet. */
  private isOpenTo(seat: number): boolean {
    return ((this.barred >> seat) & 1) === 0;
  }

  /** A full bet ends at least half a bet size above the level. Only an all-in can be less. */
  private isFullBet(total: number): boolean {
    return this.stakes.deep || 2 * (total - this.level) >= this.betSize;
  }

  /** A full bet moves the level, counts toward the cap, and reopens the betting to everyone. */
  private reopenAt(total: number): void {
    this.level = total;
    this.bets = (this.bets + 1) | 0;
    this.barred = 0;
  }

  /** A short all-in does not reopen the betting: those who have acted may only call or fold. */
  private barThoseWhoActed(): void {
    this.barred |= this.able & ~this.due;
  }

  /** Whether both this seat and one of its rivals can bet more than `amount`. */
  private canGoBeyond(seat: number, amount: number): boolean {
    if (this.cells[BySeat.Limit | seat]! <= amount) return false;
    for (let rivals = this.able & ~(1 << seat); rivals !== 0; rivals &= rivals - 1) {
      if (this.cells[BySeat.Limit | lowestSeat(rivals)]! > amount) return true;
    }
    return false;
  }

  private raiseTotal(seat: number): number {
    const total = (this.level + this.betSize) | 0;
    return this.stakes.deep ? total : Math.min(total, this.cells[BySeat.Limit | seat]!);
  }

  /** Brings what a seat has bet up to `total`, or all-in, and returns what that took. */
  private pay(seat: number, total: number): number {
    const { cells } = this;
    if (!this.stakes.deep && total >= cells[BySeat.Limit | seat]!) {
      total = cells[BySeat.Limit | seat]!;
      this.able &= ~(1 << seat);
    }
    const chips = (total - cells[BySeat.Paid | seat]!) | 0;
    cells[BySeat.Paid | seat] = total;
    this.pot = (this.pot + chips) | 0;
    return chips;
  }

  private postBringIn(seat: number): void {
    const { bringIn, smallBet } = this.rules;
    const chips = (this.posted = this.pay(seat, bringIn));
    if (chips > 0) this.history.add(seat, 3, Move.BringIn, chips);
    // A bring-in of a whole small bet is the street's first full bet, even if less was posted.
    if (!this.stakes.hasSmallBringIn) this.reopenAt(smallBet);
    this.bet = bringIn;
    this.isBringIn = false;
    this.due = this.able;
  }

  private call(seat: number): void {
    const chips = this.pay(seat, this.bet);
    this.history.addCall(seat, this.street, chips);
  }

  private raise(seat: number, total: number): void {
    const chips = this.pay(seat, total);
    // A bet if there is none yet, and otherwise a raise. A branch here would often be mispredicted.
    this.history.add(seat, this.street, Move.Raise + ((this.bets - 1) >> 31), chips);
    if (this.isFullBet(total)) this.reopenAt(total);
    else this.barThoseWhoActed();
    this.bet = total;
    this.isBringIn = false;
    this.lastRaiser = seat;
    this.raisers |= 1 << seat;
    this.due = this.able;
  }

  private giveUp(seat: number): void {
    this.history.add(seat, this.street, Move.Fold, 0);
    this.cells[BySeat.Exit | seat] = this.street;
    this.live &= ~(1 << seat);
    this.able &= ~(1 << seat);
    if (atMostOne(this.live)) this.due = 0;
  }

  /** Who acts after the actor, if anyone does: those who are due always follow on from it among the seats with chips. */
  private nextInTurn(): number {
    return seatAfter(this.able, this.actor);
  }

  private passTurn(seat: number, next: number): number {
    const due = !this.stakes.deep && atMostOne(this.able) ? this.dueWithoutRivals() : this.due & ~(1 << seat);
    this.due = due;
    if (due !== 0) return (this.actor = next);
    this.endStreet();
    return this.actor | 0;
  }

  /** A player with no rival owes only up to the most that a live player has put in, and acts only if they owe. */
  private dueWithoutRivals(): number {
    const { able } = this;
    if (atMostOne(this.live)) return 0;
    this.bet = Math.min(this.bet, this.mostPaid());
    return able !== 0 && this.cells[BySeat.Paid | lowestSeat(able)]! < this.bet ? able : 0;
  }

  private mostPaid(): number {
    let most = 0;
    for (let rest = this.live; rest !== 0; rest &= rest - 1)
      most = Math.max(most, this.cells[BySeat.Paid | lowestSeat(rest)]!);
    return most;
  }
}
