// Many tables that move in step. Each plays the matches that `run` would, and pauses when the caller is to act.
import type { Mixture } from "../../bot/answer.js";
import type { Answer, Player } from "../../bot/contract.js";
import { describeView } from "../../bot/describe.js";
import { ACTIONS, encodeHand, type Encoding } from "../../bot/encoding.js";
import { viewOf } from "../../bot/view.js";
import type { Intent } from "../../game/hand.js";
import { keyOf, keysOf } from "../../game/keys.js";
import { fractionOf, type Key, keyedWord } from "../../game/stream.js";
import { CallCell, IDLE } from "../../match/current-call.js";
import { PARTS_OF_A_CHIP } from "../../match/kind.js";
import { Luck } from "../../match/luck/luck.js";
import { type Match, type MatchListener, PAUSED } from "../../match/match.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { Cut } from "../../pool/task.js";
import { Batch } from "./batch.js";

export interface Seating {
  readonly tables: number;
  readonly encoding: Encoding;
  /** The first so many entries are the caller's, and are paid: one, or one for each seat. */
  readonly learners: number;
  /** The opponents that the caller plays too, as entries. */
  readonly functions: readonly number[];
}

/** One table: the caller's side of its match. */
class Table implements MatchListener {
  readonly match: Match;
  readonly luck: Luck | null;
  /** The round of its next match. */
  round = 0;
  private readonly learners: number;
  private hasActed = false;

  constructor(
    private readonly context: TaskContext,
    private readonly seating: Seating,
    private readonly batch: Batch,
    private readonly index: number,
  ) {
    const { terms } = context.job;
    this.learners = seating.learners;
    this.match = context.makeMatch(this);
    this.luck = terms.estimator === "adjusted" ? new Luck(terms) : null;
  }

  /** Begins its next match, with opponents that this key draws from the job's tables. */
  begin(draws: Key): void {
    const { match, round, context } = this;
    const { tables } = context.job;
    const table = Math.floor(fractionOf(keyedWord(draws, round, 0)) * tables.length);
    const loadedBots = tables[table]!.map((entry, slot) => {
      if (entry >= this.learners && !this.seating.functions.includes(entry)) return context.bots.at(table, slot);
      const player: Player = { act: () => this.ask(entry) };
      if (slot === 0) player.onHandEnd = () => (this.hasActed ? this.pay() : this.ask(entry));
      return { makePlayer: () => player };
    });
    this.hasActed = false;
    this.round += this.seating.tables;
    match.begin({ round, table, loadedBots, deals: match.terms.dealsPerMatch, stored: [] });
  }

  /** A hand that asked the learners nothing still takes one answer, so that every hand is an episode. */
  answer(intent: Intent): void {
    const { hand } = this.match;
    if (hand.actor >= 0) hand.act(intent);
    else this.pay();
  }

  onHand({ hand, slots, counter }: Match): void {
    this.luck?.addCards(hand, slots, counter);
  }

  onDraw({ hand, slots }: Match, weights: Mixture, intent: Intent): void {
    this.luck?.addDraw(hand, slots, weights, intent);
  }

  private ask(entry: number): Promise<Answer> {
    const { hand } = this.match;
    const { observations, actors, width } = this.batch;
    const at = this.index * width;
    observations.fill(0, at, at + width);
    if (hand.actor >= 0) encodeHand(hand, observations, at);
    actors[this.index] = this.learners === 1 ? entry : Math.max(hand.actor, 0);
    if (entry < this.learners) this.hasActed = true;
    return PAUSED;
  }

  private pay(): void {
    const { learners } = this;
    const { hand, slots } = this.match;
    const { rewards, ended } = this.batch;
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
  /**
   * With one learner, it has that one's reward, and an actor is an entry. With more, both go by seat. Where a step ended
   * a hand, the observation and the actor are of the next.
   */
  readonly batch: Batch;
  private readonly tables: Table[];
  /** The calls that opponents have yet to answer, oldest first, each as the thread's current call showed it. */
  private readonly openCalls = new Map<Table, Int32Array>();
  private draws: Key = [0, 0, 0, 0];

  constructor(
    private readonly context: TaskContext,
    seating: Seating,
  ) {
    this.batch = new Batch(seating.tables, seating.learners, seating.encoding, context.job.terms.seats);
    this.tables = Array.from({ length: seating.tables }, (_, index) => new Table(context, seating, this.batch, index));
  }

  /** Drops the matches under way. It begins a seed's first ones, or with an empty seed, the next ones. */
  async reset(seed: string): Promise<void> {
    const keys = seed === "" ? null : keysOf(seed);
    if (keys) this.draws = keyOf(seed, "opponents");
    await Promise.all(
      this.tables.map(async (table, index) => {
        if (keys) [table.match.keys, table.round] = [keys, index];
        table.match.halt();
        table.begin(this.draws);
        await this.playOn(table);
      }),
    );
  }

  /** Plays the learner's action at each table, and forgets the last step's rewards. */
  step(actions: Uint8Array): Promise<void> {
    this.batch.rewards.fill(0);
    this.batch.ended.fill(0);
    return this.answer(actions);
  }

  /** Plays an action at each table. One whose number is no action's stays as it is. */
  async answer(actions: Uint8Array): Promise<void> {
    const waiting: Promise<void>[] = [];
    for (let index = 0; index < actions.length; index++) {
      if (actions[index]! >= ACTIONS.length) continue;
      const table = this.tables[index]!;
      table.answer(actions[index]!);
      const later = this.playOn(table);
      if (later !== null) waiting.push(later);
    }
    await Promise.all(waiting);
  }

  /** The decision at each table in words, or `null` where the hand has ended without one. */
  describe(): (string | null)[] {
    return this.tables.map(({ match: { hand } }) => (hand.actor < 0 ? null : describeView(viewOf(hand))));
  }

  /** Plays to the caller's next turn. It gives a promise only if it must wait for an opponent, or one has faulted. */
  private playOn(table: Table): Promise<void> | null {
    const { match } = table;
    const { currentCall, bots } = this.context;
    let waiting = match.advance();
    for (; waiting === null && match.fault === null; waiting = match.advance()) table.begin(this.draws);
    if (match.fault !== null) {
      return Promise.reject(
        new Cut({ kind: match.brokeDown ? "breakdown" : "fault", fault: bots.report(match.fault) }),
      );
    }
    if (waiting !== PAUSED) this.openCalls.set(table, currentCall.slice(0, CallCell.Matches));
    this.showOldestCall();
    return waiting === PAUSED ? null : this.playAfter(waiting!, table);
  }

  private async playAfter(waiting: Promise<void>, table: Table): Promise<void> {
    await waiting;
    this.openCalls.delete(table);
    await this.playOn(table);
  }

  /** If nothing moves from here on, the watchdog blames that call. With none open, the time is the caller's own. */
  private showOldestCall(): void {
    const { currentCall } = this.context;
    currentCall[CallCell.Beat]!++;
    if (this.openCalls.size === 0) currentCall[CallCell.Step] = IDLE;
    else currentCall.set(this.openCalls.values().next().value!);
  }
}
