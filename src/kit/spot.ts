// A decision written as text: a line for each player, in seat order, and a line for each street.
import { InputError, sketch } from "../base/errors.js";
import type { View } from "../bot/contract.js";
import { assignSuits, type Card, formatCards, scanCards, type WrittenCard } from "../game/cards.js";
import { type Hand, Intent } from "../game/hand.js";
import { type RuleSettings, SHORT_STREET_NAMES, STREET_NAMES, streetName } from "../game/rules.js";
import { listSeats, MAX_SEATS, MIN_SEATS } from "../game/seats.js";
import type { Key } from "../game/stream.js";
import { handOf, stateAt } from "./state.js";
import { stakesOf } from "./table.js";

const ME = "me";
const ACTION = /^(?:(.+) )?(?:(fold|check|call|bet|raise|complete|post)s?|brings?[ -]?in)$/;

/** `label: rest`, both in lower case. */
interface Line {
  readonly label: string;
  readonly rest: string;
  /** The street that the label names, or 0 if it names a player. */
  readonly street: number;
  /** An error that points to this line. */
  readonly refusal: (why: string) => InputError;
}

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
  const lines = text
    .trim()
    .split(/\r\n?|\n/)
    .flatMap(lineOf);
  const players = lines.filter(({ street }) => street === 0);
  const cards = cardsBySeat(players);
  const seats = players.length;
  const mySeat = players.findIndex(({ label }) => label === ME);
  const mine = cards[mySeat]!;
  const now = mine.length;
  for (const line of lines.filter(({ street }) => street > 0)) {
    if (line !== lines.find(({ street }) => street === line.street))
      throw line.refusal(`${streetName(line.street)} already has a line. Join the two with a comma`);
    if (line.street > now) throw line.refusal(`you hold ${now} cards, so the hand is only on ${streetName(now)}`);
  }

  const state = stateAt(stakesOf({ seats, rules: options.rules }));
  const hand = handOf(state);
  // Eight seats get their seventh from the spare cards, the first of which is the community card if there is one.
  const dealt = cards.map((own) => own.slice(0, seats === 8 ? 6 : 7));
  hand.deal.shuffle(OPEN_CARDS, 0, seats).arrange(dealt, seats === 8 ? mine.slice(6) : []);
  hand.start();
  for (let street = 3; street <= now; street++) {
    const bare = listSeats(hand.live).find((seat) => cards[seat]!.length < Math.min(street, 6));
    if (bare !== undefined && hand.street >= street) {
      const name = nameOf(players[bare]!);
      const fix = `Add a card, or have ${name} fold before then`;
      throw players[bare]!.refusal(`${name} is still in on ${streetName(street)}, and has no card for it. ${fix}`);
    }
    const line = lines.find((each) => each.street === street);
    const problem = playStreet(hand, players, street, line?.rest, street === now);
    if (problem !== null) throw (line ?? players[mySeat]!).refusal(problem);
  }
  for (const [seat, player] of players.entries()) {
    const held = hand.cardsHeld(seat);
    if (cards[seat]!.length <= held) continue;
    const why = hand.isLive(seat) ? `your cards put the hand on` : `${nameOf(player)} folded on`;
    throw player.refusal(`this board is too long: ${why} ${streetName(held)}, so it stops at ${held - 2}`);
  }
  // My seventh went to the first live seat, face down, unless it is everyone's.
  const last = mine[6] ?? null;
  if (seats === 8 && hand.community < 0 && last !== null)
    state.setDownCards(mySeat, [...hand.cardsOf(mySeat).slice(0, 2), last]);
  return state.view();
}

