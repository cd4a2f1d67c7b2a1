// The contract between the arena and a bot.
import { InputError, sketch } from "../base/errors.js";
import type { Card } from "../game/cards.js";
import type { Action } from "../game/history.js";
import type { Low } from "../game/low.js";
import type { Rules } from "../game/rules.js";

/** What a player can see when it is its turn. It is good only until it is answered: keep `toJSON()` instead. */
export interface View {
  /** My seat. Seat 0 is on the dealer's left. */
  readonly seat: number;
  /** How many were dealt in. */
  readonly seats: number;
  /** 3 to 7. */
  readonly street: number;
  readonly rules: Rules;
  /** All chips in so far. */
  readonly pot: number;
  /** What `"call"` costs me. */
  readonly toCall: number;
  /** The size of a bet on this street. */
  readonly betSize: number;
  readonly canRaise: boolean;
  /** Full bets on this street. */
  readonly bets: number;
  /** True when the choice is between posting the bring-in (`"call"`) and opening for a full bet (`"raise"`). */
  readonly isBringIn: boolean;
  /** My cards in the order dealt, a community card too. */
  readonly cards: Card[];
  /** The value of my cards. */
  readonly low: Low;
  /** My ranks as 13 bits, ace lowest. */
  readonly rankMask: number;
  /** How many different ranks I hold up to this one (1 to 13). */
  lowCards(rank: number): number;
  /** What a seat shows, or showed before it folded, without a community card. */
  upCards(seat: number): Card[];
  /** The value of a seat's up cards. */
  board(seat: number): Low;
  /** How many cards of this rank I have seen: mine, all boards, folded ones too, and a community card once. */
  seen(rank: number): number;
  /** The other live seats. */
  readonly opponents: number[];
  isLive(seat: number): boolean;
  /** How many must still act after me if I call. */
  readonly toAct: number;
  /** My chips behind. */
  readonly stack: number;
  stackOf(seat: number): number;
  /** The chips that a seat has put in over this hand, its ante too. */
  invested(seat: number): number;
  readonly bringInSeat: number | null;
  /** The last seat to bet or raise in this hand, on any street. A bring-in is neither. */
  readonly lastRaiser: number | null;
  /** A number for who sits there, stable through the match. */
  player(seat: number): number;
  /** This hand so far. */
  readonly history: Action[];
  /** A copy to keep. */
  toJSON(): ViewData;
}

/** Plain data in place of a live object: each method becomes a list, by seat or by rank. */
type Snapshot<T> = {
  -readonly [K in Exclude<keyof T, "toJSON">]: T[K] extends (index: number) => infer Value ? Value[] : T[K];
};

/** A view as plain data. `upCards[seat]` is `upCards(seat)`, and `seen[rank]` is `seen(rank)`, with 0 at index 0. */
export type ViewData = Snapshot<View>;

/** Whether the seventh card is one for all, as the deck ran short. A fold spares that seat's later cards. */
export function hasCommunityCard({ street, seats, history }: Pick<View, "street" | "seats" | "history">): boolean {
  if (street < 7 || seats < 8) return false;
  return history.reduce((dealt, each) => dealt - (each.action === "fold" ? 7 - each.street : 0), 7 * seats) > 52;
}

/** How a hand ended. It is good only until `onHandEnd` is done: keep `toJSON()` instead. */
export interface HandResult {
  /** My seat in this hand. */
  readonly seat: number;
  readonly seats: number;
  readonly history: Action[];
  player(seat: number): number;
  upCards(seat: number): Card[];
  /** All of a seat's cards if it reached the showdown, and otherwise `null`. */
  shown(seat: number): Card[] | null;
  /** The chips that a seat won, or lost if below 0. */
  net(seat: number): number;
  toJSON(): HandResultData;
}

/** A hand's result as plain data, with a list by seat for each method. */
export type HandResultData = Snapshot<HandResult>;

/** A mixed strategy, which the arena samples. Weights are 0 or more, and need not add up to 1. */
export interface Weights {
  readonly fold?: number | undefined;
  readonly call?: number | undefined;
  readonly raise?: number | undefined;
}

/**
 * An intention, which is always legal. `"fold"` (or `"check"`) puts in nothing that it need not, `"call"` matches the
 * bet, and `"raise"` (or `"bet"`) calls when no raise is allowed.
 */
export type Answer = "fold" | "check" | "call" | "bet" | "raise" | Weights;

