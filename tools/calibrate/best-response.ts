// The most that can be won from a bot on the last two streets of a heads-up hand, exactly. It asks the bot about every
// holding at every decision, and counts how each seat's hidden cards block the other's. The bot's answers must follow
// from the ranks in its view, and the stacks must be deep.
import { type Card, lowOf, parseCards, type State, type View } from "razz-arena";
import { Mixture } from "#src/bot/answer.js";
import { intentOf } from "../../bots/lib/solver/ranges.ts";

/** A bot's `act`, which answers at once. */
export type Policy = (view: View) => unknown;
type Intent = "fold" | "call" | "raise";

const DECK = "A23456789TJQK".split("").map((rank) => parseCards(rank.repeat(4)));

/** A seat's three hidden cards, by rank. */
interface Holding {
  readonly cards: Card[];
  /** Equal for the holdings that begin with the same two ranks, which come one after another. */
  readonly hole: number;
  /** The place of its ranks, in any order, among the `triples`. */
  readonly triple: number;
  /** Of the ways to deal those ranks, the share in which they come in this order. */
  readonly share: number;
}

const mixture = new Mixture();

/** The chance that an answer gives to an action, with what it may not do counted as a call. */
function chanceOf(answer: unknown, view: View, intent: Intent): number {
  const { fold, call, raise } = mixture.read(answer);
  const total = fold + call + raise;
  const folds = view.toCall > 0 && !view.isBringIn ? fold : 0;
  const raises = view.canRaise ? raise : 0;
  return (intent === "fold" ? folds : intent === "raise" ? raises : call + (fold - folds) + (raise - raises)) / total;
}

/** In how many ways some ranks, in order from the lowest, can be taken from these counts. */
function waysOf(ranks: readonly number[], counts: readonly number[]): number {
  let ways = 1;
  for (let at = 0, repeats = 0; at < ranks.length; at++) {
    repeats = ranks[at] === ranks[at - 1] ? repeats + 1 : 0;
    ways *= Math.max(0, counts[ranks[at]!]! - repeats) / (repeats + 1);
  }
  return ways;
}

/** The rest of a hand from the start of sixth street. Each list of numbers has one for each holding. */
export class Endgame {
  private readonly start: State;
  private readonly holdings: Holding[] = [];
  /** For each two triples, the ways to deal both. */
  private readonly ways: Float64Array[];
  /** By seat, for each triple of the other's and each of its own: those ways if it wins, and less them if it loses. */
  private readonly wins: Float64Array[][];

  constructor(start: State) {
    this.start = start.clone();
    const boards = [0, 1].map((seat) => start.view().upCards(seat));
    const unseen = DECK.map((cards) => cards.filter((card) => !boards.flat().includes(card)));
    const counts = unseen.map((cards) => cards.length);
    const triples = new Map<string, { index: number; ranks: number[]; cards: Card[] }>();
    for (let hole = 0; hole < 13 * 13; hole++) {
      for (let last = 0; last < 13 && Math.floor(hole / 13) <= hole % 13; last++) {
        const dealt = [Math.floor(hole / 13), hole % 13, last];
        const ranks = dealt.toSorted((a, b) => a - b);
        if (waysOf(ranks, counts) === 0) continue;
        const cards = dealt.map(
          (rank, at) => unseen[rank]![dealt.slice(0, at).filter((each) => each === rank).length]!,
        );
        if (!triples.has(ranks.join())) triples.set(ranks.join(), { index: triples.size, ranks, cards });
        const share = ranks.filter((rank) => rank === last).length / 3;
        this.holdings.push({ cards, hole, triple: triples.get(ranks.join())!.index, share });
      }
    }
    const all = [...triples.values()];
    this.ways = all.map(({ ranks }) => {
      const rest = counts.map((count, rank) => count - ranks.filter((each) => each === rank).length);
      const own = waysOf(ranks, counts);
      return new Float64Array(all.map((other) => own * waysOf(other.ranks, rest)));
    });
    const lows = boards.map((board) => all.map(({ cards }) => +lowOf([...board, ...cards])));
    this.wins = lows.map((own, seat) =>
      this.ways.map((row, theirs) => row.map((ways, mine) => ways * Math.sign(lows[1 - seat]![theirs]! - own[mine]!))),
    );
  }

