// Learns habits from finished hands, by setting what each opponent did against what a sensible player would have done
// behind the same board. A run of bad cards therefore does not pass for a habit of folding.
import { type HandResult, rankOf, type Rules } from "razz-arena";
import { Habits, Policy } from "../equity/habits.ts";
import { Range } from "../equity/range.ts";
import { type Turn, turnsOf } from "../equity/turns.ts";

export class Notes {
  /** The stakes, which a result does not give. Nothing is learned until a view has shown them. */
  rules: Rules | null = null;
  private readonly habits: Habits[] = [];
  private readonly range = new Range();

  habitsOf(player: number): Habits {
    return (this.habits[player] ??= new Habits());
  }

  study(result: HandResult): void {
    if (this.rules === null) return;
    const upCards = Array.from({ length: result.seats }, (_, seat) => result.upCards(seat));
    const unseen = Array<number>(13).fill(4);
    for (const cards of upCards) for (const card of cards) unseen[rankOf(card) - 1]!--;
    const turns = turnsOf(result.history, upCards, this.rules);
    for (let seat = 0; seat < result.seats; seat++) {
      if (seat === result.seat) continue;
      // Cards shown down are left out: only hands that did not fold get there, so they are no fair sample.
      const habits = this.habitsOf(result.player(seat));
      this.range.reset(unseen);
      for (const turn of turns) if (turn.seat === seat) this.studyTurn(turn, habits);
    }
  }

  private studyTurn(turn: Turn, habits: Habits): void {
    const sensible = new Policy(turn);
    const folding = this.range.mean(turn, (outlook) => sensible.folds(outlook));
    const raising = this.range.mean(turn, (outlook) => (1 - sensible.folds(outlook)) * sensible.raises(outlook));
    this.range.narrow(turn, habits.policy(turn));
    const { folds, raises } = habits.tallies(turn);
    if (turn.price > 0) folds.add(turn.did === "fold", folding);
    if (turn.canRaise && turn.did !== "fold") raises.add(turn.did === "raise", raising / (1 - folding));
  }
}
