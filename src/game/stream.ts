// Counter-keyed random numbers. What a seed deals is a stored format: docs/formats.md gives it, and golden tests hold it.

/** 128 bits, as four signed 32-bit words. */
export type Key = readonly [number, number, number, number];

const TWO_TO_32 = 4294967296;

/** A one-to-one scramble of 32 bits: MurmurHash3's finaliser. */
export function mix(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return word ^ (word >>> 16);
}

/** What a whole number below 2^53 has above its low 32 bits. The usual case takes no division. */
export function highWord(counter: number): number {
  return counter < TWO_TO_32 ? 0 : (counter / TWO_TO_32) | 0;
}

/** 32 random bits for a key, a counter below 2^53 and a lane, for when one word is all that is needed. */
export function keyedWord(key: Key, counter: number, lane: number): number {
  const a = mix(key[0] ^ counter);
  const b = mix(((key[1] ^ highWord(counter)) + a) | 0);
  return mix(((key[2] ^ lane) + b) | 0);
}

/** 32 random bits as a number from 0 up to, but not including, 1. */
export function fractionOf(word: number): number {
  return (word >>> 0) / TWO_TO_32;
}

/** An sfc32 generator that can jump to any (key, counter, lane) in a few nanoseconds. */
export class Stream {
  private a = 0;
  private b = 0;
  private c = 0;
  private d = 0;

  /** Starts the stream for a counter below 2^53, such as a deal's number, and a 32-bit lane, such as a seat. */
  seed(key: Key, counter: number, lane: number): this {
    this.a = mix(key[0] ^ counter);
    this.b = mix(((key[1] ^ highWord(counter)) + this.a) | 0);
    this.c = mix(((key[2] ^ lane) + this.b) | 0);
    this.d = mix((key[3] + this.c) | 0);
    return this;
  }

  /** 32 random bits, as a signed integer. */
  next(): number {
    const { a, b, c, d } = this;
    const word = (((a + b) | 0) + d) | 0;
    this.a = b ^ (b >>> 9);
    this.b = (c + (c << 3)) | 0;
    this.c = (((c << 21) | (c >>> 11)) + word) | 0;
    this.d = (d + 1) | 0;
    return word;
  }

  /** A whole number below `bound`, which is at most 64. The outcomes' chances differ by under one part in a million. */
  below(bound: number): number {
    return Math.imul(this.next() >>> 6, bound) >>> 26;
  }

  /** A number from 0 up to, but not including, 1. */
  fraction(): number {
    return fractionOf(this.next());
  }
}
