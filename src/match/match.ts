import { Hand, Intent } from "../game/hand.js";
import { deepFreeze } from "../game/json.js";
import type { Keys } from "../game/keys.js";
import { keyedWord } from "../game/stream.js";
import { fractionForDecision, isPromise, Mixture, sketch } from "./answer.js";
import type { Player, View } from "./bot.js";
import { ABSENT, Chair, type Contestant, type Sitting } from "./chair.js";
import { AFTER_HAND, BEFORE_PLAY, Breakdown, type Call, type Fault, Misplay, sameCall, WordedFault } from "./fault.js";
import { Pulse } from "./pulse.js";
import { rotationsOf, type Terms } from "./terms.js";
import { NO_SEAT } from "./view.js";

/** Which match to play. */
export interface Fixture {
  readonly round: number;
  readonly table: number;
  /** Who plays, by slot. */
  readonly contestants: readonly Contestant[];
  /** How many of the match's deals to play. A freezeout plays until it ends. */
  readonly deals: number;
  /** Breakdowns that are known to happen. The bot is not asked again: the fault is taken as read. */
  readonly stored: readonly Fault[];
  /** Plays this rotation alone. */
  readonly only?: number | undefined;
}

/** Whoever keeps score of a match, or records it. */
export interface MatchListener {
  /** A hand is over, and `match.hand` holds it. The players have not been told yet. */
  onHand(match: Match): void;
  /** The actor gave weights, and `intent` was drawn from them. It has not been played yet. */
  onDraw?(match: Match, weights: Mixture, intent: Intent): void;
  onFault?(fault: Fault): void;
}

const enum Phase {
  Seating,
  Playing,
  Telling,
  Over,
}

/** In place of an intent: the match is waiting for a promise, or has stopped. */
const NO_INTENT = -1;

let playing: Match | null = null;

/** Each of up to eight different bots has a call of its own, which meets no other code: V8 can then inline that bot. */
const ask = (site: number, player: Player, view: View): unknown => {
  // prettier-ignore
  switch (site) {
    case 0: return player.act(view);
    case 1: return player.act(view);
    case 2: return player.act(view);
    case 3: return player.act(view);
    case 4: return player.act(view);
    case 5: return player.act(view);
    case 6: return player.act(view);
    default: return player.act(view);
  }
};

/** A draw from the stream of the player that is being called right now, or `null` if none is. */
export function drawForActingPlayer(): number | null {
  return playing === null ? null : playing.calledChair().random();
}

/**
 * A match as a state machine: it calls the bots for as long as they answer at once, and pauses when one gives a promise.
 * Subclasses say which hands are played. One object plays many matches, one after another.
 */
export abstract class Match implements Sitting {
  readonly terms: Terms;
  readonly keys: Keys;
  readonly hand: Hand = new Hand();
  /** The slot that sits in each seat of the present hand. */
  readonly slots: Uint8Array = new Uint8Array(8);
  round = 0;
  table = 0;
  rotation = 0;
  /** Which of this rotation's hands is being played, from 0. */
  handIndex: number = BEFORE_PLAY;
  counter = 0;
  lane = 0;
  serial = 0;
  /** The fault that ended the match early: any under `onFault: stop`, and a breakdown always. */
  fault: Fault | null = null;
  /** Whether that fault is a new breakdown, after which this thread's bots cannot be trusted to play on. */
  brokeDown = false;

  protected deals = 0;
  protected firstRotation = 0;
  protected endRotation = 0;

  private readonly listener: MatchListener;
  private readonly pulse: Int32Array;
  private readonly mixture = new Mixture();
  private contestants: readonly Contestant[] = [];
  private stored: readonly Fault[] = [];
  private hasStored = false;
  /** By rotation and slot, eight to a rotation. */
  private chairs: Chair[] = [];
  /** By seat, in the present hand. */
  private readonly seated: Chair[] = Array.from({ length: 8 }, () => new Chair(this, 0, 0));
  private anyListens = false;
  private phase = Phase.Over;
  /** How far seating, or telling, has got. */
  private cursor = 0;
  private waiting: Promise<void> | null = null;
  /** The word that keys this hand's draws among weights, and the hand that it was made for. */
  private drawWord = 0;
  private drawWordFor = -1;

  constructor(terms: Terms, keys: Keys, listener: MatchListener, pulse: Int32Array = new Int32Array(Pulse.Size)) {
    this.terms = deepFreeze(terms);
    this.keys = keys;
    this.listener = listener;
    this.pulse = pulse;
  }