/** An empty line, or a comment, gives none. */
function lineOf(written: string, index: number): Line[] {
  const text = written.split("#")[0]!.replace(/\s+/g, " ").trim();
  if (text === "") return [];
  const refusal = (why: string): InputError =>
    new InputError(`spot, line ${index + 1} (${JSON.stringify(text.slice(0, 80))}): ${why}`);
  const [, label, rest] = /^([^:,;]+?) ?:(.*)$/.exec(text.toLowerCase()) ?? [];
  if (label === undefined) throw refusal(`write "NAME: CARDS", or "STREET: ACTIONS" as in "third: ann calls"`);
  const word = label.replace(/ street$/, "");
  const afterThird = Math.max(STREET_NAMES.indexOf(word), SHORT_STREET_NAMES.indexOf(word));
  return [{ label, rest: rest!.trim(), street: afterThird < 0 ? 0 : 3 + afterThird, refusal }];
}

function nameOf({ label }: Line): string {
  return label === ME ? "your seat" : label;
}

/** Each player's cards in the order dealt. `null` is any card, as everyone else's down cards are. */
function cardsBySeat(players: readonly Line[]): (Card | null)[][] {
  const labels = players.map(({ label }) => label);
  if (!labels.includes(ME) || labels.length < MIN_SEATS) {
    throw new InputError(
      `spot: give a line for each player in seat order, you and at least one other, such as "me: A2 3" and "ann: K"`,
    );
  }
  let cards: (Card | null)[][] = [];
  for (const [seat, line] of players.entries()) {
    if (seat === MAX_SEATS) throw line.refusal(`this is a ninth player, and a table seats ${MAX_SEATS}`);
    if (labels.indexOf(line.label) < seat) throw line.refusal(`"${line.label}" already has a line`);
    try {
      // Again after each line, so that a card too many is blamed on the line that brings it.
      cards = assignSuits(players.slice(0, seat + 1).map(cardsOf));
    } catch (error) {
      throw error instanceof InputError ? line.refusal(error.message) : error;
    }
  }
  return cards;
}

function cardsOf({ label, rest }: Line): WrittenCard[] {
  if (ACTION.test(rest.split(/[,;]/)[0]!.trim())) {
    throw new InputError(`actions go on a street's line, and "${label}" is none of ${STREET_NAMES.join(", ")}`);
  }
  const cards = scanCards(rest);
  if (cards.some(({ rank, suit }) => rank === null && suit !== null)) {
    throw new InputError(`a suit needs a rank. Write "?" alone for any card`);
  }
  if (label === ME) {
    if (cards.length >= 3 && cards.length <= 7) return cards;
    throw new InputError(`you hold 3 to 7 cards, not ${cards.length}. Give the two down cards first`);
  }
  if (cards.length >= 1 && cards.length <= 4) return [...scanCards("??"), ...cards];
  throw new InputError(`a board has 1 to 4 cards, not ${cards.length}. Give only the cards that this player shows`);
}

