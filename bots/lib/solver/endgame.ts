// Solves sixth and seventh street by discounted CFR. The last card is dealt down, so the boards stay as they are, and
// the rest of the hand is one betting tree. Each list has a number for each hand: a pair of ranks on sixth street, and
// a class of final hand on seventh. It keeps to + - * / and sqrt, so that every machine gives the same answers.
import type { State } from "razz-arena";
import { PAIRS, type Range, type Ranges } from "./ranges.ts";

const ITERATIONS = 80;
/**
 * Each seat expects the other to call, and to raise, this often whatever it holds. Otherwise a hand that cannot lose
 * might not bet, and the answer to a raise that is never right would never be learned.
 */
const STRAY_CALLS = 0.01;
const STRAY_RAISES = 0.002;
/** The weight of the last iteration's strategy, which decides for a hand that the average never brings this far. */
const LAST_WEIGHT = 1e-9;
/** The regret that a call always has, so that a hand with no other calls. */
const TRACE = 1e-30;

/** What to do at one decision, and at all that follow. */
export interface Plan {
  /** Three for each hand: its chances to fold, call and raise. */
  readonly chances: Float32Array;
  readonly call: Plan | null;
  readonly raise: Plan | null;
}

/** A list for each action. Those of an action that is not legal stay at 0. */
interface ByAction {
  readonly fold: Float64Array;
  readonly call: Float64Array;
  readonly raise: Float64Array;
}

/** A decision. Chips are counted in antes, so that higher stakes have the same solution. */
interface Node {
  readonly actor: number;
  readonly size: number;
  /** What the actor loses by folding, or 0 if it can check. */
  readonly foldLoss: number;
  /** What each seat has in the pot after a call. */
  readonly stake: number;
  /** The next decision, or `null` for the showdown. */
  readonly call: Node | null;
  readonly raise: Node | null;
  readonly endsSixth: boolean;
  readonly regrets: ByAction;
  readonly strategy: ByAction;
  readonly average: ByAction;
  /** Room for what the actor wins by a call and by a raise, or for how often each of its hands makes one. */
  readonly calls: Float64Array;
  readonly raises: Float64Array;
}

/** `state` is at the start of sixth street. */
export function solve(state: State, ranges: Ranges): Plan {
  const endgame = new Endgame(state, ranges);
  for (let iteration = 1; iteration <= ITERATIONS; iteration++) endgame.iterate(iteration);
  return planOf(endgame.root);
}

class Endgame {
  readonly root: Node;
  private readonly ranges: readonly Range[];
  private readonly classes: number;
  /** Room for the other seat's reach as seventh street begins, and for the values there. */
  private readonly lastReach: Float64Array;
  private readonly lastValues: Float64Array;
  /** Lists are cut from large blocks, since a thousand small ones would each cost an allocation. */
  private block = new Float64Array(0);
  private used = 0;
  /** The seat whose strategy is being improved. */
  private seat = 0;
  /** This iteration's weight in the average, and the share of positive regrets that it keeps. */
  private weight = 0;
  private kept = 0;

  constructor(state: State, { seats, worst }: Ranges) {
    this.ranges = seats;
    this.classes = worst.length;
    this.lastReach = this.list(this.classes);
    this.lastValues = this.list(this.classes);
    this.root = this.nodeAt(state);
  }

  iterate(iteration: number): void {
    const power = iteration * Math.sqrt(iteration);
    this.kept = power / (power + 1);
    this.weight = iteration * iteration;
    const values = new Float64Array(PAIRS);
    for (this.seat = 0; this.seat < 2; this.seat++)
      this.addValues(this.root, this.ranges[1 - this.seat]!.chances, 1, values);
  }

  /** Adds to `values` what each of the seat's hands wins here. `reach` is how often each of the other's comes, `total` in all. */
  private addValues(node: Node, reach: Float64Array, total: number, values: Float64Array): void {
    if (node.actor === this.seat) this.improve(node, reach, total, values);
    else this.follow(node, reach, values);
  }

  /** The seat tries each action, and moves towards those that won more than its strategy did. */
  private improve(node: Node, reach: Float64Array, total: number, values: Float64Array): void {
    const { size, calls, raises, foldLoss } = node;
    for (let hand = 0; hand < size; hand++) calls[hand] = raises[hand] = 0;
    this.addCalled(node, reach, total, calls);
    if (node.raise !== null) this.addValues(node.raise, reach, total, raises);

    const { fold, call, raise } = node.strategy;
    const { fold: foldRegrets, call: callRegrets, raise: raiseRegrets } = node.regrets;
    const folds = -foldLoss * total;
    const mayFold = foldLoss > 0 ? 1 : 0;
    const mayRaise = node.raise === null ? 0 : 1;
    // A negative regret is halved. `r + |r|` is twice the positive part, with no branch to mispredict.
    const extra = (this.kept - 0.5) / 2;
    for (let hand = 0; hand < size; hand++) {
      const value = fold[hand]! * folds + call[hand]! * calls[hand]! + raise[hand]! * raises[hand]!;
      values[hand]! += value;
      const ofFold = mayFold * (foldRegrets[hand]! + folds - value);
      const ofCall = callRegrets[hand]! + calls[hand]! - value;
      const ofRaise = mayRaise * (raiseRegrets[hand]! + raises[hand]! - value);
      const toFold = ofFold + Math.abs(ofFold);
      const toCall = ofCall + Math.abs(ofCall) + TRACE;
      const toRaise = ofRaise + Math.abs(ofRaise);
      foldRegrets[hand] = 0.5 * ofFold + extra * toFold;
      callRegrets[hand] = 0.5 * ofCall + extra * toCall;
      raiseRegrets[hand] = 0.5 * ofRaise + extra * toRaise;
      const unit = 1 / (toFold + toCall + toRaise);
      fold[hand] = toFold * unit;
      call[hand] = toCall * unit;
      raise[hand] = toRaise * unit;
    }
  }

