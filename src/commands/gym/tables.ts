// Many tables that move in step. Each plays the matches that `run` would, and pauses when a learner is to act.
import type { Mixture } from "../../bot/answer.js";
import type { Answer, Player } from "../../bot/contract.js";
import { ACTIONS, encodeHand, rowWidth } from "../../bot/encoding.js";
import type { Intent } from "../../game/hand.js";
import { keysOf } from "../../game/keys.js";
import type { LoadedBot } from "../../match/chair.js";
import { CallCell, IDLE } from "../../match/current-call.js";
import { PARTS_OF_A_CHIP } from "../../match/kind.js";
import { Luck } from "../../match/luck/luck.js";
import type { Match, MatchListener } from "../../match/match.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { Cut } from "../../pool/task.js";

export interface Seating {
  readonly tables: number;
  /** The first so many slots are the caller's: one, or all of them. */
  readonly learners: number;
}

/** Where every table stands, as arrays by table that lie in one buffer, in this order. */
class Standing {
  readonly bytes: Uint8Array;
  /** In big bets: the learner's, or with more learners than one, each seat's. */
  readonly rewards: Float64Array;
  /** The part of the encoding that the table uses. It is all 0 for a hand that is over with no learner having acted. */
  readonly observations: Float32Array;
  readonly actors: Uint8Array;
  /** Whether the step ended a hand. The observation and the actor are then of the next. */
  readonly ended: Uint8Array;

  constructor(
    tables: number,
    readonly learners: number,
    readonly width: number,
  ) {
    const { buffer } = (this.bytes = new Uint8Array(tables * (8 * learners + 4 * width + 2)));
    this.rewards = new Float64Array(buffer, 0, tables * learners);
    this.observations = new Float32Array(buffer, this.rewards.byteLength, tables * width);
    this.actors = new Uint8Array(buffer, buffer.byteLength - 2 * tables, tables);
    this.ended = new Uint8Array(buffer, buffer.byteLength - tables);
  }
}

/** One table: the learners' side of its match. */
class Table implements MatchListener {
  readonly match: Match;
  readonly luck: Luck | null;
  readonly loadedBots: readonly LoadedBot[];
  /** The round of its next match. */
  round = 0;
  /** Plays on, if it is waiting for the caller. */
  resume: ((answer: Answer) => void) | null = null;
  private hasActed = false;

  constructor(
    context: TaskContext,
    private readonly standing: Standing,
    private readonly index: number,
  ) {
    const { terms, tables } = context.job;
    this.match = context.makeMatch(this);
    this.luck = terms.estimator === "adjusted" ? new Luck(terms) : null;
    const act = (): Promise<Answer> => this.ask();
    const first: Player = { act, onHandEnd: () => this.endHand() };
    this.loadedBots = tables[0]!.map((_, slot) =>
      slot < standing.learners ? { makePlayer: () => (slot === 0 ? first : { act }) } : context.bots.at(0, slot),
    );
  }

  begin(round: number): void {
    const { match, loadedBots } = this;
    this.hasActed = false;
    match.begin({ round, table: 0, loadedBots, deals: match.terms.dealsPerMatch, stored: [] });
  }

  answer(answer: Answer): void {
    const { resume } = this;
    this.resume = null;
    resume?.(answer);
  }

  onHand({ hand, slots, counter }: Match): void {
    this.luck?.addCards(hand, slots, counter);
  }

  onDraw({ hand, slots }: Match, weights: Mixture, intent: Intent): void {
    this.luck?.addDraw(hand, slots, weights, intent);
  }

  private ask(): Promise<Answer> {
    const { hand } = this.match;
    const { observations, actors, width } = this.standing;
    const at = this.index * width;
    observations.fill(0, at, at + width);
    if (hand.actor >= 0) encodeHand(hand, observations, at);
    actors[this.index] = Math.max(hand.actor, 0);
    this.hasActed = true;
    return new Promise((resolve) => (this.resume = resolve));
  }

  /** A hand that asked the learners nothing still takes one step, so that every hand is an episode. */
  private endHand(): Promise<void> | void {
    return this.hasActed ? this.pay() : this.ask().then(() => this.pay());
  }