/** One bot in one match and rotation. It may learn as it goes, but must share nothing that changes with other players. */
export interface Player {
  act(view: View): Answer | PromiseLike<Answer>;
  /** Called after every hand, also one that this player folded. */
  onHandEnd?(result: HandResult): unknown;
}

/** The parameters of a bot that does not say what its own are. */
// oxlint-disable-next-line typescript/no-explicit-any -- they come from a config, and an author may leave them untyped
export type AnyParams = Record<string, any>;

/** What a bot is given to make a player. */
export interface Setup<Params = AnyParams> {
  /** The entry's `params`, read-only. */
  readonly params: Readonly<Params>;
  /** The player's seeded stream: a number from 0 up to, but not including, 1. */
  readonly random: () => number;
  /** The entry's data files, by their paths in the config. All its players on a worker get the same bytes. */
  readonly files: Readonly<Record<string, Uint8Array>>;
  /** The config's `timeout`, for a bot that waits for a server. It is absent in the sandbox, and from `makePlayer`. */
  readonly timeoutMs?: number | undefined;
  /** True in a freezeout, where the seats, the stacks and the stakes change from hand to hand. */
  readonly isFreezeout?: boolean;
}

/** A table that a bot is about to be seated at. */
export interface Table {
  readonly seats: number;
  /** In a freezeout, `stack` is what each seat begins with. */
  readonly rules: Rules;
  /** In a freezeout, the stakes of each level. Otherwise it is empty. */
  readonly levels: readonly Rules[];
}

/** What a bot says against a table. With a `refusal` it is not seated. A `warning` goes into the run's summary. */
export interface Objection {
  readonly refusal?: string | undefined;
  readonly warning?: string | undefined;
}

/** A bot: the default export of its module, which makes a new player for each match and rotation. */
export interface Bot<Params = AnyParams> {
  (setup: Setup<Params>): Player | PromiseLike<Player>;
  /** Called before any hand is dealt. It returns nothing for a table that the bot can play. */
  checkTable?(table: Table, setup: Pick<Setup<Params>, "params" | "files">): Objection | undefined;
}

/** Gives a bot its types, and a `checkTable` if it has one. */
export function defineBot<Params = AnyParams>(bot: Bot<Params>, more?: Pick<Bot<Params>, "checkTable">): Bot<Params> {
  return Object.assign(bot, more);
}

/** A view as it is, or its `toJSON()` with the methods back: for code that takes a live view or a kept one. */
export function asView(view: View | ViewData): View {
  return typeof view?.upCards === "function" ? (view as View) : revived(view as ViewData);
}

function revived(data: ViewData): View {
  const lists = ["cards", "history", "upCards", "stackOf", "invested", "player"] as const;
  if (!data?.rules || !lists.every((key) => Array.isArray(data[key]))) {
    throw new InputError(`expected a view or its toJSON(), not ${sketch(data)}`);
  }
  // As in a live view, each list is new at each read, so a bot may sort it.
  return {
    ...data,
    get cards() {
      return [...data.cards];
    },
    get opponents() {
      return [...data.opponents];
    },
    get history() {
      return data.history.map((action) => ({ ...action }));
    },
    lowCards: (rank) => data.lowCards[checkRank(rank)]!,
    seen: (rank) => data.seen[checkRank(rank)]!,
    upCards: (seat) => [...data.upCards[checkSeat(data, seat)]!],
    board: (seat) => data.board[checkSeat(data, seat)]!,
    isLive: (seat) => data.isLive[checkSeat(data, seat)]!,
    stackOf: (seat) => data.stackOf[checkSeat(data, seat)]!,
    invested: (seat) => data.invested[checkSeat(data, seat)]!,
    player: (seat) => data.player[checkSeat(data, seat)]!,
    toJSON: () => JSON.parse(JSON.stringify(data)) as ViewData,
  };
}

export function checkSeat(hand: { readonly seats: number }, seat: number): number {
  if (typeof seat === "number" && seat >>> 0 === seat && seat < hand.seats) return seat;
  throw new RangeError(`there is no seat ${String(seat)}: this hand has seats 0 to ${hand.seats - 1}`);
}

export function checkRank(rank: number): number {
  if (typeof rank === "number" && rank >>> 0 === rank && rank >= 1 && rank <= 13) return rank;
  throw new RangeError(`there is no rank ${String(rank)}: ranks go from 1 (ace) to 13 (king)`);
}
