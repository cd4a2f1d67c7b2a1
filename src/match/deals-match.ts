import { cardAt } from "../game/cards.js";
import type { Deal } from "../game/dealer.js";
import type { Key } from "../game/stream.js";
import { BEFORE_PLAY } from "./fault.js";
import { type Fixture, Match } from "./match.js";
import type { Terms } from "./terms.js";

/** Makes `deal` the deal with this number, from 0, under these terms. */
export function shuffleDeal(deal: Deal, terms: Pick<Terms, "seats" | "start">, key: Key, number: number): void {
  deal.shuffle(key, number, terms.seats);
  if (terms.start.length > 0)
    deal.arrange(terms.start.map((cards) => cards.map((card) => (card === null ? null : cardAt(card)))));
}

/** Rotates the slots, and seats them in the order drawn for the deal. */
export function seatSlots(deal: Deal, rotation: number, slots: Uint8Array): void {
  const { seats } = deal;
  for (let slot = 0; slot < seats; slot++) {
    const position = slot + rotation;
    slots[deal.seatOf(position < seats ? position : position - seats)] = slot;
  }
}

/** `dealsPerMatch` deals in a row, each in all its rotations, from the same stacks every time. */
export class DealsMatch extends Match {
  override begin(fixture: Fixture): void {
    super.begin(fixture);
    this.hand.setRules(this.terms.rules, this.terms.seats);
  }

  protected nextHand(): boolean {
    if (this.handIndex === BEFORE_PLAY || ++this.rotation === this.endRotation) {
      if (++this.handIndex === this.deals) return false;
      this.rotation = this.firstRotation;
      this.counter = this.round * this.terms.dealsPerMatch + this.handIndex;
      shuffleDeal(this.hand.deal, this.terms, this.keys.cards, this.counter);
    }
    seatSlots(this.hand.deal, this.rotation, this.slots);
    return true;
  }
}