  private pay(): void {
    const { hand, slots } = this.match;
    const { rewards, ended, learners } = this.standing;
    for (let seat = 0; seat < hand.seats; seat++) {
      const slot = slots[seat]!;
      if (slot >= learners) continue;
      const chips = hand.net(seat) - (this.luck?.parts[slot] ?? 0) / PARTS_OF_A_CHIP;
      rewards[this.index * learners + (learners === 1 ? 0 : seat)] = chips / hand.rules.bigBet;
    }
    ended[this.index] = 1;
    this.hasActed = false;
    this.luck?.clear();
  }
}

/** Of n tables, table t plays rounds t, t + n, t + 2n and so on, so no deal comes twice. */
export class Tables {
  private readonly standing: Standing;
  private readonly tables: Table[];
  /** The calls that opponents have yet to answer, oldest first, each as the thread's current call showed it. */
  private readonly openCalls = new Map<Table, Int32Array>();
  private hasBegun = false;
  /** How many tables have yet to come to the caller's turn. */
  private moving = 0;
  private settle!: { resolve(): void; reject(error: unknown): void };

  constructor(
    private readonly context: TaskContext,
    { tables, learners }: Seating,
  ) {
    this.standing = new Standing(tables, learners, rowWidth(1, context.job.terms.seats));
    this.tables = Array.from({ length: tables }, (_, index) => new Table(context, this.standing, index));
  }

  get bytes(): Uint8Array {
    return this.standing.bytes;
  }

  /** Drops the matches under way. It begins a seed's first ones, or with an empty seed, the next ones. */
  reset(seed: string): Promise<void> {
    const keys = seed === "" ? null : keysOf(seed);
    const settled = this.whenAllWait();
    this.moving = this.tables.length;
    for (const [index, table] of this.tables.entries()) {
      if (keys) [table.match.keys, table.round] = [keys, index];
      table.match.halt();
      table.answer("fold");
      if (!this.hasBegun) this.play(table).catch((error: unknown) => this.settle.reject(error));
    }
    this.hasBegun = true;
    return settled;
  }

  /** Plays an action at each table. One whose number is no action's stays as it is. */
  async step(actions: Uint8Array): Promise<void> {
    this.standing.rewards.fill(0);
    this.standing.ended.fill(0);
    this.moving = actions.reduce((count, action) => count + +(action < ACTIONS.length), 0);
    if (this.moving > 0) await Promise.all([this.whenAllWait(), this.answer(actions)]);
  }

  private async answer(actions: Uint8Array): Promise<void> {
    for (let index = 0; index < actions.length; index++) {
      const answer = ACTIONS[actions[index]!];
      if (answer !== undefined) this.tables[index]!.answer(answer);
      // A match takes several turns of promises to go on. A few at a time stay in the processor's cache for all of them.
      if (index % 8 === 7) await Promise.resolve();
    }
  }

  private whenAllWait(): Promise<void> {
    return new Promise((resolve, reject) => (this.settle = { resolve, reject }));
  }

  private async play(table: Table): Promise<never> {
    const { match } = table;
    const { currentCall, bots } = this.context;
    while (match.fault === null) {
      table.begin(table.round);
      table.round += this.tables.length;
      for (let waiting = match.advance(); waiting !== null; waiting = match.advance()) {
        const isOpponents = table.resume === null;
        if (isOpponents) this.openCalls.set(table, currentCall.slice(0, CallCell.Matches));
        else if (--this.moving === 0) this.settle.resolve();
        this.showOldestCall();
        await waiting;
        if (isOpponents) this.openCalls.delete(table);
      }
    }
    throw new Cut({ kind: match.brokeDown ? "breakdown" : "fault", fault: bots.report(match.fault) });
  }

  /** If nothing moves from here on, the watchdog blames that call. With none open, the time is the caller's own. */
  private showOldestCall(): void {
    const { currentCall } = this.context;
    currentCall[CallCell.Beat]!++;
    if (this.openCalls.size === 0) currentCall[CallCell.Step] = IDLE;
    else currentCall.set(this.openCalls.values().next().value!);
  }
}
