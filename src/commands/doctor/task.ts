import { isPromise } from "../../bot/answer.js";
import type { Player } from "../../bot/contract.js";
import { AFTER_HAND, BEFORE_PLAY } from "../../bot/fault.js";
import { viewOf } from "../../bot/view.js";
import { writeSpot } from "../../kit/spot-lines.js";
import { withStandIns } from "../../match/stand-in.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { objectionTo } from "../../pool/loaded-bots.js";
import { Cut, type FaultReport, type Task } from "../../pool/task.js";
import { AIMS, type Trial } from "./trials.js";

/** What the bot in slot 0 did in some rounds of a trial. */
export interface Observed {
  hands: number;
  decisions: number;
  /** The decisions that the trial is there for. */
  reached: number;
  totalMs: number;
  slowestMs: number;
  /** The fault that ended these rounds, and the lines of the spot that it came in if it came in a decision. */
  fault: FaultReport | null;
  spot: string | null;
  /** Why the bot would not sit at this table, if it would not. */
  refusal?: string;
}

export function nothingObserved(): Observed {
  return { hands: 0, decisions: 0, reached: 0, totalMs: 0, slowestMs: 0, fault: null, spot: null };
}

/** Plays rounds of one trial, counting and timing the decisions of the bot in slot 0. */
export default async function observe(context: TaskContext, task: Task<Trial>): Promise<Observed> {
  const { aim, rules, partners } = task.input;
  const observed = nothingObserved();
  const terms = { ...context.job.terms, seats: partners.length + 1, duplicate: false, rules };
  const { refusal } = await objectionTo(terms, context.bots.at(task.tables[0]!, 0));
  if (refusal !== undefined) return { ...observed, refusal };
  const match = context.makeMatch(
    {
      onHand() {
        observed.hands++;
      },
      onFault({ call }) {
        if (call.hand !== BEFORE_PLAY && call.step !== AFTER_HAND) observed.spot = writeSpot(viewOf(match.hand));
      },
    },
    terms,
  );

  const timed = (player: Player): Player => ({
    act(view) {
      observed.decisions++;
      observed.reached += +AIMS[aim](match.hand);
      const began = performance.now();
      const stop = <T>(answer: T): T => {
        const ms = performance.now() - began;
        observed.totalMs += ms;
        observed.slowestMs = Math.max(observed.slowestMs, ms);
        return answer;
      };
      const answer = player.act(view);
      return isPromise(answer) ? answer.then(stop) : stop(answer);
    },
    onHandEnd: (result) => player.onHandEnd?.(result),
  });

  try {
    // One match at a time, so that a decision's time is not that of a whole batch.
    await context.play({ ...task, alone: true }, task.to - task.from, () => ({
      match,
      begin(index) {
        const fixture = context.fixture(task, task.from + index, task.tables[0]!);
        return { ...fixture, loadedBots: fixture.loadedBots.with(0, withStandIns(fixture.loadedBots[0]!, timed)) };
      },
      end: () => {},
    }));
  } catch (error) {
    if (!(error instanceof Cut && error.outcome.kind === "fault")) throw error;
    observed.fault = error.outcome.fault;
  }
  return observed;
}
