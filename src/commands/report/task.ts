// The practice run behind an entrant's page, on a thread.
import { isBreakdown } from "../../bot/fault.js";
import { type HandStory, storyOf } from "../../formats/story.js";
import type { MatchListener } from "../../match/match.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { isAt, momentOf, namesBySeat } from "../../play/tasks/replay.js";
import type { FaultReport, Task } from "../../pool/task.js";

/** A hand, and the entry's seat in it. */
interface SeenHand {
  readonly story: HandStory;
  readonly seat: number;
}

export interface Practice {
  hands: number;
  faults: number;
  /** The first of each different fault, with its hand if it came in a decision. */
  readonly findings: { readonly fault: FaultReport; hand?: SeenHand }[];
  /** By table, the hand with the most actions. */
  readonly longest: Map<number, SeenHand>;
  /** Why the entry did not load, if it did not. */
  readonly unloadable: FaultReport | undefined;
}

/** A message may quote its hand, and so be new each time. */
const MOST_OF_A_LINE = 3;
const MOST_FINDINGS = 20;

/** Plays rounds with the entry in slot 0 of each table, and adds them to its practice so far. */
export default async function practise(context: TaskContext, task: Task<Practice>): Promise<Practice> {
  const practice = task.input;
  const { findings, longest } = practice;
  const listen = (): MatchListener => ({
    onFault(met) {
      practice.faults++;
      const fault = context.bots.report(met);
      const alike = findings.filter((other) => other.fault.kind === fault.kind && other.fault.where === fault.where);
      const isNew = alike.length < MOST_OF_A_LINE && !alike.some((other) => other.fault.message === fault.message);
      // A breakdown is met here only once it is stored, and so is a finding already.
      if (isNew && findings.length < MOST_FINDINGS && !isBreakdown(fault)) findings.push({ fault });
    },
    onHand(match) {
      const { round, table, rotation, handIndex, hand, slots } = match;
      const seat = slots.subarray(0, hand.seats).indexOf(0);
      // In a freezeout, the others play on without it.
      if (seat < 0) return;
      practice.hands++;
      const seen = (): SeenHand => ({ story: storyOf(hand, namesBySeat(context.job, match)), seat });
      for (const finding of findings) {
        const { call } = finding.fault;
        const isDecision = call !== null && typeof momentOf(call) === "number";
        if (isDecision && isAt(call, { round, table, rotation, hand: handIndex })) finding.hand = seen();
      }
      if (hand.history.length > (longest.get(table)?.story.actions.length ?? 0)) longest.set(table, seen());
    },
  });
  await context.playRounds(task, listen);
  return practice;
}
