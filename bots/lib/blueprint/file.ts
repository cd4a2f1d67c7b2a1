// The strategy file: a line such as `razz-blueprint/1 casino version 1`, zeros up to byte 64, and then the weights as
// little-endian 32-bit floats.
import type { Preset } from "../presets.ts";
import { WEIGHT_COUNT } from "./network.ts";

const FORMAT = "razz-blueprint/1";
const BODY_AT = 64;
const SIZE = BODY_AT + 4 * WEIGHT_COUNT;

export interface Strategy {
  readonly preset: Preset;
  readonly weights: Float32Array;
}

export function makeStrategy({ preset, weights }: Strategy, version: number): Uint8Array {
  const file = new Uint8Array(SIZE);
  file.set(Array.from(`${FORMAT} ${preset} version ${version}\n`, (letter) => letter.charCodeAt(0)));
  new Float32Array(file.buffer, BODY_AT).set(weights);
  return file;
}

/** Reads a strategy. The file's name is only for errors. */
export function parseStrategy(file: Uint8Array, name: string): Strategy {
  const refuse = (cause: string): Error => new Error(`${name} ${cause}. Make it again with "npm run train"`);
  const [format, preset] = String.fromCharCode(...file.subarray(0, BODY_AT)).split(" ");
  if (format !== FORMAT || (preset !== "classic" && preset !== "casino")) throw refuse(`is not a ${FORMAT} strategy`);
  if (file.length !== SIZE) throw refuse(`has ${file.length} bytes, not ${SIZE}`);
  // Read in place where they can be, the weights of all entries of this bot fit in the processor's cache together.
  const { buffer, byteOffset } = file.byteOffset % 4 === 0 ? file : Uint8Array.from(file);
  const weights = new Float32Array(buffer, byteOffset + BODY_AT, WEIGHT_COUNT);
  if (!weights.every(Number.isFinite)) throw refuse("has a weight that is not a number");
  return { preset, weights };
}
