// Steps the engine through a recorded hand, and says where the record leaves the rules.
import { Hand, Intent } from "../../game/hand.js";
import { Move } from "../../game/history.js";
import { MAX_STACK, type Rules, streetName } from "../../game/rules.js";
import { atMostOne, listSeats, lowestSeat } from "../../game/seats.js";
import { makePhhAction, type PhhAction, type PhhCard, type PhhHand } from "../phh.js";
import { arrangeDeal, gatherCards, playerName, type RecordedCards } from "./cards.js";
import { checkPayout, type Judgement, MOST_DECIMALS, type PaidPot, payPots, scaleOf } from "./payout.js";

type BettingAction = PhhAction & { readonly kind: "post" | "raise" | "call" | "fold" };

function isBetting(action: PhhAction): action is BettingAction {
  return action.kind === "call" || action.kind === "raise" || action.kind === "fold" || action.kind === "post";
}

/** The engine, trusting the recorded order of play where an up card was not seen, or the highest door card is all-in. */
class RecordedHand extends Hand {
  /** The turn that the record has next. */
  next: BettingAction | undefined;
  hasPassedBringIn = false;

  constructor(
    private readonly upSeen: readonly number[],
    private readonly scale: number,
  ) {
    super();
  }

  protected override highestDoor(): number {
    const { next, seats, rules, able } = this;
    const posts =
      next?.kind === "post" || (next?.kind === "raise" && Math.round(next.to * this.scale) <= rules.bringIn);
    if (this.upSeen.every((count) => count > 0)) {
      // In a card room, the bring-in passes to the left of a player who has nothing to post.
      let seat = super.highestDoor();
      this.hasPassedBringIn = posts && this.stackOf(seat) === 0;
      for (let passed = 0; posts && passed < seats && this.stackOf(seat) === 0; passed++) seat = (seat + 1) % seats;
      return seat;
    }
    if (next === undefined || next.seat >= seats) return able === 0 ? 0 : lowestSeat(able);
    const opens = posts || (next.kind === "raise" && rules.bringIn < rules.smallBet);
    // A player with nothing to post leaves no action in the record.
    const before = (next.seat + seats - 1) % seats;
    return !opens && this.stackOf(before) === 0 ? before : next.seat;
  }

  protected override lowestBoard(): number {
    const { next } = this;
    const showing = Math.min(this.street, 6) - 2;
    const allSeen = this.upSeen.every((count, seat) => count >= showing || !this.isLive(seat));
    return allSeen || next === undefined || next.seat >= this.seats ? super.lowestBoard() : next.seat;
  }
}

/** The table of a recorded hand, in whole chips. `scale` chips make one unit of the record's amounts. */
interface RecordedTable {
  readonly rules: Rules;
  readonly stacks: readonly number[];
  readonly antes: readonly number[];
  readonly scale: number;
}

class Referee {
  /** The seats that have mucked, in that order. */
  readonly mucks: number[] = [];
  readonly hand: RecordedHand;
  private readonly turns: readonly BettingAction[];
  private turnsTaken = 0;
  /** How many cards of its own the record has given each seat so far. */
  private readonly dealt: number[];
  private communityDealt = false;
  /** The engine posts a forced bring-in unasked, and is then a turn ahead of the record. */
  private postPending: boolean;

  constructor(
    private readonly table: RecordedTable,
    actions: readonly PhhAction[],
    cards: RecordedCards,
  ) {
    this.turns = actions.filter(isBetting);
    this.dealt = table.stacks.map(() => 0);
    const hand = (this.hand = new RecordedHand(cards.upSeen, table.scale));
    hand.setTable(table.rules, table.stacks, table.antes);
    arrangeDeal(hand.deal, cards);
    hand.next = this.turns[0];
    hand.start();
    this.postPending = hand.history.length > 0 && hand.history.moveAt(0) === Move.BringIn;
  }

  /** Plays the record's next action, or says what is wrong with it. */
  step(action: PhhAction): string | null {
    if (isBetting(action)) return this.takeTurn(action);
    if (action.kind === "deal") return this.deal(action.seat, action.cards.length);
    if (action.kind === "community") return this.dealCommunity(action.cards.length);
    return action.kind === "muck" ? this.muck(action.seat) : null;
  }

  /** What the record still owes, or `null` if the hand is complete. */
  stillToCome(): string | null {
    const { hand } = this;
    if (this.actor() >= 0) return this.missingCards() ?? `${playerName(this.actor())} is to act`;
    // Cards that nobody is left to contest need not be dealt.
    const showing = this.mucks.reduce((seats, seat) => seats & ~(1 << seat), hand.live);
    return atMostOne(showing) ? null : this.missingCards();
  }

