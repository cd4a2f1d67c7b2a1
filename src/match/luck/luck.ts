// The luck term of the `adjusted` estimator. For each chance event it takes an estimate of a seat's winnings, less the
// exact mean of that estimate over all that could have happened. Only what was known before the event may weigh it.
import type { Mixture } from "../../bot/answer.js";
import { type Hand, Intent } from "../../game/hand.js";
import { countBits } from "../../game/low.js";
import { startingStacks } from "../../game/rules.js";
import { lowestSeat } from "../../game/seats.js";
import { PARTS_OF_A_CHIP } from "../kind.js";
import { isFreezeout, type Terms } from "../terms.js";
import { BATCH, type Forecast, Undealt, SCALE } from "./forecast.js";
import { VectorForecast } from "./vector-forecast.js";

/** Goes up whenever the same hands would get other luck. Adjusted totals of different versions must not be added. */
export const LUCK_VERSION = 1;

/** The cells of a layer in the tree. */
const enum Worked {
  Live,
  /** Its newest child, and the next older child of its parent. 0 is none. */
  Child,
  Sibling,
  /** Where its transfers start and end. */
  Start,
  End,
  /** The cards that it leaves undealt. */
  Low,
  High,
  Total,
  Size,
}

/** The place in the tree of the deal before any layer. */
const ROOT = 0;

/** One hand of eight seats makes no more payments than this. */
const PAYMENTS_OF_A_HAND = 7 * 8 * 7;
/** By payment that waits for its trial: `trial << 6 | slot << 3 | rival's slot`; and the weights of its two surprises. */
const PAYMENTS = new Int32Array(1024);
const WEIGHTS = new Float64Array(2 * PAYMENTS.length);

/** By the number of undealt cards: the parts that a chip at stake makes of a surprise of one. */
const RATES = Float64Array.from({ length: 53 }, (_, total) => PARTS_OF_A_CHIP / SCALE / total);

/** Whose payments and trials those on this thread are. */
let owner: Luck | null = null;

/** The keeper of a match's luck, if its terms take that out. A freezeout's never do. */
export function luckFor(terms: Terms): Luck | null {
  return terms.estimator === "adjusted" && !isFreezeout(terms) ? new Luck(terms) : null;
}

/**
 * The luck of one match at a time. A seat's luck is its rivals' loss, so the parts always add up to 0.
 *
 * A *layer* is the cards of one index, one for each live seat. A card makes a *transfer* from each rival to its seat.
 * Transfers depend on the deal and on who was live in each layer so far, not on the pot. So the rotations of a deal
 * share them, in a tree of layers that branches where different seats folded.
 *
 * A trial waits long for memory and for square roots, and many together take little longer. So each hand only notes
 * its trials and its *payments* of transfers, and they are settled in batches, or when `parts` is read.
 */
export class Luck {
  // With a buffer of its own, a small array never moves, and V8 can use its address.
  /** {@link parts}, without the payments that wait. */
  private readonly settled = new Float64Array(new ArrayBuffer(64));
  /** The share of {@link parts} that came from draws among weights, which the cards and the actions do not tell. */
  readonly drawParts: Float64Array = new Float64Array(new ArrayBuffer(64));
  private readonly forecast: Forecast;
  private readonly seats: number;
  /** Over the rotations of a deal, third street's luck adds up to 0, so it is left out. */
  private firstLayer: number;
  private readonly duplicate: boolean;
  /** By layer: the seats whose card is fixed by `start`. */
  private readonly fixed = new Uint8Array(new ArrayBuffer(7));
  private readonly stacks: readonly number[];
  private readonly deep: boolean;
  /** Two seats, deep stacks and no fixed cards: see {@link addHeadsUp}. */
  private readonly isHeadsUp: boolean;

  /** The cards that are not fixed, and those that could come next. */
  private readonly deck = new Undealt();
  private readonly undealt = new Undealt();

  /** The deal that the tree is of, its first trial, and how much of `tree` and of the transfers it takes up. */
  private deal = -1;
  private firstTrial = 0;
  private treeSize = 0;
  private transfers = 0;
  private readonly tree: Int32Array;
  /** By transfer: `seat << 3 | rival`; its trial; and the rival's share of the rate in {@link RATES}. */
  private readonly pairs: Uint8Array;
  private readonly trialOf: Int32Array;
  private readonly rates: Float64Array;

  /** How many trials there are, how many of them are finished, and how many payments wait. */
  private trials = 0;
  private finished = 0;
  private payments = 0;

