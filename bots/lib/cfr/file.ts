// The strategy file: a line that names its format, its game and its version, then two signed bytes for each row.
import type { Setup, View, Weights } from "razz-arena";
import type { Preset } from "../presets.ts";
import { Feature, readBetting, readCards } from "./features.ts";
import { spotOf, SPOTS, weightsOfByte } from "./format-1.ts";
import { findRows, MOST_TABLES, oddsOf, ROWS } from "./tables.ts";

export interface Strategy {
  readonly preset: Preset;
  readonly file: Uint8Array;
  readonly answer: (view: View) => Weights;
}

/** It goes up whenever the shipped strategies change. */
const VERSION = 2;
const FIRST_LINE = /^razz-cfr\/(?:1|2 (classic|casino) version \d+)\n/;

/** An action with less than this share is dropped. Training keeps every action in play, even one that loses. */
const LEAST_SHARE = 0.03;

/** The file for a strategy with these scores: for each row, the fold's and then the raise's. */
export function makeStrategy(preset: Preset, scores: Int8Array): Uint8Array {
  const line = Uint8Array.from(`razz-cfr/2 ${preset} version ${VERSION}\n`, (letter) => letter.charCodeAt(0));
  const file = new Uint8Array(line.length + scores.length);
  file.set(line);
  file.set(scores, line.length);
  return file;
}

/** The strategies that a bot was given. */
export function strategiesIn(files: Setup["files"]): Strategy[] {
  const strategies = Object.entries(files).map(([name, file]) => parseStrategy(name, file));
  if (strategies.length > 0) return strategies;
  throw new Error('this bot needs a strategy. Name it as builtin:cfr, or add "files: [strategies/cfr-classic.bin]"');
}

/** It copies nothing. `name` is for messages. */
export function parseStrategy(name: string, file: Uint8Array): Strategy {
  const refuse = (cause: string): Error => new Error(`${name} ${cause}. Make it again with "npm run train"`);
  const [line, preset] = FIRST_LINE.exec(String.fromCharCode(...file.subarray(0, 64))) ?? [];
  if (!line) throw refuse("is not a razz-cfr/1 or razz-cfr/2 strategy");
  const size = line.length + (preset ? 2 * ROWS : SPOTS);
  if (file.length !== size) throw refuse(`has ${file.length} bytes, not ${size}`);
  if (!preset) return { preset: "classic", file, answer: (view) => weightsOfByte(file[line.length + spotOf(view)]!) };
  const scores = new Int8Array(file.buffer, file.byteOffset + line.length, 2 * ROWS);
  return { preset: preset as Preset, file, answer: (view) => answerFrom(scores, view) };
}

const features = new Int32Array(Feature.Count);
const rows = new Int32Array(MOST_TABLES);

function answerFrom(scores: Int8Array, view: View): Weights {
  readCards(view, features);
  readBetting(view, features);
  let foldScore = 0;
  let raiseScore = 0;
  for (let i = findRows(view.street, features, rows) - 1; i >= 0; i--) {
    foldScore += scores[2 * rows[i]!]!;
    raiseScore += scores[2 * rows[i]! + 1]!;
  }
  const fold = view.toCall > 0 && !view.isBringIn ? oddsOf(foldScore) : 0;
  const raise = view.canRaise ? oddsOf(raiseScore) : 0;
  const total = fold + 1 + raise;
  return { fold: percentOf(fold / total), call: percentOf(1 / total), raise: percentOf(raise / total) };
}

function percentOf(share: number): number {
  return share < LEAST_SHARE ? 0 : (100 * share + 0.5) | 0;
}
