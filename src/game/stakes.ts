import { MAX_BETS, mostBet, type Rules } from "./rules.js";

/** What a hand is played for: the rules, and what follows from them and from the stacks. It never changes. */
export class Stakes {
  readonly rules: Rules;
  readonly seats: number;
  /** By seat: its ante, or all that it has if that is less; and what it then has to bet with. */
  readonly antes: readonly number[];
  readonly limits: readonly number[];
  readonly allAntes: number;
  readonly equalAntes: boolean;
  /** The set of seats that have chips after the ante. */
  readonly able: number;
  readonly cap: number;
  readonly bySuit: boolean;
  /** The bring-in is less than a full bet, so its player may have a choice. */
  readonly hasSmallBringIn: boolean;
  /** Nobody can run out of chips, so the rules for all-ins can be skipped. */
  readonly deep: boolean;

  constructor(rules: Rules, stacks: readonly number[], antes?: readonly number[]) {
    this.rules = rules;
    this.seats = stacks.length;
    this.antes = stacks.map((stack, seat) => Math.min(antes?.[seat] ?? rules.ante, stack));
    this.limits = stacks.map((stack, seat) => stack - this.antes[seat]!);
    this.allAntes = this.antes.reduce((sum, ante) => sum + ante);
    this.equalAntes = this.antes.every((ante) => ante === this.antes[0]);
    this.able = this.limits.reduce((seats, limit, seat) => seats | (+(limit > 0) << seat), 0);
    this.cap = rules.cap === "none" ? 4 * MAX_BETS : rules.cap;
    this.bySuit = rules.bringInTie === "suit";
    this.hasSmallBringIn = rules.bringIn < rules.smallBet;
    this.deep = this.limits.every((limit) => limit > mostBet(rules));
  }
}