  /** By seat, as a street begins: the chips that its edge and its swing are played for, where stacks are not deep. */
  private readonly edgeStakes = new Float64Array(new ArrayBuffer(64));
  private readonly swingStakes = new Float64Array(new ArrayBuffer(64));

  constructor(
    terms: Pick<Terms, "seats" | "duplicate" | "rules" | "start">,
    forecast: Forecast = new VectorForecast(),
  ) {
    this.forecast = forecast;
    this.seats = terms.seats;
    this.duplicate = terms.duplicate;
    this.firstLayer = terms.duplicate ? 3 : 0;
    this.stacks = startingStacks(terms.rules, terms.seats);
    this.deep = terms.rules.stack === "deep";
    this.isHeadsUp = forecast instanceof VectorForecast && terms.seats === 2 && this.deep && terms.start.length === 0;
    // Four layers for each rotation, or the seven of one hand.
    const layers = terms.duplicate ? 4 * terms.seats : 7;
    const transfers = layers * terms.seats * (terms.seats - 1);
    this.tree = new Int32Array((1 + layers) * Worked.Size);
    this.pairs = new Uint8Array(new ArrayBuffer(transfers));
    this.trialOf = new Int32Array(new ArrayBuffer(4 * transfers));
    this.rates = new Float64Array(transfers);
    this.deck.fill();
    for (const [seat, cards] of terms.start.entries()) {
      for (const [layer, card] of cards.entries()) {
        if (card === null) continue;
        this.fixed[layer]! |= 1 << seat;
        this.deck.take(card);
      }
    }
  }

  /** By slot: the luck since {@link clear}, in whole parts of a chip. Ask for it again after adding a hand. */
  get parts(): Float64Array {
    this.settle();
    return this.settled;
  }

  /** Begins a match. With fresh cards, its rotations share no deal. */
  clear(fresh = false): void {
    if (fresh || this.firstLayer === 0) this.firstLayer = this.duplicate && !fresh ? 3 : 0;
    this.settled.fill(0);
    this.drawParts.fill(0);
    this.forgetTrials();
  }

  /** Begins a hand in which only the cards after this street count. */
  clearAfter(street: number): void {
    this.clear();
    this.firstLayer = street;
  }

  /** Adds the luck of the cards of a hand that is over. Hands with one `deal` number must have the same cards. */
  addCards(hand: Hand, slots: Uint8Array, deal: number): void {
    if (hand.street <= this.firstLayer) return;
    if (owner !== this) this.takeOver();
    if (this.payments > PAYMENTS.length - PAYMENTS_OF_A_HAND) this.settle();
    if (this.isHeadsUp) this.addHeadsUp(hand, slots, deal);
    else this.addLayers(hand, slots, deal);
  }

  /** Adds the luck of the actor's draw among its weights. Its chances are fractions, so this rounds to a part. */
  addDraw(hand: Hand, slots: Uint8Array, { fold, call, raise }: Mixture, intent: Intent): void {
    const total = fold + call + raise;
    const foldLuck = +(intent === Intent.Fold) - fold / total;
    const raiseLuck = +(intent === Intent.Raise) - raise / total;
    if (foldLuck === 0 && raiseLuck === 0) return;
    const { forecast } = this;
    const rivals = hand.live & ~(1 << hand.actor);
    this.hold(hand, hand.live, hand.street);
    forecast.face(rivals);
    let chips = 0;
    if (foldLuck !== 0) chips += foldLuck * forecast.gainByFold(hand);
    if (raiseLuck !== 0) chips += raiseLuck * forecast.gainByRaise(hand);
    for (let rest = rivals; rest !== 0; rest &= rest - 1) {
      const rival = lowestSeat(rest);
      const luck = Math.round(chips * forecast.shares[rival]! * PARTS_OF_A_CHIP);
      this.addDrawn(slots[hand.actor]!, luck);
      this.addDrawn(slots[rival]!, -luck);
    }
  }

  /** Adds so many parts of luck from draws to a slot. */
  addDrawn(slot: number, parts: number): void {
    this.settled[slot]! += parts;
    this.drawParts[slot]! += parts;
  }

  private addLayers(hand: Hand, slots: Uint8Array, deal: number): void {
    const mayNotFit = this.treeSize + (7 - this.firstLayer) * Worked.Size > this.tree.length;
    if (deal !== this.deal || mayNotFit) this.beginDeal(hand, deal);
    // Whether the forecast has noted the live seats' cards up to this layer, as it has after working out the last.
    let isHeld = false;
    for (let layer = this.firstLayer, worked = ROOT; layer < hand.street; layer++) {
      const live = hand.liveAt(layer + 1);
      const known = this.childOf(worked, live);
      if (known === 0 && !isHeld) this.hold(hand, live, layer);
      worked = known || this.dealLayer(hand, layer, live, worked);
      isHeld = known === 0 && this.fixed[layer] === 0;
      this.payLayer(hand, layer, worked, slots);
    }
  }

