// docs/formats.md, followed word for word in BigInt. It shares no code with the dealer.
import { createHash } from "node:crypto";
import seedrandom from "seedrandom";

const WORD = 2n ** 32n;

function mix(x: bigint): bigint {
  x %= WORD;
  x = ((x ^ (x >> 16n)) * 0x85ebca6bn) % WORD;
  x = ((x ^ (x >> 13n)) * 0xc2b2ae35n) % WORD;
  return x ^ (x >> 16n);
}

/** The seat of each position, each seat's cards, and with eight seats the last four cards. */
export function plainDeal(seed: string, number: number, seats: number, hand = 0) {
  const arc4 = seedrandom(createHash("sha256").update(`razz/1/cards/${seed}`).digest("hex"));
  const [k0, k1, k2, k3] = [0, 1, 2, 3].map(() => BigInt.asUintN(32, BigInt(arc4.int32())));
  let a = mix(k0 ^ (BigInt(number) % WORD));
  let b = mix((k1 ^ (BigInt(number) / WORD)) + a);
  let c = mix((k2 ^ BigInt(seats + 16 * hand)) + b);
  let d = mix(k3 + c);
  const next = () => {
    const word = (a + b + d) % WORD;
    [a, b, c, d] = [b ^ (b >> 9n), (c * 9n) % WORD, (((c << 21n) | (c >> 11n)) + word) % WORD, (d + 1n) % WORD];
    return word;
  };

  const seating = [0];
  let fraction = next() >> 4n;
  for (let position = 1; position < seats; position++) {
    fraction *= BigInt(position + 1);
    const pick = Number(fraction >> 28n);
    fraction %= 2n ** 28n;
    seating[position] = seating[pick];
    seating[pick] = position;
  }

  const deck = Array.from({ length: 52 }, (_, card) => "A23456789TJQK"[Math.floor(card / 4)] + "cdhs"[card % 4]);
  for (let top = 0; top < 52; top++) {
    const pick = top + Number(((next() >> 6n) * BigInt(52 - top)) >> 26n);
    [deck[top], deck[pick]] = [deck[pick], deck[top]];
  }
  const cards = seating.map(() => deck.splice(0, 3));
  for (let street = 4; street <= (seats < 8 ? 7 : 6); street++) for (const held of cards) held.push(deck.shift()!);
  return { seating, cards: cards.map((held) => held.join(" ")), spare: seats === 8 ? deck : [] };
}
