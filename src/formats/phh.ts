// One Razz hand in the open PHH format: docs/hands.md.
import { InputError } from "../base/errors.js";
import { cardAt } from "../game/cards.js";
import type { Hand } from "../game/hand.js";
import { Move } from "../game/history.js";
import type { Rules } from "../game/rules.js";
import { MAX_SEATS, MIN_SEATS } from "../game/seats.js";
import { makePhhAction, parsePhhAction, type PhhAction } from "./phh-action.js";
import { makeTomlField } from "./toml.js";

/** PHH's code for fixed-limit Razz. */
const RAZZ_VARIANT = "FR";

/** A recorded hand of Razz. Lists go by seat, and amounts may have decimals. */
export interface PhhHand {
  readonly antes: readonly number[];
  /** Whether a player wins only as much of each ante as they paid themselves. */
  readonly anteTrimming: boolean;
  readonly bringIn: number;
  readonly smallBet: number;
  readonly bigBet: number;
  readonly bringInTie: Rules["bringInTie"];
  readonly cap: Rules["cap"];
  /** `Infinity` for a stack that was not recorded. */
  readonly startingStacks: readonly number[];
  readonly actions: readonly PhhAction[];
  readonly finishingStacks: readonly number[] | null;
  /** What each seat collected from the pots, after any rake. */
  readonly winnings: readonly number[] | null;
  readonly players: readonly string[] | null;
  /** Every other field, under its own name. */
  readonly fields: Readonly<Record<string, unknown>>;
}

/** A field that is missing or cannot be read. `index` is the place in its list. */
export class PhhFieldError extends InputError {
  constructor(
    message: string,
    readonly field: string,
    readonly index?: number,
  ) {
    super(message);
  }
}

const OWN_FIELDS = new Set([
  "variant",
  "ante_trimming_status",
  "antes",
  "bring_in",
  "small_bet",
  "big_bet",
  "starting_stacks",
  "actions",
  "finishing_stacks",
  "winnings",
  "players",
  "_bring_in_tie",
  "_cap",
]);

type Table = Readonly<Record<string, unknown>>;

function refuse(table: Table, field: string, wanted: string): never {
  const problem = table[field] === undefined ? "is missing. It must be" : "must be";
  throw new PhhFieldError(`${field} ${problem} ${wanted}`, field);
}

/** A number, also one that a tool has put in quotes; otherwise NaN. */
function numberOf(value: unknown): number {
  const isNumeric = typeof value === "string" ? /^\d+(\.\d+)?$/.test(value) : typeof value === "bigint";
  return typeof value === "number" ? value : isNumeric ? Number(value) : NaN;
}

function stake(table: Table, field: string): number {
  const amount = numberOf(table[field]);
  return amount > 0 && amount < Infinity ? amount : refuse(table, field, "a number above 0");
}

function bySeat(table: Table, field: string, seats: number): number[] {
  const list = table[field];
  const amounts = Array.isArray(list) ? list.map(numberOf) : [];
  if (amounts.length === seats && amounts.every((amount) => amount >= 0)) return amounts;
  return refuse(table, field, `a list of ${seats} amounts, one for each seat, none below 0`);
}

/** PHH lists the antes of two players in reverse, so this turns them either way. */
function turnedHeadsUp(antes: readonly number[]): readonly number[] {
  return antes.length === 2 ? antes.toReversed() : antes;
}

function actionsOf(table: Table): PhhAction[] {
  const { actions } = table;
  if (!Array.isArray(actions) || !actions.every((action) => typeof action === "string")) {
    return refuse(table, "actions", "a list of strings, such as ['d dh p1 7c3hKc', …]");
  }
  return actions.map((action, index) => {
    try {
      return parsePhhAction(action);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new PhhFieldError(`action ${index + 1}: ${error.message}`, "actions", index);
    }
  });
}

/** The hand in a TOML table, or `null` if it is of another game. It checks the fields' shapes, and not the play. */
export function phhOfTable(table: Table): PhhHand | null {
  const { variant, starting_stacks: stacks, players, ante_trimming_status: anteTrimming = false } = table;
  const code = typeof variant === "string" ? variant.trim().toUpperCase() : "";
  // A slip for Razz must not pass for another game, whose hands are skipped without a word.
  if (!/^[A-Z\d/]+$/.test(code) || code.includes("RAZZ")) refuse(table, "variant", `'${RAZZ_VARIANT}' for Razz`);
  if (code !== RAZZ_VARIANT) return null;

  const startingStacks = Array.isArray(stacks) ? stacks.map(numberOf) : [];
  const seats = startingStacks.length;
  if (seats < MIN_SEATS || seats > MAX_SEATS || !startingStacks.every((stack) => stack > 0)) {
    refuse(table, "starting_stacks", `a list of ${MIN_SEATS} to ${MAX_SEATS} amounts above 0`);
  }
  const bringIn = stake(table, "bring_in");
  const smallBet = stake(table, "small_bet");
  if (bringIn > smallBet) refuse(table, "bring_in", `at most small_bet, which is ${smallBet}`);
  if (typeof anteTrimming !== "boolean") refuse(table, "ante_trimming_status", "true or false");
  const { _bring_in_tie: bringInTie = "suit", _cap: writtenCap = "none" } = table;
  if (bringInTie !== "suit" && bringInTie !== "position") refuse(table, "_bring_in_tie", "'suit' or 'position'");
  const cap = writtenCap === "none" ? writtenCap : numberOf(writtenCap);
  if (cap !== "none" && !(Number.isInteger(cap) && cap > 0)) refuse(table, "_cap", "a whole number above 0, or absent");

  return {
    antes: turnedHeadsUp(bySeat(table, "antes", seats)),
    anteTrimming,
    bringIn,
    smallBet,
    bigBet: stake(table, "big_bet"),
    bringInTie,
    cap,
    startingStacks,
    actions: actionsOf(table),
    finishingStacks: table.finishing_stacks === undefined ? null : bySeat(table, "finishing_stacks", seats),
    winnings: table.winnings === undefined ? null : bySeat(table, "winnings", seats),
    // Names decide nothing, so a list that does not fit is passed over.
    players: Array.isArray(players) && players.length === seats ? players.map(String) : null,
    fields: Object.fromEntries(Object.entries(table).filter(([key]) => !OWN_FIELDS.has(key))),
  };
}