  begin(fixture: Fixture): void {
    const { round, table, only, stored } = fixture;
    this.round = round;
    this.table = table;
    this.contestants = fixture.contestants;
    this.deals = fixture.deals;
    this.stored =
      stored.length === 0 ? stored : stored.filter(({ call }) => call.round === round && call.table === table);
    this.hasStored = this.stored.length > 0;
    this.firstRotation = only ?? 0;
    this.endRotation = only === undefined ? rotationsOf(this.terms) : only + 1;
    this.handIndex = BEFORE_PLAY;
    this.serial = (this.serial + 1) | 0;
    this.chairs = [];
    this.anyListens = this.brokeDown = false;
    this.fault = null;
    this.cursor = 0;
    this.phase = Phase.Seating;
  }

  /** Plays on. It returns `null` when the match is over, and otherwise a promise to wait for before calling again. */
  advance(): Promise<void> | null {
    const { pulse } = this;
    pulse[Pulse.Table] = this.table;
    pulse[Pulse.RoundLow] = this.round;
    pulse[Pulse.RoundHigh] = this.round / 4294967296;
    pulse[Pulse.Hand] = (this.handIndex << 3) | this.rotation;
    this.waiting = null;
    // oxlint-disable-next-line typescript/no-this-alias, unicorn/no-this-assignment -- Math.random has to find the match
    playing = this;
    try {
      if (this.phase === Phase.Seating) this.seatPlayers();
      while (this.phase !== Phase.Over && this.waiting === null) {
        if (this.phase === Phase.Playing) this.playHand();
        if (this.phase === Phase.Telling) this.tellPlayers();
      }
    } finally {
      playing = null;
    }
    return this.waiting;
  }

  /** Ends the match here. */
  halt(): void {
    if (this.phase === Phase.Over) return;
    this.phase = Phase.Over;
    for (const chair of this.chairs) {
      // The list has holes: a rotation takes eight places, whatever the table's size.
      if (chair === undefined) continue;
      chair.seat = NO_SEAT;
      if (chair.player !== ABSENT) this.contestants[chair.slot]!.dismiss?.(chair.player);
    }
  }

  /** The chair of the bot that was called last. */
  calledChair(): Chair {
    return this.chairs[8 * this.rotation + (this.pulse[Pulse.Step]! & 7)]!;
  }

  /**
   * Moves `rotation` and `handIndex` on to the next hand, and readies `hand`, its deal, `slots`, `counter` and `lane`
   * for it. It returns false if there is none.
   */
  protected abstract nextHand(): boolean;

  private seatPlayers(): void {
    const { seats } = this.terms;
    while (this.cursor < (this.endRotation - this.firstRotation) * seats) {
      const slot = this.cursor % seats;
      this.rotation = this.firstRotation + Math.floor(this.cursor++ / seats);
      const chair = new Chair(this, slot, (this.contestants[slot]!.codeNumber ?? slot) & 7);
      this.chairs[8 * this.rotation + slot] = chair;
      this.pulse[Pulse.Hand] = (BEFORE_PLAY << 3) | this.rotation;
      try {
        this.noteCall(slot, 0);
        const made = this.contestants[slot]!.makePlayer(() => chair.random());
        if (isPromise(made)) this.waitFor(made, slot, 0, (player) => this.seatPlayer(chair, player));
        else this.seatPlayer(chair, made);
      } catch (error) {
        this.noteFault(slot, 0, error);
      }
      if (this.waiting !== null || this.phase === Phase.Over) return;
    }
    this.dealHand();
  }

  private seatPlayer(chair: Chair, made: unknown): void {
    if (typeof (made as Partial<Player> | null | undefined)?.act !== "function") {
      throw new Misplay("answer", `made ${sketch(made)} in place of a player. Return an object with act(view)`);
    }
    chair.player = made as Player;
    this.anyListens ||= chair.player.onHandEnd !== undefined;
  }

  private dealHand(): void {
    if (!this.nextHand()) return this.halt();
    const { hand, chairs, seated, slots } = this;
    const first = 8 * this.rotation;
    for (let seat = 0; seat < hand.seats; seat++) (seated[seat] = chairs[first + slots[seat]!]!).seat = seat;
    this.serial = (this.serial + 1) | 0;
    this.pulse[Pulse.Hand] = (this.handIndex << 3) | this.rotation;
    this.phase = Phase.Playing;
    hand.start();
  }

