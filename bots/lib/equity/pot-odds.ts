// Plays by pot odds. It imagines the hand many times over, with hidden cards that fit how each opponent has bet, and
// sets what a call and a raise would cost against the share of the pot that each would win.
import type { View } from "razz-arena";
import type { Habits, Policy } from "./habits.ts";
import { HANDS, ranksShown, SHOWDOWN } from "../outlook.ts";
import { FIRST, likelihood, Range, SECOND } from "./range.ts";
import { boardsOn, rivalBoardOf, type Turn, turnsOf } from "./turns.ts";
import { Unseen } from "./unseen.ts";
import { Verdict } from "./verdict.ts";

export const DEFAULT_EFFORT = 60;
const MOST_EFFORT = 1_000_000;

// These were tuned by play.
/** The big bets that each street to come adds to a winning hand's stake. */
const LATER_BETS = 0.15;
/** The part of that which a losing hand pays: it often gets away before the end. */
const LOSER_PAYS = 0.6;
/** The bets that being raised costs, in this round and those that follow from it. */
const RAISED_BETS = 2;
/** The bets by which raising another player's bet must beat calling it. */
const RAISE_MARGIN = 0.3;

/** An opponent, and what it holds in the hand that is being imagined. */
interface Rival {
  readonly seat: number;
  readonly habits: Habits;
  readonly shown: number;
  readonly invested: number;
  readonly stack: number;
  /** Its hole cards in each imagined hand. */
  readonly pairs: Uint8Array;
  /** Its turns on seventh street. They depend on a third hidden card, so they weigh each imagined hand instead. */
  readonly lastTurns: { readonly did: Turn["did"]; readonly policy: Policy }[];
  outlook: number;
  showdown: number;
  /** Decides its mixed choices, alike after a call and after a raise. */
  whim: number;
}

/** Whether anyone has bet or raised on this street. */
function isContested(view: View): boolean {
  return view.street === 3 ? view.lastRaiser !== null : view.toCall > 0;
}

/** One way to stay in the hand: a call, or a raise. */
class Line {
  /** How each rival answers it, or `null` for one who has no turn. */
  private readonly replies: (Policy | null)[];
  private readonly rivals: readonly Rival[];
  private readonly pot: number;
  private readonly invested: number;
  private readonly most: number;
  /** What I have put in after it, and what a further raise and the later streets would add. */
  private readonly level: number;
  private readonly raised: number;
  private readonly later: number;

  constructor(view: View, rivals: readonly Rival[], boards: readonly number[], raise: boolean) {
    const { seat, seats, street, pot, rules } = view;
    const bets = view.bets + +raise;
    const cost = raise && view.bets === 0 ? view.betSize : view.toCall + (raise ? view.betSize : 0);
    this.rivals = rivals;
    this.pot = pot;
    this.invested = view.invested(seat);
    this.most = this.invested + view.stack;
    this.level = this.invested + cost;
    this.raised = view.betSize * RAISED_BETS;
    this.later = (7 - street) * rules.bigBet * LATER_BETS;

    const contested = raise || isContested(view);
    const after = (rival: Rival): number => (rival.seat - seat + seats) % seats;
    const able = rivals.filter(({ stack }) => stack > 0);
    const toAct = raise ? able : able.toSorted((a, b) => after(a) - after(b)).slice(0, view.toAct);
    this.replies = rivals.map((rival) => {
      if (!toAct.includes(rival)) return null;
      const owed = Math.max(0, this.level - rival.invested);
      return rival.habits.policy({
        street,
        bets,
        price: owed > 0 ? owed / (pot + cost + owed) : 0,
        canRaise: bets !== rules.cap,
        contested,
        board: boards[rival.seat]!,
        rivalBoard: rivalBoardOf(boards, rival.seat),
      });
    });
  }

