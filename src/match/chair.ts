import type { HandResult, Player, Table, View, Weights } from "../bot/contract.js";
import { NO_SEAT, SeatResult, SeatView, type Viewpoint } from "../bot/view.js";
import type { Hand } from "../game/hand.js";
import type { Keys } from "../game/keys.js";
import { Stream } from "../game/stream.js";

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
  takeReads?(): readonly Read[] | Promise<readonly Read[]>;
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
