// What the network reads of a view. Nothing here depends on the size of the stakes or on a seat's number, so one
// strategy serves every table. Each input is scaled to lie about zero, within one or two.
import { rankOf, type View } from "razz-arena";
import { add, addIfPositive, clear, type Pass, type Signals } from "./network.ts";
import { BOARDS, HANDS, SHOWDOWN } from "../outlook.ts";

/**
 * The inputs. The *rival* is the opponent who last bet or raised, or else the one with the best board. The *third
 * player* has the best board of the rest, and the *crowd* is everyone else.
 */
const enum Input {
  Outlook,
  /** How much the cards that I have seen change my outlook for the next card. */
  DeadCards,
  /** The top card of the best low that I hold so far, and of my best draw. */
  TopCard,
  DrawCard,
  Board,
  /** How much the last up card changed a board. */
  Swing,
  Door,
  RivalBoard,
  RivalSwing,
  RivalDoor,
  /** Four inputs, from fourth street on: see {@link addMatchup}. */
  AgainstRival,
  ThirdBoard = AgainstRival + 4,
  AgainstThird,
  Crowd = AgainstThird + 4,
  /** How many low door cards the first raiser had to get past. */
  Contest,
  Price,
  BetToPot,
  /** Bets and raises after third street and before the street before this one. */
  EarlierRaises,
  RivalEarlierRaises,
  /** These are 0 with deep stacks. */
  Short,
  RivalShort,
  AllIns,
  /** 1 if a call ends my betting for the hand, and then its price once more: the odds are all that counts there. */
  LastCall,
  LastPrice,
  /** From here on, each is a group of inputs, of which at most one is 1. */
  Opponents,
  /** By full bets (0 to 4, or my choice of bring-in), and then by players still to act (0 to 2). */
  Facing = Opponents + 4,
  /** By my {@link Stance} and the rival's. */
  ThisStreet = Facing + 18,
  LastStreet = ThisStreet + 16,
  ThirdStreet = LastStreet + 16,
  /** By the third player's stance on this street and on the last. */
  ThirdPlayer = ThirdStreet + 16,
  /** Whether I brought in, or the rival did. */
  BringIn = ThirdPlayer + 16,
  End = BringIn + 2,
}

export const INPUT_COUNT: number = Input.End;

/** The most that a seat has done on a street. */
const enum Stance {
  Quiet,
  Called,
  Opened,
  Raised,
}

/** How likely a player is to have stayed in with a hole card of each rank, ace first, and with one that pairs. */
const KEPT = Float64Array.of(1, 1, 1, 1, 1, 1, 0.9, 0.75, 1, 0.7, 0.5, 0.4, 0.3);
const KEPT_PAIRED = 0.25;
/** Hole cards are smooth if both are among this many lowest ranks, and otherwise rough. `KEPT` compares within each. */
const SMOOTH_RANKS = 8;
/** By street: a lead in outlook of this share of my distance from a wheel counts as a sure win. */
const SURE_LEAD = Float64Array.of(0, 0, 0, 0, 0.7, 0.5, 0.3, 0.3);
/** From this many big bets behind, a stack plays as a deep one. */
const DEEP = 6;

// What has been read of the view in hand. Nothing is kept from one view to the next: these only save allocating.
/** By rank, from 0: the cards that I have not seen. */
const unseen = new Int32Array(13);
const holeWeights = new Float64Array(13);
/** By seat: the ranks that it shows, those that it showed a card ago, and its door card's. */
const shown = new Int32Array(8);
const lastShown = new Int32Array(8);
const doors = new Int32Array(8);
/** At `8 * street + seat`. */
const stances = new Uint8Array(64);
/** My ranks and their outlook, and the community card's rank as a mask, or 0. */
const mine = { ranks: 0, outlook: 0.5, community: 0 };

