// The strategy file: a line that names its format, then one byte for each spot.
import type { Weights } from "razz-arena";
import { SPOTS } from "./cfr-spots.ts";

const FORMAT = "razz-cfr/1";
const HEADER = Uint8Array.from(`${FORMAT}\n`, (letter) => letter.charCodeAt(0));

/** A spot's weights are whole numbers that add up to this: the fold's in the high four bits, the raise's in the low. */
export const PARTS = 15;

const WEIGHTS: readonly Weights[] = Array.from({ length: 256 }, (_, byte) => {
  const fold = byte >> 4;
  const raise = byte & 15;
  return Object.freeze({ fold, call: PARTS - fold - raise, raise });
});

/** The byte for a spot that folds and raises so many of its {@link PARTS}, and calls the rest. */
export function byteOf(fold: number, raise: number): number {
  return (fold << 4) | raise;
}

/** The file for a strategy with one byte for each spot. */
export function makeStrategy(spots: Uint8Array): Uint8Array {
  const file = new Uint8Array(HEADER.length + spots.length);
  file.set(HEADER);
  file.set(spots, HEADER.length);
  return file;
}

/** The weights that a strategy file gives to each spot. It copies nothing. */
export function parseStrategy(file: Uint8Array): (spot: number) => Weights {
  if (!HEADER.every((byte, at) => file[at] === byte)) {
    throw new Error(`cfr.bin is not a ${FORMAT} strategy. Make it again with "npm run train"`);
  }
  if (file.length !== HEADER.length + SPOTS) {
    throw new Error(
      `cfr.bin has ${file.length} bytes, not ${HEADER.length + SPOTS}. Make it again with "npm run train"`,
    );
  }
  return (spot) => WEIGHTS[file[HEADER.length + spot]!]!;
}
