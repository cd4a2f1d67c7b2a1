import { deepFreeze } from "../base/json.js";
import { sketch } from "../base/errors.js";
import { isPromise, type Mixture } from "../bot/answer.js";
import type { Player } from "../bot/contract.js";
import {
  AFTER_HAND,
  BEFORE_PLAY,
  Breakdown,
  type Call,
  CallCell,
  type Fault,
  faultOf,
  IDLE,
  Misplay,
  sameCall,
} from "../bot/fault.js";
import { NO_SEAT } from "../bot/view.js";
import { Stakes } from "../game/betting.js";
import { Hand, Intent } from "../game/hand.js";
import { freshKeysOf, type Keys } from "../game/keys.js";
import { startingStacks } from "../game/rules.js";
import { highWord } from "../game/stream.js";
import { ABSENT, Chair, type LoadedBot, type MatchState, Sampler } from "./chair.js";
import { intentOf, type RecordedMatch, type Recorder } from "./record.js";
import { rotationsOf, type Terms } from "./terms.js";

/** Which match to play. */
export interface Fixture {
  readonly round: number;
  readonly table: number;
  /** Who plays, by slot. */
  readonly loadedBots: readonly LoadedBot[];
  /** How many of the match's deals to play. A freezeout plays until it ends. */
  readonly deals: number;
  /** Breakdowns that are known to happen. The bot is not asked again: the fault is taken as read. */
  readonly stored: readonly Fault[];
  /** Every hand has a deal of its own, which no other rotation or table is dealt. */
  readonly fresh?: boolean | undefined;
  /** The number that keys those deals. Default: the table's. */
  readonly deck?: number | undefined;
  /** The match as far as it was played before. No bot is asked for those moves again, though all are told the results. */
  readonly script?: RecordedMatch | undefined;
  readonly recorder?: Recorder | undefined;
  /** In place of the terms'. */
  readonly onFault?: Terms["onFault"];
  /** Plays this rotation alone. */
  readonly only?: number | undefined;
}

/** Where a slot finished one tournament: it shares the places from `best` to `worst`, counted from 1, with others. */
export interface Finish {
  readonly slot: number;
  readonly best: number;
  readonly worst: number;
}

/** What a match, and its record, need of the luck that a listener keeps. */
interface KeptLuck {
  /** By slot: the luck of its own draws from weights. */
  readonly drawParts: Float64Array;
  clear(fresh: boolean): void;
  addDrawn(slot: number, parts: number): void;
}

/** Whoever keeps score of a match, or records it. */
export interface MatchListener {
  /** A hand is over, and `match.hand` holds it. The players have not been told yet. */
  onHand(match: Match): void;
  /** The actor gave weights, and `intent` was drawn from them. It has not been played yet. */
  onDraw?(match: Match, weights: Mixture, intent: Intent): void;
  onFault?(fault: Fault): void;
  /** A slot had faulted so often in the part of the match that follows a script. */
  onEarlierFaults?(slot: number, count: number): void;
  /** The luck that it keeps, if any. The match clears it as it begins. */
  readonly luck?: KeptLuck | null;
}

const enum Phase {
  Seating,
  Dealing,
  Playing,
  Telling,
  Over,
}

/** In place of an intent: the match is waiting for a promise, or has stopped. */
const NO_INTENT = -1;

/**
 * What a player of the arena's own returns to pause its match at no cost. `advance` then returns it. It never settles:
 * whoever holds the match plays the turn on `hand`, and advances again.
 */
export const PAUSED: Promise<never> = new Promise(() => {});

let playing: Match | null = null;
let anyPinned = false;

/** A draw from the stream of the player that is being called right now, or `null` if none is. */
export function drawForActingPlayer(): number | null {
  return playing === null ? null : playing.calledChair().random();
}

/**
 * A match as a state machine: it calls the bots for as long as they answer at once, and pauses when one gives a promise.
 * Subclasses say which hands are played. One object plays many matches, one after another.
 */
export abstract class Match implements MatchState {
  readonly terms: Terms;
  keys: Keys;
  readonly hand: Hand;
  /** The slot that sits in each seat of the present hand. With a buffer of its own, V8 never moves a small array. */
  readonly slots: Uint8Array = new Uint8Array(new ArrayBuffer(8));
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

