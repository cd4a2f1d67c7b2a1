import type { Intent } from "../game/hand.js";
import { mix } from "../game/stream.js";
import { Count, EXTREME_SIZE, EXTREMES, noteExtreme } from "../stats/counts.js";
import { rowOf, type Totals } from "../stats/totals.js";
import type { Mixture } from "./answer.js";
import type { Fault } from "./fault.js";
import { FreezeoutMatch } from "./freezeout-match.js";
import { Luck, PARTS_OF_A_CHIP } from "./luck.js";
import type { Match, MatchListener } from "./match.js";
import type { Terms } from "./terms.js";

export { PARTS_OF_A_CHIP };
/** Every count of players that can share a place divides this, so shared places and wins stay whole numbers. */
export const PARTS_OF_A_PLACE = 840;
export const PARTS_OF_A_PRIZE: number = 840 * 1_000_000;

const LIST_SIZE = EXTREMES * EXTREME_SIZE;

/** What a round is scored in. The last of a format's measures is the one that it ranks by. */
export type Measure = "chips" | "adjusted" | "wins" | "place" | "prize";

export function measuresOf(terms: Terms): Measure[] {
  if (terms.format === "freezeout") return ["wins", "place", "prize"];
  return terms.estimator === "adjusted" ? ["chips", "adjusted"] : ["chips"];
}

/** Keeps the score of one match at a time. Counts go straight into the totals; the measures wait for `finish`. */
export class Scorer implements MatchListener {
  /** Faults since this was last emptied: each slot's first in a match. */
  readonly faults: Fault[] = [];
  private readonly terms: Terms;
  private readonly luck: Luck | null;
  private totals!: Totals;
  private counts!: Float64Array;
  private extremes!: Float64Array;
  private table = 0;
  /** By slot: the row of the totals that it adds to. */
  private readonly rows = new Int32Array(8);
  private readonly chips = new Float64Array(8);
  private faulted = 0;
  private hands = 0;
  /** How many hands make the first half of the match. */
  private earlyHands = 0;
  private digestLow = 0;
  private digestHigh = 0;

  constructor(terms: Terms) {
    this.terms = terms;
    this.luck = measuresOf(terms).includes("adjusted") ? new Luck(terms) : null;
  }

  begin(totals: Totals, table: number, entries: readonly number[], earlyHands: number): void {
    this.totals = totals;
    this.counts = totals.counts;
    this.extremes = totals.extremes;
    this.table = table;
    this.earlyHands = earlyHands;
    this.hands = this.faulted = this.digestLow = this.digestHigh = 0;
    this.luck?.clear();
    for (let slot = 0; slot < entries.length; slot++) {
      this.rows[slot] = rowOf(table, entries, slot);
      this.chips[slot] = 0;
    }
  }

  onHand(match: Match): void {
    const { hand, slots } = match;
    const { counts, extremes, chips } = this;
    const showdown = +hand.wentToShowdown();
    let hash = hand.history.hash ^ Math.imul(match.counter | 0, 0x2c1b3c6d) ^ match.lane ^ match.rotation;
    for (let seat = 0; seat < hand.seats; seat++) {
      const slot = slots[seat]!;
      const row = this.rows[slot]!;
      const at = row * Count.Size;
      const net = hand.net(seat);
      const held = hand.cardsHeld(seat);
      const shown = showdown & (hand.live >> seat);
      const door = +hand.deal.card(seat, 2) >> 2;
      const lost = (0 - net) | 0;
      const won = lost >>> 31;
      const kind = won | (shown << 1) | (+hand.hasEntered(seat) << 2) | (((hand.raisers >> seat) & 1) << 3);
      chips[slot]! += net;
      counts[at + Count.ByKind + kind]!++;
      counts[at + Count.HandsByExit + held - 3 + shown]!++;
      counts[at + Count.ChipsByExit + held - 3 + shown]! += net;
      counts[at + Count.HandsByDoor + door]!++;
      counts[at + Count.ChipsByDoor + door]! += net;
      const wins = 2 * row * LIST_SIZE;
      const losses = wins + LIST_SIZE;
      if (net >= extremes[wins]!) noteExtreme(extremes, wins, net, match.round, this.orderOf(match));
      if (lost >= extremes[losses]!) noteExtreme(extremes, losses, lost, match.round, this.orderOf(match));
      hash = Math.imul(
        (hash ^ (hash >>> 15)) + ((hand.deal.rankMask(seat, held) << 3) | slot) + (net << 16),
        0x297a2d39,
      );
    }
    hash = mix(hash);
    this.digestLow = (this.digestLow + hash) | 0;
    this.digestHigh = (this.digestHigh + Math.imul(hash, hash >>> 16)) | 0;
    if (++this.hands === this.earlyHands) this.noteEarly();
    this.luck?.addCards(hand, slots, match.counter);
  }

  onDraw(match: Match, weights: Mixture, intent: Intent): void {
    this.luck?.addDraw(match.hand, match.slots, weights, intent);
  }

  onFault(fault: Fault): void {
    const { slot } = fault.call;
    this.counts[this.rows[slot]! * Count.Size + Count.Faults]!++;
    if (((this.faulted >> slot) & 1) === 0) this.faults.push(fault);
    this.faulted |= 1 << slot;
  }

  /** Adds the match's measures to those of its round: `scores[from + measure * rows + row]`, all whole numbers. */
  finish(match: Match, scores: Float64Array, from: number): void {
    const { totals, table, terms, luck } = this;
    const rows = totals.shape.tables * terms.seats;
    totals.hands[table]! += this.hands;
    totals.digests[2 * table]! += this.digestLow;
    totals.digests[2 * table + 1]! += this.digestHigh;
    if (match instanceof FreezeoutMatch) {
      for (const { slot, best, worst } of match.finishes) {
        const at = from + this.rows[slot]!;
        const sharing = worst - best + 1;
        let prizes = 0;
        for (let place = best; place <= worst; place++) prizes += terms.payouts[place - 1] ?? 0;
        scores[at]! += best === 1 ? PARTS_OF_A_PLACE / sharing : 0;
        scores[at + rows]! += ((best + worst) * PARTS_OF_A_PLACE) / 2;
        scores[at + 2 * rows]! += Math.round((prizes * PARTS_OF_A_PRIZE) / sharing);
      }
      return;
    }
    for (let slot = 0; slot < terms.seats; slot++) {
      const at = from + this.rows[slot]!;
      scores[at]! += this.chips[slot]!;
      if (luck) scores[at + rows]! += this.chips[slot]! * PARTS_OF_A_CHIP - luck.parts[slot]!;
    }
  }

  private orderOf(match: Match): number {
    return 8 * match.handIndex + match.rotation;
  }

  private noteEarly(): void {
    for (let slot = 0; slot < this.terms.seats; slot++) {
      const at = this.rows[slot]! * Count.Size;
      this.counts[at + Count.EarlyHands]! += this.hands;
      this.counts[at + Count.EarlyChips]! += this.chips[slot]!;
    }
  }
}
