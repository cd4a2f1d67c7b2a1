// A view as numbers. Networks are trained on these layouts, so they never change: another layout is another version.
import { InputError } from "../base/errors.js";
import { sketch } from "../base/sketch.js";
import type { Hand } from "../game/hand.js";
import type { View, ViewData } from "./contract.js";
import { LENGTH, usedLength, writeHandFloats, writeViewFloats } from "./encoding-1.js";
import { decisionIn, lengthInBytes, writeBytes } from "./encoding-2.js";
import { asView } from "./kept-view.js";

export type Encoding = 1 | 2;
/** Encodings, one after another: floats of version 1, or bytes of version 2. */
export type Rows = Float32Array | Uint8Array;

/** The layout that {@link encodeView} writes by default. Store `version` with whatever is trained on it. */
export const ENCODING: { readonly version: number; readonly length: number } = Object.freeze({
  version: 1,
  length: LENGTH,
});

/** The answers that a network's outputs 0, 1 and 2 stand for. */
export const ACTIONS = ["fold", "call", "raise"] as const;

/** Which encoding {@link encodeView} writes, and where. */
export interface EncodeOptions<Version extends Encoding = Encoding> {
  readonly encoding: Version;
  /** An array of yours, such as a batch. Default: a new one. */
  readonly into?: Version extends 1 ? Float32Array : Uint8Array;
  /** Where in it to begin. Default: 0. */
  readonly offset?: number;
}

/** How many numbers an encoding has at a table of this size. */
export function encodingLength(encoding: Encoding, seats: number): number {
  if (encoding !== 1 && encoding !== 2) throw new InputError(`an encoding is 1 or 2, not ${sketch(encoding)}`);
  return encoding === 1 ? LENGTH : lengthInBytes(seats);
}

/** A view, or its `toJSON()`, in version 1. Given `into`, it writes the numbers there from `offset` on. */
export function encodeView(view: View | ViewData, into?: Float32Array, offset?: number): Float32Array;
/** The same in the version that is asked for. Version 2 is bytes, and keeps the order of the betting. */
export function encodeView(view: View | ViewData, options: EncodeOptions<2>): Uint8Array;
export function encodeView(view: View | ViewData, options: EncodeOptions<1>): Float32Array;
export function encodeView(given: View | ViewData, target?: Float32Array | EncodeOptions, from = 0): Rows {
  const view = asView(given);
  const isArray = target === undefined || (target as Float32Array).length !== undefined;
  const options = (isArray ? { encoding: 1, into: target } : target) as EncodeOptions;
  const { encoding, offset = from } = options;
  const length = encodingLength(encoding, view.seats);
  const into = options.into ?? newRows(encoding, length);
  if (!(Number.isInteger(offset) && offset >= 0 && offset + length <= into.length)) {
    throw new RangeError(`an encoded view takes ${length} numbers, which do not fit at ${offset} of ${into.length}`);
  }
  into.fill(0, offset, offset + length);
  if (encoding === 1) writeViewFloats(view, into as Float32Array, offset);
  else writeBytes(decisionIn(view), into as Uint8Array, offset);
  return into;
}

export function newRows(encoding: Encoding, length: number): Rows {
  return encoding === 1 ? new Float32Array(length) : new Uint8Array(length);
}

/** How many of an encoding's numbers a table of this size uses. The rest are 0, and need not be handed over. */
export function rowWidth(encoding: Encoding, seats: number): number {
  return encoding === 1 ? usedLength(seats) : lengthInBytes(seats);
}

/** The fast form of {@link encodeView}, for the actor of a hand. It writes over zeros, within the {@link rowWidth}. */
export function encodeHand(hand: Hand, into: Rows, offset: number): void {
  if (into instanceof Uint8Array) writeBytes(hand, into, offset);
  else writeHandFloats(hand, into, offset);
}
