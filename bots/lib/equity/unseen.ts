import type { View } from "razz-arena";

/** The cards that a player has not seen, by rank alone, to finish imagined hands from. */
export class Unseen {
  /** How many of each rank, ace first. */
  readonly counts: number[] = Array<number>(13).fill(0);
  /** Each card as the bit of its rank, in order of rank. */
  private readonly cards = new Uint16Array(52);
  /** Where each rank begins in `cards`. */
  private readonly starts = new Uint8Array(13);
  /** The last imagined hand that took each card, so that a new hand has nothing to put back. */
  private readonly takenBy = new Int32Array(52);
  private size = 0;
  private hand = 0;
  private state = 1;

  /** Counts the cards, and seeds a generator that costs less than a call to the player's own. */
  read(view: View, seed: number): void {
    this.size = this.hand = 0;
    this.takenBy.fill(0);
    this.state = (seed * 0x7fffffff) | 1;
    for (let rank = 0; rank < 13; rank++) {
      this.starts[rank] = this.size;
      const count = (this.counts[rank] = 4 - view.seen(rank + 1));
      for (let i = 0; i < count; i++) this.cards[this.size++] = 1 << rank;
    }
  }

  /** From 0 up to 1, by Marsaglia's xorshift. */
  random(): number {
    let word = this.state;
    word ^= word << 13;
    word ^= word >>> 17;
    this.state = word ^= word << 5;
    return (word >>> 2) / 0x40000000;
  }

  /** Starts an imagined hand. Each draws from all the unseen cards, so that eight of them cannot run out. */
  newHand(): void {
    this.hand++;
  }

  /** Takes a card of this rank, from 0, and returns its bit. */
  take(rank: number): number {
    const first = this.starts[rank]!;
    this.takenBy[this.takenBy[first] === this.hand ? first + 1 : first] = this.hand;
    return 1 << rank;
  }

  /** Draws some cards, and returns their ranks. */
  draw(count: number): number {
    let ranks = 0;
    while (count > 0) {
      const at = (this.random() * this.size) | 0;
      if (this.takenBy[at] === this.hand) continue;
      this.takenBy[at] = this.hand;
      ranks |= this.cards[at]!;
      count--;
    }
    return ranks;
  }
}
