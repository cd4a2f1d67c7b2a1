import { type Encoding, type Rows, rowWidth } from "../../bot/encoding.js";
import type { Hand } from "../../game/hand.js";
import { PARTS_OF_A_CHIP } from "../../match/kind.js";
import type { Luck } from "../../match/luck/luck.js";

/** What Python is sent of many hands: arrays by hand that lie in one buffer, in this order. */
export class Batch {
  readonly bytes: Uint8Array;
  readonly width: number;
  /** In big bets. */
  readonly rewards: Float64Array;
  /** The part of the encoding that the table uses. It is all 0 for a hand that is over. */
  readonly observations: Rows;
  readonly actors: Int8Array;
  readonly ended: Uint8Array;

  /** Each hand has `paid` rewards. `spare` is cleared and used if it is large enough. */
  constructor(count: number, paid: number, encoding: Encoding, seats: number, spare?: ArrayBufferLike) {
    const Row = encoding === 1 ? Float32Array : Uint8Array;
    this.width = rowWidth(encoding, seats);
    const size = count * (8 * paid + Row.BYTES_PER_ELEMENT * this.width + 2);
    const buffer = (spare !== undefined && spare.byteLength >= size ? spare : new ArrayBuffer(size)) as ArrayBuffer;
    this.bytes = new Uint8Array(buffer, 0, size).fill(0);
    this.rewards = new Float64Array(buffer, 0, count * paid);
    this.observations = new Row(buffer, this.rewards.byteLength, count * this.width);
    this.actors = new Int8Array(buffer, size - 2 * count, count);
    this.ended = new Uint8Array(buffer, size - count, count);
  }
}

/** What a seat won in a hand that is over, in big bets, less any luck that its slot had. */
export function rewardOf(hand: Hand, seat: number, luck: Luck | null, slot: number): number {
  return (hand.net(seat) - (luck?.parts[slot] ?? 0) / PARTS_OF_A_CHIP) / hand.rules.bigBet;
}
