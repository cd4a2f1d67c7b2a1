// The network plays every seat. Where it is in doubt, each action is played out on the same cards, and the scores are
// pushed towards what the actions won: a policy gradient with a bonus for entropy.
import type { Preset } from "../../../bots/lib/presets.ts";
import { readView } from "../../../bots/lib/blueprint/inputs.ts";
import { makePass, type Pass, run } from "../../../bots/lib/blueprint/network.ts";
import { Stakes } from "../../../src/game/betting.ts";
import { Intent } from "../../../src/game/hand.ts";
import { resolveRules, startingStacks } from "../../../src/game/rules.ts";
import { fractionOf, type Key, mix, Stream } from "../../../src/game/stream.ts";
import { dealNumbered, handOf, type State, stateAt } from "../../../src/kit/state.ts";
import { Gradient } from "./gradient.ts";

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
/** Of 64 tables, so many have short stacks, and so many of those have stakes in other proportions too. */
const SHORT = 12;
const OTHER_STAKES = 6;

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
  private state!: State;
  private branch!: State;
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
    const { stream, key } = this;
    this.temperature = temperature;
    for (let deal = from; deal < to; deal++) {
      const table = Math.floor(deal / DEALS_AT_TABLE);
      if (deal === from || deal % DEALS_AT_TABLE === 0) {
        const { stakes, isShort } = drawTable(this.preset, stream.seed(key, table, -1));
        [this.state, this.branch, this.isShort] = [stateAt(stakes), stateAt(stakes), isShort];
      }
      dealNumbered(this.state, key, deal);
      this.luck = stream.seed(key, deal, -2).next();
      this.wildSeats = stream.fraction() < WILD_HANDS ? stream.next() & 0xff : 0;
      const count = this.playHand();
      for (let i = 0; i < count; i++) this.learn(this.lessons[i]!, sums);
    }
  }

  /** Plays the hand, and returns how many lessons it has. */
  private playHand(): number {
    const { state, lessons } = this;
    let count = 0;
    while (!state.done) {
      const lesson = (lessons[count] ??= new Lesson());
      const taken = this.choose(state, lesson.pass);
      if (!this.isWild(state.actor) && this.tryOthers(lesson, taken)) count++;
      state.step(taken);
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
    const { seat, pot, betSize } = this.state.view();
    lesson.seat = seat;
    lesson.pot = pot + betSize;
    lesson.taken = taken;
    for (let intent = Intent.Fold; intent <= Intent.Raise; intent++)
      won[intent] = shares[intent]! > 0 && intent !== taken ? this.playOut(intent) : 0;
    return true;
  }

  /** What the actor ends with if it does this, and everyone plays on. */
  private playOut(intent: Intent): number {
    const { state, branch } = this;
    const seat = state.actor;
    if (intent === Intent.Fold) return -state.view().invested(seat);
    const hand = handOf(branch.copyFrom(state).step(intent));
    while (!branch.done && hand.isLive(seat)) branch.step(this.choose(branch, this.branchPass));
    return hand.net(seat);
  }

  private choose(state: State, pass: Pass): Intent {
    const view = state.view();
    let point = fractionOf(mix((this.luck + 64 * view.bets + 8 * view.street + view.seat) | 0));
    if (this.isWild(view.seat)) {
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
    won[taken] = handOf(this.state).net(seat);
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

/** A table of 2 to 8 seats: mostly the preset's, and otherwise one that a freezeout comes to. */
function drawTable(preset: Preset, stream: Stream): { stakes: Stakes; isShort: boolean } {
  const seats = 2 + stream.below(7);
  const kind = stream.below(64);
  if (kind >= SHORT) {
    const rules = resolveRules({ preset });
    return { stakes: new Stakes(rules, startingStacks(rules, seats)), isShort: false };
  }
  const rules = resolveRules({
    preset,
    smallBet: 20,
    ante: 4,
    ...(kind < OTHER_STAKES && otherStakes(preset, stream)),
  });
  // Half of the stacks are under four big bets, and one in four is under one.
  const stacks = Array.from({ length: seats }, () => {
    const share = stream.fraction();
    return 1 + Math.floor(16 * rules.bigBet * share * share);
  });
  return { stakes: new Stakes(rules, stacks), isShort: true };
}

/** For a small bet of 20: any ante up to a little over that, and a bring-in that is nearer this preset's than the other's. */
function otherStakes(preset: Preset, stream: Stream): { ante: number; bringIn: number } {
  const bringIn = preset === "casino" ? 2 + stream.below(12) : Math.min(20, 14 + stream.below(24));
  return { ante: stream.below(1 + stream.below(24)), bringIn };
}