  /** The same, in half the steps. Both seats are live in every layer, so a deal's trials lie in a row and need no tree. */
  private addHeadsUp(hand: Hand, slots: Uint8Array, deal: number): void {
    if (deal !== this.deal) this.beginDeal(hand, deal);
    const { forecast, undealt, firstLayer, firstTrial } = this;
    const { street } = hand;
    let trial = this.trials;
    let layer = firstLayer + ((trial - firstTrial) >> 1);
    if (layer < street) {
      forecast.hold(hand, 0, layer);
      forecast.hold(hand, 1, layer);
      for (; layer < street; layer++) {
        forecast.tryRanks(trial++, hand, 0, 0b10, layer, undealt);
        this.takeCard(hand, 0, layer);
        forecast.tryRanks(trial++, hand, 1, 0b01, layer, undealt);
        this.takeCard(hand, 1, layer);
      }
      this.trials = trial;
    }
    for (layer = firstLayer, trial = firstTrial; layer < street; layer++) {
      const pot = hand.potAt(layer + 1);
      const swingStake = forecast.swingStake(hand, pot, 1);
      this.pay(trial++, slots[0]!, slots[1]!, RATES[52 - 2 * layer]!, 0.5 * pot, swingStake);
      this.pay(trial++, slots[1]!, slots[0]!, RATES[51 - 2 * layer]!, 0.5 * pot, swingStake);
    }
  }

  private takeCard(hand: Hand, seat: number, layer: number): void {
    this.undealt.take(+hand.deal.card(seat, layer));
    this.forecast.hold(hand, seat, layer + 1);
  }

  private takeOver(): void {
    owner?.settle();
    owner?.forgetTrials();
    // oxlint-disable-next-line typescript/no-this-alias, unicorn/no-this-assignment -- the next to come has to find it
    owner = this;
  }

  private forgetTrials(): void {
    this.deal = -1;
    this.trials = this.finished = this.payments = 0;
  }

  private settle(): void {
    const { forecast, settled, payments } = this;
    const { surprises } = forecast;
    if (this.finished < this.trials) forecast.finish(this.finished, this.trials);
    for (let at = 0; at < payments; at++) {
      const payment = PAYMENTS[at]!;
      const trial = payment >> 6;
      const luck = WEIGHTS[2 * at]! * surprises[2 * trial]! + WEIGHTS[2 * at + 1]! * surprises[2 * trial + 1]!;
      settled[(payment >> 3) & 7]! += luck;
      settled[payment & 7]! -= luck;
    }
    this.finished = this.trials;
    this.payments = 0;
  }

  private hold(hand: Hand, seats: number, count: number): void {
    for (let rest = seats; rest !== 0; rest &= rest - 1) this.forecast.hold(hand, lowestSeat(rest), count);
  }

  private beginDeal(hand: Hand, deal: number): void {
    const { deck, undealt } = this;
    if (this.trials >= BATCH) {
      this.settle();
      this.forgetTrials();
    }
    this.deal = deal;
    this.firstTrial = this.trials;
    this.treeSize = this.transfers = 0;
    undealt.set(deck.low, deck.high, deck.total);
    for (let layer = 0; layer < this.firstLayer; layer++) {
      for (let rest = ((1 << this.seats) - 1) & ~this.fixed[layer]!; rest !== 0; rest &= rest - 1)
        undealt.take(+hand.deal.card(lowestSeat(rest), layer));
    }
    this.keepLayer(0, 0, 0);
  }

  /** The layer that was worked out for these seats after `parent`, or 0. */
  private childOf(parent: number, live: number): number {
    const { tree } = this;
    let child = tree[parent + Worked.Child]!;
    while (child !== 0 && tree[child + Worked.Live] !== live) child = tree[child + Worked.Sibling]!;
    return child;
  }

  /** Works out a layer's transfers, and the cards that it leaves undealt. It returns the layer's place in the tree. */
  private dealLayer(hand: Hand, layer: number, live: number, parent: number): number {
    const { undealt, tree, transfers } = this;
    const shared = layer === 6 && hand.community >= 0;
    undealt.set(tree[parent + Worked.Low]!, tree[parent + Worked.High]!, tree[parent + Worked.Total]!);
    for (let rest = this.drawnSeats(layer, live, shared); rest !== 0; rest &= rest - 1) {
      const seat = lowestSeat(rest);
      this.addTransfers(hand, layer, seat, live & ~(1 << seat));
      // A community card is one event for all: each seat meets the same undealt cards, and rivals that lack it.
      if (!shared) this.takeCard(hand, seat, layer);
    }
    return (tree[parent + Worked.Child] = this.keepLayer(live, tree[parent + Worked.Child]!, transfers));
  }

