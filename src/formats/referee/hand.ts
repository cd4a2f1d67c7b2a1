import type { Hand } from "../../game/hand.js";
import { MAX_STACK } from "../../game/rules.js";
import { makePhhAction, type PhhCard } from "../phh-action.js";
import type { PhhHand } from "../phh.js";
import { gatherCards, playerName } from "./cards.js";
import { checkPayout, MOST_DECIMALS, type PaidPot, payPots, scaleOf } from "./payout.js";
import { type RecordedTable, Referee } from "./referee.js";

/** Whether a recorded hand follows the rules. `field` and `index` say where in the record the reason lies. */
export type Judgement =
  | { readonly kind: "agree"; readonly raked?: true }
  | { readonly kind: "differ" | "unjudged"; readonly reason: string; readonly field: string; readonly index?: number };

/** A recorded hand, played through the engine. */
export interface PhhReplay {
  readonly verdict: Judgement;
  /**
   * The engine, where the record ends or first leaves the rules. It holds stand-ins for unseen cards and knows nothing
   * of mucks, so take cards from `cards` and winnings from `pots`.
   */
  readonly hand: Hand;
  /** How many of the engine's chips make one unit of the record's amounts: 100 for dollars and cents. */
  readonly scale: number;
  /** Each seat's cards in the order dealt, a community card too; `null` for one that nobody saw. */
  readonly cards: readonly (readonly PhhCard[])[];
  /** The seats that mucked, in that order. */
  readonly mucks: readonly number[];
  /** The main pot and the side pots, or `null` if the hand does not get that far or cannot be paid. */
  readonly pots: readonly PaidPot[] | null;
}

function tableOf(record: PhhHand, scale: number): RecordedTable {
  // A stack beyond the engine's integers plays like the largest within them, unless the hand gets to the bottom of it.
  const chips = (amount: number): number => Math.min(Math.round(amount * scale), MAX_STACK);
  const stacks = record.startingStacks.map(chips);
  const antes = record.antes.map(chips);
  const rules = {
    ante: Math.max(...antes),
    bringIn: chips(record.bringIn),
    smallBet: chips(record.smallBet),
    bigBet: chips(record.bigBet),
    bringInTie: record.bringInTie,
    cap: record.cap,
    stack: stacks,
  };
  return { rules, stacks, antes, scale };
}

/** Plays a recorded hand through the engine, checking every card, turn and amount, and then what was paid. */
export function replayPhh(record: PhhHand): PhhReplay {
  const { actions, antes, startingStacks, anteTrimming } = record;
  const amounts = [record.bringIn, record.smallBet, record.bigBet, ...antes, ...startingStacks];
  for (const action of actions) if (action.kind === "raise") amounts.push(action.to);
  const exactScale = scaleOf(amounts);
  const scale = exactScale ?? 1;
  const table = tableOf(record, scale);
  const recorded = gatherCards(actions, startingStacks.length);
  const referee = new Referee(table, actions, recorded);
  const { hand, mucks } = referee;

  const cardsNow = (): PhhCard[][] =>
    recorded.held.map((held, seat) =>
      Array.from({ length: hand.cardsHeld(seat) }, (_, index) =>
        index === 6 && hand.community >= 0 ? (recorded.community ?? null) : (held[index] ?? null),
      ),
    );
  const stop = (verdict: Judgement): PhhReplay => ({ verdict, hand, scale, cards: cardsNow(), mucks, pots: null });
  const unjudged = (field: string, reason: string): PhhReplay => stop({ kind: "unjudged", field, reason });
  const outgrowsEngine = (): boolean =>
    startingStacks.some(
      (stack, seat) =>
        stack * scale > MAX_STACK && hand.stackOf(seat) <= 2 * Math.max(table.rules.smallBet, table.rules.bigBet),
    );
  const tooLarge = `a player could put in more than ${MAX_STACK.toLocaleString("en")} of its smallest chips`;

  if (exactScale === null) return unjudged("actions", `an amount has more than ${MOST_DECIMALS} decimals`);
  for (const [index, action] of actions.entries()) {
    const fault = index === recorded.fault?.index ? recorded.fault.reason : referee.step(action);
    if (fault === null) continue;
    if (outgrowsEngine()) return unjudged("starting_stacks", tooLarge);
    const reason = `action ${index + 1}, '${makePhhAction(action).slice(0, 80)}': ${fault}`;
    return stop({ kind: "differ", field: "actions", index, reason });
  }
  if (outgrowsEngine()) return unjudged("starting_stacks", tooLarge);
  const toCome = referee.stillToCome();
  if (toCome !== null) return unjudged("actions", `it stops early: ${toCome}`);
  const short = anteTrimming ? -1 : antes.findIndex((ante, seat) => ante > startingStacks[seat]!);
  if (short >= 0)
    return unjudged("antes", `${playerName(short)}'s ante is short, and ante_trimming_status is not true`);

  const cards = cardsNow();
  const deadChips = table.antes.map((ante) => (anteTrimming ? 0 : ante));
  const pots = payPots(hand, { cards, mucks, deadChips });
  if (pots.some(({ winners }) => winners === 0)) return unjudged("actions", "a card that nobody saw decides a pot");
  return { verdict: checkPayout(record, hand, { pots, deadChips, scale }), hand, scale, cards, mucks, pots };
}
