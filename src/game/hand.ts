import { type Card, rankOf } from "./cards.js";
import { Deal } from "./dealer.js";
import { History, Move } from "./history.js";
import { countBits } from "./low.js";
import { potsOf, shareOf } from "./pots.js";
import { MAX_BETS, resolveRules, type Rules, startingStacks } from "./rules.js";
import * as seatSets from "./seats.js";

// V8 checks an imported function at every call, even an inlined one, but takes a constant on trust.
const { atMostOne, listSeats, lowestSeat, nextSeat } = seatSets;

/** What a player means to do. Each is always legal: see {@link Hand.act}. */
export const enum Intent {
  Fold,
  Call,
  Raise,
}

// Offsets in `cells`, each of a block with one cell for a seat.
/** What the seat has bet, over all streets. */
const PAID = 0;
const ANTE = 8;
/** What it has to bet with, after its ante. */
const LIMIT = 16;
/** What it took from the pots. */
const WON = 24;
/** The street on which it folded. */
const FOLDED_ON = 32;

const CLASSIC = resolveRules();

/**
 * The rules of one hand: the one engine that play, replay, verify and search all step.
 *
 * Set the table, shuffle `deal`, `start()`, and `act()` while `actor` is not -1. Only the methods change the fields.
 * Sets of seats are bit masks. `bet` and `level` count from the start of the hand, not of the street: everyone with
 * chips ends a street having paid the same, so nothing per seat has to be reset.
 */
export class Hand {
  readonly deal: Deal = new Deal();
  readonly history: History = new History();
  rules: Rules = CLASSIC;
  seats = 2;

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
  /** The seats that must still act on this street. */
  due = 0;
  /** The seats that have bet or raised in this hand. */
  raisers = 0;
  /** The length of the history when this street began. */
  streetStart = 0;
  /** The community card's number, or -1. */
  community = -1;

  /** The seats that acted before a short all-in, and since the last full bet: they must answer it, but may not raise. */
  private barred = 0;
  /** What was posted as the bring-in. */
  private posted = 0;
  private bet = 0;
  private level = 0;
  /** The bet when this street began. */
  private floor = 0;

  private cap = 0;
  private antes = 0;
  private equalAntes = true;
  private ableAtStart = 0;
  /** Below this bet, nobody is all-in. */
  private shortest = 0;
  private readonly cells = new Int32Array(40);

  /** Sets the stakes and the stacks, one for each seat, for the hands that follow. */
  setTable(rules: Rules, stacks: readonly number[], antes?: readonly number[]): this {
    const { cells } = this;
    this.rules = rules;
    this.seats = stacks.length;
    this.cap = rules.cap === "none" ? 4 * MAX_BETS : rules.cap;
    this.antes = this.ableAtStart = 0;
    this.equalAntes = true;
    this.shortest = stacks[0]!;
    for (let seat = 0; seat < stacks.length; seat++) {
      const ante = Math.min(antes?.[seat] ?? rules.ante, stacks[seat]!);
      const limit = stacks[seat]! - ante;
      cells[ANTE + seat] = ante;
      cells[LIMIT + seat] = limit;
      this.antes += ante;
      this.equalAntes &&= ante === cells[ANTE]!;
      this.shortest = Math.min(this.shortest, limit);
      if (limit > 0) this.ableAtStart |= 1 << seat;
    }
    return this;
  }

  /** Sets a table of this size, with the stacks that the rules give. */
  setRules(rules: Rules, seats: number): this {
    return this.setTable(rules, startingStacks(rules, seats));
  }

  /** Takes the antes, deals third street from `deal`, and plays on to the first decision. */
  start(): void {
    const { cells, seats } = this;
    for (let seat = 0; seat < seats; seat++) cells[PAID + seat] = cells[WON + seat] = 0;
    this.history.clear();
    this.deal.drawThrough(3);
    this.street = 3;
    this.betSize = this.rules.smallBet;
    this.pot = this.antes;
    this.live = (1 << seats) - 1;
    this.able = this.ableAtStart;
    this.bets = this.bet = this.level = this.floor = this.barred = this.streetStart = this.raisers = this.posted = 0;
    this.lastRaiser = this.community = -1;
    this.isBringIn = false;

    const seat = this.highestDoor();
    const { bringIn, smallBet } = this.rules;
    this.bringInSeat = this.actor = seat;
    if (this.able === 1 << seat) {
      this.bringInSeat = -1;
      this.nextStreet();
    } else if (bringIn < smallBet && this.canGoBeyond(seat, bringIn)) {
      this.isBringIn = true;
      this.due = this.able;
    } else {
      this.postBringIn(seat);
    }
  }