  private actor(): number {
    return this.postPending ? this.hand.bringInSeat : this.hand.actor;
  }

  private communityDue(): boolean {
    return !this.postPending && this.hand.community >= 0;
  }

  private cardsDue(seat: number): number {
    return this.postPending ? 3 : Math.min(this.hand.cardsHeld(seat), this.communityDue() ? 6 : 7);
  }

  private missingCards(): string | null {
    const seat = this.dealt.findIndex((count, each) => count < this.cardsDue(each) && !this.mucks.includes(each));
    if (seat >= 0) {
      return `${playerName(seat)} is still due a card on ${streetName(Math.max(3, this.dealt[seat]! + 1))}`;
    }
    return this.communityDue() && !this.communityDealt ? "the community card is still due" : null;
  }

  private deal(seat: number, count: number): string | null {
    const { hand } = this;
    const name = playerName(seat);
    const due = this.cardsDue(seat) - this.dealt[seat]!;
    if (count <= due) {
      this.dealt[seat]! += count;
      return null;
    }
    if (due > 0) return `${name} is due ${due === 1 ? "1 card" : `${due} cards`}, not ${count}`;
    if (!hand.isLive(seat)) return `${name} has folded`;
    if (this.communityDue() && !this.communityDealt) return "the deck is short, so a community card is due";
    return this.stillToCome() ?? "the hand is over";
  }

  private dealCommunity(count: number): string | null {
    if (!this.communityDue() || this.communityDealt) {
      return `no community card is due: ${this.stillToCome() ?? "the hand is over"}`;
    }
    if (count !== 1) return `there is one community card, not ${count}`;
    this.communityDealt = true;
    return null;
  }

  private muck(seat: number): string | null {
    if (this.actor() >= 0 && ((this.hand.able >> seat) & 1) === 1) {
      return `the betting is not over: ${playerName(this.actor())} is to act`;
    }
    if (!this.mucks.includes(seat)) this.mucks.push(seat);
    return null;
  }

  private takeTurn(turn: BettingAction): string | null {
    const { hand } = this;
    const actor = this.actor();
    if (actor < 0) return hand.wentToShowdown() ? "the betting is over" : "the hand is over";
    const missing = this.missingCards();
    if (missing !== null) return missing;
    const name = playerName(actor);
    const bringsIn = this.postPending || hand.isBringIn;
    if (turn.seat !== actor) {
      const why = hand.hasPassedBringIn ? "is the next with chips after" : "has";
      return bringsIn ? `${name} ${why} the highest door card, and brings in` : `it is ${name}'s turn`;
    }

    hand.next = this.turns[++this.turnsTaken];
    if (turn.kind === "post" || this.isShortBringIn(turn)) {
      if (!bringsIn) return "no bring-in is due";
      if (!this.postPending) hand.act(Intent.Call);
      this.postPending = false;
    } else if (this.postPending) return `${name} must post the bring-in (pb)`;
    else if (turn.kind === "raise") return this.raise(turn.to);
    else if (bringsIn) return `${name} must post the bring-in (pb) or open for a full bet (cbr)`;
    else if (turn.kind === "fold") hand.fold();
    else hand.act(Intent.Call);
    return null;
  }

  /** Whether a raise is an all-in that the engine has posted as the bring-in, since it is no more than that. */
  private isShortBringIn(turn: BettingAction): boolean {
    const { hand, postPending, table } = this;
    if (!postPending || turn.kind !== "raise") return false;
    const chips = table.stacks[turn.seat]! - table.antes[turn.seat]!;
    return chips <= hand.rules.bringIn && Math.round(turn.to * table.scale) === chips;
  }

  private raise(amount: number): string | null {
    const { hand } = this;
    const { actor, rules } = hand;
    const { scale } = this.table;
    const name = playerName(actor);
    const reach = (seat: number): number => hand.putIn(seat) + hand.stackOf(seat);
    const deepest = Math.max(0, ...listSeats(hand.able & ~(1 << actor)).map(reach));
    if (!hand.canRaise()) {
      if (hand.bets === rules.cap) return `the street has reached its cap of ${rules.cap}`;
      if (hand.toCall(actor) >= hand.stackOf(actor)) return `${name} has too few chips to raise`;
      if (deepest <= hand.putIn(actor) + hand.toCall(actor)) return "no rival has the chips to answer a raise";
      return `${name} has acted since the last full bet, and may only call or fold`;
    }
    const full = hand.fullRaise();
    const chips = Math.round(amount * scale);
    if (chips !== full && chips !== Math.min(full, deepest)) {
      const cut = deepest < full ? `, or to ${deepest / scale}, which is all that a rival can pay` : "";
      return `a bet or raise here goes to ${full / scale}${cut}`;
    }
    hand.raiseTo(chips);
    return null;
  }
}

