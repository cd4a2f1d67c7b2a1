// A decision in plain words, for a bot that asks a language model.
import { formatCards } from "../game/cards.js";
import type { ActionName } from "../game/history.js";
import { describeLow } from "../game/low.js";
import { streetName } from "../game/rules.js";
import { hasCommunityCard, type View, type ViewData } from "./contract.js";

const GAME =
  "You are playing Razz: limit seven-card stud, where the lowest five of seven cards win. Aces are low, pairs are bad, " +
  "and straights and flushes do not count, so the best hand is 5-4-3-2-A. T is a ten. Everyone gets two cards down " +
  "and one up on third street, one up on each of fourth, fifth and sixth, and one down on seventh.";

/** What a seat did, to be followed by the chips that it added. */
const VERBS: Record<ActionName, string> = {
  bringIn: "brought in for",
  check: "checked",
  call: "called",
  bet: "bet",
  raise: "raised, adding",
  fold: "folded",
};

/**
 * A decision as plain text that a language model can act on: the game, the cards in sight, the betting so far, and
 * what each answer would cost. It takes a view, or a view's `toJSON()`.
 */
export function describeView(view: View | ViewData): string {
  const data = "toJSON" in view ? view.toJSON() : view;
  const { rules, cards } = data;
  const cap = rules.cap === "none" ? "Raises are not capped" : `A street allows at most ${rules.cap} bets`;
  const shared = hasCommunityCard(data);
  const down = [...cards.slice(0, 2), ...(shared ? [] : cards.slice(6))];
  return [
    GAME,
    `The ante is ${rules.ante}. A bet is ${rules.smallBet} on third and fourth street, and ${rules.bigBet} after that. ${cap}.`,
    "",
    `It is ${streetName(data.street)}. You are seat ${data.seat}.`,
    `Your hidden cards: ${formatCards(down)}. Your low so far, with your up cards: ${describeLow(data.low)}.`,
    ...(shared ? [`The deck ran short, so everyone's seventh card is ${formatCards(cards.slice(6))}.`] : []),
    ...data.upCards.map((_, seat) => describeSeat(data, seat)),
    "",
    ...describeBetting(data),
    `The pot is ${data.pot}. Players still to act after you: ${data.toAct}.`,
    "",
    "Your choices:",
    ...describeChoices(data),
  ].join("\n");
}

function describeSeat(data: ViewData, seat: number): string {
  const name = seat === data.seat ? `Seat ${seat} (you)` : `Seat ${seat}`;
  const board = formatCards(data.upCards[seat]!);
  if (!data.isLive[seat]) return `${name} folded, and showed ${board}.`;
  const stack = data.stackOf[seat]!;
  const chips = data.rules.stack === "deep" ? "" : stack === 0 ? ", and is all-in" : `, with a stack of ${stack}`;
  return `${name} shows ${board}${chips}.`;
}

function describeBetting({ street: now, seat: me, history }: ViewData): string[] {
  const lines: string[] = [];
  for (let street = 3; street <= now; street++) {
    const actions = history
      .filter((each) => each.street === street)
      .map(({ seat, action, chips }) => {
        return `${seat === me ? "you" : `seat ${seat}`} ${VERBS[action]}${chips > 0 ? ` ${chips}` : ""}`;
      });
    lines.push(`Betting on ${streetName(street)}: ${actions.join("; ") || "none"}.`);
  }
  return lines;
}

function describeChoices(data: ViewData): string[] {
  const { toCall } = data;
  const cost = (chips: number): string => `costs ${chips}${chips === data.stack ? ", all that you have" : ""}`;
  const raise = data.canRaise ? [`${data.bets === 0 ? "bet" : "raise"}: ${cost(costOfRaise(data))}`] : [];
  if (data.isBringIn) return [`call: post the bring-in, which ${cost(toCall)}`, ...raise];
  if (toCall === 0) return ["check: costs nothing", ...raise];
  return ["fold: give up the pot", `call: ${cost(toCall)}`, ...raise];
}

/** A raise goes one bet above the last full one. Neither a small bring-in nor an all-in of under half a bet is that. */
export function costOfRaise({ rules, street, history, betSize, seat: me, seats, stack }: ViewData): number {
  const putIn = Array<number>(seats).fill(0);
  let level = street === 3 && rules.bringIn === rules.smallBet ? betSize : 0;
  for (const { seat, action, chips } of history.filter((each) => each.street === street)) {
    const total = (putIn[seat]! += chips);
    if ((action === "bet" || action === "raise") && 2 * (total - level) >= betSize) level = total;
  }
  return Math.min(stack, level + betSize - putIn[me]!);
}