  /** The places of the rotations played so far, in a match that is scored by places. In any other, chips count. */
  finishes: Finish[] | null = null;

  /** See {@link Fixture.fresh}. */
  fresh = false;
  readonly listener: MatchListener;
  /** By slot: the calls of the players that have left their chairs, since {@link takeCalls}. */
  private readonly calls: Float64Array = new Float64Array(8);

  protected deals = 0;
  protected firstRotation = 0;
  protected endRotation = 0;

  private readonly sharedKeys: Keys;
  private readonly currentCall: Int32Array;
  private readonly sampler = new Sampler(this);
  private loadedBots: readonly LoadedBot[] = [];
  private stored: readonly Fault[] = [];
  /** Whether it has ever had a stored fault, or different bots. V8 drops the check of a field that is never written. */
  private hasStored = false;
  private hasManyBots = false;
  private hasScript = false;
  private script: readonly string[] = [];
  /** By rotation: how many of the script's moves have been played. */
  private readonly scriptAt = new Int32Array(8);
  /** Whether all of the present hand, or before the first the seating, was played before. */
  private isScripted = false;
  private recorder: Recorder | null = null;
  /** By rotation and slot, eight to a rotation. A place that is not in use has `spareChair`. */
  private readonly chairs: Chair[];
  /**
   * By seat: `site << 6 | rotation << 3 | slot`. The processor cannot predict which bot is next, and learns it sooner
   * from here than from the chair.
   */
  private readonly places = new Uint16Array(new ArrayBuffer(16));
  private readonly spareChair: Chair;
  /** Whether a player may sit a hand out: one of another rotation, or one that has no chips left. */
  private readonly anySitOut: boolean;
  private pinnedPlayOn: (() => void) | null = null;
  private anyListens = false;
  private foldsAtFaults = false;
  private phase = Phase.Over;
  /** How far seating, or telling, has got. */
  private cursor = 0;
  private waiting: Promise<void> | null = null;

  constructor(
    terms: Terms,
    keys: Keys,
    listener: MatchListener,
    currentCall: Int32Array = new Int32Array(CallCell.Size),
  ) {
    this.terms = deepFreeze(terms);
    this.keys = this.sharedKeys = keys;
    this.hand = new Hand(new Stakes(terms.rules, startingStacks(terms.rules, terms.seats)));
    this.listener = listener;
    this.currentCall = currentCall;
    this.spareChair = new Chair(this, 0, 0, 0);
    this.chairs = Array.from({ length: 64 }, () => this.spareChair);
    this.anySitOut = terms.duplicate || this.knocksOut();
  }

  begin(fixture: Fixture): void {
    const { round, table, only, stored } = fixture;
    this.round = round;
    this.table = table;
    this.loadedBots = fixture.loadedBots;
    this.deals = fixture.deals;
    this.foldsAtFaults = (fixture.onFault ?? this.terms.onFault) === "fold";
    this.stored =
      stored.length === 0 ? stored : stored.filter(({ call }) => call.round === round && call.table === table);
    if (this.stored.length > 0) this.hasStored = true;
    // Left unwritten in most runs, these two stay constants to V8.
    if (fixture.fresh === true || this.fresh) {
      this.fresh = fixture.fresh === true;
      this.keys = this.fresh ? freshKeysOf(this.sharedKeys, fixture.deck ?? table) : this.sharedKeys;
    }
    this.listener.luck?.clear(this.fresh);
    (this.recorder = fixture.recorder ?? null)?.clear();
    if (fixture.script !== undefined || this.hasScript) this.beginScript(fixture.script);
    this.firstRotation = only ?? 0;
    this.endRotation = only === undefined ? rotationsOf(this.terms) : only + 1;
    this.handIndex = BEFORE_PLAY;
    this.serial = (this.serial + 1) | 0;
    this.anyListens = this.brokeDown = false;
    this.fault = null;
    this.cursor = 0;
    this.phase = Phase.Seating;
  }

