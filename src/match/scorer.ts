import type { Mixture } from "../bot/answer.js";
import { type Fault, isBreakdown } from "../bot/fault.js";
import { type Intent, SHOWDOWN } from "../game/hand.js";
import { mix } from "../game/stream.js";
import { Count, EXTREME_SIZE, EXTREMES, leastToEnter, noteExtreme } from "../stats/style.js";
import { rowOf, type Totals } from "../stats/totals.js";
import { PARTS_OF_A_CHIP, PARTS_OF_A_PLACE, PARTS_OF_A_PRIZE } from "./kind.js";
import { type Luck, luckFor } from "./luck/luck.js";
import type { Match, MatchListener } from "./match.js";
import { isFreezeout, type Terms } from "./terms.js";

const LIST_SIZE = EXTREMES * EXTREME_SIZE;

/** A slot's tally is a row of counts, and then these. */
const enum Tally {
  /** A hand is offered to the slot's extremes if it wins this much, or ends this low. */
  High = Count.Size,
  Low,
  /** The chips that it had counted when the match began. */
  ChipsBefore,
  Size = 64,
}

/**
 * Keeps the score of one match at a time, in order. Extremes go straight into the totals, the measures wait for
 * `finish`, and the counts wait for `addCounts`, or for a match of other totals or at another table.
 */
export class Scorer implements MatchListener {
  /** Each slot's first fault in the match. */
  readonly faults: Fault[] = [];
  private readonly terms: Terms;
  readonly luck: Luck | null;
  private totals: Totals | null = null;
  private table = 0;
  /** By slot: the row of the totals that it adds to. */
  private readonly rows = new Int32Array(8);
  private readonly tallies = new Float64Array(8 * Tally.Size);
  private faulted = 0;
  private hands = 0;
  /** How many hands make the first half of the match. */
  private earlyHands = 0;
  private digestLow = 0;
  private digestHigh = 0;

  constructor(terms: Terms) {
    this.terms = terms;
    this.luck = luckFor(terms);
  }

  begin(totals: Totals, table: number, entries: readonly number[], earlyHands: number): void {
    if (totals !== this.totals || table !== this.table) this.addCounts();
    this.totals = totals;
    this.table = table;
    this.earlyHands = earlyHands;
    this.hands = this.faulted = this.digestLow = this.digestHigh = 0;
    if (this.faults.length > 0) this.faults.length = 0;
    for (let slot = 0; slot < entries.length; slot++) {
      this.rows[slot] = rowOf(table, entries, slot);
      this.tallies[slot * Tally.Size + Tally.ChipsBefore]! += this.chipsOf(slot);
    }
  }

  onHand(match: Match): void {
    const { hand, slots } = match;
    const { tallies } = this;
    let hash = hand.history.hash ^ Math.imul(match.counter | 0, 0x2c1b3c6d) ^ match.lane ^ match.rotation;
    for (let seat = 0; seat < hand.seats; seat++) {
      const slot = slots[seat]!;
      const at = slot * Tally.Size;
      const net = hand.net(seat);
      // The mask tells V8 that the sums below cannot overflow.
      const exit = hand.exitOf(seat) & 15;
      const shown = +(exit === SHOWDOWN);
      const door = at + (+hand.deal.card(seat, 2) >> 2);
      const kind = ((0 - net) >>> 31) | (shown << 1) | (hand.entered(seat) << 2) | (((hand.raisers >> seat) & 1) << 3);
      tallies[at + Count.ByKind + kind]!++;
      tallies[at + exit + (Count.HandsByExit - 3)]!++;
      tallies[at + exit + (Count.ChipsByExit - 3)]! += net;
      tallies[door + Count.HandsByDoor]!++;
      tallies[door + Count.ChipsByDoor]! += net;
      if (net >= tallies[at + Tally.High]! || net <= tallies[at + Tally.Low]!) this.offerExtreme(match, slot, net);
      hash = Math.imul(
        (hash ^ (hash >>> 15)) + ((hand.deal.rankMask(seat, exit - shown) << 3) | slot) + (net << 16),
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
    this.tallies[slot * Tally.Size + Count.Faults]!++;
    if (!isBreakdown(fault)) this.totals!.faultKinds[2 * this.rows[slot]! + Number(fault.kind === "answer")]!++;
    if (((this.faulted >> slot) & 1) === 0) this.faults.push(fault);
    this.faulted |= 1 << slot;
  }

  onEarlierFaults(slot: number, count: number): void {
    this.tallies[slot * Tally.Size + Count.Faults]! += count;
  }

  /** Adds the match's measures to those of its round: `scores[from + measure * rows + row]`, all whole numbers. */
  finish(match: Match, scores: Float64Array, from: number): void {
    const { table, terms, luck } = this;
    const totals = this.totals!;
    const rows = totals.shape.tables * terms.seats;
    totals.hands[table]! += this.hands;
    totals.digests[2 * table]! += this.digestLow;
    totals.digests[2 * table + 1]! += this.digestHigh;
    if (isFreezeout(terms)) {
      for (const { slot, best, worst } of match.finishes!) {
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
      const chips = this.chipsOf(slot);
      scores[at]! += chips;
      if (luck) scores[at + rows]! += chips * PARTS_OF_A_CHIP - luck.parts[slot]!;
    }
  }

  /** Adds the counts of the matches so far to their totals. */
  addCounts(): void {
    const { totals, tallies } = this;
    for (let slot = 0; totals !== null && slot < this.terms.seats; slot++) {
      const at = this.rows[slot]! * Count.Size;
      for (let cell = 0; cell < Count.Size; cell++) totals.counts[at + cell]! += tallies[slot * Tally.Size + cell]!;
    }
    tallies.fill(0, 0, this.terms.seats * Tally.Size);
  }

  /** What a slot has won in this match. */
  private chipsOf(slot: number): number {
    let chips = 0 - this.tallies[slot * Tally.Size + Tally.ChipsBefore]!;
    for (let exit = 0; exit < 6; exit++) chips += this.tallies[slot * Tally.Size + Count.ChipsByExit + exit]!;
    return chips;
  }

  private offerExtreme({ round, handIndex, rotation }: Match, slot: number, net: number): void {
    const { extremes } = this.totals!;
    const wins = 2 * this.rows[slot]! * LIST_SIZE;
    const losses = wins + LIST_SIZE;
    noteExtreme(extremes, net > 0 ? wins : losses, Math.abs(net), round, 8 * handIndex + rotation);
    this.tallies[slot * Tally.Size + Tally.High] = leastToEnter(extremes, wins, round);
    this.tallies[slot * Tally.Size + Tally.Low] = -leastToEnter(extremes, losses, round);
  }

  private noteEarly(): void {
    for (let slot = 0; slot < this.terms.seats; slot++) {
      this.tallies[slot * Tally.Size + Count.EarlyHands]! += this.hands;
      this.tallies[slot * Tally.Size + Count.EarlyChips]! += this.chipsOf(slot);
    }
  }
}
