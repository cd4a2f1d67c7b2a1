// What a player is handed. Both classes keep the hand in a #private field and build arrays only when asked,
// so there is nothing to walk to, nothing to write to, and nothing to allocate for a bot that does not look.
import { type Card, rankOf } from "../game/cards.js";
import type { Hand } from "../game/hand.js";
import type { Action } from "../game/history.js";
import { countBits, type Low, lowAt } from "../game/low.js";
import type { Rules } from "../game/rules.js";
import { listSeats } from "../game/seats.js";
import { checkRank, checkSeat, type HandResult, type HandResultData, type View, type ViewData } from "./contract.js";
import { encodeHand, encodeView, type Rows } from "./encoding.js";

/** The seat of a player that is in no hand. No hand's actor is ever this. */
export const NO_SEAT = -2;

/** Where one player looks from. Whoever owns it moves the player by setting `seat`. */
export interface Viewpoint {
  readonly hand: Hand;
  readonly seat: number;
  /** Who sits in each seat. */
  readonly players: ArrayLike<number>;
}

function listOf<T>(length: number, item: (index: number) => T): T[] {
  const list: T[] = [];
  for (let index = 0; index < length; index++) list.push(item(index));
  return list;
}

export class SeatView implements View {
  readonly #from: Viewpoint;
  /** The viewpoint's hand, one step nearer: a bot waits for each step to its cards. */
  readonly #played: Hand;

  constructor(from: Viewpoint) {
    this.#from = from;
    this.#played = from.hand;
  }