  /** Plays on. It returns `null` when the match is over, and otherwise a promise to wait for before calling again. */
  advance(): Promise<void> | null {
    const { currentCall } = this;
    currentCall[CallCell.Table] = this.table;
    currentCall[CallCell.RoundLow] = this.round;
    currentCall[CallCell.RoundHigh] = highWord(this.round);
    currentCall[CallCell.Hand] = (this.handIndex << 3) | this.rotation;
    this.waiting = null;
    // oxlint-disable-next-line typescript/no-this-alias, unicorn/no-this-assignment -- Math.random has to find the match
    playing = this;
    try {
      if (this.phase === Phase.Seating) this.seatPlayers();
      // Through `call`, V8 does not inline the hot loop here, and so does not compile it again for each caller.
      while (this.phase !== Phase.Over && this.waiting === null) (this.pinnedPlayOn ?? this.playOn).call(this);
    } finally {
      playing = null;
    }
    return this.waiting;
  }

  /** Whether it can go on before the promise that `advance` returned is awaited, since the bot's answer is in. */
  get isAnswered(): boolean {
    return this.waiting === null;
  }

  /**
   * Has V8 compile the hot loop for this very object, which makes it a third quicker. In a closure that is the only one
   * of its kind, the match and all its arrays are constants. So it works once on a thread, and says whether it did.
   */
  pin(): boolean {
    if (anyPinned) return false;
    anyPinned = true;
    // This is `playOn` written out, so that V8 does not first compile all of that for any match.
    this.pinnedPlayOn = () => {
      if (this.phase === Phase.Dealing) this.dealHand();
      if (this.phase === Phase.Playing) this.playHand();
      if (this.phase === Phase.Telling) this.tellPlayers();
    };
    return true;
  }

  /** Ends the match here. */
  halt(): void {
    if (this.phase === Phase.Over) return;
    this.phase = Phase.Over;
    for (let rotation = this.firstRotation; rotation < this.endRotation; rotation++) {
      for (let slot = 0; slot < this.terms.seats; slot++) {
        const chair = this.chairs[8 * rotation + slot]!;
        this.chairs[8 * rotation + slot] = this.spareChair;
        chair.seat = NO_SEAT;
        this.calls[slot]! += chair.calls;
        if (chair.player !== ABSENT) this.loadedBots[slot]!.dismiss?.(chair.player);
      }
    }
  }

  /** How often a slot's players have been asked to act, since this was last called. */
  takeCalls(slot: number): number {
    let calls = this.calls[slot]!;
    this.calls[slot] = 0;
    for (let rotation = this.firstRotation; rotation < this.endRotation; rotation++) {
      const chair = this.chairs[8 * rotation + slot]!;
      calls += chair.calls;
      chair.calls = 0;
    }
    return calls;
  }

  /** The chair of the bot that was called last. */
  calledChair(): Chair {
    return this.chairOf(this.currentCall[CallCell.Step]! & 7);
  }

  /**
   * Moves `rotation` and `handIndex` on to the next hand, and readies `hand`, its deal, `counter` and `lane` for it.
   * It returns false if there is none.
   */
  protected abstract nextHand(): boolean;

  /** Whether that hand has the `counter` and the `lane` of the last. */
  protected repeatsDeal(): boolean {
    return false;
  }

  /** Whether a player can be out before the match ends. */
  protected knocksOut(): boolean {
    return false;
  }

  /** The slot that sits in a seat of that hand. */
  protected abstract slotAt(seat: number): number;

  private beginScript(script: RecordedMatch | undefined): void {
    this.hasScript = true;
    this.script = script?.moves ?? [];
    this.scriptAt.fill(0);
    this.isScripted = script !== undefined;
    script?.drawLuck.forEach((parts, slot) => this.listener.luck?.addDrawn(slot, parts));
    script?.faults.forEach((count, slot) => this.listener.onEarlierFaults?.(slot, count));
    this.recorder?.faults.set(script?.faults ?? []);
  }

  private followScript(): void {
    const { hand, rotation } = this;
    const moves = this.script[rotation] ?? "";
    const from = this.scriptAt[rotation]!;
    while (hand.actor >= 0 && from + hand.history.length < moves.length)
      hand.act(intentOf(moves[from + hand.history.length]!));
    this.isScripted = hand.actor < 0 && from < moves.length;
    this.scriptAt[rotation] = Math.min(from + hand.history.length, moves.length);
  }