  /** The other seat plays its strategy, which is added to its average. */
  private follow(node: Node, reach: Float64Array, values: Float64Array): void {
    const { size, calls, raises } = node;
    const { fold, call, raise } = node.strategy;
    const { fold: foldSums, call: callSums, raise: raiseSums } = node.average;
    const { weight } = this;
    const strayRaises = node.raise === null ? 0 : STRAY_RAISES;
    let [folded, called, raised] = [0, 0, 0];
    for (let hand = 0; hand < size; hand++) {
      const comes = reach[hand]!;
      const meant = (1 - STRAY_CALLS - strayRaises) * comes;
      folded += meant * fold[hand]!;
      called += calls[hand] = meant * call[hand]! + STRAY_CALLS * comes;
      raised += raises[hand] = meant * raise[hand]! + strayRaises * comes;
      foldSums[hand]! += weight * comes * fold[hand]!;
      callSums[hand]! += weight * comes * call[hand]!;
      raiseSums[hand]! += weight * comes * raise[hand]!;
    }
    const won = node.foldLoss * folded;
    if (won > 0) for (let hand = 0; hand < size; hand++) values[hand]! += won;
    this.addCalled(node, calls, called, values);
    if (node.raise !== null) this.addValues(node.raise, raises, raised, values);
  }

  /** As {@link addValues}, for what follows a call. */
  private addCalled(node: Node, reach: Float64Array, total: number, values: Float64Array): void {
    if (node.call === null) addShowdown(node.stake, reach, total, values);
    else if (!node.endsSixth) this.addValues(node.call, reach, total, values);
    else {
      const { lastReach, lastValues } = this;
      const [mine, theirs] = [this.ranges[this.seat]!, this.ranges[1 - this.seat]!];
      addAlong(theirs.draws, theirs.from, reach, theirs.to, lastReach.fill(0));
      this.addValues(node.call, lastReach, total, lastValues.fill(0));
      addAlong(mine.draws, mine.to, lastValues, mine.from, values);
    }
  }

  private nodeAt(state: State): Node {
    const { actor, street } = state;
    const view = state.view();
    const { toCall, canRaise, rules } = view;
    const size = street === 6 ? PAIRS : this.classes;
    const lists = (): ByAction => ({ fold: this.list(size), call: this.list(size), raise: this.list(size) });
    const strategy = lists();
    // To begin with even chances would fill the rare lines with regrets that are too large ever to be outweighed.
    strategy.call.fill(1);
    const called = state.clone().step("call");
    return {
      actor,
      size,
      foldLoss: toCall > 0 ? view.invested(actor) / rules.ante : 0,
      stake: (view.invested(actor) + toCall) / rules.ante,
      endsSixth: called.street > street,
      call: called.done ? null : this.nodeAt(called),
      raise: canRaise ? this.nodeAt(state.step("raise")) : null,
      regrets: lists(),
      strategy,
      average: lists(),
      calls: this.list(size),
      raises: this.list(size),
    };
  }

  private list(size: number): Float64Array {
    if (this.used + size > this.block.length) [this.block, this.used] = [new Float64Array(128 * size), 0];
    return this.block.subarray(this.used, (this.used += size));
  }
}

/** A hand wins the stake from each worse class, and loses it to each better one. */
function addShowdown(stake: number, reach: Float64Array, total: number, values: Float64Array): void {
  let lead = total;
  for (let hand = 0; hand < reach.length; hand++) {
    const tied = reach[hand]!;
    values[hand]! += stake * (lead - tied);
    lead -= 2 * tied;
  }
}

/** Carries numbers over the last card, either way: each draw adds its share of `source[from]` to `target[to]`. */
function addAlong(
  draws: Float64Array,
  from: Uint16Array,
  source: Float64Array,
  to: Uint16Array,
  target: Float64Array,
): void {
  for (let draw = 0; draw < draws.length; draw++) target[to[draw]!]! += draws[draw]! * source[from[draw]!]!;
}

function planOf({ size, strategy, average, call, raise }: Node): Plan {
  const chances = new Float32Array(3 * size);
  for (let hand = 0; hand < size; hand++) {
    const folds = average.fold[hand]! + LAST_WEIGHT * strategy.fold[hand]!;
    const calls = average.call[hand]! + LAST_WEIGHT * strategy.call[hand]!;
    const raises = average.raise[hand]! + LAST_WEIGHT * strategy.raise[hand]!;
    const unit = 1 / (folds + calls + raises);
    chances[3 * hand] = folds * unit;
    chances[3 * hand + 1] = calls * unit;
    chances[3 * hand + 2] = raises * unit;
  }
  return { chances, call: call && planOf(call), raise: raise && planOf(raise) };
}
