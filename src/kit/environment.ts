import { InputError } from "../base/errors.js";
import { sketch } from "../base/sketch.js";
import { Mixture } from "../bot/answer.js";
import type { Answer, HandResult, View } from "../bot/contract.js";
import { Misplay } from "../bot/fault.js";
import { SeatResult, viewOf } from "../bot/view.js";
import { assignSuits } from "../game/cards.js";
import { Hand, Intent } from "../game/hand.js";
import { keyOf } from "../game/keys.js";
import type { Rules, RuleSettings } from "../game/rules.js";
import { MAX_SEATS, MIN_SEATS } from "../game/seats.js";
import { type Key, keyedWord } from "../game/stream.js";
import { scanStart, shuffleDeal, slotAt } from "../match/deals-match.js";
import { wordForDecision } from "../match/sampler.js";
import type { Terms } from "../match/terms.js";
import { checkedRules } from "./table.js";

/** The table that an {@link Environment} deals. */
export interface EnvironmentOptions {
  /** 2 to 8. Default: 2. */
  readonly seats?: number | undefined;
  /** A preset and any settings that differ from it. Default: `classic`. */
  readonly rules?: RuleSettings | undefined;
  /** Cards that every deal starts from, by seat, as in a config: `["A2 3", "?? K"]`. */
  readonly start?: readonly string[] | undefined;
}

type Table = Pick<Terms, "seats" | "rules" | "start">;

/** A seed and its keys, which take as long to work out as dozens of hands take to play. */
interface Seeded {
  readonly seed: string | number | bigint;
  readonly cards: Key;
  weights?: Key;
}

const mixture = new Mixture();

/** One hand at a time, one decision at a time, with every seat played by the caller. It deals what `run` deals. */
export class Environment {
  readonly #table: Table;
  readonly #hand = new Hand();
  readonly #players = new Uint8Array(MAX_SEATS);
  readonly #view = viewOf(this.#hand, this.#players);
  #seeded: Seeded | null = null;
  #deal = -1;

  constructor(options?: EnvironmentOptions);
  /** @internal For a clone, whose table has been checked. */
  constructor(options: undefined, table: Table);
  constructor(options: EnvironmentOptions = {}, table?: Table) {
    this.#table = table ?? tableOf(options);
    if (!table) this.#hand.setRules(this.#table.rules, this.#table.seats);
  }

  get seats(): number {
    return this.#table.seats;
  }

  get rules(): Rules {
    return this.#table.rules;
  }

  /** The number of the present deal, from 0. */
  get deal(): number {
    return this.#deal;
  }

  /** Whether the hand is over. With stacks no larger than the ante, it is over at once. */
  get done(): boolean {
    return this.#hand.actor < 0;
  }

  /**
   * Starts a hand: with a seed, that seed's first deal, or the one numbered `deal`; without, the next deal.
   * Only a change of seed is slow.
   */
  reset(seed?: string | number | bigint, deal: number = seed === undefined ? this.#deal + 1 : 0): void {
    if (!Number.isSafeInteger(deal) || deal < 0) {
      throw new InputError(`a deal's number is a whole number from 0, not ${sketch(deal)}`);
    }
    if (seed !== undefined && seed !== this.#seeded?.seed) this.#seeded = seededBy(seed);
    if (this.#seeded === null) throw new InputError("the first reset needs a seed, as in reset(42)");
    const hand = this.#hand;
    this.#deal = deal;
    shuffleDeal(hand.deal, this.#table, this.#seeded.cards, deal);
    for (let seat = 0; seat < hand.seats; seat++) this.#players[seat] = slotAt(hand.deal, 0, seat);
    hand.start();
  }

  /** What the seat to act can see. It moves on with the hand: keep `toJSON()` or its encoding instead. */
  view(): View {
    if (this.#hand.actor < 0) throw this.#nobodyToAct();
    return this.#view;
  }

  /** Plays for the seat to act: any answer that a bot may give, or 0, 1 or 2 for fold, call or raise. It returns `done`. */
  step(action: Answer | number): boolean {
    const hand = this.#hand;
    if (hand.actor < 0) throw this.#nobodyToAct();
    if (action === "call" || action === 1) hand.act(Intent.Call);
    else if (action === "fold" || action === 0) hand.act(Intent.Fold);
    else if (action === "raise" || action === 2) hand.act(Intent.Raise);
    else hand.act(this.#draw(action));
    return hand.actor < 0;
  }

  /** The chips that each seat won, or lost if below 0. They are all 0 until the hand is over. */
  payoffs(): number[] {
    const hand = this.#hand;
    const payoffs: number[] = [];
    for (let seat = 0; seat < hand.seats; seat++) payoffs.push(hand.actor < 0 && this.#deal >= 0 ? hand.net(seat) : 0);
    return payoffs;
  }

  /** What a player in this seat would be told in `onHandEnd`. It is good until the next `reset`. */
  result(seat: number): HandResult {
    if (!this.done || this.#deal < 0) throw new InputError("there is no result until a hand is over");
    if (!Number.isInteger(seat) || seat < 0 || seat >= this.seats) {
      throw new InputError(`there is no seat ${sketch(seat)}: this table has seats 0 to ${this.seats - 1}`);
    }
    return new SeatResult({ hand: this.#hand, seat, players: this.#players });
  }

  /** An independent copy at the same point, with the same hidden cards and the same cards to come. */
  clone(): Environment {
    const copy = new Environment(undefined, this.#table);
    copy.#hand.copyFrom(this.#hand);
    copy.#players.set(this.#players);
    copy.#seeded = this.#seeded;
    copy.#deal = this.#deal;
    return copy;
  }

  #draw(action: unknown): Intent {
    try {
      mixture.read(action);
    } catch (error) {
      if (!(error instanceof Misplay)) throw error;
      throw new InputError(`step was ${error.message}, or 0, 1 or 2 for fold, call or raise`);
    }
    const seeded = this.#seeded!;
    seeded.weights ??= keyOf(String(seeded.seed).normalize(), "weights");
    return mixture.pick(wordForDecision(keyedWord(seeded.weights, this.#deal, 0), this.#hand));
  }

  #nobodyToAct(): InputError {
    return new InputError(this.#deal < 0 ? "no hand is dealt yet. Call reset(seed)" : "the hand is over. Call reset()");
  }
}

function seededBy(seed: string | number | bigint): Seeded {
  if (typeof seed === "string" ? seed === "" : typeof seed !== "bigint" && !Number.isSafeInteger(seed)) {
    throw new InputError(`a seed is text or a whole number, not ${sketch(seed)}`);
  }
  return { seed, cards: keyOf(String(seed).normalize(), "cards") };
}

function tableOf({ seats = MIN_SEATS, rules, start = [], ...others }: EnvironmentOptions): Table {
  const [stray] = Object.keys(others);
  if (stray !== undefined) throw new InputError(`unknown option "${stray}". There are seats, rules and start`);
  if (!Number.isInteger(seats) || seats < MIN_SEATS || seats > MAX_SEATS) {
    throw new InputError(`seats must be a whole number from ${MIN_SEATS} to ${MAX_SEATS}, not ${sketch(seats)}`);
  }
  if (!Array.isArray(start) || start.length > seats || start.some((text) => typeof text !== "string")) {
    throw new InputError(`start must list a text for each of up to ${seats} seats, such as ["A2 3", "?? K"]`);
  }
  const cards = assignSuits(start.map((text: string) => scanStart(text, seats)));
  return {
    seats,
    rules: checkedRules(rules, seats),
    start: cards.map((seat) => seat.map((card) => (card === null ? null : +card))),
  };
}