  private seatPlayers(): void {
    const { seats } = this.terms;
    while (this.cursor < (this.endRotation - this.firstRotation) * seats) {
      const slot = this.cursor % seats;
      this.rotation = this.firstRotation + Math.floor(this.cursor++ / seats);
      const position = this.terms.streams === 1 ? 0 : (slot + this.rotation) % seats;
      const chair = new Chair(this, slot, (this.loadedBots[slot]!.codeNumber ?? slot) & 7, position);
      this.chairs[8 * this.rotation + slot] = chair;
      if (chair.site !== 0) this.hasManyBots = true;
      this.currentCall[CallCell.Hand] = (BEFORE_PLAY << 3) | this.rotation;
      try {
        this.noteCall(slot, 0);
        const made = this.loadedBots[slot]!.makePlayer(() => chair.random());
        this.noteReturn(slot, 0);
        if (isPromise(made)) this.waitFor(made, slot, 0, (player) => this.seatPlayer(chair, player));
        else this.seatPlayer(chair, made);
      } catch (error) {
        this.noteFault(slot, 0, error);
      }
      if (this.waiting !== null || this.phase === Phase.Over) return;
    }
    this.phase = Phase.Dealing;
  }

  private seatPlayer(chair: Chair, made: unknown): void {
    if (typeof (made as Partial<Player> | null | undefined)?.act !== "function") {
      throw new Misplay("answer", `made ${sketch(made)} in place of a player. Return an object with act(view)`);
    }
    chair.player = made as Player;
    this.anyListens ||= chair.player.onHandEnd !== undefined;
  }

  /** Plays to the end of a hand, unless a bot makes it wait. */
  private playOn(): void {
    if (this.phase === Phase.Dealing) this.dealHand();
    if (this.phase === Phase.Playing) this.playHand();
    if (this.phase === Phase.Telling) this.tellPlayers();
  }

  private chairOf(slot: number): Chair {
    return this.chairs[(this.rotation << 3) | slot]!;
  }

  private chairAt(seat: number): Chair {
    return this.chairOf(this.slots[seat]!);
  }

  private dealHand(): void {
    if (!this.nextHand()) return this.halt();
    const { hand } = this;
    // The rotations of a deal share the word that their draws come from.
    if (!this.repeatsDeal()) this.sampler.beginHand();
    this.serial = (this.serial + 1) | 0;
    this.currentCall[CallCell.Hand] = (this.handIndex << 3) | this.rotation;
    this.phase = Phase.Playing;
    hand.start();
    for (let seat = 0; seat < hand.seats; seat++) {
      const slot = (this.slots[seat] = this.slotAt(seat));
      const chair = this.chairOf(slot);
      chair.seat = seat;
      this.places[seat] = (chair.site << 6) | (this.rotation << 3) | slot;
    }
    // The next call may have the step and the slot of the last hand's last.
    this.currentCall[CallCell.Returned] = IDLE;
    if (this.hasScript === true) this.followScript();
  }

  /** The hot loop. */
  private playHand(): void {
    const { hand } = this;
    for (let seat = hand.actor | 0; seat >= 0;) {
      const place = this.places[seat]!;
      const chair = this.chairs[place & 63]!;
      let intent: number;
      try {
        const step = hand.history.length | 0;
        this.noteCall(place & 7, step);
        chair.calls = (chair.calls + 1) | 0;
        const answer = this.hasManyBots === true ? chair.ask(place >> 6) : chair.player.act(chair.view);
        this.noteReturn(place & 7, step);
        intent = this.intentOf(answer, chair);
      } catch (error) {
        intent = this.noteFault(chair.slot, hand.history.length, error) | 0;
      }
      if (intent === NO_INTENT) return;
      seat = hand.act(intent);
    }
    this.phase = Phase.Telling;
    this.cursor = 0;
    this.listener.onHand(this);
    if (this.recorder !== null) this.record(this.recorder);
  }

