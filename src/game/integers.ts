// A typed array with a buffer of its own takes a microsecond to make, and a search makes millions of hands. One that is
// cut from a shared block takes a fiftieth of that. A block is freed with the last of its arrays.

const BLOCK_BYTES = 32768;

let block = new ArrayBuffer(0);
let used = BLOCK_BYTES;

/** So many zeros, 8,192 at most. */
export function integers(length: number): Int32Array {
  if (used + 4 * length > BLOCK_BYTES) {
    block = new ArrayBuffer(BLOCK_BYTES);
    used = 0;
  }
  const array = new Int32Array(block, used, length);
  used += 4 * length;
  return array;
}
