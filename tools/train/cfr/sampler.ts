// Samples counterfactual regrets. On each deal both seats follow one line of betting, and at each decision on it the
// other action is played out too. No fold is ever sampled: its share of the value is exact, and the line goes on.
import { DOUBLING, oddsOf } from "../../../bots/lib/cfr/tables.ts";
import { fractionOf, type Key, mix, Stream } from "../../../src/game/stream.ts";
import { bucketsAt, type Decision, emptyDealt, type Game, type Node } from "./game.ts";
import { FINE, GRAINS } from "./tables.ts";

/**
 * What each doubling of an action's odds is charged in the first batch, as a share of the pot. Without it, the two
 * seats chase each other in circles. It falls more slowly than the steps do, so that the circles shrink.
 */
const HEAT = 0.03;
/** How often the line takes a call or a raise at random. Weights make up for it. */
const EXPLORE = 0.2;
/** A seat learns below its own action as if it took it at least this often, and below the other's, this often. */
const OWN_TREMBLE = 0.1;
const OTHER_TREMBLE = 0.01;
/** A line with less weight than this goes on only some of the time, with that much more weight. */
const LEAST_WEIGHT = 0.2;
/** The same for a line that is only played out. */
const LEAST_UNFOLDED = 0.1;

export class Sampler {
  private readonly stream = new Stream();
  private readonly dealt = emptyDealt();
  private heat = 0.5;
  /** Keys the sampled actions. A turn draws the same number in every branch, so branches differ by less noise. */
  private luck = 0;
  // The sums of the scores at the decision that was last looked up.
  private foldScore = 0;
  private raiseScore = 0;

  constructor(
    private readonly game: Game,
    private readonly key: Key,
    private readonly current: Int32Array,
    private readonly tally: Int32Array,
  ) {}

  /** Adds the deals from `from` up to `to` of a batch (from 1) to the tally. */
  sample(batch: number, from: number, to: number): void {
    const { game, stream } = this;
    this.heat = HEAT / Math.sqrt(Math.sqrt(batch)) / DOUBLING;
    for (let deal = from; deal < to; deal++) {
      game.deal(stream.seed(this.key, batch, deal), this.dealt);
      this.luck = stream.next();
      this.learn(game.root, 1, 1);
    }
  }

  /** An unbiased sample of what seat 0 wins from a node on. Each seat learns there, with its weight. */
  private learn(node: Node, weight0: number, weight1: number): number {
    const { dealt, stream, tally } = this;
    if (node.kind === "opening") node = node.bySeat[dealt.openers[node.round]!]!;
    if (node.kind !== "decision") return this.playOut(node);
    const most = Math.max(weight0, weight1);
    if (most < LEAST_WEIGHT) {
      if (stream.fraction() * LEAST_WEIGHT >= most) return this.playOut(node);
      weight0 *= LEAST_WEIGHT / most;
      weight1 *= LEAST_WEIGHT / most;
    }

    this.lookUp(node);
    const { foldScore, raiseScore } = this;
    const { seat, contexts } = node;
    const foldOdds = node.fold ? oddsOf(foldScore) : 0;
    const raiseOdds = node.raise ? oddsOf(raiseScore) : 0;
    const calls = 1 / (foldOdds + 1 + raiseOdds);
    const folds = foldOdds * calls;
    const raises = raiseOdds * calls;

    const triesRaise = node.raise ? ((1 - EXPLORE) * raiseOdds) / (1 + raiseOdds) + EXPLORE / 2 : 0;
    const isRaise = stream.fraction() < triesRaise;
    const chance = isRaise ? raises : calls;
    const tries = isRaise ? triesRaise : 1 - triesRaise;
    const own = (chance + OWN_TREMBLE) / tries;
    const others = (chance + OTHER_TREMBLE) / tries;
    const followed = this.learn(
      isRaise ? node.raise! : node.call,
      weight0 * (seat === 0 ? own : others),
      weight1 * (seat === 0 ? others : own),
    );
    const fold = node.fold ? node.fold.chips : 0;
    const call = isRaise ? this.playOut(node.call) : followed;
    const raise = isRaise ? followed : node.raise ? this.playOut(node.raise) : 0;

    const sign = 1 - 2 * seat;
    const charge = this.heat * node.pot;
    const foldGain = sign * (fold - call) - charge * foldScore;
    const raiseGain = sign * (raise - call) - charge * raiseScore;
    const meanGain = folds * foldGain + raises * raiseGain;
    const grains = GRAINS * (seat === 0 ? weight0 : weight1);
    const foldRegret = (grains * folds * (foldGain - meanGain)) | 0;
    const raiseRegret = (grains * raises * (raiseGain - meanGain)) | 0;
    if ((foldRegret | raiseRegret) !== 0) {
      const { buckets } = dealt;
      const at = bucketsAt(node.round, seat);
      for (let table = 0; table < contexts.length; table++) {
        const cell = 2 * (buckets[at + table]! + contexts[table]!);
        tally[cell]! += foldRegret;
        tally[cell + 1]! += raiseRegret;
      }
    }
    return folds * fold + calls * call + raises * raise;
  }

  /** The same sample, with no learning. */
  private playOut(node: Node): number {
    const { dealt } = this;
    let value = 0;
    let unfolded = 1;
    while (node.kind !== "ending") {
      if (node.kind === "opening") {
        node = node.bySeat[dealt.openers[node.round]!]!;
        continue;
      }
      this.lookUp(node);
      const raiseOdds = node.raise ? oddsOf(this.raiseScore) : 0;
      if (node.fold) {
        const foldOdds = oddsOf(this.foldScore);
        let left = (unfolded * (1 + raiseOdds)) / (foldOdds + 1 + raiseOdds);
        if (left < LEAST_UNFOLDED) left = this.stream.fraction() * LEAST_UNFOLDED < left ? LEAST_UNFOLDED : 0;
        value += (unfolded - left) * node.fold.chips;
        if (left === 0) return value;
        unfolded = left;
      }
      const point = fractionOf(mix((this.luck + 8 * node.round + node.turn) | 0));
      node = point * (1 + raiseOdds) < raiseOdds ? node.raise! : node.call;
    }
    return value + unfolded * (node.chips + node.stake * dealt.showdown);
  }

  private lookUp({ round, seat, contexts }: Decision): void {
    const { current } = this;
    const { buckets } = this.dealt;
    const at = bucketsAt(round, seat);
    // Both scores are summed in one word. Half a step on each makes the shifts below round to the nearest.
    let sum = (FINE / 2) * 0x10001;
    for (let table = 0; table < contexts.length; table++)
      sum = (sum + current[buckets[at + table]! + contexts[table]!]!) | 0;
    this.foldScore = (sum + 0x8000) >> 20;
    this.raiseScore = (sum << 16) >> 20;
  }
}