  /**
   * Plays the actor's turn. A fold puts in nothing that it need not: it checks when that is free, and posts at the
   * bring-in. A raise calls when no raise is allowed.
   */
  act(intent: Intent): void {
    const seat = this.actor;
    if (intent === Intent.Raise && this.canRaise()) this.raiseTo(this.fullRaise());
    else if (this.isBringIn === true) this.postBringIn(seat);
    else if (intent === Intent.Fold && this.cells[PAID + seat]! < this.bet) this.fold();
    else this.call(seat);
  }

  /** Whether the actor may bet or raise. */
  canRaise(): boolean {
    const seat = this.actor;
    return ((this.barred >> seat) & 1) === 0 && this.bets < this.cap && this.canGoBeyond(seat, this.bet);
  }

  /** What the actor's bet or raise would go to, on this street. */
  fullRaise(): number {
    return Math.min(this.level + this.betSize, this.cells[LIMIT + this.actor]!) - this.floor;
  }

  /** Raises to an amount on this street. Only a recorded hand gives anything but {@link fullRaise}. */
  raiseTo(amount: number): void {
    const seat = this.actor;
    const bit = 1 << seat;
    const total = this.floor + amount;
    this.history.add(seat, this.street, this.bets === 0 ? Move.Bet : Move.Raise, this.pay(seat, total));
    if (total - this.level >= this.betSize - (total - this.level)) {
      this.level = total;
      this.bets++;
      this.barred = 0;
    } else {
      this.barred |= this.able & ~this.due;
    }
    this.bet = total;
    this.isBringIn = false;
    this.lastRaiser = seat;
    this.raisers |= bit;
    this.due = this.able;
    this.passTurn(seat);
  }

  /** Folds the actor, even with nothing owed, as only a recorded hand does. */
  fold(): void {
    const seat = this.actor;
    this.history.add(seat, this.street, Move.Fold, 0);
    this.cells[FOLDED_ON + seat] = this.street;
    this.live &= ~(1 << seat);
    this.able &= ~(1 << seat);
    if (atMostOne(this.live)) {
      this.cells[WON + lowestSeat(this.live)] = this.pot;
      this.actor = -1;
    } else {
      this.passTurn(seat);
    }
  }

  /** What a call would cost this seat. */
  toCall(seat: number): number {
    const bet = this.isBringIn ? this.rules.bringIn : this.bet;
    return Math.min(bet, this.cells[LIMIT + seat]!) - this.cells[PAID + seat]!;
  }

  /** How many players must still act after the actor, if the actor calls. */
  dueAfterCall(): number {
    const seat = this.actor;
    const others = this.due & ~(1 << seat);
    const leavesNoRival = this.toCall(seat) === this.stackOf(seat) && atMostOne(this.able & ~(1 << seat));
    if (others === 0 || !leavesNoRival) return countBits(others);
    const most = Math.max(this.mostPaid(), this.cells[LIMIT + seat]!);
    return this.cells[PAID + lowestSeat(others)]! < Math.min(this.bet, most) ? 1 : 0;
  }

  /** What a seat has put in on this street. */
  putIn(seat: number): number {
    return Math.max(0, this.cells[PAID + seat]! - this.floor);
  }

  /** What a seat has put in over the hand, its ante too. */
  invested(seat: number): number {
    return this.cells[ANTE + seat]! + this.cells[PAID + seat]!;
  }

  /** A seat's chips behind. */
  stackOf(seat: number): number {
    return this.cells[LIMIT + seat]! - this.cells[PAID + seat]!;
  }

  /** What a seat has won or lost, once the hand is over. */
  net(seat: number): number {
    return this.cells[WON + seat]! - this.invested(seat);
  }

  /** Whether a seat has put in chips of its own free will: more than its ante and the bring-in. */
  hasEntered(seat: number): boolean {
    return this.cells[PAID + seat]! > (seat === this.bringInSeat ? this.posted : 0);
  }

  isLive(seat: number): boolean {
    return ((this.live >> seat) & 1) === 1;
  }

  /** Whether a hand that is over went to a showdown. */
  wentToShowdown(): boolean {
    return !atMostOne(this.live);
  }

