import { Betting, BySeat, SHOWDOWN, type Stakes } from "./betting.js";
import type { Card } from "./cards.js";
import { Deal, leftAfterSixth } from "./dealer.js";
import { countBits, SeenCards } from "./low.js";
import { potsOf, shareOf } from "./pots.js";
import { atMostOne, lowestSeat } from "./seats.js";

export { Intent, SHOWDOWN } from "./betting.js";

/** How many of a seat's first 3 to 7 cards are face up, with no branch. */
function shownOf(held: number): number {
  return (held - 2 - ((held + 1) >> 3)) | 0;
}

/**
 * The rules of one hand: the one engine that play, replay, verify and search all step. To {@link Betting} it adds the
 * cards: the streets, who opens each, and the showdown.
 *
 * Set the table, shuffle `deal`, `start()`, and `act()` while `actor` is not -1.
 */
export class Hand extends Betting {
  readonly deal: Deal;
  /** The community card's number, or -1. */
  community = -1;
  /** What {@link seenBy} counted last: a bot that asks for one rank mostly asks for several. */
  private readonly seen = new SeenCards();
  /** The `street << 3 | seat` that it was counted for in this hand, or -1; and the deal's edition then. */
  private seenAt = -1;
  private seenEdition = 0;

  /** With `mostSeats`, it is quick to make and needs no WebAssembly, but takes no larger table. */
  constructor(stakes?: Stakes, mostSeats?: number) {
    super(stakes, mostSeats);
    this.deal = new Deal(mostSeats);
  }

  /** Takes the antes, deals third street from `deal`, and plays on to the first decision. */
  start(): void {
    const { cells } = this;
    for (let seat = 0; seat < this.seats; seat++) {
      cells[BySeat.Paid | seat] = cells[BySeat.Won | seat] = 0;
      cells[BySeat.Exit | seat] = SHOWDOWN;
    }
    this.community = this.seenAt = -1;
    this.openThirdStreet(this.highestDoor());
  }

  /** Takes other cards, as {@link Deal.load} does, and leaves the betting as it is. So the boards must stay the same. */
  redeal(deck: ArrayLike<number>): void {
    this.deal.load(deck, this.seats);
    this.dealSeventhToEight();
  }

  /** On seventh street, eight seats take their last cards from the deck as it now is. Otherwise it does nothing. */
  dealSeventhToEight(): void {
    if (this.seats === 8 && this.street === 7) this.dealFromWhatIsLeft();
  }

  /** Where in the deck a card that a seat has been dealt came from. */
  deckIndexOf(seat: number, index: number): number {
    if (index < 6 || this.seats < 8) return index * this.seats + seat;
    const earlier = this.community < 0 ? countBits(this.liveAt(7) & ((1 << seat) - 1)) : 0;
    return leftAfterSixth((other) => this.cardsHeld(other))[earlier]!;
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
    // The lesser of the two. V8 would find it with a branch, which folds would often mispredict.
    const missed = (this.exitOf(seat) - this.street) | 0;
    return (this.street + (missed & (missed >> 31))) | 0;
  }

  /** A seat's cards in the order dealt, a community card too. */
  cardsOf(seat: number): Card[] {
    // Made at its size: an empty array takes room for 17 at its first `push`.
    const cards = Array<Card>(this.cardsHeld(seat));
    for (let index = 0; index < cards.length; index++) cards[index] = this.deal.card(seat, index);
    return cards;
  }

  /** What a seat shows, or showed before it folded, without a community card. */
  upCardsOf(seat: number): Card[] {
    const { deal } = this;
    const shown = this.cardsShown(seat);
    // V8 makes a literal in a few stores, and a bot's loop over it need not look for holes.
    const door = deal.card(seat, 2);
    if (shown === 1) return [door];
    const fourth = deal.card(seat, 3);
    if (shown === 2) return [door, fourth];
    const fifth = deal.card(seat, 4);
    return shown === 3 ? [door, fourth, fifth] : [door, fourth, fifth, deal.card(seat, 5)];
  }

  /** How many cards of a rank a live seat has seen: its own, and every board, folded ones too. */
  seenBy(seat: number, rank: number): number {
    if (this.seenAt !== ((this.street << 3) | seat) || this.seenEdition !== this.deal.edition) this.countSeen(seat);
    return this.seen.of(rank);
  }

  /** The value of a seat's up cards. */
  boardOf(seat: number): number {
    return this.deal.boardValue(seat, this.cardsShown(seat));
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

  /** A copy, which takes no larger table than this one. */
  clone(): Hand {
    return new Hand(this.stakes, this.seats).copyFrom(this);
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

  /** How many of a seat's cards are face up. */
  private cardsShown(seat: number): number {
    // Bots mostly look at live seats, so the processor predicts this, and goes on to the cards without a look-up.
    return shownOf(this.isLive(seat) ? this.street : this.cardsHeld(seat));
  }

  private countSeen(seat: number): void {
    const { deal, seen } = this;
    this.seenAt = (this.street << 3) | seat;
    this.seenEdition = deal.edition;
    seen.clear();
    for (let other = 0; other < this.seats; other++) {
      const shown = shownOf(this.cardsHeld(other));
      seen.add(deal.shownRanks(other, shown), shown);
    }
    if (!seen.isWhole()) this.countBoardsByCard();
    seen.addCard(deal.card(seat, 0));
    seen.addCard(deal.card(seat, 1));
    if (this.street === 7) seen.addCard(deal.card(seat, 6));
  }

  private countBoardsByCard(): void {
    this.seen.clear();
    for (let seat = 0; seat < this.seats; seat++) for (const card of this.upCardsOf(seat)) this.seen.addCard(card);
  }

  private dealStreet(): void {
    this.nextStreet();
    this.dealSeventhToEight();
  }

  private showDown(): void {
    while (this.street < 7) this.dealStreet();
    this.actor = -1;
    if (this.able === this.live && this.stakes.equalAntes) this.award(this.pot, this.live);
    else this.awardSidePots();
  }

  private dealFromWhatIsLeft(): void {
    this.community = +(this.deal.dealFromWhatIsLeft(this.liveAt(7), (seat) => this.cardsHeld(seat)) ?? -1);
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
