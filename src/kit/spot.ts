import { InputError, sketch } from "../base/errors.js";
import type { View } from "../bot/contract.js";
import { formatCards } from "../game/cards.js";
import { type Hand, Intent } from "../game/hand.js";
import { type RuleSettings, streetName } from "../game/rules.js";
import { listSeats } from "../game/seats.js";
import type { Key } from "../game/stream.js";
import { type Line, parseSpot, refusal, type SpotLines, type WrittenAction } from "./spot-lines.js";
import { handOf, stateAt } from "./state.js";
import { stakesOf } from "./table.js";

/** The table that a {@link spot} is played at. */
export interface SpotOptions {
  /** A preset and any settings that differ from it. Default: `classic`. */
  readonly rules?: RuleSettings | undefined;
}

/** Draws the cards that a spot leaves open, the same ones every time. */
const OPEN_CARDS: Key = [3, 4, 5, 6];

/**
 * Plays a few lines through the engine, and gives the view of `me`, whose turn it must then be. Players come in seat
 * order, each with their up cards, and `me` with all cards in the order dealt. An earlier street without a line is
 * checked or called round. It throws an `InputError` that says which line is impossible, and why.
 *
 * @example
 * spot(`
 *   ann: K 9
 *   me: A2 3 7
 *   third: ann brings in, I raise, ann calls
 * `);
 */
export function spot(text: string, options: SpotOptions = {}): View {
  if (typeof text !== "string") throw new InputError(`spot takes its lines as one text, not ${sketch(text)}`);
  const stray = Object.keys(options).find((key) => key !== "rules");
  if (stray !== undefined) throw new InputError(`spot has no option "${stray}". Write { rules: { preset: "casino" } }`);
  const lines = parseSpot(text);
  const { players, mySeat, streets } = lines;
  const mine = players[mySeat]!;
  const seats = players.length;
  const state = stateAt(stakesOf({ seats, rules: options.rules }));
  const hand = handOf(state);
  // Eight seats get their seventh from the spare cards, the first of which is the community card if there is one.
  hand.deal.shuffle(OPEN_CARDS, 0, seats).arrange(
    players.map(({ cards }) => cards.slice(0, seats === 8 ? 6 : 7)),
    seats === 8 ? mine.cards.slice(6) : [],
  );
  hand.start();

  const now = mine.cards.length;
  for (const [street, line] of streets) {
    if (street > now) throw refusal(line, `you hold ${now} cards, so the hand is only on ${streetName(now)}`);
  }
  for (let street = 3; street <= now; street++) playStreet(hand, lines, street, now);
  checkBoards(hand, lines);
  // My seventh went to the first live seat, face down, unless it is everyone's.
  const last = mine.cards[6];
  if (seats === 8 && hand.community < 0 && last !== undefined && last !== null)
    state.setDownCards(mySeat, [...hand.cardsOf(mySeat).slice(0, 2), last]);
  return state.view();
}

