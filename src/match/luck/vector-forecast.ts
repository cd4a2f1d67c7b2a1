// The forecast that play uses. Trying the ranks is most of the luck term's work, so tools/build/assembly does it.
import TRY_RANKS_WASM from "../../../assets/try-ranks.wasm.json" with { type: "json" };
import { startWasm, type WasmAddress, type WasmProgram } from "../../base/wasm.js";
import type { Hand } from "../../game/hand.js";
import { atMostOne, lowestSeat } from "../../game/seats.js";
import { CARD_STAGES, Forecast, MOST_TRIALS, type Undealt, stageOf, STEP, THIRD_STREET_SWING } from "./forecast.js";
import { KINDS, outlookAt, outlooks } from "./outlook.js";

interface Program extends WasmProgram, Record<"TRIALS" | "SURPRISES" | "MOMENTS" | "KIND_OF" | "SWINGS", WasmAddress> {
  readonly listFutures: () => void;
  readonly tryRanks: (from: number, to: number) => void;
}

/** The 32-bit cells of a trial in the program's memory. */
const enum Trial {
  /** Two doubles, for several rivals. A mean of 0 stands for the moments of `Rival` alone. */
  RivalMean = 0,
  RivalVariance = 2,
  /** Places of outlooks: the chief rival's, and the seat's. */
  Rival = 4,
  Held,
  Stage,
  /** The ranks that would leave the seat the best board. */
  Best,
  Dealt,
  UndealtLow,
  UndealtHigh,
  UndealtTotal,
  /** The rest are the program's own. */
  Size = 48,
}

/** The stage that the program's table has for third street. */
const THIRD_STREET = CARD_STAGES;

let started: Program | null = null;

/** It puts its trials off until {@link finish}. All on a thread keep them, and their surprises, in the same place. */
export class VectorForecast extends Forecast {
  private readonly program: Program["tryRanks"];
  private readonly cells: Int32Array;
  private readonly doubles: Float64Array;

  constructor() {
    const isFirst = started === null;
    const { memory, listFutures, tryRanks, TRIALS, SURPRISES, MOMENTS, KIND_OF, SWINGS } = (started ??= startWasm(
      TRY_RANKS_WASM,
    ) as Program);
    // With one copy of these for both languages, each finds in the processor's cache what the other has just read.
    const moments = new Float32Array(memory.buffer, MOMENTS.value, 2 * outlookAt(8, 0));
    const kinds = new Uint8Array(memory.buffer, KIND_OF.value, outlookAt(8, 0));
    super({ moments, kinds }, new Int32Array(memory.buffer, SURPRISES.value, 2 * MOST_TRIALS));
    this.program = tryRanks;
    this.cells = new Int32Array(memory.buffer, TRIALS.value, MOST_TRIALS * Trial.Size);
    this.doubles = new Float64Array(memory.buffer, TRIALS.value, (MOST_TRIALS * Trial.Size) / 2);
    if (!isFirst) return;
    moments.set(outlooks().moments);
    kinds.set(outlooks().kinds);
    listFutures();
    this.writeSwings(new Int8Array(memory.buffer, SWINGS.value));
  }

  override tryRanks(
    trial: number,
    { deal }: Hand,
    seat: number,
    rivals: number,
    count: number,
    undealt: Undealt,
  ): void {
    const { cells, doubles, outlook, boards } = this;
    // The mask tells V8 that the places below cannot overflow.
    const at = (trial & 1023) * Trial.Size;
    let rival = lowestSeat(rivals);
    let rivalBoard = boards[rival]!;
    if (atMostOne(rivals)) {
      // The program looks up a lone rival, and waits for memory once for many trials.
      this.shares[rival] = 1;
      doubles[(at + Trial.RivalMean) >> 1] = 0;
    } else {
      this.face(rivals);
      ({ rival, rivalBoard } = this);
      doubles[(at + Trial.RivalMean) >> 1] = this.rivalMean;
      doubles[(at + Trial.RivalVariance) >> 1] = this.rivalVariance;
    }
    cells[at + Trial.Rival] = outlook[rival]!;
    cells[at + Trial.Held] = outlook[seat]!;
    cells[at + Trial.Stage] = count < 3 ? THIRD_STREET : stageOf(seat, rival, count);
    cells[at + Trial.Best] = ranksWithin(boards[seat]!, rivalBoard, count < 6);
    cells[at + Trial.Dealt] = +deal.card(seat, count) >> 2;
    cells[at + Trial.UndealtLow] = undealt.low;
    cells[at + Trial.UndealtHigh] = undealt.high;
    cells[at + Trial.UndealtTotal] = undealt.total;
  }

  override finish(from: number, to: number): void {
    this.program(from, to);
  }

  /** Adds up the rows of the swing table beforehand, so that a rank takes one look-up in place of five. */
  private writeSwings(steps: Int8Array): void {
    for (let row = 0, at = 0; row < (THIRD_STREET + 1) * KINDS; row++) {
      const stage = Math.floor(row / KINDS);
      for (let cell = 0; cell < 2 * KINDS; cell++, at += 2) {
        const isThird = stage === THIRD_STREET;
        const flat = isThird ? 0 : this.swingOf(stage, cell >> 1, row % KINDS, cell & 1, 0);
        const whole = isThird ? THIRD_STREET_SWING : this.swingOf(stage, cell >> 1, row % KINDS, cell & 1, 1);
        steps[at] = flat / STEP;
        steps[at + 1] = (whole - flat) / STEP;
      }
    }
  }
}

/** The ranks of the cards that would leave a board's value at most `limit`. A card that is not shown changes nothing. */
function ranksWithin(board: number, limit: number, isShown: boolean): number {
  const room = limit - board;
  // A new rank adds its bit to the value, a second of a rank adds that bit 13 places up, and a third adds nothing.
  const fit = ~(-1 << (32 - Math.clz32(room)));
  const ranks = isShown ? (~board & fit) | (board & ((board | fit) >> 13)) : -1;
  return ranks & ~(room >> 31);
}
