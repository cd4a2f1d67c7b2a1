import { Betting, BySeat, SHOWDOWN } from "./betting.js";
import { type Card, rankOf } from "./cards.js";
import { Deal } from "./dealer.js";
import { potsOf, shareOf } from "./pots.js";
import { atMostOne, lowestSeat } from "./seats.js";

export { Intent, SHOWDOWN } from "./betting.js";

/**
 * The rules of one hand: the one engine that play, replay, verify and search all step. To {@link Betting} it adds the
 * cards: the streets, who opens each, and the showdown.
 *
 * Set the table, shuffle `deal`, `start()`, and `act()` while `actor` is not -1.
 */
export class Hand extends Betting {
  readonly deal: Deal = new Deal();
  /** The community card's number, or -1. */
  community = -1;

  /** Takes the antes, deals third street from `deal`, and plays on to the first decision. */
  start(): void {
    const { cells } = this;
    for (let seat = 0; seat < this.seats; seat++) {
      cells[BySeat.Paid | seat] = cells[BySeat.Won | seat] = 0;
      cells[BySeat.Exit | seat] = SHOWDOWN;
    }
    this.community = -1;
    this.openThirdStreet(this.highestDoor());
  }

  /** What a seat has won or lost, once the hand is over. */
  net(seat: number): number {
    return (this.cells[BySeat.Won | seat]! - this.invested(seat)) | 0;
  }

  /** Whether a hand that is over went to a showdown. */
  wentToShowdown(): boolean {
    return !atMostOne(this.live);
  }

  /** The street on which a hand that is over ended for a seat, or {@link SHOWDOWN}. */
  exitOf(seat: number): number {
    return this.cells[BySeat.Exit | seat]!;
  }

  /** How many cards a seat has been dealt, which is also the last street that it saw. */
  cardsHeld(seat: number): number {
    return Math.min(this.street, this.exitOf(seat));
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
    this.copyBetting(other);
    this.deal.copyFrom(other.deal);
    this.community = other.community;
    return this;
  }

  clone(): Hand {
    return new Hand().copyFrom(this);
  }

  /** Deals on to the next street that has betting, or pays the pots. */
  protected endStreet(): void {
    if (atMostOne(this.live)) {
      const winner = lowestSeat(this.live);
      this.cells[BySeat.Won | winner] = this.pot;
      this.cells[BySeat.Exit | winner] = this.street;
      this.actor = -1;
    } else if (this.street === 7 || atMostOne(this.able)) {
      this.showDown();
    } else {
      this.dealStreet();
      this.openStreet(this.lowestBoard());
    }
  }

  /** The seat that brings in. */
  protected highestDoor(): number {
    return this.deal.highestDoor(this.stakes.bySuit);
  }

  /** The seat that opens fourth street and later ones. */
  protected lowestBoard(): number {
    return this.deal.lowestBoard(this.live, this.street);
  }

  private cardsBetween(seat: number, from: number, to: number): Card[] {
    // Made at its size: an empty array takes room for 17 at its first `push`.
    const cards = Array<Card>(to - from);
    for (let index = from; index < to; index++) cards[index - from] = this.deal.card(seat, index);
    return cards;
  }

  private dealStreet(): void {
    this.street = (this.street + 1) | 0;
    if (this.seats === 8 && this.street === 7) this.dealSeventhToEight();
  }

  private showDown(): void {
    while (this.street < 7) this.dealStreet();
    this.actor = -1;
    if (this.able === this.live && this.stakes.equalAntes) this.award(this.pot, this.live);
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
    if (atMostOne(winners)) this.cells[BySeat.Won | lowestSeat(winners)]! += chips;
    else this.split(chips, winners);
  }

  private split(chips: number, winners: number): void {
    for (let rest = winners; rest !== 0; rest &= rest - 1)
      this.cells[BySeat.Won | lowestSeat(rest)]! += shareOf(chips, winners, lowestSeat(rest));
  }
}
