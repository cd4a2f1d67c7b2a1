// A view as 32-bit integers, which a sandbox or a process reads many times more quickly than JSON.
// docs/formats.md gives the same layout. Programs ask for it by its version, so another layout is another version.
import type { View } from "../bot/contract.js";
import { type Card, rankOf } from "../game/cards.js";
import { ACTION_NAMES } from "../game/history.js";
import type { Rules } from "../game/rules.js";

export const PACKING = 1;

/** Where each part begins. A card or a seat that is not there is -1. */
export const enum At {
  Length,
  /** The rules go as JSON, apart from the view. This is their place in a list. */
  Rules,
  Seat,
  Seats,
  Street,
  Pot,
  ToCall,
  BetSize,
  CanRaise,
  Bets,
  IsBringIn,
  Low,
  RankMask,
  ToAct,
  Stack,
  BringInSeat,
  LastRaiser,
  OpponentCount,
  /** These two have seven each. As many cards are dealt as `Street` says. */
  Cards,
  Opponents = 25,
  /** These two have 13 each, from the ace up. */
  LowCards = 32,
  Seen = 45,
  /** A block for each seat, and then one for each action. */
  Blocks = 58,
}

export const enum OfSeat {
  IsLive,
  Player,
  Stack,
  Invested,
  Board,
  /** How many of the four up cards are dealt. */
  Shown,
  UpCards,
  Size = 10,
}

export const enum OfAction {
  Seat,
  Street,
  /** Its place in `ACTION_NAMES`. */
  Action,
  Chips,
  Size,
}

let cells = new Int32Array(1024);

/** Packs views one after another, and lists their different rules. The next call writes over the bytes. */
export function packViews(views: readonly View[]): { bytes: Uint8Array; rules: Rules[] } {
  const rules: Rules[] = [];
  let end = 0;
  for (const view of views) {
    const place = rules.indexOf(view.rules);
    end = packAt(end, view, place < 0 ? rules.push(view.rules) - 1 : place);
  }
  return { bytes: new Uint8Array(cells.buffer, 0, 4 * end), rules };
}

/** Gives where the view ends. It reads the public view alone, and writes every cell, so no hidden card gets in. */
function packAt(at: number, view: View, rules: number): number {
  const { seat: me, seats, cards, opponents, rankMask, history } = view;
  const length = At.Blocks + OfSeat.Size * seats + OfAction.Size * history.length;
  if (at + length > cells.length) {
    const before = cells;
    (cells = new Int32Array(2 * (at + length))).set(before);
  }
  cells[at + At.Length] = length;
  cells[at + At.Rules] = rules;
  cells[at + At.Seat] = me;
  cells[at + At.Seats] = seats;
  cells[at + At.Street] = view.street;
  cells[at + At.Pot] = view.pot;
  cells[at + At.ToCall] = view.toCall;
  cells[at + At.BetSize] = view.betSize;
  cells[at + At.CanRaise] = +view.canRaise;
  cells[at + At.Bets] = view.bets;
  cells[at + At.IsBringIn] = +view.isBringIn;
  cells[at + At.Low] = +view.low;
  cells[at + At.RankMask] = rankMask;
  cells[at + At.ToAct] = view.toAct;
  cells[at + At.Stack] = view.stack;
  cells[at + At.BringInSeat] = view.bringInSeat ?? -1;
  cells[at + At.LastRaiser] = view.lastRaiser ?? -1;
  cells[at + At.OpponentCount] = opponents.length;
  writeList(at + At.Cards, 7, cards);
  writeList(at + At.Opponents, 7, opponents);
  for (let bit = 0, held = 0; bit < 13; bit++) {
    cells[at + At.LowCards + bit] = held += (rankMask >> bit) & 1;
    cells[at + At.Seen + bit] = 0;
  }

  let block = at + At.Blocks;
  for (let seat = 0; seat < seats; seat++, block += OfSeat.Size) {
    const up = view.upCards(seat);
    cells[block + OfSeat.IsLive] = +view.isLive(seat);
    cells[block + OfSeat.Player] = view.player(seat);
    cells[block + OfSeat.Stack] = view.stackOf(seat);
    cells[block + OfSeat.Invested] = view.invested(seat);
    cells[block + OfSeat.Board] = +view.board(seat);
    cells[block + OfSeat.Shown] = up.length;
    writeList(block + OfSeat.UpCards, 4, up);
    for (const card of seat === me ? cards : up) cells[at + At.Seen + rankOf(card) - 1]!++;
  }
  for (const { seat, street, action, chips } of history) {
    cells[block + OfAction.Seat] = seat;
    cells[block + OfAction.Street] = street;
    cells[block + OfAction.Action] = ACTION_NAMES.indexOf(action);
    cells[block + OfAction.Chips] = chips;
    block += OfAction.Size;
  }
  return block;
}

function writeList(at: number, room: number, list: readonly (Card | number)[]): void {
  for (let index = 0; index < room; index++) cells[at + index] = index < list.length ? +list[index]! : -1;
}