function playStreet(hand: Hand, lines: SpotLines, street: number, now: number): void {
  const { players, mySeat, streets } = lines;
  const line = streets.get(street);
  const blamed = line ?? players[mySeat]!;
  const isOpen = (): boolean => hand.actor >= 0 && hand.street === street;
  for (const seat of listSeats(hand.live)) {
    const { name, cards } = players[seat]!;
    if (hand.street < street || cards.length >= Math.min(street, 6)) continue;
    const fix = `Add a card, or have ${name} fold before then`;
    throw refusal(players[seat]!, `${name} is still in on ${streetName(street)}, and has no card for it. ${fix}`);
  }

  for (const [index, action] of line?.actions.entries() ?? []) {
    if (street === 3 && index === 0 && action.verb === "post" && !hand.isBringIn) {
      checkBringIn(hand, lines, action, blamed);
      continue;
    }
    if (!isOpen()) throw refusal(blamed, `action ${index + 1} comes too late: ${whyClosed(hand, street)}`);
    const why = whyNot(hand, lines, action);
    if (why !== null) throw refusal(blamed, `action ${index + 1} is impossible: ${why}`);
    hand.act(action.verb === "fold" ? Intent.Fold : action.verb === "raise" ? Intent.Raise : Intent.Call);
    if (!hand.isLive(mySeat)) throw refusal(blamed, "you fold here, which leaves you nothing to decide");
  }

  if (street < now) {
    if (!line) while (isOpen()) hand.act(Intent.Call);
    if (isOpen()) throw refusal(blamed, `${streetName(street)} is not over: ${whoseTurn(hand, lines)}`);
  }
  if (hand.actor < 0 || (street === now && !isOpen())) {
    const fix = hand.actor < 0 ? "" : ". Leave out your last action, or add the next street's cards";
    throw refusal(blamed, `you have nothing to decide: ${whyClosed(hand, street)}${fix}`);
  }
  if (street === now && hand.actor !== mySeat) {
    const why = hand.stackOf(mySeat) === 0 ? "you are all-in" : whoseTurn(hand, lines);
    throw refusal(blamed, `a spot ends on your turn, but on ${streetName(street)} ${why}`);
  }
}

/** A bring-in that is no choice has been posted already, and may be written or left out. */
function checkBringIn(hand: Hand, { players }: SpotLines, { seat }: WrittenAction, line: Line): void {
  const { bringInSeat } = hand;
  if (bringInSeat < 0) throw refusal(line, "there is no bring-in, since everyone else is all-in from the ante");
  if (seat === null || seat === bringInSeat) return;
  const door = formatCards([hand.deal.card(bringInSeat, 2)]);
  throw refusal(line, `the bring-in falls to ${players[bringInSeat]!.name}, whose ${door} is the highest door card`);
}

function whoseTurn(hand: Hand, { players }: SpotLines): string {
  const opens = hand.street > 3 && hand.history.length === hand.streetStart;
  const reason = hand.isBringIn ? " (the highest door card brings in)" : opens ? " (the lowest board opens)" : "";
  return `the next to act is ${players[hand.actor]!.name}${reason}`;
}

function whyClosed(hand: Hand, street: number): string {
  if (hand.actor >= 0) return `the betting on ${streetName(street)} is over`;
  return hand.wentToShowdown() ? "the betting is over, and the hand goes to a showdown" : "everyone else has folded";
}

/** The engine would play something else in place of an action that is not open, and a spot must not. */
function whyNot(hand: Hand, lines: SpotLines, { seat, verb }: WrittenAction): string | null {
  if (seat !== null && seat !== hand.actor) return whoseTurn(hand, lines);
  const { name } = lines.players[hand.actor]!;
  const owed = hand.toCall(hand.actor);
  if (hand.isBringIn) return verb === "fold" || verb === "check" ? `${name} must bring in or bet` : null;
  if (verb === "post") return "only the first action of third street is a bring-in";
  if (verb === "check" && owed > 0) return `${name} owes ${owed}, and cannot check`;
  if (verb === "fold" && owed === 0) return `${name} owes nothing, and would check`;
  if (verb !== "raise" || hand.canRaise()) return null;
  if (hand.bets === hand.rules.cap) return `the street is capped at ${hand.bets} bets`;
  if (hand.stackOf(hand.actor) <= owed) return `${name} has no chips to raise with`;
  return `${name} may only call or fold, since an all-in has not reopened the betting or nobody could call a raise`;
}

function checkBoards(hand: Hand, { players }: SpotLines): void {
  players.forEach((player, seat) => {
    const held = hand.cardsHeld(seat);
    if (player.cards.length <= held) return;
    const why = hand.isLive(seat) ? `your cards put the hand on` : `${player.name} folded on`;
    throw refusal(player, `this board is too long: ${why} ${streetName(held)}, so it stops at ${held - 2}`);
  });
}
