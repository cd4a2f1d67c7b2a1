// The practice run behind an entrant's page, on a thread.
import { AFTER_HAND, BEFORE_PLAY } from "../../bot/fault.js";
import { type HandStory, storyOf } from "../../formats/story.js";
import type { Match, MatchListener } from "../../match/match.js";
import type { TaskContext } from "../../play/tasks/context.js";
import type { FaultReport, Task } from "../../pool/task.js";

/** A hand, and the entry's seat in it. */
interface SeenHand {
  readonly story: HandStory;
  readonly seat: number;
}

/** One fault, and the hand of it if it came in a decision. */
export interface Finding {
  readonly fault: FaultReport;
  hand?: SeenHand | undefined;
}

export interface Practice {
  hands: number;
  faults: number;
  /** The first of each different fault. */
  readonly findings: Finding[];
  /** By table, the hand with the most actions. */
  readonly longest: Map<number, SeenHand>;
}

/** A message may quote its hand, and so be new each time. */
const MOST_OF_A_LINE = 3;
const MOST_FINDINGS = 20;

/** Adds a fault, unless its like is there already. */
export function noteFinding(findings: Finding[], finding: Finding): boolean {
  const { kind, where, message } = finding.fault;
  const alike = findings.filter(({ fault }) => fault.kind === kind && fault.where === where);
  const isNew = alike.length < MOST_OF_A_LINE && !alike.some(({ fault }) => fault.message === message);
  return isNew && findings.length < MOST_FINDINGS && findings.push(finding) > 0;
}

/** Plays rounds with the entry in slot 0 of each table. */
export default async function practise(context: TaskContext, task: Task): Promise<Practice> {
  const { entries, tables } = context.job;
  const practice: Practice = { hands: 0, faults: 0, findings: [], longest: new Map() };
  const seen = ({ hand, slots, table }: Match): SeenHand => {
    const names = Array.from(slots.subarray(0, hand.seats), (slot) => entries[tables[table]![slot]!]!.name);
    return { story: storyOf(hand, names), seat: slots.indexOf(0) };
  };
  const listen = (): MatchListener => {
    const awaitingHand: Finding[] = [];
    return {
      onFault(fault) {
        practice.faults++;
        const finding = { fault: context.bots.report(fault) };
        const isDecision = fault.call.hand !== BEFORE_PLAY && fault.call.step !== AFTER_HAND;
        if (noteFinding(practice.findings, finding) && isDecision) awaitingHand.push(finding);
      },
      onHand(match) {
        // In a freezeout, the others play on without it.
        if (!match.slots.subarray(0, match.hand.seats).includes(0)) return;
        practice.hands++;
        for (const finding of awaitingHand.splice(0)) finding.hand = seen(match);
        if (match.hand.history.length > (practice.longest.get(match.table)?.story.actions.length ?? 0))
          practice.longest.set(match.table, seen(match));
      },
    };
  };
  await context.playRounds(
    task,
    listen,
    () => {},
    () => {},
  );
  return practice;
}