/** A recorded hand, played through the engine. */
export interface PhhReplay {
  readonly verdict: Judgement;
  /**
   * The engine, where the record ends or first leaves the rules. It holds stand-ins for unseen cards and knows nothing
   * of mucks, so take cards from `cards` and winnings from `pots`.
   */
  readonly hand: Hand;
  /** How many of the engine's chips make one unit of the record's amounts: 100 for dollars and cents. */
  readonly scale: number;
  /** Each seat's cards in the order dealt, a community card too; `null` for one that nobody saw. */
  readonly cards: readonly (readonly PhhCard[])[];
  /** The seats that mucked, in that order. */
  readonly mucks: readonly number[];
  /** The main pot and the side pots, or `null` if the hand does not get that far or cannot be paid. */
  readonly pots: readonly PaidPot[] | null;
}

function tableOf(record: PhhHand, scale: number): RecordedTable {
  // A stack beyond the engine's integers plays like the largest within them, unless the hand gets to the bottom of it.
  const chips = (amount: number): number => Math.min(Math.round(amount * scale), MAX_STACK);
  const stacks = record.startingStacks.map(chips);
  const antes = record.antes.map(chips);
  const rules = {
    ante: Math.max(...antes),
    bringIn: chips(record.bringIn),
    smallBet: chips(record.smallBet),
    bigBet: chips(record.bigBet),
    bringInTie: record.bringInTie,
    cap: record.cap,
    stack: stacks,
  };
  return { rules, stacks, antes, scale };
}

/** Plays a recorded hand through the engine, checking every card, turn and amount, and then what was paid. */
export function replayPhh(record: PhhHand): PhhReplay {
  const { actions, antes, startingStacks, anteTrimming } = record;
  const amounts = [record.bringIn, record.smallBet, record.bigBet, ...antes, ...startingStacks];
  for (const action of actions) if (action.kind === "raise") amounts.push(action.to);
  const exactScale = scaleOf(amounts);
  const scale = exactScale ?? 1;
  const table = tableOf(record, scale);
  const recorded = gatherCards(actions, startingStacks.length);
  const referee = new Referee(table, actions, recorded);
  const { hand, mucks } = referee;

  const cardsNow = (): PhhCard[][] =>
    recorded.held.map((held, seat) =>
      Array.from({ length: hand.cardsHeld(seat) }, (_, index) =>
        index === 6 && hand.community >= 0 ? (recorded.community ?? null) : (held[index] ?? null),
      ),
    );
  const stop = (verdict: Judgement): PhhReplay => ({ verdict, hand, scale, cards: cardsNow(), mucks, pots: null });
  const unjudged = (field: string, reason: string): PhhReplay => stop({ kind: "unjudged", field, reason });
  const outgrowsEngine = (): boolean =>
    startingStacks.some(
      (stack, seat) =>
        stack * scale > MAX_STACK && hand.stackOf(seat) <= 2 * Math.max(table.rules.smallBet, table.rules.bigBet),
    );
  const tooLarge = `a player could put in more than ${MAX_STACK.toLocaleString("en")} of its smallest chips`;

  if (exactScale === null) return unjudged("actions", `an amount has more than ${MOST_DECIMALS} decimals`);
  for (const [index, action] of actions.entries()) {
    const fault = index === recorded.fault?.index ? recorded.fault.reason : referee.step(action);
    if (fault === null) continue;
    if (outgrowsEngine()) return unjudged("starting_stacks", tooLarge);
    const reason = `action ${index + 1}, '${makePhhAction(action).slice(0, 80)}': ${fault}`;
    return stop({ kind: "differ", field: "actions", index, reason });
  }
  if (outgrowsEngine()) return unjudged("starting_stacks", tooLarge);
  const toCome = referee.stillToCome();
  if (toCome !== null) return unjudged("actions", `it stops early: ${toCome}`);
  const short = anteTrimming ? -1 : antes.findIndex((ante, seat) => ante > startingStacks[seat]!);
  if (short >= 0)
    return unjudged("antes", `${playerName(short)}'s ante is short, and ante_trimming_status is not true`);

  const cards = cardsNow();
  const deadChips = table.antes.map((ante) => (anteTrimming ? 0 : ante));
  const pots = payPots(hand, { cards, mucks, deadChips });
  if (pots.some(({ winners }) => winners === 0)) return unjudged("actions", "a card that nobody saw decides a pot");
  return { verdict: checkPayout(record, hand, { pots, deadChips, scale }), hand, scale, cards, mucks, pots };
}