  /** How many cards a seat has been dealt, which is also the last street that it saw. */
  cardsHeld(seat: number): number {
    return this.isLive(seat) ? this.street : this.cells[FOLDED_ON + seat]!;
  }

  /** A seat's cards in the order dealt, a community card too. */
  cardsOf(seat: number): Card[] {
    return this.cardsBetween(seat, 0, this.cardsHeld(seat));
  }

  /** What a seat shows, or showed before it folded, without a community card. */
  upCardsOf(seat: number): Card[] {
    return this.cardsBetween(seat, 2, Math.min(this.cardsHeld(seat), 6));
  }

  /** How many cards of a rank a live seat has seen: its own, and every board, folded ones too. */
  seenBy(seat: number, rank: number): number {
    const { deal } = this;
    let count = 0;
    for (let other = 0; other < this.seats; other++) {
      const held = this.cardsHeld(other);
      if (((deal.rankMask(other, held) >> (rank - 1)) & 1) === 0) continue;
      const end = other === seat ? held : Math.min(held, 6);
      for (let index = other === seat ? 0 : 2; index < end; index++)
        count += +(rankOf(deal.card(other, index)) === rank);
    }
    return count;
  }

  /** The value of a seat's up cards. */
  boardOf(seat: number): number {
    return this.deal.boardValue(seat, Math.min(this.cardsHeld(seat), 6) - 2);
  }

  /** Those of some live seats that hold the lowest hand. */
  lowestHands(contenders: number): number {
    let best = 0x3fffffff;
    let winners = 0;
    for (let rest = contenders; rest !== 0; rest &= rest - 1) {
      const seat = lowestSeat(rest);
      const value = this.deal.value(seat, 7);
      const lower = (value - best) >> 31;
      const higher = (best - value) >> 31;
      winners = (winners & ~lower) | ((1 << seat) & ~higher);
      best ^= (best ^ value) & lower;
    }
    return winners;
  }

  /** Becomes the same hand as another, at the same point, with the same cards to come. It allocates nothing. */
  copyFrom(other: Hand): this {
    this.deal.copyFrom(other.deal);
    this.history.copyFrom(other.history);
    this.cells.set(other.cells);
    this.rules = other.rules;
    this.seats = other.seats;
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
    this.due = other.due;
    this.raisers = other.raisers;
    this.streetStart = other.streetStart;
    this.community = other.community;
    this.barred = other.barred;
    this.posted = other.posted;
    this.bet = other.bet;
    this.level = other.level;
    this.floor = other.floor;
    this.cap = other.cap;
    this.antes = other.antes;
    this.equalAntes = other.equalAntes;
    this.ableAtStart = other.ableAtStart;
    this.shortest = other.shortest;
    return this;
  }

  clone(): Hand {
    return new Hand().copyFrom(this);
  }

  /** The seat that brings in. */
  protected highestDoor(): number {
    const ignored = this.rules.bringInTie === "suit" ? 0 : 3;
    let highest = 0;
    for (let seat = 0; seat < this.seats; seat++) {
      const card = this.deal.card(seat, 2);
      // The seat rides in the low bits, counted down, so that a tie goes to the lowest seat. This `max` has no branch.
      const higher = (((+card | ignored) << 3) | (7 - seat)) - highest;
      highest += higher & ~(higher >> 31);
    }
    return 7 - (highest & 7);
  }

  /** The seat that opens fourth street and later ones. */
  protected lowestBoard(): number {
    const count = Math.min(this.street, 6) - 2;
    let best = 0x3fffffff;
    let opener = 0;
    for (let rest = this.live; rest !== 0; rest &= rest - 1) {
      const seat = lowestSeat(rest);
      const value = this.deal.boardValue(seat, count);
      // All ones if this board is lower. Cards are random, so a branch here would be mispredicted half of the time.
      const lower = (value - best) >> 31;
      best ^= (best ^ value) & lower;
      opener ^= (opener ^ seat) & lower;
    }
    return opener;
  }

  private cardsBetween(seat: number, from: number, to: number): Card[] {
    // Made at its size: an empty array takes room for 17 at its first `push`.
    const cards = Array<Card>(to - from);
    for (let index = from; index < to; index++) cards[index - from] = this.deal.card(seat, index);
    return cards;
  }

