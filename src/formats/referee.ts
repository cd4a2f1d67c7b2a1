// Steps the engine through a recorded hand, and says where the record leaves the rules.
import type { Card } from "../game/cards.js";
import { Hand, Intent } from "../game/hand.js";
import { Move } from "../game/history.js";
import { MAX_STACK, streetName } from "../game/rules.js";
import { atMostOne, listSeats, lowestSeat } from "../game/seats.js";
import { checkPayout, type Judgement, MOST_DECIMALS, payPots, scaleOf } from "./payout.js";
import { makePhhAction, makePhhCards, type PhhAction, type PhhCard, type PhhHand, playerName } from "./phh.js";
import type { HandFacts } from "./story.js";

/** The cards of a record. They are gathered before it is played, since the engine needs its deal first. */
class RecordedCards {
  /** Each seat's own cards in the order dealt: as they were seen then, and with what it showed later filled in. */
  readonly dealt: PhhCard[][];
  readonly held: PhhCard[][];
  community: PhhCard = null;
  private readonly taken = new Set<Card>();

  constructor(seats: number) {
    this.dealt = Array.from({ length: seats }, () => []);
    this.held = Array.from({ length: seats }, () => []);
  }

  /** Takes the cards of an action, or says why they cannot be right. */
  add(action: PhhAction): string | null {
    if ("seat" in action && action.seat >= this.held.length) return `the table has only ${this.held.length} seats`;
    if (!("cards" in action)) return null;
    if (action.kind === "show") return this.show(action.seat, action.cards);
    const fault = this.take(action.cards);
    if (fault !== null) return fault;
    if (action.kind === "community") this.community ??= action.cards[0]!;
    else for (const lists of [this.dealt, this.held]) lists[action.seat]!.push(...action.cards.slice(0, 7));
    return null;
  }

  /** Whether a seat's up cards of this street were all seen as they were dealt. */
  isBoardSeen(seat: number, street: number): boolean {
    const last = Math.min(street, 6);
    return this.dealt[seat]!.length >= last && !this.dealt[seat]!.slice(2, last).includes(null);
  }

  private take(cards: readonly PhhCard[]): string | null {
    for (const card of cards) {
      if (card === null) continue;
      if (this.taken.has(card)) return `${makePhhCards([card])} has already been dealt`;
      this.taken.add(card);
    }
    return null;
  }

  private show(seat: number, cards: readonly PhhCard[]): string | null {
    const held = this.held[seat]!;
    const own = cards.filter((card) => card === null || card !== this.community);
    const revealed = own.filter((card) => card !== null && !held.includes(card));
    const repeats = own.some((card, index) => card !== null && own.indexOf(card) < index);
    if (repeats || own.length > held.length || revealed.length > held.filter((card) => card === null).length)
      return `${playerName(seat)} was dealt ${makePhhCards(held) || "nothing"}`;
    const fault = this.take(revealed);
    if (fault !== null) return fault;
    for (const card of revealed) held[held[own.indexOf(card)] === null ? own.indexOf(card) : held.indexOf(null)] = card;
    return null;
  }
}

type Turn = PhhAction & { readonly kind: "post" | "raise" | "call" | "fold" };

function isTurn(action: PhhAction): action is Turn {
  return action.kind === "call" || action.kind === "raise" || action.kind === "fold" || action.kind === "post";
}

/**
 * The engine, following a record. It trusts the recorded order of play where an up card was not seen, or the highest door
 * card is all-in. Its own cards decide nothing else: those that nobody saw, and seventh street, are stand-ins.
 */
class Referee extends Hand {
  /** The seats that have mucked, in that order. */
  readonly mucks: number[] = [];
  /** The turns that the record still has, the next one last. */
  private readonly turns: Turn[];
  /** How many cards of its own the record has given each seat so far. */
  private readonly given: number[];
  private hasCommunity = false;
  private hasPassedBringIn = false;
  /** The engine posts a forced bring-in unasked, and is then a turn ahead of the record. */
  private isAhead: boolean;

  /** `scale` of the engine's chips make one unit of the record's amounts. */
  constructor(
    { actions, startingStacks, antes, bringIn, smallBet, bigBet, bringInTie, cap }: PhhHand,
    private readonly cards: RecordedCards,
    private readonly scale: number,
  ) {
    super();
    // A stack beyond the engine's integers plays like the largest within them, unless the hand gets to the bottom of it.
    const chips = (amount: number): number => Math.min(Math.round(amount * scale), MAX_STACK);
    const stack = startingStacks.map(chips);
    const bets = { bringIn: chips(bringIn), smallBet: chips(smallBet), bigBet: chips(bigBet) };
    this.setTable({ ante: chips(Math.max(...antes)), ...bets, bringInTie, cap, stack }, stack, antes.map(chips));
    this.deal.shuffle([0, 0, 0, 0], 0, this.seats).arrange(cards.held.map((held) => held.slice(0, 6)));
    this.turns = actions.filter(isTurn).toReversed();
    this.given = stack.map(() => 0);
    this.start();
    this.isAhead = this.history.length > 0 && this.history.moveAt(0) === Move.BringIn;
  }