  private keepLayer(live: number, sibling: number, start: number): number {
    const { tree, undealt, treeSize: at } = this;
    tree[at + Worked.Live] = live;
    tree[at + Worked.Child] = 0;
    tree[at + Worked.Sibling] = sibling;
    tree[at + Worked.Start] = start;
    tree[at + Worked.End] = this.transfers;
    tree[at + Worked.Low] = undealt.low;
    tree[at + Worked.High] = undealt.high;
    tree[at + Worked.Total] = undealt.total;
    this.treeSize = at + Worked.Size;
    return at;
  }

  /** The live seats whose card is as likely to be any of those undealt. */
  private drawnSeats(layer: number, live: number, shared: boolean): number {
    const { fixed } = this;
    if (layer < 6 || this.seats < 8) return live & ~fixed[layer]!;
    if (shared || (fixed[3]! | fixed[4]! | fixed[5]!) === 0) return live;
    // Past the deck's last four, seventh street takes cards that folded seats never got, and those may be fixed.
    let late = live;
    for (let spare = 0; spare < 4; spare++) late &= late - 1;
    return live ^ late;
  }

  private addTransfers(hand: Hand, layer: number, seat: number, rivals: number): void {
    const { forecast, undealt } = this;
    const trial = this.trials++;
    forecast.tryRanks(trial, hand, seat, rivals, layer, undealt);
    const rate = RATES[undealt.total]!;
    for (let rest = rivals; rest !== 0; rest &= rest - 1) {
      const at = this.transfers++;
      this.pairs[at] = (seat << 3) | lowestSeat(rest);
      this.trialOf[at] = trial;
      this.rates[at] = rate * forecast.shares[lowestSeat(rest)]!;
    }
  }

  /** A short stack plays for only a part of the pot, and of the bets to come. */
  private setStakes(hand: Hand, layer: number, live: number, swingStake: number): void {
    for (let rest = live; rest !== 0; rest &= rest - 1) {
      const seat = lowestSeat(rest);
      const invested = hand.investedAt(seat, layer + 1);
      let reach = 0;
      for (let other = 0; other < this.seats; other++) reach += Math.min(hand.investedAt(other, layer + 1), invested);
      this.edgeStakes[seat] = reach / 2;
      this.swingStakes[seat] =
        swingStake * Math.min(1, (this.stacks[seat]! - invested) / (0.7 * (7 - layer) * hand.rules.bigBet));
    }
  }

  private payLayer(hand: Hand, layer: number, worked: number, slots: Uint8Array): void {
    const { tree, edgeStakes, swingStakes, deep } = this;
    const live = tree[worked + Worked.Live]!;
    const pot = hand.potAt(layer + 1);
    const wholeSwingStake = this.forecast.swingStake(hand, pot, countBits(live) - 1);
    if (!deep) this.setStakes(hand, layer, live, wholeSwingStake);
    for (let at = tree[worked + Worked.Start]!, end = tree[worked + Worked.End]!; at < end; at++) {
      const pair = this.pairs[at]!;
      const edgeStake = deep ? 0.5 * pot : Math.min(edgeStakes[pair >> 3]!, edgeStakes[pair & 7]!);
      const swingStake = deep ? wholeSwingStake : Math.min(swingStakes[pair >> 3]!, swingStakes[pair & 7]!);
      this.payTransfer(at, slots, edgeStake, swingStake);
    }
  }

  private payTransfer(at: number, slots: Uint8Array, edgeStake: number, swingStake: number): void {
    const pair = this.pairs[at]!;
    this.pay(this.trialOf[at]!, slots[pair >> 3]!, slots[pair & 7]!, this.rates[at]!, edgeStake, swingStake);
  }

  private pay(trial: number, slot: number, rival: number, rate: number, edgeStake: number, swingStake: number): void {
    // The mask tells V8 that the places below are in bounds.
    const at = this.payments & (PAYMENTS.length - 1);
    this.payments = at + 1;
    PAYMENTS[at] = (trial << 6) | (slot << 3) | rival;
    // The weights are rounded, not their products with the surprises, so rounding leaves the mean at exactly 0.
    WEIGHTS[2 * at] = Math.floor(rate * edgeStake);
    WEIGHTS[2 * at + 1] = Math.floor(rate * swingStake);
  }
}