  private record(recorder: Recorder): void {
    recorder.add(this.hand.history, this.rotation);
    // Through `call`, V8 keeps the compiled loop when the repeat check puts its own function here.
    if (!this.isScripted) recorder.onHand?.call(null, this.hand.history.length);
  }

  private tellPlayers(): void {
    const { hand } = this;
    while (this.anyListens === true && this.cursor < hand.seats) {
      const { player, result, slot } = this.chairAt(this.cursor++);
      try {
        this.noteCall(slot, AFTER_HAND);
        const done = player.onHandEnd?.(result);
        this.noteReturn(slot, AFTER_HAND);
        if (done === PAUSED) this.waiting = PAUSED;
        else if (isPromise(done)) this.waitFor(done, slot, AFTER_HAND, () => {});
      } catch (error) {
        this.noteFault(slot, AFTER_HAND, error);
      }
      if (this.waiting !== null || this.phase === Phase.Over) return;
    }
    // A view that a bot has kept must show nothing of the hands that other rotations play.
    if (this.anySitOut) for (let seat = 0; seat < hand.seats; seat++) this.chairAt(seat).seat = NO_SEAT;
    this.phase = Phase.Dealing;
  }

  private intentOf(answer: unknown, chair: Chair): number {
    if (typeof answer === "string") {
      if (answer === "call") return Intent.Call;
      if (answer === "fold" || answer === "check") return Intent.Fold;
      if (answer === "raise") return Intent.Raise;
    } else if (this.sampler.knows(answer, chair)) {
      return this.draw();
    }
    return (isPromise(answer) ? this.waitForAnswer(answer) : this.readAndDraw(answer, chair)) | 0;
  }

  private readAndDraw(answer: unknown, chair: Chair): Intent {
    this.sampler.read(answer, chair);
    return this.draw();
  }

  private draw(): Intent {
    const intent = this.sampler.draw();
    this.listener.onDraw?.(this, this.sampler.mixture, intent);
    return intent;
  }

  private waitForAnswer(answer: PromiseLike<unknown>): number {
    if (answer === PAUSED) {
      this.waiting = PAUSED;
      return NO_INTENT;
    }
    this.currentCall[CallCell.Returned] = IDLE;
    // This takes one promise for each decision and no closure, where `waitFor` and a `then` would take three of each.
    this.waiting = Promise.resolve(answer).then(this.onAnswer, this.onRejection);
    return NO_INTENT;
  }

  private readonly onAnswer = (answer: unknown): void => {
    let intent: number;
    try {
      intent = this.intentOf(answer, this.chairAt(this.hand.actor));
    } catch (error) {
      return this.onRejection(error);
    }
    this.playAnswer(intent);
  };

  private readonly onRejection = (error: unknown): void =>
    this.playAnswer(this.noteFault(this.slots[this.hand.actor]!, this.hand.history.length, error));

  private playAnswer(intent: number): void {
    if (this.phase !== Phase.Over) this.hand.act(intent);
    this.waiting = null;
  }

  private waitFor(promise: PromiseLike<unknown>, slot: number, step: number, use: (value: unknown) => void): void {
    this.currentCall[CallCell.Returned] = IDLE;
    this.waiting = Promise.resolve(promise)
      .then(use)
      .catch((error: unknown) => void this.noteFault(slot, step, error));
  }

  private noteCall(slot: number, step: number): void {
    this.currentCall[CallCell.Step] = (step << 3) | slot;
    if (this.hasStored === true) this.throwIfStored(slot, step);
  }

  private noteReturn(slot: number, step: number): void {
    this.currentCall[CallCell.Returned] = (step << 3) | slot;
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
    const fault = faultOf(this.callAt(slot, step), error);
    this.brokeDown = error instanceof Breakdown;
    // The script has counted the faults of its own part.
    if (!this.brokeDown && !this.isScripted) {
      this.listener.onFault?.(fault);
      if (this.recorder && this.foldsAtFaults) this.recorder.faults[slot]!++;
    }
    if (this.foldsAtFaults && !this.brokeDown) return Intent.Fold;
    this.fault = fault;
    if (this.phase === Phase.Playing) this.recorder?.add(this.hand.history, this.rotation);
    this.halt();
    return NO_INTENT;
  }
}
