// One Razz hand in the open PHH format, and how it is written: docs/formats.md.
import { InputError } from "../base/errors.js";
import { type Card, cardAt, formatCards } from "../game/cards.js";
import type { Hand } from "../game/hand.js";
import { Move } from "../game/history.js";
import type { Rules } from "../game/rules.js";
import { listSeats } from "../game/seats.js";

/** PHH's code for fixed-limit Razz. */
export const RAZZ_VARIANT = "FR";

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
}

/** A card of a hand history; `null` is one that nobody saw. */
export type PhhCard = Card | null;

/** One entry of `actions`. Seats count from 0, so `p1` is seat 0. A `note` is an entry with nothing but a comment. */
export type PhhAction =
  | { readonly kind: "deal" | "show"; readonly seat: number; readonly cards: readonly PhhCard[] }
  | { readonly kind: "community"; readonly cards: readonly PhhCard[] }
  | { readonly kind: "post" | "call" | "fold" | "muck"; readonly seat: number }
  | { readonly kind: "raise"; readonly seat: number; readonly to: number }
  | { readonly kind: "note" };

/** A seat as a hand history names it. */
export function playerName(seat: number): string {
  return `p${seat + 1}`;
}

/** `Ac` to `Ks`, by card. */
export const CARD_NAMES: readonly string[] = Array.from({ length: 52 }, (_, index) => formatCards([cardAt(index)]));
const CARDS = new Map(CARD_NAMES.map((name, index) => [name.toLowerCase(), cardAt(index)]));

/** Cards as a hand history writes them. */
export function makePhhCards(cards: readonly PhhCard[]): string {
  let text = "";
  for (const card of cards) text += card === null ? "??" : CARD_NAMES[+card]!;
  return text;
}

/** Most actions are one of a few hundred short texts. Longer ones are not kept: they hold on to the file's text. */
const READ_BEFORE = new Map<string, PhhAction>();

/** Reads one action, such as `"p2 cbr 10 # a steal"`. */
export function parsePhhAction(text: string): PhhAction {
  if (text.length > 12) return readAction(text);
  if (READ_BEFORE.size === 4096) READ_BEFORE.clear();
  return READ_BEFORE.get(text) ?? READ_BEFORE.set(text, readAction(text)).get(text)!;
}

function readAction(text: string): PhhAction {
  const comment = text.indexOf("#");
  const words = (comment < 0 ? text : text.slice(0, comment)).trim().toLowerCase().split(/\s+/);
  const refuse = (advice: string): never => {
    throw new InputError(`cannot read ${JSON.stringify(text.slice(0, 80))}: ${advice}`);
  };
  const seatAt = (index: number): number =>
    /^p[1-9]\d{0,2}$/.test(words[index] ?? "") ? Number(words[index]!.slice(1)) - 1 : refuse("a player is p1, p2, …");
  // A card of which only the rank or the suit is known counts as unseen.
  const cardOf = (name: string): PhhCard =>
    CARDS.get(name) ??
    (/^(\?[cdhs?]|[a2-9tjqk]\?)$/.test(name) ? null : refuse("write cards as 7c3hKc, with ?? for one that nobody saw"));
  const cardsFrom = (index: number): PhhCard[] =>
    (words.slice(index).join("").replaceAll("10", "t").match(/..?/g) ?? [""]).map(cardOf);

  const [actor, verb, argument] = words;
  if (actor === "") return { kind: "note" };
  if (actor === "d") {
    if (verb === "dh") return { kind: "deal", seat: seatAt(2), cards: cardsFrom(3) };
    return verb === "db" ? { kind: "community", cards: cardsFrom(2) } : refuse("the dealer's actions are dh and db");
  }
  const seat = seatAt(0);
  if (verb === "cbr") {
    const to = words.length === 3 && /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/.test(argument!) ? Number(argument) : NaN;
    return Number.isFinite(to) ? { kind: "raise", seat, to } : refuse("cbr takes one amount, such as 10 or 2.50");
  }
  if (verb === "sm") {
    if (argument === undefined) return { kind: "muck", seat };
    // A dash shows the cards as they were dealt.
    return { kind: "show", seat, cards: argument === "-" && words.length === 3 ? [] : cardsFrom(2) };
  }
  const kind = verb === "cc" ? "call" : verb === "f" ? "fold" : verb === "pb" ? "post" : null;
  if (kind === null) return refuse("a player's actions in Razz are pb, cbr, cc, f and sm");
  return argument === undefined ? { kind, seat } : refuse(`nothing follows ${verb}`);
}

