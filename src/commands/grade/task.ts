// The task that grades recorded hands. Its range counts hands, and not rounds, so that one long match still spreads
// over the workers. It loads the opponent alone.
import { isOutage } from "../../base/errors.js";
import type { Mixture } from "../../bot/answer.js";
import { CallCell, faultOf, IDLE } from "../../bot/fault.js";
import { keyOf } from "../../game/keys.js";
import { Stream } from "../../game/stream.js";
import { dealNumbered, handOf, type State, stateAt } from "../../kit/state.js";
import { stakesOf } from "../../kit/table.js";
import type { LoadedBot } from "../../match/chair.js";
import type { Terms } from "../../match/terms.js";
import { Asker, ImaginedFault, type Subject, timed } from "../../play/asker.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { Cut, type Task } from "../../pool/task.js";
import type { GradedHand } from "../../standings/grade.js";
import { Grader, knownAnswers, NotKnown, playedHands, UNSTEADY } from "./grader.js";

const TRIED_HANDS = 1000;
/** A quick opponent has answered them all before it can be timed. */
const TIMED_MS = 400;
const OTHER_PLAYERS = [1, 0, 7, 6, 5, 4, 3, 2];

/** The opponent's entry, and the first of its slots. The bot's are 0. */
const OPPONENT = 1;

/** The graded hands, or why the opponent is no known one. */
export type Graded = GradedHand[] | string;

/** A thread keeps an instance for imagined hands, apart from the one that plays the real ones. */
const instances = new WeakMap<TaskContext, Map<number, LoadedBot>>();

/** With an empty range, it tries the opponent out. */
export default async function gradeHands(context: TaskContext, task: Task<{ effort: number }>): Promise<Graded> {
  const { currentCall, bots } = context;
  const { terms } = context.job;
  if (!instances.has(context)) instances.set(context, new Map());
  await bots.load([OPPONENT], instances.get(context)!);
  const spare = new Map<number, LoadedBot>();
  if (task.from === task.to) await bots.load([OPPONENT], spare);
  const beat = (): number => currentCall[CallCell.Beat]!++;
  const subject = { loadedBot: instances.get(context)!.get(OPPONENT)!, beat };
  // From here on the watchdog blames the opponent.
  currentCall[CallCell.Table] = 0;
  currentCall[CallCell.Step] = OPPONENT;
  currentCall[CallCell.Returned] = IDLE;
  currentCall[CallCell.Matches] = 1;
  try {
    const graded: GradedHand[] = [];
    if (task.from === task.to) {
      await tryOut(timed(subject, TIMED_MS, context.tell), { loadedBot: spare.get(OPPONENT)!, beat }, terms);
      return graded;
    }
    const key = keyOf(terms.seed, "grade");
    const opponent = await new Asker(subject).open(key);
    const grader = new Grader(opponent, key, task.input.effort);
    for (const { number, hand, seat } of playedHands(terms, task.known!, task.from, task.to))
      graded.push(grader.grade(hand, seat, number));
    opponent.close();
    return graded;
  } catch (error) {
    if (error instanceof NotKnown) return error.message;
    if (!(error instanceof ImaginedFault)) throw error;
    const call = { round: 0, table: 0, rotation: 0, hand: 0, step: 0, slot: OPPONENT };
    const fault = bots.report(faultOf(call, error.cause));
    throw new Cut({ kind: "fault", fault: { ...fault, message: `${fault.message}\n  ${error.message}` } });
  } finally {
    spare.get(OPPONENT)?.close?.();
    currentCall[CallCell.Step] = IDLE;
    currentCall[CallCell.Matches] = 0;
  }
}

/**
 * Throws unless the opponent answers from the view alone, which is more than that it repeats its play. A second instance
 * is asked the first one's questions among other players and in a random order, so that memory shows, even within a hand.
 */
async function tryOut(subject: Subject, other: Subject, { rules, seats, seed }: Terms): Promise<void> {
  const key = keyOf(seed, "grade/trial");
  const stream = new Stream().seed(key, 0, 0);
  const weightsOf = ({ fold, call, raise }: Mixture): string => [fold, call, raise].join();
  const askers = [await new Asker(subject).open(key), await new Asker(other).open(key)];
  const [first, second] = askers.map(knownAnswers);

  const state = stateAt(stakesOf({ seats, rules }));
  const asked: { state: State; weights: string; order: number }[] = [];
  for (let deal = 0; deal < TRIED_HANDS; deal++) {
    for (dealNumbered(state, key, deal); !state.done;) {
      const mixture = first!(state);
      const reseated = stateAt(handOf(state).stakes, OTHER_PLAYERS);
      handOf(reseated).copyFrom(handOf(state));
      asked.push({ state: reseated, weights: weightsOf(mixture), order: stream.next() });
      // Half of the moves are any at all, as the bot's may be.
      state.step(stream.below(2) === 0 ? mixture.pick(stream.next()) : stream.below(3));
    }
  }
  try {
    for (const { state: again, weights } of asked.toSorted((a, b) => a.order - b.order))
      if (weightsOf(second!(again)) !== weights) throw new NotKnown(UNSTEADY);
  } catch (error) {
    // The first player had an answer, so this one lacks something that it would have remembered.
    throw error instanceof ImaginedFault && !isOutage(error.cause) ? new NotKnown(UNSTEADY) : error;
  }
  for (const asker of askers) asker.close();
}