/** Plays a street's actions, and gives what is wrong with them, or `null`. The last street must end on my turn. */
function playStreet(
  hand: Hand,
  players: Line[],
  street: number,
  actions: string | undefined,
  isLast: boolean,
): string | null {
  const labels = players.map(({ label }) => label);
  const mySeat = labels.indexOf(ME);
  const isOpen = (): boolean => hand.actor >= 0 && hand.street === street;
  const written = actions?.split(/[,;]/).flatMap((action) => action.trim() || []) ?? [];
  for (const [index, action] of written.entries()) {
    const [isAction, name, verb = "post"] = ACTION.exec(action) ?? [];
    const verbs = "brings in, folds, checks, calls, bets, completes or raises";
    if (!isAction) return `"${action}" is no action. Write a name and one of ${verbs}, with commas between actions`;
    const seat = name === undefined ? null : labels.indexOf(name === "i" && !labels.includes(name) ? ME : name);
    if (seat === -1) return `nobody is named "${name}". The players are ${labels.join(", ")}`;
    // A bring-in that is no choice has been posted already, and may be written or left out.
    if (street === 3 && index === 0 && verb === "post" && !hand.isBringIn) {
      const { bringInSeat } = hand;
      if (bringInSeat < 0) return "there is no bring-in, since everyone else is all-in from the ante";
      if (seat === null || seat === bringInSeat) continue;
      const door = formatCards([hand.deal.card(bringInSeat, 2)]);
      return `the bring-in falls to ${nameOf(players[bringInSeat]!)}, whose ${door} is the highest door card`;
    }
    if (!isOpen()) return `action ${index + 1} comes too late: ${whyClosed(hand, street)}`;
    const intent = verb === "fold" ? Intent.Fold : /bet|raise|complete/.test(verb) ? Intent.Raise : Intent.Call;
    const actor = nameOf(players[hand.actor]!);
    const why = (seat ?? hand.actor) === hand.actor ? whyNot(hand, actor, verb, intent) : whoseTurn(hand, players);
    if (why !== null) return `action ${index + 1} is impossible: ${why}`;
    hand.act(intent);
    if (!hand.isLive(mySeat)) return "you fold here, which leaves you nothing to decide";
  }

  if (!isLast && actions === undefined) while (isOpen()) hand.act(Intent.Call);
  if (hand.actor < 0) return `you have nothing to decide: ${whyClosed(hand, street)}`;
  if (!isLast) return isOpen() ? `${streetName(street)} is not over: ${whoseTurn(hand, players)}` : null;
  if (!isOpen())
    return `you have nothing to decide: ${whyClosed(hand, street)}. Leave out your last action, or add the next street's cards`;
  if (hand.actor === mySeat) return null;
  const why = hand.stackOf(mySeat) === 0 ? "you are all-in" : whoseTurn(hand, players);
  return `a spot ends on your turn, but on ${streetName(street)} ${why}`;
}

function whoseTurn(hand: Hand, players: readonly Line[]): string {
  const opens = hand.street > 3 && hand.history.length === hand.streetStart;
  const reason = hand.isBringIn ? " (the highest door card brings in)" : opens ? " (the lowest board opens)" : "";
  return `the next to act is ${nameOf(players[hand.actor]!)}${reason}`;
}

function whyClosed(hand: Hand, street: number): string {
  if (hand.actor >= 0) return `the betting on ${streetName(street)} is over`;
  return hand.wentToShowdown() ? "the betting is over, and the hand goes to a showdown" : "everyone else has folded";
}

/** The engine would play something else in place of an action that is not open, and a spot must not. */
function whyNot(hand: Hand, name: string, verb: string, intent: Intent): string | null {
  const owed = hand.toCall(hand.actor);
  if (hand.isBringIn) return verb === "fold" || verb === "check" ? `${name} must bring in or bet` : null;
  if (verb === "post") return "only the first action of third street is a bring-in";
  if (verb === "check" && owed > 0) return `${name} owes ${owed}, and cannot check`;
  if (verb === "fold" && owed === 0) return `${name} owes nothing, and would check`;
  if (intent !== Intent.Raise || hand.canRaise()) return null;
  if (hand.bets === hand.rules.cap) return `the street is capped at ${hand.bets} bets`;
  if (hand.stackOf(hand.actor) <= owed) return `${name} has no chips to raise with`;
  return `${name} may only call or fold, since an all-in has not reopened the betting or nobody could call a raise`;
}

/** The lines from which `spot`, under the same rules, builds this view again. */
export function writeSpot(view: View): string {
  const nameOf = (seat: number): string => (seat === view.seat ? ME : `seat ${seat}`);
  const players = Array.from(
    { length: view.seats },
    (_, seat) => `${nameOf(seat)}: ${formatCards(seat === view.seat ? view.cards : view.upCards(seat))}`,
  );
  const streets = STREET_NAMES.flatMap((name, index) => {
    const actions = view.history
      .filter(({ street }) => street === index + 3)
      .map(({ seat, action }) => {
        const [subject, ending] = seat === view.seat ? ["I", ""] : [nameOf(seat), "s"];
        return action === "bringIn" ? `${subject} bring${ending} in` : `${subject} ${action}${ending}`;
      });
    return actions.length === 0 ? [] : [`${name}: ${actions.join(", ")}`];
  });
  return [...players, ...streets].join("\n");
}