const VERBS = { post: "pb", call: "cc", fold: "f", muck: "sm" };

/** Writes one action. */
export function makePhhAction(action: PhhAction): string {
  if (action.kind === "note") return "";
  if (action.kind === "community") return `d db ${makePhhCards(action.cards)}`;
  const player = playerName(action.seat);
  if (action.kind === "raise") return `${player} cbr ${action.to}`;
  if (!("cards" in action)) return `${player} ${VERBS[action.kind]}`;
  return `${action.kind === "deal" ? `d dh ${player}` : `${player} sm`} ${makePhhCards(action.cards) || "-"}`;
}

/** Text that a literal string of TOML holds as it is: no quote, and nothing that a terminal or an editor would act on. */
const LITERAL = /^[^'\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]*$/u;
const ESCAPED = /["\\\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

function makeString(text: string): string {
  if (LITERAL.test(text)) return `'${text}'`;
  const escape = (char: string): string =>
    char === '"' || char === "\\" ? `\\${char}` : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  // TOML cannot hold half of a surrogate pair, even escaped.
  return `"${text.replace(/\p{Cs}/gu, "\ufffd").replace(ESCAPED, escape)}"`;
}

function actionsOf(hand: Hand): PhhAction[] {
  const { history, deal } = hand;
  const actions: PhhAction[] = [];
  for (let street = 3, at = 0; street <= hand.street; street++) {
    const isShared = street === 7 && hand.community >= 0;
    if (isShared) actions.push({ kind: "community", cards: [cardAt(hand.community)] });
    for (const seat of isShared ? [] : listSeats(hand.liveAt(street))) {
      const last = deal.card(seat, street - 1);
      actions.push({
        kind: "deal",
        seat,
        cards: street === 3 ? [deal.card(seat, 0), deal.card(seat, 1), last] : [last],
      });
    }
    const putIn = Array<number>(hand.seats).fill(0);
    for (; at < history.length && history.streetAt(at) === street; at++) {
      const seat = history.seatAt(at);
      const move = history.moveAt(at);
      const to = (putIn[seat]! += history.chipsAt(at));
      if (move === Move.Bet || move === Move.Raise) actions.push({ kind: "raise", seat, to });
      else actions.push({ kind: move === Move.BringIn ? "post" : move === Move.Fold ? "fold" : "call", seat });
    }
  }
  for (const seat of hand.wentToShowdown() ? listSeats(hand.live) : [])
    actions.push({ kind: "show", seat, cards: hand.cardsOf(seat).slice(0, hand.community < 0 ? 7 : 6) });
  return actions;
}

/** A hand that is over, as text, with no `[number]` line. In PHH, a field of one's own has a name that starts with `_`. */
export function makePhh(hand: Hand, players: readonly string[], fields: Readonly<Record<string, number>>): string {
  const { ante, bringIn, smallBet, bigBet, bringInTie, cap } = hand.rules;
  const stacks = players.map((_, seat) => hand.stackOf(seat) + hand.invested(seat));
  let text = `variant = '${RAZZ_VARIANT}'
ante_trimming_status = true
antes = [${players.map(() => ante).join(", ")}]
bring_in = ${bringIn}
small_bet = ${smallBet}
big_bet = ${bigBet}
starting_stacks = [${stacks.join(", ")}]
actions = ['${actionsOf(hand).map(makePhhAction).join("', '")}']
players = [${players.map(makeString).join(", ")}]
finishing_stacks = [${stacks.map((stack, seat) => stack + hand.net(seat)).join(", ")}]
_bring_in_tie = '${bringInTie}'
`;
  if (cap !== "none") text += `_cap = ${cap}\n`;
  for (const [key, value] of Object.entries(fields)) text += `${key} = ${value}\n`;
  return text;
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