  /** The hot loop. */
  private playHand(): void {
    const { hand, seated } = this;
    while (hand.actor >= 0) {
      const chair = seated[hand.actor]!;
      const { slot } = chair;
      const step = hand.history.length;
      let intent: number;
      try {
        this.noteCall(slot, step);
        const answer = ask(chair.site, chair.player, chair.view);
        if (typeof answer !== "string")
          intent = isPromise(answer) ? this.waitForAnswer(answer, slot, step) : this.draw(answer);
        else if (answer === "call") intent = Intent.Call;
        else if (answer === "fold" || answer === "check") intent = Intent.Fold;
        else intent = answer === "raise" ? Intent.Raise : this.draw(answer);
      } catch (error) {
        intent = this.noteFault(slot, step, error);
      }
      if (intent === NO_INTENT) return;
      hand.act(intent);
    }
    this.phase = Phase.Telling;
    this.cursor = 0;
    this.listener.onHand(this);
  }

  private tellPlayers(): void {
    const { hand, seated } = this;
    while (this.anyListens === true && this.cursor < hand.seats) {
      const { player, result, slot } = seated[this.cursor++]!;
      try {
        this.noteCall(slot, AFTER_HAND);
        const done = player.onHandEnd?.(result);
        if (isPromise(done)) this.waitFor(done, slot, AFTER_HAND, () => {});
      } catch (error) {
        this.noteFault(slot, AFTER_HAND, error);
      }
      if (this.waiting !== null || this.phase === Phase.Over) return;
    }
    // A view that a bot has kept must show nothing of the hands that other rotations play.
    for (let seat = 0; seat < hand.seats; seat++) seated[seat]!.seat = NO_SEAT;
    this.dealHand();
  }

  /** Samples an answer, from a stream keyed by the deal, the seat, the street and the decision's place in the street. */
  private draw(answer: unknown): Intent {
    const { hand } = this;
    const weights = this.mixture.read(answer);
    if (this.drawWordFor !== this.serial) {
      this.drawWordFor = this.serial;
      this.drawWord = keyedWord(this.keys.weights, this.counter, this.lane);
    }
    const intent = weights.pick(fractionForDecision(this.drawWord, hand));
    this.listener.onDraw?.(this, weights, intent);
    return intent;
  }

  private waitForAnswer(answer: PromiseLike<unknown>, slot: number, step: number): number {
    let intent = Intent.Fold;
    this.waitFor(answer, slot, step, (value) => (intent = this.draw(value)));
    this.waiting = this.waiting!.then(() => {
      if (this.phase !== Phase.Over) this.hand.act(intent);
    });
    return NO_INTENT;
  }

  private waitFor(promise: PromiseLike<unknown>, slot: number, step: number, use: (value: unknown) => void): void {
    this.waiting = Promise.resolve(promise)
      .then(use)
      .catch((error: unknown) => void this.noteFault(slot, step, error));
  }

  private noteCall(slot: number, step: number): void {
    this.pulse[Pulse.Step] = (step << 3) | slot;
    if (this.hasStored === true) this.throwIfStored(slot, step);
  }

  private throwIfStored(slot: number, step: number): void {
    const fault = this.stored.find(({ call }) => sameCall(call, this.callAt(slot, step)));
    if (fault) throw new Misplay(fault.kind, fault.message);
  }

  private callAt(slot: number, step: number): Call {
    return { round: this.round, table: this.table, rotation: this.rotation, hand: this.handIndex, step, slot };
  }

  /** Deals with whatever a bot threw, and returns what to play for it. */
  private noteFault(slot: number, step: number, error: unknown): number {
    const call = this.callAt(slot, step);
    const worded = error instanceof WordedFault;
    const fault: Fault = worded
      ? { call, kind: error.kind, message: error.message, ...error.evidence }
      : { call, kind: "error", message: `threw ${describeThrown(error)}`, error };
    this.brokeDown = error instanceof Breakdown;
    if (!this.brokeDown) this.listener.onFault?.(fault);
    if (this.terms.onFault === "fold" && !this.brokeDown) return Intent.Fold;
    this.fault = fault;
    this.halt();
    return NO_INTENT;
  }
}

/** Whatever a bot threw, in a line of bounded length. */
export function describeThrown(error: unknown): string {
  try {
    return (error instanceof Error ? `${error.name}: ${error.message}` : sketch(error)).slice(0, 1000);
  } catch {
    return "something that cannot be shown";
  }
}
