// A player's side of a match: the loaded bot that makes it, its chair, and the draws among the weights that it gives.
import { Mixture } from "../bot/answer.js";
import type { HandResult, Player, Table, View, Weights } from "../bot/contract.js";
import { NO_SEAT, SeatResult, SeatView, type Viewpoint } from "../bot/view.js";
import type { Hand, Intent } from "../game/hand.js";
import type { Keys } from "../game/keys.js";
import { keyedWord, mix, Stream } from "../game/stream.js";

/** A file that a bot has opened by itself. The path is absolute. */
export interface Read {
  readonly path: string;
  readonly written: boolean;
  /** Set if it only looked for the file, and did not find it. */
  readonly missing?: true;
}

/** An entry that is loaded and ready to play, however it is hosted. */
export interface LoadedBot {
  /** The same for loaded bots that share their compiled code. It matters only for speed. */
  readonly codeNumber?: number;
  /** Calls the bot's factory. What comes back is not yet known to be a player. */
  makePlayer(random: () => number): unknown;
  /** Calls the bot's `checkTable`, if it has one. What comes back, or is promised, is not yet known to be an objection. */
  checkTable?(table: Table): unknown;
  /** Frees what a player holds, when its match is over. */
  dismiss?(player: Player): void;
  /** The files that it has opened since it was last asked. */
  takeReads?(): readonly Read[];
  /** Frees what this instance holds, such as a process. It plays no more. */
  close?(): void;
}

/** What a chair, or the sampler, reads from its match. */
export interface MatchState {
  readonly hand: Hand;
  readonly slots: ArrayLike<number>;
  readonly keys: Keys;
  readonly round: number;
  /** The hand being played, as the counter and the lane that key its streams. */
  readonly counter: number;
  readonly lane: number;
  /** Goes up with every hand. */
  readonly serial: number;
}

/** Stands in for a player whose factory faulted. */
export const ABSENT: Player = { act: () => "fold" };

const NO_WEIGHTS: Weights = {};

/** One player's place in a match: its seat in the present hand, what it is handed, and its random stream. */
export class Chair implements Viewpoint {
  seat: number = NO_SEAT;
  player: Player = ABSENT;
  /** Whether the player has given weights yet; and its first, if they were frozen. */
  hasMixed = false;
  frozenWeights: Weights = NO_WEIGHTS;
  /** How often the player has been asked to act. */
  calls = 0;
  readonly slot: number;
  /** Which of the eight calls in {@link ask} is for this player. */
  readonly site: number;
  readonly hand: Hand;
  readonly players: ArrayLike<number>;
  readonly view: View;
  readonly result: HandResult = new SeatResult(this);
  private readonly match: MatchState;
  private readonly stream = new Stream();
  /** Keys the stream of its factory. */
  private readonly position: number;
  /** The hand that the stream was seeded for. Most bots never draw, so seeding waits until one does. */
  private seededFor = -1;

  constructor(match: MatchState, slot: number, site: number, position: number) {
    this.match = match;
    this.position = position;
    this.slot = slot;
    this.site = site;
    this.hand = match.hand;
    this.players = match.slots;
    this.view = new SeatView(this);
  }

  /**
   * Each of up to eight different bots has a call of its own, which meets no other code: V8 can then inline that bot.
   * With the player in a variable, they would all share one look-up of `act`.
   */
  ask(site: number): unknown {
    const { view } = this;
    // Most tables have two different bots, and a branch is quicker than the jump of a `switch`.
    if (site < 1) return this.player.act(view);
    if (site < 2) return this.player.act(view);
    // prettier-ignore
    switch (site) {
      case 2: return this.player.act(view);
      case 3: return this.player.act(view);
      case 4: return this.player.act(view);
      case 5: return this.player.act(view);
      case 6: return this.player.act(view);
      default: return this.player.act(view);
    }
  }

  random(): number {
    const { match } = this;
    if (this.seededFor !== match.serial) {
      this.seededFor = match.serial;
      if (this.seat === NO_SEAT) this.stream.seed(match.keys.factories, match.round, this.position);
      else this.stream.seed(match.keys.players, match.counter, match.lane + this.seat);
    }
    return this.stream.fraction();
  }
}

/** The draw among the actor's weights: from the hand's word, the seat, the street and the decision's place in it. */
export function wordForDecision(word: number, hand: Hand): number {
  const decision = ((hand.history.length - hand.streetStart) << 6) | (hand.street << 3) | hand.actor;
  return mix(word ^ Math.imul(decision, 0x9e3779b1));
}

/** Draws among the weights that a match's players give. */
export class Sampler {
  /** The weights that were read last. */
  readonly mixture: Mixture = new Mixture();
  private readonly match: MatchState;
  /** Until a player has given weights, no hand needs a word. */
  private inUse = false;
  private handWord = 0;

  constructor(match: MatchState) {
    this.match = match;
  }

  beginHand(): void {
    const { match } = this;
    if (this.inUse === true) this.handWord = keyedWord(match.keys.weights, match.counter, match.lane);
  }

  /** Whether an answer needs no reading: it is the player's frozen weights, and `mixture` holds the same. */
  knows(answer: unknown, chair: Chair): boolean {
    return answer === chair.frozenWeights && this.mixture.equals(chair.frozenWeights);
  }

  /** Takes any answer that a bot may give, or throws a `Misplay`. */
  read(answer: unknown, chair: Chair): void {
    if (!this.mixture.readUsual(answer)) this.mixture.readAny(answer);
    // Only a frozen object cannot gain a wrong key later. Asking is slow, so it is asked of a player's first alone.
    else if (chair.hasMixed === false && Object.isFrozen(answer)) chair.frozenWeights = answer;
    chair.hasMixed = true;
    if (this.inUse === true) return;
    this.inUse = true;
    this.beginHand();
  }

  draw(): Intent {
    return this.mixture.pick(wordForDecision(this.handWord, this.match.hand));
  }
}
