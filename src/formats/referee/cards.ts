// The cards of a recorded hand, gathered before it is replayed: the engine needs its deal first.
import type { Card } from "../../game/cards.js";
import type { Deal } from "../../game/dealer.js";
import { makePhhCards, type PhhAction, type PhhCard } from "../phh.js";

export interface RecordedCards {
  /** Each seat's own cards in the order dealt, with what it showed later filled in. */
  readonly held: PhhCard[][];
  /** `undefined` if none was dealt. */
  community: PhhCard | undefined;
  /** For each seat, how many of its up cards were seen as they were dealt, before the first that was not. */
  readonly upSeen: number[];
  /** The seats that fold at some point. */
  folded: number;
  /** The first action whose cards cannot be right. Nothing after it is gathered. */
  fault: { readonly index: number; readonly reason: string } | null;
}

/** A seat as a hand history names it. */
export function playerName(seat: number): string {
  return `p${seat + 1}`;
}

/** Gathers the cards, and checks that none comes twice and that each show fits what was dealt. */
export function gatherCards(actions: readonly PhhAction[], seats: number): RecordedCards {
  const record: RecordedCards = {
    held: Array.from({ length: seats }, () => []),
    community: undefined,
    upSeen: Array<number>(seats).fill(0),
    folded: 0,
    fault: null,
  };
  const taken = new Set<Card>();
  const take = (cards: readonly PhhCard[]): string | null => {
    for (const card of cards) {
      if (card === null) continue;
      if (taken.has(card)) return `${makePhhCards([card])} has already been dealt`;
      taken.add(card);
    }
    return null;
  };

  const deal = (seat: number, cards: readonly PhhCard[]): string | null => {
    const fault = take(cards);
    if (fault !== null) return fault;
    const held = record.held[seat]!;
    for (const card of cards) {
      if (card !== null && held.length === 2 + record.upSeen[seat]!) record.upSeen[seat]!++;
      held.push(card);
    }
    return null;
  };

  const show = (seat: number, cards: readonly PhhCard[]): string | null => {
    const held = record.held[seat]!;
    const own = cards.filter((card) => card === null || card !== record.community);
    const revealed = own.filter((card) => card !== null && !held.includes(card));
    const repeats = own.some((card, index) => card !== null && own.indexOf(card) < index);
    if (repeats || own.length > held.length || revealed.length > held.filter((card) => card === null).length) {
      return `${playerName(seat)} was dealt ${makePhhCards(held) || "nothing"}`;
    }
    const fault = take(revealed);
    if (fault !== null) return fault;
    for (const card of revealed) {
      const place = own.indexOf(card);
      held[held[place] === null ? place : held.indexOf(null)] = card;
    }
    return null;
  };

  for (const [index, action] of actions.entries()) {
    let reason: string | null = null;
    if ("seat" in action && action.seat >= seats) reason = `the table has only ${seats} seats`;
    else if (action.kind === "deal") reason = deal(action.seat, action.cards);
    else if (action.kind === "show") reason = show(action.seat, action.cards);
    else if (action.kind === "fold") record.folded |= 1 << action.seat;
    else if (action.kind === "community") {
      reason = take(action.cards);
      if (reason === null && record.community === undefined) record.community = action.cards[0];
    }
    if (reason !== null) return { ...record, fault: { index, reason } };
  }
  return record;
}

/** Makes a deal give the recorded cards. Those that nobody saw, or that were never dealt, come from the rest. */
export function arrangeDeal(deal: Deal, { held, community, folded }: RecordedCards): void {
  deal.shuffle([0, 0, 0, 0], 0, held.length);
  if (held.length < 8) {
    deal.arrange(held);
    return;
  }
  // Eight seats take seventh street from the four spare cards, and then from those that folded seats never got.
  const hasFolded = (seat: number): boolean => ((folded >> seat) & 1) === 1;
  const sevenths =
    community === undefined
      ? held.filter((cards, seat) => cards.length > 6 || !hasFolded(seat)).map((cards) => cards[6] ?? null)
      : [community];
  const spare = sevenths.splice(0, 4);
  const known = held.map((cards) => Array.from({ length: 6 }, (_, index) => cards[index] ?? null));
  for (let index = 3; index < 6; index++) {
    for (let seat = 0; seat < 8; seat++) {
      if (hasFolded(seat) && held[seat]!.length <= index) known[seat]![index] = sevenths.shift() ?? null;
    }
  }
  deal.arrange(known, spare);
}
