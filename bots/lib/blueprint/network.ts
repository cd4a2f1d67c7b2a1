// A small network for each street, from what a player sees to its chances to fold, call and raise.
// It keeps to + - * /, so that every machine gives the same answers and trains the same weights.

/** How many units each layer has. */
export const enum Width {
  Inputs = 118,
  First = 32,
  Second = 16,
  Actions = 3,
}

/** Where a street's layers begin among its weights. A layer has a row for each unit before it, and one for a bias. */
export const enum Layer {
  First = 0,
  Second = First + (Width.Inputs + 1) * Width.First,
  Last = Second + (Width.First + 1) * Width.Second,
  End = Last + (Width.Second + 1) * Width.Actions,
}

export const WEIGHT_COUNT = 5 * Layer.End;

/** The units of a layer that are not zero. Many are, so listing the others saves much of the work. */
export interface Signals {
  count: number;
  /** The row of the next layer's weights that each feeds: 0 for the bias, which comes first, and else its unit + 1. */
  readonly rows: Int32Array;
  readonly values: Float64Array;
}

/** One decision on its way through the network. It keeps every layer, which training needs. */
export interface Pass {
  street: number;
  canFold: boolean;
  canRaise: boolean;
  readonly inputs: Signals;
  readonly first: Signals;
  readonly second: Signals;
  /** For fold, call and raise: how much the network likes each, and the chance that follows. */
  readonly scores: Float64Array;
  readonly chances: Float64Array;
}

// Plain data and no classes: each entry of this bot would have classes of its own, and six of them play at half speed.
export function makePass(): Pass {
  return {
    street: 3,
    canFold: true,
    canRaise: true,
    inputs: makeSignals(Width.Inputs),
    first: makeSignals(Width.First),
    second: makeSignals(Width.Second),
    scores: new Float64Array(Width.Actions),
    chances: new Float64Array(Width.Actions),
  };
}

function makeSignals(width: number): Signals {
  return { count: 1, rows: new Int32Array(width + 1), values: new Float64Array(width + 1).fill(1, 0, 1) };
}

/** Leaves only the bias. */
export function clear(signals: Signals): void {
  signals.count = 1;
}

export function add(signals: Signals, unit: number, value: number): void {
  signals.rows[signals.count] = unit + 1;
  signals.values[signals.count++] = value;
}

/** Adds a rectified unit. Its sign cannot be predicted, so there is no branch on it. */
export function addIfPositive(signals: Signals, unit: number, value: number): void {
  signals.rows[signals.count] = unit + 1;
  signals.values[signals.count] = value;
  signals.count += +(value > 0);
}

/** Where the weights of a pass's street begin. */
export function offsetOf({ street }: Pass): number {
  return (street - 3) * Layer.End;
}

/** Fills in all that follows from the inputs. */
export function run(pass: Pass, weights: Float32Array): void {
  const { second, scores, chances } = pass;
  const offset = offsetOf(pass);
  feed(pass.inputs, weights, offset + Layer.First, Width.First, pass.first);
  feed(pass.first, weights, offset + Layer.Second, Width.Second, second);
  let fold = 0;
  let call = 0;
  let raise = 0;
  for (let i = 0; i < second.count; i++) {
    const at = offset + Layer.Last + second.rows[i]! * Width.Actions;
    const value = second.values[i]!;
    fold += value * weights[at]!;
    call += value * weights[at + 1]!;
    raise += value * weights[at + 2]!;
  }
  scores[0] = fold = pass.canFold ? fold : -Infinity;
  scores[1] = call;
  scores[2] = raise = pass.canRaise ? raise : -Infinity;
  const best = Math.max(fold, call, raise);
  fold = decay(best - fold);
  call = decay(best - call);
  raise = decay(best - raise);
  const each = 1 / (fold + call + raise);
  chances[0] = fold * each;
  chances[1] = call * each;
  chances[2] = raise * each;
}

/** Close to `Math.exp(-gap)`, which is not the same on every machine. */
function decay(gap: number): number {
  let power = Math.max(0, 1 - gap / 32);
  for (let i = 0; i < 5; i++) power *= power;
  return power;
}

/** Works out a layer, eight units at a time so that their sums stay in registers. */
function feed(from: Signals, weights: Float32Array, layer: number, width: number, to: Signals): void {
  const { count, rows, values } = from;
  clear(to);
  for (let unit = 0; unit < width; unit += 8) {
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    let e = 0;
    let f = 0;
    let g = 0;
    let h = 0;
    for (let i = 0; i < count; i++) {
      // The mask changes nothing, and tells V8 that the sums below cannot overflow.
      const at = (layer + unit + Math.imul(rows[i]!, width)) & 0xffffff;
      const value = values[i]!;
      a += value * weights[at]!;
      b += value * weights[at + 1]!;
      c += value * weights[at + 2]!;
      d += value * weights[at + 3]!;
      e += value * weights[at + 4]!;
      f += value * weights[at + 5]!;
      g += value * weights[at + 6]!;
      h += value * weights[at + 7]!;
    }
    addIfPositive(to, unit, a);
    addIfPositive(to, unit + 1, b);
    addIfPositive(to, unit + 2, c);
    addIfPositive(to, unit + 3, d);
    addIfPositive(to, unit + 4, e);
    addIfPositive(to, unit + 5, f);
    addIfPositive(to, unit + 6, g);
    addIfPositive(to, unit + 7, h);
  }
}