/** A hand as text. With a `number`, it is a section of a `.phhs` file, and sections can be joined as they are. */
export function makePhh(hand: PhhHand, number?: number): string {
  let text = number === undefined ? "" : `[${number}]\n`;
  const add = (key: string, value: unknown): void => {
    if (value !== null) text += `${makeTomlField(key, value)}\n`;
  };
  text += `variant = '${RAZZ_VARIANT}'\nante_trimming_status = ${hand.anteTrimming}\n`;
  add("antes", turnedHeadsUp(hand.antes));
  add("bring_in", hand.bringIn);
  add("small_bet", hand.smallBet);
  add("big_bet", hand.bigBet);
  add("starting_stacks", hand.startingStacks);
  // No action needs escaping, and they are most of the text.
  text +=
    hand.actions.length > 0 ? `actions = ['${hand.actions.map(makePhhAction).join("', '")}']\n` : "actions = []\n";
  add("players", hand.players);
  add("finishing_stacks", hand.finishingStacks);
  add("winnings", hand.winnings);
  add("_bring_in_tie", hand.bringInTie);
  if (hand.cap !== "none") add("_cap", hand.cap);
  for (const [key, value] of Object.entries(hand.fields)) {
    if (OWN_FIELDS.has(key)) throw new RangeError(`${key} is a field of the hand itself, and cannot be added to it`);
    add(key, value);
  }
  return number === undefined ? text : `${text}\n`;
}

/** What a record can hold besides the play. In PHH, a field of one's own has a name that starts with `_`. */
export interface PhhExtra {
  /** Names, by seat. */
  readonly players?: readonly string[];
  readonly fields?: Readonly<Record<string, string | number>>;
}

function addDeals(actions: PhhAction[], hand: Hand, street: number): void {
  const { deal } = hand;
  if (street === 7 && hand.community >= 0) {
    actions.push({ kind: "community", cards: [cardAt(hand.community)] });
    return;
  }
  for (let seat = 0; seat < hand.seats; seat++) {
    if (hand.cardsHeld(seat) < street) continue;
    const last = deal.card(seat, street - 1);
    actions.push({ kind: "deal", seat, cards: street === 3 ? [deal.card(seat, 0), deal.card(seat, 1), last] : [last] });
  }
}

/** The record of a hand that is over. */
export function phhOf(hand: Hand, extra: PhhExtra = {}): PhhHand {
  const { history, rules, seats } = hand;
  const actions: PhhAction[] = [];
  const putIn = Array<number>(seats);
  for (let street = 3, at = 0; street <= hand.street; street++) {
    addDeals(actions, hand, street);
    for (let seat = 0; seat < seats; seat++) putIn[seat] = 0;
    for (; at < history.length && history.streetAt(at) === street; at++) {
      const seat = history.seatAt(at);
      const move = history.moveAt(at);
      const to = (putIn[seat]! += history.chipsAt(at));
      if (move === Move.Bet || move === Move.Raise) actions.push({ kind: "raise", seat, to });
      else actions.push({ kind: move === Move.BringIn ? "post" : move === Move.Fold ? "fold" : "call", seat });
    }
  }

  const antes: number[] = [];
  const startingStacks: number[] = [];
  const finishingStacks: number[] = [];
  for (let seat = 0; seat < seats; seat++) {
    const stack = hand.stackOf(seat) + hand.invested(seat);
    antes.push(rules.ante);
    startingStacks.push(stack);
    finishingStacks.push(stack + hand.net(seat));
    if (hand.wentToShowdown() && hand.isLive(seat)) {
      const cards = hand.cardsOf(seat);
      if (hand.community >= 0) cards.pop();
      actions.push({ kind: "show", seat, cards });
    }
  }
  const { bringIn, smallBet, bigBet, bringInTie, cap } = rules;
  return {
    antes,
    anteTrimming: true,
    bringIn,
    smallBet,
    bigBet,
    bringInTie,
    cap,
    startingStacks,
    actions,
    finishingStacks,
    winnings: null,
    players: extra.players ?? null,
    fields: extra.fields ?? {},
  };
}

/** Sites word their histories in many ways, but nearly all list the seats like this. */
const SITE_TEXT = /^(PokerStars .*#\d|Full Tilt Poker .*#\d|Seat \d+ ?[:-] .*\d)/m;
const PHH_FIELD = /^[ \t]*(variant|actions)[ \t]*=/m;

/** Gives back the start of a file, unless it is a poker site's own hand history. `place` begins the error's message. */
export function refuseSiteText(text: string, place = ""): string {
  if (SITE_TEXT.test(text) && !PHH_FIELD.test(text))
    throw new InputError(`${place}this is a poker site's own text, and razz reads PHH. Convert it to a .phh file`);
  return text;
}
