// Writes assets/swings.json: `npm run fit-swings`. It fits the table by stochastic gradient
// descent, so that the adjusted result of a deal, over its rotations, varies as little as it can. Its seed is its own.
// The same bots give the same table. A different table needs a new LUCK_VERSION.
import { writeFileSync } from "node:fs";
import type { Mixture } from "#src/bot/answer.js";
import { packagePath } from "#src/files/paths.js";
import { rankOf } from "#src/game/cards.js";
import type { Hand, Intent } from "#src/game/hand.js";
import { Forecast, SCALE, STEP, ZERO_CODE } from "#src/match/luck/forecast.js";
import { Luck } from "#src/match/luck/luck.js";
import { KINDS } from "#src/match/luck/outlook.js";
import type { MatchListener } from "#src/match/match.js";
import { PARTS_OF_A_CHIP } from "#src/match/kind.js";
import type { Terms } from "#src/match/terms.js";
import type { BotChoice } from "./bots.ts";
import { openTable, playerOf, type TableSettings } from "./table.ts";

const SEED = "the swing table";
const PASSES = 3000;
const LOOSER: BotChoice = ["tight", { enterWith: 10, raiseWith: 9, patience: 3 }];
const TIGHTER: BotChoice = ["loose", { enterWith: 9, raiseWith: 7, bluff: 0.25, chaseTo: 9 }];
/** Each pass plays so many matches at each table. */
const TABLES: [number, TableSettings][] = [
  [18, { bots: ["tight", "loose"] }],
  [1, { bots: ["tight", LOOSER] }],
  [1, { bots: [LOOSER, TIGHTER] }],
  [1, { bots: ["tight", "call"] }],
  [1, { bots: ["loose", "call"] }],
  [1, { bots: [TIGHTER, "raise"] }],
  [1, { bots: ["loose", "random"] }],
  [1, { bots: ["tight", "loose", LOOSER], dealsPerMatch: 50 }],
  [1, { bots: ["tight", "loose"], seats: 6, dealsPerMatch: 25 }],
];

const STAGES = 13;
const ROWS = KINDS + 8;
const CELLS = STAGES * ROWS * KINDS;
/** Past the table's cells: a slope for each stage, which learns faster than the cells that it is added to in the end. */
const weights = new Float64Array(CELLS + STAGES);
const squares = new Float64Array(weights.length);

/** A sparse vector: how much one slot's luck in this deal grows with each weight. */
const gradient = new Float64Array(weights.length);
const isTouched = new Uint8Array(weights.length);
const touched: number[] = [];

function addTo(cell: number, amount: number): void {
  if (isTouched[cell] === 0) touched.push(cell);
  isTouched[cell] = 1;
  gradient[cell]! += amount;
}

interface LookUp {
  stage: number;
  kind: number;
  rivalKind: number;
  best: number;
  edge: number;
  surprise: number;
}

/** Notes the look-ups that the forecast makes, and answers each with 0. */
class Probe extends Forecast {
  lookUps: LookUp[] = [];

  protected override swingOf(stage: number, kind: number, rivalKind: number, best: number, edge: number): number {
    this.lookUps.push({ stage, kind, rivalKind, best, edge, surprise: 0 });
    return 0;
  }
}

function addLookUp({ stage, kind, rivalKind, best, edge }: LookUp, chips: number): void {
  const first = stage * ROWS * KINDS;
  const own = first + (KINDS + best) * KINDS;
  addTo(first + rivalKind * KINDS + kind, chips);
  addTo(own + kind, chips);
  addTo(own + 2 * KINDS + kind, chips * edge);
  addTo(own + 4 * KINDS + rivalKind, chips);
  addTo(own + 6 * KINDS + rivalKind, chips * edge);
  addTo(CELLS + stage, chips * edge);
}

/** What the fit needs of `Luck`, which keeps most of it private. Each type is taken from there, so a change shows. */
interface OpenLuck extends Pick<Luck, "addCards" | "clear" | "parts"> {
  forecast: Probe;
  undealt: Luck["undealt"];
  pairs: Luck["pairs"];
  rates: Luck["rates"];
  transfers: Luck["transfers"];
  addTransfers(...args: Parameters<Luck["addTransfers"]>): void;
  payTransfer(...args: Parameters<Luck["payTransfer"]>): void;
  addDraw(...args: Parameters<Luck["addDraw"]>): void;
}

