// A hand with all of its cards, to search and to train on. It only steps the engine, which it keeps out of a bot's reach.
import { InputError, sketch } from "../base/errors.js";
import { Mixture } from "../bot/answer.js";
import { type Answer, asView, type HandResult, type View, type ViewData } from "../bot/contract.js";
import { Misplay } from "../bot/fault.js";
import { SeatResult, viewOf } from "../bot/view.js";
import type { Stakes } from "../game/betting.js";
import { type Card, RANK_LETTERS } from "../game/cards.js";
import { Hand, Intent } from "../game/hand.js";
import { resolveRules, type Rules, startingStacks } from "../game/rules.js";
import type { Key } from "../game/stream.js";
import { below, dealAfresh, dealFromView, giveDownCards, redrawUnseen } from "./hidden-cards.js";
import { stakesInView, stakesOf, type TableOptions } from "./table.js";

/** As the players of a state, or the slots of a `Luck`: each has the number of its seat. */
export const BY_SEAT: Uint8Array = Uint8Array.of(0, 1, 2, 3, 4, 5, 6, 7);
const mixture = new Mixture();

let reach: { make(stakes: Stakes, players: ArrayLike<number>): State; handOf(state: State): Hand };

/** A state for the arena's own code to deal and start. `players` are by seat, and are not copied. */
export function stateAt(stakes: Stakes, players: ArrayLike<number> = BY_SEAT): State {
  return reach.make(stakes, players);
}

/** Starts a state again, on the deal that a key gives this number. */
export function dealNumbered(state: State, key: Key, number: number): State {
  const hand = handOf(state);
  hand.deal.shuffle(key, number, hand.seats);
  hand.start();
  return state;
}

/** A state's engine, for the arena's own code. */
export function handOf(state: State): Hand {
  return reach.handOf(state);
}

/**
 * One hand at one moment, with every card fixed: the hidden ones, and those to come. Each `random` is a function that
 * gives a number from 0 up to, but not including, 1, as a bot's own does. A wrong call throws an `InputError`.
 */
export class State {
  #hand: Hand;
  #players: ArrayLike<number>;
  #view: View | null = null;

  static {
    reach = {
      make: (stakes: Stakes, players: ArrayLike<number>): State => new State(new Hand(stakes, stakes.seats), players),
      handOf: (state: State): Hand => state.#hand,
    };
  }

  private constructor(hand: Hand, players: ArrayLike<number>) {
    if (!(hand instanceof Hand))
      throw new InputError("make a state with State.from(view, random) or State.deal(table, random)");
    this.#hand = hand;
    this.#players = players;
  }

  /** A hand that this view, live or kept, cannot be told from. The cards that it has not seen are drawn evenly. */
  static from(view: View | ViewData, random: () => number): State {
    const seen = asView(view);
    const stakes = stakesInView(seen.rules, seen.seats, (seat) => seen.stackOf(seat) + seen.invested(seat));
    const hand = new Hand(stakes, stakes.seats);
    dealFromView(hand, seen, random);
    const players = Array<number>(hand.seats);
    for (let seat = 0; seat < hand.seats; seat++) players[seat] = seen.player(seat);
    return new State(hand, players);
  }