  /** By seat, the chance that a policy would have played each holding as that seat has, up to sixth street. */
  private arrivals(policy: Policy): Float64Array[] {
    const arrivals = [0, 1].map((): Float64Array => new Float64Array(this.holdings.length).fill(1));
    const { history } = this.start.view();
    const state = this.start.clone().rewind();
    for (const { seat, action } of history.slice(state.view().history.length)) {
      const intent = intentOf(action);
      arrivals[seat] = this.split(state, policy, arrivals[seat]!, [intent])[0]!;
      state.step(intent);
    }
    return arrivals;
  }

  /**
   * The chips that a seat wins over the whole hand, on average, if from here on it plays best against a policy: when it
   * has come as the policy would have, and when it has come with any cards at all.
   */
  bestResponse(seat: number, policy: Policy): { chips: number; withAnyCards: number } {
    const arrivals = this.arrivals(policy);
    const values = this.values(this.start.clone(), seat, policy, arrivals[1 - seat]!);
    const deals = this.against(this.ways, arrivals[1 - seat]!, 1);
    const meanOver = (mine: Float64Array): number => {
      const total = (list: Float64Array): number => list.reduce((sum, each, at) => sum + each * mine[at]!, 0);
      return total(values) / total(deals);
    };
    return { chips: meanOver(arrivals[seat]!), withAnyCards: meanOver(deals.map(() => 1)) };
  }

  /** What each holding of `seat` wins from here with the best play, summed over all the deals that have it. */
  private values(state: State, seat: number, policy: Policy, reach: Float64Array): Float64Array {
    const view = state.view();
    const legal = state.legal();
    const reaches = state.actor === seat ? legal.map(() => reach) : this.split(state, policy, reach, legal);
    const byAction = legal.map((intent, at) => {
      const onward = reaches[at]!;
      if (!onward.some((chance) => chance > 0)) return onward;
      const next = state.clone().step(intent);
      if (!next.done) return this.values(next, seat, policy, onward);
      if (intent === "fold") return this.against(this.ways, onward, next.payoffs()[seat]!);
      return this.against(this.wins[seat]!, onward, view.invested(state.actor) + view.toCall);
    });
    if (state.actor !== seat) return byAction.reduce((sums, values) => sums.map((sum, at) => sum + values[at]!));

    // On sixth street it has not seen its last card, so it makes one choice for all that begin alike.
    const groupOf = (at: number): number => (state.street === 6 ? this.holdings[at]!.hole : at);
    const totals = byAction.map((values) => {
      const sums = new Float64Array(Math.max(values.length, 13 * 13));
      values.forEach((value, at) => (sums[groupOf(at)]! += value));
      return sums;
    });
    return reach.map((_, at) => {
      let best = 0;
      for (let action = 1; action < legal.length; action++)
        if (totals[action]![groupOf(at)]! > totals[best]![groupOf(at)]!) best = action;
      return byAction[best]![at]!;
    });
  }

  /** For each of some actions, how often the actor comes this far with each holding and then takes it. */
  private split(state: State, policy: Policy, reach: Float64Array, intents: readonly Intent[]): Float64Array[] {
    const reaches = intents.map(() => reach.slice());
    const isLast = state.street === 7;
    let [asked, chances] = [-1, [0]];
    for (const [at, { cards, hole }] of this.holdings.entries()) {
      if (reach[at] === 0) continue;
      if (isLast || hole !== asked) {
        const view = state.setDownCards(state.actor, isLast ? cards : cards.slice(0, 2)).view();
        const answer = policy(view);
        [asked, chances] = [hole, intents.map((intent) => chanceOf(answer, view, intent))];
      }
      for (let action = 0; action < intents.length; action++) reaches[action]![at]! *= chances[action]!;
    }
    return reaches;
  }

  /** For each holding, `chips` times its entries of a table, summed over the other seat's reach. */
  private against(table: readonly Float64Array[], reach: Float64Array, chips: number): Float64Array {
    const { holdings } = this;
    const theirs = new Float64Array(table.length);
    for (let at = 0; at < holdings.length; at++) theirs[holdings[at]!.triple]! += reach[at]! * holdings[at]!.share;
    const sums = new Float64Array(table.length);
    for (let other = 0; other < table.length; other++) {
      const [row, weight] = [table[other]!, theirs[other]!];
      if (weight > 0) for (let own = 0; own < row.length; own++) sums[own]! += weight * row[own]!;
    }
    return reach.map((_, at) => chips * holdings[at]!.share * sums[holdings[at]!.triple]!);
  }
}