/** Sets a pass's street, its legal actions and its inputs. */
export function readView(view: View, pass: Pass): void {
  const { inputs } = pass;
  const { street, opponents } = view;
  pass.street = street;
  pass.canFold = view.toCall > 0 && !view.isBringIn;
  pass.canRaise = view.canRaise;
  clear(inputs);
  readCards(view);
  readBetting(view, inputs);
  addHand(inputs, street);
  addBoard(inputs, Input.Board, view.seat, street);
  const rival = addOpponents(inputs, opponents, view.lastRaiser, street);
  addBetting(inputs, view, rival);
  addStakes(inputs, view, opponents, rival);
}

function readCards(view: View): void {
  const { seat: me, seats, cards } = view;
  for (let rank = 0; rank < 13; rank++) unseen[rank] = 4;
  for (let i = 0; i < cards.length; i++) unseen[rankOf(cards[i]!) - 1]!--;
  mine.ranks = view.rankMask;
  mine.community = cards.length === 7 && seats === 8 && hasCommunityCard(view) ? 1 << (rankOf(cards[6]!) - 1) : 0;
  for (let seat = 0; seat < seats; seat++) {
    const upCards = view.upCards(seat);
    let before = 0;
    let ranks = 0;
    for (let i = 0; i < upCards.length; i++) {
      const rank = rankOf(upCards[i]!) - 1;
      if (seat !== me) unseen[rank]!--;
      if (i === 0) doors[seat] = 1 << rank;
      before = ranks;
      ranks |= 1 << rank;
    }
    shown[seat] = ranks;
    lastShown[seat] = before;
  }
}

function readBetting(view: View, inputs: Signals): void {
  const { history, seats } = view;
  for (let at = 8 * 3, end = 8 * view.street + 8; at < end; at++) stances[at] = Stance.Quiet;
  let live = (1 << seats) - 1;
  let openedOn = 0;
  for (let i = 0; i < history.length; i++) {
    const { seat, street, action } = history[i]!;
    const at = 8 * street + seat;
    if (action === "fold") live &= ~(1 << seat);
    else if (action === "call") stances[at] ||= Stance.Called;
    else if (action === "bet" || action === "raise") {
      if (openedOn === 0 && street === 3) add(inputs, Input.Contest, threatOf(live & ~(1 << seat), doors, 3));
      stances[at] = openedOn === street ? Stance.Raised : Stance.Opened;
      openedOn = street;
    }
  }
}

/** About how many of some seats show a low board. */
function threatOf(seats: number, ranks: Int32Array, street: number): number {
  const boards = BOARDS[street]!;
  let threat = 0;
  for (let seat = 0; seats >> seat !== 0; seat++) {
    const lead = 10.6 - boards[ranks[seat]!]!;
    // Half the lead if it is above zero, with no branch.
    threat += (((seats >> seat) & 1) * (lead + Math.abs(lead))) / 4;
  }
  return threat;
}

function addHand(inputs: Signals, street: number): void {
  const { ranks } = mine;
  const usual = (mine.outlook = HANDS[street]![ranks]!);
  if (street < 7) {
    const next = HANDS[street + 1]!;
    let sum = 0;
    let cards = 0;
    for (let rank = 0; rank < 13; rank++) {
      sum += unseen[rank]! * next[ranks | (1 << rank)]!;
      cards += unseen[rank]!;
    }
    const change = sum / cards - usual;
    add(inputs, Input.DeadCards, 8 * change);
    // What is dead for the next card is dead for those after it, though they matter less.
    mine.outlook += change * (1 + (6 - street) / 2);
  }
  add(inputs, Input.Outlook, (mine.outlook - 9) / 1.5);
  add(inputs, Input.TopCard, (nthLowest(ranks, Math.min(street, 5)) - 9) / 3);
  add(inputs, Input.DrawCard, (nthLowest(ranks, Math.min(street, 5) - 1) - 6) / 3);
}