  /** A new hand, at its first decision. */
  static deal(table: TableOptions, random: () => number): State {
    if (typeof table !== "object" || table === null)
      throw new InputError(`State.deal takes a table, such as { seats: 2 }, not ${sketch(table)}`);
    for (const key in table)
      if (key !== "seats" && key !== "rules")
        throw new InputError(`unknown option "${key}". There are seats and rules`);
    const state = stateAt(stakesOf(table));
    dealAfresh(state.#hand, random);
    return state;
  }

  /** The seat to act, or -1 when the hand is over. */
  get actor(): number {
    return this.#hand.actor;
  }

  get done(): boolean {
    return this.#hand.actor < 0;
  }

  get seats(): number {
    return this.#hand.seats;
  }

  get rules(): Rules {
    return this.#hand.rules;
  }

  /** 3 to 7. */
  get street(): number {
    return this.#hand.street;
  }

  /** The answers that differ here, in this order. `"call"` checks when that is free. None when the hand is over. */
  legal(): ("fold" | "call" | "raise")[] {
    const hand = this.#hand;
    if (hand.actor < 0) return [];
    if (hand.canFold()) return hand.canRaise() ? ["fold", "call", "raise"] : ["fold", "call"];
    return hand.canRaise() ? ["call", "raise"] : ["call"];
  }

  /** Plays for the actor: any answer that a bot may give, or 0, 1 or 2 for fold, call or raise. Weights need `random`. */
  step(answer: Answer | number, random?: () => number): this {
    const hand = this.#hand;
    if (hand.actor < 0) throw handIsOver("step");
    // Asking the type first spares V8 its slow comparison of any two values.
    if (typeof answer === "number" && (answer === 0 || answer === 1 || answer === 2)) hand.act(answer);
    else if (answer === "call") hand.act(Intent.Call);
    else if (answer === "fold") hand.act(Intent.Fold);
    else if (answer === "raise") hand.act(Intent.Raise);
    else hand.act(drawAmong(answer, random));
    return this;
  }

  /** What the actor can see. It moves on with the state: keep `toJSON()` instead. */
  view(): View {
    const hand = this.#open("view");
    return (this.#view ??= viewOf(hand, this.#players));
  }

  /**
   * The actor's information set, as text. Two states have one key just when the actor cannot tell them apart, but by
   * suits, by the order of its first two cards, or by who the players are.
   */
  key(): string {
    const hand = this.#open("key");
    const { actor, history } = hand;
    const ranks = (cards: readonly Card[]): string =>
      cards.reduce<string>((text, card) => text + RANK_LETTERS[+card >> 2], "");
    const down = hand.cardsOf(actor).filter((_, index) => index < 2 || index === 6);
    if (+down[0]! > +down[1]!) [down[0], down[1]] = [down[1]!, down[0]!];
    let key = `${actor}:${ranks(down)}`;
    for (let seat = 0; seat < hand.seats; seat++) key += ` ${ranks(hand.upCardsOf(seat))}`;
    key += ` ${hand.bringInSeat}:`;
    for (let index = 0; index < history.length; index++) key += "pccrrf"[history.kindAt(index)];
    return key + tableKey(hand.stakes);
  }

  /** An independent copy, with the same hidden cards and the same cards to come. */
  clone(): State {
    return stateAt(this.#hand.stakes, this.#players).copyFrom(this);
  }

  /** Becomes a copy of another state, which is quicker than making one. */
  copyFrom(other: State): this {
    if (!(other instanceof State)) throw new InputError(`copyFrom takes a State, not ${sketch(other)}`);
    const from = other.#hand;
    if (from.seats !== this.#hand.seats || other.#players !== this.#players) this.#view = null;
    if (from.seats !== this.#hand.seats) this.#hand = new Hand(from.stakes, from.seats);
    this.#players = other.#players;
    this.#hand.copyFrom(from);
    return this;
  }

  /** Goes back, with the same cards, to when the history had this length. A bring-in that is no choice stays posted. */
  rewind(length: number = 0): this {
    const hand = this.#hand;
    const { history } = hand;
    if (!Number.isInteger(length) || length < 0 || length > history.length)
      throw new InputError(`rewind takes a length of the history, from 0 to ${history.length}, not ${sketch(length)}`);
    // The old actions are still in the history, each until it is played again.
    for (hand.start(); history.length < length;) hand.act(hand.intentAt(history.length));
    return this;
  }

  /** Draws anew, evenly, every card that this seat has not seen, or that none of these seats has. */
  resample(seat: number | readonly number[], random: () => number): this {
    const hand = this.#open("resample");
    const seats = Array.isArray(seat)
      ? seat.reduce((set: number, each: number) => set | (1 << this.#seat(each)), 0)
      : 1 << this.#seat(seat as number);
    redrawUnseen(hand, seats, random);
    return this;
  }

  /**
   * Gives a seat its first two cards, and on seventh street its last too if there are three: cards, or text such as
   * `"A2"`. Each changes places with the card that the seat had. A rank without a suit is taken from another seat's
   * down cards only if the deck has none left, and from the actor's last of all.
   */
  setDownCards(seat: number, cards: string | readonly Card[]): this {
    giveDownCards(this.#open("setDownCards"), this.#seat(seat), cards);
    return this;
  }

  /** The chips that each seat won over the whole hand, or lost if below 0. They are all 0 until the hand is over. */
  payoffs(): number[] {
    const hand = this.#hand;
    const payoffs = Array<number>(hand.seats);
    for (let seat = 0; seat < payoffs.length; seat++) payoffs[seat] = hand.actor < 0 ? hand.net(seat) : 0;
    return payoffs;
  }

  /** What a player in this seat would be told in `onHandEnd`. */
  result(seat: number): HandResult {
    if (!this.done) throw new InputError("there is no result until a hand is over");
    return new SeatResult({ hand: this.#hand, seat: this.#seat(seat), players: this.#players });
  }

  #open(call: string): Hand {
    const hand = this.#hand;
    if (hand.actor < 0) throw handIsOver(call);
    return hand;
  }

  #seat(seat: number): number {
    if (Number.isInteger(seat) && seat >= 0 && seat < this.seats) return seat;
    throw new InputError(`there is no seat ${sketch(seat)}: this table has seats 0 to ${this.seats - 1}`);
  }
}

// Every bot of a thread shares the class, so none may change it for the others.
Object.freeze(State.prototype);
Object.freeze(State);

function handIsOver(call: string): InputError {
  return new InputError(`the hand is over, so there is no ${call}(). Look at done first`);
}

function drawAmong(answer: unknown, random: (() => number) | undefined): Intent {
  if (typeof (answer as PromiseLike<unknown> | null)?.then === "function")
    throw new InputError("step was given a promise. Await the answer first");
  try {
    mixture.read(answer);
  } catch (error) {
    if (!(error instanceof Misplay)) throw error;
    throw new InputError(`step was ${error.message}, or 0, 1 or 2 for fold, call or raise`);
  }
  if (typeof answer === "string") return mixture.pick(0);
  if (random === undefined) throw new InputError("to draw among weights, step needs random: step(weights, random)");
  return mixture.pick(below(2 ** 32, random) | 0);
}

const tableKeys = new WeakMap<Stakes, string>();

/** The settings that are not those of `classic`, and the stacks if they are not those of the rules. */
function tableKey(stakes: Stakes): string {
  if (!tableKeys.has(stakes)) {
    const { rules, seats, antes, limits } = stakes;
    const usual = { ...resolveRules(), stacks: startingStacks(rules, seats) };
    const own = { ...rules, stacks: limits.map((limit, seat) => limit + antes[seat]!) };
    const names = (Object.keys(usual) as (keyof typeof usual)[]).filter(
      (name) => String(own[name]) !== String(usual[name]),
    );
    tableKeys.set(stakes, names.map((name) => ` ${name}=${String(own[name])}`).join(""));
  }
  return tableKeys.get(stakes)!;
}
