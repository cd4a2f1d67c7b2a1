// A view's `toJSON()`, read as a view again.
import { InputError } from "../base/errors.js";
import { sketch } from "../base/sketch.js";
import type { View, ViewData } from "./contract.js";

/** A view as it is, or its `toJSON()` with the methods back: for code that takes a live view or a kept one. */
export function asView(view: View | ViewData): View {
  return typeof view?.upCards === "function" ? (view as View) : revived(view as ViewData);
}

function revived(data: ViewData): View {
  const lists = ["cards", "history", "upCards", "stackOf", "invested", "player"] as const;
  if (!data?.rules || !lists.every((key) => Array.isArray(data[key]))) {
    throw new InputError(`expected a view or its toJSON(), not ${sketch(data)}`);
  }
  const bySeat = <Value>(values: readonly Value[], seat: number): Value => {
    if (Number.isInteger(seat) && seat >= 0 && seat < data.seats) return values[seat]!;
    throw new RangeError(`there is no seat ${String(seat)}: this hand has seats 0 to ${data.seats - 1}`);
  };
  const byRank = (values: readonly number[], rank: number): number => {
    if (Number.isInteger(rank) && rank >= 1 && rank <= 13) return values[rank]!;
    throw new RangeError(`there is no rank ${String(rank)}: ranks go from 1 (ace) to 13 (king)`);
  };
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
    lowCards: (rank) => byRank(data.lowCards, rank),
    seen: (rank) => byRank(data.seen, rank),
    upCards: (seat) => [...bySeat(data.upCards, seat)],
    board: (seat) => bySeat(data.board, seat),
    isLive: (seat) => bySeat(data.isLive, seat),
    stackOf: (seat) => bySeat(data.stackOf, seat),
    invested: (seat) => bySeat(data.invested, seat),
    player: (seat) => bySeat(data.player, seat),
    toJSON: () => JSON.parse(JSON.stringify(data)) as ViewData,
  };
}