  /** Whether both this seat and one of its rivals can bet more than `amount`. */
  private canGoBeyond(seat: number, amount: number): boolean {
    if (amount < this.shortest) return true;
    if (this.cells[LIMIT + seat]! <= amount) return false;
    for (let rivals = this.able & ~(1 << seat); rivals !== 0; rivals &= rivals - 1) {
      if (this.cells[LIMIT + lowestSeat(rivals)]! > amount) return true;
    }
    return false;
  }

  /** Brings what a seat has bet up to `total`, or all-in, and returns what that took. */
  private pay(seat: number, total: number): number {
    const { cells } = this;
    if (total >= this.shortest && total >= cells[LIMIT + seat]!) {
      total = cells[LIMIT + seat]!;
      this.able &= ~(1 << seat);
    }
    const chips = total - cells[PAID + seat]!;
    cells[PAID + seat] = total;
    this.pot += chips;
    return chips;
  }

  private postBringIn(seat: number): void {
    const { bringIn, smallBet } = this.rules;
    const chips = (this.posted = this.pay(seat, bringIn));
    if (chips > 0) this.history.add(seat, 3, Move.BringIn, chips);
    if (bringIn === smallBet) {
      this.level = smallBet;
      this.bets = 1;
    }
    this.bet = bringIn;
    this.isBringIn = false;
    this.due = this.able;
    this.passTurn(seat);
  }

  private call(seat: number): void {
    const { bet, cells } = this;
    if (bet >= this.shortest) {
      this.history.addCall(seat, this.street, this.pay(seat, bet));
      return this.passTurn(seat);
    }
    // The commonest action of all, with nobody near all-in.
    const chips = (bet - cells[PAID + seat]!) | 0;
    cells[PAID + seat] = bet;
    this.pot = (this.pot + chips) | 0;
    this.history.addCall(seat, this.street, chips);
    this.turnTo(this.due & ~(1 << seat), seat);
  }

  /** Finds who is next, after an action that may have left a player with no rival. */
  private passTurn(seat: number): void {
    this.due &= ~(1 << seat);
    if (atMostOne(this.able)) this.leaveWithoutRivals();
    this.turnTo(this.due, seat);
  }

  private turnTo(due: number, after: number): void {
    this.due = due;
    if (due === 0) this.nextStreet();
    else this.actor = nextSeat(due, (after + 1) | 0);
  }

  /** A player with no rival owes only up to the most that a live player has put in, and acts only if they owe. */
  private leaveWithoutRivals(): void {
    const { cells, able } = this;
    this.bet = Math.min(this.bet, this.mostPaid());
    this.due = able !== 0 && cells[PAID + lowestSeat(able)]! < this.bet ? able : 0;
  }

  private mostPaid(): number {
    let most = 0;
    for (let rest = this.live; rest !== 0; rest &= rest - 1)
      most = Math.max(most, this.cells[PAID + lowestSeat(rest)]!);
    return most;
  }

  /** Deals on to the next street that has betting, or to the showdown. */
  private nextStreet(): void {
    const { able } = this;
    if (this.street === 7 || atMostOne(able)) return this.showDown();
    const street = this.dealStreet();
    if (street === 5) this.betSize = this.rules.bigBet;
    this.floor = this.level = this.bet;
    this.bets = this.barred = 0;
    this.streetStart = this.history.length;
    this.due = able;
    this.actor = nextSeat(able, this.lowestBoard());
  }

  private dealStreet(): number {
    const street = ++this.street;
    if (street === 4) this.deal.drawThrough(7);
    if (street === 7 && this.seats === 8) this.dealSeventhToEight();
    return street;
  }

  private showDown(): void {
    while (this.street < 7) this.dealStreet();
    this.actor = -1;
    if (this.able === this.live && this.equalAntes === true) this.award(this.pot, this.live);
    else this.awardSidePots();
  }

  private dealSeventhToEight(): void {
    this.community = +(this.deal.dealFromWhatIsLeft(this.live, (seat) => this.cardsHeld(seat)) ?? -1);
  }

  private awardSidePots(): void {
    const invested: number[] = [];
    for (let seat = 0; seat < this.seats; seat++) invested.push(this.invested(seat));
    for (const pot of potsOf(invested, this.live)) this.award(pot.chips, pot.contenders);
  }

  private award(chips: number, contenders: number): void {
    const winners = this.lowestHands(contenders);
    if (atMostOne(winners)) this.cells[WON + lowestSeat(winners)]! += chips;
    else for (const seat of listSeats(winners)) this.cells[WON + seat]! += shareOf(chips, winners, seat);
  }
}
