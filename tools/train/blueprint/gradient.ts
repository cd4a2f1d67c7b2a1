// Backpropagation through the blueprint's network.
import { Layer, offsetOf, type Pass, type Signals, Width } from "../../../bots/lib/blueprint/network.ts";

/** Adds up, for each weight, which way it should move for the scores to move as they are asked to. */
export class Gradient {
  /** The slopes at the units of each layer, in the order of that layer's signals. */
  private readonly first = new Float64Array(Width.First + 1);
  private readonly second = new Float64Array(Width.Second + 1);

  constructor(private readonly weights: Float32Array) {}

  /** `slopes` has the slope at each score of a pass. */
  add(pass: Pass, slopes: Float64Array, sums: Float64Array): void {
    const { weights, first, second } = this;
    const offset = offsetOf(pass);
    const { count, rows, values } = pass.second;
    for (let i = 0; i < count; i++) {
      const row = offset + Layer.Last + rows[i]! * Width.Actions;
      second[i] = 0;
      for (let action = 0; action < Width.Actions; action++) {
        sums[row + action]! += values[i]! * slopes[action]!;
        second[i]! += weights[row + action]! * slopes[action]!;
      }
    }
    this.passBack(pass.first, offset + Layer.Second, pass.second);
    addLayer(pass.first, offset + Layer.Second, Width.Second, pass.second, second, sums);
    addLayer(pass.inputs, offset + Layer.First, Width.First, pass.first, first, sums);
  }

  /** Finds the slopes at the first layer from those at the second. */
  private passBack(from: Signals, layer: number, { count, rows }: Signals): void {
    const { weights, first, second } = this;
    for (let i = 1; i < from.count; i++) {
      const row = layer + from.rows[i]! * Width.Second - 1;
      let slope = 0;
      for (let j = 1; j < count; j++) slope += weights[row + rows[j]!]! * second[j]!;
      first[i] = slope;
    }
  }
}

/** Adds the slopes of the weights between two layers. A unit that is zero has none. */
function addLayer(
  from: Signals,
  layer: number,
  width: number,
  to: Signals,
  slopes: Float64Array,
  sums: Float64Array,
): void {
  const { count, rows } = to;
  for (let i = 0; i < from.count; i++) {
    const row = layer + from.rows[i]! * width - 1;
    const value = from.values[i]!;
    for (let j = 1; j < count; j++) sums[row + rows[j]!]! += value * slopes[j]!;
  }
}