  /** Plays the record's next action, or says what is wrong with it. */
  follow(action: PhhAction): string | null {
    if (isTurn(action)) return this.followTurn(action);
    if (action.kind === "deal") return this.followDeal(action.seat, action.cards.length);
    if (action.kind === "community") {
      if (!this.owesCommunity()) return `no community card is due: ${this.stillToCome() ?? "the hand is over"}`;
      if (action.cards.length !== 1) return `there is one community card, not ${action.cards.length}`;
      this.hasCommunity = true;
    } else if (action.kind === "muck") {
      if (this.toAct() >= 0 && ((this.able >> action.seat) & 1) === 1)
        return `the betting is not over: ${playerName(this.toAct())} is to act`;
      if (!this.mucks.includes(action.seat)) this.mucks.push(action.seat);
    }
    return null;
  }

  /** What the record still owes, or `null` if the hand is complete. */
  stillToCome(): string | null {
    if (this.toAct() >= 0) return this.missingCards() ?? `${playerName(this.toAct())} is to act`;
    // Cards that nobody is left to contest need not be dealt.
    return atMostOne(this.mucks.reduce((seats, seat) => seats & ~(1 << seat), this.live)) ? null : this.missingCards();
  }

  protected override highestDoor(): number {
    const { seats, rules, able } = this;
    const next = this.turns.at(-1);
    const posts =
      next?.kind === "post" || (next?.kind === "raise" && Math.round(next.to * this.scale) <= rules.bringIn);
    if (listSeats((1 << seats) - 1).every((seat) => this.cards.isBoardSeen(seat, 3))) {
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
    const next = this.turns.at(-1);
    const areSeen = listSeats(this.live).every((seat) => this.cards.isBoardSeen(seat, this.street));
    return areSeen || next === undefined || next.seat >= this.seats ? super.lowestBoard() : next.seat;
  }

  private toAct(): number {
    return this.isAhead ? this.bringInSeat : this.actor;
  }

  private owesCommunity(): boolean {
    return !this.isAhead && this.community >= 0 && !this.hasCommunity;
  }

  private cardsOwed(seat: number): number {
    return (this.isAhead ? 3 : Math.min(this.cardsHeld(seat), this.community < 0 ? 7 : 6)) - this.given[seat]!;
  }

  private missingCards(): string | null {
    const seat = this.given.findIndex((_, each) => this.cardsOwed(each) > 0 && !this.mucks.includes(each));
    if (seat < 0) return this.owesCommunity() ? "the community card is still due" : null;
    return `${playerName(seat)} is still due a card on ${streetName(Math.max(3, this.given[seat]! + 1))}`;
  }

  private followDeal(seat: number, count: number): string | null {
    const owed = this.cardsOwed(seat);
    if (count <= owed) {
      this.given[seat]! += count;
      return null;
    }
    if (owed > 0) return `${playerName(seat)} is due ${owed === 1 ? "1 card" : `${owed} cards`}, not ${count}`;
    if (!this.isLive(seat)) return `${playerName(seat)} has folded`;
    if (this.owesCommunity()) return "the deck is short, so a community card is due";
    return this.stillToCome() ?? "the hand is over";
  }

  private followTurn(turn: Turn): string | null {
    const { isAhead } = this;
    const actor = this.toAct();
    if (actor < 0) return this.wentToShowdown() ? "the betting is over" : "the hand is over";
    const missing = this.missingCards();
    if (missing !== null) return missing;
    const name = playerName(actor);
    const bringsIn = isAhead || this.isBringIn;
    if (turn.seat !== actor) {
      const why = this.hasPassedBringIn ? "is the next with chips after" : "has";
      return bringsIn ? `${name} ${why} the highest door card, and brings in` : `it is ${name}'s turn`;
    }

    this.turns.pop();
    this.isAhead = false;
    const to = turn.kind === "raise" ? Math.round(turn.to * this.scale) : null;
    if (isAhead) {
      // An all-in of no more than the bring-in may be written as a raise.
      const posts = turn.kind === "post" || (to === this.history.chipsAt(0) && this.stackOf(actor) === 0);
      return posts ? null : `${name} must post the bring-in (pb)`;
    }
    if (to !== null) return this.followRaise(to);
    if (bringsIn !== (turn.kind === "post"))
      return bringsIn ? `${name} must post the bring-in (pb) or open for a full bet (cbr)` : "no bring-in is due";
    if (turn.kind === "fold") this.fold();
    else this.act(Intent.Call);
    return null;
  }

  private followRaise(to: number): string | null {
    const { actor, scale } = this;
    const reaches = listSeats(this.able & ~(1 << actor)).map((seat) => this.putIn(seat) + this.stackOf(seat));
    const deepest = Math.max(0, ...reaches);
    if (!this.canRaise()) {
      if (this.bets === this.rules.cap) return `the street has reached its cap of ${this.bets}`;
      if (this.toCall(actor) >= this.stackOf(actor)) return `${playerName(actor)} has too few chips to raise`;
      if (deepest <= this.putIn(actor) + this.toCall(actor)) return "no rival has the chips to answer a raise";
      return `${playerName(actor)} has acted since the last full bet, and may only call or fold`;
    }
    const full = this.fullRaise();
    if (to !== full && to !== Math.min(full, deepest)) {
      const cut = deepest < full ? `, or to ${deepest / scale}, which is all that a rival can pay` : "";
      return `a bet or raise here goes to ${full / scale}${cut}`;
    }
    this.raiseTo(to);
    return null;
  }
}

/** The first action of which `check` says what is wrong with it. */
function firstFault(
  actions: readonly PhhAction[],
  check: (action: PhhAction, index: number) => string | null,
): { index: number; reason: string } | null {
  for (const [index, action] of actions.entries()) {
    const reason = check(action, index);
    if (reason !== null) return { index, reason };
  }
  return null;
}

/**
 * Plays a recorded hand through the engine, checking every card, turn and amount, and then what was paid. `hand` stands
 * where the record ends or first leaves the rules.
 */
export function replayPhh(record: PhhHand): HandFacts & { readonly verdict: Judgement; readonly hand: Hand } {
  const { actions, antes, startingStacks: stacks, anteTrimming } = record;
  const amounts = [record.bringIn, record.smallBet, record.bigBet, ...antes, ...stacks];
  for (const action of actions) if (action.kind === "raise") amounts.push(action.to);
  const exactScale = scaleOf(amounts);
  const scale = exactScale ?? 1;
  const recorded = new RecordedCards(stacks.length);
  const misdeal = firstFault(actions, (action) => recorded.add(action));
  const hand = new Referee(record, recorded, scale);
  const fault =
    exactScale && firstFault(actions, (action, at) => (at === misdeal?.index ? misdeal.reason : hand.follow(action)));

  const cards = recorded.held.map((held, seat) =>
    Array.from({ length: hand.cardsHeld(seat) }, (_, at) =>
      at === 6 && hand.community >= 0 ? recorded.community : (held[at] ?? null),
    ),
  );
  const unpaid = { hand, cards, mucks: hand.mucks, scale, stacks, pots: null };
  const unjudged = (field: string, reason: string): ReturnType<typeof replayPhh> => ({
    ...unpaid,
    verdict: { kind: "unjudged", field, reason },
  });
  if (exactScale === null) return unjudged("actions", `an amount has more than ${MOST_DECIMALS} decimals`);
  const lastBets = 2 * Math.max(hand.rules.smallBet, hand.rules.bigBet);
  if (stacks.some((stack, seat) => stack * scale > MAX_STACK && hand.stackOf(seat) <= lastBets)) {
    const most = MAX_STACK.toLocaleString("en");
    return unjudged("starting_stacks", `a player could put in more than ${most} of its smallest chips`);
  }
  if (fault) {
    const { index } = fault;
    const reason = `action ${index + 1}, '${makePhhAction(actions[index]!).slice(0, 80)}': ${fault.reason}`;
    return { ...unpaid, verdict: { kind: "differ", field: "actions", index, reason } };
  }
  const toCome = hand.stillToCome();
  if (toCome !== null) return unjudged("actions", `it stops early: ${toCome}`);
  const short = anteTrimming ? -1 : antes.findIndex((ante, seat) => ante > stacks[seat]!);
  if (short >= 0)
    return unjudged("antes", `${playerName(short)}'s ante is short, and ante_trimming_status is not true`);

  // Without trimming, an ante goes to the main pot, and buys no share of anyone else's chips.
  const bets = stacks.map((_, seat) => hand.invested(seat) - (anteTrimming ? 0 : hand.stakes.antes[seat]!));
  const pots = payPots(hand, bets, unpaid);
  if (pots.some(({ winners }) => winners === 0)) return unjudged("actions", "a card that nobody saw decides a pot");
  return { ...unpaid, pots, verdict: checkPayout(record, hand, bets, pots, scale) };
}