/** Adds a seat's board, and in the next two inputs its swing and its door card. */
function addBoard(inputs: Signals, input: Input, seat: number, street: number): void {
  const board = BOARDS[street]![shown[seat]!]!;
  add(inputs, input, board - 9.5);
  if (street === 3) return;
  add(inputs, input + 1, board - BOARDS[Math.min(street, 6) - 1]![lastShown[seat]!]!);
  add(inputs, input + 2, BOARDS[3]![doors[seat]!]! - 9.5);
}

/** Adds what the opponents show, and returns the rival. */
function addOpponents(
  inputs: Signals,
  opponents: readonly number[],
  lastRaiser: number | null,
  street: number,
): number {
  let rest = 0;
  for (let i = 0; i < opponents.length; i++) rest |= 1 << opponents[i]!;
  const rival = lastRaiser !== null && (rest >> lastRaiser) & 1 ? lastRaiser : bestBoardOf(rest, street);
  add(inputs, Input.Opponents + Math.min(opponents.length, 4) - 1, 1);
  addBoard(inputs, Input.RivalBoard, rival, street);
  if (street > 3) addMatchup(inputs, Input.AgainstRival, rival, street);
  if ((rest ^= 1 << rival) === 0) return rival;

  const third = bestBoardOf(rest, street);
  add(inputs, Input.ThirdBoard, BOARDS[street]![shown[third]!]! - 10.5);
  add(inputs, Input.ThirdPlayer + 4 * stances[8 * street + third]! + stances[8 * street - 8 + third]!, 1);
  if (street > 3) addMatchup(inputs, Input.AgainstThird, third, street);
  if ((rest ^= 1 << third) !== 0) add(inputs, Input.Crowd, threatOf(rest, shown, street));
  return rival;
}

/** The first of some seats with the best board. One who has put chips in on this street counts as a little better. */
function bestBoardOf(seats: number, street: number): number {
  const boards = BOARDS[street]!;
  let best = -1;
  let lowest = Infinity;
  for (let rest = seats; rest !== 0; rest &= rest - 1) {
    const seat = 31 - Math.clz32(rest & -rest);
    const board = boards[shown[seat]!]! - 0.5 * stances[8 * street + seat]!;
    if (board >= lowest) continue;
    best = seat;
    lowest = board;
  }
  return best;
}

/**
 * Sets my hand against each pair of hole cards that a seat may hold, given the cards that I have seen. For its smooth
 * pairs and then its rough ones, it adds my lead in outlook, and how often I have the better low as the cards lie.
 */
function addMatchup(inputs: Signals, input: Input, seat: number, street: number): void {
  const { ranks, outlook, community } = mine;
  const board = shown[seat]!;
  // Its last card is unknown, unless that is mine too.
  const outlooks = HANDS[community === 0 ? Math.min(street, 6) : 7]!;
  // In a local, the table is looked up once and not for each pair.
  const lows = SHOWDOWN;
  const low = lows[ranks]!;
  const sure = SURE_LEAD[street]! * Math.max(0.5, outlook - 4.5);
  const weights = holeWeights;
  for (let rank = 0; rank < 13; rank++)
    weights[rank] = unseen[rank]! * KEPT[rank]! * (1 - ((board >> rank) & 1) * (1 - KEPT_PAIRED));
  // Never zero, even if every such card has been seen.
  let total = 1e-9;
  let lead = 0;
  let ahead = 0;
  for (let high = 1; high < 13; high++) {
    const known = board | community | (1 << high);
    const highWeight = weights[high]!;
    for (let other = 0, end = Math.min(high, SMOOTH_RANKS); other < end; other++) {
      const held = known | (1 << other);
      const weight = highWeight * weights[other]!;
      const gap = outlooks[held]! - outlook;
      total += weight;
      // Twice the gap, cut off at `sure` on both sides, with no branch.
      lead += weight * (Math.abs(gap + sure) - Math.abs(gap - sure));
      ahead += weight * ((low - lows[held]!) >>> 31);
    }
    if (high !== SMOOTH_RANKS - 1 && high !== 12) continue;
    add(inputs, input++, lead / (total * sure));
    add(inputs, input++, (3 * ahead) / total - 1.5);
    total = 1e-9;
    lead = ahead = 0;
  }
}