  /** Plays out the imagined hand, in which mine ends as `showdown`, and returns the chips won from here on. */
  play(showdown: number): number {
    const { rivals, replies } = this;
    let staying = 0;
    let sharers = 1;
    let raised = false;
    for (let i = 0; i < rivals.length; i++) {
      const { outlook, whim, showdown: theirs } = rivals[i]!;
      const reply = replies[i];
      if (reply) {
        const folds = reply.folds(outlook);
        if (whim < folds) continue;
        raised ||= 1 - whim < (1 - folds) * reply.raises(outlook);
      }
      staying |= 1 << i;
      sharers += theirs < showdown ? Infinity : +(theirs === showdown);
    }
    const later = sharers === Infinity ? this.later * LOSER_PAYS : this.later;
    const level = Math.min(this.most, this.level + (raised ? this.raised : 0) + later);
    let pot = this.pot + level - this.invested;
    for (let i = 0; i < rivals.length; i++) {
      const { invested, stack } = rivals[i]!;
      if ((staying >> i) & 1) pot += Math.min(level - invested, stack);
    }
    return pot / sharers - (level - this.invested);
  }
}

export class PotOdds {
  private readonly unseen = new Unseen();
  private readonly range = new Range();
  /** Room for the hole cards of each seat. */
  private readonly pairs: Uint8Array[] = [];
  private readonly effort: number;
  private readonly random: () => number;

  /** `effort` is the most hands that it imagines for a decision. */
  constructor(effort: number, random: () => number) {
    if (!Number.isInteger(effort) || effort < 1 || effort > MOST_EFFORT) {
      throw new RangeError(`effort must be a whole number from 1 to 1,000,000, not ${JSON.stringify(effort)}`);
    }
    this.effort = effort;
    this.random = random;
  }

  act(view: View, habitsOf: (seat: number) => Habits): "fold" | "call" | "raise" {
    const { unseen } = this;
    const { street, rankMask } = view;
    unseen.read(view, this.random());
    const upCards = [];
    for (let seat = 0; seat < view.seats; seat++) upCards.push(view.upCards(seat));
    const turns = turnsOf(view.history, upCards, view.rules);
    const rivals = view.opponents.map((seat) => this.readRival(view, seat, habitsOf(seat), turns));
    const boards = boardsOn(upCards, street).map((board, seat) => (view.isLive(seat) ? board : Infinity));
    const call = new Line(view, rivals, boards, false);
    const raise = view.canRaise ? new Line(view, rivals, boards, true) : null;

    const verdict = new Verdict(view.toCall > 0 && !view.isBringIn, raise !== null);
    const margin = isContested(view) ? view.betSize * RAISE_MARGIN : 0;
    const batch = Math.ceil(this.effort / 5);
    for (let hand = 0; hand < this.effort; hand++) {
      if (hand > 0 && hand % batch === 0 && verdict.isClear()) break;
      let weight = 1;
      for (const rival of rivals) weight *= this.imagine(rival, hand, street);
      unseen.newHand();
      const showdown = SHOWDOWN[rankMask | unseen.draw(7 - street)]!;
      verdict.add(weight * call.play(showdown), raise ? weight * (raise.play(showdown) - margin) : 0);
    }
    return verdict.best();
  }

  private readRival(view: View, seat: number, habits: Habits, turns: readonly Turn[]): Rival {
    const range = this.range.reset(this.unseen.counts);
    const lastTurns = [];
    for (const turn of turns) {
      if (turn.seat !== seat) continue;
      if (turn.street < 7) range.narrow(turn, habits.policy(turn));
      else lastTurns.push({ did: turn.did, policy: habits.policy(turn) });
    }
    const pairs = (this.pairs[seat] ??= new Uint8Array(this.effort));
    range.deal(pairs, () => this.unseen.random());
    const shown = ranksShown(view.upCards(seat), view.street);
    const [invested, stack] = [view.invested(seat), view.stackOf(seat)];
    return { seat, habits, shown, invested, stack, pairs, lastTurns, outlook: 0.5, showdown: 0, whim: 0.5 };
  }

  /** Gives a rival its cards for an imagined hand, and returns how well they fit its play on seventh street. */
  private imagine(rival: Rival, hand: number, street: number): number {
    const { unseen } = this;
    const pair = rival.pairs[hand]!;
    unseen.newHand();
    const held = rival.shown | unseen.take(FIRST[pair]!) | unseen.take(SECOND[pair]!);
    const final = held | unseen.draw(Math.max(1, 7 - street));
    rival.outlook = HANDS[street]![street === 7 ? final : held]!;
    rival.showdown = SHOWDOWN[final]!;
    rival.whim = unseen.random();
    let fit = 1;
    for (const { did, policy } of rival.lastTurns) fit *= likelihood(policy, did, rival.outlook);
    return fit;
  }
}