  /** Encodes any view over zeros, and one of this class straight from its hand, which is several times quicker. */
  static encode(view: View, into: Rows, offset: number): void {
    if (#from in view) encodeHand(view.#hand(), into, offset);
    else if (into instanceof Uint8Array) encodeView(view, { encoding: 2, into, offset });
    else encodeView(view, into, offset);
  }

  /** The hand, but only on this player's turn: at any other time it may be another rotation's. */
  #hand(): Hand {
    const hand = this.#played;
    if (hand.actor === this.#from.seat) return hand;
    throw new Error("this view has been answered, and is no longer good. Keep view.toJSON() instead");
  }

  get seat(): number {
    return this.#hand().actor;
  }
  get seats(): number {
    return this.#hand().seats;
  }
  get street(): number {
    return this.#hand().street;
  }
  get rules(): Rules {
    return this.#hand().rules;
  }
  get pot(): number {
    return this.#hand().pot;
  }
  get toCall(): number {
    const hand = this.#hand();
    return hand.toCall(hand.actor);
  }
  get betSize(): number {
    return this.#hand().betSize;
  }
  get canRaise(): boolean {
    return this.#hand().canRaise();
  }
  get bets(): number {
    return this.#hand().bets;
  }
  get isBringIn(): boolean {
    return this.#hand().isBringIn;
  }
  get cards(): Card[] {
    const hand = this.#hand();
    return hand.cardsOf(hand.actor);
  }
  get low(): Low {
    const hand = this.#hand();
    return lowAt(hand.deal.value(hand.actor, hand.street));
  }
  get rankMask(): number {
    const hand = this.#hand();
    return hand.deal.rankMask(hand.actor, hand.street);
  }
  lowCards(rank: number): number {
    const hand = this.#hand();
    return countBits(hand.deal.rankMask(hand.actor, hand.street) & ((1 << checkRank(rank)) - 1));
  }
  upCards(seat: number): Card[] {
    const hand = this.#hand();
    return hand.upCardsOf(checkSeat(hand, seat));
  }
  board(seat: number): Low {
    const hand = this.#hand();
    return lowAt(hand.boardOf(checkSeat(hand, seat)));
  }
  seen(rank: number): number {
    const hand = this.#hand();
    return hand.seenBy(hand.actor, checkRank(rank));
  }
  get opponents(): number[] {
    const hand = this.#hand();
    return listSeats(hand.live & ~(1 << hand.actor));
  }
  isLive(seat: number): boolean {
    const hand = this.#hand();
    return hand.isLive(checkSeat(hand, seat));
  }
  get toAct(): number {
    return this.#hand().dueAfterCall();
  }
  get stack(): number {
    const hand = this.#hand();
    return hand.stackOf(hand.actor);
  }
  stackOf(seat: number): number {
    const hand = this.#hand();
    return hand.stackOf(checkSeat(hand, seat));
  }
  invested(seat: number): number {
    const hand = this.#hand();
    return hand.invested(checkSeat(hand, seat));
  }
  get bringInSeat(): number | null {
    const seat = this.#hand().bringInSeat;
    return seat < 0 ? null : seat;
  }
  get lastRaiser(): number | null {
    const seat = this.#hand().lastRaiser;
    return seat < 0 ? null : seat;
  }
  player(seat: number): number {
    return this.#from.players[checkSeat(this.#hand(), seat)]!;
  }
  get history(): Action[] {
    return this.#hand().history.list();
  }

  toJSON(): ViewData {
    const hand = this.#hand();
    const data: ViewData = {
      seat: this.seat,
      seats: this.seats,
      street: this.street,
      rules: this.rules,
      pot: this.pot,
      toCall: this.toCall,
      betSize: this.betSize,
      canRaise: this.canRaise,
      bets: this.bets,
      isBringIn: this.isBringIn,
      cards: this.cards,
      low: this.low,
      rankMask: this.rankMask,
      lowCards: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
      upCards: [],
      board: [],
      seen: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
      opponents: this.opponents,
      isLive: [],
      toAct: this.toAct,
      stack: this.stack,
      stackOf: [],
      invested: [],
      bringInSeat: this.bringInSeat,
      lastRaiser: this.lastRaiser,
      player: [],
      history: this.history,
    };
    // Many commands get this at every decision, so the lists are filled in one pass each.
    for (let rank = 1; rank <= 13; rank++) data.lowCards[rank] = countBits(data.rankMask & ((1 << rank) - 1));
    for (let seat = 0; seat < hand.seats; seat++) {
      const upCards = hand.upCardsOf(seat);
      for (const card of seat === hand.actor ? data.cards : upCards) data.seen[rankOf(card)]!++;
      data.upCards.push(upCards);
      data.board.push(lowAt(hand.boardOf(seat)));
      data.isLive.push(hand.isLive(seat));
      data.stackOf.push(hand.stackOf(seat));
      data.invested.push(hand.invested(seat));
      data.player.push(this.#from.players[seat]!);
    }
    return data;
  }
}

export class SeatResult implements HandResult {
  readonly #from: Viewpoint;

  constructor(from: Viewpoint) {
    this.#from = from;
  }

  #hand(): Hand {
    const { hand, seat } = this.#from;
    if (hand.actor < 0 && seat !== NO_SEAT) return hand;
    throw new Error("this result is of an earlier hand, and is no longer good. Keep result.toJSON() instead");
  }

  get seat(): number {
    this.#hand();
    return this.#from.seat;
  }
  get seats(): number {
    return this.#hand().seats;
  }
  get history(): Action[] {
    return this.#hand().history.list();
  }
  player(seat: number): number {
    return this.#from.players[checkSeat(this.#hand(), seat)]!;
  }
  upCards(seat: number): Card[] {
    const hand = this.#hand();
    return hand.upCardsOf(checkSeat(hand, seat));
  }
  shown(seat: number): Card[] | null {
    const hand = this.#hand();
    return hand.isLive(checkSeat(hand, seat)) && hand.wentToShowdown() ? hand.cardsOf(seat) : null;
  }
  net(seat: number): number {
    const hand = this.#hand();
    return hand.net(checkSeat(hand, seat));
  }

  toJSON(): HandResultData {
    const { seats } = this;
    return {
      seat: this.seat,
      seats,
      history: this.history,
      player: listOf(seats, (seat) => this.player(seat)),
      upCards: listOf(seats, (seat) => this.upCards(seat)),
      shown: listOf(seats, (seat) => this.shown(seat)),
      net: listOf(seats, (seat) => this.net(seat)),
    };
  }
}

for (const shared of [SeatView, SeatResult]) {
  // `console.log` shows no getters, so it is told to show the plain data.
  Object.defineProperty(shared.prototype, Symbol.for("nodejs.util.inspect.custom"), {
    value(this: View | HandResult) {
      return this.toJSON();
    },
  });
  // Every bot shares these, so none may change them for the others.
  Object.freeze(shared.prototype);
  Object.freeze(shared);
}

/** A class, since an object literal with a getter is several times slower to read. */
class ActorsViewpoint implements Viewpoint {
  readonly hand: Hand;
  readonly players: ArrayLike<number>;

  constructor(hand: Hand, players: ArrayLike<number>) {
    this.hand = hand;
    this.players = players;
  }

  get seat(): number {
    return this.hand.actor < 0 ? NO_SEAT : this.hand.actor;
  }
}

/** A view for whoever is to act in a hand, at any time: for search, spots and training. */
export function viewOf(hand: Hand, players: ArrayLike<number> = [0, 1, 2, 3, 4, 5, 6, 7]): View {
  return new SeatView(new ActorsViewpoint(hand, players));
}
