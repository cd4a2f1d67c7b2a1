// The network plays every seat. Where it is in doubt, each action is played out on the same cards, and the scores are
// pushed towards what the actions won: a policy gradient with a bonus for entropy.
import type { Preset } from "../../../bots/lib/presets.ts";
import { readView } from "../../../bots/lib/blueprint/inputs.ts";
import { makePass, type Pass, run } from "../../../bots/lib/blueprint/network.ts";
import type { View } from "../../../src/bot/contract.ts";
import { viewOf } from "../../../src/bot/view.ts";
import { Hand, Intent } from "../../../src/game/hand.ts";
import { fractionOf, type Key, mix, Stream } from "../../../src/game/stream.ts";
import { Gradient } from "./gradient.ts";
import { drawTable } from "./tables.ts";

/** An action with this chance or more is always played out. A rarer one is played out less often, and counts more. */
const USUAL = 1 / 4;
/** Times the temperature: the least chance that a legal action is taken to have, so that one given up can come back. */
const RAREST = 1 / 2;
/** That least chance where stacks are short. Such hands are few, and habits from deep ones have to be unlearned there. */
const RAREST_IF_SHORT = 0.04;
/** A hand has wild seats this often, so that the others learn the bets and the crowded pots that good play avoids. */
const WILD_HANDS = 1 / 32;
/** How often a wild seat calls, and raises, whatever it holds. Otherwise it plays as the others do. It learns nothing. */
const WILD_CALLS = 0.65;
const WILD_RAISES = 0.2;
/** Setting a table allocates, so each serves for this many deals in a row. */
const DEALS_AT_TABLE = 4;

/** A decision of the hand that is being played, with what each action won for the player. */
class Lesson {
  readonly pass = makePass();
  readonly won = new Float64Array(3);
  /** How much each action counts, or 0 if it was not played out. */
  readonly shares = new Float64Array(3);
  seat = 0;
  taken = Intent.Call;
  /** What winnings are measured in. */
  pot = 0;
}

export class SelfPlay {
  private readonly stream = new Stream();
  private readonly hand = new Hand();
  private readonly view = viewOf(this.hand);
  private readonly branch = new Hand();
  private readonly branchView = viewOf(this.branch);
  private readonly branchPass = makePass();
  private readonly lessons: Lesson[] = [];
  private readonly slopes = new Float64Array(3);
  private readonly gradient: Gradient;
  /** Keys the sampled actions. A turn draws the same number in every branch, so branches differ by less noise. */
  private luck = 0;
  private wildSeats = 0;
  private isShort = false;
  private temperature = 0.5;

  constructor(
    private readonly preset: Preset,
    private readonly key: Key,
    private readonly weights: Float32Array,
  ) {
    this.gradient = new Gradient(weights);
  }

  /**
   * Plays the deals from `from` up to `to`, and adds what they teach to `sums`. At its goal, an action that wins
   * `temperature` pots more than another has a score that is higher by 1.
   */
  play(from: number, to: number, temperature: number, sums: Float64Array): void {
    const { hand, stream, key } = this;
    this.temperature = temperature;
    for (let deal = from; deal < to; deal++) {
      const table = Math.floor(deal / DEALS_AT_TABLE);
      if (deal === from || deal % DEALS_AT_TABLE === 0)
        this.isShort = drawTable(hand, this.preset, stream.seed(key, table, -1));
      hand.deal.shuffle(key, deal, hand.seats);
      this.luck = stream.seed(key, deal, -2).next();
      this.wildSeats = stream.fraction() < WILD_HANDS ? stream.next() & 0xff : 0;
      const count = this.playHand();
      for (let i = 0; i < count; i++) this.learn(this.lessons[i]!, sums);
    }
  }

  /** Plays the hand, and returns how many lessons it has. */
  private playHand(): number {
    const { hand, lessons } = this;
    let count = 0;
    for (hand.start(); hand.actor >= 0;) {
      const lesson = (lessons[count] ??= new Lesson());
      const taken = this.choose(hand, this.view, lesson.pass);
      if (!this.isWild(hand.actor) && this.tryOthers(lesson, taken)) count++;
      hand.act(taken);
    }
    return count;
  }

  /** Plays out actions other than the one that is taken. It returns false if there are not two to compare. */
  private tryOthers(lesson: Lesson, taken: Intent): boolean {
    const { shares, won, pass } = lesson;
    const least = USUAL * this.stream.fraction();
    const rarest = this.isShort ? RAREST_IF_SHORT : RAREST * this.temperature;
    let tried = 0;
    for (let intent = 0; intent < 3; intent++) {
      const chance = pass.scores[intent] === -Infinity ? 0 : Math.max(pass.chances[intent]!, rarest);
      shares[intent] = chance > least ? Math.max(chance, USUAL) : 0;
      tried += +(chance > least);
    }
    if (tried < 2) return false;
    lesson.seat = this.hand.actor;
    lesson.pot = this.hand.pot + this.hand.betSize;
    lesson.taken = taken;
    for (let intent = Intent.Fold; intent <= Intent.Raise; intent++)
      won[intent] = shares[intent]! > 0 && intent !== taken ? this.playOut(intent) : 0;
    return true;
  }

  /** What the actor ends with if it does this, and everyone plays on. */
  private playOut(intent: Intent): number {
    const { hand, branch } = this;
    const seat = hand.actor;
    if (intent === Intent.Fold) return -hand.invested(seat);
    branch.copyFrom(hand).act(intent);
    while (branch.actor >= 0 && branch.isLive(seat)) branch.act(this.choose(branch, this.branchView, this.branchPass));
    return branch.net(seat);
  }

  private choose(hand: Hand, view: View, pass: Pass): Intent {
    let point = fractionOf(mix((this.luck + 64 * hand.bets + 8 * hand.street + hand.actor) | 0));
    if (this.isWild(hand.actor)) {
      const wild = WILD_CALLS + WILD_RAISES;
      if (point < wild) return point < WILD_RAISES ? Intent.Raise : Intent.Call;
      point = (point - wild) / (1 - wild);
    }
    readView(view, pass);
    run(pass, this.weights);
    if (point < pass.chances[Intent.Fold]!) return Intent.Fold;
    return 1 - point <= pass.chances[Intent.Raise]! ? Intent.Raise : Intent.Call;
  }

  private isWild(seat: number): boolean {
    return ((this.wildSeats >> seat) & 1) === 1;
  }

  private learn({ pass, won, shares, seat, taken, pot }: Lesson, sums: Float64Array): void {
    const { slopes, temperature } = this;
    won[taken] = this.hand.net(seat);
    let mean = 0;
    for (let intent = 0; intent < 3; intent++) {
      slopes[intent] = shares[intent]! > 0 ? won[intent]! / pot - temperature * pass.scores[intent]! : 0;
      mean += shares[intent]! * slopes[intent]!;
    }
    mean /= shares[0]! + shares[1]! + shares[2]!;
    for (let intent = 0; intent < 3; intent++) slopes[intent] = shares[intent]! * (slopes[intent]! - mean);
    this.gradient.add(pass, slopes, sums);
  }
}
