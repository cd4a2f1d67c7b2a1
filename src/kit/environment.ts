import { InputError, sketch } from "../base/errors.js";
import type { Answer, HandResult, View } from "../bot/contract.js";
import { assignSuits } from "../game/cards.js";
import { type Hand, Intent } from "../game/hand.js";
import { keyOf } from "../game/keys.js";
import type { Rules } from "../game/rules.js";
import { fractionOf, type Key, keyedWord, mix } from "../game/stream.js";
import { scanStart, shuffleDeal, slotAt } from "../match/deals-match.js";
import { wordForDecision } from "../match/chair.js";
import type { Terms } from "../match/terms.js";
import { handOf, type State, stateAt } from "./state.js";
import { stakesOf, type TableOptions } from "./table.js";

/** The table that an {@link Environment} deals. */
export interface EnvironmentOptions extends TableOptions {
  /** Cards that every deal starts from, by seat, as in a config: `["A2 3", "?? K"]`. */
  readonly start?: readonly string[] | undefined;
}

/** A seed and its keys, which take as long to work out as dozens of hands take to play. */
interface Seeded {
  readonly seed: string | number | bigint;
  readonly cards: Key;
  weights?: Key;
}

/** One hand at a time, one decision at a time, with every seat played by the caller. It deals what `run` deals. */
export class Environment {
  readonly #table: Pick<Terms, "seats" | "start">;
  readonly #players: number[];
  readonly #state: State;
  /** The state's, one step nearer. */
  readonly #hand: Hand;
  #view: View | null = null;
  #seeded: Seeded | null = null;
  #deal = -1;
  /** Keys the draws among weights: 0 gives those of `run`, and each clone has its own. */
  #lane = 0;
  #clones = 0;

  constructor(options?: EnvironmentOptions);
  /** @internal For a clone, whose table has been checked. */
  constructor(options: undefined, original: Environment);
  constructor(options: EnvironmentOptions = {}, original?: Environment) {
    const stakes = original ? original.#hand.stakes : stakesOf(options);
    this.#table = original ? original.#table : { seats: stakes.seats, start: startOf(options, stakes.seats) };
    this.#players = original ? original.#players.slice() : Array<number>(stakes.seats).fill(0);
    this.#state = stateAt(stakes, this.#players);
    this.#hand = handOf(this.#state);
  }

  get seats(): number {
    return this.#state.seats;
  }

  get rules(): Rules {
    return this.#state.rules;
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
    this.#lane = this.#clones = 0;
    this.#deal = deal;
    dealAsInRun(this.#hand, this.#players, this.#table, this.#seeded.cards, deal);
  }

  /** What the seat to act can see. It moves on with the hand: keep `toJSON()` or its encoding instead. */
  view(): View {
    if (this.#hand.actor < 0) throw this.#nobodyToAct();
    return (this.#view ??= this.#state.view());
  }

  /** Plays for the seat to act: any answer that a bot may give, or 0, 1 or 2 for fold, call or raise. It returns `done`. */
  step(action: Answer | number): boolean {
    const hand = this.#hand;
    if (hand.actor < 0) throw this.#nobodyToAct();
    // The usual answers go straight to the engine, which V8 can then compile into the caller's loop.
    if (action === "call" || action === 1) hand.act(Intent.Call);
    else if (action === "fold" || action === 0) hand.act(Intent.Fold);
    else if (action === "raise" || action === 2) hand.act(Intent.Raise);
    else this.#state.step(action, this.#random);
    return hand.actor < 0;
  }

  /** The chips that each seat won, or lost if below 0. They are all 0 until the hand is over. */
  payoffs(): number[] {
    return this.#deal < 0 ? Array<number>(this.seats).fill(0) : this.#state.payoffs();
  }

  /** What a player in this seat would be told in `onHandEnd`. It is good until the next `reset`. */
  result(seat: number): HandResult {
    if (this.#deal < 0) throw this.#nobodyToAct();
    return this.#state.result(seat);
  }

  /**
   * An independent copy at the same point, with the same hidden cards and the same cards to come. Until it is reset,
   * its draws among weights are its own, and are fixed by how many clones were made before it in this hand.
   */
  clone(): Environment {
    const copy = new Environment(undefined, this);
    copy.#hand.copyFrom(this.#hand);
    copy.#seeded = this.#seeded;
    copy.#deal = this.#deal;
    copy.#lane = mix((Math.imul(this.#lane, 0x9e3779b1) + ++this.#clones) | 0);
    return copy;
  }

  readonly #random = (): number => {
    const seeded = this.#seeded!;
    seeded.weights ??= keyOf(String(seeded.seed).normalize(), "weights");
    return fractionOf(wordForDecision(keyedWord(seeded.weights, this.#deal, this.#lane), this.#hand));
  };

  #nobodyToAct(): InputError {
    return new InputError(this.#deal < 0 ? "no hand is dealt yet. Call reset(seed)" : "the hand is over. Call reset()");
  }
}

/** Starts a hand on the deal with this number, and notes the slot that it puts in each seat. */
export function dealAsInRun(
  hand: Hand,
  slots: Record<number, number>,
  table: Pick<Terms, "seats" | "start">,
  key: Key,
  number: number,
): void {
  shuffleDeal(hand.deal, table, key, number);
  for (let seat = 0; seat < hand.seats; seat++) slots[seat] = slotAt(hand.deal, 0, seat);
  hand.start();
}

function seededBy(seed: string | number | bigint): Seeded {
  if (typeof seed === "string" ? seed === "" : typeof seed !== "bigint" && !Number.isSafeInteger(seed)) {
    throw new InputError(`a seed is text or a whole number, not ${sketch(seed)}`);
  }
  return { seed, cards: keyOf(String(seed).normalize(), "cards") };
}

function startOf({ start = [], ...others }: EnvironmentOptions, seats: number): Terms["start"] {
  const stray = Object.keys(others).find((key) => key !== "seats" && key !== "rules");
  if (stray !== undefined) throw new InputError(`unknown option "${stray}". There are seats, rules and start`);
  if (!Array.isArray(start) || start.length > seats || start.some((text) => typeof text !== "string")) {
    throw new InputError(`start must list a text for each of up to ${seats} seats, such as ["A2 3", "?? K"]`);
  }
  const cards = assignSuits(start.map((text: string) => scanStart(text, seats)));
  return cards.map((seat) => seat.map((card) => (card === null ? null : +card)));
}