/** The luck term without its swings, and the gradient that they would have. */
class Pupil extends (Luck as unknown as new (...args: ConstructorParameters<typeof Luck>) => OpenLuck) {
  slot = 0;
  /** By transfer: those of its card. */
  lookUps: LookUp[][] = [];

  override addTransfers(hand: Hand, layer: number, seat: number, rivals: number): void {
    const lookUps: LookUp[] = (this.forecast.lookUps = []);
    const first = this.transfers;
    super.addTransfers(hand, layer, seat, rivals);
    for (let at = first; at < this.transfers; at++) this.lookUps[at] = lookUps;
    for (let rank = 0; rank < 13; rank++) lookUps[rank]!.surprise = -this.undealt.of(rank);
    lookUps[rankOf(hand.deal.card(seat, layer)) - 1]!.surprise += this.undealt.total;
  }

  override payTransfer(at: number, slots: Uint8Array, edgeStake: number, swingStake: number): void {
    super.payTransfer(at, slots, edgeStake, swingStake);
    const sign = +(slots[this.pairs[at]! >> 3] === this.slot) - +(slots[this.pairs[at]! & 7] === this.slot);
    if (sign === 0) return;
    const chips = (sign * this.rates[at]! * swingStake * SCALE) / PARTS_OF_A_CHIP;
    for (const lookUp of this.lookUps[at]!) addLookUp(lookUp, chips * lookUp.surprise);
  }

  override addDraw(hand: Hand, slots: Uint8Array, mixture: Mixture, intent: Intent): void {
    const lookUps: LookUp[] = (this.forecast.lookUps = []);
    super.addDraw(hand, slots, mixture, intent);
    const seat = slots.indexOf(this.slot);
    if (lookUps.length === 0 || !hand.isLive(seat)) return;
    const surprise = +(intent === 2) - mixture.raise / (mixture.fold + mixture.call + mixture.raise);
    addLookUp(lookUps[0]!, surprise * hand.betSize * (seat === hand.actor ? 1 : -this.forecast.shares[seat]!));
  }
}

let rate = 0;

/** A listener that takes one step of AdaGrad for each deal, and follows the slots in turn. */
function teacherOf(terms: Terms): MatchListener {
  const pupil = new Pupil(terms, new Probe());
  const means = new Float64Array(terms.seats);
  let variance = 100;
  let chips = 0;
  return {
    onDraw: (match, mixture, intent) => pupil.addDraw(match.hand, match.slots, mixture, intent),
    onHand({ hand, slots, counter, rotation }) {
      pupil.addCards(hand, slots, counter);
      chips += hand.net(slots.indexOf(pupil.slot));
      if (rotation < terms.seats - 1) return;

      let error = chips - pupil.parts[pupil.slot]! / PARTS_OF_A_CHIP - means[pupil.slot]!;
      for (const cell of touched) error -= weights[cell]! * gradient[cell]!;
      means[pupil.slot]! += error / 2000;
      variance += (error * error - variance) / 2000;
      for (const cell of touched.splice(0)) {
        // Over the variance, so that a wild table counts for no more than a quiet one.
        const slope = (error * gradient[cell]!) / variance;
        squares[cell]! += slope * slope;
        weights[cell]! += (rate * slope) / Math.sqrt(squares[cell]! + 1);
        gradient[cell] = isTouched[cell] = 0;
      }
      pupil.clear();
      pupil.slot = (pupil.slot + 1) % terms.seats;
      chips = 0;
    },
  };
}

function rowText(row: number): string {
  const slope = [KINDS + 2, KINDS + 3].includes(row % ROWS) ? weights[CELLS + Math.floor(row / ROWS)]! : 0;
  const steps = Array.from(weights.subarray(row * KINDS, (row + 1) * KINDS), (weight) =>
    Math.round((weight + slope) / STEP),
  );
  return String.fromCharCode(...steps.map((step) => ZERO_CODE + Math.max(-40, Math.min(40, step))));
}

const lessons = [];
for (const [matches, settings] of TABLES) {
  const table = await openTable(settings);
  lessons.push({ matches, play: playerOf(table, SEED, teacherOf(table.terms)) });
}
for (let pass = 0, round = 0; pass < PASSES; pass++) {
  rate = 0.15 * (1 - pass / PASSES);
  for (const { matches, play } of lessons) for (let match = 0; match < matches; match++) play(round++);
}

const rows = Array.from({ length: STAGES * ROWS }, (_, row) => rowText(row));
writeFileSync(packagePath("assets/swings.json"), `${JSON.stringify(rows, null, 2)}\n`);