function addBetting(inputs: Signals, view: View, rival: number): void {
  const { seat, street, bringInSeat } = view;
  const bets = view.isBringIn ? 5 : Math.min(view.bets, 4);
  add(inputs, Input.Facing + 3 * bets + Math.min(view.toAct, 2), 1);
  add(inputs, Input.ThisStreet + stancesOn(street, seat, rival), 1);
  if (street > 3) add(inputs, Input.LastStreet + stancesOn(street - 1, seat, rival), 1);
  if (street > 4) add(inputs, Input.ThirdStreet + stancesOn(3, seat, rival), 1);
  if (bringInSeat === seat || bringInSeat === rival) add(inputs, Input.BringIn + +(bringInSeat === rival), 1);
  addIfPositive(inputs, Input.EarlierRaises, earlierRaises(seat, street));
  addIfPositive(inputs, Input.RivalEarlierRaises, earlierRaises(rival, street));
}

function stancesOn(street: number, seat: number, rival: number): number {
  return 4 * stances[8 * street + seat]! + stances[8 * street + rival]!;
}

function earlierRaises(seat: number, street: number): number {
  let raises = 0;
  for (let earlier = 4; earlier < street - 1; earlier++)
    raises += Math.max(0, stances[8 * earlier + seat]! - Stance.Called);
  return raises;
}

/** On seventh street: whether the deck had too few cards left for those who were live when it was dealt. */
export function hasCommunityCard(view: View): boolean {
  let spare = 52;
  for (let seat = 0; seat < view.seats; seat++) spare -= 2 + view.upCards(seat).length + +view.isLive(seat);
  for (const { street, action } of view.history) spare -= +(street === 7 && action === "fold");
  return spare < 0;
}

/** Adds the price of a call, and how near the stacks are to running out. Only chips that I can win count as the pot. */
function addStakes(inputs: Signals, view: View, opponents: readonly number[], rival: number): void {
  const { toCall, stack, betSize } = view;
  let pot = view.pot + toCall;
  if (stack === toCall) {
    const most = view.invested(view.seat) + stack;
    for (let seat = 0; seat < view.seats; seat++) pot -= Math.max(0, view.invested(seat) - most);
  }
  addIfPositive(inputs, Input.Price, (6 * toCall) / pot);
  add(inputs, Input.BetToPot, (8 * betSize) / (pot + betSize) - 1.5);
  const deep = DEEP * view.rules.bigBet;
  let allIns = 0;
  for (let i = 0; i < opponents.length; i++) allIns += +(view.stackOf(opponents[i]!) === 0);
  addIfPositive(inputs, Input.Short, shortness(stack - toCall, deep));
  addIfPositive(inputs, Input.RivalShort, shortness(view.stackOf(rival), deep));
  addIfPositive(inputs, Input.AllIns, Math.min(allIns, 2));
  if (toCall === 0 || (stack > toCall && allIns < opponents.length)) return;
  add(inputs, Input.LastCall, 1);
  add(inputs, Input.LastPrice, (8 * toCall) / pot - 2);
}

/** 2 with no chips, and 0 from `deep` on. The last chips count most. */
function shortness(chips: number, deep: number): number {
  const missing = Math.max(0, 1 - chips / deep);
  return 2 * missing * missing;
}

/** The `n`th lowest of some ranks, or 14 if they are fewer. */
function nthLowest(ranks: number, n: number): number {
  for (let i = 1; i < n; i++) ranks &= ranks - 1;
  return ranks === 0 ? 14 : 32 - Math.clz32(ranks & -ranks);
}
